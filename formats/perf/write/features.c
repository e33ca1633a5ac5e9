#include "formats/perf/write/features.h"

#include "formats/perf/write/records.h"

enum {
	USUAL_ATTR_SIZE = offsetof(struct perf_attr, config3),
	BUILD_ID_PADDING = 3,
	CLOCK_DATA_VERSION = 1,
	COMPRESSION_VERSION = 0,
	COMPRESSION_ZSTD = 1,
	COMPRESSION_RATIO_UNKNOWN = 0,
};

void perf_description_free(struct perf_description *description)
{
	vec_free(&description->events);
	vec_free(&description->ids);
	vec_free(&description->pmus);
	vec_free(&description->build_ids);
	text_free(&description->tracing_data);
}

uint32_t perf_description_attr_size(const struct perf_description *description)
{
	uint32_t size = USUAL_ATTR_SIZE;

	vec_each(event, &description->events) {
		size = MAX(size, event->attr.size);
		if (event->attr.config3)
			size = MAX(size, offsetof(struct perf_attr, config4));
		if (event->attr.config4)
			size = MAX(size, offsetof(struct perf_attr, simd));
	}
	return MIN(size, sizeof(struct perf_attr));
}

void perf_put_attr(struct text *out, const struct perf_attr *attr, uint32_t size)
{
	struct perf_attr sized = *attr;

	sized.size = size;
	text_add_bytes(out, &sized, size);
}

uint32_t perf_put_event_ids(struct text *out, const struct perf_description *description,
			    uint32_t event)
{
	uint32_t count = 0;

	vec_each(id, &description->ids) {
		if (id->event == event) {
			perf_put_u64(out, id->id);
			count++;
		}
	}
	return count;
}

/* For a count or a length that precedes what it measures. */
static size_t reserve_u32(struct text *out)
{
	perf_put_u32(out, 0);
	return out->length - sizeof(uint32_t);
}

static void fill_u32(struct text *out, size_t position, uint32_t value)
{
	memcpy(out->chars + position, &value, sizeof(value));
}

static bool put_string(struct text *out, const char *text)
{
	if (!text)
		return false;

	const size_t length_at = reserve_u32(out);

	perf_put_padded(out, text);
	fill_u32(out, length_at, out->length - length_at - sizeof(uint32_t));
	return true;
}

static bool put_build_ids(struct text *out, const struct perf_description *description)
{
	vec_each(entry, &description->build_ids) {
		const size_t start =
			perf_begin_record(out, RECORD_BUILD_ID, entry->mode | MISC_BUILD_ID_SIZE);

		perf_put_u32(out, entry->pid);
		text_add_bytes(out, entry->id.bytes, sizeof(entry->id.bytes));
		text_add_char(out, entry->id.size);
		perf_put_zeros(out, BUILD_ID_PADDING);
		perf_put_padded(out, entry->path);
		perf_end_record(out, start);
	}
	return description->build_ids.count;
}

static bool put_command_line(struct text *out, char *const *words)
{
	if (!words)
		return false;

	const size_t count_at = reserve_u32(out);
	uint32_t count = 0;

	while (put_string(out, words[count]))
		count++;
	fill_u32(out, count_at, count);
	return true;
}

static bool put_event_names(struct text *out, const struct perf_description *description)
{
	const uint32_t attr_size = perf_description_attr_size(description);

	vec_each(event, &description->events)
		if (!event->name)
			return false;
	perf_put_u32(out, description->events.count);
	perf_put_u32(out, attr_size);
	for (uint32_t i = 0; i < description->events.count; i++) {
		const struct perf_event *event = &description->events.items[i];

		perf_put_attr(out, &event->attr, attr_size);

		const size_t count_at = reserve_u32(out);

		put_string(out, event->name);
		fill_u32(out, count_at, perf_put_event_ids(out, description, i));
	}
	return true;
}

