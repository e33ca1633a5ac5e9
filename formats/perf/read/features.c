/* The table of features, and the simple ones. */
#include "formats/perf/read/features.h"

#include "formats/perf/limits.h"
#include "formats/perf/names.h"

#include <inttypes.h>

static const struct diag_kind bad_feature = { "bad_feature", SEVERITY_WARNING };
static const struct diag_kind skipped_feature = { "skipped_feature", SEVERITY_INFO };

enum {
	CLOCK_DATA_VERSION = 1,
	COMPRESSION_ZSTD = 1,
};

struct header_string take_header_string(struct cursor *c)
{
	const uint32_t size = cursor_u32(c);
	const char *chars = (const char *)cursor_bytes(c, size);

	return chars ? (struct header_string){ (int)strnlen(chars, size), chars }
		     : (struct header_string){ 0, "" };
}

static void read_command(struct info_builder *b, struct cursor *c)
{
	AUTO(text_free) struct text line = { 0 };
	struct cursor whole = *c;
	const struct header_string only = take_header_string(&whole);

	/* hiperf writes one string where perf has a list, and may have no other mark. */
	if (b->info.dialect == DIALECT_HIPERF ||
	    (!whole.left && only.length >= (int)sizeof(uint32_t))) {
		*c = whole;
		info_set_dialect(b, DIALECT_HIPERF);
		b->info.command = info_set_metadata(b, "cmdline", "%.*s", STRING_ARGS(only));
		return;
	}
	for (uint32_t count = cursor_u32(c), i = 0; i < count && !c->overrun; i++) {
		const struct header_string word = take_header_string(c);

		text_printf(&line, "%s%.*s", i ? " " : "", STRING_ARGS(word));
		/* Its early files have no feature of their own to be known by. */
		if (i == 0 &&
		    strncmp(basename(line.chars), "simpleperf", strlen("simpleperf")) == 0)
			info_set_dialect(b, DIALECT_SIMPLEPERF);
	}
	if (!c->overrun)
		b->info.command = info_set_metadata(b, "cmdline", "%s", text_chars(&line));
}

static void read_sample_time(struct info_builder *b, struct cursor *c)
{
	const uint64_t first = cursor_u64(c);
	const uint64_t last = cursor_u64(c);

	/* perf leaves zeros when it did not look at the samples. */
	if (c->overrun || !last)
		return;
	info_set_metadata(b, "first_sample_time", "%" PRIu64, first);
	info_set_metadata(b, "last_sample_time", "%" PRIu64, last);
}

static void read_clock_data(struct info_builder *b, struct cursor *c)
{
	const uint32_t version = cursor_u32(c);
	const struct perf_attr clock = { .flags = ATTR_USE_CLOCKID,
					 .clockid = (int32_t)cursor_u32(c) };
	const uint64_t wall_ns = cursor_u64(c);
	const uint64_t clock_ns = cursor_u64(c);

	c->overrun |= version != CLOCK_DATA_VERSION;
	if (c->overrun)
		return;
	b->info.has_wall_offset = true;
	b->info.wall_offset_ns = (int64_t)(wall_ns - clock_ns);
	info_set_metadata(b, "clock", "%s", perf_clock_name(&clock));
	info_set_metadata(b, "clock_reference_ns", "%" PRIu64, clock_ns);
	info_set_metadata(b, "clock_reference_unix_ns", "%" PRIu64, wall_ns);
}

static void read_compression(struct info_builder *b, struct cursor *c)
{
	cursor_u32(c); /* version */

	const uint32_t method = cursor_u32(c);
	const uint32_t level = cursor_u32(c);
	const uint32_t ratio = cursor_u32(c);

	if (c->overrun)
		return;
	info_set_metadata(b, "compression", "%s", method == COMPRESSION_ZSTD ? "zstd" : "unknown");
	info_set_metadata(b, "compression_level", "%" PRIu32, level);
	if (ratio)
		info_set_metadata(b, "compression_ratio", "%" PRIu32, ratio);
}

