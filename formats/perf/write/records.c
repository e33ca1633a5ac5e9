#include "formats/perf/write/records.h"

enum {
	RECORD_ALIGNMENT = 8,
	THREAD_MAP_COMM_SIZE = 16,
	CPU_MAP_AS_LIST = 0,
	STAT_TAG_AGGREGATION = 0,
	STAT_TAG_INTERVAL = 1,
	STAT_TAG_SCALE = 2,
	STAT_AGGREGATE_ALL = 1,
};

void perf_put_u16(struct text *out, uint16_t value)
{
	text_add_bytes(out, &value, sizeof(value));
}

void perf_put_u32(struct text *out, uint32_t value)
{
	text_add_bytes(out, &value, sizeof(value));
}

void perf_put_u64(struct text *out, uint64_t value)
{
	text_add_bytes(out, &value, sizeof(value));
}

void perf_put_zeros(struct text *out, size_t count)
{
	while (count--)
		text_add_char(out, 0);
}

void perf_put_padded(struct text *out, const char *text)
{
	text_add(out, text);
	perf_put_zeros(out, RECORD_ALIGNMENT - strlen(text) % RECORD_ALIGNMENT);
}

size_t perf_begin_record(struct text *out, enum record_type type, uint16_t misc)
{
	const struct perf_record_header header = { .type = type, .misc = misc };

	text_add_bytes(out, &header, sizeof(header));
	return out->length - sizeof(header);
}

bool perf_end_record(struct text *out, size_t start)
{
	perf_put_zeros(out, (start - out->length) % RECORD_ALIGNMENT);
	if (out->length - start > UINT16_MAX) {
		out->length = start;
		return false;
	}

	const uint16_t size = out->length - start;

	memcpy(out->chars + start + offsetof(struct perf_record_header, size), &size, sizeof(size));
	return true;
}

void perf_end_with_trailer(struct text *out, size_t start, const struct perf_trailer *trailer)
{
	const struct perf_origin *origin = &trailer->origin;
	const uint64_t fields =
		trailer->attr->flags & ATTR_SAMPLE_ID_ALL ? trailer->attr->sample_type : 0;

	if (fields & SAMPLE_TID) {
		perf_put_u32(out, origin->pid);
		perf_put_u32(out, origin->tid);
	}
	if (fields & SAMPLE_TIME)
		perf_put_u64(out, origin->time);
	if (fields & SAMPLE_ID)
		perf_put_u64(out, origin->id);
	if (fields & SAMPLE_STREAM_ID)
		perf_put_u64(out, origin->stream_id);
	if (fields & SAMPLE_CPU) {
		perf_put_u32(out, origin->cpu);
		perf_put_u32(out, 0);
	}
	if (fields & SAMPLE_IDENTIFIER)
		perf_put_u64(out, origin->id);
	perf_end_record(out, start);
}

static void put_file_identity(struct text *out, const struct perf_mmap *map)
{
	if (map->build_id.size) {
		text_add_char(out, map->build_id.size);
		perf_put_zeros(out, 3);
		text_add_bytes(out, map->build_id.bytes, sizeof(map->build_id.bytes));
	} else {
		perf_put_u32(out, map->major);
		perf_put_u32(out, map->minor);
		perf_put_u64(out, map->inode);
		perf_put_u64(out, map->inode_generation);
	}
}

void perf_put_mmap(struct text *out, uint16_t misc, const struct perf_mmap *map,
		   const struct perf_trailer *trailer)
{
	const bool is_mmap2 = map->has_prot || map->build_id.size;
	const size_t start =
		perf_begin_record(out, is_mmap2 ? RECORD_MMAP2 : RECORD_MMAP,
				  map->build_id.size ? misc | MISC_MMAP_BUILD_ID : misc);

	perf_put_u32(out, map->pid);
	perf_put_u32(out, map->tid);
	perf_put_u64(out, map->start);
	perf_put_u64(out, map->size);
	perf_put_u64(out, map->pgoff);
	if (is_mmap2) {
		put_file_identity(out, map);
		perf_put_u32(out, map->prot);
		perf_put_u32(out, map->flags);
	}
	perf_put_padded(out, map->path);
	perf_end_with_trailer(out, start, trailer);
}

