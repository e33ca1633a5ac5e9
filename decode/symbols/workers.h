/* A queue of tasks, and threads that take them in order. */
#pragma once

struct workers;

/* Threads start as tasks arrive. With none, tasks wait for workers_finish(). */
struct workers *workers_new(unsigned most_threads);
/* From any thread. */
void workers_submit(struct workers *workers, void (*run)(void *), void *argument);
/* Takes tasks too, until none is waiting or running. */
void workers_finish(struct workers *workers);
/* Waits for the tasks that are running, and drops the rest. */
void workers_free(struct workers *workers);
