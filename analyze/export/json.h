/* JSON that is safe inside a <script> element: no "<" stays as it is. */
#pragma once

#include "base/error.h"
#include "base/text.h"

#include <sqlite3.h>

/* The comma before a member or an element, unless it is the first. */
void json_separate(struct text *json);
void json_add_key(struct text *json, const char *key);
void json_add_string(struct text *json, const char *string);
/* A member that holds the query's rows, each an object keyed by column. */
bool json_add_rows(struct text *json, const char *key, sqlite3 *db, const char *sql,
		   struct error *err);
