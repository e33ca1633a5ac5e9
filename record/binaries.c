#include "record/binaries.h"

#include "base/file.h"
#include "formats/perf/write/build_id_cache.h"
#include "record/machine/build_id.h"
#include "record/machine/mapped_file.h"

#include <pthread.h>
#include <stdatomic.h>
#include <unistd.h>

#define PAGE_SHIFT 12
#define PAGE_BITS BIT(24)
#define WORD_BITS 64
#define FIRST_KERNEL_ADDRESS BIT(56)
#define SHARED_PATH UINT32_MAX

enum {
	MOST_RANGES = 1024, /* a file that is mapped more often is taken for sampled */
	REVIEWS_HELD = 2,   /* so that the samples of a brief process can still arrive */
};

struct page_range {
	uint64_t first, last;
};

struct binary {
	struct perf_mmap map; /* the latest, with the build id */
	struct stat status;
	int fd;			       /* -1 while it is let go */
	VEC(struct page_range) ranges; /* until it is sampled */
	uint32_t reviews;	       /* since it was last mapped */
	bool is_sampled;
};

struct binaries {
	const char *cache;
	clockid_t clock;
	/* A bit for each page that a sample points into, in any process. Far pages share bits. */
	_Atomic uint64_t *pages;

	pthread_mutex_t lock; /* over the rest */
	VEC(struct binary) list;
	struct table by_file; /* a path and an identity to 1 + an index into the list */
	struct table by_path; /* the same, or SHARED_PATH */
	struct file_finder finder;
	struct arena paths;
};

struct binaries *binaries_new(const char *cache, clockid_t clock)
{
	struct binaries *binaries = xmalloc(sizeof(*binaries));

	*binaries = (struct binaries){ cache, clock,
				       xcalloc(PAGE_BITS / WORD_BITS, sizeof(*binaries->pages)),
				       .lock = PTHREAD_MUTEX_INITIALIZER };
	return binaries;
}

static void let_go(struct binary *binary)
{
	close_at_scope_end(&binary->fd);
	binary->fd = -1;
}

void binaries_free(struct binaries *binaries)
{
	if (!binaries)
		return;
	vec_each(binary, &binaries->list) {
		let_go(binary);
		vec_free(&binary->ranges);
	}
	vec_free(&binaries->list);
	table_free(&binaries->by_file);
	table_free(&binaries->by_path);
	file_finder_free(&binaries->finder);
	arena_free(&binaries->paths);
	free(binaries->pages);
	free(binaries);
}

void binaries_add_sample(struct binaries *binaries, const uint64_t *words, size_t count)
{
	_Atomic uint64_t *const pages = binaries->pages;
	uint64_t previous = 0;

	for (size_t i = 0; i < count; i++) {
		const uint64_t page = words[i] >> PAGE_SHIFT;

		if (page == previous || !page || words[i] >= FIRST_KERNEL_ADDRESS)
			continue;
		previous = page;
		if (!(pages[page % PAGE_BITS / WORD_BITS] & BIT(page % WORD_BITS)))
			pages[page % PAGE_BITS / WORD_BITS] |= BIT(page % WORD_BITS);
	}
}

static bool has_samples(const struct binaries *binaries, struct page_range range)
{
	for (uint64_t page = range.first; page <= range.last;
	     page += WORD_BITS - page % WORD_BITS) {
		const uint64_t rest =
			binaries->pages[page % PAGE_BITS / WORD_BITS] >> page % WORD_BITS;

		if (rest && page + __builtin_ctzll(rest) <= range.last)
			return true;
	}
	return false;
}

static bool is_unchanged(const struct stat *then, const struct stat *now)
{
	return then->st_dev == now->st_dev && then->st_ino == now->st_ino &&
	       then->st_ctim.tv_sec == now->st_ctim.tv_sec &&
	       then->st_ctim.tv_nsec == now->st_ctim.tv_nsec;
}

static bool is_same_build(struct build_id a, struct build_id b)
{
	return a.size == b.size && memcmp(a.bytes, b.bytes, a.size) == 0;
}

static struct key key_of_file(const struct perf_mmap *map)
{
	return key_of_text(
		map->path,
		map->inode ^ key_of_bytes(map->build_id.bytes, map->build_id.size, map->minor).a);
}

