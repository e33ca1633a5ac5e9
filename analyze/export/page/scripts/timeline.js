/* The chosen weight over time, on bands that show throttles and losses. */

const TIMELINE_HEIGHT = 146;
const TIME_TITLE = "Time since the start";
const PIXELS_PER_BAR = 4;
const LEAST_BARS = 20;
const SAMPLES_PER_BAR = 3;

/** @typedef {{from: number, step: number, count: number}} Buckets */

/**
 * As many as there is room for, but not so many that they only show where single samples fell.
 * @param {Scene} scene @param {Stretch} range @param {number} room
 */
function bucketsFor({ profile }, range, room) {
  const { extent } = profile.series;
  const share = extent ? (range.to - range.from) / (extent.to - extent.from) : 1;
  const filled = profile.about.has_waits ? room : (share * profile.whole.samples) / SAMPLES_PER_BAR;
  return profile.series.buckets(range, Math.max(LEAST_BARS, Math.min(room, filled)));
}

/** @param {Scene} scene @param {Buckets} buckets */
function weightsIn({ profile, threads }, { from, step, count }) {
  const weights = new Float64Array(count);
  const isKept = profile.threadFilter(threads);
  profile.series.spread(from, step, (site) => (isKept(site) ? weights : undefined));
  return weights;
}

/**
 * For a tooltip.
 * @param {Scene} scene @param {Stretch} stretch @param {number} weight
 */
function describeBucket(scene, stretch, weight) {
  return [
    `${formatTime(stretch.to - stretch.from)} from ${formatMoment(stretch.from)}`,
    `${weightName(scene.profile.about)}: ${scene.profile.format(weight)}`,
    ...faultsWithin(scene, stretch),
  ];
}

/** @param {Scene} scene @param {Stretch} range @param {number} width */
function timelinePlot(scene, range, width) {
  const { about } = scene.profile;
  const left = Math.min(LANE_NAME_WIDTH, width / 3);
  const buckets = bucketsFor(scene, range, (width - left) / PIXELS_PER_BAR);
  const { from, step, count } = buckets;
  const weights =
    scene.profile.remembered("bars", [buckets, scene.threads], () => weightsIn(scene, buckets));
  const title = `${weightName(about)} in each ${formatTime(step)}`;
  const plot = new Plot(width, TIMELINE_HEIGHT,
    { from, to: from + count * step, isTime: true, title: TIME_TITLE },
    { from: 0, to: Math.max(...weights), isTime: about.is_ns, title }, left);

  // Narrow bars, so that the bands show between them.
  const pitch = plot.x(from + step) - plot.x(from);
  const bars = [...weights].map((weight, bucket) =>
    `M${plot.x(from + bucket * step) + pitch * 0.15} ${plot.bottom}` +
    `V${plot.y(weight)}h${pitch * 0.7}V${plot.bottom}z`);
  plot.addBands("throttle", bandsWithin(about.throttles, range));
  plot.addBands("loss", bandsWithin(scene.losses, range));
  plot.add("path", { class: about.has_waits ? "bars waits" : "bars", d: bars.join("") });
  plot.onHover((ns) => {
    const bucket = Math.min(count - 1, Math.floor((ns - from) / step));
    const start = from + bucket * step;
    return describeBucket(scene, { from: start, to: start + step }, weights[bucket]);
  });
  return plot;
}

/** @param {Scene} scene */
function timelineNotes({ report, profile, range }) {
  const { tickNs, untimedWeight } = profile.series;
  const { merged_threads: merged } = profile.about;
  if (!range) {
    return [profile.whole.weight ? "The samples have no timestamps; record with -T for a timeline."
      : "There is nothing to show over time."];
  }
  const unmarked = report.recordings.reduce((sum, each) => sum + (each.lost || 0), 0) -
    report.losses.reduce((sum, each) => sum + each.lost, 0);
  return [
    `Times are kept to ${formatTime(tickNs)}.`,
    merged ? `To keep the page small, the ${WHOLE.format(merged)} least busy threads have no lane.`
      : "",
    untimedWeight ? `${profile.format(untimedWeight)} has no time, and is in no selection.` : "",
    unmarked > 0 && !report.filters
      ? `Not marked, for want of a time: ${counted(unmarked, "lost record")}.` : "",
  ];
}

/** @param {Scene} scene @param {Series} states */
function showTimeline(scene, states) {
  const { view, time, range } = scene;
  const body = byId("timeline-body");
  showDoubts("timeline-doubts", scene.profile.about.time_doubts);
  byId("timeline-note").textContent = timelineNotes(scene).join(" ");
  for (const id of ["timeline-body", "timeline-help", "lanes", "heat"]) byId(id).hidden = !range;
  byId("heat-map").hidden = !range || !view.heat;
  setToggle("heat", view.heat, () => go({ heat: !view.heat }));
  setAction("magnify", time && (() => go({ range: [time.from, time.to] })));
  setAction("widen", stretchOf(view.range) && (() => go({ range: [] })));
  byId("timeline-legend").replaceChildren();
  if (!range) return;

  const plot = timelinePlot(scene, range, body.clientWidth);
  /** @param {HTMLElement} element */
  const picksTime = (element) => onDrag(element, (pointer) => {
    const { from, step } = scene.profile.series.buckets(range, plot.right - plot.left);
    const start = from + Math.floor((plot.valueAt(pointer) - from) / step) * step;
    return { from: start, to: start + step };
  }, (stretch) => showVeils(plot, stretch));
  body.replaceChildren(plot.element);
  picksTime(body);
  body.onkeydown = byId("heat-map").onkeydown = (press) => moveTimeByKey(press, scene);
  byId("timeline-legend").append(
    ...showLanes(scene, states, plot, picksTime),
    ...[["throttle", "Throttled"], ["loss", "Records lost"]]
      .filter(([kind]) => body.querySelector(`.${kind}`))
      .map(([kind, words]) => legendItem({ class: kind }, words)));
  showVeils(plot, time);
  if (view.heat) showHeatMap(scene, range, plot.left);
}
