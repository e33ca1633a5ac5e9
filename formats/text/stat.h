/* One line of `perf stat -x` or `perf stat -j`. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum {
	WHOLE_SHARE = 10000, /* shares are in hundredths of a percent */
};

enum stat_place {
	PLACE_ALL,
	PLACE_CPU,
	PLACE_THREAD,
	PLACE_CPUS, /* a core, cache, die, socket or node */
};

/* The texts lie in the line. */
struct stat_line {
	const char *event, *unit;
	const char *cgroup, *place; /* "" for none */
	enum stat_place place_kind;
	int32_t id;	  /* of the CPU or thread */
	const char *comm; /* of the thread */
	uint64_t time;	  /* 0 without -I */
	bool is_counted, has_error;
	uint64_t value; /* scaled up by perf; in millionths if stat_unit_is_fine() */
	uint64_t running_ns, running_share;
	uint64_t error_share; /* with -r, the standard error of the mean */
	const char *problem;
};

enum stat_result {
	STAT_OTHER,	/* not perf's */
	STAT_COUNT,	/* `line` is filled */
	STAT_DERIVED,	/* a metric, heading or summary, which says nothing new */
	STAT_AMBIGUOUS, /* `problem` says why */
};

enum stat_result stat_parse(char *text, struct stat_line *line);
/* Whether counts in this unit, such as msec or Joules, have decimals that matter. */
bool stat_unit_is_fine(const char *unit);
