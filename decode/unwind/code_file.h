/*
 * A binary as functions and the calls between them, from its .eh_frame and its instructions. No
 * symbol table is needed. Addresses are link-time ones. Private to decode/unwind/.
 */
#pragma once

#include "decode/symbols/elf/go_symbols.h"
#include "decode/symbols/elf/got.h"
#include "decode/unwind/branch.h"
#include "decode/unwind/cfi_file.h"

/* What the unwind rule for an address says of the frame pointer there. */
struct frame_row {
	uint64_t start, end; /* 0 without a rule */
	int64_t stack_size;  /* pushed since the call, if the rule counts from the stack pointer */
	bool keeps_frame, is_outermost, is_signal, is_go;
};

/* A call, or a jump to another function that leaves this one's frame behind. */
struct code_exit {
	uint64_t end; /* of the instruction */
	uint64_t target;
	const struct got_entry *import; /* where the target, a stub, leads; or NULL */
	bool is_call;
};

struct code_function {
	uint64_t start, end;
	struct code_file *file;
	uint32_t go_stack_sizes; /* 0 unless it is Go's */
	/* The rest is set by code_function_read(). */
	const struct code_exit *exits;
	uint32_t exit_count;
	bool is_read, keeps_frame, has_computed_call, has_computed_jump;
	bool has_sought_return, returns;
};

struct code_export {
	uint64_t address;
	bool is_resolver;
};

enum {
	CODE_DESCRIPTORS = 4,
};

/* A zeroed one is empty. Only a few files are open at a time. */
struct code_files {
	VEC(struct code_file_entry {
		struct code_file *file;
		bool was_sought;
	})
	by_object;
	struct code_file *open[CODE_DESCRIPTORS];
	size_t next_to_close;
	VEC(uint8_t) bytes;
};

struct code_file {
	struct code_files *files;
	struct object *object;
	struct cfi_file *cfi;
	unsigned machine;
	int fd;

	bool is_listed; /* the rest is read when it is first needed */
	VEC(struct code_function) functions;
	uint64_t main;	     /* 0: unknown, or a library */
	uint64_t start_main; /* __libc_start_main, if the program is linked statically */
	struct go_frames go;
	struct got got;
	VEC(struct code_export) exports;
	struct table export_of_name;
	struct arena arena;
};

/* NULL without a binary for x86-64 or aarch64. */
struct code_file *code_file_of(struct code_files *files, struct object *object);
void code_files_free(struct code_files *files);

struct frame_row code_file_row(struct code_file *file, uint64_t address);
/* As many of those bytes as there are. They last until the next call on any file. */
struct code_bytes code_file_bytes(struct code_file *file, uint64_t address, size_t size);
/* These give NULL for none. */
struct code_function *code_file_function(struct code_file *file, uint64_t inside);
const struct code_export *code_file_export(struct code_file *file, const char *name);

/* False for a branch that is computed, or that leads to the start of no function or stub. */
bool code_file_exit(struct code_file *file, struct branch branch, struct code_exit *exit);
void code_function_read(struct code_function *function);
/* Whether it ever takes its frame down again. */
bool code_function_returns(struct code_function *function);