static void read_directory_format(struct info_builder *b, struct cursor *c)
{
	const uint64_t version = cursor_u64(c);

	if (c->overrun)
		return;
	b->is_single_file = version == 0;
	info_set_metadata(b, "dir_format", "%" PRIu64, version);
}

enum feature_shape {
	SHAPE_SKIPPED,
	SHAPE_OWN, /* has a reader */
	SHAPE_FLAG,
	SHAPE_STRING,
	SHAPE_U32, /* of these two, only the leading number is kept */
	SHAPE_U64,
};

static const struct feature_kind {
	enum feature_shape shape;
	const char *key;
	void (*read)(struct info_builder *b, struct cursor *c);
} kinds[FEATURE_BITS] = {
	[FEATURE_TRACING_DATA] = { SHAPE_OWN, NULL, feature_tracing_data },
	[FEATURE_BUILD_ID] = { SHAPE_OWN, NULL, feature_build_ids },
	[FEATURE_HOSTNAME] = { SHAPE_STRING, "hostname", NULL },
	[FEATURE_OSRELEASE] = { SHAPE_STRING, "osrelease", NULL },
	[FEATURE_VERSION] = { SHAPE_STRING, "version", NULL },
	[FEATURE_ARCH] = { SHAPE_STRING, "arch", NULL },
	[FEATURE_NRCPUS] = { SHAPE_OWN, NULL, feature_cpu_counts },
	[FEATURE_CPUDESC] = { SHAPE_STRING, "cpudesc", NULL },
	[FEATURE_CPUID] = { SHAPE_STRING, "cpuid", NULL },
	[FEATURE_TOTAL_MEM] = { SHAPE_U64, "total_mem_kb", NULL },
	[FEATURE_CMDLINE] = { SHAPE_OWN, NULL, read_command },
	[FEATURE_EVENT_DESC] = { SHAPE_OWN, NULL, feature_event_descriptions },
	[FEATURE_CPU_TOPOLOGY] = { SHAPE_OWN, NULL, feature_cpu_topology },
	[FEATURE_NUMA_TOPOLOGY] = { SHAPE_OWN, NULL, feature_numa_topology },
	[FEATURE_BRANCH_STACK] = { SHAPE_FLAG, "branch_stack", NULL },
	[FEATURE_PMU_MAPPINGS] = { SHAPE_OWN, NULL, feature_pmu_mappings },
	[FEATURE_GROUP_DESC] = { SHAPE_OWN, NULL, feature_groups },
	[FEATURE_AUXTRACE] = { SHAPE_FLAG, "auxtrace", NULL },
	[FEATURE_STAT] = { SHAPE_FLAG, "stat", NULL },
	[FEATURE_CACHE] = { SHAPE_OWN, NULL, feature_caches },
	[FEATURE_SAMPLE_TIME] = { SHAPE_OWN, NULL, read_sample_time },
	[FEATURE_MEM_TOPOLOGY] = { SHAPE_OWN, NULL, feature_memory_topology },
	[FEATURE_CLOCKID] = { SHAPE_U64, "clock_resolution_ns", NULL },
	[FEATURE_DIR_FORMAT] = { SHAPE_OWN, NULL, read_directory_format },
	[FEATURE_BPF_PROG_INFO] = { SHAPE_U32, "bpf_programs", NULL },
	[FEATURE_BPF_BTF] = { SHAPE_U32, "bpf_btf_objects", NULL },
	[FEATURE_COMPRESSED] = { SHAPE_OWN, NULL, read_compression },
	[FEATURE_CPU_PMU_CAPS] = { SHAPE_OWN, NULL, feature_cpu_pmu_caps },
	[FEATURE_CLOCK_DATA] = { SHAPE_OWN, NULL, read_clock_data },
	[FEATURE_HYBRID_TOPOLOGY] = { SHAPE_OWN, NULL, feature_hybrid_topology },
	[FEATURE_PMU_CAPS] = { SHAPE_OWN, NULL, feature_pmu_caps },
	[FEATURE_E_MACHINE] = { SHAPE_U32, "elf_machine", NULL },
	[FEATURE_CLN_SIZE] = { SHAPE_U32, "cache_line_size", NULL },
	[FEATURE_SIMPLEPERF_META_INFO] = { SHAPE_OWN, NULL, feature_simpleperf_meta_info },
	[FEATURE_HIPERF_WORKLOAD] = { SHAPE_STRING, "hiperf.workload", NULL },
	[FEATURE_HIPERF_RECORD_TIME] = { SHAPE_STRING, "hiperf.record_time", NULL },
	[FEATURE_HIPERF_CPU_OFF] = { SHAPE_FLAG, "hiperf.cpu_off", NULL },
	[FEATURE_HIPERF_DEVHOST] = { SHAPE_STRING, "hiperf.devhost", NULL },
};

