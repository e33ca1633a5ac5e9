/* The data that page_data.c writes. Only the type checker reads this file. */

/**
 * A recording or database. Strings of numbers are packed as series.h describes.
 * @typedef {object} Source
 * @property {Recording[]} recordings
 * @property {Finding[]} findings worst first
 * @property {{name: string}[]} kernel_binaries
 * @property {string[][]} labels name, binary, short name; for namesakes also path, place, symbol
 * @property {{fact: string}[]} absent_facts
 * @property {string[]} files
 * @property {string} lines file, line number...
 * @property {Thread[]} threads
 */

/**
 * @typedef {object} ReportParts
 * @property {string} version
 * @property {string} filters as they were typed
 * @property {PackedProfile[]} profiles
 * @property {Source & {profiles: (PackedProfile | null)[]}} [base] its profiles pair with these
 * @property {PackedSeries} states by thread, then state
 * @property {Loss[]} losses
 * @property {Count[]} counts
 * @property {Member[]} members by group, the leader first
 * @property {Reading[]} readings by event, then step
 * @property {SpanTotal[]} spans
 * @property {SpanBucket[]} span_buckets
 * @property {string} held_spans
 * @property {string[]} span_words what they refer to by number
 * @property {boolean} has_all_spans or else only the slowest are held
 * @property {number} events_left_out
 * @property {boolean} has_overflowed
 */

/** @typedef {Source & ReportParts} Report */

/**
 * @typedef {object} Recording
 * @property {number} id
 * @property {string} name
 * @property {?string} host
 * @property {?string} kernel
 * @property {?string} arch
 * @property {?string} command
 * @property {?number} duration_ns
 * @property {?number} started_ms
 * @property {number} samples
 * @property {?number} lost
 * @property {?number} throttles
 * @property {?number} accounted_percent
 * @property {?number} from_ns of --from
 * @property {?number} to_ns of --to
 */

/**
 * @typedef {object} Finding
 * @property {number} recording_id
 * @property {string} check
 * @property {string} severity
 * @property {?string} event
 * @property {string} message
 * @property {?string} spoils
 * @property {?string} cause
 * @property {?string} advice
 */

/**
 * @typedef {object} Count
 * @property {number} recording_id
 * @property {string} event
 * @property {number} is_ns
 * @property {number} runs
 * @property {?number} count
 * @property {?number} deviation between runs
 * @property {?number} running_share
 * @property {number} is_part the filters leave out some of its readings
 * @property {number} is_filtered_out or all of them
 * @property {?number} from_ns
 * @property {?number} to_ns
 */

/**
 * @typedef {object} Member
 * @property {number} id
 * @property {number} recording_id
 * @property {number} leader_id
 * @property {string} name
 * @property {string} label
 * @property {number} is_clock
 */

/**
 * @typedef {object} Reading
 * @property {number} event_id
 * @property {number} step
 * @property {?number} time_ns
 * @property {number} readings
 * @property {number} delta
 * @property {number} undisturbed the part of delta from intervals without a throttle or a loss
 */

/** @typedef {{recording_id: ?number, tid: ?number, name: ?string}} Thread */
/** @typedef {{from_ns: number, to_ns: number}} Band */
/** @typedef {Band & {recording_id: number, lost: number}} Loss */
/** @typedef {{check: string, message: string, is_error: number, isLocal?: boolean}} Doubt */

/**
 * @typedef {object} PackedSeries
 * @property {string} cells
 * @property {number} cell_count
 * @property {number} unit what the weights are multiples of
 * @property {number} tick_ns
 * @property {number} first_tick
 */

/**
 * @typedef {object} PackedProfile
 * @property {string} label
 * @property {boolean} is_ns
 * @property {boolean} has_waits
 * @property {number} total
 * @property {string} calls distance to the parent, label...
 * @property {string} sites thread, call, line...
 * @property {PackedSeries} series by site
 * @property {number} merged_threads how many have become one, which has no recording
 * @property {number} folded calls up to this weight are merged
 * @property {string} functions if any are: label, self, total, samples..., for the whole
 * @property {Band[]} throttles
 * @property {Doubt[]} doubts
 * @property {Doubt[]} time_doubts those that touch figures without functions too
 * @property {WaitGaps[]} [gaps] one row, for waits
 * @property {Change[]} [changes]
 * @property {Change[]} [share_changes]
 */

/**
 * @typedef {object} Change
 * @property {string} function
 * @property {string} dso
 * @property {?string} linkage_name
 * @property {?string} local_to
 * @property {number} before
 * @property {number} after
 * @property {number} change
 * @property {number} self_change
 * @property {?number} change_percent
 * @property {?number} is_noise
 */

/**
 * @typedef {{unknown_ms: number, summed_ms: number, open_ms: number,
 *   on_some_cpus: ?string}} WaitGaps
 */

/** @typedef {{kind: string, name: string}} SpanName */
/** @typedef {SpanName & {from_ns: number, to_ns: ?number, calls: number}} SpanBucket */

/**
 * @typedef {SpanName & {calls: number, errors: ?number, unmatched: number, total_ns: ?number,
 *   p50_ns: ?number, p99_ns: ?number, max_ns: ?number}} SpanTotal
 */
