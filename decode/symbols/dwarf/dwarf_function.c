#include "decode/symbols/dwarf/dwarf_function.h"

#include "base/text.h"
#include "decode/symbols/demangle.h"

#include <dwarf.h>

enum {
	LONGEST_REFERENCE_CHAIN = 16,
	DEEPEST_ENCLOSURE = 64,
};

static struct key die_key(const Dwarf_Die *die)
{
	return KEY((uintptr_t)die->addr, 0);
}

const char *namer_keep_path(struct function_namer *namer, Dwarf_Die *unit, const char *path)
{
	const struct key key = KEY((uintptr_t)path, 0);
	const uint32_t known = table_get(&namer->path_of, key);
	Dwarf_Attribute attribute;

	if (!path || known)
		return known ? namer->paths.items[known - 1] : NULL;
	const char *directory = dwarf_formstring(dwarf_attr(unit, DW_AT_comp_dir, &attribute));
	const size_t length = directory ? strlen(directory) : 0;
	const bool is_whole = path[0] == '/' || !length ||
			      (strncmp(path, directory, length) == 0 && path[length] == '/');
	AUTO_FREE char *whole = is_whole ? xstrdup(path) : xasprintf("%s/%s", directory, path);

	vec_push(&namer->paths, arena_strdup(namer->arena, whole));
	table_put(&namer->path_of, key, (uint32_t)namer->paths.count);
	return namer->paths.items[namer->paths.count - 1];
}

/* After link-time optimisation or dwz, the attribute may belong to another unit. */
const char *namer_file(struct function_namer *namer, Dwarf_Attribute *attribute)
{
	Dwarf_Die unit = *namer->unit;
	Dwarf_Files *files;
	Dwarf_Word number;

	if (dwarf_formudata(attribute, &number) != 0 ||
	    (attribute->cu != namer->scopes->cu &&
	     !dwarf_cu_die(attribute->cu, &unit, NULL, NULL, NULL, NULL, NULL, NULL)) ||
	    FAILS_ON_DATA(dwarf_getsrcfiles(&unit, &files, NULL) != 0))
		return NULL;
	return namer_keep_path(namer, &unit, dwarf_filesrc(files, number, NULL, NULL));
}

