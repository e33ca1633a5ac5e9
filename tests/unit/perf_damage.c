/* Properties of the reader on cut and mutated recordings. */
#include "tests/support/test.h"

#include "base/file.h"
#include "tests/support/raw.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>
#include <zstd.h>

enum {
	SAMPLES = 12,
	MUTATIONS = 150,
};

static const struct perf_attr chain_attr = { .sample_type = SAMPLE_CALLCHAIN };

/* Notes in `ends` where each one ends. */
static void add_samples(struct raw *raw, uint64_t *seed, size_t ends[SAMPLES])
{
	for (size_t i = 0; i < SAMPLES; i++) {
		const uint64_t depth = random_below(seed, 4);

		raw_begin(raw, RECORD_SAMPLE, 0);
		RAW64(raw, depth);
		for (uint64_t k = 0; k < depth; k++)
			RAW64(raw, random_below(seed, 4));
		raw_end(raw);
		ends[i] = raw->bytes.length;
	}
}

static size_t count_up_to(const size_t ends[SAMPLES], size_t size)
{
	size_t count = 0;

	while (count < SAMPLES && ends[count] <= size)
		count++;
	return count;
}

TEST_BOTH_ORDERS(a_file_cut_anywhere)
{
	uint64_t seed = 1;
	size_t ends[SAMPLES];
	struct raw_file file;

	raw_file_init(&file, is_big);
	file.attrs[0] = chain_attr;
	add_samples(&file.data, &seed, ends);
	raw_header_string(&file.features[FEATURE_HOSTNAME], "box");

	AUTO(raw_free) struct raw raw = raw_file_bytes(&file);

	for (size_t size = 0; size < raw.bytes.length; size++) {
		AUTO(reading_free) struct reading got = raw_read(raw.bytes.chars, size);

		assert_int_equal(got.has_failed, size < file.data_at);
		if (got.has_failed)
			continue;
		assert_int_equal(got.samples, count_up_to(ends, size - file.data_at));
		assert_int_equal(got.is_complete, got.samples == SAMPLES);
		assert_int_equal(got.is_complete, !strstr(got.dump.chars, "diagnostic truncated"));
		assert_non_null(strstr(got.dump.chars, "are lost: HOSTNAME"));
	}
}

TEST_BOTH_ORDERS(a_pipe_cut_anywhere)
{
	AUTO(raw_free) struct raw raw = raw_pipe(is_big);
	uint64_t seed = 2;
	size_t ends[SAMPLES];

	raw_pipe_event(&raw, chain_attr, 1);
	add_samples(&raw, &seed, ends);
	for (size_t size = ends[0]; size <= raw.bytes.length; size++) {
		AUTO(reading_free) struct reading got = raw_read(raw.bytes.chars, size);

		assert_int_equal(got.samples, count_up_to(ends, size));
		assert_int_equal(got.is_complete, size == ends[got.samples - 1]);
	}
}

/* One chunk of two blocks. Moves each end that a block completes to where that block ends. */
static void add_chunk(struct raw *raw, ZSTD_CStream *zstd, uint32_t type, ZSTD_inBuffer *from,
		      const size_t inner_ends[SAMPLES], size_t ends[SAMPLES], size_t step)
{
	const size_t total = inner_ends[SAMPLES - 1];

	raw_begin(raw, type, 0);
	if (type == RECORD_COMPRESSED2)
		RAW64(raw, 0);

	const size_t start = raw->bytes.length;

	for (int block = 0; block < 2; block++) {
		char packed[KIB(2)];
		ZSTD_outBuffer to = { packed, sizeof(packed), 0 };
		size_t first = count_up_to(inner_ends, from->pos);

		from->size = MIN(from->pos + step, total);
		assert_int_equal(ZSTD_compressStream2(zstd, &to, from, ZSTD_e_flush), 0);
		text_add_bytes(&raw->bytes, packed, to.pos);
		for (; first < count_up_to(inner_ends, from->pos); first++)
			ends[first] = raw->bytes.length;
	}
	if (type == RECORD_COMPRESSED2) {
		raw_patch(raw, start - 8, 8, raw->bytes.length - start);
		RAW8(raw, 0xff, 0xff, 0xff);
	}
	raw_end(raw);
}

