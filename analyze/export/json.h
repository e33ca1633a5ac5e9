/* The one JSON writer. Each function adds the comma that must come before what it writes. */
#pragma once

#include "base/error.h"
#include "base/text.h"

#include <sqlite3.h>

/* Just that comma: none at the start of the text, of an array or of an object, or after a key. */
void json_separate(struct text *json);
void json_add_key(struct text *json, const char *key);
void json_add_string(struct text *json, const char *string);
void json_add_value(struct text *json, sqlite3_value *value);
/* An array of the query's rows, each an object keyed by column. */
bool json_add_rows(struct text *json, sqlite3_stmt *rows, struct error *err);
