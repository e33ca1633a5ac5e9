#include "record/machine/task_status.h"

#include "base/alloc.h"
#include "record/machine/system.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

/* The line is "pid (name) state ppid ...", and the name may hold anything. */
bool task_status_read(struct task_status *status, int32_t pid, int32_t tid)
{
	AUTO_FREE char *line = tid == WHOLE_PROCESS
				       ? system_line("/proc/%d/stat", pid)
				       : system_line("/proc/%d/task/%d/stat", pid, tid);
	const char *before = line ? strchr(line, '(') : NULL;
	const char *after = before ? strrchr(before, ')') : NULL;

	if (!after)
		return false;
	snprintf(status->name, sizeof(status->name), "%.*s", (int)(after - before - 1), before + 1);
	return sscanf(after,
		      ") %c %" SCNd32 " %*s %*s %*s %*s %*s %*s %*s %*s %*s %" SCNd64 " %" SCNd64
		      " %" SCNd64 " %" SCNd64,
		      &status->state, &status->parent, &status->user_ticks, &status->system_ticks,
		      &status->child_user_ticks, &status->child_system_ticks) == 6;
}
