/*
 * The fields of records. Each parser returns false for a record that is too short or otherwise
 * malformed. Pointers borrow from the record's body; strings are NUL-terminated within it.
 */
#pragma once

#include "base/cursor.h"
#include "formats/perf/read/reader.h"

/* u64s still in the recording's byte order. */
struct perf_words {
	const uint8_t *bytes;
	uint32_t count;
	bool swap;
};

static inline uint64_t perf_word(const struct perf_words *words, size_t index)
{
	return load_u64(words->bytes + index * sizeof(uint64_t), words->swap);
}

/* Who, when and where: a sample's own fields, or another record's trailer. */
struct perf_origin {
	uint64_t fields; /* which of SAMPLE_TID, _TIME, _ID (for either id), _STREAM_ID, _CPU */
	uint64_t time, id, stream_id;
	int32_t pid, tid;
	uint32_t cpu;
};

struct perf_read {
	uint64_t format; /* enum read_field */
	uint64_t enabled, running;
	uint32_t count; /* of values: 1 without FORMAT_GROUP */
	struct perf_words words;
};

struct perf_read_value {
	uint64_t value, id, lost;
};

struct perf_branches {
	uint32_t count;
	bool has_hw_index;
	uint64_t hw_index;
	struct perf_words entries, counters;
};

struct perf_branch {
	uint64_t from, to, counters;
	uint16_t cycles;
	uint8_t type, new_type, speculation, privilege;
	bool is_mispredicted, is_predicted, in_transaction, is_abort;
};

struct perf_registers {
	uint64_t abi;  /* 0: none follow; 1: 32-bit; 2: 64-bit */
	uint64_t mask; /* `values` holds one word for each bit, lowest first */
	struct perf_words values;
	uint32_t vector_bytes; /* of SIMD registers stepped over */
};

/* Only the members named by `fields` are set, but absent arrays are empty. */
struct perf_sample {
	uint64_t fields; /* the attr's sample_type */
	struct perf_origin origin;
	uint64_t ip, addr, period;
	struct perf_read read;
	struct perf_words callchain;
	const uint8_t *raw; /* in the recording's byte order */
	uint32_t raw_size;
	struct perf_branches branches;
	struct perf_registers user_registers, interrupt_registers;
	const uint8_t *stack;
	uint64_t stack_size, stack_capacity; /* the bytes that are valid, and those reserved */
	uint64_t weight, data_src, transaction, phys_addr, cgroup, data_page_size, code_page_size;
	uint64_t aux_size;
};

/* MMAP and MMAP2. */
struct perf_mmap {
	int32_t pid, tid;
	uint64_t start, size, pgoff;
	bool has_prot; /* MMAP2 */
	uint32_t prot, flags;
	uint32_t major, minor; /* these four are 0 when absent */
	uint64_t inode, inode_generation;
	struct build_id build_id;
	const char *path;
};

struct perf_comm {
	int32_t pid, tid;
	const char *name;
};

/* FORK and EXIT. */
struct perf_task {
	int32_t pid, ppid, tid, ptid;
	bool has_time;
	uint64_t time;
};

/* THROTTLE and UNTHROTTLE. */
struct perf_throttle {
	uint64_t time, id, stream_id;
};

/* LOST, and LOST_SAMPLES, whose id is its trailer's (0 without one). */
struct perf_lost {
	uint64_t id, count;
};

struct perf_read_record {
	int32_t pid, tid;
	struct perf_read read;
};

/* SWITCH and SWITCH_CPU_WIDE. */
struct perf_switch {
	bool has_other; /* the task switched to, or from */
	int32_t other_pid, other_tid;
};

struct perf_ksymbol {
	uint64_t start;
	uint32_t size;
	uint16_t kind;
	bool is_removed;
	const char *name;
};

struct perf_cgroup {
	uint64_t id;
	const char *path;
};

struct perf_deferred {
	uint64_t cookie;
	struct perf_words callchain;
};

struct perf_stat {
	uint64_t id;
	int32_t cpu;	       /* as recorded */
	uint32_t thread_index; /* into info->threads */
	uint64_t value, enabled, running;
};

struct perf_stat_round {
	bool is_final;
	uint64_t elapsed_ns;
};

#define PERF_PARSER(name, type)                                                                    \
	bool perf_parse_##name(const struct perf_info *info, const struct perf_record *record,     \
			       struct type *out)

PERF_PARSER(sample, perf_sample);
/* Of any kernel record but a sample. `fields` is 0 when it has none. */
PERF_PARSER(trailer, perf_origin);
PERF_PARSER(mmap, perf_mmap);
PERF_PARSER(comm, perf_comm);
PERF_PARSER(task, perf_task);
PERF_PARSER(throttle, perf_throttle);
PERF_PARSER(lost, perf_lost);
PERF_PARSER(read, perf_read_record);
PERF_PARSER(switch, perf_switch);
PERF_PARSER(ksymbol, perf_ksymbol);
PERF_PARSER(cgroup, perf_cgroup);
PERF_PARSER(deferred, perf_deferred);
PERF_PARSER(stat, perf_stat);
PERF_PARSER(stat_round, perf_stat_round);

/* Fields that the format lacks are 0. */
struct perf_read_value perf_read_value(const struct perf_read *read, uint32_t index);
struct perf_branch perf_branch(const struct perf_branches *branches, uint32_t index);

/* Whether a record of the kernel's, other than a sample, means nothing without its event. */
static inline bool perf_record_needs_owner(uint32_t type)
{
	return type == RECORD_THROTTLE || type == RECORD_UNTHROTTLE || type == RECORD_READ ||
	       type == RECORD_LOST_SAMPLES;
}
