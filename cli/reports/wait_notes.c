#include "cli/reports/wait_notes.h"

#include "analyze/select/weights.h"
#include "base/embed.h"
#include "cli/output/message.h"
#include "formats/db/statement.h"

EMBED(wait_gaps_sql, "analyze/reports/waits/wait_gaps.sql");

enum gap_column {
	UNKNOWN_MS,
	SUMMED_MS,
	OPEN_MS,
	STACKLESS_MS,
	HAS_UNENDED,
	ON_SOME_CPUS,
	IS_FROM_BPF,
};

static const double least_shown_ms = 0.005;

static void say_what_filters_drop(const struct selection *selection, const char *source)
{
	const struct filters *filters = selection->filters;
	const char *rows = selection_has_row(selection, "state_profile", "true")
				   ? "(SELECT * FROM state_profile WHERE state <> 'unknown')"
				   : "(SELECT *, source = 'bpf_total' AS is_summed FROM off_cpu)";

	if ((filters->from.is_given || filters->to.is_given) &&
	    selection_has_row(selection, rows, "is_summed"))
		say_warning("%s: BPF summed some waits without their times, so the window leaves "
			    "them out",
			    source);
	if (filters->cpus.count && selection_has_row(selection, rows, "cpu IS NULL"))
		say_warning("%s: --cpu leaves out waits whose CPU is unknown", source);
	if (filters->mode && selection_weighs_waits(selection))
		say_warning("--mode narrows only the time on the CPU");
}

bool say_what_waits_lack(struct selection *selection, const char *source, struct error *err)
{
	AUTO_FINALIZE sqlite3_stmt *row = selection_prepare(selection, wait_gaps_sql, err);

	if (!row || !db_next_row(row))
		return row && db_ended_well(row, err);
	const double summed = sqlite3_column_double(row, SUMMED_MS);
	const double unknown = sqlite3_column_double(row, UNKNOWN_MS) - summed;
	const double open = sqlite3_column_double(row, OPEN_MS);
	const double stackless = sqlite3_column_double(row, STACKLESS_MS);

	say_what_filters_drop(selection, source);
	if (*db_column_text(row, ON_SOME_CPUS))
		say_warning("%s: %s", source, db_column_text(row, ON_SOME_CPUS));
	if (unknown >= least_shown_ms)
		say_note(
			"%s: the threads' state is unknown for %.2f ms%s", source, unknown,
			sqlite3_column_int(row, IS_FROM_BPF)
				? ", which includes all time on a CPU, since BPF reports only waits"
				: ", where switches are missing");
	if (open >= least_shown_ms)
		say_note(
			"%s: %.2f ms are of waits whose start or end was not recorded, so they may "
			"have been longer",
			source, open);
	if (stackless >= least_shown_ms && selection_weighs_waits(selection) &&
	    selection->code_shown != SHOWS_NO_CODE)
		say_note("%s: %.2f ms have no stack, and so count for no function", source,
			 stackless);
	if (sqlite3_column_int(row, HAS_UNENDED))
		say_note("%s: leaving out waits whose end was not recorded; convert it again to "
			 "count them",
			 source);
	return true;
}
