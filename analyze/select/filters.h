/* What the user asked a report or an export to leave out, and that as SQL. */
#pragma once

#include "base/error.h"
#include "base/text.h"
#include "base/vec.h"

#include <stdbool.h>
#include <stdint.h>

struct number_range {
	int64_t first, last;
};

typedef VEC(struct number_range) number_ranges;

struct time_bound {
	bool is_given;
	bool is_absolute; /* a value of `ts`, rather than the time since the recording's first */
	int64_t ns;
	const char *wall_time; /* as a log has it, in place of those two */
};

/* After the first, in the order of the words of --weight. */
enum weight_kind {
	WEIGHT_OF_EVENT,
	WEIGHT_CPU,
	WEIGHT_OFF_CPU,
	WEIGHT_WALL,
};

/* A zeroed one lets everything pass. The strings are borrowed. */
struct filters {
	/* An id, a path or its end, the start of a uid, or a label KEY=VALUE. */
	const char *recording;
	const char *event;
	enum weight_kind weight;
	VEC(const char *) comms;
	VEC(const char *) dsos;	   /* names or paths */
	struct text focus, ignore; /* regular expressions, for any function of a stack */
	const char *mode;	   /* "user" or "kernel" */
	number_ranges pids, tids, cpus;
	struct time_bound from, to; /* `to` itself is outside */
};

void filters_free(struct filters *filters);

/* Holds for each selection view that has the column. */
struct condition {
	const char *column;
	char *sql;
	bool is_user_filter; /* so a rollup without the column cannot answer */
	const char *option;  /* set if some reports have no such column, and must say so */
	bool reads_kept_stacks;
};

typedef VEC(struct condition) condition_list;

struct selection;

/* Once the recordings are known. */
bool filters_set_parameters(struct selection *selection, struct error *err);
void conditions_list(condition_list *list, const struct selection *selection);
void conditions_free(condition_list *list);
