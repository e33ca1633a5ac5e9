#include "decode/symbols/kernel/kallsyms.h"

#include "base/cursor.h"
#include "base/file.h"
#include "base/huge_alloc.h"
#include "base/unpack.h"

enum {
	CHUNK_SIZE = 64 * 1024,
	LONGEST_LINE = 1024, /* the kernel's names have at most 512 bytes */
	ADDRESS_DIGITS = 16,
	IS_DIGIT = 16,
	/* Room for the symbols of a usual kernel, so that the table seldom moves. */
	USUAL_SYMBOL_COUNT = 256 * 1024,
	LONGEST_MODULE_NAME = 64,
	KERNEL_PAGE = 4096,
	/* Bounds a symbol that is followed by a hole, such as a per-CPU offset near zero. */
	LARGEST_SYMBOL = 16 * 1024 * 1024,
};

static const char byte_order_mark[] = "\xef\xbb\xbf";

struct span {
	const char *at, *end;
};

static bool is_blank(char c)
{
	return (unsigned char)c <= ' ';
}

static void skip_blanks(struct span *line)
{
	while (line->at < line->end && is_blank(*line->at))
		line->at++;
}

/* Whether any of the next eight bytes is blank. */
static bool has_blank(const char *bytes)
{
	const uint64_t ones = UINT64_MAX / UINT8_MAX, word = load_u64(bytes, false);

	return (word - ones * (' ' + 1)) & ~word & ones << 7;
}

static inline struct span take_word(struct span *line)
{
	skip_blanks(line);
	struct span word = { line->at, line->at };

	while ((size_t)(line->end - word.end) >= sizeof(uint64_t) && !has_blank(word.end))
		word.end += sizeof(uint64_t);
	while (word.end < line->end && !is_blank(*word.end))
		word.end++;
	line->at = word.end;
	return word;
}

static size_t span_length(struct span span)
{
	return (size_t)(span.end - span.at);
}

static bool parse_address(struct span word, uint64_t *address)
{
	/* A digit's value, plus IS_DIGIT. */
	static const uint8_t digits[UINT8_MAX + 1] = {
		['0'] = 16, 17, 18, 19, 20, 21,		22, 23, 24, 25, ['A'] = 26,
		27,	    28, 29, 30, 31, ['a'] = 26, 27, 28, 29, 30, 31,
	};
	unsigned all = IS_DIGIT;
	uint64_t value = 0;

	if (span_length(word) > 2 && word.at[0] == '0' && (word.at[1] == 'x' || word.at[1] == 'X'))
		word.at += 2;
	for (const char *at = word.at; at < word.end; at++) {
		const uint8_t digit = digits[(uint8_t)*at];

		all &= digit;
		value = value << 4 | digit % IS_DIGIT;
	}
	*address = value;
	return all && span_length(word) <= ADDRESS_DIGITS;
}

static struct key module_key(const char *name, size_t length)
{
	char plain[LONGEST_MODULE_NAME];

	length = MIN(length, sizeof(plain));
	for (size_t i = 0; i < length; i++)
		plain[i] = name[i] == '-' ? '_' : name[i];
	return key_of_bytes(plain, length, 0);
}

uint32_t kallsyms_find_module(const struct kallsyms *kallsyms, const char *name)
{
	return table_get(&kallsyms->module_numbers, module_key(name, strlen(name)));
}

static uint32_t add_to_module(struct kallsyms *kallsyms, struct span name, uint64_t address,
			      bool is_code)
{
	const struct key key = module_key(name.at, span_length(name));
	uint32_t number = table_get(&kallsyms->module_numbers, key);

	if (!number) {
		vec_push(&kallsyms->modules, { UINT64_MAX, key });
		number = (uint32_t)kallsyms->modules.count;
		table_put(&kallsyms->module_numbers, key, number);
	}
	struct kallsyms_module *module = &kallsyms->modules.items[number - 1];

	if (is_code)
		module->code_start = MIN(module->code_start, address);
	return number;
}

static bool starts_with(struct span word, const char *start)
{
	return span_length(word) >= strlen(start) && memcmp(word.at, start, strlen(start)) == 0;
}

static void add_symbol(struct kallsyms *kallsyms, uint64_t address, char type, struct span name,
		       struct span module)
{
	const bool is_code = type == 't' || type == 'T' || type == 'w' || type == 'W';
	const bool is_data = type == 'd' || type == 'D' || type == 'b' || type == 'B';
	struct symbol symbol = { .start = address, .size = LARGEST_SYMBOL, .is_unsized = true };

	/* Names that start with a dollar mark ARM's code and data. */
	if ((!is_code && !is_data) || *name.at == '$')
		return;
	if (kallsyms->skips_generated_code &&
	    (starts_with(module, "[bpf]") || starts_with(module, "[__builtin__")))
		return;
	if (span_length(module) && *module.at == '[')
		symbol.module = add_to_module(kallsyms, module, address, is_code);
	symbol.name = memcpy(arena_alloc(&kallsyms->table.names, span_length(name) + 1), name.at,
			     span_length(name));
	symbol_table_add(&kallsyms->table, symbol);
}

