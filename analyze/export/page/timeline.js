/* One event's weight over time, on bands that show throttles and losses. */

const TIMELINE_HEIGHT = 190;
const TIME_TITLE = "Time since the start";

/**
 * The throttles that touch a stretch of time.
 * @param {SampledEvent} event
 */
function throttlesWithin(event, from = 0, to = Infinity) {
  return (event.throttles || [])
    .filter((each) => each.to_ns >= from && each.from_ns < to)
    .map((each) => [each.from_ns, each.to_ns]);
}

/**
 * A loss is reported once there is room again, so it lies in the silence before the report.
 * Under a filter, silence means nothing.
 * @param {Report} report @param {SampledEvent} event
 */
function lossSpans(report, { buckets = [] }) {
  return buckets.flatMap(({ start_ns, lost }, position) => {
    if (!lost) return [];
    let first = position;
    while (!report.filters && first > 0 && !buckets[first - 1].samples) first--;
    return [[buckets[first].start_ns, start_ns + report.bucket_ns]];
  });
}

/** @param {Report} report @param {SampledEvent} event @param {number} width */
function timelinePlot(report, event, width) {
  const buckets = event.buckets || [];
  const step = report.bucket_ns;
  const from = buckets[0].start_ns;
  const to = from + buckets.length * step;
  const peak = Math.max(...buckets.map((each) => each.weight));
  const title = `${event.label} in each ${formatTime(step)} bucket`;
  const plot = new Plot(width, TIMELINE_HEIGHT,
    { from, to, isTime: true, title: TIME_TITLE },
    { from: 0, to: peak, isTime: event.is_ns, title });

  // Narrow bars, so that the bands show between them.
  const pitch = plot.x(from + step) - plot.x(from);
  const barWidth = pitch * 0.6;
  const bars = buckets.map(({ start_ns, weight }) =>
    `M${plot.x(start_ns) + (pitch - barWidth) / 2} ${plot.bottom}` +
    `V${plot.y(weight)}h${barWidth}V${plot.bottom}z`);
  plot.addBands("throttle", throttlesWithin(event, from, to));
  plot.addBands("loss", lossSpans(report, event));
  plot.add("path", { class: "bars", d: bars.join("") });
  plot.onHover((ns) => {
    const { start_ns, weight, samples, lost } =
      buckets[Math.min(buckets.length - 1, Math.floor((ns - from) / step))];
    return [
      `${formatTime(step)} from ${formatTime(start_ns)}`,
      `${event.label}: ${formatWeight(weight, event.is_ns)} in ${counted(samples, "sample")}`,
      ...(throttlesWithin(event, start_ns, start_ns + step).length ? ["Throttled"] : []),
      ...(lost ? [`${counted(lost, "record")} reported lost`] : []),
    ];
  });
  return plot.element;
}

/** @param {Report} report @param {SampledEvent} event */
function showTimeline(report, event) {
  const body = byId("timeline-body");
  const legend = byId("timeline-legend");
  legend.replaceChildren();
  if (!event.buckets || !event.buckets.length) {
    body.replaceChildren(caption(report.bucket_ns ? "There is nothing to show over time."
      : "The samples have no timestamps; record with -T for a timeline."));
    return;
  }
  body.replaceChildren(timelinePlot(report, event, body.clientWidth));
  if (body.querySelector(".throttle")) {
    legend.append(legendItem({ class: "throttle" }, "Throttled"));
  }
  if (body.querySelector(".loss")) {
    legend.append(legendItem({ class: "loss" }, "Records lost"));
  }
  const lost = report.recordings.reduce((sum, each) => sum + each.lost, 0);
  const unmarked = event.buckets.reduce((left, each) => left - each.lost, lost);
  if (unmarked > 0 && !report.filters) {
    body.append(caption(`Not marked, for want of a time: ${counted(unmarked, "lost record")}.`));
  }
}
