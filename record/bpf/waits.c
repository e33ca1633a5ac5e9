#include "record/bpf/waits.h"

#include "base/embed.h"
#include "formats/perf/write/records.h"
#include "record/bpf/waits_state.h"
#include "record/machine/task_status.h"

#include <bpf/bpf.h>
#include <bpf/btf.h>
#include <bpf/libbpf.h>
#include <errno.h>
#include <inttypes.h>
#include <linux/perf_event.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>
#include <unistd.h>

EMBED(waits_program, "record/bpf/waits.bpf.o");

#define FIRST_PID_NAMESPACE 0xeffffffcU /* its inode */
#define KERNEL_MINOR_BITS 20

struct bpf_waits {
	struct bpf_object *object;
	struct bpf_program *on_return;
	struct bpf_link *returns, *exits;
	uint64_t threshold_ns;
	int threads_fd;
};

static struct waits_settings settings_for(uint64_t threshold_ns)
{
	struct waits_settings settings = { .threshold_ns = threshold_ns };
	struct stat own;

	if (stat("/proc/self/ns/pid", &own) == 0 && own.st_ino != FIRST_PID_NAMESPACE) {
		settings.namespace_device =
			major(own.st_dev) << KERNEL_MINOR_BITS | minor(own.st_dev);
		settings.namespace_inode = own.st_ino;
	}
	return settings;
}

static struct bpf_program *program_of(const struct bpf_waits *waits, const char *name)
{
	return bpf_object__find_program_by_name(waits->object, name);
}

static bool refuse(struct error *err, const char *step)
{
	if (errno == EPERM || errno == EACCES)
		return fail(err, "--off-cpu-thresh needs root, or CAP_BPF and CAP_PERFMON; "
				 "--off-cpu needs less, but records every switch");
	return fail(
		err,
		"--off-cpu-thresh cannot %s its BPF program (%s); it needs Linux 5.14 with BTF, "
		"and before 6.15 also kprobes. Use --off-cpu instead",
		step, strerror(errno));
}

static bool load(struct bpf_waits *waits)
{
	const struct waits_settings settings = settings_for(waits->threshold_ns);

	libbpf_set_print(NULL);
	waits->object =
		bpf_object__open_mem(waits_program, waits_program_end - waits_program, NULL);
	if (!waits->object)
		return false;

	const bool has_tracepoint =
		libbpf_find_vmlinux_btf_id("sched_exit_tp", BPF_TRACE_RAW_TP) > 0;
	struct bpf_program *ways[] = { program_of(waits, "on_return_by_kprobe"),
				       program_of(waits, "on_return_by_tracepoint") };

	waits->on_return = ways[has_tracepoint];
	bpf_program__set_autoload(ways[!has_tracepoint], false);
	bpf_map__set_initial_value(bpf_object__find_map_by_name(waits->object, ".rodata"),
				   &settings, sizeof(settings));
	return bpf_object__load(waits->object) == 0;
}

struct bpf_waits *bpf_waits_load(uint64_t threshold_ns, struct error *err)
{
	struct bpf_waits *waits = xcalloc(1, sizeof(*waits));

	waits->threshold_ns = threshold_ns;
	if (!load(waits)) {
		refuse(err, "load");
		bpf_waits_free(waits);
		return NULL;
	}
	waits->threads_fd = bpf_object__find_map_fd_by_name(waits->object, "threads");
	return waits;
}

static struct bpf_link *attach_to_returns(const struct bpf_program *program)
{
	/* The first function that a thread runs on its return, as gcc and clang name it. */
	static const char *const names[] = { "finish_task_switch.isra.0", "finish_task_switch" };
	struct bpf_link *link = NULL;

	if (bpf_program__type(program) != BPF_PROG_TYPE_KPROBE)
		return bpf_program__attach(program);
	for (size_t i = 0; !link && i < COUNT_OF(names); i++)
		link = bpf_program__attach_kprobe(program, false, names[i]);
	return link;
}

static bool join(const struct bpf_waits *waits, const struct counter *counter, struct event *event)
{
	if (event->bpf_role == BPF_ROLE_SWITCHES) {
		event->attr.sample_period = 0; /* to a reader of the file, it only counts */
		return ioctl(counter->fd, PERF_EVENT_IOC_SET_BPF,
			     bpf_program__fd(program_of(waits, "on_leaving"))) == 0;
	}
	const char *map = event->bpf_role == BPF_ROLE_LONG_WAITS ? "long_waits" : "short_waits";

	/* By the CPU's number, which is not its position when some are offline. */
	return bpf_map_update_elem(bpf_object__find_map_fd_by_name(waits->object, map),
				   &counter->cpu, &counter->fd, BPF_ANY) == 0;
}

bool bpf_waits_attach(struct bpf_waits *waits, struct counters *counters, struct error *err)
{
	if (!waits)
		return true;
	waits->returns = attach_to_returns(waits->on_return);
	waits->exits = waits->returns ? bpf_program__attach(program_of(waits, "on_exit")) : NULL;
	if (!waits->exits)
		return refuse(err, "attach");
	vec_each(counter, counters) {
		struct event *event = &counters->events->items[counter->event];

		if (event->bpf_role && !join(waits, counter, event))
			return refuse(err, "attach");
	}
	return true;
}

