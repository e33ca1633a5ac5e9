#include "decode/symbols/jit/jit_code.h"

bool jit_code_add(struct jit_code *code, struct jit_piece piece)
{
	if (code->pieces.count == JIT_MAX_PIECES)
		return false;
	piece.order = (uint32_t)code->pieces.count;
	vec_push(&code->pieces, piece);
	return true;
}

static int compare_pieces(const void *left, const void *right)
{
	const struct jit_piece *a = left, *b = right;

	return a->time != b->time ? COMPARE(a->time, b->time) : COMPARE(a->order, b->order);
}

static int compare_edges(const void *left, const void *right)
{
	return COMPARE(*(const uint64_t *)left, *(const uint64_t *)right);
}

static void collect_edges(struct jit_code *code)
{
	size_t kept = 0;

	vec_each(piece, &code->pieces) {
		vec_push(&code->edges, piece->start);
		if (piece->last != UINT64_MAX)
			vec_push(&code->edges, piece->last + 1);
	}
	vec_sort(&code->edges, compare_edges);
	vec_each(edge, &code->edges)
		if (!kept || code->edges.items[kept - 1] != *edge)
			code->edges.items[kept++] = *edge;
	code->edges.count = kept;
}

static size_t edges_up_to(const struct jit_code *code, uint64_t address)
{
	size_t low = 0, high = code->edges.count;

	while (low < high) {
		const size_t middle = low + (high - low) / 2;

		if (code->edges.items[middle] <= address)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

/* Before the lists exist this counts; afterwards it fills each from its end. */
static void enter_in_node(struct jit_code *code, size_t node, uint32_t index)
{
	if (code->lists)
		code->lists[--code->list_starts[node]] = index;
	else
		code->list_starts[node]++;
}

static void enter_pieces(struct jit_code *code)
{
	const size_t leaves = code->edges.count;

	for (uint32_t index = (uint32_t)code->pieces.count; index-- > 0;) {
		const struct jit_piece *piece = &code->pieces.items[index];
		size_t low = leaves + edges_up_to(code, piece->start) - 1;
		size_t high = leaves + edges_up_to(code, piece->last);

		for (; low < high; low /= 2, high /= 2) {
			if (low % 2)
				enter_in_node(code, low++, index);
			if (high % 2)
				enter_in_node(code, --high, index);
		}
	}
}

void jit_code_index(struct jit_code *code)
{
	vec_sort(&code->pieces, compare_pieces);
	collect_edges(code);

	const size_t nodes = 2 * code->edges.count;

	code->list_starts = xcalloc(nodes + 1, sizeof(*code->list_starts));
	enter_pieces(code);
	for (size_t node = 1; node <= nodes; node++)
		code->list_starts[node] += code->list_starts[node - 1];
	code->lists = xcalloc((size_t)code->list_starts[nodes] + 1, sizeof(*code->lists));
	enter_pieces(code);
}

static uint32_t newest_in_node(const struct jit_code *code, size_t node, uint64_t time)
{
	const uint32_t first = code->list_starts[node];
	uint32_t low = first, high = code->list_starts[node + 1];

	while (low < high) {
		const uint32_t middle = low + (high - low) / 2;

		if (code->pieces.items[code->lists[middle]].time <= time)
			low = middle + 1;
		else
			high = middle;
	}
	return low == first ? 0 : code->lists[low - 1] + 1;
}

uint32_t jit_code_find(const struct jit_code *code, uint64_t address, uint64_t time)
{
	const size_t edges = edges_up_to(code, address);
	uint32_t newest = 0;

	if (!edges)
		return 0;
	for (size_t node = code->edges.count + edges - 1; node; node /= 2) {
		const uint32_t found = newest_in_node(code, node, time);

		newest = MAX(newest, found);
	}
	return newest;
}

bool jit_code_has_rivals(const struct jit_code *code, uint64_t address, const char *name)
{
	const size_t edges = edges_up_to(code, address);

	for (size_t node = edges ? code->edges.count + edges - 1 : 0; node; node /= 2) {
		const uint32_t first = code->list_starts[node], end = code->list_starts[node + 1];

		/* The oldest and the newest speak for a list, which can be very long. */
		if (first < end &&
		    (strcmp(code->pieces.items[code->lists[first]].name, name) != 0 ||
		     strcmp(code->pieces.items[code->lists[end - 1]].name, name) != 0))
			return true;
	}
	return false;
}

const struct jit_line *jit_piece_line(const struct jit_piece *piece, uint64_t address)
{
	uint32_t low = 0, high = piece->line_count;

	while (low < high) {
		const uint32_t middle = low + (high - low) / 2;

		if (piece->lines[middle].offset <= address - piece->start)
			low = middle + 1;
		else
			high = middle;
	}
	return low ? &piece->lines[low - 1] : NULL;
}

void jit_code_free(struct jit_code *code)
{
	vec_free(&code->pieces);
	vec_free(&code->edges);
	arena_free(&code->arena);
	free(code->list_starts);
	free(code->lists);
	*code = (struct jit_code){ 0 };
}
