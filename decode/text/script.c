/* perf script's lines. A heading opens a sample, and frames join it until the next one. */
#include "base/table.h"
#include "decode/text/importer.h"
#include "decode/text/scheduling.h"
#include "decode/text/tracepoints.h"
#include "formats/text/words.h"

#define LOWEST_KERNEL_ADDRESS 0xff00000000000000ULL

enum {
	MOST_FRAMES = 65536,
};

/* Its texts are positions in `texts`, which moves as it grows. 0 is none. */
struct open_frame {
	struct script_frame parsed;
	size_t function, dso, file;
	uint32_t line;
};

struct script_text {
	struct importer *importer;
	struct script_layout layout;
	struct recorder_traits traits;
	struct tracepoints tracepoints;
	struct table event_index, made_up_tids;

	/* The open sample. */
	bool is_open, has_heading, follows_frame;
	struct script_heading heading;
	size_t comm, event, rest;
	struct line_origin origin;
	VEC(struct open_frame) frames;
	struct text texts;

	VEC(struct named_frame) named;
};

static void script_text_free(struct script_text *text)
{
	tracepoints_free(&text->tracepoints);
	table_free(&text->event_index);
	table_free(&text->made_up_tids);
	vec_free(&text->frames);
	text_free(&text->texts);
	vec_free(&text->named);
}

static size_t keep(struct script_text *text, const char *string)
{
	const size_t position = text->texts.length + 1;

	if (string)
		text_add_bytes(&text->texts, string, strlen(string) + 1);
	return string ? position : 0;
}

static const char *kept(const struct script_text *text, size_t position)
{
	return position ? text->texts.chars + position - 1 : NULL;
}

static uint32_t find_event(struct script_text *text, const char *name)
{
	const struct script_heading *heading = &text->heading;
	const struct key key = key_of_text(name, 0);

	if (table_get(&text->event_index, key))
		return table_get(&text->event_index, key) - 1;
	const bool is_tracepoint = script_is_tracepoint(name);
	struct event_spec spec = { .name = name, .kind = is_tracepoint ? "tracepoint" : NULL };

	/* Without periods, even a clock's samples can only be counted. */
	if (!heading->has_period)
		spec.weight_unit = "events";
	else if (starts_with(name, "offcpu-time"))
		spec.weight_unit = "ns";
	tracepoints_add_event(&text->tracepoints, is_tracepoint ? name : NULL,
			      heading->has_period && heading->period > 1);
	table_put(&text->event_index, key, text->importer->event_count + 1);
	return importer_add_event(text->importer, &spec);
}

/* The model needs ids. Those that the text lacks are made up, and are not stored. */
static uint32_t find_thread(struct script_text *text, const struct script_heading *heading,
			    const char *comm)
{
	struct model *model = text->importer->model;
	int32_t tid = heading->tid;

	if (!heading->has_tid) {
		if (!comm)
			return 0;
		const struct key key = key_of_text(comm, 0);

		if (!table_get(&text->made_up_tids, key))
			table_put(&text->made_up_tids, key, (uint32_t)text->made_up_tids.count + 1);
		tid = (int32_t)table_get(&text->made_up_tids, key);
	}
	const int32_t pid = heading->has_pid ? heading->pid : tid;

	text->traits.lacks_pids |= !heading->has_pid;
	text->traits.lacks_tids |= !heading->has_tid;
	if (comm)
		model_name_thread(model, pid, tid, comm, false);
	return model_thread(model, pid, tid);
}

static void name_frames(struct script_text *text)
{
	text->named.count = 0;
	vec_each(frame, &text->frames) {
		const struct script_frame *parsed = &frame->parsed;
		const char *dso = kept(text, frame->dso);
		const bool has_caller = frame + 1 < text->frames.items + text->frames.count;

		/* perf also calls a function inlined if its symbol has another name. */
		vec_push(&text->named,
			 { kept(text, frame->function), kept(text, frame->file), dso, frame->line,
			   .is_kernel = parsed->address >= LOWEST_KERNEL_ADDRESS ||
					(dso && starts_with(dso, "[kernel")),
			   .is_inlined = parsed->is_inlined && has_caller &&
					 frame[1].parsed.address == parsed->address,
			   .has_offset = parsed->has_offset, .offset = parsed->offset });
	}
}

