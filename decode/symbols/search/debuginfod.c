#include "decode/symbols/search/debuginfod.h"

#include "base/file.h"

#include <dlfcn.h>
#include <errno.h>
#include <pthread.h>

static const struct diag_kind debuginfod_failed = { "debuginfod_failed", SEVERITY_WARNING };

typedef int progress_listener(void *client, long done, long total);
typedef int finder(void *client, const unsigned char *id, int id_size, char **path);

/* Loaded on demand: linking it would add libcurl and a TLS library to every start of pconv. */
static struct {
	void *(*begin)(void);
	void (*set_progress)(void *client, progress_listener *listener);
	finder *find_executable, *find_debuginfo;
} library;

/* One for the process, so that connections are reused. It serves one thread at a time. */
static struct {
	pthread_mutex_t lock;
	void *handle;
	bool has_timed_out;
	const char *wanted;
	download_listener *listener;
} client = { .lock = PTHREAD_MUTEX_INITIALIZER };

void debuginfod_on_progress(download_listener *listener)
{
	client.listener = listener;
}

static int pass_progress_on(void *unused, long done, long total)
{
	(void)unused;
	/* Without a size, the first number counts the library's own rounds. */
	client.listener(client.wanted, total > 0 ? (uint64_t)done : 0,
			total > 0 ? (uint64_t)total : 0);
	return 0;
}

static void load_library(void)
{
	void *handle = dlopen("libdebuginfod.so.1", RTLD_NOW);

	if (!handle)
		return;
	library.begin = dlsym(handle, "debuginfod_begin");
	library.set_progress = dlsym(handle, "debuginfod_set_progressfn");
	library.find_executable = dlsym(handle, "debuginfod_find_executable");
	library.find_debuginfo = dlsym(handle, "debuginfod_find_debuginfo");
	if (!library.begin || !library.set_progress || !library.find_executable ||
	    !library.find_debuginfo)
		return;
	client.handle = library.begin();
	if (client.handle && client.listener)
		library.set_progress(client.handle, pass_progress_on);
}

bool debuginfod_is_usable(struct error *err)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;
	const char *servers = getenv("DEBUGINFOD_URLS");

	if (!servers || !*servers)
		return fail(err, "DEBUGINFOD_URLS names no server");
	pthread_once(&once, load_library);
	return client.handle || fail(err, "libdebuginfod.so.1 is not installed");
}

/* The library reports a certificate that it does not trust as a refused connection. */
static const char *describe_failure(int number)
{
	switch (number) {
	case ETIME:
		return "the server did not answer in time (DEBUGINFOD_TIMEOUT)";
	case ECONNREFUSED:
		return "the connection was refused, or the server's certificate is not trusted";
	case EHOSTUNREACH:
		return "the server's name is unknown";
	case EFBIG:
		return "the file is larger than DEBUGINFOD_MAXSIZE";
	default:
		return strerror(number);
	}
}

/* A descriptor, or a negative errno. A server that timed out would make each file wait as long. */
static int ask(finder *find, const struct build_id *id, const char *name, char **path)
{
	pthread_mutex_lock(&client.lock);
	client.wanted = name;
	const int result =
		client.has_timed_out ? -ETIME : find(client.handle, id->bytes, id->size, path);

	client.has_timed_out = result == -ETIME;
	if (client.listener)
		client.listener(NULL, 0, 0);
	pthread_mutex_unlock(&client.lock);
	return result;
}

char *debuginfod_fetch(struct object *object, const struct build_id *id, enum object_file which)
{
	finder *find = which == OBJECT_FILE_CODE ? library.find_executable : library.find_debuginfo;
	char *path = NULL;
	AUTO_CLOSE const int fd = ask(find, id, object->spec.name, &path);

	if (fd < 0 && fd != -ENOENT && !debuginfod_failure(object))
		diag_note(&object->diags, &debuginfod_failed, DIAG_NO_OFFSET,
			  "debuginfod could not be asked for %s: %s", object->spec.name,
			  describe_failure(-fd));
	return fd >= 0 ? path : NULL;
}

const char *debuginfod_failure(const struct object *object)
{
	vec_each(entry, &object->diags.entries)
		if (entry->kind == &debuginfod_failed)
			return entry->message;
	return NULL;
}
