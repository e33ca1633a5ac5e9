#include "formats/perf/read/user_records.h"

#include "formats/perf/limits.h"
#include "formats/perf/read/features.h"
#include "formats/perf/read/trace.h"

#include <inttypes.h>
#include <math.h>

enum cpu_map_kind {
	CPU_MAP_LIST,
	CPU_MAP_MASK,
	CPU_MAP_RANGE,
};

static void walk_cpu_mask(struct cursor *c, void (*add)(void *, int32_t), void *context)
{
	const uint16_t words = cursor_u16(c);
	const uint16_t word_size = cursor_u16(c);

	if (word_size == sizeof(uint64_t))
		cursor_u32(c); /* padding */
	else if (word_size != sizeof(uint32_t))
		c->overrun = true;
	for (int32_t i = 0; i < words && !c->overrun; i++) {
		uint64_t word = word_size == sizeof(uint64_t) ? cursor_u64(c) : cursor_u32(c);

		for (; word; word &= word - 1)
			add(context, i * word_size * 8 + __builtin_ctzll(word));
	}
}

static void walk_cpu_range(struct cursor *c, void (*add)(void *, int32_t), void *context)
{
	const bool has_any = cursor_u8(c);

	cursor_u8(c); /* padding */

	const uint16_t first = cursor_u16(c);
	const uint16_t last = cursor_u16(c);

	if (has_any)
		add(context, -1);
	for (int32_t cpu = first; cpu <= last && cpu != UINT16_MAX && !c->overrun; cpu++)
		add(context, cpu);
}

void cpu_map_walk(struct cursor *c, void (*add)(void *context, int32_t cpu), void *context)
{
	switch (cursor_u16(c)) {
	case CPU_MAP_LIST:
		for (uint16_t left = cursor_u16(c); left && !c->overrun; left--) {
			const uint16_t cpu = cursor_u16(c);

			add(context, cpu == UINT16_MAX ? -1 : cpu);
		}
		break;
	case CPU_MAP_MASK:
		walk_cpu_mask(c, add, context);
		break;
	case CPU_MAP_RANGE:
		walk_cpu_range(c, add, context);
		break;
	default:
		c->overrun = true;
	}
}

struct cpu_list {
	VEC(int32_t) cpus;
};

static void collect_cpu(void *context, int32_t cpu)
{
	vec_push(&((struct cpu_list *)context)->cpus, cpu);
}

/* Replaces a vector of CPUs, unless the map is damaged. A macro, as each VEC is its own type. */
#define REPLACE_CPUS(b, c, vec)                                                                    \
	do {                                                                                       \
		struct cpu_list list = { 0 };                                                      \
		if (take_cpus(b, c, &list)) {                                                      \
			vec_free(vec);                                                             \
			(vec)->items = list.cpus.items;                                            \
			(vec)->count = list.cpus.count;                                            \
			(vec)->capacity = list.cpus.capacity;                                      \
		}                                                                                  \
	} while (0)

static bool take_cpus(struct info_builder *b, struct cursor *c, struct cpu_list *list)
{
	cpu_map_walk(c, collect_cpu, list);
	b->cpu_map_entries += list->cpus.count;
	if (info_allows(b, list->cpus.count, PERF_MOST_CPUS, "CPUs") &&
	    info_allows(b, b->cpu_map_entries, PERF_MOST_CPU_MAP_ENTRIES, "entries in CPU maps") &&
	    !c->overrun)
		return true;
	vec_free(&list->cpus);
	return false;
}

static void read_cpu_map(struct info_builder *b, struct cursor *c)
{
	REPLACE_CPUS(b, c, &b->info.cpus);
}

static void read_attr(struct info_builder *b, struct cursor *c)
{
	struct cursor start = *c;

	cursor_u32(&start); /* type */

	const uint32_t size = cursor_u32(&start) ?: ATTR_FIRST_SIZE;
	const uint8_t *attr = cursor_bytes(c, size);

	c->overrun |= size < ATTR_FIRST_SIZE;
	if (!c->overrun)
		info_add_event(b, attr, size, cursor_words(c, c->left / WORD_SIZE));
}

