#include "analyze/export/json.h"

#include "analyze/export/value.h"
#include "formats/db/statement.h"

#include <ctype.h>
#include <string.h>

void json_separate(struct text *json)
{
	if (json->length && !strchr("[{:", json->chars[json->length - 1]))
		text_add_char(json, ',');
}

static bool is_control(uint8_t byte)
{
	return iscntrl(byte);
}

static void add_quoted(struct text *json, const char *bytes, size_t size)
{
	AUTO(text_free) struct text valid = { 0 };
	size_t done = 0;

	value_add_printable_but(&valid, bytes, size, is_control);
	text_add_char(json, '"');
	for (size_t i = 0; i < valid.length; i++) {
		const uint8_t byte = (uint8_t)valid.chars[i];

		if (byte != '"' && byte != '\\' && !is_control(byte))
			continue;
		text_add_bytes(json, valid.chars + done, i - done);
		text_printf(json, is_control(byte) ? "\\u%04x" : "\\%c", byte);
		done = i + 1;
	}
	text_add(json, text_chars(&valid) + done);
	text_add_char(json, '"');
}

void json_add_string(struct text *json, const char *string)
{
	json_separate(json);
	add_quoted(json, string, strlen(string));
}

void json_add_key(struct text *json, const char *key)
{
	json_add_string(json, key);
	text_add_char(json, ':');
}

void json_add_value(struct text *json, sqlite3_value *value)
{
	json_separate(json);
	if (sqlite3_value_type(value) == SQLITE_NULL)
		text_add(json, "null");
	else
		value_add(json, value, add_quoted);
}

bool json_add_rows(struct text *json, sqlite3_stmt *rows, struct error *err)
{
	json_separate(json);
	text_add_char(json, '[');
	while (db_next_row(rows)) {
		json_separate(json);
		text_add_char(json, '{');
		for (int i = 0; i < sqlite3_column_count(rows); i++) {
			json_add_key(json, sqlite3_column_name(rows, i));
			json_add_value(json, sqlite3_column_value(rows, i));
		}
		text_add_char(json, '}');
	}
	text_add_char(json, ']');
	return db_ended_well(rows, err);
}
