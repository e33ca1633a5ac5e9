/*
 * The symbolizer's state. Private to decode/symbols/.
 *
 * An object is located, loaded and resolved, in that order, each step on any one thread.
 */
#pragma once

#include "decode/symbols/kernel/kallsyms.h"
#include "decode/symbols/search/locate.h"
#include "decode/symbols/search/origin.h"

#include <pthread.h>

/* A file that passed the checks. It is kept by path, so that it costs no descriptor. */
struct found_file {
	const char *path; /* NULL: none */
	struct stat status;
};

enum kallsyms_place {
	KALLSYMS_GIVEN,
	KALLSYMS_EMBEDDED,
	KALLSYMS_CACHED,
	KALLSYMS_LIVE,
	KALLSYMS_PLACES,
};

/* Read by the first of the kernel and its modules to need it. */
struct shared_kallsyms {
	pthread_mutex_t lock;
	char *path; /* set once it was tried */
	char *failure;
	struct kallsyms content;
};

struct symbolizer {
	const struct symbol_options *options;
	const struct perf_info *info; /* these three are for the calling thread only */
	struct diags *diags;
	VEC(struct object *) objects;

	/* Fixed before the first task. */
	struct arena arena;
	struct origin origin;
	const char *symfs, *cache; /* NULL when there is none */
	VEC(const char *) debug_roots;
	bool has_debuginfod;

	struct workers *workers;
	struct shared_kallsyms kallsyms[KALLSYMS_PLACES];
	_Atomic uint64_t highest_kernel_offset;
	_Atomic uint64_t early_dwarf_bytes;
};

struct object {
	struct symbolizer *symbolizer;
	struct object_spec spec;
	uint32_t index;
	struct jit *jit;

	pthread_mutex_t search_lock;
	bool is_located;
	struct found_file code, debug;

	segment_list segments;
	uint64_t bias; /* without segments, an offset plus this is an address */
	struct symbol_table own_symbols, stubs;
	const struct symbol_table *symbols; /* its own, or a kallsyms; NULL for none */
	uint32_t module;		    /* its number in that table */
	const struct found_file *dwarf_source;
	struct dwarf_file *dwarf;

	atomic_int awaited; /* of its load and its queries */
	VEC(struct symbol_query *) queries;

	struct object_report report;
	struct diags diags; /* until the calling thread collects them */
	struct arena arena;
};

/* Text that lasts as long as the object. */
const char *object_printf(struct object *object, const char *format, ...) PRINTF_LIKE(2, 3);

/* Sets `code` and `debug`, or else the report's reason. */
void object_locate(struct object *object);
/* False if it is gone or has changed since it was found. */
bool found_file_open(const struct found_file *found, struct elf_file *file);
/* The dwz file that holds part of `file`'s DWARF. True also if there is no such link. */
bool object_locate_supplement(struct object *object, const struct elf_file *file, const char *path,
			      struct found_file *supplement);
/* perf's cached file of a kind such as "kallsyms". To be freed; NULL without a cache or an id. */
char *cached_file_path(const struct symbolizer *symbolizer, const struct build_id *id,
		       const char *kind);

/* Both set `symbols` and the report, if they find any. */
void object_load_elf(struct object *object);
void object_load_kallsyms(struct object *object);
/* Sets `bias` for a kernel image. False if the image cannot be the recorded kernel. */
bool kernel_place_image(struct object *object, const struct elf_file *file, struct error *why);
/* Whether reading the running kernel's symbols can stop after the highest query. */
bool kernel_may_stop_early(const struct object *object);

void object_load_dwarf(struct object *object);
void object_answer_queries(struct object *object);
