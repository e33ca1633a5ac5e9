#include "decode/symbols/cfi_file.h"

#include "base/file.h"
#include "decode/symbols/locate.h"

#include <gelf.h>

/* _start, with the dynamic linker's _dl_start_user, is no longer than this. */
#define ENTRY_CODE_SIZE 80
/* Each new address walks these lists. Real binaries have a few entries. */
#define MAX_RANGES 256

struct segment {
	uint64_t offset, size, address;
};

struct code_section {
	uint64_t offset, size;
	bool is_stub, has_lazy_part;
};

struct cfi_file {
	struct object *object;
	Elf *elf, *debug_elf;
	uint64_t entry;
	VEC(struct segment) segments;
	VEC(struct code_section) sections;
	Dwarf_CFI *eh_frame;
	Dwarf *dwarf; /* whichever file has .debug_frame */
	bool has_sought_dwarf;
};

static Elf *open_elf(struct object *object, enum object_file which)
{
	AUTO_CLOSE const int fd = object_open_file(object, which);
	Elf *elf = fd < 0 ? NULL : elf_begin(fd, ELF_C_READ_MMAP, NULL);

	if (elf && (elf_kind(elf) != ELF_K_ELF || elf_cntl(elf, ELF_C_FDREAD) != 0)) {
		elf_end(elf);
		return NULL;
	}
	return elf;
}

/* Empty when the section cannot be read. */
static const char *section_name(Elf *elf, Elf_Scn *section, GElf_Shdr *header)
{
	const char *name = NULL;
	size_t names;

	*header = (GElf_Shdr){ 0 };
	if (elf_getshdrstrndx(elf, &names) == 0 && gelf_getshdr(section, header))
		name = elf_strptr(elf, names, header->sh_name);
	return name ? name : "";
}

static void list_segments(struct cfi_file *file)
{
	GElf_Phdr header;

	for (int i = 0; i < MAX_RANGES && gelf_getphdr(file->elf, i, &header); i++)
		if (header.p_type == PT_LOAD)
			vec_push(&file->segments,
				 { header.p_offset, header.p_filesz, header.p_vaddr });
}

static void list_code_sections(struct cfi_file *file)
{
	Elf_Scn *section = NULL;
	GElf_Shdr header;

	while (file->sections.count < MAX_RANGES && (section = elf_nextscn(file->elf, section))) {
		const char *name = section_name(file->elf, section, &header);
		const bool is_stub =
			strncmp(name, ".plt", strlen(".plt")) == 0 || strcmp(name, ".iplt") == 0;

		if (header.sh_flags & SHF_EXECINSTR)
			vec_push(&file->sections, { header.sh_offset, header.sh_size, is_stub,
						    strcmp(name, ".plt") == 0 });
	}
}

struct cfi_file *cfi_file_open(struct object *object, unsigned machine)
{
	elf_version(EV_CURRENT);

	Elf *elf = open_elf(object, OBJECT_FILE_CODE);
	GElf_Ehdr header;

	if (!elf || !gelf_getehdr(elf, &header) || header.e_machine != machine ||
	    header.e_ident[EI_CLASS] != ELFCLASS64) {
		elf_end(elf);
		return NULL;
	}

	struct cfi_file *file = xcalloc(1, sizeof(*file));

	file->object = object;
	file->elf = elf;
	file->entry = header.e_entry;
	file->eh_frame = dwarf_getcfi_elf(elf);
	list_segments(file);
	list_code_sections(file);
	return file;
}

void cfi_file_close(struct cfi_file *file)
{
	if (!file)
		return;
	dwarf_cfi_end(file->eh_frame);
	dwarf_end(file->dwarf);
	elf_end(file->debug_elf);
	elf_end(file->elf);
	vec_free(&file->segments);
	vec_free(&file->sections);
	free(file);
}

/* Looks first, because libdw unpacks every compressed section as it opens a file. */
static Dwarf *open_debug_frame(Elf *elf)
{
	Elf_Scn *section = NULL;
	GElf_Shdr header;

	while (elf && (section = elf_nextscn(elf, section))) {
		const char *name = section_name(elf, section, &header);

		if (header.sh_type != SHT_NOBITS &&
		    (strcmp(name, ".debug_frame") == 0 || strcmp(name, ".zdebug_frame") == 0))
			return dwarf_begin_elf(elf, DWARF_C_READ, NULL);
	}
	return NULL;
}

static Dwarf_CFI *debug_frame(struct cfi_file *file)
{
	if (!file->has_sought_dwarf) {
		file->has_sought_dwarf = true;
		file->dwarf = open_debug_frame(file->elf);
		if (!file->dwarf) {
			file->debug_elf = open_elf(file->object, OBJECT_FILE_DEBUG);
			file->dwarf = open_debug_frame(file->debug_elf);
		}
	}
	return file->dwarf ? dwarf_getcfi(file->dwarf) : NULL;
}

static bool find_address(const struct cfi_file *file, uint64_t offset, uint64_t *address)
{
	vec_each(segment, &file->segments)
		if (offset - segment->offset < segment->size) {
			*address = offset - segment->offset + segment->address;
			return true;
		}
	return false;
}

static Dwarf_Frame *frame_in(Dwarf_CFI *cfi, uint64_t address)
{
	Dwarf_Frame *frame = NULL;

	return cfi && dwarf_cfi_addrframe(cfi, address, &frame) == 0 ? frame : NULL;
}

Dwarf_Frame *cfi_file_frame(struct cfi_file *file, uint64_t offset)
{
	uint64_t address;

	if (!find_address(file, offset, &address))
		return NULL;

	Dwarf_Frame *frame = frame_in(file->eh_frame, address);

	return frame ? frame : frame_in(debug_frame(file), address);
}

struct cfi_code cfi_file_code(const struct cfi_file *file, uint64_t offset)
{
	struct cfi_code code = { 0 };
	size_t size = 0;
	const uint8_t *image = (const uint8_t *)elf_rawfile(file->elf, &size);
	uint64_t address;

	if (!image || offset >= size || !find_address(file, offset, &address))
		return code;
	code.bytes = image + offset;
	code.size = size - offset;
	code.is_entry_code = file->entry && address - file->entry < ENTRY_CODE_SIZE;
	vec_each(section, &file->sections)
		if (offset - section->offset < section->size) {
			code.is_in_section = true;
			code.section_offset = offset - section->offset;
			code.is_stub = section->is_stub;
			code.has_lazy_part = section->has_lazy_part;
		}
	return code;
}
