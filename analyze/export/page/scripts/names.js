/* What profiles refer to by number: labels, which are functions or threads' names, and lines. */

/**
 * @typedef {object} Label
 * @property {string} name
 * @property {string} binary "" if it is no function
 * @property {string} shown short, and unlike any other function's
 * @property {string} path of a static function that has a namesake
 * @property {string} place the end of that path
 * @property {string} symbol of a function that has a namesake
 */

const [LABEL_ALL, LABEL_NO_STACK] = [0, 1];
/** @type {("binary" | "place" | "path" | "symbol")[]} */
const TELLTALES = ["binary", "place", "path", "symbol"];

/**
 * Adds to each label what it takes to tell it from the others.
 * @param {Label[]} alike
 */
function tellApart(alike, telltales = TELLTALES) {
  if (alike.length < 2 || !telltales.length) return;
  const [telltale, ...others] = telltales;
  const groups = groupedBy(alike, (label) => label[telltale]);
  [...groups].forEach(([text, group], position) => {
    // A mangled name is too long to show, and is left to the tooltip.
    const tag = telltale === "symbol" ? `#${position + 1}` : text;
    if (groups.size > 1 && tag) for (const label of group) label.shown += ` (${tag})`;
    tellApart(group, others);
  });
}

/** @param {Source} source @returns {Label[]} */
function labelsOf(source) {
  return source.labels.map(([name, binary, short, path = "", place = "", symbol = ""]) =>
    ({ name, binary, shown: short || name, path, place, symbol }));
}

class Names {
  /** @param {Report} report */
  constructor(report) {
    this.files = report.files;
    this.lines = unpacked(report.lines);
    this.labels = labelsOf(report);
    this.ownCount = this.labels.length;
    this.kernelBinaries = new Set([report, report.base || report]
      .flatMap((source) => source.kernel_binaries.map(({ name }) => name)));
    /** By label of the base, the label here. */
    this.ofBase = report.base ? this.adopt(labelsOf(report.base)) : [];
    const functions = this.labels.filter((label) => label.binary);
    for (const alike of groupedBy(functions, (label) => label.shown).values()) {
      const byName = groupedBy(alike, (label) => label.name);
      if (byName.size > 1) for (const label of alike) label.shown = label.name;
      for (const namesakes of byName.values()) tellApart(namesakes);
    }
  }

  /**
   * A function of the base is the one of its name here or, among namesakes, the one that is most
   * like it. Those that have no partner are added.
   * @param {Label[]} others
   */
  adopt(others) {
    /** @param {Label} label */
    const kindOf = (label) => `${Boolean(label.binary)} ${label.name}`;
    const here = groupedBy([...this.labels.keys()], (number) => kindOf(this.labels[number]));
    const there = groupedBy(others, kindOf);
    return others.map((other, position) => {
      if (!other.binary && position === LABEL_ALL) return LABEL_ALL;
      let partners = (here.get(kindOf(other)) || []).filter((number) => number !== LABEL_ALL);
      let rivals = there.get(kindOf(other)) || [];
      for (const telltale of TELLTALES) {
        if (partners.length <= 1 && rivals.length === 1) break;
        partners = partners.filter((number) => this.labels[number][telltale] === other[telltale]);
        rivals = rivals.filter((rival) => rival[telltale] === other[telltale]);
      }
      return partners.length ? partners[0] : this.labels.push(other) - 1;
    });
  }

  /**
   * By label. Part of a name in any letter case, or "a whole name".
   * @param {string} query
   */
  matches(query) {
    const whole = /^"(.+)"$/s.exec(query);
    const part = query.toLowerCase();
    return this.labels.map(({ name }, label) => label !== LABEL_ALL &&
      (whole ? name === whole[1] : name.toLowerCase().includes(part)));
  }

  /** @param {number} line */
  placeOf(line) {
    return { file: this.files[this.lines[2 * line]], number: this.lines[2 * line + 1] };
  }
}

/**
 * Where a function comes from.
 * @param {Label} label
 */
function originOf({ name, binary, path, symbol }) {
  return [binary, path, symbol === name ? "" : symbol].filter(Boolean).join(", ");
}

/** @param {Thread} thread */
function threadName({ name, tid }) {
  return `${name || "[unknown]"} ${tid === null ? "" : tid}`.trim();
}
