#include "base/workers.h"

#include "base/vec.h"

#include <pthread.h>

struct task {
	void (*run)(void *);
	void *argument;
};

struct workers {
	pthread_mutex_t lock;
	pthread_cond_t changed, shares_done;
	VEC(struct task) tasks;
	size_t started, finished;
	VEC(pthread_t) threads;
	unsigned most_threads;
	bool is_closing;
};

struct workers *workers_new(unsigned most_threads)
{
	struct workers *workers = xcalloc(1, sizeof(*workers));

	pthread_mutex_init(&workers->lock, NULL);
	pthread_cond_init(&workers->changed, NULL);
	pthread_cond_init(&workers->shares_done, NULL);
	workers->most_threads = most_threads;
	return workers;
}

/* With the lock held: runs a task if one is waiting, or else sleeps until something changes. */
static void take_turn(struct workers *workers)
{
	if (workers->started == workers->tasks.count) {
		pthread_cond_wait(&workers->changed, &workers->lock);
		return;
	}
	const struct task task = workers->tasks.items[workers->started++];

	pthread_mutex_unlock(&workers->lock);
	task.run(task.argument);
	pthread_mutex_lock(&workers->lock);
	if (++workers->finished == workers->tasks.count)
		pthread_cond_broadcast(&workers->changed);
}

static void *work(void *argument)
{
	struct workers *workers = argument;

	pthread_mutex_lock(&workers->lock);
	while (!workers->is_closing)
		take_turn(workers);
	pthread_mutex_unlock(&workers->lock);
	return NULL;
}

void workers_submit(struct workers *workers, void (*run)(void *), void *argument)
{
	pthread_t thread;

	pthread_mutex_lock(&workers->lock);
	if (workers->finished == workers->tasks.count)
		workers->tasks.count = workers->started = workers->finished = 0;
	vec_push(&workers->tasks, { run, argument });
	const size_t useful = MIN(workers->tasks.count - workers->finished, workers->most_threads);

	if (!workers->is_closing && workers->threads.count < useful &&
	    pthread_create(&thread, NULL, work, workers) == 0)
		vec_push(&workers->threads, thread);
	pthread_cond_signal(&workers->changed);
	pthread_mutex_unlock(&workers->lock);
}

bool workers_withdraw(struct workers *workers, const void *argument)
{
	pthread_mutex_lock(&workers->lock);
	size_t i = workers->started;

	while (i < workers->tasks.count && workers->tasks.items[i].argument != argument)
		i++;
	const bool is_waiting = i < workers->tasks.count;

	if (is_waiting)
		workers->tasks.items[i] = workers->tasks.items[--workers->tasks.count];
	pthread_mutex_unlock(&workers->lock);
	return is_waiting;
}

struct shared_task {
	struct task task;
	struct workers *workers;
	size_t *left;
};

static void run_shared(void *argument)
{
	const struct shared_task *shared = argument;
	struct workers *workers = shared->workers;

	shared->task.run(shared->task.argument);
	pthread_mutex_lock(&workers->lock);
	if (!--*shared->left)
		pthread_cond_broadcast(&workers->shares_done);
	pthread_mutex_unlock(&workers->lock);
}

void workers_share(struct workers *workers, void (*run)(void *), void *items, size_t count,
		   size_t item_size)
{
	AUTO_FREE struct shared_task *tasks = xcalloc(count, sizeof(*tasks));
	size_t left = count;

	for (size_t i = 0; i < count; i++) {
		tasks[i] = (struct shared_task){ { run, (char *)items + i * item_size },
						 workers,
						 &left };
		if (i)
			workers_submit(workers, run_shared, &tasks[i]);
	}
	for (size_t i = 0; i < count; i++)
		if (!i || workers_withdraw(workers, &tasks[i]))
			run_shared(&tasks[i]);
	pthread_mutex_lock(&workers->lock);
	while (left)
		pthread_cond_wait(&workers->shares_done, &workers->lock);
	pthread_mutex_unlock(&workers->lock);
}

void workers_finish(struct workers *workers)
{
	pthread_mutex_lock(&workers->lock);
	while (workers->finished < workers->tasks.count)
		take_turn(workers);
	pthread_mutex_unlock(&workers->lock);
}

void workers_stop(struct workers *workers)
{
	pthread_mutex_lock(&workers->lock);
	workers->is_closing = true;
	pthread_cond_broadcast(&workers->changed);
	pthread_mutex_unlock(&workers->lock);
	vec_each(thread, &workers->threads)
		pthread_join(*thread, NULL);
	vec_free(&workers->threads);
}

void workers_free(struct workers *workers)
{
	workers_stop(workers);
	vec_free(&workers->tasks);
	pthread_cond_destroy(&workers->changed);
	pthread_cond_destroy(&workers->shares_done);
	pthread_mutex_destroy(&workers->lock);
	free(workers);
}
