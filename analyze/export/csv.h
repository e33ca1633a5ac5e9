/* The one CSV writer. NULL is an empty field. The caller adds the commas and the line's end. */
#pragma once

#include "base/text.h"

#include <sqlite3.h>

/* For spreadsheets: quoted where that is needed, and never taken for a formula. */
void csv_add_text(struct text *out, const char *bytes, size_t size);
void csv_add_value(struct text *out, sqlite3_value *value);
/* For SQL engines: text is always quoted, gets no mark, and stays on one line. */
void csv_add_exact_value(struct text *out, sqlite3_value *value);
