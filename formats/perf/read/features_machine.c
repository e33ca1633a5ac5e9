/* Features that describe the machine: its CPUs, memory and PMUs. */
#include "formats/perf/read/features.h"

#include "base/text.h"
#include "formats/perf/limits.h"

#include <inttypes.h>

enum {
	CACHE_VERSION = 1,
	MEMORY_TOPOLOGY_VERSION = 1,
	WORD_BITS = 64,
	LISTS_PER_CPU = 8, /* no list has more entries than this for each CPU */
};

/* The length of a list of things that a machine has. An absurd one is damage. */
static uint32_t take_count(struct cursor *c)
{
	const uint32_t count = cursor_u32(c);

	c->overrun |=
		count > PERF_MOST_CPUS * LISTS_PER_CPU || !cursor_holds(c, count, sizeof(uint32_t));
	return c->overrun ? 0 : count;
}

static void start_item(struct text *list, const char *separator)
{
	if (list->length)
		text_add(list, separator);
}

static void set_if_sound(struct info_builder *b, const struct cursor *c, const char *key,
			 const struct text *value)
{
	if (!c->overrun)
		info_set_metadata(b, key, "%s", text_chars(value));
}

void feature_cpu_counts(struct info_builder *b, struct cursor *c)
{
	const uint32_t available = cursor_u32(c);
	const uint32_t online = cursor_u32(c);

	c->overrun |= available > PERF_MOST_CPUS || online > PERF_MOST_CPUS;
	if (c->overrun)
		return;
	b->cpus_available = available;
	if (available)
		info_set_metadata(b, "nrcpus_available", "%" PRIu32, available);
	if (online)
		info_set_metadata(b, "nrcpus_online", "%" PRIu32, online);
}

static void read_cpu_lists(struct info_builder *b, struct cursor *c, const char *key)
{
	AUTO(text_free) struct text lists = { 0 };

	for (uint32_t left = take_count(c); left; left--) {
		const struct header_string cpus = take_header_string(c);

		start_item(&lists, "; ");
		text_add_bytes(&lists, cpus.chars, (size_t)cpus.length);
	}
	set_if_sound(b, c, key, &lists);
}

/* One of the `columns` numbers that each CPU has. */
static void read_cpu_column(struct info_builder *b, struct cursor c, const char *key, size_t column,
			    size_t columns)
{
	AUTO(text_free) struct text numbers = { 0 };

	for (size_t i = 0; i < b->cpus_available * columns; i++) {
		const int32_t number = (int32_t)cursor_u32(&c);

		if (i % columns == column)
			text_printf(&numbers, "%s%" PRId32, numbers.length ? " " : "", number);
	}
	set_if_sound(b, &c, key, &numbers);
}

/* It grew twice, by appending. A pipe may pad it by less than a word. */
void feature_cpu_topology(struct info_builder *b, struct cursor *c)
{
	read_cpu_lists(b, c, "topology.sockets");
	read_cpu_lists(b, c, "topology.cores");
	if (c->left < WORD_SIZE || !b->cpus_available)
		return;
	read_cpu_column(b, *c, "topology.core_ids", 0, 2);
	read_cpu_column(b, *c, "topology.socket_ids", 1, 2);
	cursor_items(c, b->cpus_available, 2 * sizeof(uint32_t));
	if (c->left < WORD_SIZE)
		return;
	read_cpu_lists(b, c, "topology.dies");
	read_cpu_column(b, *c, "topology.die_ids", 0, 1);
}

void feature_numa_topology(struct info_builder *b, struct cursor *c)
{
	AUTO(text_free) struct text nodes = { 0 };

	for (uint32_t left = take_count(c); left && !c->overrun; left--) {
		const uint32_t node = cursor_u32(c);
		const uint64_t total_kb = cursor_u64(c);
		const uint64_t free_kb = cursor_u64(c);
		const struct header_string cpus = take_header_string(c);

		start_item(&nodes, "; ");
		text_printf(&nodes,
			    "node=%" PRIu32 " cpus=%.*s total_kb=%" PRIu64 " free_kb=%" PRIu64,
			    node, STRING_ARGS(cpus), total_kb, free_kb);
	}
	set_if_sound(b, c, "numa_nodes", &nodes);
}

