/* Records for what was there before the recording began, as the kernel would have written them. */
#pragma once

#include "record/binaries.h"
#include "record/output.h"

struct existing {
	struct output *output;
	struct binaries *binaries;
	struct perf_trailer trailer; /* of the first event, and all zero */
	bool wants_data_maps;
	struct text records;
};

/* The kernel's own map and its modules. False if their addresses are hidden from this user. */
bool existing_kernel(struct existing *existing);
/* A process's threads and maps. One that has gone is passed over. */
void existing_process(struct existing *existing, int32_t pid);
void existing_processes(struct existing *existing);
void existing_cgroups(struct existing *existing);
/* Writes what is left, and frees the rest. */
void existing_finish(struct existing *existing);
