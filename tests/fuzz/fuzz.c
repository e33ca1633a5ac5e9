#include "tests/fuzz/fuzz.h"

#include "base/file.h"

#include <fcntl.h>
#include <ftw.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

enum {
	MOST_OPEN_DIRECTORIES = 8,
};

static char *directory;

void fuzz_fail(const char *format, ...)
{
	va_list args;

	va_start(args, format);
	vfprintf(stderr, format, args);
	va_end(args);
	fputc('\n', stderr);
	abort();
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place)
{
	(void)status, (void)kind, (void)place;
	return remove(path);
}

static void remove_directory(void)
{
	nftw(directory, remove_entry, MOST_OPEN_DIRECTORIES, FTW_DEPTH | FTW_PHYS);
}

const char *fuzz_directory(void)
{
	if (!directory) {
		directory = xasprintf("%s/pconv-fuzz-XXXXXX", file_scratch_directory());
		REQUIRE(mkdtemp(directory));
		atexit(remove_directory);
	}
	return directory;
}

const char *fuzz_file(const char *name, const void *bytes, size_t size)
{
	static struct text path;

	text_clear(&path);
	text_printf(&path, "%s/%s", fuzz_directory(), name);
	for (char *slash = path.chars + strlen(directory); (slash = strchr(slash + 1, '/'));) {
		*slash = 0;
		mkdir(path.chars, S_IRWXU);
		*slash = '/';
	}

	AUTO_CLOSE const int fd = open(path.chars, O_WRONLY | O_CREAT | O_TRUNC, S_IRUSR | S_IWUSR);

	REQUIRE(fd >= 0 && file_write(fd, bytes, size));
	return path.chars;
}

void fuzz_touch(const char *string)
{
	const volatile size_t length = string ? strlen(string) : 0;

	(void)length;
}
