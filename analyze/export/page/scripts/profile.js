/* One weight's call tree, and its sums for a selection of time and threads. */

/** @typedef {{label: number, self: number, total: number, samples: number}} FunctionRow */
/** @typedef {{key: number, weight: number}} Ranked */

/** Arrays by call. Call 0 is the whole, and each call's descendants follow it up to its `end`. */
class Profile {
  /** @param {PackedProfile} packed @param {(label: number) => number} labelOf */
  constructor(packed, labelOf = (label) => label) {
    const calls = unpacked(packed.calls);
    const count = calls.length / 2 + 1;
    this.about = packed;
    this.count = count;
    this.series = new Series(packed.series);
    this.label = new Uint32Array(count);
    this.parent = new Uint32Array(count);
    this.end = new Uint32Array(count).fill(count);

    // The calls come in no particular order, but each after its parent.
    const size = new Uint32Array(count).fill(1);
    const place = new Uint32Array(count);
    const vacancy = new Uint32Array(count).fill(1);
    for (let i = count - 1; i; i--) size[i - calls[2 * i - 2]] += size[i];
    for (let i = 1; i < count; i++) {
      const parent = i - calls[2 * i - 2];
      const call = vacancy[parent];
      vacancy[parent] += size[i];
      vacancy[i] = call + 1;
      place[i] = call;
      this.label[call] = labelOf(calls[2 * i - 1]);
      this.parent[call] = place[parent];
      this.end[call] = call + size[i];
    }
    const sites = unpacked(packed.sites);
    this.siteThread = new Uint32Array(sites.length / 3);
    this.siteCall = new Uint32Array(sites.length / 3);
    this.siteLine = new Uint32Array(sites.length / 3);
    for (let site = 0; site < sites.length / 3; site++) {
      this.siteThread[site] = sites[3 * site];
      this.siteCall[site] = place[sites[3 * site + 1]];
      this.siteLine[site] = sites[3 * site + 2];
    }
    /** @type {Map<string, {key: string, value: unknown}>} */
    this.memory = new Map();
    this.whole = new Sums(this, null, []);
    if (packed.folded) {
      this.whole.knownFunctions = new Map();
      for (const reader = new Unpacker(packed.functions); reader.hasMore();) {
        const label = labelOf(reader.next());
        this.whole.knownFunctions.set(label,
          { label, self: reader.next(), total: reader.next(), samples: reader.next() });
      }
    }
    /** Those that have weight, the heaviest first. */
    this.threads = ranked(this.whole.siteWeights, (site) => this.siteThread[site]);
  }

  /**
   * Keeps the last answer to each question, such as what a new selection leaves as it was.
   * @template T
   * @param {string} question @param {unknown} inputs @param {() => T} answer @returns {T}
   */
  remembered(question, inputs, answer) {
    const key = JSON.stringify(inputs);
    let last = this.memory.get(question);
    if (!last || last.key !== key) this.memory.set(question, last = { key, value: answer() });
    return /** @type {T} */ (last.value);
  }

  /** @param {?Stretch} stretch */
  sitesIn(stretch) {
    return this.remembered(stretch ? "part" : "whole", stretch, () => this.series.sums(stretch));
  }

  /** @param {number} weight */
  format(weight) {
    return formatWeight(weight, this.about.is_ns);
  }

  /**
   * By site.
   * @param {number[]} threads none stands for all
   * @returns {(site: number) => boolean}
   */
  threadFilter(threads) {
    const chosen = new Set(threads);
    return chosen.size ? (site) => chosen.has(this.siteThread[site]) : () => true;
  }

  /**
   * Adds each call's value to its callers'.
   * @param {Float64Array} own
   */
  withCallees(own) {
    const totals = own.slice();
    for (let call = this.count - 1; call; call--) totals[this.parent[call]] += totals[call];
    return totals;
  }
}

/**
 * Adds up weights by key, the heaviest first. A negative key leaves a weight out.
 * @param {Float64Array} weights @param {(position: number) => number} keyOf @returns {Ranked[]}
 */
function ranked(weights, keyOf) {
  /** @type {Map<number, number>} */
  const sums = new Map();
  for (let at = 0; at < weights.length; at++) {
    const key = weights[at] ? keyOf(at) : -1;
    if (key >= 0) sums.set(key, (sums.get(key) || 0) + weights[at]);
  }
  return [...sums].map(([key, weight]) => ({ key, weight })).sort((a, b) => b.weight - a.weight);
}

