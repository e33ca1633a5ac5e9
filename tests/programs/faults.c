/*
 * For LD_PRELOAD. Each call that changes a file is a step, and $FAULT strikes at step $FAULT_STEP:
 *	a number  that signal is raised
 *	full      this write and all later ones that need a new block fail with ENOSPC
 *	shrink    $FAULT_FILE is cut to half its size
 * $FAULT=shrink_mapped cuts that file to nothing once it has been mapped.
 * Without $FAULT, the number of steps is printed at exit.
 */
#undef _FILE_OFFSET_BITS
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

static atomic_long steps;
static atomic_bool is_full;

static const char *setting(const char *name)
{
	return getenv(name) ?: "";
}

static bool is_fault(const char *name)
{
	return strcmp(setting("FAULT"), name) == 0;
}

static void step(void)
{
	struct stat file;

	if (++steps != strtol(setting("FAULT_STEP"), NULL, 0))
		return;
	if (is_fault("full"))
		is_full = true;
	else if (!is_fault("shrink"))
		raise((int)strtol(setting("FAULT"), NULL, 0));
	else if (stat(setting("FAULT_FILE"), &file) ||
		 truncate(setting("FAULT_FILE"), file.st_size / 2))
		abort();
}

__attribute__((destructor)) static void report(void)
{
	if (is_fault(""))
		fprintf(stderr, "steps=%ld\n", (long)steps);
}

ssize_t pwrite64(int fd, const void *buf, size_t n, off64_t offset)
{
	struct stat file;

	step();
	if (is_full && fstat(fd, &file) == 0 && offset + (off64_t)n > file.st_size) {
		errno = ENOSPC;
		return -1;
	}
	return syscall(SYS_pwrite64, fd, buf, n, offset);
}

int fdatasync(int fildes)
{
	step();
	return (int)syscall(SYS_fdatasync, fildes);
}

int renameat2(int oldfd, const char *old, int newfd, const char *new, unsigned flags)
{
	step();
	return (int)syscall(SYS_renameat2, oldfd, old, newfd, new, flags);
}

int rename(const char *old, const char *new)
{
	return renameat2(AT_FDCWD, old, AT_FDCWD, new, 0);
}

int unlink(const char *name)
{
	step();
	return unlinkat(AT_FDCWD, name, 0);
}

void *mmap64(void *addr, size_t len, int prot, int flags, int fd, off64_t offset)
{
	const long mapped = syscall(SYS_mmap, addr, len, prot, flags, fd, offset);
	struct stat file, victim;
	void *memory;

	if (fd >= 0 && is_fault("shrink_mapped") && fstat(fd, &file) == 0 &&
	    stat(setting("FAULT_FILE"), &victim) == 0 && file.st_ino == victim.st_ino &&
	    truncate(setting("FAULT_FILE"), 0))
		abort();
	memcpy((void *)&memory, &mapped, sizeof(memory));
	return memory;
}

void *mmap(void *addr, size_t len, int prot, int flags, int fd, off_t offset)
{
	return mmap64(addr, len, prot, flags, fd, offset);
}
