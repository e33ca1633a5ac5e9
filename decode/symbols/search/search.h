/* What the searches for a binary and for its debug file share. */
#pragma once

#include "decode/symbols/object.h"

struct search {
	struct object *object;
	const struct symbolizer *symbolizer;
	const char *path;   /* as recorded, less any " (deleted)" */
	struct build_id id; /* as recorded, or else the binary's own */
	bool code_has_dwarf, debug_has_dwarf;
	const char *link_name; /* from .gnu_debuglink */
	uint32_t link_crc;
	/* The first file that was there, but would not do. */
	const struct diag_kind *refusal;
	const char *reason;
};

void found_file_set(struct object *object, struct found_file *found, const char *path,
		    const struct elf_file *file);
/* ROOT/.build-id/xx/REST, then the ending. To be freed. */
char *build_id_path(const char *root, const struct build_id *id, const char *ending);

void search_read_debug_link(struct search *search, const struct elf_file *file);
/* For a file that is known to match. It is kept only if it is the best so far. */
void search_keep_debug(struct search *search, const char *path, const struct elf_file *file);
void search_find_debug(struct search *search);
