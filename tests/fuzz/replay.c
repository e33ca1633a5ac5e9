/* Stands in for libFuzzer: runs a target once on each file named, under any compiler. */
#include "tests/fuzz/fuzz.h"

#include "base/file.h"

#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
	HANG_SECONDS = 60,
};

static void replay(const char *path)
{
	AUTO_CLOSE const int fd = file_open_regular(path);
	struct stat status;

	REQUIRE(fd >= 0 && fstat(fd, &status) == 0);

	/* Of the exact size, so that a read past its end is seen. */
	AUTO_FREE uint8_t *bytes = xmalloc(status.st_size);

	REQUIRE(file_read(fd, bytes, status.st_size) == status.st_size);
	alarm(HANG_SECONDS);
	LLVMFuzzerTestOneInput(bytes, status.st_size);
}

int main(int argc, char **argv)
{
	REQUIRE(argc > 1);
	for (int i = 1; i < argc; i++) {
		fprintf(stderr, "%s\n", argv[i]);
		replay(argv[i]);
	}
	return 0;
}
