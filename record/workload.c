#include "record/workload.h"

#include "base/file.h"

#include <errno.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
	STATUS_NOT_RUN = 127,
};

/* One byte on the channel means "go". It closes on exec, or answers with an errno. */
_Noreturn static void run_child(int channel, char *const *command, bool frees_output,
				const struct inheritance *inheritance)
{
	char go;

	if (frees_output)
		dup2(STDERR_FILENO, STDOUT_FILENO);
	setrlimit(RLIMIT_NOFILE, &inheritance->open_files);
	sigprocmask(SIG_SETMASK, &inheritance->signal_mask, NULL);
	if (file_read(channel, &go, 1) == 1) {
		execvp(command[0], command);

		const int number = errno;

		file_write(channel, &number, sizeof(number));
	}
	_exit(STATUS_NOT_RUN);
}

bool workload_fork(struct workload *workload, char *const *command, bool frees_output,
		   const struct inheritance *inheritance, struct error *err)
{
	int ends[2];

	if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
		return fail_errno(err, "cannot start %s", command[0]);

	const pid_t pid = fork();

	if (pid == 0) {
		close(ends[0]);
		run_child(ends[1], command, frees_output, inheritance);
	}
	close_at_scope_end(&ends[1]);
	if (pid < 0) {
		close_at_scope_end(&ends[0]);
		return fail_errno(err, "cannot start %s", command[0]);
	}
	*workload = (struct workload){
		.pid = pid, .name = command[0], .channel = ends[0], .is_held = true
	};
	return true;
}

bool workload_start(struct workload *workload, struct error *err)
{
	int number;

	if (!file_write(workload->channel, "", 1))
		return fail(err, "%s was interrupted before it could start", workload->name);
	if (file_read(workload->channel, &number, sizeof(number)) == sizeof(number))
		return fail(err, "cannot run %s: %s", workload->name,
			    number == ENOENT && !strchr(workload->name, '/')
				    ? "there is no such command in PATH"
				    : strerror(number));
	close(workload->channel);
	workload->is_held = false;
	return true;
}

bool workload_has_ended(struct workload *workload)
{
	int status;

	if (workload->pid && !workload->has_ended &&
	    wait4(workload->pid, &status, WNOHANG, &workload->usage) > 0) {
		workload->has_ended = true;
		workload->signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
		workload->status = WIFSIGNALED(status) ? STATUS_SIGNAL_BASE + WTERMSIG(status)
						       : WEXITSTATUS(status);
	}
	return workload->has_ended;
}

void workload_cancel(struct workload *workload)
{
	if (!workload->is_held)
		return;
	close(workload->channel);
	if (!workload->has_ended)
		waitpid(workload->pid, NULL, 0);
	*workload = (struct workload){ 0 };
}
