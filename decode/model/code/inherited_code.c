#include "decode/model/code/inherited_code.h"

enum {
	/* A recording can claim any ancestry, even a circular one. */
	MOST_GENERATIONS = 16,
};

static bool lists_code(struct dsos *dsos, struct process *process, uint64_t address, uint64_t time)
{
	if (!process->anonymous_dso)
		process->anonymous_dso = dsos_anonymous(dsos, process->pid);
	dsos_use(dsos, process->anonymous_dso);
	return object_lists_code(dso_at(dsos, process->anonymous_dso)->object, address, time);
}

uint32_t inherited_code_dso(struct maps *maps, struct process *process, uint32_t mapped,
			    uint64_t address, uint64_t time)
{
	const int32_t mapper = dso_at(maps->dsos, mapped)->spec.pid;

	if (!maps->dsos->symbolizer)
		return mapped;
	for (int i = 0; i < MOST_GENERATIONS && process && process->pid != mapper; i++) {
		if (lists_code(maps->dsos, process, address, time))
			return process->anonymous_dso;
		process = process->parent ? process_at(maps->tasks, process->parent) : NULL;
	}
	return mapped;
}
