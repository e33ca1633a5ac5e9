#include "formats/perf/read/directory.h"

#include "formats/perf/limits.h"

#include <ctype.h>
#include <dirent.h>
#include <sys/stat.h>

static const char header_name[] = "data";
static const char *const suffixes[] = { "", ".gz", ".zst" };

static bool is_suffix(const char *text)
{
	for (size_t i = 0; i < COUNT_OF(suffixes); i++)
		if (strcmp(text, suffixes[i]) == 0)
			return true;
	return false;
}

/* What follows "data" in a name, or NULL. */
static const char *after_stem(const char *name)
{
	return strncmp(name, header_name, strlen(header_name)) == 0 ? name + strlen(header_name)
								    : NULL;
}

char *directory_find_header(const char *path)
{
	for (size_t i = 0; i < COUNT_OF(suffixes); i++) {
		char *header = xasprintf("%s/%s%s", path, header_name, suffixes[i]);
		struct stat status;

		if (stat(header, &status) == 0 && S_ISREG(status.st_mode))
			return header;
		free(header);
	}
	return NULL;
}

static void consider(struct directory *directory, DIR *listing, const char *name)
{
	const char *rest = after_stem(name);
	struct stat status;
	char *end;

	if (!rest || rest[0] != '.' || !isdigit((unsigned char)rest[1]))
		return;

	const unsigned long number = strtoul(rest + 1, &end, 10);

	if (is_suffix(end) && number < PERF_MOST_DIRECTORY_FILES &&
	    fstatat(dirfd(listing), name, &status, 0) == 0 && S_ISREG(status.st_mode))
		vec_push(&directory->files,
			 { xstrdup(name), (uint32_t)number, (uint64_t)status.st_size });
}

static int compare_files(const void *left, const void *right)
{
	const struct directory_file *a = left;
	const struct directory_file *b = right;

	return COMPARE(a->number, b->number) ?: strcmp(a->name, b->name);
}

/* `gzip -k` leaves both forms of a file. The plain one sorts first. */
static void drop_copies(struct directory *directory)
{
	size_t kept = 0;

	vec_each(file, &directory->files) {
		if (kept && directory->files.items[kept - 1].number == file->number)
			free(file->name);
		else
			directory->files.items[kept++] = *file;
	}
	directory->files.count = kept;
}

bool directory_list(struct directory *directory, const char *header_path, struct error *err)
{
	const char *name = basename(header_path);
	const char *rest = after_stem(name);

	if (!rest || !is_suffix(rest))
		return true;
	directory->path = xasprintf("%.*s.", (int)(name - header_path), header_path);

	DIR *listing = opendir(directory->path);

	if (!listing)
		return fail_errno(err, "cannot list its directory");
	for (const struct dirent *entry = readdir(listing); entry; entry = readdir(listing))
		consider(directory, listing, entry->d_name);
	closedir(listing);
	vec_sort(&directory->files, compare_files);
	drop_copies(directory);
	return true;
}

int64_t directory_first_missing(const struct directory *directory, uint32_t expected)
{
	for (size_t i = 0; i < directory->files.count; i++)
		if (directory->files.items[i].number != i)
			return (int64_t)i;
	return directory->files.count < expected ? (int64_t)directory->files.count : -1;
}

void directory_free(struct directory *directory)
{
	vec_each(file, &directory->files)
		free(file->name);
	vec_free(&directory->files);
	free(directory->path);
}
