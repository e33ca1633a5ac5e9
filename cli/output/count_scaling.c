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
			"config, pmu, sample_type, read_format, flags) "
			"VALUES (%d, 1, %Q, 0, 0, %u, %lld, %Q, 0, 0, 0);",
			(int)i, event->name, event->attr.type, (long long)event->attr.config,
			event->pmu);

		text_add(&sql, insert);
	}
	return db_run(db, sql.chars, err);
}

static bool store_parts(sqlite3 *db, const struct count_parts *parts, struct error *err)
{
	AUTO(text_free) struct text sql = { 0 };

	text_add(&sql, "DELETE FROM _stream; DELETE FROM _counter_summary;");
	vec_each(part, parts)
		text_printf(&sql,
			    "INSERT INTO _stream (event_id, cpu, target_tid) "
			    "VALUES (%" PRIu32 ", nullif(%" PRId32 ", -1), %" PRId32 ");"
			    "INSERT INTO _counter_summary (stream_id, source, readings, backwards, "
			    "value, enabled, running) VALUES (last_insert_rowid(), 1, 1, 0, "
			    "%" PRIu64 ", %" PRIu64 ", %" PRIu64 ");",
			    part->event, part->cpu, part->tid, part->value, part->enabled,
			    part->running);
	return db_run(db, sql.chars, err);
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
	if (!*db && !((*db = db_open_scratch(err)) && describe(*db, events, err)))
		return false;
	if (!store_parts(*db, parts, err) || !db_derive_facts(*db, err))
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
