#include "analyze/sql/regexp.h"

#include "base/alloc.h"
#include "base/text.h"

#include <ctype.h>
#include <locale.h>
#include <regex.h>
#include <string.h>

enum {
	PROBLEM_SIZE = 80,
};

struct regexp {
	regex_t compiled;
	locale_t utf8; /* so that "." is a character, whatever the user's locale */
};

/* What \x41, \u00e9 or \n stands for, or 0. `*at` is past the backslash, and moves on. */
static wchar_t take_character(const char **at)
{
	static const char letters[] = "afnrtv", controls[] = "\a\f\n\r\t\v";
	const size_t digits = **at == 'x' ? 2 : **at == 'u' ? 4 : 0;
	const char *letter = **at ? strchr(letters, **at) : NULL;

	if (digits && strspn(*at + 1, "0123456789abcdefABCDEF") >= digits) {
		AUTO_FREE char *hex = xstrndup(*at + 1, digits);

		*at += 1 + digits;
		return (wchar_t)strtol(hex, NULL, 16);
	}
	if (!letter && !ispunct((unsigned char)**at))
		return 0;
	(*at)++;
	return letter ? controls[letter - letters] : (*at)[-1];
}

static bool add_escape(struct text *posix, const char **at, bool is_in_set)
{
	static const char letters[] = "dDwWsSb";
	static const char *const classes[] = { "[0-9]", "[^0-9]", "[A-Za-z0-9_]", "[^A-Za-z0-9_]",
					       "\\s",	"\\S",	  "\\b" };
	const char *letter = **at && !is_in_set ? strchr(letters, **at) : NULL;

	if (letter) {
		text_add(posix, classes[letter - letters]);
		(*at)++;
		return true;
	}
	const wchar_t character = take_character(at);

	/* POSIX has no backslash within a set, but [.c.] is always just c. */
	if (character > 0 && character < 0x80)
		text_printf(posix, is_in_set ? "[.%c.]" : "[[.%c.]]", (char)character);
	else if (character)
		text_printf(posix, "%lc", (unsigned)character);
	return character;
}

/* SQLite's patterns are POSIX's extended ones, but for what follows a backslash. */
static bool translate(struct text *posix, const char *pattern, struct error *err)
{
	bool is_in_set = false;

	for (const char *at = pattern; *at;) {
		const char c = *at++;

		if (c == '\\' && !add_escape(posix, &at, is_in_set))
			return fail(err, "unknown escape \\%.1s%s", at, is_in_set ? " in []" : "");
		if (c != '\\')
			text_add_char(posix, c);
		is_in_set = c == '[' || (is_in_set && c != ']');
	}
	return true;
}

static struct regexp *compile(const char *pattern, struct error *err)
{
	struct regexp *regexp = xcalloc(1, sizeof(*regexp));
	AUTO(text_free) struct text posix = { 0 };
	char problem[PROBLEM_SIZE];

	regexp->utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", NULL);
	const locale_t usual = uselocale(regexp->utf8);
	const bool is_translated = translate(&posix, pattern, err);
	const int code = is_translated ? regcomp(&regexp->compiled, text_chars(&posix),
						 REG_EXTENDED | REG_NOSUB)
				       : 0;

	uselocale(usual);
	if (is_translated && !code)
		return regexp;
	if (code) {
		regerror(code, &regexp->compiled, problem, sizeof(problem));
		error_set(err, "%s", problem);
	}
	error_add_context(err, "'%s' is no regular expression", pattern);
	if (regexp->utf8)
		freelocale(regexp->utf8);
	free(regexp);
	return NULL;
}

static void regexp_free(void *pointer)
{
	struct regexp *regexp = pointer;

	regfree(&regexp->compiled);
	if (regexp->utf8)
		freelocale(regexp->utf8);
	free(regexp);
}

bool regexp_check(const char *pattern, struct error *err)
{
	struct regexp *regexp = compile(pattern, err);

	if (!regexp)
		return false;
	regexp_free(regexp);
	return true;
}

static void match(sqlite3_context *context, int count, sqlite3_value **values)
{
	const char *pattern = (const char *)sqlite3_value_text(values[0]);
	const char *text = (const char *)sqlite3_value_text(values[1]);
	struct regexp *kept = sqlite3_get_auxdata(context, 0);
	struct error err;

	(void)count;
	if (!pattern || !text)
		return;
	struct regexp *regexp = kept ?: compile(pattern, &err);

	if (!regexp) {
		sqlite3_result_error(context, err.message, -1);
		return;
	}
	const locale_t usual = uselocale(regexp->utf8);

	sqlite3_result_int(context, regexec(&regexp->compiled, text, 0, NULL, 0) == 0);
	uselocale(usual);
	if (!kept)
		sqlite3_set_auxdata(context, 0, regexp, regexp_free);
}

void db_define_regexp(sqlite3 *db)
{
	sqlite3_create_function(db, "regexp", 2, SQLITE_UTF8 | SQLITE_DETERMINISTIC, NULL, match,
				NULL, NULL);
}
