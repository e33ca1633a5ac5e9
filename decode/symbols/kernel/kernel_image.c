#include "decode/symbols/kernel/kernel_image.h"

#include "decode/symbols/elf/elf_symbols.h"

#include <inttypes.h>

const char *kernel_base_symbol(const struct object_spec *spec)
{
	return spec->base_symbol && *spec->base_symbol ? spec->base_symbol : "_text";
}

bool kernel_place_at(struct object *object, uint64_t symbol_address, struct error *why)
{
	const struct object_spec *spec = &object->spec;

	if ((spec->base - symbol_address) % KERNEL_PAGE)
		return fail(why, "its %s is at %#" PRIx64 ", which cannot have moved to %#" PRIx64,
			    kernel_base_symbol(spec), symbol_address, spec->base);
	object->bias = symbol_address;
	return true;
}

/* True also when the image does not say. */
static bool has_release(const struct elf_file *file, const char *release)
{
	AUTO_FREE char *expected = xasprintf("Linux version %s ", release);
	const size_t length = strlen(expected);
	GElf_Shdr header;
	GElf_Sym banner;

	if (!elf_symbols_lookup(file, "linux_banner", &banner) ||
	    !gelf_getshdr(elf_getscn(file->elf, banner.st_shndx), &header) ||
	    header.sh_type == SHT_NOBITS)
		return true;
	const uint64_t offset = header.sh_offset + (banner.st_value - header.sh_addr);
	const Elf_Data *text = elf_getdata_rawchunk(file->elf, offset, length, ELF_T_BYTE);

	return !text || memcmp(text->d_buf, expected, length) == 0;
}

bool kernel_place_image(struct object *object, const struct elf_file *file, struct error *why)
{
	const struct object_spec *spec = &object->spec;
	const char *release = object->symbolizer->origin.release;
	GElf_Sym symbol;

	if (!spec->build_id.size && release && !has_release(file, release))
		return fail(why, "it is not release %s, which was recorded", release);
	if (!spec->base)
		return fail(why, "kernel.kptr_restrict hid the kernel's address from the recorder, "
				 "so the KASLR shift is unknown");
	if (!elf_symbols_lookup(file, kernel_base_symbol(spec), &symbol))
		return fail(why, "it has no symbol %s", kernel_base_symbol(spec));
	return kernel_place_at(object, symbol.st_value, why);
}
