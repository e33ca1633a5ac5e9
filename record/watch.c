#include "record/watch.h"

#include <errno.h>
#include <sys/signalfd.h>
#include <sys/syscall.h>
#include <unistd.h>

enum {
	SIGNALS_AT = WATCH_OTHERS,
	FIRST_PROCESS_AT,
	GRACE_SECONDS = 3,
};

static sigset_t ending_signals(void)
{
	struct sigaction hangup;
	sigset_t set;

	sigemptyset(&set);
	sigaddset(&set, SIGINT);
	sigaddset(&set, SIGTERM);
	if (sigaction(SIGHUP, NULL, &hangup) == 0 && hangup.sa_handler != SIG_IGN) /* nohup */
		sigaddset(&set, SIGHUP);
	return set;
}

static int take_over_signals(sigset_t *previous)
{
	sigset_t watched = ending_signals(), blocked;

	signal(SIGCHLD, SIG_DFL); /* were it ignored, the command's status would be lost */
	sigaddset(&watched, SIGCHLD);
	/* Blocking these two makes a closed pipe and a file size limit ordinary write errors. */
	blocked = watched;
	sigaddset(&blocked, SIGPIPE);
	sigaddset(&blocked, SIGXFSZ);
	sigprocmask(SIG_BLOCK, &blocked, previous);
	return signalfd(-1, &watched, SFD_CLOEXEC | SFD_NONBLOCK);
}

static void raise_file_limit(struct rlimit *previous)
{
	getrlimit(RLIMIT_NOFILE, previous);
	setrlimit(RLIMIT_NOFILE, &(struct rlimit){ previous->rlim_max, previous->rlim_max });
}

bool watch_open(struct watch *watch, const struct target *target, struct error *err)
{
	*watch = (struct watch){ 0 };
	raise_file_limit(&watch->inheritance.open_files);
	for (size_t i = 0; i < WATCH_OTHERS; i++)
		vec_push(&watch->fds, { .fd = -1 });

	const int signals = take_over_signals(&watch->inheritance.signal_mask);

	if (signals < 0)
		return fail_errno(err, "cannot watch for signals");
	vec_push(&watch->fds, { signals, POLLIN, 0 });
	if (!target->is_whole_processes)
		return true;
	/* Its events would outlive a process that leaves children behind. */
	vec_each(pid, &target->pids) {
		const int fd = syscall(SYS_pidfd_open, *pid, 0);

		watch->live_processes += fd >= 0 || errno != ESRCH;
		vec_push(&watch->fds, { fd, POLLIN, 0 });
	}
	return true;
}

void watch_close(struct watch *watch)
{
	workload_cancel(&watch->workload);
	for (size_t i = SIGNALS_AT; i < watch->fds.count; i++)
		if (watch->fds.items[i].fd >= 0)
			close(watch->fds.items[i].fd);
	vec_free(&watch->fds);
}

static void take_signals(struct watch *watch)
{
	struct signalfd_siginfo info;

	while (read(watch->fds.items[SIGNALS_AT].fd, &info, sizeof(info)) == sizeof(info)) {
		if (info.ssi_signo != SIGCHLD && !watch->signal) {
			watch->signal = info.ssi_signo;
			watch->is_signal_from_terminal =
				info.ssi_signo == SIGINT && info.ssi_code == SI_KERNEL;
		}
	}
}

static bool have_processes_ended(struct watch *watch)
{
	for (size_t i = FIRST_PROCESS_AT; i < watch->fds.count; i++) {
		struct pollfd *process = &watch->fds.items[i];

		if (process->fd >= 0 && process->revents) {
			close(process->fd);
			process->fd = -1;
			watch->live_processes--;
		}
	}
	return watch->fds.count > FIRST_PROCESS_AT && !watch->live_processes;
}

/* False when the deadline has passed. */
static bool poll_until(struct pollfd *fds, size_t count, uint64_t deadline)
{
	const uint64_t now = system_time(CLOCK_MONOTONIC);
	const uint64_t left = deadline > now ? deadline - now : 0;
	const struct timespec timeout = { left / NS_PER_SECOND, left % NS_PER_SECOND };

	return ppoll(fds, count, deadline == WATCH_FOREVER ? NULL : &timeout, NULL) != 0;
}

enum watch_news watch_wait(struct watch *watch, uint64_t deadline,
			   struct pollfd others[WATCH_OTHERS])
{
	struct pollfd *fds = watch->fds.items;

	for (size_t i = 0; i < WATCH_OTHERS; i++)
		fds[i] = (struct pollfd){ others ? others[i].fd : -1, POLLIN, 0 };
	for (;;) {
		take_signals(watch);
		if (workload_has_ended(&watch->workload) || watch->signal ||
		    have_processes_ended(watch))
			return WATCH_ENDED;
		for (size_t i = 0; others && i < WATCH_OTHERS; i++) {
			if (fds[i].revents) {
				memcpy(others, fds, WATCH_OTHERS * sizeof(*fds));
				return WATCH_OTHER;
			}
		}
		if (!poll_until(fds, watch->fds.count, deadline))
			return WATCH_DEADLINE;
	}
}

void watch_allow_interruption(const struct watch *watch)
{
	const sigset_t ending = ending_signals();

	if (watch->signal)
		alarm(2 * GRACE_SECONDS);
	else
		pthread_sigmask(SIG_UNBLOCK, &ending, NULL);
}

int watch_end_workload(struct watch *watch, notice_fn *notice)
{
	struct workload *workload = &watch->workload;
	const uint64_t deadline = system_time(CLOCK_MONOTONIC) + GRACE_SECONDS * NS_PER_SECOND;

	alarm(0); /* the output is closed, so nothing can block on it any more */
	workload_cancel(workload);
	if (!workload->pid || workload_has_ended(workload))
		return workload->status;
	if (!watch->is_signal_from_terminal) /* the terminal has told it already */
		kill(workload->pid, SIGTERM);
	while (!workload_has_ended(workload) &&
	       poll_until(&watch->fds.items[SIGNALS_AT], 1, deadline))
		take_signals(watch);
	if (!workload->has_ended) {
		notify(notice, SEVERITY_WARNING,
		       "%s (process %d) has not ended, and is left running", workload->name,
		       workload->pid);
		workload->status = STATUS_SIGNAL_BASE + watch->signal;
	}
	/* If the end was our own idea, the way that the command took it is no failure. */
	return watch->signal ? workload->status : 0;
}
