/* The flame graph on a canvas, with zoom, search and a cursor for the keyboard. */

const ROW_HEIGHT = 20;
const LEAST_BOX_WIDTH = 0.5;
const LEAST_MATCH_WIDTH = 3;
const LEAST_LABELLED_WIDTH = 28;
const LABEL_PADDING = 5;

/**
 * By label: those that the search finds, or else the chosen function.
 * @param {Scene} scene
 */
function matchesOf({ names, view, chosen }) {
  if (view.search) return names.matches(view.search);
  return chosen === undefined ? null : names.labels.map((_, label) => label === chosen);
}

/** @param {Scene} scene */
function flameNotes({ report, view, profile, sums, base }) {
  const { folded } = profile.about;
  if (!sums.weight) {
    return [profile.whole.weight ? "The selection is empty." : "No sample passes the filters."];
  }
  const hasCallers = profile.parent.some((caller) => profile.parent[caller]);
  return [
    `Width is ${weightName(profile.about)}${base && view.swapped ? " in the base" : ""};`,
    view.inverted ? "the running function is on top, and its callers below." : "callers are above.",
    "Click a box to zoom.",
    hasCallers ? "" : "The samples have no callers; record with -g to see them.",
    folded ? `To keep the page small, calls of ${profile.format(folded)} or less are merged as ` +
      "[light calls]." : "",
    report.base && !base && view.compare !== "off"
      ? "Only whole profiles are compared, and only by a weight that the base has too." : "",
  ];
}

class FlameView {
  /** @param {Scene} scene */
  constructor(scene) {
    const { view, sums, base, names } = scene;
    this.scene = scene;
    this.canvas = /** @type {HTMLCanvasElement} */ (byId("flame-canvas"));
    this.scroller = byId("flame-scroller");
    const sides = base ? [sums, base] : [sums];
    this.tree = new BoxTree(view.swapped ? sides.reverse() : sides, names.labels, view.inverted,
      matchesOf(scene));
    this.focus = this.tree.find(view.zoom);
    this.rows = this.tree.rows(this.focus, LEAST_BOX_WIDTH / this.scroller.clientWidth);
    this.palette = base ? changePalette(scene)
      : scene.profile.remembered("palette", styleValue("--text"), () => binaryPalette(scene));
    this.cursor = this.focus;
  }

  /** @param {?View} before the view that was shown last */
  show(before) {
    const { view } = this.scene;
    byId("flame-extent").style.height = `${this.rows.length * ROW_HEIGHT}px`;
    this.listen();
    this.showWords();
    /** @param {keyof View} key */
    const isNew = (key) => !before || `${before[key]}` !== `${view[key]}`;
    if (isNew("search") || isNew("chosen") || isNew("zoom") || isNew("inverted")) this.reveal();
    this.draw();
  }

  /** Handlers are assigned rather than added, so that the next view takes them over. */
  listen() {
    const { view, base, report } = this.scene;
    const search = /** @type {HTMLInputElement} */ (byId("search"));
    const compare = /** @type {HTMLSelectElement} */ (byId("compare"));
    this.canvas.onclick = (click) => this.zoom(this.boxAt(click));
    this.canvas.onmousemove = (move) => {
      const box = this.boxAt(move);
      if (box) showTooltip(move, this.describe(box));
      else hideTooltip();
    };
    this.canvas.onmouseleave = hideTooltip;
    this.scroller.onscroll = this.scroller.onfocus = this.scroller.onblur = () => this.draw();
    this.scroller.onkeydown = (press) => this.onKey(press);
    if (search.value !== view.search) search.value = view.search;
    search.oninput = () => go({ search: search.value }, "search");
    compare.hidden = !report.base;
    compare.value = view.compare;
    compare.onchange = () => go({ compare: compare.value });
    byId("swap").hidden = !base;
    setToggle("swap", view.swapped, () => go({ swapped: !view.swapped }));
    setToggle("invert", view.inverted, () => go({ inverted: !view.inverted, zoom: [] }));
    setAction("reset", this.focus.parent && (() => this.zoom(this.tree.root)));
  }

  showWords() {
    const { focus, tree: { sides: [sums] }, scene } = this;
    const name = focus.parent ? scene.names.labels[focus.label].shown : "All";
    const { matched, total } = focus.own;
    const words = `Matches ${sums.profile.about.folded ? "at least " : ""}` +
      `${sums.withShare(matched, total)}${focus.parent ? " of the zoom" : ""}`;
    byId("zoomed").textContent = `${name}: ${sums.withShare(total)}.`;
    byId("matched").textContent = scene.view.search && (matched ? words : "No match");
    byId("flame-note").textContent = flameNotes(scene).join(" ");
    byId("flame-legend").replaceChildren(...this.palette.legend);
    showDoubts("flame-doubts", doubtsOf(scene));
  }

  /** @param {Box | undefined} box */
  zoom(box) {
    if (!box) return;
    const isFunction = this.scene.names.labels[box.label].binary;
    go({ zoom: box.path(), chosen: isFunction ? [box.label] : [] });
  }

