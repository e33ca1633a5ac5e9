/* Pairs the samples that begin and end a system call, a wait, a request or a function. */
#pragma once

#include "decode/model/counters/losses.h"
#include "decode/model/spans/names.h"
#include "decode/model/spans/pairs.h"
#include "decode/model/tasks.h"

/* What one sample says of a span. */
struct span_half {
	uint64_t sample; /* 0: this half is missing */
	uint64_t time;
	int64_t cpu, syscall, object, result;
	uint32_t task, name;
	bool has_object, has_result;
};

struct open_span {
	struct span_half start;
	uint64_t losses; /* reported before it began */
	uint64_t recursive_ns;
	uint32_t outer; /* the open span that it nests in; or the next free one */
	bool is_doubtful;
};

struct closed_span {
	struct open_span open;
	struct span_half end;
};

typedef VEC(struct closed_span) closed_spans;

struct span_thread {
	uint32_t probes_open, probes_too_deep;
};

struct spans {
	struct tasks *tasks;
	const struct losses *losses;
	struct db_loader *loader;

	struct span_pairs pairs;
	struct span_names names;
	VEC(struct span_thread) threads;
	VEC(struct open_span) open; /* ids are 1-based */
	uint32_t first_free;
	struct table innermost;
	VEC(closed_spans) unconfirmed; /* by the CPU that they began on, and left */
	size_t unconfirmed_count;
	uint64_t rows;
};

/* A start without a name is of no interest, but shows that the span before it is over. */
void spans_begin(struct spans *spans, uint32_t pair, uint32_t thread,
		 const struct span_half *start);
void spans_end(struct spans *spans, uint32_t pair, uint32_t thread, const struct span_half *end);
/* A sample came from this CPU, so any loss there before it has been reported. */
void spans_confirm(struct spans *spans, int64_t cpu);
/* Appends whatever is still open. */
void spans_finish(struct spans *spans);
void spans_free(struct spans *spans);
