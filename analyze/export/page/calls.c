#include "analyze/export/page/calls.h"

#include "analyze/export/page/names.h"

struct weights {
	uint64_t self, total, samples;
};

void calls_free(struct calls *tree)
{
	vec_free(&tree->calls);
	vec_free(&tree->sites);
	pair_table_free(&tree->call_by_parent);
	pair_table_free(&tree->site_by_call);
}

uint32_t calls_find(struct calls *tree, uint32_t parent, uint32_t label)
{
	uint32_t call = pair_table_get(&tree->call_by_parent, parent, label);

	if (!call) {
		call = tree->calls.count;
		vec_push(&tree->calls, { parent, label });
		pair_table_add(&tree->call_by_parent, parent, label, call);
	}
	return call;
}

uint32_t calls_find_site(struct calls *tree, struct site site)
{
	const uint64_t key = (uint64_t)site.thread << 32 | site.line;
	const uint32_t known = pair_table_get(&tree->site_by_call, site.call, key);

	if (known)
		return known - 1;
	vec_push(&tree->sites, site);
	pair_table_add(&tree->site_by_call, site.call, key, tree->sites.count);
	return tree->sites.count - 1;
}

struct thread_samples {
	uint32_t thread;
	uint64_t samples;
	bool has_rows;
};

static int busiest_first(const void *left, const void *right)
{
	const struct thread_samples *a = left, *b = right;

	if (a->samples != b->samples)
		return a->samples < b->samples ? 1 : -1;
	return (a->thread > b->thread) - (a->thread < b->thread);
}

size_t calls_merge_threads(struct calls *tree, struct series *series, size_t most, uint32_t other)
{
	VEC(struct thread_samples) threads = { 0 };
	size_t seen = 0;

	vec_each(row, &series->rows) {
		const uint32_t thread = tree->sites.items[row->key].thread;
		struct thread_samples *sum = vec_slot(&threads, thread);

		*sum = (struct thread_samples){ thread, sum->samples + row->samples, true };
	}
	vec_sort(&threads, busiest_first);
	AUTO_FREE bool *is_kept = xcalloc(threads.count + 1, sizeof(*is_kept));

	vec_each(sum, &threads)
		if (sum->has_rows)
			is_kept[sum->thread] = ++seen <= most;
	vec_free(&threads);
	if (seen <= most)
		return 0;
	AUTO(calls_free)
	struct calls old = { .sites = tree->sites, .site_by_call = tree->site_by_call };
	AUTO_FREE uint32_t *keys = xcalloc(old.sites.count, sizeof(*keys));

	memset(&tree->sites, 0, sizeof(tree->sites));
	tree->site_by_call = (struct pair_table){ 0 };
	for (size_t i = 0; i < old.sites.count; i++) {
		struct site site = old.sites.items[i];

		if (!is_kept[site.thread])
			site.thread = other;
		keys[i] = calls_find_site(tree, site);
	}
	series_rekey(series, keys);
	return seen - most;
}

/* By call. Adds the self weights and samples to `functions`, by label. */
static struct weights *weigh(const struct calls *tree, const struct series *series,
			     struct weights *functions)
{
	struct weights *weights = xcalloc(tree->calls.count, sizeof(*weights));

	vec_each(row, &series->rows) {
		struct weights *leaf = &weights[tree->sites.items[row->key].call];

		leaf->self += row->weight;
		leaf->samples += row->samples;
	}
	for (size_t i = tree->calls.count - 1; i; i--) {
		const struct call *call = &tree->calls.items[i];

		weights[i].total += weights[i].self;
		weights[call->parent].total += weights[i].total;
		functions[call->label].self += weights[i].self;
		functions[call->label].samples += weights[i].samples;
	}
	return weights;
}

void calls_fold(struct calls *tree, struct series *series, size_t label_count, uint64_t most)
{
	AUTO(calls_free) struct calls old = *tree;
	const struct call *calls = old.calls.items;
	AUTO_FREE struct weights *functions = xcalloc(label_count, sizeof(*functions));
	AUTO_FREE struct weights *weights = weigh(&old, series, functions);
	AUTO_FREE uint32_t *kept = xcalloc(old.calls.count, sizeof(*kept)); /* it, or a caller */
	AUTO_FREE bool *is_light = xcalloc(old.calls.count, sizeof(*is_light));
	AUTO_FREE uint32_t *keys = xcalloc(old.sites.count + 1, sizeof(*keys));

	*tree = (struct calls){ .folded = most };
	vec_push(&tree->calls, calls[0]);
	for (size_t i = 1; i < old.calls.count; i++) {
		const uint32_t parent = calls[i].parent, label = calls[i].label;

		is_light[i] = parent && label != LABEL_NO_STACK &&
			      (is_light[parent] || weights[i].total <= most ||
			       label == LABEL_LIGHT_CALLS);
		kept[i] = is_light[i] ? kept[parent] : calls_find(tree, kept[parent], label);
	}
	for (size_t i = 0; i < old.sites.count; i++) {
		struct site site = old.sites.items[i];
		const struct call leaf = calls[site.call];
		const bool is_moved = is_light[site.call];
		const bool stays =
			leaf.label != LABEL_LIGHT_CALLS && functions[leaf.label].self > most;

		site.call = kept[site.call];
		if (is_moved && (is_light[leaf.parent] || !stays))
			site.call = calls_find(tree, site.call, LABEL_LIGHT_CALLS);
		if (is_moved && stays)
			site.call = calls_find(tree, site.call, leaf.label);
		else if (is_moved)
			site.line = 0;
		keys[i] = calls_find_site(tree, site);
	}
	series_rekey(series, keys);
}

static bool is_recursive(const struct call *calls, uint32_t call)
{
	for (uint32_t above = calls[call].parent; above; above = calls[above].parent)
		if (calls[above].label == calls[call].label)
			return true;
	return false;
}

void calls_pack_functions(struct text *letters, const struct calls *tree,
			  const struct series *series, size_t label_count)
{
	AUTO_FREE struct weights *functions = xcalloc(label_count, sizeof(*functions));
	AUTO_FREE struct weights *weights = weigh(tree, series, functions);
	const struct call *calls = tree->calls.items;

	for (uint32_t i = 1; i < tree->calls.count; i++)
		if (calls[i].parent && !is_recursive(calls, i))
			functions[calls[i].label].total += weights[i].total;
	for (size_t label = 0; label < label_count; label++) {
		if (!functions[label].total)
			continue;
		pack_number(letters, label);
		pack_number(letters, functions[label].self);
		pack_number(letters, functions[label].total);
		pack_number(letters, functions[label].samples);
	}
}
