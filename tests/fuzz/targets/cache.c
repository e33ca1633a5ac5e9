/*
 * An index of names, stored and then perhaps damaged. It gives the answers that it was made of, or
 * is not read at all. The input is a `struct plan`, then a `struct place` for each address.
 */
#include "tests/fuzz/fuzz.h"

#include "base/file.h"
#include "decode/symbols/cache/name_index.h"

#include <fcntl.h>
#include <glob.h>
#include <unistd.h>

enum {
	MOST_PLACES = 200,
	MOST_FRAMES = 3,
	CACHE_LIMIT = 1 << 20,
};

struct plan {
	uint16_t damage_at;
	uint8_t flipped_bits; /* 0: the entry is cut off there, if it is that long */
	uint8_t is_whole;
};

struct place {
	uint8_t distance, frame_count;
	struct {
		uint8_t names, line;
	} frames[MOST_FRAMES];
};

static const char *const texts[] = { NULL, "", "main", "a.c" };

static struct symbol_frame frame_of(uint8_t names, uint8_t line)
{
	return (struct symbol_frame){
		.function = texts[names & 3],
		.file = texts[names >> 2 & 3],
		.symbol = texts[names >> 4 & 3],
		.local_to = texts[names >> 6],
		.line = line & 15,
		.defined_at = line >> 4,
	};
}

static bool is_same_text(const char *a, const char *b)
{
	return a && b ? strcmp(a, b) == 0 : a == b;
}

static void require_same(const struct symbol_query *got, const struct symbol_query *right)
{
	REQUIRE(got->frame_count == right->frame_count);
	for (uint32_t i = 0; i < got->frame_count; i++) {
		const struct symbol_frame *a = &got->frames[i], *b = &right->frames[i];

		REQUIRE(is_same_text(a->function, b->function) && is_same_text(a->file, b->file));
		REQUIRE(is_same_text(a->symbol, b->symbol));
		REQUIRE(is_same_text(a->local_to, b->local_to));
		REQUIRE(a->line == b->line && a->defined_at == b->defined_at);
	}
}

/* False if the plan leaves the one entry as it is. */
static bool damage_entry(const struct plan *plan)
{
	AUTO_FREE char *pattern = xasprintf("%s/pconv/*", fuzz_directory());
	glob_t found;
	uint8_t byte;

	REQUIRE(glob(pattern, 0, NULL, &found) == 0 && found.gl_pathc == 1);
	AUTO_CLOSE const int fd = open(found.gl_pathv[0], O_RDWR | O_CLOEXEC);

	globfree(&found);
	if (file_read_at(fd, &byte, 1, plan->damage_at) != 1)
		return false;
	byte ^= plan->flipped_bits;
	REQUIRE(plan->flipped_bits ? file_write_at(fd, &byte, 1, plan->damage_at)
				   : ftruncate(fd, plan->damage_at) == 0);
	return true;
}

static void store_and_ask(const struct plan *plan, const struct code_point *points, size_t count)
{
	const struct cache_key entry = { KEY(1, 2), CACHE_LIMIT };
	AUTO(name_index_free) struct name_index made = { 0 };
	AUTO(name_index_free) struct name_index recalled = { 0 };
	AUTO(arena_free) struct arena arena = { 0 };

	name_index_add(&made, points, count);
	if (plan->is_whole & 1)
		name_index_make_whole(&made);
	REQUIRE(name_index_write(&made, &entry));
	const bool is_damaged = damage_entry(plan);

	if (!name_index_read(&recalled, &entry)) {
		REQUIRE(is_damaged);
		return;
	}
	for (size_t i = 0; i < count; i++) {
		struct symbol_query answer = { 0 };

		REQUIRE(name_index_describe(
			&recalled, &(struct code_point){ points[i].address, &answer }, 1, &arena));
		require_same(&answer, points[i].query);
	}
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
	static struct symbol_frame frames[MOST_PLACES][MOST_FRAMES];
	static struct symbol_query queries[MOST_PLACES];
	static struct code_point points[MOST_PLACES];
	struct plan plan;
	uint64_t address = 0;

	if (size < sizeof(plan))
		return 0;
	memcpy(&plan, bytes, sizeof(plan));
	const struct place *places = (const struct place *)(bytes + sizeof(plan));
	const size_t count = MIN((size - sizeof(plan)) / sizeof(*places), (size_t)MOST_PLACES);

	for (size_t i = 0; i < count; i++) {
		for (size_t j = 0; j < MOST_FRAMES; j++)
			frames[i][j] =
				frame_of(places[i].frames[j].names, places[i].frames[j].line);
		queries[i] = (struct symbol_query){
			.frames = frames[i],
			.frame_count = places[i].frame_count % (MOST_FRAMES + 1),
		};
		address += places[i].distance + 1U;
		points[i] = (struct code_point){ address, &queries[i] };
	}
	setenv("XDG_CACHE_HOME", fuzz_directory(), 1);
	store_and_ask(&plan, points, count);
	return 0;
}
