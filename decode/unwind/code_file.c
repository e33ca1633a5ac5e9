#include "decode/unwind/code_file.h"

#include "base/file.h"
#include "base/radix_sort.h"
#include "decode/symbols/search/find_binary.h"
#include "decode/unwind/arch.h"

#include <dwarf.h>

#define LARGEST_FUNCTION MIB(1)
#define X86_ADDRESS_SIZE_PREFIX 0x67

enum {
	LARGEST_STUB = 16,
	ENTRY_CODE_SIZE = 64,
	HIDDEN_VERSION = 0x8000,
	/* Each look at a rule runs through its function's table, so they are rationed. */
	MOST_RULES_A_FUNCTION = 256,
};

static struct code_file *open_file(struct code_files *files, struct object *object)
{
	struct cfi_file *cfi =
		cfi_file_open(object, EM_X86_64) ?: cfi_file_open(object, EM_AARCH64);

	if (!cfi)
		return NULL;
	const struct code_file file = { files, object, cfi, cfi_file_header(cfi)->e_machine,
					.fd = -1 };

	return xmemdup(&file, sizeof(file));
}

struct code_file *code_file_of(struct code_files *files, struct object *object)
{
	struct code_file_entry *entry = vec_slot(&files->by_object, object_index(object));

	if (!entry->was_sought)
		*entry = (struct code_file_entry){ open_file(files, object), true };
	return entry->file;
}

void code_files_free(struct code_files *files)
{
	vec_each(entry, &files->by_object) {
		struct code_file *file = entry->file;

		if (!file)
			continue;
		close_at_scope_end(&file->fd);
		cfi_file_close(file->cfi);
		vec_free(&file->functions);
		go_frames_free(&file->go);
		got_free(&file->got);
		vec_free(&file->exports);
		table_free(&file->export_of_name);
		arena_free(&file->arena);
		free(file);
	}
	vec_free(&files->by_object);
	vec_free(&files->bytes);
}

/* Whether the caller's frame pointer and return address are saved side by side. */
static bool saves_frame_record(Dwarf_Frame *frame, int fp, int return_register)
{
	Dwarf_Op scratch[2][3], *ops[2];
	size_t count[2];

	return dwarf_frame_register(frame, fp, scratch[0], &ops[0], &count[0]) == 0 &&
	       dwarf_frame_register(frame, return_register, scratch[1], &ops[1], &count[1]) == 0 &&
	       count[0] == 2 && count[1] == 2 &&
	       ops[1][1].number - ops[0][1].number == sizeof(uint64_t);
}

/* Go gives a frame pointer to every function that uses the stack. */
static struct frame_row go_row(struct code_file *file, uint64_t address)
{
	const struct code_function *function = code_file_function(file, address);
	const int64_t size = function && function->go_stack_sizes
				     ? go_stack_size(&file->go, function->go_stack_sizes,
						     address - function->start)
				     : -1;

	if (size < 0)
		return (struct frame_row){ 0 };
	return (struct frame_row){ address, function->end, size, .keeps_frame = size,
				   .is_go = true };
}

struct frame_row code_file_row(struct code_file *file, uint64_t address)
{
	const struct unwind_arch *arch =
		file->machine == EM_X86_64 ? &unwind_x86_64 : &unwind_aarch64;
	AUTO_FREE Dwarf_Frame *frame = cfi_file_eh_frame(file->cfi, address);
	struct frame_row row = { 0 };
	Dwarf_Op scratch[3], *ops;
	size_t count;
	const int return_register =
		frame ? dwarf_frame_info(frame, &row.start, &row.end, &row.is_signal) : -1;

	if (!frame)
		return go_row(file, address);
	if (return_register < 0 ||
	    dwarf_frame_register(frame, return_register, scratch, &ops, &count) != 0)
		return (struct frame_row){ 0 };
	row.is_outermost = !count && ops;
	if (dwarf_frame_cfa(frame, &ops, &count) != 0 || !count)
		return (struct frame_row){ 0 };
	if (count == 1 && ops->atom == DW_OP_bregx && ops->number == arch->sp) {
		/* On x86-64 the call itself pushes, and a frame's rule counts from its pointer. */
		row.stack_size =
			(int64_t)(ops->number2 - arch->record_is_at_frame_top * sizeof(uint64_t));
		row.keeps_frame = !arch->record_is_at_frame_top &&
				  saves_frame_record(frame, arch->fp, return_register);
		return row;
	}
	row.stack_size = -1;
	row.keeps_frame = ops->atom == DW_OP_bregx ? ops->number == arch->fp
						   : ops->atom == DW_OP_breg0 + arch->fp;
	return row;
}

static int descriptor_of(struct code_file *file)
{
	struct code_files *files = file->files;

	if (file->fd >= 0)
		return file->fd;
	struct code_file **place = &files->open[files->next_to_close++ % CODE_DESCRIPTORS];

	if (*place) {
		close_at_scope_end(&(*place)->fd);
		(*place)->fd = -1;
	}
	*place = file;
	return file->fd = object_open_file(file->object, OBJECT_FILE_CODE);
}

