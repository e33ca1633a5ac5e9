#include "decode/symbols/demangle.h"

#include "base/text.h"
#include "decode/symbols/names/rust_legacy.h"

/* Keeps out libiberty.h, whose xmemdup() is not ours. */
#define LIBIBERTY_H
#include <ctype.h>
#include <libiberty/demangle.h>
#include <setjmp.h>
#include <string.h>

/* Back references let a short name expand exponentially. */
#define LONGEST_NAME KIB(64)

enum {
	/* libiberty demangles no longer C++ name, and gives its tree two nodes for each byte. */
	LONGEST_CPLUSPLUS_NAME = DEMANGLE_RECURSION_LIMIT / 2,
	MOST_STEPS = 1 << 20,
};

typedef int demangler(const char *name, int options, demangle_callbackref add, void *context);

struct output {
	struct text text;
	jmp_buf too_long;
};

static void add_piece(const char *piece, size_t size, void *context)
{
	struct output *output = context;

	if (output->text.length + size > LONGEST_NAME)
		longjmp(output->too_long, 1);
	text_add_bytes(&output->text, piece, size);
}

static bool try_demangler(demangler *run, const char *name, struct output *output)
{
	text_clear(&output->text);
	if (setjmp(output->too_long))
		return false;
	return run(name, DMGL_NO_OPTS, add_piece, output) && output->text.length;
}

struct name_tree {
	void *nodes;
	size_t size;
	uint64_t steps;
};

/* Adds no less than printing `node` takes, if a template parameter takes `parameter_steps`. */
static void count_steps(struct name_tree *tree, const struct demangle_component *node,
			uint64_t parameter_steps)
{
	const uintptr_t offset = (uintptr_t)node - (uintptr_t)tree->nodes;
	const uint64_t before = tree->steps++;

	/* Whatever else a leaf holds in place of children, it is no node. */
	if (!node || offset >= tree->size || offset % sizeof(*node) || tree->steps > MOST_STEPS)
		return;
	switch (node->type) {
	case DEMANGLE_COMPONENT_TEMPLATE_PARAM:
		tree->steps += parameter_steps;
		break;
	case DEMANGLE_COMPONENT_NAME:
	case DEMANGLE_COMPONENT_SUB_STD:
	case DEMANGLE_COMPONENT_BUILTIN_TYPE:
	case DEMANGLE_COMPONENT_OPERATOR:
	case DEMANGLE_COMPONENT_EXTENDED_OPERATOR:
	case DEMANGLE_COMPONENT_CTOR:
	case DEMANGLE_COMPONENT_DTOR:
	case DEMANGLE_COMPONENT_FUNCTION_PARAM:
	case DEMANGLE_COMPONENT_UNNAMED_TYPE:
	case DEMANGLE_COMPONENT_CHARACTER:
	case DEMANGLE_COMPONENT_NUMBER:
		break;
	case DEMANGLE_COMPONENT_LAMBDA:
	case DEMANGLE_COMPONENT_DEFAULT_ARG:
		count_steps(tree, node->u.s_unary_num.sub, parameter_steps);
		break;
	default:
		count_steps(tree, node->u.s_binary.left, parameter_steps);
		/* A function's type may repeat any argument of its template. */
		if (node->type == DEMANGLE_COMPONENT_TYPED_NAME)
			parameter_steps = MAX(parameter_steps, tree->steps - before);
		count_steps(tree, node->u.s_binary.right, parameter_steps);
	}
}

/* An empty pack prints nothing, however much work it is, so the limit on output cannot stop it. */
static bool has_costly_packs(const char *name)
{
	struct name_tree tree = { .size = 2 * strlen(name) * sizeof(struct demangle_component) };

	if (!strstr(name, "Dp") && !strstr(name, "sp") && !strstr(name, "sZ") &&
	    !strstr(name, "sP") && !strstr(name, "JE"))
		return false;
	count_steps(&tree, cplus_demangle_v3_components(name, DMGL_NO_OPTS, &tree.nodes), 1);
	free(tree.nodes);
	return tree.steps > MOST_STEPS;
}

static bool try_cplusplus(const char *name, struct output *output)
{
	return strlen(name) <= LONGEST_CPLUSPLUS_NAME && !has_costly_packs(name) &&
	       try_demangler(cplus_demangle_v3_callback, name, output);
}

/* Whether the text reads as a Rust binder, "for<'a, ...>", of more than 62 lifetimes. */
static bool is_like_huge_binder(const char *text)
{
	size_t digits = 0;

	if ((text[0] != 'F' && text[0] != 'D') || text[1] != 'G')
		return false;
	while (isalnum((unsigned char)text[2 + digits]))
		digits++;
	return digits > 1 && text[2 + digits] == '_';
}

/* Puts `letter` in place of each such binder's G. To be freed. */
static char *without_huge_binders(const char *name, char letter)
{
	char *copy = xstrdup(name);

	for (size_t i = 0; name[i]; i++)
		if (is_like_huge_binder(name + i))
			copy[i + 1] = letter;
	return copy;
}

/*
 * libiberty counts out a binder's lifetimes even where it prints none, which can take years. With
 * a letter that starts no type in place of its G, a real binder is a syntax error, while a hash or
 * a word that only looks like one still parses. Two such letters show where to put the G back.
 */
static bool try_rust_v0(const char *name, struct output *output)
{
	AUTO_FREE char *first = without_huge_binders(name, 'g');

	if (!try_demangler(rust_demangle_callback, first, output))
		return false;
	if (strcmp(first, name) == 0)
		return true;
	AUTO_FREE char *second = without_huge_binders(name, 'w');
	AUTO_FREE char *other = xstrdup(text_chars(&output->text));

	if (!try_demangler(rust_demangle_callback, second, output))
		return false;
	for (size_t i = 0; other[i] && i < output->text.length; i++)
		if (other[i] != output->text.chars[i])
			output->text.chars[i] = 'G';
	return true;
}

const char *demangle(struct arena *arena, const char *name)
{
	const char *readable = NULL;
	struct output output;

	if (name[0] != '_' || (name[1] != 'Z' && name[1] != 'R' && name[1] != 'G'))
		return NULL;
	output.text = (struct text){ 0 };
	/* Rust first: its older names are also valid C++, but would keep their hash and escapes. */
	if (name[1] == 'R'
		    ? try_rust_v0(name, &output)
		    : rust_legacy_demangle(name, &output.text) || try_cplusplus(name, &output))
		readable = arena_strdup(arena, text_chars(&output.text));
	text_free(&output.text);
	return readable;
}

void frame_set_name(struct symbol_frame *frame, const char *name, struct arena *arena)
{
	const char *readable = demangle(arena, name);

	frame->function = readable ?: name;
	frame->linkage_name = readable ? name : NULL;
}