static void read_id_index(struct info_builder *b, struct cursor *c)
{
	const uint64_t count = cursor_u64(c);

	c->overrun |= !cursor_holds(c, count, ID_INDEX_ENTRY_SIZE);
	for (uint64_t i = 0; i < count && !c->overrun; i++) {
		const uint32_t known = perf_info_find_id(&b->info, cursor_u64(c));
		const uint64_t ring = cursor_u64(c);
		const int32_t cpu = (int32_t)cursor_u64(c);
		const int32_t tid = (int32_t)cursor_u64(c);

		if (known == PERF_NO_INDEX)
			continue;

		struct perf_id *id = &b->info.ids.items[known];

		id->ring = (uint32_t)MIN(ring, PERF_NO_INDEX);
		id->cpu = cpu;
		id->tid = tid;
		if (ring < PERF_MOST_DIRECTORY_FILES)
			b->ring_count = MAX(b->ring_count, id->ring + 1);
	}
}

static void read_thread_map(struct info_builder *b, struct cursor *c)
{
	const uint64_t count = cursor_u64(c);

	c->overrun |= !cursor_holds(c, count, WORD_SIZE + THREAD_NAME_SIZE);
	if (c->overrun)
		return;
	b->info.threads.count = 0;
	for (uint64_t i = 0; i < count; i++) {
		const int32_t tid = (int32_t)cursor_u64(c);
		const struct cursor name =
			cursor_over(cursor_bytes(c, THREAD_NAME_SIZE), THREAD_NAME_SIZE, false);

		vec_push(&b->info.threads, { tid, info_keep_text(b, &name) });
	}
}

/* Fills one of the structures of audit.h. */
static bool take_words(struct cursor *c, void *out, size_t size)
{
	for (size_t at = 0; at < size; at += WORD_SIZE) {
		const uint64_t word = cursor_u64(c);

		memcpy((uint8_t *)out + at, &word, WORD_SIZE);
	}
	return !c->overrun;
}

static void read_audit(struct perf_info *info, struct cursor *c, uint64_t kind, uint64_t id)
{
	struct perf_run run;
	struct perf_run_change change = { .run = info->runs.count - 1 };
	struct perf_id_total total = { .id_index = perf_info_find_id(info, id) };

	if (kind == UPDATE_RUN && take_words(c, &run, sizeof(run)))
		vec_push(&info->runs, run);
	else if (kind == UPDATE_CHANGE && info->runs.count &&
		 take_words(c, &change.change, sizeof(change.change)))
		vec_push(&info->changes, change);
	else if (kind == UPDATE_TOTAL && total.id_index != PERF_NO_INDEX &&
		 take_words(c, &total.total, sizeof(total.total)))
		vec_push(&info->totals, total);
	else
		c->overrun = true;
}

static void read_event_update(struct info_builder *b, struct cursor *c)
{
	const uint64_t kind = cursor_u64(c), id = cursor_u64(c);
	struct perf_event *event = info_event_of(b, id);

	if (!event && b->info.events.count == 1)
		event = b->info.events.items;
	if (!event || c->overrun) {
		c->overrun = true;
	} else if (kind == UPDATE_UNIT) {
		event->unit = info_keep_text(b, c);
	} else if (kind == UPDATE_NAME) {
		event->name = info_keep_text(b, c) ?: event->name;
	} else if (kind == UPDATE_CPUS) {
		REPLACE_CPUS(b, c, &event->cpus);
	} else if (kind == UPDATE_SCALE) {
		const double scale = cursor_double(c);

		c->overrun |= !isfinite(scale);
		event->scale = c->overrun ? 0 : scale;
	} else if (kind >= UPDATE_RUN && kind <= UPDATE_TOTAL) {
		read_audit(&b->info, c, kind, id);
	} else if (kind == UPDATE_METADATA) {
		AUTO_FREE char *key = xasprintf("pconv.%s", cursor_c_string(c));

		info_set_metadata(b, key, "%s", cursor_c_string(c));
	}
}

static void read_stat_config(struct info_builder *b, struct cursor *c)
{
	static const char *const keys[] = { "stat.aggregation", "stat.interval_ms", "stat.scale",
					    "stat.aggregation_level" };

	for (uint64_t left = cursor_u64(c); left && !c->overrun; left--) {
		const uint64_t tag = cursor_u64(c);
		const uint64_t value = cursor_u64(c);

		if (tag < COUNT_OF(keys) && !c->overrun)
			info_set_metadata(b, keys[tag], "%" PRIu64, value);
	}
}

