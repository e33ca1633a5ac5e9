#include "analyze/checks/check.h"

#include "base/embed.h"
#include "formats/db/statement.h"

#include <zlib.h>

EMBED(check_guards_sql, "analyze/checks/common/guards.sql");

/* What every check's query gives. */
enum check_column {
	COLUMN_RECORDING_ID,
	COLUMN_SEVERITY,
	COLUMN_EVENT_ID,
	COLUMN_CPU,
	COLUMN_START_TS,
	COLUMN_END_TS,
	COLUMN_MESSAGE,
	COLUMN_SPOILS,
	COLUMN_CAUSE,
	COLUMN_ADVICE,
};

static struct maybe_integer integer_at(sqlite3_stmt *row, enum check_column column)
{
	const bool is_known = sqlite3_column_type(row, (int)column) != SQLITE_NULL;

	return (struct maybe_integer){ is_known, sqlite3_column_int64(row, (int)column) };
}

static char *text_at(sqlite3_stmt *row, enum check_column column)
{
	const char *text = db_column_text(row, (int)column);

	return *text ? xstrdup(text) : NULL;
}

static enum severity severity_of(sqlite3_stmt *row)
{
	const char *name = db_column_text(row, COLUMN_SEVERITY);
	enum severity severity = SEVERITY_INFO;

	while (severity < SEVERITY_ERROR && strcmp(name, severity_name(severity)) != 0)
		severity++;
	return severity;
}

static bool run_check(sqlite3 *db, const struct check *check, struct findings *findings,
		      struct error *err)
{
	AUTO_FINALIZE sqlite3_stmt *query = db_prepare(db, check->sql, err);

	while (query && db_next_row(query))
		vec_push(&findings->list,
			 { .check = check,
			   .severity = severity_of(query),
			   .recording_id = sqlite3_column_int64(query, COLUMN_RECORDING_ID),
			   .event_id = integer_at(query, COLUMN_EVENT_ID),
			   .cpu = integer_at(query, COLUMN_CPU),
			   .start_ts = integer_at(query, COLUMN_START_TS),
			   .end_ts = integer_at(query, COLUMN_END_TS),
			   .message = xstrdup(db_column_text(query, COLUMN_MESSAGE)),
			   .spoils = text_at(query, COLUMN_SPOILS),
			   .cause = text_at(query, COLUMN_CAUSE),
			   .advice = text_at(query, COLUMN_ADVICE) });
	return (query && db_ended_well(query, err)) || fail_in(err, "check %s", check->id);
}

static bool could_apply(const struct check *check, sqlite3_stmt *guards)
{
	for (int column = 0; column < sqlite3_column_count(guards); column++)
		if (strcmp(sqlite3_column_name(guards, column), check->id) == 0)
			return sqlite3_column_int64(guards, column) != 0;
	return true;
}

static int order_of(int64_t a, int64_t b)
{
	return (a > b) - (a < b);
}

static int worst_first(const void *left, const void *right)
{
	const struct finding *a = left, *b = right;
	const int orders[] = {
		order_of(b->severity, a->severity),
		order_of(a->recording_id, b->recording_id),
		order_of(a->check - all_checks, b->check - all_checks),
		order_of(a->event_id.value, b->event_id.value),
		order_of(a->cpu.value, b->cpu.value),
	};

	for (size_t i = 0; i < COUNT_OF(orders); i++)
		if (orders[i])
			return orders[i];
	return strcmp(a->message, b->message);
}

bool checks_run(sqlite3 *db, struct findings *findings, struct error *err)
{
	AUTO_FINALIZE sqlite3_stmt *guards = db_prepare(db, check_guards_sql, err);

	if (!guards)
		return false;
	if (!db_next_row(guards))
		return db_fail(db, err);
	for (const struct check *check = all_checks; check->id; check++)
		if (could_apply(check, guards) && !run_check(db, check, findings, err))
			return false;
	if (findings->list.count)
		qsort(findings->list.items, findings->list.count, sizeof(struct finding),
		      worst_first);
	return true;
}

void findings_free(struct findings *findings)
{
	vec_each(finding, &findings->list) {
		free(finding->message);
		free(finding->spoils);
		free(finding->cause);
		free(finding->advice);
	}
	vec_free(&findings->list);
}

static bool insert_finding(sqlite3_stmt *insert, const struct finding *finding, struct error *err)
{
	const struct maybe_integer numbers[] = { { true, finding->recording_id },
						 finding->event_id,
						 finding->cpu,
						 finding->start_ts,
						 finding->end_ts };
	const char *const texts[] = { finding->check->id, severity_name(finding->severity),
				      finding->message,	  finding->spoils,
				      finding->cause,	  finding->advice };
	int position = 0;

	sqlite3_clear_bindings(insert);
	for (size_t i = 0; i < COUNT_OF(numbers); i++) {
		position++;
		if (numbers[i].is_known)
			sqlite3_bind_int64(insert, position, numbers[i].value);
	}
	for (size_t i = 0; i < COUNT_OF(texts); i++)
		sqlite3_bind_text(insert, ++position, texts[i], -1, SQLITE_STATIC);
	return db_step_once(insert, err);
}

bool findings_insert(const struct findings *findings, sqlite3_stmt *insert, struct error *err)
{
	vec_each(finding, &findings->list)
		if (!insert_finding(insert, finding, err))
			return false;
	return true;
}

static int by_recording(const void *left, const void *right)
{
	const struct finding *a = left, *b = right;

	return order_of(a->recording_id, b->recording_id) ?: worst_first(a, b);
}

/* In the order that converting the recordings one by one would give. */
static bool store_findings(sqlite3 *db, sqlite3_stmt *insert, struct error *err)
{
	AUTO(findings_free) struct findings findings = { 0 };

	if (!checks_run(db, &findings, err))
		return false;
	if (findings.list.count)
		qsort(findings.list.items, findings.list.count, sizeof(struct finding),
		      by_recording);
	return findings_insert(&findings, insert, err);
}

static uint32_t hash_text(uint32_t hash, const char *text)
{
	return (uint32_t)crc32_z(hash, (const Bytef *)text, strlen(text));
}

struct db_checks checks_for_database(void)
{
	uint32_t fingerprint = hash_text(0, check_guards_sql);

	for (const struct check *check = all_checks; check->id; check++)
		fingerprint = hash_text(hash_text(fingerprint, check->id), check->sql);
	return (struct db_checks){ fingerprint, store_findings };
}
