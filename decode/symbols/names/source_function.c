#include "decode/symbols/names/source_function.h"

#include "decode/symbols/demangle.h"
#include "decode/symbols/names/spelling.h"

/* Go's linker lists its own symbols under one file name, and those of cgo's C keep theirs. */
static bool is_go_symbol(const struct symbol_table *table, const struct symbol *symbol)
{
	return table->is_go && (!symbol_file_number(table, symbol) ||
				strcmp(symbol_file(table, symbol), "go.go") == 0);
}

/* Go's only suffix marks the calling convention of assembly code. */
static struct spelling spelling_in(const struct symbol_table *table, const struct symbol *symbol)
{
	if (!is_go_symbol(table, symbol))
		return spelling_of(symbol->name);
	const size_t length = strlen(symbol->name);
	const char *dot = strrchr(symbol->name, '.');
	const bool has_suffix = dot && strcmp(dot, ".abi0") == 0;

	return (struct spelling){ has_suffix ? (size_t)(dot - symbol->name) : length, length,
				  false };
}

static uint64_t distance(const struct symbol *a, const struct symbol *b)
{
	return MAX(a->start, b->start) - MIN(a->start, b->start);
}

/* How well `whole` fits as the function that `part` was made from; 0: not at all. */
static unsigned fit_as_whole(const struct symbol_table *table, const struct symbol *part,
			     const struct symbol *whole)
{
	const struct spelling ours = spelling_of(part->name), theirs = spelling_of(whole->name);
	const uint32_t file = symbol_file_number(table, whole);
	const bool is_same_name = ours.whole_length == theirs.whole_length &&
				  strncmp(part->name, whole->name, ours.whole_length) == 0;

	if (theirs.is_part || (file && file != symbol_file_number(table, part)))
		return 0;
	if (!is_same_name)
		return ours.whole_length == ours.stem_length;
	return file ? 3 : 2;
}

/* The function that a part or copy was made from; `symbol` itself if that has no code left. */
static const struct symbol *whole_of(const struct symbol_table *table, const struct symbol *symbol)
{
	const struct symbol *best = symbol;
	unsigned best_fit = 0;

	if (!spelling_in(table, symbol).is_part)
		return symbol;
	AUTO(symbol_list_free) symbol_list relatives = symbol_table_relatives(table, symbol);

	vec_each(relative, &relatives) {
		const unsigned fit = fit_as_whole(table, symbol, *relative);

		if (fit > best_fit || (fit && fit == best_fit &&
				       distance(*relative, symbol) < distance(best, symbol))) {
			best = *relative;
			best_fit = fit;
		}
	}
	return best;
}

bool is_local_function(const char *symbol, bool is_external)
{
	if (!is_mangled(symbol))
		return !is_external;
	return is_in_anonymous_namespace(symbol) || (!is_external && may_be_mangled_static(symbol));
}

/* What tells `whole` from its namesakes: its file, with a number if that is not enough. */
static const char *place_among_namesakes(const struct symbol_table *table,
					 const struct symbol *whole, struct arena *arena)
{
	const struct spelling own = spelling_in(table, whole);
	const uint32_t file_number = symbol_file_number(table, whole);
	const char *file = symbol_file(table, whole);
	size_t alike = 0, alike_before = 0;
	bool has_namesake = false;

	if (is_go_symbol(table, whole) ||
	    !is_local_function(whole->name, whole->binding == SYMBOL_GLOBAL &&
						    own.whole_length == own.stem_length))
		return NULL;
	AUTO(symbol_list_free) symbol_list relatives = symbol_table_relatives(table, whole);

	vec_each(each, &relatives) {
		const struct symbol *other = *each;
		const bool is_part = spelling_in(table, other).is_part;

		if (is_part ? !file_number || symbol_file_number(table, other) == file_number
			    : other->start == whole->start)
			continue;
		has_namesake = true;
		if (strcmp(symbol_file(table, other), file) == 0) {
			alike++;
			alike_before += file_number != symbol_file_number(table, other)
						? symbol_file_number(table, other) < file_number
						: other->start < whole->start;
		}
	}
	if (!has_namesake)
		return NULL;
	AUTO_FREE char *numbered = xasprintf("%s#%zu", file, alike_before + 1);

	return *file && !alike ? file : arena_strdup(arena, numbered);
}

/* The vdso's functions keep their prefix, which tells them from the C library's that call them. */
static size_t reserved_underscores(const char *name)
{
	return is_mangled(name) || strstr(name, "__vdso_") == name ? 0 : strspn(name, "_");
}

