/* The fields of attrs and records, from bytes laid out as the kernel does. */
#include "tests/support/test.h"

#include "tests/support/raw.h"

enum {
	EVERY_FIELD = (SAMPLE_CODE_PAGE_SIZE << 1) - 1,
	TRACKED = SAMPLE_TID | SAMPLE_TIME | SAMPLE_ID | SAMPLE_CPU,
};

static struct raw pipe_with(bool is_big, struct perf_attr attr)
{
	struct raw raw = raw_pipe(is_big);

	raw_pipe_event(&raw, attr, 7);
	return raw;
}

static struct perf_attr with_trailers(uint64_t fields)
{
	return (struct perf_attr){ .sample_type = fields, .flags = ATTR_SAMPLE_ID_ALL };
}

static void add_trailer(struct raw *raw, uint64_t time, uint64_t id)
{
	RAW32(raw, 10, 11);
	RAW64(raw, time, id);
	RAW32(raw, 3, 0);
}

static void add_full_sample(struct raw *raw)
{
	static const uint64_t flags[][2] = { { 1, 1 }, { 1, 0 }, { 1, 0 }, { 1, 1 }, { 16, 300 },
					     { 4, 5 }, { 2, 2 }, { 4, 3 }, { 3, 1 } };

	raw_begin(raw, RECORD_SAMPLE, MODE_USER);
	RAW64(raw, 7, 0x1000);
	RAW32(raw, 10, UINT32_MAX);
	RAW64(raw, 500, 0xadd, 7, 8);
	RAW32(raw, 3, 0);
	RAW64(raw, 99);
	RAW64(raw, 2, 60, 50, 100, 7, 1, 200, 9, 0); /* group read */
	RAW64(raw, 2, CONTEXT_USER, 0x2000);
	RAW32(raw, 4);
	RAW8(raw, 1, 2, 3, 4);
	RAW64(raw, 1, 31, 0xa, 0xb); /* branches */
	raw_bitfields(raw, flags, COUNT_OF(flags));
	RAW64(raw, 6);
	RAW64(raw, 2, 0x11, 0x22);    /* user registers */
	RAW64(raw, 16, 0, 0, 8);      /* stack */
	RAW64(raw, 41, 0x42, 0x43);   /* weight, data_src, transaction */
	RAW64(raw, 1, 0x33);	      /* interrupt registers */
	RAW64(raw, 0x44, 45, 46, 47); /* phys_addr, cgroup, page sizes */
	RAW64(raw, 8, 0);
	raw_end(raw);
}

static const struct perf_attr full_attr = {
	.sample_type = EVERY_FIELD,
	.read_format = FORMAT_ENABLED | FORMAT_RUNNING | FORMAT_ID | FORMAT_GROUP | FORMAT_LOST,
	.branch_sample_type = BRANCH_HW_INDEX | BRANCH_COUNTERS,
	.sample_regs_user = 0x5,
	.sample_regs_intr = 0x100,
};

TEST_BOTH_ORDERS(every_sample_field)
{
	struct raw raw = pipe_with(is_big, full_attr);

	add_full_sample(&raw);
	RAW_EXPECT(
		&raw,
		"SAMPLE misc=0x2 event=0 time=500 pid=10 tid=-1 cpu=3 id=7 stream_id=8 ip=0x1000"
		" period=99 addr=0xadd phys_addr=0x44 weight=41 data_src=0x42 transaction=0x43"
		" cgroup=45 data_page_size=46 code_page_size=47 aux_size=8 enabled=60 running=50"
		" values=[100/id:7/lost:1,200/id:9/lost:0] callchain=[0xfffffffffffffe00,0x2000]"
		" raw=01020304 hw_index=31 branches=[0xa>0xb/mispredicted/abort/cycles:300/type:5"
		"/new_type:3/speculation:2/privilege:1/counters:6] user_abi=2"
		" user_regs=[0:0x11,2:0x22] intr_abi=1 intr_regs=[8:0x33] stack_size=8"
		" stack_capacity=16 stack_crc32=0x6522df69 @500\n",
		"!diagnostic");
}

TEST_BOTH_ORDERS(a_short_sample_is_malformed)
{
	for (size_t missing = 1; missing <= 376; missing++) {
		struct raw raw = pipe_with(is_big, full_attr);

		add_full_sample(&raw);
		raw.bytes.length = MAX(raw.bytes.length - missing, raw.record_at + 8);
		raw_end(&raw);
		RAW_EXPECT(&raw, "undecoded=");
	}
}

