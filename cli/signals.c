#include "cli/signals.h"

#include "base/file.h"
#include "cli/command.h"
#include "cli/output/message.h"

#include <poll.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdint.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
	HEX = 16,
	WRITER_GRACE_SECONDS = 4,
	STACK_ROOM = KIB(512), /* libdw reads line tables onto the stack */
};

static void die_by_signal(int number)
{
	staged_files_remove_all(); /* NOLINT(bugprone-signal-handler): it only calls unlink() */
	signal(number, SIG_DFL);
	raise(number);
}

/* The path of the file that is mapped there, for free(); or NULL. */
static char *file_mapped_at(uintptr_t address)
{
	FILE *maps = fopen("/proc/self/maps", "re");
	AUTO_FREE char *line = NULL;
	char *path = NULL;

	for (size_t room = 0; maps && !path && getline(&line, &room, maps) > 0;) {
		char *dash;
		const uintptr_t start = strtoull(line, &dash, HEX);
		const char *name = strchr(line, '/');

		if (name && address >= start && address < strtoull(dash + 1, NULL, HEX))
			path = xstrndup(name, strcspn(name, "\n"));
	}
	if (maps)
		fclose(maps);
	return path;
}

/*
 * A read past the end of a mapped file that has shrunk. It strikes in a parser, never inside
 * malloc or stdio, so both may be used here.
 */
static void die_by_shrunken_file(int number, siginfo_t *fault,
				 void *context __attribute__((unused)))
{
	static atomic_flag is_dying = ATOMIC_FLAG_INIT;

	while (atomic_flag_test_and_set(&is_dying))
		pause();
	AUTO_FREE char *path =
		fault->si_code == BUS_ADRERR ? file_mapped_at((uintptr_t)fault->si_addr) : NULL;

	if (!path) {
		die_by_signal(number);
		return;
	}
	staged_files_remove_all();
	_exit(say_error("%s shrank or became unreadable while pconv read it; try again once "
			"nothing rewrites it, or use --no-symbols",
			path));
}

void clean_up_on_signals(void)
{
	static const int fatal[] = { SIGHUP, SIGINT, SIGQUIT, SIGPIPE, SIGTERM, SIGXCPU };
	const struct sigaction on_bus_error = { .sa_sigaction = die_by_shrunken_file,
						.sa_flags = SA_SIGINFO };

	for (size_t i = 0; i < COUNT_OF(fatal); i++)
		if (signal(fatal[i], die_by_signal) == SIG_IGN)
			signal(fatal[i], SIG_IGN);
	sigaction(SIGBUS, &on_bus_error, NULL);
	/* A file size limit is then a write error like any other. */
	signal(SIGXFSZ, SIG_IGN);
}

static void die_unless_writer_has_gone(int number __attribute__((unused)))
{
	struct pollfd input = { .fd = STDIN_FILENO };

	if (poll(&input, 1, 0) == 0)
		die_by_signal(SIGINT);
}

static void wait_for_writer(int number)
{
	signal(number, die_by_signal);
	signal(SIGALRM, die_unless_writer_has_gone);
	alarm(WRITER_GRACE_SECONDS);
}

void outlast_the_writer_on_interrupt(void)
{
	struct stat status;

	if (fstat(STDIN_FILENO, &status) == 0 && S_ISFIFO(status.st_mode) &&
	    signal(SIGINT, wait_for_writer) == SIG_IGN)
		signal(SIGINT, SIG_IGN);
}

static void die_for_want_of_memory(void)
{
	staged_files_remove_all();
	fputs("pconv: error: out of memory\n", stderr);
	_exit(EXIT_CANNOT);
}

__attribute__((noinline)) static void grow_stack(void)
{
	volatile char room[STACK_ROOM];

	room[0] = 0;
	(void)room[0];
}

void clean_up_on_exhaustion(void)
{
	struct rlimit space, stack;

	alloc_on_exhaustion(die_for_want_of_memory);
	/* A stack that finds the address space used up ends in SIGSEGV, so it takes its room first.
	 */
	if (getrlimit(RLIMIT_AS, &space) == 0 && space.rlim_cur != RLIM_INFINITY &&
	    getrlimit(RLIMIT_STACK, &stack) == 0 && stack.rlim_cur / 2 >= STACK_ROOM) {
		free(xmalloc(STACK_ROOM));
		grow_stack();
	}
}
