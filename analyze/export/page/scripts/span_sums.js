/* The spans that the page holds, as held_spans.sql gives them, and their sums for a selection. */

/**
 * @typedef {object} Span
 * @property {string} key kind and name
 * @property {string} outcome its error or result, or ""
 * @property {number} thread
 * @property {number} from
 * @property {number} length
 * @property {number} recursive the part of that which it spent in calls of itself
 * @property {number} flags
 */

const [SPAN_IS_TIMED, SPAN_HAS_END, SPAN_HAS_FAILED] = [1, 2, 4];

/** @param {SpanName} span */
function spanKey({ kind, name }) {
  return `${kind}:${name}`;
}

/**
 * By key, the longest first.
 * @param {Report} report
 */
function heldSpans({ held_spans: letters, span_words: words }) {
  /** @type {Span[]} */
  const spans = [];
  for (const reader = new Unpacker(letters); reader.hasMore();) {
    spans.push({
      key: words[reader.next()], outcome: words[reader.next()], thread: reader.next(),
      from: reader.next(), length: reader.next(), recursive: reader.next(), flags: reader.next(),
    });
  }
  return groupedBy(spans, (span) => span.key);
}

/**
 * As with --from and --until, a span that overlaps the time counts whole.
 * @param {Scene} scene @param {Span[]} spans
 */
function selectedSpans({ time, threads }, spans) {
  return spans.filter(({ from, length, thread }) =>
    (!time || (from + length > time.from && from < time.to)) &&
    (!threads.length || threads.includes(thread)));
}

/** @param {Span[]} spans */
function timedSpans(spans) {
  return spans.filter(({ flags }) => flags & SPAN_IS_TIMED);
}

/**
 * By the rules of span_total.sql.
 * @param {SpanName} name @param {Span[]} spans @returns {SpanTotal}
 */
function spanTotal({ kind, name }, spans) {
  const timed = timedSpans(spans);
  /** @param {number} flag */
  const count = (flag) => spans.reduce((sum, { flags }) => sum + (flags & flag ? 1 : 0), 0);
  /** @param {number} percent */
  const percentile = (percent) =>
    (timed.length ? timed[timed.length - Math.ceil((percent * timed.length) / 100)].length : null);
  return {
    kind, name, calls: count(SPAN_HAS_END), unmatched: spans.length - timed.length,
    errors: spans.some((span) => span.outcome) ? count(SPAN_HAS_FAILED) : null,
    total_ns: timed.length ? timed.reduce((sum, span) => sum + span.length - span.recursive, 0)
      : null,
    p50_ns: percentile(50), p99_ns: percentile(99), max_ns: percentile(100),
  };
}

/**
 * The whole recording's buckets, with the counts of these spans.
 * @param {SpanBucket[]} buckets @param {Span[]} timed
 */
function recounted(buckets, timed) {
  let left = timed.length;
  return buckets.map((bucket) => {
    const before = left;
    while (left && (bucket.to_ns === null || timed[left - 1].length < bucket.to_ns)) left--;
    return { ...bucket, calls: before - left };
  });
}
