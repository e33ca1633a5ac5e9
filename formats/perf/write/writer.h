/*
 * Writes a perf.data, as a file or as a pipe.
 *
 * Both begin with the features as records, the way a pipe carries them. Finishing a file moves
 * the start of its data past those records and points the feature table into them. So a finished
 * file is an ordinary one, and one whose writer was killed still has its names and build ids.
 */
#pragma once

#include "formats/perf/write/features.h"
#include "formats/perf/write/records.h"

struct perf_section {
	uint64_t offset, size;
};

struct perf_file_header {
	uint64_t magic, size, attr_entry_size;
	struct perf_section attrs, data, event_types;
	uint64_t features[4];
};

/* Not thread-safe. It owns nothing, not even `fd`, so there is nothing to release. */
struct perf_writer {
	int fd;
	bool is_pipe;
	uint64_t size; /* written so far */
	struct perf_file_header header;
	uint64_t features, data_offset; /* for the header, once finished */
	struct perf_section sections[FEATURE_CLOCK_DATA + 1];
	/* If set before a file is finished, its build ids replace those given at the start. */
	const struct perf_description *revised;
};

/* These return false with errno. */
bool perf_writer_start(struct perf_writer *writer, int fd, bool is_pipe,
		       const struct perf_description *description);
/* Unbuffered. Successive calls add up to whole records. */
bool perf_writer_write(struct perf_writer *writer, const void *bytes, size_t size);
/* Call between records. perf reads an unfinished file only as far as the last of these. */
bool perf_writer_checkpoint(struct perf_writer *writer);
bool perf_writer_finish(struct perf_writer *writer);

/* Packs records into COMPRESSED ones. Threads can each have their own and share a writer. */
struct perf_packer;

struct perf_packer *perf_packer_new(int level) ALLOCATES;
void perf_packer_free(struct perf_packer *packer);
/* A batch, which may take several calls, must hold whole records. It becomes one zstd frame. */
void perf_packer_pack(struct perf_packer *packer, struct text *out, const void *bytes, size_t size,
		      bool ends_batch);
