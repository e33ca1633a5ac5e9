/* Pages written directly must hold what ordinary inserts would, and be sound to SQLite. */
#include "tests/support/test.h"

#include "base/text.h"
#include "formats/db/database.h"
#include "formats/db/pages.h"
#include "formats/db/statement.h"
#include "formats/db/tables.h"

#include <signal.h>
#include <string.h>
#include <sys/resource.h>

struct load {
	struct staged_file file;
	struct db_loader *loader;
	sqlite3 *db; /* once finished */
};

static struct error err;

static struct load *start(void)
{
	struct load *load = xcalloc(1, sizeof(*load));
	AUTO_FREE char *path = xasprintf("%s/loader.db", file_scratch_directory());

	assert_true(staged_file_open(&load->file, path, 0600, &err));
	load->loader = db_loader_open(&load->file, &err);
	assert_non_null(load->loader);
	return load;
}

static void assert_gives(sqlite3 *db, const char *sql, const char *expected)
{
	AUTO_FINALIZE sqlite3_stmt *query = db_prepare(db, sql, &err);

	assert_non_null(query);
	assert_true(db_next_row(query));
	assert_string_equal(db_column_text(query, 0), expected);
}

static void finish(struct load *load)
{
	assert_true(db_loader_finish(load->loader, &err));
	load->db = db_open(load->file.temporary_path, &err);
	assert_non_null(load->db);
	assert_gives(load->db, "PRAGMA integrity_check", "ok");
}

static void end_bulk_and_finish(struct load *load)
{
	assert_true(db_loader_end_bulk(load->loader, &err));
	finish(load);
}

static void discard(struct load *load)
{
	sqlite3_close(load->db);
	db_loader_close(load->loader);
	staged_file_discard(&load->file);
	free(load);
}

static void assert_same_rows(sqlite3 *a, sqlite3 *b, const char *table)
{
	AUTO_FREE char *sql = xasprintf("SELECT * FROM %s", table);
	AUTO_FINALIZE sqlite3_stmt *left = db_prepare(a, sql, &err);
	AUTO_FINALIZE sqlite3_stmt *right = db_prepare(b, sql, &err);

	while (db_next_row(left)) {
		assert_true(db_next_row(right));
		for (int i = 0; i < sqlite3_column_count(left); i++) {
			assert_int_equal(sqlite3_column_type(left, i),
					 sqlite3_column_type(right, i));
			assert_int_equal(sqlite3_column_int64(left, i),
					 sqlite3_column_int64(right, i));
		}
	}
	assert_true(db_ended_well(left, &err));
	assert_false(db_next_row(right));
}

/* Of any width, and often right at the edge of one. */
static int64_t random_integer(uint64_t *seed)
{
	const unsigned shift = (unsigned)random_below(seed, 64);
	const uint64_t size = random_below(seed, 2) ? BIT(shift) - random_below(seed, 2)
						    : random_next(seed) >> shift;

	return (int64_t)(random_below(seed, 2) ? size : ~size);
}

struct shape {
	unsigned table;
	const char *name;
	uint32_t columns, required; /* after the key; none past `required` is NOT NULL */
};

static void measure_shapes(struct shape *shapes, size_t count)
{
	struct load *load = start();
	sqlite3_stmt *row = db_prepare(
		db_loader_connection(load->loader),
		"SELECT max(cid), max(cid * \"notnull\") FROM pragma_table_info(?)", &err);

	for (size_t i = 0; i < count; i++) {
		sqlite3_bind_text(row, 1, shapes[i].name, -1, SQLITE_STATIC);
		assert_true(db_next_row(row));
		shapes[i].columns = (uint32_t)sqlite3_column_int(row, 0);
		shapes[i].required = (uint32_t)sqlite3_column_int(row, 1);
		sqlite3_reset(row);
	}
	sqlite3_finalize(row);
	discard(load);
}

static void add_random_row(uint64_t *seed, const struct shape *shape, uint64_t id,
			   struct load *direct, struct load *ordinary)
{
	const uint64_t style = random_below(seed, 4);
	const uint64_t given =
		shape->required + random_below(seed, shape->columns - shape->required + 1);
	struct db_value values[DB_ROW_MOST_COLUMNS + 1] = { DB_INT(id) };
	struct db_row row = { .count = (uint32_t)given };

