#include "cli/reports/source_lines.h"

#include "base/file.h"
#include "formats/db/statement.h"

#include <ctype.h>
#include <sys/stat.h>

enum {
	LARGEST_SOURCE = MIB(64),
	LONGEST_LINE = 300, /* minified code has far longer ones */
};

const struct option_spec source_dir_options[] = {
	{ "source-dir", 0, "DIR", "look for source files here first; repeatable" },
	{ 0 },
};

struct source_file {
	struct text name; /* as the database has it */
	char *bytes;	  /* NULL if it was not found */
	const char *at, *end;
	int64_t line; /* the one that starts at `at` */
	time_t written_at;
};

static void source_file_free(struct source_file *file)
{
	text_free(&file->name);
	free(file->bytes);
}

/* In each directory, the longest end of the path that is there. */
static int open_source(const struct args *args, const char *path)
{
	for (const struct given_option *use = NULL; (use = args_next(args, "source-dir", use));) {
		for (const char *tail = path; tail; tail = *tail ? strchr(tail + 1, '/') : NULL) {
			AUTO_FREE char *guess = xasprintf("%s/%s", use->value, tail);
			const int fd = file_open_regular(guess);

			if (fd >= 0)
				return fd;
		}
	}
	return file_open_regular(path);
}

static void read_source(struct source_file *file, const struct args *args, const char *name)
{
	AUTO(text_free) struct text path = { 0 };
	struct stat status;

	source_file_free(file);
	*file = (struct source_file){ .line = 1 };
	text_add(&file->name, name);
	text_add_unescaped(&path, name);
	AUTO_CLOSE const int fd = open_source(args, text_chars(&path));

	if (fd < 0 || fstat(fd, &status) != 0 || status.st_size > LARGEST_SOURCE)
		return;
	file->bytes = xmalloc((size_t)status.st_size + 1);
	const ssize_t size = file_read(fd, file->bytes, (size_t)status.st_size);

	file->at = file->bytes;
	file->end = file->bytes + MAX(size, 0);
	file->written_at = status.st_mtime;
}

/* Without its indentation, and with spaces for tabs. Lines must be asked for in order. */
static bool take_line(struct source_file *file, int64_t line, struct text *out)
{
	static const char byte_order_mark[] = "\xef\xbb\xbf";
	char plain[LONGEST_LINE];
	size_t size = 0;

	for (; file->line < line && file->at < file->end; file->at++)
		file->line += *file->at == '\n';
	if (file->line != line || file->at == file->end)
		return false;
	for (const char *at = file->at; at < file->end && *at != '\n' && size < LONGEST_LINE;
	     at++) {
		if (size || !isspace((unsigned char)*at))
			plain[size++] = isspace((unsigned char)*at) ? ' ' : *at;
		if (size == strlen(byte_order_mark) && memcmp(plain, byte_order_mark, size) == 0)
			size = 0;
	}
	while (size && plain[size - 1] == ' ')
		size--;
	text_clear(out);
	text_add_printable(out, plain, size);
	return true;
}

static bool is_older(const char *path, time_t time)
{
	struct stat status;

	return stat(path, &status) == 0 && status.st_mtime < time;
}

static bool check_directories(const struct args *args, struct error *err)
{
	struct stat status;

	for (const struct given_option *use = NULL; (use = args_next(args, "source-dir", use));)
		if (stat(use->value, &status) != 0 || !S_ISDIR(status.st_mode))
			return fail(err, "--source-dir takes a directory, and %s is not one",
				    use->value);
	return true;
}

static void say_what_changed(const struct text *first, size_t count)
{
	if (count == 1)
		say_warning("%s is newer than its binary or the recording, so the text shown for "
			    "its lines may be wrong",
			    first->chars);
	else if (count)
		say_warning("%zu source files, such as %s, are newer than their binaries or the "
			    "recording, so the text shown for their lines may be wrong",
			    count, first->chars);
}

bool source_lines_load(struct report *report, const struct args *args, const char *wanted_sql,
		       struct error *err)
{
	AUTO_FREE char *sql = xasprintf(
		"WITH wanted (file, line, dso_id) AS (%s) "
		"SELECT file, line, (SELECT source FROM dso WHERE id = dso_id) FROM wanted "
		"WHERE file IS NOT NULL AND line > 0 GROUP BY file, line ORDER BY file, line",
		wanted_sql);

	if (!check_directories(args, err) ||
	    !db_run(report->db,
		    "CREATE TEMP TABLE source_line (file TEXT, line INTEGER, source TEXT, "
		    "PRIMARY KEY (file, line))",
		    err))
		return false;
	AUTO_FINALIZE sqlite3_stmt *wanted = selection_prepare(&report->selection, sql, err);
	AUTO_FINALIZE sqlite3_stmt *insert =
		wanted ? db_prepare_insert(report->db, "source_line", 3, err) : NULL;
	AUTO(source_file_free) struct source_file file = { 0 };
	AUTO(text_free) struct text text = { 0 };
	AUTO(text_free) struct text first_changed = { 0 };
	size_t changed = 0;

	if (!insert)
		return false;
	while (db_next_row(wanted)) {
		const char *name = db_column_text(wanted, 0);

		if (strcmp(name, text_chars(&file.name)) != 0) {
			read_source(&file, args, name);
			if ((is_older(report->source, file.written_at) ||
			     is_older(db_column_text(wanted, 2), file.written_at)) &&
			    file.bytes && !changed++)
				text_add(&first_changed, name);
		}
		if (!take_line(&file, sqlite3_column_int64(wanted, 1), &text))
			continue;
		sqlite3_bind_value(insert, 1, sqlite3_column_value(wanted, 0));
		sqlite3_bind_value(insert, 2, sqlite3_column_value(wanted, 1));
		sqlite3_bind_text(insert, 3, text_chars(&text), -1, SQLITE_STATIC);
		if (!db_step_once(insert, err))
			return false;
	}
	say_what_changed(&first_changed, changed);
	return db_ended_well(wanted, err);
}