TEST_BOTH_ORDERS(compressed_records_cut_anywhere)
{
	for (uint32_t type = RECORD_COMPRESSED; type <= RECORD_COMPRESSED2; type += 2) {
		AUTO(raw_free) struct raw inner = { .is_big = is_big };
		ZSTD_CStream *zstd = ZSTD_createCStream();
		size_t inner_ends[SAMPLES], ends[SAMPLES] = { 0 };
		uint64_t seed = type;
		struct raw_file file;

		raw_file_init(&file, is_big);
		file.attrs[0] = chain_attr;
		add_samples(&inner, &seed, inner_ends);
		for (ZSTD_inBuffer from = { inner.bytes.chars, 0, 0 };
		     from.pos < inner.bytes.length;) {
			add_chunk(&file.data, zstd, type, &from, inner_ends, ends, 53);
			RAW_RECORD(&file.data, RECORD_FINISHED_ROUND, 0);
		}
		ZSTD_freeCStream(zstd);

		AUTO(raw_free) struct raw raw = raw_file_bytes(&file);
		size_t before = 0;

		for (size_t size = file.data_at; size <= raw.bytes.length; size++) {
			AUTO(reading_free) struct reading got = raw_read(raw.bytes.chars, size);

			/* A block that zstd stored as it was gives its records even sooner. */
			assert_in_range(got.samples,
					MAX(before, count_up_to(ends, size - file.data_at)),
					SAMPLES);
			assert_int_equal(got.is_complete, size == raw.bytes.length);
			assert_null(strstr(got.dump.chars, "undecoded"));
			before = got.samples;
		}
	}
}

TEST(a_file_that_shrinks_while_it_is_read)
{
	AUTO_CLOSE int fd = memfd_create("recording", 0);
	AUTO_FREE char *path = xasprintf("/proc/self/fd/%d", fd);
	AUTO(diags_free) struct diags diags = { 0 };
	struct perf_record record;
	struct raw_file file;
	struct error err;
	size_t count = 0;

	raw_file_init(&file, false);
	for (size_t i = 0; i < 60000; i++)
		RAW_RECORD(&file.data, RECORD_SAMPLE, i);

	AUTO(raw_free) struct raw raw = raw_file_bytes(&file);

	assert_true(file_write(fd, raw.bytes.chars, raw.bytes.length));

	struct perf_reader *reader = perf_reader_open(path, &diags, &err);

	while (perf_reader_next(reader, &record, &err) == PERF_NEXT_RECORD)
		if (++count == 100)
			assert_int_equal(ftruncate(fd, (off_t)file.data_at + 40000 * 16 + 9), 0);
	assert_int_equal(count, 40000);
	assert_false(perf_reader_is_complete(reader));
	assert_int_equal(diag_count(&diags, "truncated"), 1);
	perf_reader_close(reader);
}

static void mutate(uint8_t *bytes, size_t size, uint64_t *seed)
{
	static const uint64_t edges[] = { 0, 1, 7, 8, 0xffff, INT32_MAX, UINT32_MAX, UINT64_MAX };

	for (uint64_t left = 1 + random_below(seed, 8); left; left--) {
		const uint64_t value = random_below(seed, 2)
					       ? edges[random_below(seed, COUNT_OF(edges))]
					       : random_next(seed);
		/* The header is small, so give it more than its share. */
		const size_t span = random_below(seed, 4) ? size - sizeof(value) : 512;

		memcpy(bytes + random_below(seed, span), &value, BIT(random_below(seed, 4)));
	}
}

TEST(mutation_gives_a_result_or_a_message)
{
	static const char *const paths[] = {
		"samples/group-children-missed-6.1.data",
		"samples/pipe-s390x-6.1.data",
		"samples/pipe-tracepoint-6.1.data",
		"samples/stat-cpu-subset-6.1.data",
		"samples/zstd-6.1.data",
	};
	static uint8_t original[KIB(16)], bytes[KIB(16)];
	uint64_t seed = 3;

	for (size_t i = 0; i < COUNT_OF(paths); i++) {
		AUTO_CLOSE int fd = open(paths[i], O_RDONLY);
		const ssize_t size = file_read(fd, original, sizeof(original));

		assert_in_range(size, KIB(1), sizeof(original) - 1);
		for (int round = 0; round < MUTATIONS; round++) {
			memcpy(bytes, original, sizeof(bytes));
			mutate(bytes, (size_t)size, &seed);

			AUTO(reading_free) struct reading got = raw_read(bytes, (size_t)size);

			if (got.has_failed)
				assert_non_null(strstr(got.error.message, "/proc/self/fd/"));
			else if (!got.is_complete)
				assert_non_null(strstr(got.dump.chars, "\ndiagnostic "));
		}
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_file_cut_anywhere),
		cmocka_unit_test(a_pipe_cut_anywhere),
		cmocka_unit_test(compressed_records_cut_anywhere),
		cmocka_unit_test(a_file_that_shrinks_while_it_is_read),
		cmocka_unit_test(mutation_gives_a_result_or_a_message),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
