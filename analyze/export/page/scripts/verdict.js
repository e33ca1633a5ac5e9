/* The top of the page: what was recorded, and whether to believe it. */

const FIRST_FINDINGS = 8;
const OF_BASE = "base: ";
const VERDICTS = [
  { tone: "error", mark: "✕", text: "Some of these numbers cannot be trusted" },
  { tone: "warning", mark: "!", text: "Usable, with caveats" },
];
const SOUND_VERDICT = { tone: "sound", mark: "✓", text: "No fault found" };
const TEXT_VERDICT = { tone: "info", mark: "?", text: "Read from text, so only partly checked" };

/**
 * "" when there is only one.
 * @param {Source} report @param {?number} id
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

/** @param {Recording[]} recordings */
function sourceName(recordings) {
  return recordings.length === 1 ? recordings[0].name : counted(recordings.length, "recording");
}

/** @param {Report} report */
function showHeader({ recordings, profiles, base }) {
  const [first] = recordings;
  const isAlone = recordings.length === 1;
  const waited = profiles.find(({ label }) => label === "off-cpu");
  /** @param {"samples" | "lost" | "throttles"} key */
  const sum = (key) => (recordings.some((each) => each[key] === null) ? null
    : WHOLE.format(recordings.reduce((total, each) => total + Number(each[key]), 0)));
  /** @type {[string, ?string][]} */
  const facts = [
    ["Samples", sum("samples")],
    ["Threads off the CPU", waited ? formatTime(waited.total) : null],
    ["Lost records", sum("lost")],
    ["Throttles", sum("throttles")],
  ];
  if (isAlone) {
    facts.unshift(
      ["Recorded", formatDate(first.started_ms)],
      ["Duration", first.duration_ns ? formatTime(first.duration_ns) : null]);
    const accounted = first.accounted_percent;
    facts.push(["Accounted for", accounted === null ? null : formatShare(accounted / 100)]);
    facts.push(["Host", first.host], ["Kernel", first.kernel], ["Architecture", first.arch]);
    byId("command").textContent = first.command;
  }
  const title = sourceName(recordings) + (base ? ` against ${sourceName(base.recordings)}` : "");
  document.title = `${title} · pconv`;
  byId("title").textContent = title;
  byId("facts").append(...definitions(facts).map((pair) => html("div", {}, ...pair)));
}

/** @param {Finding} finding @param {string} recording */
function findingLine({ check, event, message }, recording) {
  const subjects = [recording, event && !message.includes(event) && event].filter(Boolean);
  return html("p", {}, html("code", {}, check), " ", [...subjects, message].join(": "));
}

/**
 * Findings that differ only in their evidence explain themselves once.
 * @param {Report} report @param {Finding[]} alike
 */
function findingItem(report, alike) {
  const [finding] = alike;
  const source = report.base && finding.check.startsWith(OF_BASE) ? report.base : report;
  const lines = alike.map((each) => findingLine(each, recordingName(source, each.recording_id)));
  const details = definitions([
    ["Spoils", finding.spoils],
    ["Cause", finding.cause],
    ["Advice", finding.advice],
  ]);
  const tone = VERDICTS.some((each) => each.tone === finding.severity) ? finding.severity : "info";
  return html("li", { class: tone },
    html("span", { class: "severity" }, finding.severity),
    html("details", tone === "error" ? { open: "" } : {},
      html("summary", { "data-check": finding.check }, ...lines),
      html("dl", {}, ...details.flat())));
}

/**
 * Opens the first finding of a check, and moves to it.
 * @param {string} check
 */
function showFinding(check) {
  for (const more of byId("verdict").querySelectorAll("button")) more.click();
  const summary = [...byId("findings").querySelectorAll("summary")]
    .find((each) => each.dataset.check === check);
  if (!summary || !summary.parentElement) return;
  summary.parentElement.setAttribute("open", "");
  summary.focus();
}

/** @param {Report} report */
function showVerdict(report) {
  const ofBase = report.base ? report.base.findings : [];
  const findings = [
    ...report.findings, ...ofBase.map((each) => ({ ...each, check: OF_BASE + each.check }))];
  /** @param {Finding} finding */
  const rank = ({ severity }) => ["warning", "error"].indexOf(severity);
  findings.sort((a, b) => rank(b) - rank(a));
  /** @param {string} severity */
  const tally = (severity) => findings.filter((each) => each.severity === severity).length;
  const present = VERDICTS.filter(({ tone }) => tally(tone));
  const verdict = present[0] ||
    (findings.some(({ check }) => check.endsWith("text-input")) ? TEXT_VERDICT : SOUND_VERDICT);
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
  const more = button("", "more", `Show all ${findings.length}`, () => {
    list(findings);
    more.remove();
    byId("findings").querySelectorAll("summary")[0].focus({ preventScroll: true });
  });
  byId("verdict").append(more);
}

/**
 * What the figures below do and do not cover.
 * @param {Report} report
 */
function showScope(report) {
  const hasSamples = report.profiles.length > 0;
  /** @param {Source} source @param {string} name */
  const lacks = (source, name) => source.absent_facts.some(({ fact }) => fact === name);
  const notes = [
    !hasSamples && "There are no samples, so there is no timeline and no flame graph.",
    hasSamples && report.filters && `Samples below are filtered by ${report.filters}.`,
    hasSamples && report.recordings.length > 1 &&
      "Samples below are added up over all recordings that have the chosen weight, each timed " +
      "from its own start; export with --recording to see one.",
    report.events_left_out && `The page leaves out ${counted(report.events_left_out, "event")}; ` +
      "export with --event to see any one.",
    lacks(report, "thread_state") &&
      "Waits are missing, since an older pconv converted the recording; convert it again.",
    report.base && lacks(report, "function_symbol") !== lacks(report.base, "function_symbol") &&
      "An older pconv named the functions of one side, so one function may show as two.",
    report.has_overflowed && "Some weights are impossibly large: their sums are cut off.",
  ].filter(Boolean);
  byId("scope").textContent = notes.join(" ");
  byId("scope").hidden = !notes.length;
}
