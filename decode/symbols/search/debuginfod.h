/* Files by build id from the servers in DEBUGINFOD_URLS. The only use of the network. */
#pragma once

#include "base/error.h"
#include "decode/symbols/elf/build_id.h"
#include "decode/symbols/object_state.h"

/* `total` is 0 while it is unknown, and `name` is NULL at the end. Called by one thread at a time.
 */
typedef void download_listener(const char *name, uint64_t done, uint64_t total);

/* Before any conversion. */
void debuginfod_on_progress(download_listener *listener);

/* False if the client library or the list of servers is missing. */
bool debuginfod_is_usable(struct error *err);
/* The path of the client's cached copy, to be freed, or NULL. Notes any cause but "not there". */
char *debuginfod_fetch(struct object *object, const struct build_id *id, enum object_file which);
/* That note, or NULL. */
const char *debuginfod_failure(const struct object *object);
