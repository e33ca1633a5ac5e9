/* The functions that a user's word stands for: one name, which several binaries may have. */
#pragma once

#include "analyze/select/selection.h"

struct function_match {
	char *name;
	struct text dsos;
	size_t dso_count;
	char *place; /* the last of the files that have a static function of that name, or "" */
	size_t place_count;
};

/* Makes them the rows of selected_match. `dso` may be NULL. The failure offers near names. */
bool function_match_find(struct function_match *match, struct selection *selection,
			 const char *word, const char *dso, struct error *err);
void function_match_free(struct function_match *match);
