/* One object's call frame information. It keeps no descriptor open. Private to symbols/. */
#pragma once

#include "decode/symbols/symbols.h"

#include <elfutils/libdw.h>
#include <gelf.h>

struct cfi_file;

/* What the binary shows of an offset for which it has no rule. */
struct cfi_code {
	uint8_t bytes[16]; /* from the offset on */
	size_t size;
	uint64_t section_offset;
	bool is_in_section;
	bool is_stub;	    /* in a procedure linkage table */
	bool has_lazy_part; /* in .plt itself, whose stubs may go on to the dynamic linker */
	bool is_entry_code; /* where the program starts */
	/* As a return address: no call precedes it, or a trap follows, so none is meant to return.
	 */
	bool is_dead_end;
};

/* NULL without a matching 64-bit binary for that ELF machine. */
struct cfi_file *cfi_file_open(struct object *object, unsigned machine);
void cfi_file_close(struct cfi_file *file);

/* From .eh_frame, else .debug_frame here or in the debug file. NULL for none; else free() it. */
Dwarf_Frame *cfi_file_frame(struct cfi_file *file, uint64_t offset);
struct cfi_code cfi_file_code(const struct cfi_file *file, uint64_t offset);
/* Whether a return address is a function's start with no call before it, as makecontext() sets. */
bool cfi_file_starts_fiber(struct cfi_file *file, uint64_t offset);
bool cfi_file_is_stub(const struct cfi_file *file, uint64_t offset);

const GElf_Ehdr *cfi_file_header(const struct cfi_file *file);
/* Between file offsets and link-time addresses. False outside the code. */
bool cfi_file_address(const struct cfi_file *file, uint64_t offset, uint64_t *address);
bool cfi_file_offset(const struct cfi_file *file, uint64_t address, uint64_t *offset);
/* Like cfi_file_frame(), but by address and from .eh_frame alone, which is quick to load. */
Dwarf_Frame *cfi_file_eh_frame(struct cfi_file *file, uint64_t address);
