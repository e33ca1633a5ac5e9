#include "tests/support/test.h"

#include "base/file.h"
#include "base/text.h"
#include "decode/symbols/jit/jit.h"
#include "decode/symbols/jit/jit_parse.h"

#include <time.h>
#include <unistd.h>

enum {
	LOAD,
	MOVE,
	DEBUG_INFO,
	UNKNOWN_TYPE = 99
};

struct dump {
	struct text bytes;
	bool swap;
};

static void put32(struct dump *dump, uint32_t value)
{
	value = dump->swap ? __builtin_bswap32(value) : value;
	text_add_bytes(&dump->bytes, &value, sizeof(value));
}

static void put64(struct dump *dump, uint64_t value)
{
	value = dump->swap ? __builtin_bswap64(value) : value;
	text_add_bytes(&dump->bytes, &value, sizeof(value));
}

static struct dump begin_dump(bool swap, uint32_t padding, uint64_t flags)
{
	const uint32_t words[] = { 0x4a695444, 1, 40, 62, padding, 7 };
	struct dump dump = { .swap = swap };

	for (size_t i = 0; i < COUNT_OF(words); i++)
		put32(&dump, words[i]);
	put64(&dump, 0);
	put64(&dump, flags);
	return dump;
}

static void put_record(struct dump *dump, uint32_t type, uint64_t time, const uint64_t *words,
		       size_t count, size_t more_bytes)
{
	put32(dump, type);
	put32(dump, (uint32_t)(16 + count * sizeof(*words) + more_bytes));
	put64(dump, time);
	for (size_t i = 0; i < count; i++)
		put64(dump, words[i]);
}

static void put_load(struct dump *dump, uint64_t time, uint64_t start, uint64_t size,
		     uint64_t index, const char *name)
{
	put_record(dump, LOAD, time, (uint64_t[]){ 0, start, start, size, index }, 5,
		   strlen(name) + 1);
	text_add_bytes(&dump->bytes, name, strlen(name) + 1);
}

static void put_move(struct dump *dump, uint64_t time, uint64_t from, uint64_t to, uint64_t size,
		     uint64_t index)
{
	put_record(dump, MOVE, time, (uint64_t[]){ 0, to, from, to, size, index }, 6, 0);
}

/* Line 10 of a.js from `first` on, and line 11 of the same file 8 bytes later. */
static void put_lines(struct dump *dump, uint64_t start, uint64_t first)
{
	const char *const files[] = { "a.js", "\xff" };

	put_record(dump, DEBUG_INFO, 0, (uint64_t[]){ start, 2 }, 2, 2 * 16 + 5 + 2);
	for (uint32_t i = 0; i < 2; i++) {
		put64(dump, first + 8 * i);
		put32(dump, 10 + i);
		put32(dump, 0);
		text_add_bytes(&dump->bytes, files[i], strlen(files[i]) + 1);
	}
}

/* Loads at 100, moves at 200, and is replaced at 300. */
static struct dump story(bool swap, uint64_t flags)
{
	struct dump dump = begin_dump(swap, 0, flags);

	put_lines(&dump, 0x1000, 0x1004);
	put_load(&dump, 100, 0x1000, 0x20, 1, "first");
	put_record(&dump, UNKNOWN_TYPE, 150, (uint64_t[]){ 1 }, 1, 0);
	put_move(&dump, 200, 0x1000, 0x2000, 0x20, 1);
	put_load(&dump, 300, 0x2000, 0x10, 2, "second");
	return dump;
}

static const char *name_at(const struct jit_code *code, uint64_t address, uint64_t time)
{
	const uint32_t found = jit_code_find(code, address, time);
	const char *name = found ? code->pieces.items[found - 1].name : NULL;

	return name ? name : "";
}

static struct jit_damage parse_dump(const void *bytes, size_t size, struct jit_code *code)
{
	AUTO_FREE void *exact_copy = xmemdup(bytes, size);
	struct jit_damage damage = { 0 };
	bool counts_cycles;

	jit_dump_parse(exact_copy, size, code, &counts_cycles, &damage);
	jit_code_index(code);
	return damage;
}

static struct jit_damage parse_map(const char *text, struct jit_code *code)
{
	AUTO_FREE void *exact_copy = xmemdup(text, strlen(text));
	struct jit_damage damage = { 0 };

	jit_map_parse(exact_copy, strlen(text), code, &damage);
	jit_code_index(code);
	return damage;
}

