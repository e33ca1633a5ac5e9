/*
 * Times each wait in the kernel. Leaving the CPU only notes the time. A stack is taken when the
 * thread comes back, and only after a long wait, which is what makes this cheap.
 */
#include "record/bpf/waits_state.h"

#include <linux/bpf.h>

#include <bpf/bpf_helpers.h>

enum {
	TASK_UNINTERRUPTIBLE = 0x2,
	TASK_NOLOAD = 0x400, /* with the above: an idle kernel thread */
	PF_EXITING = 0x4,
};

/* libbpf finds these fields in the running kernel. */
struct task_struct {
	unsigned int __state; /* NOLINT(bugprone-reserved-identifier): the kernel's name */
	unsigned int flags;
} __attribute__((preserve_access_index));

/* The kernel keeps the helpers below for programs whose licence is compatible with its own. */
const char licence[] SEC("license") = "Dual MIT/GPL";
const volatile struct waits_settings settings = { 0 };
uint64_t untracked_waits; /* since `threads` was full */

struct {
	__uint(type, BPF_MAP_TYPE_HASH);
	__uint(max_entries, MOST_WAITING_THREADS);
	__type(key, uint32_t);
	__type(value, struct thread_waits);
} threads SEC(".maps");

struct {
	__uint(type, BPF_MAP_TYPE_PERF_EVENT_ARRAY);
	__type(key, uint32_t);
	__type(value, uint32_t);
} long_waits SEC(".maps"), short_waits SEC(".maps");

/* As the recorder sees them. Both are 0 for the idle task, and outside its pid namespace. */
static struct bpf_pidns_info current_ids(void)
{
	struct bpf_pidns_info ids = { 0 };

	if (settings.namespace_inode) {
		bpf_get_ns_current_pid_tgid(settings.namespace_device, settings.namespace_inode,
					    &ids, sizeof(ids));
		return ids;
	}
	const uint64_t both = bpf_get_current_pid_tgid();

	return (struct bpf_pidns_info){ .pid = (uint32_t)both, .tgid = both >> 32 };
}

static enum bpf_wait_state state_of(const struct task_struct *task)
{
	const unsigned int state = task->__state;

	if (!state)
		return BPF_WAIT_PREEMPTED;
	return (state & (TASK_UNINTERRUPTIBLE | TASK_NOLOAD)) == TASK_UNINTERRUPTIBLE
		       ? BPF_WAIT_BLOCKED
		       : BPF_WAIT_SLEEPING;
}

/* Runs on a context-switches event, which so decides whose waits count. It writes no sample. */
SEC("perf_event")
int on_leaving(void)
{
	const struct task_struct *task = bpf_get_current_task_btf();
	const struct bpf_pidns_info ids = current_ids();

	if (!ids.pid || task->flags & PF_EXITING)
		return 0;

	struct thread_waits *thread = bpf_map_lookup_elem(&threads, &ids.pid);

	if (!thread) {
		const struct thread_waits fresh = { .pid = ids.tgid };

		bpf_map_update_elem(&threads, &ids.pid, &fresh, BPF_NOEXIST);
		thread = bpf_map_lookup_elem(&threads, &ids.pid);
	}
	if (!thread) {
		__sync_fetch_and_add(&untracked_waits, 1);
		return 0;
	}
	thread->left_at = bpf_ktime_get_ns();
	thread->state = state_of(task);
	thread->flags = 0;
	return 0;
}

static __always_inline int on_return(void *context)
{
	const uint32_t tid = current_ids().pid;
	struct thread_waits *thread = tid ? bpf_map_lookup_elem(&threads, &tid) : NULL;

	if (!thread || !thread->left_at)
		return 0;

	const uint32_t state = thread->state;
	struct bpf_wait wait = { bpf_ktime_get_ns() - thread->left_at, 1, state, thread->flags };

	thread->left_at = 0;
	if (wait.duration_ns >= settings.threshold_ns) {
		bpf_perf_event_output(context, &long_waits, BPF_F_CURRENT_CPU, &wait, sizeof(wait));
	} else if (state < BPF_WAIT_STATES) {
		thread->brief[state].duration_ns += wait.duration_ns;
		thread->brief[state].count++;
	}
	return 0;
}

/* Since Linux 6.15. A new thread passes here too, but has not left a CPU yet. */
SEC("raw_tp/sched_exit_tp")
int on_return_by_tracepoint(void *context)
{
	return on_return(context);
}

SEC("kprobe")
int on_return_by_kprobe(void *context)
{
	return on_return(context);
}

/* Makes room, so that only threads that live at one time count towards the limit. */
SEC("raw_tp/sched_process_exit")
int on_exit(void *context)
{
	const uint32_t tid = current_ids().pid;
	const struct thread_waits *thread = bpf_map_lookup_elem(&threads, &tid);

	if (!thread)
		return 0;
	for (int state = 0; state < BPF_WAIT_STATES; state++) {
		struct bpf_wait sum = { thread->brief[state].duration_ns,
					thread->brief[state].count, state, 0 };

		if (sum.count)
			bpf_perf_event_output(context, &short_waits, BPF_F_CURRENT_CPU, &sum,
					      sizeof(sum));
	}
	bpf_map_delete_elem(&threads, &tid);
	return 0;
}
