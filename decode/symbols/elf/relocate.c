#include "decode/symbols/elf/relocate.h"

/* DWARF needs only the plain relocations: a symbol's value plus an addend. */
static const struct relocation_types {
	uint16_t machine;
	uint32_t of_64_bits, of_32_bits;
} known_types[] = {
	{ EM_X86_64, R_X86_64_64, R_X86_64_32 },
	{ EM_AARCH64, R_AARCH64_ABS64, R_AARCH64_ABS32 },
	{ EM_PPC64, R_PPC64_ADDR64, R_PPC64_ADDR32 },
	{ EM_S390, R_390_64, R_390_32 },
};

void relocate_text(const struct elf_file *file, uint64_t address)
{
	GElf_Shdr header;

	if (!file->elf || file->header.e_type != ET_REL)
		return;
	for (Elf_Scn *section = NULL; (section = elf_nextscn(file->elf, section));) {
		if (!gelf_getshdr(section, &header))
			continue;
		header.sh_addr =
			strcmp(elf_file_section_name(file, &header), ".text") ? 0 : address;
		gelf_update_shdr(section, &header);
	}
}

static uint64_t value_of(const struct elf_file *file, Elf_Data *symbols,
			 const GElf_Rela *relocation)
{
	GElf_Shdr section;
	GElf_Sym symbol;

	if (!gelf_getsym(symbols, (int)GELF_R_SYM(relocation->r_info), &symbol) ||
	    !gelf_getshdr(elf_getscn(file->elf, symbol.st_shndx), &section) ||
	    (section.sh_flags & SHF_ALLOC && !section.sh_addr))
		return 0;
	return section.sh_addr + symbol.st_value + (uint64_t)relocation->r_addend;
}

static void store(const struct elf_file *file, const Elf_Data *target, uint64_t at, size_t size,
		  uint64_t value)
{
	const bool is_big_endian = file->header.e_ident[EI_DATA] == ELFDATA2MSB;
	uint8_t *bytes = target->d_buf;

	if (at > target->d_size || size > target->d_size - at)
		return;
	for (size_t i = 0; i < size; i++, value >>= 8)
		bytes[at + (is_big_endian ? size - 1 - i : i)] = (uint8_t)value;
}

static void apply_section(const struct elf_file *file, const struct relocation_types *types,
			  Elf_Scn *section, const GElf_Shdr *header)
{
	Elf_Scn *target_section = elf_getscn(file->elf, header->sh_info);
	GElf_Shdr target_header;
	GElf_Rela relocation;

	if (!gelf_getshdr(target_section, &target_header) ||
	    target_header.sh_flags & (SHF_ALLOC | SHF_COMPRESSED))
		return;
	const Elf_Data *target = elf_getdata(target_section, NULL);
	Elf_Data *symbols = elf_getdata(elf_getscn(file->elf, header->sh_link), NULL);
	Elf_Data *relocations = elf_getdata(section, NULL);

	for (int i = 0; target && target->d_buf && gelf_getrela(relocations, i, &relocation); i++) {
		const uint32_t type = GELF_R_TYPE(relocation.r_info);

		if (type == types->of_64_bits || type == types->of_32_bits)
			store(file, target, relocation.r_offset,
			      type == types->of_64_bits ? sizeof(uint64_t) : sizeof(uint32_t),
			      value_of(file, symbols, &relocation));
	}
}

bool relocate_dwarf(const struct elf_file *file)
{
	const struct relocation_types *types = NULL;
	GElf_Shdr header;

	for (size_t i = 0; i < COUNT_OF(known_types); i++)
		if (known_types[i].machine == file->header.e_machine)
			types = &known_types[i];
	for (Elf_Scn *section = NULL; types && (section = elf_nextscn(file->elf, section));)
		if (gelf_getshdr(section, &header) && header.sh_type == SHT_RELA)
			apply_section(file, types, section, &header);
	return types != NULL;
}
