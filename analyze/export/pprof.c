/* A gzipped perftools.profiles.Profile, the protocol buffer that pprof reads. */
#include "analyze/export/job.h"
#include "analyze/export/protobuf.h"
#include "analyze/export/stack_weights.h"
#include "base/embed.h"
#include "formats/db/statement.h"

#include <libdeflate.h>

EMBED(pprof_span_sql, "analyze/export/pprof_span.sql");

enum {
	GZIP_LEVEL = 2, /* the default is far slower */
};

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
	PROFILE_PERIOD_TYPE = 11,
	PROFILE_PERIOD = 12,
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
	FUNCTION_START_LINE = 5,
};

/* A location is one address: a node and the nodes above it that it was inlined into. */
struct step {
	uint32_t location, caller_node, caller_binary;
};

struct mapping {
	uint32_t id;
	bool has_lines;
	uint64_t samples; /* in which it is the outermost program */
};

/* Fields may come in any order, so each string, function and location goes out when first used. */
struct profile {
	struct stack_set set;
	struct text out;
	struct table strings, functions, locations, location_by_frames;
	VEC(struct step) steps;	  /* two for each node: as it is, and as a return address */
	struct mapping *mappings; /* by binary */
	uint32_t mapping_count;
};

static void profile_free(struct profile *profile)
{
	stack_set_free(&profile->set);
	text_free(&profile->out);
	table_free(&profile->strings);
	table_free(&profile->functions);
	table_free(&profile->locations);
	table_free(&profile->location_by_frames);
	vec_free(&profile->steps);
	free(profile->mappings);
}

static uint32_t string_index(struct profile *profile, const char *string)
{
	const struct key key = key_of_text(string, 0);
	uint32_t number = table_get(&profile->strings, key);

	if (!number) {
		protobuf_add_string(&profile->out, PROFILE_STRING_TABLE, string);
		number = profile->strings.count + 1;
		table_put(&profile->strings, key, number);
	}
	return number - 1;
}

/*
 * Where both names are the same and look like C++, pprof cuts out <...> and (...), which would
 * merge the functions of a JIT. A closing blank prevents that.
 */
static uint32_t system_name_index(struct profile *profile, const struct set_function *function)
{
	const char *name = *function->linkage_name ? function->linkage_name : function->name;
	const bool is_cut = strcmp(name, function->name) == 0 &&
			    (strchr(name, '<') ||
			     (strchr(name, '(') && (strpbrk(name, ">[]") || strstr(name, "::"))));
	AUTO_FREE char *kept = xasprintf("%s%s", name, is_cut ? " " : "");

	return string_index(profile, kept);
}

/* pprof keeps the file with the function, so one with lines in two files is two functions. */
static uint32_t function_id(struct profile *profile, const struct set_frame *frame)
{
	const struct set_function *function = &profile->set.functions.items[frame->function];
	const char *path = *frame->file ? frame->file : function->file;
	const uint32_t file = string_index(profile, path);
	uint32_t id = table_get(&profile->functions, KEY(frame->function, file));
	AUTO(text_free) struct text message = { 0 };

	if (id)
		return id;
	id = profile->functions.count + 1;
	table_put(&profile->functions, KEY(frame->function, file), id);
	protobuf_add_number(&message, FUNCTION_ID, id);
	protobuf_add_number(&message, FUNCTION_NAME, string_index(profile, function->name));
	protobuf_add_number(&message, FUNCTION_SYSTEM_NAME, system_name_index(profile, function));
	/* Go gives the line of an inlined function, but not its file. */
	if (!*function->file || strcmp(path, function->file) == 0)
		protobuf_add_number(&message, FUNCTION_START_LINE, function->line);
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
	mapping->has_lines |= frame->line != 0;
	return mapping->id;
}

static uint32_t add_location(struct profile *profile, uint32_t node, bool is_return_address)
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

	const uint32_t binary = set->functions.items[frame->function].binary;

	if (frame->offset)
		protobuf_add_number(&message, LOCATION_ADDRESS,
				    frame->offset + set->binaries.items[binary].link_bias -
					    is_return_address);

	const struct key key = key_of_bytes(message.chars, message.length, 0);
	uint32_t id = table_get(&profile->locations, key);

	if (!id) {
		id = profile->locations.count + 1;
		table_put(&profile->locations, key, id);
		protobuf_add_number(&message, LOCATION_ID, id);
		protobuf_add_bytes(&profile->out, PROFILE_LOCATION, &message);
	}
	return id;
}