static void note_sleepers(const struct bpf_waits *waits, const struct target *target, int32_t pid,
			  uint64_t now)
{
	AUTO(name_list_free) struct name_list tids = system_list("/proc/%d/task", pid);

	vec_each(name, &tids) {
		const int32_t tid = (int32_t)strtol(*name, NULL, 10);
		struct task_status task;

		if (!task_status_read(&task, pid, tid) || !strchr("SDITt", task.state))
			continue;
		const struct thread_waits thread = {
			.left_at = now,
			.pid = pid,
			.state = task.state == 'D' ? BPF_WAIT_BLOCKED : BPF_WAIT_SLEEPING,
			.flags = BPF_WAIT_BEGAN_EARLIER,
		};

		if (target->kind == TARGET_CPUS || number_set_has(&target->threads, tid))
			bpf_map_update_elem(waits->threads_fd, &tid, &thread, BPF_NOEXIST);
	}
}

void bpf_waits_begin(struct bpf_waits *waits, const struct target *target)
{
	/* Nothing says whether a sleeper would run on the chosen CPUs, or in the cgroup. */
	if (!waits || target->kind == TARGET_COMMAND || target->is_cpu_subset || target->cgroup)
		return;

	const uint64_t now = system_time(CLOCK_MONOTONIC);
	AUTO(name_list_free) struct name_list names = system_list("/proc");

	vec_each(name, &names) {
		const int32_t pid = (int32_t)strtol(*name, NULL, 10);

		if (pid && (target->kind == TARGET_CPUS || number_set_has(&target->pids, pid)))
			note_sleepers(waits, target, pid, now);
	}
}

/* Where the samples that the kernel never wrote go. */
struct closing {
	const struct counters *counters;
	struct text *records;
	uint64_t now, samples;
	int32_t pid, tid;
};

static void put_wait(struct closing *closing, enum bpf_role role, struct bpf_wait wait)
{
	const struct event *events = closing->counters->events->items;
	const struct counter *counter = closing->counters->items;

	while (events[counter->event].bpf_role != role)
		counter++;

	const struct perf_attr *attr = &events[counter->event].attr;
	struct text *out = closing->records;
	const size_t start = perf_begin_record(out, RECORD_SAMPLE, MODE_USER);

	perf_put_u64(out, counter->id);
	perf_put_u64(out, 0); /* the ip */
	perf_put_u32(out, closing->pid);
	perf_put_u32(out, closing->tid);
	perf_put_u64(out, closing->now - system_time(CLOCK_MONOTONIC) + system_time(attr->clockid));
	perf_put_u32(out, counter->cpu);
	perf_put_u32(out, 0);
	if (attr->sample_type & SAMPLE_CALLCHAIN)
		perf_put_u64(out, 0);
	perf_put_u32(out, sizeof(wait));
	text_add_bytes(out, &wait, sizeof(wait));
	if (attr->sample_type & SAMPLE_REGS_USER)
		perf_put_zeros(out, 2 * sizeof(uint64_t)); /* no registers, and no stack */
	perf_end_record(out, start);
	closing->samples++;
}

static void put_thread(const struct bpf_waits *waits, struct closing *closing,
		       struct thread_waits *thread)
{
	const uint64_t so_far = thread->left_at ? closing->now - thread->left_at : 0;

	if (so_far && so_far >= waits->threshold_ns) {
		put_wait(closing, BPF_ROLE_LONG_WAITS,
			 (struct bpf_wait){ so_far, 1, thread->state,
					    thread->flags | BPF_WAIT_ENDED_LATER });
	} else if (so_far) {
		thread->brief[thread->state].duration_ns += so_far;
		thread->brief[thread->state].count++;
	}
	for (int state = 0; state < BPF_WAIT_STATES; state++)
		if (thread->brief[state].count)
			put_wait(closing, BPF_ROLE_SHORT_WAITS,
				 (struct bpf_wait){ thread->brief[state].duration_ns,
						    thread->brief[state].count, state, 0 });
}

static void detach(struct bpf_waits *waits)
{
	bpf_link__destroy(waits->returns);
	bpf_link__destroy(waits->exits);
	waits->returns = waits->exits = NULL;
}

static void warn_of_untracked(const struct bpf_waits *waits, notice_fn *notice)
{
	const uint32_t first = 0;
	uint64_t count = 0;

	bpf_map_lookup_elem(bpf_object__find_map_fd_by_name(waits->object, ".bss"), &first, &count);
	if (count)
		notify(notice, SEVERITY_WARNING,
		       "%" PRIu64 " waits are missing, since over %d threads lived at once", count,
		       MOST_WAITING_THREADS);
}

uint64_t bpf_waits_end(struct bpf_waits *waits, const struct counters *counters,
		       struct text *records, notice_fn *notice)
{
	if (!waits)
		return 0;

	struct closing closing = { counters, records, .now = system_time(CLOCK_MONOTONIC) };
	struct thread_waits thread;

	detach(waits);
	for (const int32_t *previous = NULL;
	     bpf_map_get_next_key(waits->threads_fd, previous, &closing.tid) == 0;
	     previous = &closing.tid) {
		if (bpf_map_lookup_elem(waits->threads_fd, &closing.tid, &thread) != 0)
			continue;
		closing.pid = (int32_t)thread.pid;
		put_thread(waits, &closing, &thread);
	}
	warn_of_untracked(waits, notice);
	return closing.samples;
}

void bpf_waits_free(struct bpf_waits *waits)
{
	if (!waits)
		return;
	detach(waits);
	bpf_object__close(waits->object);
	free(waits);
}
