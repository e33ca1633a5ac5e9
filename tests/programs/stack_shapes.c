/* stack_shapes [SHAPE MILLISECONDS]...: spends that CPU time under each awkward kind of stack. */
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#define KEEP __attribute__((noinline))
#define ROUNDS 20000

static volatile long sink;
static long budget_ms;

KEEP static int has_time(void)
{
	return clock() / (CLOCKS_PER_SEC / 1000) < budget_ms;
}

KEEP static void spin(void)
{
	for (long i = 0; i < 10L * ROUNDS; i++)
		sink += i;
}

KEEP static void plain(void)
{
	while (has_time())
		spin();
}

KEEP static void handler(int number)
{
	plain();
	sink += number;
}

KEEP static void in_signal(void)
{
	sigaction(SIGUSR1, &(struct sigaction){ .sa_handler = handler }, NULL);
	raise(SIGUSR1);
}

KEEP static void in_vdso(void)
{
	struct timespec now;

	while (has_time())
		for (int i = 0; i < ROUNDS; i++)
			clock_gettime(CLOCK_MONOTONIC_COARSE, &now);
}

/* Build with -fno-builtin, so that labs() stays a call. */
KEEP static void in_stub(void)
{
	while (has_time())
		for (long i = 0; i < ROUNDS; i++)
			sink = labs(i);
}

/* A realigned frame of variable size, whose rule is an expression. */
KEEP static void realigned(void)
{
	_Alignas(64) volatile char aligned[64];
	volatile char *variable = __builtin_alloca((size_t)(sink & 15) + 1);

	aligned[0] = variable[0] = 1;
	plain();
	sink += aligned[0];
}

KEEP static void large_frame(void)
{
	volatile char buffer[3000];

	buffer[0] = 1;
	plain();
	sink += buffer[0];
}

KEEP static void *worker(void *unused)
{
	plain();
	return unused;
}

KEEP static void in_thread(void)
{
	pthread_t thread;

	if (pthread_create(&thread, NULL, worker, NULL) == 0)
		pthread_join(thread, NULL);
}

int main(int argc, char **argv)
{
	static const struct {
		const char *name;
		void (*run)(void);
	} shapes[] = { { "plain", plain },	{ "signal", in_signal }, { "vdso", in_vdso },
		       { "stub", in_stub },	{ "thread", in_thread }, { "realigned", realigned },
		       { "large", large_frame } };

	for (int word = 1; word + 1 < argc; word += 2) {
		budget_ms += strtol(argv[word + 1], NULL, 10);
		for (size_t i = 0; i < sizeof(shapes) / sizeof(shapes[0]); i++)
			if (strcmp(argv[word], shapes[i].name) == 0)
				shapes[i].run();
	}
	return 0;
}
