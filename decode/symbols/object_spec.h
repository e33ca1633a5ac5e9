/* What the user and the recording say about an object, which is a binary or a kernel or JIT code.
 */
#pragma once

#include "base/build_id.h"

#include <stdbool.h>
#include <stddef.h>

struct archive;
struct object;

struct symbol_options {
	const char *symfs, *kallsyms, *vmlinux;
	const char *build_id_cache; /* NULL: perf's own */
	const char *const *debug_dirs;
	size_t debug_dir_count;
	struct archive *archive; /* if set, it gets a copy of each file that gave names */
	uint64_t cache_limit;	 /* of pconv's own cache, in bytes; 0: do without it */
	size_t other_inputs;	 /* of the same command */
	bool use_debuginfod;
	bool skip_debug_info; /* no inlined frames, files or lines */
	/*
	 * A Unix time by which the recording was over, such as its file's modification time; 0 if
	 * unknown. Where there is no build id, a binary that was written later lends no names.
	 */
	int64_t recording_ended_by_ns;
	int64_t recording_began_at_ns; /* when its file was made; 0 if unknown */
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

/* For the `dso` row. */
struct object_report {
	const char *symbols; /* "dwarf", "symtab", "kallsyms", "jit", "missing" or "mismatch" */
	const char *source;  /* the file that the names came from, or NULL */
	const char *reason;  /* why names are missing or doubtful, or NULL */
	const char *advice;  /* what would fix that, or NULL */
	bool has_link_bias;
	uint64_t link_bias; /* the address of its code less the file offset, if all of it has one */
};
