/* The model, driven as a text importer drives it: through model.h, with no perf.data. */
#include "tests/support/test.h"

#include "analyze/checks/check.h"
#include "base/text.h"
#include "decode/model/model.h"
#include "formats/db/database.h"
#include "formats/db/facts.h"
#include "formats/db/loader.h"
#include "formats/db/statement.h"

#include <inttypes.h>

struct import {
	struct staged_file file;
	struct db_loader *loader;
	struct model *model;
	sqlite3 *db;
};

static struct error err;

static int start(void **state)
{
	static const struct decode_options options = { .path = "pasted.txt" };
	struct import *import = *state = xcalloc(1, sizeof(*import));
	AUTO_FREE char *path = xasprintf("%s/model.db", file_scratch_directory());

	assert_true(staged_file_open(&import->file, path, 0600, &err));
	import->loader = db_loader_open(&import->file, &err);
	import->model = model_open(import->loader, &options);
	return 0;
}

static int discard(void **state)
{
	struct import *import = *state;

	sqlite3_close(import->db);
	model_free(import->model);
	db_loader_close(import->loader);
	staged_file_discard(&import->file);
	free(import);
	return 0;
}

/* Rows are separated by "; " and columns by blanks, and NULL is "-". */
static void assert_rows(const struct import *import, const char *sql, const char *expected)
{
	AUTO_FINALIZE sqlite3_stmt *query = db_prepare(import->db, sql, &err);
	AUTO(text_free) struct text rows = { 0 };

	assert_non_null(query);
	while (db_next_row(query))
		for (int i = 0; i < sqlite3_column_count(query); i++)
			text_printf(&rows, "%s%s",
				    i		  ? " "
				    : rows.length ? "; "
						  : "",
				    sqlite3_column_type(query, i) == SQLITE_NULL
					    ? "-"
					    : db_column_text(query, i));
	assert_true(db_ended_well(query, &err));
	assert_string_equal(text_chars(&rows), expected);
}

static void finish(struct import *import)
{
	const struct recording recording = { .uid = "0123", .is_complete = true };
	AUTO(diags_free) struct diags diags = { 0 };

	assert_true(model_finish(import->model, &recording, &diags, &err));
	assert_true(db_complete_facts(db_loader_connection(import->loader), checks_for_database(),
				      &err));
	assert_true(db_loader_finish(import->loader, &err));
	import->db = db_open(import->file.temporary_path, &err);
	assert_non_null(import->db);
	assert_rows(import, "PRAGMA integrity_check", "ok");
	assert_rows(import, "PRAGMA foreign_key_check", "");
}

static uint32_t add_event(struct model *model, const char *name)
{
	const uint32_t event = model_add_event(model);

	model_describe_event(model, event, &(const struct event_spec){ .name = name });
	return event;
}

static void test_named_frames_reach_every_view(void **state)
{
	struct import *import = *state;
	struct model *model = import->model;
	const struct named_frame frames[] = {
		{ "ext4_read", .dso = "[ext4]", .is_kernel = true },
		{ "next", "io.h", .line = 3, .is_inlined = true },
		{ "_Z5parsev", "parse.cc", "/opt/app", 20, .has_offset = true, .offset = 64 },
		{ "main", "main.c", "/opt/app", .line = 7 },
		{ 0 },
	};
	struct sample sample = { .event = add_event(model, "cpu-clock:u"),
				 .has_time = true,
				 .time = 1000,
				 .period = 10,
				 .stack = { .frames = frames, .frame_count = COUNT_OF(frames) } };

	model_name_thread(model, 5, 6, "my app", false);
	sample.thread = model_thread(model, 5, 6);
	model_add_fields(model, model_add_sample(model, &sample), "{\"fd\":4}", 8);
	sample.stack = (struct sample_stack){ .frames = frames + 1, .frame_count = 4 };
	model_add_sample(model, &sample);
	finish(import);
	assert_rows(import,
		    "SELECT event, ts, comm, tid, cpu, ip, function, dso, fields FROM sample",
		    "cpu-clock:u 1000 my app 6 - - ext4_read [ext4] {\"fd\":4}; "
		    "cpu-clock:u 1000 my app 6 - - next app -");
	assert_rows(import,
		    "SELECT f.function, f.dso, f.dso_offset, f.file, f.line, f.is_inlined FROM "
		    "sample s "
		    "JOIN stack_frame f USING (stack_id) WHERE s.id = 2 ORDER BY level",
		    "next app 64 io.h 3 1; parse app 64 parse.cc 20 0; main app - main.c 7 0; "
		    "[unknown] [unknown] - - - 0");
	assert_rows(import, "SELECT function, self, total FROM function_profile ORDER BY 1",
		    "[unknown] 0 20; ext4_read 10 10; main 0 20; next 10 20; parse 0 20");
	assert_rows(import, "SELECT name, path, kind, symbols FROM dso ORDER BY 1",
		    "[ext4] - module given; [unknown] - unknown given; app /opt/app file given");
	assert_rows(import, "SELECT type, weight_unit, sample_period FROM event", "- ns -");
}

