/* The protocol buffer wire format, as far as pprof needs it. */
#pragma once

#include "base/text.h"

#include <stdint.h>

void protobuf_add_varint(struct text *message, uint64_t value);
/* Leaves out a zero, which is every field's default. */
void protobuf_add_number(struct text *message, unsigned field, uint64_t value);
/* A string, a message, or packed numbers. */
void protobuf_add_bytes(struct text *message, unsigned field, const struct text *bytes);
