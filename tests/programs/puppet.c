/*
 * A process to attach to. It starts two threads and says "ready". Then each byte on standard
 * input makes one more thread spin for a moment and exit: the two, and at last the main one.
 */
#include <pthread.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <time.h>
#include <unistd.h>

enum {
	THREADS = 2,
	SPIN_NS = 30000000,
};

static __attribute__((noinline)) void spin_on_cue(void)
{
	struct timespec used = { 0 };
	char cue;

	if (read(STDIN_FILENO, &cue, 1) != 1)
		return;
	while (!used.tv_sec && used.tv_nsec < SPIN_NS) {
		for (volatile int i = 0; i < 100000; i++)
			continue;
		clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used);
	}
}

static void *work(void *barrier)
{
	prctl(PR_SET_NAME, "odd) name (");
	pthread_barrier_wait(barrier);
	spin_on_cue();
	return NULL;
}

int main(void)
{
	pthread_t threads[THREADS];
	pthread_barrier_t named;

	pthread_barrier_init(&named, NULL, THREADS + 1);
	for (int i = 0; i < THREADS; i++)
		pthread_create(&threads[i], NULL, work, &named);
	pthread_barrier_wait(&named);
	puts("ready");
	fflush(stdout);
	for (int i = 0; i < THREADS; i++)
		pthread_join(threads[i], NULL);
	spin_on_cue();
	return 0;
}
