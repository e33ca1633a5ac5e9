/* The flame graph on a canvas, with zoom and search. */

const ROW_HEIGHT = 20;
const LEAST_BOX_WIDTH = 0.5;
const LEAST_LABELLED_WIDTH = 28;
const LABEL_PADDING = 5;
const KERNEL_HUE = 28;
const BINARY_HUES = [215, 160, 265, 190, 120, 310];

/** @param {string} text */
function hashOf(text) {
  let hash = 0;
  for (let i = 0; i < text.length; i++) hash = (Math.imul(hash, 31) + text.charCodeAt(i)) >>> 0;
  return hash;
}

/**
 * The heaviest binary in user space gets the first hue, and so on.
 * @param {FlameTree} tree @param {Set<string>} kernelBinaries
 */
function binaryHues(tree, kernelBinaries) {
  /** @type {Map<string, number>} */
  const weights = new Map();
  tree.label.forEach((label, box) => {
    const binary = tree.binaries[label];
    weights.set(binary, (weights.get(binary) || 0) + tree.self[box]);
  });
  return new Map([...weights]
    .filter(([binary]) => binary && binary !== "[unknown]" && !kernelBinaries.has(binary))
    .sort((a, b) => b[1] - a[1])
    .map(([binary], rank) => [binary, BINARY_HUES[rank % BINARY_HUES.length]]));
}

/**
 * By label: its binary's hue, in a shade of its own.
 * @param {FlameTree} tree @param {Map<string, number>} hues
 */
function labelColours(tree, hues) {
  const lightness = Number(styleValue("--box-lightness"));
  const saturation = styleValue("--box-saturation");
  const plain = styleValue("--box-plain");
  return tree.binaries.map((binary, label) => {
    if (!binary || binary === "[unknown]") return plain;
    const hash = hashOf(tree.names[label]);
    const hue = (hues.get(binary) || KERNEL_HUE) + (hash % 17) - 8;
    return `hsl(${hue} ${saturation} ${lightness + (hash % 7) - 3}%)`;
  });
}

/** @param {string} property */
function styleValue(property) {
  return getComputedStyle(document.body).getPropertyValue(property).trim();
}

class FlameView {
  /** @param {SampledEvent} event @param {Set<string>} kernelBinaries */
  constructor(event, kernelBinaries) {
    this.canvas = /** @type {HTMLCanvasElement} */ (byId("flame-canvas"));
    this.search = /** @type {HTMLInputElement} */ (byId("search"));
    this.scroller = byId("flame-scroller");
    this.event = event;
    this.tree = new FlameTree(event.flame);
    this.hues = binaryHues(this.tree, kernelBinaries);
    this.focus = 0;
    /** @type {number[]} */
    this.visible = [];
    /** @type {string[]} */
    this.colours = [];

    // Assigned rather than added, so that the view of another event takes them over.
    this.canvas.onclick = (click) => this.zoom(this.boxAt(click));
    this.canvas.onmousemove = (move) => this.describe(move);
    this.canvas.onmouseleave = hideTooltip;
    this.scroller.onscroll = () => this.draw();
    this.search.oninput = () => this.refresh();
    byId("reset").onclick = () => this.zoom(0);
    document.onkeydown = ({ key, target }) => {
      if (key === "Escape" && target !== this.search) this.zoom(0);
    };
    this.scroller.scrollTop = 0;
    this.showNote();
    this.zoom(0);
  }

  showNote() {
    const { flame, is_ns } = this.event;
    const hasCallers = this.tree.depth.some((depth) => depth > 2);
    byId("flame-note").textContent = !flame.total ? "No sample passes the filters." : [
      `Width is ${this.event.label}; callers are above. Click a box to zoom.`,
      hasCallers ? "" : "The samples have no callers; record with -g to see them.",
      flame.left_out ? `Calls of ${formatWeight(flame.left_out, is_ns)} or less are left out.` : "",
    ].join(" ");
  }

  /** @param {number} weight */
  weightAndShare(weight) {
    const share = formatShare(weight / (this.tree.total[0] || 1));
    return `${formatWeight(weight, this.event.is_ns)} (${share})`;
  }

  /** @param {number | undefined} box */
  zoom(box) {
    if (box === undefined) return;
    this.focus = box;
    byId("reset").toggleAttribute("disabled", box === 0);
    byId("zoomed").textContent =
      `${box ? this.tree.name(box) : "All"}: ${this.weightAndShare(this.tree.total[box])}.`;
    hideTooltip();
    this.refresh();
  }

