/* The start of a recording, and the sections that a file's header points to. */
#pragma once

#include "formats/perf/read/info_builder.h"

enum {
	PIPE_HEADER_SIZE = 16,
};

#define DATA_END_UNKNOWN UINT64_MAX

struct data_extent {
	uint64_t start, end; /* the end is unknown in a pipe, and if the recorder was killed */
};

/* Whether these bytes are a recording's magic number, or as much of it as there is. */
bool header_has_magic(const uint8_t *head, size_t size);
/* From the first PIPE_HEADER_SIZE bytes: the byte order, and whether it is a pipe. */
void header_read_start(struct info_builder *b, const uint8_t *head);
/* The events and features of a recording that is not a pipe. */
bool header_read_sections(struct info_builder *b, int fd, uint64_t file_size,
			  struct data_extent *data, struct error *err);
