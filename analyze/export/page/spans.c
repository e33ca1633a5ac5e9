#include "analyze/export/page/spans.h"

#include "analyze/export/json.h"
#include "analyze/export/page/series.h"
#include "base/embed.h"
#include "formats/db/statement.h"

EMBED(page_spans_sql, "analyze/reports/waits/spans.sql");
EMBED(page_histogram_sql, "analyze/reports/waits/spans_histogram.sql");
EMBED(page_held_spans_sql, "analyze/export/page/sql/held_spans.sql");

enum {
	MOST_SPANS = 100000, /* about 2 MB */
};

enum span_column {
	SPAN_KEY,
	SPAN_OUTCOME,
	SPAN_THREAD_ID,
	SPAN_TIME, /* from here on they are packed as they are */
};

static bool add_rows(struct text *json, const char *key, struct selection *selection,
		     const char *sql, struct error *err)
{
	AUTO_FINALIZE sqlite3_stmt *rows = selection_prepare(selection, sql, err);

	json_add_key(json, key);
	return rows && json_add_rows(json, rows, err);
}

/* Adds the word to the open array if it is new, and gives its position there. */
static uint32_t intern_word(struct text *json, struct table *words, const char *word)
{
	const struct key key = key_of_text(word, 0);

	if (!table_get(words, key)) {
		json_add_string(json, word);
		table_put(words, key, (uint32_t)words->count + 1);
	}
	return table_get(words, key) - 1;
}

static bool add_held(struct text *json, struct page_names *names, struct selection *selection,
		     struct error *err)
{
	AUTO_FINALIZE sqlite3_stmt *rows = selection_prepare(selection, page_held_spans_sql, err);
	AUTO(table_free) struct table words = { 0 };
	AUTO(text_free) struct text letters = { 0 };

	text_add(json, ",\"span_words\":[");
	while (rows && db_next_row(rows)) {
		pack_number(&letters, intern_word(json, &words, db_column_text(rows, SPAN_KEY)));
		pack_number(&letters,
			    intern_word(json, &words, db_column_text(rows, SPAN_OUTCOME)));
		pack_number(&letters,
			    names_thread(names, sqlite3_column_int64(rows, SPAN_THREAD_ID)));
		for (int i = SPAN_TIME; i < sqlite3_column_count(rows); i++)
			pack_number(&letters, (uint64_t)MAX(sqlite3_column_int64(rows, i), 0));
	}
	text_printf(json, "],\"held_spans\":\"%s\"", text_chars(&letters));
	return rows && db_ended_well(rows, err);
}

bool page_add_spans(struct text *json, struct page_names *names, struct selection *selection,
		    struct error *err)
{
	if (!add_rows(json, "spans", selection, page_spans_sql, err) ||
	    !add_rows(json, "span_buckets", selection, page_histogram_sql, err))
		return false;
	sqlite3_stmt *count = selection_prepare(
		selection, "SELECT total(calls + unmatched) FROM selected_span_total", err);
	const bool has_all =
		count && db_next_row(count) && sqlite3_column_int64(count, 0) <= MOST_SPANS;
	const bool is_counted = count && db_ended_well(count, err);

	sqlite3_finalize(count);
	parameters_set_integer(&selection->parameters, ":has_all_spans", has_all);
	text_printf(json, ",\"has_all_spans\":%s", has_all ? "true" : "false");
	return is_counted && add_held(json, names, selection, err);
}
