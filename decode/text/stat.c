/* perf stat's lines. They are gathered into rounds, and become running totals. */
#include "formats/text/stat.h"

#include "base/table.h"
#include "decode/model/rows.h"
#include "decode/text/importer.h"
#include "formats/text/script.h"

static const struct diag_kind unscaled = { "text_unscaled", SEVERITY_INFO };
static const struct diag_kind never_ran = { "text_never_ran", SEVERITY_WARNING };
static const struct diag_kind runs_assumed = { "text_runs_assumed", SEVERITY_INFO };

static const double fine_scale = 1e-6, percent_per_share = 100.0 / WHOLE_SHARE;

/* One event in one place. */
struct counter {
	uint32_t stream, run;
	struct count total;
	const char *place, *cgroup;
};

/* A line of the round that is being gathered. */
struct entry {
	struct stat_line line;
	struct key event, counter;
};

/* A row of _printed_count. */
struct printed {
	uint32_t counter, run;
	bool has_error;
	uint64_t error_share;
};

struct stat_text {
	struct importer *importer;
	VEC(struct entry) round;
	struct arena round_texts;
	uint32_t run;
	bool has_marked_runs; /* by "# started on" */
	VEC(struct counter) counters;
	VEC(struct printed) printed;
	struct table events, counter_index;
};

static void stat_text_free(struct stat_text *text)
{
	vec_free(&text->round);
	arena_free(&text->round_texts);
	vec_free(&text->counters);
	vec_free(&text->printed);
	table_free(&text->events);
	table_free(&text->counter_index);
}

static const char *kind_of(const char *event)
{
	static const char *const tools[] = { "duration_time", "user_time", "system_time" };

	for (size_t i = 0; i < COUNT_OF(tools); i++)
		if (strncmp(event, tools[i], strlen(tools[i])) == 0)
			return "tool";
	return script_is_tracepoint(event) ? "tracepoint" : NULL;
}

/* `twin` tells apart the lines of a round that say the same. */
static uint32_t find_event(struct stat_text *text, const struct entry *entry, uint32_t twin)
{
	const struct stat_line *line = &entry->line;
	const struct key key = KEY(entry->event.a + twin, entry->event.b);
	const bool is_time = strcmp(line->unit, "msec") == 0 || strcmp(line->unit, "ns") == 0;
	const struct event_spec spec = { .name = line->event,
					 .unit = *line->unit ? line->unit : NULL,
					 .scale = stat_unit_is_fine(line->unit) ? fine_scale : 0,
					 .kind = kind_of(line->event),
					 .weight_unit = is_time ? "ns" : NULL };

	if (!table_get(&text->events, key))
		table_put(&text->events, key, importer_add_event(text->importer, &spec) + 1);
	return table_get(&text->events, key) - 1;
}

static uint32_t add_stream(struct stat_text *text, uint32_t event, const struct stat_line *line)
{
	struct model *model = text->importer->model;
	const int32_t cpu = line->place_kind == PLACE_CPU ? line->id : NO_CPU;
	const uint32_t tag =
		line->place_kind == PLACE_CPUS ? (uint32_t)text->counters.count + 1 : 0;
	const uint32_t stream = model_stream(model, event, cpu, tag);

	if (line->place_kind == PLACE_THREAD) {
		model_name_thread(model, line->id, line->id, line->comm, false);
		return model_thread_stream(model, stream, model_thread(model, line->id, line->id));
	}
	if (line->place_kind != PLACE_ALL)
		model_set_stream_target(model, stream, (struct stream_target){ 0, cpu, -1 });
	return stream;
}

static uint32_t find_counter(struct stat_text *text, const struct entry *entry, uint32_t twin)
{
	const struct stat_line *line = &entry->line;
	const struct key key = KEY(entry->counter.a + twin, entry->counter.b);
	struct arena *arena = &text->importer->arena;

	if (!table_get(&text->counter_index, key)) {
		vec_push(&text->counters,
			 { add_stream(text, find_event(text, entry, twin), line),
			   .total = { .has_enabled = true, .has_running = true },
			   .place = line->place_kind == PLACE_CPUS
					    ? arena_strdup(arena, line->place)
					    : NULL,
			   .cgroup = *line->cgroup ? arena_strdup(arena, line->cgroup) : NULL });
		table_put(&text->counter_index, key, (uint32_t)text->counters.count);
	}
	return table_get(&text->counter_index, key) - 1;
}

static uint64_t times(uint64_t value, uint64_t numerator, uint64_t denominator)
{
	const long double product = (long double)value * numerator / denominator + 0.5L;

	return product < INT64_MAX ? (uint64_t)product : INT64_MAX;
}

