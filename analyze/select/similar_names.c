#include "analyze/select/similar_names.h"

#include "base/vec.h"
#include "formats/db/statement.h"

enum {
	MOST_SUGGESTIONS = 5,
	CHARACTERS_PER_EDIT = 3,
	MOST_EDITS = 4,
	SHORTEST_PART = 3,
};

struct candidate {
	char *name;
	size_t distance, position;
};

/* SIZE_MAX if it is not near. A name that holds the word counts as two edits away. */
static size_t distance_between(const char *word, const char *name)
{
	const size_t length = strlen(word), name_length = strlen(name);
	const size_t allowed = MIN(1 + length / CHARACTERS_PER_EDIT, (size_t)MOST_EDITS);

	if (name_length <= length + allowed && length <= name_length + allowed) {
		const size_t edits = text_distance(word, name);

		if (edits <= allowed && edits < MAX(length, name_length))
			return edits;
	}
	return length >= SHORTEST_PART && strcasestr(name, word) ? 2 : SIZE_MAX;
}

static int compare_candidates(const void *left, const void *right)
{
	const struct candidate *a = left, *b = right;

	return a->distance != b->distance ? COMPARE(a->distance, b->distance)
					  : COMPARE(a->position, b->position);
}

void near_names_add(struct text *message, sqlite3 *db, const char *names_sql, const char *word)
{
	struct error ignored; /* the message does without */
	AUTO_FINALIZE sqlite3_stmt *names = db_prepare(db, names_sql, &ignored);
	VEC(struct candidate) near = { 0 };

	while (names && db_next_row(names)) {
		const char *name = db_column_text(names, 0);
		const size_t distance = distance_between(word, name);

		if (distance != SIZE_MAX)
			vec_push(&near, { xstrdup(name), distance, near.count });
	}
	vec_sort(&near, compare_candidates);
	const size_t shown = MIN(near.count, (size_t)MOST_SUGGESTIONS);

	for (size_t i = 0; i < shown; i++) {
		const bool is_last = i + 1 == shown;

		text_add(message, i == 0 ? "; did you mean " : is_last ? " or " : ", ");
		text_printf(message, "'%s'%s", near.items[i].name, is_last ? "?" : "");
	}
	vec_each(candidate, &near)
		free(candidate->name);
	vec_free(&near);
}
