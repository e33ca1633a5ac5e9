/* One value of a row as text, in each output format. */
#pragma once

#include "base/text.h"
#include "cli/output/rows.h"

void cell_add_json(struct text *out, sqlite3_value *value);
void cell_add_json_text(struct text *out, const char *bytes, size_t size);
void cell_add_csv(struct text *out, sqlite3_value *value);
void cell_add_csv_text(struct text *out, const char *bytes, size_t size);
/* Valid UTF-8 without controls. */
void cell_add_worded(struct text *out, sqlite3_value *value, const struct column_style *style);
