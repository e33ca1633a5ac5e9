#include "record/machine/mapped_file.h"

#include "base/file.h"
#include "record/machine/build_id.h"
#include "record/machine/system.h"

#include <inttypes.h>
#include <sys/sysmacros.h>
#include <unistd.h>

struct wanted {
	const struct perf_mmap *map;
	uint64_t age;
	struct stat *status;
};

/* File systems reuse inode numbers at once, and a file can be overwritten in place. */
static bool has_changed_since(const struct stat *status, uint64_t age)
{
	const uint64_t now = system_time(CLOCK_REALTIME);
	const uint64_t changed = status->st_ctim.tv_sec * NS_PER_SECOND + status->st_ctim.tv_nsec;

	return changed <= now && now - changed < age;
}

static bool is_wanted(const struct wanted *wanted, int fd, bool is_in_use)
{
	const struct perf_mmap *map = wanted->map;
	const struct stat *status = wanted->status;

	if (fstat(fd, wanted->status) != 0)
		return false;
	if (map->build_id.size) {
		const struct build_id id = build_id_of_file(fd);

		return id.size == map->build_id.size &&
		       memcmp(id.bytes, map->build_id.bytes, id.size) == 0;
	}
	/* Overlays and subvolumes, whose major number is 0, show stat() another device. */
	return status->st_ino == map->inode &&
	       (!major(status->st_dev) || status->st_dev == makedev(map->major, map->minor)) &&
	       (is_in_use || !has_changed_since(status, wanted->age));
}

/* Frees the path. `is_in_use` says that it leads to something that the task has mapped now. */
static int try_path(const struct wanted *wanted, char *path, bool is_in_use)
{
	const int fd = file_open_regular(path);

	free(path);
	if (fd < 0 || is_wanted(wanted, fd, is_in_use))
		return fd;
	close(fd);
	return -1;
}

static int try_root(const struct wanted *wanted, int32_t tid)
{
	return try_path(wanted, xasprintf("/proc/%d/root%s", tid, wanted->map->path), false);
}

int file_finder_open(struct file_finder *finder, const struct perf_mmap *map, uint64_t age,
		     struct stat *status)
{
	const struct wanted wanted = { map, age, status };
	const struct key device = KEY(map->major, map->minor);
	const int32_t witness = table_get(&finder->witnesses, device);
	int fd = witness ? try_root(&wanted, witness) : -1;

	if (fd < 0 && (fd = try_root(&wanted, map->tid)) >= 0)
		table_put(&finder->witnesses, device, map->tid);
	if (fd < 0)
		fd = try_path(&wanted, xstrdup(map->path), false);
	if (fd < 0)
		fd = try_path(&wanted, xasprintf("/proc/%d/exe", map->tid), true);
	if (fd < 0)
		fd = try_path(&wanted,
			      xasprintf("/proc/%d/map_files/%" PRIx64 "-%" PRIx64, map->tid,
					map->start, map->start + map->size),
			      true);
	return fd;
}

void file_finder_free(struct file_finder *finder)
{
	table_free(&finder->witnesses);
}
