/* Prepares an ELF file for libdw: only the sections that are needed, inflated and relocated. */
#pragma once

#include "base/error.h"
#include "decode/symbols/elf/elf_file.h"

#include <elfutils/libdw.h>

#define DWARF_STRING_ROOM 32

struct dwarf_image {
	struct elf_file file;
	Dwarf *dwarf;
	VEC(void *) inflated;
	const Elf_Data *padded_strings;
};

/* `file` is open, and the rest zeroed. On success it holds no descriptor. Close it either way. */
bool dwarf_image_open(struct dwarf_image *image, struct error *err);
/* Lets DWARF_STRING_ROOM bytes be written over any string of .debug_str, even the last. */
void dwarf_image_make_room(struct dwarf_image *image);
bool dwarf_image_has_room(const struct dwarf_image *image, const char *string);
/* Another handle on the same sections, for another thread. It cannot find .dwo files. */
Dwarf *dwarf_image_new_handle(const struct dwarf_image *image);
void dwarf_image_close(struct dwarf_image *image);
