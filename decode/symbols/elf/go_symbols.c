#include "decode/symbols/elf/go_symbols.h"

#include "base/cursor.h"

/* Each starts the table from that release of Go on. */
#define GO_1_2 0xfffffffbU
#define GO_1_16 0xfffffffaU
#define GO_1_18 0xfffffff0U
#define GO_1_20 0xfffffff1U

enum {
	PREFIX_SIZE = 8,	/* the magic, two zeros, the instruction size and the word size */
	TEXT_FIELD = 2,		/* the word after the prefix that says where Go's code starts */
	MODULE_TEXT_FIELD = 22, /* the same in the runtime's moduledata */
};

struct go_table {
	const struct elf_file *file;
	const uint8_t *bytes;
	size_t size;
	uint64_t address;
	size_t word_size, entry_size;
	uint64_t count, text;
	uint64_t names_at, names_end, index_at, functions_at; /* from the table's start */
};

static struct cursor cursor_at(const struct go_table *go, uint64_t offset)
{
	struct cursor c = cursor_over(go->bytes, go->size, elf_file_is_swapped(go->file));

	cursor_bytes(&c, offset);
	return c;
}

static uint64_t take_number(struct cursor *c, size_t size)
{
	return size == sizeof(uint32_t) ? cursor_u32(c) : cursor_u64(c);
}

/* What the dynamic linker stores at `address`, where the file itself may hold zero; or 0. */
static uint64_t relocated_word(const struct elf_file *file, uint64_t address)
{
	GElf_Shdr header;
	GElf_Rela relocation;

	for (Elf_Scn *section = NULL; (section = elf_nextscn(file->elf, section));) {
		if (!gelf_getshdr(section, &header) || header.sh_type != SHT_RELA)
			continue;
		Elf_Data *data = elf_getdata(section, NULL);

		for (int i = 0; gelf_getrela(data, i, &relocation); i++)
			if (relocation.r_offset == address && !GELF_R_SYM(relocation.r_info))
				return (uint64_t)relocation.r_addend;
	}
	return 0;
}

/* Since Go 1.26 the table itself does not say. */
static uint64_t text_of_module(const struct go_table *go)
{
	GElf_Shdr header;
	const Elf_Data *data = elf_rawdata(elf_file_section(go->file, ".go.module", &header), NULL);

	if (!data || !data->d_buf)
		return 0;
	struct cursor c = cursor_over(data->d_buf, data->d_size, elf_file_is_swapped(go->file));
	const size_t offset = MODULE_TEXT_FIELD * go->word_size;

	cursor_bytes(&c, offset);
	return take_number(&c, go->word_size) ?: relocated_word(go->file, header.sh_addr + offset);
}

static bool parse_header(struct go_table *go)
{
	struct cursor c = cursor_at(go, 0);
	const uint32_t magic = cursor_u32(&c);
	const bool has_offsets = magic == GO_1_18 || magic == GO_1_20;

	if ((!has_offsets && magic != GO_1_16 && magic != GO_1_2) || cursor_u16(&c))
		return false;
	cursor_u8(&c);
	go->word_size = cursor_u8(&c);
	if (go->word_size != sizeof(uint32_t) && go->word_size != sizeof(uint64_t))
		return false;
	go->entry_size = has_offsets ? sizeof(uint32_t) : go->word_size;
	go->count = take_number(&c, go->word_size);
	go->names_at = go->functions_at = go->text = 0;
	go->names_end = go->size;
	go->index_at = PREFIX_SIZE + go->word_size;
	if (magic != GO_1_2) {
		take_number(&c, go->word_size); /* the number of files */
		if (has_offsets)
			go->text = take_number(&c, go->word_size);
		go->names_at = take_number(&c, go->word_size);
		go->names_end = take_number(&c, go->word_size);
		cursor_items(&c, 2, go->word_size); /* where files and lines are */
		go->index_at = go->functions_at = take_number(&c, go->word_size);
	}
	const struct cursor index = cursor_at(go, go->index_at);

	return !c.overrun && go->count && go->names_at < go->names_end &&
	       go->names_end <= go->size && cursor_holds(&index, go->count, 2 * go->entry_size);
}

static bool find_text(struct go_table *go)
{
	const uint32_t magic = load_u32(go->bytes, elf_file_is_swapped(go->file));

	if (go->text || magic == GO_1_2 || magic == GO_1_16) /* these hold whole addresses */
		return true;
	go->text = text_of_module(go)
			   ?: relocated_word(go->file, go->address + PREFIX_SIZE +
							       TEXT_FIELD * go->word_size);
	return go->text;
}

/* An external linker puts the table in the middle of another section. */
static bool find_table(struct go_table *go, const char *section_name)
{
	GElf_Shdr header;
	const Elf_Data *data = elf_rawdata(elf_file_section(go->file, section_name, &header), NULL);

	for (size_t at = 0; data && data->d_buf && at < data->d_size; at += sizeof(uint32_t)) {
		go->bytes = (const uint8_t *)data->d_buf + at;
		go->size = data->d_size - at;
		go->address = header.sh_addr + at;
		if (parse_header(go))
			return find_text(go);
	}
	return false;
}

static void add_functions(const struct go_table *go, struct symbol_table *table)
{
	const size_t names_size = go->names_end - go->names_at;
	char *names = arena_alloc(&table->names, names_size + 1);
	struct cursor index = cursor_at(go, go->index_at);
	uint64_t start = take_number(&index, go->entry_size);

	memcpy(names, go->bytes + go->names_at, names_size);
	for (uint64_t i = 0; i < go->count; i++) {
		struct cursor function =
			cursor_at(go, go->functions_at + take_number(&index, go->entry_size));
		const uint64_t end = take_number(&index, go->entry_size);
		const bool is_listed_rightly = take_number(&function, go->entry_size) == start;
		const uint32_t name = cursor_u32(&function);

		if (is_listed_rightly && !function.overrun && name < names_size && names[name] &&
		    start < end && end - start <= UINT32_MAX)
			symbol_table_add(table, (struct symbol){ .start = go->text + start,
								 .size = (uint32_t)(end - start),
								 .name = names + name,
								 .binding = SYMBOL_GLOBAL });
		start = end;
	}
}

bool go_symbols_read(const struct elf_file *file, struct symbol_table *table)
{
	const size_t known = table->symbols.count;
	struct go_table go = { .file = file };
	GElf_Shdr header;
	const bool is_go = elf_file_section(file, ".go.buildinfo", &header) ||
			   elf_file_section(file, ".note.go.buildid", &header);

	if (find_table(&go, ".gopclntab") || find_table(&go, ".data.rel.ro.gopclntab") ||
	    (is_go && find_table(&go, ".data.rel.ro")))
		add_functions(&go, table);
	return table->symbols.count > known;
}
