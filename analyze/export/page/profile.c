#include "analyze/export/page/profile.h"

#include "analyze/export/job.h"
#include "analyze/export/json.h"
#include "analyze/export/page/calls.h"
#include "formats/db/statement.h"

#include <inttypes.h>

enum {
	MOST_CALLS = 300000, /* these two keep a redraw quick */
	MOST_SITES = 200000,
	FEW_THREADS = 100,   /* that stay apart when there are too many sites */
	FEW_TICKS = 2000,    /* from here on stacks lose detail, and no longer time */
	FINEST_FOLDING = 17, /* the first calls to go weigh 2^-17 of the whole */
	THREAD_STATES = 5,   /* as STATES in scripts/lanes.js */
	MOST_SAMPLES = INT32_MAX,
};

enum row_column {
	ROW_TIME,
	ROW_WEIGHT,
	ROW_SAMPLES,
	ROW_LASTS,
	ROW_THREAD_ID,
	ROW_COMM,
	ROW_STACK_ID,
};

/* The call that a node last stood for, under the name of a thread. */
struct node_call {
	uint32_t top, call;
};

struct profile {
	struct page_names *names;
	struct export_job *job;
	struct calls tree;
	struct series series;
	uint64_t total;
	size_t merged_threads;
	struct text functions; /* packed before the first folding */
	struct table site_by_stack;
	VEC(struct node_call) call_by_node;
	VEC(uint32_t) path;
};

static void profile_free(struct profile *profile)
{
	calls_free(&profile->tree);
	series_free(&profile->series);
	text_free(&profile->functions);
	table_free(&profile->site_by_stack);
	vec_free(&profile->call_by_node);
	vec_free(&profile->path);
}

static uint32_t call_of_stack(struct profile *profile, const char *comm, uint32_t node)
{
	struct page_names *names = profile->names;
	const uint32_t top = calls_find(&profile->tree, 0, names_label_of_comm(names, comm));

	if (!node)
		return calls_find(&profile->tree, top, LABEL_NO_STACK);
	for (; node && vec_slot(&profile->call_by_node, node)->top != top;
	     node = names->set.nodes.items[node].parent)
		vec_push(&profile->path, node);
	uint32_t call = node ? profile->call_by_node.items[node].call : top;

	while (profile->path.count) {
		node = profile->path.items[--profile->path.count];
		call = calls_find(&profile->tree, call, names_label_of_node(names, node));
		profile->call_by_node.items[node] = (struct node_call){ top, call };
	}
	return call;
}

static bool find_site(struct profile *profile, sqlite3_stmt *row, uint32_t *site, struct error *err)
{
	struct page_names *names = profile->names;
	const int64_t thread_id = sqlite3_column_int64(row, ROW_THREAD_ID);
	const int64_t stack_id = sqlite3_column_int64(row, ROW_STACK_ID);
	const char *comm = db_column_text(row, ROW_COMM);
	const struct key key = KEY(key_of_text(comm, (uint64_t)thread_id).a, stack_id);
	const uint32_t known = table_get(&profile->site_by_stack, key);
	uint32_t node = 0;

	*site = known - 1;
	if (known)
		return true;
	if (sqlite3_column_type(row, ROW_STACK_ID) != SQLITE_NULL &&
	    !stack_set_find(&names->set, stack_id, &node, err))
		return false;
	const uint32_t call = call_of_stack(profile, comm, node);

	*site = calls_find_site(&profile->tree, (struct site){ names_thread(names, thread_id), call,
							       names_line_of_node(names, node) });
	table_put(&profile->site_by_stack, key, *site + 1);
	return true;
}

static bool read_rows(struct profile *profile, struct error *err)
{
	struct export_job *job = profile->job;
	AUTO_FINALIZE sqlite3_stmt *rows =
		selection_prepare(job->selection,
				  "SELECT time_ns, weight, samples, event_id IS NULL, thread_id, "
				  "comm, stack_id FROM selected_sample",
				  err);

	vec_push(&profile->tree.calls, { 0, LABEL_ALL });
	while (rows && db_next_row(rows)) {
		struct series_row row = {
			.time_ns = sqlite3_column_type(rows, ROW_TIME) == SQLITE_NULL
					   ? NO_TIME
					   : sqlite3_column_int64(rows, ROW_TIME),
			.weight = (uint64_t)sqlite3_column_int64(rows, ROW_WEIGHT),
			.samples = sqlite3_column_int(rows, ROW_SAMPLES) & MOST_SAMPLES,
			.lasts = sqlite3_column_int(rows, ROW_LASTS) != 0,
		};

		if (!find_site(profile, rows, &row.key, err))
			return false;
		job_add(job, &profile->total, row.weight);
		series_add(&profile->series, row);
	}
	job->has_weight |= profile->total > 0;
	return rows && db_ended_well(rows, err);
}

