/* The comparison with a base: each box's change, and the table of `pconv diff`. */

const FIRST_CHANGES = 15;
const NOISE_VARIANCES = 2 * 2;

/**
 * By the rule of diff.sql.
 * @param {Scene} scene @param {Box} box
 */
function changeOf({ view, sums, base }, box) {
  const asShares = view.compare === "share";
  const [after, before] = [sums, base || sums].map(({ weight, samples }, side) => {
    const share = box.shares[view.swapped ? 1 - side : side];
    const scale = asShares ? 100 / weight : 1;
    const step = share.samples ? share.total / share.samples : weight / samples;
    return { scale, total: share.total * scale || 0, step: step * scale || 0 };
  });
  const steps = before.step + after.step;
  const level = (before.total * after.step + after.total * before.step) / steps || 0;
  const variance = level * (asShares ? 1 - level / 100 : 1) * (steps - before.scale - after.scale);
  const isNoise = (after.total - before.total) ** 2 <=
    NOISE_VARIANCES * Math.max(0, variance) + 1e-18;
  return { before: before.total, after: after.total, isNoise };
}

/** @param {Scene} scene @param {number} value */
function formatCompared({ view, profile }, value) {
  return view.compare === "share" ? `${value.toFixed(2)}%` : profile.format(value);
}

/** @param {number} value @param {(size: number) => string} format */
function signed(value, format) {
  return `${["−", "", "+"][Math.sign(value) + 1]}${format(Math.abs(value))}`;
}

/** @param {Scene} scene @param {Box} box */
function describeChange(scene, box) {
  const { before, after, isNoise } = changeOf(scene, box);
  const relative = before ? signed(after / before - 1, formatShare) : "new";
  const change = scene.view.compare !== "share" ? relative
    : signed(after - before, (points) => `${points.toFixed(2)} points`);
  return `From ${formatCompared(scene, before)} to ${formatCompared(scene, after)}: ${change}` +
    (isNoise ? ", which is within noise" : "");
}

/** @param {Scene} scene @param {Change} row */
function changedFunction(scene, row) {
  const unnamed = /^\[.*\]$/.test(row.dso) ? row.dso : `[${row.dso}]`;
  const wanted = row.function === "[unknown]" ? unnamed : row.function;
  const label = scene.names.labels.findIndex(({ name, binary, path, symbol }) =>
    name === wanted && binary === row.dso && path.endsWith(row.local_to || "") &&
    (!symbol || symbol === (row.linkage_name || name)));
  return label < 0 ? row.function : functionButton(scene, "change", label);
}

/** @param {Scene} scene */
function showChanges(scene) {
  const { view, base, profile: { about } } = scene;
  const rows = view.compare === "share" ? about.share_changes : about.changes;
  byId("changes").hidden = !base || !rows;
  if (!base || !rows) return;
  /** @param {number} value */
  const format = (value) => formatCompared(scene, value);
  /** @param {Change} row */
  const tone = (row) => (row.is_noise ? "" : row.change > 0 ? "grew" : "shrank");
  const { shown, more } = firstRows(view, "changes", rows, FIRST_CHANGES);
  showDoubts("changes-doubts", doubtsOf(scene));
  byId("changes-body").replaceChildren(table(shown, [
    { heading: "Function", kind: "name", cell: (row) => changedFunction(scene, row) },
    { heading: "Binary", kind: "quiet", cell: (row) => row.dso },
    { heading: "Before", kind: "number", cell: (row) => format(row.before) },
    { heading: "After", kind: "number", cell: (row) => format(row.after) },
    {
      heading: "Change",
      kind: "number",
      cell: (row) => html("span", { class: tone(row) }, signed(row.change, format)),
    },
    view.compare !== "share" && {
      heading: "Relative",
      kind: "number",
      cell: ({ change_percent: percent }) =>
        (percent === null ? "new" : signed(percent / 100, formatShare)),
    },
    { heading: "Self change", kind: "number", cell: (row) => signed(row.self_change, format) },
    { heading: "Noise", cell: (row) => (row.is_noise ? "noise" : "") },
  ], (row) => (row.is_noise ? "faint" : "")), ...more);
}
