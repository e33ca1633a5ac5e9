/* The colour of a box: by its binary, or by how it changed. */

const KERNEL_HUE = 28;
const BINARY_HUES = [215, 160, 265, 190, 120, 310];

/** @typedef {{colourOf: (box: Box) => string, legend: HTMLElement[]}} Palette */

/** @param {string} text */
function hashOf(text) {
  let hash = 0;
  for (let i = 0; i < text.length; i++) hash = (Math.imul(hash, 31) + text.charCodeAt(i)) >>> 0;
  return hash;
}

/** @param {string} colour @param {string} words */
function colourItem(colour, words) {
  return legendItem({ style: `--colour: ${colour}` }, words);
}

/**
 * The heaviest binary in user space gets the first hue, and so on. Each function has its own shade.
 * @param {Scene} scene @returns {Palette}
 */
function binaryPalette({ names, profile }) {
  const lightness = Number(styleValue("--box-lightness"));
  const [saturation, plain] = [styleValue("--box-saturation"), styleValue("--box-plain")];
  /** @type {Map<string, number>} */
  const weights = new Map();
  for (const [label, { self }] of profile.whole.functions()) {
    const { binary } = names.labels[label];
    if (binary && binary !== "[unknown]") weights.set(binary, (weights.get(binary) || 0) + self);
  }
  const hues = new Map([...weights].filter(([binary]) => !names.kernelBinaries.has(binary))
    .sort((a, b) => b[1] - a[1])
    .map(([binary], rank) => [binary, BINARY_HUES[rank % BINARY_HUES.length]]));
  const listed = [...hues].slice(0, BINARY_HUES.length);
  if (hues.size < weights.size) listed.push(["kernel", KERNEL_HUE]);
  return {
    legend: listed.map(([name, hue]) =>
      colourItem(`hsl(${hue} ${saturation} ${lightness}%)`, name)),
    colourOf(box) {
      const { name, binary } = names.labels[box.label];
      if (!weights.has(binary)) return plain;
      const hash = hashOf(name);
      const hue = (hues.get(binary) || KERNEL_HUE) + (hash % 17) - 8;
      return `hsl(${hue} ${saturation} ${lightness + (hash % 7) - 3}%)`;
    },
  };
}

/**
 * The more a box changed for its size, the stronger its colour.
 * @param {Scene} scene @returns {Palette}
 */
function changePalette(scene) {
  const lightness = Number(styleValue("--box-lightness"));
  const [grew, shrank, plain] = ["--grew", "--shrank", "--box-plain"].map(styleValue);
  /** @param {string} hue @param {number} strength */
  const colour = (hue, strength) =>
    `hsl(${hue} ${45 + 40 * strength}% ${lightness + (55 - lightness) * (strength - 0.4) * 0.7}%)`;
  return {
    legend: [
      colourItem(colour(grew, 0.7), "Grew"),
      colourItem(colour(shrank, 0.7), "Shrank"),
      colourItem(plain, "No change beyond noise"),
    ],
    colourOf(box) {
      const { before, after, isNoise } = changeOf(scene, box);
      const strength = Math.abs(after - before) / Math.max(after, before);
      return isNoise ? plain : colour(after > before ? grew : shrank, strength);
    },
  };
}
