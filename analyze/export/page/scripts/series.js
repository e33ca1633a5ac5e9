/* Weight over time, by key, as series.c packs it. */

/** @typedef {{from: number, to: number}} Stretch in ns since the start; `to` is outside */

const ALPHABET = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
const LETTER_VALUES = Uint8Array.from({ length: 128 },
  (_, code) => ALPHABET.indexOf(String.fromCharCode(code)));
const [CELL_UNIT, CELL_SUM, CELL_RUN, CELL_FORMS] = [0, 2, 3, 4];

class Unpacker {
  /** @param {string} letters */
  constructor(letters) {
    this.letters = letters;
    this.at = 0;
  }

  hasMore() {
    return this.at < this.letters.length;
  }

  next() {
    for (let number = 0, scale = 1; ; scale *= 32) {
      const value = LETTER_VALUES[this.letters.charCodeAt(this.at++)];
      if (!(value >= 32)) return number + value * scale;
      number += (value - 32) * scale;
    }
  }
}

/** @param {string} letters */
function unpacked(letters) {
  const numbers = new Uint32Array(letters.length);
  let count = 0;
  for (const reader = new Unpacker(letters); reader.hasMore();) numbers[count++] = reader.next();
  return numbers.subarray(0, count);
}

/** A cell lies in one tick, or is a wait that fills several. Tick 0 stands for no time. */
class Series {
  /** @param {PackedSeries} packed */
  constructor({ cells, cell_count: count, unit, tick_ns: tickNs, first_tick: firstTick }) {
    this.tickNs = tickNs;
    this.origin = (firstTick - 1) * tickNs;
    this.tick = new Int32Array(count);
    this.length = new Int32Array(count).fill(1);
    this.weight = new Float64Array(count);
    this.samples = new Uint32Array(count);
    /** By key, and once more for the end. */
    this.firstCell = [0];
    let [tick, endTick, untimed] = [0, 1, 0];
    for (let cell = 0, reader = new Unpacker(cells); reader.hasMore();) {
      const head = reader.next() - 1;
      if (head < 0) {
        this.firstCell.push(cell);
        tick = 0;
        continue;
      }
      const form = head % CELL_FORMS;
      const zigzag = (head - form) / CELL_FORMS;
      tick += zigzag % 2 ? -(zigzag + 1) / 2 : zigzag / 2;
      const amount = form === CELL_UNIT ? 1 : reader.next();
      this.tick[cell] = tick;
      this.weight[cell] = amount * (form === CELL_RUN ? tickNs : unit);
      if (form === CELL_RUN) this.length[cell] = amount;
      else this.samples[cell] = form === CELL_SUM ? reader.next() : 1;
      if (tick) endTick = Math.max(endTick, tick + this.length[cell]);
      else untimed += this.weight[cell];
      cell++;
    }
    this.keyCount = this.firstCell.length - 1;
    this.endTick = endTick;
    this.untimedWeight = untimed;
    /** @type {?Stretch} */
    this.extent = endTick > 1 ? { from: this.timeOf(1), to: this.timeOf(endTick) } : null;
  }

  /** @param {number} tick */
  timeOf(tick) {
    return this.origin + tick * this.tickNs;
  }

  /** @param {number} ns */
  tickOf(ns) {
    return (ns - this.origin) / this.tickNs;
  }

  /**
   * Widened to whole ticks, for which the sums are exact.
   * @param {Stretch} stretch @returns {Stretch}
   */
  snapped({ from, to }) {
    return {
      from: this.timeOf(Math.floor(this.tickOf(from))),
      to: this.timeOf(Math.ceil(this.tickOf(to))),
    };
  }

  /**
   * By key. This loop is most of a redraw, so it keeps to small integers.
   * @param {?Stretch} stretch snapped; null takes in what has no time too
   */
  sums(stretch) {
    const { tick, length, weight, samples, firstCell, keyCount, endTick } = this;
    const [first, end] = !stretch ? [0, endTick] : [stretch.from, stretch.to]
      .map((ns) => Math.max(1, Math.min(endTick, Math.round(this.tickOf(ns)))) | 0);
    const sums = { weights: new Float64Array(keyCount), samples: new Float64Array(keyCount) };
    for (let key = 0, cell = 0; key < keyCount; key++) {
      let keyWeight = 0;
      let keySamples = 0;
      for (const last = firstCell[key + 1]; cell < last; cell++) {
        const from = tick[cell];
        const to = from + length[cell];
        if (from >= end || to <= first) continue;
        keySamples += samples[cell];
        keyWeight += to === from + 1 ? weight[cell]
          : this.tickNs * Math.max(0, Math.min(end, to) - Math.max(first, from));
      }
      sums.weights[key] = keyWeight;
      sums.samples[key] = keySamples;
    }
    return sums;
  }

  /**
   * Adds each key's weight to the buckets that `bucketsOf` gives it, if any.
   * @param {number} from @param {number} step both are whole ticks, in ns
   * @param {(key: number) => Float64Array | undefined} bucketsOf
   */
  spread(from, step, bucketsOf) {
    const { tick, length, weight, firstCell } = this;
    const [first, width] = [this.tickOf(from), step / this.tickNs];
    for (let key = 0; key < this.keyCount; key++) {
      const buckets = bucketsOf(key);
      if (!buckets) continue;
      for (let cell = firstCell[key]; cell < firstCell[key + 1]; cell++) {
        if (!tick[cell]) continue;
        if (length[cell] === 1) {
          const bucket = Math.floor((tick[cell] - first) / width);
          if (bucket >= 0 && bucket < buckets.length) buckets[bucket] += weight[cell];
          continue;
        }
        const end = Math.min(tick[cell] - first + length[cell], buckets.length * width);
        for (let at = Math.max(0, tick[cell] - first); at < end;) {
          const bucket = Math.floor(at / width);
          const next = Math.min(end, (bucket + 1) * width);
          buckets[bucket] += this.tickNs * (next - at);
          at = next;
        }
      }
    }
  }

  /**
   * About `most` buckets of a round width, which cover the stretch.
   * @param {Stretch} stretch @param {number} most
   */
  buckets({ from, to }, most) {
    let step = roundStep(Math.max(this.tickNs, (to - from) / most));
    while (step % this.tickNs) step = roundStep(step * 1.5);
    const start = Math.floor(from / step) * step;
    return { from: start, step, count: Math.max(1, Math.ceil((to - start) / step)) };
  }
}
