/* union perf_mem_data_src in words. Its value as a u64 is the same in either byte order. */
#include "formats/perf/names.h"

#include <stdio.h>

/* Where each part starts. Most begin with a "not available" bit, which has no word here. */
enum {
	OPERATION_AT = 0,
	LEVEL_AT = 5,
	SNOOP_AT = 19,
	LOCK_AT = 24,
	TLB_AT = 26,
	LEVEL_NUMBER_AT = 33,
	REMOTE_AT = 37,
	SNOOP_EXTRA_AT = 38,
	BLOCKED_AT = 40,
	HOPS_AT = 43,

	LEVEL_NUMBER_MASK = 15,
	HOPS_MASK = 7,
	OUTCOME_HIT = 2, /* of the level and TLB parts */
	OUTCOME_MISS = 4,
	PLACES_AT = 3, /* in those two, after the outcome */
};

struct phrase {
	char *chars;
	size_t capacity;
};

#define PHRASE(array) ((struct phrase){ array, sizeof(array) })
#define WORDS(...)                                                                                 \
	(const char *const[])                                                                      \
	{                                                                                          \
		__VA_ARGS__, NULL                                                                  \
	}

static void add(struct phrase phrase, const char *separator, const char *word)
{
	const size_t length = strlen(phrase.chars);

	snprintf(phrase.chars + length, phrase.capacity - length, "%s%s", length ? separator : "",
		 word);
}

static void add_set_bits(struct phrase phrase, uint64_t bits, const char *const *words)
{
	for (; *words; words++, bits >>= 1)
		if (bits & 1)
			add(phrase, " or ", *words);
}

static void add_outcome(struct phrase phrase, uint64_t bits)
{
	if (bits & OUTCOME_HIT)
		add(phrase, " ", "hit");
	if (bits & OUTCOME_MISS)
		add(phrase, bits & OUTCOME_HIT ? " or " : " ", "miss");
}

static void describe_level(struct phrase level, uint64_t source)
{
	static const char *const numbered[LEVEL_NUMBER_MASK + 1] = {
		NULL,	"L1",	    "L2",  "L3",  "L4",	       "L2 MHB", "memory-side cache",
		"L0",	"uncached", "CXL", "I/O", "any cache", "LFB",	 "RAM",
		"PMEM",
	};
	static const char *const distances[HOPS_MASK + 1] = {
		NULL, "(same node)", "(same socket)", "(same board)", "(other board)",
	};
	const char *place = numbered[source >> LEVEL_NUMBER_AT & LEVEL_NUMBER_MASK];
	const char *distance = distances[source >> HOPS_AT & HOPS_MASK];

	/* The number supersedes the older bits, which kernels still set beside it. */
	if (place) {
		if (source & BIT(REMOTE_AT))
			add(level, " ", "remote");
		add(level, " ", place);
		if (distance)
			add(level, " ", distance);
	} else {
		add_set_bits(level, source >> (LEVEL_AT + PLACES_AT),
			     WORDS("L1", "LFB", "L2", "L3", "RAM", "remote RAM (1 hop)",
				   "remote RAM (2 hops)", "remote cache (1 hop)",
				   "remote cache (2 hops)", "I/O", "uncached"));
	}
	add_outcome(level, source >> LEVEL_AT);
}

void perf_describe_data_source(uint64_t data_src, struct perf_data_source *out)
{
	memset(out, 0, sizeof(*out));
	add_set_bits(PHRASE(out->operation), data_src >> (OPERATION_AT + 1),
		     WORDS("load", "store", "prefetch", "execute"));
	describe_level(PHRASE(out->level), data_src);
	add_set_bits(PHRASE(out->snoop), data_src >> (SNOOP_AT + 1),
		     WORDS("none", "hit", "miss", "hitm"));
	add_set_bits(PHRASE(out->snoop), data_src >> SNOOP_EXTRA_AT, WORDS("forward", "peer"));
	add_set_bits(PHRASE(out->tlb), data_src >> (TLB_AT + PLACES_AT),
		     WORDS("L1", "L2", "walker", "fault handler"));
	add_outcome(PHRASE(out->tlb), data_src >> TLB_AT);
	add_set_bits(PHRASE(out->lock), data_src >> (LOCK_AT + 1), WORDS("locked"));
	add_set_bits(PHRASE(out->blocked), data_src >> (BLOCKED_AT + 1), WORDS("data", "address"));
}
