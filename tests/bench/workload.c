/* Profiling workload: two threads, 400 functions, call depth 10-30, a skewed
 * mix of 8192 call paths, some libc and system-call time. The sequence of
 * calls is fixed; only how far it gets depends on the machine.
 *
 * usage: workload SECONDS    (CPU seconds per thread, so that the sample
 *                             count does not depend on the machine's load)
 * build: cc -O2 -g -fno-omit-frame-pointer -pthread workload.c
 */
#include <pthread.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>

/* With 24, most samples have a stack of their own. */
#ifndef PATH_BITS
#define PATH_BITS 13
#endif

enum {
	FUNCTIONS = 400,
	BUFFER_SIZE = 1 << 16
};

struct walk {
	uint32_t path; /* branch choices not yet taken, one bit each */
	uint32_t rng;
	int depth; /* calls left to make */
	char buffer[BUFFER_SIZE];
};

typedef uint32_t step_fn(struct walk *);
static step_fn *const steps[FUNCTIONS];
static double seconds;

static inline uint32_t next(uint32_t x)
{
	x ^= x << 13;
	x ^= x >> 17;
	return x ^ (x << 5);
}

static int compare(const void *a, const void *b)
{
	return *(const char *)a - *(const char *)b;
}

static __attribute__((noinline)) void use_system(struct walk *w)
{
	char *page;

	switch ((w->rng >> 8) % 4) {
	case 0:
		memset(w->buffer, (int)w->rng, BUFFER_SIZE);
		break;
	case 1:
		for (int i = 0; i < 32; i++)
			snprintf(w->buffer + 8 * i, 64, "%u %f", w->rng, w->rng / 7.0);
		break;
	case 2:
		qsort(w->buffer, 256, 1, compare);
		break;
	default:
		page = mmap(NULL, 4096, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
		if (page != MAP_FAILED) {
			*(volatile char *)page = 1;
			munmap(page, 4096);
		}
	}
}

static inline __attribute__((always_inline)) uint32_t step(struct walk *w, uint32_t id)
{
	uint32_t x = w->rng + id, branch = 0;

	for (int i = w->depth ? 8 : 1500; i > 0; i--)
		x = next(x);
	if (w->depth == 0) {
		if (w->rng % 8 == 0)
			use_system(w);
		return x;
	}
	if (w->depth-- <= PATH_BITS) { /* paths share their outer frames */
		branch = w->path & 1;
		w->path >>= 1;
	}
	return x ^ steps[(id * 21 + 7 + branch * (id + 13)) % FUNCTIONS](w);
}

#define FIVE(m, a, b, c, d, e) m(a) m(b) m(c) m(d) m(e)
#define TEN(m, p) FIVE(m, p##0, p##1, p##2, p##3, p##4) FIVE(m, p##5, p##6, p##7, p##8, p##9)
#define FIFTY(m, a, b, c, d, e) TEN(m, a) TEN(m, b) TEN(m, c) TEN(m, d) TEN(m, e)
#define HUNDRED(m, p) FIFTY(m, p##0, p##1, p##2, p##3, p##4) FIFTY(m, p##5, p##6, p##7, p##8, p##9)
#define ALL(m) HUNDRED(m, 1) HUNDRED(m, 2) HUNDRED(m, 3) HUNDRED(m, 4)
#define DEFINE(n)                                                                                  \
	static uint32_t step_##n(struct walk *w)                                                   \
	{                                                                                          \
		return step(w, n);                                                                 \
	}
#define LIST(n) step_##n,
ALL(DEFINE)
static step_fn *const steps[FUNCTIONS] = { ALL(LIST) };

static double thread_seconds(void)
{
	struct timespec now;

	clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
	return now.tv_sec + now.tv_nsec / 1e9;
}

static void *run(void *arg)
{
	struct walk *w = arg;
	volatile uint32_t sink;

	while (thread_seconds() < seconds) {
		for (int i = 0; i < 64; i++) {
			w->rng = next(w->rng);
			/* Dropping a random number of bits makes the low paths hot. */
			w->path = (w->rng >> (32 - PATH_BITS)) >> (w->rng >> 10) % 6;
			w->depth = 10 + (int)(w->path % 21);
			sink = steps[0](w);
		}
	}
	(void)sink;
	return NULL;
}

int main(int argc, char **argv)
{
	static struct walk walks[2];
	pthread_t other;

	if (argc != 2 || (seconds = atof(argv[1])) <= 0) {
		fputs("usage: workload SECONDS\n", stderr);
		return 2;
	}
	walks[0].rng = 1;
	walks[1].rng = 2;
	if (pthread_create(&other, NULL, run, &walks[1]) != 0)
		return 1;
	run(&walks[0]);
	return pthread_join(other, NULL) != 0;
}
