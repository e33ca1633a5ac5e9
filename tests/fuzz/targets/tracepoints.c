/* A tracepoint's format file, then a NUL, then the raw data of one sample. */
#include "tests/fuzz/fuzz.h"

#include "decode/perf/tracepoints/formats.h"
#include "decode/perf/tracepoints/words/words.h"

enum {
	EVENT_ID = 1,
	MOST_JSON_PER_BYTE = 32,
};

#define ADD_NUMBER(text, type, value) text_add_bytes(text, &(type){ value }, sizeof(type))

static struct text tracing_data(const uint8_t *format, size_t size)
{
	static const char magic[] = "\027\010Dtracing0.6";
	struct text data = { 0 };

	text_add_bytes(&data, magic, sizeof(magic));
	ADD_NUMBER(&data, uint8_t, __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__);
	ADD_NUMBER(&data, uint8_t, sizeof(uint64_t));
	ADD_NUMBER(&data, uint32_t, KIB(4));
	for (int header_files = 2; header_files > 0; header_files--) {
		text_add_char(&data, 0);
		ADD_NUMBER(&data, uint64_t, 0);
	}
	ADD_NUMBER(&data, uint32_t, 1); /* formats of ftrace */
	ADD_NUMBER(&data, uint64_t, size);
	text_add_bytes(&data, format, size);
	ADD_NUMBER(&data, uint32_t, 0); /* other systems */
	return data;
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
	const size_t format_size = strnlen((const char *)bytes, size);
	const size_t raw_at = MIN(format_size + 1, size);
	AUTO(text_free) struct text data = tracing_data(bytes, format_size);
	AUTO(text_free) struct text json = { 0 };
	AUTO(diags_free) struct diags diags = { 0 };
	AUTO(tracepoint_formats_free) struct tracepoint_formats formats = { 0 };
	AUTO(words_free) struct words words = { 0 };
	const struct perf_info info = { .tracing_data = (const uint8_t *)data.chars,
					.tracing_data_size = data.length };
	const struct tracepoint *tracepoint =
		tracepoint_formats_find(&formats, &info, EVENT_ID, &diags);
	int64_t value;

	if (tracepoint) {
		tracepoint_add_json(tracepoint, bytes + raw_at, size - raw_at, &json);
		REQUIRE(json.length <= MOST_JSON_PER_BYTE * size);
		tracepoint_number(tracepoint, "pid", bytes + raw_at, size - raw_at, &value);
		if (tracepoint->wording)
			words_intern(&words, tracepoint, bytes + raw_at, size - raw_at);
	}
	return 0;
}
