#include "record/machine/cgroup.h"

#include "base/alloc.h"

#include <mntent.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

/* The controller belongs to version 2 unless a version 1 hierarchy has taken it. */
char *cgroup_hierarchy(void)
{
	FILE *mounts = setmntent("/proc/self/mounts", "re");
	char *found = NULL;

	for (const struct mntent *mount; mounts && (mount = getmntent(mounts));) {
		if (strcmp(mount->mnt_type, "cgroup") == 0 && hasmntopt(mount, "perf_event")) {
			free(found);
			found = xstrdup(mount->mnt_dir);
			break;
		}
		if (!found && strcmp(mount->mnt_type, "cgroup2") == 0)
			found = xstrdup(mount->mnt_dir);
	}
	if (mounts)
		endmntent(mounts);
	return found;
}

char *cgroup_find(const char *name, struct error *err)
{
	AUTO_FREE char *root = cgroup_hierarchy();
	struct stat status;

	if (!root) {
		error_set(err, "-G needs a cgroup file system, and none is mounted");
		return NULL;
	}

	AUTO_FREE char *path = strncmp(name, root, strlen(root)) == 0
				       ? xstrdup(name)
				       : xasprintf("%s/%s", root, name + strspn(name, "/"));

	if (*name && stat(path, &status) == 0 && S_ISDIR(status.st_mode))
		return xstrdup(path);
	error_set(err, "there is no cgroup '%s' in %s%s", name, root,
		  strchr(name, ',') ? "; -G takes one cgroup, for all the events" : "");
	return NULL;
}
