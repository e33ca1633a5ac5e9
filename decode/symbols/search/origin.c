#include "decode/symbols/search/origin.h"

#include <linux/fs.h>
#include <linux/magic.h>
#include <sys/ioctl.h>
#include <sys/sysmacros.h>
#include <sys/utsname.h>
#include <sys/vfs.h>
#include <time.h>

#define NS_PER_SECOND 1000000000LL
/* After its last sample, perf takes a while to collect build ids and close the file. */
#define CLOSING_NS (10 * NS_PER_SECOND)
#define FUSE_MAGIC 0x65735546

/* A kernel runs both members of its family. */
static const struct family {
	const char *arch_prefix;
	uint16_t wide, narrow;
} families[] = {
	{ "x86", EM_X86_64, EM_386 },	   { "i386", EM_X86_64, EM_386 },
	{ "i586", EM_X86_64, EM_386 },	   { "i686", EM_X86_64, EM_386 },
	{ "aarch64", EM_AARCH64, EM_ARM }, { "arm", EM_AARCH64, EM_ARM },
	{ "ppc", EM_PPC64, EM_PPC },	   { "s390", EM_S390, EM_S390 },
	{ "riscv", EM_RISCV, EM_RISCV },   { "mips", EM_MIPS, EM_MIPS },
};

static const struct family *family_of(const char *arch)
{
	for (size_t i = 0; arch && i < COUNT_OF(families); i++)
		if (strncmp(arch, families[i].arch_prefix, strlen(families[i].arch_prefix)) == 0)
			return &families[i];
	return NULL;
}

static const char *copy_unless_empty(struct arena *arena, const char *text)
{
	return text && *text ? arena_strdup(arena, text) : NULL;
}

static enum likeness compare_text(const char *recorded, const char *ours)
{
	if (!recorded)
		return LIKENESS_UNKNOWN;
	return strcmp(recorded, ours) == 0 ? LIKENESS_SAME : LIKENESS_OTHER;
}

static struct build_id recorded_kernel_id(const struct perf_info *info)
{
	vec_each(entry, &info->build_ids)
		if (entry->path && strcmp(entry->path, "[kernel.kallsyms]") == 0)
			return build_id_unpadded(entry->id);
	return (struct build_id){ 0 };
}

static uint64_t recorded_number(const struct perf_info *info, const char *key)
{
	vec_each(entry, &info->metadata)
		if (entry->value && strcmp(entry->key, key) == 0)
			return strtoull(entry->value, NULL, 10);
	return 0;
}

void origin_init(struct origin *origin, const struct perf_info *info, int64_t ended_by_ns,
		 struct arena *arena)
{
	struct utsname ours = { 0 };

	uname(&ours);
	*origin = (struct origin){
		.hostname = copy_unless_empty(arena, info->hostname),
		.release = copy_unless_empty(arena, info->kernel_release),
		.arch = copy_unless_empty(arena, info->arch),
		.kallsyms = copy_unless_empty(arena, info->kallsyms),
		.kernel_id = recorded_kernel_id(info),
		.ended_by_ns = ended_by_ns,
		.span_ns = recorded_number(info, "last_sample_time") -
			   recorded_number(info, "first_sample_time"),
	};
	const struct family *theirs = family_of(origin->arch), *mine = family_of(ours.machine);
	const enum likeness release = compare_text(origin->release, ours.release);

	origin->host = theirs && mine && theirs->wide != mine->wide
			       ? LIKENESS_OTHER
			       : compare_text(origin->hostname, ours.nodename);
	origin->kernel =
		release == LIKENESS_SAME || origin->host == LIKENESS_OTHER ? origin->host : release;
	origin->kernel = origin_compare_kernel(origin, &origin->kernel_id);
}

enum likeness origin_compare_kernel(const struct origin *origin, const struct build_id *id)
{
	if (!id->size)
		return origin->kernel;
	const struct build_id running = build_id_in_notes_file("/sys/kernel/notes");

	if (!running.size)
		return origin->kernel;
	return build_id_equal(id, &running) ? LIKENESS_SAME : LIKENESS_OTHER;
}

static int64_t nanoseconds(struct timespec time)
{
	int64_t whole;

	if (__builtin_mul_overflow(time.tv_sec, NS_PER_SECOND, &whole) ||
	    __builtin_add_overflow(whole, time.tv_nsec, &whole))
		return time.tv_sec < 0 ? INT64_MIN : INT64_MAX;
	return whole;
}

bool origin_was_written_lately(const struct origin *origin, const struct stat *status)
{
	const int64_t written_at = nanoseconds(status->st_mtim);

	return origin->ended_by_ns && (written_at > origin->ended_by_ns ||
				       (uint64_t)origin->ended_by_ns - (uint64_t)written_at <=
					       origin->span_ns + CLOSING_NS);
}

int64_t origin_began_at_ns(const struct origin *origin, const struct perf_info *info,
			   int64_t made_at_ns)
{
	const int64_t stated = (int64_t)recorded_number(info, "clock_reference_unix_ns");
	/* A copy takes less time to write than the recording did. */
	const bool is_original =
		origin->span_ns && origin->ended_by_ns > made_at_ns &&
		(uint64_t)origin->ended_by_ns - (uint64_t)made_at_ns >= origin->span_ns;

	return stated ?: is_original ? made_at_ns : 0;
}

bool origin_may_be_this_boot(const struct origin *origin)
{
	struct timespec now, uptime;

	clock_gettime(CLOCK_REALTIME, &now);
	clock_gettime(CLOCK_BOOTTIME, &uptime);
	return !origin->ended_by_ns ||
	       origin->ended_by_ns >= nanoseconds(now) - nanoseconds(uptime);
}

