#include "decode/symbols/dwarf/dwarf_image.h"

#include "base/huge_alloc.h"
#include "decode/symbols/elf/relocate.h"

#include <libdeflate.h>
#include <unistd.h>
#include <zstd.h>

enum {
	SECTION_ZLIB = 1,
	SECTION_ZSTD = 2,
	/* Deflate can do no better, and zstd does not on DWARF. */
	BEST_COMPRESSION = 1032,
};

/* libdw reads and inflates every section that it knows, so the others are hidden from it. */
static bool is_needed(const char *name)
{
	static const char *const needed[] = {
		"info",	       "abbrev", "line",   "line_str", "str",
		"str_offsets", "addr",	 "ranges", "rnglists", "aranges",
	};
	const char *kind = strstr(name, "debug_");

	for (size_t i = 0; kind && i < COUNT_OF(needed); i++)
		if (strcmp(kind + strlen("debug_"), needed[i]) == 0)
			return true;
	return false;
}

static bool decompress(uint32_t method, const void *packed, size_t packed_size, void *bytes,
		       size_t size)
{
	if (method == SECTION_ZSTD)
		return ZSTD_decompress(bytes, size, packed, packed_size) == size;
	struct libdeflate_decompressor *inflater = libdeflate_alloc_decompressor();
	const bool is_whole = method == SECTION_ZLIB && inflater &&
			      libdeflate_zlib_decompress(inflater, packed, packed_size, bytes, size,
							 NULL) == LIBDEFLATE_SUCCESS;

	libdeflate_free_decompressor(inflater);
	return is_whole;
}

/* Done here because libdeflate is much faster than libelf's zlib, and older libelfs lack zstd. */
static bool inflate_section(struct dwarf_image *image, Elf_Scn *section, GElf_Shdr *header)
{
	const size_t prefix = gelf_fsize(image->file.elf, ELF_T_CHDR, 1, EV_CURRENT);
	Elf_Data *data = elf_getdata(section, NULL);
	GElf_Chdr packing;

	if (!data || !gelf_getchdr(section, &packing) || data->d_size < prefix ||
	    packing.ch_size / BEST_COMPRESSION > data->d_size)
		return false;
	void *bytes = huge_alloc(packing.ch_size);

	vec_push(&image->inflated, bytes);
	if (!bytes || !decompress(packing.ch_type, (const char *)data->d_buf + prefix,
				  data->d_size - prefix, bytes, packing.ch_size))
		return false;
	data->d_buf = bytes;
	data->d_size = packing.ch_size;
	data->d_type = ELF_T_BYTE;
	header->sh_flags &= ~(GElf_Xword)SHF_COMPRESSED;
	header->sh_size = packing.ch_size;
	return gelf_update_shdr(section, header);
}

/* libdw trusts a string section to end in a NUL. */
static void end_strings(const struct elf_file *file, const char *name)
{
	GElf_Shdr header;
	Elf_Data *data = elf_getdata(elf_file_section(file, name, &header), NULL);

	if (data && data->d_buf && data->d_size)
		((char *)data->d_buf)[data->d_size - 1] = '\0';
}

void dwarf_image_make_room(struct dwarf_image *image)
{
	GElf_Shdr header;
	Elf_Data *data = elf_getdata(elf_file_section(&image->file, ".debug_str", &header), NULL);

	if (!data || !data->d_buf)
		return;
	void *bytes = xcalloc(data->d_size + DWARF_STRING_ROOM, 1);

	vec_push(&image->inflated, bytes);
	data->d_buf = memcpy(bytes, data->d_buf, data->d_size);
	image->padded_strings = data;
}

bool dwarf_image_has_room(const struct dwarf_image *image, const char *string)
{
	const Elf_Data *strings = image->padded_strings;

	return strings && (uintptr_t)string - (uintptr_t)strings->d_buf < strings->d_size;
}

static bool inflate_needed_sections(struct dwarf_image *image, struct error *err)
{
	GElf_Shdr header;

	for (Elf_Scn *section = NULL; (section = elf_nextscn(image->file.elf, section));) {
		if (!gelf_getshdr(section, &header) || header.sh_type != SHT_PROGBITS ||
		    !(header.sh_flags & SHF_COMPRESSED))
			continue;
		const char *name = elf_file_section_name(&image->file, &header);

		if (is_needed(name) && FAILS_ON_DATA(!inflate_section(image, section, &header)))
			return fail(err, "its section %s cannot be decompressed", name);
	}
	return true;
}

/* Hiding .gnu_debugaltlink also keeps libdw from opening the path in it unchecked. */
static void hide_other_sections(const struct elf_file *file)
{
	GElf_Shdr header;

	for (Elf_Scn *section = NULL; (section = elf_nextscn(file->elf, section));) {
		if (!gelf_getshdr(section, &header) || elf_ndxscn(section) == file->section_names ||
		    is_needed(elf_file_section_name(file, &header)))
			continue;
		header.sh_type = SHT_NOBITS;
		gelf_update_shdr(section, &header);
	}
}

bool dwarf_image_open(struct dwarf_image *image, struct error *err)
{
	if (!inflate_needed_sections(image, err))
		return false;
	if (image->file.header.e_type == ET_REL && elf_file_has_symtab(&image->file) &&
	    !relocate_dwarf(&image->file))
		return fail(err, "its DWARF cannot be relocated on this architecture");
	end_strings(&image->file, ".debug_str");
	end_strings(&image->file, ".debug_line_str");
	hide_other_sections(&image->file);
	errno = 0;
	image->dwarf = dwarf_begin_elf(image->file.elf, DWARF_C_READ, NULL);
	if (alloc_check_failure(!image->dwarf))
		return fail(err, "its DWARF cannot be read (%s)", dwarf_errmsg(-1));
	dwarf_new_oom_handler(image->dwarf, alloc_exhausted);
	close(elf_file_detach(&image->file));
	return true;
}

Dwarf *dwarf_image_new_handle(const struct dwarf_image *image)
{
	Dwarf *dwarf = dwarf_begin_elf(image->file.elf, DWARF_C_READ, NULL);

	/* The same sections were accepted before. */
	if (!dwarf)
		alloc_exhausted();
	dwarf_new_oom_handler(dwarf, alloc_exhausted);
	return dwarf;
}

void dwarf_image_close(struct dwarf_image *image)
{
	dwarf_end(image->dwarf);
	elf_file_close(&image->file);
	vec_each(bytes, &image->inflated)
		free(*bytes);
	vec_free(&image->inflated);
}
