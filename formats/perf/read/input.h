/* One file's bytes in order, with any gzip, zstd or xz wrapper taken off. */
#pragma once

#include "base/error.h"

#include <lzma.h>
#include <stdint.h>
#include <sys/types.h>
#include <zlib.h>
#include <zstd.h>

enum wrapper {
	WRAPPER_NONE,
	WRAPPER_GZIP,
	WRAPPER_ZSTD,
	WRAPPER_XZ,
};

struct input {
	int fd;
	bool is_seekable;   /* `fd` holds the plain bytes, from its offset 0 */
	uint64_t size;	    /* of `fd`; 0 when unknown */
	uint64_t position;  /* in `fd` */
	uint64_t stored;    /* bytes read of the file as it was given */
	uint64_t unpacked;  /* bytes that the wrapper gave */
	bool is_cut;	    /* the wrapper ends early */
	bool has_tail;	    /* something else follows the wrapper */
	const char *damage; /* why else the wrapper could not be read on, or NULL */

	enum wrapper wrapper;
	bool is_spooled, is_between_members, is_over;
	uint8_t *buffer;
	size_t buffer_at, buffer_end;
	z_stream gzip;
	ZSTD_DStream *zstd;
	size_t zstd_wants;
	lzma_stream xz;
};

/* Takes `fd` over, even on failure. */
bool input_open(struct input *input, int fd, struct error *err);
/* Harmless on a zeroed one. */
void input_close(struct input *input);

/* Some bytes; 0 at the end, or where the wrapper fails; -1 on an I/O error or a passed limit. */
ssize_t input_read(struct input *input, uint8_t *bytes, size_t size, struct error *err);

/* Makes it seekable: copies `head`, all that was read so far, and the rest to a scratch file. */
bool input_spool(struct input *input, const uint8_t *head, size_t head_size, struct error *err);

enum wrapper wrapper_of(const uint8_t *head, size_t size);
const char *wrapper_name(enum wrapper wrapper);
/* Fails if `unpacked` is more than a real recording makes of the bytes stored. */
bool input_check_expansion(const struct input *input, uint64_t unpacked, struct error *err);
