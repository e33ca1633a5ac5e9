#include "decode/symbols/cache/store.h"

#include "base/file.h"
#include "base/huge_alloc.h"
#include "base/radix_sort.h"
#include "base/vec.h"

#include <dirent.h>
#include <elfutils/libdwfl.h>
#include <fcntl.h>
#include <inttypes.h>
#include <sys/statvfs.h>
#include <unistd.h>

#define ENDING ".names"

enum {
	MOST_PARTS = 6,
	MOST_FILES = 1000,
	LOCKS = 256,
	/* An entry takes no more of the free space, which the database may need. */
	FREE_SPACE_PARTS = 10,
};

struct header {
	struct key checksum;
	uint64_t sizes[MOST_PARTS];
};

struct stored_file {
	uint64_t age_rank; /* lowest for the one that was used last */
	uint64_t size;
	char name[64];
};

void cache_add_file_facts(struct text *facts, const struct stat *status)
{
	const uint64_t numbers[] = { status->st_dev, status->st_ino, status->st_size,
				     status->st_mtim.tv_sec, status->st_mtim.tv_nsec };

	text_add_bytes(facts, numbers, sizeof(numbers));
}

struct cache_key cache_key_for(const struct text *facts, uint64_t limit)
{
	AUTO(text_free) struct text all = { 0 };
	struct stat program = { 0 };
	const bool knows_itself = stat("/proc/self/exe", &program) == 0;

	cache_add_file_facts(&all, &program);
	text_add_bytes(&all, &program.st_ctim, sizeof(program.st_ctim));
	text_add(&all, dwfl_version(NULL));
	text_add_bytes(&all, facts->chars, facts->length);
	return (struct cache_key){ key_of_bytes(all.chars, all.length, 0),
				   knows_itself ? limit : 0 };
}

/* Under sudo, $HOME may still be the user's, and root must leave nothing there. */
static void make_directory(const char *path)
{
	AUTO_FREE char *parent = xstrndup(path, (size_t)(strrchr(path, '/') - path) + 1);
	struct stat status;

	if (stat(parent, &status) == 0 && (geteuid() != 0 || status.st_uid == 0))
		mkdir(path, S_IRWXU);
}

/* To be freed. NULL unless the directory is this user's alone. */
static char *entry_path(const struct cache_key *entry, bool makes_directory)
{
	const char *chosen = getenv("XDG_CACHE_HOME"), *home = getenv("HOME");
	const bool is_chosen = chosen && chosen[0] == '/';
	struct stat status;

	if (!entry->limit || (!is_chosen && (!home || home[0] != '/')))
		return NULL;
	AUTO_FREE char *caches = is_chosen ? xstrdup(chosen) : xasprintf("%s/.cache", home);

	for (size_t end = strlen(caches); end > 1 && caches[end - 1] == '/';)
		caches[--end] = '\0';
	AUTO_FREE char *directory = xasprintf("%s/pconv", caches);

	if (makes_directory) {
		make_directory(caches);
		make_directory(directory);
	}
	if (stat(directory, &status) != 0 || status.st_uid != geteuid() ||
	    status.st_mode & (S_IWGRP | S_IWOTH))
		return NULL;
	return xasprintf("%s/%016" PRIx64 "%016" PRIx64 ENDING, directory, entry->hash.a,
			 entry->hash.b);
}

static struct key checksum_of(const struct cache_key *entry, const struct cache_part *parts,
			      size_t count)
{
	struct key keys[MOST_PARTS + 1] = { entry->hash };

	for (size_t i = 0; i < count; i++)
		keys[i + 1] = key_of_bytes(parts[i].bytes, parts[i].size, 0);
	return key_of_bytes(keys, sizeof(keys), 0);
}

bool cache_has(const struct cache_key *entry)
{
	AUTO_FREE char *path = entry_path(entry, false);

	return path && access(path, R_OK) == 0;
}

