/* Recursion, inlining, a callback from libc, the allocator, the vdso and system calls. */
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#define COUNT 20000

static volatile unsigned long sink;

static inline unsigned long mix(unsigned long value)
{
	return (value ^ value >> 29) * 0x9e3779b97f4a7c15UL;
}

static inline unsigned long mix_often(unsigned long value)
{
	for (int i = 0; i < 20; i++)
		value = mix(value + (unsigned long)i);
	return value;
}

__attribute__((noinline)) static unsigned long descend(int depth, unsigned long value)
{
	if (!depth)
		return mix_often(value);
	return mix(descend(depth - 1, value) ^ descend(depth - 1, value + 1));
}

static int compare(const void *a, const void *b)
{
	const unsigned long left = mix(*(const unsigned long *)a);
	const unsigned long right = mix(*(const unsigned long *)b);

	return (left > right) - (left < right);
}

static void sort(void)
{
	static unsigned long values[COUNT];

	for (int i = 0; i < COUNT; i++)
		values[i] = mix(sink + (unsigned long)i);
	qsort(values, COUNT, sizeof(*values), compare);
}

static void format(void)
{
	for (int i = 0; i < COUNT / 4; i++) {
		char *text = malloc(64);
		struct timespec now;

		clock_gettime(i % 8 ? CLOCK_MONOTONIC : CLOCK_THREAD_CPUTIME_ID, &now);
		sink += (unsigned long)snprintf(text, 64, "%ld %f", now.tv_nsec, i / 7.0);
		free(text);
	}
}

int main(void)
{
	while (clock() < CLOCKS_PER_SEC) {
		sink += descend(15, sink);
		sort();
		format();
	}
	return 0;
}
