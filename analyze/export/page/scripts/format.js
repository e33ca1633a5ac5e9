/* Shaping data for display: numbers as text with their units, and rows in groups. */

/** @typedef {{size: number, name: string}} Unit */

const TIME_UNITS = [
  { size: 1e9, name: "s" },
  { size: 1e6, name: "ms" },
  { size: 1e3, name: "µs" },
  { size: 1, name: "ns" },
];
const COUNT_UNITS = [
  { size: 1e12, name: "trillions" },
  { size: 1e9, name: "billions" },
  { size: 1e6, name: "millions" },
  { size: 1e3, name: "thousands" },
  { size: 1, name: "count" },
];
const WHOLE = new Intl.NumberFormat("en-US", { maximumFractionDigits: 0 });
const ROUNDED = new Intl.NumberFormat("en-US", { maximumSignificantDigits: 4 });

/** @param {number} value @param {boolean} isTime @returns {Unit} */
function unitFor(value, isTime) {
  const units = isTime ? TIME_UNITS : COUNT_UNITS;
  return units.find((unit) => Math.abs(value) >= unit.size) || units[units.length - 1];
}

/** @param {number} ns */
function formatTime(ns) {
  const unit = unitFor(ns, true);
  return ns ? `${ROUNDED.format(ns / unit.size)} ${unit.name}` : "0";
}

/**
 * A point in time, in the seconds that --from takes.
 * @param {number} ns
 */
function formatMoment(ns) {
  return `${Number((ns / 1e9).toFixed(6))} s`;
}

/** @param {number} weight @param {boolean} isTime */
function formatWeight(weight, isTime) {
  return isTime ? formatTime(weight) : WHOLE.format(weight);
}

/**
 * A share that is not nothing never reads as zero.
 * @param {number} share
 */
function formatShare(share) {
  return share > 0 && share < 0.0005 ? "<0.1%" : `${(100 * share).toFixed(1)}%`;
}

/** @param {PackedProfile} profile */
function weightName({ label, has_waits: hasWaits }) {
  if (!hasWaits) return label;
  return label === "wall" ? "wall-clock time" : "off-CPU time";
}

/**
 * " in 5 samples". Waits are not sampled, and folded stacks do not say how many samples they hold.
 * @param {PackedProfile} profile @param {number} samples
 */
function inSamples({ label, has_waits: hasWaits }, samples) {
  return hasWaits || label === "folded" ? "" : ` in ${counted(samples, "sample")}`;
}

/** @param {number} count @param {string} noun */
function counted(count, noun) {
  return `${WHOLE.format(count)} ${noun}${count === 1 ? "" : "s"}`;
}

/**
 * @template T
 * @param {T[]} items @param {(item: T) => number | string} keyOf
 */
function groupedBy(items, keyOf) {
  /** @type {Map<number | string, T[]>} */
  const groups = new Map();
  for (const item of items) {
    const group = groups.get(keyOf(item)) || [];
    group.push(item);
    groups.set(keyOf(item), group);
  }
  return groups;
}
