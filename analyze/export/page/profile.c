#include "analyze/export/page/profile.h"

#include "analyze/export/job.h"
#include "analyze/export/json.h"
#include "analyze/export/page/series.h"
#include "formats/db/statement.h"

#include <inttypes.h>

enum {
	MOST_CALLS = 300000, /* so that a selection is drawn at once */
	LEAST_TICKS = 1000,  /* stacks lose detail before time gets coarser than this */
	FINEST_FOLDING = 20, /* the first calls to go weigh 2^-20 of the whole */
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

/* Call 0 is the root, and its children are the names of threads. A call follows its parent. */
struct call {
	uint32_t parent, label;
};

/* What a key of the series stands for. */
struct site {
	uint32_t thread, call, line;
};

struct tree {
	VEC(struct call) calls;
	VEC(struct site) sites;
	struct table call_by_key, site_by_key;
};

struct profile {
	struct page_names *names;
	struct export_job *job;
	struct tree tree;
	struct series series;
	uint64_t total;
	uint64_t folded; /* calls up to this weight have lost their place in the tree */
	struct table site_by_stack, call_by_node;
	VEC(uint32_t) path;
};

static void tree_free(struct tree *tree)
{
	vec_free(&tree->calls);
	vec_free(&tree->sites);
	table_free(&tree->call_by_key);
	table_free(&tree->site_by_key);
}

static void profile_free(struct profile *profile)
{
	tree_free(&profile->tree);
	series_free(&profile->series);
	table_free(&profile->site_by_stack);
	table_free(&profile->call_by_node);
	vec_free(&profile->path);
}

static uint32_t tree_call(struct tree *tree, uint32_t parent, uint32_t label)
{
	uint32_t call = table_get(&tree->call_by_key, KEY(parent, label));

	if (!call) {
		call = tree->calls.count;
		vec_push(&tree->calls, { parent, label });
		table_put(&tree->call_by_key, KEY(parent, label), call);
	}
	return call;
}

static uint32_t tree_site(struct tree *tree, struct site site)
{
	const struct key key = KEY((uint64_t)site.thread << 32 | site.call, site.line);

	if (!table_get(&tree->site_by_key, key)) {
		vec_push(&tree->sites, site);
		table_put(&tree->site_by_key, key, tree->sites.count);
	}
	return table_get(&tree->site_by_key, key) - 1;
}

static uint32_t call_of_stack(struct profile *profile, const char *comm, uint32_t node)
{
	struct page_names *names = profile->names;
	const uint32_t top = tree_call(&profile->tree, 0, names_label_of_comm(names, comm));
	uint32_t call = 0;

	if (!node)
		return tree_call(&profile->tree, top, LABEL_NO_STACK);
	for (; node && !(call = table_get(&profile->call_by_node, KEY(top, node)));
	     node = names->set.nodes.items[node].parent)
		vec_push(&profile->path, node);
	for (call = call ?: top; profile->path.count;) {
		node = profile->path.items[--profile->path.count];
		call = tree_call(&profile->tree, call, names_label_of_node(names, node));
		table_put(&profile->call_by_node, KEY(top, node), call);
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

	*site = tree_site(&profile->tree, (struct site){ names_thread(names, thread_id), call,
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

/*
 * Each run of light callers becomes one [light calls]. The function that was running stays, so
 * that self weights and lines are still exact.
 */
static void fold_light_calls(struct profile *profile)
{
	AUTO(tree_free) struct tree old = profile->tree;
	const struct call *calls = old.calls.items;
	struct tree *tree = &profile->tree;
	AUTO_FREE uint64_t *totals = xcalloc(old.calls.count, sizeof(*totals));
	AUTO_FREE uint32_t *kept = xcalloc(old.calls.count, sizeof(*kept)); /* it, or a caller */
	AUTO_FREE bool *is_light = xcalloc(old.calls.count, sizeof(*is_light));
	AUTO_FREE uint32_t *keys = xcalloc(old.sites.count + 1, sizeof(*keys));

	profile->folded = MAX(2 * profile->folded + 1, profile->total >> FINEST_FOLDING);
	*tree = (struct tree){ 0 };
	vec_push(&tree->calls, calls[0]);
	vec_each(row, &profile->series.rows)
		totals[old.sites.items[row->key].call] += row->weight;
	for (size_t i = old.calls.count - 1; i; i--)
		totals[calls[i].parent] += totals[i];
	for (size_t i = 1; i < old.calls.count; i++) {
		const uint32_t parent = calls[i].parent;

		is_light[i] = parent && (is_light[parent] || totals[i] <= profile->folded);
		kept[i] =
			is_light[i] ? kept[parent] : tree_call(tree, kept[parent], calls[i].label);
	}
	for (size_t i = 0; i < old.sites.count; i++) {
		struct site site = old.sites.items[i];
		const uint32_t leaf = site.call;

		site.call = kept[leaf];
		if (is_light[calls[leaf].parent])
			site.call = tree_call(tree, site.call, LABEL_LIGHT_CALLS);
		if (is_light[leaf])
			site.call = tree_call(tree, site.call, calls[leaf].label);
		keys[i] = tree_site(tree, site);
	}
	vec_each(row, &profile->series.rows)
		row->key = keys[row->key];
}

static void pack_tree(struct text *json, const struct profile *profile)
{
	const struct tree *tree = &profile->tree;

	text_printf(json, ",\"total\":%" PRIu64 ",\"folded\":%" PRIu64 ",\"calls\":\"",
		    profile->total, profile->folded);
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
	text_add(json, "\",\"series\":");
}

bool page_add_profile(struct text *json, struct page_names *names, struct export_job *job,
		      size_t room, struct error *err)
{
	AUTO(profile_free) struct profile profile = { .names = names, .job = job };
	const size_t start = json->length, names_before = names_size(names);

	if (!read_rows(&profile, err))
		return false;
	room -= MIN(room * 3 / 4, names_size(names) - names_before);
	for (;; json->length = start) {
		const bool can_fold = profile.folded < profile.total;

		pack_tree(json, &profile);
		if (can_fold && (profile.tree.calls.count > MOST_CALLS ||
				 json->length - start > room * 2 / 3)) {
			fold_light_calls(&profile);
			continue;
		}
		series_pack(json, &profile.series, profile.tree.sites.count, job);
		const int64_t ticks = series_ticks(&profile.series);

		if (json->length - start <= room || (!can_fold && ticks <= LEAST_TICKS))
			return true;
		if (ticks > LEAST_TICKS)
			series_coarsen(&profile.series);
		else
			fold_light_calls(&profile);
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
