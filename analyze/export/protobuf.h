/* The protocol buffer wire format, as far as pprof and Perfetto need it. */
#pragma once

#include "base/text.h"

#include <stdint.h>

void protobuf_add_varint(struct text *message, uint64_t value);
/* Leaves out a zero, which is every field's default. */
void protobuf_add_number(struct text *message, unsigned field, uint64_t value);
/* For a field whose reader tells a zero from none. */
void protobuf_add_present(struct text *message, unsigned field, uint64_t value);
/* Bytes that are not printable UTF-8 are escaped. */
void protobuf_add_string(struct text *message, unsigned field, const char *string);
/* A message, or packed numbers. */
void protobuf_add_bytes(struct text *message, unsigned field, const struct text *bytes);