void feature_memory_topology(struct info_builder *b, struct cursor *c)
{
	AUTO(text_free) struct text nodes = { 0 };
	const uint64_t version = cursor_u64(c);
	const uint64_t block_size = cursor_u64(c);

	c->overrun |= version != MEMORY_TOPOLOGY_VERSION;
	for (uint64_t left = cursor_u64(c); left && !c->overrun; left--) {
		const uint64_t node = cursor_u64(c);
		uint64_t blocks = 0;

		cursor_u64(c); /* the bitmap's size, which it repeats */

		const uint64_t bits = cursor_u64(c);
		const struct perf_words bitmap =
			cursor_words(c, bits / WORD_BITS + (bits % WORD_BITS != 0));

		for (uint32_t i = 0; i < bitmap.count; i++)
			blocks += count_bits(perf_word(&bitmap, i));
		start_item(&nodes, "; ");
		text_printf(&nodes, "node=%" PRIu64 " blocks=%" PRIu64, node, blocks);
	}
	set_if_sound(b, c, "memory_nodes", &nodes);
	if (!c->overrun)
		info_set_metadata(b, "memory_block_size", "%" PRIu64, block_size);
}

void feature_caches(struct info_builder *b, struct cursor *c)
{
	AUTO(text_free) struct text caches = { 0 };
	const uint32_t version = cursor_u32(c);

	c->overrun |= version != CACHE_VERSION;
	for (uint32_t left = take_count(c); left && !c->overrun; left--) {
		const uint32_t level = cursor_u32(c);
		const uint32_t line_size = cursor_u32(c);
		const uint32_t sets = cursor_u32(c);
		const uint32_t ways = cursor_u32(c);
		const struct header_string type = take_header_string(c);
		const struct header_string size = take_header_string(c);
		const struct header_string cpus = take_header_string(c);

		start_item(&caches, "; ");
		text_printf(&caches,
			    "L%" PRIu32 " %.*s %.*s cpus=%.*s line=%" PRIu32 " sets=%" PRIu32
			    " ways=%" PRIu32,
			    level, STRING_ARGS(type), STRING_ARGS(size), STRING_ARGS(cpus),
			    line_size, sets, ways);
	}
	set_if_sound(b, c, "caches", &caches);
}

void feature_pmu_mappings(struct info_builder *b, struct cursor *c)
{
	AUTO(text_free) struct text pmus = { 0 };
	const uint32_t count = take_count(c);

	c->overrun |= count > PERF_MOST_PMUS;
	for (uint32_t i = 0; i < count && !c->overrun; i++) {
		const uint32_t type = cursor_u32(c);
		const struct header_string name = take_header_string(c);

		vec_push(&b->info.pmus,
			 { arena_strndup(&b->info.arena, name.chars, (size_t)name.length), type });
		start_item(&pmus, "; ");
		text_printf(&pmus, "%.*s=%" PRIu32, STRING_ARGS(name), type);
	}
	if (c->overrun)
		b->info.pmus.count = 0;
	set_if_sound(b, c, "pmu_mappings", &pmus);
}

/* Returns the value of the pair that is named "branches", or 0. */
static uint32_t take_pairs(struct cursor *c, struct text *pairs)
{
	uint32_t branches = 0;

	for (uint32_t left = take_count(c); left && !c->overrun; left--) {
		const struct header_string name = take_header_string(c);
		const struct header_string value = take_header_string(c);

		start_item(pairs, "; ");
		text_printf(pairs, "%.*s=%.*s", STRING_ARGS(name), STRING_ARGS(value));
		if (name.length == (int)strlen("branches") &&
		    strncmp(name.chars, "branches", (size_t)name.length) == 0) {
			AUTO_FREE char *digits = xstrndup(value.chars, (size_t)value.length);

			branches = (uint32_t)strtoul(digits, NULL, 10);
		}
	}
	return branches;
}

void feature_hybrid_topology(struct info_builder *b, struct cursor *c)
{
	AUTO(text_free) struct text pairs = { 0 };

	take_pairs(c, &pairs);
	set_if_sound(b, c, "hybrid_topology", &pairs);
}

/* Of a hybrid machine's core types, the first stands for all. */
static void set_lbr_depth(struct info_builder *b, const struct cursor *c, uint32_t depth)
{
	if (!c->overrun && !b->info.lbr_depth)
		b->info.lbr_depth = depth;
}

void feature_cpu_pmu_caps(struct info_builder *b, struct cursor *c)
{
	AUTO(text_free) struct text pairs = { 0 };

	set_lbr_depth(b, c, take_pairs(c, &pairs));
	set_if_sound(b, c, "pmu_caps.cpu", &pairs);
}

void feature_pmu_caps(struct info_builder *b, struct cursor *c)
{
	for (uint32_t left = take_count(c); left && !c->overrun; left--) {
		AUTO(text_free) struct text pairs = { 0 };
		const uint32_t branches = take_pairs(c, &pairs);
		const struct header_string pmu = take_header_string(c);
		AUTO_FREE char *key = xasprintf("pmu_caps.%.*s", STRING_ARGS(pmu));

		if (pmu.length >= 3 && strncmp(pmu.chars, "cpu", 3) == 0)
			set_lbr_depth(b, c, branches);
		set_if_sound(b, c, key, &pairs);
	}
}
