#include "record/control.h"

#include "base/file.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>

/* For reading and writing, so that it neither waits for the other side nor sees it leave. */
static bool open_fifo(const char *path, int *fd, struct error *err)
{
	struct stat status;

	if (stat(path, &status) != 0 || !S_ISFIFO(status.st_mode))
		return fail(err, "--control: %s is not a FIFO; make it with mkfifo", path);
	*fd = open(path, O_RDWR | O_NONBLOCK | O_CLOEXEC);
	return *fd >= 0 || fail_errno(err, "--control: cannot open %s", path);
}

static bool adopt_fd(const char *number, int *fd, struct error *err)
{
	char *end;
	const long given = strtol(number, &end, 10);

	if (isdigit((uint8_t)*number) && !*end && given <= INT_MAX)
		*fd = fcntl(given, F_DUPFD_CLOEXEC, 0);
	return *fd >= 0 || fail(err, "--control: '%s' is not an open descriptor", number);
}

bool control_open(struct control *control, const char *spec, struct error *err)
{
	*control = (struct control){ -1, -1 };
	if (!spec)
		return true;

	AUTO_FREE char *copy = xstrdup(spec);
	char *rest = copy;
	const char *kind = strsep(&rest, ":"), *commands = strsep(&rest, ",");
	const bool is_fifo = strcmp(kind, "fifo") == 0;

	if (!commands || (!is_fifo && strcmp(kind, "fd") != 0))
		return fail(err, "--control takes fifo:PATH[,ACK] or fd:N[,ACK], not '%s'", spec);
	if (rest && strcmp(rest, commands) == 0 && is_fifo)
		return fail(err, "--control needs a FIFO of its own for acknowledgements");
	return (is_fifo ? open_fifo : adopt_fd)(commands, &control->fd, err) &&
	       (!rest || !*rest || (is_fifo ? open_fifo : adopt_fd)(rest, &control->ack_fd, err));
}

void control_close(struct control *control)
{
	close_at_scope_end(&control->fd);
	close_at_scope_end(&control->ack_fd);
	*control = (struct control){ -1, -1 };
}

static void acknowledge(const struct control *control)
{
	static const char ack[] = "ack\n";
	struct pollfd room = { control->ack_fd, POLLOUT, 0 };

	/* Nobody need be listening, and that must not hold us up. */
	if (poll(&room, 1, 0) > 0)
		file_write(control->ack_fd, ack, strlen(ack));
}

/* One of the event's ids; 0 without a name. */
static uint64_t id_of(const struct counters *counters, const char *name)
{
	vec_each(counter, counters)
		if (name && strcmp(counters->events->items[counter->event].name, name) == 0)
			return counter->id;
	return 0;
}

static bool obey(char *line, struct counters *counters, struct run_log *log, notice_fn *notice)
{
	static const char blanks[] = " \t\r";
	char *rest;
	const char *verb = strtok_r(line, blanks, &rest) ?: "ping";
	const char *event = strtok_r(NULL, blanks, &rest);
	const bool is_enable = strcasecmp(verb, "enable") == 0;

	if (strcasecmp(verb, "stop") == 0) {
		counters_switch(counters, CHOOSE_MEASURING, NULL, false);
		return false;
	}
	if (is_enable || strcasecmp(verb, "disable") == 0) {
		if (counters_switch(counters, CHOOSE_MEASURING, event, is_enable))
			run_log_switch(log, id_of(counters, event), is_enable);
		else
			notify(notice, SEVERITY_WARNING, "--control: no event is called '%s'",
			       event);
	} else if (strcasecmp(verb, "ping") != 0) {
		notify(notice, SEVERITY_WARNING,
		       "--control takes enable, disable, ping and stop, not '%s'", verb);
	}
	return true;
}

bool control_serve(struct control *control, struct counters *counters, struct run_log *log,
		   notice_fn *notice)
{
	/* A write this long is never split, so a command needs no newline after it. */
	char commands[PIPE_BUF + 1];
	const ssize_t size = read(control->fd, commands, sizeof(commands) - 1);

	if (size <= 0) {
		if (size == 0 || (errno != EAGAIN && errno != EINTR))
			control_close(control);
		return true;
	}
	commands[size] = 0;
	for (char *line = commands, *next; line < commands + size; line = next + 1) {
		next = line + strcspn(line, "\n");
		*next = 0;
		if (next == line)
			continue;

		const bool goes_on = obey(line, counters, log, notice);

		acknowledge(control);
		if (!goes_on)
			return false;
	}
	return true;
}
