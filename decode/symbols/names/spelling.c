#include "decode/symbols/names/spelling.h"

#include "base/macros.h"

#include <ctype.h>
#include <string.h>

enum suffix_kind {
	SUFFIX_NONE,	/* the dot belongs to the name, as in Go, Zig and OCaml */
	SUFFIX_PART,	/* marks a piece of the function, or a specialised copy */
	SUFFIX_PRIVATE, /* keeps static functions apart when their files are optimised together */
	SUFFIX_NUMBER,
};

static bool starts_with(const char *text, const char *start)
{
	return strncmp(text, start, strlen(start)) == 0;
}

static enum suffix_kind suffix_kind(const char *word, size_t length)
{
	static const char *const private_words[] = { "lto_priv", "llvm", "__uniq" };
	static const char *const part_words[] = {
		"cold",	   "part",    "isra",	     "constprop", "clone", "localalias",
		"__part",  "argprom", "specialized", "argelim",	  "warm",  "lto",
		"default", "popcnt",  "fma",	     "bmi",	  "bmi2",  "simd",
	};
	/* Copies for one kind of CPU. */
	static const char *const target_starts[] = { "avx", "sse", "ssse", "arch_", "_M" };

	if (length && strspn(word, "0123456789") == length)
		return SUFFIX_NUMBER;
	for (size_t i = 0; i < COUNT_OF(private_words); i++)
		if (strlen(private_words[i]) == length && starts_with(word, private_words[i]))
			return SUFFIX_PRIVATE;
	for (size_t i = 0; i < COUNT_OF(part_words); i++)
		if (strlen(part_words[i]) == length && starts_with(word, part_words[i]))
			return SUFFIX_PART;
	for (size_t i = 0; i < COUNT_OF(target_starts); i++)
		if (starts_with(word, target_starts[i]))
			return SUFFIX_PART;
	return SUFFIX_NONE;
}

/* Rust's older mangling has dots of its own, up to the hash that ends it. */
static size_t first_suffix_at(const char *symbol)
{
	const size_t first = strcspn(symbol, ".@"), hash_length = strlen("17h0123456789abcdefE");

	if (symbol[first] != '.' || !starts_with(symbol, "_ZN"))
		return first;
	for (const char *hash = symbol + first; (hash = strstr(hash, "17h")); hash++)
		if (strnlen(hash, hash_length) == hash_length && hash[hash_length - 1] == 'E')
			return (size_t)(hash - symbol) + hash_length;
	return first;
}

struct spelling spelling_of(const char *symbol)
{
	const size_t first = first_suffix_at(symbol);
	const size_t end = symbol[first] ? first + strcspn(symbol + first, "@") : first;
	const struct spelling plain = { end ?: strlen(symbol), end ?: strlen(symbol), false };
	struct spelling spelling = { first, end, false };

	if (!first)
		return plain;
	for (size_t dot = first, length; dot < end; dot += 1 + length) {
		length = strcspn(symbol + dot + 1, ".@");
		const enum suffix_kind kind = suffix_kind(symbol + dot + 1, length);

		if (kind == SUFFIX_NONE && !is_mangled(symbol))
			return plain;
		if ((kind == SUFFIX_PART || kind == SUFFIX_NONE) && !spelling.is_part)
			spelling = (struct spelling){ first, dot, true };
	}
	return spelling;
}

const char *without_internal_prefix(const char *name)
{
	static const char *const prefixes[] = { "__GI_", "__pfx_", "__cfi_" };

	for (size_t i = 0; i < COUNT_OF(prefixes); i++)
		if (starts_with(name, prefixes[i]) && name[strlen(prefixes[i])])
			return name + strlen(prefixes[i]);
	return name;
}

bool is_split_body(const char *symbol)
{
	return strstr(symbol + spelling_of(symbol).stem_length, ".part.");
}

bool is_old_version(const char *symbol)
{
	const char *version = strchr(symbol, '@');

	return version && version[1] != '@';
}

bool is_mangled(const char *symbol)
{
	return symbol[0] == '_' &&
	       (symbol[1] == 'Z' || (symbol[1] == 'R' && (symbol[2] == 'N' || symbol[2] == 'I')));
}

bool is_in_anonymous_namespace(const char *symbol)
{
	return strstr(symbol, "_GLOBAL__N");
}

/* C++ puts an L before the name of a static function. A word that ends in L looks the same. */
bool may_be_mangled_static(const char *symbol)
{
	for (const char *mark = symbol; symbol[1] == 'Z' && (mark = strchr(mark, 'L')); mark++)
		if (isdigit((unsigned char)mark[1]))
			return true;
	return false;
}