/* Gives 1 + an index into the list, or 0. */
static uint32_t identify(struct binaries *binaries, const struct perf_mmap *map, uint64_t time)
{
	uint32_t number = table_get(&binaries->by_file, key_of_file(map));
	struct binary *known = number ? &binaries->list.items[number - 1] : NULL;
	struct stat status;

	if (known && stat(map->path, &status) == 0 && is_unchanged(&known->status, &status))
		return number;

	const uint64_t age = time ? system_time(binaries->clock) - time : 0;
	const int fd = file_finder_open(&binaries->finder, map, age, &status);

	if (fd < 0)
		return 0;

	const struct build_id id = known && is_unchanged(&known->status, &status)
					   ? known->map.build_id
					   : build_id_of_file(fd);

	if (!known || !is_same_build(id, known->map.build_id)) {
		vec_push(&binaries->list, { .map = *map, .fd = -1 });
		number = binaries->list.count;
		table_put(&binaries->by_file, key_of_file(map), number);
		known = &binaries->list.items[number - 1];
		known->map.path = arena_strdup(&binaries->paths, map->path);
		known->map.build_id = id;
	}
	let_go(known);
	known->status = status;
	known->fd = fd;
	if (!binaries->cache || !id.size)
		let_go(known);
	return number;
}

static void note_path(struct binaries *binaries, const char *path, uint32_t number)
{
	const struct key key = key_of_text(path, 0);
	const uint32_t first = table_get(&binaries->by_path, key);
	const struct binary *list = binaries->list.items;

	if (!first && number)
		table_put(&binaries->by_path, key, number);
	else if (!number || first == SHARED_PATH ||
		 !is_same_build(list[first - 1].map.build_id, list[number - 1].map.build_id))
		table_put(&binaries->by_path, key, SHARED_PATH);
}

struct build_id binaries_add_map(struct binaries *binaries, const struct perf_mmap *map,
				 uint64_t time)
{
	struct build_id id = map->build_id;

	if (!map->inode && !id.size)
		return id;
	pthread_mutex_lock(&binaries->lock);

	const uint32_t number = identify(binaries, map, time);

	note_path(binaries, map->path, number);
	if (number) {
		struct binary *binary = &binaries->list.items[number - 1];

		id = binary->map.build_id;
		binary->map.tid = map->tid;
		binary->map.start = map->start;
		binary->map.size = map->size;
		binary->reviews = 0;
		binary->is_sampled |= binary->ranges.count == MOST_RANGES;
		if (!binary->is_sampled)
			vec_push(&binary->ranges, { map->start >> PAGE_SHIFT,
						    (map->start + map->size - 1) >> PAGE_SHIFT });
	}
	pthread_mutex_unlock(&binaries->lock);
	return id;
}

static struct cache_entry entry_of(const struct binary *binary)
{
	return (struct cache_entry){ binary->map.build_id, binary->map.path, "elf" };
}

static void review(struct binaries *binaries, struct binary *binary)
{
	struct stat status;

	vec_each(range, &binary->ranges)
		binary->is_sampled = binary->is_sampled || has_samples(binaries, *range);
	if (!binary->is_sampled) {
		if (++binary->reviews > REVIEWS_HELD)
			let_go(binary);
		return;
	}
	if (!binary->ranges.count)
		return;
	vec_free(&binary->ranges);
	if (!binaries->cache || !binary->map.build_id.size)
		return;

	const struct cache_entry entry = entry_of(binary);

	if (build_id_cache_has(binaries->cache, &entry))
		let_go(binary);
	else if (binary->fd < 0)
		binary->fd = file_finder_open(&binaries->finder, &binary->map, 0, &status);
}

void binaries_review(struct binaries *binaries)
{
	/* One at a time, so that no reader of a ring waits long. */
	for (size_t i = 0, count = 1; i < count; i++) {
		pthread_mutex_lock(&binaries->lock);
		count = binaries->list.count;
		if (i < count)
			review(binaries, &binaries->list.items[i]);
		pthread_mutex_unlock(&binaries->lock);
	}
}

void binaries_describe(struct binaries *binaries, struct perf_description *description)
{
	AUTO(table_free) struct table listed = { 0 };

	binaries_review(binaries);
	vec_each(binary, &binaries->list) {
		const struct key path = key_of_text(binary->map.path, 0);

		if (!binary->is_sampled || !binary->map.build_id.size || table_get(&listed, path) ||
		    table_get(&binaries->by_path, path) == SHARED_PATH)
			continue;
		table_put(&listed, path, 1);
		vec_push(&description->build_ids,
			 { binary->map.path, binary->map.build_id, MODE_USER, -1 });
	}
}

void binaries_keep(struct binaries *binaries, notice_fn *notice)
{
	struct error err;

	vec_each(binary, &binaries->list) {
		const struct cache_entry entry = entry_of(binary);

		/* It may have been overwritten in place. */
		if (!binary->is_sampled || binary->fd < 0 ||
		    build_id_cache_has(binaries->cache, &entry) ||
		    !is_same_build(build_id_of_file(binary->fd), entry.id))
			continue;
		if (!build_id_cache_add(binaries->cache, &entry, binary->fd, &err)) {
			notify(notice, SEVERITY_INFO,
			       "the binaries were not kept, so a rebuild will cost their names "
			       "(%s); "
			       "set PERF_BUILDID_DIR to another place, or use -N",
			       err.message);
			return;
		}
	}
}
