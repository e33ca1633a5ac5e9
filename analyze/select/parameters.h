/* Values for the :names in SQL files. A name without a value is NULL. */
#pragma once

#include "base/error.h"
#include "base/text.h"
#include "base/vec.h"

#include <sqlite3.h>
#include <stdint.h>

struct parameter {
	const char *name; /* with its colon */
	int type;
	int64_t integer;
	double real;
	char *text;
};

/* A zeroed one is empty. */
struct parameters {
	VEC(struct parameter) list; /* a later value replaces an earlier one */
};

void parameters_set_integer(struct parameters *parameters, const char *name, int64_t value);
void parameters_set_real(struct parameters *parameters, const char *name, double value);
/* Copies the text, which may be NULL. */
void parameters_set_text(struct parameters *parameters, const char *name, const char *value);
void parameters_free(struct parameters *parameters);

/* One statement with its values bound, or NULL. */
sqlite3_stmt *parameters_prepare(const struct parameters *parameters, sqlite3 *db, const char *sql,
				 struct error *err);
/* Adds the statement's text with its values written in, and no newline at its end. */
void sql_add_statement(struct text *sql, sqlite3_stmt *statement);

/* No parameter can hold a list. These add an item, a number or quoted text to one. */
void text_add_item(struct text *list, const char *item);
void sql_list_add(struct text *list, int64_t number);
void sql_list_add_text(struct text *list, const char *text);
