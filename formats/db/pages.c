#include "formats/db/pages.h"

#include "base/vec.h"

#include <endian.h>
#include <errno.h>

/* The file's header. */
enum {
	FILE_HEADER_SIZE = 100,
	CHANGE_COUNTER_AT = 24,
	PAGE_COUNT_AT = 28,
	COUNT_VALID_FOR_AT = 92,
	/* SQLite takes its locks on the bytes at 1 GiB, so their page is never used. */
	LOCK_PAGE = (1 << 30) / DB_PAGE_SIZE + 1,
};

/* A b-tree page: a header, the cells' offsets, free space, and the cells at the very end. */
enum {
	INTERIOR_PAGE = 5,
	LEAF_PAGE = 13,
	CELL_COUNT_AT = 3,
	CONTENT_START_AT = 5,
	LAST_CHILD_AT = 8,
	LEAF_HEADER_SIZE = 8,
	INTERIOR_HEADER_SIZE = 12,
	CELL_OFFSET_SIZE = 2,
	PAGE_NUMBER_SIZE = 4,
	SMALLEST_CELL = 4,
	LONGEST_VARINT = 8, /* for values below 2^56 */
	LEAF_ROOM = DB_PAGE_SIZE - LEAF_HEADER_SIZE,
	MOST_LEAF_CELLS = LEAF_ROOM / (SMALLEST_CELL + CELL_OFFSET_SIZE),
	MOST_CHILDREN = (DB_PAGE_SIZE - INTERIOR_HEADER_SIZE) /
			(CELL_OFFSET_SIZE + PAGE_NUMBER_SIZE + LONGEST_VARINT),
	/* How much of a record stays in its leaf: the format's X and M. */
	MOST_LOCAL = DB_PAGE_SIZE - 35,
	LEAST_LOCAL = (DB_PAGE_SIZE - 12) * 32 / 255 - 23,
	OVERFLOW_ROOM = DB_PAGE_SIZE - PAGE_NUMBER_SIZE,
};

/* How a record's header gives the type and size of a value. */
enum serial_type {
	SERIAL_NULL = 0,
	SERIAL_8_BITS,
	SERIAL_16_BITS,
	SERIAL_24_BITS,
	SERIAL_32_BITS,
	SERIAL_48_BITS,
	SERIAL_64_BITS,
	SERIAL_ZERO = 8, /* and 9 is one */
	SERIAL_EMPTY_BLOB = 12,
	SERIAL_EMPTY_TEXT,
};

enum {
	BUFFERED_PAGES = 16,
	VARINT_BITS = 7,
	VARINT_MORE = 0x80,
};

struct child {
	uint64_t last_id;
	uint32_t page;
};

struct page_tree {
	struct page_file *file;
	uint32_t root_page;
	VEC(struct child) children; /* the leaves so far: a thousandth of the table's size */
	uint64_t last_id;

	/* The next leaf. A cell is built in place, and moved on if it turns out not to fit. */
	size_t cell_count, used;
	uint16_t starts[MOST_LEAF_CELLS];
	uint8_t cells[2 * DB_PAGE_SIZE];
};

struct page_file {
	int fd;
	_Atomic int error; /* asked for while another thread writes */
	VEC(struct page_tree *) trees;
	uint32_t written, buffered; /* page counts */
	uint8_t buffer[BUFFERED_PAGES][DB_PAGE_SIZE];
};

static void put_u16(uint8_t *at, size_t value)
{
	const uint16_t big = htobe16((uint16_t)value);

	memcpy(at, &big, sizeof(big));
}

static void put_u32(uint8_t *at, uint32_t value)
{
	const uint32_t big = htobe32(value);

	memcpy(at, &big, sizeof(big));
}

static size_t varint_size(uint64_t value)
{
	size_t size = 1;

	while (value >>= VARINT_BITS)
		size++;
	return size;
}

static inline uint8_t *put_varint(uint8_t *at, uint64_t value)
{
	const size_t size = varint_size(value);

	at[size - 1] = value % VARINT_MORE;
	for (size_t i = size - 1; i > 0; i--) {
		value >>= VARINT_BITS;
		at[i - 1] = (uint8_t)(value | VARINT_MORE);
	}
	return at + size;
}

static void write_from_page(struct page_file *file, uint32_t page, const void *bytes, size_t size)
{
	if (!file->error &&
	    !file_write_at(file->fd, bytes, size, (uint64_t)(page - 1) * DB_PAGE_SIZE))
		file->error = errno;
}

static void flush(struct page_file *file)
{
	write_from_page(file, file->written + 1, file->buffer, file->buffered * DB_PAGE_SIZE);
	file->written += file->buffered;
	file->buffered = 0;
}

static uint32_t next_page_number(const struct page_file *file)
{
	const uint32_t next = file->written + file->buffered + 1;

	return next + (next == LOCK_PAGE);
}

