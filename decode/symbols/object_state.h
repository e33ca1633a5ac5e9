/*
 * The state of the symbolizer and of each object. Private to decode/symbols/ and decode/unwind/.
 *
 * An object is located, loaded and resolved, in that order, each step on any one thread.
 */
#pragma once

#include "base/diag.h"
#include "decode/symbols/cache/store.h"
#include "decode/symbols/kernel/kallsyms.h"
#include "decode/symbols/search/origin.h"
#include "decode/symbols/symbol_query.h"

#include <pthread.h>
#include <stdatomic.h>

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

enum object_file {
	OBJECT_FILE_CODE,  /* the binary itself, or the vdso's image */
	OBJECT_FILE_DEBUG, /* its separate debug file */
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
	_Atomic uint64_t early_dwarf_bytes;
	atomic_bool has_early_giant;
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
	struct found_file supplement; /* its dwz file */
	struct cache_key cached_names;
	struct dwarf_file *dwarf;

	atomic_int awaited; /* of its load and its queries */
	VEC(struct symbol_query *) queries;

	struct object_report report;
	struct diags diags; /* until the calling thread collects them */
	struct arena arena;
};

/* Text that lasts as long as the object. */
const char *object_printf(struct object *object, const char *format, ...) PRINTF_LIKE(2, 3);

const struct object_spec *object_spec(const struct object *object);
/* Dense, from 0, in the order of symbolizer_add(). */
uint32_t object_index(const struct object *object);

void found_file_set(struct object *object, struct found_file *found, const char *path,
		    const struct elf_file *file);
/* False if it is gone or has changed since it was found. */
bool found_file_open(const struct found_file *found, struct elf_file *file);
