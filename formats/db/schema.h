/* The statements of formats/db/schema/, sorted into kinds. Private to formats/db. */
#pragma once

#include "base/vec.h"

#include <stdbool.h>
#include <stdint.h>

enum schema_kind {
	SCHEMA_TABLE,
	SCHEMA_INDEX,
	SCHEMA_VIEW,
	SCHEMA_ROW_RULE,    /* an INSERT, which gives all the rows of a derived table */
	SCHEMA_COLUMN_RULE, /* an UPDATE, which fills derived columns */
};

struct schema_statement {
	enum schema_kind kind;
	char *name; /* of the table or view; for an index or a rule, of its table */
	char *sql;  /* without the semicolon, and so as sqlite_master holds it */
};

struct schema {
	VEC(struct schema_statement) statements;
	uint32_t fingerprint;
};

/* Lasts as long as the process. */
const struct schema *schema_get(void);
bool schema_has(enum schema_kind kind, const char *name);
