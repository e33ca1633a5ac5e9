#include "record/batch.h"

#include <sys/mman.h>

/* Positions in the records of the events that sampling.c configures. */
enum {
	SAMPLE_IP_AT = 2,
	SAMPLE_MORE_AT = 6,    /* after the id, the address, the task, the time and the CPU */
	TIME_FROM_THE_END = 3, /* before the CPU and the id */
	LOST_COUNT_AT = 2,
	DISCARDED_COUNT_AT = 1,
};

struct mmap2_record {
	struct perf_record_header header;
	int32_t pid, tid;
	uint64_t start, size, pgoff;
	union {
		struct {
			uint32_t major, minor;
			uint64_t inode, generation;
		} file;
		struct {
			uint8_t size, reserved[3], bytes[20];
		} id;
	};
	uint32_t prot, flags;
	char path[];
};

static struct perf_mmap map_of(const struct mmap2_record *record)
{
	struct perf_mmap map = { .pid = record->pid,
				 .tid = record->tid,
				 .start = record->start,
				 .size = record->size,
				 .path = record->path };

	if (record->header.misc & MISC_MMAP_BUILD_ID) {
		map.build_id.size = MIN(record->id.size, sizeof(map.build_id.bytes));
		memcpy(map.build_id.bytes, record->id.bytes, map.build_id.size);
	} else {
		map.major = record->file.major;
		map.minor = record->file.minor;
		map.inode = record->file.inode;
	}
	return map;
}

static void identify_map(struct mmap2_record *record, const struct ring *ring,
			 struct binaries *binaries)
{
	const uint64_t *end = (const uint64_t *)record + record->header.size / sizeof(*end);

	/* Another recorder's request for build ids can leave the flag on our records. */
	if (!ring->has_build_ids)
		record->header.misc &= ~MISC_MMAP_BUILD_ID;
	if (!(record->prot & PROT_EXEC))
		return;

	const struct perf_mmap map = map_of(record);
	const struct build_id id = binaries_add_map(binaries, &map, end[-TIME_FROM_THE_END]);

	if (!id.size || map.build_id.size)
		return;
	record->header.misc |= MISC_MMAP_BUILD_ID;
	memset(&record->id, 0, sizeof(record->id));
	/* No inode generation ends so, which keeps a short id from passing for a device. */
	record->id.bytes[sizeof(id.bytes) - 1] = 1;
	record->id.size = id.size;
	memcpy(record->id.bytes, id.bytes, id.size);
}

/* Makes the batch one piece that can be changed. */
static void copy_out(struct batch *batch)
{
	text_clear(&batch->copy);
	for (size_t i = 0; i < COUNT_OF(batch->parts); i++)
		text_add_bytes(&batch->copy, batch->parts[i].iov_base, batch->parts[i].iov_len);
	batch->parts[0] = (struct iovec){ batch->copy.chars, batch->size };
	batch->parts[1].iov_len = 0;
	batch->has_maps = true;
}

/* Records are made of 8-byte words, so no header straddles the end of a ring. */
static void *record_at(const struct batch *batch, size_t at)
{
	const size_t first = batch->parts[0].iov_len;

	return at < first ? (uint8_t *)batch->parts[0].iov_base + at
			  : (uint8_t *)batch->parts[1].iov_base + (at - first);
}

/* Joins the halves of the record that wraps. */
static void *whole_record_at(struct batch *batch, size_t at, size_t size)
{
	const size_t first = batch->parts[0].iov_len;

	if (at >= first || at + size <= first)
		return record_at(batch, at);
	text_clear(&batch->copy);
	text_add_bytes(&batch->copy, record_at(batch, at), first - at);
	text_add_bytes(&batch->copy, record_at(batch, first), at + size - first);
	return batch->copy.chars;
}

static void look_at(uint64_t *words, struct ring *ring, struct binaries *binaries)
{
	const struct perf_record_header *header = (const void *)words;

	if (header->type == RECORD_SAMPLE) {
		ring->totals.samples++;
		binaries_add_sample(binaries, words + SAMPLE_IP_AT, 1);
		binaries_add_sample(binaries, words + SAMPLE_MORE_AT,
				    header->size / sizeof(*words) - SAMPLE_MORE_AT);
	} else if (header->type == RECORD_MMAP2) {
		identify_map((void *)words, ring, binaries);
	} else if (header->type == RECORD_THROTTLE) {
		ring->totals.throttles++;
	} else if (header->type == RECORD_LOST) {
		ring->totals.overflowed += words[LOST_COUNT_AT];
	} else if (header->type == RECORD_LOST_SAMPLES) {
		ring->totals.discarded += words[DISCARDED_COUNT_AT];
	}
}

bool batch_take(struct batch *batch, struct ring *ring, struct binaries *binaries)
{
	if (!ring_peek(ring, batch->parts))
		return false;
	batch->size = batch->parts[0].iov_len + batch->parts[1].iov_len;
	batch->has_maps = false;
	for (size_t at = 0; at < batch->size;) {
		const struct perf_record_header header =
			*(const struct perf_record_header *)record_at(batch, at);

		if (header.type == RECORD_MMAP2 && !batch->has_maps)
			copy_out(batch);
		look_at(whole_record_at(batch, at, header.size), ring, binaries);
		at += MAX(header.size, sizeof(header));
	}
	return true;
}

void batch_free(struct batch *batch)
{
	text_free(&batch->copy);
}
