/* What the loader, the readers and appending share. Private to formats/db. */
#pragma once

#include "formats/db/statement.h"

enum {
	DB_APPLICATION_ID = 0x50434e56, /* "PCNV" */
	DB_LAYOUT = 2,			/* user_version */
};

enum db_access {
	DB_READ,
	DB_WRITE,
	DB_LOAD, /* a file that nobody else knows of, so without locks */
};

/* To an existing file, whatever it holds. The message does not name it. */
sqlite3 *db_connect(const char *path, enum db_access access, struct error *err);
/* The same, but only to a pconv database that this release understands. */
sqlite3 *db_connect_to_ours(const char *path, enum db_access access, struct error *err);
bool db_check_layout(int64_t layout, struct error *err);
