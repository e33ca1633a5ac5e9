/* Fills a perf_info from headers, features and records, in whichever order they come. */
#pragma once

#include "base/diag.h"
#include "base/error.h"
#include "formats/perf/layout.h"

/* What features say of the event at an index. In a pipe they can come before its attr. */
struct event_note {
	const char *name, *group_name;
	uint64_t config; /* of the event that `name` is meant for */
	uint32_t position;
};

struct info_builder {
	struct perf_info info;
	struct diags *diags;
	uint64_t offset; /* of what is being read, for diagnostics */

	bool is_refused; /* a limit was passed; `refusal` says which */
	struct error refusal;

	bool has_feature[FEATURE_BITS], has_read_feature[FEATURE_BITS];
	bool has_simpleperf_names;
	bool is_single_file; /* DIR_FORMAT says that there are no data.N files */
	uint32_t cpus_available, ring_count;
	uint64_t header_bytes, cpu_map_entries;
	VEC(struct event_note) notes;
	struct table metadata_index, first_event_by_config;
};

void info_builder_free(struct info_builder *b);

/* True up to `most`. Beyond it, refuses the recording. `what` is a plural. */
bool info_allows(struct info_builder *b, uint64_t count, uint64_t most, const char *what);
/* Accounts for one section or record that describes the recording. */
bool info_admits(struct info_builder *b, uint64_t size);

/* `attr` has `size` bytes, at least ATTR_FIRST_SIZE. */
void info_add_event(struct info_builder *b, const uint8_t *attr, size_t size,
		    struct perf_words ids);
/* An id keeps its first owner. */
void info_add_id(struct info_builder *b, uint64_t id, uint32_t event);
/* NULL for an unknown id. */
struct perf_event *info_event_of(struct info_builder *b, uint64_t id);
/* Change the note, then apply it. `index` is below PERF_MOST_EVENTS. */
struct event_note *info_note(struct info_builder *b, uint32_t index);
void info_apply_note(struct info_builder *b, uint32_t index);

/* Sets a metadata key, and gives the value as kept. An empty value is left out, and gives NULL. */
const char *info_set_metadata(struct info_builder *b, const char *key, const char *format, ...)
	PRINTF_LIKE(3, 4);
void info_set_dialect(struct info_builder *b, enum perf_dialect dialect);

/* Takes a copy of the rest of `c`, up to its first NUL. NULL if that is empty. */
const char *info_keep_text(struct info_builder *b, const struct cursor *c);