	for (uint32_t i = 0; i < given; i++) {
		const bool is_known = i < shape->required || style < 2 || random_below(seed, 3);
		const int64_t value = style ? random_integer(seed) : (int64_t)random_next(seed);

		row.nulls |= (uint32_t)!is_known << i;
		row.values[i] = value;
		values[i + 1] = DB_INT_IF(is_known, value);
	}
	db_append_row(direct->loader, shape->table, id, &row);
	db_insert_values(ordinary->loader, shape->name, values, shape->columns + 1);
}

TEST(interleaved_rows_equal_ordinary_inserts)
{
	struct shape shapes[] = {
		{ BULK_READING, .name = "_reading" },
		{ BULK_DETAIL, .name = "_detail" },
		{ BULK_REGISTER, .name = "_register" },
	};

	measure_shapes(shapes, COUNT_OF(shapes));
	for (uint64_t round = 0; round < 15; round++) {
		struct load *direct = start(), *ordinary = start();
		uint64_t seed = round, id = 0;

		assert_true(db_loader_end_bulk(ordinary->loader, &err));
		for (uint64_t left = BIT(round) - 1; left; left--) {
			id += 1 + random_below(&seed, BIT(3 * round));
			add_random_row(&seed, &shapes[random_below(&seed, COUNT_OF(shapes))], id,
				       direct, ordinary);
		}
		end_bulk_and_finish(direct);
		finish(ordinary);
		for (size_t i = 0; i < COUNT_OF(shapes); i++)
			assert_same_rows(direct->db, ordinary->db, shapes[i].name);
		discard(direct);
		discard(ordinary);
	}
}

TEST(the_smallest_rows_fill_a_page)
{
	struct load *load = start();

	for (uint64_t id = 1; id <= 10000; id++)
		db_append(load->loader, _detail, .sample_id = DB_INT(id));
	end_bulk_and_finish(load);
	assert_gives(load->db, "SELECT count(*) || ' ' || count(addr) FROM _detail", "10000 0");
	discard(load);
}

/* Row i holds size_of(i) bytes from offset i % 256 of a random pool. Each is found by its key. */
static void check_blobs(uint64_t count, size_t (*size_of)(uint64_t id))
{
	static uint8_t pool[6 * DB_PAGE_SIZE];
	struct load *load = start();
	uint64_t seed = count;

	for (size_t i = 0; i < sizeof(pool); i++)
		pool[i] = (uint8_t)random_next(&seed);
	for (uint64_t id = 1; id <= count; id++)
		db_append_blob(load->loader, BULK_RAW, id, pool + id % 256, size_of(id));
	assert_true(db_loader_end_bulk(load->loader, &err));
	db_insert(load->loader, _file, .id = DB_INT(1), .path = DB_BYTES("after the bulk"));
	finish(load);
	sqlite3_stmt *find =
		db_prepare(load->db, "SELECT bytes FROM _raw WHERE sample_id = ?", &err);

	for (uint64_t id = 1; id <= count; id++) {
		sqlite3_bind_int64(find, 1, (int64_t)id);
		assert_true(db_next_row(find));
		assert_int_equal(sqlite3_column_type(find, 0), SQLITE_BLOB);
		assert_int_equal(sqlite3_column_bytes(find, 0), size_of(id));
		assert_true(!size_of(id) ||
			    !memcmp(sqlite3_column_blob(find, 0), pool + id % 256, size_of(id)));
		sqlite3_reset(find);
	}
	sqlite3_finalize(find);
	discard(load);
}

static size_t near_a_multiple_of_the_page(uint64_t id)
{
	const size_t multiple = id / 80 * DB_PAGE_SIZE;

	return multiple ? multiple - 70 + id % 80 : id - 1;
}

static size_t any_size(uint64_t id)
{
	return random_below(&id, 5 * DB_PAGE_SIZE);
}

static size_t one_to_a_leaf(uint64_t id __attribute__((unused)))
{
	return DB_PAGE_SIZE / 2;
}

TEST(blobs_overflow_at_every_boundary)
{
	check_blobs(399, near_a_multiple_of_the_page);
	check_blobs(300, any_size);
}

