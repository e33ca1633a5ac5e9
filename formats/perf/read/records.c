/* Every record but SAMPLE. */
#include "formats/perf/layout.h"

enum {
	MMAP_IDENTITY_SIZE = 24, /* device and inode, or a build id */
	MMAP_BUILD_ID_AT = 4,
	MAJOR_BITS = 12,
	MINOR_BITS = 20,
	KSYMBOL_UNREGISTER = 1,
	STAT_ROUND_FINAL = 1,
};

/* A kernel record's payload: so many bytes, then perhaps a string. */
static const struct payload_shape {
	uint8_t fixed;
	bool has_string;
} payload_shapes[] = {
	[RECORD_MMAP] = { 32, true },
	[RECORD_LOST] = { 16, false },
	[RECORD_COMM] = { 8, true },
	[RECORD_EXIT] = { 24, false },
	[RECORD_THROTTLE] = { 24, false },
	[RECORD_UNTHROTTLE] = { 24, false },
	[RECORD_FORK] = { 24, false },
	[RECORD_READ] = { 16, false },
	[RECORD_MMAP2] = { 64, true },
	[RECORD_AUX] = { 24, false },
	[RECORD_ITRACE_START] = { 8, false },
	[RECORD_LOST_SAMPLES] = { 8, false },
	[RECORD_SWITCH_CPU_WIDE] = { 8, false },
	[RECORD_NAMESPACES] = { 16, false },
	[RECORD_KSYMBOL] = { 16, true },
	[RECORD_BPF_EVENT] = { 16, false },
	[RECORD_CGROUP] = { 8, true },
	[RECORD_TEXT_POKE] = { 12, false },
	[RECORD_AUX_OUTPUT_HW_ID] = { 8, false },
	[RECORD_CALLCHAIN_DEFERRED] = { 16, false },
};

uint64_t perf_payload_size(const struct perf_info *info, const struct perf_record *record)
{
	if (record->type >= COUNT_OF(payload_shapes))
		return 0;

	const struct payload_shape shape = payload_shapes[record->type];
	struct cursor c = record_cursor(info, record);

	if (record->type == RECORD_TEXT_POKE) {
		cursor_u64(&c);

		const uint16_t old_size = cursor_u16(&c);

		return (uint64_t)shape.fixed + old_size + cursor_u16(&c);
	}
	cursor_bytes(&c, shape.fixed);
	return shape.fixed + (shape.has_string ? strlen(cursor_c_string(&c)) + 1 : 0);
}

static uint64_t trailer_fields_of(const struct perf_info *info, const struct perf_record *record)
{
	if (record->type >= RECORD_FIRST_USER_TYPE || record->type == RECORD_SAMPLE)
		return 0;
	if (record->event < info->events.count)
		return trailer_fields(&info->events.items[record->event].attr);
	if (info->events.count && !info->has_mixed_trailers)
		return trailer_fields(&info->events.items[0].attr);
	return 0;
}

PERF_PARSER(trailer, perf_origin)
{
	const uint64_t fields = trailer_fields_of(info, record);
	const uint32_t size = count_bits(fields) * WORD_SIZE;

	*out = (struct perf_origin){ 0 };
	/* Some recorders leave it off the records that they make up themselves. */
	if (!fields || perf_payload_size(info, record) + size > record->size)
		return true;

	struct cursor c = cursor_over(record->body + record->size - size, size, info->swap);

	out->fields = origin_fields(fields);
	if (fields & SAMPLE_TID) {
		out->pid = (int32_t)cursor_u32(&c);
		out->tid = (int32_t)cursor_u32(&c);
	}
	if (fields & SAMPLE_TIME)
		out->time = cursor_u64(&c);
	if (fields & SAMPLE_ID)
		out->id = cursor_u64(&c);
	if (fields & SAMPLE_STREAM_ID)
		out->stream_id = cursor_u64(&c);
	if (fields & SAMPLE_CPU) {
		out->cpu = cursor_u32(&c);
		cursor_u32(&c);
	}
	if (fields & SAMPLE_IDENTIFIER)
		out->id = cursor_u64(&c);
	return true;
}

/*
 * Once one event asks for build ids, Linux 6.1 and 6.18 flag the records of other events too, which
 * still hold a device and an inode. Yet `perf inject` and pconv's recorder put real ids into
 * records whose event did not ask, so the bytes have the last word.
 */
static bool has_build_id(const struct perf_info *info, const struct perf_record *record,
			 struct cursor c)
{
	const struct perf_attr *attr =
		record->event < info->events.count ? &info->events.items[record->event].attr : NULL;
	const bool is_synthesized = attr && trailer_fields(attr) & SAMPLE_TIME && !record->time;

	if (!(record->misc & MISC_MMAP_BUILD_ID))
		return false;
	if (is_synthesized || (attr && attr->flags & ATTR_BUILD_ID))
		return true;

	const uint32_t major = cursor_u32(&c), minor = cursor_u32(&c);

	cursor_u64(&c); /* the inode */
	return major >= BIT(MAJOR_BITS) || minor >= BIT(MINOR_BITS) || cursor_u64(&c) > UINT32_MAX;
}

