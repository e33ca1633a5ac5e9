#include "decode/symbols/demangle.h"

#include "base/text.h"

/* Keeps out libiberty.h, whose xmemdup() is not ours. */
#define LIBIBERTY_H
#include <libiberty/demangle.h>
#include <setjmp.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

/* Back references let a short name expand exponentially. */
#define LONGEST_NAME KIB(64)
/* Of the thread's CPU time. A real name takes microseconds. */
#define LONGEST_WORK_NS 250000000

typedef int demangler(const char *name, int options, demangle_callbackref add, void *context);

struct output {
	struct text text;
	jmp_buf too_long;
};

/* Once one name has run out of time, no other that might is tried. */
static atomic_bool has_run_out_of_time;

static void add_piece(const char *piece, size_t size, void *context)
{
	struct output *output = context;

	if (output->text.length + size > LONGEST_NAME)
		longjmp(output->too_long, 1);
	text_add_bytes(&output->text, piece, size);
}

static void give_up(int number, siginfo_t *info, void *unused)
{
	struct output *output = info->si_value.sival_ptr;

	(void)number, (void)unused;
	has_run_out_of_time = true;
	longjmp(output->too_long, 1);
}

/* On Rust's binders and C++'s packs, libiberty can work for years without printing anything. */
static bool may_never_end(const char *name)
{
	if (name[1] == 'R')
		return strstr(name, "FG") || strstr(name, "DG");
	return strstr(name, "Dp") || strstr(name, "sp") || strstr(name, "sZ");
}

static bool try_in_time(demangler *run, const char *name, struct output *output)
{
	const struct sigaction action = { .sa_sigaction = give_up,
					  .sa_flags = SA_SIGINFO | SA_NODEFER };
	const struct itimerspec limit = { .it_value.tv_nsec = LONGEST_WORK_NS };
	struct sigevent event = { .sigev_notify = SIGEV_THREAD_ID,
				  .sigev_signo = SIGRTMIN,
				  .sigev_value.sival_ptr = output,
				  ._sigev_un._tid = gettid() };
	volatile bool is_demangled = false;
	timer_t timer;

	if (has_run_out_of_time || sigaction(SIGRTMIN, &action, NULL) != 0 ||
	    timer_create(CLOCK_THREAD_CPUTIME_ID, &event, &timer) != 0)
		return false;
	if (!setjmp(output->too_long)) {
		timer_settime(timer, 0, &limit, NULL);
		is_demangled = run(name, DMGL_NO_OPTS, add_piece, output);
	}
	timer_delete(timer);
	return is_demangled && output->text.length;
}

static bool try_demangler(demangler *run, const char *name, struct output *output)
{
	text_clear(&output->text);
	if (may_never_end(name))
		return try_in_time(run, name, output);
	if (setjmp(output->too_long))
		return false;
	return run(name, DMGL_NO_OPTS, add_piece, output) && output->text.length;
}

const char *demangle(struct arena *arena, const char *name)
{
	const char *readable = NULL;
	struct output output;

	if (name[0] != '_' || (name[1] != 'Z' && name[1] != 'R' && name[1] != 'G'))
		return NULL;
	output.text = (struct text){ 0 };
	/* Rust first: its older names are also valid C++, but would keep their hash and escapes. */
	if (try_demangler(rust_demangle_callback, name, &output) ||
	    try_demangler(cplus_demangle_v3_callback, name, &output))
		readable = arena_strdup(arena, text_chars(&output.text));
	text_free(&output.text);
	return readable;
}

bool looks_mangled(const char *name)
{
	return name[0] == '_' &&
	       (name[1] == 'Z' || (name[1] == 'R' && (name[2] == 'N' || name[2] == 'I')));
}

void frame_set_name(struct symbol_frame *frame, const char *name, struct arena *arena)
{
	const char *readable = demangle(arena, name);

	frame->function = readable ?: name;
	frame->linkage_name = readable ? name : NULL;
}
