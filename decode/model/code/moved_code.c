#include "decode/model/code/moved_code.h"

#define HUGE_PAGE_SIZE MIB(2)

static struct object_layout layout_of(struct dsos *dsos, uint32_t id)
{
	struct dso *dso = dso_at(dsos, id);

	if (!dso->has_layout)
		dso->layout = symbolizer_layout(dsos->symbolizer, &dso->spec);
	dso->has_layout = true;
	return dso->layout;
}

/*
 * No record says that a library was unloaded, and generated code may then take its place. So only
 * a program, which stays, or whole huge pages are taken for moved code.
 */
static bool give_to_file(struct dsos *dsos, const struct range *file, struct range *anonymous)
{
	if (!file || !dsos->symbolizer || dso_at(dsos, file->dso)->naming != NAMING_OBJECT ||
	    dso_at(dsos, file->dso)->spec.kind != OBJECT_FILE)
		return false;
	const uint64_t offset = file->offset + (anonymous->start - file->start);
	const uint64_t size = anonymous->last - anonymous->start + 1;
	const bool is_huge = (anonymous->start | size) % HUGE_PAGE_SIZE == 0;

	if ((int64_t)offset < 0)
		return false;
	const struct object_layout layout = layout_of(dsos, file->dso);
	const uint64_t end = offset + size;

	if (offset >= layout.code_end || end <= layout.code_start ||
	    !(layout.is_program || (is_huge && end < layout.code_end + HUGE_PAGE_SIZE)))
		return false;
	anonymous->dso = file->dso;
	anonymous->offset = offset;
	return true;
}

bool moved_code_claim(struct dsos *dsos, const struct space *space, struct range *anonymous)
{
	const uint64_t neighbours[] = { anonymous->start, anonymous->last, anonymous->start - 1 };

	for (size_t i = 0; i < COUNT_OF(neighbours); i++)
		if (give_to_file(dsos, space_peek(space, neighbours[i]), anonymous))
			return true;
	return false;
}

bool moved_code_before(struct dsos *dsos, const struct space *space, const struct range *file,
		       struct range *copy)
{
	const struct range *below = space_peek(space, file->start - 1);

	if (!below || dso_at(dsos, below->dso)->spec.kind != OBJECT_ANONYMOUS)
		return false;
	*copy = *below;
	copy->last = file->start - 1;
	return give_to_file(dsos, file, copy);
}
