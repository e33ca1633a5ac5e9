#include "decode/model/counters/counts.h"

#include <inttypes.h>

static const struct diag_kind counter_backwards = { "counter_backwards", SEVERITY_WARNING };

/* Totals start again with each run. */
static struct counter_summary *summary_of(struct counts *counts, const struct stream_count *count,
					  bool is_stat)
{
	uint32_t *id = &stream_at(counts->streams, count->stream)->counter_summary;
	const uint32_t run = is_stat ? counts->run + 1 : 0;

	if (!*id || counts->summaries.items[*id - 1].run != run) {
		vec_push(&counts->summaries, { .stream = count->stream,
					       .source = is_stat ? SOURCE_STAT : SOURCE_READ,
					       .run = run,
					       .has_enabled = count->now.has_enabled,
					       .has_running = count->now.has_running });
		*id = (uint32_t)counts->summaries.count;
	}
	return &counts->summaries.items[*id - 1];
}

static void append(struct counts *counts, const struct stream_count *count, bool is_stat,
		   uint64_t time)
{
	struct counter_summary *summary = summary_of(counts, count, is_stat);
	struct totals *last = &summary->last;
	const struct falls fall = { 1, time, last->value, count->now.value };
	const struct delta delta = delta_advance(&last->value, count->now.value);
	const struct delta enabled = delta_advance(&last->enabled, count->now.enabled);
	const struct delta running = delta_advance(&last->running, count->now.running);

	summary->readings++;
	summary->running_above_enabled += count->now.running > count->now.enabled;
	span_include(&summary->span, time);
	if (!delta.is_known) {
		falls_include(&summary->falls, fall);
		diag_note(counts->diags, &counter_backwards, DIAG_NO_OFFSET,
			  "the running total of counter %" PRIu64
			  " fell, so that count has no delta",
			  stream_at(counts->streams, count->stream)->kernel_id);
	}
	db_append(counts->loader, _counter, .id = DB_INT(++counts->rows),
		  .stream_id = DB_INT(count->stream), .is_stat = DB_INT(is_stat),
		  .run = DB_INT_IF(is_stat, counts->run + 1),
		  .round = DB_INT_IF(is_stat, counts->round + 1), .ts = DB_TIME(time),
		  .value = DB_INT(count->now.value),
		  .enabled = DB_INT_IF(count->now.has_enabled, count->now.enabled),
		  .running = DB_INT_IF(count->now.has_running, count->now.running),
		  .delta = DB_DELTA(true, delta),
		  .d_enabled = DB_DELTA(count->now.has_enabled, enabled),
		  .d_running = DB_DELTA(count->now.has_running, running));
}

void counts_add(struct counts *counts, uint32_t stream, struct count count, uint64_t time)
{
	append(counts, &(const struct stream_count){ stream, count }, false, time);
}

void counts_end_round(struct counts *counts, uint64_t elapsed_ns, bool is_final)
{
	vec_each(count, &counts->awaiting_round)
		append(counts, count, true, elapsed_ns);
	counts->awaiting_round.count = 0;
	counts->round++;
	if (is_final) {
		counts->run++;
		counts->round = 0;
	}
}

void counts_store(const struct counts *counts)
{
	vec_each(summary, &counts->summaries)
		counter_summary_store(summary, counts->loader);
}

void counts_free(struct counts *counts)
{
	vec_free(&counts->awaiting_round);
	vec_free(&counts->summaries);
}
