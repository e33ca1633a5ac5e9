#include "analyze/export/fleet/csv.h"

#include <fcntl.h>
#include <float.h>
#include <math.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum {
	FLUSH_SIZE = KIB(64),
	NUMBER_SIZE = 32,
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

/* By hand: most fields are integers, and formatted output is slow. */
void fleet_csv_add_integer(struct fleet_csv *csv, int64_t value)
{
	char field[NUMBER_SIZE];
	size_t at = sizeof(field);
	uint64_t rest = value < 0 ? -(uint64_t)value : (uint64_t)value;

	do {
		field[--at] = (char)('0' + rest % 10);
		rest /= 10;
	} while (rest);
	if (value < 0)
		field[--at] = '-';
	field[--at] = ',';
	text_add_bytes(&csv->lines, field + at, sizeof(field) - at);
}

/* With as few digits as read back to the same number. */
static void add_real(struct text *line, double value)
{
	char number[NUMBER_SIZE];

	if (isinf(value)) {
		text_add(line, value < 0 ? ",-Inf" : ",Inf");
		return;
	}
	for (int digits = DBL_DIG; digits <= DBL_DECIMAL_DIG; digits++) {
		snprintf(number, sizeof(number), "%.*g", digits, value);
		if (strtod(number, NULL) == value)
			break;
	}
	text_printf(line, ",%s", number);
}

/* A conversion stores no control characters, but another program may have. */
static void add_quoted(struct text *line, const char *raw)
{
	AUTO(text_free) struct text printable = { 0 };

	text_add_printable(&printable, raw, strlen(raw));
	const char *chars = text_chars(&printable);

	text_add(line, ",\"");
	for (const char *quote; (quote = strchr(chars, '"')); chars = quote + 1) {
		text_add_bytes(line, chars, (size_t)(quote - chars));
		text_add(line, "\"\"");
	}
	text_add(line, chars);
	text_add_char(line, '"');
}

static void add_hex(struct text *line, const uint8_t *bytes, int size)
{
	static const char digits[] = "0123456789abcdef";

	text_add(line, ",\"");
	for (int i = 0; i < size; i++) {
		text_add_char(line, digits[bytes[i] >> 4]);
		text_add_char(line, digits[bytes[i] & 0xf]);
	}
	text_add_char(line, '"');
}

void fleet_csv_add_column(struct fleet_csv *csv, sqlite3_stmt *row, int column)
{
	switch (sqlite3_column_type(row, column)) {
	case SQLITE_INTEGER:
		fleet_csv_add_integer(csv, sqlite3_column_int64(row, column));
		break;
	case SQLITE_FLOAT:
		add_real(&csv->lines, sqlite3_column_double(row, column));
		break;
	case SQLITE_TEXT:
		add_quoted(&csv->lines, (const char *)sqlite3_column_text(row, column) ?: "");
		break;
	case SQLITE_BLOB:
		add_hex(&csv->lines, sqlite3_column_blob(row, column),
			sqlite3_column_bytes(row, column));
		break;
	default:
		text_add_char(&csv->lines, ',');
	}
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
