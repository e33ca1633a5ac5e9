/* PLT stubs have no symbols. Each jumps through a GOT slot, whose relocation names the target. */
#include "decode/symbols/elf/elf_symbols.h"
#include "decode/symbols/elf/got.h"
#include "decode/symbols/elf/plt_stub.h"

enum {
	STUB_ALIGNMENT = 8,
	USUAL_STUB_SIZE = 16,
	LARGEST_STUB_SIZE = 32,
};

/*
 * For stubs whose instructions are not read: they follow a header in the order of their
 * relocations. The section's size tells which layout it has.
 */
static const struct plt_layout {
	uint16_t machine, header_size, stub_size;
} layouts[] = {
	{ EM_ARM, 20, 12 },
	{ EM_ARM, 32, 16 },
	{ EM_S390, 32, 32 },
	{ EM_RISCV, 32, 16 },
};

struct plt {
	const struct elf_file *file;
	const struct symbol_table *functions;
	struct symbol_table *stubs;
	struct got got;
	uint64_t got_base;
};

struct stub {
	uint64_t address, slot;
};

/* An ifunc shares its address with its resolver, which is not what the stub calls. */
static const struct symbol *ifunc_among_aliases(const struct symbol_table *table,
						const struct symbol *best)
{
	const struct symbol *alias = best, *end = table->symbols.items + table->symbols.count;

	while (alias > table->symbols.items && alias[-1].start == best->start)
		alias--;
	for (; !best->is_ifunc && alias < end && alias->start == best->start; alias++)
		if (alias->is_ifunc)
			return alias;
	return best;
}

static const char *target_name(const struct plt *plt, uint64_t slot)
{
	const struct got_entry *entry = got_find(&plt->got, slot);

	if (!entry || entry->name)
		return entry ? entry->name : NULL;
	const struct symbol *function = symbol_table_at(plt->functions, entry->address);

	return function ? ifunc_among_aliases(plt->functions, function)->name : NULL;
}

static void add_stub(struct plt *plt, struct stub stub, uint64_t size)
{
	const char *name = target_name(plt, stub.slot);

	if (name)
		symbol_table_add(plt->stubs,
				 (struct symbol){ .start = stub.address,
						  .size = (uint32_t)size,
						  .name = arena_strdup(&plt->stubs->names, name) });
}

static uint64_t slot_of_stub(const struct plt *plt, struct code_bytes code)
{
	const unsigned machine = plt->file->header.e_machine;
	const size_t index = machine == EM_X86_64 && code.address % USUAL_STUB_SIZE == 0
				     ? plt_lazy_stub_index(code)
				     : SIZE_MAX;

	return index < plt->got.stub_slots.count ? plt->got.stub_slots.items[index]
						 : plt_stub_slot(machine, code, plt->got_base);
}

/* Headers and stubs differ in size between linkers, so a stub is sought at every place. */
static void read_stubs(struct plt *plt, const char *section_name)
{
	GElf_Shdr header;
	const Elf_Data *data =
		elf_rawdata(elf_file_section(plt->file, section_name, &header), NULL);
	VEC(struct stub) found = { 0 };
	uint64_t size = LARGEST_STUB_SIZE;

	if (!data || !data->d_buf)
		return;
	for (size_t at = 0; at < data->d_size; at += STUB_ALIGNMENT) {
		const struct code_bytes code = { (const uint8_t *)data->d_buf + at,
						 data->d_size - at, header.sh_addr + at };
		const uint64_t slot = slot_of_stub(plt, code);

		if (!slot || !got_find(&plt->got, slot))
			continue;
		if (found.count)
			size = MIN(size, code.address - found.items[found.count - 1].address);
		size = MIN(size, code.size);
		vec_push(&found, { code.address, slot });
	}
	vec_each(stub, &found)
		add_stub(plt, *stub, size);
	vec_free(&found);
}

static void read_ordered_stubs(struct plt *plt, struct plt_layout layout)
{
	const size_t count = plt->got.stub_slots.count;
	GElf_Shdr header;

	if (!elf_file_section(plt->file, ".plt", &header) ||
	    header.sh_size != layout.header_size + count * layout.stub_size)
		return;
	for (size_t i = 0; i < count; i++)
		add_stub(plt,
			 (struct stub){ header.sh_addr + layout.header_size + i * layout.stub_size,
					plt->got.stub_slots.items[i] },
			 layout.stub_size);
}

/* What i386 code keeps in ebx. mold, which is known by its PLT's first bytes, points it elsewhere.
 */
static uint64_t got_base(const struct elf_file *file)
{
	static const char molds_start[] = X86_ENDBR32 "\x51"; /* push %ecx */
	const Elf_Data *plt =
		file->header.e_machine == EM_386 ? elf_file_bytes(file, ".plt") : NULL;
	const bool is_molds = plt && plt->d_size >= strlen(molds_start) &&
			      memcmp(plt->d_buf, molds_start, strlen(molds_start)) == 0;
	GElf_Shdr header;

	if ((!is_molds && elf_file_section(file, ".got.plt", &header)) ||
	    elf_file_section(file, ".got", &header))
		return header.sh_addr;
	return 0;
}

void elf_symbols_read_plt(const struct elf_file *file, const struct symbol_table *functions,
			  struct symbol_table *stubs)
{
	static const char *const sections[] = { ".plt", ".plt.got", ".plt.sec", ".iplt" };
	struct plt plt = { .file = file, .functions = functions, .stubs = stubs };

	got_read(&plt.got, file);
	plt.got_base = got_base(file);
	for (size_t i = 0; i < COUNT_OF(sections); i++)
		read_stubs(&plt, sections[i]);
	for (size_t i = 0; i < COUNT_OF(layouts); i++)
		if (layouts[i].machine == file->header.e_machine && !stubs->symbols.count)
			read_ordered_stubs(&plt, layouts[i]);
	symbol_table_sort(stubs);
	got_free(&plt.got);
}
