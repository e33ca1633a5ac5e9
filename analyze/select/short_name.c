#include "analyze/select/short_name.h"

#include "base/alloc.h"

#include <ctype.h>
#include <stdbool.h>
#include <string.h>

enum {
	DEEPEST_KEPT = 3,
	SHORTEST_COLLAPSED = 8, /* "<int>" and "<init>" say more than they cost */
};

static bool starts_with(const char *text, const char *start)
{
	return strncmp(text, start, strlen(start)) == 0;
}

static bool is_in_word(char c)
{
	return isalnum((unsigned char)c) || c == '_' || c & 0x80;
}

/* One byte, or all of something whose brackets pair with nothing. */
static size_t token_length(const char *at)
{
	static const char keyword[] = "operator";

	if (starts_with(at, keyword))
		return strlen(keyword) + strspn(at + strlen(keyword), "<>=-");
	if (starts_with(at, " < "))
		return strlen(" < ");
	return starts_with(at, "->") ? strlen("->") : 1;
}

/* Past the bracket that closes the one at `open`, or NULL. */
static const char *group_end(const char *open)
{
	size_t angles = 0, rounds = 0;

	for (const char *at = open; *at; at += token_length(at)) {
		rounds += (size_t)((*at == '(') - (*at == ')'));
		/* In parentheses, they may be comparisons. */
		if (!rounds)
			angles += (size_t)((*at == '<') - (*at == '>'));
		if (!angles && !rounds)
			return at + 1;
	}
	return NULL;
}

/* Unlike "(anonymous namespace)", Go's "(*T)", and Rust's "<T as Trait>" and "<impl T>". */
static bool opens_arguments(const char *name, const char *at)
{
	if (at == name || (*at != '<' && *at != '('))
		return false;
	if (at[-1] == ':')
		return *at == '<' && !starts_with(at, "<impl ");
	if (at[-1] == ' ')
		return *at == '<' && at - name > 1 && at[-2] == '<'; /* "operator<< <T>" */
	return is_in_word(at[-1]) || strchr(">)]=", at[-1]);
}

static void add_collapsed(struct text *text, const char *name, size_t kept_depth)
{
	const char *ends[DEEPEST_KEPT];
	size_t depth = 0;

	for (const char *at = name; *at;) {
		while (depth && at >= ends[depth - 1])
			depth--;
		const bool is_open = opens_arguments(name, at);
		const char *end = is_open ? group_end(at) : NULL;

		if (is_open && !end) {
			text_add(text, at);
			return;
		}
		if (end && depth == kept_depth && end - at >= SHORTEST_COLLAPSED) {
			text_printf(text, "%c…%c", *at, end[-1]);
			at = end;
			continue;
		}
		if (end && depth < kept_depth)
			ends[depth++] = end;
		text_add_bytes(text, at, token_length(at));
		at += token_length(at);
	}
}

/* Rust's "<a::Type as b::Trait>::f" becomes "<Type as Trait>::f". */
static void add_without_modules(struct text *text, const char *name)
{
	const char *open = name[0] == '<' ? name : strstr(name, "<impl ");
	const char *end = open ? group_end(open) : NULL;
	size_t word_start = text->length;

	for (const char *at = name; *at; at++) {
		if (end && at > open && at < end && starts_with(at, "::") &&
		    text->length > word_start) {
			text->length = word_start;
			at++;
			continue;
		}
		text_add_char(text, *at);
		if (!is_in_word(*at))
			word_start = text->length;
	}
}

static bool fits(const char *name, size_t width)
{
	size_t letters = 0;

	for (; *name; name++)
		letters += (*name & 0xc0) != 0x80;
	return letters <= width;
}

void text_add_short_name(struct text *text, const char *name, size_t width)
{
	AUTO(text_free) struct text shorter = { 0 };

	text_add(&shorter, name);
	for (size_t depth = DEEPEST_KEPT + 1; depth-- && !fits(text_chars(&shorter), width);) {
		text_clear(&shorter);
		add_collapsed(&shorter, name, depth);
	}
	if (fits(text_chars(&shorter), width))
		text_add(text, text_chars(&shorter));
	else
		add_without_modules(text, text_chars(&shorter));
}

const char *short_place(const char *path)
{
	const char *last = strrchr(path, '/');
	const char *before = last ? memrchr(path, '/', (size_t)(last - path)) : NULL;

	return before ? before + 1 : path;
}

static void call_short_name(sqlite3_context *call, int count, sqlite3_value **values)
{
	const char *name = count ? (const char *)sqlite3_value_text(values[0]) : NULL;
	AUTO(text_free) struct text text = { 0 };

	if (!name)
		return;
	text_add_short_name(&text, name,
			    count > 1 ? (size_t)sqlite3_value_int(values[1]) : READABLE_NAME_WIDTH);
	sqlite3_result_text(call, text_chars(&text), -1, SQLITE_TRANSIENT);
}

void db_define_short_name(sqlite3 *db)
{
	sqlite3_create_function(db, "short_name", -1, SQLITE_UTF8 | SQLITE_DETERMINISTIC, NULL,
				call_short_name, NULL, NULL);
}
