#include "analyze/export/protobuf.h"

#include "base/alloc.h"

#include <string.h>

enum {
	VARINT_BITS = 7,
	VARINT_MORE = 0x80,
	WIRE_TYPE_BITS = 3,
	WIRE_VARINT = 0,
	WIRE_LENGTH = 2,
};

void protobuf_add_varint(struct text *message, uint64_t value)
{
	for (; value >= VARINT_MORE; value >>= VARINT_BITS)
		text_add_char(message, (char)(value | VARINT_MORE));
	text_add_char(message, (char)value);
}

void protobuf_add_number(struct text *message, unsigned field, uint64_t value)
{
	if (value)
		protobuf_add_present(message, field, value);
}

void protobuf_add_present(struct text *message, unsigned field, uint64_t value)
{
	protobuf_add_varint(message, field << WIRE_TYPE_BITS | WIRE_VARINT);
	protobuf_add_varint(message, value);
}

void protobuf_add_string(struct text *message, unsigned field, const char *string)
{
	AUTO(text_free) struct text printable = { 0 };

	text_add_printable(&printable, string, strlen(string));
	protobuf_add_bytes(message, field, &printable);
}

void protobuf_add_bytes(struct text *message, unsigned field, const struct text *bytes)
{
	protobuf_add_varint(message, field << WIRE_TYPE_BITS | WIRE_LENGTH);
	protobuf_add_varint(message, bytes->length);
	text_add_bytes(message, text_chars(bytes), bytes->length);
}
