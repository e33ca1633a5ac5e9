#include "decode/symbols/elf/elf_symbols.h"

struct elf_table {
	Elf_Data *symbols, *large_indexes, *names;
};

static bool find_table(const struct elf_file *file, GElf_Word type, struct elf_table *table)
{
	GElf_Shdr header;

	*table = (struct elf_table){ 0 };
	for (Elf_Scn *section = NULL; (section = elf_nextscn(file->elf, section));) {
		if (!gelf_getshdr(section, &header))
			continue;
		if (header.sh_type == SHT_SYMTAB_SHNDX && type == SHT_SYMTAB)
			table->large_indexes = elf_getdata(section, NULL);
		if (header.sh_type == type && !table->symbols) {
			table->symbols = elf_getdata(section, NULL);
			table->names = elf_getdata(elf_getscn(file->elf, header.sh_link), NULL);
		}
	}
	return table->symbols && table->symbols->d_buf && table->names && table->names->d_buf;
}

static bool get_symbol(const struct elf_table *table, int index, GElf_Sym *symbol,
		       GElf_Word *section)
{
	if (!gelf_getsymshndx(table->symbols, table->large_indexes, index, symbol, section))
		return false;
	if (symbol->st_shndx != SHN_XINDEX)
		*section = symbol->st_shndx < SHN_LORESERVE ? symbol->st_shndx : SHN_UNDEF;
	return true;
}

/* Mapping symbols such as $x and $d, and the assembler's own labels, name no function. */
static bool is_marker(const char *name)
{
	return name[0] == '$' || (name[0] == '.' && name[1] == 'L');
}

static bool may_name_code(const GElf_Sym *symbol, const char *name)
{
	const unsigned visibility = GELF_ST_VISIBILITY(symbol->st_other);

	switch (GELF_ST_TYPE(symbol->st_info)) {
	case STT_FUNC:
	case STT_GNU_IFUNC:
	case STT_OBJECT:
		return *name;
	case STT_NOTYPE:
		return *name && !is_marker(name) && visibility != STV_HIDDEN &&
		       visibility != STV_INTERNAL;
	default:
		return false;
	}
}

static bool holds_code(const struct elf_file *file, const GElf_Shdr *section)
{
	if (file->header.e_type == ET_REL)
		return strcmp(elf_file_section_name(file, section), ".text") == 0;
	return section->sh_flags & SHF_EXECINSTR;
}

static enum symbol_binding binding_of(const GElf_Sym *symbol)
{
	switch (GELF_ST_BIND(symbol->st_info)) {
	case STB_GLOBAL:
		return SYMBOL_GLOBAL;
	case STB_WEAK:
		return SYMBOL_WEAK;
	default:
		return SYMBOL_LOCAL;
	}
}

/* Linkers also make hidden functions local. */
static bool is_static(const GElf_Sym *symbol)
{
	return GELF_ST_BIND(symbol->st_info) == STB_LOCAL &&
	       GELF_ST_VISIBILITY(symbol->st_other) == STV_DEFAULT;
}

/* Gives its number. What link-time optimisation made has no source file, only a made-up name. */
static uint32_t add_source_file(struct symbol_table *table, const char *name)
{
	if (!table->files.count)
		vec_push(&table->files, "");
	if (!*name || strcmp(name, "<artificial>") == 0 || strcmp(name, "ld-temp.o") == 0 ||
	    strstr(name, ".ltrans"))
		return 0;
	vec_push(&table->files, name);
	return (uint32_t)table->files.count - 1;
}

static void add_symbol(const struct elf_file *file, const GElf_Sym *entry, const GElf_Shdr *section,
		       const char *name, uint32_t source_file, struct symbol_table *table)
{
	const unsigned type = GELF_ST_TYPE(entry->st_info);
	const bool may_be_thumb = file->header.e_machine == EM_ARM && type != STT_OBJECT;
	const uint64_t value = may_be_thumb ? entry->st_value & ~1ULL : entry->st_value;
	const uint64_t start = file->header.e_type == ET_REL ? section->sh_addr + value : value;
	const uint64_t position = start - section->sh_addr;

	if (position >= section->sh_size)
		return;
	const uint64_t size = entry->st_size ?: section->sh_size - position;

	symbol_table_add(table, (struct symbol){
					.start = start,
					.name = name,
					.size = (uint32_t)MIN(size, UINT32_MAX),
					.module = is_static(entry) ? source_file : 0,
					.binding = binding_of(entry),
					.is_unsized = !entry->st_size,
					.is_label = type == STT_NOTYPE,
					.is_ifunc = type == STT_GNU_IFUNC,
				});
}

bool elf_symbols_read(const struct elf_file *file, GElf_Word type, struct symbol_table *table)
{
	struct elf_table source;
	GElf_Word index;
	uint32_t source_file = 0;
	GElf_Shdr section;
	GElf_Sym entry;

	if (FAILS_ON_DATA(!find_table(file, type, &source)))
		return false;
	const size_t names_size = source.names->d_size;
	char *names = arena_alloc(&table->names, names_size + 1);

	memcpy(names, source.names->d_buf, names_size);
	for (int i = 0; get_symbol(&source, i, &entry, &index); i++) {
		if (GELF_ST_TYPE(entry.st_info) == STT_FILE && entry.st_name < names_size)
			source_file = add_source_file(table, names + entry.st_name);
		if (index != SHN_UNDEF && entry.st_name < names_size &&
		    may_name_code(&entry, names + entry.st_name) &&
		    gelf_getshdr(elf_getscn(file->elf, index), &section) &&
		    holds_code(file, &section))
			add_symbol(file, &entry, &section, names + entry.st_name, source_file,
				   table);
	}
	return true;
}

bool elf_symbols_read_minidebuginfo(const struct elf_file *file, struct symbol_table *table)
{
	const Elf_Data *packed = elf_file_bytes(file, ".gnu_debugdata");
	AUTO_ELF struct elf_file inner = { 0 };

	return packed && elf_file_adopt(&inner, memory_file(packed->d_buf, packed->d_size)) &&
	       elf_symbols_read(&inner, SHT_SYMTAB, table);
}

bool elf_symbols_lookup(const struct elf_file *file, const char *name, GElf_Sym *symbol)
{
	const size_t size = strlen(name) + 1;
	struct elf_table source;
	GElf_Word index;

	if (!find_table(file, SHT_SYMTAB, &source) || source.names->d_size < size)
		return false;
	for (int i = 0; get_symbol(&source, i, symbol, &index); i++)
		if (symbol->st_shndx != SHN_UNDEF &&
		    symbol->st_name <= source.names->d_size - size &&
		    memcmp((const char *)source.names->d_buf + symbol->st_name, name, size) == 0)
			return true;
	return false;
}
