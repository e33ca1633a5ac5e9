/* Where a recording goes: a file, which takes its name once there is something to keep, or a pipe.
 */
#pragma once

#include "base/file.h"
#include "formats/perf/write/writer.h"

/* A zeroed one is closed. */
struct output {
	const char *name; /* for messages */
	struct staged_file file;
	int fd;
	bool is_pipe, is_kept;
	struct perf_writer writer;
	int failure; /* the errno of the first write that failed; none is tried after it */
};

/* "-" is standard output. That, a FIFO and a device get perf's pipe form. */
bool output_open(struct output *output, const char *path, struct error *err);
/* Whether a command that shared our standard output would write into the recording. */
bool output_is_standard(const struct output *output);
bool output_start(struct output *output, const struct perf_description *description,
		  struct error *err);
/* Gives a file its name. What had the name becomes NAME.old. */
bool output_keep(struct output *output, struct error *err);
/* Not thread-safe. A failure is reported by output_finish(). */
bool output_write(struct output *output, const void *bytes, size_t size);
/* Says that what has been written is whole records. */
bool output_checkpoint(struct output *output);
/* After a failed write the file stays marked as unfinished, since it lacks the rest of the run. */
bool output_finish(struct output *output, struct error *err);
/* Removes a file that was never kept. */
void output_close(struct output *output);
