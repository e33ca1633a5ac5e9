/*
 * Writes table b-trees straight into a SQLite file, as https://sqlite.org/fileformat2.html
 * describes them. Only for empty tables without an index, in a file that nobody else has open.
 */
#pragma once

#include "formats/db/loader.h"

enum {
	DB_PAGE_SIZE = 16384,
};

struct page_file;
struct page_tree;

/* `fd` holds a database of `page_count` pages, with no free ones. New pages follow them. */
struct page_file *page_file_open(int fd, uint32_t page_count);
/* The errno of the first write that failed, or 0. */
int page_file_error(const struct page_file *file);
/* Completes every tree, then the file's header. */
void page_file_finish(struct page_file *file);
void page_file_close(struct page_file *file);

/* The table whose root is that page. It belongs to the file. */
struct page_tree *page_tree_open(struct page_file *file, uint32_t root_page);
/* Ids must rise, and be below 2^56. */
void page_tree_add_row(struct page_tree *tree, uint64_t id, const struct db_row *row);
/* A row of one BLOB, or of one TEXT. */
void page_tree_add_bytes(struct page_tree *tree, uint64_t id, const void *bytes, size_t size,
			 bool is_text);
