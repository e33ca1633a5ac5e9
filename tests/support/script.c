#include "tests/support/script.h"

#include "base/vec.h"

#include <ctype.h>
#include <err.h>
#include <stdio.h>

struct pair {
	const char *key;
	char *value;
	bool is_used;
};

static struct {
	char *chars;
	size_t capacity, number;
	VEC(struct pair) pairs; /* the verb first */
	VEC(uint64_t *) lists;
} line;

void script_reject(const char *what, const char *text)
{
	errx(1, "line %zu: bad %s \"%s\"", line.number, what, text);
}

static uint8_t hex_byte(const char *digits)
{
	if (!isxdigit((uint8_t)digits[0]) || !isxdigit((uint8_t)digits[1]))
		script_reject("hex", digits);
	return strtoul((char[]){ digits[0], digits[1], 0 }, NULL, 16);
}

/* Unquotes one word in place, and gives what follows it. */
static char *take_word(char *from)
{
	struct pair pair = { .key = from };
	char *to = from;

	for (bool is_quoted = false; *from && (is_quoted || !isspace((uint8_t)*from)); from++) {
		if (*from == '"') {
			is_quoted = !is_quoted;
		} else if (*from == '=' && !pair.value) {
			*to++ = 0;
			pair.value = to;
		} else if (from[0] == '\\' && from[1] == 'x') {
			*to++ = hex_byte(from + 2);
			from += 3;
		} else {
			*to++ = *from;
		}
	}
	from += *from != 0;
	*to = 0;
	pair.value = pair.value ?: to;
	pair.is_used = !line.pairs.count;
	vec_push(&line.pairs, pair);
	return from;
}

static void finish_line(void)
{
	vec_each(pair, &line.pairs)
		if (!pair->is_used)
			script_reject("key", pair->key);
	vec_each(list, &line.lists)
		free(*list);
	line.pairs.count = line.lists.count = 0;
}

bool script_next_line(void)
{
	finish_line();
	while (!line.pairs.count && getline(&line.chars, &line.capacity, stdin) >= 0) {
		line.number++;
		for (char *at = line.chars; *at && *at != '#';)
			at = isspace((uint8_t)*at) ? at + 1 : take_word(at);
	}
	return line.pairs.count;
}

const char *script_verb(void)
{
	return line.pairs.items[0].key;
}

static char *find_value(const char *key)
{
	for (size_t i = 1; i < line.pairs.count; i++) {
		struct pair *pair = &line.pairs.items[i];

		if (pair->key[0] == key[0] && strcmp(pair->key, key) == 0) {
			pair->is_used = true;
			return pair->value;
		}
	}
	return NULL;
}

static uint64_t number_or_name(const char *text, const struct script_name *names)
{
	char *end;
	const uint64_t number = strtoull(text, &end, 0);

	if (end != text && !*end)
		return number;
	for (; names && names->name; names++)
		if (strcmp(names->name, text) == 0)
			return names->value;
	script_reject("value", text);
}

bool script_flag(const char *key)
{
	return find_value(key);
}

const char *script_text(const char *key, const char *usual)
{
	return find_value(key) ?: usual;
}

uint64_t script_number(const char *key, uint64_t usual)
{
	const char *value = find_value(key);

	return value ? number_or_name(value, NULL) : usual;
}

const void *script_hex(const char *key, size_t *size)
{
	char *value = find_value(key);

	for (*size = 0; value && value[2 * *size]; ++*size)
		value[*size] = hex_byte(value + 2 * *size);
	return value ?: "";
}

uint64_t script_bits(const char *key, const struct script_name *names, uint64_t usual)
{
	for (char *rest = find_value(key); rest && *rest;) {
		const char *item = strsep(&rest, ",");

		if (*item == '-')
			usual &= ~number_or_name(item + 1, names);
		else
			usual |= number_or_name(item, names);
	}
	return usual;
}

const uint64_t *script_list(const char *key, const struct script_name *names, size_t width,
			    uint64_t filler, size_t *count)
{
	VEC(uint64_t) words = { 0 };

	*count = 0;
	for (char *rest = find_value(key); rest && *rest; ++*count) {
		char *item = strsep(&rest, ",");

		for (size_t i = 0; i < width; i++)
			vec_push(&words, item ? number_or_name(strsep(&item, "@"), names) : filler);
	}
	if (words.items)
		vec_push(&line.lists, words.items);
	return words.items;
}
