/* Applies the rules to a recording's events. */
#pragma once

#include "base/arena.h"
#include "base/diag.h"
#include "base/table.h"
#include "decode/model/model.h"
#include "decode/model/spans/rules.h"

struct span_pair {
	const struct span_rule *rule;
	const char *name; /* what the * stands for, less any "group:" */
};

/* One event's part in one pair. */
struct span_role {
	uint32_t pair; /* an index */
	bool is_end;
};

typedef VEC(struct span_role) span_roles;

/* A zeroed one is empty. */
struct span_pairs {
	VEC(struct span_pair) list;
	VEC(span_roles) roles; /* by event */
	struct table index;
	struct arena text;
};

/* May be called again with more events. */
void span_pairs_find(struct span_pairs *pairs, const struct traced_event *events, size_t count,
		     struct diags *diags);
void span_pairs_free(struct span_pairs *pairs);