struct code_bytes code_file_bytes(struct code_file *file, uint64_t address, size_t size)
{
	struct code_files *files = file->files;
	uint64_t offset;

	vec_reserve(&files->bytes, size);
	const ssize_t got =
		cfi_file_offset(file->cfi, address, &offset)
			? file_read_at(descriptor_of(file), files->bytes.items, size, offset)
			: 0;

	return (struct code_bytes){ files->bytes.items, (size_t)MAX(got, 0), address };
}

/* Compilers for both architectures write an entry's range as two 32-bit numbers. */
static void list_functions(struct code_file *file, const struct elf_file *elf)
{
	GElf_Shdr header;
	Elf_Data *data = elf_rawdata(elf_file_section(elf, ".eh_frame", &header), NULL);
	Dwarf_CFI_Entry entry;
	uint64_t offset;

	if (!data || !data->d_buf)
		return;
	for (Dwarf_Off at = 0, next;
	     dwarf_next_cfi(elf->header.e_ident, data, true, at, &next, &entry) == 0; at = next) {
		if (dwarf_cfi_cie_p(&entry))
			continue;
		struct cursor c =
			cursor_over(entry.fde.start, (size_t)(entry.fde.end - entry.fde.start),
				    elf_file_is_swapped(elf));
		const uint64_t here = header.sh_addr + (uint64_t)(c.at - (uint8_t *)data->d_buf);
		const uint64_t start = here + (uint64_t)(int32_t)cursor_u32(&c);
		const uint32_t size = cursor_u32(&c);

		if (size && cfi_file_offset(file->cfi, start, &offset))
			vec_push(&file->functions, { start, start + size, .file = file });
	}
}

static void list_exports(struct code_file *file, const struct elf_file *elf)
{
	GElf_Shdr header;
	Elf_Data *versions = elf_getdata(elf_file_section(elf, ".gnu.version", &header), NULL);
	Elf_Data *symbols = elf_getdata(elf_file_section(elf, ".dynsym", &header), NULL);
	GElf_Versym version;
	GElf_Sym symbol;

	for (int i = 0; symbols && symbols->d_buf && gelf_getsym(symbols, i, &symbol); i++) {
		const char *name = elf_strptr(elf->elf, header.sh_link, symbol.st_name);
		const unsigned type = GELF_ST_TYPE(symbol.st_info);

		if (!name || symbol.st_shndx == SHN_UNDEF ||
		    (type != STT_FUNC && type != STT_GNU_IFUNC) ||
		    (gelf_getversym(versions, i, &version) && version & HIDDEN_VERSION))
			continue;
		vec_push(&file->exports, { symbol.st_value, type == STT_GNU_IFUNC });
		table_put(&file->export_of_name, key_of_text(name, 0),
			  (uint32_t)file->exports.count);
	}
}

static bool imports(const struct code_file *file, const char *name)
{
	vec_each(entry, &file->got.entries)
		if (entry->name && strcmp(entry->name, name) == 0)
			return true;
	return false;
}

/* Where a direct call at that place in `code` goes, or 0. A linker may pad it with a prefix. */
static uint64_t direct_call_at(struct code_bytes code, size_t at)
{
	at += at < code.size && code.bytes[at] == X86_ADDRESS_SIZE_PREFIX;
	const struct branch branch =
		branch_at(EM_X86_64, (struct code_bytes){ code.bytes + at, code.size - at,
							  code.address + at });

	return branch.is_call ? branch.target : 0;
}

/* On x86-64, a program's entry code puts main's address in rdi, and calls the C library. */
static void find_main(struct code_file *file, uint64_t entry)
{
	static const uint8_t relative[] = { 0x48, 0x8d, 0x3d }, absolute[] = { 0x48, 0xc7, 0xc7 };
	const size_t size = sizeof(relative) + sizeof(uint32_t);
	const struct code_bytes code = code_file_bytes(file, entry, ENTRY_CODE_SIZE);

	for (size_t at = 0; at + size <= code.size; at++) {
		const uint64_t number = (uint64_t)(int32_t)load_u32(
			code.bytes + at + sizeof(relative), CODE_IS_SWAPPED);
		const bool is_relative = memcmp(code.bytes + at, relative, sizeof(relative)) == 0;

		if (!is_relative && memcmp(code.bytes + at, absolute, sizeof(absolute)) != 0)
			continue;
		if (!imports(file, "__libc_start_main")) {
			file->start_main = direct_call_at(code, at + size);
			if (!file->start_main)
				return;
		}
		file->main = is_relative ? code.address + at + size + number : number;
		return;
	}
}

