/* Replays the journal, and cuts each thread's life into states that leave no hole. */
#pragma once

#include "decode/model/code/frames.h"
#include "decode/model/waits/coverage.h"

/* Appends thread_state, state_profile and off_cpu. The frames have their names. */
bool states_append(struct waits *waits, const struct coverage *coverage,
		   const struct stacks *stacks, const struct frames *frames, struct error *err);
