/* Folded stacks: "thread;caller;callee weight", one line a stack. */
#include "analyze/export/flame.h"
#include "analyze/export/job.h"

enum {
	WRITE_SIZE = KIB(256),
};

/* How many bytes at `at` the readers of this format would take for more than part of a name. */
static size_t special_bytes(const char *name, const char *at)
{
	/* speedscope ends a line at these, as JavaScript does. */
	static const char line_separator[] = "\u2028", paragraph_separator[] = "\u2029";
	const size_t length = strlen(line_separator);

	if (strncmp(at, line_separator, length) == 0 ||
	    strncmp(at, paragraph_separator, length) == 0)
		return length;
	/* A line is trimmed, and "# " begins a comment. */
	if (at == name && (*at == ' ' || *at == '#'))
		return 1;
	/* "worker 2 500" would be the two counts of a differential graph. */
	if (*at == ' ')
		return !at[1 + strspn(at + 1, "0123456789.")];
	return *at == ';';
}

/* In the database's own escape, so that no two names become one. */
static char *frame_name(struct arena *arena, const char *raw)
{
	AUTO(text_free) struct text printable = { 0 };
	AUTO(text_free) struct text out = { 0 };

	text_add_printable(&printable, raw, strlen(raw));
	const char *name = text_chars(&printable);

	for (const char *at = name; *at;) {
		size_t special = special_bytes(name, at);

		if (!special)
			text_add_char(&out, *at++);
		while (special--)
			text_printf(&out, "\\x%02x", (uint8_t)*at++);
	}
	return arena_strdup(arena, text_chars(&out));
}

static bool write_lines(struct export_job *job, const struct flame *flame, struct error *err)
{
	AUTO(text_free) struct text out = { 0 };
	AUTO(text_free) struct text path = { 0 };
	AUTO_FREE size_t *length_at_depth = xcalloc(flame->boxes.count + 1, sizeof(size_t));

	vec_each(box, &flame->boxes) {
		path.length = length_at_depth[box->depth];
		if (box->depth)
			text_add_char(&path, ';');
		text_add(&path, flame->labels.items[box->label].name);
		length_at_depth[box->depth + 1] = path.length;
		if (!box->self)
			continue;
		text_add_bytes(&out, path.chars, path.length);
		text_add_char(&out, ' ');
		text_add_integer(&out, (int64_t)box->self);
		text_add_char(&out, '\n');
		if (out.length >= WRITE_SIZE && !job_write(job, &out, err))
			return false;
	}
	return job_write(job, &out, err);
}

bool export_folded(struct export_job *job, struct error *err)
{
	AUTO(stack_set_free) struct stack_set set = { 0 };
	AUTO(flame_free) struct flame flame = { 0 };

	if (!selection_choose_event(job->selection, job->selection->filters->event, err) ||
	    !stack_set_open(&set, job->selection, FRAMES_BY_FUNCTION, err) ||
	    !flame_build(&flame, &set, job, err))
		return false;
	vec_each(label, &flame.labels)
		label->name = frame_name(&set.strings, label->name);
	return write_lines(job, &flame, err);
}
