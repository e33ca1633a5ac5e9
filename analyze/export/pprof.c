/* A gzipped perftools.profiles.Profile, the protocol buffer that pprof reads. */
#include "analyze/export/job.h"
#include "analyze/export/protobuf.h"
#include "analyze/export/stack_weights.h"
#include "base/embed.h"
#include "formats/db/statement.h"

#include <unistd.h>
#include <zlib.h>

EMBED(pprof_span_sql, "analyze/export/pprof_span.sql");

/* Field numbers of profile.proto. */
enum {
	PROFILE_SAMPLE_TYPE = 1,
	PROFILE_SAMPLE = 2,
	PROFILE_MAPPING = 3,
	PROFILE_LOCATION = 4,
	PROFILE_FUNCTION = 5,
	PROFILE_STRING_TABLE = 6,
	PROFILE_TIME_NANOS = 9,
	PROFILE_DURATION_NANOS = 10,
	PROFILE_COMMENT = 13,
	PROFILE_DEFAULT_SAMPLE_TYPE = 14,

	VALUE_TYPE_TYPE = 1,
	VALUE_TYPE_UNIT = 2,

	SAMPLE_LOCATION_ID = 1,
	SAMPLE_VALUE = 2,
	SAMPLE_LABEL = 3,

	LABEL_KEY = 1,
	LABEL_STR = 2,
	LABEL_NUM = 3,

	MAPPING_ID = 1,
	MAPPING_MEMORY_LIMIT = 3,
	MAPPING_FILENAME = 5,
	MAPPING_BUILD_ID = 6,
	MAPPING_HAS_FUNCTIONS = 7,
	MAPPING_HAS_FILENAMES = 8,
	MAPPING_HAS_LINE_NUMBERS = 9,
	MAPPING_HAS_INLINE_FRAMES = 10,

	LOCATION_ID = 1,
	LOCATION_MAPPING_ID = 2,
	LOCATION_ADDRESS = 3,
	LOCATION_LINE = 4,

	LINE_FUNCTION_ID = 1,
	LINE_LINE = 2,

	FUNCTION_ID = 1,
	FUNCTION_NAME = 2,
	FUNCTION_SYSTEM_NAME = 3,
	FUNCTION_FILENAME = 4,
};

/* A location is one address: a node and the nodes above it that it was inlined into. */
struct step {
	uint32_t location, caller_node;
};

/* Each binary is taken as mapped at 0, so that an address is an offset in its file. */
struct mapping {
	uint32_t id;
	uint64_t limit;
	bool has_lines;
};

/* Fields may come in any order, so each string, function and location goes out when first used. */
struct profile {
	struct stack_set set;
	gzFile file;
	struct text out;
	struct table strings, functions, locations;
	VEC(struct step) steps;	  /* by node */
	struct mapping *mappings; /* by binary */
	uint32_t mapping_count;
};

static void profile_free(struct profile *profile)
{
	if (profile->file)
		gzclose(profile->file);
	stack_set_free(&profile->set);
	text_free(&profile->out);
	table_free(&profile->strings);
	table_free(&profile->functions);
	table_free(&profile->locations);
	vec_free(&profile->steps);
	free(profile->mappings);
}

static uint32_t string_index(struct profile *profile, const char *string)
{
	const struct key key = key_of_text(string, 0);
	uint32_t number = table_get(&profile->strings, key);

	if (!number) {
		AUTO(text_free) struct text printable = { 0 };

		text_add_printable(&printable, string, strlen(string));
		protobuf_add_bytes(&profile->out, PROFILE_STRING_TABLE, &printable);
		number = profile->strings.count + 1;
		table_put(&profile->strings, key, number);
	}
	return number - 1;
}

/* pprof keeps the file with the function, so one with lines in two files is two functions. */
static uint32_t function_id(struct profile *profile, const struct set_frame *frame)
{
	const struct set_function *function = &profile->set.functions.items[frame->function];
	const uint32_t file = string_index(profile, frame->file);
	uint32_t id = table_get(&profile->functions, KEY(frame->function, file));
	AUTO(text_free) struct text message = { 0 };

	if (id)
		return id;
	id = profile->functions.count + 1;
	table_put(&profile->functions, KEY(frame->function, file), id);
	protobuf_add_number(&message, FUNCTION_ID, id);
	protobuf_add_number(&message, FUNCTION_NAME, string_index(profile, function->name));
	/* Not the name again: pprof would take it for mangled, and cut out <...> and (...). */
	protobuf_add_number(&message, FUNCTION_SYSTEM_NAME,
			    string_index(profile, function->linkage_name));
	protobuf_add_number(&message, FUNCTION_FILENAME, file);
	protobuf_add_bytes(&profile->out, PROFILE_FUNCTION, &message);
	return id;
}

