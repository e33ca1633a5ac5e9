#include "decode/symbols/dwarf/dwarf_unit.h"

#include "base/table.h"
#include "base/text.h"
#include "decode/symbols/demangle.h"

#include <dwarf.h>

enum {
	DEEPEST_NESTING = 256,
	LONGEST_REFERENCE_CHAIN = 16,
};

/* Scopes and enclosures are numbered from 1, and 0 is none. */

/* A function, or a call inlined into `caller`, that holds one of the points. */
struct scope {
	Dwarf_Die die;
	uint32_t caller, depth;
	bool is_described;
	struct symbol_frame frame; /* its name, and the file and line of its call */
};

/* A namespace, class or function, which lends its name to what is declared in it. */
struct enclosure {
	Dwarf_Die die;
	uint32_t parent;
};

struct walk {
	const struct unit_job *job;
	Dwarf_Die *unit;
	bool is_c, is_cplusplus;
	uint32_t *innermost; /* the scope of each point */
	VEC(struct scope) scopes;
	VEC(struct enclosure) enclosures;
	struct table enclosure_of; /* by a function's DIE */
	VEC(Dwarf_Die) bodies;	   /* functions that have code */
	struct table body_of;	   /* by their declaration's DIE */
	bool has_body_index;
	VEC(const char *) paths;
	struct table path_of; /* by libdw's string */
};

