/*
 * The reports, each as the SQL that makes its rows: a file of analyze/reports/ with a selection
 * filled in. The caller frees it. It has no closing semicolon, so that a LIMIT can follow.
 */
#pragma once

#include "analyze/select/selection.h"

enum top_grouping {
	TOP_BY_FUNCTION,
	TOP_BY_DSO,
	TOP_BY_COMM,
	TOP_BY_THREAD,
	TOP_BY_CPU,
};

enum top_order {
	TOP_SELF_FIRST,
	TOP_TOTAL_FIRST,
};

enum call_direction {
	CALLERS,
	CALLEES,
};

char *top_sql(const struct selection *selection, enum top_grouping grouping,
	      enum top_order order) ALLOCATES;

/* The functions that a user's word stands for: one name, which several binaries may have. */
struct function_match {
	char *name;
	char *ids_sql; /* a SELECT by name, which holds for another conversion of the recording too
			*/
	struct text dsos;
	size_t dso_count;
};

/* `dso` may be NULL. The failure offers near names. */
bool function_match_find(struct function_match *match, const struct selection *selection,
			 const char *word, const char *dso, struct error *err);
void function_match_free(struct function_match *match);

/* For all functions if `function` is NULL. */
char *lines_sql(const struct selection *selection, const struct function_match *function) ALLOCATES;
char *calls_sql(const struct selection *selection, const struct function_match *function,
		enum call_direction direction) ALLOCATES;

/* A width of 0 is replaced by a round one. NULL on failure. */
char *timeline_sql(const struct selection *selection, int64_t *bucket_ns, struct error *err);

/* Two members of one group, in each recording that has such a pair. */
struct event_ratio {
	const struct known_event *numerator, *denominator; /* the first pair */
	struct text numerator_ids;
	int64_t intervals, left_out; /* in the whole of the recordings */
};

/* `words` is EVENT/EVENT. The denominators become the selection's chosen events. */
bool event_ratio_find(struct event_ratio *ratio, struct selection *selection, const char *words,
		      struct error *err);
void event_ratio_free(struct event_ratio *ratio);
char *ratio_sql(const struct selection *selection, const struct event_ratio *ratio) ALLOCATES;

/* NULL if nothing about waiting was recorded. */
char *offcpu_sql(const struct selection *selection, struct error *err);

/* Whether a thread that passes the filters left the CPU, and neither came back nor ended. */
bool offcpu_has_unended_waits(const struct selection *selection);

/*
 * A report on several databases gathers rows from each into one table, and then reads that.
 */
struct gathering {
	const char *table, *columns;
};

extern const struct gathering diff_gathering;
char *diff_side_sql(const struct selection *selection, bool is_after) ALLOCATES;
char *diff_sql(const struct known_event *event, bool as_shares) ALLOCATES;

extern const struct gathering compare_gathering;
/* Of every event, unless the selection's filters name one. NULL if there are no counted runs. */
char *compare_side_sql(const struct selection *selection, bool is_new, struct error *err);
char *compare_sql(double tolerance_percent) ALLOCATES;
