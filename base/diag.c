#include "base/diag.h"

static struct diag_entry *find(const struct diags *diags, const char *code)
{
	vec_each(entry, &diags->entries)
		if (entry->kind->code == code || strcmp(entry->kind->code, code) == 0)
			return entry;
	return NULL;
}

void diag_note(struct diags *diags, const struct diag_kind *kind, uint64_t offset,
	       const char *format, ...)
{
	struct diag_entry *entry = find(diags, kind->code);
	va_list args;

	if (entry) {
		entry->count++;
		return;
	}
	va_start(args, format);
	vec_push(&diags->entries, { kind, 1, offset, xvasprintf(format, args) });
	va_end(args);
}

void diags_move(struct diags *to, struct diags *from)
{
	vec_each(entry, &from->entries) {
		diag_note(to, entry->kind, entry->first_offset, "%s", entry->message);
		find(to, entry->kind->code)->count += entry->count - 1;
	}
	diags_free(from);
}

uint64_t diag_count(const struct diags *diags, const char *code)
{
	const struct diag_entry *entry = find(diags, code);

	return entry ? entry->count : 0;
}

const char *severity_name(enum severity severity)
{
	static const char *const names[] = { "info", "warning", "error" };

	return names[severity];
}

void diags_free(struct diags *diags)
{
	vec_each(entry, &diags->entries)
		free(entry->message);
	vec_free(&diags->entries);
}