  /** @param {string} name */
  find(name) {
    this.search.value = `"${name}"`;
    this.zoom(0);
    byId("flame").scrollIntoView({ block: "nearest" });
  }

  /** After a change of zoom, search, width or theme. */
  refresh() {
    const { tree } = this;
    const least = (tree.total[this.focus] * LEAST_BOX_WIDTH) / this.scroller.clientWidth;
    this.visible = tree.visibleBoxes(this.focus, least);
    const rows = this.visible.reduce((most, box) => Math.max(most, tree.depth[box] + 1), 0);
    byId("flame-extent").style.height = `${rows * ROW_HEIGHT}px`;
    this.colours = labelColours(tree, this.hues);
    byId("matched").textContent = "";
    if (this.search.value) this.highlight(tree.matches(this.search.value));
    this.draw();
  }

  /** @param {boolean[]} matches */
  highlight(matches) {
    const [match, faded] = [styleValue("--box-match"), styleValue("--box-faded")];
    const weight = this.weightAndShare(this.tree.matchedWeight(matches));
    this.colours = matches.map((isMatch) => (isMatch ? match : faded));
    byId("matched").textContent = !matches.includes(true) ? "No match"
      : `Matches ${this.event.flame.left_out ? "at least " : ""}${weight}`;
  }

  /**
   * As shares of the width. The callers of the focus span all of it.
   * @param {number} box
   */
  place(box) {
    const { tree, focus } = this;
    const [left, width] = box <= focus ? [0, 1] : [
      (tree.start[box] - tree.start[focus]) / tree.total[focus],
      tree.total[box] / tree.total[focus],
    ];
    return { left, width };
  }

  /** @param {MouseEvent} pointer */
  boxAt(pointer) {
    const x = pointer.offsetX / this.canvas.clientWidth;
    const depth = Math.floor((pointer.offsetY + this.scroller.scrollTop) / ROW_HEIGHT);
    return this.visible.find((box) => {
      const { left, width } = this.place(box);
      return this.tree.depth[box] === depth && x >= left && x < left + width;
    });
  }

  /** @param {MouseEvent} pointer */
  describe(pointer) {
    const { tree } = this;
    const box = this.boxAt(pointer);
    if (box === undefined) {
      hideTooltip();
      return;
    }
    showTooltip(pointer, [
      tree.name(box),
      tree.depth[box] === 1 ? "Threads of this name" : tree.binaries[tree.label[box]],
      `Total: ${this.weightAndShare(tree.total[box])}`,
      tree.depth[box] > 1 ? `Self: ${this.weightAndShare(tree.self[box])}` : "",
    ]);
  }

  draw() {
    const { canvas, tree } = this;
    // A canvas that is still as tall as before would prop up an extent that has shrunk.
    canvas.style.maxHeight = byId("flame-extent").style.height;
    const { clientWidth, clientHeight, scrollTop } = this.scroller;
    const context = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
    const ink = styleValue("--text");
    canvas.style.height = `${clientHeight}px`;
    canvas.width = clientWidth * devicePixelRatio;
    canvas.height = clientHeight * devicePixelRatio;
    context.scale(devicePixelRatio, devicePixelRatio);
    context.font = `12px ${styleValue("--mono")}`;
    context.textBaseline = "middle";
    const letterWidth = context.measureText("m").width;

    for (const box of this.visible) {
      const place = this.place(box);
      const y = tree.depth[box] * ROW_HEIGHT - scrollTop;
      if (y < -ROW_HEIGHT || y > clientHeight) continue;
      const [x, width] = [place.left * clientWidth, place.width * clientWidth];
      context.globalAlpha = box < this.focus ? 0.55 : 1;
      context.fillStyle = this.colours[tree.label[box]];
      context.fillRect(x, y, width > 2 ? width - 1 : width, ROW_HEIGHT - 1);
      if (width < LEAST_LABELLED_WIDTH) continue;
      const room = width - 2 * LABEL_PADDING;
      const letters = Math.floor(room / letterWidth);
      const name = tree.shortNames[tree.label[box]];
      context.fillStyle = ink;
      context.fillText(name.length > letters ? `${name.slice(0, letters - 1)}…` : name,
        x + LABEL_PADDING, y + ROW_HEIGHT / 2, room);
    }
  }
}
