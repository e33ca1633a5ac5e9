/* Headers, features, dialects and limits. */
#include "tests/support/test.h"

#include "formats/perf/limits.h"
#include "tests/support/raw.h"

#include <zstd.h>

static void start_file(struct raw_file *file, bool is_big)
{
	raw_file_init(file, is_big);
	file->attrs[0].sample_type = SAMPLE_IP;
	RAW_RECORD(&file->data, RECORD_SAMPLE, 0xabc);
}

#define EXPECT_FILE(file, ...)                                                                     \
	do {                                                                                       \
		struct raw bytes = raw_file_bytes(file);                                           \
		RAW_EXPECT(&bytes, __VA_ARGS__);                                                   \
	} while (0)

static struct raw start_pipe(bool is_big)
{
	struct raw raw = raw_pipe(is_big);

	raw_pipe_event(&raw, (struct perf_attr){ .sample_type = SAMPLE_IP }, 1);
	return raw;
}

TEST_BOTH_ORDERS(the_earliest_header)
{
	struct raw_file file;

	start_file(&file, is_big);
	file.has_early_magic = file.has_short_header = true;
	file.attrs[0].size = 64;
	file.attrs[0].config = 47;
	RAW64(&file.event_types, 47);
	raw_string(&file.event_types, "sched:sched_switch");
	RAW64(&file.event_types, 0, 0, 0, 0, 0);
	EXPECT_FILE(&file, "ip=0xabc", "name=\"sched:sched_switch\"",
		    is_big ? "\"big\"" : "\"little\"", "complete=1", "!diagnostic");
}

TEST_BOTH_ORDERS(feature_bits_of_either_long)
{
	for (int is_short = 0; is_short < 2; is_short++) {
		struct raw_file file;

		start_file(&file, is_big);
		file.has_short_longs = is_short;
		raw_header_string(&file.features[FEATURE_HOSTNAME], "box");
		RAW32(&file.features[FEATURE_CLN_SIZE], 64);
		RAW32(&file.features[100], 1);
		EXPECT_FILE(&file, "\"hostname\" value=\"box\"", "\"cache_line_size\" value=\"64\"",
			    "UNKNOWN_100 section");
	}
}

TEST_BOTH_ORDERS(a_bad_feature_costs_only_itself)
{
	for (int feature = FEATURE_TRACING_DATA; feature <= FEATURE_CLN_SIZE; feature++) {
		struct raw_file file;

		if (feature == FEATURE_ARCH || feature == FEATURE_DIR_FORMAT)
			continue;
		start_file(&file, is_big);
		RAW8(&file.features[feature], 0xff, 0xff, 0xff);
		raw_header_string(&file.features[FEATURE_ARCH], "s390x");
		EXPECT_FILE(&file, "\"arch\" value=\"s390x\"", "ip=0xabc", "complete=1");
	}

	struct raw_file file;

	start_file(&file, is_big);
	RAW32(&file.features[FEATURE_CMDLINE], 2, 9999);
	EXPECT_FILE(&file, "diagnostic bad_feature: the header's CMDLINE", "!cmdline");
}

TEST_BOTH_ORDERS(build_ids_with_and_without_a_size)
{
	struct raw_file file;
	struct raw *ids = &file.features[FEATURE_BUILD_ID];

	start_file(&file, is_big);
	for (int has_size = 0; has_size < 2; has_size++) {
		raw_begin(ids, 0, MODE_USER | (has_size ? MISC_BUILD_ID_SIZE : 0));
		RAW32(ids, UINT32_MAX);
		RAW8(ids, 0xab, 0xcd, 0, 0);
		RAW64(ids, 0, 0);
		RAW8(ids, 2, 0, 0, 0);
		raw_string(ids, has_size ? "/new" : "/old");
		raw_end(ids);
	}
	EXPECT_FILE(
		&file, "build_id=abcd mode=2 pid=-1 path=\"/new\"",
		"build_id=abcd000000000000000000000000000000000000 mode=2 pid=-1 path=\"/old\"");
}

TEST_BOTH_ORDERS(a_pipe_may_describe_events_before_their_attrs)
{
	struct raw raw = raw_pipe(is_big);

	raw_begin(&raw, RECORD_FEATURE, 0);
	RAW64(&raw, FEATURE_EVENT_DESC);
	RAW32(&raw, 1, 128);
	raw_attr(&raw, (struct perf_attr){ 0 });
	RAW32(&raw, 0);
	raw_header_string(&raw, "mine");
	raw_end(&raw);
	raw_begin(&raw, RECORD_FEATURE, 0);
	RAW64(&raw, FEATURE_GROUP_DESC);
	RAW32(&raw, 1);
	raw_header_string(&raw, "pair");
	RAW32(&raw, 1, 2);
	raw_end(&raw);
	RAW_RECORD(&raw, RECORD_FEATURE, FEATURE_CLOCK_DATA); /* an older perf's end of the list */
	for (uint64_t i = 0; i < 3; i++)
		raw_pipe_event(&raw, (struct perf_attr){ .config = i }, i + 1);
	RAW_EXPECT(&raw, "event 0 name=\"mine\" leader=0 position=0 attr",
		   "event 1 name=\"instructions\" leader=1 position=0 group=\"pair\"",
		   "leader=1 position=1 group=\"pair\"", "!diagnostic");
}

