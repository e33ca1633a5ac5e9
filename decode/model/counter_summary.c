#include "decode/model/counter_summary.h"

#include "formats/perf/abi.h"

void counter_summary_store(const struct counter_summary *summary, struct db_loader *loader)
{
	const bool has_enabled = summary->format & FORMAT_ENABLED;
	const bool has_running = summary->format & FORMAT_RUNNING;
	const struct falls *falls = &summary->falls;

	db_insert(loader, "_counter_summary", DB_INT(summary->stream), DB_INT(summary->source),
		  DB_ID(summary->run), DB_INT(summary->readings), DB_INT(summary->last.value),
		  DB_INT_IF(has_enabled, summary->last.enabled),
		  DB_INT_IF(has_running, summary->last.running), DB_TIME(summary->span.first),
		  DB_TIME(summary->span.last), DB_INT(falls->count), DB_TIME(falls->time),
		  DB_INT_IF(falls->count, falls->from), DB_INT_IF(falls->count, falls->to),
		  DB_INT_IF(has_enabled && has_running, summary->running_above_enabled));
}
