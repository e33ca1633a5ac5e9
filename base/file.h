/* Whole reads and writes, and files that must not be left half-made. */
#pragma once

#include "base/alloc.h"
#include "base/error.h"

#include <stdint.h>
#include <sys/types.h>

void close_at_scope_end(const int *fd);
#define AUTO_CLOSE AUTO(close_at_scope_end)

/* Short only at the end of the file; -1 with errno on failure. */
ssize_t file_read(int fd, void *bytes, size_t size);
ssize_t file_read_at(int fd, void *bytes, size_t size, uint64_t offset);
/* False with errno on failure. */
bool file_write(int fd, const void *bytes, size_t size);
bool file_write_at(int fd, const void *bytes, size_t size, uint64_t offset);

/* For paths that a recording names. -1 with errno; EINVAL for a FIFO, device or directory. */
int file_open_regular(const char *path);

/* What a symbolic link leads to, for free(); NULL for anything else. */
char *file_link_target(const char *path);

/* How a message names one, given its directory. */
#define SCRATCH_FILE "a scratch file in %s (set TMPDIR to a roomier place)"

/* $TMPDIR, else /tmp. */
const char *file_scratch_directory(void);
/* A nameless file there, or -1. */
int file_open_scratch(struct error *err);
/* Fails with errno, after a write to such a file. */
bool file_blame_scratch(struct error *err);

/* A file under a temporary name beside `path`, which takes that name only once it is whole. */
struct staged_file {
	char *path, *temporary_path;
	int fd;
};

/* `mode` is narrowed by the umask. */
bool staged_file_open(struct staged_file *file, const char *path, mode_t mode, struct error *err);
/* One in the scratch directory that is never committed. Its `path` is only words for messages. */
bool staged_file_open_scratch(struct staged_file *file, struct error *err);
/* Optional: gives the descriptor back early. */
bool staged_file_close(struct staged_file *file, struct error *err);
/* Without `replace`, fails with errno EEXIST if the name is taken. Discard it afterwards too. */
bool staged_file_commit(struct staged_file *file, bool replace, struct error *err);
/* Closes it, and removes it unless committed. Harmless on a zeroed one. */
void staged_file_discard(struct staged_file *file);
/* For a process that is about to die; safe in a signal handler. */
void staged_files_remove_all(void);