static void read_time_conv(struct info_builder *b, struct cursor *c)
{
	struct perf_time_conv conv = { .is_known = true, .has_zero = true };

	conv.shift = cursor_u64(c);
	conv.mult = cursor_u64(c);
	conv.zero = cursor_u64(c);
	if (c->left) {
		conv.cycles = cursor_u64(c);
		conv.mask = cursor_u64(c);
		conv.has_zero = cursor_u8(c);
		conv.is_short = cursor_u8(c);
	}
	c->overrun |= conv.shift >= 64;
	if (!c->overrun)
		b->info.time_conv = conv;
}

static void read_feature(struct info_builder *b, struct cursor *c)
{
	const uint64_t feature = cursor_u64(c);

	if (c->overrun || ends_feature_list(feature, c->left))
		return;
	if (feature < FEATURE_BITS) {
		if (b->has_read_feature[feature])
			return;
		feature_announce(b, feature);
	}
	feature_read(b, feature, c->at, c->left);
}

/* The payload ends the body, after any padding. simpleperf pads at the end instead. */
static void read_tracing_record(struct info_builder *b, struct cursor *c)
{
	const uint32_t size = cursor_u32(c);

	if (c->left >= size + sizeof(uint32_t) && !load_u32(c->at, false))
		cursor_u32(c);

	const uint8_t *data = cursor_bytes(c, size);

	if (data)
		feature_read(b, FEATURE_TRACING_DATA, data, size);
}

static void read_simpleperf_kallsyms(struct info_builder *b, struct cursor *c)
{
	const struct header_string text = take_header_string(c);

	if (text.length)
		b->info.kallsyms = arena_strndup(&b->info.arena, text.chars, (size_t)text.length);
}

static void read_simpleperf_ids(struct info_builder *b, struct cursor *c)
{
	for (uint64_t left = cursor_u64(c); left && !c->overrun; left--) {
		const uint64_t event = cursor_u64(c);
		const uint64_t id = cursor_u64(c);

		c->overrun |= event >= b->info.events.count;
		if (!c->overrun)
			info_add_id(b, id, (uint32_t)event);
	}
}

typedef void record_reader(struct info_builder *b, struct cursor *c);

static record_reader *reader_of(uint32_t type)
{
	switch (type) {
	case RECORD_ATTR:
		return read_attr;
	case RECORD_EVENT_TYPE:
		return feature_event_type;
	case RECORD_TRACING_DATA:
	case RECORD_SIMPLEPERF_TRACING_DATA:
		return read_tracing_record;
	case RECORD_ID_INDEX:
		return read_id_index;
	case RECORD_THREAD_MAP:
		return read_thread_map;
	case RECORD_CPU_MAP:
		return read_cpu_map;
	case RECORD_STAT_CONFIG:
		return read_stat_config;
	case RECORD_EVENT_UPDATE:
		return read_event_update;
	case RECORD_AUXTRACE_INFO:
		return trace_read_info;
	case RECORD_TIME_CONV:
		return read_time_conv;
	case RECORD_FEATURE:
		return read_feature;
	case RECORD_SIMPLEPERF_KALLSYMS:
		return read_simpleperf_kallsyms;
	case RECORD_SIMPLEPERF_EVENT_ID:
		return read_simpleperf_ids;
	default:
		return NULL;
	}
}

bool user_record_read(struct info_builder *b, const struct perf_record *record)
{
	record_reader *read = reader_of(record->type);
	struct cursor c = record_cursor(&b->info, record);

	b->offset = record->offset;
	if (record->type >= RECORD_SIMPLEPERF_KALLSYMS && record->type <= RECORD_SIMPLEPERF_LAST &&
	    b->info.dialect != DIALECT_SIMPLEPERF)
		info_set_dialect(b, DIALECT_SIMPLEPERF);
	if (record->type == RECORD_BUILD_ID && info_admits(b, record->size))
		feature_build_id(b, &c, record->misc, true);
	else if (read && info_admits(b, record->size))
		read(b, &c);
	return !c.overrun;
}