TEST_BOTH_ORDERS(tracing_data_names_a_tracepoint)
{
	static const char format[] = "name: tick\nID: 47\nformat:\n";
	AUTO(raw_free) struct raw data = { .is_big = is_big };
	struct raw raw = raw_pipe(is_big);

	text_add_bytes(&data.bytes, "\027\010Dtracing0.6", 14);
	RAW8(&data, is_big, 8);
	RAW32(&data, 4096);
	for (int i = 0; i < 2; i++) {
		RAW8(&data, 'h', 0);
		RAW64(&data, 0);
	}
	RAW32(&data, 0, 1);
	text_add_bytes(&data.bytes, "timer", sizeof("timer"));
	RAW32(&data, 1);
	RAW64(&data, strlen(format));
	text_add(&data.bytes, format);

	raw_pipe_event(&raw, (struct perf_attr){ .type = TYPE_TRACEPOINT, .config = 47 }, 1);
	raw_begin(&raw, RECORD_TRACING_DATA, 0);
	RAW32(&raw, data.bytes.length, 0);
	raw_end(&raw);
	raw_append(&raw, &data);
	RAW_RECORD(&raw, RECORD_SAMPLE, 0);
	RAW_EXPECT(&raw, "name=\"timer:tick\"", "SAMPLE=1", "!diagnostic");
}

TEST_BOTH_ORDERS(a_trace_payload_is_stepped_over)
{
	struct raw raw = start_pipe(is_big);

	RAW_RECORD(&raw, RECORD_AUXTRACE, MIB(1), 0, 0, 0, 0);
	for (size_t i = 0; i < MIB(1) / 16; i++)
		RAW_RECORD(&raw, RECORD_SAMPLE, 0xbad);
	RAW_RECORD(&raw, RECORD_SAMPLE, 0xabc);
	RAW_EXPECT(&raw, "ip=0xabc", "SAMPLE=1 ", "diagnostic aux_trace_skipped", "complete=1");
}

TEST_BOTH_ORDERS(text_between_the_records_of_a_pipe)
{
	struct raw raw = start_pipe(is_big);

	text_add(&raw.bytes, "[ perf record: Woken up ]\n");
	RAW_RECORD(&raw, RECORD_SAMPLE, 0xabc); /* its type is a tab */
	text_add(&raw.bytes, "k\n");
	RAW_EXPECT(&raw, "ip=0xabc", "stray_text: skipped 26 bytes", "complete=1");
}

TEST(simpleperf_records)
{
	static const char meta[] = "event_type_info\0cpu-cycles,0,0\na,b,1,0\0trace_offcpu\0true";
	AUTO(raw_free) struct raw large = { 0 };
	struct raw_file file;

	raw_file_init(&file, false);
	file.attr_count = 2;
	file.attrs[0].sample_type = file.attrs[1].sample_type = SAMPLE_IDENTIFIER;
	file.attrs[1].type = TYPE_SOFTWARE;
	text_add_bytes(&file.features[FEATURE_SIMPLEPERF_META_INFO].bytes, meta, sizeof(meta));

	raw_begin(&large, RECORD_SIMPLEPERF_EVENT_ID, 1); /* 65536 + 16 bytes */
	RAW64(&large, 4096);
	for (uint64_t i = 0; i < 4096; i++)
		RAW64(&large, 1, 100 + i);
	raw_end(&large);
	for (size_t at = 0; at < large.bytes.length; at += large.bytes.length / 2) {
		raw_begin(&file.data, RECORD_SIMPLEPERF_SPLIT, 0);
		text_add_bytes(&file.data.bytes, large.bytes.chars + at, large.bytes.length / 2);
		raw_end(&file.data);
	}
	raw_begin(&file.data, RECORD_SIMPLEPERF_SPLIT_END, 0);
	raw_end(&file.data);
	RAW_RECORD(&file.data, RECORD_SAMPLE, 4195);
	raw_append(&file.data, &large); /* and once whole */
	EXPECT_FILE(&file, "event=1 id=4195", "name=\"cpu-cycles\"", "name=\"a,b\"",
		    "value=\"simpleperf\"", "\"simpleperf.trace_offcpu\" value=\"true\"",
		    "SIMPLEPERF_EVENT_ID=2", "!diagnostic");
}

