#include "analyze/export/fleet/lines.h"

#include "analyze/export/csv.h"
#include "formats/db/statement.h"

void fleet_lines_add_heading(const struct fleet_lines *lines, struct text *out)
{
	text_add(out, "uid");
	vec_each(column, &lines->table->columns)
		text_printf(out, ",%s", column->name);
}

static void add_field(const struct fleet_lines *lines, const struct fleet_column *column,
		      sqlite3_stmt *row, struct text *out)
{
	sqlite3_value *value =
		sqlite3_column_value(row, 1 + (int)(column - lines->table->columns.items));

	text_add_char(out, ',');
	if (column->refers_to && sqlite3_value_type(value) == SQLITE_INTEGER) {
		const int64_t first =
			lines->origin.first_ids[column->refers_to - lines->origin.tables->items];

		text_add_integer(
			out, (int64_t)((uint64_t)sqlite3_value_int64(value) - (uint64_t)first + 1));
	} else {
		csv_add_exact_value(out, value);
	}
}

/* Gives the first of the fields of the row's frame, or NULL. */
static const char *find_frame(struct fleet_lines *lines, sqlite3_stmt *row, struct error *err)
{
	const int frame_at = 1 + (int)lines->table->columns.count;
	const struct key key = KEY(sqlite3_column_int64(row, frame_at), 0);
	uint32_t number = table_get(&lines->frame_by_id, key);

	if (!number) {
		vec_push(&lines->frame_starts, lines->fields.length);
		number = (uint32_t)lines->frame_starts.count;
		table_put(&lines->frame_by_id, key, number);
		sqlite3_bind_int64(lines->frame_row, 1, sqlite3_column_int64(row, frame_at + 1));
		(void)db_next_row(lines->frame_row);
		vec_each(column, &lines->table->columns)
			if (column->is_of_frame) {
				add_field(lines, column, lines->frame_row, &lines->fields);
				text_add_char(&lines->fields, '\0');
			}
		if (!db_ended_well(lines->frame_row, err))
			return NULL;
	}
	return lines->fields.chars + lines->frame_starts.items[number - 1];
}

bool fleet_lines_add_row(struct fleet_lines *lines, sqlite3_stmt *row, struct text *out,
			 struct error *err)
{
	const char *field = lines->frame_row ? find_frame(lines, row, err) : "";

	if (!field)
		return false;
	text_add(out, lines->origin.uid);
	vec_each(column, &lines->table->columns) {
		if (column->is_of_frame) {
			text_add(out, field);
			field += strlen(field) + 1;
		} else {
			add_field(lines, column, row, out);
		}
	}
	return true;
}

void fleet_lines_free(struct fleet_lines *lines)
{
	text_free(&lines->fields);
	vec_free(&lines->frame_starts);
	table_free(&lines->frame_by_id);
}
