#include "decode/model/spans/names.h"

#include "decode/model/rows.h"

#include <inttypes.h>

enum {
	MINOR_BITS = 20,
	LAST_ERROR = 4095,
};

const char *span_names_syscall(struct span_names *names, bool is_32_bit, int64_t number,
			       const char *fallback)
{
	const struct key key = KEY(number, is_32_bit);
	uint32_t id = table_get(&names->syscall_index, key);

	if (UNLIKELY(!id)) {
		AUTO_FREE char *name = abi_syscall_name(names->abi, is_32_bit, number);

		if (!name && *fallback)
			return fallback;
		if (!name)
			name = xasprintf("syscall_%" PRId64, number);
		vec_push(&names->syscalls, arena_strdup(&names->text, name));
		id = (uint32_t)names->syscalls.count;
		table_put(&names->syscall_index, key, id);
	}
	return names->syscalls.items[id - 1];
}

static uint32_t intern_text(struct span_names *names, const char *kind, const char *name)
{
	const struct key key = key_of_text(name, key_of_text(kind, 0).a);

	if (!table_get(&names->by_text, key)) {
		vec_push(&names->list, { kind, arena_strdup(&names->text, name) });
		table_put(&names->by_text, key, (uint32_t)names->list.count);
	}
	return table_get(&names->by_text, key);
}

uint32_t span_names_intern(struct span_names *names, const char *kind, const char *name,
			   uint32_t device)
{
	const struct key key = KEY((uintptr_t)name, device);
	uint32_t id = table_get(&names->by_address, key);

	if (UNLIKELY(!id)) {
		AUTO_FREE char *on_device = xasprintf("%s:%u,%u", name, device >> MINOR_BITS,
						      device % (1U << MINOR_BITS));

		id = intern_text(names, kind, device ? on_device : name);
		table_put(&names->by_address, key, id);
	}
	return id;
}

uint32_t span_names_error(struct span_names *names, int64_t result)
{
	if (result >= 0 || result < -LAST_ERROR)
		return 0;
	if (!table_get(&names->error_index, KEY(result, 0))) {
		vec_push(&names->errors, (int)-result);
		table_put(&names->error_index, KEY(result, 0), (uint32_t)names->errors.count);
	}
	return table_get(&names->error_index, KEY(result, 0));
}

void span_names_store(const struct span_names *names, struct db_loader *loader)
{
	vec_each(name, &names->list)
		db_insert(loader, _span_name, .id = DB_INT(ID_OF(name, &names->list)),
			  .recording_id = DB_INT(RECORDING_ID), .kind = DB_TEXT(name->kind),
			  .name = DB_BYTES(name->name));
	vec_each(number, &names->errors) {
		AUTO_FREE char *unnamed = xasprintf("errno_%d", *number);

		db_insert(loader, _span_error, .id = DB_INT(ID_OF(number, &names->errors)),
			  .name = DB_TEXT(abi_error_name(names->abi, *number) ?: unnamed));
	}
}

void span_names_free(struct span_names *names)
{
	vec_free(&names->list);
	vec_free(&names->syscalls);
	vec_free(&names->errors);
	table_free(&names->by_address);
	table_free(&names->by_text);
	table_free(&names->syscall_index);
	table_free(&names->error_index);
	arena_free(&names->text);
}
