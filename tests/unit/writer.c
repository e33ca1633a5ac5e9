/* What the writer is given, the reader gets back, in every form. perf's opinion is in tests/cli. */
#include "tests/support/test.h"

#include "base/file.h"
#include "tests/support/builder.h"

#include <errno.h>
#include <sys/mman.h>

enum {
	SAMPLES = 3000,
	LONGEST_CHAIN = 40,
	IDS_PAST_ONE_RECORD = 9000,
};

static void write_recording(const char *path, enum builder_form form, int level, uint64_t ids)
{
	struct builder *b = builder_open(path, form);
	struct perf_description *description = builder_description(b);
	struct perf_attr attr = builder_attr();
	uint64_t seed = 1, chain[LONGEST_CHAIN];

	attr.sample_type |= SAMPLE_CALLCHAIN;
	description->hostname = "demo";
	description->compression_level = level;
	vec_push(&description->build_ids, { "/bin/demo", { 3, { 1, 2, 3 } }, MODE_USER, -1 });
	builder_event(b, (struct perf_event){ .attr = attr, .name = "lead", .group_name = "pair" });
	for (uint64_t id = 1; id <= ids; id++)
		builder_id(b, id, 2, id);
	builder_member(
		b, (struct perf_event){ .attr = attr, .name = "follow", .unit = "J", .scale = 2 });
	builder_id(b, ids + 1, 3, -1);
	for (uint64_t time = 1; time <= SAMPLES; time++) {
		const size_t count = time % LONGEST_CHAIN;

		for (size_t i = 0; i < count; i++)
			chain[i] = random_next(&seed); /* which cannot be compressed */
		builder_sample(b, &(struct built_sample){ .at = { .id = ids, .time = time },
							  .chain = chain,
							  .chain_count = count });
	}
	builder_close(b);
}

static void check_samples(struct perf_reader *reader)
{
	struct perf_record record;
	struct perf_sample sample;
	struct error err;
	uint64_t seed = 1, count = 0;

	while (perf_reader_next(reader, &record, &err) == PERF_NEXT_RECORD) {
		if (record.type != RECORD_SAMPLE)
			continue;
		assert_true(perf_parse_sample(perf_reader_info(reader), &record, &sample));
		assert_int_equal(sample.origin.time, ++count);
		assert_int_equal(sample.callchain.count, count % LONGEST_CHAIN);
		for (size_t i = 0; i < sample.callchain.count; i++)
			assert_int_equal(perf_word(&sample.callchain, i), random_next(&seed));
	}
	assert_int_equal(count, SAMPLES);
}

static void check_round_trip(enum builder_form form, int level, uint64_t ids)
{
	AUTO_CLOSE const int fd = memfd_create("recording", 0);
	AUTO_FREE char *path = xasprintf("/proc/self/fd/%d", fd);
	AUTO(diags_free) struct diags diags = { 0 };
	struct error err;

	write_recording(path, form, level, ids);

	struct perf_reader *reader = perf_reader_open(path, &diags, &err);

	assert_non_null(reader);
	check_samples(reader);

	const struct perf_info *info = perf_reader_info(reader);
	const struct perf_event *member = &info->events.items[1];

	assert_int_equal(perf_reader_is_complete(reader), form != BUILD_KILLED);
	assert_string_equal(info->events.items[0].group_name, "pair");
	assert_string_equal(member->name, "follow");
	assert_string_equal(member->unit, "J");
	assert_true(member->scale == 2 && member->leader == 0);
	assert_int_equal(info->ids.items[perf_info_find_id(info, ids + 1)].cpu, 3);
	assert_string_equal(info->hostname, "demo");
	assert_int_equal(info->build_ids.items[0].id.size, 3);
	perf_reader_close(reader);
}

TEST(every_form_reads_back)
{
	for (enum builder_form form = BUILD_FILE; form <= BUILD_KILLED; form++) {
		check_round_trip(form, 0, 1);
		check_round_trip(form, 1, 1);
	}
}

TEST(a_file_holds_more_ids_than_fit_a_record)
{
	check_round_trip(BUILD_FILE, 0, IDS_PAST_ONE_RECORD);
	check_round_trip(BUILD_KILLED, 0, IDS_PAST_ONE_RECORD);
}

TEST(a_pipe_refuses_them)
{
	AUTO(perf_description_free) struct perf_description description = { 0 };
	struct perf_writer writer;

	vec_push(&description.events, { .attr = builder_attr() });
	for (uint64_t id = 1; id <= IDS_PAST_ONE_RECORD; id++)
		vec_push(&description.ids, { .id = id });
	assert_false(perf_writer_start(&writer, -1, true, &description));
	assert_int_equal(errno, EMSGSIZE);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(every_form_reads_back),
		cmocka_unit_test(a_file_holds_more_ids_than_fit_a_record),
		cmocka_unit_test(a_pipe_refuses_them),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
