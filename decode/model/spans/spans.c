#include "decode/model/spans/spans.h"

enum {
	MOST_CPUS = 1 << 13,
	/* The kernel sets no return probe in a thread that has this many pending. */
	MOST_OPEN_PROBES = 64,
	/* The number that sys_exit gives once sigreturn has replaced the registers. */
	NO_SYSCALL = -1,
};

#define OWNED_BY_CPU (1U << 31)

static const struct span_half missing = { 0 };

static void append(struct spans *spans, const struct span_half *start, const struct span_half *end,
		   uint64_t recursive_ns)
{
	const struct span_half *first = start->sample ? start : end;
	const uint32_t error = end->has_result ? span_names_error(&spans->names, end->result) : 0;

	db_append(spans->loader, _span, .id = DB_INT(++spans->rows),
		  .recording_id = DB_INT(RECORDING_ID), .name_id = DB_INT(first->name),
		  .duration = DB_INT_IF(start->sample && end->sample, end->time - start->time),
		  .recursive = DB_INT(recursive_ns), .error_id = DB_ID(error),
		  .result = DB_INT_IF(end->has_result, end->result),
		  .start_ts = DB_TIME(start->time), .end_ts = DB_TIME(end->time),
		  .task_id = DB_ID(first->task), .cpu = DB_CPU(first->cpu),
		  .start_sample_id = DB_ID(start->sample), .end_sample_id = DB_ID(end->sample),
		  .object = DB_INT_IF(first->has_object, first->object));
}

/* Among lost records may be this span's end and the start of another like it. */
static bool is_sound(const struct spans *spans, const struct open_span *open)
{
	return !open->is_doubtful && open->losses == spans->losses->reports;
}

static void append_closed(struct spans *spans, const struct open_span *open,
			  const struct span_half *end)
{
	if (is_sound(spans, open)) {
		append(spans, &open->start, end, open->recursive_ns);
		return;
	}
	append(spans, &open->start, &missing, 0);
	append(spans, &missing, end, 0);
}

static bool is_cpu(int64_t cpu)
{
	return cpu >= 0 && cpu < MOST_CPUS;
}

void spans_confirm(struct spans *spans, int64_t cpu)
{
	if (!is_cpu(cpu))
		return;
	closed_spans *waiting = vec_slot(&spans->unconfirmed, (size_t)cpu);

	vec_each(span, waiting)
		append_closed(spans, &span->open, &span->end);
	spans->unconfirmed_count -= waiting->count;
	waiting->count = 0;
}

/* A full buffer reports its loss only with its next record, which may be after the span's end. */
static void close_span(struct spans *spans, const struct open_span *open,
		       const struct span_half *end)
{
	if (open->start.cpu == end->cpu || !is_cpu(open->start.cpu)) {
		append_closed(spans, open, end);
		return;
	}
	closed_spans *waiting = vec_slot(&spans->unconfirmed, (size_t)open->start.cpu);

	vec_push(waiting, { *open, *end });
	spans->unconfirmed_count++;
}

static struct key key_of(const struct spans *spans, uint32_t pair, uint32_t thread,
			 const struct span_half *half)
{
	const struct span_rule *rule = spans->pairs.list.items[pair].rule;
	uint64_t owner = thread;

	if (rule->ends_anywhere)
		owner = half->name;
	else if (thread_at(spans->tasks, thread)->tid <= 0) /* idle or dead: all CPUs share it */
		owner = OWNED_BY_CPU | (uint32_t)half->cpu;
	return KEY(rule->is_keyed ? half->object : 0, owner << 32 | pair);
}

static struct open_span *open_at(const struct spans *spans, uint32_t id)
{
	return &spans->open.items[id - 1];
}

static void push(struct spans *spans, struct key key, struct open_span span)
{
	if (!spans->first_free) {
		vec_push(&spans->open, { 0 });
		spans->first_free = (uint32_t)spans->open.count;
	}
	const uint32_t id = spans->first_free;

	spans->first_free = open_at(spans, id)->outer;
	*open_at(spans, id) = span;
	table_put(&spans->innermost, key, id);
}

static struct open_span pop(struct spans *spans, struct key key, uint32_t id)
{
	const struct open_span span = *open_at(spans, id);

	if (span.outer)
		table_put(&spans->innermost, key, span.outer);
	else
		table_remove(&spans->innermost, key);
	open_at(spans, id)->start.sample = 0;
	open_at(spans, id)->outer = spans->first_free;
	spans->first_free = id;
	return span;
}

