/* A lane under the timeline for each of the busiest threads: its states, or else its weight. */

const LANE_HEIGHT = 18;
const LANE_NAME_WIDTH = 210;
const [FIRST_LANES, MOST_LANES] = [6, 60];
/** In the order of profile.c. */
const STATES = ["running", "runnable", "blocked", "sleeping", "unknown"];
const STATE_WORDS = ["Running", "Waiting for a CPU", "Blocked", "Asleep", "Unknown"];

/**
 * The selected threads always get a lane. All threads have much the same time off the CPU, so
 * there the busiest are those that ran longest.
 * @param {Scene} scene @param {Series} states
 */
function threadsByWork({ report, profile }, states) {
  const threads = profile.threads.filter(({ key }) =>
    !profile.about.merged_threads || report.threads[key].recording_id !== null);
  if (!profile.about.has_waits) return threads;
  const { weights } = states.sums(null);
  /** @param {Ranked} thread */
  const running = ({ key }) => weights[key * STATES.length] || 0;
  return threads.sort((a, b) => running(b) - running(a));
}

/**
 * @typedef {object} Strip
 * @property {Buckets} buckets
 * @property {Float64Array[]} layers stacked from the bottom
 * @property {number} full the weight that fills the lane's height
 * @property {boolean} hasStates
 */

/**
 * @param {Scene} scene @param {Series} states @param {number[]} threads @param {Plot} plot
 * @returns {Strip[]}
 */
function stripsOf(scene, states, threads, plot) {
  const { profile } = scene;
  const width = plot.right - plot.left;
  const lanes = new Map(threads.map((thread, lane) => [thread, lane]));
  /** @param {number} thread */
  const laneOf = (thread) => (lanes.has(thread) ? Number(lanes.get(thread)) : -1);
  const fine = states.buckets(plot.xAxis, width);
  const times = threads.map(() => STATES.map(() => new Float64Array(fine.count)));
  states.spread(fine.from, fine.step,
    (key) => (times[laneOf(Math.floor(key / STATES.length))] || [])[key % STATES.length]);
  const coarse = bucketsFor(scene, plot.xAxis, width / PIXELS_PER_BAR);
  const weights = threads.map(() => new Float64Array(coarse.count));
  profile.series.spread(coarse.from, coarse.step,
    (site) => weights[laneOf(profile.siteThread[site])]);
  const peak = Math.max(...weights.map((each) => Math.max(...each)));
  return times.map((layers, lane) => (layers.some((layer) => layer.some(Boolean))
    ? { buckets: fine, layers, full: fine.step, hasStates: true }
    : { buckets: coarse, layers: [weights[lane]], full: peak, hasStates: false }));
}

/** @param {Scene} scene @param {Strip} strip @param {Plot} plot */
function stripCanvas(scene, { buckets: { from, step, count }, layers, full, hasStates }, plot) {
  const canvas = /** @type {HTMLCanvasElement} */ (html("canvas", { class: "picks-time" }));
  const context = clearedCanvas(canvas, plot.right - plot.left, LANE_HEIGHT);
  const below = new Float64Array(count);
  layers.forEach((layer, state) => {
    context.fillStyle = styleValue(`--${STATES[state]}`);
    for (let bucket = 0; bucket < count; bucket++) {
      if (!layer[bucket]) continue;
      const x = Math.round(plot.x(from + bucket * step) - plot.left);
      const width = Math.round(plot.x(from + (bucket + 1) * step) - plot.left) - x;
      const height = Math.max(1, (LANE_HEIGHT * layer[bucket]) / full);
      below[bucket] += height;
      context.fillRect(x, LANE_HEIGHT - below[bucket], Math.max(1, width), height);
    }
  });
  canvas.onmouseleave = hideTooltip;
  canvas.onmousemove = (move) => {
    const bucket = Math.min(count - 1, Math.floor((plot.valueAt(move) - from) / step));
    const stretch = { from: from + bucket * step, to: from + (bucket + 1) * step };
    const [heading, weight, ...faults] = describeBucket(scene, stretch, layers[0][bucket]);
    const parts = layers.flatMap((layer, state) =>
      (layer[bucket] ? [`${STATE_WORDS[state]}: ${formatTime(layer[bucket])}`] : []));
    showTooltip(move, [heading, ...(hasStates ? parts : [weight]), ...faults]);
  };
  return canvas;
}

/** @param {Scene} scene @param {number} thread */
function toggleThread({ threads }, thread) {
  const others = threads.filter((each) => each !== thread);
  go({ threads: threads.includes(thread) ? others : [...others, thread] });
}

/**
 * Gives the items for the legend.
 * @param {Scene} scene @param {Series} states @param {Plot} plot
 * @param {(element: HTMLElement) => void} picksTime
 */
function showLanes(scene, states, plot, picksTime) {
  const { report, profile, view } = scene;
  const busiest = profile.remembered("busiest", null, () => threadsByWork(scene, states));
  const { shown, more } = firstRows(view, "lanes", busiest, FIRST_LANES, MOST_LANES);
  const threads = [...new Set([...shown.map(({ key }) => key), ...scene.threads])];
  const strips = profile.remembered("lanes", [threads, plot.xAxis, plot.right],
    () => stripsOf(scene, states, threads, plot));
  const weights = new Float64Array(report.threads.length);
  profile.sitesIn(scene.time).weights.forEach((weight, site) => {
    weights[profile.siteThread[site]] += weight;
  });
  byId("lanes").replaceChildren(...threads.map((thread, lane) => {
    const isChosen = scene.threads.includes(thread);
    const about = report.threads[thread];
    const name = button(`thread ${thread}`, "plain", "", () => toggleThread(scene, thread));
    filled(name, {
      "aria-pressed": `${isChosen}`,
      style: `width: ${plot.left}px`,
      title: `${threadName(about)} ${recordingName(report, about.recording_id)}`,
    }, [
      html("span", {}, threadName(about)),
      html("span", { class: "quiet" }, profile.format(weights[thread])),
    ]);
    const canvas = stripCanvas(scene, strips[lane], plot);
    picksTime(canvas);
    return html("div", { class: scene.threads.length && !isChosen ? "lane left-out" : "lane" },
      name, canvas, svg("svg", { width: plot.right + 1, height: LANE_HEIGHT }));
  }), ...more);
  return STATES.flatMap((state, position) =>
    (strips.some(({ hasStates, layers }) => hasStates && layers[position].some(Boolean))
      ? [legendItem({ style: `--colour: var(--${state})` }, STATE_WORDS[position])] : []));
}
