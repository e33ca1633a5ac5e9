#include "cli/output/count_scaling.h"

#include "base/embed.h"
#include "formats/db/database.h"
#include "formats/db/facts.h"
#include "formats/db/statement.h"
#include "record/machine/machine.h"

#include <inttypes.h>
#include <math.h>

EMBED(scaling_schema_sql, "schema.sql");

static void add_machine(struct text *sql)
{
	AUTO(perf_description_free) struct perf_description machine = { .holds_counts = true };
	AUTO(arena_free) struct arena arena = { 0 };
	AUTO(text_free) struct text pmus = { 0 };

	machine_describe(&machine, CLOCK_MONOTONIC, &arena);
	vec_each(pmu, &machine.pmus)
		text_printf(&pmus, "%s%s=%" PRIu32, pmus.length ? "; " : "", pmu->name, pmu->type);
	AUTO_FREE char *insert =
		db_format("INSERT INTO _metadata (recording_id, key, value) VALUES "
			  "(1, 'pmu_mappings', %Q), (1, 'nrcpus_online', %u);",
			  pmus.chars, machine.cpus_online);

	text_add(sql, insert);
}

static bool describe(sqlite3 *db, const struct event_list *events, struct error *err)
{
	AUTO(text_free) struct text sql = { 0 };

	text_add(&sql, scaling_schema_sql);
	add_machine(&sql);
	for (size_t i = 0; i < events->count; i++) {
		const struct event *event = &events->items[i];
		AUTO_FREE char *insert = db_format(
			"INSERT INTO _event (id, recording_id, name, leader_id, position, type, "
			"config, pmu, sample_type, read_format, flags, scale) "
			"VALUES (%d, 1, %Q, 0, 0, %u, %lld, %Q, 0, 0, %lld, nullif(%!.17g, 0));",
			(int)i, event->name, event->attr.type, (long long)event->attr.config,
			event->pmu, (long long)event->attr.flags, event->scale);

		text_add(&sql, insert);
	}
	return db_run(db, sql.chars, err);
}

static bool store_parts(sqlite3 *db, const struct count_parts *parts, uint64_t elapsed_ns,
			struct error *err)
{
	AUTO(text_free) struct text sql = { 0 };

	text_add(&sql, "DELETE FROM _stream; DELETE FROM _counter_summary;");
	vec_each(part, parts)
		text_printf(
			&sql,
			"INSERT INTO _stream (event_id, cpu, target_tid) "
			"VALUES (%" PRIu32 ", nullif(%" PRId32 ", -1), %" PRId32 ");"
			"INSERT INTO _counter_summary (stream_id, source, readings, backwards, "
			"value, enabled, running, last_ts) VALUES (last_insert_rowid(), 1, 1, 0, "
			"%" PRIu64 ", %" PRIu64 ", %" PRIu64 ", %" PRIu64 ");",
			part->event, part->cpu, part->tid, part->value, part->enabled,
			part->running, elapsed_ns);
	return db_run(db, sql.chars, err);
}

static bool derive(sqlite3 **db, const struct event_list *events, const struct count_parts *parts,
		   uint64_t elapsed_ns, struct error *err)
{
	if (!*db && !((*db = db_open_scratch(err)) && describe(*db, events, err)))
		return false;
	return store_parts(*db, parts, elapsed_ns, err) && db_derive_facts(*db, err);
}

static bool has_missed_time(const struct count *count)
{
	return count->running < count->enabled && !isnan(count->estimate);
}

bool counts_scale(sqlite3 **db, const struct event_list *events, const struct count_parts *parts,
		  struct count *counts, struct error *err)
{
	bool is_needed = false;

	for (size_t i = 0; i < events->count; i++)
		is_needed |= has_missed_time(&counts[i]);
	if (!is_needed)
		return true;
	if (!derive(db, events, parts, 0, err))
		return false;

	AUTO_FINALIZE sqlite3_stmt *row =
		db_prepare(*db, "SELECT event_id, scaled_value FROM event_count", err);

	while (row && db_next_row(row)) {
		struct count *count = &counts[sqlite3_column_int(row, 0)];

		if (has_missed_time(count))
			count->estimate = sqlite3_column_type(row, 1) == SQLITE_NULL
						  ? NAN
						  : sqlite3_column_double(row, 1);
	}
	return row && db_ended_well(row, err);
}

/* Each mean is scaled already, so it stands as one counter that ran all the time. */
static void add_means(struct count_parts *parts, const struct event_list *events,
		      const struct count_results *results)
{
	const int32_t cpu = results->is_cpu_wide ? 0 : -1, tid = results->is_cpu_wide ? -1 : 1;

	for (uint32_t i = 0; i < events->count; i++) {
		const double mean =
			count_statistics(results->runs.items, results->runs.count, i).mean;

		if (!isnan(mean))
			vec_push(parts, { i, cpu, tid, llround(mean), 1, 1 });
	}
}

bool counts_derive(sqlite3 **db, const struct event_list *events,
		   const struct count_results *results, struct count_metric *metrics,
		   struct arena *texts, struct error *err)
{
	const double elapsed_ns =
		count_statistics(results->runs.items, results->runs.count, COUNT_ELAPSED).mean;
	struct count_parts parts = { 0 };

	add_means(&parts, events, results);

	const bool is_derived = derive(db, events, &parts, llround(elapsed_ns), err);
	AUTO_FINALIZE sqlite3_stmt *row =
		is_derived
			? db_prepare(*db, "SELECT event_id, name, title, unit, value FROM metric",
				     err)
			: NULL;

	vec_free(&parts);
	while (row && db_next_row(row))
		metrics[sqlite3_column_int(row, 0)] = (struct count_metric){
			arena_strdup(texts, db_column_text(row, 1)),
			arena_strdup(texts, db_column_text(row, 2)),
			arena_strdup(texts, db_column_text(row, 3)),
			sqlite3_column_double(row, 4),
		};
	return row && db_ended_well(row, err);
}
