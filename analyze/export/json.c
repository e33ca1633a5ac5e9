#include "analyze/export/json.h"

#include "formats/db/statement.h"

#include <math.h>
#include <string.h>

void json_separate(struct text *json)
{
	if (json->length && !strchr("[{:", json->chars[json->length - 1]))
		text_add_char(json, ',');
}

void json_add_string(struct text *json, const char *string)
{
	AUTO(text_free) struct text printable = { 0 };

	text_add_printable(&printable, string, strlen(string));
	json_separate(json);
	text_add_char(json, '"');
	for (const char *at = text_chars(&printable); *at; at++) {
		if (strchr("\"\\<", *at))
			text_printf(json, "\\u%04x", *at);
		else
			text_add_char(json, *at);
	}
	text_add_char(json, '"');
}

void json_add_key(struct text *json, const char *key)
{
	json_add_string(json, key);
	text_add_char(json, ':');
}

static void add_value(struct text *json, sqlite3_stmt *row, int column)
{
	const int type = sqlite3_column_type(row, column);

	if (type == SQLITE_TEXT)
		json_add_string(json, db_column_text(row, column));
	else if (type == SQLITE_INTEGER ||
		 (type == SQLITE_FLOAT && isfinite(sqlite3_column_double(row, column))))
		text_add(json, db_column_text(row, column));
	else
		text_add(json, "null");
}

bool json_add_rows(struct text *json, const char *key, sqlite3 *db, const char *sql,
		   struct error *err)
{
	AUTO_FINALIZE sqlite3_stmt *rows = db_prepare(db, sql, err);

	if (!rows)
		return false;
	json_add_key(json, key);
	text_add_char(json, '[');
	while (db_next_row(rows)) {
		json_separate(json);
		text_add_char(json, '{');
		for (int i = 0; i < sqlite3_column_count(rows); i++) {
			json_add_key(json, sqlite3_column_name(rows, i));
			add_value(json, rows, i);
		}
		text_add_char(json, '}');
	}
	text_add_char(json, ']');
	return db_ended_well(rows, err);
}
