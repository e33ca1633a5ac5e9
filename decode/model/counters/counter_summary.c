#include "decode/model/counters/counter_summary.h"

void counter_summary_store(const struct counter_summary *summary, struct db_loader *loader)
{
	const bool has_enabled = summary->has_enabled;
	const bool has_running = summary->has_running;
	const struct falls *falls = &summary->falls;

	db_insert(loader, _counter_summary, .stream_id = DB_INT(summary->stream),
		  .source = DB_INT(summary->source), .run = DB_ID(summary->run),
		  .readings = DB_INT(summary->readings), .value = DB_INT(summary->last.value),
		  .enabled = DB_INT_IF(has_enabled, summary->last.enabled),
		  .running = DB_INT_IF(has_running, summary->last.running),
		  .first_ts = DB_TIME(summary->span.first), .last_ts = DB_TIME(summary->span.last),
		  .backwards = DB_INT(falls->count), .first_backwards_ts = DB_TIME(falls->time),
		  .backwards_from = DB_INT_IF(falls->count, falls->from),
		  .backwards_to = DB_INT_IF(falls->count, falls->to),
		  .running_above_enabled =
			  DB_INT_IF(has_enabled && has_running, summary->running_above_enabled));
}
