#include "decode/symbols/search/debuginfod.h"

#include "base/file.h"

#include <dlfcn.h>
#include <pthread.h>

typedef int finder(void *client, const unsigned char *id, int id_size, char **path);

/* Loaded on demand: linking it would add libcurl and a TLS library to every start of pconv. */
static struct {
	void *(*begin)(void);
	void (*end)(void *client);
	finder *find_executable, *find_debuginfo;
} library;

static void load_library(void)
{
	void *handle = dlopen("libdebuginfod.so.1", RTLD_NOW);

	if (!handle)
		return;
	library.begin = dlsym(handle, "debuginfod_begin");
	library.end = dlsym(handle, "debuginfod_end");
	library.find_executable = dlsym(handle, "debuginfod_find_executable");
	library.find_debuginfo = dlsym(handle, "debuginfod_find_debuginfo");
}

bool debuginfod_is_usable(struct error *err)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;
	const char *servers = getenv("DEBUGINFOD_URLS");

	if (!servers || !*servers)
		return fail(err, "DEBUGINFOD_URLS names no server");
	pthread_once(&once, load_library);
	if (!library.begin || !library.end || !library.find_executable || !library.find_debuginfo)
		return fail(err, "libdebuginfod.so.1 is not installed");
	return true;
}

char *debuginfod_fetch(const struct build_id *id, enum object_file which)
{
	finder *find = which == OBJECT_FILE_CODE ? library.find_executable : library.find_debuginfo;
	void *client = library.begin();
	char *path = NULL;

	if (!client)
		return NULL;
	AUTO_CLOSE const int fd = find(client, id->bytes, id->size, &path);

	library.end(client);
	return fd >= 0 ? path : NULL;
}
