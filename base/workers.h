/* A queue of tasks, and threads that take them in order. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

struct workers;

/* Threads start as tasks arrive. With none, tasks wait for workers_finish(). */
struct workers *workers_new(unsigned most_threads);
/* From any thread. */
void workers_submit(struct workers *workers, void (*run)(void *), void *argument);
/* False if no task with this argument is still waiting. */
bool workers_withdraw(struct workers *workers, const void *argument);
/* Runs on each item, with the help of any thread that is free. A task may call it. */
void workers_share(struct workers *workers, void (*run)(void *), void *items, size_t count,
		   size_t item_size);
/* Takes tasks too, until none is waiting or running. */
void workers_finish(struct workers *workers);
/* Waits for the tasks that are running, and drops the rest, for good. */
void workers_stop(struct workers *workers);
/* Stops them first. */
void workers_free(struct workers *workers);
