/* Spends its time in nested inlined calls, an aliased function and the C library. */
#include <stdlib.h>
#include <string.h>

#define INLINED static inline __attribute__((always_inline))
#define OUT_OF_LINE __attribute__((noinline))

#ifndef ROUNDS
#define ROUNDS 20000
#endif

static volatile unsigned sink;

INLINED void innermost(unsigned i)
{
	sink += i * i;
}

INLINED void middle(unsigned count)
{
	for (unsigned i = 0; i < count; i++)
		innermost(i);
}

void outer(unsigned count);
OUT_OF_LINE void outer(unsigned count)
{
	middle(count);
	sink ^= count;
}

static OUT_OF_LINE void __churn(unsigned count)
{
	while (count--)
		sink = sink * 3 + 1;
}

void churn_weakly(unsigned count) __attribute__((weak, alias("__churn")));
void churn(unsigned count) __attribute__((alias("__churn")));

int main(int argc, char **argv)
{
	for (unsigned i = 0; i < ROUNDS; i++) {
		outer(300 + (unsigned)argc);
		churn(200 + (unsigned)argc);
		sink += (unsigned)strtol(argv[0] + i % 2, NULL, 36);
	}
	return 0;
}
