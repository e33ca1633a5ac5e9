#include "analyze/export/script.h"

#include "analyze/export/job.h"
#include "analyze/select/stack_set.h"
#include "base/embed.h"
#include "formats/db/statement.h"

#include <inttypes.h>

EMBED(script_samples_sql, "analyze/export/script_samples.sql");
EMBED(script_events_sql, "analyze/export/script_events.sql");
EMBED(script_detail_sql, "analyze/export/script_detail.sql");

static const char header_sql[] =
	"SELECT '# hostname : ' || host, '# os release : ' || kernel, '# arch : ' || arch, "
	"'# cmdline : ' || command FROM recording WHERE id IN (SELECT id FROM selected_recording)";
/* perf prints the kernel's addresses whole. */
static const char kernel_starts_sql[] =
	"SELECT f.id, m.start FROM mapping m JOIN function f USING (dso_id) "
	"JOIN dso d ON d.id = m.dso_id WHERE m.process_id IS NULL AND d.symbols <> 'ksymbol' "
	"AND m.recording_id IN (SELECT id FROM selected_recording)";

enum {
	SAMPLE_ID,
	SAMPLE_EVENT,
	COMM,
	PID,
	TID,
	CPU,
	TIME,
	WEIGHT,
	STACK
};
enum {
	EVENT_ID,
	EVENT_NAME,
	IS_TRACEPOINT,
	HAS_CPU,
	HAS_STACKS,
	NAME_WIDTH
};
enum {
	DETAIL_IP,
	DETAIL_FIELDS
};

/* The widths of perf's columns. */
enum {
	COMM_WIDTH = 16,
	ID_WIDTH = 5,
	CPU_WIDTH = 3,
	SECONDS_WIDTH = 5,
	PERIOD_WIDTH = 10,
	MICROSECOND_DIGITS = 6,
	NANOSECOND_DIGITS = 9,
};

enum {
	WRITE_SIZE = KIB(256),
	MOST_RUN_TEXT = MIB(64),
	NS_PER_US = 1000,
	NS_PER_SECOND = 1000000000,
};

struct event_style {
	const char *name; /* padded, with its colon */
	bool is_tracepoint, has_cpu, has_stacks;
};

struct frame_line {
	size_t start, length; /* in `frame_text`; 0 until it is needed */
};

/* The lines of a node and of some of its callers. Most stacks are a few such runs. */
struct run {
	uint32_t start, end; /* in `run_text`; 0 until it is needed */
	uint32_t next;	     /* the node whose run follows */
};

struct printer {
	struct export_job *job;
	const struct script_style *style;
	struct stack_set set;
	VEC(struct event_style) events;
	VEC(uint64_t) kernel_starts;
	struct table event_index, kernel_start_index; /* by event id and by function id */
	VEC(struct frame_line) frame_lines;
	VEC(struct run) runs; /* by node */
	struct text frame_text, run_text, out;
	sqlite3_stmt *detail;
	bool has_cpu; /* for any event */
};

static void printer_free(struct printer *printer)
{
	sqlite3_finalize(printer->detail);
	stack_set_free(&printer->set);
	vec_free(&printer->events);
	vec_free(&printer->kernel_starts);
	table_free(&printer->event_index);
	table_free(&printer->kernel_start_index);
	vec_free(&printer->frame_lines);
	vec_free(&printer->runs);
	text_free(&printer->frame_text);
	text_free(&printer->run_text);
	text_free(&printer->out);
}

static void add_name(struct text *out, const char *name)
{
	text_add_printable(out, name, strlen(name));
}

/* printf would take most of the time. */
static void add_number(struct text *out, int64_t value, size_t width, char padding)
{
	const size_t start = out->length;

	text_add_integer(out, value);
	const size_t length = out->length - start;

	while (out->length < start + width)
		text_add_char(out, padding);
	memmove(out->chars + out->length - length, out->chars + start, length);
	memset(out->chars + start, padding, out->length - start - length);
}

static bool load_events(struct printer *printer, struct error *err)
{
	AUTO_FINALIZE sqlite3_stmt *rows =
		selection_prepare(printer->job->selection, script_events_sql, err);
	AUTO(text_free) struct text name = { 0 };

	while (rows && db_next_row(rows)) {
		AUTO_FREE char *padded = xasprintf("%*s: ", sqlite3_column_int(rows, NAME_WIDTH),
						   db_column_text(rows, EVENT_NAME));

		text_clear(&name);
		add_name(&name, padded);
		vec_push(&printer->events, { arena_strdup(&printer->set.strings, name.chars),
					     sqlite3_column_int(rows, IS_TRACEPOINT),
					     sqlite3_column_int(rows, HAS_CPU),
					     sqlite3_column_int(rows, HAS_STACKS) });
		printer->has_cpu |= sqlite3_column_int(rows, HAS_CPU) != 0;
		table_put(&printer->event_index, KEY(sqlite3_column_int64(rows, EVENT_ID), 0),
			  (uint32_t)printer->events.count);
	}
	return rows && db_ended_well(rows, err);
}

