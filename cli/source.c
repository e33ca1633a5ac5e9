#include "cli/source.h"

#include "analyze/checks/check.h"
#include "base/text.h"
#include "cli/conversion.h"
#include "cli/output/message.h"
#include "formats/db/database.h"
#include "formats/db/growth.h"
#include "formats/db/statement.h"

static bool convert_and_open(const struct settings *settings, const char *path, sqlite3 **dbs,
			     size_t count, struct error *err)
{
	AUTO(conversion_free) struct conversion conversion = { .input = path };

	if (!conversions_run(&conversion, 1, settings, err))
		return false;
	conversion_say_warnings(&conversion);
	/* The file loses its name on return, and lives as long as a connection. */
	for (size_t i = 0; i < count; i++) {
		dbs[i] = db_open(conversion.file.temporary_path, err);
		if (!dbs[i])
			return false;
	}
	return true;
}

static sqlite3 *open_database(const char *path, bool is_first, struct error *err)
{
	sqlite3 *db = db_open(path, err);
	const char *altered = NULL;

	if (db && !db_stand_in(db, checks_for_database(), &altered, err)) {
		sqlite3_close(db);
		error_add_context(err, "%s", path);
		return NULL;
	}
	if (altered && is_first)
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
		const struct given_option *given = args_next(args, option->name, NULL);

		/* A command may have an option of its own by that name. */
		if (!given || given->spec != option || strcmp(option->name, "jobs") == 0)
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

bool source_open_each(const struct args *args, const char *path, sqlite3 **dbs, size_t most,
		      struct error *err)
{
	AUTO(settings_free) struct settings settings;

	if (!settings_parse(&settings, args, err))
		return false;
	const size_t count = MIN(most, settings.jobs);

	if (!source_is_database(path))
		return convert_and_open(&settings, path, dbs, count, err);
	for (size_t i = 0; i < count; i++) {
		dbs[i] = open_database(path, i == 0, err);
		if (!dbs[i])
			return false;
	}
	warn_of_unused_options(args, dbs[0], path);
	return true;
}

sqlite3 *source_open(const struct args *args, const char *path, struct error *err)
{
	sqlite3 *db = NULL;

	return source_open_each(args, path, &db, 1, err) ? db : NULL;
}
