#include "base/file_copy.h"

#include "base/file.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define BLOCK_SIZE KIB(256)

bool file_path_stays_inside(const char *path)
{
	AUTO_FREE char *enclosed = xasprintf("/%s/", path);

	return !strstr(enclosed, "/../");
}

bool file_make_parents(const char *path, struct error *err)
{
	for (const char *slash = path; *slash && (slash = strchr(slash + 1, '/'));) {
		AUTO_FREE char *parent = xstrndup(path, slash - path);

		if (mkdir(parent, ACCESSPERMS) != 0 && errno != EEXIST)
			return fail_errno(err, "cannot make %s", parent);
	}
	return true;
}

bool file_copy(int fd, const char *path, struct error *err)
{
	AUTO(staged_file_discard) struct staged_file copy = { 0 };
	AUTO_FREE uint8_t *block = xmalloc(BLOCK_SIZE);
	ssize_t size;

	if (!file_make_parents(path, err) || !staged_file_open(&copy, path, S_IRUSR | S_IWUSR, err))
		return false;
	lseek(fd, 0, SEEK_SET); /* a pipe is at its start already */
	while ((size = file_read(fd, block, BLOCK_SIZE)))
		if (size < 0 || !file_write(copy.fd, block, size))
			return fail_errno(err, "cannot copy to %s", path);
	return staged_file_commit(&copy, true, err);
}
