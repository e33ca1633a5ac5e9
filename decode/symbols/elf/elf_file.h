/* An open ELF file, and the facts about it that the search needs. One thread at a time. */
#pragma once

#include "base/alloc.h"
#include "decode/symbols/elf/build_id.h"

#include <gelf.h>
#include <sys/stat.h>

/* As a path, this process's own vdso. */
#define OWN_VDSO "[vdso]"

/* A zeroed one is closed. */
struct elf_file {
	Elf *elf;
	int fd;
	GElf_Ehdr header;
	struct stat status; /* of the file on the disk, even if `fd` is an unpacked copy */
	size_t section_names;
};

struct segment {
	uint64_t offset, size, address;
};

typedef VEC(struct segment) segment_list;

/*
 * False with errno: EINVAL if it is no regular file, ENOEXEC if no ELF file. A compressed file,
 * as kernel modules are, is unpacked. Section headers and data may be changed in memory.
 */
bool elf_file_open(struct elf_file *file, const char *path);
/* Takes the descriptor, even when it fails. */
bool elf_file_adopt(struct elf_file *file, int fd);
/* Keeps what was read so far, and gives the descriptor to the caller. */
int elf_file_detach(struct elf_file *file);
void elf_file_close(struct elf_file *file);
#define AUTO_ELF AUTO(elf_file_close)

/* A nameless file that holds the bytes, or -1. */
int memory_file(const void *bytes, size_t size);

/* Never NULL. */
const char *elf_file_section_name(const struct elf_file *file, const GElf_Shdr *header);
/* NULL also for one whose content was stripped. */
Elf_Scn *elf_file_section(const struct elf_file *file, const char *name, GElf_Shdr *header);
/* A section's bytes as they are in the file, or NULL. */
Elf_Data *elf_file_bytes(const struct elf_file *file, const char *name);

struct build_id elf_file_build_id(const struct elf_file *file);
bool elf_file_is_swapped(const struct elf_file *file);
bool elf_file_has_symtab(const struct elf_file *file);
bool elf_file_has_dwarf(const struct elf_file *file);
/* False for a separate debug file. */
bool elf_file_has_code(const struct elf_file *file);
/* Whether its section headers lie past its end. */
bool elf_file_is_cut_short(const struct elf_file *file);
/* Where file offsets are loaded. For a debug file, they are those of its binary. */
void elf_file_segments(const struct elf_file *file, segment_list *segments);
