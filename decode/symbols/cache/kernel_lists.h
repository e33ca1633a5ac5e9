/* kallsyms_read() through the cache. */
#pragma once

#include "decode/symbols/kernel/kallsyms.h"

/* For /proc/kallsyms. Leaves out BPF programs and trampolines, which come and go unseen. */
bool kernel_list_read_live(struct kallsyms *kallsyms, int fd, uint64_t cache_limit,
			   struct error *err);
/* For a regular file. */
bool kernel_list_read_saved(struct kallsyms *kallsyms, int fd, uint64_t cache_limit,
			    struct error *err);
