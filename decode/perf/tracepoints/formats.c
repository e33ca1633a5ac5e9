#include "decode/perf/tracepoints/formats.h"

#include "decode/perf/tracepoints/text.h"
#include "decode/perf/tracepoints/words/words.h"

#include <event-parse.h>
#include <pthread.h>

static const struct diag_kind bad_tracing_data = { "bad_tracing_data", SEVERITY_WARNING };

/* libtraceevent's parser keeps its state in globals. */
static pthread_mutex_t parser_lock = PTHREAD_MUTEX_INITIALIZER;

static bool list_formats(struct tracepoint_formats *tracing, const struct perf_info *info)
{
	struct tracing_formats formats;
	struct tracing_format format;

	tracing->indexed = info->tracing_data;
	tracing->formats.count = 0;
	table_free(&tracing->format_of_id);
	if (!tracing_formats_open(&formats, info->tracing_data, info->tracing_data_size))
		return false;
	tracing->swap = formats.rest.swap;
	tracing->long_size = formats.long_size;
	while (tracing_formats_next(&formats, &format)) {
		if (!format.name)
			continue;
		vec_push(&tracing->formats, { .source = format });
		table_put(&tracing->format_of_id, KEY(format.id, 0),
			  (uint32_t)tracing->formats.count);
	}
	return !formats.rest.overrun;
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
	AUTO(text_free) struct text key = { 0 };

	text_add_escaped_json(&key, out.name, strlen(out.name));
	text_add_char(&key, ':');
	out.key = arena_strdup(arena, key.chars);
	out.key_length = (uint32_t)key.length;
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

static const struct tracepoint *describe_event(struct tracepoint_formats *tracing,
					       const struct tracing_format *format,
					       const struct tep_event *event)
{
	struct tracepoint *tracepoint = arena_alloc(&tracing->arena, sizeof(*tracepoint));
	AUTO_FREE char *name =
		xasprintf("%s:%.*s", format->system, format->name_length, format->name);
	size_t count = 0;

	for (const struct tep_format_field *field = event->format.fields; field;
	     field = field->next)
		count++;
	struct tracepoint_field *fields = arena_alloc(&tracing->arena, count * sizeof(*fields));

	*tracepoint =
		(struct tracepoint){ arena_strdup(&tracing->arena, name), fields, count,
				     tracing->swap, wording_parse(format->text, format->size) };
	vec_push(&tracing->wordings, tracepoint->wording);
	for (const struct tep_format_field *field = event->format.fields; field;
	     field = field->next)
		*fields++ = describe_field(&tracing->arena, field);
	return tracepoint;
}

static const struct tracepoint *parse(struct tracepoint_formats *tracing,
				      const struct tracing_format *format)
{
	AUTO(text_free) struct text text = { 0 };
	const struct tracepoint *tracepoint = NULL;
	struct tep_event *event = NULL;

	if (!tracepoint_text_restate(format, &text))
		return NULL;
	pthread_mutex_lock(&parser_lock);
	tep_set_loglevel(TEP_LOG_NONE);
	struct tep_handle *parser = tep_alloc();

	if (!parser)
		alloc_exhausted();
	tep_set_long_size(parser, tracing->long_size);
	if (tep_parse_format(parser, &event, text.chars, text.length, "any") == 0 && event)
		tracepoint = describe_event(tracing, format, event);
	tep_free(parser);
	pthread_mutex_unlock(&parser_lock);
	return tracepoint;
}

const struct tracepoint *tracepoint_formats_find(struct tracepoint_formats *tracing,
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
		format->parsed = parse(tracing, &format->source);
		if (!format->parsed)
			diag_note(diags, &bad_tracing_data, DIAG_NO_OFFSET,
				  "the format of a tracepoint of %s cannot be parsed",
				  format->source.system);
	}
	return format->parsed;
}

void tracepoint_formats_free(struct tracepoint_formats *tracing)
{
	vec_each(wording, &tracing->wordings)
		wording_free(*wording);
	vec_free(&tracing->wordings);
	vec_free(&tracing->formats);
	table_free(&tracing->format_of_id);
	arena_free(&tracing->arena);
}
