/* A profile's stacks merged by function, and how that tree is made smaller. */
#pragma once

#include "analyze/export/page/series.h"
#include "base/pair_table.h"

/* Call 0 is the root, and its children are the names of threads. A call follows its parent. */
struct call {
	uint32_t parent, label;
};

/* What a key of the series stands for. */
struct site {
	uint32_t thread, call, line;
};

struct calls {
	VEC(struct call) calls;
	VEC(struct site) sites;
	struct pair_table call_by_parent, site_by_call;
	uint64_t folded; /* calls up to this weight have lost their place */
};

/* Each gives the number of the one that is there, or adds it. */
uint32_t calls_find(struct calls *tree, uint32_t parent, uint32_t label);
uint32_t calls_find_site(struct calls *tree, struct site site);
void calls_free(struct calls *tree);

/* Gives all but the `most` threads with the most samples the number `other`. Returns how many. */
size_t calls_merge_threads(struct calls *tree, struct series *series, size_t most, uint32_t other);

/*
 * Each run of calls that weigh `most` or less becomes one [light calls]. The running function
 * stays below it if its self weight in all is more, so that this weight and its lines stay exact.
 */
void calls_fold(struct calls *tree, struct series *series, size_t label_count, uint64_t most);

/* Packs the label, self, total and samples of each function, which folding would blur. */
void calls_pack_functions(struct text *letters, const struct calls *tree,
			  const struct series *series, size_t label_count);
