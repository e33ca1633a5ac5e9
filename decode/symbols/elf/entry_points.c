#include "decode/symbols/elf/entry_points.h"

#include "decode/symbols/demangle.h"
#include "decode/symbols/elf/elf_file.h"
#include "decode/symbols/names/spelling.h"

struct search {
	struct elf_file file;
	struct arena arena;
	const char *function;
	struct entry_points *found;
	bool is_indirect;
};

static void search_free(struct search *search)
{
	elf_file_close(&search->file);
	arena_free(&search->arena);
}

/* A specialised copy is called in place of its function. A part that was split off is not. */
static bool is_entry(struct search *search, const char *symbol)
{
	const char *stem = arena_strndup(&search->arena, symbol, spelling_of(symbol).stem_length);

	if (strcmp(symbol, search->function) == 0)
		return true;
	return !strstr(symbol, ".cold") && !strstr(symbol, ".part") &&
	       (strcmp(stem, search->function) == 0 ||
		strcmp(demangle(&search->arena, stem) ?: "", search->function) == 0);
}

static void add_entry(struct search *search, const GElf_Sym *symbol, const char *name)
{
	GElf_Shdr section;

	if (!gelf_getshdr(elf_getscn(search->file.elf, symbol->st_shndx), &section) ||
	    section.sh_type != SHT_PROGBITS)
		return;

	const uint64_t offset = symbol->st_value - section.sh_addr + section.sh_offset;

	search->is_indirect |= GELF_ST_TYPE(symbol->st_info) == STT_GNU_IFUNC;
	search->found->is_mangled |= is_mangled(name);
	vec_each(known, &search->found->offsets)
		if (*known == offset)
			return;
	vec_push(&search->found->offsets, offset);
}

static void search_table(struct search *search, const char *table)
{
	GElf_Shdr header;
	Elf_Data *symbols = elf_getdata(elf_file_section(&search->file, table, &header), NULL);
	GElf_Sym symbol;

	for (int i = 0; symbols && gelf_getsym(symbols, i, &symbol); i++) {
		const char *name =
			elf_strptr(search->file.elf, header.sh_link, symbol.st_name) ?: "";
		const int type = GELF_ST_TYPE(symbol.st_info);

		if ((type == STT_FUNC || type == STT_GNU_IFUNC) && is_entry(search, name))
			add_entry(search, &symbol, name);
	}
}

bool entry_points_find(struct entry_points *found, const char *path, const char *function,
		       struct error *err)
{
	AUTO(search_free) struct search search = { .function = function, .found = found };
	GElf_Shdr header;

	elf_version(EV_CURRENT);
	if (!elf_file_open(&search.file, path))
		return fail_errno(err, "cannot read %s as a program or library", path);
	if (elf_file_section(&search.file, ".note.go.buildid", &header))
		return fail(err, "a return probe would crash a Go program, whose stacks move");
	search_table(&search, ".symtab");
	search_table(&search, ".dynsym");
	if (search.is_indirect)
		return fail(err, "%s is chosen for the CPU at run time; probe a caller of it",
			    function);
	return found->offsets.count ||
	       fail(err, "%s has no symbol %s; it may be stripped, inlined or in a library", path,
		    function);
}
