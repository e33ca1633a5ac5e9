/* Ways to die that leave no staged file behind. */
#pragma once

void clean_up_on_signals(void);
/*
 * Ctrl-C reaches every program of a pipeline. If standard input is a pipe, the first one is then
 * left to its writer: it ends this process only if the writer is still there a little later.
 */
void outlast_the_writer_on_interrupt(void);
void clean_up_on_exhaustion(void);
