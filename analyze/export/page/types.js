/* The data that page_data.c writes. Only the type checker reads this file. */

/**
 * @typedef {object} Report
 * @property {string} version
 * @property {string} filters as they were typed
 * @property {number} bucket_ns 0 when no sample has a time
 * @property {Recording[]} recordings
 * @property {Finding[]} findings worst first
 * @property {Count[]} counts
 * @property {{name: string}[]} kernel_binaries
 * @property {Member[]} members by group, the leader first
 * @property {Reading[]} readings by event, then step
 * @property {SampledEvent[]} events
 * @property {number} events_left_out
 * @property {boolean} has_overflowed
 */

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
 * @property {number} lost
 * @property {number} throttles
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
 * @property {?number} running_share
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

/**
 * @typedef {object} SampledEvent
 * @property {string} label
 * @property {boolean} is_ns
 * @property {PackedFlame} flame
 * @property {FunctionRow[]} [functions]
 * @property {{start_ns: number, weight: number, samples: number, lost: number}[]} [buckets]
 * @property {{from_ns: number, to_ns: number}[]} [throttles]
 */

/**
 * @typedef {object} PackedFlame
 * @property {number} total
 * @property {string[]} labels name, binary, name, binary...
 * @property {Record<number, string>} short_names by label, where there is one
 * @property {number[]} boxes depth, label, self, total...: each box before its children
 * @property {number} unit what the weights in `boxes` are multiples of
 * @property {number} left_out boxes up to this weight are missing
 */

/**
 * @typedef {object} FunctionRow
 * @property {string} function
 * @property {string} short_name
 * @property {string | null} local_to tells it from a static function of the same name
 * @property {string} dso
 * @property {number} self
 * @property {number} total
 * @property {number} samples
 */
