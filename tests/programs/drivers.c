/*
 * For LD_PRELOAD: a stand-in for another machine. Files under $MACHINE hide those of /sys, /proc
 * and /lib, and perf_event_open refuses what the driver named by $DRIVER refuses. An event that it
 * accepts is listed in $MACHINE/opened, and is really the task's clock in user code. All the
 * made-up CPUs are one real CPU, and "every task" is only the caller.
 */
#undef _FILE_OFFSET_BITS
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#include <dirent.h>
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <linux/perf_event.h>
#include <sched.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#define REAL(function) ((__typeof__(&(function)))dlsym(RTLD_NEXT, #function))
#define PMUS "/sys/bus/event_source/devices"

enum {
	SLOTS = 0x400,
	LOAD_LATENCY = 0x1cd,
	LOAD_HELPER = 0x8203,
	ATOM_TYPE = 10,
	L1_ICACHE_LOADS = 0x1,
	L1_DCACHE_LOAD_MISSES = 0x10000,
	MOST_DESCRIPTORS = 1024,
	SYSCALL_ARGUMENTS = 6,
};

static struct perf_event_attr accepted[MOST_DESCRIPTORS];
static int real_cpu;

__attribute__((constructor)) static void stay_on_one_cpu(void)
{
	cpu_set_t cpus;

	real_cpu = sched_getcpu();
	CPU_ZERO(&cpus);
	CPU_SET(real_cpu, &cpus);
	sched_setaffinity(0, sizeof(cpus), &cpus);
}

static const char *redirect(const char *path)
{
	static _Thread_local char made_up[PATH_MAX];

	snprintf(made_up, sizeof(made_up), "%s%s", getenv("MACHINE"), path);
	return access(made_up, F_OK) == 0 || strstr(path, PMUS) || strstr(path, "/cpu/cpu")
		       ? made_up
		       : path;
}

int open64(const char *file, int oflag, ...)
{
	va_list arguments;

	va_start(arguments, oflag);
	const mode_t mode = va_arg(arguments, mode_t);

	va_end(arguments);
	return openat(AT_FDCWD, redirect(file), oflag, mode);
}

FILE *fopen64(const char *filename, const char *modes)
{
	return fopen(redirect(filename), modes);
}

DIR *opendir(const char *name)
{
	return REAL(opendir)(redirect(name));
}

/* Precise events go to IBS, which has two levels and no filters. */
static int amd(const struct perf_event_attr *attr)
{
	if (attr->precise_ip > 2)
		return EOPNOTSUPP;
	return attr->precise_ip && (attr->exclude_guest || attr->exclude_kernel) ? EINVAL : 0;
}

static int intel(const struct perf_event_attr *attr, const struct perf_event_attr *leader)
{
	const bool is_raw = attr->type == PERF_TYPE_RAW;
	const unsigned code = (unsigned)attr->config;

	if (attr->precise_ip && !attr->sample_period)
		return EINVAL;
	if (attr->type == PERF_TYPE_HW_CACHE && code == L1_ICACHE_LOADS)
		return EINVAL;
	if (attr->type == PERF_TYPE_HW_CACHE && code == L1_DCACHE_LOAD_MISSES &&
	    attr->config >> 32 == ATOM_TYPE)
		return ENOENT;
	if (is_raw && (code & 0xf8ff) == 0x8000 &&
	    (attr->sample_period || !leader || leader->config != SLOTS || leader->sample_period))
		return EINVAL;
	if (is_raw && code == LOAD_LATENCY && attr->sample_type & PERF_SAMPLE_DATA_SRC &&
	    (!leader || leader->config != LOAD_HELPER))
		return ENODATA;
	return 0;
}

static int refusal(const struct perf_event_attr *attr, const struct perf_event_attr *leader)
{
	const char *driver = getenv("DRIVER") ?: "";

	if (strcmp(driver, "amd") == 0)
		return amd(attr);
	if (strcmp(driver, "intel") == 0)
		return intel(attr, leader);
	/* Arm's driver before Linux 6.6 takes no core type in a generic event. */
	return attr->type == PERF_TYPE_HARDWARE && attr->config >> 32 ? ENOENT : 0;
}

static long open_event(const struct perf_event_attr *attr, int pid, int cpu, int leader, long flags)
{
	const bool is_made_up = attr->type != PERF_TYPE_SOFTWARE;
	struct perf_event_attr real = *attr;

	errno = is_made_up ? refusal(attr, leader < 0 ? NULL : &accepted[leader]) : 0;
	if (errno)
		return -1;
	real.size = sizeof(real);
	real.exclude_kernel = real.exclude_hv = true;
	if (is_made_up) {
		real.type = PERF_TYPE_SOFTWARE;
		real.config = PERF_COUNT_SW_TASK_CLOCK;
		real.precise_ip = 0;
	}

	const long fd = REAL(syscall)(SYS_perf_event_open, &real, pid < 0 ? 0 : pid,
				      cpu < 0 ? -1 : real_cpu, leader, flags);

	if (fd >= MOST_DESCRIPTORS)
		abort();
	if (fd >= 0)
		accepted[fd] = *attr;
	/* The recorder's probes are of itself, and are left out. */
	if (fd >= 0 && is_made_up && pid) {
		FILE *log = fopen(redirect("/opened"), "a");

		fprintf(log, "%u %llu %d %d %d %d\n", attr->type, attr->config, cpu,
			(int)attr->precise_ip, attr->sample_period != 0, leader >= 0);
		fclose(log);
	}
	return fd;
}

long syscall(long sysno, ...)
{
	long a[SYSCALL_ARGUMENTS];
	const struct perf_event_attr *attr;
	va_list arguments;

	va_start(arguments, sysno);
	for (int i = 0; i < SYSCALL_ARGUMENTS; i++)
		a[i] = va_arg(arguments, long);
	va_end(arguments);
	memcpy((void *)&attr, &a[0], sizeof(a[0]));
	if (sysno == SYS_perf_event_open)
		return open_event(attr, (int)a[1], (int)a[2], (int)a[3], a[4]);
	return REAL(syscall)(sysno, a[0], a[1], a[2], a[3], a[4], a[5]);
}
