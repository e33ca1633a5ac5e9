/* Conventions of the rows that the model writes. */
#pragma once

#include "decode/model/facts.h"
#include "formats/db/tables.h"

enum {
	RECORDING_ID = 1, /* a fresh file holds one recording */
};

/* An item's row id is its index plus 1. */
#define ID_OF(item, vec) ((uint32_t)((item) - (vec)->items) + 1)

/* A time of 0 is unknown. */
#define DB_TIME(time) DB_INT_IF((time) != 0, time)
#define DB_CPU(cpu) DB_INT_IF((cpu) != NO_CPU, cpu)

/* The first and last real times seen; 0 before any. */
struct time_span {
	uint64_t first, last;
};

static inline void span_include(struct time_span *span, uint64_t time)
{
	if (!time)
		return;
	span->first = span->first ? MIN(span->first, time) : time;
	span->last = MAX(span->last, time);
}