static bool read_parts(int fd, const struct cache_key *entry, struct cache_part *parts,
		       size_t count)
{
	struct header header;
	struct stat status;

	if (fstat(fd, &status) != 0 || file_read(fd, &header, sizeof(header)) != sizeof(header))
		return false;
	for (size_t i = 0; i < count; i++) {
		const uint64_t size = header.sizes[i];

		if (size > (uint64_t)status.st_size)
			return false;
		parts[i] = (struct cache_part){ huge_alloc(size), size };
		if (!parts[i].bytes || file_read(fd, parts[i].bytes, size) != (ssize_t)size)
			return false;
	}
	const struct key checksum = checksum_of(entry, parts, count);

	return checksum.a == header.checksum.a && checksum.b == header.checksum.b;
}

bool cache_read(const struct cache_key *entry, struct cache_part *parts, size_t count)
{
	AUTO_FREE char *path = entry_path(entry, false);
	AUTO_CLOSE const int fd = path ? file_open_regular(path) : -1;

	memset(parts, 0, count * sizeof(*parts));
	if (fd >= 0 && read_parts(fd, entry, parts, count)) {
		futimens(fd, NULL);
		return true;
	}
	for (size_t i = 0; i < count; i++)
		free(parts[i].bytes);
	return false;
}

/* An entry, or what a killed writer left of one. */
static bool is_ours(const char *name)
{
	const char *ending = strrchr(name, '.') ?: "";

	return strcmp(ending, ENDING) == 0 || strstr(name, ".pconv-") == name;
}

static void shrink_to(DIR *directory, uint64_t bytes)
{
	VEC(struct stored_file) files = { 0 };
	struct stat status;
	uint64_t total = 0;

	for (const struct dirent *found; (found = readdir(directory));) {
		if (!is_ours(found->d_name) || strlen(found->d_name) >= sizeof(files.items->name) ||
		    fstatat(dirfd(directory), found->d_name, &status, AT_SYMLINK_NOFOLLOW) != 0)
			continue;
		struct stored_file *file = vec_add(&files);

		file->age_rank = ~((uint64_t)status.st_mtim.tv_sec << 30 | status.st_mtim.tv_nsec);
		file->size = (uint64_t)status.st_size;
		memcpy(file->name, found->d_name, strlen(found->d_name));
	}
	vec_sort_by_key(&files);
	for (size_t i = 0; i < files.count; i++) {
		total += files.items[i].size;
		if (total > bytes || i + 1 >= MOST_FILES)
			unlinkat(dirfd(directory), files.items[i].name, 0);
	}
	vec_free(&files);
}

static bool make_room(const char *path, uint64_t size, uint64_t limit)
{
	AUTO_FREE char *name = xstrndup(path, (size_t)(strrchr(path, '/') - path));
	struct statvfs disk;

	if (size > limit || statvfs(name, &disk) != 0 ||
	    size > disk.f_bavail * disk.f_frsize / FREE_SPACE_PARTS)
		return false;
	DIR *directory = opendir(name);

	if (!directory)
		return false;
	unlink(path);
	shrink_to(directory, limit - size);
	closedir(directory);
	return true;
}

/* Nothing is flushed to the disk: after a crash, the checksum tells. */
bool cache_write(const struct cache_key *entry, const struct cache_part *parts, size_t count)
{
	AUTO_FREE char *path = entry_path(entry, true);
	AUTO(staged_file_discard) struct staged_file file = { 0 };
	struct header header = { 0 };
	uint64_t size = sizeof(header);
	struct error err;

	for (size_t i = 0; i < count; i++) {
		header.sizes[i] = parts[i].size;
		size += parts[i].size;
	}
	if (!path || size > UINT32_MAX || !make_room(path, size, entry->limit) ||
	    !staged_file_open(&file, path, S_IRUSR | S_IWUSR, &err))
		return false;
	header.checksum = checksum_of(entry, parts, count);
	bool is_written = file_write_at(file.fd, &header, sizeof(header), 0);
	uint64_t at = sizeof(header);

	for (size_t i = 0; i < count && is_written; at += parts[i++].size)
		is_written = file_write_at(file.fd, parts[i].bytes, parts[i].size, at);
	return is_written && staged_file_commit(&file, true, &err);
}

pthread_mutex_t *cache_lock_of(const struct cache_key *entry)
{
	static pthread_mutex_t locks[LOCKS] = { [0 ... LOCKS - 1] = PTHREAD_MUTEX_INITIALIZER };

	return &locks[entry->hash.a % LOCKS];
}
