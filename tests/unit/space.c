#include "tests/support/test.h"

#include "base/macros.h"
#include "decode/model/code/address_space.h"

enum {
	ADDRESSES = 96,
	SPACES = 5,
};

struct answer {
	uint32_t dso;
	uint64_t offset;
};

/* A space beside one answer for each address, and those given under its present version. */
struct model {
	struct space space;
	struct answer truth[ADDRESSES], given[ADDRESSES];
	uint32_t given_in[ADDRESSES];
};

static void map_at_random(struct space_pool *pool, struct model *model, uint64_t base,
			  uint64_t *seed)
{
	const uint64_t first = random_below(seed, ADDRESSES);
	const uint64_t length = random_below(seed, 24);
	const uint64_t last = MIN(first + length, ADDRESSES - 1U);
	const struct range range = { base + first, base + last, random_below(seed, 1000),
				     (uint32_t)random_below(seed, 6) };

	space_map(pool, &model->space, range);
	for (uint64_t a = first; a <= last; a++)
		model->truth[a] =
			(struct answer){ range.dso, range.dso ? range.offset + a - first : 0 };
}

static void look_up(struct model *model, uint64_t base, uint64_t a)
{
	const struct range *range = space_find(&model->space, base + a);
	const struct answer found = { range ? range->dso : 0,
				      range ? range->offset + base + a - range->start : 0 };

	assert_int_equal(found.dso, model->truth[a].dso);
	assert_int_equal(found.offset, model->truth[a].offset);
	if (model->given_in[a] == model->space.version) {
		assert_int_equal(found.dso, model->given[a].dso);
		assert_int_equal(found.offset, model->given[a].offset);
	}
	model->given[a] = found;
	model->given_in[a] = model->space.version;
}

static void check_against_model(uint64_t base)
{
	struct space_pool pool = { 0 };
	struct model models[SPACES];
	uint64_t seed = base;

	for (int i = 0; i < SPACES; i++)
		models[i] = (struct model){ .space = space_new(&pool) };
	for (int step = 0; step < 200000; step++) {
		struct model *model = &models[random_below(&seed, SPACES)];
		struct model *child = &models[random_below(&seed, SPACES)];
		const uint64_t action = random_below(&seed, 40);

		if (action == 0 && child != model) {
			*child = *model;
			child->space = space_fork(&pool, &model->space);
		} else if (action < 8) {
			map_at_random(&pool, model, base, &seed);
		} else {
			look_up(model, base, random_below(&seed, ADDRESSES));
		}
	}
	arena_free(&pool.nodes);
}

TEST(maps_and_forks_at_the_bottom_of_memory)
{
	check_against_model(0);
}

TEST(maps_and_forks_at_the_top_of_memory)
{
	check_against_model(UINT64_MAX - ADDRESSES + 1);
}

TEST(remapping_unused_data_keeps_the_version)
{
	struct space_pool pool = { 0 };
	struct space space = space_new(&pool);

	space_map(&pool, &space, (struct range){ 0, 9, 0, 1 });
	assert_non_null(space_find(&space, 5));
	const uint32_t version = space.version;

	for (int i = 0; i < 3; i++)
		space_map(&pool, &space, (struct range){ 20, 29, 0, 2 });
	assert_int_equal(space.version, version);
	arena_free(&pool.nodes);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(maps_and_forks_at_the_bottom_of_memory),
		cmocka_unit_test(maps_and_forks_at_the_top_of_memory),
		cmocka_unit_test(remapping_unused_data_keeps_the_version),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