static bool put_pmus(struct text *out, const struct perf_description *description)
{
	if (!description->pmus.count)
		return false;
	perf_put_u32(out, description->pmus.count);
	vec_each(pmu, &description->pmus) {
		perf_put_u32(out, pmu->type);
		put_string(out, pmu->name);
	}
	return true;
}

static bool put_groups(struct text *out, const struct perf_description *description)
{
	const struct perf_event *events = description->events.items;
	const size_t count_at = reserve_u32(out);
	uint32_t groups = 0;

	for (uint32_t leader = 0, size; leader < description->events.count; leader += size) {
		size = 1;
		while (leader + size < description->events.count &&
		       events[leader + size].leader == leader)
			size++;
		if (size == 1)
			continue;
		put_string(out, events[leader].group_name ?: "{anon_group}");
		perf_put_u32(out, leader);
		perf_put_u32(out, size);
		groups++;
	}
	fill_u32(out, count_at, groups);
	if (!groups)
		out->length = count_at;
	return groups;
}

static bool put_cpu_counts(struct text *out, const struct perf_description *description)
{
	if (!description->cpus_possible)
		return false;
	perf_put_u32(out, description->cpus_possible);
	perf_put_u32(out, description->cpus_online);
	return true;
}

static bool put_memory(struct text *out, uint64_t kib)
{
	if (kib)
		perf_put_u64(out, kib);
	return kib;
}

static bool put_compression(struct text *out, int level)
{
	if (!level)
		return false;
	perf_put_u32(out, COMPRESSION_VERSION);
	perf_put_u32(out, COMPRESSION_ZSTD);
	perf_put_u32(out, level);
	perf_put_u32(out, COMPRESSION_RATIO_UNKNOWN);
	perf_put_u32(out, 2 * PERF_COMPRESSED_PIECE); /* the buffer that perf unpacks into */
	return true;
}

static bool put_clock_data(struct text *out, const struct perf_description *description)
{
	if (!description->wall_ns)
		return false;
	perf_put_u32(out, CLOCK_DATA_VERSION);
	perf_put_u32(out, description->events.items[0].attr.clockid);
	perf_put_u64(out, description->wall_ns);
	perf_put_u64(out, description->clock_ns);
	return true;
}

static bool has_branches(const struct perf_description *description)
{
	vec_each(event, &description->events)
		if (event->attr.sample_type & SAMPLE_BRANCH_STACK &&
		    !(event->attr.branch_sample_type & BRANCH_CALL_STACK))
			return true;
	return false;
}

bool perf_put_feature(struct text *out, const struct perf_description *description,
		      enum feature feature)
{
	const struct text *tracing_data = &description->tracing_data;

	switch (feature) {
	case FEATURE_TRACING_DATA:
		text_add_bytes(out, text_chars(tracing_data), tracing_data->length);
		return tracing_data->length;
	case FEATURE_BUILD_ID:
		return put_build_ids(out, description);
	case FEATURE_HOSTNAME:
		return put_string(out, description->hostname);
	case FEATURE_OSRELEASE:
		return put_string(out, description->kernel_release);
	case FEATURE_VERSION:
		return put_string(out, description->recorder_version);
	case FEATURE_ARCH:
		return put_string(out, description->arch);
	case FEATURE_NRCPUS:
		return put_cpu_counts(out, description);
	case FEATURE_CPUDESC:
		return put_string(out, description->cpu_model);
	case FEATURE_TOTAL_MEM:
		return put_memory(out, description->memory_kib);
	case FEATURE_CMDLINE:
		return put_command_line(out, description->command_line);
	case FEATURE_EVENT_DESC:
		return put_event_names(out, description);
	case FEATURE_BRANCH_STACK:
		return has_branches(description);
	case FEATURE_PMU_MAPPINGS:
		return put_pmus(out, description);
	case FEATURE_GROUP_DESC:
		return put_groups(out, description);
	case FEATURE_STAT:
		return description->holds_counts;
	case FEATURE_COMPRESSED:
		return put_compression(out, description->compression_level);
	case FEATURE_CLOCK_DATA:
		return put_clock_data(out, description);
	default:
		return false;
	}
}
