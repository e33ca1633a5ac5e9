/* What DWARF says of a binary's addresses, in a form that is small and needs no parsing. */
#pragma once

#include "base/arena.h"
#include "base/vec.h"
#include "decode/symbols/cache/store.h"
#include "decode/symbols/symbol_query.h"

/* A zeroed one is empty. Items are numbered from 1, texts by offset, and 0 is none. */
struct name_index {
	struct index_summary {
		/* A place holds up to the next one. Otherwise it holds for its own address only. */
		bool is_whole;
		double effort; /* spent on this binary so far, as dwarf_file_effort() counts it */
	} summary;
	VEC(struct indexed_place) places; /* by address */
	VEC(struct indexed_call) calls;
	VEC(struct indexed_function) functions;
	VEC(char) texts;
	struct table text_numbers, function_numbers; /* while it is being made */
};

/* Adds the answers of points that are sorted. Only an index to be made whole takes several lots. */
void name_index_add(struct name_index *index, const struct code_point *points, size_t count);
/* Once it has every address where the answer changes. */
void name_index_make_whole(struct name_index *index);
/*
 * Improves the answers of the points, which are sorted, with memory from `arena`. False, with none
 * changed, unless the index knows them all.
 */
bool name_index_describe(const struct name_index *index, const struct code_point *points,
			 size_t count, struct arena *arena);

bool name_index_read(struct name_index *index, const struct cache_key *entry);
bool name_index_write(const struct name_index *index, const struct cache_key *entry);
void name_index_free(struct name_index *index);
