/*
 * Ways for a function without a frame to be called. Each leaf touches a page of its own, so a
 * recording of page faults has a sample in each case, whatever a timer would do.
 */
#include <pthread.h>
#include <string.h>
#include <sys/mman.h>
#include <ucontext.h>

#define APART __attribute__((noinline))
#define NO_TAIL_CALL() __asm__ volatile("")

enum {
	PAGE = 1 << 16,
	PAGES = 64,
};

static char *fresh;
static volatile size_t size = 1;

#define LEAF(name)                                                                                 \
	APART void name(void)                                                                      \
	{                                                                                          \
		*(fresh += PAGE) = (char)__LINE__;                                                 \
	}
#define CALLER(name, calls)                                                                        \
	APART void name(void)                                                                      \
	{                                                                                          \
		calls;                                                                             \
		NO_TAIL_CALL();                                                                    \
	}

APART void other(void)
{
	NO_TAIL_CALL();
}

LEAF(called_once)
static inline __attribute__((always_inline)) void inlined(void)
{
	called_once();
}
CALLER(calls_once, inlined())

LEAF(called_twice)
CALLER(calls_twice, called_twice(); called_twice())

LEAF(called_by_pointer)
static void (*volatile to_leaf)(void) = called_by_pointer;
CALLER(calls_pointer, to_leaf())

LEAF(under_pointer)
CALLER(pointed_to, under_pointer())
static void (*volatile to_caller)(void) = pointed_to;

LEAF(under_tail_call)
CALLER(tail_called, under_tail_call())
APART void tail_calls(void)
{
	other();
	tail_called();
}

LEAF(under_either)
CALLER(second_candidate, under_either())
APART void first_candidate(void)
{
	under_either();
	second_candidate();
}

LEAF(tail_leaf)
APART void jumps_to_leaf(void)
{
	tail_leaf();
}
CALLER(calls_jumper, jumps_to_leaf())

CALLER(calls_memset, memset(fresh += PAGE, 1, size))

LEAF(under_main)

LEAF(in_thread)
CALLER(thread_body, in_thread())
APART void *thread_start(void *unused)
{
	thread_body();
	return unused;
}

LEAF(in_fiber)
CALLER(fiber_body, in_fiber())
CALLER(fiber_start, fiber_body())

APART void run_fiber(void)
{
	static char stack[PAGE];
	static ucontext_t here, fiber;

	getcontext(&fiber);
	fiber.uc_stack = (stack_t){ .ss_sp = stack, .ss_size = sizeof(stack) / 2 };
	memset(stack, 1, sizeof(stack));
	fiber.uc_link = &here;
	makecontext(&fiber, fiber_start, 0);
	swapcontext(&here, &fiber);
}

APART void run_all(void)
{
	pthread_t thread;

	calls_once();
	calls_twice();
	calls_pointer();
	to_caller();
	tail_calls();
	first_candidate();
	calls_jumper();
	calls_memset();
	run_fiber();
	pthread_create(&thread, NULL, thread_start, NULL);
	pthread_join(thread, NULL);
}

int main(void)
{
	fresh = mmap(NULL, (size_t)PAGES * PAGE, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	madvise(fresh, (size_t)PAGES * PAGE, MADV_NOHUGEPAGE);
	run_all();
	under_main();
	return 0;
}
