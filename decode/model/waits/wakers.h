/* Who is behind a wakeup. */
#pragma once

#include "decode/model/code/frames.h"
#include "decode/model/waits/journal.h"

/* Whether the thread that was running caused it, rather than an interrupt. */
bool is_woken_by_thread(const struct entry *wakeup, const struct stacks *stacks,
			const struct frames *frames);
