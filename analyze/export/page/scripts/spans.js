/* System calls, lock waits and probed functions: their durations, and the slowest of each. */

const FIRST_SPANS = 8;
/** How many times its own length the timeline shows on each side of a span. */
const SPAN_SURROUNDINGS = 2;

/** @param {SpanName} span */
function spanKey({ kind, name }) {
  return `${kind}:${name}`;
}

/** @param {SpanBucket[]} buckets */
function spanHistogram(buckets) {
  const peak = Math.max(...buckets.map(({ calls }) => calls));
  return table(buckets, [
    {
      heading: "Duration",
      kind: "number",
      cell: ({ from_ns: from, to_ns: to }) =>
        `${formatTime(from)} ${to === null ? "or more" : `to ${formatTime(to)}`}`,
    },
    { heading: "Calls", kind: "number", cell: (row) => WHOLE.format(row.calls) },
    {
      heading: "",
      kind: "histogram",
      cell: ({ calls }) => html("div", { style: `width: ${calls && 1 + (99 * calls) / peak}%` }),
    },
  ]);
}

/**
 * Selects its time and its thread, and shows them by the weight that covers waits too.
 * @param {Scene} scene @param {SlowSpan} span
 */
function selectSpan({ report, view }, { time_ns: from, duration_ns: length, ...span }) {
  const thread = report.threads.findIndex(({ tid, recording_id: id }) =>
    tid === span.tid && id === span.recording_id);
  const to = from + Math.max(1, length);
  go({
    time: [from, to],
    range: [from - SPAN_SURROUNDINGS * length, to + SPAN_SURROUNDINGS * length],
    threads: thread < 0 || span.kind === "block" ? [] : [thread],
    weight: report.profiles.some(({ label }) => label === "wall") ? "wall" : view.weight,
    zoom: [],
  });
  byId("timeline").scrollIntoView();
}

/** @param {Scene} scene @param {SlowSpan[]} spans */
function slowestSpans(scene, spans) {
  return table(spans, [
    {
      heading: "Slowest",
      kind: "number",
      cell: (span) => button(`slow ${spans.indexOf(span)}`, "plain link",
        formatTime(span.duration_ns), () => selectSpan(scene, span)),
    },
    { heading: "At", kind: "number", cell: (span) => formatMoment(span.time_ns) },
    { heading: "Thread", cell: (span) => threadName({ ...span, name: span.comm }) },
    { heading: "Result", kind: "number", cell: (span) => span.outcome || NOT_KNOWN },
  ], (span) => (span.time_ns === scene.view.time[0] ? "chosen" : ""));
}

/** @param {Scene} scene */
function showSpans(scene) {
  const { report, view } = scene;
  byId("spans").hidden = !report.spans.length;
  if (!report.spans.length) return;
  const chosen = report.spans.find((span) => spanKey(span) === view.span) || report.spans[0];
  /** @param {SpanName} span */
  const isChosen = (span) => spanKey(span) === spanKey(chosen);
  /**
   * @param {string} heading @param {Exclude<keyof SpanTotal, keyof SpanName>} key
   * @returns {Column<SpanTotal>}
   */
  const column = (heading, key) => ({
    heading,
    kind: "number",
    cell: ({ [key]: value }) =>
      (value === null ? NOT_KNOWN : formatWeight(value, /_ns$/.test(key))),
  });
  const { shown, more } = firstRows(view, "spans", report.spans, FIRST_SPANS);
  showDoubts("spans-doubts", report.profiles.flatMap((profile) => profile.time_doubts));
  byId("spans-body").replaceChildren(table(shown, [
    {
      heading: "Name",
      kind: "name",
      cell: (span) =>
        button(`span ${spanKey(span)}`, "plain", span.name, () => go({ span: spanKey(span) })),
    },
    { heading: "Kind", kind: "quiet", cell: (span) => span.kind },
    column("Calls", "calls"), column("Errors", "errors"), column("Unmatched", "unmatched"),
    column("Total", "total_ns"), column("Median", "p50_ns"), column("99%", "p99_ns"),
    column("Longest", "max_ns"),
  ], (span) => (isChosen(span) ? "chosen" : "")), ...more);
  byId("span").replaceChildren(
    html("div", { class: "heading" }, html("h3", {}, chosen.name), html("span", { class: "quiet" },
      "The selection does not narrow spans. Click a slow one to select its time and thread.")),
    html("div", {}, spanHistogram(report.span_buckets.filter(isChosen))),
    html("div", {}, slowestSpans(scene, report.slowest_spans.filter(isChosen))));
}
