/*
 * A forked process keeps its parent's anonymous maps, and no record says when it writes code of
 * its own into them. Only its own map or jitdump does.
 */
#pragma once

#include "decode/model/code/maps.h"

/*
 * The dso that names `address` in a map that `process` inherited, and whose dso is `mapped`: that
 * of the nearest of the process and its ancestors to list the address.
 */
uint32_t inherited_code_dso(struct maps *maps, struct process *process, uint32_t mapped,
			    uint64_t address, uint64_t time);
