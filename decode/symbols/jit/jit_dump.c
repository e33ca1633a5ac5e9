/* jit-PID.dump, the jitdump format. */
#include "base/cursor.h"
#include "base/table.h"
#include "decode/symbols/jit/jit_lines.h"
#include "decode/symbols/jit/jit_parse.h"

#define DUMP_MAGIC 0x4a695444U
#define DUMP_HEADER_SIZE 40
#define DUMP_COUNTS_CYCLES BIT(0)
#define RECORD_HEADER_SIZE 16
#define V8_PADDING 0xdeadbeefU /* what V8 fills the header's padding with */

enum dump_record {
	DUMP_CODE_LOAD,
	DUMP_CODE_MOVE,
	DUMP_DEBUG_INFO,
};

enum key_kind {
	PIECE_BY_CODE_INDEX,
	LINES_BY_ADDRESS,
};

struct dump_parser {
	struct jit_code *code;
	struct jit_line_reader line_reader;
	struct table known;		/* KEY(value, enum key_kind) to 1 + an index */
	VEC(struct cursor) line_tables; /* each is read when its code is loaded */
};

static const char too_short[] = "a record too short for its fields";
static const char too_many[] = "too many entries";

/* Each of the functions for records gives the cause of a failure, or NULL. */

static const char *parse_debug_info(struct dump_parser *parser, struct cursor *c)
{
	const uint64_t start = cursor_u64(c);

	if (c->overrun)
		return too_short;
	vec_push(&parser->line_tables, *c);
	table_put(&parser->known, KEY(start, LINES_BY_ADDRESS),
		  (uint32_t)parser->line_tables.count);
	return NULL;
}

static const char *add_piece(struct dump_parser *parser, struct jit_piece piece,
			     uint64_t code_index)
{
	if (!jit_code_add(parser->code, piece))
		return too_many;
	table_put(&parser->known, KEY(code_index, PIECE_BY_CODE_INDEX),
		  (uint32_t)parser->code->pieces.count);
	return NULL;
}

static void skip_process_and_vma(struct cursor *c)
{
	cursor_bytes(c, 2 * sizeof(uint32_t) + sizeof(uint64_t));
}

static const char *parse_load(struct dump_parser *parser, struct cursor *c, uint64_t time)
{
	skip_process_and_vma(c);

	const uint64_t start = cursor_u64(c), size = cursor_u64(c), code_index = cursor_u64(c);
	const char *name = (const char *)cursor_bytes(c, strnlen((const char *)c->at, c->left) + 1);
	const uint32_t lines = table_get(&parser->known, KEY(start, LINES_BY_ADDRESS));
	struct jit_piece piece = { .start = start, .time = time };
	const char *flaw = NULL;

	if (c->overrun)
		return too_short;
	piece.last = jit_last_address(start, size);
	piece.name = arena_strdup(&parser->code->arena, name);
	if (lines && lines <= parser->line_tables.count) {
		if (!jit_lines_read(&parser->line_reader, parser->line_tables.items[lines - 1],
				    &piece))
			flaw = "a line table that cannot be read";
		table_remove(&parser->known, KEY(start, LINES_BY_ADDRESS));
	}
	/* An empty function shares its address with the next one. */
	return size ? add_piece(parser, piece, code_index) ?: flaw : NULL;
}

static const char *parse_move(struct dump_parser *parser, struct cursor *c, uint64_t time)
{
	skip_process_and_vma(c);

	const uint64_t from = cursor_u64(c), to = cursor_u64(c), size = cursor_u64(c);
	const uint64_t code_index = cursor_u64(c);
	const uint32_t found = table_get(&parser->known, KEY(code_index, PIECE_BY_CODE_INDEX));
	const struct jit_piece vacated = { from, jit_last_address(from, size), .time = time };

	if (c->overrun)
		return too_short;
	if (!size)
		return NULL;

	/* Code of unknown name still displaces what stood at its new place. */
	struct jit_piece piece =
		found ? parser->code->pieces.items[found - 1] : (struct jit_piece){ 0 };

	piece.start = to;
	piece.last = jit_last_address(to, size);
	piece.time = time;
	if (!jit_code_add(parser->code, vacated) || add_piece(parser, piece, code_index))
		return too_many;
	return found ? NULL : "a move of code that was never loaded";
}

static void parse_records(struct dump_parser *parser, struct cursor *c, size_t file_size,
			  struct jit_damage *damage)
{
	while (c->left) {
		const size_t offset = file_size - c->left;
		const uint32_t type = cursor_u32(c), size = cursor_u32(c);
		const uint64_t time = cursor_u64(c);
		const char *cause = NULL;

		if (!c->overrun && size < RECORD_HEADER_SIZE) {
			jit_damage_add(damage, offset, "a record of impossible size ends the file");
			return;
		}

		const size_t body_size = size - RECORD_HEADER_SIZE;
		struct cursor body = cursor_over(cursor_bytes(c, body_size), body_size, c->swap);

		if (c->overrun)
			cause = "the file ends inside a record";
		else if (type == DUMP_CODE_LOAD)
			cause = parse_load(parser, &body, time);
		else if (type == DUMP_CODE_MOVE)
			cause = parse_move(parser, &body, time);
		else if (type == DUMP_DEBUG_INFO)
			cause = parse_debug_info(parser, &body);
		if (cause)
			jit_damage_add(damage, offset, cause);
		if (cause == too_many)
			return;
	}
}

static bool parse_header(struct dump_parser *parser, struct cursor *c, bool *counts_cycles)
{
	const uint32_t magic = cursor_u32(c);

	c->swap = magic == __builtin_bswap32(DUMP_MAGIC);
	cursor_u32(c); /* the version */

	const uint32_t size = cursor_u32(c);

	cursor_u32(c); /* the machine */
	parser->line_reader.is_v8 = cursor_u32(c) == V8_PADDING;
	cursor_u32(c); /* the pid */
	cursor_u64(c); /* the time, for which writers use various clocks */
	*counts_cycles = cursor_u64(c) & DUMP_COUNTS_CYCLES;
	if ((magic != DUMP_MAGIC && !c->swap) || size < DUMP_HEADER_SIZE)
		return false;
	cursor_bytes(c, size - DUMP_HEADER_SIZE);
	return !c->overrun;
}

void jit_dump_parse(const void *bytes, size_t size, struct jit_code *code, bool *counts_cycles,
		    struct jit_damage *damage)
{
	struct dump_parser parser = { code, .line_reader.arena = &code->arena };
	struct cursor c = cursor_over(bytes, size, false);

	if (parse_header(&parser, &c, counts_cycles))
		parse_records(&parser, &c, size, damage);
	else
		jit_damage_add(damage, 0, "no jitdump header");
	if (!parser.line_reader.is_v8)
		code->line_bias = jit_lines_bias(code);
	table_free(&parser.known);
	vec_free(&parser.line_tables);
	jit_line_reader_free(&parser.line_reader);
}
