/* What --show-sql prints: a script for the sqlite3 shell. */
#pragma once

#include "base/text.h"
#include "cli/output/rows.h"

/* A literal, in hex if the text would be unsafe on a terminal. */
void script_add_text(struct text *script, const char *text);
/* Statements that insert the query's rows into the table. */
bool script_add_rows(struct text *script, const char *table, sqlite3_stmt *rows, struct error *err);

/* Whether pconv sees views that the file lacks, as it does in one of an older release. */
bool script_needs_stand_ins(sqlite3 *db);
/* Puts before the script what makes those of them that it or the query reads. */
bool script_add_stand_ins(struct text *script, sqlite3_stmt *query, struct error *err);

/* Prints the script, and then the query with its LIMIT and a semicolon. */
void script_print(struct text *script, sqlite3_stmt *query, const struct row_options *rows);
