#include "record/events/tracefs.h"

#include "base/file.h"
#include "formats/perf/write/records.h"
#include "record/machine/system.h"

#include <errno.h>
#include <linux/mount.h>
#include <stdio.h>
#include <sys/syscall.h>
#include <unistd.h>

#define USUAL_ROOT "/sys/kernel/tracing"

/* A mount that is attached nowhere, so that it changes nothing and ends with this process. */
static const char *mount_privately(void)
{
	static char path[sizeof("/proc/self/fd/2147483647")];

	if (*path)
		return path;

	AUTO_CLOSE const int context = syscall(SYS_fsopen, "tracefs", FSOPEN_CLOEXEC);

	if (context < 0 || syscall(SYS_fsconfig, context, FSCONFIG_CMD_CREATE, NULL, NULL, 0) != 0)
		return NULL;

	const int mount = syscall(SYS_fsmount, context, FSMOUNT_CLOEXEC, MOUNT_ATTR_RDONLY);

	if (mount < 0)
		return NULL;
	snprintf(path, sizeof(path), "/proc/self/fd/%d", mount);
	return path;
}

const char *tracing_root(struct error *err)
{
	if (access(USUAL_ROOT "/events/header_page", R_OK) == 0)
		return USUAL_ROOT;

	const bool is_forbidden = errno == EACCES;

	if (access("/sys/kernel/debug/tracing/events/header_page", R_OK) == 0)
		return "/sys/kernel/debug/tracing";
	if (is_forbidden)
		error_set(err,
			  USUAL_ROOT " is closed to this user; run as root, or open it to a group "
				     "with 'mount -o remount,mode=750,gid=GROUP " USUAL_ROOT "'");
	else
		error_set(err, "tracefs is not mounted; run as root, or have root run "
			       "'mount -t tracefs nodev " USUAL_ROOT "'");
	return mount_privately();
}

static void put_name(struct text *out, const char *name, size_t length)
{
	text_add_bytes(out, name, length);
	text_add_char(out, 0);
}

static bool put_file(struct text *out, const char *root, const char *name, const char *suffix,
		     struct error *err)
{
	AUTO(text_free) struct text file = { 0 };

	if (!system_read(&file, "%s/events/%s%s", root, name, suffix))
		return fail_errno(err, "cannot read events/%s%s in tracefs", name, suffix);
	perf_put_u64(out, file.length);
	text_add_bytes(out, file.chars, file.length);
	return true;
}

static bool put_opening(struct text *out, const char *root, struct error *err)
{
	static const char magic_and_version[] = "\x17\x08\x44tracing0.6";
	static const char *const headers[] = { "header_page", "header_event" };

	text_add_bytes(out, magic_and_version, sizeof(magic_and_version));
	text_add_char(out, __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__);
	text_add_char(out, sizeof(long));
	perf_put_u32(out, sysconf(_SC_PAGESIZE));
	for (size_t i = 0; i < COUNT_OF(headers); i++) {
		put_name(out, headers[i], strlen(headers[i]));
		if (!put_file(out, root, headers[i], "", err))
			return false;
	}
	perf_put_u32(out, 0); /* ftrace's own formats */
	return true;
}

static void put_closing(struct text *out, const char *root)
{
	AUTO(text_free) struct text strings = { 0 };

	system_read(&strings, "%s/printk_formats", root);
	perf_put_u32(out, 0); /* kallsyms */
	perf_put_u32(out, strings.length);
	text_add_bytes(out, text_chars(&strings), strings.length);
	perf_put_u64(out, 0); /* saved command names */
}

bool tracing_describe(struct text *out, const struct event_list *events, struct error *err)
{
	uint32_t count = 0;

	vec_each(event, events)
		count += event->tracepoint != NULL;
	if (!count)
		return true;

	const char *root = tracing_root(err);

	if (!root || !put_opening(out, root, err))
		return false;
	/* Formats are grouped by system, but a system may come more than once. */
	perf_put_u32(out, count);
	vec_each(event, events) {
		if (!event->tracepoint)
			continue;
		put_name(out, event->tracepoint, strcspn(event->tracepoint, "/"));
		perf_put_u32(out, 1);
		if (!put_file(out, root, event->tracepoint, "/format", err))
			return false;
	}
	put_closing(out, root);
	return true;
}
