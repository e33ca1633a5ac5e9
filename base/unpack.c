#include "base/unpack.h"

#include "base/file.h"

#define ZLIB_CONST
#include <errno.h>
#include <lzma.h>
#include <string.h>
#include <zlib.h>
#include <zstd.h>

#define LARGEST_CONTENT MIB(1024)

enum {
	CHUNK_SIZE = 64 * 1024,
	ZLIB_EXPECT_GZIP = 16,
};

typedef bool unpacker(const void *bytes, size_t size, struct text *out);

static bool add_chunk(struct text *out, const uint8_t *chunk, size_t size)
{
	text_add_bytes(out, chunk, size);
	return out->length <= LARGEST_CONTENT;
}

static bool unpack_gzip(const void *bytes, size_t size, struct text *out)
{
	z_stream stream = { .next_in = bytes, .avail_in = (uInt)size };
	int status = inflateInit2(&stream, MAX_WBITS + ZLIB_EXPECT_GZIP);
	uint8_t chunk[CHUNK_SIZE];

	while (status == Z_OK) {
		stream.next_out = chunk;
		stream.avail_out = sizeof(chunk);
		status = inflate(&stream, Z_NO_FLUSH);
		if (!add_chunk(out, chunk, sizeof(chunk) - stream.avail_out))
			status = Z_MEM_ERROR;
		if (status == Z_STREAM_END && stream.avail_in)
			status = inflateReset(&stream);
	}
	inflateEnd(&stream);
	return status == Z_STREAM_END;
}

static bool unpack_zstd(const void *bytes, size_t size, struct text *out)
{
	ZSTD_DCtx *context = ZSTD_createDCtx();
	ZSTD_inBuffer input = { bytes, size, 0 };
	uint8_t chunk[CHUNK_SIZE];
	bool is_whole = false;

	while (context && !is_whole) {
		ZSTD_outBuffer output = { chunk, sizeof(chunk), 0 };
		const size_t wanted = ZSTD_decompressStream(context, &output, &input);

		if (ZSTD_isError(wanted) || !add_chunk(out, chunk, output.pos))
			break;
		is_whole = !wanted && input.pos == size;
		if (input.pos == size && output.pos < output.size)
			break;
	}
	ZSTD_freeDCtx(context);
	return is_whole;
}

static bool unpack_xz(const void *bytes, size_t size, struct text *out)
{
	lzma_stream stream = LZMA_STREAM_INIT;
	lzma_ret status = lzma_stream_decoder(&stream, LARGEST_CONTENT, 0);
	uint8_t chunk[CHUNK_SIZE];

	stream.next_in = bytes;
	stream.avail_in = size;
	while (status == LZMA_OK) {
		stream.next_out = chunk;
		stream.avail_out = sizeof(chunk);
		status = lzma_code(&stream, LZMA_FINISH);
		if (!add_chunk(out, chunk, sizeof(chunk) - stream.avail_out))
			status = LZMA_MEM_ERROR;
	}
	lzma_end(&stream);
	return status == LZMA_STREAM_END;
}

static unpacker *unpacker_for(const void *bytes, size_t size)
{
	static const struct {
		const char *magic;
		unpacker *run;
	} formats[] = {
		{ "\x1f\x8b", unpack_gzip },
		{ "\x28\xb5\x2f\xfd", unpack_zstd },
		{ "\3757zXZ", unpack_xz },
	};

	for (size_t i = 0; i < COUNT_OF(formats); i++) {
		const size_t length = strlen(formats[i].magic);

		if (size >= length && memcmp(bytes, formats[i].magic, length) == 0)
			return formats[i].run;
	}
	return NULL;
}

bool is_packed(const void *bytes, size_t size)
{
	return unpacker_for(bytes, size) != NULL;
}

bool unpack(const void *bytes, size_t size, struct text *out)
{
	unpacker *run = unpacker_for(bytes, size);

	return run && size <= LARGEST_CONTENT && run(bytes, size, out);
}

bool unpack_file(int fd, struct text *out)
{
	uint8_t chunk[CHUNK_SIZE];
	ssize_t got;

	while ((got = file_read(fd, chunk, sizeof(chunk))) > 0) {
		if (!add_chunk(out, chunk, (size_t)got)) {
			errno = EFBIG;
			return false;
		}
	}
	if (got < 0 || !is_packed(out->chars, out->length))
		return got == 0;
	struct text packed = *out;

	*out = (struct text){ 0 };
	const bool is_whole = unpack(packed.chars, packed.length, out);

	text_free(&packed);
	errno = EBADMSG;
	return is_whole;
}
