/* Man pages and completion scripts with places to fill. */
#pragma once

#include "base/alloc.h"
#include "base/text.h"

struct filling {
	const char *name, *text;
};

/*
 * Replaces each ${name} by its text, which is not looked at again. A text of several lines keeps
 * the indent of its place, and a line that comes out blank is dropped. Other places stay.
 */
char *template_fill_from(const char *template, const struct filling *fillings) ALLOCATES;
#define template_fill(template, ...)                                                               \
	template_fill_from(template, (const struct filling[]){ __VA_ARGS__, { 0 } })
