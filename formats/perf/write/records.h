/* Appends fields and whole records to a buffer, in this machine's byte order. */
#pragma once

#include "base/text.h"
#include "formats/perf/read/records.h"

struct perf_record_header {
	uint32_t type;
	uint16_t misc, size;
};

void perf_put_u16(struct text *out, uint16_t value);
void perf_put_u32(struct text *out, uint32_t value);
void perf_put_u64(struct text *out, uint64_t value);
void perf_put_zeros(struct text *out, size_t count);
/* The text, a NUL, and more of them up to a multiple of 8 bytes. */
void perf_put_padded(struct text *out, const char *text);

/* Gives the position for perf_end_record(), which pads the record and sets its size. */
size_t perf_begin_record(struct text *out, enum record_type type, uint16_t misc);
/* False, with the record taken back, if it is too long for its 16-bit size. */
bool perf_end_record(struct text *out, size_t start);

/* The end of a kernel record: the fields of `origin` that its owner's attr asks for. */
struct perf_trailer {
	const struct perf_attr *attr;
	struct perf_origin origin;
};

/* In place of perf_end_record(), for the kernel's types. */
void perf_end_with_trailer(struct text *out, size_t start, const struct perf_trailer *trailer);

/* MMAP2 if the map has a protection or a build id, else MMAP. */
void perf_put_mmap(struct text *out, uint16_t misc, const struct perf_mmap *map,
		   const struct perf_trailer *trailer);
void perf_put_comm(struct text *out, uint16_t misc, const struct perf_comm *comm,
		   const struct perf_trailer *trailer);
/* FORK or EXIT. */
void perf_put_task(struct text *out, enum record_type type, uint16_t misc,
		   const struct perf_task *task, const struct perf_trailer *trailer);
void perf_put_lost_samples(struct text *out, uint16_t misc, uint64_t count,
			   const struct perf_trailer *trailer);
/* A record without a body: FINISHED_ROUND or FINISHED_INIT. */
void perf_put_marker(struct text *out, enum record_type type);
/* An EVENT_UPDATE of the event that has this id. */
void perf_put_update(struct text *out, uint64_t kind, uint64_t id, const void *value, size_t size);

void perf_put_thread_map(struct text *out, const struct perf_thread *threads, size_t count);
/* CPU -1 is "any". */
void perf_put_cpu_map(struct text *out, const int32_t *cpus, size_t count);
void perf_put_stat_config(struct text *out, uint64_t interval_ms);
void perf_put_stat(struct text *out, const struct perf_stat *stat);
void perf_put_stat_round(struct text *out, const struct perf_stat_round *round);