static void take_mmap_identity(struct cursor *c, bool is_build_id, struct perf_mmap *out)
{
	if (is_build_id) {
		const uint8_t *bytes = cursor_bytes(c, MMAP_IDENTITY_SIZE);

		if (!bytes)
			return;
		out->build_id.size = MIN(bytes[0], sizeof(out->build_id.bytes));
		memcpy(out->build_id.bytes, bytes + MMAP_BUILD_ID_AT, out->build_id.size);
		return;
	}
	out->major = cursor_u32(c);
	out->minor = cursor_u32(c);
	out->inode = cursor_u64(c);
	out->inode_generation = cursor_u64(c);
}

PERF_PARSER(mmap, perf_mmap)
{
	struct cursor c = record_cursor(info, record);

	*out = (struct perf_mmap){ .has_prot = record->type == RECORD_MMAP2 };
	out->pid = (int32_t)cursor_u32(&c);
	out->tid = (int32_t)cursor_u32(&c);
	out->start = cursor_u64(&c);
	out->size = cursor_u64(&c);
	out->pgoff = cursor_u64(&c);
	if (out->has_prot) {
		take_mmap_identity(&c, has_build_id(info, record, c), out);
		out->prot = cursor_u32(&c);
		out->flags = cursor_u32(&c);
	}
	out->path = cursor_c_string(&c);
	return !c.overrun;
}

PERF_PARSER(comm, perf_comm)
{
	struct cursor c = record_cursor(info, record);

	out->pid = (int32_t)cursor_u32(&c);
	out->tid = (int32_t)cursor_u32(&c);
	out->name = cursor_c_string(&c);
	return !c.overrun;
}

PERF_PARSER(task, perf_task)
{
	struct cursor c = record_cursor(info, record);

	out->pid = (int32_t)cursor_u32(&c);
	out->ppid = (int32_t)cursor_u32(&c);
	out->tid = (int32_t)cursor_u32(&c);
	out->ptid = (int32_t)cursor_u32(&c);
	out->has_time = cursor_holds(&c, 1, WORD_SIZE);
	out->time = out->has_time ? cursor_u64(&c) : 0;
	return !c.overrun;
}

PERF_PARSER(throttle, perf_throttle)
{
	struct cursor c = record_cursor(info, record);

	out->time = cursor_u64(&c);
	out->id = cursor_u64(&c);
	out->stream_id = cursor_u64(&c);
	return !c.overrun;
}

PERF_PARSER(lost, perf_lost)
{
	struct cursor c = record_cursor(info, record);

	if (record->type == RECORD_LOST) {
		out->id = cursor_u64(&c);
	} else {
		struct perf_origin trailer;

		perf_parse_trailer(info, record, &trailer);
		out->id = trailer.id;
	}
	out->count = cursor_u64(&c);
	return !c.overrun;
}

PERF_PARSER(read, perf_read_record)
{
	struct cursor c = record_cursor(info, record);

	if (record->event >= info->events.count)
		return false;
	out->pid = (int32_t)cursor_u32(&c);
	out->tid = (int32_t)cursor_u32(&c);
	perf_take_read(&c, info->events.items[record->event].attr.read_format, &out->read);
	return !c.overrun;
}

PERF_PARSER(switch, perf_switch)
{
	struct cursor c = record_cursor(info, record);

	*out = (struct perf_switch){ .has_other = record->type == RECORD_SWITCH_CPU_WIDE };
	if (out->has_other) {
		out->other_pid = (int32_t)cursor_u32(&c);
		out->other_tid = (int32_t)cursor_u32(&c);
	}
	return !c.overrun;
}

PERF_PARSER(ksymbol, perf_ksymbol)
{
	struct cursor c = record_cursor(info, record);

	out->start = cursor_u64(&c);
	out->size = cursor_u32(&c);
	out->kind = cursor_u16(&c);
	out->is_removed = cursor_u16(&c) & KSYMBOL_UNREGISTER;
	out->name = cursor_c_string(&c);
	return !c.overrun;
}

PERF_PARSER(cgroup, perf_cgroup)
{
	struct cursor c = record_cursor(info, record);

	out->id = cursor_u64(&c);
	out->path = cursor_c_string(&c);
	return !c.overrun;
}

PERF_PARSER(deferred, perf_deferred)
{
	struct cursor c = record_cursor(info, record);

	out->cookie = cursor_u64(&c);
	out->callchain = cursor_words(&c, cursor_u64(&c));
	return !c.overrun;
}

PERF_PARSER(stat, perf_stat)
{
	struct cursor c = record_cursor(info, record);

	out->id = cursor_u64(&c);
	out->cpu = (int32_t)cursor_u32(&c);
	out->thread_index = cursor_u32(&c);
	out->value = cursor_u64(&c);
	out->enabled = cursor_u64(&c);
	out->running = cursor_u64(&c);
	return !c.overrun;
}

PERF_PARSER(stat_round, perf_stat_round)
{
	struct cursor c = record_cursor(info, record);

	out->is_final = cursor_u64(&c) == STAT_ROUND_FINAL;
	out->elapsed_ns = cursor_u64(&c);
	return !c.overrun;
}
