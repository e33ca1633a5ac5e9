/* System calls, lock waits and probed functions: their durations, and the slowest of each. */

const FIRST_SPANS = 8;
const SLOWEST_SPANS = 10;
/** How many times its own length the timeline shows on each side of a span. */
const SPAN_SURROUNDINGS = 2;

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
 * @param {Scene} scene @param {Span} span
 */
function selectSpan({ report, view }, { key, thread, from, length }) {
  const to = from + Math.max(1, length);
  go({
    time: [from, to],
    range: [from - SPAN_SURROUNDINGS * length, to + SPAN_SURROUNDINGS * length],
    threads: report.threads[thread].tid === null || key.startsWith("block:") ? [] : [thread],
    span: key,
    weight: report.profiles.some(({ label }) => label === "wall") ? "wall" : view.weight,
    zoom: [],
  });
  byId("timeline").scrollIntoView();
}

/**
 * Those of the selection. While it is one of the slowest of all, the others stay within reach.
 * @param {Scene} scene @param {Span[]} all @param {Span[]} selected
 */
function slowestSpans(scene, all, selected) {
  /** @param {Span} span */
  const isChosen = (span) => span.from === scene.view.time[0];
  const isOfAll = all.slice(0, SLOWEST_SPANS).some(isChosen);
  const spans = timedSpans((isOfAll ? all : selected).slice(0, SLOWEST_SPANS));
  return table(spans, [
    {
      heading: isOfAll ? "Slowest of all" : "Slowest",
      kind: "number",
      cell: (span) => button(`slow ${span.from}`, "plain link", formatTime(span.length),
        () => selectSpan(scene, span)),
    },
    { heading: "At", kind: "number", cell: (span) => formatMoment(span.from) },
    { heading: "Thread", cell: (span) => threadName(scene.report.threads[span.thread]) },
    { heading: "Result", kind: "number", cell: (span) => span.outcome || NOT_KNOWN },
  ], (span) => (isChosen(span) ? "chosen" : ""));
}

/** @param {Scene} scene @param {Map<number | string, Span[]>} held */
function showSpans(scene, held) {
  const { report, view, sums, profile } = scene;
  byId("spans").hidden = !report.spans.length;
  if (!report.spans.length) return;
  const isPart = sums !== profile.whole;
  const isNarrowed = isPart && report.has_all_spans;
  /** @param {SpanName} name */
  const allOf = (name) => held.get(spanKey(name)) || [];
  /** @param {SpanName} name */
  const spansOf = (name) => (isNarrowed ? selectedSpans(scene, allOf(name)) : allOf(name));
  const totals = !isNarrowed ? report.spans
    : report.spans.map((name) => spanTotal(name, spansOf(name)))
      .filter(({ calls, unmatched }) => calls || unmatched)
      .sort((a, b) => (b.total_ns || 0) - (a.total_ns || 0) || b.calls - a.calls);
  const chosen = totals.find((span) => spanKey(span) === view.span) || totals[0];
  /** @param {SpanName} span */
  const isChosen = (span) => spanKey(span) === spanKey(chosen);
  /**
   * @param {string} heading @param {Exclude<keyof SpanTotal, keyof SpanName>} key
   * @returns {Column<SpanTotal>}
   */
  const column = (heading, key) =>
    ({ heading, kind: "number", cell: (span) => formatKnown(span[key], key.endsWith("_ns")) });
  const { shown, more } = firstRows(view, "spans", totals, FIRST_SPANS);
  const tooMany = localDoubt("not narrowed", "There are too many spans for the page, so these " +
    "figures ignore the selection. Export with --from, --until or --tid to narrow them.");
  showDoubts("spans-doubts", [...report.profiles.flatMap((each) => each.time_doubts),
    ...(isPart && !isNarrowed ? [tooMany] : [])]);
  byId("span").hidden = !chosen;
  if (!chosen) {
    byId("spans-body").replaceChildren(caption("None in the selection."));
    return;
  }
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
  const buckets = report.span_buckets.filter(isChosen);
  const selected = spansOf(chosen);
  const words = "Click a slow one to select its time and thread." +
    (isNarrowed && scene.time ? " A span that overlaps the selection counts whole." : "");
  byId("span").replaceChildren(
    html("div", { class: "heading" },
      html("h3", {}, chosen.name), html("span", { class: "quiet" }, words)),
    html("div", {}, spanHistogram(isNarrowed ? recounted(buckets, timedSpans(selected)) : buckets)),
    html("div", { class: "wide" }, slowestSpans(scene, allOf(chosen), selected)));
}
