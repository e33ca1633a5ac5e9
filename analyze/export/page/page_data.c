#include "analyze/export/page/page_data.h"

#include "analyze/export/flame.h"
#include "analyze/export/job.h"
#include "analyze/export/json.h"
#include "analyze/reports/timeline.h"
#include "analyze/select/short_name.h"
#include "base/embed.h"
#include "base/version.h"
#include "formats/db/statement.h"

#include <inttypes.h>

EMBED(page_recordings_sql, "analyze/export/page/recordings.sql");
EMBED(page_findings_sql, "analyze/export/page/findings.sql");
EMBED(page_counts_sql, "analyze/export/page/counts.sql");
EMBED(page_members_sql, "analyze/export/page/members.sql");
EMBED(page_readings_sql, "analyze/export/page/readings.sql");
EMBED(page_throttles_sql, "analyze/export/page/throttles.sql");
EMBED(page_bucket_sql, "analyze/export/page/bucket.sql");
EMBED(page_functions_sql, "analyze/export/page/functions.sql");
EMBED(page_top_sql, "analyze/reports/top.sql");

enum {
	MOST_BOXES = 200000, /* in all flame graphs together, so that the page opens at once */
};

struct page {
	struct export_job *job;
	struct text *json;
	struct stack_set set;
	int64_t bucket_ns; /* 0 when no sample has a time */
	size_t boxes_per_event;
};

static void page_free(struct page *page)
{
	stack_set_free(&page->set);
}

static bool add_query(const struct page *page, const char *key, const char *sql, struct error *err)
{
	AUTO_FINALIZE sqlite3_stmt *rows = selection_prepare(page->job->selection, sql, err);

	json_add_key(page->json, key);
	return rows && json_add_rows(page->json, rows, err);
}

static bool choose_bucket(struct page *page, struct error *err)
{
	struct selection *selection = page->job->selection;
	AUTO_FINALIZE sqlite3_stmt *row = selection_prepare(selection, page_bucket_sql, err);

	if (row && db_next_row(row))
		page->bucket_ns = sqlite3_column_int64(row, 0);
	parameters_set_integer(&selection->parameters, ":bucket_ns", page->bucket_ns);
	return row && db_ended_well(row, err);
}

static int compare_falling(const void *a, const void *b)
{
	return COMPARE(*(const uint64_t *)b, *(const uint64_t *)a);
}

/* No box outweighs its parent, so the boxes that weigh more than this still make a tree. */
static uint64_t heaviest_left_out(const struct flame *flame, size_t most_boxes)
{
	if (flame->boxes.count <= most_boxes)
		return 0;
	AUTO_FREE uint64_t *totals = xcalloc(flame->boxes.count, sizeof(*totals));

	for (size_t i = 0; i < flame->boxes.count; i++)
		totals[i] = flame->boxes.items[i].total;
	qsort(totals, flame->boxes.count, sizeof(*totals), compare_falling);
	return totals[most_boxes];
}

static uint64_t common_divisor(uint64_t a, uint64_t b)
{
	return b ? common_divisor(b, a % b) : a;
}

/* With a fixed period, every weight is a small multiple of it: that halves the page. */
static void add_boxes(struct text *json, const struct flame *flame, uint64_t left_out)
{
	uint64_t unit = 0;

	vec_each(box, &flame->boxes)
		unit = common_divisor(box->self, unit);
	unit = MAX(unit, 1);
	text_printf(json, ",\"unit\":%" PRIu64 ",\"left_out\":%" PRIu64 ",\"boxes\":[", unit,
		    left_out);
	vec_each(box, &flame->boxes) {
		if (box->total <= left_out)
			continue;
		json_separate(json);
		text_printf(json, "%" PRIu32 ",%" PRIu32 ",%" PRIu64 ",%" PRIu64, box->depth,
			    box->label, box->self / unit, box->total / unit);
	}
	text_add_char(json, ']');
}

/* By label, for the names that have a shorter form. */
static void add_short_names(struct text *json, const struct flame *flame)
{
	AUTO(text_free) struct text name = { 0 };

	text_add(json, ",\"short_names\":{");
	vec_each(label, &flame->labels) {
		text_clear(&name);
		text_add_short_name(&name, label->name, READABLE_NAME_WIDTH);
		if (strcmp(text_chars(&name), label->name) == 0)
			continue;
		json_separate(json);
		text_printf(json, "\"%td\":", label - flame->labels.items);
		json_add_string(json, text_chars(&name));
	}
	text_add_char(json, '}');
}

