#include "decode/symbols/listing/listing.h"

#include "base/file.h"
#include "decode/symbols/address_names.h"
#include "decode/symbols/diagnostics.h"
#include "decode/symbols/listing/objdump.h"
#include "decode/symbols/search/find_binary.h"
#include "decode/symbols/symbols.h"

#include <inttypes.h>

#define LONGEST_FUNCTION MIB(16)

/* One symbol's code, in offsets. */
struct extent {
	uint64_t start, size;
	uint64_t address; /* of its start */
	bool wants_all;
};

typedef VEC(struct extent) extent_list;

static bool find_extent(const struct object *object, uint64_t offset, struct extent *extent)
{
	uint64_t address, last;

	if (!object_address(object, offset, &address))
		return false;
	const struct symbol *symbol = symbol_table_find(&object->stubs, address, &last)
					      ?: symbol_table_find(object->symbols, address, &last);

	if (!symbol)
		return false;
	extent->start = offset - (address - symbol->start);
	extent->size = MIN(symbol->is_unsized ? last - symbol->start + 1 : symbol->size,
			   (uint64_t)LONGEST_FUNCTION);
	extent->address = object->spec.kind == OBJECT_MODULE ? extent->start : symbol->start;
	return true;
}

static extent_list find_extents(const struct object *object, const struct listing_anchor *anchors,
				size_t count)
{
	extent_list extents = { 0 };

	for (const struct listing_anchor *anchor = anchors; anchor < anchors + count; anchor++) {
		struct extent *last = extents.count ? &extents.items[extents.count - 1] : NULL;
		struct extent next = { .wants_all = anchor->wants_all };

		if (last && anchor->offset - last->start < last->size)
			last->wants_all |= anchor->wants_all;
		else if (find_extent(object, anchor->offset, &next))
			vec_push(&extents, next);
	}
	return extents;
}

static bool disassemble(struct listing *listing, struct object *object, struct objdump *objdump,
			const struct extent *extent, struct error *err)
{
	instruction_list found = { 0 };
	const bool has_run =
		objdump_run(objdump, extent->address, extent->address + extent->size, &found, err);

	vec_each(instruction, &found) {
		vec_push(&listing->instructions,
			 { instruction->address, instruction->text, extent->wants_all });
		vec_push(&listing->places,
			 { object,
			   .offset = extent->start + (instruction->address - extent->address) });
	}
	vec_free(&found);
	return has_run || fail_in(err, "%s", object->code.path);
}

/*
 * A build id settles which file it is, but not where the kernel's offsets count from. Where either
 * is open, the file must give the names that the conversion found.
 */
static bool check_names(const struct listing *listing, const struct object *object,
			const struct listing_anchor *anchors, size_t count, struct error *err)
{
	if (listing->spec.build_id.size && listing->spec.kind != OBJECT_KERNEL)
		return true;
	for (size_t i = 0; i < count; i++) {
		const struct symbol_query *query =
			&listing->places.items[listing->instructions.count + i];
		const char *symbol =
			query->frame_count ? query->frames[query->frame_count - 1].symbol : NULL;

		if (anchors[i].symbol && (!symbol || strcmp(symbol, anchors[i].symbol) != 0))
			return fail(err, "%s has %s at offset %#" PRIx64 ", where %s was recorded",
				    object->code.path, symbol ?: "no function", anchors[i].offset,
				    anchors[i].symbol);
	}
	return true;
}

static bool explain_absence(const struct listing *listing, const struct object *object,
			    struct error *err)
{
	const struct object_report report = object_report(object);

	if (listing->diags.entries.count)
		return fail(err, "%s", listing->diags.entries.items->message);
	vec_each(entry, &object->diags.entries)
		if (entry->kind == &diag_symbol_option_unusable)
			return fail(err, "%s", entry->message);
	if (listing->spec.kind == OBJECT_KERNEL)
		return fail(err, "the recorded kernel's image was not found; pass --vmlinux FILE");
	return fail(err, "%s; %s", report.reason ?: "its binary was not found",
		    report.advice ?: "pass --symfs DIR");
}

bool listing_make(struct listing *listing, const struct listing_anchor *anchors, size_t count,
		  struct error *err)
{
	listing->workers = workers_new(0);
	listing->symbolizer = symbolizer_new(listing->options, &listing->machine, listing->workers,
					     &listing->diags);
	struct object *object = symbolizer_add(listing->symbolizer, &listing->spec);

	workers_finish(listing->workers);
	AUTO_CLOSE const int binary = object_open_file(object, OBJECT_FILE_CODE);

	if (binary < 0 || !object->symbols)
		return explain_absence(listing, object, err);
	struct objdump objdump = { listing->objdump, binary, listing->spec.kind == OBJECT_MODULE,
				   &listing->arena };
	extent_list extents = find_extents(object, anchors, count);
	bool is_listed = extents.count || fail(err, "%s has no symbol there", object->code.path);

	vec_each(extent, &extents)
		is_listed = is_listed && disassemble(listing, object, &objdump, extent, err);
	vec_free(&extents);
	if (!is_listed)
		return false;
	for (size_t i = 0; i < count; i++)
		vec_push(&listing->places, { object, .offset = anchors[i].offset });
	symbolizer_resolve(listing->symbolizer, listing->places.items, listing->places.count);
	listing->doubt = listing->spec.build_id.size ? NULL : object_report(object).reason;
	return check_names(listing, object, anchors, count, err);
}

void listing_free(struct listing *listing)
{
	symbolizer_free(listing->symbolizer);
	if (listing->workers)
		workers_free(listing->workers);
	vec_free(&listing->instructions);
	vec_free(&listing->places);
	diags_free(&listing->diags);
	arena_free(&listing->arena);
}