/* Lower is more likely to be the name that programs call. */
static uint64_t obscurity(const struct symbol *symbol)
{
	const char *name = without_internal_prefix(symbol->name);
	const bool traits[] = { symbol->is_label, symbol->binding == SYMBOL_LOCAL,
				is_old_version(name), name != symbol->name };
	uint64_t rank = 0;

	for (size_t i = 0; i < COUNT_OF(traits); i++)
		rank = rank << 1 | traits[i];
	return rank << 32 | reserved_underscores(name) << 1 | (symbol->binding == SYMBOL_WEAK);
}

/* Among equals, the symbol that was found stays; failing that, the shortest name wins. */
static bool is_better_known(const struct symbol *alias, const struct symbol *best,
			    const struct symbol *found)
{
	if (obscurity(alias) != obscurity(best))
		return obscurity(alias) < obscurity(best);
	if (best == found)
		return false;
	const size_t length = strcspn(alias->name, "@"), best_length = strcspn(best->name, "@");

	return length != best_length ? length < best_length : strcmp(alias->name, best->name) < 0;
}

/* Unlike a function that was folded into `own`, as "write" is to "__libc_write". */
static bool is_public_name_of(const struct symbol *alias, const struct symbol *own)
{
	const size_t length = spelling_of(alias->name).stem_length;

	if (own->binding == SYMBOL_LOCAL && strchr(alias->name, '@'))
		return true;
	return own->name[0] == '_' && !is_mangled(own->name) &&
	       memmem(own->name, strlen(own->name), alias->name, length);
}

static bool is_alias(const struct symbol *other, const struct symbol *symbol)
{
	return other == symbol || (!other->is_unsized && other->size == symbol->size);
}

static const struct symbol *best_known_alias(const struct symbol_table *table,
					     const struct symbol *symbol, bool may_be_any)
{
	const struct symbol *best = symbol;

	for (const struct symbol *alias = symbol_table_first_at(table, symbol); alias;
	     alias = symbol_table_next_at(table, alias))
		if (is_alias(alias, symbol) && (may_be_any || is_public_name_of(alias, symbol)) &&
		    is_better_known(alias, best, symbol))
			best = alias;
	return best;
}

/* One constructor or destructor is linked under several names, of which this leaves one. */
static void unify_constructors(char *linkage_name, const char *readable)
{
	struct arena scratch = { 0 };

	for (char *at = linkage_name; (at = strpbrk(at, "CD")); at++) {
		const char variant = at[1];

		if (!variant || !strchr("02345", variant) || !at[2] || !strchr("EIB", at[2]))
			continue;
		at[1] = '1';
		if (strcmp(demangle(&scratch, linkage_name) ?: "", readable) != 0)
			at[1] = variant;
	}
	arena_free(&scratch);
}

void name_by_linkage(const char *linkage_name, struct symbol_frame *frame, struct arena *arena)
{
	const char *name = without_internal_prefix(linkage_name);
	char *stem = arena_strndup(arena, name, spelling_of(name).stem_length);

	frame_set_name(frame, stem, arena);
	if (frame->linkage_name && stem[1] == 'Z' && !strstr(stem, "17h"))
		unify_constructors(stem, frame->function);
}

static void set_names(const struct symbol_table *table, const struct symbol *symbol,
		      struct symbol_frame *frame, struct arena *arena)
{
	if (is_go_symbol(table, symbol))
		frame_set_name(
			frame,
			arena_strndup(arena, symbol->name, spelling_in(table, symbol).stem_length),
			arena);
	else
		name_by_linkage(symbol->name, frame, arena);
}

void name_by_symbol(const struct symbol_table *table, const struct symbol *symbol,
		    struct symbol_frame *frame, struct arena *arena)
{
	const struct symbol *best = best_known_alias(table, whole_of(table, symbol), true);

	set_names(table, best, frame, arena);
	frame->symbol = symbol->name;
	frame->local_to = place_among_namesakes(table, best, arena);
}

static bool is_called(const struct symbol *symbol, const char *name)
{
	struct symbol_frame ours = { 0 }, theirs = { 0 };
	struct arena scratch = { 0 };

	name_by_linkage(symbol->name, &ours, &scratch);
	name_by_linkage(name, &theirs, &scratch);
	const bool is_same = strcmp(theirs.linkage_name ? ours.linkage_name ?: "" : ours.function,
				    theirs.linkage_name ?: theirs.function) == 0;

	arena_free(&scratch);
	return is_same;
}

bool name_by_own_symbol(const struct symbol_table *table, const struct symbol *symbol,
			const char *own_name, struct symbol_frame *frame, struct arena *arena)
{
	const struct symbol *own = NULL;

	for (const struct symbol *alias = symbol_table_first_at(table, symbol); alias;
	     alias = symbol_table_next_at(table, alias))
		if (is_called(alias, own_name) && (!own || obscurity(alias) > obscurity(own)))
			own = alias;
	if (own)
		set_names(table, best_known_alias(table, whole_of(table, own), false), frame,
			  arena);
	return own;
}
