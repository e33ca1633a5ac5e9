#include "tests/support/test.h"

#include "base/vec.h"
#include "decode/perf/order/sorter.h"

struct added {
	uint64_t time;
	size_t size;
	bool is_taken;
};

struct model {
	struct sorter *sorter;
	VEC(struct added) items;
};

static void add(struct model *model, uint64_t time, size_t size)
{
	struct error err;
	uint8_t *bytes = sorter_add(model->sorter, time, sizeof(size_t) + size, &err);

	assert_non_null(bytes);
	memcpy(bytes, &model->items.count, sizeof(size_t));
	memset(bytes + sizeof(size_t), (uint8_t)model->items.count, size);
	vec_push(&model->items, { .time = time, .size = size });
}

static struct added *earliest(const struct model *model, uint64_t limit)
{
	struct added *best = NULL;

	vec_each(item, &model->items)
		if (!item->is_taken && item->time <= limit && (!best || item->time < best->time))
			best = item;
	return best;
}

static void take_up_to(struct model *model, uint64_t limit)
{
	for (;;) {
		struct added *expected = earliest(model, limit);
		const struct sorter_item *item;
		struct error err;

		assert_true(sorter_take(model->sorter, limit, &item, &err));
		if (!expected) {
			assert_null(item);
			return;
		}
		const size_t index = (size_t)(expected - model->items.items);

		assert_non_null(item);
		assert_int_equal(item->time, expected->time);
		assert_int_equal(item->size, sizeof(size_t) + expected->size);
		assert_memory_equal(item->bytes, &index, sizeof(index));
		if (expected->size)
			assert_int_equal(item->bytes[item->size - 1], (uint8_t)index);
		expected->is_taken = true;
	}
}

/* Rising runs with many ties, a few items larger than a chunk, and takes in between. */
static void check_against_model(uint64_t seed, size_t budget)
{
	struct model model = { .sorter = sorter_new(budget) };
	uint64_t time = 0;

	for (int i = 0; i < 1500; i++) {
		time = random_below(&seed, 20) ? time + random_below(&seed, 3)
					       : random_below(&seed, 400);
		add(&model, time, random_below(&seed, random_below(&seed, 200) ? 3000 : 400000));
		assert_true(sorter_memory_held(model.sorter) <= budget + KIB(600));
		if (!random_below(&seed, 300))
			take_up_to(&model, random_below(&seed, 300));
	}
	take_up_to(&model, UINT64_MAX);
	sorter_free(model.sorter);
	vec_free(&model.items);
}

TEST(sorts_stably_in_memory)
{
	for (uint64_t seed = 0; seed < 4; seed++)
		check_against_model(seed, MIB(64));
}

TEST(sorts_stably_through_the_scratch_file)
{
	for (uint64_t seed = 0; seed < 4; seed++)
		check_against_model(seed, KIB(256));
}

TEST(names_the_scratch_directory_that_fails)
{
	struct sorter *sorter = sorter_new(1);
	struct error err;

	setenv("TMPDIR", "/no/such/place", 1);
	assert_non_null(sorter_add(sorter, 1, KIB(100), &err));
	assert_null(sorter_add(sorter, 2, KIB(100), &err));
	assert_non_null(strstr(err.message, "/no/such/place"));
	unsetenv("TMPDIR");
	sorter_free(sorter);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(sorts_stably_in_memory),
		cmocka_unit_test(sorts_stably_through_the_scratch_file),
		cmocka_unit_test(names_the_scratch_directory_that_fails),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
