#include "decode/tracing_data.h"

#include "base/cursor.h"

#include <event-parse.h>
#include <pthread.h>

#define MAGIC "\027\010Dtracing"

enum {
	LARGEST_FORMAT = KIB(256),
};

static const struct diag_kind bad_tracing_data = { "bad_tracing_data", SEVERITY_WARNING };

/* libtraceevent's parser keeps its state in globals. */
static pthread_mutex_t parser_lock = PTHREAD_MUTEX_INITIALIZER;

static const char *take_string(struct cursor *c)
{
	const size_t length = c->left ? strnlen((const char *)c->at, c->left) : 0;

	return (const char *)cursor_bytes(c, length + 1);
}

static void take_formats(struct tracing_data *tracing, struct cursor *c, const char *system)
{
	static const char id_label[] = "\nID: ";

	for (uint32_t left = cursor_u32(c); left && !c->overrun; left--) {
		const uint64_t size = cursor_u64(c);
		const char *text = (const char *)cursor_bytes(c, size);
		const char *label = text ? memmem(text, size, id_label, strlen(id_label)) : NULL;

		if (!label)
			continue;
		label += strlen(id_label);
		AUTO_FREE char *digits = xstrndup(label, MIN((size_t)(text + size - label), 20U));

		vec_push(&tracing->formats, { .system = system, .text = text, .size = size });
		table_put(&tracing->format_of_id, KEY(strtoull(digits, NULL, 10), 0),
			  (uint32_t)tracing->formats.count);
	}
}

static bool list_formats(struct tracing_data *tracing, const struct perf_info *info)
{
	struct cursor c = cursor_over(info->tracing_data, info->tracing_data_size, false);
	const uint8_t *magic = cursor_bytes(&c, strlen(MAGIC));

	tracing->indexed = info->tracing_data;
	tracing->formats.count = 0;
	table_free(&tracing->format_of_id);
	if (!magic || memcmp(magic, MAGIC, strlen(MAGIC)) != 0)
		return false;
	take_string(&c); /* version */
	c.swap = tracing->swap = (cursor_u8(&c) != 0) != (BYTE_ORDER == BIG_ENDIAN);
	tracing->long_size = cursor_u8(&c);
	cursor_u32(&c);		      /* page size */
	for (int i = 0; i < 2; i++) { /* header_page and header_event */
		take_string(&c);
		cursor_bytes(&c, cursor_u64(&c));
	}
	take_formats(tracing, &c, "ftrace");
	for (uint32_t left = cursor_u32(&c); left && !c.overrun; left--) {
		const char *system = take_string(&c);

		take_formats(tracing, &c, system);
	}
	return !c.overrun;
}

static struct tracepoint_field describe_field(struct arena *arena,
					      const struct tep_format_field *field)
{
	struct tracepoint_field out = {
		.name = arena_strdup(arena, field->name ?: ""),
		.offset = (uint32_t)field->offset,
		.size = (uint32_t)field->size,
		.element_size = field->elementsize,
		.is_signed = field->flags & TEP_FIELD_IS_SIGNED,
	};

	if (field->flags & TEP_FIELD_IS_DYNAMIC && out.size == sizeof(uint32_t))
		out.place = field->flags & TEP_FIELD_IS_RELATIVE ? PLACE_RELATIVE : PLACE_DYNAMIC;
	else if (!out.size)
		out.place = PLACE_REST;
	if (field->flags & TEP_FIELD_IS_ARRAY || out.place != PLACE_FIXED) {
		/* libtraceevent takes arrays of u8, such as IP addresses, for strings too. */
		const bool is_text = field->type && strstr(field->type, "char") &&
				     !strstr(field->type, "unsigned") && !strchr(field->type, '*');

		out.shape = is_text ? FIELD_STRING : FIELD_ARRAY;
	}
	return out;
}

static const struct tracepoint *describe_event(struct tracing_data *tracing, const char *system,
					       const struct tep_event *event)
{
	struct tracepoint *tracepoint = arena_alloc(&tracing->arena, sizeof(*tracepoint));
	AUTO_FREE char *name = xasprintf("%s:%s", system, event->name);
	size_t count = 0;

	for (const struct tep_format_field *field = event->format.fields; field;
	     field = field->next)
		count++;
	struct tracepoint_field *fields = arena_alloc(&tracing->arena, count * sizeof(*fields));

	*tracepoint = (struct tracepoint){ arena_strdup(&tracing->arena, name), fields, count,
					   tracing->swap };
	for (const struct tep_format_field *field = event->format.fields; field;
	     field = field->next)
		*fields++ = describe_field(&tracing->arena, field);
	return tracepoint;
}

static const struct tracepoint *parse(struct tracing_data *tracing,
				      const struct tracepoint_format *format)
{
	static const char print_label[] = "\nprint fmt:";
	const char *print = memmem(format->text, format->size, print_label, strlen(print_label));
	const size_t size = print ? (size_t)(print - format->text) : format->size;
	const struct tracepoint *tracepoint = NULL;
	struct tep_event *event = NULL;

	if (size > LARGEST_FORMAT)
		return NULL;
	/* The print format is C that newer kernels keep extending, and the fields do not need it.
	 */
	AUTO_FREE char *text = xasprintf("%.*s%s \"\"\n", (int)size, format->text, print_label);

	pthread_mutex_lock(&parser_lock);
	tep_set_loglevel(TEP_LOG_NONE);
	struct tep_handle *parser = tep_alloc();

	if (!parser)
		alloc_exhausted();
	tep_set_long_size(parser, tracing->long_size);
	if (tep_parse_format(parser, &event, text, strlen(text), format->system) == 0 && event)
		tracepoint = describe_event(tracing, format->system, event);
	tep_free(parser);
	pthread_mutex_unlock(&parser_lock);
	return tracepoint;
}

const struct tracepoint *tracing_data_find(struct tracing_data *tracing,
					   const struct perf_info *info, uint64_t id,
					   struct diags *diags)
{
	if (tracing->indexed != info->tracing_data && !list_formats(tracing, info))
		diag_note(diags, &bad_tracing_data, DIAG_NO_OFFSET,
			  "the tracing data is damaged; some tracepoints may have no fields");

	const uint32_t index = table_get(&tracing->format_of_id, KEY(id, 0));

	if (!index)
		return NULL;
	struct tracepoint_format *format = &tracing->formats.items[index - 1];

	if (!format->is_tried) {
		format->is_tried = true;
		format->parsed = parse(tracing, format);
		if (!format->parsed)
			diag_note(diags, &bad_tracing_data, DIAG_NO_OFFSET,
				  "the format of a tracepoint of %s cannot be parsed",
				  format->system);
	}
	return format->parsed;
}

void tracing_data_free(struct tracing_data *tracing)
{
	vec_free(&tracing->formats);
	table_free(&tracing->format_of_id);
	arena_free(&tracing->arena);
}