void perf_put_comm(struct text *out, uint16_t misc, const struct perf_comm *comm,
		   const struct perf_trailer *trailer)
{
	const size_t start = perf_begin_record(out, RECORD_COMM, misc);

	perf_put_u32(out, comm->pid);
	perf_put_u32(out, comm->tid);
	perf_put_padded(out, comm->name);
	perf_end_with_trailer(out, start, trailer);
}

void perf_put_task(struct text *out, enum record_type type, uint16_t misc,
		   const struct perf_task *task, const struct perf_trailer *trailer)
{
	const size_t start = perf_begin_record(out, type, misc);

	perf_put_u32(out, task->pid);
	perf_put_u32(out, task->ppid);
	perf_put_u32(out, task->tid);
	perf_put_u32(out, task->ptid);
	perf_put_u64(out, task->time);
	perf_end_with_trailer(out, start, trailer);
}

void perf_put_lost_samples(struct text *out, uint16_t misc, uint64_t count,
			   const struct perf_trailer *trailer)
{
	const size_t start = perf_begin_record(out, RECORD_LOST_SAMPLES, misc);

	perf_put_u64(out, count);
	perf_end_with_trailer(out, start, trailer);
}

void perf_put_marker(struct text *out, enum record_type type)
{
	perf_end_record(out, perf_begin_record(out, type, 0));
}

void perf_put_update(struct text *out, uint64_t kind, uint64_t id, const void *value, size_t size)
{
	const size_t start = perf_begin_record(out, RECORD_EVENT_UPDATE, 0);

	perf_put_u64(out, kind);
	perf_put_u64(out, id);
	text_add_bytes(out, value, size);
	perf_end_record(out, start);
}

void perf_put_thread_map(struct text *out, const struct perf_thread *threads, size_t count)
{
	const size_t start = perf_begin_record(out, RECORD_THREAD_MAP, 0);

	perf_put_u64(out, count);
	for (size_t i = 0; i < count; i++) {
		const char *comm = threads[i].comm ? threads[i].comm : "";
		const size_t length = strnlen(comm, THREAD_MAP_COMM_SIZE - 1);

		perf_put_u64(out, (int64_t)threads[i].tid);
		text_add_bytes(out, comm, length);
		perf_put_zeros(out, THREAD_MAP_COMM_SIZE - length);
	}
	perf_end_record(out, start);
}

void perf_put_cpu_map(struct text *out, const int32_t *cpus, size_t count)
{
	const size_t start = perf_begin_record(out, RECORD_CPU_MAP, 0);

	perf_put_u16(out, CPU_MAP_AS_LIST);
	perf_put_u16(out, count);
	for (size_t i = 0; i < count; i++)
		perf_put_u16(out, cpus[i]);
	perf_end_record(out, start);
}

void perf_put_stat_config(struct text *out, uint64_t interval_ms)
{
	const uint64_t terms[][2] = {
		{ STAT_TAG_AGGREGATION, STAT_AGGREGATE_ALL },
		{ STAT_TAG_INTERVAL, interval_ms },
		{ STAT_TAG_SCALE, true },
	};
	const size_t start = perf_begin_record(out, RECORD_STAT_CONFIG, 0);

	perf_put_u64(out, COUNT_OF(terms));
	text_add_bytes(out, terms, sizeof(terms));
	perf_end_record(out, start);
}

void perf_put_stat(struct text *out, const struct perf_stat *stat)
{
	const size_t start = perf_begin_record(out, RECORD_STAT, 0);

	perf_put_u64(out, stat->id);
	perf_put_u32(out, stat->cpu);
	perf_put_u32(out, stat->thread_index);
	perf_put_u64(out, stat->value);
	perf_put_u64(out, stat->enabled);
	perf_put_u64(out, stat->running);
	perf_end_record(out, start);
}

void perf_put_stat_round(struct text *out, const struct perf_stat_round *round)
{
	const size_t start = perf_begin_record(out, RECORD_STAT_ROUND, 0);

	perf_put_u64(out, round->is_final);
	perf_put_u64(out, round->elapsed_ns);
	perf_end_record(out, start);
}
