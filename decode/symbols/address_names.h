/* Answers one object's queries: the function from its symbol table, the rest from DWARF. */
#pragma once

#include "decode/symbols/object_state.h"

void object_load_dwarf(struct object *object);
void object_answer_queries(struct object *object);