static void parse_line(struct kallsyms *kallsyms, struct span line)
{
	const size_t mark_length = sizeof(byte_order_mark) - 1;
	uint64_t address;

	if (!kallsyms->line_count++ && span_length(line) >= mark_length &&
	    memcmp(line.at, byte_order_mark, mark_length) == 0)
		line.at += mark_length;
	const struct span digits = take_word(&line), type = take_word(&line);
	const struct span name = take_word(&line), module = take_word(&line);

	if (!span_length(digits))
		return;
	if (span_length(type) != 1 || !span_length(name) || !parse_address(digits, &address)) {
		if (!kallsyms->bad_line_count++)
			kallsyms->first_bad_line = kallsyms->line_count;
	} else if (!address) {
		kallsyms->hidden_count++;
	} else {
		add_symbol(kallsyms, address, *type.at, name, module);
	}
}

/* A line ends in LF, CR LF or CR alone. Gives what follows it, or NULL. */
static const char *find_line_end(const char *text, size_t size)
{
	size = MIN(size, (size_t)LONGEST_LINE);
	const char *feed = memchr(text, '\n', size);
	const char *end = memchr(text, '\r', feed ? (size_t)(feed - text) : size);

	if (!end || end + 1 == feed)
		end = feed;
	if (end)
		return end + 1;
	return size == LONGEST_LINE ? text + size : NULL;
}

/* Gives the length of the whole lines, which are all of the text if it `is_last`. */
static size_t parse_lines(struct kallsyms *kallsyms, const char *text, size_t size, bool is_last)
{
	size_t done = 0;

	while (done < size) {
		const char *end = find_line_end(text + done, size - done);

		if (!end && !is_last)
			break;
		end = end ?: text + size;
		parse_line(kallsyms, (struct span){ text + done, end });
		done = (size_t)(end - text);
	}
	return done;
}

static bool finish(struct kallsyms *kallsyms, struct error *err)
{
	const size_t count = kallsyms->table.symbols.count;

	if (!count && kallsyms->hidden_count)
		return fail(err, "every address is zero, because kernel.kptr_restrict or "
				 "kernel.perf_event_paranoid hid them from its reader");
	if (!count)
		return fail(err, "no line has the form ADDRESS TYPE NAME");
	symbol_table_sort(&kallsyms->table);
	/* The last symbol of the kernel or of a module gets the rest of its page and one more. */
	for (size_t i = 0; i < count; i++) {
		struct symbol *symbol = &kallsyms->table.symbols.items[i];

		if (i + 1 == count || symbol[1].module != symbol->module)
			symbol->size = KERNEL_PAGE + (uint32_t)(-symbol->start % KERNEL_PAGE);
	}
	return true;
}

static bool is_utf16(const char *text, size_t size)
{
	return size >= 2 && (memcmp(text, "\xff\xfe", 2) == 0 || memcmp(text, "\xfe\xff", 2) == 0);
}

bool kallsyms_parse(struct kallsyms *kallsyms, const char *text, size_t size, struct error *err)
{
	if (is_utf16(text, size))
		return fail(err, "it is in UTF-16; save it as UTF-8");
	parse_lines(kallsyms, text, size, true);
	return finish(kallsyms, err);
}

static bool read_whole(struct kallsyms *kallsyms, int fd, const char *start, size_t size,
		       struct error *err)
{
	struct text whole = { 0 };

	text_add_bytes(&whole, start, size);
	const bool is_read = unpack_file(fd, &whole)
				     ? kallsyms_parse(kallsyms, whole.chars, whole.length, err)
				     : fail(err, "it is compressed, and damaged or cut short");

	text_free(&whole);
	return is_read;
}

bool kallsyms_read(struct kallsyms *kallsyms, int fd, struct error *err)
{
	char chunk[CHUNK_SIZE];
	size_t held = 0;

	kallsyms->table.symbols.items = huge_alloc(USUAL_SYMBOL_COUNT * sizeof(struct symbol));
	kallsyms->table.symbols.capacity = USUAL_SYMBOL_COUNT;
	for (bool is_last = false; !is_last;) {
		const ssize_t got = file_read(fd, chunk + held, sizeof(chunk) - held);

		if (got < 0)
			return fail_errno(err, "cannot read it");
		held += (size_t)got;
		if (!kallsyms->line_count && (is_packed(chunk, held) || is_utf16(chunk, held)))
			return read_whole(kallsyms, fd, chunk, held, err);
		is_last = held < sizeof(chunk);
		const size_t done = parse_lines(kallsyms, chunk, held, is_last);

		held -= done;
		memmove(chunk, chunk + done, held);
	}
	return finish(kallsyms, err);
}

void kallsyms_free(struct kallsyms *kallsyms)
{
	symbol_table_free(&kallsyms->table);
	free(kallsyms->recalled_names);
	kallsyms->recalled_names = NULL;
	vec_free(&kallsyms->modules);
	table_free(&kallsyms->module_numbers);
}