  /** Scrolls to the focus if that matches, and otherwise to the widest match. */
  reveal() {
    const matches = this.rows.slice(this.focus.depth).flat().filter((box) => box.isMatch);
    const { depth } = matches.reduce((widest, box) => (box.width > widest.width ? box : widest),
      matches[0] || this.focus);
    const { scrollTop, clientHeight } = this.scroller;
    const y = depth * ROW_HEIGHT;
    if (y < scrollTop || y > scrollTop + clientHeight * 0.7) {
      this.scroller.scrollTop = y - Math.round(clientHeight / 4 / ROW_HEIGHT) * ROW_HEIGHT;
    }
  }

  /** @param {KeyboardEvent} press */
  onKey(press) {
    const { cursor, rows, scroller } = this;
    const place = rows[cursor.depth].indexOf(cursor);
    const children = (rows[cursor.depth + 1] || []).filter((box) => box.parent === cursor);
    /** @type {Record<string, Box | null | undefined>} */
    const moves = {
      ArrowUp: cursor.parent,
      ArrowDown: children.sort((a, b) => b.width - a.width)[0],
      ArrowLeft: rows[cursor.depth][place - 1],
      ArrowRight: rows[cursor.depth][place + 1],
    };
    if (press.key === "Enter") this.zoom(cursor);
    if (press.key === "Escape") this.zoom(this.tree.root);
    if (!(press.key in moves) || press.altKey || press.metaKey) return;
    press.preventDefault();
    this.cursor = moves[press.key] || cursor;
    const y = this.cursor.depth * ROW_HEIGHT;
    scroller.scrollTop =
      Math.max(y + ROW_HEIGHT - scroller.clientHeight, Math.min(y, scroller.scrollTop));
    byId("zoomed").textContent = `${this.describe(this.cursor).filter(Boolean).join(" · ")}.`;
    this.draw(true);
  }

  /** @param {MouseEvent} pointer */
  boxAt(pointer) {
    const { left, top, width } = this.canvas.getBoundingClientRect();
    const x = (pointer.clientX - left) / width;
    const depth = Math.floor((pointer.clientY - top + this.scroller.scrollTop) / ROW_HEIGHT);
    const row = this.rows[depth] || [];
    /** @param {Box} box */
    const isHit = (box, least = 0) => x >= box.left && x < box.left + Math.max(box.width, least);
    return row.find((box) => box.isMatch && isHit(box, LEAST_MATCH_WIDTH / width)) ||
      row.find((box) => isHit(box));
  }

  /** @param {Box} box */
  describe(box) {
    const { scene, tree: { sides: [sums] } } = this;
    const label = scene.names.labels[box.label];
    const { total, self, samples } = box.own;
    return [
      label.name,
      originOf(label),
      `Total: ${sums.withShare(total)}${inSamples(sums.profile.about, samples)}`,
      label.binary && !scene.view.inverted ? `Self: ${sums.withShare(self)}` : "",
      scene.base ? describeChange(scene, box) : "",
    ];
  }

  draw(hasCursor = this.scroller.matches(":focus-visible")) {
    const { canvas, scroller, focus, scene: { view, names, base } } = this;
    // A canvas that is still as tall as before would prop up an extent that has shrunk.
    canvas.style.maxHeight = byId("flame-extent").style.height;
    const { clientWidth, clientHeight, scrollTop } = scroller;
    const context = clearedCanvas(canvas, clientWidth, clientHeight);
    const [ink, match, faded] = ["--text", "--box-match", "--box-faded"].map(styleValue);
    context.font = `12px ${styleValue("--mono")}`;
    context.textBaseline = "middle";
    context.strokeStyle = ink;
    const letterWidth = context.measureText("m").width;
    const boxes = this.rows.slice(Math.floor(scrollTop / ROW_HEIGHT),
      Math.ceil((scrollTop + clientHeight) / ROW_HEIGHT)).flat();

    // Matches go last, so that no neighbour covers a thin one.
    for (const box of boxes.sort((a, b) => Number(a.isMatch) - Number(b.isMatch))) {
      const [x, y] = [box.left * clientWidth, box.depth * ROW_HEIGHT - scrollTop];
      const width = Math.max(box.width * clientWidth, box.isMatch ? LEAST_MATCH_WIDTH : 0);
      // The way to a match keeps its colour, and so does a match that shows a change.
      const colour = view.search && !box.own.matched ? faded : this.palette.colourOf(box);
      context.globalAlpha = box.depth < focus.depth ? 0.55 : 1;
      context.fillStyle = box.isMatch && !base ? match : colour;
      context.fillRect(x, y, width > 2 ? width - 1 : width, ROW_HEIGHT - 1);
      context.lineWidth = hasCursor && box === this.cursor ? 3 : 1;
      if (context.lineWidth > 1 || (box.isMatch && base)) {
        context.strokeRect(x + 0.5, y + 0.5, Math.max(1, width - 2), ROW_HEIGHT - 2);
      }
      if (width < LEAST_LABELLED_WIDTH) continue;
      const room = width - 2 * LABEL_PADDING;
      const letters = Math.floor(room / letterWidth);
      const { shown } = names.labels[box.label];
      context.fillStyle = ink;
      context.fillText(shown.length > letters ? `${shown.slice(0, letters - 1)}…` : shown,
        x + LABEL_PADDING, y + ROW_HEIGHT / 2, room);
    }
  }
}