static struct key die_key(const Dwarf_Die *die)
{
	return KEY((uintptr_t)die->addr, 0);
}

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
		for (size_t i = first_point_from(job, start);
		     i < job->count && job->points[i].address < end; i++) {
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

static uint32_t add_enclosure(struct walk *walk, const Dwarf_Die *die, uint32_t parent)
{
	if (!walk->is_cplusplus)
		return 0;
	vec_push(&walk->enclosures, { *die, parent });
	return (uint32_t)walk->enclosures.count;
}

struct position {
	uint32_t scope, enclosure, depth;
};

/* Notes what `die` holds. False if nothing below it can matter. */
static bool visit(struct walk *walk, Dwarf_Die *die, struct position *position)
{
	bool has_code = false;

	switch (dwarf_tag(die)) {
	case DW_TAG_subprogram:
		if (position->enclosure)
			table_put(&walk->enclosure_of, die_key(die), position->enclosure);
		position->scope = claim_points(walk, die, 0, &has_code);
		if (has_code)
			vec_push(&walk->bodies, *die);
		if (dwarf_hasattr(die, DW_AT_declaration))
			return false;
		/* Even without a point: a local class or a nested function has code elsewhere. */
		position->enclosure = add_enclosure(walk, die, position->enclosure);
		return true;
	case DW_TAG_inlined_subroutine:
		if (position->scope)
			position->scope = claim_points(walk, die, position->scope, &has_code);
		return position->scope;
	case DW_TAG_namespace:
	case DW_TAG_module:
	case DW_TAG_class_type:
	case DW_TAG_structure_type:
	case DW_TAG_union_type:
	case DW_TAG_enumeration_type:
	case DW_TAG_interface_type:
		if (!dwarf_haschildren(die) || walk->is_c)
			return false;
		position->enclosure = add_enclosure(walk, die, position->enclosure);
		return true;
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

/* Follows a copy of a function to its abstract instance, and that to its declaration. */
static Dwarf_Die declaration_of(Dwarf_Die die)
{
	Dwarf_Attribute attribute;
	Dwarf_Die next;

	for (int i = 0; i < LONGEST_REFERENCE_CHAIN; i++) {
		if (!dwarf_formref_die(dwarf_attr(&die, DW_AT_abstract_origin, &attribute)
					       ?: dwarf_attr(&die, DW_AT_specification, &attribute),
				       &next))
			break;
		die = next;
	}
	return die;
}

static const char *linkage_name_of(Dwarf_Die *die)
{
	Dwarf_Attribute attribute;

	return dwarf_formstring(
		dwarf_attr_integrate(die, DW_AT_linkage_name, &attribute)
			?: dwarf_attr_integrate(die, DW_AT_MIPS_linkage_name, &attribute));
}

/* The symbol of a function's out-of-line copy in this unit, or NULL. */
static const struct symbol *out_of_line_symbol(struct walk *walk, const Dwarf_Die *declaration)
{
	Dwarf_Addr base, start, end;

	for (size_t i = 0; !walk->has_body_index && i < walk->bodies.count; i++) {
		const Dwarf_Die declared = declaration_of(walk->bodies.items[i]);

		table_put(&walk->body_of, die_key(&declared), (uint32_t)i + 1);
	}
	walk->has_body_index = true;
	const uint32_t body = table_get(&walk->body_of, die_key(declaration));

	if (!body || dwarf_ranges(&walk->bodies.items[body - 1], 0, &base, &start, &end) <= 0)
		return NULL;
	return symbol_table_at(walk->job->symbols, start);
}

/* Only its place in the source tells a lambda's type from the others in its function. */
static void add_own_name(Dwarf_Die *die, struct text *text)
{
	const char *name = dwarf_diename(die);
	int line, column;

	if (name) {
		text_add(text, name);
	} else if (dwarf_tag(die) == DW_TAG_namespace) {
		text_add(text, "(anonymous namespace)");
	} else {
		text_add(text, "{unnamed type");
		if (dwarf_decl_line(die, &line) == 0)
			text_printf(text, " at %d", line);
		if (dwarf_decl_column(die, &column) == 0)
			text_printf(text, ":%d", column);
		text_add(text, "}");
	}
}

static void add_qualified_name(struct walk *walk, Dwarf_Die die, uint32_t enclosure,
			       struct text *text, unsigned depth)
{
	const int tag = dwarf_tag(&die);

	if (tag == DW_TAG_subprogram) {
		const char *readable = demangle(walk->job->arena, linkage_name_of(&die) ?: "");

		if (readable) {
			text_add(text, readable);
			return;
		}
		die = declaration_of(die);
		enclosure = table_get(&walk->enclosure_of, die_key(&die));
	}
	if (enclosure && depth < LONGEST_REFERENCE_CHAIN) {
		const struct enclosure *outer = &walk->enclosures.items[enclosure - 1];

		add_qualified_name(walk, outer->die, outer->parent, text, depth + 1);
		text_add(text, "::");
	}
	add_own_name(&die, text);
}

/*
 * A mangled name says it all. Without one, the symbol of an out-of-line copy gives the name that
 * samples there get. gcc leaves it out for C++ functions that are local to their file, so failing
 * both, the name is put together from the scopes around the declaration.
 */
static void name_function(struct walk *walk, Dwarf_Die *die, struct symbol_frame *frame)
{
	struct arena *arena = walk->job->arena;
	const char *linkage_name = linkage_name_of(die), *name = dwarf_diename(die);
	struct text qualified = { 0 };

	if (linkage_name)
		frame_set_name(frame, arena_strdup(arena, linkage_name), arena);
	if (frame->linkage_name)
		return;
	const Dwarf_Die declaration = declaration_of(*die);
	const struct symbol *copy = out_of_line_symbol(walk, &declaration);

	if (copy) {
		/* Less any suffix of a partial or specialised copy, such as ".part.0". */
		const size_t suffix_at = strcspn(copy->name, ".@");
		const bool is_clone = suffix_at && copy->name[suffix_at] == '.';

		frame_set_name(frame,
			       is_clone ? arena_strndup(arena, copy->name, suffix_at) : copy->name,
			       arena);
	} else if (name && !linkage_name) {
		add_qualified_name(walk, declaration, 0, &qualified, 0);
		frame->function = arena_strdup(arena, text_chars(&qualified));
		text_free(&qualified);
	}
}

/* A copy of libdw's path, joined to the directory of the build if it is relative. */
static const char *keep_path(struct walk *walk, const char *path)
{
	const struct key key = KEY((uintptr_t)path, 0);
	const uint32_t known = table_get(&walk->path_of, key);
	Dwarf_Attribute attribute;

	if (!path || known)
		return known ? walk->paths.items[known - 1] : NULL;
	const char *directory =
		dwarf_formstring(dwarf_attr(walk->unit, DW_AT_comp_dir, &attribute));
	const size_t length = directory ? strlen(directory) : 0;
	const bool is_whole = path[0] == '/' || !length ||
			      (strncmp(path, directory, length) == 0 && path[length] == '/');
	AUTO_FREE char *whole = is_whole ? xstrdup(path) : xasprintf("%s/%s", directory, path);

	vec_push(&walk->paths, arena_strdup(walk->job->arena, whole));
	table_put(&walk->path_of, key, (uint32_t)walk->paths.count);
	return walk->paths.items[walk->paths.count - 1];
}

static void locate_call(struct walk *walk, struct scope *scope)
{
	Dwarf_Attribute attribute;
	Dwarf_Files *files;
	Dwarf_Word number;

	if (dwarf_formudata(dwarf_attr(&scope->die, DW_AT_call_file, &attribute), &number) == 0 &&
	    dwarf_getsrcfiles(walk->unit, &files, NULL) == 0)
		scope->frame.file = keep_path(walk, dwarf_filesrc(files, number, NULL, NULL));
	if (dwarf_formudata(dwarf_attr(&scope->die, DW_AT_call_line, &attribute), &number) == 0)
		scope->frame.line = (uint32_t)number;
}

static const struct symbol_frame *describe_scope(struct walk *walk, struct scope *scope)
{
	if (!scope->is_described) {
		name_function(walk, &scope->die, &scope->frame);
		locate_call(walk, scope);
		scope->is_described = true;
	}
	return &scope->frame;
}

static struct symbol_frame locate_address(struct walk *walk, uint64_t address)
{
	Dwarf_Line *row = dwarf_getsrc_die(walk->unit, address);
	int line;

	if (!row || dwarf_lineno(row, &line) != 0)
		return (struct symbol_frame){ 0 };
	return (struct symbol_frame){ .file = keep_path(walk, dwarf_linesrc(row, NULL, NULL)),
				      .line = (uint32_t)line };
}

static struct symbol_frame named_at(const struct symbol_frame *name, struct symbol_frame place)
{
	return (struct symbol_frame){ name->function, name->linkage_name, place.file, place.line };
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
		const struct symbol_frame *call = describe_scope(walk, scope);

		if (call->function)
			frames[count++] = named_at(call, place);
		place = *call;
	}
	/* The symbol table names the outermost function, as it does in perf's reports. */
	const struct symbol_frame *outermost = query->frames;

	if (!outermost && scope)
		outermost = describe_scope(walk, scope);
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

static bool is_cplusplus(int language)
{
	return language == DW_LANG_C_plus_plus || language == DW_LANG_C_plus_plus_03 ||
	       language == DW_LANG_C_plus_plus_11 || language == DW_LANG_C_plus_plus_14;
}

void dwarf_unit_describe(Dwarf_Die *unit, Dwarf_Die *scopes, const struct unit_job *job)
{
	struct walk walk = {
		.job = job,
		.unit = unit,
		.is_c = is_c(dwarf_srclang(scopes)),
		.is_cplusplus = is_cplusplus(dwarf_srclang(scopes)),
		.innermost = xcalloc(job->count, sizeof(*walk.innermost)),
	};

	walk_children(&walk, scopes, (struct position){ 0 });
	for (size_t i = 0; i < job->count; i++)
		answer(&walk, &job->points[i], walk.innermost[i]);
	free(walk.innermost);
	vec_free(&walk.scopes);
	vec_free(&walk.enclosures);
	vec_free(&walk.bodies);
	vec_free(&walk.paths);
	table_free(&walk.enclosure_of);
	table_free(&walk.body_of);
	table_free(&walk.path_of);
}
