#include "analyze/export/fleet/csv.h"

#include "analyze/export/csv.h"
#include "analyze/export/value.h"

#include <fcntl.h>
#include <string.h>
#include <unistd.h>

enum {
	FLUSH_SIZE = KIB(64),
};

/* zlib's own gzip header holds no name and no time, so equal rows give equal bytes. */
bool fleet_csv_create(struct fleet_csv *csv, const char *path, mode_t mode, struct error *err)
{
	if (!staged_file_open(&csv->file, path, mode, err))
		return false;
	const int fd = fcntl(csv->file.fd, F_DUPFD_CLOEXEC, 0);

	if (fd < 0)
		return fail_errno(err, "cannot write %s", path);
	csv->stream = gzdopen(fd, "wb");
	if (!csv->stream)
		alloc_exhausted();
	return true;
}

void fleet_csv_add_integer(struct fleet_csv *csv, int64_t value)
{
	text_add_char(&csv->lines, ',');
	value_add_integer(&csv->lines, value);
}

void fleet_csv_add_column(struct fleet_csv *csv, sqlite3_stmt *row, int column)
{
	text_add_char(&csv->lines, ',');
	csv_add_exact_value(&csv->lines, sqlite3_column_value(row, column));
}

static bool flush(struct fleet_csv *csv, struct error *err)
{
	if (gzfwrite(csv->lines.chars, 1, csv->lines.length, csv->stream) != csv->lines.length)
		return fail_errno(err, "cannot write %s", csv->file.path);
	text_clear(&csv->lines);
	return true;
}

bool fleet_csv_end_line(struct fleet_csv *csv, struct error *err)
{
	text_add_char(&csv->lines, '\n');
	return !csv->stream || csv->lines.length < FLUSH_SIZE || flush(csv, err);
}

bool fleet_csv_commit(struct fleet_csv *csv, struct error *err)
{
	if (!flush(csv, err))
		return false;
	const int outcome = gzclose(csv->stream);

	csv->stream = NULL;
	/* A file that a power cut left short would never be written again. */
	if (outcome != Z_OK || fdatasync(csv->file.fd) != 0)
		return fail_errno(err, "cannot write %s", csv->file.path);
	return staged_file_close(&csv->file, err) && staged_file_commit(&csv->file, true, err);
}

bool fleet_csv_matches(const struct fleet_csv *csv, const char *path)
{
	const size_t length = csv->lines.length;
	const int fd = file_open_regular(path);

	if (fd < 0)
		return false;
	gzFile stream = gzdopen(fd, "rb");

	if (!stream)
		alloc_exhausted();
	AUTO_FREE char *there = xmalloc(length + 1);
	const bool is_same = gzfread(there, 1, length + 1, stream) == length &&
			     memcmp(there, text_chars(&csv->lines), length) == 0;

	gzclose(stream);
	return is_same;
}

void fleet_csv_discard(struct fleet_csv *csv)
{
	if (csv->stream)
		gzclose(csv->stream);
	staged_file_discard(&csv->file);
	text_free(&csv->lines);
}
