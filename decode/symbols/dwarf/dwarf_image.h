/* Prepares an ELF file for libdw: only the sections that are needed, inflated and relocated. */
#pragma once

#include "base/error.h"
#include "decode/symbols/elf/elf_file.h"

#include <elfutils/libdw.h>

struct dwarf_image {
	struct elf_file file;
	Dwarf *dwarf;
	VEC(void *) inflated;
};

/* `file` is open, and the rest zeroed. On success it holds no descriptor. Close it either way. */
bool dwarf_image_open(struct dwarf_image *image, struct error *err);
void dwarf_image_close(struct dwarf_image *image);
