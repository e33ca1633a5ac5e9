#include "decode/model/waits/journal.h"

#include "base/file.h"

enum {
	CHUNK_ENTRIES = 1 << 16,
};

static const size_t chunk_size = CHUNK_ENTRIES * sizeof(struct entry);

static bool spill(struct journal *journal, struct error *err)
{
	if (!journal->has_scratch) {
		journal->scratch = file_open_scratch(err);
		journal->has_scratch = journal->scratch >= 0;
	}
	if (!journal->has_scratch)
		return false;
	if (!file_write(journal->scratch, journal->recent.items, chunk_size))
		return file_blame_scratch(err);
	journal->spilled_chunks++;
	return true;
}

void journal_add(struct journal *journal, const struct entry *entry)
{
	if (journal->recent.count == CHUNK_ENTRIES) {
		journal->has_failed = journal->has_failed || !spill(journal, &journal->failure);
		journal->recent.count = 0;
	}
	vec_push(&journal->recent, *entry);
}

bool journal_replay(struct journal *journal,
		    void (*visit)(void *context, const struct entry *entry), void *context,
		    struct error *err)
{
	AUTO_FREE struct entry *chunk =
		xcalloc(journal->spilled_chunks ? CHUNK_ENTRIES : 1, sizeof(*chunk));

	if (journal->has_failed) {
		*err = journal->failure;
		return false;
	}
	for (uint64_t n = 0; n < journal->spilled_chunks; n++) {
		if (file_read_at(journal->scratch, chunk, chunk_size, n * chunk_size) !=
		    (ssize_t)chunk_size)
			return fail_errno(err, "cannot read back the scratch file");
		for (size_t i = 0; i < CHUNK_ENTRIES; i++)
			visit(context, &chunk[i]);
	}
	vec_each(entry, &journal->recent)
		visit(context, entry);
	return true;
}

void journal_free(struct journal *journal)
{
	vec_free(&journal->recent);
	if (journal->has_scratch)
		close_at_scope_end(&journal->scratch);
}
