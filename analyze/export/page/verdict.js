/* The top of the page: what was recorded, and whether to believe it. */

const FIRST_FINDINGS = 8;
const VERDICTS = [
  { tone: "error", mark: "✕", text: "Some of these numbers cannot be trusted" },
  { tone: "warning", mark: "!", text: "Usable, with caveats" },
];
const SOUND_VERDICT = { tone: "sound", mark: "✓", text: "No fault found" };

/**
 * "" when there is only one.
 * @param {Report} report @param {number} id
 */
function recordingName(report, id) {
  const recording = report.recordings.find((each) => each.id === id);
  return recording && report.recordings.length > 1 ? `${recording.name} (${id})` : "";
}

/**
 * Leaves out what is unknown.
 * @param {[string, ?string][]} pairs
 */
function definitions(pairs) {
  return pairs.flatMap(([term, text]) =>
    text ? [[html("dt", {}, term), html("dd", {}, text)]] : []);
}

/** @param {?number} ms */
function formatDate(ms) {
  const date = new Date(ms === null ? NaN : ms);
  return isNaN(date.getTime()) ? null : `${date.toISOString().replace(/T(.{5}).*/, " $1")} UTC`;
}

/** @param {Report} report */
function showHeader({ recordings }) {
  const [first] = recordings;
  const isAlone = recordings.length === 1;
  /** @param {"samples" | "lost" | "throttles"} key */
  const sum = (key) => WHOLE.format(recordings.reduce((total, each) => total + each[key], 0));
  /** @type {[string, ?string][]} */
  const facts = [
    ["Samples", sum("samples")],
    ["Lost records", sum("lost")],
    ["Throttles", sum("throttles")],
  ];
  if (isAlone) {
    facts.unshift(
      ["Recorded", formatDate(first.started_ms)],
      ["Duration", first.duration_ns ? formatTime(first.duration_ns) : null]);
    facts.push(["Host", first.host], ["Kernel", first.kernel], ["Architecture", first.arch]);
    byId("command").textContent = first.command;
  }
  const title = isAlone ? first.name : counted(recordings.length, "recording");
  document.title = `${title} · pconv`;
  byId("title").textContent = title;
  byId("facts").append(...definitions(facts).map((pair) => html("div", {}, ...pair)));
}

/** @param {Finding} finding */
function findingLine({ check, event, message }) {
  const subject = event && !message.includes(event) ? `${event}: ` : "";
  return html("p", {}, html("code", {}, check), " ", subject, message);
}

/**
 * Findings that differ only in their evidence explain themselves once.
 * @param {Report} report @param {Finding[]} alike
 */
function findingItem(report, alike) {
  const [finding] = alike;
  const details = definitions([
    ["Recording", recordingName(report, finding.recording_id)],
    ["Spoils", finding.spoils],
    ["Cause", finding.cause],
    ["Advice", finding.advice],
  ]);
  const tone = VERDICTS.some((each) => each.tone === finding.severity) ? finding.severity : "info";
  return html("li", { class: tone },
    html("span", { class: "severity" }, finding.severity),
    html("div", {}, ...alike.map(findingLine), html("dl", {}, ...details.flat())));
}

/** @param {Report} report */
function showVerdict(report) {
  const { findings } = report;
  /** @param {string} severity */
  const tally = (severity) => findings.filter((each) => each.severity === severity).length;
  const present = VERDICTS.filter(({ tone }) => tally(tone));
  const verdict = present[0] || SOUND_VERDICT;
  byId("verdict").classList.add(verdict.tone);
  byId("verdict-mark").textContent = verdict.mark;
  byId("verdict-text").textContent = verdict.text;
  byId("verdict-tally").textContent =
    present.map(({ tone }) => counted(tally(tone), tone)).join(", ");

  /** @param {Finding[]} some */
  function list(some) {
    const kinds = groupedBy(some, (each) => JSON.stringify({ ...each, event: "", message: "" }));
    byId("findings").replaceChildren();
    for (const alike of kinds.values()) byId("findings").append(findingItem(report, alike));
  }
  list(findings.slice(0, FIRST_FINDINGS));
  if (findings.length <= FIRST_FINDINGS) return;
  const more = button("more", `Show all ${findings.length}`, () => {
    list(findings);
    more.remove();
  });
  byId("verdict").append(more);
}

/**
 * What the figures below do and do not cover.
 * @param {Report} report
 */
function showScope(report) {
  const hasSamples = report.events.length > 0;
  const notes = [
    !hasSamples && "There are no samples, so there is no timeline and no flame graph.",
    hasSamples && report.filters && `Samples below are filtered by ${report.filters}.`,
    hasSamples && report.recordings.length > 1 &&
      "Samples below are added up over all recordings, each timed from its own start; " +
      "export with --recording to see one.",
    report.events_left_out && `The page leaves out ${counted(report.events_left_out, "event")}; ` +
      "export with --event to see any one.",
    report.has_overflowed && "Some weights are impossibly large: their sums are cut off.",
  ].filter(Boolean);
  byId("scope").textContent = notes.join(" ");
  byId("scope").hidden = !notes.length;
}
