#include "analyze/export/page/page_data.h"

#include "analyze/export/job.h"
#include "analyze/export/json.h"
#include "analyze/export/page/changes.h"
#include "analyze/export/page/profile.h"
#include "analyze/export/page/spans.h"
#include "analyze/select/counterpart.h"
#include "analyze/select/weights.h"
#include "base/embed.h"
#include "base/version.h"
#include "formats/db/statement.h"

EMBED(page_recordings_sql, "analyze/export/page/sql/recordings.sql");
EMBED(page_findings_sql, "analyze/export/page/sql/findings.sql");
EMBED(page_absent_facts_sql, "analyze/export/page/sql/absent_facts.sql");
EMBED(page_counts_sql, "analyze/export/page/sql/counts.sql");
EMBED(page_members_sql, "analyze/export/page/sql/members.sql");
EMBED(page_readings_sql, "analyze/export/page/sql/readings.sql");
EMBED(page_throttles_sql, "analyze/export/page/sql/throttles.sql");
EMBED(page_losses_sql, "analyze/export/page/sql/losses.sql");
EMBED(page_wait_gaps_sql, "analyze/reports/waits/wait_gaps.sql");

enum {
	PAGE_ROOM = 9000000, /* bytes of data */
	STATES_ROOM = 1000000,
	LEAST_ROOM = 100000, /* for a profile, however full the page is */
};

/* A source, of which a differential page has two. */
struct side {
	struct export_job *job;
	struct page_names names;
	struct text json;
	size_t room;
};

/* What the reader can weigh by: an event, or a kind of time. */
struct choice {
	const struct known_event *event;
	enum weight_kind weight;
};

struct page {
	struct side side, base;
	struct export_job base_job;
	struct filters filters, base_filters; /* the user's, with the weight of each choice */
	VEC(struct choice) choices;
};

static void page_free(struct page *page)
{
	names_free(&page->side.names);
	names_free(&page->base.names);
	text_free(&page->side.json);
	text_free(&page->base.json);
	vec_free(&page->choices);
}

static bool add_query(struct side *side, const char *key, const char *sql, struct error *err)
{
	AUTO_FINALIZE sqlite3_stmt *rows = selection_prepare(side->job->selection, sql, err);

	json_add_key(&side->json, key);
	return rows && json_add_rows(&side->json, rows, err);
}

static bool add_doubts(struct side *side, const char *key, enum code_shown code, struct error *err)
{
	struct selection *selection = side->job->selection;

	selection->code_shown = code;
	AUTO_FINALIZE sqlite3_stmt *rows = selection_spoilers(selection, err);

	selection->code_shown = SHOWS_STACKS;
	json_add_key(&side->json, key);
	return rows && json_add_rows(&side->json, rows, err);
}

/* Leaves the profile's object open. Earlier profiles get more of the room that is left. */
static bool begin_profile(struct side *side, size_t profiles_left, struct error *err)
{
	const struct selection *selection = side->job->selection;
	const size_t used = MIN(side->room, side->json.length + names_size(&side->names));
	const size_t room = MAX((side->room - used) * 2 / (profiles_left + 1), LEAST_ROOM);

	json_separate(&side->json);
	text_printf(&side->json, "{\"is_ns\":%s,\"has_waits\":%s",
		    selection->event->is_ns ? "true" : "false",
		    selection_weighs_waits(selection) ? "true" : "false");
	json_add_key(&side->json, "label");
	json_add_string(&side->json, selection->event->label);
	return add_query(side, "throttles", page_throttles_sql, err) &&
	       (!selection_weighs_waits(selection) ||
		add_query(side, "gaps", page_wait_gaps_sql, err)) &&
	       add_doubts(side, "doubts", SHOWS_STACKS, err) &&
	       add_doubts(side, "time_doubts", SHOWS_NO_CODE, err) &&
	       page_add_profile(&side->json, &side->names, side->job, room, err);
}

/* The base's profile has the same position, and is null if it has none like the page's. */
static bool add_base_profile(struct page *page, size_t profiles_left, struct error *err)
{
	struct selection *base = page->base_job.selection, *selection = page->side.job->selection;
	const char *word = event_counterpart(base, selection->event->label);
	struct error ignored;

	page->base_filters.weight = page->filters.weight;
	if (!selection_choose_event(base, word, &ignored) || !event_has_weight(base->event)) {
		json_separate(&page->base.json);
		text_add(&page->base.json, "null");
		return true;
	}
	if (!begin_profile(&page->base, profiles_left, err))
		return false;
	text_add_char(&page->base.json, '}');
	/* SQLite's sums fail where ours stop. */
	return page->side.job->has_overflowed || page->base_job.has_overflowed ||
	       changes_add(&page->side.json, base, selection, err);
}

static bool add_profile(struct page *page, struct choice choice, size_t profiles_left,
			struct error *err)
{
	struct export_job *job = page->side.job;

