/* A report learns, for each recording, that an older release did not store what it needs. */
#include "tests/support/test.h"

#include "formats/db/database.h"
#include "formats/db/statement.h"

#include <string.h>

TEST(only_the_older_recording_lacks_a_fact)
{
	struct error err;
	AUTO_DB_CLOSE sqlite3 *db = db_open_scratch(&err);

	assert_true(db_create_schema(db, &err));
	assert_true(db_run(
		db,
		"INSERT INTO _recording (id, uid, path, is_complete, converter, "
		"sample_lo, sample_hi) "
		"VALUES (1, 'a', 'old.data', 1, '', 1, 0), (2, 'b', 'new.data', 1, '', 1, 0);"
		"INSERT INTO _absent_fact VALUES (1, '_trial')",
		&err));
	assert_true(db_require_fact(db, "trial", 2, &err));
	assert_true(db_require_fact(db, "sample", 0, &err));
	assert_false(db_require_fact(db, "trial", 1, &err));
	assert_false(db_require_fact(db, "trial", 0, &err));
	assert_non_null(strstr(err.message, "old.data: "));
	assert_non_null(strstr(err.message, "convert it again"));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(only_the_older_recording_lacks_a_fact),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