/* Folded stacks over three functions, with recursion, across many batches. */
static void test_totals_equal_a_direct_count(void **state)
{
	static const char *const names[] = { "a", "b", "c" };
	struct import *import = *state;
	const uint32_t event = add_event(import->model, "samples");
	uint64_t seed = 1, self[COUNT_OF(names)] = { 0 }, total[COUNT_OF(names)] = { 0 };
	AUTO(text_free) struct text expected = { 0 };

	for (int line = 0; line < 1000; line++) {
		struct named_frame frames[6] = { 0 };
		const struct sample sample = {
			.event = event,
			.period = 1 + random_below(&seed, 99),
			.stack = { .frames = frames,
				   .frame_count =
					   1 + (uint32_t)random_below(&seed, COUNT_OF(frames)) }
		};
		uint64_t seen = 0;

		for (uint32_t i = 0; i < sample.stack.frame_count; i++) {
			const uint64_t name = random_below(&seed, COUNT_OF(names));

			frames[i].function = names[name];
			frames[i].is_inlined = !random_below(&seed, 4);
			self[name] += i ? 0 : sample.period;
			total[name] += seen & BIT(name) ? 0 : sample.period;
			seen |= BIT(name);
		}
		model_add_sample(import->model, &sample);
	}
	finish(import);
	for (size_t i = 0; i < COUNT_OF(names); i++)
		text_printf(&expected, "%s%s %" PRIu64 " %" PRIu64, i ? "; " : "", names[i],
			    self[i], total[i]);
	assert_rows(import, "SELECT function, self, total FROM function_profile ORDER BY 1",
		    expected.chars);
	assert_rows(import, "SELECT count(*), count(ts), count(tid) FROM sample", "1000 0 0");
}

static void test_rounds_of_counts_get_deltas(void **state)
{
	struct import *import = *state;
	struct model *model = import->model;
	const uint32_t stream = model_stream(model, add_event(model, "cycles"), 2, 0);

	model_add_round_count(model, stream, (struct count){ 100, 10, 5, true, true });
	model_end_round(model, 10, false);
	model_add_round_count(model, stream, (struct count){ 250, 20, 15, true, true });
	model_end_round(model, 20, true);
	model_add_round_count(model, stream, (struct count){ .value = 7 });
	finish(import);
	assert_rows(import, "SELECT run, round, ts, cpu, delta, running_delta_ns FROM counter",
		    "1 1 10 2 100 5; 1 2 20 2 150 10; 2 1 - 2 7 -");
}

static void test_losses_throttles_and_switches_need_no_records(void **state)
{
	struct import *import = *state;
	struct model *model = import->model;
	const uint32_t stream = model_stream(model, add_event(model, "cycles"), 0, 0);
	const uint32_t thread = model_thread(model, 5, 5);

	model_add_loss(model,
		       &(const struct loss){ LOSS_RING, .cpu = NO_CPU, .time = 5, .count = 9 });
	model_add_throttle(model, &(const struct throttle_change){ .begins = true,
								   .stream = stream,
								   .moment = { thread, 0, 10 } });
	model_add_throttle(model, &(const struct throttle_change){ .stream = stream,
								   .moment = { thread, 0, 14 } });
	model_add_switch(model, (struct moment){ thread, 0, 20 },
			 (struct context_switch){ .is_out = true, .leaving = LEAVING_SLEEPS });
	model_add_switch(model, (struct moment){ thread, 1, 50 }, (struct context_switch){ 0 });
	finish(import);
	assert_rows(import, "SELECT lost FROM health", "9");
	assert_rows(import, "SELECT event, duration_ns FROM throttle", "cycles 4");
	assert_rows(import, "SELECT tid, duration_ns, is_preempted FROM off_cpu", "5 30 0");
}

#define IMPORT_TEST(name) cmocka_unit_test_setup_teardown(test_##name, start, discard)

int main(void)
{
	const struct CMUnitTest tests[] = {
		IMPORT_TEST(named_frames_reach_every_view),
		IMPORT_TEST(totals_equal_a_direct_count),
		IMPORT_TEST(rounds_of_counts_get_deltas),
		IMPORT_TEST(losses_throttles_and_switches_need_no_records),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
