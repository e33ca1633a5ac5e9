#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
	MOST_STAGED_FILES = 4096,
};

static _Atomic(const char *) staged_paths[MOST_STAGED_FILES];

void close_at_scope_end(const int *fd)
{
	const int number = errno;

	if (*fd >= 0)
		close(*fd);
	errno = number;
}

static ssize_t read_fully(int fd, uint8_t *bytes, size_t size, const uint64_t *offset)
{
	size_t done = 0;

	while (done < size) {
		const ssize_t got =
			offset ? pread(fd, bytes + done, size - done, (off_t)(*offset + done))
			       : read(fd, bytes + done, size - done);

		if (got == 0)
			break;
		if (got > 0)
			done += (size_t)got;
		else if (errno != EINTR)
			return -1;
	}
	return (ssize_t)done;
}

static bool write_fully(int fd, const uint8_t *bytes, size_t size, const uint64_t *offset)
{
	for (size_t done = 0; done < size;) {
		const ssize_t put =
			offset ? pwrite(fd, bytes + done, size - done, (off_t)(*offset + done))
			       : write(fd, bytes + done, size - done);

		if (put >= 0)
			done += (size_t)put;
		else if (errno != EINTR)
			return false;
	}
	return true;
}

ssize_t file_read(int fd, void *bytes, size_t size)
{
	return read_fully(fd, bytes, size, NULL);
}

ssize_t file_read_at(int fd, void *bytes, size_t size, uint64_t offset)
{
	return read_fully(fd, bytes, size, &offset);
}

bool file_write(int fd, const void *bytes, size_t size)
{
	return write_fully(fd, bytes, size, NULL);
}

bool file_write_at(int fd, const void *bytes, size_t size, uint64_t offset)
{
	return write_fully(fd, bytes, size, &offset);
}

int file_open_regular(const char *path)
{
	struct stat status;

	/* Looked at first, because merely opening a device can have effects. */
	if (stat(path, &status) != 0)
		return -1;
	if (S_ISREG(status.st_mode)) {
		const int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);

		if (fd < 0 || (fstat(fd, &status) == 0 && S_ISREG(status.st_mode)))
			return fd;
		close(fd);
	}
	errno = EINVAL;
	return -1;
}

char *file_link_target(const char *path)
{
	struct stat status;

	return lstat(path, &status) == 0 && S_ISLNK(status.st_mode) ? realpath(path, NULL) : NULL;
}

const char *file_scratch_directory(void)
{
	const char *directory = getenv("TMPDIR");

	return directory && *directory ? directory : "/tmp";
}

bool file_blame_scratch(struct error *err)
{
	return fail_errno(err, "cannot write " SCRATCH_FILE, file_scratch_directory());
}

int file_open_scratch(struct error *err)
{
	AUTO_FREE char *path = xasprintf("%s/pconv-XXXXXX", file_scratch_directory());
	const int fd = mkostemp(path, O_CLOEXEC);

	if (fd < 0)
		file_blame_scratch(err);
	else
		unlink(path);
	return fd;
}

static void swap_staged_path(const char *from, const char *to)
{
	for (size_t i = 0; i < MOST_STAGED_FILES; i++) {
		const char *expected = from;

		if (atomic_compare_exchange_strong(&staged_paths[i], &expected, to))
			return;
	}
}

static void forget_temporary_path(struct staged_file *file)
{
	swap_staged_path(file->temporary_path, NULL);
	free(file->temporary_path);
	file->temporary_path = NULL;
}

static bool open_beside(struct staged_file *file, const char *path, mode_t mode, struct error *err)
{
	static atomic_uint serial;
	const char *slash = strrchr(path, '/');
	const int directory_length = slash ? (int)(slash - path) + 1 : 0;

	for (;;) {
		/* Hidden and without the target's ending, so that no glob takes it for a result. */
		file->temporary_path = xasprintf("%.*s.pconv-%d-%u.part", directory_length, path,
						 (int)getpid(), atomic_fetch_add(&serial, 1));
		swap_staged_path(NULL, file->temporary_path);
		file->fd = open(file->temporary_path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, mode);
		if (file->fd >= 0)
			return true;
		const bool is_taken = errno == EEXIST;

		error_set_errno(err, "cannot write %s", file->path);
		forget_temporary_path(file);
		if (!is_taken) {
			staged_file_discard(file);
			return false;
		}
	}
}

bool staged_file_open(struct staged_file *file, const char *path, mode_t mode, struct error *err)
{
	*file = (struct staged_file){ .path = xstrdup(path) };
	return open_beside(file, path, mode, err);
}

bool staged_file_open_scratch(struct staged_file *file, struct error *err)
{
	AUTO_FREE char *inside = xasprintf("%s/", file_scratch_directory());

	*file = (struct staged_file){ .path = xasprintf(SCRATCH_FILE, file_scratch_directory()) };
	return open_beside(file, inside, S_IRUSR | S_IWUSR, err);
}

bool staged_file_close(struct staged_file *file, struct error *err)
{
	const int fd = file->fd;

	file->fd = -1;
	return fd < 0 || close(fd) == 0 || fail_errno(err, "cannot write %s", file->path);
}

static bool flush_to_disk(const char *path)
{
	AUTO_CLOSE const int fd = open(path, O_RDONLY | O_CLOEXEC);

	return fd >= 0 && fdatasync(fd) == 0;
}

static bool rename_unless_taken(const char *from, const char *to)
{
	if (renameat2(AT_FDCWD, from, AT_FDCWD, to, RENAME_NOREPLACE) == 0)
		return true;
	/* NFS has no such rename, but its link() refuses a taken name as well. */
	return errno == EINVAL && link(from, to) == 0 && unlink(from) == 0;
}

bool staged_file_commit(struct staged_file *file, bool replace, struct error *err)
{
	/* What replaces a file is on the disk first, so that a crash leaves one or the other. */
	if (replace && access(file->path, F_OK) == 0 && !flush_to_disk(file->temporary_path))
		return fail_errno(err, "cannot write %s", file->path);
	if (replace ? rename(file->temporary_path, file->path) != 0
		    : !rename_unless_taken(file->temporary_path, file->path))
		return fail_errno(err, "cannot write %s", file->path);
	forget_temporary_path(file);
	return true;
}

void staged_file_discard(struct staged_file *file)
{
	if (!file->path)
		return;
	if (file->temporary_path) {
		unlink(file->temporary_path);
		forget_temporary_path(file);
	}
	close_at_scope_end(&file->fd);
	free(file->path);
	*file = (struct staged_file){ 0 };
}

void staged_files_remove_all(void)
{
	for (size_t i = 0; i < MOST_STAGED_FILES; i++) {
		const char *path = atomic_load(&staged_paths[i]);

		if (path)
			unlink(path);
	}
}
