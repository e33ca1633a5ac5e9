#include "decode/symbols/demangle.h"

#include "base/text.h"

/* Keeps out libiberty.h, whose xmemdup() is not ours. */
#define LIBIBERTY_H
#include <libiberty/demangle.h>
#include <setjmp.h>
#include <stdbool.h>
#include <string.h>

/* Back references let a short name expand exponentially. */
#define LONGEST_NAME KIB(64)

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

const char *demangle(struct arena *arena, const char *name)
{
	const char *readable = NULL;
	struct output output;

	if (name[0] != '_' || (name[1] != 'Z' && name[1] != 'R' && name[1] != 'G'))
		return NULL;
	output.text = (struct text){ 0 };
	/* Rust first: its older names are also valid C++, but would keep their hash and escapes. */
	if (try_demangler(rust_demangle_callback, name, &output) ||
	    try_demangler(cplus_demangle_v3_callback, name, &output))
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
