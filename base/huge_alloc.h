/* Spares large buffers most of their page faults. */
#pragma once

#include <stddef.h>

/* Memory that is about to be filled, in huge pages if it is large. For free(); NULL on failure. */
void *huge_alloc(size_t size);
