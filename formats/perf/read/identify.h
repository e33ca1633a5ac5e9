#pragma once

#include "base/error.h"

#include <stddef.h>
#include <stdint.h>

enum {
	IDENTIFY_BYTES = 512, /* enough to tell */
};

static inline bool is_text_byte(uint8_t byte)
{
	return byte >= ' ' || byte == '\t' || byte == '\n' || byte == '\r' || byte == '\033';
}

/* Whether these first bytes are text, and of no kind that is known to be something else. */
bool is_plain_text(const uint8_t *head, size_t size);
/* Says what a file that is no recording is instead, from its first bytes, and what to do. */
void explain_non_recording(const uint8_t *head, size_t size, struct error *err);