class Sums {
  /** @param {Profile} profile @param {?Stretch} stretch @param {number[]} threads */
  constructor(profile, stretch, threads) {
    this.profile = profile;
    const { weights, samples } = profile.sitesIn(stretch);
    const isKept = profile.threadFilter(threads);
    this.siteWeights = threads.length ? weights.map((each, site) => (isKept(site) ? each : 0))
      : weights;
    this.self = new Float64Array(profile.count);
    this.selfSamples = new Float64Array(profile.count);
    for (let site = 0; site < profile.siteCall.length; site++) {
      if (!isKept(site)) continue;
      this.self[profile.siteCall[site]] += weights[site];
      this.selfSamples[profile.siteCall[site]] += samples[site];
    }
    this.total = profile.withCallees(this.self);
    this.totalSamples = profile.withCallees(this.selfSamples);
    this.weight = this.total[0];
    this.samples = this.totalSamples[0];
    /** @type {Map<number, FunctionRow> | undefined} */
    this.knownFunctions = undefined;
  }

  /** @param {number} weight */
  withShare(weight, whole = this.weight) {
    return `${this.profile.format(weight)} (${formatShare(weight / (whole || 1))})`;
  }

  /** By label. A stack counts once in a total, however often it has the function. */
  functions() {
    if (this.knownFunctions) return this.knownFunctions;
    const { count, label, parent, end } = this.profile;
    /** @type {Map<number, FunctionRow & {countedUpTo: number}>} */
    const rows = new Map();
    for (let call = 1; call < count; call = this.total[call] ? call + 1 : end[call]) {
      if (!parent[call] || !this.total[call]) continue;
      let row = rows.get(label[call]);
      if (!row) {
        row = { label: label[call], self: 0, total: 0, samples: 0, countedUpTo: 0 };
        rows.set(row.label, row);
      }
      row.self += this.self[call];
      row.samples += this.selfSamples[call];
      if (call < row.countedUpTo) continue;
      row.total += this.total[call];
      row.countedUpTo = end[call];
    }
    this.knownFunctions = rows;
    return rows;
  }

  /**
   * "≥ " before a function's figure if [light calls] may hide a part of it.
   * @param {number} label @param {"self" | "total" | "calls" | "lines"} figure
   */
  bound(label, figure) {
    const { whole, about: { folded } } = this.profile;
    if (!folded || (this === whole && ["self", "total"].includes(figure))) return "";
    const { self } = whole.functions().get(label) || { self: 0 };
    return self > folded && ["self", "lines"].includes(figure) ? "" : "≥ ";
  }

  /** What a function's share is of: as in `pconv top`, weight without a stack is left out. */
  inFunctions() {
    const stackless = this.functions().get(LABEL_NO_STACK);
    return this.weight - (stackless ? stackless.self : 0);
  }

  /**
   * The weight through each direct call to or from a function, once however often it recurs.
   * @param {number} chosen a label @param {"callers" | "callees"} side
   */
  neighbours(chosen, side) {
    const { label, parent, end } = this.profile;
    /** @type {Map<number, number>} */
    const countedUpTo = new Map();
    return ranked(this.total, (callee) => {
      const caller = parent[callee];
      const [own, other] = side === "callers" ? [callee, caller] : [caller, callee];
      if (!parent[caller] || label[own] !== chosen) return -1;
      if (callee < (countedUpTo.get(label[other]) || 0)) return -1;
      countedUpTo.set(label[other], end[callee]);
      return label[other];
    });
  }

  /** @param {number} chosen a label */
  lines(chosen) {
    const { label, siteCall, siteLine } = this.profile;
    return ranked(this.siteWeights,
      (site) => (label[siteCall[site]] === chosen ? siteLine[site] : -1));
  }

  /**
   * By call, the weight of the stacks that have a matching label anywhere.
   * @param {boolean[]} matches
   */
  matching(matches) {
    const { count, label, end } = this.profile;
    const self = new Float64Array(count);
    for (let call = 0; call < count; call = matches[label[call]] ? end[call] : call + 1) {
      if (matches[label[call]]) self.set(this.self.subarray(call, end[call]), call);
    }
    return { self, total: this.profile.withCallees(self) };
  }
}