/* Room for page next_page_number(), which the caller must fill to the last byte. */
static uint8_t *take_page(struct page_file *file)
{
	if (file->written + file->buffered + 1 == LOCK_PAGE) {
		flush(file);
		file->written++;
	}
	if (file->buffered == BUFFERED_PAGES)
		flush(file);
	return file->buffer[file->buffered++];
}

static void put_page_header(uint8_t *page, uint8_t type, size_t cell_count, size_t content_start)
{
	page[0] = type;
	put_u16(page + CELL_COUNT_AT, cell_count);
	put_u16(page + CONTENT_START_AT, content_start);
}

static void fill_leaf(uint8_t *page, const struct page_tree *tree)
{
	const size_t content_start = DB_PAGE_SIZE - tree->used;

	memset(page, 0, content_start);
	put_page_header(page, LEAF_PAGE, tree->cell_count, content_start);
	for (size_t i = 0; i < tree->cell_count; i++)
		put_u16(page + LEAF_HEADER_SIZE + i * CELL_OFFSET_SIZE,
			content_start + tree->starts[i]);
	memcpy(page + content_start, tree->cells, tree->used);
}

/* Every child but the last has a cell. */
static void fill_interior(uint8_t *page, const struct child *children, size_t count)
{
	size_t content_start = DB_PAGE_SIZE;

	memset(page, 0, DB_PAGE_SIZE);
	for (size_t i = 0; i + 1 < count; i++) {
		content_start -= PAGE_NUMBER_SIZE + varint_size(children[i].last_id);
		put_u32(page + content_start, children[i].page);
		put_varint(page + content_start + PAGE_NUMBER_SIZE, children[i].last_id);
		put_u16(page + INTERIOR_HEADER_SIZE + i * CELL_OFFSET_SIZE, content_start);
	}
	put_page_header(page, INTERIOR_PAGE, count - 1, content_start);
	put_u32(page + LAST_CHILD_AT, children[count - 1].page);
}

static void end_leaf(struct page_tree *tree)
{
	vec_push(&tree->children, { tree->last_id, next_page_number(tree->file) });
	fill_leaf(take_page(tree->file), tree);
	tree->cell_count = 0;
	tree->used = 0;
}

/* Accepts the cell that was built after the leaf's others, and ends at `end`. */
static inline void accept_cell(struct page_tree *tree, uint64_t id, const uint8_t *end)
{
	const uint8_t *cell = tree->cells + tree->used;
	const size_t size = (size_t)(end - cell);

	if (UNLIKELY(tree->used + size + (tree->cell_count + 1) * CELL_OFFSET_SIZE > LEAF_ROOM)) {
		end_leaf(tree);
		memmove(tree->cells, cell, size);
	}
	tree->starts[tree->cell_count++] = (uint16_t)tree->used;
	tree->used += size;
	tree->last_id = id;
}

static inline bool fits(int64_t value, unsigned size)
{
	return (uint64_t)value + BIT(8 * size - 1) < BIT(8 * size);
}

/* Stores eight bytes whatever the size; the next value covers the excess. */
static inline uint8_t *put_sized(uint8_t *at, int64_t value, unsigned size)
{
	const uint64_t big = htobe64((uint64_t)value << (64 - 8 * size));

	memcpy(at, &big, sizeof(big));
	return at + size;
}

/* A column's values are mostly of one size, so these branches beat counting leading zeros. */
static inline uint8_t *put_integer(uint8_t *at, int64_t value, uint8_t *type)
{
	if (fits(value, 1)) {
		const bool needs_byte = (uint64_t)value > 1;

		*type = needs_byte ? SERIAL_8_BITS : (uint8_t)(SERIAL_ZERO + value);
		*at = (uint8_t)value;
		return at + needs_byte;
	}
	if (fits(value, 2))
		return *type = SERIAL_16_BITS, put_sized(at, value, 2);
	if (fits(value, 3))
		return *type = SERIAL_24_BITS, put_sized(at, value, 3);
	if (fits(value, 4))
		return *type = SERIAL_32_BITS, put_sized(at, value, 4);
	if (fits(value, 6))
		return *type = SERIAL_48_BITS, put_sized(at, value, 6);
	return *type = SERIAL_64_BITS, put_sized(at, value, 8);
}

void page_tree_add_row(struct page_tree *tree, uint64_t id, const struct db_row *row)
{
	uint32_t nulls = row->nulls;
	size_t count = row->count;

	/* A record may stop short of the table's columns; the rest are then NULL. */
	while (count && nulls >> (count - 1) & 1)
		count--;
	uint8_t *cell = tree->cells + tree->used;
	uint8_t *record = put_varint(cell + 1, id);
	uint8_t *types = record + 2, *end = types + count;

	record[0] = (uint8_t)(end - record); /* the header's size */
	record[1] = SERIAL_NULL;	     /* the primary key, which is the cell's id */
	for (size_t i = 0; i < count; i++, nulls >>= 1) {
		if (nulls & 1)
			types[i] = SERIAL_NULL;
		else
			end = put_integer(end, row->values[i], &types[i]);
	}
	const size_t size = (size_t)(end - record);

	if (LIKELY(size < VARINT_MORE)) {
		cell[0] = (uint8_t)size;
	} else {
		memmove(cell + 2, cell + 1, (size_t)(end++ - cell) - 1);
		put_varint(cell, size);
	}
	accept_cell(tree, id, end);
}

