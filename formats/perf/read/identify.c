#include "formats/perf/read/identify.h"

#include "formats/perf/read/input.h"

#include <string.h>

#define SIGNATURE(offset, magic) offset, sizeof(magic) - 1, magic

static const char make_one[] = "`pconv record` or `perf record` makes one";
static const char save_it[] = "save it as UTF-8";
static const char plain_text[] = "text";
static const char unpack_it[] = "unpack it first (gzip, zstd and xz are read as they are)";

static const struct file_kind {
	size_t offset, size;
	const char *magic, *name, *advice;
} kinds[] = {
	{ SIGNATURE(0, "SQLite format 3"), "an SQLite database", "query it with `pconv sql`" },
	{ SIGNATURE(0, "\177ELF"), "an ELF file", "to profile a program, use `pconv record`" },
	{ SIGNATURE(0, "\377\376"), "text in UTF-16", save_it },
	{ SIGNATURE(0, "\376\377"), "text in UTF-16", save_it },
	{ SIGNATURE(0, "BZh"), "a bzip2 file", unpack_it },
	{ SIGNATURE(0, "\004\"M\030"), "an lz4 file", unpack_it },
	{ SIGNATURE(0, "PK\003\004"), "a zip archive", unpack_it },
	{ SIGNATURE(257, "ustar"), "a tar archive", "extract the recording from it first" },
	{ SIGNATURE(0, "DTiJ"), "a jitdump file", "give the recording that was made with it" },
	{ SIGNATURE(0, "JiTD"), "a jitdump file", "give the recording that was made with it" },
	{ SIGNATURE(0, "\027\010Dtracing"), "a trace-cmd file", "read it with `trace-cmd report`" },
	{ SIGNATURE(0, "SIMPLEPERF"), "a simpleperf report", "give the perf.data behind it" },
	{ SIGNATURE(0, "version https://git-lfs"), "a Git LFS pointer", "run `git lfs pull`" },
};

static bool is_all(const uint8_t *bytes, size_t size, bool (*test)(uint8_t))
{
	for (size_t i = 0; i < size; i++)
		if (!test(bytes[i]))
			return false;
	return true;
}

static bool is_zero(uint8_t byte)
{
	return !byte;
}

static struct file_kind kind_of(const uint8_t *head, size_t size)
{
	if (!size)
		return (struct file_kind){ .name = "empty", .advice = make_one };
	for (const struct file_kind *kind = kinds; kind < kinds + COUNT_OF(kinds); kind++)
		if (size >= kind->offset + kind->size &&
		    memcmp(head + kind->offset, kind->magic, kind->size) == 0)
			return *kind;
	if (wrapper_of(head, size) != WRAPPER_NONE)
		return (struct file_kind){ .name = "compressed twice", .advice = "unpack it once" };
	if (memmem(head, size, "PERFILE2", strlen("PERFILE2")))
		return (struct file_kind){ .name = "other output followed by perf's",
					   .advice = "remove all before \"PERFILE2\"" };
	if (is_all(head, size, is_text_byte))
		return (struct file_kind){
			.name = plain_text,
			.advice = "this command needs the binary perf.data",
		};
	if (is_all(head, MIN(size, sizeof(uint64_t)), is_zero))
		return (struct file_kind){ .name = "a file that starts with zeros",
					   .advice = "its recorder may have died before it wrote "
						     "the header, so record again" };
	return (struct file_kind){ .name = "of an unknown kind, without the PERFILE2 mark",
				   .advice = make_one };
}

bool is_plain_text(const uint8_t *head, size_t size)
{
	return kind_of(head, size).name == plain_text;
}

void explain_non_recording(const uint8_t *head, size_t size, struct error *err)
{
	const struct file_kind kind = kind_of(head, size);

	error_set(err, "not a perf recording: it is %s; %s", kind.name, kind.advice);
}