TEST(a_map_reads_the_same_however_it_was_saved)
{
	const char *const forms[] = {
		"1a00 20 JS:*f a.js\n1a10 8 g\n",
		"1a00 20 JS:*f a.js\r\n\r\n1a10 8 g",
		"1a00 20 JS:*f a.js\r1a10 8 g\r",
		"\357\273\2770x1A00\t0X20  JS:*f a.js \n \n  0000000000001A10 08 g\n\n",
	};

	for (size_t i = 0; i < COUNT_OF(forms); i++) {
		struct jit_code code = { 0 };

		assert_int_equal(parse_map(forms[i], &code).count, 0);
		assert_string_equal(name_at(&code, 0x19ff, 0), "");
		assert_string_equal(name_at(&code, 0x1a00, 0), "JS:*f a.js");
		assert_string_equal(name_at(&code, 0x1a17, 0), "g");
		assert_string_equal(name_at(&code, 0x1a18, 0), "JS:*f a.js");
		assert_string_equal(name_at(&code, 0x1a20, 0), "");
		jit_code_free(&code);
	}
}

TEST(a_bad_line_costs_only_itself)
{
	struct jit_code code = { 0 };
	const struct jit_damage damage = parse_map("10 1 a\r\nadd up\n10000000000000000 1 b\n20 1\n"
						   "0x 1 c\nfffffffffffffff0 100 top\n3",
						   &code);

	assert_int_equal(damage.count, 5);
	assert_int_equal(damage.first_at, 2);
	assert_string_equal(name_at(&code, UINT64_MAX, 0), "top");
	assert_string_equal(name_at(&code, 0, 0), "");
	assert_string_equal(name_at(&code, 0x10, 0), "a");
	jit_code_free(&code);
}

TEST(code_is_named_as_of_each_time_in_either_byte_order)
{
	for (int swap = 0; swap < 2; swap++) {
		struct dump dump = story(swap, 0);
		struct jit_code code = { 0 };

		assert_int_equal(parse_dump(dump.bytes.chars, dump.bytes.length, &code).count, 0);
		assert_string_equal(name_at(&code, 0x1000, 99), "");
		assert_string_equal(name_at(&code, 0x1000, 100), "first");
		assert_string_equal(name_at(&code, 0x1000, 200), "");
		assert_string_equal(name_at(&code, 0x2000, 199), "");
		assert_string_equal(name_at(&code, 0x2000, 299), "first");
		assert_string_equal(name_at(&code, 0x2000, 300), "second");

		const struct jit_piece *moved =
			&code.pieces.items[jit_code_find(&code, 0x2000, 250) - 1];

		assert_null(jit_piece_line(moved, 0x2003));
		assert_int_equal(jit_piece_line(moved, 0x200b)->line, 10);
		assert_int_equal(jit_piece_line(moved, 0x200c)->line, 11);
		assert_string_equal(jit_piece_line(moved, 0x200c)->file, "a.js");
		jit_code_free(&code);
		text_free(&dump.bytes);
	}
}

TEST(v8s_biased_addresses_and_garbled_file_names_are_mended)
{
	const char files[][9] = { "\x84\x06\0\0\0\t~Y", "other.js", "ab\0\0\0\x01\0\0" };
	struct dump dump = begin_dump(false, 0xdeadbeef, 0);
	struct jit_code code = { 0 };

	put_record(&dump, DEBUG_INFO, 0, (uint64_t[]){ 0x1000, 3 }, 2, 3 * (16 + 9) + 5);
	for (uint32_t i = 0; i < COUNT_OF(files); i++) {
		put64(&dump, 0x1040 + 8 * i);
		put32(&dump, 10 + i);
		put32(&dump, 0);
		text_add_bytes(&dump.bytes, files[i], sizeof(files[i]));
	}
	text_add_bytes(&dump.bytes, "\0\0\0\0", 5);
	put_load(&dump, 1, 0x1000, 0x100, 1, "JS:*get f /my a.js:1:11");
	assert_int_equal(parse_dump(dump.bytes.chars, dump.bytes.length, &code).count, 0);
	for (uint32_t i = 0; i < COUNT_OF(files); i++) {
		const struct jit_line *line = jit_piece_line(code.pieces.items, 0x1000 + 8 * i);

		assert_int_equal(line->line, 10 + i);
		assert_string_equal(line->file, i == 1 ? "other.js" : "/my a.js");
	}
	jit_code_free(&code);
	text_free(&dump.bytes);
}

TEST(a_cut_dump_keeps_its_whole_records_and_says_so)
{
	struct dump dump = story(false, 0);
	size_t clean_cuts = 0;

	for (size_t size = 1; size < dump.bytes.length; size++) {
		struct jit_code code = { 0 };

		clean_cuts += !parse_dump(dump.bytes.chars, size, &code).count;
		if (size == dump.bytes.length - 1)
			assert_string_equal(name_at(&code, 0x2000, JIT_LATEST), "first");
		jit_code_free(&code);
	}
	assert_int_equal(clean_cuts, 5); /* after the header and each of four records */
	text_free(&dump.bytes);
}

