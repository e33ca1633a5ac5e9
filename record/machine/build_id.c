#include "record/machine/build_id.h"

#include "base/cursor.h"
#include "base/file.h"
#include "record/machine/system.h"

#include <gelf.h>
#include <link.h>
#include <sys/auxv.h>

enum {
	NOTE_ALIGNMENT = 4,
};

static struct build_id find_in_notes(const void *notes, size_t size)
{
	struct cursor c = cursor_over(notes, size, false);
	struct build_id id = { 0 };

	while (c.left && !id.size) {
		const uint64_t name_size = cursor_u32(&c), value_size = cursor_u32(&c);
		const uint32_t type = cursor_u32(&c);
		const uint8_t *name = cursor_bytes(&c, name_size + -name_size % NOTE_ALIGNMENT);
		const uint8_t *value = cursor_bytes(&c, value_size + -value_size % NOTE_ALIGNMENT);

		if (name && value && type == NT_GNU_BUILD_ID && name_size == sizeof(ELF_NOTE_GNU) &&
		    memcmp(name, ELF_NOTE_GNU, name_size) == 0 && value_size <= sizeof(id.bytes)) {
			id.size = value_size;
			memcpy(id.bytes, value, value_size);
		}
	}
	return id;
}

struct build_id build_id_of_file(int fd)
{
	struct build_id id = { 0 };
	GElf_Phdr segment;

	elf_version(EV_CURRENT);

	Elf *elf = elf_begin(fd, ELF_C_READ, NULL);

	for (int i = 0; !id.size && gelf_getphdr(elf, i, &segment); i++) {
		uint8_t notes[KIB(4)];

		if (segment.p_type == PT_NOTE) {
			const ssize_t size = file_read_at(
				fd, notes, MIN(segment.p_filesz, sizeof(notes)), segment.p_offset);

			id = find_in_notes(notes, MAX(size, 0));
		}
	}
	elf_end(elf);
	return id;
}

struct build_id build_id_of_notes(const char *path)
{
	AUTO(text_free) struct text notes = { 0 };

	system_read(&notes, "%s", path);
	return find_in_notes(notes.chars, notes.length);
}

struct build_id build_id_of_vdso(void)
{
	/* NOLINTNEXTLINE(performance-no-int-to-ptr): the kernel gives the address as a number */
	const uint8_t *image = (const uint8_t *)getauxval(AT_SYSINFO_EHDR);
	const ElfW(Ehdr) *header = (const void *)image;
	struct build_id id = { 0 };

	for (size_t i = 0; image && !id.size && i < header->e_phnum; i++) {
		const ElfW(Phdr) *segment = (const ElfW(Phdr) *)(image + header->e_phoff) + i;

		if (segment->p_type == PT_NOTE)
			id = find_in_notes(image + segment->p_offset, segment->p_filesz);
	}
	return id;
}
