/* The build ids of things on this machine. Each has size 0 if it cannot be found. */
#pragma once

#include "formats/perf/info.h"

struct build_id build_id_of_file(int fd);
/* From a file of bare ELF notes, as sysfs has for the kernel and each module. */
struct build_id build_id_of_notes(const char *path);
struct build_id build_id_of_vdso(void);