/* perf has scaled the count up, and the model stores raw ones. */
static void add_to_total(struct diags *diags, struct count *total, const struct stat_line *line)
{
	const bool is_partial = line->running_share < WHOLE_SHARE;
	const uint64_t share =
		is_partial && line->running_share ? line->running_share : WHOLE_SHARE;

	if (is_partial && !(line->is_counted && line->running_share))
		diag_note(diags, &never_ran, DIAG_NO_OFFSET,
			  "%s had a counter for none or almost none of a run or interval",
			  line->event);
	else if (is_partial)
		diag_note(diags, &unscaled, DIAG_NO_OFFSET,
			  "the raw count and enabled time of %s were worked out from its share of "
			  "%.2f%%, which perf rounds",
			  line->event, (double)share * percent_per_share);
	if (!line->is_counted)
		return;
	total->value += times(line->value, share, WHOLE_SHARE);
	total->enabled += times(line->running_ns, WHOLE_SHARE, share);
	total->running += line->running_ns;
}

static void add_round(struct stat_text *text, const struct entry *entries, size_t count,
		      bool is_final)
{
	struct model *model = text->importer->model;
	AUTO(table_free) struct table twins = { 0 };

	for (const struct entry *entry = entries; entry < entries + count; entry++) {
		const uint32_t twin = table_get(&twins, entry->counter);
		const uint32_t index = find_counter(text, entry, twin);
		struct counter *counter = &text->counters.items[index];

		table_put(&twins, entry->counter, twin + 1);
		if (counter->run != text->run) {
			counter->run = text->run;
			counter->total.value = counter->total.enabled = counter->total.running = 0;
			vec_push(&text->printed,
				 { index, text->run, entry->line.has_error && !entry->line.time,
				   entry->line.error_share });
		}
		add_to_total(model_diags(model), &counter->total, &entry->line);
		model_add_round_count(model, counter->stream, counter->total);
	}
	model_end_round(model, entries->line.time, is_final);
	text->run += is_final;
}

/* Runs that a loop appended to one file, with nothing between them, repeat the same lines. */
static size_t lines_per_run(const struct stat_text *text)
{
	const struct entry *entries = text->round.items;
	const size_t count = text->round.count;

	for (size_t length = 1; !text->has_marked_runs && !entries->line.time && length < count;
	     length++) {
		size_t i = length;

		while (count % length == 0 && i < count &&
		       entries[i].counter.a == entries[i - length].counter.a)
			i++;
		if (i == count)
			return length;
	}
	return count;
}

static void end_round(struct stat_text *text, bool is_final)
{
	const size_t count = text->round.count, length = count ? lines_per_run(text) : 0;

	if (length < count)
		diag_note(model_diags(text->importer->model), &runs_assumed, DIAG_NO_OFFSET,
			  "the same events come %zu times over, and were taken for as many runs",
			  count / length);
	for (size_t first = 0; first < count; first += length)
		add_round(text, text->round.items + first, length, is_final);
	text->round.count = 0;
	arena_free(&text->round_texts);
	text->round_texts = (struct arena){ 0 };
}

static void gather(struct stat_text *text, struct stat_line line)
{
	const char **texts[] = { &line.event, &line.unit, &line.cgroup, &line.place, &line.comm };
	const struct key event = key_of_text(line.event, key_of_text(line.cgroup, 0).a);
	const size_t items = text->round.count + text->counters.count + text->printed.count;

	for (size_t i = 0; i < COUNT_OF(texts); i++)
		*texts[i] = arena_strdup(&text->round_texts, *texts[i] ?: "");
	vec_push(&text->round, { line, event, key_of_text(line.place, event.a + line.place_kind) });
	text->importer->footprint =
		(struct footprint){ items, items * sizeof(struct entry) + text->round_texts.size };
}

static void store_printed(const struct stat_text *text)
{
	vec_each(row, &text->printed) {
		const struct counter *counter = &text->counters.items[row->counter];

		db_insert(text->importer->loader, _printed_count,
			  .stream_id = DB_INT(counter->stream), .run = DB_INT(row->run),
			  .place = DB_BYTES(counter->place), .cgroup = DB_BYTES(counter->cgroup),
			  .error_percent =
				  DB_REAL_IF(row->has_error, (double)row->error_share / 100));
	}
}

bool import_stat(struct importer *importer)
{
	AUTO(stat_text_free) struct stat_text text = { importer, .run = 1 };
	uint64_t time = 0;

	model_set_traits(importer->model, (struct recorder_traits){ .lacks_pids = true });
	for (char *next; (next = importer_next_line(importer, false));) {
		struct stat_line line;
		const enum stat_result result = stat_parse(next, &line);

		if (importer->has_met_start) {
			end_round(&text, true);
			text.has_marked_runs = true;
			time = 0;
		}
		if (result == STAT_AMBIGUOUS)
			importer_refuse(importer, line.problem);
		if (result == STAT_OTHER)
			importer_skip_line(importer, &importer->line);
		/* Lines without a time that follow intervals are those of --summary. */
		if (result != STAT_COUNT || (time && !line.time))
			continue;
		if (line.time != time)
			end_round(&text, line.time < time || !time);
		time = line.time;
		gather(&text, line);
	}
	end_round(&text, true);
	if (!importer_finish(importer))
		return false;
	store_printed(&text);
	return true;
}
