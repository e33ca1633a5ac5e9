#include "decode/model/waits/rivals.h"

static uint64_t length_since(const struct turn *turn, uint64_t time)
{
	return turn->end - MIN(turn->end, MAX(turn->start, time));
}

void rivals_add(turn_list *turns, struct turn turn)
{
	while (turns->count &&
	       length_since(&turns->items[turns->count - 1], 0) <= length_since(&turn, 0))
		turns->count--;
	vec_push(turns, turn);
}

uint32_t rivals_since(const turn_list *turns, uint64_t time)
{
	size_t low = 0, high = turns->count;

	while (low < high) {
		const size_t middle = (low + high) / 2;

		if (turns->items[middle].end <= time)
			low = middle + 1;
		else
			high = middle;
	}
	if (low == turns->count)
		return 0;
	/* The first may have begun earlier, and then counts only in part. */
	const struct turn *first = &turns->items[low];

	return low + 1 < turns->count && length_since(first + 1, time) > length_since(first, time)
		       ? first[1].task
		       : first->task;
}
