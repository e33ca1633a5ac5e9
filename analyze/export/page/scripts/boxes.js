/* A flame graph's boxes. Only those that are wide enough to see are ever worked out. */

/** What one profile puts in a box. */
class Share {
  constructor() {
    this.total = 0;
    this.self = 0;
    this.samples = 0;
    this.matched = 0;
    /** @type {number[]} The calls that the box stands for. */
    this.calls = [];
    /** @type {number[]} In an inverted graph, the call at which each one's stack ends. */
    this.leaves = [];
  }
}

class Box {
  /** @param {number} label @param {?Box} parent @param {number} sides */
  constructor(label, parent, sides) {
    this.label = label;
    this.parent = parent;
    /** @type {number} */
    this.depth = parent ? parent.depth + 1 : 0;
    this.shares = sides > 1 ? [new Share(), new Share()] : [new Share()];
    /** The first profile gives the width. */
    this.own = this.shares[0];
    /** As parts of the graph's width. */
    this.left = 0;
    this.width = 1;
    this.isMatch = false;
    /** @type {boolean} */
    this.isUnderMatch = Boolean(parent && (parent.isMatch || parent.isUnderMatch));
  }

  /** @returns {number[]} */
  path() {
    return this.parent ? [...this.parent.path(), this.label] : [];
  }
}

/** Matches that are too thin to see are drawn all the same, up to this many boxes. */
const MOST_THIN_BOXES = 3000;

class BoxTree {
  /**
   * @param {Sums[]} sides @param {Label[]} labels @param {boolean} isInverted
   * @param {?boolean[]} matches by label
   */
  constructor(sides, labels, isInverted, matches) {
    this.sides = sides;
    this.labels = labels;
    this.isInverted = isInverted;
    this.matches = matches;
    this.matching = matches && sides[0].matching(matches);
    this.root = new Box(LABEL_ALL, null, sides.length);
    sides.forEach(({ weight, samples }, side) =>
      Object.assign(this.root.shares[side], { total: weight, samples, calls: [0] }));
    this.root.own.matched = this.matching ? this.matching.total[0] : 0;
  }

  /**
   * Gives `visit` each call one step further from the top of the graph, with the call whose weight
   * it brings: itself, or in an inverted graph the end of the stack.
   * @param {Box} box @param {number} side @param {(call: number, source: number) => void} visit
   */
  step(box, side, visit) {
    const { profile: { count, parent, end }, self, total } = this.sides[side];
    const { calls, leaves } = box.shares[side];
    if (this.isInverted && !box.parent) {
      for (let call = 1; call < count; call++) if (self[call]) visit(call, call);
    } else if (this.isInverted) {
      for (let i = 0; i < calls.length; i++) {
        if (parent[calls[i]]) visit(parent[calls[i]], leaves[i]);
      }
    } else {
      for (const caller of calls) {
        for (let call = caller + 1; call < end[caller]; call = end[call]) {
          if (total[call]) visit(call, call);
        }
      }
    }
  }

  /** @param {Box} box */
  children(box) {
    /** @type {Map<number, Box>} */
    const children = new Map();
    const kind = this.isInverted ? "self" : "total";
    this.sides.forEach((sums, side) => {
      const weights = sums[kind];
      const samples = this.isInverted ? sums.selfSamples : sums.totalSamples;
      const matched = !side && this.matching && this.matching[kind];
      this.step(box, side, (call, source) => {
        const label = sums.profile.label[call];
        let child = children.get(label);
        if (!child && side) return;
        if (!child) children.set(label, child = new Box(label, box, this.sides.length));
        const share = child.shares[side];
        child.isMatch = Boolean(this.matches && this.matches[label]);
        share.total += weights[source];
        share.samples += samples[source];
        share.self += sums.self[source];
        if (matched) share.matched += matched[source];
        share.calls.push(call);
        if (this.isInverted) share.leaves.push(source);
      });
    });
    return [...children.values()];
  }

  /**
   * The box that the labels lead to, or the last on the way that is there.
   * @param {number[]} path
   */
  find(path) {
    let box = this.root;
    for (const label of path) {
      const child = this.children(box).find((each) => each.label === label);
      if (!child) break;
      box = child;
    }
    return box;
  }

  /**
   * Rows of boxes from left to right. The focus and those above it span the width.
   * @param {Box} focus @param {number} leastWidth
   */
  rows(focus, leastWidth) {
    const rows = [[focus]];
    for (let box = focus.parent; box; box = box.parent) rows.unshift([box]);
    const least = focus.own.total * leastWidth;
    let thinLeft = MOST_THIN_BOXES;
    /** @param {Box} box */
    const isShown = (box) =>
      box.own.total >= least || (box.own.matched > 0 && !box.isUnderMatch && thinLeft-- > 0);
    /** @type {(a: Box, b: Box) => number} */
    const order = this.isInverted ? (a, b) => b.own.total - a.own.total
      : (a, b) => (this.labels[a.label].name < this.labels[b.label].name ? -1 : 1);
    for (let row = [focus]; ; rows.push(row)) {
      row = row.flatMap((parent) => {
        let { left } = parent;
        const children = this.children(parent).filter(isShown).sort(order);
        for (const child of children) {
          child.left = left;
          child.width = child.own.total / focus.own.total;
          left += child.width;
        }
        return children;
      });
      if (!row.length) return rows;
    }
  }
}