/* Many nodes have the same frames, and only the first needs a message. */
static struct step step_from(struct profile *profile, uint32_t node, bool is_return_address)
{
	const struct stack_set *set = &profile->set;
	struct key frames = KEY(is_return_address, 0);
	uint32_t caller = node, frame;

	do {
		frame = set->nodes.items[caller].frame;
		frames = key_of_bytes((const uint64_t[]){ frames.a, frames.b }, sizeof(frames),
				      frame);
		caller = set->nodes.items[caller].parent;
	} while (set->frames.items[frame].is_inlined && caller);
	uint32_t id = table_get(&profile->location_by_frames, frames);

	if (!id) {
		id = add_location(profile, node, is_return_address);
		table_put(&profile->location_by_frames, frames, id);
	}
	return (struct step){ id, caller, stack_set_function(set, caller)->binary };
}

static void add_label(struct profile *profile, struct text *sample, const char *key, unsigned field,
		      uint64_t value)
{
	AUTO(text_free) struct text label = { 0 };

	protobuf_add_number(&label, LABEL_KEY, string_index(profile, key));
	protobuf_add_number(&label, field, value);
	protobuf_add_bytes(sample, SAMPLE_LABEL, &label);
}

static bool is_program(const struct set_binary *binary)
{
	return !binary->is_kernel && binary->name[0] != '[' && !strstr(binary->name, ".so");
}

/* Adds the stack's locations, and gives the outermost program among their binaries, or 0. */
static uint32_t add_locations(struct profile *profile, struct text *packed, uint32_t node)
{
	const struct stack_set *set = &profile->set;
	const struct set_binary *callee = NULL;
	const struct set_binary *binary =
		&set->binaries.items[stack_set_function(set, node)->binary];
	uint32_t program = 0;

	do {
		/* Code that entered the kernel may have been interrupted, and not be at a call. */
		const bool is_return_address = callee && callee->is_kernel == binary->is_kernel;
		struct step *step = vec_slot(&profile->steps, (size_t)node * 2 + is_return_address);

		if (!step->location)
			*step = step_from(profile, node, is_return_address);
		protobuf_add_varint(packed, step->location);
		if ((!callee || binary != callee) && is_program(binary))
			program = binary - set->binaries.items;
		callee = binary;
		binary = &set->binaries.items[step->caller_binary];
		node = step->caller_node;
	} while (node);
	return program;
}

