#include "analyze/select/function_match.h"

#include "analyze/select/short_name.h"
#include "analyze/select/similar_names.h"
#include "base/embed.h"
#include "formats/db/statement.h"

EMBED(function_match_sql, "analyze/select/function_match.sql");

enum {
	MOST_NAMES_LISTED = 5,
};

enum match_column {
	MATCH_NAME,
	MATCH_DSO,
	MATCH_ONLY_LINKAGE_NAME,
	MATCH_LOCAL_TO,
	MATCH_IS_BY_PLACE,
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

static void bind_word(sqlite3_stmt *rows, const char *word, const char *dso)
{
	AUTO(text_free) struct text pattern = { 0 };

	for (const char *at = word; *at; at++)
		text_printf(&pattern, strchr("*?[", *at) ? "[%c]" : "%c", *at);
	sqlite3_bind_text(rows, 1, word, -1, SQLITE_STATIC);
	sqlite3_bind_text(rows, 2, dso, -1, SQLITE_STATIC);
	sqlite3_bind_text(rows, 3, text_chars(&pattern), -1, SQLITE_TRANSIENT);
}

bool function_match_find(struct function_match *match, struct selection *selection,
			 const char *word, const char *dso, struct error *err)
{
	db_define_short_name(selection->db);
	AUTO_FINALIZE sqlite3_stmt *rows = selection_prepare(selection, function_match_sql, err);
	AUTO(text_free) struct text names = { 0 };
	AUTO_FREE char *last_dso = NULL;
	AUTO_FREE char *linkage_name = NULL;
	size_t name_count = 0, linkage_count = 0;
	bool is_by_place = false;

	if (!rows)
		return false;
	bind_word(rows, word, dso);
	while (db_next_row(rows)) {
		is_by_place = sqlite3_column_int(rows, MATCH_IS_BY_PLACE);
		linkage_count +=
			is_new_value(&linkage_name, db_column_text(rows, MATCH_ONLY_LINKAGE_NAME));
		match->place_count +=
			is_new_value(&match->place, db_column_text(rows, MATCH_LOCAL_TO));
		if (is_new_value(&match->name, db_column_text(rows, MATCH_NAME)) &&
		    name_count++ < MOST_NAMES_LISTED)
			sql_list_add_text(&names, match->name);
		if (is_new_value(&last_dso, db_column_text(rows, MATCH_DSO)) &&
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
	if (is_by_place && match->place_count > 1)
		return fail(err,
			    "'%s' could be in any of %zu files, such as %s; give more of the path",
			    word, match->place_count, match->place);
	parameters_set_text(&selection->parameters, ":function", match->name);
	parameters_set_text(&selection->parameters, ":linkage_name",
			    linkage_count == 1 && *linkage_name ? linkage_name : NULL);
	parameters_set_text(&selection->parameters, ":local_to", is_by_place ? match->place : NULL);
	parameters_set_text(&selection->parameters, ":dso", dso);
	return true;
}

void function_match_free(struct function_match *match)
{
	free(match->name);
	free(match->place);
	text_free(&match->dsos);
}