/* Folds the more, the further the profile is from fitting. */
static void fold(struct profile *profile, bool is_far)
{
	const size_t label_count = profile->names->label_by_key.count;
	const uint64_t folded = profile->tree.folded;
	const uint64_t more = MIN(folded, profile->total / 4) * (is_far ? 3 : 1) + 1;

	if (!folded)
		calls_pack_functions(&profile->functions, &profile->tree, &profile->series,
				     label_count);
	calls_fold(&profile->tree, &profile->series, label_count,
		   MAX(folded + more, profile->total >> FINEST_FOLDING));
}

static void pack_tree(struct text *json, const struct profile *profile)
{
	const struct calls *tree = &profile->tree;

	text_printf(json, ",\"merged_threads\":%zu", profile->merged_threads);
	text_printf(json, ",\"total\":%" PRIu64 ",\"folded\":%" PRIu64 ",\"calls\":\"",
		    profile->total, tree->folded);
	for (size_t i = 1; i < tree->calls.count; i++) {
		pack_number(json, i - tree->calls.items[i].parent);
		pack_number(json, tree->calls.items[i].label);
	}
	text_add(json, "\",\"sites\":\"");
	vec_each(site, &tree->sites) {
		pack_number(json, site->thread);
		pack_number(json, site->call);
		pack_number(json, site->line);
	}
	text_printf(json, "\",\"functions\":\"%s\",\"series\":", text_chars(&profile->functions));
}

bool page_add_profile(struct text *json, struct page_names *names, struct export_job *job,
		      size_t room, struct error *err)
{
	AUTO(profile_free) struct profile profile = { .names = names, .job = job };
	const size_t start = json->length, names_before = names_size(names);

	if (!read_rows(&profile, err))
		return false;
	if (profile.tree.sites.count > MOST_SITES)
		profile.merged_threads =
			calls_merge_threads(&profile.tree, &profile.series, FEW_THREADS,
					    names_thread(names, OTHER_THREADS));
	room -= MIN(room * 3 / 4, names_size(names) - names_before);
	for (;; json->length = start) {
		const struct calls *tree = &profile.tree;
		const bool can_fold = tree->folded < profile.total;

		if (can_fold &&
		    (tree->calls.count > MOST_CALLS || tree->sites.count > MOST_SITES)) {
			fold(&profile, tree->sites.count > 2 * (size_t)MOST_SITES);
			continue;
		}
		pack_tree(json, &profile);
		series_pack(json, &profile.series, tree->sites.count, job);
		const size_t size = json->length - start;
		const int64_t ticks = series_ticks(&profile.series);

		if (size <= room || (!can_fold && ticks <= 2))
			return true;
		if (ticks > FEW_TICKS || !can_fold)
			series_coarsen(&profile.series);
		else
			fold(&profile, size > room * 3 / 2);
	}
}

bool page_add_states(struct text *json, struct page_names *names, struct export_job *job,
		     size_t room, struct error *err)
{
	AUTO_FINALIZE sqlite3_stmt *rows = selection_prepare(
		job->selection,
		"SELECT time_ns, duration_ns, thread_id, CASE state WHEN 'running' THEN 0 "
		"WHEN 'runnable' THEN 1 WHEN 'blocked' THEN 2 WHEN 'sleeping' THEN 3 ELSE 4 END "
		"FROM selected_thread_state",
		err);
	AUTO(series_free) struct series series = { 0 };

	while (rows && db_next_row(rows)) {
		const uint32_t thread = names_thread(names, sqlite3_column_int64(rows, 2));

		series_add(&series, (struct series_row){ sqlite3_column_int64(rows, 0),
							 (uint64_t)sqlite3_column_int64(rows, 1),
							 thread * THREAD_STATES +
								 sqlite3_column_int(rows, 3),
							 .lasts = true });
	}
	json_add_key(json, "states");
	for (const size_t start = json->length;; json->length = start) {
		series_pack(json, &series, names->thread_ids.count * THREAD_STATES, job);
		if (json->length - start <= room || series_ticks(&series) <= 2)
			return rows && db_ended_well(rows, err);
		series_coarsen(&series);
	}
}
