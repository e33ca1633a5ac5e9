#include "decode/unwind/sites.h"

#include "decode/symbols/object_state.h"

static struct cfi_file *file_of(struct unwind_sites *sites, struct object *object)
{
	struct site_file *entry = vec_slot(&sites->files, object_index(object));

	if (!entry->was_sought)
		*entry = (struct site_file){ cfi_file_open(object, sites->arch->machine), true };
	return entry->file;
}

/* `inside` is within the instruction that the frame is running: for a caller, its call. */
static struct unwind_site read_site(struct unwind_sites *sites, struct cfi_file *file,
				    uint64_t inside, bool is_exact)
{
	AUTO_FREE Dwarf_Frame *frame = cfi_file_frame(file, inside);
	struct unwind_site site = { 0 };
	Dwarf_Addr end = 0;
	uint64_t address;

	if (frame)
		dwarf_frame_info(frame, NULL, &end, NULL);
	/* The rule of the byte before a function's start is another function's. */
	if (!is_exact && cfi_file_address(file, inside, &address) && end <= address + 1 &&
	    cfi_file_starts_fiber(file, inside + 1))
		return (struct unwind_site){ .kind = SITE_FIBER_START };
	if (frame) {
		site.rule = cfi_compile(&sites->rules, frame, sites->arch->sp);
		site.kind = site.rule ? SITE_DESCRIBED : SITE_BAD_RULE;
		return site;
	}

	const struct cfi_code code = cfi_file_code(file, inside + !is_exact);

	site.rule = sites->arch->infer_rule(&code, is_exact);
	if (code.is_entry_code && !(site.rule && site.rule->is_signal))
		site.kind = SITE_ENTRY_CODE;
	else if (site.rule)
		site.kind = SITE_INFERRED;
	else
		site.kind = !is_exact && code.is_dead_end ? SITE_DEAD_END : SITE_NO_RULE;
	return site;
}

static uint32_t intern(struct unwind_sites *sites, struct unwind_site site)
{
	const struct key key = KEY((uintptr_t)site.rule, site.kind << 1 | site.is_in_vdso);
	const uint32_t found = table_get(&sites->by_content, key);

	if (found)
		return found - 1;
	vec_push(&sites->sites, site);
	table_put(&sites->by_content, key, (uint32_t)sites->sites.count);
	return (uint32_t)sites->sites.count - 1;
}

static uint32_t site_in_object(struct unwind_sites *sites, struct object *object, uint64_t inside,
			       bool is_exact)
{
	const struct key key = KEY(inside, (uint64_t)object_index(object) << 1 | is_exact);
	const uint32_t found = table_get(&sites->by_offset, key);

	if (found)
		return found - 1;

	struct cfi_file *file = file_of(sites, object);
	struct unwind_site site = { .kind = SITE_MISSING_BINARY };

	if (file)
		site = read_site(sites, file, inside, is_exact);
	site.is_in_vdso = object_spec(object)->kind == OBJECT_VDSO;

	const uint32_t index = intern(sites, site);

	table_put(&sites->by_offset, key, index + 1);
	return index;
}

uint32_t unwind_site_load(struct unwind_sites *sites, const struct unwind_process *process,
			  uint64_t pc, bool is_exact)
{
	const uint64_t inside = pc - !is_exact;
	struct unwind_map map;

	if (!process->find_map(process->context, inside, &map))
		return intern(sites, (struct unwind_site){ .kind = SITE_UNMAPPED });
	if (!map.object || object_spec(map.object)->kind == OBJECT_ANONYMOUS)
		return intern(sites, (struct unwind_site){ .kind = SITE_NO_RULE });
	return site_in_object(sites, map.object, inside - map.start + map.offset, is_exact);
}

void unwind_sites_free(struct unwind_sites *sites)
{
	vec_each(entry, &sites->files)
		cfi_file_close(entry->file);
	vec_free(&sites->files);
	vec_free(&sites->sites);
	table_free(&sites->by_offset);
	table_free(&sites->by_content);
	cfi_store_free(&sites->rules);
}
