/* Time folded into columns, of a second for most recordings, so that what recurs lines up. */

const HEAT_HEIGHT = 270;
const HEAT_ROWS = 50;
const [LEAST_COLUMNS, MOST_COLUMNS] = [4, 400];

/** @param {Stretch} range @param {number} tickNs */
function columnLength({ from, to }, tickNs) {
  let length = 1e9;
  while ((to - from) / length < LEAST_COLUMNS && length > 1000) length /= 10;
  while ((to - from) / length > MOST_COLUMNS || length < 10 * tickNs) length *= 10;
  return length;
}

/** @param {Scene} scene @param {Stretch} shown @param {number} left */
function showHeatMap(scene, shown, left) {
  const { series } = scene.profile;
  const range = stretchOf(scene.view.range) ? shown : series.extent || shown;
  const holder = byId("heat-map");
  const length = columnLength(range, series.tickNs);
  const { step } = series.buckets({ from: 0, to: length }, HEAT_ROWS);
  const rows = length / step;
  const from = Math.floor(range.from / length) * length;
  const columns = Math.ceil((range.to - from) / length);
  const cells = { from, step, count: rows * columns };
  const weights =
    scene.profile.remembered("heat", [cells, scene.threads], () => weightsIn(scene, cells));
  const peak = weights.reduce((most, weight) => Math.max(most, weight), 0);
  const title = `Each cell covers ${formatTime(step)}, and the strongest holds ` +
    `${scene.profile.format(peak)}. Time within the column`;
  const plot = new Plot(holder.clientWidth, HEAT_HEIGHT,
    { from, to: from + columns * length, isTime: true, title: TIME_TITLE },
    { from: 0, to: length, isTime: true, title }, left);
  const canvas = /** @type {HTMLCanvasElement} */ (html("canvas", {
    width: columns,
    height: rows,
    style: `left: ${plot.left}px; top: ${plot.y(length)}px; ` +
      `width: ${plot.right - plot.left}px; height: ${plot.bottom - plot.y(length)}px`,
  }));
  const context = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));

  /** @param {?Stretch} chosen */
  function paint(chosen) {
    const [heat, quiet] = [styleValue("--heat"), styleValue("--unknown")];
    context.clearRect(0, 0, columns, rows);
    weights.forEach((weight, cell) => {
      if (!weight) return;
      const start = from + cell * step;
      const isInside = !chosen || (start + step > chosen.from && start < chosen.to);
      context.fillStyle = isInside ? heat : quiet;
      context.globalAlpha = (0.08 + (0.92 * weight) / peak) * (isInside ? 1 : 0.6);
      context.fillRect(Math.floor(cell / rows), rows - 1 - (cell % rows), 1, 1);
    });
  }

  /** @param {MouseEvent} pointer */
  function stretchAt(pointer) {
    const box = canvas.getBoundingClientRect();
    /** @param {number} share @param {number} count */
    const part = (share, count) => Math.max(0, Math.min(count - 1, Math.floor(share * count)));
    const start = from + length * part((pointer.clientX - box.left) / box.width, columns) +
      step * part((box.bottom - pointer.clientY) / box.height, rows);
    return { from: start, to: start + step };
  }

  paint(scene.time);
  for (const line of plot.element.querySelectorAll(".grid")) line.remove();
  holder.replaceChildren(canvas, plot.element);
  onDrag(holder, stretchAt, paint);
  holder.onmouseleave = hideTooltip;
  holder.onmousemove = (move) => {
    const stretch = stretchAt(move);
    showTooltip(move, describeBucket(scene, stretch, weights[(stretch.from - from) / step]));
  };
}
