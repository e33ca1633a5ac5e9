/* Files by build id from the servers in DEBUGINFOD_URLS. The only use of the network. */
#pragma once

#include "base/error.h"
#include "decode/symbols/elf/build_id.h"
#include "decode/symbols/object_state.h"

/* False if the client library or the list of servers is missing. */
bool debuginfod_is_usable(struct error *err);
/* The path of the client's cached copy, to be freed, or NULL. */
char *debuginfod_fetch(const struct build_id *id, enum object_file which);
