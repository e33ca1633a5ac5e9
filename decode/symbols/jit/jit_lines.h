/* The line tables of a jitdump. Private to symbols/. */
#pragma once

#include "base/cursor.h"
#include "base/table.h"
#include "decode/symbols/jit/jit_code.h"

struct jit_line_reader {
	struct arena *arena; /* gets the lines and file names */
	bool is_v8;
	struct table file_index;
	VEC(const char *) files;
};

/* Gives a named piece its lines. `table` starts at the count of entries. False if malformed. */
bool jit_lines_read(struct jit_line_reader *reader, struct cursor table, struct jit_piece *piece);
/* What a runtime other than V8 has added to its lines' offsets, going by all of them. */
uint32_t jit_lines_bias(const struct jit_code *code);
void jit_line_reader_free(struct jit_line_reader *reader);
