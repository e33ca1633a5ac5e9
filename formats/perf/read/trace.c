#include "formats/perf/read/trace.h"

enum {
	TRACE_ARM_SPE = 4,
	FIRST_VERSION_WORDS = 2, /* it has no version number, and nothing about each CPU */
	CORE_WORDS = 2,		 /* those that are read */
	MOST_CORES = 8192,
};

/* The first version leaves the core to the header's CPUID. */
static uint64_t header_midr(const struct perf_info *info)
{
	vec_each(entry, &info->metadata)
		if (entry->value && strcmp(entry->key, "cpuid") == 0)
			return strtoull(entry->value, NULL, 16);
	return 0;
}

static void read_core(struct perf_info *info, struct cursor *c)
{
	cursor_u64(c); /* a magic number */
	const uint64_t cpu = cursor_u64(c), words = cursor_u64(c);
	struct cursor fields = *c;
	struct perf_spe_core core;

	core.midr = cursor_u64(&fields);
	core.pmu_type = (uint32_t)cursor_u64(&fields);
	if (cursor_items(c, words, sizeof(uint64_t)) && words >= CORE_WORDS && cpu < MOST_CORES)
		*vec_slot(&info->spe_cores, cpu) = core;
}

void trace_read_info(struct info_builder *b, struct cursor *c)
{
	struct perf_info *info = &b->info;
	const uint32_t type = cursor_u32(c);

	cursor_u32(c);
	if (type != TRACE_ARM_SPE)
		return;
	if (c->left <= FIRST_VERSION_WORDS * sizeof(uint64_t)) {
		info->spe = (struct perf_spe_core){ header_midr(info), (uint32_t)cursor_u64(c) };
		info->has_spe = !c->overrun;
		return;
	}
	struct cursor header = *c;

	cursor_u64(&header); /* the version */
	cursor_items(c, cursor_u64(&header), sizeof(uint64_t));
	info->spe = (struct perf_spe_core){ header_midr(info), (uint32_t)cursor_u64(&header) };
	info->has_spe = !header.overrun;
	for (uint64_t cores = cursor_u64(&header); cores && !c->overrun; cores--)
		read_core(info, c);
}

bool perf_parse_trace(const struct perf_info *info, const struct perf_record *record,
		      struct perf_trace_origin *origin, struct cursor *trace)
{
	struct cursor c = cursor_over(record->body, record->size, info->swap);
	const uint64_t size = cursor_u64(&c);

	cursor_items(&c, 2, sizeof(uint64_t)); /* its place in the buffer, and a reference */
	origin->ring = cursor_u32(&c);
	origin->tid = (int32_t)cursor_u32(&c);
	origin->cpu = (int32_t)cursor_u32(&c);
	cursor_u32(&c);
	if (!info->has_spe || c.overrun || size > c.left)
		return false;
	*trace = cursor_over(c.at + (c.left - size), size, false);
	return true;
}

struct perf_spe_core perf_spe_core(const struct perf_info *info, int32_t cpu)
{
	const bool is_listed =
		(size_t)cpu < info->spe_cores.count && info->spe_cores.items[cpu].midr;

	return is_listed ? info->spe_cores.items[cpu] : info->spe;
}

uint64_t perf_time_of_ticks(const struct perf_info *info, uint64_t ticks)
{
	const struct perf_time_conv *conv = &info->time_conv;

	if (!ticks || !conv->is_known || !conv->has_zero)
		return 0;
	if (conv->is_short)
		ticks = conv->cycles + ((ticks - conv->cycles) & conv->mask);
	/* In two parts, so that the product stays within 64 bits. */
	return conv->zero + (ticks >> conv->shift) * conv->mult +
	       ((ticks & (BIT(conv->shift) - 1)) * conv->mult >> conv->shift);
}