	page->filters.weight = choice.weight;
	parameters_set_text(&job->selection->parameters, ":is_wall", NULL); /* of the last choice */
	if (!(choice.event ? job_choose_event(job, choice.event, err)
			   : selection_choose_event(job->selection, NULL, err)) ||
	    !begin_profile(&page->side, profiles_left, err) ||
	    (job->base && !add_base_profile(page, profiles_left, err)))
		return false;
	text_add_char(&page->side.json, '}');
	return true;
}

/* Time comes first: on the CPU, off it, and both. The other events follow. */
static bool list_choices(struct page *page, struct error *err)
{
	struct selection *selection = page->side.job->selection;
	const bool is_named = page->filters.event || page->filters.weight;
	const struct known_event *on_cpu = is_named ? NULL : selection_cpu_event(selection);
	AUTO(event_list_free) event_list events = { 0 };
	struct error no_waits;

	if (!job_list_events(page->side.job, &events, err))
		return false;
	if (on_cpu)
		vec_push(&page->choices, { on_cpu, WEIGHT_OF_EVENT });
	if (!is_named && selection_require_waits(selection, false, &no_waits)) {
		vec_push(&page->choices, { NULL, WEIGHT_OFF_CPU });
		vec_push(&page->choices, { NULL, WEIGHT_WALL });
	}
	vec_each(event, &events)
		if (*event != on_cpu && event_has_weight(*event))
			vec_push(&page->choices, { *event, page->filters.weight });
	return true;
}

static bool begin_side(struct side *side, struct error *err)
{
	text_add_char(&side->json, '{');
	return names_open(&side->names, side->job->selection, err) &&
	       add_query(side, "recordings", page_recordings_sql, err) &&
	       add_query(side, "findings", page_findings_sql, err) &&
	       add_query(side, "absent_facts", page_absent_facts_sql, err) &&
	       add_query(side, "kernel_binaries",
			 "SELECT DISTINCT name FROM selected_dso WHERE is_kernel", err);
}

static bool end_side(struct side *side, struct error *err)
{
	text_add_char(&side->json, ']');
	return names_add(&side->json, &side->names, side->job->selection->db, err);
}

/* What holds for every choice of weight. */
static bool add_common_parts(struct page *page, struct error *err)
{
	struct side *side = &page->side;

	return add_query(side, "members", page_members_sql, err) &&
	       add_query(side, "readings", page_readings_sql, err) &&
	       add_query(side, "losses", page_losses_sql, err) &&
	       page_add_spans(&side->json, &side->names, side->job->selection, err) &&
	       page_add_states(&side->json, &side->names, side->job, STATES_ROOM, err) &&
	       list_choices(page, err) && add_query(side, "counts", page_counts_sql, err);
}

static bool add_sides(struct page *page, struct error *err)
{
	const bool has_base = page->base_job.selection;

	if (!begin_side(&page->side, err) || (has_base && !begin_side(&page->base, err)) ||
	    !add_common_parts(page, err))
		return false;
	const size_t shown = MIN(page->choices.count, PAGE_MOST_EVENTS);

	text_printf(&page->side.json, ",\"events_left_out\":%zu,\"profiles\":[",
		    page->choices.count - shown);
	text_add(&page->base.json, ",\"profiles\":[");
	for (size_t i = 0; i < shown; i++)
		if (!add_profile(page, page->choices.items[i], shown - i, err))
			return false;
	if (has_base && !page->base_job.has_weight)
		return fail(err, "it has no sampled event in common with the base");
	return end_side(&page->side, err) && (!has_base || end_side(&page->base, err));
}

bool page_data_add(struct text *json, struct export_job *job, struct error *err)
{
	struct selection *selection = job->selection, *base = job->base;
	const struct filters *filters = selection->filters;
	const struct filters *base_filters = base ? base->filters : filters;
	const size_t room = base ? PAGE_ROOM / 2 : PAGE_ROOM;
	AUTO(page_free)
	struct page page = { .side = { .job = job, .room = room },
			     .base = { .job = &page.base_job, .room = room },
			     .base_job = { .selection = base },
			     .filters = *filters,
			     .base_filters = *base_filters };

	selection->filters = &page.filters;
	if (base)
		base->filters = &page.base_filters;
	const bool is_done = add_sides(&page, err);

	selection->filters = filters;
	job_choose_all(job);
	if (base) {
		base->filters = base_filters;
		job_choose_all(&page.base_job);
	}
	if (!is_done)
		return false;
	job->has_overflowed |= page.base_job.has_overflowed;
	text_add(json, page.side.json.chars);
	if (base)
		text_printf(json, ",\"base\":%s}", page.base.json.chars);
	json_add_key(json, "filters");
	json_add_string(json, job->filters_as_typed);
	text_printf(json, ",\"version\":\"%s\",\"has_overflowed\":%s}", PCONV_VERSION,
		    job->has_overflowed ? "true" : "false");
	return true;
}