TEST_BOTH_ORDERS(optional_parts_of_a_sample)
{
	struct raw raw =
		pipe_with(is_big, (struct perf_attr){
					  .sample_type = SAMPLE_READ | SAMPLE_BRANCH_STACK |
							 SAMPLE_REGS_USER | SAMPLE_STACK_USER |
							 SAMPLE_WEIGHT_STRUCT,
					  .read_format = FORMAT_RUNNING | FORMAT_LOST,
					  .branch_sample_type = BRANCH_HW_INDEX,
					  .sample_regs_user = 1,
				  });

	RAW_RECORD(&raw, RECORD_SAMPLE, 1, 2, 3, 0, 0, 0, 0x0003000200000001);
	RAW_RECORD(&raw, RECORD_SAMPLE, 1, 2, 3, 0, 9, 0, 0, 4);
	RAW_RECORD(&raw, RECORD_SAMPLE, 1, 2, 3, 0, 9, 6, 0x77, 1, 2, 1, 1, 0, 0, 0, 0, 5);
	RAW_EXPECT(
		&raw, "weight=1 weight2=2 weight3=3 running=2 values=[1/lost:3] branches=[]",
		"branches=[] user_abi=0 user_regs=[] stack_size=0",
		"weight=4 weight2=0 weight3=0 running=2 values=[1/lost:3] hw_index=9 branches=[]",
		"weight=5 ", "user_abi=2 user_regs=[0:0x77] user_vector_bytes=24", "!undecoded");
}

TEST_BOTH_ORDERS(every_attr_size)
{
	static const struct {
		uint32_t size;
		const char *last_kept, *first_zeroed;
	} cases[] = {
		{ 64, "\"config1\":1,", "\"config2\":0," },
		{ 72, "\"config2\":2,", "\"branch_sample_type\":0," },
		{ 80, "\"branch_sample_type\":3,", "\"sample_regs_user\":0," },
		{ 96, "\"clockid\":-5,", "\"sample_regs_intr\":0," },
		{ 104, "\"sample_regs_intr\":6,", "\"sample_max_stack\":0," },
		{ 112, "\"sample_max_stack\":7,", "\"aux_sample_size\":0," },
		{ 120, "\"aux_sample_size\":8,", "\"sig_data\":0," },
		{ 128, "\"sig_data\":9,", "\"config3\":0," },
		{ 136, "\"config3\":10,", "\"config4\":0," },
		{ 144, "\"config4\":11,", "!simd" },
		{ 176, "\"config4\":11,", "!simd" },
		{ 256, "\"config4\":11,", "!simd" },
	};
	struct perf_attr attr = {
		.flags = ATTR_INHERIT | 1ULL << ATTR_PRECISE_SHIFT | ATTR_DEFER_OUTPUT,
		.config1 = 1,
		.config2 = 2,
		.branch_sample_type = 3,
		.sample_regs_user = 4,
		.clockid = -5,
		.sample_regs_intr = 6,
		.sample_max_stack = 7,
		.aux_sample_size = 8,
		.sig_data = 9,
		.config3 = 10,
		.config4 = 11,
	};

	for (size_t i = 0; i < COUNT_OF(cases) * 2; i++) {
		struct raw_file file;

		attr.size = cases[i / 2].size;
		raw_file_init(&file, is_big);
		file.attrs[0] = attr;
		RAW_RECORD(&file.data, RECORD_SAMPLE, 0);

		AUTO(raw_free) struct raw in_file = raw_file_bytes(&file);
		AUTO(raw_free) struct raw in_pipe = pipe_with(is_big, attr);

		RAW_EXPECT(i % 2 ? &in_file : &in_pipe, cases[i / 2].last_kept,
			   cases[i / 2].first_zeroed, "\"disabled\":0,\"inherit\":1,",
			   "\"precise_ip\":1,", "\"defer_output\":1}",
			   i % 2 ? "id 1 event=0" : "id 7 event=0", "!diagnostic");
	}
}