static void abandon(struct spans *spans, struct key key, uint32_t id)
{
	append(spans, &open_at(spans, id)->start, &missing, 0);
	pop(spans, key, id);
}

static bool will_probe_return(struct span_thread *thread)
{
	const bool has_room = thread->probes_open < MOST_OPEN_PROBES;

	thread->probes_open += has_room;
	thread->probes_too_deep += !has_room;
	return has_room;
}

/*
 * Calls that longjmp() left stay open here but not in the kernel, so each call that seemed too
 * deep may have returned after all.
 */
static bool is_probe_return_doubtful(struct span_thread *thread)
{
	const bool is_doubtful = thread->probes_too_deep;

	thread->probes_too_deep -= is_doubtful;
	if (!--thread->probes_open)
		thread->probes_too_deep = 0;
	return is_doubtful;
}

void spans_begin(struct spans *spans, uint32_t pair, uint32_t thread, const struct span_half *start)
{
	const struct span_rule *rule = spans->pairs.list.items[pair].rule;
	const struct key key = key_of(spans, pair, thread, start);
	const uint32_t earlier = table_get(&spans->innermost, key);
	struct open_span span = { .start = *start, .losses = spans->losses->reports };

	if (rule->is_user_probe && !will_probe_return(vec_slot(&spans->threads, thread))) {
		append(spans, start, &missing, 0);
		return;
	}
	if (rule->overlap == OVERLAP_NESTS) {
		span.outer = earlier;
	} else if (earlier) {
		const bool is_still_open = is_sound(spans, open_at(spans, earlier));

		if (rule->overlap == OVERLAP_CONTINUES && is_still_open)
			return;
		span.is_doubtful = rule->overlap == OVERLAP_CONFUSES;
		abandon(spans, key, earlier);
	}
	if (start->name)
		push(spans, key, span);
}

/* An exec returns as the new program's execve, which may have another number. */
static bool is_same_syscall(const struct spans *spans, const struct span_half *start,
			    const struct span_half *end)
{
	return start->syscall == end->syscall || end->syscall == NO_SYSCALL ||
	       (strstr(spans->names.list.items[start->name - 1].name, "execve") && !end->result);
}

void spans_end(struct spans *spans, uint32_t pair, uint32_t thread, const struct span_half *end)
{
	const struct span_rule *rule = spans->pairs.list.items[pair].rule;
	const struct key key = key_of(spans, pair, thread, end);
	const uint32_t id = table_get(&spans->innermost, key);

	if (!id || !is_same_syscall(spans, &open_at(spans, id)->start, end)) {
		if (id)
			abandon(spans, key, id);
		if (!rule->only_syscall)
			append(spans, &missing, end, 0);
		return;
	}
	struct open_span span = pop(spans, key, id);
	struct span_half named_end = *end;

	named_end.name = span.start.name;
	named_end.has_result &= end->syscall != NO_SYSCALL;
	span.is_doubtful |= end->time < span.start.time;
	if (rule->is_user_probe)
		span.is_doubtful |= is_probe_return_doubtful(vec_slot(&spans->threads, thread));
	if (span.outer)
		open_at(spans, span.outer)->recursive_ns +=
			is_sound(spans, &span) ? end->time - span.start.time : span.recursive_ns;
	close_span(spans, &span, &named_end);
}

/* Whether the recorder's closing totals count more than the buffers reported. */
static bool has_unreported_loss(const struct losses *losses)
{
	uint64_t reported = 0, total = 0;

	vec_each(ring, &losses->rings)
		reported += ring->in_ring;
	vec_each(stream, &losses->streams->list)
		total += stream->lost_total;
	return total > reported;
}

void spans_finish(struct spans *spans)
{
	const bool is_doubtful = has_unreported_loss(spans->losses);

	vec_each(waiting, &spans->unconfirmed) {
		vec_each(span, waiting) {
			span->open.is_doubtful |= is_doubtful;
			append_closed(spans, &span->open, &span->end);
		}
	}
	vec_each(span, &spans->open)
		if (span->start.sample)
			append(spans, &span->start, &missing, 0);
}

void spans_free(struct spans *spans)
{
	vec_each(waiting, &spans->unconfirmed)
		vec_free(waiting);
	vec_free(&spans->unconfirmed);
	vec_free(&spans->threads);
	vec_free(&spans->open);
	table_free(&spans->innermost);
	span_names_free(&spans->names);
	span_pairs_free(&spans->pairs);
}
