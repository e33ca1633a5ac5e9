#include "decode/perf/tracepoints/fields.h"

#include "base/cursor.h"

enum {
	COMMON_FIELDS_SIZE = 8,
	MOST_PADDING = 14, /* the struct's to 8 bytes, then the sample's */
	MOST_OVERLAP = 4,  /* how many times over the fields may cover the data */
};

struct extent {
	size_t offset, size;
};

static bool is_word_size(size_t size)
{
	return size == 1 || size == 2 || size == 4 || size == 8;
}

static int64_t load_number(const uint8_t *bytes, size_t size, bool is_signed, bool swap)
{
	switch (size) {
	case 1:
		return is_signed ? (int64_t)(*bytes ^ 0x80) - 0x80 : *bytes;
	case 2:
		return is_signed ? (int16_t)load_u16(bytes, swap) : load_u16(bytes, swap);
	case 4:
		return is_signed ? (int64_t)(int32_t)load_u32(bytes, swap) : load_u32(bytes, swap);
	default:
		return (int64_t)load_u64(bytes, swap);
	}
}

static bool fits(struct extent extent, size_t size)
{
	return extent.offset <= size && extent.size <= size - extent.offset;
}

static bool locate(const struct tracepoint *tracepoint, const struct tracepoint_field *field,
		   const uint8_t *raw, size_t size, struct extent *extent)
{
	*extent = (struct extent){ field->offset, field->size };
	if (!fits(*extent, size))
		return false;
	if (field->place == PLACE_REST)
		extent->size = size - field->offset;
	if (field->place == PLACE_DYNAMIC || field->place == PLACE_RELATIVE) {
		const uint32_t word = load_u32(raw + field->offset, tracepoint->swap);

		*extent = (struct extent){ word & UINT16_MAX, word >> 16 };
		if (field->place == PLACE_RELATIVE)
			extent->offset += field->offset + field->size;
	}
	return fits(*extent, size);
}

static void add_value(const struct tracepoint *tracepoint, const struct tracepoint_field *field,
		      const uint8_t *bytes, size_t size, struct text *json)
{
	if (field->shape == FIELD_STRING) {
		text_add_escaped_json(json, bytes, strnlen((const char *)bytes, size));
		return;
	}
	if (field->shape == FIELD_NUMBER && is_word_size(size)) {
		text_add_integer(json,
				 load_number(bytes, size, field->is_signed, tracepoint->swap));
		return;
	}
	/* What has no known element type is given as its bytes. */
	const bool is_typed = field->shape == FIELD_ARRAY && is_word_size(field->element_size) &&
			      size % field->element_size == 0;
	const size_t step = is_typed ? field->element_size : 1;

	text_add_char(json, '[');
	for (size_t at = 0; at < size; at += step) {
		if (at)
			text_add_char(json, ',');
		text_add_integer(json, load_number(bytes + at, step, is_typed && field->is_signed,
						   tracepoint->swap));
	}
	text_add_char(json, ']');
}

enum tracepoint_fit tracepoint_add_json(const struct tracepoint *tracepoint, const uint8_t *raw,
					size_t size, struct text *json)
{
	size_t explained = COMMON_FIELDS_SIZE, allowance = MOST_OVERLAP * size;
	bool is_short = false;

	text_add_char(json, '{');
	for (size_t i = 0; i < tracepoint->field_count; i++) {
		const struct tracepoint_field *field = &tracepoint->fields[i];
		struct extent extent;

		if (i)
			text_add_char(json, ',');
		text_add_bytes(json, field->key, field->key_length);
		if (locate(tracepoint, field, raw, size, &extent) && extent.size <= allowance) {
			allowance -= extent.size;
			add_value(tracepoint, field, raw + extent.offset, extent.size, json);
			explained = MAX(explained, extent.offset + extent.size);
		} else {
			text_add(json, "null");
			is_short = true;
		}
	}
	text_add_char(json, '}');
	if (is_short)
		return FIT_TOO_SHORT;
	return size > explained + MOST_PADDING ? FIT_BYTES_LEFT_OVER : FIT_EXACT;
}

static const struct tracepoint_field *find_field(const struct tracepoint *tracepoint,
						 const char *name)
{
	for (size_t i = 0; i < tracepoint->field_count; i++)
		if (*tracepoint->fields[i].name == *name &&
		    strcmp(tracepoint->fields[i].name, name) == 0)
			return &tracepoint->fields[i];
	return NULL;
}

static int64_t pack_text(const uint8_t *bytes, size_t size)
{
	uint64_t packed = 0;

	for (size_t i = 0; i < MIN(size, sizeof(packed)) && bytes[i]; i++)
		packed |= (uint64_t)bytes[i] << 8 * i;
	return (int64_t)packed;
}

bool tracepoint_element(const struct tracepoint *tracepoint, const char *name, uint32_t index,
			const uint8_t *raw, size_t size, int64_t *value)
{
	const struct tracepoint_field *field = find_field(tracepoint, name);
	struct extent extent;

	if (!field || !locate(tracepoint, field, raw, size, &extent))
		return false;
	if (field->shape == FIELD_STRING) {
		*value = pack_text(raw + extent.offset, extent.size);
		return true;
	}
	const size_t step = field->shape == FIELD_ARRAY ? field->element_size : extent.size;

	if (!is_word_size(step) || (index + 1) * step > extent.size)
		return false;
	*value = load_number(raw + extent.offset + index * step, step, field->is_signed,
			     tracepoint->swap);
	return true;
}
