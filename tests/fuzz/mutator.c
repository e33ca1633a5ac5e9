/*
 * Mutations that keep a recording's framing, for the targets that read one. Those of libFuzzer
 * mostly break it, and then nothing after the damage is decoded.
 */
#include "base/cursor.h"
#include "base/vec.h"
#include "formats/perf/layout.h"

enum {
	PIPE_HEADER_SIZE = 16,
	HEADER_SIZE_AT = 8,
	DATA_OFFSET_AT = 40,
	MOST_EDITS = 6,
};

struct span {
	size_t at, size;
};

struct mutation {
	uint8_t *bytes;
	size_t size, capacity;
	unsigned seed;
	VEC(struct span) records;
};

size_t LLVMFuzzerMutate(uint8_t *bytes, size_t size, size_t capacity);
size_t LLVMFuzzerCustomMutator(uint8_t *bytes, size_t size, size_t capacity, unsigned seed);

static size_t below(struct mutation *m, size_t limit)
{
	return (size_t)rand_r(&m->seed) % limit;
}

static bool is_pipe(const struct mutation *m)
{
	return load_u64(m->bytes + HEADER_SIZE_AT, false) == PIPE_HEADER_SIZE;
}

/* Those that have a body. */
static bool find_records(struct mutation *m)
{
	m->records.count = 0;
	if (m->size < DATA_OFFSET_AT + WORD_SIZE)
		return false;

	uint64_t at = is_pipe(m) ? PIPE_HEADER_SIZE : load_u64(m->bytes + DATA_OFFSET_AT, false);

	while (at <= m->size - WORD_SIZE) {
		const size_t size = load_u16(m->bytes + at + RECORD_SIZE_AT, false);

		if (size < WORD_SIZE || size > m->size - at)
			break;
		if (size >= 2 * WORD_SIZE)
			vec_push(&m->records, { at, size });
		at += size;
	}
	return m->records.count;
}

static struct span any_record(struct mutation *m)
{
	return m->records.items[below(m, m->records.count)];
}

static uint8_t *any_word(struct mutation *m)
{
	const struct span record = any_record(m);

	return m->bytes + record.at + WORD_SIZE * (1 + below(m, record.size / WORD_SIZE - 1));
}

static void set_extreme(struct mutation *m)
{
	static const uint64_t extremes[] = { 0, INT32_MAX, UINT32_MAX, BIT(62), INT64_MAX };
	const uint64_t value = extremes[below(m, COUNT_OF(extremes))] + below(m, 3) - 1;

	memcpy(any_word(m), &value, WORD_SIZE);
}

static void copy_word(struct mutation *m)
{
	const uint64_t value = load_u64(any_word(m), false) + below(m, 3) - 1;

	memcpy(any_word(m), &value, WORD_SIZE);
}

static void mutate_word(struct mutation *m)
{
	LLVMFuzzerMutate(any_word(m), WORD_SIZE, WORD_SIZE);
}

/* This and the next shift the feature sections of a file, so they suit a pipe best. */
static void repeat_record(struct mutation *m)
{
	const struct span from = any_record(m), to = any_record(m);

	if (m->size + from.size > m->capacity)
		return;
	memmove(m->bytes + to.at + from.size, m->bytes + to.at, m->size - to.at);
	memmove(m->bytes + to.at, m->bytes + from.at + (from.at < to.at ? 0 : from.size),
		from.size);
	m->size += from.size;
}

static void drop_record(struct mutation *m)
{
	const struct span record = any_record(m);

	m->size -= record.size;
	memmove(m->bytes + record.at, m->bytes + record.at + record.size, m->size - record.at);
}

size_t LLVMFuzzerCustomMutator(uint8_t *bytes, size_t size, size_t capacity, unsigned seed)
{
	static void (*const edits[])(struct mutation *) = {
		set_extreme, set_extreme, copy_word, mutate_word, repeat_record, drop_record,
	};
	struct mutation m = { bytes, size, capacity, .seed = seed };

	if (below(&m, 3) == 0 || !find_records(&m))
		m.size = LLVMFuzzerMutate(bytes, size, capacity);
	else
		for (size_t left = 1 + below(&m, MOST_EDITS); left && find_records(&m); left--)
			edits[below(&m, COUNT_OF(edits))](&m);
	vec_free(&m.records);
	return m.size;
}
