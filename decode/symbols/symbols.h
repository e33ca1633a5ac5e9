/*
 * Names for addresses. The decoder announces each object when a sample first falls in it, so
 * that it can load in the background, and asks for all names at once at the end. Call everything
 * from one thread; diagnostics are noted only within those calls.
 */
#pragma once

#include "base/diag.h"
#include "base/workers.h"
#include "formats/perf/info.h"

struct symbolizer;
struct object;

struct symbol_options {
	const char *symfs, *kallsyms, *vmlinux;
	const char *build_id_cache; /* NULL: perf's own */
	const char *const *debug_dirs;
	size_t debug_dir_count;
	bool use_debuginfod;
	bool skip_debug_info; /* no inlined frames, files or lines */
	/*
	 * A Unix time by which the recording was over, such as its file's modification time; 0 if
	 * unknown. Where there is no build id, a binary that was written later lends no names.
	 */
	int64_t recording_ended_by_ns;
};

enum object_kind {
	OBJECT_FILE,	  /* offsets are file offsets */
	OBJECT_VDSO,	  /* offsets count from the map's start */
	OBJECT_KERNEL,	  /* offsets count from `base`, and may wrap below it */
	OBJECT_MODULE,	  /* offsets count from `base`, the map's start */
	OBJECT_ANONYMOUS, /* all of one process's anonymous code; offsets are addresses */
};

/* Copied by symbolizer_add(). */
struct object_spec {
	enum object_kind kind;
	const char *path;	  /* as recorded, with any " (deleted)" */
	const char *name;	  /* as perf shows it: "libc.so.6", "[ext4]" */
	struct build_id build_id; /* as recorded */
	int32_t pid;		  /* a process that mapped it; -1 for the kernel */
	uint32_t major, minor;	  /* these four are 0 when not recorded */
	uint64_t inode, inode_generation;
	bool is_32_bit; /* a vdso mapped below 4 GiB */
	uint64_t base;	/* the run-time address of offset 0; for the kernel, 0 when hidden */
	uint64_t size;	/* of a kernel or module map */
	const char *base_symbol;  /* the kernel's symbol at `base`, such as "_text", or NULL */
	const char *jitdump_path; /* a jit-PID.dump that the process has mapped, or NULL */
};

/* One level of inlining. Strings last as long as the symbolizer, and are NULL when unknown. */
struct symbol_frame {
	const char *function, *linkage_name, *file;
	uint32_t line; /* 0: unknown */
};

struct symbol_query {
	struct object *object;
	uint64_t offset;  /* for a caller, already inside its call instruction */
	uint32_t version; /* from object_code_version() */
	/* The answer: innermost first, all but the last inlined; no frames when there is no name.
	 */
	uint32_t frame_count;
	const struct symbol_frame *frames;
};

/* For the `dso` row. */
struct object_report {
	const char *symbols; /* "dwarf", "symtab", "kallsyms", "jit", "missing" or "mismatch" */
	const char *source;  /* the file that the names came from, or NULL */
	const char *reason;  /* why names are missing or doubtful, or NULL */
	const char *advice;  /* what would fix that, or NULL */
};

/*
 * All four outlive it. `info` may still grow, so only the calling thread may read it. Freeing it
 * stops the workers.
 */
struct symbolizer *symbolizer_new(const struct symbol_options *options,
				  const struct perf_info *info, struct workers *workers,
				  struct diags *diags);
void symbolizer_free(struct symbolizer *symbolizer);

/* Returns at once. */
struct object *symbolizer_add(struct symbolizer *symbolizer, const struct object_spec *spec);

/* Whether an offset in it can hold different code at different times, as with a jitdump. */
bool object_changes_over_time(struct object *object);
/* Tells apart the pieces of code that `offset` held; 0 for none, and if the object never changes.
 */
uint32_t object_code_version(struct object *object, uint64_t offset, uint64_t time);
/* Whether an anonymous object's map or jitdump has a name for `offset` at that time. */
bool object_lists_code(struct object *object, uint64_t offset, uint64_t time);

/* Answers every query, in any order of objects. Called once, at the end. */
void symbolizer_resolve(struct symbolizer *symbolizer, struct symbol_query *queries, size_t count);
/* After symbolizer_resolve(). */
struct object_report object_report(const struct object *object);