static bool load_kernel_starts(struct printer *printer, struct error *err)
{
	AUTO_FINALIZE sqlite3_stmt *rows =
		selection_prepare(printer->job->selection, kernel_starts_sql, err);

	vec_push(&printer->kernel_starts, 0);
	while (rows && db_next_row(rows)) {
		table_put(&printer->kernel_start_index, KEY(sqlite3_column_int64(rows, 0), 0),
			  (uint32_t)printer->kernel_starts.count);
		vec_push(&printer->kernel_starts, (uint64_t)sqlite3_column_int64(rows, 1));
	}
	return rows && db_ended_well(rows, err);
}

static bool add_header(struct printer *printer, struct error *err)
{
	AUTO_FINALIZE sqlite3_stmt *rows =
		selection_prepare(printer->job->selection, header_sql, err);

	while (rows && db_next_row(rows))
		for (int i = 0; i < sqlite3_column_count(rows); i++) {
			add_name(&printer->out, db_column_text(rows, i));
			text_add(&printer->out, *db_column_text(rows, i) ? "\n" : "");
		}
	return rows && db_ended_well(rows, err);
}

/* The stack set calls code without a name after its binary. */
static bool is_unnamed(const char *function, const char *binary)
{
	if (*function != '[')
		return false;
	AUTO_FREE char *bracketed = xasprintf("[%s]", binary);

	return strcmp(function, binary) == 0 || strcmp(function, bracketed) == 0;
}

static void add_frame(const struct printer *printer, struct text *out,
		      const struct set_frame *frame, uint64_t address)
{
	const struct set_function *function = &printer->set.functions.items[frame->function];
	const struct set_binary *binary = &printer->set.binaries.items[function->binary];

	text_printf(out, "%16" PRIx64 " ", address);
	add_name(out, is_unnamed(function->name, binary->name) ? "[unknown]" : function->name);
	if (frame->has_symbol_offset)
		text_printf(out, "+0x%" PRIx32, frame->symbol_offset);
	if (!frame->is_inlined) {
		text_add(out, " (");
		add_name(out, binary->path);
		text_add_char(out, ')');
	}
	if (printer->style->has_source) {
		text_add(out, "\n  ");
		add_name(out, *frame->file ? frame->file : "??");
		text_printf(out, ":%" PRId64, frame->line);
	}
	text_add(out, frame->is_inlined ? " (inlined)\n" : "\n");
}

static void add_frame_line(struct printer *printer, struct text *out, uint32_t index)
{
	const struct set_frame *frame = &printer->set.frames.items[index];
	struct frame_line *line = vec_slot(&printer->frame_lines, index);
	struct text *lines = &printer->frame_text;

	if (frame->is_inlined && printer->style->hides_inlined)
		return;
	if (!line->length) {
		const uint32_t start =
			table_get(&printer->kernel_start_index,
				  KEY(printer->set.functions.items[frame->function].id, 0));

		line->start = lines->length;
		text_add_char(lines, '\t');
		add_frame(printer, lines, frame,
			  printer->kernel_starts.items[start] + frame->offset);
		line->length = lines->length - line->start;
	}
	text_add_bytes(out, lines->chars + line->start, line->length);
}

/* Spells the node and its callers, up to the first that has a run already. */
static void make_runs(struct printer *printer, uint32_t leaf)
{
	const struct set_node *nodes = printer->set.nodes.items;
	struct text *text = &printer->run_text;
	uint32_t next = leaf;

	if (!text->length || text->length > MOST_RUN_TEXT) {
		printer->runs.count = 0;
		text_clear(text);
		text_add_char(text, '\n'); /* so that no run ends at 0 */
	}
	(void)vec_slot(&printer->runs, leaf);
	struct run *runs = printer->runs.items;

	for (; next && !runs[next].end; next = nodes[next].parent) {
		runs[next].start = (uint32_t)text->length;
		add_frame_line(printer, text, nodes[next].frame);
	}
	for (uint32_t node = leaf; node != next; node = nodes[node].parent)
		runs[node] = (struct run){ runs[node].start, (uint32_t)text->length, next };
}

static void add_stack(struct printer *printer, uint32_t node)
{
	make_runs(printer, node);
	text_add_char(&printer->out, '\n');
	for (const struct run *run; node; node = run->next) {
		run = &printer->runs.items[node];
		text_add_bytes(&printer->out, printer->run_text.chars + run->start,
			       run->end - run->start);
	}
	text_add_char(&printer->out, '\n');
}

/* Without a stack, perf names the function that holds the code, and none inlined into it. */
static void add_lone_frame(struct printer *printer, uint32_t node, uint64_t ip)
{
	const struct stack_set *set = &printer->set;
	const struct set_node *at = &set->nodes.items[node];
	struct set_frame frame = set->frames.items[at->frame];

	while (set->frames.items[at->frame].is_inlined && at->parent)
		at = &set->nodes.items[at->parent];
	frame.function = set->frames.items[at->frame].function;
	frame.is_inlined = false;
	text_add_char(&printer->out, ' ');
	add_frame(printer, &printer->out, &frame, ip);
}

static bool is_known(sqlite3_stmt *row, int column)
{
	return sqlite3_column_type(row, column) != SQLITE_NULL;
}

