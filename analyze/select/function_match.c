#include "analyze/select/function_match.h"

#include "analyze/select/similar_names.h"
#include "base/embed.h"
#include "formats/db/statement.h"

EMBED(function_match_sql, "analyze/select/function_match.sql");

enum {
	MOST_NAMES_LISTED = 5,
};

static bool refuse_unknown(const struct selection *selection, const char *word, const char *dso,
			   struct error *err)
{
	AUTO_FREE char *names = db_format(
		"SELECT function FROM function_profile WHERE recording_id IN (%s) "
		"AND dso = coalesce(%Q, dso) GROUP BY function ORDER BY max(total) DESC, function",
		selection->recording_ids.chars, dso);
	AUTO(text_free) struct text hint = { 0 };

	near_names_add(&hint, selection->db, names, word);
	return fail(err, "no sample is in a function '%s'%s%s%s", word, dso ? " of " : "",
		    dso ? dso : "", hint.length ? hint.chars : "; 'pconv top' lists them");
}

/* Whether the text differs from `*last`, which it then replaces. */
static bool is_new_value(char **last, const char *text)
{
	if (*last && strcmp(*last, text) == 0)
		return false;
	free(*last);
	*last = xstrdup(text);
	return true;
}

bool function_match_find(struct function_match *match, struct selection *selection,
			 const char *word, const char *dso, struct error *err)
{
	AUTO_FINALIZE sqlite3_stmt *rows = selection_prepare(selection, function_match_sql, err);
	AUTO(text_free) struct text names = { 0 };
	AUTO_FREE char *last_dso = NULL;
	size_t name_count = 0;
	bool is_by_linkage = false;

	if (!rows)
		return false;
	sqlite3_bind_text(rows, 1, word, -1, SQLITE_STATIC);
	sqlite3_bind_text(rows, 2, dso, -1, SQLITE_STATIC);
	while (db_next_row(rows)) {
		is_by_linkage = sqlite3_column_int(rows, 0);
		if (is_new_value(&match->name, db_column_text(rows, 1)) &&
		    name_count++ < MOST_NAMES_LISTED)
			sql_list_add_text(&names, match->name);
		if (is_new_value(&last_dso, db_column_text(rows, 2)) &&
		    match->dso_count++ < MOST_NAMES_LISTED)
			text_add_item(&match->dsos, last_dso);
	}
	if (!db_ended_well(rows, err))
		return false;
	if (name_count > 1)
		return fail(err, "'%s' could be any of %zu functions, such as %s; name one of them",
			    word, name_count, names.chars);
	if (!name_count)
		return refuse_unknown(selection, word, dso, err);
	parameters_set_text(&selection->parameters, ":function", match->name);
	parameters_set_text(&selection->parameters, ":linkage_name", is_by_linkage ? word : NULL);
	parameters_set_text(&selection->parameters, ":dso", dso);
	return true;
}

void function_match_free(struct function_match *match)
{
	free(match->name);
	text_free(&match->dsos);
}
