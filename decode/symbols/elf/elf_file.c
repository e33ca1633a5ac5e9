#include "decode/symbols/elf/elf_file.h"

#include "base/file.h"
#include "base/unpack.h"

#include <errno.h>
#include <link.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <unistd.h>

/*
 * Smaller files are read rather than mapped, so that one that shrinks under us gives an error and
 * not SIGBUS. Of larger ones, too little is used to be worth a copy.
 */
#define SMALLEST_MAPPED_FILE MIB(32)

enum {
	MAGIC_SIZE = 8,
};

int memory_file(const void *bytes, size_t size)
{
	const int fd = memfd_create("pconv", MFD_CLOEXEC);

	if (fd < 0 || file_write_at(fd, bytes, size, 0))
		return fd;
	close(fd);
	return -1;
}

static int open_own_vdso(void)
{
	/* NOLINTNEXTLINE(performance-no-int-to-ptr): getauxval() gives addresses as integers */
	const ElfW(Ehdr) *image = (const void *)getauxval(AT_SYSINFO_EHDR);

	if (!image)
		return -1;
	return memory_file(image, image->e_shoff + (size_t)image->e_shnum * image->e_shentsize);
}

/* Takes the descriptor. */
static int unpack_if_packed(int fd)
{
	uint8_t magic[MAGIC_SIZE];
	struct text content = { 0 };

	if (file_read_at(fd, magic, sizeof(magic), 0) != sizeof(magic) ||
	    !is_packed(magic, sizeof(magic)))
		return fd;
	const int copy =
		unpack_file(fd, &content) ? memory_file(content.chars, content.length) : -1;

	text_free(&content);
	close(fd);
	return copy;
}

bool elf_file_adopt(struct elf_file *file, int fd)
{
	*file = (struct elf_file){ .fd = fd };
	if (fd < 0)
		return false;
	errno = 0;
	if (fstat(fd, &file->status) == 0 && (file->fd = unpack_if_packed(fd)) >= 0) {
		const bool is_large = (uint64_t)file->status.st_size >= SMALLEST_MAPPED_FILE;

		file->elf =
			elf_begin(file->fd, is_large ? ELF_C_READ_MMAP_PRIVATE : ELF_C_READ, NULL);
	}
	if (file->elf && gelf_getehdr(file->elf, &file->header)) {
		if (elf_getshdrstrndx(file->elf, &file->section_names) != 0)
			file->section_names = SHN_UNDEF;
		return true;
	}
	alloc_check_failure(true);
	elf_end(file->elf);
	file->elf = NULL;
	close_at_scope_end(&file->fd);
	errno = ENOEXEC;
	return false;
}

bool elf_file_open(struct elf_file *file, const char *path)
{
	if (strcmp(path, OWN_VDSO) != 0)
		return elf_file_adopt(file, file_open_regular(path));
	const bool is_open = elf_file_adopt(file, open_own_vdso());

	file->status = (struct stat){ 0 };
	return is_open;
}

int elf_file_detach(struct elf_file *file)
{
	const int fd = file->fd;

	elf_cntl(file->elf, ELF_C_FDDONE);
	file->fd = -1;
	return fd;
}

void elf_file_close(struct elf_file *file)
{
	if (!file->elf)
		return;
	elf_end(file->elf);
	close_at_scope_end(&file->fd);
	file->elf = NULL;
}

const char *elf_file_section_name(const struct elf_file *file, const GElf_Shdr *header)
{
	return elf_strptr(file->elf, file->section_names, header->sh_name) ?: "";
}

Elf_Scn *elf_file_section(const struct elf_file *file, const char *name, GElf_Shdr *header)
{
	for (Elf_Scn *section = NULL; (section = elf_nextscn(file->elf, section));)
		if (gelf_getshdr(section, header) && header->sh_type != SHT_NOBITS &&
		    strcmp(elf_file_section_name(file, header), name) == 0)
			return section;
	return NULL;
}

Elf_Data *elf_file_bytes(const struct elf_file *file, const char *name)
{
	GElf_Shdr header;
	Elf_Data *data = elf_rawdata(elf_file_section(file, name, &header), NULL);

	return data && data->d_buf ? data : NULL;
}

bool elf_file_is_swapped(const struct elf_file *file)
{
	return (file->header.e_ident[EI_DATA] == ELFDATA2MSB) !=
	       (__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__);
}

static struct build_id build_id_in(const struct elf_file *file, const Elf_Data *notes)
{
	if (!notes || !notes->d_buf)
		return (struct build_id){ 0 };
	return build_id_in_notes(notes->d_buf, notes->d_size, elf_file_is_swapped(file));
}

struct build_id elf_file_build_id(const struct elf_file *file)
{
	struct build_id id = { 0 };
	GElf_Shdr header;
	GElf_Phdr segment;

	for (Elf_Scn *section = NULL; !id.size && (section = elf_nextscn(file->elf, section));)
		if (gelf_getshdr(section, &header) && header.sh_type == SHT_NOTE)
			id = build_id_in(file, elf_rawdata(section, NULL));
	for (int i = 0; !id.size && gelf_getphdr(file->elf, i, &segment); i++)
		if (segment.p_type == PT_NOTE)
			id = build_id_in(file, elf_getdata_rawchunk(file->elf, segment.p_offset,
								    segment.p_filesz, ELF_T_BYTE));
	return id;
}

bool elf_file_has_symtab(const struct elf_file *file)
{
	GElf_Shdr header;

	return elf_file_section(file, ".symtab", &header) != NULL;
}

bool elf_file_has_dwarf(const struct elf_file *file)
{
	GElf_Shdr header;

	return elf_file_section(file, ".debug_info", &header) ||
	       elf_file_section(file, ".zdebug_info", &header);
}

bool elf_file_has_code(const struct elf_file *file)
{
	GElf_Shdr header;

	for (Elf_Scn *section = NULL; (section = elf_nextscn(file->elf, section));)
		if (gelf_getshdr(section, &header) && header.sh_flags & SHF_EXECINSTR &&
		    header.sh_flags & SHF_ALLOC && header.sh_size)
			return header.sh_type != SHT_NOBITS;
	return true;
}

bool elf_file_is_cut_short(const struct elf_file *file)
{
	return file->header.e_shoff && !elf_nextscn(file->elf, NULL);
}

/*
 * objcopy rewrites the offsets in a debug file. A linker puts each segment at the first offset
 * after the one before that agrees with its address modulo the alignment, so that is done again.
 */
static void restore_offset(GElf_Phdr *segment, uint64_t previous_end)
{
	const uint64_t alignment = MAX(segment->p_align, 1U);

	segment->p_offset = previous_end + (segment->p_vaddr - previous_end) % alignment;
	segment->p_filesz = segment->p_memsz;
}

void elf_file_segments(const struct elf_file *file, segment_list *segments)
{
	const bool has_code = elf_file_has_code(file);
	uint64_t end = 0;
	GElf_Phdr segment;

	for (int i = 0; gelf_getphdr(file->elf, i, &segment); i++) {
		if (segment.p_type != PT_LOAD)
			continue;
		if (!has_code && segment.p_filesz != segment.p_memsz)
			restore_offset(&segment, end);
		end = segment.p_offset + segment.p_filesz;
		if (segment.p_flags & PF_X)
			vec_push(segments, { segment.p_offset, segment.p_filesz, segment.p_vaddr });
	}
}
