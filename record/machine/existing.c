#include "record/machine/existing.h"

#include "record/machine/cgroup.h"
#include "record/machine/task_status.h"

#include <fts.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/stat.h>

#define WRITE_SIZE KIB(256)

static bool parse_map(const char *line, struct perf_mmap *map)
{
	char access[sizeof("rwxp")] = { 0 };
	uint64_t end;
	int path_at = 0;

	if (sscanf(line,
		   "%" SCNx64 "-%" SCNx64 " %4s %" SCNx64 " %" SCNx32 ":%" SCNx32 " %" SCNu64 " %n",
		   &map->start, &end, access, &map->pgoff, &map->major, &map->minor, &map->inode,
		   &path_at) != 7)
		return false;
	map->size = end - map->start;
	map->has_prot = true;
	map->prot = (access[0] == 'r' ? PROT_READ : 0) | (access[1] == 'w' ? PROT_WRITE : 0) |
		    (access[2] == 'x' ? PROT_EXEC : 0);
	map->flags = access[3] == 's' ? MAP_SHARED : MAP_PRIVATE;
	map->path = line[path_at] ? line + path_at : "//anon";
	return true;
}

/* False if the thread shows none, as a leader does that has exited before the others. */
static bool put_maps(struct existing *existing, int32_t pid, int32_t tid)
{
	AUTO_FREE char *maps = system_line("/proc/%d/maps", tid);

	if (!maps || !*maps)
		return false;
	for (char *rest = maps; rest;) {
		struct perf_mmap map = { .pid = pid, .tid = tid };

		if (!parse_map(strsep(&rest, "\n"), &map) ||
		    (!(map.prot & PROT_EXEC) && !existing->wants_data_maps))
			continue;
		if (map.prot & PROT_EXEC)
			map.build_id = binaries_add_map(existing->binaries, &map, 0);
		perf_put_mmap(&existing->records,
			      MODE_USER | (map.prot & PROT_EXEC ? 0 : MISC_MMAP_DATA), &map,
			      &existing->trailer);
	}
	return true;
}

static void put_thread(struct existing *existing, int32_t pid, int32_t tid)
{
	struct task_status status;

	if (!task_status_read(&status, pid, tid))
		return;
	const int32_t parent = tid == pid ? status.parent : pid;
	const struct perf_task task = { .pid = pid, .tid = tid, .ppid = parent, .ptid = parent };

	perf_put_task(&existing->records, RECORD_FORK, MISC_FORK_SYNTHESIZED, &task,
		      &existing->trailer);
	perf_put_comm(&existing->records, 0, &(struct perf_comm){ pid, tid, status.name },
		      &existing->trailer);
}

static void write_records(struct existing *existing)
{
	output_write(existing->output, existing->records.chars, existing->records.length);
	text_clear(&existing->records);
}

void existing_process(struct existing *existing, int32_t pid)
{
	AUTO(name_list_free) struct name_list threads = system_list("/proc/%d/task", pid);

	put_thread(existing, pid, pid);

	bool has_maps = put_maps(existing, pid, pid);

	vec_each(thread, &threads) {
		const int32_t tid = strtol(*thread, NULL, 10);

		if (tid == pid)
			continue;
		put_thread(existing, pid, tid);
		has_maps = has_maps || put_maps(existing, pid, tid);
	}
	if (existing->records.length >= WRITE_SIZE)
		write_records(existing);
}

void existing_processes(struct existing *existing)
{
	AUTO(name_list_free) struct name_list entries = system_list("/proc");

	vec_each(entry, &entries) {
		const int32_t pid = strtol(*entry, NULL, 10);

		if (pid > 0)
			existing_process(existing, pid);
	}
}

/* A cgroup's id is the inode of its directory. */
void existing_cgroups(struct existing *existing)
{
	AUTO_FREE char *root = cgroup_hierarchy();
	FTS *tree =
		root ? fts_open((char *[]){ root, NULL }, FTS_PHYSICAL | FTS_NOCHDIR, NULL) : NULL;

	for (const FTSENT *entry; tree && (entry = fts_read(tree));) {
		if (entry->fts_info != FTS_D)
			continue;
		const size_t start = perf_begin_record(&existing->records, RECORD_CGROUP, 0);

		perf_put_u64(&existing->records, entry->fts_statp->st_ino);
		perf_put_padded(&existing->records,
				entry->fts_level ? entry->fts_path + strlen(root) : "/");
		perf_end_with_trailer(&existing->records, start, &existing->trailer);
	}
	if (tree)
		fts_close(tree);
}

void existing_finish(struct existing *existing)
{
	perf_put_marker(&existing->records, RECORD_FINISHED_INIT);
	write_records(existing);
	text_free(&existing->records);
}
