#include "cli/reports/instructions.h"
#include "cli/reports/source_lines.h"

EMBED(annotate_sql, "analyze/reports/hardware/annotate.sql");
EMBED(annotate_table_sql, "analyze/reports/hardware/annotate_table.sql");

/* A fault or a tracepoint is raised by its instruction. A counter or a timer interrupts later. */
static const char skid_sql[] =
	"SELECT 1 FROM selected_event e "
	"WHERE (e.is_clock OR e.kind NOT IN ('software', 'tracepoint', 'breakpoint')) "
	"AND EXISTS (SELECT 1 FROM sample WHERE recording_id = e.recording_id "
	"AND event_id IN (e.id, e.leader_id) AND NOT is_exact)";

static const struct option_spec annotate_options[] = {
	{ "objdump", 0, "PROGRAM", "disassemble with this objdump or llvm-objdump" },
	{ 0 },
};

static void say_if_samples_skid(struct report *report)
{
	if (report_has_row(report, skid_sql))
		say_note("samples of %s skid: they land an instruction or more after the one that "
			 "cost, so read them by loop and line; a precise event, such as cycles:pp, "
			 "is exact",
			 report->selection.event->label);
}

/* The options that find binaries are not wasted on a database here, so none is warned of. */
static bool start(struct report *report, const struct args *args, struct error *err)
{
	const char *source = args->operands.items[0];
	const struct args none = { .command = args->command };

	return report_parse(report, args, err) &&
	       report_open(report, source_is_database(source) ? &none : args, source, err) &&
	       (selection_choose_event(&report->selection, report->filters.event, err) ||
		fail_in(err, "%s", source));
}

static int run(const struct args *args)
{
	AUTO(report_close) struct report report = { 0 };
	struct error err;

	if (!start(&report, args, &err) ||
	    !report_find_function(&report, args, args->operands.items[1], &err))
		return say_failure(&err);
	if (!instructions_load(&report, args, &err) ||
	    !source_lines_load(&report, args,
			       "SELECT file, line, binary_id FROM selected_instruction", &err))
		return report_fail(&report, &err);
	const enum wording branch_count =
		report_has_row(&report, "SELECT 1 FROM selected_branch_end") ? WORD_COUNT
									     : WORD_HIDDEN;
	const struct column_style styles[] = {
		PERCENT_STYLE("line_percent", "line%"),
		PERCENT_STYLE("self_percent", "self%"),
		report_weight_style(&report, "self", report.selection.event),
		COUNT_STYLE("samples"),
		{ "taken", .wording = branch_count },
		{ "mispredicted", .wording = branch_count, .heading = "missed" },
		{ "entered", .wording = branch_count },
		{ 0 },
	};

	if (!report.rows.is_limit_given)
		report.rows.limit = ALL_ROWS;
	report.selection.code_shown = SHOWS_FUNCTIONS;
	say_if_samples_skid(&report);
	return report_finish(&report,
			     report.rows.format == FORMAT_TABLE && !report.shows_sql
				     ? annotate_table_sql
				     : annotate_sql,
			     styles);
}

const struct command annotate_command = {
	.name = "annotate",
	.topic = TOPIC_TIME,
	.summary = "show a function's source and instructions",
	.operands = "SOURCE FUNCTION",
	.description =
		"Lists FUNCTION's instructions under their source lines, each with its share of\n"
		"the function's weight, and marks inlined calls. Needs objdump or llvm-objdump,\n"
		"and the recorded build of the binary; for the kernel, --vmlinux. Without them\n"
		"it lists the sampled offsets. csv and json have one row for each instruction.\n",
	.examples = "pconv annotate perf.db parse_header\n"
		    "pconv annotate perf.db tcp_sendmsg --vmlinux vmlinux --source-dir linux\n",
	.options = OPTION_LISTS(annotate_options, source_dir_options, dso_options,
				sampled_event_options, REPORT_OPTIONS),
	.least_operands = 2,
	.most_operands = 2,
	.run = run,
};
