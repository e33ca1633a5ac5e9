/*
 * Synthetic recordings for tests. Describe the events and the machine first, then add records:
 *
 *	struct builder *b = builder_open(path, BUILD_FILE);
 *	builder_event(b, (struct perf_event){ .name = "cycles", .attr = builder_attr() });
 *	builder_id(b, 11, 0, -1);
 *	builder_sample(b, &(struct built_sample){ .at = { .id = 11, .time = 5 }, .ip = 0x1000 });
 *	builder_close(b);
 *
 * A record belongs to the event that has the id `at.id`, else to the first. It carries those of
 * the given fields that this event's attr asks for. Any failure ends the program.
 */
#pragma once

#include "formats/perf/write/writer.h"

enum builder_form {
	BUILD_FILE,
	BUILD_PIPE,
	BUILD_KILLED, /* a file that is never finished */
};

struct builder;

/* `path` may be "-" for a pipe on standard output. */
struct builder *builder_open(const char *path, enum builder_form form);
void builder_close(struct builder *b);

/* For the hostname, release, PMUs, build ids, compression... Strings must outlive the builder. */
struct perf_description *builder_description(struct builder *b);

/* Hardware cycles, period 1000, with IDENTIFIER, IP, TID, TIME, CPU, PERIOD and trailers. */
struct perf_attr builder_attr(void);
/* An event on its own, which may become a leader; and a member of the last one's group. */
void builder_event(struct builder *b, struct perf_event event);
void builder_member(struct builder *b, struct perf_event event);
/* An id for the last event. -1 is any CPU or thread. Each CPU has one ring. */
void builder_id(struct builder *b, uint64_t id, int32_t cpu, int32_t tid);
const struct perf_attr *builder_attr_of(const struct builder *b, uint64_t id);

struct built_read {
	uint64_t enabled, running;
	const struct perf_read_value *values;
	size_t count;
};

struct built_sample {
	struct perf_origin at;
	uint16_t misc; /* the mode is MODE_USER if this gives none */
	uint64_t ip, addr, period;
	struct built_read read;
	const uint64_t *chain; /* markers included */
	size_t chain_count;
	const void *raw; /* padded as the kernel does */
	size_t raw_size;
	const uint64_t *branches; /* from, to and flags for each */
	size_t branch_count;
	const uint64_t *user_registers; /* one for each bit of the attr's mask, or none */
	size_t user_register_count;
	const void *stack;
	size_t stack_size;
	uint64_t weight, data_src, transaction, phys_addr, cgroup, data_page_size, code_page_size;
};

void builder_sample(struct builder *b, const struct built_sample *sample);

/* These two are about the task in `at`. */
void builder_mmap(struct builder *b, struct perf_origin at, uint16_t misc, struct perf_mmap map);
void builder_comm(struct builder *b, struct perf_origin at, uint16_t misc, const char *name);
/* FORK or EXIT of the task in `at`. */
void builder_task(struct builder *b, struct perf_origin at, enum record_type type, uint16_t misc,
		  int32_t ppid, int32_t ptid);
/* THROTTLE or UNTHROTTLE. */
void builder_throttle(struct builder *b, struct perf_origin at, enum record_type type);
void builder_lost(struct builder *b, struct perf_origin at, uint64_t count);
void builder_lost_samples(struct builder *b, struct perf_origin at, uint16_t misc, uint64_t count);
void builder_read(struct builder *b, struct perf_origin at, const struct built_read *read);
/* SWITCH_CPU_WIDE if `other.has_other`. */
void builder_switch(struct builder *b, struct perf_origin at, uint16_t misc,
		    struct perf_switch other);
void builder_deferred(struct builder *b, struct perf_origin at, uint64_t cookie,
		      const uint64_t *chain, size_t count);
void builder_ksymbol(struct builder *b, struct perf_origin at, struct perf_ksymbol symbol);
void builder_cgroup(struct builder *b, struct perf_origin at, struct perf_cgroup cgroup);
void builder_round(struct builder *b);
/* Any type, with any body. Kernel types get their trailer. */
void builder_record(struct builder *b, struct perf_origin at, uint32_t type, uint16_t misc,
		    const void *body, size_t size);

/* For the rest of writer_records.h: perf_put_stat(builder_records(b), ...) and so on. */
struct text *builder_records(struct builder *b);
