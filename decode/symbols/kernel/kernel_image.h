/* How far KASLR has moved the kernel from where its image or list has it. */
#pragma once

#include "decode/symbols/object_state.h"

enum {
	KERNEL_PAGE = 4096,
};

const char *kernel_base_symbol(const struct object_spec *spec);
/* Sets `bias` from that symbol's address. False unless the kernel has moved by whole pages. */
bool kernel_place_at(struct object *object, uint64_t symbol_address, struct error *why);
/* Sets `bias` for a kernel image. False if the image cannot be the recorded kernel. */
bool kernel_place_image(struct object *object, const struct elf_file *file, struct error *why);
