#include "decode/symbols/cache/kernel_lists.h"

#include "base/file.h"
#include "base/huge_alloc.h"
#include "decode/symbols/cache/store.h"
#include "decode/symbols/elf/build_id.h"

#include <stdio.h>
#include <unistd.h>

enum {
	/* Reaches past the few symbols that are at zero for everyone. */
	SAMPLED_BYTES = 2048,
};

enum {
	PART_SYMBOLS,
	PART_NAMES, /* in the order of the symbols */
	PART_STEMS,
	PART_MODULES,
	PARTS,
};

static bool add_start_of(struct text *facts, int fd)
{
	char start[SAMPLED_BYTES];
	const ssize_t size = file_read_at(fd, start, sizeof(start), 0);

	if (size > 0)
		text_add_bytes(facts, start, (size_t)size);
	return size > 0;
}

/* A line is NAME SIZE USES USERS STATE ADDRESS. A kernel without modules has no such file. */
static bool add_modules(struct text *facts)
{
	FILE *list = fopen("/proc/modules", "re");
	char name[64], size[32], state[32], address[32];

	if (!list)
		return errno == ENOENT;
	while (fscanf(list, "%63s %31s %*s %*s %31s %31s%*[^\n]", name, size, state, address) ==
	       4) {
		AUTO_FREE char *notes = xasprintf("/sys/module/%s/notes/.note.gnu.build-id", name);
		const struct build_id id = build_id_in_notes_file(notes);

		text_printf(facts, "%s %s %s %s %s\n", name, size, state, address,
			    build_id_text(&id).hex);
	}
	const bool is_whole = feof(list);

	fclose(list);
	return is_whole;
}

/* The start of the list shows whether this user may see addresses. */
static struct cache_key live_key(int fd, uint64_t limit)
{
	AUTO_CLOSE const int boot = file_open_regular("/proc/sys/kernel/random/boot_id");
	AUTO(text_free) struct text facts = { 0 };

	text_add(&facts, "live kallsyms");
	const bool is_known = limit && add_start_of(&facts, boot) && add_start_of(&facts, fd) &&
			      add_modules(&facts);

	return cache_key_for(&facts, is_known ? limit : 0);
}

static struct cache_key saved_key(int fd, uint64_t limit)
{
	AUTO(text_free) struct text facts = { 0 };
	struct stat status = { 0 };
	const bool is_known = fstat(fd, &status) == 0 && status.st_size;

	text_add(&facts, "saved kallsyms");
	cache_add_file_facts(&facts, &status);
	text_add_bytes(&facts, &status.st_ctim, sizeof(status.st_ctim));
	return cache_key_for(&facts, is_known ? limit : 0);
}

static bool recall(const struct cache_key *entry, struct kallsyms *kallsyms)
{
	struct symbol_table *table = &kallsyms->table;
	struct cache_part parts[PARTS];

	if (!cache_read(entry, parts, PARTS))
		return false;
	const char *name = kallsyms->recalled_names = parts[PART_NAMES].bytes;

	vec_adopt_part(&table->symbols, parts[PART_SYMBOLS]);
	vec_each(symbol, &table->symbols) {
		symbol->name = name;
		name += strlen(name) + 1;
	}
	symbol_table_adopt_stems(table, parts[PART_STEMS].bytes);
	vec_adopt_part(&kallsyms->modules, parts[PART_MODULES]);
	for (uint32_t i = 0; i < kallsyms->modules.count; i++)
		table_put(&kallsyms->module_numbers, kallsyms->modules.items[i].name, i + 1);
	return true;
}

static void keep(const struct cache_key *entry, const struct kallsyms *kallsyms)
{
	const struct symbol_table *table = &kallsyms->table;
	AUTO(text_free)
	struct text names = { .chars = huge_alloc(table->names.size),
			      .capacity = table->names.size };

	if (!names.chars)
		return;
	vec_each(symbol, &table->symbols)
		text_add_bytes(&names, symbol->name, strlen(symbol->name) + 1);
	const struct cache_part parts[PARTS] = {
		[PART_SYMBOLS] = CACHE_PART_OF(&table->symbols),
		[PART_NAMES] = { names.chars, names.length },
		[PART_STEMS] = { table->first_by_hash, symbol_table_stems_size(table) },
		[PART_MODULES] = CACHE_PART_OF(&kallsyms->modules),
	};

	cache_write(entry, parts, PARTS);
}

typedef struct cache_key key_maker(int fd, uint64_t limit);

static bool read_through_cache(struct kallsyms *kallsyms, int fd, key_maker *key_now,
			       uint64_t limit, struct error *err)
{
	const struct cache_key before = key_now(fd, limit);
	bool is_read = true;

	pthread_mutex_lock(cache_lock_of(&before));
	if (!recall(&before, kallsyms)) {
		is_read = kallsyms_read(kallsyms, fd, err);
		const struct cache_key after = key_now(fd, before.limit);

		if (is_read && !kallsyms->bad_line_count && after.limit &&
		    after.hash.a == before.hash.a)
			keep(&before, kallsyms);
	}
	pthread_mutex_unlock(cache_lock_of(&before));
	return is_read;
}

bool kernel_list_read_live(struct kallsyms *kallsyms, int fd, uint64_t cache_limit,
			   struct error *err)
{
	kallsyms->skips_generated_code = true;
	return read_through_cache(kallsyms, fd, live_key, cache_limit, err);
}

bool kernel_list_read_saved(struct kallsyms *kallsyms, int fd, uint64_t cache_limit,
			    struct error *err)
{
	return read_through_cache(kallsyms, fd, saved_key, cache_limit, err);
}