/* Without "." and "..", since each directory of a build reaches a header by another route. */
static const char *shortest_path(const char *path, struct arena *arena)
{
	if (!strstr(path, "./") && !strstr(path, "//"))
		return path;
	char *kept = arena_alloc(arena, strlen(path) + 2);
	const size_t root = path[0] == '/';
	size_t end = root, fixed = root;

	kept[0] = '/';
	for (size_t length; *path; path += length + (path[length] == '/')) {
		length = strcspn(path, "/");
		const bool is_up = length == 2 && strncmp(path, "..", 2) == 0;

		if (is_up && end > fixed) {
			for (end--; end > fixed && kept[end - 1] != '/';)
				end--;
		} else if (length > 1 || (length && *path != '.')) {
			memcpy(kept + end, path, length);
			end += length;
			kept[end++] = '/';
			fixed = is_up ? end : fixed;
		}
	}
	kept[end - (end > root)] = '\0';
	return kept;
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
static const struct symbol *out_of_line_symbol(struct function_namer *namer,
					       const Dwarf_Die *declaration)
{
	Dwarf_Addr base, start, end;

	for (size_t i = 0; !namer->has_body_index && i < namer->bodies.count; i++) {
		const Dwarf_Die declared = declaration_of(namer->bodies.items[i]);

		table_put(&namer->body_of, die_key(&declared), (uint32_t)i + 1);
	}
	namer->has_body_index = true;
	const uint32_t body = table_get(&namer->body_of, die_key(declaration));

	if (!body || dwarf_ranges(&namer->bodies.items[body - 1], 0, &base, &start, &end) <= 0)
		return NULL;
	return symbol_table_at(namer->symbols, start);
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

static bool is_cplusplus(int language)
{
	return language == DW_LANG_C_plus_plus || language == DW_LANG_C_plus_plus_03 ||
	       language == DW_LANG_C_plus_plus_11 || language == DW_LANG_C_plus_plus_14;
}

/* The child of `parent` that is `die` or has it below. DIEs lie in the order of a walk. */
static bool find_child_towards(Dwarf_Die *parent, const Dwarf_Die *die, Dwarf_Die *child)
{
	Dwarf_Die next;

	if (dwarf_child(parent, child) != 0)
		return false;
	while (dwarf_siblingof(child, &next) == 0 && next.addr <= die->addr)
		*child = next;
	return child->addr <= die->addr;
}

static void add_qualified_name(Dwarf_Die die, struct text *text, struct arena *arena,
			       unsigned depth);

/* A function that encloses another one, such as a lambda, is named afresh. */
static void add_enclosure(Dwarf_Die *enclosure, struct text *text, struct arena *arena,
			  unsigned depth)
{
	const int tag = dwarf_tag(enclosure);

	if (tag == DW_TAG_lexical_block || tag == DW_TAG_inlined_subroutine)
		return;
	if (tag == DW_TAG_subprogram) {
		const char *readable = demangle(arena, linkage_name_of(enclosure) ?: "");

		if (readable || declaration_of(*enclosure).addr != enclosure->addr)
			text_clear(text);
		if (readable)
			text_add(text, readable);
		else if (!text->length && depth < LONGEST_REFERENCE_CHAIN)
			add_qualified_name(*enclosure, text, arena, depth + 1);
		else
			add_own_name(enclosure, text);
	} else {
		add_own_name(enclosure, text);
	}
	text_add(text, "::");
}

/* The declaration may be in any unit, so its scopes are found from the top of that unit down. */
static void add_qualified_name(Dwarf_Die die, struct text *text, struct arena *arena,
			       unsigned depth)
{
	Dwarf_Die declaration = declaration_of(die), scope, child;

	if (dwarf_diecu(&declaration, &scope, NULL, NULL) &&
	    (is_cplusplus(dwarf_srclang(&scope)) || dwarf_tag(&scope) == DW_TAG_partial_unit))
		for (int i = 0;
		     i < DEEPEST_ENCLOSURE && find_child_towards(&scope, &declaration, &child) &&
		     child.addr != declaration.addr;
		     i++) {
			add_enclosure(&child, text, arena, depth);
			scope = child;
		}
	add_own_name(&declaration, text);
}

/* Its linkage name. gcc leaves that out for local C++ functions, which get a qualified name. */
static const char *own_name_of(Dwarf_Die *die, struct arena *arena)
{
	AUTO(text_free) struct text qualified = { 0 };
	const char *linkage_name = linkage_name_of(die);

	if (linkage_name || !dwarf_diename(die))
		return linkage_name;
	add_qualified_name(*die, &qualified, arena, 0);
	return arena_strdup(arena, text_chars(&qualified));
}

/* Whether the first word of the DIE's name is in `function`, as in any spelling of that name. */
static bool may_be_same(Dwarf_Die *die, const char *function)
{
	const char *name = dwarf_diename(die) ?: "";
	AUTO_FREE char *word = xstrndup(name, strcspn(name, "<>[]{}(). "));

	return strcasestr(function, word);
}

static void name_alone(Dwarf_Die *die, struct symbol_frame *frame, struct arena *arena)
{
	const char *name = own_name_of(die, arena);

	if (name && (linkage_name_of(die) || !strchr(name, ':')))
		name_by_linkage(name, frame, arena);
	else if (name)
		frame_set_name(frame, name, arena);
}

/*
 * The symbol's name is what perf shows, and what a build without debug information gives. But
 * where a linker folded equal functions, the inlined calls and lines are those of `die`.
 */
static void name_with_symbol(struct function_namer *namer, Dwarf_Die *die,
			     const struct symbol *symbol, struct symbol_frame *frame)
{
	const struct symbol_table *table = namer->symbols;
	const bool has_aliases = symbol_table_next_at(table, symbol_table_first_at(table, symbol));

	name_by_symbol(namer->symbols, symbol, frame, namer->arena);
	/* An assembler describes each alias as a function, and inlines nothing. */
	if (dwarf_srclang(namer->scopes) == DW_LANG_Mips_Assembler)
		return;
	if (!has_aliases && !linkage_name_of(die) && !frame->linkage_name &&
	    may_be_same(die, frame->function))
		return;
	const char *own = own_name_of(die, namer->arena);

	if (!own || name_by_own_symbol(namer->symbols, symbol, own, frame, namer->arena))
		return;
	if (!may_be_same(die, frame->function) || (frame->linkage_name && linkage_name_of(die)))
		name_alone(die, frame, namer->arena);
}

static void add_definition(struct function_namer *namer, Dwarf_Die *die, struct symbol_frame *frame)
{
	Dwarf_Attribute attribute;
	const char *file =
		namer_file(namer, dwarf_attr_integrate(die, DW_AT_decl_file, &attribute));
	int line;

	if (!frame->function)
		return;
	/* Go gives an inlined function a line but no file. */
	frame->defined_at = dwarf_decl_line(die, &line) == 0 ? (uint32_t)line : 0;
	if (!file)
		return;
	frame->defined_in = shortest_path(file, namer->arena);
	frame->local_to = is_local_function(linkage_name_of(die) ?: frame->function,
					    dwarf_hasattr_integrate(die, DW_AT_external))
				  ? frame->defined_in
				  : NULL;
}

struct symbol_frame name_outermost(struct function_namer *namer, Dwarf_Die *die,
				   const struct symbol *symbol)
{
	struct symbol_frame frame = { 0 };

	if (symbol)
		name_with_symbol(namer, die, symbol, &frame);
	else
		name_alone(die, &frame, namer->arena);
	add_definition(namer, die, &frame);
	return frame;
}

/* It gets the name of its out-of-line copy, if the unit has one, so that the two count as one. */
struct symbol_frame name_inlined(struct function_namer *namer, Dwarf_Die *die)
{
	Dwarf_Attribute attribute;
	Dwarf_Die origin;

	if (!dwarf_formref_die(dwarf_attr(die, DW_AT_abstract_origin, &attribute), &origin))
		origin = *die;
	const uint32_t known = table_get(&namer->inlined_of, die_key(&origin));

	if (known)
		return namer->inlined.items[known - 1];
	const Dwarf_Die declaration = declaration_of(*die);
	struct symbol_frame frame =
		name_outermost(namer, die, out_of_line_symbol(namer, &declaration));

	vec_push(&namer->inlined, frame);
	table_put(&namer->inlined_of, die_key(&origin), (uint32_t)namer->inlined.count);
	return frame;
}

void function_namer_free(struct function_namer *namer)
{
	vec_free(&namer->bodies);
	vec_free(&namer->inlined);
	vec_free(&namer->paths);
	table_free(&namer->body_of);
	table_free(&namer->inlined_of);
	table_free(&namer->path_of);
}
