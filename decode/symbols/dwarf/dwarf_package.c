#include "decode/symbols/dwarf/dwarf_package.h"

#include "base/cursor.h"
#include "base/file.h"
#include "base/table.h"
#include "decode/symbols/elf/elf_file.h"

#include <sys/mman.h>

enum {
	NAME_SIZE = 32,
	GNU_INDEX_VERSION = 2,
	RANGES_COLUMN = 8, /* GNU's index has macros there */
};

/* The sections that are needed, and the columns of the index that slice them. */
static const struct part {
	char name[NAME_SIZE];
	uint32_t column;
} parts[] = {
	{ "", 0 },
	{ ".shstrtab", 0 },
	{ ".debug_str.dwo", 0 },
	{ ".debug_info.dwo", 1 },
	{ ".debug_abbrev.dwo", 3 },
	{ ".debug_line.dwo", 4 },
	{ ".debug_str_offsets.dwo", 6 },
	{ ".debug_rnglists.dwo", RANGES_COLUMN },
};

enum {
	NAMES_PART = 1,
	PART_COUNT = COUNT_OF(parts),
};

/* The copy is an ELF header, section headers and then the parts. Only the headers ever change. */
struct dwarf_package {
	struct elf_file file;
	int copy;
	char *copy_path;
	Elf64_Shdr whole[PART_COUNT];

	struct table row_of_id;
	uint32_t version, column_count;
	const uint8_t *columns, *offsets, *sizes;
};

static Elf_Data *plain_data(const struct elf_file *file, const char *name)
{
	GElf_Shdr header;
	Elf_Scn *section = elf_file_section(file, name, &header);

	if (!section || (header.sh_flags & SHF_COMPRESSED && elf_compress(section, 0, 0) < 0))
		return NULL;
	Elf_Data *data = elf_getdata(section, NULL);

	return data && data->d_buf ? data : NULL;
}

static bool read_index(struct dwarf_package *package)
{
	const Elf_Data *data = plain_data(&package->file, ".debug_cu_index");

	if (!data)
		return false;
	struct cursor c =
		cursor_over(data->d_buf, data->d_size, elf_file_is_swapped(&package->file));

	package->version = cursor_u32(&c);
	package->column_count = cursor_u32(&c);
	const uint32_t unit_count = cursor_u32(&c), slot_count = cursor_u32(&c);
	const uint64_t cell_count = (uint64_t)unit_count * package->column_count;
	const uint8_t *ids = cursor_items(&c, slot_count, sizeof(uint64_t));
	const uint8_t *rows = cursor_items(&c, slot_count, sizeof(uint32_t));

	package->columns = cursor_items(&c, package->column_count, sizeof(uint32_t));
	package->offsets = cursor_items(&c, cell_count, sizeof(uint32_t));
	package->sizes = cursor_items(&c, cell_count, sizeof(uint32_t));
	for (size_t i = 0; !c.overrun && i < slot_count; i++) {
		const uint32_t row = load_u32(rows + i * sizeof(uint32_t), c.swap);

		if (row && row <= unit_count)
			table_put(&package->row_of_id,
				  KEY(load_u64(ids + i * sizeof(uint64_t), c.swap), 0), row);
	}
	return !c.overrun;
}

/* In the package's byte order. */
static bool write_headers(const struct dwarf_package *package, void *headers, size_t size,
			  Elf_Type type, uint64_t offset)
{
	Elf_Data data = { headers, type, EV_CURRENT, .d_size = size };

	return elf64_xlatetof(&data, &data, package->file.header.e_ident[EI_DATA]) &&
	       file_write_at(package->copy, headers, size, offset);
}

static bool make_copy(struct dwarf_package *package)
{
	Elf64_Ehdr header = { .e_type = ET_REL,
			      .e_machine = package->file.header.e_machine,
			      .e_version = EV_CURRENT,
			      .e_shoff = sizeof(header),
			      .e_ehsize = sizeof(header),
			      .e_shentsize = sizeof(Elf64_Shdr),
			      .e_shnum = PART_COUNT,
			      .e_shstrndx = NAMES_PART };
	uint64_t end = sizeof(header) + sizeof(package->whole);

	memcpy(header.e_ident, package->file.header.e_ident, EI_NIDENT);
	header.e_ident[EI_CLASS] = ELFCLASS64;
	package->copy = memfd_create("pconv", MFD_CLOEXEC);
	for (size_t i = NAMES_PART; i < PART_COUNT; i++) {
		const Elf_Data names = { (void *)parts, .d_size = sizeof(parts) };
		const Elf_Data *data =
			i == NAMES_PART ? &names : plain_data(&package->file, parts[i].name);

		if (!data)
			continue;
		if (!file_write_at(package->copy, data->d_buf, data->d_size, end))
			return false;
		package->whole[i] =
			(Elf64_Shdr){ .sh_name = (uint32_t)(i * sizeof(*parts)),
				      .sh_type = i == NAMES_PART ? SHT_STRTAB : SHT_PROGBITS,
				      .sh_offset = end,
				      .sh_size = data->d_size };
		end += data->d_size + 1; /* a NUL ends any string that the file does not */
	}
	package->copy_path = xasprintf("/proc/self/fd/%d", package->copy);
	return file_write_at(package->copy, "", 1, end) &&
	       write_headers(package, &header, sizeof(header), ELF_T_EHDR, 0);
}

struct dwarf_package *dwarf_package_open(const char *path)
{
	struct dwarf_package *package = xcalloc(1, sizeof(*package));

	package->copy = -1;
	if (elf_file_open(&package->file, path) && read_index(package) && make_copy(package))
		return package;
	dwarf_package_close(package);
	return NULL;
}

void dwarf_package_close(struct dwarf_package *package)
{
	if (!package)
		return;
	elf_file_close(&package->file);
	close_at_scope_end(&package->copy);
	table_free(&package->row_of_id);
	free(package->copy_path);
	free(package);
}

/* Leaves the section empty if the unit has no share in it. */
static void narrow_to_unit(const struct dwarf_package *package, uint32_t row, uint32_t column,
			   Elf64_Shdr *section)
{
	const bool swap = elf_file_is_swapped(&package->file);
	const uint64_t whole_size = section->sh_size;

	section->sh_size = 0;
	if (column == RANGES_COLUMN && package->version == GNU_INDEX_VERSION)
		return;
	for (size_t i = 0; i < package->column_count; i++) {
		const size_t cell =
			((size_t)(row - 1) * package->column_count + i) * sizeof(column);
		const uint64_t offset = load_u32(package->offsets + cell, swap);
		const uint64_t size = load_u32(package->sizes + cell, swap);

		if (load_u32(package->columns + i * sizeof(column), swap) == column &&
		    offset + size <= whole_size) {
			section->sh_offset += offset;
			section->sh_size = size;
			return;
		}
	}
}

const char *dwarf_package_unit(struct dwarf_package *package, uint64_t id)
{
	const uint32_t row = table_get(&package->row_of_id, KEY(id, 0));
	Elf64_Shdr sections[PART_COUNT];

	if (!row)
		return NULL;
	memcpy(sections, package->whole, sizeof(sections));
	for (size_t i = 0; i < PART_COUNT; i++)
		if (parts[i].column)
			narrow_to_unit(package, row, parts[i].column, &sections[i]);
	return write_headers(package, sections, sizeof(sections), ELF_T_SHDR, sizeof(Elf64_Ehdr))
		       ? package->copy_path
		       : NULL;
}
