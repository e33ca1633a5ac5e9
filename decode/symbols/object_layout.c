#include "decode/symbols/object_layout.h"

#include "decode/symbols/search/find_binary.h"

struct object_layout object_layout(struct object *object)
{
	AUTO_ELF struct elf_file file = { 0 };
	struct object_layout layout = { 0 };
	GElf_Phdr segment;

	object_locate(object);
	if (!found_file_open(&object->code, &file))
		return layout;
	layout.is_program = file.header.e_type == ET_EXEC;
	for (int i = 0; gelf_getphdr(file.elf, i, &segment); i++) {
		layout.is_program |= segment.p_type == PT_INTERP;
		if (segment.p_type != PT_LOAD || !(segment.p_flags & PF_X))
			continue;
		if (!layout.code_end)
			layout.code_start = segment.p_offset;
		layout.code_end = segment.p_offset + segment.p_filesz;
	}
	return layout;
}
