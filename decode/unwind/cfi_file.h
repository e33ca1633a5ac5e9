/* One object's call frame information. It keeps no descriptor open. Private to symbols/. */
#pragma once

#include "decode/symbols/symbols.h"

#include <elfutils/libdw.h>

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
};

/* NULL without a matching 64-bit binary for that ELF machine. */
struct cfi_file *cfi_file_open(struct object *object, unsigned machine);
void cfi_file_close(struct cfi_file *file);

/* From .eh_frame, else .debug_frame here or in the debug file. NULL for none; else free() it. */
Dwarf_Frame *cfi_file_frame(struct cfi_file *file, uint64_t offset);
struct cfi_code cfi_file_code(const struct cfi_file *file, uint64_t offset);
