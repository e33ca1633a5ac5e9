/* Which events begin and end a span. A new kind of pair is a row in rules.c. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* What it means when a span begins while one with the same key is open. */
enum span_overlap {
	OVERLAP_REPLACES,  /* the first one's end is missing */
	OVERLAP_NESTS,	   /* recursion */
	OVERLAP_CONTINUES, /* it is another phase of the same wait */
	OVERLAP_CONFUSES,  /* both are open, and nothing says which ends first */
};

struct span_field {
	const char *name; /* NULL: none */
	uint32_t index;	  /* in an array */
};

/* The first choice that fits a field names the span. A list ends with a zeroed one. */
struct span_choice {
	uint64_t mask, value;
	const char *name;
};

struct span_rule {
	const char *kind;
	const char *begin, *end; /* event names; a * stands for the same text in both */
	const char *unless;	 /* an event whose rule covers the same spans */

	/* The name comes from `choices`, else from `syscall`, else from what the * stands for. */
	struct span_field chooser;
	const struct span_choice *choices;
	const char *syscall;	  /* the field with its number */
	const char *only_syscall; /* the rule takes no other, and leaves lone ends to theirs */
	const char *device;	  /* a field that is added to the name */

	struct span_field object; /* what was waited for */
	bool is_keyed;		  /* both halves give the object, and must agree on it */
	bool ends_anywhere;	  /* in any thread; both halves then give the name */
	bool is_user_probe;
	enum span_overlap overlap;
	const char *result; /* a field of the end that is a negative errno after a failure */
};

extern const struct span_rule span_rules[];
extern const size_t span_rule_count;
