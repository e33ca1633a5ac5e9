#include "record/machine/system.h"

#include "base/file.h"

#include <dirent.h>
#include <fcntl.h>

/* The arguments after `format`, as a string to be freed. */
#define FORMATTED(format)                                                                          \
	({                                                                                         \
		va_list args;                                                                      \
		va_start(args, format);                                                            \
		char *formatted = xvasprintf(format, args);                                        \
		va_end(args);                                                                      \
		formatted;                                                                         \
	})

void notify(notice_fn *notice, enum severity severity, const char *format, ...)
{
	AUTO_FREE char *message = FORMATTED(format);

	notice(severity, message);
}

bool system_read(struct text *out, const char *path_format, ...)
{
	AUTO_FREE char *path = FORMATTED(path_format);
	AUTO_CLOSE const int fd = open(path, O_RDONLY | O_CLOEXEC);
	char block[KIB(16)];
	ssize_t got;

	if (fd < 0)
		return false;
	do {
		got = file_read(fd, block, sizeof(block));
		text_add_bytes(out, block, MAX(got, 0));
	} while (got == sizeof(block));
	return got >= 0;
}

char *system_line(const char *path_format, ...)
{
	AUTO_FREE char *path = FORMATTED(path_format);
	AUTO(text_free) struct text text = { 0 };

	if (!system_read(&text, "%s", path))
		return NULL;

	const bool has_newline = text.length && text.chars[text.length - 1] == '\n';

	return xstrndup(text_chars(&text), text.length - has_newline);
}

int64_t system_number(int64_t absent, const char *path_format, ...)
{
	AUTO_FREE char *path = FORMATTED(path_format);
	AUTO_FREE char *line = system_line("%s", path);

	return line && *line ? strtoll(line, NULL, 10) : absent;
}

int64_t system_perf_setting(const char *name, int64_t absent)
{
	return system_number(absent, "/proc/sys/kernel/perf_event_%s", name);
}

char *system_field(const char *text, const char *key)
{
	for (const char *line = text; *line; line += strspn(line, "\n")) {
		const size_t length = strcspn(line, "\n");

		if (strncmp(line, key, strlen(key)) == 0) {
			const char *value = line + strlen(key);

			value += strspn(value, " \t:");
			return xstrndup(value, line + length - value);
		}
		line += length;
	}
	return NULL;
}

static int compare_names(const void *a, const void *b)
{
	return strverscmp(*(char *const *)a, *(char *const *)b);
}

struct name_list system_list(const char *path_format, ...)
{
	AUTO_FREE char *path = FORMATTED(path_format);
	DIR *directory = opendir(path);
	struct name_list names = { 0 };

	if (!directory)
		return names;
	for (const struct dirent *entry; (entry = readdir(directory));)
		if (entry->d_name[0] != '.')
			vec_push(&names, xstrdup(entry->d_name));
	closedir(directory);
	vec_sort(&names, compare_names);
	return names;
}

void name_list_free(struct name_list *names)
{
	vec_each(name, names)
		free(*name);
	vec_free(names);
}

uint64_t system_time(clockid_t clock)
{
	struct timespec now = { 0 };

	clock_gettime(clock, &now);
	return now.tv_sec * NS_PER_SECOND + now.tv_nsec;
}
