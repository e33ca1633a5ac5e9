/* A flame graph's boxes, as arrays by box. Box 0 is the whole; each comes before its children. */

const NUMBERS_PER_BOX = 4;

class FlameTree {
  /** @param {PackedFlame} packed */
  constructor({ total, labels, short_names: shortNames, boxes, unit }) {
    const count = boxes.length / NUMBERS_PER_BOX + 1;
    this.count = count;
    this.names = [...labels.filter((_, i) => i % 2 === 0), "all"];
    this.shortNames = this.names.map((name, label) => shortNames[label] || name);
    this.binaries = [...labels.filter((_, i) => i % 2 === 1), ""];
    this.label = new Uint32Array(count);
    this.depth = new Uint32Array(count);
    this.parent = new Uint32Array(count);
    /** The box after the last descendant. */
    this.end = new Uint32Array(count).fill(count);
    /** The weight to the left. */
    this.start = new Float64Array(count);
    this.self = new Float64Array(count);
    this.total = new Float64Array(count);
    this.label[0] = this.names.length - 1;
    this.total[0] = total;

    for (let box = 1, at = 0; box < count; box++, at += NUMBERS_PER_BOX) {
      this.depth[box] = boxes[at] + 1;
      this.label[box] = boxes[at + 1];
      this.self[box] = boxes[at + 2] * unit;
      this.total[box] = boxes[at + 3] * unit;
      this.attach(box);
    }
  }

  /**
   * Finds the parent among the box before and its ancestors.
   * @param {number} box
   */
  attach(box) {
    let above = box - 1;
    this.start[box] = this.start[above];
    for (; this.depth[above] >= this.depth[box]; above = this.parent[above]) {
      this.end[above] = box;
      this.start[box] = this.start[above] + this.total[above];
    }
    this.parent[box] = above;
  }

  /** @param {number} box */
  name(box) {
    return this.names[this.label[box]];
  }

  /** The boxes from the root down to `focus`, then those below it that weigh `least` or more. */
  visibleBoxes(focus = 0, least = 0) {
    const boxes = [];
    for (let box = focus; box; box = this.parent[box]) boxes.push(this.parent[box]);
    for (let box = focus; box < this.end[focus];) {
      if (this.total[box] >= least) boxes.push(box++);
      else box = this.end[box];
    }
    return boxes;
  }

  /**
   * By label. Part of a name in any letter case, or "a whole name".
   * @param {string} query
   */
  matches(query) {
    const whole = /^"(.+)"$/s.exec(query);
    const part = query.toLowerCase();
    return this.names.map((name, label) => label !== this.label[0] &&
      (whole ? name === whole[1] : name.toLowerCase().includes(part)));
  }

  /**
   * The weight under matching boxes, counting nested ones once.
   * @param {boolean[]} matches
   */
  matchedWeight(matches) {
    let weight = 0;
    for (let box = 0; box < this.count;) {
      const isMatch = matches[this.label[box]];
      if (isMatch) weight += this.total[box];
      box = isMatch ? this.end[box] : box + 1;
    }
    return weight;
  }
}
