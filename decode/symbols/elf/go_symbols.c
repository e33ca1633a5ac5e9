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
	uint64_t names_at, names_end, tables_at, index_at,
		functions_at; /* from the table's start */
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
	go->names_at = go->tables_at = go->functions_at = go->text = 0;
	go->names_end = go->size;
	go->index_at = PREFIX_SIZE + go->word_size;
	if (magic != GO_1_2) {
		take_number(&c, go->word_size); /* the number of files */
		if (has_offsets)
			go->text = take_number(&c, go->word_size);
		go->names_at = take_number(&c, go->word_size);
		go->names_end = take_number(&c, go->word_size);
		take_number(&c, go->word_size); /* where the files' names are */
		go->tables_at = take_number(&c, go->word_size);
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

static bool open_table(struct go_table *go, const struct elf_file *file)
{
	GElf_Shdr header;
	const bool is_go = elf_file_section(file, ".go.buildinfo", &header) ||
			   elf_file_section(file, ".note.go.buildid", &header);

	*go = (struct go_table){ .file = file };
	return find_table(go, ".gopclntab") || find_table(go, ".data.rel.ro.gopclntab") ||
	       (is_go && find_table(go, ".data.rel.ro"));
}

/* `name` is an offset among the names. */
static bool read_function(const struct go_table *go, uint64_t number, struct go_function *function,
			  uint32_t *name)
{
	struct cursor index = cursor_at(go, go->index_at + number * 2 * go->entry_size);
	const uint64_t start = take_number(&index, go->entry_size);
	struct cursor c = cursor_at(go, go->functions_at + take_number(&index, go->entry_size));
	const uint64_t end = take_number(&index, go->entry_size);
	const bool is_listed_rightly = take_number(&c, go->entry_size) == start;

	*name = cursor_u32(&c);
	cursor_u64(&c); /* the size of its arguments, and where it runs deferred calls */
	*function = (struct go_function){ go->text + start, go->text + end, cursor_u32(&c) };
	return is_listed_rightly && !c.overrun && start < end && end - start <= UINT32_MAX;
}

bool go_symbols_read(const struct elf_file *file, struct symbol_table *table)
{
	const size_t known = table->symbols.count;
	struct go_function function;
	struct go_table go;
	uint32_t name;

	if (!open_table(&go, file))
		return false;
	const size_t names_size = go.names_end - go.names_at;
	char *names = arena_alloc(&table->names, names_size + 1);

	memcpy(names, go.bytes + go.names_at, names_size);
	for (uint64_t i = 0; i < go.count; i++)
		if (read_function(&go, i, &function, &name) && name < names_size && names[name])
			symbol_table_add(table, (struct symbol){ .start = function.start,
								 .size = (uint32_t)(function.end -
										    function.start),
								 .name = names + name,
								 .binding = SYMBOL_GLOBAL });
	return table->symbols.count > known;
}

void go_frames_read(const struct elf_file *file, struct go_frames *frames)
{
	struct go_function function;
	struct go_table go;
	uint32_t name;

	if (file->header.e_machine != EM_X86_64 || !open_table(&go, file) || !go.tables_at ||
	    go.tables_at > go.index_at)
		return;
	frames->tables_size = go.index_at - go.tables_at;
	frames->tables = xmemdup(go.bytes + go.tables_at, frames->tables_size);
	for (uint64_t i = 0; i < go.count; i++)
		if (read_function(&go, i, &function, &name) && function.stack_sizes)
			vec_push(&frames->functions, function);
}

static uint32_t take_varint(struct cursor *c)
{
	uint32_t value = 0;
	uint8_t byte = 0x80;

	for (unsigned shift = 0; byte & 0x80 && shift < 32; shift += 7) {
		byte = cursor_u8(c);
		value |= (uint32_t)(byte & 0x7f) << shift;
	}
	return value;
}

/* Each step is a change of size, with its sign in the low bit, and for how many bytes it holds. */
int64_t go_stack_size(const struct go_frames *frames, uint32_t stack_sizes, uint64_t offset)
{
	struct cursor c = cursor_over(frames->tables, frames->tables_size, false);
	int64_t size = -1;
	uint64_t end = 0;

	cursor_bytes(&c, stack_sizes);
	for (uint32_t change; end <= offset && (change = take_varint(&c));) {
		size += change & 1 ? ~(int64_t)(change >> 1) : change >> 1;
		end += take_varint(&c);
	}
	return end > offset ? size : -1;
}

void go_frames_free(struct go_frames *frames)
{
	vec_free(&frames->functions);
	free(frames->tables);
}
