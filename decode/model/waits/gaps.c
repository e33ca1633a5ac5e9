#include "decode/model/waits/gaps.h"

/* Each gap is listed a second time under this. */
static const int64_t any_cpu = INT64_MIN;

void gaps_add(gap_list *gaps, int64_t cpu, uint64_t from, uint64_t to)
{
	vec_push(gaps, { cpu, from, to });
	vec_push(gaps, { any_cpu, from, to });
}

static int compare_gaps(const void *left, const void *right)
{
	const struct gap *a = left, *b = right;

	return COMPARE(a->cpu, b->cpu) ?: COMPARE(a->to, b->to);
}

/* Each gap takes the earliest start of those that end later, so that one search is enough. */
void gaps_index(gap_list *gaps)
{
	vec_sort(gaps, compare_gaps);
	for (size_t i = gaps->count; i > 1; i--) {
		struct gap *earlier = &gaps->items[i - 2];

		if (earlier->cpu == earlier[1].cpu)
			earlier->from = MIN(earlier->from, earlier[1].from);
	}
}

static uint64_t next_listed(const gap_list *gaps, int64_t cpu, uint64_t time)
{
	const struct gap wanted = { .cpu = cpu, .to = time };
	size_t low = 0, high = gaps->count;

	while (low < high) {
		const size_t middle = (low + high) / 2;

		if (compare_gaps(&gaps->items[middle], &wanted) <= 0)
			low = middle + 1;
		else
			high = middle;
	}
	return low < gaps->count && gaps->items[low].cpu == cpu ? gaps->items[low].from : NO_GAP;
}

uint64_t gaps_next(const gap_list *gaps, int64_t cpu, uint64_t time)
{
	if (cpu == NO_CPU)
		return next_listed(gaps, any_cpu, time);
	const uint64_t own = next_listed(gaps, cpu, time), shared = next_listed(gaps, NO_CPU, time);

	return MIN(own, shared);
}
