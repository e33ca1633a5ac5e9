#include "analyze/export/protobuf.h"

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
	if (!value)
		return;
	protobuf_add_varint(message, field << WIRE_TYPE_BITS | WIRE_VARINT);
	protobuf_add_varint(message, value);
}

void protobuf_add_bytes(struct text *message, unsigned field, const struct text *bytes)
{
	protobuf_add_varint(message, field << WIRE_TYPE_BITS | WIRE_LENGTH);
	protobuf_add_varint(message, bytes->length);
	text_add_bytes(message, text_chars(bytes), bytes->length);
}