static size_t local_size(size_t record_size)
{
	if (record_size <= MOST_LOCAL)
		return record_size;
	const size_t remainder = LEAST_LOCAL + (record_size - LEAST_LOCAL) % OVERFLOW_ROOM;

	return remainder <= MOST_LOCAL ? remainder : LEAST_LOCAL;
}

static void add_overflow_pages(struct page_file *file, const uint8_t *bytes, size_t size)
{
	for (size_t done = 0; done < size;) {
		const size_t part = MIN(size - done, (size_t)OVERFLOW_ROOM);
		uint8_t *page = take_page(file);

		memcpy(page + PAGE_NUMBER_SIZE, bytes + done, part);
		memset(page + PAGE_NUMBER_SIZE + part, 0, OVERFLOW_ROOM - part);
		done += part;
		put_u32(page, done < size ? next_page_number(file) : 0);
	}
}

void page_tree_add_bytes(struct page_tree *tree, uint64_t id, const void *bytes, size_t size,
			 bool is_text)
{
	const uint64_t type =
		(is_text ? SERIAL_EMPTY_TEXT : SERIAL_EMPTY_BLOB) + 2 * (uint64_t)size;
	const size_t header_size = 2 + varint_size(type);
	const size_t local = local_size(header_size + size) - header_size;
	uint8_t *end = put_varint(put_varint(tree->cells + tree->used, header_size + size), id);

	*end++ = (uint8_t)header_size;
	*end++ = SERIAL_NULL;
	end = put_varint(end, type);
	if (local)
		end = mempcpy(end, bytes, local);
	if (local < size) {
		put_u32(end, next_page_number(tree->file));
		end += PAGE_NUMBER_SIZE;
		add_overflow_pages(tree->file, (const uint8_t *)bytes + local, size - local);
	}
	accept_cell(tree, id, end);
}

/* Replaces the children by their parents. Shared out evenly, so that no parent has just one. */
static void add_interior_level(struct page_tree *tree)
{
	struct child *children = tree->children.items;
	const uint64_t count = tree->children.count;
	const uint64_t parents = (count + MOST_CHILDREN - 1) / MOST_CHILDREN;

	for (uint64_t i = 0; i < parents; i++) {
		const size_t first = i * count / parents, end = (i + 1) * count / parents;
		const uint32_t page = next_page_number(tree->file);

		fill_interior(take_page(tree->file), children + first, end - first);
		children[i] = (struct child){ children[end - 1].last_id, page };
	}
	tree->children.count = parents;
}

static void finish_tree(struct page_tree *tree)
{
	uint8_t root[DB_PAGE_SIZE];

	if (tree->children.count) {
		end_leaf(tree);
		while (tree->children.count > MOST_CHILDREN)
			add_interior_level(tree);
		fill_interior(root, tree->children.items, tree->children.count);
	} else {
		fill_leaf(root, tree);
	}
	write_from_page(tree->file, tree->root_page, root, sizeof(root));
}

/* A new change counter makes SQLite drop the pages that it has cached. */
static void update_file_header(struct page_file *file)
{
	uint8_t header[FILE_HEADER_SIZE] = { 0 };
	uint32_t counter;

	if (file_read_at(file->fd, header, sizeof(header), 0) < 0)
		file->error = errno;
	memcpy(&counter, header + CHANGE_COUNTER_AT, sizeof(counter));
	put_u32(header + CHANGE_COUNTER_AT, be32toh(counter) + 1);
	put_u32(header + COUNT_VALID_FOR_AT, be32toh(counter) + 1);
	put_u32(header + PAGE_COUNT_AT, file->written);
	write_from_page(file, 1, header, sizeof(header));
}

struct page_file *page_file_open(int fd, uint32_t page_count)
{
	struct page_file *file = xcalloc(1, sizeof(*file));

	file->fd = fd;
	file->written = page_count;
	return file;
}

struct page_tree *page_tree_open(struct page_file *file, uint32_t root_page)
{
	struct page_tree *tree = xmalloc(sizeof(*tree));

	memset(tree, 0, offsetof(struct page_tree, starts));
	tree->file = file;
	tree->root_page = root_page;
	vec_push(&file->trees, tree);
	return tree;
}

int page_file_error(const struct page_file *file)
{
	return file->error;
}

void page_file_finish(struct page_file *file)
{
	vec_each(tree, &file->trees)
		if ((*tree)->cell_count)
			finish_tree(*tree);
	flush(file);
	update_file_header(file);
}

void page_file_close(struct page_file *file)
{
	if (!file)
		return;
	vec_each(tree, &file->trees) {
		vec_free(&(*tree)->children);
		free(*tree);
	}
	vec_free(&file->trees);
	free(file);
}
