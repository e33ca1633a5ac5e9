#include "cli/destination.h"

#include "analyze/checks/check.h"
#include "cli/output/message.h"
#include "formats/db/database.h"
#include "formats/db/statement.h"

#include <errno.h>
#include <libgen.h>
#include <strings.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
	OWNER_ACCESS = S_IRUSR | S_IWUSR,
	OTHERS_ACCESS = S_IRGRP | S_IWGRP | S_IROTH | S_IWOTH,
};

static size_t without_ending(const char *name, size_t length, const char *ending)
{
	const size_t size = strlen(ending);

	return length > size && strncasecmp(name + length - size, ending, size) == 0 ? length - size
										     : length;
}

/* A stream, or a file that is known only by its descriptor. /dev/shm holds ordinary files. */
static bool is_nameless(const char *input)
{
	struct stat status;

	return strcmp(input, "-") == 0 || strcmp(input, "/dev/stdin") == 0 ||
	       strncmp(input, "/dev/fd/", strlen("/dev/fd/")) == 0 ||
	       (stat(input, &status) == 0 && !S_ISREG(status.st_mode) && !S_ISDIR(status.st_mode));
}

char *destination_for(const char *input)
{
	static const char *const endings[] = { "/", ".gz", ".xz", ".zst", ".zstd", ".data" };
	size_t length = strlen(input);

	if (is_nameless(input))
		return xstrdup("perf.db");
	for (size_t i = 0; i < COUNT_OF(endings); i++)
		length = without_ending(input, length, endings[i]);
	return xasprintf("%.*s.db", (int)length, input);
}

static bool stat_input(const char *input, struct stat *status)
{
	return (strcmp(input, "-") == 0 ? fstat(STDIN_FILENO, status) : stat(input, status)) == 0;
}

static bool stat_directory_of(const char *path, struct stat *status)
{
	AUTO_FREE char *copy = xstrdup(path);

	return stat(dirname(copy), status) == 0;
}

