#include "decode/unwind/cfi_file.h"

#include "base/file.h"
#include "decode/symbols/elf/elf_file.h"
#include "decode/symbols/search/find_binary.h"
#include "decode/unwind/branch.h"

#include <errno.h>
#include <unistd.h>

/* _start, with the dynamic linker's _dl_start_user, is no longer than this. */
#define ENTRY_CODE_SIZE 80
/* Each new address walks the segments, and maybe the sections. Real binaries have a few. */
#define MAX_RANGES 256

struct code_section {
	uint64_t offset, size;
	bool is_stub, has_lazy_part;
};

struct cfi_file {
	struct object *object;
	struct elf_file binary, debug;
	segment_list segments;
	VEC(struct code_section) sections;
	Dwarf_CFI *eh_frame;
	Dwarf *dwarf; /* of `debug`, which is whichever file has .debug_frame */
	bool has_debug_frame, has_sought_dwarf;
};

static void list_code_sections(struct cfi_file *file)
{
	Elf_Scn *section = NULL;
	GElf_Shdr header;

	while (file->sections.count < MAX_RANGES &&
	       (section = elf_nextscn(file->binary.elf, section))) {
		if (!gelf_getshdr(section, &header) || !(header.sh_flags & SHF_EXECINSTR))
			continue;

		const char *name = elf_file_section_name(&file->binary, &header);
		const bool is_stub =
			strncmp(name, ".plt", strlen(".plt")) == 0 || strcmp(name, ".iplt") == 0;

		vec_push(&file->sections,
			 { header.sh_offset, header.sh_size, is_stub, strcmp(name, ".plt") == 0 });
	}
}

static bool has_debug_frame(const struct elf_file *file)
{
	GElf_Shdr header;

	return elf_file_section(file, ".debug_frame", &header) ||
	       elf_file_section(file, ".zdebug_frame", &header);
}

struct cfi_file *cfi_file_open(struct object *object, unsigned machine)
{
	struct cfi_file *file = xcalloc(1, sizeof(*file));

	if (!elf_file_adopt(&file->binary, object_open_file(object, OBJECT_FILE_CODE)) ||
	    file->binary.header.e_machine != machine ||
	    file->binary.header.e_ident[EI_CLASS] != ELFCLASS64) {
		cfi_file_close(file);
		return NULL;
	}
	file->object = object;
	errno = 0;
	file->eh_frame = dwarf_getcfi_elf(file->binary.elf);
	alloc_check_failure(!file->eh_frame);
	elf_file_segments(&file->binary, &file->segments);
	file->segments.count = MIN(file->segments.count, MAX_RANGES);
	list_code_sections(file);
	file->has_debug_frame = has_debug_frame(&file->binary);
	close(elf_file_detach(&file->binary));
	return file;
}

void cfi_file_close(struct cfi_file *file)
{
	if (!file)
		return;
	dwarf_cfi_end(file->eh_frame);
	dwarf_end(file->dwarf);
	elf_file_close(&file->debug);
	elf_file_close(&file->binary);
	vec_free(&file->segments);
	vec_free(&file->sections);
	free(file);
}

static void open_dwarf(struct cfi_file *file)
{
	const enum object_file which = file->has_debug_frame ? OBJECT_FILE_CODE : OBJECT_FILE_DEBUG;

	if (!elf_file_adopt(&file->debug, object_open_file(file->object, which)))
		return;
	/* Look first, because libdw reads and unpacks every debug section at once. */
	if (has_debug_frame(&file->debug)) {
		errno = 0;
		file->dwarf = dwarf_begin_elf(file->debug.elf, DWARF_C_READ, NULL);
		if (!alloc_check_failure(!file->dwarf))
			dwarf_new_oom_handler(file->dwarf, alloc_exhausted);
	}
	close(elf_file_detach(&file->debug));
}

static Dwarf_CFI *debug_frame(struct cfi_file *file)
{
	if (!file->has_sought_dwarf)
		open_dwarf(file);
	file->has_sought_dwarf = true;
	return file->dwarf ? dwarf_getcfi(file->dwarf) : NULL;
}

