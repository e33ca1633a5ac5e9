/* Answers one object's queries: the function from its symbol table, the rest from DWARF. */
#pragma once

#include "decode/symbols/object_state.h"

/* The address of an offset in the object's symbol table. False if no segment holds it. */
bool object_address(const struct object *object, uint64_t offset, uint64_t *address);
/* Finds the dwz file and the entry in the cache. Comes before the next two. */
void object_prepare_dwarf(struct object *object);
void object_load_dwarf(struct object *object);
void object_answer_queries(struct object *object);
