/* PLT stubs have no symbols. Each jumps through a GOT slot, whose relocation names the target. */
#include "base/cursor.h"
#include "decode/symbols/elf/elf_symbols.h"

enum {
	X86_STUB_SIZE = 16,
	X86_SHORT_STUB_SIZE = 8,
	X86_ENDBR_SIZE = 4,
	X86_BND = 0xf2,
	X86_PUSH = 0x68,
	X86_INDIRECT = 0xff,
	X86_JUMP_RIP_RELATIVE = 0x25,
	AARCH64_TLS_TRAMPOLINE_SIZE = 32,
};

static const uint8_t x86_endbr64[X86_ENDBR_SIZE] = { 0xf3, 0x0f, 0x1e, 0xfa };

/* Where stubs follow a header in the order of their relocations. The size tells which. */
static const struct plt_layout {
	uint16_t machine, header_size, stub_size;
} layouts[] = {
	{ EM_386, 16, 16 },   { EM_AARCH64, 32, 16 }, { EM_ARM, 20, 12 }, { EM_S390, 32, 32 },
	{ EM_RISCV, 32, 16 }, { EM_AARCH64, 32, 24 }, { EM_ARM, 32, 16 },
};

struct plt {
	const struct elf_file *file;
	const struct symbol_table *functions;
	struct symbol_table *stubs;
	VEC(const char *)
	targets; /* one for each relocation, those of the PLT first; may be NULL */
	struct table target_of_slot;
	bool has_tls_descriptors; /* their relocations have no stubs */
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

static const char *target_name(const struct plt *plt, Elf_Scn *symbols, const GElf_Rela *relocation)
{
	const int index = (int)GELF_R_SYM(relocation->r_info);
	GElf_Shdr header;
	GElf_Sym symbol;

	if (!index) {
		const struct symbol *resolver =
			symbol_table_at(plt->functions, relocation->r_addend);

		return resolver ? resolver->name : NULL;
	}
	if (!gelf_getshdr(symbols, &header) ||
	    !gelf_getsym(elf_getdata(symbols, NULL), index, &symbol))
		return NULL;
	return elf_strptr(plt->file->elf, header.sh_link, symbol.st_name);
}

/* With `only_type` other than 0, the other relocations are passed over. */
static void read_relocations(struct plt *plt, const char *section_name, uint32_t only_type)
{
	GElf_Shdr header;
	GElf_Rela relocation;
	Elf_Data *data = elf_getdata(elf_file_section(plt->file, section_name, &header), NULL);

	if (!data || !data->d_buf)
		return;
	Elf_Scn *symbols = elf_getscn(plt->file->elf, header.sh_link);

	for (int i = 0; get_relocation(data, i, &relocation); i++) {
		const uint32_t type = GELF_R_TYPE(relocation.r_info);
		const bool is_tls =
			plt->file->header.e_machine == EM_AARCH64 && type == R_AARCH64_TLSDESC;

		plt->has_tls_descriptors |= is_tls;
		if (is_tls || (only_type && type != only_type))
			continue;
		vec_push(&plt->targets, target_name(plt, symbols, &relocation));
		table_put(&plt->target_of_slot, KEY(relocation.r_offset, 0),
			  (uint32_t)plt->targets.count);
	}
}

static void add_stub(struct plt *plt, uint64_t address, uint32_t size, size_t target)
{
	const char *name = target < plt->targets.count ? plt->targets.items[target] : NULL;

	if (!name || !*name)
		return;
	name = arena_strdup(&plt->stubs->names, name);
	symbol_table_add(plt->stubs,
			 (struct symbol){ .start = address, .size = size, .name = name });
}

/* An index into the targets, or SIZE_MAX. */
static size_t decode_x86_64_stub(const struct plt *plt, const uint8_t *code, size_t size,
				 uint64_t address)
{
	struct cursor c = cursor_over(code, size, elf_file_is_swapped(plt->file));

	if (memcmp(code, x86_endbr64, sizeof(x86_endbr64)) == 0)
		cursor_bytes(&c, sizeof(x86_endbr64));
	uint8_t opcode = cursor_u8(&c);

	if (opcode == X86_PUSH) /* the half of a split stub that binds it lazily */
		return cursor_u32(&c);
	if (opcode == X86_BND)
		opcode = cursor_u8(&c);
	if (opcode != X86_INDIRECT || cursor_u8(&c) != X86_JUMP_RIP_RELATIVE)
		return SIZE_MAX;
	const int32_t distance = (int32_t)cursor_u32(&c);
	const uint64_t slot = address + (size - c.left) + (uint64_t)distance;

	return (size_t)table_get(&plt->target_of_slot, KEY(slot, 0)) - 1;
}

static void read_x86_64_stubs(struct plt *plt, const char *section_name)
{
	GElf_Shdr header;
	const Elf_Data *data =
		elf_rawdata(elf_file_section(plt->file, section_name, &header), NULL);

	if (!data || !data->d_buf)
		return;
	const bool is_short = header.sh_entsize == X86_SHORT_STUB_SIZE ||
			      header.sh_addralign == X86_SHORT_STUB_SIZE;
	const uint32_t size = is_short ? X86_SHORT_STUB_SIZE : X86_STUB_SIZE;

	for (size_t at = 0; at + size <= data->d_size; at += size) {
		const uint8_t *code = (const uint8_t *)data->d_buf + at;
		const uint64_t address = header.sh_addr + at;

		add_stub(plt, address, size, decode_x86_64_stub(plt, code, size, address));
	}
}

static void read_ordered_stubs(struct plt *plt, struct plt_layout layout)
{
	const size_t count = plt->targets.count;
	GElf_Shdr header;

	if (elf_file_section(plt->file, ".plt.sec", &header))
		layout.header_size = 0;
	else if (!elf_file_section(plt->file, ".plt", &header))
		return;
	const uint64_t rest = header.sh_size - (layout.header_size + count * layout.stub_size);

	if (rest && !(plt->has_tls_descriptors && rest == AARCH64_TLS_TRAMPOLINE_SIZE))
		return;
	for (size_t i = 0; i < count; i++)
		add_stub(plt, header.sh_addr + layout.header_size + i * layout.stub_size,
			 layout.stub_size, i);
}

void elf_symbols_read_plt(const struct elf_file *file, const struct symbol_table *functions,
			  struct symbol_table *stubs)
{
	static const char *const x86_64_sections[] = { ".plt", ".plt.got", ".plt.sec", ".iplt" };
	struct plt plt = { .file = file, .functions = functions, .stubs = stubs };

	read_relocations(&plt, ".rela.plt", 0);
	read_relocations(&plt, ".rel.plt", 0);
	if (file->header.e_machine == EM_X86_64) {
		read_relocations(&plt, ".rela.dyn", R_X86_64_GLOB_DAT);
		for (size_t i = 0; i < COUNT_OF(x86_64_sections); i++)
			read_x86_64_stubs(&plt, x86_64_sections[i]);
	}
	for (size_t i = 0; i < COUNT_OF(layouts); i++)
		if (layouts[i].machine == file->header.e_machine && !stubs->symbols.count)
			read_ordered_stubs(&plt, layouts[i]);
	symbol_table_sort(stubs);
	vec_free(&plt.targets);
	table_free(&plt.target_of_slot);
}