bool cfi_file_address(const struct cfi_file *file, uint64_t offset, uint64_t *address)
{
	vec_each(segment, &file->segments)
		if (offset - segment->offset < segment->size) {
			*address = offset - segment->offset + segment->address;
			return true;
		}
	return false;
}

bool cfi_file_offset(const struct cfi_file *file, uint64_t address, uint64_t *offset)
{
	vec_each(segment, &file->segments)
		if (address - segment->address < segment->size) {
			*offset = address - segment->address + segment->offset;
			return true;
		}
	return false;
}

const GElf_Ehdr *cfi_file_header(const struct cfi_file *file)
{
	return &file->binary.header;
}

bool cfi_file_is_stub(const struct cfi_file *file, uint64_t offset)
{
	vec_each(section, &file->sections)
		if (offset - section->offset < section->size)
			return section->is_stub;
	return false;
}

static Dwarf_Frame *frame_in(Dwarf_CFI *cfi, uint64_t address)
{
	Dwarf_Frame *frame = NULL;

	return !cfi || FAILS_ON_DATA(dwarf_cfi_addrframe(cfi, address, &frame) != 0) ? NULL : frame;
}

Dwarf_Frame *cfi_file_eh_frame(struct cfi_file *file, uint64_t address)
{
	return frame_in(file->eh_frame, address);
}

Dwarf_Frame *cfi_file_frame(struct cfi_file *file, uint64_t offset)
{
	uint64_t address;

	if (!cfi_file_address(file, offset, &address))
		return NULL;

	Dwarf_Frame *frame = frame_in(file->eh_frame, address);

	return frame ? frame : frame_in(debug_frame(file), address);
}

static bool follows_call(const struct cfi_file *file, int fd, uint64_t offset)
{
	uint8_t bytes[LONGEST_BRANCH];

	return file_read_at(fd, bytes, sizeof(bytes), offset - sizeof(bytes)) != sizeof(bytes) ||
	       branch_call_before(file->binary.header.e_machine,
				  (struct code_bytes){ bytes, .size = sizeof(bytes) })
		       .size;
}

/* Whether nothing has been pushed since the call. */
static bool is_as_called(const struct cfi_file *file, Dwarf_Frame *frame)
{
	const uint64_t pushed_by_call =
		file->binary.header.e_machine == EM_X86_64 ? sizeof(uint64_t) : 0;
	Dwarf_Op *ops;
	size_t count;

	return dwarf_frame_cfa(frame, &ops, &count) == 0 && count == 1 &&
	       ops->number2 == pushed_by_call;
}

bool cfi_file_starts_fiber(struct cfi_file *file, uint64_t offset)
{
	uint64_t address, start;
	bool is_signal;

	if (!cfi_file_address(file, offset, &address) ||
	    object_spec(file->object)->kind == OBJECT_VDSO)
		return false;
	AUTO_FREE Dwarf_Frame *frame = frame_in(file->eh_frame, address);

	if (!frame || dwarf_frame_info(frame, &start, NULL, &is_signal) < 0 || is_signal ||
	    start != address || !is_as_called(file, frame))
		return false;
	AUTO_CLOSE const int fd = object_open_file(file->object, OBJECT_FILE_CODE);

	return !follows_call(file, fd, offset);
}

struct cfi_code cfi_file_code(const struct cfi_file *file, uint64_t offset)
{
	struct cfi_code code = { 0 };
	const uint64_t entry = file->binary.header.e_entry;
	uint64_t address;

	if (!cfi_file_address(file, offset, &address))
		return code;

	AUTO_CLOSE const int fd = object_open_file(file->object, OBJECT_FILE_CODE);
	const ssize_t size = fd < 0 ? 0 : file_read_at(fd, code.bytes, sizeof(code.bytes), offset);

	code.size = (size_t)MAX(size, 0);
	code.is_dead_end = !follows_call(file, fd, offset) ||
			   branch_is_trap(file->binary.header.e_machine,
					  (struct code_bytes){ code.bytes, .size = code.size });
	code.is_entry_code = entry && address - entry < ENTRY_CODE_SIZE;
	vec_each(section, &file->sections)
		if (offset - section->offset < section->size) {
			code.is_in_section = true;
			code.section_offset = offset - section->offset;
			code.is_stub = section->is_stub;
			code.has_lazy_part = section->has_lazy_part;
		}
	return code;
}