/* -1 is perf's own word for an id that it lacks. */
static int64_t id_of(sqlite3_stmt *row, int column)
{
	return is_known(row, column) ? sqlite3_column_int64(row, column) : -1;
}

static void add_thread(struct printer *printer, sqlite3_stmt *row, const struct event_style *event)
{
	struct text *out = &printer->out;
	AUTO_FREE char *nameless =
		is_known(row, COMM) ? NULL : xasprintf(":%" PRId64, id_of(row, TID));
	const char *comm = nameless ?: db_column_text(row, COMM);

	for (size_t width = strlen(comm); !event->has_stacks && width < COMM_WIDTH; width++)
		text_add_char(out, ' ');
	add_name(out, comm);
	text_add_char(out, ' ');
	if (printer->style->has_pid)
		text_printf(out, "%*" PRId64 "/%-*" PRId64, ID_WIDTH, id_of(row, PID), ID_WIDTH,
			    id_of(row, TID));
	else
		add_number(out, id_of(row, TID), ID_WIDTH, ' ');
	text_add_char(out, ' ');
}

static void add_heading(struct printer *printer, sqlite3_stmt *row, const struct event_style *event)
{
	struct text *out = &printer->out;
	const uint64_t time = (uint64_t)sqlite3_column_int64(row, TIME);
	const int64_t weight = sqlite3_column_int64(row, WEIGHT);
	const int64_t nanoseconds = (int64_t)(time % NS_PER_SECOND);

	add_thread(printer, row, event);
	if (event->has_cpu && is_known(row, CPU)) {
		text_add_char(out, '[');
		add_number(out, sqlite3_column_int64(row, CPU), CPU_WIDTH, '0');
		text_add(out, "] ");
	}
	if (is_known(row, TIME)) {
		add_number(out, (int64_t)(time / NS_PER_SECOND), SECONDS_WIDTH, ' ');
		text_add_char(out, '.');
		if (printer->style->has_nanoseconds)
			add_number(out, nanoseconds, NANOSECOND_DIGITS, '0');
		else
			add_number(out, nanoseconds / NS_PER_US, MICROSECOND_DIGITS, '0');
		text_add(out, ": ");
	}
	/* perf leaves a tracepoint's period out even where it is not 1, which loses weight. */
	if (!event->is_tracepoint || weight != 1) {
		add_number(out, weight, PERIOD_WIDTH, ' ');
		text_add_char(out, ' ');
	}
	text_add(out, event->name);
}

static bool add_sample(struct printer *printer, sqlite3_stmt *row, struct error *err)
{
	const uint32_t index =
		table_get(&printer->event_index, KEY(sqlite3_column_int64(row, SAMPLE_EVENT), 0));
	sqlite3_stmt *detail = printer->detail;
	uint32_t node = 0;

	if (!index)
		return fail(err, "the database is damaged (a sample has no event)");
	const struct event_style *event = &printer->events.items[index - 1];

	if (is_known(row, STACK) &&
	    !stack_set_find(&printer->set, sqlite3_column_int64(row, STACK), &node, err))
		return false;
	add_heading(printer, row, event);
	if (event->is_tracepoint || !event->has_stacks) {
		sqlite3_reset(detail);
		sqlite3_bind_int64(detail, 1, sqlite3_column_int64(row, SAMPLE_ID));
		if (!db_next_row(detail) && !db_ended_well(detail, err))
			return false;
		add_name(&printer->out, db_column_text(detail, DETAIL_FIELDS));
	}
	if (event->has_stacks)
		add_stack(printer, node);
	else if (node && !event->is_tracepoint)
		add_lone_frame(printer, node, (uint64_t)sqlite3_column_int64(detail, DETAIL_IP));
	else
		text_add_char(&printer->out, '\n');
	printer->job->has_weight = true;
	return printer->out.length < WRITE_SIZE || job_write(printer->job, &printer->out, err);
}

bool export_script(struct export_job *job, const struct script_style *style, struct error *err)
{
	struct selection *selection = job->selection;
	AUTO(printer_free) struct printer printer = { job, .style = style };

	if (selection->filters->event) {
		if (!selection_choose_event(selection, selection->filters->event, err))
			return false;
	} else {
		vec_each(event, &selection->events)
			selection_add_event(selection, event);
	}
	if (!stack_set_open(&printer.set, selection, FRAMES_BY_PLACE, err) ||
	    !load_events(&printer, err) || !load_kernel_starts(&printer, err) ||
	    (style->has_header && !add_header(&printer, err)))
		return false;
	parameters_set_integer(&selection->parameters, ":has_pid", style->has_pid);
	parameters_set_integer(&selection->parameters, ":has_cpu", printer.has_cpu);
	AUTO_FINALIZE sqlite3_stmt *rows = selection_prepare(selection, script_samples_sql, err);

	printer.detail = rows ? db_prepare(selection->db, script_detail_sql, err) : NULL;
	if (!printer.detail)
		return false;
	while (db_next_row(rows))
		if (!add_sample(&printer, rows, err))
			return false;
	job_choose_all(job);
	return db_ended_well(rows, err) && job_write(job, &printer.out, err);
}
