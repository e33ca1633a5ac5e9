/* Frames the records of any perf.data container, in file order, in bounded memory. */
#pragma once

#include "base/diag.h"
#include "base/error.h"
#include "formats/perf/info.h"

#include <sys/types.h>

struct perf_reader;

struct perf_record {
	const uint8_t *body; /* after the 8-byte header, trailer included; borrowed, unaligned */
	uint64_t offset;     /* in its file; inside compression, that of the chunk */
	uint64_t time;	     /* from the sample or the trailer; 0 when there is none */
	uint32_t size;	     /* of the body */
	uint32_t type;	     /* enum record_type, or unknown */
	uint32_t event;	     /* its owner in info->events; PERF_NO_INDEX for user records */
	uint32_t id_index;   /* in info->ids; PERF_NO_INDEX when it carries no known id */
	uint16_t misc;
};

enum perf_next {
	PERF_NEXT_RECORD,
	PERF_NEXT_END,	  /* damage ends here too, with a diagnostic */
	PERF_NEXT_ERROR,  /* an I/O error or a limit passed */
	PERF_NEXT_PAUSED, /* see perf_reader_allow_info_change() */
};

struct perf_record_count {
	uint32_t type;
	uint64_t count;
};

/*
 * `path` is a file, a --threads directory, a compressed file, or "-". NULL if it is no
 * recording. Messages name the path. `diags` must outlive the reader.
 */
struct perf_reader *perf_reader_open(const char *path, struct diags *diags, struct error *err);
void perf_reader_close(struct perf_reader *reader);

/* The same, but text is no error. Its bytes then take the place of records. */
struct perf_reader *perf_reader_open_any(const char *path, struct diags *diags, bool *is_text,
					 struct error *err);
/* Some bytes; 0 at the end, which counts as PERF_NEXT_END; -1 on an error. */
ssize_t perf_reader_read_text(struct perf_reader *reader, char *bytes, size_t size,
			      struct error *err);

/* The same address until the reader is closed. */
const struct perf_info *perf_reader_info(const struct perf_reader *reader);

/*
 * Gives every record, known or not, with those inside COMPRESSED unpacked; the body lasts until
 * the next call. A record that describes the recording is already part of the info. A kernel
 * record whose owner cannot be found has `event` PERF_NO_INDEX, and a diagnostic if that loses
 * anything. A directory's files follow one another, so its round markers promise nothing.
 */
enum perf_next perf_reader_next(struct perf_reader *reader, struct perf_record *record,
				struct error *err);

/*
 * While this is off, another thread may read the info: at a record that would change it,
 * perf_reader_next() gives PERF_NEXT_PAUSED until this is on again.
 */
void perf_reader_allow_info_change(struct perf_reader *reader, bool is_allowed);

/* Bytes of the input as it was given: those consumed, and in all (0 when unknown). */
void perf_reader_progress(const struct perf_reader *reader, uint64_t *done, uint64_t *total);

/* These three hold after PERF_NEXT_END. */

/* False when records are known to be missing: a killed recorder, a cut or damaged file. */
bool perf_reader_is_complete(const struct perf_reader *reader);
/* XXH3-128 of the input without any wrapper, in hex. */
const char *perf_reader_uid(const struct perf_reader *reader);
/* Every type met, by rising type. */
const struct perf_record_count *perf_reader_counts(const struct perf_reader *reader, size_t *count);
