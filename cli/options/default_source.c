#include "cli/options/default_source.h"

#include "base/file.h"
#include "cli/command.h"
#include "cli/output/message.h"
#include "cli/source.h"
#include "formats/db/database.h"
#include "formats/db/statement.h"
#include "formats/perf/read/reader.h"

#include <elf.h>
#include <fnmatch.h>
#include <unistd.h>

static char recording[] = "perf.data", database[] = "perf.db";

bool takes_source(const struct command *command)
{
	const char *first = command->operands + (command->operands[0] == '[');

	return strncmp(first, "SOURCE", strlen("SOURCE")) == 0;
}

static bool exists(const char *path)
{
	return access(path, F_OK) == 0;
}

/* A function may share its name with the program beside the recording. */
static bool is_program(const char *path)
{
	AUTO_CLOSE const int fd = file_open_regular(path);
	char magic[SELFMAG];

	return fd >= 0 && file_read(fd, magic, SELFMAG) == SELFMAG &&
	       memcmp(magic, ELFMAG, SELFMAG) == 0;
}

static bool lacks_source(const struct args *args)
{
	const int count = (int)args->operands.count;
	const char *first = args->operands.items[0];

	if (!count || count >= args->command->most_operands)
		return !count;
	/* A mistyped file name is no function or query. */
	if (strcmp(first, "-") == 0 ||
	    fnmatch("@(*.@(data|db)?(.+([a-z]))|?(.|..)/*)", first, FNM_EXTMATCH) == 0)
		return false;
	return !exists(first) || is_program(first);
}

/* By content: a copy or a restored file has a new time and the same recording. */
static bool is_database_current(void)
{
	AUTO(diags_free) struct diags diags = { 0 };
	struct perf_record record;
	struct error ignored;
	AUTO_DB_CLOSE sqlite3 *db = db_open(database, &ignored);
	struct perf_reader *reader = db ? perf_reader_open(recording, &diags, &ignored) : NULL;
	enum perf_next next = PERF_NEXT_RECORD;
	int64_t is_current = false;

	if (!reader)
		return false;
	while (next == PERF_NEXT_RECORD)
		next = perf_reader_next(reader, &record, &ignored);
	if (next == PERF_NEXT_END) {
		AUTO_FREE char *sql =
			db_format("SELECT min(uid = %Q) FROM recording", perf_reader_uid(reader));

		db_integer(db, sql, &is_current, &ignored);
	}
	perf_reader_close(reader);
	return is_current;
}

static bool asks_for_conversion(const struct args *args)
{
	for (const struct option_spec *option = conversion_options; option->name; option++)
		if (args_has(args, option->name) && strcmp(option->name, "jobs") != 0)
			return true;
	return args_has(args, "label");
}

static char *choose_source(const struct args *args)
{
	if (!exists(recording))
		return exists(database) ? database : NULL;
	if (!exists(database) || asks_for_conversion(args))
		return recording;
	if (is_database_current())
		return database;
	say_note("reading %s, since %s was not made from it alone", recording, database);
	return recording;
}

void default_source_add(struct args *args)
{
	char *source =
		takes_source(args->command) && lacks_source(args) ? choose_source(args) : NULL;

	if (!source)
		return;
	/* Two places: one for the source, and one for the NULL that follows the operands. */
	(void)vec_slot(&args->operands, args->operands.count + 1);
	args->operands.count--;
	memmove(args->operands.items + 1, args->operands.items,
		(args->operands.count - 1) * sizeof(*args->operands.items));
	args->operands.items[0] = source;
}
