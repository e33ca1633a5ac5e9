/* --control: commands from another program, over a FIFO or an inherited descriptor. */
#pragma once

#include "record/events/descriptors.h"
#include "record/run_log.h"

struct control {
	int fd, ack_fd; /* -1: none */
};

/* `spec` is "fifo:PATH[,ACK_PATH]", "fd:N[,ACK_N]" or NULL. Close it even after a failure. */
bool control_open(struct control *control, const char *spec, struct error *err);
void control_close(struct control *control);

/* Carries out the commands that are waiting. False on "stop". */
bool control_serve(struct control *control, struct counters *counters, struct run_log *log,
		   notice_fn *notice);