/* An interior page takes 1169 children, so these have two levels, then just three. */
TEST(trees_gain_a_level)
{
	check_blobs(2, one_to_a_leaf);
	check_blobs(1169, one_to_a_leaf);
	check_blobs(1170, one_to_a_leaf);
}

static size_t four_pages(uint64_t id __attribute__((unused)))
{
	return 4 * DB_PAGE_SIZE;
}

TEST(leaves_and_overflow_chains_step_over_the_lock_page)
{
	check_blobs(66000, one_to_a_leaf);
	check_blobs(17000, four_pages);
}

TEST(payloads_and_small_rows_follow_the_bulk)
{
	struct load *load = start();
	AUTO(text_free) struct text json = { 0 };

	for (uint64_t id = 1; id <= 30000; id++) {
		text_clear(&json);
		text_printf(&json, "{\"n\":%100d}", (int)id);
		db_append_payload(load->loader, id, json.chars, json.length);
		db_append(load->loader, _detail, .sample_id = DB_INT(id), .addr = DB_INT(2));
	}
	assert_true(db_loader_end_bulk(load->loader, &err));
	db_insert(load->loader, _metadata, .recording_id = DB_INT(1), .key = DB_BYTES("a\\\xff\n"),
		  .value = DB_TEXT("b\\"));
	db_insert(load->loader, _metadata, .recording_id = DB_INT(2), .key = DB_BYTES(""),
		  .value = DB_BYTES(NULL));
	assert_gives(db_loader_connection(load->loader), "SELECT sum(addr) FROM _detail", "60000");
	finish(load);
	assert_gives(load->db, "SELECT sum(json_extract(fields, '$.n') = sample_id) FROM _payload",
		     "30000");
	assert_gives(load->db, "SELECT group_concat(quote(key) || quote(value)) FROM metadata",
		     "'a\\\\\\xff\\x0a''b\\',''NULL");
	discard(load);
}

TEST(an_unfinished_file_is_no_database)
{
	struct load *load = start();

	assert_null(db_open(load->file.temporary_path, &err));
	assert_true(db_loader_end_bulk(load->loader, &err));
	db_insert(load->loader, _file, .id = DB_INT(1), .path = DB_BYTES(NULL));
	assert_false(db_loader_finish(load->loader, &err));
	assert_non_null(strstr(err.message, "_file.path"));
	assert_null(db_open(load->file.temporary_path, &err));
	assert_non_null(strstr(err.message, "not a pconv database"));
	discard(load);
}

TEST(a_failed_write_is_kept_and_named)
{
	static const uint8_t bytes[DB_PAGE_SIZE];
	struct load *load = start();
	struct rlimit usual;

	signal(SIGXFSZ, SIG_IGN);
	getrlimit(RLIMIT_FSIZE, &usual);
	setrlimit(RLIMIT_FSIZE, &(struct rlimit){ MIB(1), usual.rlim_max });
	for (uint64_t id = 1; id <= 100; id++)
		db_append_blob(load->loader, BULK_RAW, id, bytes, sizeof(bytes));
	setrlimit(RLIMIT_FSIZE, &usual);
	assert_false(db_loader_is_sound(load->loader, &err));
	assert_false(db_loader_end_bulk(load->loader, &err));
	assert_false(db_loader_finish(load->loader, &err));
	assert_non_null(strstr(err.message, "loader.db: File too large"));
	assert_null(db_open(load->file.temporary_path, &err));
	discard(load);
}

int main(int argc, char **argv)
{
	const struct CMUnitTest quick[] = {
		cmocka_unit_test(interleaved_rows_equal_ordinary_inserts),
		cmocka_unit_test(the_smallest_rows_fill_a_page),
		cmocka_unit_test(blobs_overflow_at_every_boundary),
		cmocka_unit_test(trees_gain_a_level),
		cmocka_unit_test(payloads_and_small_rows_follow_the_bulk),
		cmocka_unit_test(an_unfinished_file_is_no_database),
		cmocka_unit_test(a_failed_write_is_kept_and_named),
	};
	const struct CMUnitTest big[] = {
		cmocka_unit_test(leaves_and_overflow_chains_step_over_the_lock_page),
	};

	if (argc > 1 && strcmp(argv[1], "--big") == 0)
		return cmocka_run_group_tests(big, NULL, NULL);
	return cmocka_run_group_tests(quick, NULL, NULL);
}
