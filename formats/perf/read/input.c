#include "formats/perf/read/input.h"

#include "base/cursor.h"
#include "base/file.h"
#include "formats/perf/limits.h"

#include <endian.h>
#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
	BUFFER_SIZE = KIB(128),
	WRAPPER_MAGIC_SIZE = 4,
	GZIP_ONLY = 16, /* added to zlib's window bits */
};

#define XZ_MOST_MEMORY MIB(1024) /* xz -9 needs 65 MiB */

static const char gzip_magic[] = "\x1f\x8b\x08", xz_magic[] = "\3757zX";

enum wrapper wrapper_of(const uint8_t *head, size_t size)
{
	if (size < WRAPPER_MAGIC_SIZE)
		return WRAPPER_NONE;
	if (memcmp(head, gzip_magic, strlen(gzip_magic)) == 0)
		return WRAPPER_GZIP;
	if (memcmp(head, xz_magic, strlen(xz_magic)) == 0)
		return WRAPPER_XZ;

	const uint32_t magic = le32toh(load_u32(head, false));

	if (magic == ZSTD_MAGICNUMBER ||
	    (magic & ZSTD_MAGIC_SKIPPABLE_MASK) == ZSTD_MAGIC_SKIPPABLE_START)
		return WRAPPER_ZSTD;
	return WRAPPER_NONE;
}

const char *wrapper_name(enum wrapper wrapper)
{
	static const char *const names[] = { "none", "gzip", "zstd", "xz" };

	return names[wrapper];
}

/* Does not wait for more than has arrived, so that a live pipe is followed as it is written. */
static ssize_t read_some(struct input *input, uint8_t *bytes, size_t size, struct error *err)
{
	const ssize_t got = TEMP_FAILURE_RETRY(read(input->fd, bytes, size));

	if (got < 0) {
		error_set_errno(err, "cannot read");
		return -1;
	}
	input->position += (uint64_t)got;
	if (!input->is_spooled)
		input->stored = input->position;
	return got;
}

static void start_xz(struct input *input)
{
	if (lzma_stream_decoder(&input->xz, XZ_MOST_MEMORY, 0) != LZMA_OK)
		alloc_exhausted();
}

bool input_open(struct input *input, int fd, struct error *err)
{
	struct stat status;

	*input = (struct input){ .fd = fd, .buffer = xmalloc(BUFFER_SIZE) };
	if (fstat(fd, &status) != 0)
		return fail_errno(err, "cannot read");
	if (S_ISREG(status.st_mode) && lseek(fd, 0, SEEK_CUR) == 0)
		input->size = (uint64_t)status.st_size;

	const ssize_t got = file_read(fd, input->buffer, WRAPPER_MAGIC_SIZE);

	if (got < 0)
		return fail_errno(err, "cannot read");
	input->stored = input->position = input->buffer_end = (size_t)got;
	input->wrapper = wrapper_of(input->buffer, input->buffer_end);
	input->is_seekable = input->size && input->wrapper == WRAPPER_NONE;
	if (input->wrapper == WRAPPER_GZIP &&
	    inflateInit2(&input->gzip, MAX_WBITS + GZIP_ONLY) != Z_OK)
		alloc_exhausted();
	if (input->wrapper == WRAPPER_XZ)
		start_xz(input);
	if (input->wrapper == WRAPPER_ZSTD) {
		input->zstd = ZSTD_createDStream();
		if (!input->zstd)
			alloc_exhausted();
	}
	return true;
}

void input_close(struct input *input)
{
	if (!input->buffer)
		return;
	close(input->fd);
	free(input->buffer);
	if (input->wrapper == WRAPPER_GZIP)
		inflateEnd(&input->gzip);
	ZSTD_freeDStream(input->zstd);
	lzma_end(&input->xz);
	memset(input, 0, sizeof(*input));
}

static size_t unpack_gzip(struct input *input, uint8_t *bytes, size_t size)
{
	z_stream *gzip = &input->gzip;

	gzip->next_in = input->buffer + input->buffer_at;
	gzip->avail_in = (uInt)(input->buffer_end - input->buffer_at);
	gzip->next_out = bytes;
	gzip->avail_out = (uInt)size;

	const int status = inflate(gzip, Z_NO_FLUSH);

	input->buffer_at = input->buffer_end - gzip->avail_in;
	input->is_between_members = status == Z_STREAM_END;
	if (status == Z_STREAM_END)
		inflateReset(gzip);
	else if (status != Z_OK && status != Z_BUF_ERROR)
		input->damage = gzip->msg ? gzip->msg : zError(status);
	return size - gzip->avail_out;
}

/* zstd tells nothing of what a failing call gave, so feed it no more than its next block. */
static size_t unpack_zstd(struct input *input, void *bytes, size_t size)
{
	ZSTD_inBuffer from = { input->buffer,
			       MIN(input->buffer_end, input->buffer_at + input->zstd_wants),
			       input->buffer_at };
	ZSTD_outBuffer to = { bytes, size, 0 };
	const size_t status = ZSTD_decompressStream(input->zstd, &to, &from);

	input->buffer_at = from.pos;
	input->is_between_members = status == 0;
	input->zstd_wants = MAX(status, 1);
	if (ZSTD_isError(status))
		input->damage = ZSTD_getErrorName(status);
	return to.pos;
}

