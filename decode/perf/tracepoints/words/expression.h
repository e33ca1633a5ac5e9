/*
 * The C expressions in a tracepoint's print format: numbers, fields, strings, operators,
 * __print_flags() and __print_symbolic(). Anything else has an unknown value.
 */
#pragma once

#include "base/arena.h"
#include "base/text.h"
#include "base/vec.h"

#include <stdbool.h>
#include <stdint.h>

enum operation {
	OP_UNKNOWN,
	OP_NUMBER,
	OP_FIELD,
	OP_STRING,
	OP_FLAGS,
	OP_SYMBOLIC,
	OP_CHOICE, /* ?: */
	OP_OR_ELSE,
	OP_AND_ALSO,
	OP_OR,
	OP_XOR,
	OP_AND,
	OP_EQUAL,
	OP_UNEQUAL,
	OP_AT_MOST,
	OP_AT_LEAST,
	OP_LESS,
	OP_MORE,
	OP_SHIFT_LEFT,
	OP_SHIFT_RIGHT,
	OP_ADD,
	OP_SUBTRACT,
	OP_MULTIPLY,
};

struct node {
	enum operation operation;
	uint32_t operands[3]; /* indexes of earlier nodes */
	int64_t number;
	const char *text; /* a string, a field's name, or what goes between flags */
	uint32_t first_symbol, symbol_count;
	bool gives_text;
};

struct symbol {
	int64_t value;
	const char *name;
};

/* A zeroed one is empty. */
struct expressions {
	VEC(struct node) nodes;
	VEC(struct symbol) symbols;
	struct arena text;
};

struct value {
	bool is_known;
	int64_t number;
};

/* Past the string literal at `at`, or at the end. */
const char *skip_string(const char *at);
/* At the comma or bracket that ends the argument at `at`, or at the end. */
const char *skip_argument(const char *at);
/* Adds the nodes of the argument at `at`; its own is the last. False if it cannot be parsed. */
bool expression_parse(struct expressions *all, const char *at);
int64_t expression_apply(enum operation operation, int64_t a, int64_t b);

/* `values` has one for each node, and comes with those of the fields. */
void expressions_evaluate(const struct expressions *all, struct value *values);
/* Adds nothing if the text is unknown. */
void expression_add_text(const struct expressions *all, const struct value *values, uint32_t node,
			 struct text *out);
void expressions_free(struct expressions *all);
