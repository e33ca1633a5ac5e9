#include "decode/symbols/elf/got.h"

struct reader {
	struct got *got;
	const struct elf_file *file;
	uint64_t first, end; /* the span of the sections that hold slots */
};

static bool get_relocation(Elf_Data *data, int index, GElf_Rela *relocation)
{
	GElf_Rel plain;

	if (data->d_type == ELF_T_RELA)
		return gelf_getrela(data, index, relocation) != NULL;
	if (!gelf_getrel(data, index, &plain))
		return false;
	*relocation = (GElf_Rela){ .r_offset = plain.r_offset, .r_info = plain.r_info };
	return true;
}

static const char *symbol_name(const struct reader *reader, Elf_Scn *symbols, int index)
{
	GElf_Shdr header;
	GElf_Sym symbol;

	if (!gelf_getshdr(symbols, &header) ||
	    !gelf_getsym(elf_getdata(symbols, NULL), index, &symbol))
		return NULL;
	const char *name = elf_strptr(reader->file->elf, header.sh_link, symbol.st_name);

	return name && *name ? arena_strdup(&reader->got->names, name) : NULL;
}

static void add_entry(const struct reader *reader, Elf_Scn *symbols, const GElf_Rela *relocation)
{
	const unsigned machine = reader->file->header.e_machine;
	const uint32_t type = GELF_R_TYPE(relocation->r_info);
	const int symbol = (int)GELF_R_SYM(relocation->r_info);
	const bool is_plain_address = (machine == EM_X86_64 && type == R_X86_64_RELATIVE) ||
				      (machine == EM_AARCH64 && type == R_AARCH64_RELATIVE);
	struct got_entry *entry = vec_add(&reader->got->entries);

	if (symbol)
		entry->name = symbol_name(reader, symbols, symbol);
	else
		*entry = (struct got_entry){ .address = (uint64_t)relocation->r_addend,
					     .is_resolver = !is_plain_address };
	table_put(&reader->got->entry_of_slot, KEY(relocation->r_offset, 0),
		  (uint32_t)reader->got->entries.count);
}

static void read_relocations(const struct reader *reader, const char *section_name, bool is_of_plt)
{
	GElf_Shdr header;
	GElf_Rela relocation;
	Elf_Data *data = elf_getdata(elf_file_section(reader->file, section_name, &header), NULL);

	if (!data || !data->d_buf)
		return;
	Elf_Scn *symbols = elf_getscn(reader->file->elf, header.sh_link);

	for (int i = 0; get_relocation(data, i, &relocation); i++) {
		if (is_of_plt)
			vec_push(&reader->got->stub_slots, relocation.r_offset);
		if (is_of_plt ||
		    (relocation.r_offset >= reader->first && relocation.r_offset < reader->end))
			add_entry(reader, symbols, &relocation);
	}
}

void got_read(struct got *got, const struct elf_file *file)
{
	static const char *const tables[] = { ".got", ".got.plt" };
	struct reader reader = { got, file, .first = UINT64_MAX };
	GElf_Shdr header;

	for (size_t i = 0; i < COUNT_OF(tables); i++)
		if (elf_file_section(file, tables[i], &header)) {
			reader.first = MIN(reader.first, header.sh_addr);
			reader.end = MAX(reader.end, header.sh_addr + header.sh_size);
		}
	read_relocations(&reader, ".rela.plt", true);
	read_relocations(&reader, ".rel.plt", true);
	read_relocations(&reader, ".rela.dyn", false);
	read_relocations(&reader, ".rel.dyn", false);
}

const struct got_entry *got_find(const struct got *got, uint64_t slot)
{
	const uint32_t found = table_get(&got->entry_of_slot, KEY(slot, 0));

	return found ? &got->entries.items[found - 1] : NULL;
}

void got_free(struct got *got)
{
	vec_free(&got->entries);
	table_free(&got->entry_of_slot);
	vec_free(&got->stub_slots);
	arena_free(&got->names);
}
