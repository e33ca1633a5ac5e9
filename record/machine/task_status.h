/* What /proc says of one process or thread. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum {
	TASK_NAME_SIZE = 64, /* a kernel worker's is longer than a program's */
	WHOLE_PROCESS = 0,
};

struct task_status {
	char name[TASK_NAME_SIZE];
	char state; /* the letter that ps shows */
	int32_t parent;
	int64_t user_ticks, system_ticks;
	int64_t child_user_ticks, child_system_ticks; /* of those that it has waited for */
};

/* `tid` may be WHOLE_PROCESS. False if the task has gone. */
bool task_status_read(struct task_status *status, int32_t pid, int32_t tid);
