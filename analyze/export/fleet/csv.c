#include "analyze/export/fleet/csv.h"

#include "base/alloc.h"

#include <fcntl.h>
#include <stdio.h>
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
	csv->stream = gzdopen(fd, "wb3"); /* the default level takes three times as long */
	if (!csv->stream)
		alloc_exhausted();
	return true;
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

/* Reads a line, and moves `*ours` past one. Either may go on with columns that the other lacks. */
static bool next_lines_agree(gzFile stream, const char **ours)
{
	int theirs;

	while ((theirs = gzgetc(stream)) == (unsigned char)**ours && theirs && theirs != '\n')
		++*ours;

	const bool agree = (theirs == '\n' && (**ours == '\n' || **ours == ',')) ||
			   (theirs == ',' && **ours == '\n');

	while (theirs != '\n' && theirs != EOF)
		theirs = gzgetc(stream);
	*ours += strcspn(*ours, "\n");
	*ours += **ours != '\0';
	return agree;
}

bool fleet_csv_matches(const struct fleet_csv *csv, const char *path)
{
	const char *ours = text_chars(&csv->lines);
	const int fd = file_open_regular(path);

	if (fd < 0)
		return false;
	gzFile stream = gzdopen(fd, "rb");
	bool is_same = true;

	if (!stream)
		alloc_exhausted();
	while (is_same && *ours)
		is_same = next_lines_agree(stream, &ours);
	is_same = is_same && gzgetc(stream) == EOF;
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
