/*
 * A .dwp package of split units. libdw reads none before 0.191, but it does open .dwo files, so a
 * package poses as the .dwo file of one unit after another.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

struct dwarf_package;

/* NULL if the file is no package. */
struct dwarf_package *dwarf_package_open(const char *path);
void dwarf_package_close(struct dwarf_package *package);

/*
 * The path of a .dwo file with the unit of that id, or NULL. Let libdw open it before the next
 * call.
 */
const char *dwarf_package_unit(struct dwarf_package *package, uint64_t id);