static enum feature_shape shape_of(uint64_t feature)
{
	return feature < FEATURE_BITS ? kinds[feature].shape : SHAPE_SKIPPED;
}

uint64_t feature_bytes_wanted(uint64_t feature, uint64_t size)
{
	switch (shape_of(feature)) {
	case SHAPE_SKIPPED:
	case SHAPE_FLAG:
		return 0;
	case SHAPE_U32:
	case SHAPE_U64:
		return MIN(size, WORD_SIZE);
	default:
		return size;
	}
}

void feature_announce(struct info_builder *b, uint64_t feature)
{
	if (feature >= FEATURE_SIMPLEPERF_FILE && feature <= FEATURE_SIMPLEPERF_INIT_MAP)
		info_set_dialect(b, DIALECT_SIMPLEPERF);
	if (feature >= FEATURE_HIPERF_SYMBOLS && feature <= FEATURE_HIPERF_STACK_TABLE)
		info_set_dialect(b, DIALECT_HIPERF);
	b->has_feature[feature] = true;
}

static void note(struct info_builder *b, const struct diag_kind *kind, uint64_t feature,
		 const char *what)
{
	AUTO(text_free) struct text name = { 0 };

	perf_add_feature_name(&name, feature);
	diag_note(b->diags, kind, b->offset, "the header's %s section %s", name.chars, what);
}

void feature_note_damage(struct info_builder *b, uint64_t feature)
{
	note(b, &bad_feature, feature,
	     "is damaged or too large, and was skipped; the records are not affected");
}

static void read_string(struct info_builder *b, uint64_t feature, struct cursor *c)
{
	const struct header_string string = take_header_string(c);
	const char *value = info_set_metadata(b, kinds[feature].key, "%.*s", STRING_ARGS(string));

	if (feature == FEATURE_HOSTNAME)
		b->info.hostname = value;
	else if (feature == FEATURE_OSRELEASE)
		b->info.kernel_release = value;
	else if (feature == FEATURE_ARCH)
		b->info.arch = value;
}

void feature_read(struct info_builder *b, uint64_t feature, const uint8_t *bytes, size_t size)
{
	const enum feature_shape shape = shape_of(feature);
	struct cursor c = cursor_over(bytes, size, b->info.swap);

	if (feature < FEATURE_BITS)
		b->has_read_feature[feature] = true;
	if (shape == SHAPE_SKIPPED) {
		note(b, &skipped_feature, feature, "is of a kind that pconv does not read");
	} else if (shape == SHAPE_FLAG) {
		info_set_metadata(b, kinds[feature].key, "yes");
	} else if (!size) {
		return; /* the recorder had nothing to say */
	} else if (shape == SHAPE_OWN) {
		kinds[feature].read(b, &c);
	} else if (shape == SHAPE_STRING) {
		read_string(b, feature, &c);
	} else {
		const uint64_t number = shape == SHAPE_U32 ? cursor_u32(&c) : cursor_u64(&c);

		if (!c.overrun)
			info_set_metadata(b, kinds[feature].key, "%" PRIu64, number);
	}
	if (c.overrun)
		feature_note_damage(b, feature);
}
