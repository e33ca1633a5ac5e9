/* Comparing and spelling GNU build ids. */
#pragma once

#include "formats/perf/info.h"

struct build_id_text {
	char hex[2 * sizeof(((struct build_id *)0)->bytes) + 1];
};

/* Longer ids are cut to 20 bytes, as perf cuts them. */
struct build_id build_id_from(const void *bytes, size_t size);
/* Without the zeros that older perfs add to an id of 8 or 16 bytes. */
struct build_id build_id_unpadded(struct build_id id);
/* False if either is absent. Padding does not count. */
bool build_id_equal(const struct build_id *a, const struct build_id *b);
struct build_id_text build_id_text(const struct build_id *id);

/* From a run of ELF notes. */
struct build_id build_id_in_notes(const void *notes, size_t size, bool swap);
/* From a file of notes in /sys. */
struct build_id build_id_in_notes_file(const char *path);