static size_t unpack_xz(struct input *input, uint8_t *bytes, size_t size)
{
	lzma_stream *xz = &input->xz;

	xz->next_in = input->buffer + input->buffer_at;
	xz->avail_in = input->buffer_end - input->buffer_at;
	xz->next_out = bytes;
	xz->avail_out = size;

	const lzma_ret status = lzma_code(xz, LZMA_RUN);
	const size_t made = size - xz->avail_out;

	input->buffer_at = input->buffer_end - xz->avail_in;
	input->is_between_members = status == LZMA_STREAM_END;
	if (status == LZMA_STREAM_END)
		start_xz(input);
	else if (status == LZMA_MEM_ERROR)
		alloc_exhausted();
	else if (status == LZMA_MEMLIMIT_ERROR)
		input->damage = "it asks for more than 1 GiB of memory";
	else if (status != LZMA_OK && status != LZMA_BUF_ERROR)
		input->damage = "corrupt data";
	return made;
}

static bool may_start_member(enum wrapper wrapper, uint8_t byte)
{
	if (wrapper == WRAPPER_XZ)
		return byte == (uint8_t)xz_magic[0];
	if (wrapper == WRAPPER_GZIP)
		return byte == (uint8_t)gzip_magic[0];
	return byte == (uint8_t)ZSTD_MAGICNUMBER ||
	       (byte & ZSTD_MAGIC_SKIPPABLE_MASK) == (uint8_t)ZSTD_MAGIC_SKIPPABLE_START;
}

static size_t unpack(struct input *input, uint8_t *bytes, size_t size)
{
	/* Tapes and block devices pad a file with zeros. */
	while (input->is_between_members && input->buffer_at < input->buffer_end &&
	       !input->buffer[input->buffer_at])
		input->buffer_at++;
	if (input->is_between_members && input->buffer_at == input->buffer_end)
		return 0;
	if (input->is_between_members &&
	    !may_start_member(input->wrapper, input->buffer[input->buffer_at])) {
		input->has_tail = input->is_over = true;
		return 0;
	}
	if (input->wrapper == WRAPPER_XZ)
		return unpack_xz(input, bytes, size);
	return input->wrapper == WRAPPER_GZIP ? unpack_gzip(input, bytes, size)
					      : unpack_zstd(input, bytes, size);
}

bool input_check_expansion(const struct input *input, uint64_t unpacked, struct error *err)
{
	if (perf_expands_too_far(input->stored, unpacked))
		return fail(err,
			    "it unpacks to more than %d times its size, which is pconv's limit and "
			    "far beyond a real recording",
			    PERF_MOST_EXPANSION);
	return true;
}

static ssize_t read_wrapped(struct input *input, uint8_t *bytes, size_t size, struct error *err)
{
	while (!input->is_over && !input->damage) {
		const size_t made = unpack(input, bytes, size);

		input->unpacked += made;
		if (made)
			return input_check_expansion(input, input->unpacked, err) ? (ssize_t)made
										  : -1;
		if (input->buffer_at < input->buffer_end || input->damage)
			continue;

		const ssize_t got = read_some(input, input->buffer, BUFFER_SIZE, err);

		if (got < 0)
			return -1;
		input->buffer_at = 0;
		input->buffer_end = (size_t)got;
		input->is_over = got == 0;
		input->is_cut = input->is_over && !input->is_between_members;
	}
	return 0;
}

ssize_t input_read(struct input *input, uint8_t *bytes, size_t size, struct error *err)
{
	const size_t waiting = MIN(size, input->buffer_end - input->buffer_at);

	if (input->wrapper != WRAPPER_NONE && !input->is_spooled)
		return read_wrapped(input, bytes, size, err);
	if (!waiting)
		return read_some(input, bytes, size, err);
	memcpy(bytes, input->buffer + input->buffer_at, waiting);
	input->buffer_at += waiting;
	return (ssize_t)waiting;
}

bool input_spool(struct input *input, const uint8_t *head, size_t head_size, struct error *err)
{
	AUTO_CLOSE int scratch = file_open_scratch(err);
	AUTO_FREE uint8_t *chunk = xmalloc(BUFFER_SIZE);
	const uint8_t *bytes = head;
	uint64_t size = 0;

	if (scratch < 0)
		return false;
	for (ssize_t got = (ssize_t)head_size; got; bytes = chunk) {
		if (!file_write_at(scratch, bytes, (size_t)got, size))
			return file_blame_scratch(err);
		size += (uint64_t)got;
		got = input_read(input, chunk, BUFFER_SIZE, err);
		if (got < 0)
			return false;
	}
	if (dup3(scratch, input->fd, O_CLOEXEC) < 0)
		return fail_errno(err, "cannot use the plain copy");
	input->is_seekable = input->is_spooled = true;
	input->size = size;
	input->position = input->buffer_at = input->buffer_end = 0;
	return true;
}