/* On these, the kernel may record another inode number than stat() gives. */
static bool renumbers_inodes(int fd)
{
	struct statfs system;

	return fstatfs(fd, &system) == 0 &&
	       (system.f_type == OVERLAYFS_SUPER_MAGIC || system.f_type == FUSE_MAGIC ||
		system.f_type == V9FS_MAGIC || system.f_type == NFS_SUPER_MAGIC);
}

/* A file system reuses an inode's number, often at once, but gives it a new generation. */
static enum likeness compare_generation(const struct object_spec *spec, int fd)
{
	/* The call is declared with a long, but writes an int. */
	union {
		long room;
		uint32_t value;
	} generation = { 0 };

	if (!spec->inode_generation || renumbers_inodes(fd) ||
	    ioctl(fd, FS_IOC_GETVERSION, &generation) != 0 || !generation.value)
		return LIKENESS_UNKNOWN;
	return generation.value == (uint32_t)spec->inode_generation ? LIKENESS_SAME
								    : LIKENESS_OTHER;
}

static enum likeness compare_inode(const struct origin *origin, const struct object_spec *spec,
				   const struct elf_file *file)
{
	const struct stat *status = &file->status;
	const bool is_same_device = status->st_dev == makedev(spec->major, spec->minor);

	if (!spec->inode)
		return LIKENESS_UNKNOWN;
	if (status->st_ino != spec->inode)
		return !is_same_device && renumbers_inodes(file->fd) ? LIKENESS_UNKNOWN
								     : LIKENESS_OTHER;
	const enum likeness generation = compare_generation(spec, file->fd);

	if (generation != LIKENESS_UNKNOWN)
		return generation;
	/* Another device proves nothing: btrfs and overlayfs give stat() numbers of their own. */
	return is_same_device || origin->host != LIKENESS_OTHER ? LIKENESS_SAME : LIKENESS_UNKNOWN;
}

/* Its own time may be any that an archive held; the inode's time alone may be a chmod's. */
static bool was_written_since(const struct origin *origin, const struct stat *status)
{
	return origin->ended_by_ns && nanoseconds(status->st_mtim) > origin->ended_by_ns &&
	       nanoseconds(status->st_ctim) > origin->ended_by_ns;
}

/*
 * A map that has an inode has no build id of its own. perf reads that when it stops, from whatever
 * is at the path by then.
 */
static bool was_replaced_meanwhile(const struct origin *origin, const struct object_spec *spec,
				   const struct elf_file *file)
{
	const int64_t placed_at = nanoseconds(file->status.st_ctim);

	return origin->host == LIKENESS_SAME && placed_at > 0 && placed_at <= origin->ended_by_ns &&
	       (uint64_t)(origin->ended_by_ns - placed_at) <= origin->span_ns + CLOSING_NS &&
	       compare_inode(origin, spec, file) == LIKENESS_OTHER;
}

static enum verdict judge_by_id(const struct origin *origin, const struct object_spec *spec,
				const struct elf_file *file, struct error *why)
{
	const struct build_id id = elf_file_build_id(file);

	if (!build_id_equal(&id, &spec->build_id)) {
		error_set(why, "its build id is %s, but %s was recorded",
			  id.size ? build_id_text(&id).hex : "absent",
			  build_id_text(&spec->build_id).hex);
		return VERDICT_OTHER_BUILD;
	}
	if (!was_replaced_meanwhile(origin, spec, file))
		return VERDICT_SAME;
	error_set(why, "it took the place of the file that ran before perf read its build id, so "
		       "its names are wrong unless it is the same build");
	return VERDICT_REPLACED;
}

static enum verdict judge_without_id(const struct origin *origin, const struct object_spec *spec,
				     const struct elf_file *file, struct error *why)
{
	const enum likeness inode = compare_inode(origin, spec, file);

	if (inode != LIKENESS_SAME && origin->host == LIKENESS_OTHER) {
		error_set(why,
			  "the recording has no build id for it and comes from another machine");
		return VERDICT_OTHER_FILE;
	}
	if (inode == LIKENESS_OTHER) {
		error_set(why, "it is not the file that was recorded (its inode has changed)");
		return VERDICT_OTHER_FILE;
	}
	if (was_written_since(origin, &file->status)) {
		error_set(why, "it was written after the recording");
		return VERDICT_OTHER_FILE;
	}
	if (inode == LIKENESS_SAME)
		return VERDICT_SAME;
	if (origin->host == LIKENESS_SAME && origin->kernel != LIKENESS_OTHER) {
		error_set(why,
			  "only its path and the host's name say that it is the recorded file");
		return VERDICT_LIKELY;
	}
	error_set(why, "nothing in the recording shows that it is the recorded file");
	return VERDICT_UNPROVEN;
}

enum verdict origin_judge_file(const struct origin *origin, const struct object_spec *spec,
			       const struct elf_file *file, bool is_trusted, struct error *why)
{
	const struct family *family = family_of(origin->arch);
	const uint16_t machine = file->header.e_machine;

	if (spec->build_id.size)
		return judge_by_id(origin, spec, file, why);
	if (family && machine != family->wide && machine != family->narrow) {
		error_set(why, "it is not built for %s, where the recording was made",
			  origin->arch);
		return VERDICT_OTHER_FILE;
	}
	const enum verdict verdict = judge_without_id(origin, spec, file, why);

	if (verdict == VERDICT_SAME || !is_trusted)
		return verdict;
	error_set(why, "the recording has no build id for it, so its names are right only if it is "
		       "the recorded file");
	return VERDICT_VOUCHED;
}
