#include "decode/model/waits/wakers.h"

/*
 * A packet for the same machine is delivered in a soft interrupt, which its sender runs as it
 * enables those again. That is the sender's doing. Any other merely borrows the thread's CPU.
 */
static bool delivers_own_packet(uint32_t stack, const struct stacks *stacks,
				const struct frames *frames)
{
	bool is_local_packet = false;

	for (; stack; stack = stacks->nodes.items[stack - 1].parent) {
		for (uint32_t id = stacks->nodes.items[stack - 1].location; id;
		     id = frame_at(frames, id)->inlined_into) {
			const char *name =
				frames->functions.items[frame_at(frames, id)->function - 1].name;

			if (strstr(name, "irq_exit"))
				return false;
			if (strstr(name, "local_bh_enable"))
				return is_local_packet;
			is_local_packet |= strcmp(name, "process_backlog") == 0;
		}
	}
	return false;
}

bool is_woken_by_thread(const struct entry *wakeup, const struct stacks *stacks,
			const struct frames *frames)
{
	return wakeup->context == WAKING_IN_THREAD ||
	       (wakeup->context == WAKING_IN_SOFTIRQ &&
		delivers_own_packet(wakeup->stack, stacks, frames));
}