static uint32_t mapping_id(struct profile *profile, const struct set_frame *frame)
{
	const uint32_t binary = profile->set.functions.items[frame->function].binary;
	struct mapping *mapping = &profile->mappings[binary];

	if (!mapping->id)
		mapping->id = ++profile->mapping_count;
	mapping->limit = MAX(mapping->limit, frame->offset + 1);
	mapping->has_lines |= frame->line != 0;
	return mapping->id;
}

static struct step step_from(struct profile *profile, uint32_t node)
{
	const struct stack_set *set = &profile->set;
	AUTO(text_free) struct text message = { 0 };
	AUTO(text_free) struct text line = { 0 };
	const struct set_frame *frame;

	do {
		frame = &set->frames.items[set->nodes.items[node].frame];
		text_clear(&line);
		protobuf_add_number(&line, LINE_FUNCTION_ID, function_id(profile, frame));
		protobuf_add_number(&line, LINE_LINE, frame->line);
		protobuf_add_bytes(&message, LOCATION_LINE, &line);
		node = set->nodes.items[node].parent;
	} while (frame->is_inlined && node);
	protobuf_add_number(&message, LOCATION_MAPPING_ID, mapping_id(profile, frame));
	protobuf_add_number(&message, LOCATION_ADDRESS, frame->offset);

	const struct key key = key_of_bytes(message.chars, message.length, 0);
	uint32_t id = table_get(&profile->locations, key);

	if (!id) {
		id = profile->locations.count + 1;
		table_put(&profile->locations, key, id);
		protobuf_add_number(&message, LOCATION_ID, id);
		protobuf_add_bytes(&profile->out, PROFILE_LOCATION, &message);
	}
	return (struct step){ id, node };
}

static void add_label(struct profile *profile, struct text *sample, const char *key, unsigned field,
		      uint64_t value)
{
	AUTO(text_free) struct text label = { 0 };

	protobuf_add_number(&label, LABEL_KEY, string_index(profile, key));
	protobuf_add_number(&label, field, value);
	protobuf_add_bytes(sample, SAMPLE_LABEL, &label);
}

static void add_sample(struct profile *profile, const struct stack_weight *stack, size_t event,
		       size_t event_count)
{
	AUTO(text_free) struct text sample = { 0 };
	AUTO(text_free) struct text packed = { 0 };
	uint32_t node = stack->node;

	do {
		struct step *step = vec_slot(&profile->steps, node);

		if (!step->location)
			*step = step_from(profile, node);
		protobuf_add_varint(&packed, step->location);
		node = step->caller_node;
	} while (node);
	protobuf_add_bytes(&sample, SAMPLE_LOCATION_ID, &packed);
	text_clear(&packed);
	for (size_t i = 0; i < event_count; i++)
		protobuf_add_varint(&packed, i == event ? stack->weight : 0);
	protobuf_add_bytes(&sample, SAMPLE_VALUE, &packed);
	if (stack->comm)
		add_label(profile, &sample, "comm", LABEL_STR, string_index(profile, stack->comm));
	if (stack->has_ids) {
		add_label(profile, &sample, "pid", LABEL_NUM, stack->pid);
		add_label(profile, &sample, "tid", LABEL_NUM, stack->tid);
	}
	protobuf_add_bytes(&profile->out, PROFILE_SAMPLE, &sample);
}

static bool compress_so_far(struct profile *profile, struct export_job *job, struct error *err)
{
	struct text *out = &profile->out;

	if (gzfwrite(out->chars, 1, out->length, profile->file) != out->length)
		return job_fail_to_write(job, err);
	text_clear(out);
	return true;
}

static bool add_event(struct profile *profile, struct export_job *job, const event_list *events,
		      size_t position, struct error *err)
{
	const struct known_event *event = events->items[position];
	AUTO(stack_weights_free) stack_weights weights = { 0 };
	AUTO(text_free) struct text type = { 0 };
	const uint32_t name = string_index(profile, event->label);

	protobuf_add_number(&type, VALUE_TYPE_TYPE, name);
	protobuf_add_number(&type, VALUE_TYPE_UNIT,
			    string_index(profile, event->is_ns ? "nanoseconds" : "count"));
	protobuf_add_bytes(&profile->out, PROFILE_SAMPLE_TYPE, &type);
	if (position == 0)
		protobuf_add_number(&profile->out, PROFILE_DEFAULT_SAMPLE_TYPE, name);
	if (!job_choose_event(job, event, err) ||
	    !stack_weights_read(&weights, &profile->set, job, err))
		return false;
	vec_each(stack, &weights) {
		add_sample(profile, stack, position, events->count);
		if (!compress_so_far(profile, job, err))
			return false;
	}
	return true;
}

