/* A value of a row as text: what the JSON writer, the CSV writer and tables share. */
#pragma once

#include "base/text.h"

#include <sqlite3.h>
#include <stdbool.h>
#include <stdint.h>

typedef void text_adder(struct text *out, const char *bytes, size_t size);

/* Nothing for NULL. Text, and a blob in hex, go through `add_text`. */
void value_add(struct text *out, sqlite3_value *value, text_adder *add_text);
/* The fewest digits that read back as the same finite number. */
void value_add_real(struct text *out, double value);
/* As text_add_printable(), but the ASCII controls that `is_kept` picks stay as they are. */
void value_add_printable_but(struct text *out, const char *bytes, size_t size,
			     bool (*is_kept)(uint8_t byte));
