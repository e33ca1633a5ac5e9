#include "decode/symbols/search/overwritten.h"

#include "decode/symbols/diagnostics.h"
#include "decode/symbols/object_state.h"

#include <fcntl.h>

/* The clock of file times ticks this seldom at worst. */
#define FILE_CLOCK_TICK_NS 10000000

static int64_t unix_ns(struct statx_timestamp time)
{
	return (int64_t)((uint64_t)time.tv_sec * 1000000000 + time.tv_nsec);
}

/*
 * Without a wall clock in the recording, its file's time stands for that of its last record. That
 * is too late by however long perf took to stop, so the write seems earlier than it was. A file
 * that was there before the recording, was written during it and was mapped again is caught all the
 * same.
 */
static bool was_overwritten(const struct symbolizer *symbolizer, const struct statx *status,
			    const struct map_times *times)
{
	const int64_t began = symbolizer->options->recording_began_at_ns;
	const int64_t ended = symbolizer->origin.ended_by_ns;
	const int64_t written = unix_ns(status->stx_mtime);

	if (written <= began || written > ended)
		return false;
	if (symbolizer->info->has_wall_offset)
		return (int64_t)((uint64_t)written - (uint64_t)symbolizer->info->wall_offset_ns -
				 times->first) > 0;
	const uint64_t before_end = (uint64_t)(ended - written) + FILE_CLOCK_TICK_NS;
	const bool was_there =
		status->stx_mask & STATX_BTIME && began && unix_ns(status->stx_btime) <= began;

	return before_end < times->recording_end - times->first ||
	       (was_there && times->last > times->first &&
		before_end > times->recording_end - times->last);
}

void overwritten_check(struct object *object, const struct map_times *times)
{
	const struct symbolizer *symbolizer = object->symbolizer;
	const struct object_spec *spec = &object->spec;
	struct statx status;

	if (spec->kind != OBJECT_FILE || !spec->inode || symbolizer->origin.host != LIKENESS_SAME ||
	    times->recording_end < times->last || (!object->code.path && !object->debug.path) ||
	    statx(AT_FDCWD, spec->path, 0, STATX_BASIC_STATS | STATX_BTIME, &status) != 0 ||
	    status.stx_ino != spec->inode || !was_overwritten(symbolizer, &status, times))
		return;
	object->report.reason = object_printf(
		object,
		"%s was overwritten during the recording, so samples from before that have wrong "
		"names unless it is the same build",
		spec->path);
	object->report.advice = "keep each build in a new file, and " ADVICE_RECORD_BUILD_IDS;
	diag_note(symbolizer->diags, &diag_binary_replaced, DIAG_NO_OFFSET, "%s",
		  object->report.reason);
}
