/* Nodes and the values of fields to text. */
#include "decode/perf/tracepoints/words/expression.h"

#include <inttypes.h>

int64_t expression_apply(enum operation operation, int64_t a, int64_t b)
{
	const uint64_t x = (uint64_t)a, y = (uint64_t)b;
	const uint64_t results[] = {
		[OP_OR_ELSE] = a || b,
		[OP_AND_ALSO] = a && b,
		[OP_OR] = x | y,
		[OP_XOR] = x ^ y,
		[OP_AND] = x & y,
		[OP_EQUAL] = a == b,
		[OP_UNEQUAL] = a != b,
		[OP_AT_MOST] = a <= b,
		[OP_AT_LEAST] = a >= b,
		[OP_LESS] = a<b, [OP_MORE] = a> b,
		[OP_SHIFT_LEFT] = y < 64 ? x << y : 0,
		[OP_SHIFT_RIGHT] = y < 64 ? x >> y : 0,
		[OP_ADD] = x + y,
		[OP_SUBTRACT] = x - y,
		[OP_MULTIPLY] = x * y,
	};

	return (int64_t)results[operation];
}

void expressions_evaluate(const struct expressions *all, struct value *values)
{
	for (size_t i = 0; i < all->nodes.count; i++) {
		const struct node *node = &all->nodes.items[i];
		const struct value *a = &values[node->operands[0]], *b = &values[node->operands[1]];

		if (node->operation > OP_CHOICE)
			values[i] = (struct value){ a->is_known && b->is_known,
						    expression_apply(node->operation, a->number,
								     b->number) };
		else if (node->operation == OP_CHOICE && a->is_known)
			values[i] = values[node->operands[a->number ? 1 : 2]];
		else if (node->operation != OP_FIELD)
			values[i] = (struct value){ node->operation == OP_NUMBER, node->number };
	}
}

/* Casts are skipped, so an int and an unsigned int with the same bits must count as equal. */
static uint64_t bits_of(int64_t number)
{
	return number < 0 && number >= INT32_MIN ? (uint32_t)number : (uint64_t)number;
}

static void add_flags(const struct symbol *symbols, const struct node *node, uint64_t left,
		      struct text *out)
{
	const char *joint = "";

	for (uint32_t i = 0; i < node->symbol_count; i++) {
		const uint64_t mask = bits_of(symbols[i].value);

		if (!mask || (left & mask) != mask)
			continue;
		text_printf(out, "%s%s", joint, symbols[i].name);
		joint = node->text;
		left &= ~mask;
	}
	if (left)
		text_printf(out, "%s0x%" PRIx64, joint, left);
}

void expression_add_text(const struct expressions *all, const struct value *values, uint32_t index,
			 struct text *out)
{
	const struct node *node = &all->nodes.items[index];

	while (node->operation == OP_CHOICE && values[node->operands[0]].is_known)
		node = &all->nodes.items[node->operands[values[node->operands[0]].number ? 1 : 2]];
	if (node->operation == OP_STRING)
		text_add(out, node->text);
	if (!node->symbol_count || !values[node->operands[0]].is_known)
		return;
	const struct symbol *symbols = &all->symbols.items[node->first_symbol];
	const uint64_t bits = bits_of(values[node->operands[0]].number);

	if (node->operation == OP_FLAGS) {
		add_flags(symbols, node, bits, out);
		return;
	}
	for (uint32_t i = 0; i < node->symbol_count; i++) {
		if (bits_of(symbols[i].value) == bits) {
			text_add(out, symbols[i].name);
			return;
		}
	}
}

void expressions_free(struct expressions *all)
{
	vec_free(&all->nodes);
	vec_free(&all->symbols);
	arena_free(&all->text);
}
