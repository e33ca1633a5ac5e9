#include "formats/db/facts.h"

#include "base/text.h"
#include "formats/db/schema.h"
#include "formats/db/statement.h"

bool db_derive_facts(sqlite3 *db, struct error *err)
{
	AUTO(text_free) struct text script = { 0 };

	vec_each(rule, &schema_get()->statements)
		if (rule->kind == SCHEMA_ROW_RULE)
			text_printf(&script, "DELETE FROM %s;", rule->name);
	vec_each(rule, &schema_get()->statements)
		if (rule->kind == SCHEMA_ROW_RULE || rule->kind == SCHEMA_COLUMN_RULE)
			text_printf(&script, "%s;", rule->sql);
	return db_run(db, text_chars(&script), err);
}

bool db_renew_findings(sqlite3 *db, struct db_checks checks, struct error *err)
{
	AUTO_FINALIZE sqlite3_stmt *insert =
		db_prepare(db,
			   "INSERT INTO _finding (recording_id, event_id, cpu, start_ts, end_ts, "
			   "check_id, severity, message, spoils, cause, advice) "
			   "VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
			   err);

	return insert && db_run(db, "DELETE FROM _finding", err) &&
	       checks.store_findings(db, insert, err);
}

int64_t db_fingerprint(struct db_checks checks)
{
	return (int64_t)((uint64_t)schema_get()->fingerprint << 32 | checks.fingerprint);
}

static bool add_column_names(struct text *names, sqlite3 *model, const char *table,
			     struct error *err)
{
	AUTO_FINALIZE sqlite3_stmt *all = db_prepare_columns(model, table, err);

	for (int i = 0; i < sqlite3_column_count(all); i++)
		text_printf(names, " %s.%s", table, sqlite3_column_name(all, i));
	return all != NULL;
}

bool db_store_layout(sqlite3 *db, sqlite3 *model, struct db_checks checks, struct error *err)
{
	AUTO(text_free) struct text names = { 0 };

	vec_each(object, &schema_get()->statements) {
		if (object->kind == SCHEMA_TABLE || object->kind == SCHEMA_VIEW)
			text_printf(&names, " %s", object->name);
		if (object->kind == SCHEMA_TABLE &&
		    !add_column_names(&names, model, object->name, err))
			return false;
	}
	AUTO_FREE char *sql = db_format("DELETE FROM _layout; INSERT INTO _layout (fingerprint, "
					"names) VALUES (%lld, '%q ')",
					(long long)db_fingerprint(checks), names.chars);

	return db_run(db, sql, err);
}

bool db_complete_facts(sqlite3 *db, struct db_checks checks, struct error *err)
{
	return db_derive_facts(db, err) && db_renew_findings(db, checks, err) &&
	       db_store_layout(db, db, checks, err);
}

bool db_require_fact(sqlite3 *db, const char *fact, int64_t recording_id, struct error *err)
{
	AUTO_FREE char *sql = db_format(
		"SELECT path, message FROM absent_fact JOIN recording ON id = recording_id "
		"WHERE fact = %Q AND %lld IN (0, id)",
		fact, (long long)recording_id);
	AUTO_FINALIZE sqlite3_stmt *absent = db_prepare(db, sql, err);

	if (absent && db_next_row(absent))
		return fail(err, "%s: %s", db_column_text(absent, 0), db_column_text(absent, 1));
	return absent && db_ended_well(absent, err);
}
