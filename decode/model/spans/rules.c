#include "decode/model/spans/rules.h"

#include "base/macros.h"

#include <linux/futex.h>

#define FUTEX_OPERATION(name)                                                                      \
	{                                                                                          \
		(uint32_t) FUTEX_CMD_MASK, name, #name                                             \
	}

/* Only those that can wait. */
static const struct span_choice futex_waits[] = {
	FUTEX_OPERATION(FUTEX_WAIT),
	FUTEX_OPERATION(FUTEX_WAIT_BITSET),
	FUTEX_OPERATION(FUTEX_WAIT_REQUEUE_PI),
	FUTEX_OPERATION(FUTEX_LOCK_PI),
	FUTEX_OPERATION(FUTEX_LOCK_PI2),
	{ 0 },
};

/* The flags of lock:contention_begin. */
enum {
	SPINS = 1 << 0,
	READS = 1 << 1,
	WRITES = 1 << 2,
	IS_REAL_TIME = 1 << 3,
	IS_PER_CPU = 1 << 4,
	IS_MUTEX = 1 << 5,
};

#define HAS(flags) (flags), (flags)

static const struct span_choice lock_types[] = {
	{ HAS(IS_MUTEX), "mutex" },
	{ HAS(IS_PER_CPU | READS), "percpu-rwsem:R" },
	{ HAS(IS_PER_CPU | WRITES), "percpu-rwsem:W" },
	{ HAS(IS_REAL_TIME | READS), "rwlock-rt:R" },
	{ HAS(IS_REAL_TIME | WRITES), "rwlock-rt:W" },
	{ HAS(IS_REAL_TIME), "rt-mutex" },
	{ HAS(SPINS | READS), "rwlock:R" },
	{ HAS(SPINS | WRITES), "rwlock:W" },
	{ HAS(SPINS), "spinlock" },
	{ HAS(READS), "rwsem:R" },
	{ HAS(WRITES), "rwsem:W" },
	{ HAS(0), "semaphore" },
	{ 0 },
};

/* By the first letters of `rwbs`. An F before the operation asks for a flush first. */
static const struct span_choice block_operations[] = {
	{ 0xff, 'R', "read" },
	{ 0xff, 'W', "write" },
	{ 0xffff, 'F' | 'W' << 8, "write" },
	{ 0xff, 'F', "flush" },
	{ 0xff, 'D', "discard" },
	{ HAS(0), "other" },
	{ 0 },
};

const struct span_rule span_rules[] = {
	{ "syscall", "raw_syscalls:sys_enter", "raw_syscalls:sys_exit", .syscall = "id",
	  .result = "ret" },
	{ "syscall", "syscalls:sys_enter_*", "syscalls:sys_exit_*",
	  .unless = "raw_syscalls:sys_enter", .syscall = "__syscall_nr", .result = "ret" },
	{ "futex", "raw_syscalls:sys_enter", "raw_syscalls:sys_exit", .chooser = { "args", 1 },
	  .choices = futex_waits, .syscall = "id", .only_syscall = "futex", .object = { "args", 0 },
	  .result = "ret" },
	{ "futex", "syscalls:sys_enter_futex", "syscalls:sys_exit_futex",
	  .unless = "raw_syscalls:sys_enter", .chooser = { "op", 0 }, .choices = futex_waits,
	  .only_syscall = "futex", .object = { "uaddr", 0 }, .result = "ret" },
	{ "lock", "lock:contention_begin", "lock:contention_end", .chooser = { "flags", 0 },
	  .choices = lock_types, .object = { "lock_addr", 0 }, .is_keyed = true,
	  .overlap = OVERLAP_CONTINUES, .result = "ret" },
	{ "block", "block:block_rq_issue", "block:block_rq_complete", .chooser = { "rwbs", 0 },
	  .choices = block_operations, .device = "dev", .object = { "sector", 0 }, .is_keyed = true,
	  .ends_anywhere = true, .overlap = OVERLAP_CONFUSES, .result = "error" },
	{ "function", "probe:*", "probe:*__return", .overlap = OVERLAP_NESTS },
	{ "function", "probe_*", "probe_*__return", .overlap = OVERLAP_NESTS,
	  .is_user_probe = true },
};

const size_t span_rule_count = COUNT_OF(span_rules);
