#include "decode/symbols/archive.h"
#include "base/file_copy.h"
#include "cli/command.h"
#include "cli/conversion.h"
#include "cli/output/message.h"
#include "cli/source.h"
#include "formats/perf/read/directory.h"
#include "record/machine/system.h"

#include <fcntl.h>
#include <inttypes.h>
#include <sys/stat.h>
#include <unistd.h>

static bool check_directory(const char *directory, struct error *err)
{
	struct stat status;

	if (!directory || !*directory)
		return fail(err, "archive needs -o DIR, a directory to make");

	AUTO(name_list_free) struct name_list entries = system_list("%s", directory);

	return stat(directory, &status) != 0 || (S_ISDIR(status.st_mode) && !entries.count) ||
	       fail(err, "%s exists; give -o a new or empty directory", directory);
}

static bool copy_in(const char *source, const char *directory, const char *name, struct error *err)
{
	AUTO_CLOSE const int fd =
		strcmp(source, "-") == 0 ? dup(STDIN_FILENO) : open(source, O_RDONLY | O_CLOEXEC);
	AUTO_FREE char *path = xasprintf("%s/%s", directory, name);

	return fd >= 0 ? file_copy(fd, path, err) : fail_errno(err, "cannot read %s", source);
}

/* The header goes last, so that an archive which was cut short is no recording. */
static bool copy_recording(const char *input, const char *directory, struct error *err)
{
	AUTO_FREE char *header = directory_find_header(input) ?: xstrdup(input);
	AUTO(directory_free) struct directory parts = { 0 };

	if (!directory_list(&parts, header, err))
		return false;
	vec_each(part, &parts.files) {
		AUTO_FREE char *source = xasprintf("%s/%s", parts.path, part->name);

		if (!copy_in(source, directory, part->name, err))
			return false;
	}
	return copy_in(header, directory, "data", err);
}

/* A conversion finds the files, just as it would to name the samples. */
static bool gather_files(const char *input, struct settings *settings, struct archive *archive,
			 struct error *err)
{
	AUTO(conversion_free) struct conversion conversion = { .input = input };

	settings->symbols.archive = archive;
	if (!conversions_run(&conversion, 1, settings, err))
		return false;
	conversion_say_warnings(&conversion);
	vec_each(object, &conversion.summary.unnamed)
		say_warning("%.0f%% will stay unnamed in %s%s%s", object->percent, object->name,
			    *object->reason ? ": " : "", object->reason);
	if (archive->has_failed)
		*err = archive->err;
	return !archive->has_failed;
}

static bool fill(const char *input, struct settings *settings, struct archive *archive,
		 struct error *err)
{
	const char *directory = archive->directory;
	struct stat status = { .st_mode = S_IFIFO };

	if (strcmp(input, "-") != 0 && stat(input, &status) != 0)
		return fail_errno(err, "%s", input);
	if (S_ISFIFO(status.st_mode)) /* it can be read only once */
		return copy_in(input, directory, "data", err) &&
		       gather_files(directory, settings, archive, err);
	if (!gather_files(input, settings, archive, err) || !copy_recording(input, directory, err))
		return false;
	/* A binary without a build id is refused if it is newer than the recording. */
	utimensat(AT_FDCWD, directory, (struct timespec[]){ status.st_atim, status.st_mtim }, 0);
	return true;
}

static int run(const struct args *args)
{
	AUTO(settings_free) struct settings settings;
	struct archive archive = { .directory = args_text(args, "output") };
	const char *input = args->operands.items[0];
	struct error err;

	if (!settings_parse(&settings, args, &err) || !check_directory(archive.directory, &err) ||
	    !fill(input, &settings, &archive, &err))
		return say_failure(&err);
	say("%s -> %s: the recording and %" PRIu32 " file%s for its names", input,
	    archive.directory, archive.files, archive.files == 1 ? "" : "s");
	return EXIT_DONE;
}

static const struct option_spec options[] = {
	{ "output", 'o', "DIR", "the directory to make" },
	{ 0 },
};

const struct command archive_command = {
	.name = "archive",
	.topic = TOPIC_SHARE,
	.summary = "gather a recording with all that its names need",
	.operands = "INPUT",
	.description =
		"Copies the recording into DIR, with the binaries, debug files, kallsyms and JIT\n"
		"files that its samples are named from. DIR can then be moved to any machine,\n"
		"where every command takes it in place of the recording.\n",
	.examples = "pconv archive perf.data -o incident\n"
		    "pconv top incident\n",
	.options = OPTION_LISTS(options, conversion_options),
	.least_operands = 1,
	.most_operands = 1,
	.run = run,
};
