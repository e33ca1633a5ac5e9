/* Pieces of generated code, and which one an address held at a time. Private to symbols/. */
#pragma once

#include "base/arena.h"
#include "base/vec.h"

#include <stdbool.h>
#include <stdint.h>

#define JIT_LATEST UINT64_MAX
/* Keeps every index of the search tree within 32 bits. */
#define JIT_MAX_PIECES (1U << 25)

struct jit_line {
	uint32_t offset; /* from the piece's start, so that it holds after a move */
	uint32_t line;
	const char *file;
};

struct jit_piece {
	uint64_t start, last;	      /* inclusive */
	uint64_t time;		      /* from when it stands there */
	const char *name;	      /* NULL: code has moved away from here */
	const struct jit_line *lines; /* by rising offset */
	uint32_t line_count;
	uint32_t order; /* of adding: the later wins at equal times */
};

/* A zeroed one is empty. Add pieces, index them once, then search. */
struct jit_code {
	VEC(struct jit_piece) pieces;
	struct arena arena; /* names and lines */
	uint32_t line_bias; /* each line's offset is this much too high */

	/* A segment tree over the spans between `edges`. Each node lists the pieces that cover it.
	 */
	VEC(uint64_t) edges;
	uint32_t *list_starts, *lists;
};

/* False once there are JIT_MAX_PIECES. */
bool jit_code_add(struct jit_code *code, struct jit_piece piece);
/* Also sorts the pieces by time. */
void jit_code_index(struct jit_code *code);
/* 1 + the index of the newest piece at `address` by `time`; 0 for none. */
uint32_t jit_code_find(const struct jit_code *code, uint64_t address, uint64_t time);
/* Whether pieces with different names cover `address`. */
bool jit_code_has_rivals(const struct jit_code *code, uint64_t address, const char *name);
/* NULL when unknown. */
const struct jit_line *jit_piece_line(const struct jit_piece *piece, uint64_t address);
void jit_code_free(struct jit_code *code);

/* The last address of a piece. One of no size still holds its first. */
static inline uint64_t jit_last_address(uint64_t start, uint64_t size)
{
	return start + MIN(size ? size - 1 : 0, UINT64_MAX - start);
}