TEST_BOTH_ORDERS(attr_tails_and_unknown_records_are_noted)
{
	struct raw raw = pipe_with(is_big, (struct perf_attr){ .size = 184 });

	raw_patch(&raw, raw.record_at + 8 + 176, 8, 1);
	RAW_RECORD(&raw, 50, 0);
	RAW_RECORD(&raw, 1000, 0);
	RAW_RECORD(&raw, 1000, 0);
	RAW_RECORD(&raw, RECORD_FEATURE, 99, 1);
	RAW_EXPECT(&raw, "UNKNOWN_50=1 ATTR=1 FEATURE=1 UNKNOWN_1000=2",
		   "diagnostic unknown_attr_field", "diagnostic unknown_record",
		   "diagnostic skipped_feature", "complete=1");
}

TEST_BOTH_ORDERS(maps_and_tasks)
{
	struct raw raw = pipe_with(is_big, with_trailers(TRACKED));

	raw_begin(&raw, RECORD_MMAP2, MISC_MMAP_BUILD_ID);
	RAW32(&raw, 1, 2);
	RAW64(&raw, 0x1000, 0x2000, 0x3000);
	RAW8(&raw, 2, 0, 0, 0, 0xab, 0xcd, 0xee, 0);
	RAW64(&raw, 0, 0);
	RAW32(&raw, 5, 2);
	raw_string(&raw, "/a \"b\"\n\xff");
	add_trailer(&raw, 40, 7);
	raw_end(&raw);
	raw_begin(&raw, RECORD_FORK, 0);
	RAW32(&raw, 1, 2, 3, 4);
	RAW64(&raw, 5);
	add_trailer(&raw, 41, 7);
	raw_end(&raw);
	raw_begin(&raw, RECORD_COMM, 0); /* without its trailer */
	RAW32(&raw, 1, 2);
	raw_string(&raw, "a name that is longer than a trailer");
	raw_end(&raw);
	RAW_EXPECT(
		&raw,
		"pid=1 tid=2 start=0x1000 size=0x2000 pgoff=0x3000 prot=0x5 flags=0x2 build_id=abcd"
		" path=\"/a \\x22b\\x22\\x0a\\xff\" trailer.time=40 trailer.pid=10 trailer.tid=11"
		" trailer.cpu=3 trailer.id=7 @40\n",
		"pid=1 ppid=2 tid=3 ptid=4 time=5 trailer.time=41", "than a trailer\"\n");
}

TEST_BOTH_ORDERS(garbage_after_a_trailer_is_dropped)
{
	for (int is_mixed = 0; is_mixed < 2; is_mixed++) {
		struct raw raw = pipe_with(is_big, with_trailers(TRACKED));

		if (is_mixed)
			raw_pipe_event(&raw, with_trailers(SAMPLE_IDENTIFIER), 8);
		raw_begin(&raw, RECORD_BPF_EVENT, 0);
		RAW64(&raw, 0, 0);
		add_trailer(&raw, 40, 7);
		RAW64(&raw, 91, 92, 93, 94);
		raw_end(&raw);
		RAW_EXPECT(&raw, "trailer.id=7 @40\n", "!diagnostic");
	}
}

TEST_BOTH_ORDERS(owners_are_found_by_id)
{
	struct raw raw = pipe_with(is_big, with_trailers(SAMPLE_IDENTIFIER | SAMPLE_IP));

	raw_pipe_event(&raw, with_trailers(SAMPLE_IDENTIFIER | SAMPLE_TIME), 8);
	raw_pipe_event(&raw, with_trailers(SAMPLE_TIME | SAMPLE_ID), 9);
	RAW_RECORD(&raw, RECORD_SAMPLE, 8, 100);
	RAW_RECORD(&raw, RECORD_SAMPLE, 101, 9);
	RAW_RECORD(&raw, RECORD_SAMPLE, 0, 0xa);
	RAW_RECORD(&raw, RECORD_SAMPLE, 55, 0xb);
	RAW_RECORD(&raw, RECORD_LOST_SAMPLES, 3, 102, 8);
	RAW_EXPECT(&raw, "event=1 time=100 id=8 @100\n", "event=2 time=101 id=9 @101\n",
		   "event=0 id=0 ip=0xa\n", "SAMPLE misc=0x0 undecoded=",
		   "event=1 lost=3 trailer.time=102 trailer.id=8 @102\n", "(its id is 55)");
}

