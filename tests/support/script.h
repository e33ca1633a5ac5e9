/*
 * Reads lines of "verb key=value flag" from standard input. A mistake, such as a key that was
 * never asked for, ends the program. What these functions give lasts until the next line.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* A list of these ends with a zeroed one. */
struct script_name {
	const char *name;
	uint64_t value;
};

bool script_next_line(void);
const char *script_verb(void);
_Noreturn void script_reject(const char *what, const char *text);

bool script_flag(const char *key);
const char *script_text(const char *key, const char *usual);
uint64_t script_number(const char *key, uint64_t usual);
const void *script_hex(const char *key, size_t *size);
/* `usual`, with each listed name's bits set, or cleared if it starts with "-". */
uint64_t script_bits(const char *key, const struct script_name *names, uint64_t usual);
/* "a@b,c@d": `*count` items of `width` numbers or names each; missing ones are `filler`. */
const uint64_t *script_list(const char *key, const struct script_name *names, size_t width,
			    uint64_t filler, size_t *count);
