/* What is mapped where: takes in maps, and finds an address's range. */
#pragma once

#include "decode/model/code/dsos.h"
#include "decode/model/tasks.h"

struct maps {
	struct tasks *tasks;
	struct dsos *dsos;
	struct db_loader *loader;
	struct space kernel_parts; /* modules and BPF programs, which lie over the kernel's range */
	struct range kernel;	   /* no dso until a record maps it */
	struct space guest_kernel;
	uint64_t rows;
};

void maps_init(struct maps *maps, struct tasks *tasks, struct dsos *dsos, struct db_loader *loader);

void maps_add(struct maps *maps, const struct mapping *map);
/* The path is the function's name, or NULL if the range is emptied. */
void maps_add_kernel_function(struct maps *maps, const struct mapping *map);

/* `process` may be NULL. NULL for an address that nothing maps. */
const struct range *maps_find(struct maps *maps, struct process *process, enum cpu_mode mode,
			      uint64_t address);

/* Changes whenever an answer that maps_find() gave for this process may have. */
static inline uint64_t maps_version(const struct maps *maps, const struct process *process)
{
	const uint32_t kernel = MAX(maps->kernel_parts.version, maps->guest_kernel.version);

	return (uint64_t)kernel << 32 | (process ? process->space.version : 0);
}