static bool is_same_file(const struct stat *a, const struct stat *b)
{
	return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

bool destination_is_input(const char *path, const char *input)
{
	struct stat source, target;

	if (!stat_input(input, &source))
		return false;
	if (stat(path, &target) == 0 && is_same_file(&source, &target))
		return true;
	/* Any data.* in a --threads directory is part of the recording. */
	return strncmp(strrchr(path, '/') ? strrchr(path, '/') + 1 : path, "data",
		       strlen("data")) == 0 &&
	       stat_directory_of(path, &target) && is_same_file(&source, &target);
}

static bool is_recording(const char *path)
{
	struct diags diags = { 0 };
	struct error ignored;
	struct perf_reader *reader = perf_reader_open(path, &diags, &ignored);

	if (reader)
		perf_reader_close(reader);
	diags_free(&diags);
	return reader != NULL;
}

bool destination_check(const char *path, enum landing landing, char *const *inputs, size_t count,
		       struct error *err)
{
	struct stat status;

	if (strcmp(path, "-") == 0 || !*path)
		return fail(err, "a database needs a file name, not '%s'", path);
	for (size_t i = 0; i < count; i++)
		if (destination_is_input(path, inputs[i]))
			return fail(err,
				    "%s is an input, and is never overwritten; choose another -o",
				    path);
	if (stat(path, &status) != 0)
		return errno == ENOENT || fail_errno(err, "cannot write %s", path);
	if (!S_ISREG(status.st_mode))
		return fail(err, "%s is not a regular file; give -o the name of a database", path);
	if (landing == LAND_NEW)
		return fail(err,
			    "%s exists; use --force to replace it, --append to add to it, or "
			    "another -o",
			    path);
	if (landing == LAND_APPEND)
		return db_can_append(path, err);
	if (is_recording(path))
		return fail(err, "%s is a recording, and is never overwritten; choose another -o",
			    path);
	if (!db_is_sqlite_file(path))
		return true;
	if (!db_is_ours(path, err))
		return fail_in(err, "--force replaces only a database that this pconv can read");
	AUTO_DB_CLOSE sqlite3 *lock = NULL;

	return db_lock_out_writers(path, &lock, err);
}

static mode_t mode_within(const struct stat *source, gid_t group)
{
	mode_t mode = source->st_mode & OTHERS_ACCESS;

	/* Another group's members may be anyone, and the recording's group become "others". */
	if (group != source->st_gid && !(mode & S_IRGRP && mode & S_IROTH))
		mode = 0;
	return mode;
}

static mode_t mode_for_group(const char *input, gid_t group)
{
	struct stat source;

	if (!stat_input(input, &source) || !(S_ISREG(source.st_mode) || S_ISDIR(source.st_mode)))
		return OWNER_ACCESS;
	mode_t mode = mode_within(&source, group);

	if (S_ISDIR(source.st_mode)) {
		AUTO_FREE char *header = xasprintf("%s/data", input);

		mode &= stat(header, &source) == 0 ? mode_within(&source, group) : 0;
	}
	/* Whoever may read may also write, if the umask says so. */
	return OWNER_ACCESS | (mode & S_IRGRP ? S_IRGRP | S_IWGRP : 0) |
	       (mode & S_IROTH ? S_IROTH | S_IWOTH : 0);
}

mode_t destination_mode(const char *path, const char *input)
{
	struct stat directory;
	const bool inherits_group =
		stat_directory_of(path, &directory) && directory.st_mode & S_ISGID;

	return mode_for_group(input, inherits_group ? directory.st_gid : getegid());
}

/* Before the recordings go in, so that they are never exposed. */
static bool narrow_mode(const char *path, const struct conversion *conversions, size_t count,
			mode_t *narrowed_to, struct error *err)
{
	struct stat status;

	if (stat(path, &status) != 0)
		return fail_errno(err, "cannot write %s", path);
	mode_t mode = status.st_mode & ACCESSPERMS;

	for (size_t i = 0; i < count; i++)
		mode &= mode_for_group(conversions[i].input, status.st_gid) | S_IRWXU;
	if (mode == (status.st_mode & ACCESSPERMS))
		return true;
	*narrowed_to = mode;
	return chmod(path, mode) == 0 ||
	       fail_errno(err,
			  "%s is more widely readable than the recording, and cannot be changed",
			  path);
}

static bool append(const char *path, const struct conversion *conversions, size_t count,
		   bool *is_new, mode_t *narrowed_to, struct error *err)
{
	AUTO_FREE const char **parts = xcalloc(count, sizeof(*parts));

	for (size_t i = 0; i < count; i++)
		parts[i] = conversions[i].file.temporary_path;
	return !count ||
	       (narrow_mode(path, conversions, count, narrowed_to, err) &&
		db_append_recordings(path, parts, count, checks_for_database(), is_new, err));
}

static bool append_to_existing(const char *path, const struct conversion *conversions, size_t count,
			       bool *is_new, struct error *err)
{
	mode_t narrowed_to = 0;
	const bool has_landed = append(path, conversions, count, is_new, &narrowed_to, err);

	if (narrowed_to)
		say_note("%s now has mode %04o, so that it is no more readable than the recording",
			 path, narrowed_to);
	return has_landed;
}

/* SQLite would play a journal that a deleted or replaced database left into the new one. */
static void remove_journals(const char *path, bool was_replaced)
{
	static const char *const endings[] = { "-journal", "-wal", "-shm" };

	for (size_t i = 0; i < COUNT_OF(endings); i++) {
		AUTO_FREE char *journal = xasprintf("%s%s", path, endings[i]);

		/* In this order, or it could be the journal of a database made meanwhile. */
		if (access(journal, F_OK) == 0 && (was_replaced || access(path, F_OK) != 0))
			unlink(journal);
	}
}

static bool stage_copy(struct staged_file *copy, const struct conversion *conversion,
		       struct error *err)
{
	if (!staged_file_open(copy, conversion->beside, conversion->mode, err))
		return false;
	AUTO_CLOSE const int original = file_open_regular(conversion->file.temporary_path);
	ssize_t sent = original < 0 ? -1 : 1;

	while (sent > 0)
		sent = sendfile(copy->fd, original, NULL, MIB(64));
	return (sent == 0 || fail_errno(err, "cannot write %s", copy->path)) &&
	       staged_file_close(copy, err);
}

static bool replace(struct staged_file *file, struct error *err)
{
	AUTO_DB_CLOSE sqlite3 *lock = NULL;

	if (!db_lock_out_writers(file->path, &lock, err) || !staged_file_commit(file, true, err))
		return false;
	remove_journals(file->path, true);
	return true;
}

bool destination_land(const char *path, enum landing landing, struct conversion *conversions,
		      size_t count, bool *is_new, struct error *err)
{
	AUTO(staged_file_discard) struct staged_file copy = { 0 };
	/* The parts must stay apart, to be appended if another process makes the database first. */
	const bool needs_copy = landing == LAND_APPEND && count > 1;
	struct staged_file *whole = needs_copy ? &copy : &conversions->file;
	mode_t narrowed_to;

	if (landing == LAND_APPEND && access(path, F_OK) == 0)
		return append_to_existing(path, conversions, count, is_new, err);
	is_new[0] = true;
	if ((needs_copy && !stage_copy(&copy, conversions, err)) ||
	    !append(whole->temporary_path, conversions + 1, count - 1, is_new + 1, &narrowed_to,
		    err))
		return false;
	remove_journals(path, false);
	if (landing == LAND_REPLACE)
		return replace(whole, err);
	if (staged_file_commit(whole, false, err))
		return true;
	if (errno != EEXIST)
		return false;
	if (landing == LAND_APPEND)
		return append_to_existing(path, conversions, count, is_new, err);
	return fail(err, "another process made %s meanwhile; try again with --append or --force",
		    path);
}
