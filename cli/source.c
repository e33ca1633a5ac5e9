#include "cli/source.h"

#include "analyze/checks/check.h"
#include "base/text.h"
#include "cli/conversion.h"
#include "cli/output/message.h"
#include "formats/db/database.h"
#include "formats/db/growth.h"
#include "formats/db/statement.h"

#include <sys/stat.h>

static sqlite3 *convert_and_open(const struct settings *settings, const char *path,
				 struct error *err)
{
	AUTO_FREE char *scratch = xasprintf("%s/a scratch database", file_scratch_directory());
	AUTO(conversion_free)
	struct conversion conversion = { .input = path,
					 .beside = scratch,
					 .mode = S_IRUSR | S_IWUSR };

	if (!conversions_run(&conversion, 1, settings, err))
		return NULL;
	conversion_say_warnings(&conversion);
	/* The file loses its name on return, and lives as long as the connection. */
	return db_open(conversion.file.temporary_path, err);
}

static sqlite3 *open_database(const char *path, struct error *err)
{
	sqlite3 *db = db_open(path, err);
	const char *altered = NULL;

	if (db && !db_stand_in(db, checks_for_database(), &altered, err)) {
		sqlite3_close(db);
		error_add_context(err, "%s", path);
		return NULL;
	}
	if (altered)
		say_warning("%s: its view '%s' is missing or altered, so this pconv uses its own "
			    "views",
			    path, altered);
	return db;
}

/* A database holds names already, so what says how to find them comes too late. */
static void warn_of_unused_options(const struct args *args, sqlite3 *db, const char *path)
{
	AUTO(text_free) struct text names = { 0 };
	AUTO(text_free) struct text words = { 0 };
	struct error ignored;

	for (const struct option_spec *option = conversion_options; option->name; option++) {
		if (!args_has(args, option->name) || strcmp(option->name, "jobs") == 0)
			continue;
		text_printf(&names, "%s--%s", names.length ? ", " : "", option->name);
		for (const struct given_option *use = NULL;
		     (use = args_next(args, option->name, use));)
			text_printf(&words, " --%s%s%s", option->name, use->value ? " " : "",
				    use->value ?: "");
	}
	if (!names.length)
		return;
	AUTO_FINALIZE sqlite3_stmt *inputs =
		db_prepare(db, "SELECT group_concat(path, ' ') FROM recording", &ignored);

	say_warning("%s: ignoring %s, since a database was given its names when it was converted; "
		    "convert again, as in 'pconv convert %s -o %s --force%s'",
		    path, names.chars,
		    inputs && db_next_row(inputs) ? db_column_text(inputs, 0) : "RECORDING", path,
		    words.chars);
}

bool source_is_database(const char *path)
{
	return strcmp(path, "-") != 0 && db_is_sqlite_file(path);
}

sqlite3 *source_open(const struct args *args, const char *path, struct error *err)
{
	AUTO(settings_free) struct settings settings;

	if (!settings_parse(&settings, args, err))
		return NULL;
	if (!source_is_database(path))
		return convert_and_open(&settings, path, err);
	sqlite3 *db = open_database(path, err);

	if (db)
		warn_of_unused_options(args, db, path);
	return db;
}