static void add_mapping(struct profile *profile, const struct set_binary *binary,
			const struct mapping *mapping)
{
	AUTO(text_free) struct text message = { 0 };

	protobuf_add_number(&message, MAPPING_ID, mapping->id);
	protobuf_add_number(&message, MAPPING_MEMORY_LIMIT, mapping->limit);
	protobuf_add_number(&message, MAPPING_FILENAME, string_index(profile, binary->path));
	protobuf_add_number(&message, MAPPING_BUILD_ID, string_index(profile, binary->build_id));
	/* Even without names, lest pprof take them from whichever build now has that path. */
	protobuf_add_number(&message, MAPPING_HAS_FUNCTIONS, true);
	protobuf_add_number(&message, MAPPING_HAS_FILENAMES, mapping->has_lines);
	protobuf_add_number(&message, MAPPING_HAS_LINE_NUMBERS, mapping->has_lines);
	protobuf_add_number(&message, MAPPING_HAS_INLINE_FRAMES, mapping->has_lines);
	protobuf_add_bytes(&profile->out, PROFILE_MAPPING, &message);
}

static bool is_program(const struct set_binary *binary)
{
	return binary->name[0] != '[' && !strstr(binary->name, ".so");
}

/* pprof names the profile after its first mapping. */
static void add_mappings(struct profile *profile, bool of_programs)
{
	const struct set_binary *binaries = profile->set.binaries.items;

	for (size_t i = 0; i < profile->set.binaries.count; i++)
		if (profile->mappings[i].id && is_program(&binaries[i]) == of_programs)
			add_mapping(profile, &binaries[i], &profile->mappings[i]);
}

static bool add_span(struct profile *profile, const struct export_job *job, struct error *err)
{
	const struct filters *filters = job->selection->filters;
	AUTO_FINALIZE sqlite3_stmt *span = selection_prepare(job->selection, pprof_span_sql, err);

	if (!span)
		return false;
	while (db_next_row(span) && !filters->from.is_given && !filters->to.is_given) {
		protobuf_add_number(&profile->out, PROFILE_TIME_NANOS,
				    sqlite3_column_int64(span, 0));
		protobuf_add_number(&profile->out, PROFILE_DURATION_NANOS,
				    sqlite3_column_int64(span, 1));
	}
	return db_ended_well(span, err);
}

/* So that the warnings travel with the file. */
static bool add_comments(struct profile *profile, struct selection *selection, struct error *err)
{
	AUTO_FINALIZE sqlite3_stmt *errors = selection_spoilers(selection, err);

	if (!errors)
		return false;
	while (db_next_row(errors)) {
		AUTO_FREE char *comment =
			xasprintf("pconv check: %s: %s", db_column_text(errors, 0),
				  db_column_text(errors, 1));

		protobuf_add_number(&profile->out, PROFILE_COMMENT, string_index(profile, comment));
	}
	return db_ended_well(errors, err);
}

static bool list_events(struct export_job *job, event_list *events, struct error *err)
{
	if (!job_list_events(job, events, err))
		return false;
	if (events->count > PPROF_MOST_EVENTS)
		return fail(err,
			    "%zu events have samples, and a profile holds %d; --event picks one",
			    events->count, PPROF_MOST_EVENTS);
	if (events->count)
		return true;
	/* pprof wants a sample type even in an empty profile. */
	if (!selection_choose_event(job->selection, NULL, err))
		return false;
	vec_push(events, job->selection->event);
	return true;
}

static bool finish(struct profile *profile, struct export_job *job, struct error *err)
{
	if (!compress_so_far(profile, job, err))
		return false;
	const int status = gzclose(profile->file);

	profile->file = NULL;
	return status == Z_OK || job_fail_to_write(job, err);
}

bool export_pprof(struct export_job *job, struct error *err)
{
	AUTO(profile_free) struct profile profile = { 0 };
	AUTO(event_list_free) event_list events = { 0 };

	if (!list_events(job, &events, err) ||
	    !stack_set_open(&profile.set, job->selection, FRAMES_BY_PLACE, err))
		return false;
	profile.mappings = xcalloc(profile.set.binaries.count, sizeof(*profile.mappings));
	profile.file = gzdopen(dup(job->fd), "wb");
	if (!profile.file)
		return job_fail_to_write(job, err);
	string_index(&profile, ""); /* must be the first */
	for (size_t i = 0; i < events.count; i++)
		if (!add_event(&profile, job, &events, i, err))
			return false;
	add_mappings(&profile, true);
	add_mappings(&profile, false);
	job_choose_all(job);
	return add_span(&profile, job, err) && add_comments(&profile, job->selection, err) &&
	       finish(&profile, job, err);
}
