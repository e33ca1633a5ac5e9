/* Who had one CPU for longest at a stretch since any given time. */
#pragma once

#include "base/vec.h"

#include <stdint.h>

struct turn {
	uint32_t task;
	uint64_t start, end;
};

/* Each is shorter than the one before, since a longer turn outdoes all that came earlier. */
typedef VEC(struct turn) turn_list;

void rivals_add(turn_list *turns, struct turn turn);
/* 0 if none has had it. */
uint32_t rivals_since(const turn_list *turns, uint64_t time);