TEST(hiperf_features)
{
	struct raw_file file;

	start_file(&file, false);
	raw_header_string(&file.features[FEATURE_CMDLINE], "hiperf record -a");
	raw_header_string(&file.features[FEATURE_HIPERF_RECORD_TIME], "noon");
	EXPECT_FILE(&file, "value=\"hiperf\"", "value=\"hiperf record -a\"", "value=\"noon\"",
		    "!diagnostic");
}

TEST_BOTH_ORDERS(killed_is_not_the_same_as_empty)
{
	struct raw_file file;

	start_file(&file, is_big);
	raw_header_string(&file.features[FEATURE_HOSTNAME], "box");
	file.is_killed = true;
	RAW32(&file.data, RECORD_SAMPLE);
	EXPECT_FILE(&file, "SAMPLE=1", "diagnostic unfinished", "complete=0", "!truncated");

	raw_file_init(&file, is_big);
	raw_header_string(&file.features[FEATURE_HOSTNAME], "box");
	EXPECT_FILE(&file, "value=\"box\"", "complete=1", "!diagnostic");
}

TEST_BOTH_ORDERS(a_record_of_no_size_ends_the_reading)
{
	struct raw_file file;

	start_file(&file, is_big);
	raw_begin(&file.data, RECORD_SAMPLE, 0);
	RAW_RECORD(&file.data, RECORD_SAMPLE, 1);
	EXPECT_FILE(&file, "SAMPLE=1\n", "damaged at offset 272", "complete=0");
}

TEST(too_many_events_or_members_are_refused)
{
	struct raw raw = raw_pipe(false);

	for (size_t i = 0; i <= PERF_MOST_EVENTS; i++)
		text_add_bytes(&raw.bytes, (const char[72]){ RECORD_ATTR, [6] = 72 }, 72);
	RAW_EXPECT(&raw, "more than 65536 events");

	raw = start_pipe(false);
	raw_begin(&raw, RECORD_FEATURE, 0);
	RAW64(&raw, FEATURE_GROUP_DESC);
	RAW32(&raw, 1, 0, 0, PERF_MOST_GROUP_MEMBERS + 1);
	raw_end(&raw);
	RAW_EXPECT(&raw, "more than 4096 events in one group");
}

TEST(too_many_cpus_are_refused)
{
	struct raw raw = start_pipe(false);

	raw_begin(&raw, RECORD_CPU_MAP, 0);
	RAW16(&raw, 1, 2049, 4);
	for (int i = 0; i < 2049; i++)
		RAW32(&raw, UINT32_MAX);
	raw_end(&raw);
	RAW_EXPECT(&raw, "more than 65536 CPUs");
}

TEST(a_compression_bomb_is_refused)
{
	AUTO(raw_free) struct raw inner = { 0 };
	AUTO_FREE char *zeros = xcalloc(1, MIB(8));
	struct raw raw = start_pipe(false);
	char packed[KIB(4)];

	RAW_RECORD(&inner, RECORD_AUXTRACE, UINT64_MAX, 0, 0, 0, 0);

	size_t size =
		ZSTD_compress(packed, sizeof(packed), inner.bytes.chars, inner.bytes.length, 1);

	for (int i = 0; i < 16; i++) {
		raw_begin(&raw, RECORD_COMPRESSED, 0);
		text_add_bytes(&raw.bytes, packed, size);
		raw_end(&raw);
		size = ZSTD_compress(packed, sizeof(packed), zeros, MIB(8), 1);
	}
	RAW_EXPECT(&raw, "unpacks to more than 4096 times its size");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(the_earliest_header),
		cmocka_unit_test(feature_bits_of_either_long),
		cmocka_unit_test(a_bad_feature_costs_only_itself),
		cmocka_unit_test(build_ids_with_and_without_a_size),
		cmocka_unit_test(a_pipe_may_describe_events_before_their_attrs),
		cmocka_unit_test(tracing_data_names_a_tracepoint),
		cmocka_unit_test(a_trace_payload_is_stepped_over),
		cmocka_unit_test(text_between_the_records_of_a_pipe),
		cmocka_unit_test(simpleperf_records),
		cmocka_unit_test(hiperf_features),
		cmocka_unit_test(killed_is_not_the_same_as_empty),
		cmocka_unit_test(a_record_of_no_size_ends_the_reading),
		cmocka_unit_test(too_many_events_or_members_are_refused),
		cmocka_unit_test(too_many_cpus_are_refused),
		cmocka_unit_test(a_compression_bomb_is_refused),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
