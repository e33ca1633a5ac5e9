/* What was skipped, repaired or guessed: the rows of the `diagnostic` view. Not thread-safe. */
#pragma once

#include "base/vec.h"

#include <stdint.h>

enum severity {
	SEVERITY_INFO,
	SEVERITY_WARNING,
	SEVERITY_ERROR,
};

/* Each module defines its own, as static constants. Codes are public: see docs/diagnostics.md. */
struct diag_kind {
	const char *code;
	enum severity severity;
};

#define DIAG_NO_OFFSET UINT64_MAX

struct diag_entry {
	const struct diag_kind *kind;
	uint64_t count, first_offset;
	char *message; /* about the first occurrence */
};

struct diags {
	VEC(struct diag_entry) entries;
};

void diag_note(struct diags *diags, const struct diag_kind *kind, uint64_t offset,
	       const char *format, ...) PRINTF_LIKE(4, 5);
/* Adds all of `from` to `to`, and leaves it empty. */
void diags_move(struct diags *to, struct diags *from);
/* How often `code` was noted. */
uint64_t diag_count(const struct diags *diags, const char *code);
const char *severity_name(enum severity severity);
void diags_free(struct diags *diags);
