/* Small things that the recorder asks of /proc, /sys and the clock. */
#pragma once

#include "base/diag.h"
#include "base/text.h"

#include <stdbool.h>
#include <time.h>

#define NS_PER_MS 1000000ULL
#define NS_PER_SECOND 1000000000ULL

/* How the recorder tells its user something while it runs. */
typedef void notice_fn(enum severity severity, const char *message);

void notify(notice_fn *notice, enum severity severity, const char *format, ...) PRINTF_LIKE(3, 4);

/* Appends the whole file. False with errno. */
bool system_read(struct text *out, const char *path_format, ...) PRINTF_LIKE(2, 3);
/* A file without its final newline, to be freed; NULL with errno. */
char *system_line(const char *path_format, ...) PRINTF_LIKE(1, 2);
/* The number that a file holds, or `absent`. */
int64_t system_number(int64_t absent, const char *path_format, ...) PRINTF_LIKE(2, 3);
/* The value of kernel.perf_event_NAME, or `absent`. */
int64_t system_perf_setting(const char *name, int64_t absent);
/* The rest of the first line that starts with `key`, after its colon, to be freed; or NULL. */
char *system_field(const char *text, const char *key);

struct name_list {
	char **items;
	size_t count, capacity;
};

/* A directory's entries that are not hidden, sorted; none if it cannot be read. */
struct name_list system_list(const char *path_format, ...) PRINTF_LIKE(1, 2);
void name_list_free(struct name_list *names);

uint64_t system_time(clockid_t clock);
