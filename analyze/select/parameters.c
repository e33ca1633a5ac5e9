#include "analyze/select/parameters.h"

#include "formats/db/statement.h"

#include <inttypes.h>

void parameters_set_integer(struct parameters *parameters, const char *name, int64_t value)
{
	vec_push(&parameters->list, { name, SQLITE_INTEGER, .integer = value });
}

void parameters_set_real(struct parameters *parameters, const char *name, double value)
{
	vec_push(&parameters->list, { name, SQLITE_FLOAT, .real = value });
}

void parameters_set_text(struct parameters *parameters, const char *name, const char *value)
{
	vec_push(&parameters->list, { name, SQLITE_TEXT, .text = value ? xstrdup(value) : NULL });
}

void parameters_free(struct parameters *parameters)
{
	vec_each(parameter, &parameters->list)
		free(parameter->text);
	vec_free(&parameters->list);
}

sqlite3_stmt *parameters_prepare(const struct parameters *parameters, sqlite3 *db, const char *sql,
				 struct error *err)
{
	sqlite3_stmt *statement = db_prepare(db, sql, err);

	vec_each(parameter, &parameters->list) {
		const int place = sqlite3_bind_parameter_index(statement, parameter->name);

		if (!place)
			continue;
		if (parameter->type == SQLITE_INTEGER)
			sqlite3_bind_int64(statement, place, parameter->integer);
		else if (parameter->type == SQLITE_FLOAT)
			sqlite3_bind_double(statement, place, parameter->real);
		else
			sqlite3_bind_text(statement, place, parameter->text, -1, SQLITE_TRANSIENT);
	}
	return statement;
}

void sql_add_statement(struct text *sql, sqlite3_stmt *statement)
{
	char *expanded = sqlite3_expanded_sql(statement);

	if (!expanded)
		alloc_exhausted();
	const size_t length = strlen(expanded);

	text_add_bytes(sql, expanded, length - (expanded[length - 1] == '\n'));
	sqlite3_free(expanded);
}

void text_add_item(struct text *list, const char *item)
{
	text_printf(list, "%s%s", list->length ? ", " : "", item);
}

void sql_list_add(struct text *list, int64_t number)
{
	text_printf(list, "%s%" PRId64, list->length ? ", " : "", number);
}

/* Controls are spelled as in the database, which also keeps the literal on one line. */
void sql_list_add_text(struct text *list, const char *text)
{
	AUTO(text_free) struct text printable = { 0 };

	text_add_printable(&printable, text, strlen(text));
	AUTO_FREE char *quoted = db_format("%Q", text_chars(&printable));

	text_add_item(list, quoted);
}
