/* What is counted or sampled. An event's row id is its index plus 1. */
#pragma once

#include "decode/model/code/profile.h"

struct event {
	struct event_spec spec;
	struct weight stack_ends[STACK_END_COUNT];
};

/* A zeroed one is empty. */
struct events {
	VEC(struct event) list;
	struct arena arena;
};

void events_describe(struct events *events, uint32_t index, const struct event_spec *spec);
void events_store(const struct events *events, struct db_loader *loader);
void events_free(struct events *events);
