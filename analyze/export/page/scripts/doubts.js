/* Marks beside the figures that a finding, a loss or a throttle puts in doubt. */

const FEW_SAMPLES = 100;

/**
 * @template {Band} B
 * @param {B[]} bands @param {Stretch} stretch
 */
function bandsWithin(bands, { from, to }) {
  return bands.filter((band) => band.to_ns >= from && band.from_ns < to);
}

/**
 * What went wrong during a stretch of time.
 * @param {Scene} scene @param {Stretch} stretch
 */
function faultsWithin({ report, profile, losses }, stretch) {
  const kinds = groupedBy(bandsWithin(losses, stretch), (loss) => loss.recording_id);
  const lost = [...kinds.values()].map((some) => {
    const count = some.reduce((sum, loss) => sum + loss.lost, 0);
    const from = Math.min(...some.map((loss) => loss.from_ns));
    const to = Math.max(...some.map((loss) => loss.to_ns));
    return `${counted(count, "record")} lost between ${formatTime(from)} and ${formatTime(to)} ` +
      recordingName(report, some[0].recording_id);
  });
  return bandsWithin(profile.about.throttles, stretch).length ? ["Throttled", ...lost] : lost;
}

/** @param {HTMLElement} chip */
function explain(chip) {
  const { left, bottom } = chip.getBoundingClientRect();
  showTooltip({ clientX: left, clientY: bottom }, [chip.title]);
  chip.onblur = chip.onmouseleave = hideTooltip;
}

/**
 * One that is the page's own, and no finding of the verdict.
 * @param {string} check @param {string} message @returns {Doubt}
 */
function localDoubt(check, message) {
  return { check, message, is_error: 0, isLocal: true };
}

/**
 * What is not known of the waits. Less than a hundredth of their time is not worth a mark.
 * @param {PackedProfile} profile
 */
function waitDoubts({ gaps = [], total }) {
  return gaps.flatMap(({ unknown_ms: unknown, summed_ms: summed, open_ms: open, ...gap }) => {
    /** @param {number} ms @param {string} check @param {string} words */
    const some = (ms, check, words) => (ms * 1e6 <= total / 100 ? []
      : [localDoubt(check, `Of the whole recording, ${formatTime(ms * 1e6)} ${words}.`)]);
    return [
      ...some(unknown - summed, "unknown states", "is left out, since the state is unknown"),
      ...some(open, "open waits", "is of waits whose start or end was not recorded, so they " +
        "may have been longer"),
      ...(gap.on_some_cpus ? [localDoubt("some CPUs", gap.on_some_cpus)] : []),
    ];
  });
}

/** @param {string} id @param {Doubt[]} doubts */
function showDoubts(id, doubts) {
  const checks = [...groupedBy(doubts, (doubt) => doubt.check).values()];
  byId(id).replaceChildren(...checks.map((alike) => {
    const [{ check, is_error: isError, isLocal }] = alike;
    const chip = button(`${id} ${check}`, `chip ${isError ? "error" : "warning"}`,
      `${isError ? "✕" : "!"} ${check}`, () => (isLocal ? explain(chip) : showFinding(check)));
    chip.title = alike.map((doubt) => doubt.message).join("\n");
    return chip;
  }));
}

/**
 * Those of the figures for the selection.
 * @param {Scene} scene @returns {Doubt[]}
 */
function doubtsOf(scene) {
  const { report, profile, base, time, sums, recordings } = scene;
  const doubts = [...profile.about.doubts, ...waitDoubts(profile.about)];
  /** @param {string} check @param {string} message */
  const add = (check, message) => doubts.push(localDoubt(check, message));
  for (const doubt of base ? base.profile.about.doubts : []) {
    doubts.push({ ...doubt, check: OF_BASE + doubt.check });
  }
  if (base && base.profile.about.label !== profile.about.label) {
    add(`base has ${base.profile.about.label}`, "The two events may count different things.");
  }
  for (const { id, samples } of report.recordings) {
    if (!samples || recordings.has(id) || !recordings.size) continue;
    add("some recordings", `${recordingName(report, id)} adds nothing to these figures.`);
  }
  for (const thread of profile.about.merged_threads ? scene.threads : []) {
    if (profile.threads.some(({ key }) => key === thread)) continue;
    add("thread left out", `The page does not keep ${threadName(report.threads[thread])} apart ` +
      "from other threads, so these figures lack it. Export with --tid to see it.");
  }
  for (const fault of time ? faultsWithin(scene, time) : []) add("gap in the selection", fault);
  if (sums !== profile.whole && sums.samples < FEW_SAMPLES && isEstimate(sums)) {
    add(`only ${counted(sums.samples, "sample")}`, "So few samples give only rough shares.");
  }
  return doubts;
}

/**
 * Where each sample weighs 1, every event was sampled.
 * @param {Sums} sums
 */
function isEstimate({ profile, weight, samples }) {
  return Boolean(inSamples(profile.about, samples)) && weight !== samples;
}