static void add_sample(struct script_text *text)
{
	const struct script_heading *heading = &text->heading;
	struct sample sample = { .event = find_event(text, kept(text, text->event) ?: "[unknown]"),
				 .thread = find_thread(text, heading, kept(text, text->comm)),
				 .has_time = heading->has_time,
				 .has_cpu = heading->has_cpu,
				 .cpu = heading->has_cpu ? heading->cpu : NO_CPU,
				 .time = heading->time,
				 .period = heading->has_period ? heading->period : 1,
				 .input_offset = text->origin.offset };

	name_frames(text);
	if (text->named.count) {
		const struct named_frame *leaf = text->named.items;

		/* In a stack, some versions of perf print a user address as a file offset. */
		sample.has_ip = heading->has_frame || leaf->is_kernel;
		sample.ip = text->frames.items->parsed.address;
		if (leaf->is_kernel || leaf->dso || leaf->function)
			sample.mode = leaf->is_kernel ? MODE_KERNEL : MODE_USER;
		sample.stack.frames = leaf;
		sample.stack.frame_count = (uint32_t)text->named.count;
	}
	const uint64_t id = model_add_sample(text->importer->model, &sample);

	tracepoints_add_sample(&text->tracepoints, &sample, id,
			       heading->has_tid ? heading->tid : -1, kept(text, text->rest) ?: "");
}

static void close_sample(struct script_text *text)
{
	/* Without a time, only a frame shows that a line was a heading. */
	if (text->is_open && (text->heading.has_time || text->frames.count))
		add_sample(text);
	else if (text->is_open)
		importer_skip_line(text->importer, &text->origin);
	text->is_open = text->has_heading = false;
	text->heading = (struct script_heading){ 0 };
	text->comm = text->event = text->rest = text->frames.count = 0;
	text_clear(&text->texts);
}

static void add_frame(struct script_text *text, const struct script_frame *frame)
{
	if (text->frames.count == MOST_FRAMES)
		importer_refuse(text->importer, "its stack is deeper than pconv's limit");
	vec_push(&text->frames,
		 { *frame, keep(text, frame->function), .dso = keep(text, frame->dso) });
	text->is_open = text->follows_frame = true;
}

static void open_sample(struct script_text *text, const struct script_heading *heading)
{
	struct model *model = text->importer->model;

	close_sample(text);
	if (heading->record) {
		text->traits.has_switches |= starts_with(heading->record, "SWITCH");
		model_set_traits(model, text->traits);
		if (heading->time)
			text_add_record(model,
					(struct moment){ find_thread(text, heading, heading->comm),
							 heading->has_cpu ? heading->cpu : NO_CPU,
							 heading->time },
					heading->record);
		return;
	}
	text->is_open = text->has_heading = true;
	text->heading = *heading;
	text->origin = text->importer->line;
	text->comm = keep(text, heading->comm);
	text->event = keep(text, heading->event);
	text->rest = keep(text, heading->rest);
	if (heading->has_frame)
		add_frame(text, &heading->frame);
}

static bool read_source(struct script_text *text, char *line)
{
	struct open_frame *frame = &text->frames.items[text->frames.count - 1];
	const char *file;
	bool is_inlined;

	if (!script_parse_source(line, &file, &frame->line, &is_inlined))
		return false;
	frame->file = keep(text, file);
	frame->parsed.is_inlined |= is_inlined;
	return true;
}

static void read_line(struct script_text *text, char *line)
{
	const bool follows_frame = text->follows_frame;
	const bool takes_frames = text->has_heading ? !text->heading.has_frame
						    : !text->layout.has_time && *line == '\t';
	const bool is_timed = text->layout.has_time && *line != '\t' && script_has_time(line);
	struct script_heading heading;
	struct script_frame frame;

	text->follows_frame = false;
	if (!is_timed && takes_frames && script_is_frame(line)) {
		script_parse_frame(line, &frame);
		add_frame(text, &frame);
	} else if (!is_timed && follows_frame && !script_has_address(line) &&
		   read_source(text, line)) {
		return;
	} else if (script_parse_heading(line, text->layout, &heading)) {
		open_sample(text, &heading);
	} else if (!starts_with(line, "PERF_RECORD_")) {
		importer_skip_line(text->importer, &text->importer->line);
	}
}

bool import_script(struct importer *importer, struct script_layout layout)
{
	AUTO(script_text_free)
	struct script_text text = { importer, .layout = layout,
				    .tracepoints = { .importer = importer } };

	for (char *line; (line = importer_next_line(importer, true));) {
		if (*line)
			read_line(&text, line);
		else if (!text.has_heading)
			close_sample(&text);
		text.follows_frame &= text.frames.count > 0;
	}
	close_sample(&text);
	model_set_traits(importer->model, text.traits);
	return importer_finish(importer);
}
