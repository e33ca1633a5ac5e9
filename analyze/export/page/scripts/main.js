/* Puts the page together, and keeps it in step with the address, the width and the theme. */

/**
 * All the time that there is to show.
 * @param {Report} report @param {(?Stretch)[]} extents of the weight, and of whatever else
 * @returns {?Stretch}
 */
function wholeRange(report, extents) {
  if (!extents[0]) return null;
  const stretches = [
    ...extents.flatMap((extent) => (extent ? [extent] : [])),
    ...report.recordings.map(({ from_ns: from, to_ns: to, duration_ns: length }) =>
      ({ from: Math.max(0, from || 0), to: Math.min(length || 0, to === null ? Infinity : to) })),
  ];
  return {
    from: Math.min(...stretches.map(({ from }) => from)),
    to: Math.max(...stretches.map(({ to }) => to)),
  };
}

/**
 * Gives what makes the scene for a view. A profile is unpacked when it is first shown, and an
 * address may name things that this page lacks.
 * @param {Report} report @param {Series} states @returns {(view: View) => Scene}
 */
function sceneMaker(report, states) {
  const names = new Names(report);
  /** @type {{profile: Profile, base: ?Profile}[]} */
  const known = [];
  return (view) => {
    const position = Math.max(0, report.profiles.findIndex(({ label }) => label === view.weight));
    const packedBase = report.base && report.base.profiles[position];
    known[position] = known[position] || {
      profile: new Profile(report.profiles[position]),
      base: packedBase ? new Profile(packedBase, (label) => names.ofBase[label]) : null,
    };
    const { profile, base } = known[position];
    const whole = wholeRange(report, [profile.series.extent, states.extent]);
    const asked = stretchOf(view.time);
    const time = whole && asked && profile.series.snapped(asked);
    const threads = view.threads.filter((thread) => report.threads[thread]);
    const isWhole = !time && !threads.length;
    const recordings = new Set(profile.about.merged_threads ? report.recordings.map(({ id }) => id)
      : profile.threads.map((each) => report.threads[each.key].recording_id));
    return {
      report, names, view, profile, time, threads,
      sums: isWhole ? profile.whole
        : profile.remembered("sums", [time, threads], () => new Sums(profile, time, threads)),
      base: base && isWhole && view.compare !== "off" ? base.whole : null,
      range: whole &&
        (stretchOf(view.range.map((ns) => Math.max(whole.from, Math.min(whole.to, ns)))) || whole),
      recordings,
      losses: report.losses.filter((loss) => recordings.has(loss.recording_id)),
      chosen: view.chosen.find((label) => names.labels[label] && names.labels[label].binary),
    };
  };
}

/** @param {Scene} scene */
function showToolbar(scene) {
  const { report, profile, sums, time, threads } = scene;
  const picker = /** @type {HTMLSelectElement} */ (byId("weight"));
  picker.selectedIndex = report.profiles.indexOf(profile.about);
  picker.onchange = () => go({ weight: report.profiles[picker.selectedIndex].label });
  showTimeFields(scene);
  byId("chosen-threads").replaceChildren(...threads.map((thread) => button(`chip ${thread}`, "chip",
    `${threadName(report.threads[thread])} ✕`, () => toggleThread(scene, thread))));
  setAction("clear", sums !== profile.whole && (() => go({ time: [], range: [], threads: [] })));
  byId("selected").textContent = sums === profile.whole
    ? `${profile.format(sums.weight)} of ${weightName(profile.about)}`
    : sums.withShare(sums.weight, profile.whole.weight);
  byId("selected").append(inSamples(profile.about, sums.samples),
    time ? `, during ${formatTime(time.to - time.from)}` : "");
}

/** @param {Report} report */
function showExplorer(report) {
  const states = new Series(report.states);
  const sceneOf = sceneMaker(report, states);
  const spans = heldSpans(report);
  /** @type {?View} */
  let before = null;

  function show() {
    const scene = sceneOf(viewInAddress());
    hideTooltip();
    keepingFocus(() => {
      showToolbar(scene);
      showTimeline(scene, states);
      new FlameView(scene).show(before);
      showFunction(scene);
      showChanges(scene);
      showFunctions(scene);
      showSpans(scene, spans);
    });
    before = scene.view;
  }

  byId("explorer").hidden = false;
  byId("weight").append(...report.profiles.map((about) => html("option", { value: about.label },
    `${weightName(about)}: ${formatWeight(about.total, about.is_ns)}`)));
  byId("toolbar").onsubmit = (submit) => submit.preventDefault();
  document.onkeydown = (press) => {
    if (press.key !== "/" || press.target instanceof HTMLInputElement) return;
    press.preventDefault();
    byId("search").focus();
  };
  onView(show);
  matchMedia("(prefers-color-scheme: dark)").addEventListener("change", show);
  onEachWidth(show);
}

/** @param {Report} report */
function showReport(report) {
  showHeader(report);
  showVerdict(report);
  showScope(report);
  showRecordings(report);
  showCounts(report);
  onEachWidth(() => showGroups(report));
  byId("footer").textContent =
    `Made by pconv ${report.version}. This page is one file, and uses no network.`;
  addEventListener("scroll", hideTooltip, { capture: true });
  if (report.profiles.length) showExplorer(report);
}

// A name that turned the text's direction would reverse the figures after it.
showReport(JSON.parse((byId("data").textContent || "").replace(/[\u202a-\u202e\u2066-\u2069]/g,
  (control) => `\\\\u${control.charCodeAt(0).toString(16)}`)));
