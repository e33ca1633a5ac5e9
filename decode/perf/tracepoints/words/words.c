#include "decode/perf/tracepoints/words/words.h"

#include "decode/model/rows.h"
#include "decode/perf/tracepoints/words/expression.h"

#include <ctype.h>

enum {
	MOST_PHRASES = 32,
	MOST_FIELDS = 32,
	MOST_REMEMBERED = 1 << 16,
};

/* An argument of the print format that gives text. */
struct phrase {
	const char *key; /* NULL if it continues the one before */
	uint32_t node;
};

struct wording {
	struct expressions expressions;
	VEC(struct phrase) phrases;
	VEC(const char *) fields; /* those that the phrases read */
};

/* One % of a format string. */
struct conversion {
	const char *label; /* "state" in "state=%s" */
	size_t label_length;
	unsigned stars;	  /* arguments that come before its own */
	bool is_adjacent; /* to the one before */
};

static bool next_conversion(const char **at, const char *end, struct conversion *out)
{
	const char *from = *at, *percent = from;

	while ((percent = memchr(percent, '%', (size_t)(end - percent))) && percent[1] == '%')
		percent += 2;
	if (!percent)
		return false;
	*out = (struct conversion){ .label = percent - (percent > from && percent[-1] == '='),
				    .is_adjacent = percent == from };
	for (; out->label > from && (isalnum((uint8_t)out->label[-1]) || out->label[-1] == '_');
	     out->label--)
		out->label_length++;
	for (*at = percent + 1; *at < end && strchr("-+ #0123456789.*hlLzt", **at); ++*at)
		out->stars += **at == '*';
	*at += *at < end;
	return true;
}

static size_t index_of_field(const struct wording *wording, const char *name)
{
	size_t i = 0;

	while (i < wording->fields.count && strcmp(wording->fields.items[i], name) != 0)
		i++;
	return i;
}

/* Numbers the fields of the nodes from `first` on. Returns the first one's name, or NULL. */
static const char *list_fields(struct wording *wording, size_t first)
{
	const char *name = NULL;

	for (size_t i = first; i < wording->expressions.nodes.count; i++) {
		struct node *node = &wording->expressions.nodes.items[i];

		if (node->operation != OP_FIELD)
			continue;
		node->number = (int64_t)index_of_field(wording, node->text);
		if (node->number == MOST_FIELDS)
			return NULL;
		if ((size_t)node->number == wording->fields.count)
			vec_push(&wording->fields, node->text);
		name = name ?: node->text;
	}
	return name;
}

static bool has_key(const struct wording *wording, const char *key)
{
	vec_each(phrase, &wording->phrases)
		if (phrase->key && strcmp(phrase->key, key) == 0)
			return true;
	return false;
}

/* A phrase takes its field's name, or if another has that, its label in the format. */
static bool add_phrase(struct wording *wording, const char *argument,
		       const struct conversion *conversion, bool follows_phrase)
{
	struct expressions *all = &wording->expressions;
	const size_t first = all->nodes.count;

	if (!expression_parse(all, argument) || !all->nodes.items[all->nodes.count - 1].gives_text)
		return false;
	const char *key = list_fields(wording, first);

	if (!key)
		return false;
	if (has_key(wording, key) && follows_phrase && conversion->is_adjacent)
		key = NULL;
	else if (has_key(wording, key))
		key = arena_strndup(&all->text, conversion->label, conversion->label_length);
	if (key && (!*key || has_key(wording, key)))
		return false;
	vec_push(&wording->phrases, { key, (uint32_t)all->nodes.count - 1 });
	return true;
}

static void add_phrases(struct wording *wording, const char *at)
{
	const char *end = skip_string(at), *comma = skip_argument(at);
	struct conversion conversion;
	bool is_phrase = false;

	while (wording->phrases.count < MOST_PHRASES && next_conversion(&at, end, &conversion)) {
		const size_t nodes = wording->expressions.nodes.count;

		for (; conversion.stars && *comma == ','; conversion.stars--)
			comma = skip_argument(comma + 1);
		if (*comma != ',')
			return;
		is_phrase = add_phrase(wording, comma + 1, &conversion, is_phrase);
		if (!is_phrase)
			wording->expressions.nodes.count = nodes;
		comma = skip_argument(comma + 1);
	}
}