TEST(a_damaged_dump_gives_only_pieces_that_can_be_found)
{
	for (uint64_t round = 0, seed = 1; round < 2000; round++) {
		struct dump dump = story(round % 2, 0);
		struct jit_code code = { 0 };

		if (round % 4 == 0)
			memcpy(dump.bytes.chars + 16, &(uint32_t){ 0xdeadbeef }, sizeof(uint32_t));
		for (int i = 0; i < 4; i++)
			dump.bytes.chars[random_below(&seed, dump.bytes.length)] =
				(char)random_next(&seed);
		parse_dump(dump.bytes.chars, dump.bytes.length, &code);
		vec_each(piece, &code.pieces)
			assert_true(jit_code_find(&code, piece->last, piece->time) >
				    piece - code.pieces.items);
		jit_code_free(&code);
		text_free(&dump.bytes);
	}
}

TEST(the_index_agrees_with_a_scan)
{
	for (uint64_t round = 0, seed = 2; round < 200; round++) {
		const uint64_t base = round % 2 ? UINT64_MAX - 299 : 0;
		struct jit_piece added[60];
		const uint32_t count = (uint32_t)random_below(&seed, COUNT_OF(added));
		struct jit_code code = { 0 };

		for (uint32_t i = 0; i < count; i++) {
			const uint64_t start = base + random_below(&seed, 300);

			added[i] = (struct jit_piece){
				start, jit_last_address(start, random_below(&seed, 80)),
				random_below(&seed, 20), .order = i
			};
			assert_true(jit_code_add(&code, added[i]));
		}
		jit_code_index(&code);
		for (uint64_t offset = 0; offset < 300; offset++) {
			const uint64_t address = base + offset, time = random_below(&seed, 22);
			const uint32_t found = jit_code_find(&code, address, time);
			const struct jit_piece *newest = NULL;

			for (const struct jit_piece *p = added; p < added + count; p++)
				if (p->start <= address && address <= p->last && p->time <= time &&
				    (!newest || p->time >= newest->time))
					newest = p;
			assert_int_equal(found ? code.pieces.items[found - 1].order + 1 : 0,
					 newest ? newest->order + 1 : 0);
		}
		jit_code_free(&code);
	}
}

/* Loads the story for a recording with one event, and checks the name at 0x2000 at `time`. */
static void check_clock(uint64_t dump_flags, struct perf_info info, bool is_monotonic,
			uint64_t time, const char *name, uint64_t warnings)
{
	AUTO_FREE char *path = xasprintf("%s/jit-XXXXXX", file_scratch_directory());
	AUTO_CLOSE const int fd = mkstemp(path);
	struct dump dump = story(false, dump_flags);
	struct diags diags = { 0 };

	vec_push(&info.events, { .attr = { .sample_type = SAMPLE_TIME,
					   .flags = is_monotonic ? ATTR_USE_CLOCKID : 0,
					   .clockid = CLOCK_MONOTONIC } });
	assert_true(file_write(fd, dump.bytes.chars, dump.bytes.length));

	struct jit *jit = jit_load(&(struct object_spec){ .jitdump_path = path },
				   &(struct symbol_options){ 0 }, &info, &diags);
	struct symbol_query query = { .offset = 0x2000,
				      .version = jit_code_version(jit, 0x2000, time) };

	unlink(path);
	jit_resolve(jit, &query);
	assert_int_equal(query.frame_count, 1);
	assert_string_equal(query.frames[0].function, name);
	assert_int_equal(diag_count(&diags, "jit_clock_mismatch"), warnings);
	jit_free(jit);
	diags_free(&diags);
	text_free(&dump.bytes);
	vec_free(&info.events);
}

TEST(times_are_used_only_on_a_comparable_clock)
{
	const struct perf_info plain = { 0 };
	const struct perf_info converting = { .time_conv = { .is_known = true,
							     .has_zero = true,
							     .shift = 3,
							     .mult = 4,
							     .zero = 5000 } };

	check_clock(0, plain, true, 250, "first", 0);
	check_clock(0, plain, false, 250, "second", 1);
	check_clock(1, converting, false, 5149, "first", 0);
	check_clock(1, converting, false, 5150, "second", 0);
	check_clock(1, converting, true, 5149, "second", 1);
	check_clock(1, plain, false, 250, "second", 1);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_map_reads_the_same_however_it_was_saved),
		cmocka_unit_test(a_bad_line_costs_only_itself),
		cmocka_unit_test(code_is_named_as_of_each_time_in_either_byte_order),
		cmocka_unit_test(v8s_biased_addresses_and_garbled_file_names_are_mended),
		cmocka_unit_test(a_cut_dump_keeps_its_whole_records_and_says_so),
		cmocka_unit_test(a_damaged_dump_gives_only_pieces_that_can_be_found),
		cmocka_unit_test(the_index_agrees_with_a_scan),
		cmocka_unit_test(times_are_used_only_on_a_comparable_clock),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
