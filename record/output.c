#include "record/output.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#define OLD_SUFFIX ".old"

/* Stacks and addresses are nobody else's business. */
#define PRIVATE_MODE (S_IRUSR | S_IWUSR)

static bool open_pipe(struct output *output, int fd, struct error *err)
{
	if (fd < 0)
		return fail_errno(err, "cannot write %s", output->name);
	output->fd = fd;
	output->is_pipe = true;
	return !isatty(fd) ||
	       fail(err, "%s is a terminal; redirect it, or give -o a file", output->name);
}

static bool is_directory(const char *path)
{
	struct stat status;

	return lstat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

bool output_open(struct output *output, const char *path, struct error *err)
{
	const bool is_standard = strcmp(path, "-") == 0;
	struct stat status;

	*output = (struct output){ .name = is_standard ? "standard output" : path };
	if (is_standard)
		return open_pipe(output, fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0), err);
	if (stat(path, &status) == 0 && !S_ISREG(status.st_mode) && !S_ISDIR(status.st_mode))
		return open_pipe(output, open(path, O_WRONLY | O_CLOEXEC | O_NOCTTY), err);

	/* A link stays a link: its target is what gets replaced. */
	AUTO_FREE char *real = realpath(path, NULL) ?: xstrdup(path);
	AUTO_FREE char *old = xasprintf("%s" OLD_SUFFIX, real);

	if (!*path || path[strlen(path) - 1] == '/' || is_directory(real))
		return fail(err, "'%s' is a directory; move it away, or give -o a file's name",
			    path);
	if (access(real, F_OK) == 0 && is_directory(old))
		return fail(err, "%s cannot be kept as %s, which is a directory; move one away",
			    path, old);
	if (!staged_file_open(&output->file, real, PRIVATE_MODE, err))
		return false;
	output->fd = output->file.fd;
	return true;
}

bool output_is_standard(const struct output *output)
{
	struct stat ours, standard;

	return output->is_pipe && fstat(output->fd, &ours) == 0 &&
	       fstat(STDOUT_FILENO, &standard) == 0 && ours.st_dev == standard.st_dev &&
	       ours.st_ino == standard.st_ino;
}

bool output_start(struct output *output, const struct perf_description *description,
		  struct error *err)
{
	if (perf_writer_start(&output->writer, output->fd, output->is_pipe, description))
		return true;
	if (errno == EMSGSIZE)
		return fail(err, "a pipe cannot describe so many threads and CPUs; give -o a file, "
				 "or use -a");
	return fail_errno(err, "cannot write %s", output->name);
}

bool output_keep(struct output *output, struct error *err)
{
	if (output->is_pipe || output->is_kept)
		return true;

	AUTO_FREE char *old = xasprintf("%s" OLD_SUFFIX, output->file.path);
	struct stat status;

	if (lstat(output->file.path, &status) == 0 && status.st_size &&
	    rename(output->file.path, old) != 0)
		return fail_errno(err, "cannot keep %s as %s", output->name, old);
	output->is_kept = staged_file_commit(&output->file, true, err);
	return output->is_kept;
}

bool output_write(struct output *output, const void *bytes, size_t size)
{
	if (!output->failure && !perf_writer_write(&output->writer, bytes, size))
		output->failure = errno;
	return !output->failure;
}

bool output_checkpoint(struct output *output)
{
	if (!output->failure && !perf_writer_checkpoint(&output->writer))
		output->failure = errno;
	return !output->failure;
}

bool output_finish(struct output *output, struct error *err)
{
	if (!output->failure && !perf_writer_finish(&output->writer))
		output->failure = errno;
	if (!output->failure)
		return true;
	return fail(
		err, "cannot write %s: %s%s", output->name, strerror(output->failure),
		output->is_kept
			? "; recording stopped there, and 'pconv convert' reads what was written"
			: "");
}

void output_close(struct output *output)
{
	if (output->is_pipe)
		close(output->fd);
	staged_file_discard(&output->file);
}
