#include "record/events/lookup.h"

#include <strings.h>

enum {
	CACHE_OPERATION_SHIFT = 8,
	CACHE_MISS = 1 << 16,
	MOST_RAW_DIGITS = 16,
	MOST_SPELLINGS = 5,
};

/* Each table is in the order of the kernel's numbers. The usual spelling comes first. */
typedef const char *const spellings[MOST_SPELLINGS];

static spellings hardware[] = {
	{ "cycles", "cpu-cycles" },
	{ "instructions" },
	{ "cache-references" },
	{ "cache-misses" },
	{ "branches", "branch-instructions" },
	{ "branch-misses" },
	{ "bus-cycles" },
	{ "stalled-cycles-frontend", "idle-cycles-frontend" },
	{ "stalled-cycles-backend", "idle-cycles-backend" },
	{ "ref-cycles" },
};

static spellings software[] = {
	{ "cpu-clock" },
	{ "task-clock" },
	{ "page-faults", "faults" },
	{ "context-switches", "cs" },
	{ "cpu-migrations", "migrations" },
	{ "minor-faults" },
	{ "major-faults" },
	{ "alignment-faults" },
	{ "emulation-faults" },
	{ "dummy" },
	{ "bpf-output" },
	{ "cgroup-switches" },
};

static spellings caches[] = {
	{ "L1-dcache", "l1-data", "l1-d", "l1d" },
	{ "L1-icache", "l1-instruction", "l1-i", "l1i" },
	{ "LLC" },
	{ "dTLB", "d-tlb" },
	{ "iTLB", "i-tlb" },
	{ "branch", "bpu", "btb" },
	{ "node" },
};

static spellings operations[] = {
	{ "loads", "load", "read" },
	{ "stores", "store", "write" },
	{ "prefetches", "prefetch" },
};

static spellings results[] = {
	{ "refs", "access", "ops" },
	{ "misses", "miss" },
};

/* Steps over a word of the table that ends at a "-" or at the end. Gives its row, or -1. */
static int take_word(const char **text, spellings *table, size_t rows)
{
	for (size_t row = 0; row < rows; row++) {
		for (const char *const *word = table[row]; *word; word++) {
			const size_t length = strlen(*word);

			if (strncasecmp(*text, *word, length) == 0 &&
			    strchr("-", (*text)[length])) {
				*text += length + ((*text)[length] && (*text)[length + 1]);
				return row;
			}
		}
	}
	return -1;
}

static bool find_whole(const char *name, spellings *table, size_t rows, uint64_t *config)
{
	for (size_t row = 0; row < rows; row++) {
		for (const char *const *word = table[row]; *word; word++) {
			if (strcasecmp(name, *word) == 0) {
				*config = row;
				return true;
			}
		}
	}
	return false;
}

static bool find_cache(const char *name, uint64_t *config)
{
	const int cache = take_word(&name, caches, COUNT_OF(caches));
	const int operation = take_word(&name, operations, COUNT_OF(operations));
	const int result = take_word(&name, results, COUNT_OF(results));

	if (cache < 0 || (operation < 0 && result < 0) || *name)
		return false;
	*config =
		cache | MAX(operation, 0) << CACHE_OPERATION_SHIFT | (result > 0 ? CACHE_MISS : 0);
	return true;
}

static bool find_raw(const char *name, uint64_t *config)
{
	if (name[0] != 'r')
		return false;

	const char *digits = name + (strncasecmp(name, "r0x", 3) == 0 ? 3 : 1);
	const size_t count = strspn(digits, "0123456789abcdefABCDEF");

	if (!count || count > MOST_RAW_DIGITS || digits[count])
		return false;
	*config = strtoull(digits, NULL, 16);
	return true;
}

bool generic_event(const char *name, struct perf_attr *attr)
{
	if (find_whole(name, hardware, COUNT_OF(hardware), &attr->config))
		attr->type = TYPE_HARDWARE;
	else if (find_whole(name, software, COUNT_OF(software), &attr->config))
		attr->type = TYPE_SOFTWARE;
	else if (find_cache(name, &attr->config))
		attr->type = TYPE_HW_CACHE;
	else if (find_raw(name, &attr->config))
		attr->type = TYPE_RAW;
	else
		return false;
	return true;
}

void generic_event_names(struct name_list *names)
{
	for (size_t i = 0; i < COUNT_OF(hardware); i++)
		vec_push(names, xstrdup(hardware[i][0]));
	for (size_t i = 0; i < COUNT_OF(software); i++)
		vec_push(names, xstrdup(software[i][0]));
	for (size_t i = 0; i < COUNT_OF(caches); i++) {
		for (size_t j = 0; j < COUNT_OF(operations); j++) {
			vec_push(names, xasprintf("%s-%s", caches[i][0], operations[j][0]));
			vec_push(names, xasprintf("%s-%s-misses", caches[i][0], operations[j][1]));
		}
	}
}
