#include "decode/symbols/dwarf/dwarf_unit.h"

#include "decode/symbols/dwarf/dwarf_function.h"

#include <dwarf.h>

enum {
	DEEPEST_NESTING = 256,
};

/* Scopes are numbered from 1, and 0 is none. */

/* A function, or a call inlined into `caller`, that holds one of the points. */
struct scope {
	Dwarf_Die die;
	uint32_t caller, depth;
	bool is_described;
	const struct symbol *symbol; /* that an outermost one was described by */
	struct symbol_frame frame;   /* its name, and the file and line of its call */
};

struct walk {
	const struct unit_job *job;
	address_list *edges; /* if set, it gets those of every scope, and there are no points */
	struct function_namer namer;
	bool is_c;
	uint32_t *innermost; /* the scope of each point */
	VEC(struct scope) scopes;
};

static size_t first_point_from(const struct unit_job *job, uint64_t address)
{
	size_t low = 0, high = job->count;

	while (low < high) {
		const size_t middle = low + (high - low) / 2;

		if (job->points[middle].address < address)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

/* Makes `die` the innermost scope of the points in it. Gives its number, or 0 if there are none. */
static uint32_t claim_points(struct walk *walk, Dwarf_Die *die, uint32_t caller, bool *has_code)
{
	const struct unit_job *job = walk->job;
	Dwarf_Addr base, start, end;
	uint32_t number = 0;

	for (ptrdiff_t at = 0; (at = dwarf_ranges(die, at, &base, &start, &end)) > 0;) {
		if (!is_live_range(start, end))
			continue;
		*has_code = true;
		if (walk->edges) {
			vec_push(walk->edges, start);
			vec_push(walk->edges, end);
		}
		for (size_t i = first_point_from(job, start);
		     i < job->count && job->points[i].address < end; i++) {
			/* Only within its caller, which is not walked unless it has a point. */
			if (walk->innermost[i] < caller)
				continue;
			if (!number) {
				const uint32_t depth =
					caller ? walk->scopes.items[caller - 1].depth : 0;

				vec_push(&walk->scopes,
					 { .die = *die, .caller = caller, .depth = depth + 1 });
				number = (uint32_t)walk->scopes.count;
			}
			walk->innermost[i] = number;
		}
	}
	return number;
}

struct position {
	uint32_t scope, depth;
};

/* Notes what `die` holds. False if nothing below it can matter. */
static bool visit(struct walk *walk, Dwarf_Die *die, struct position *position)
{
	bool has_code = false;

	switch (dwarf_tag(die)) {
	case DW_TAG_subprogram:
		/* Whether an inlined call is walked depends on the points, and no answer may. */
		if (position->scope && walk->scopes.items[position->scope - 1].caller)
			return false;
		position->scope = claim_points(walk, die, 0, &has_code);
		if (has_code)
			vec_push(&walk->namer.bodies, *die);
		/* Even without a point: a local class or a nested function has code elsewhere. */
		return !dwarf_hasattr(die, DW_AT_declaration);
	case DW_TAG_inlined_subroutine:
		if (position->scope || walk->edges)
			position->scope = claim_points(walk, die, position->scope, &has_code);
		return position->scope || walk->edges;
	case DW_TAG_namespace:
	case DW_TAG_module:
	case DW_TAG_class_type:
	case DW_TAG_structure_type:
	case DW_TAG_union_type:
	case DW_TAG_enumeration_type:
	case DW_TAG_interface_type:
		return dwarf_haschildren(die) && !walk->is_c;
	case DW_TAG_lexical_block:
	case DW_TAG_try_block:
	case DW_TAG_catch_block:
		return true;
	default:
		return false;
	}
}

static void walk_children(struct walk *walk, Dwarf_Die *parent, struct position position)
{
	Dwarf_Die die;

	if (++position.depth > DEEPEST_NESTING || dwarf_child(parent, &die) != 0)
		return;
	do {
		struct position inner = position;

		if (visit(walk, &die, &inner))
			walk_children(walk, &die, inner);
	} while (dwarf_siblingof(&die, &die) == 0);
}

static const struct symbol_frame *describe_call(struct walk *walk, struct scope *scope)
{
	Dwarf_Attribute attribute;
	Dwarf_Word line;

	if (scope->is_described)
		return &scope->frame;
	scope->is_described = true;
	scope->frame = name_inlined(&walk->namer, &scope->die);
	scope->frame.file =
		namer_file(&walk->namer, dwarf_attr(&scope->die, DW_AT_call_file, &attribute));
	if (dwarf_formudata(dwarf_attr(&scope->die, DW_AT_call_line, &attribute), &line) == 0)
		scope->frame.line = (uint32_t)line;
	return &scope->frame;
}

/* A function's parts have symbols of their own. */
static const struct symbol_frame *describe_outermost(struct walk *walk, struct scope *scope,
						     uint64_t address)
{
	uint64_t same_through;
	const struct symbol *symbol = symbol_table_find(walk->job->symbols, address, &same_through);

	if (!scope->is_described || symbol != scope->symbol)
		scope->frame = name_outermost(&walk->namer, &scope->die, symbol);
	scope->is_described = true;
	scope->symbol = symbol;
	return &scope->frame;
}

static struct symbol_frame locate_address(struct walk *walk, uint64_t address)
{
	errno = 0;
	Dwarf_Line *row = dwarf_getsrc_die(walk->namer.unit, address);
	int line;

	if (alloc_check_failure(!row) || dwarf_lineno(row, &line) != 0)
		return (struct symbol_frame){ 0 };
	return (struct symbol_frame){ .file = namer_keep_path(&walk->namer, walk->namer.unit,
							      dwarf_linesrc(row, NULL, NULL)),
				      .line = (uint32_t)line };
}

static struct symbol_frame named_at(const struct symbol_frame *name, struct symbol_frame place)
{
	struct symbol_frame frame = *name;

	frame.file = place.file;
	frame.line = place.line;
	return frame;
}

static void answer(struct walk *walk, const struct code_point *point, uint32_t innermost)
{
	struct symbol_query *query = point->query;
	struct scope *scope = innermost ? &walk->scopes.items[innermost - 1] : NULL;
	struct symbol_frame *frames =
		arena_alloc(walk->job->arena, (scope ? scope->depth : 1) * sizeof(*frames));
	struct symbol_frame place = locate_address(walk, point->address);
	uint32_t count = 0;

	for (; scope && scope->caller; scope = &walk->scopes.items[scope->caller - 1]) {
		const struct symbol_frame *call = describe_call(walk, scope);

		if (call->function)
			frames[count++] = named_at(call, place);
		place = *call;
	}
	const struct symbol_frame *outermost =
		scope ? describe_outermost(walk, scope, point->address) : query->frames;

	if (!outermost || !outermost->function)
		return;
	frames[count++] = named_at(outermost, place);
	query->frames = frames;
	query->frame_count = count;
}

static bool is_c(int language)
{
	return language == DW_LANG_C89 || language == DW_LANG_C99 || language == DW_LANG_C11;
}

void dwarf_unit_describe(Dwarf_Die *unit, Dwarf_Die *scopes, const struct unit_job *job)
{
	struct walk walk = {
		.job = job,
		.namer = { .unit = unit,
			   .scopes = scopes,
			   .symbols = job->symbols,
			   .arena = job->arena },
		.is_c = is_c(dwarf_srclang(scopes)),
		.innermost = xcalloc(job->count, sizeof(*walk.innermost)),
	};

	/* libdw opens a .dwo file by itself. */
	dwarf_new_oom_handler(dwarf_cu_getdwarf(scopes->cu), alloc_exhausted);
	walk_children(&walk, scopes, (struct position){ 0 });
	for (size_t i = 0; i < job->count; i++)
		answer(&walk, &job->points[i], walk.innermost[i]);
	free(walk.innermost);
	vec_free(&walk.scopes);
	function_namer_free(&walk.namer);
}

void dwarf_unit_add_edges(Dwarf_Die *unit, address_list *edges)
{
	struct walk walk = { .job = &(const struct unit_job){ 0 },
			     .edges = edges,
			     .is_c = is_c(dwarf_srclang(unit)) };
	Dwarf_Addr address, previous = 0;
	Dwarf_Lines *lines;
	size_t count;

	walk_children(&walk, unit, (struct position){ 0 });
	function_namer_free(&walk.namer);
	if (FAILS_ON_DATA(dwarf_getsrclines(unit, &lines, &count) != 0))
		return;
	for (size_t i = 0; i < count; i++)
		if (dwarf_lineaddr(dwarf_onesrcline(lines, i), &address) == 0 &&
		    address != previous)
			vec_push(edges, previous = address);
}
