#include "decode/symbols/jit/jit_lines.h"

#include "base/text.h"
#include "decode/symbols/jit/line_bias.h"

#define SMALLEST_ENTRY_SIZE 17
#define SAME_FILE_AGAIN "\xff"
#define V8_RECORD_ALIGNMENT 8

struct table_parser {
	struct jit_line_reader *reader;
	struct cursor c;
	uint64_t base, code_size;
	const char *code_name, *script_end;
	const char *file; /* of the latest entry */
};

static const char *keep_file(struct jit_line_reader *reader, const char *file, size_t length)
{
	const struct key key = key_of_bytes(file, length, 0);
	const uint32_t found = table_get(&reader->file_index, key);

	if (!length)
		return NULL;
	if (found && found <= reader->files.count)
		return reader->files.items[found - 1];
	file = arena_strndup(reader->arena, file, length);
	vec_push(&reader->files, file);
	table_put(&reader->file_index, key, (uint32_t)reader->files.count);
	return file;
}

static bool take_file(struct table_parser *parser)
{
	const char *name = (const char *)parser->c.at;
	const size_t length = strnlen(name, parser->c.left);

	if (!cursor_bytes(&parser->c, length + 1))
		return false;
	if (strcmp(name, SAME_FILE_AGAIN) != 0)
		parser->file = keep_file(parser->reader, name, length);
	return true;
}

/* V8 names code "FUNCTION SCRIPT:LINE:COLUMN". NULL for a name of another form. */
static const char *find_script_end(const char *name)
{
	const char *column = strrchr(name, ':');

	return column ? memrchr(name, ':', (size_t)(column - name)) : NULL;
}

static bool is_text(const char *bytes, size_t length)
{
	struct text shown = { 0 };

	text_add_printable(&shown, bytes, length);

	const bool is_unchanged = shown.length == length;

	text_free(&shown);
	return is_unchanged;
}

/* The script in the code's own name, if it is that long. */
static const char *script_of_length(const struct table_parser *parser, size_t length)
{
	if (!parser->script_end || (size_t)(parser->script_end - parser->code_name) <= length)
		return NULL;

	const char *script = parser->script_end - length;

	return script[-1] == ' ' ? script : NULL;
}

static bool can_end_v8_name(const struct table_parser *parser, size_t length, bool is_last)
{
	const struct cursor *c = &parser->c;
	const size_t rest = c->left - length - 1;

	if (c->at[length])
		return false;
	if (is_last) /* only padding follows, which looks like a name's trailing NULs */
		return rest <= V8_RECORD_ALIGNMENT &&
		       (script_of_length(parser, length) || is_text((const char *)c->at, length) ||
			!rest);
	return rest >= SMALLEST_ENTRY_SIZE &&
	       load_u64(c->at + length + 1, c->swap) - parser->base <= parser->code_size;
}

/*
 * Node 20 often writes other memory in place of a script's name: of the right length, but with
 * NULs inside. So a name ends where the next entry starts, and one that is no text is replaced.
 */
static bool take_v8_file(struct table_parser *parser, bool is_last)
{
	const char *name = (const char *)parser->c.at;
	size_t length = 0;

	while (length < parser->c.left && !can_end_v8_name(parser, length, is_last))
		length++;
	if (!cursor_bytes(&parser->c, length + 1))
		return false;
	if (!is_text(name, length))
		name = script_of_length(parser, length);
	parser->file = name ? keep_file(parser->reader, name, length) : NULL;
	return true;
}

static int compare_lines(const void *left, const void *right)
{
	const struct jit_line *a = left, *b = right;

	return COMPARE(a->offset, b->offset);
}

bool jit_lines_read(struct jit_line_reader *reader, struct cursor table, struct jit_piece *piece)
{
	struct table_parser parser = {
		.reader = reader,
		.c = table,
		.base = piece->start + (reader->is_v8 ? JIT_LINE_BIAS : 0),
		.code_size = piece->last - piece->start + 1,
		.code_name = piece->name,
		.script_end = find_script_end(piece->name),
	};
	const uint64_t count = cursor_u64(&parser.c);
	uint32_t kept = 0;

	if (parser.c.overrun || !cursor_holds(&parser.c, count, SMALLEST_ENTRY_SIZE))
		return false;

	struct jit_line *lines = arena_alloc(reader->arena, count * sizeof(*lines));

	for (uint64_t i = 0; i < count; i++) {
		const uint64_t offset = cursor_u64(&parser.c) - parser.base;
		const uint32_t line = cursor_u32(&parser.c);

		cursor_u32(&parser.c); /* the discriminator */
		if (!(reader->is_v8 ? take_v8_file(&parser, i + 1 == count) : take_file(&parser)))
			return false;
		if (offset > UINT32_MAX)
			continue;
		/* Of several lines at one address, the last is the one that has code. */
		if (kept && lines[kept - 1].offset == offset)
			kept--;
		lines[kept++] = (struct jit_line){ (uint32_t)offset, line, parser.file };
	}
	qsort(lines, kept, sizeof(*lines), compare_lines);
	piece->lines = lines;
	piece->line_count = kept;
	return true;
}

uint32_t jit_lines_bias(const struct jit_code *code)
{
	uint32_t lowest = UINT32_MAX;
	bool has_line_past_end = false;

	vec_each(piece, &code->pieces)
		if (piece->line_count) {
			lowest = MIN(lowest, piece->lines[0].offset);
			has_line_past_end |= piece->lines[piece->line_count - 1].offset >
					     piece->last - piece->start + 1;
		}
	return jit_line_bias(lowest, has_line_past_end);
}

void jit_line_reader_free(struct jit_line_reader *reader)
{
	table_free(&reader->file_index);
	vec_free(&reader->files);
}
