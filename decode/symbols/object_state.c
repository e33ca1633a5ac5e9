#include "decode/symbols/object_state.h"

const char *object_printf(struct object *object, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	AUTO_FREE char *text = xvasprintf(format, args);

	va_end(args);
	return arena_strdup(&object->arena, text);
}

const struct object_spec *object_spec(const struct object *object)
{
	return &object->spec;
}

uint32_t object_index(const struct object *object)
{
	return object->index;
}

void found_file_set(struct object *object, struct found_file *found, const char *path,
		    const struct elf_file *file)
{
	*found = (struct found_file){ arena_strdup(&object->arena, path), file->status };
}

bool found_file_open(const struct found_file *found, struct elf_file *file)
{
	const struct stat *then = &found->status, *now = &file->status;

	if (!found->path || !elf_file_open(file, found->path))
		return false;
	if (now->st_dev == then->st_dev && now->st_ino == then->st_ino &&
	    now->st_size == then->st_size && now->st_mtim.tv_sec == then->st_mtim.tv_sec &&
	    now->st_mtim.tv_nsec == then->st_mtim.tv_nsec)
		return true;
	elf_file_close(file);
	return false;
}
