/* Each group's members as running totals, which stay together unless one missed something. */

/**
 * @typedef {object} Curve
 * @property {Member} member
 * @property {boolean} isTimed else x counts readings
 * @property {number} total
 * @property {number} undisturbed
 * @property {{x: number, y: number}[]} points
 */

const GROUP_HEIGHT = 220;
const MOST_GROUPS = 12;
const SERIES_COLOURS = 6;
const RATE = new Intl.NumberFormat("en-US",
  { minimumSignificantDigits: 3, maximumSignificantDigits: 3 });

/** @param {Member} member @param {Reading[]} readings @returns {Curve} */
function curveOf(member, readings) {
  const isTimed = readings.every((reading) => reading.time_ns !== null);
  let [count, total, undisturbed] = [0, 0, 0];
  const points = readings.map((reading) => {
    count += reading.readings;
    total += reading.delta;
    undisturbed += reading.undisturbed;
    return { x: isTimed ? reading.time_ns || 0 : count, y: total };
  });
  return { member, isTimed, total, undisturbed, points };
}

/**
 * Whether two members should read the same.
 * @param {Curve} a @param {Curve} b
 */
function areAlike({ member: a }, { member: b }) {
  return a.name === b.name || Boolean(a.is_clock && b.is_clock);
}

/**
 * What brings a member to its leader's unit. Both count all through an undisturbed interval, so
 * that is where their true rate shows. 0 when there is no such rate.
 * @param {Curve} curve @param {Curve} leader
 */
function scaleOf(curve, leader) {
  if (areAlike(curve, leader)) return 1;
  return curve.undisturbed > 0 ? leader.undisturbed / curve.undisturbed : 0;
}

/** @param {Curve} curve @param {Curve} leader */
function comparison(curve, leader) {
  if (curve === leader) return "leader";
  if (!leader.total || !scaleOf(curve, leader)) return "not drawn: no rate to scale it by";
  const ratio = curve.total / leader.total;
  if (areAlike(curve, leader)) {
    const gap = Math.abs(ratio - 1);
    if (gap >= 0.1) return `${ratio.toFixed(2)} times the leader`;
    return gap ? `${formatShare(gap)} from the leader` : "equal to the leader";
  }
  const [per, words] = leader.member.is_clock
    ? [TIME_UNITS[0].size, "per second of the leader"] : [1, "times the leader"];
  const [overall, clean] = [ratio, 1 / scaleOf(curve, leader)].map((r) => RATE.format(r * per));
  return overall === clean ? `${overall} ${words}`
    : `${overall} ${words}, but ${clean} in undisturbed intervals`;
}

/** @param {Curve} curve @param {number} [value] */
function formatCount(curve, value = curve.total) {
  return formatWeight(value, Boolean(curve.member.is_clock));
}

/** @param {number} position */
function seriesStyle(position) {
  return `--colour: var(--series-${position % SERIES_COLOURS})`;
}

/** @param {Curve[]} curves @param {number} width */
function groupPlot(curves, width) {
  const [leader] = curves;
  const { isTimed } = leader;
  const xs = leader.points.map((point) => point.x);
  const peak = Math.max(...curves.map((curve) => curve.total * scaleOf(curve, leader)));
  const isScaled = !curves.every((curve) => areAlike(curve, leader));
  const title = isScaled ? `Counted so far, scaled to ${leader.member.label}` : "Counted so far";
  const plot = new Plot(width, GROUP_HEIGHT,
    {
      from: xs[0] < xs[xs.length - 1] / 10 ? 0 : xs[0],
      to: Math.max(...curves.flatMap((curve) => curve.points.map((point) => point.x))),
      isTime: isTimed,
      title: isTimed ? TIME_TITLE : "Readings so far",
    },
    { from: 0, to: peak, isTime: Boolean(leader.member.is_clock), title });
  curves.forEach((curve, position) => {
    const scale = scaleOf(curve, leader);
    const d = curve.points.map(({ x, y }) => `${plot.x(x)} ${plot.y(y * scale)}`).join("L");
    // Dashes let the leader show through a member that lies on it.
    const kind = position ? "line dashed" : "line";
    if (scale && d) plot.add("path", { class: kind, style: seriesStyle(position), d: `M${d}` });
  });
  plot.onHover((x) => [
    isTimed ? `Up to ${formatTime(x)}` : `Up to reading ${WHOLE.format(x)}`,
    ...curves.map((curve) => {
      const point = curve.points.filter((each) => each.x <= x).pop();
      return `${curve.member.label}: ${formatCount(curve, point ? point.y : 0)}`;
    }),
  ]);
  return plot.element;
}

/** @param {Report} report @param {Curve[]} curves @param {number} width */
function groupFigure(report, curves, width) {
  const [leader] = curves;
  const name = `{${curves.map((curve) => curve.member.name).join(",")}}`;
  const legend = curves.map((curve, position) =>
    legendItem({ style: seriesStyle(position) }, `${curve.member.label}: ${formatCount(curve)} `,
      html("span", { class: "quiet" }, `(${comparison(curve, leader)})`)));
  const figure = html("figure", {},
    html("h3", {}, `${name} ${recordingName(report, leader.member.recording_id)}`),
    html("div", { class: "legend" }, ...legend),
    groupPlot(curves, width));
  if (!curves.every((curve) => areAlike(curve, leader))) {
    figure.append(caption(`Other events are scaled to ${leader.member.label} by their rate ` +
      "in intervals without a throttle or a loss. Lines that end apart suggest that one member " +
      "counted while another was stopped; lines that meet again show the program's own phases."));
  }
  return figure;
}

/** @param {Report} report */
function showGroups(report) {
  const readings = groupedBy(report.readings, (reading) => reading.event_id);
  const groups = [...groupedBy(report.members, (member) => member.leader_id).values()]
    .filter(([leader]) => readings.has(leader.id));
  const body = byId("groups-body");
  byId("groups").hidden = !groups.length;
  const width = body.clientWidth;
  body.replaceChildren(...groups.slice(0, MOST_GROUPS).map((members) => groupFigure(report,
    members.map((member) => curveOf(member, readings.get(member.id) || [])), width)));
  if (groups.length > MOST_GROUPS) {
    body.append(caption(`Not drawn: ${counted(groups.length - MOST_GROUPS, "more group")}.`));
  }
}