static bool add_flame(struct page *page, struct error *err)
{
	AUTO(flame_free) struct flame flame = { 0 };
	struct text *json = page->json;

	if (!flame_build(&flame, &page->set, page->job, MERGE_BY_NAME_AND_BINARY, err))
		return false;
	json_add_key(json, "flame");
	text_printf(json, "{\"total\":%" PRIu64 ",\"labels\":[", flame.total);
	vec_each(label, &flame.labels) {
		json_add_string(json, label->name);
		json_add_string(json, label->binary);
	}
	text_add_char(json, ']');
	add_short_names(json, &flame);
	add_boxes(json, &flame, heaviest_left_out(&flame, page->boxes_per_event));
	text_add_char(json, '}');
	return true;
}

static bool add_timeline(struct page *page, struct error *err)
{
	AUTO_FREE char *sql =
		xasprintf("SELECT start_ns, weight, samples, lost FROM (%s)", timeline_sql);

	return timeline_choose_buckets(page->job->selection, &page->bucket_ns, err) &&
	       add_query(page, "buckets", sql, err) &&
	       add_query(page, "throttles", page_throttles_sql, err);
}

static bool add_functions(const struct page *page, struct error *err)
{
	AUTO_FREE char *sql = xasprintf("WITH top AS (%s) %s", page_top_sql, page_functions_sql);

	db_define_short_name(page->job->selection->db);
	return add_query(page, "functions", sql, err);
}

/* SQLite's sums fail where ours stop, so those parts are left out and the findings still show. */
static bool add_summed_parts(struct page *page, struct error *err)
{
	if (page->job->has_overflowed)
		return true;
	return add_functions(page, err) && (!page->bucket_ns || add_timeline(page, err));
}

static bool add_event(struct page *page, const struct known_event *event, struct error *err)
{
	struct text *json = page->json;

	json_separate(json);
	text_printf(json, "{\"is_ns\":%s", event->is_ns ? "true" : "false");
	json_add_key(json, "label");
	json_add_string(json, event->label);
	if (!job_choose_event(page->job, event, err) || !add_flame(page, err) ||
	    !add_summed_parts(page, err))
		return false;
	text_add_char(json, '}');
	return true;
}

static bool add_events(struct page *page, struct error *err)
{
	AUTO(event_list_free) event_list events = { 0 };

	if (!job_list_events(page->job, &events, err) ||
	    !stack_set_open(&page->set, page->job->selection, FRAMES_BY_FUNCTION, err))
		return false;
	const size_t shown = MIN(events.count, PAGE_MOST_EVENTS);

	page->boxes_per_event = MOST_BOXES / MAX(shown, 1);
	text_printf(page->json, ",\"events_left_out\":%zu,\"events\":[", events.count - shown);
	for (size_t i = 0; i < shown; i++)
		if (!add_event(page, events.items[i], err))
			return false;
	text_add_char(page->json, ']');
	job_choose_all(page->job);
	return true;
}

bool page_data_add(struct text *json, struct export_job *job, struct error *err)
{
	AUTO(page_free) struct page page = { .job = job, .json = json };

	if (!choose_bucket(&page, err))
		return false;
	text_printf(json, "{\"version\":\"%s\",\"bucket_ns\":%" PRId64, PCONV_VERSION,
		    page.bucket_ns);
	json_add_key(json, "filters");
	json_add_string(json, job->filters_as_typed);
	if (!add_query(&page, "recordings", page_recordings_sql, err) ||
	    !add_query(&page, "findings", page_findings_sql, err) ||
	    !add_query(&page, "kernel_binaries",
		       "SELECT DISTINCT name FROM selected_dso WHERE is_kernel", err) ||
	    !add_query(&page, "counts", page_counts_sql, err) ||
	    !add_query(&page, "members", page_members_sql, err) ||
	    !add_query(&page, "readings", page_readings_sql, err) || !add_events(&page, err))
		return false;
	text_printf(json, ",\"has_overflowed\":%s}", job->has_overflowed ? "true" : "false");
	return true;
}
