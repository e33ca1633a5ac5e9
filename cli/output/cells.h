/* One value of a row as a table shows it. */
#pragma once

#include "base/text.h"
#include "cli/output/rows.h"

/* Valid UTF-8 without controls. */
void cell_add_worded(struct text *out, sqlite3_value *value, const struct column_style *style);
