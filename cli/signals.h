/* Ways to die that leave no staged file behind. */
#pragma once

void clean_up_on_signals(void);
void clean_up_on_exhaustion(void);
