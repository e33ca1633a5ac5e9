/* One event's stacks merged by name, under the names of their threads: what a flame graph draws. */
#pragma once

#include "analyze/export/stack_weights.h"

struct flame_label {
	const char *name;
};

struct flame_box {
	uint32_t label;
	uint32_t depth; /* threads are at 0 */
	uint64_t self, total;
};

/* Borrows its names from the stack set. */
struct flame {
	VEC(struct flame_label) labels;
	VEC(struct flame_box) boxes; /* each before its children, and those by name */
	uint64_t total;
};

/* For the chosen event. Free it even after a failure. */
bool flame_build(struct flame *flame, struct stack_set *set, struct export_job *job,
		 struct error *err);
void flame_free(struct flame *flame);