TEST_BOTH_ORDERS(owners_without_trailers)
{
	const struct perf_attr attr = { .sample_type = SAMPLE_IP, .read_format = FORMAT_ID };
	struct raw raw = pipe_with(is_big, attr);

	raw_pipe_event(&raw, attr, 8);
	RAW_RECORD(&raw, RECORD_THROTTLE, 100, 8, 20);
	RAW_RECORD(&raw, RECORD_LOST, 8, 5);
	RAW_RECORD(&raw, RECORD_READ, 0, 42, 8);
	RAW_RECORD(&raw, RECORD_EXIT, 0, 0, 100);
	RAW_RECORD(&raw, RECORD_SAMPLE, 0xa);
	RAW_EXPECT(&raw, "event=1 time=100 id=8 stream_id=20\n", "event=1 id=8 lost=5\n",
		   "event=1 pid=0 tid=0 values=[42/id:8]\n", "EXIT misc=0x0 event=0", "!@",
		   "event=0 ip=0xa", "diagnostic ambiguous_event");
}

TEST_BOTH_ORDERS(a_lone_event_owns_everything)
{
	struct raw raw = pipe_with(is_big, with_trailers(SAMPLE_ID));

	RAW_RECORD(&raw, RECORD_SAMPLE, 55);
	RAW_RECORD(&raw, RECORD_CALLCHAIN_DEFERRED, 0xc00c1e, 2, 0xa, 0xb, 56);
	RAW_EXPECT(&raw, "event=0 id=55\n",
		   "event=0 cookie=0xc00c1e callchain=[0xa,0xb] trailer.id=56\n", "!diagnostic");
}

TEST_BOTH_ORDERS(cpu_maps_of_each_kind)
{
	struct raw raw = pipe_with(is_big, (struct perf_attr){ 0 });

	raw_begin(&raw, RECORD_CPU_MAP, 0);
	RAW16(&raw, 0, 3, 0xffff, 2, 300);
	raw_end(&raw);
	raw_begin(&raw, RECORD_CPU_MAP, 0);
	RAW16(&raw, 1, 2, 4);
	RAW32(&raw, 5, 2);
	raw_end(&raw);
	raw_begin(&raw, RECORD_CPU_MAP, 0);
	RAW16(&raw, 1, 2, 8, 0, 0);
	RAW64(&raw, BIT(40), 1);
	raw_end(&raw);
	raw_begin(&raw, RECORD_EVENT_UPDATE, 0);
	RAW64(&raw, 3, 7);
	RAW16(&raw, 2);
	RAW8(&raw, 1, 0);
	RAW16(&raw, 4, 6);
	raw_end(&raw);
	RAW_RECORD(&raw, RECORD_CPU_MAP, UINT64_MAX);
	RAW_EXPECT(&raw, "cpus=[-1,2,300]", "cpus=[0,2,33]", "cpus=[40,64]", "id=7 cpus=[-1,4,5,6]",
		   "malformed CPU_MAP");
}

TEST_BOTH_ORDERS(updates_describe_an_event)
{
	struct raw raw = pipe_with(is_big, (struct perf_attr){ 0 });

	for (uint64_t kind = 0; kind <= 2; kind += 2) {
		raw_begin(&raw, RECORD_EVENT_UPDATE, 0);
		RAW64(&raw, kind, 7);
		raw_string(&raw, kind ? "energy" : "Joules");
		raw_end(&raw);
	}
	RAW_RECORD(&raw, RECORD_EVENT_UPDATE, 1, 7, 0x3fd0000000000000);
	RAW_RECORD(&raw, RECORD_STAT_CONFIG, 1, 1, 250);
	RAW_EXPECT(&raw, "event 0 name=\"energy\" leader=0 position=0 unit=\"Joules\" scale=0.25",
		   "key=\"stat.interval_ms\" value=\"250\"", "!diagnostic");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(every_sample_field),
		cmocka_unit_test(a_short_sample_is_malformed),
		cmocka_unit_test(optional_parts_of_a_sample),
		cmocka_unit_test(every_attr_size),
		cmocka_unit_test(attr_tails_and_unknown_records_are_noted),
		cmocka_unit_test(maps_and_tasks),
		cmocka_unit_test(garbage_after_a_trailer_is_dropped),
		cmocka_unit_test(owners_are_found_by_id),
		cmocka_unit_test(owners_without_trailers),
		cmocka_unit_test(a_lone_event_owns_everything),
		cmocka_unit_test(cpu_maps_of_each_kind),
		cmocka_unit_test(updates_describe_an_event),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