static void add_sample(struct profile *profile, const struct stack_weight *stack, size_t event,
		       size_t event_count)
{
	AUTO(text_free) struct text sample = { 0 };
	AUTO(text_free) struct text packed = { 0 };

	profile->mappings[add_locations(profile, &packed, stack->node)].samples += stack->samples;
	protobuf_add_bytes(&sample, SAMPLE_LOCATION_ID, &packed);
	text_clear(&packed);
	protobuf_add_varint(&packed, event == 0 ? stack->samples : 0);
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

static void add_type(struct profile *profile, unsigned field, const char *name, bool is_ns)
{
	AUTO(text_free) struct text type = { 0 };

	protobuf_add_number(&type, VALUE_TYPE_TYPE, string_index(profile, name));
	protobuf_add_number(&type, VALUE_TYPE_UNIT,
			    string_index(profile, is_ns ? "nanoseconds" : "count"));
	protobuf_add_bytes(&profile->out, field, &type);
}

/* The first event is the default, and gives the profile its period: the mean, if that varies. */
static void add_default(struct profile *profile, const struct known_event *event,
			const stack_weights *weights)
{
	unsigned __int128 weight = 0, samples = 0;

	vec_each(stack, weights) {
		weight += stack->weight;
		samples += stack->samples;
	}
	protobuf_add_number(&profile->out, PROFILE_DEFAULT_SAMPLE_TYPE,
			    string_index(profile, event->label));
	add_type(profile, PROFILE_PERIOD_TYPE, event->label, event->is_ns);
	if (samples)
		protobuf_add_number(&profile->out, PROFILE_PERIOD, (uint64_t)(weight / samples));
}

static bool add_event(struct profile *profile, struct export_job *job, const event_list *events,
		      size_t position, struct error *err)
{
	const struct known_event *event = events->items[position];
	AUTO(stack_weights_free) stack_weights weights = { 0 };

	add_type(profile, PROFILE_SAMPLE_TYPE, event->label, event->is_ns);
	if (!job_choose_event(job, event, err) ||
	    !stack_weights_read(&weights, &profile->set, job, err))
		return false;
	if (position == 0)
		add_default(profile, event, &weights);
	vec_each(stack, &weights)
		add_sample(profile, stack, position, events->count);
	return true;
}

static void add_mapping(struct profile *profile, const struct set_binary *binary,
			const struct mapping *mapping)
{
	AUTO(text_free) struct text message = { 0 };

	protobuf_add_number(&message, MAPPING_ID, mapping->id);
	/* From a mapping of all memory, pprof knows that addresses are those of the linker. */
	protobuf_add_number(&message, MAPPING_MEMORY_LIMIT, UINT64_MAX);
	protobuf_add_number(&message, MAPPING_FILENAME, string_index(profile, binary->path));
	protobuf_add_number(&message, MAPPING_BUILD_ID, string_index(profile, binary->build_id));
	/* Even without names, lest pprof take them from whichever build now has that path. */
	protobuf_add_number(&message, MAPPING_HAS_FUNCTIONS, true);
	protobuf_add_number(&message, MAPPING_HAS_FILENAMES, mapping->has_lines);
	protobuf_add_number(&message, MAPPING_HAS_LINE_NUMBERS, mapping->has_lines);
	protobuf_add_number(&message, MAPPING_HAS_INLINE_FRAMES, mapping->has_lines);
	protobuf_add_bytes(&profile->out, PROFILE_MAPPING, &message);
}

/* pprof takes the first mapping for the main program, and names the profile after it. */
static void add_mappings(struct profile *profile)
{
	const struct set_binary *binaries = profile->set.binaries.items;
	const struct mapping *mappings = profile->mappings;
	size_t first = 0;

	for (size_t i = 1; i < profile->set.binaries.count; i++)
		if (mappings[i].id && is_program(&binaries[i]) &&
		    (!first || mappings[i].samples > mappings[first].samples))
			first = i;
	if (mappings[first].id)
		add_mapping(profile, &binaries[first], &mappings[first]);
	for (size_t i = 0; i < profile->set.binaries.count; i++)
		if (mappings[i].id && i != first)
			add_mapping(profile, &binaries[i], &mappings[i]);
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

static bool write_gzipped(const struct text *bytes, struct export_job *job, struct error *err)
{
	struct libdeflate_compressor *deflater = libdeflate_alloc_compressor(GZIP_LEVEL);
	AUTO(text_free) struct text packed = { 0 };

	if (!deflater)
		alloc_exhausted();
	text_reserve(&packed, libdeflate_gzip_compress_bound(deflater, bytes->length));
	packed.length = libdeflate_gzip_compress(deflater, bytes->chars, bytes->length,
						 packed.chars, packed.capacity);
	libdeflate_free_compressor(deflater);
	return job_write(job, &packed, err);
}

bool export_pprof(struct export_job *job, struct error *err)
{
	AUTO(profile_free) struct profile profile = { 0 };
	AUTO(event_list_free) event_list events = { 0 };

	if (!list_events(job, &events, err) ||
	    !stack_set_open(&profile.set, job->selection, FRAMES_BY_PLACE, err))
		return false;
	profile.mappings = xcalloc(profile.set.binaries.count, sizeof(*profile.mappings));
	string_index(&profile, ""); /* must be the first */
	add_type(&profile, PROFILE_SAMPLE_TYPE, "samples", false);
	for (size_t i = 0; i < events.count; i++)
		if (!add_event(&profile, job, &events, i, err))
			return false;
	add_mappings(&profile);
	job_choose_all(job);
	return add_span(&profile, job, err) && add_comments(&profile, job->selection, err) &&
	       write_gzipped(&profile.out, job, err);
}