static void list_contents(struct code_file *file)
{
	AUTO_ELF struct elf_file elf = { 0 };

	if (!file->is_listed &&
	    elf_file_adopt(&elf, object_open_file(file->object, OBJECT_FILE_CODE))) {
		list_functions(file, &elf);
		go_frames_read(&elf, &file->go);
		vec_each(function, &file->go.functions)
			vec_push(&file->functions, { function->start, function->end, file,
						     .go_stack_sizes = function->stack_sizes });
		vec_sort_by_key(&file->functions);
		list_exports(file, &elf);
		got_read(&file->got, &elf);
		if (file->machine == EM_X86_64 && elf.header.e_entry)
			find_main(file, elf.header.e_entry);
	}
	file->is_listed = true;
}

struct code_function *code_file_function(struct code_file *file, uint64_t inside)
{
	list_contents(file);
	size_t low = 0, high = file->functions.count;

	while (low < high) {
		const size_t middle = low + (high - low) / 2;

		if (file->functions.items[middle].start <= inside)
			low = middle + 1;
		else
			high = middle;
	}
	return low && inside < file->functions.items[low - 1].end ? &file->functions.items[low - 1]
								  : NULL;
}

const struct code_export *code_file_export(struct code_file *file, const char *name)
{
	list_contents(file);
	const uint32_t found = table_get(&file->export_of_name, key_of_text(name, 0));

	return found ? &file->exports.items[found - 1] : NULL;
}

bool code_file_exit(struct code_file *file, struct branch branch, struct code_exit *exit)
{
	uint64_t offset;

	*exit = (struct code_exit){ .target = branch.target, .is_call = branch.is_call };
	list_contents(file);
	if (!branch.slot) {
		if (!cfi_file_offset(file->cfi, branch.target, &offset))
			return false;
		if (!cfi_file_is_stub(file->cfi, offset)) {
			const struct code_function *function =
				code_file_function(file, branch.target);

			return function && function->start == branch.target;
		}
		branch.slot = plt_stub_slot(file->machine,
					    code_file_bytes(file, branch.target, LARGEST_STUB), 0);
	}
	exit->import = got_find(&file->got, branch.slot);
	return exit->import;
}

struct scan {
	struct code_function *function;
	VEC(struct code_exit) exits;
	unsigned rules_read;
};

/*
 * Every byte of x86-64 code is tried as an instruction. Stray ones hardly ever lead exactly to a
 * function, or lie in the few bytes where the frame is already down. True if this is no stray.
 */
static bool note_branch(struct scan *scan, struct branch branch, uint64_t address)
{
	struct code_function *function = scan->function;
	struct code_exit exit;

	if (!branch.is_call && branch.target >= function->start && branch.target < function->end)
		return false;
	const bool is_known =
		(branch.target || branch.slot) && code_file_exit(function->file, branch, &exit);

	if (!is_known && branch.target)
		return false;
	if (!branch.is_call || !function->keeps_frame) {
		if (scan->rules_read++ >= MOST_RULES_A_FUNCTION) {
			function->has_computed_jump = true;
			return false;
		}
		const struct frame_row row = code_file_row(function->file, address);

		if (!branch.is_call && row.stack_size)
			return false;
		function->keeps_frame |= row.keeps_frame;
	}
	exit.end = address + branch.size;
	if (is_known)
		vec_push(&scan->exits, exit);
	else
		*(branch.is_call ? &function->has_computed_call : &function->has_computed_jump) =
			true;
	return is_known;
}

void code_function_read(struct code_function *function)
{
	struct code_file *file = function->file;
	const size_t step = file->machine == EM_X86_64 ? 1 : sizeof(uint32_t);
	struct scan scan = { .function = function };

	if (function->is_read)
		return;
	const struct code_bytes code = code_file_bytes(
		file, function->start, MIN(function->end - function->start, LARGEST_FUNCTION));
	AUTO_FREE uint8_t *bytes = xmemdup(code.bytes, code.size);

	function->is_read = true;
	function->has_computed_jump = code.size < function->end - function->start;
	for (size_t at = 0; at < code.size;) {
		const uint64_t address = code.address + at;
		const struct branch branch = branch_at(
			file->machine, (struct code_bytes){ bytes + at, code.size - at, address });

		at += branch.size && note_branch(&scan, branch, address) ? branch.size : step;
	}
	const size_t size = scan.exits.count * sizeof(*scan.exits.items);

	function->exit_count = (uint32_t)scan.exits.count;
	if (size)
		function->exits = memcpy(arena_alloc(&file->arena, size), scan.exits.items, size);
	vec_free(&scan.exits);
}

static bool find_return(const struct code_function *function)
{
	struct frame_row row = code_file_row(function->file, function->start);

	/* A part that was split off starts with the frame of its function. */
	if (row.stack_size)
		return true;
	for (int i = 0; i < MOST_RULES_A_FUNCTION && row.end && row.end < function->end; i++) {
		const int64_t earlier_size = row.stack_size;

		row = code_file_row(function->file, row.end);
		if (row.stack_size < earlier_size)
			return true;
	}
	return row.end < function->end || !row.stack_size;
}

bool code_function_returns(struct code_function *function)
{
	if (!function->has_sought_return)
		function->returns = find_return(function);
	function->has_sought_return = true;
	return function->returns;
}