struct wording *wording_parse(const char *format, size_t size)
{
	AUTO_FREE char *text = xstrndup(format, size);
	const char *line = strstr(text, "\nprint fmt: \"");
	struct wording *wording = xcalloc(1, sizeof(*wording));

	if (line)
		add_phrases(wording, strchr(line, '"'));
	if (wording->phrases.count)
		return wording;
	wording_free(wording);
	return NULL;
}

void wording_free(struct wording *wording)
{
	if (!wording)
		return;
	expressions_free(&wording->expressions);
	vec_free(&wording->phrases);
	vec_free(&wording->fields);
	free(wording);
}

/* Leaves `json` empty if no phrase has words. */
static void add_json(const struct wording *wording, const struct value *values, struct text *json)
{
	const struct phrase *phrases = wording->phrases.items;

	for (size_t i = 0; i < wording->phrases.count;) {
		AUTO(text_free) struct text text = { 0 };
		const char *key = phrases[i].key;

		do
			expression_add_text(&wording->expressions, values, phrases[i].node, &text);
		while (++i < wording->phrases.count && !phrases[i].key);
		if (!text.length)
			continue;
		text_add_char(json, json->length ? ',' : '{');
		text_add_escaped_json(json, key, strlen(key));
		text_add_char(json, ':');
		text_add_escaped_json(json, text.chars, text.length);
	}
	if (json->length)
		text_add_char(json, '}');
}

static uint32_t put_in_words(struct words *words, const struct wording *wording,
			     const int64_t *fields, uint64_t known)
{
	const struct expressions *all = &wording->expressions;
	AUTO_FREE struct value *values = xcalloc(all->nodes.count, sizeof(*values));
	AUTO(text_free) struct text json = { 0 };

	vec_each(node, &all->nodes)
		if (node->operation == OP_FIELD && known >> node->number & 1)
			values[node - all->nodes.items] =
				(struct value){ true, fields[node->number] };
	expressions_evaluate(all, values);
	add_json(wording, values, &json);
	if (!json.length)
		return 0;
	const struct key key = key_of_text(json.chars, 0);

	if (!table_get(&words->by_text, key)) {
		vec_push(&words->list, arena_strdup(&words->text, json.chars));
		table_put(&words->by_text, key, (uint32_t)words->list.count);
	}
	return table_get(&words->by_text, key);
}

uint32_t words_intern(struct words *words, const struct tracepoint *tracepoint, const uint8_t *raw,
		      size_t size)
{
	const struct wording *wording = tracepoint->wording;
	const size_t count = wording->fields.count;
	int64_t fields[MOST_FIELDS + 1];
	uint64_t known = 0;

	for (size_t i = 0; i < count; i++) {
		fields[i] = 0;
		if (tracepoint_number(tracepoint, wording->fields.items[i], raw, size, &fields[i]))
			known |= BIT(i);
	}
	fields[count] = (int64_t)known;

	const struct key key =
		key_of_bytes(fields, (count + 1) * sizeof(*fields), (uintptr_t)wording);
	uint32_t answer = table_get(&words->by_values, key);

	if (UNLIKELY(!answer)) {
		if (words->by_values.count == MOST_REMEMBERED)
			table_free(&words->by_values);
		answer = 1 + put_in_words(words, wording, fields, known);
		table_put(&words->by_values, key, answer);
	}
	return answer - 1;
}

void words_store(const struct words *words, struct db_loader *loader)
{
	vec_each(json, &words->list)
		db_insert(loader, _words, .id = DB_INT(ID_OF(json, &words->list)),
			  .words = DB_TEXT(*json));
}

void words_free(struct words *words)
{
	vec_free(&words->list);
	table_free(&words->by_text);
	table_free(&words->by_values);
	arena_free(&words->text);
}
