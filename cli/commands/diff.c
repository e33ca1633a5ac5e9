#include "analyze/select/counterpart.h"
#include "cli/reports/gather.h"
#include "cli/reports/wait_notes.h"
#include "formats/db/statement.h"

EMBED(diff_side_sql, "analyze/reports/diff_side.sql");
EMBED(diff_sql, "analyze/reports/diff.sql");

static const struct option_spec diff_options[] = {
	{ "normalize", 0, NULL, "compare shares of each profile, not absolute weights" },
	{ "before-recording", 0, "WHICH", "as --recording, for BEFORE alone" },
	{ "after-recording", 0, "WHICH", "as --recording, for AFTER alone" },
	{ "before-from", 0, "TIME", "as --from, for BEFORE alone" },
	{ "before-to", 0, "TIME", "as --to, for BEFORE alone" },
	{ "after-from", 0, "TIME", "as --from, for AFTER alone" },
	{ "after-to", 0, "TIME", "as --to, for AFTER alone" },
	{ "fail-above", 0, "PERCENT",
	  "exit with 1 if a function grew by more than this, beyond noise" },
	{ 0 },
};

/* Without --event, AFTER follows the event that BEFORE took. */
static bool add_side(struct gatherer *gatherer, const struct args *args, struct report *side,
		     const struct report *before, struct error *err)
{
	const bool is_after = side != before;
	const char *recording = args_text(args, is_after ? "after-recording" : "before-recording");

	if (!report_parse(side, args, err) ||
	    !filters_parse_window(args, is_after ? "after-from" : "before-from",
				  is_after ? "after-to" : "before-to", &side->filters, err))
		return false;
	if (recording)
		side->filters.recording = recording;
	if (is_after && !side->filters.event && side->filters.weight < WEIGHT_OFF_CPU)
		side->filters.event = before->selection.event->label;
	if (!report_open(side, args, args->operands.items[is_after && args->operands.count > 1],
			 err))
		return false;
	if (side->filters.event && (is_after || strpbrk(side->filters.event, ":/")))
		side->filters.event = event_counterpart(&side->selection, side->filters.event);
	if (!selection_choose_event(&side->selection, side->filters.event, err))
		return fail_in(err, "%s", side->source);
	if (!event_has_weight(side->selection.event))
		return fail(err, "%s: %s has no samples; 'pconv compare' compares counted runs",
			    side->source, side->selection.event->label);
	parameters_set_integer(&side->selection.parameters, ":is_after", is_after);
	say_what_is_selected(&side->selection, side->source);
	say_what_filters_miss(&side->selection, side->source);
	if (!gatherer_add(gatherer, side, diff_side_sql, err))
		return false;
	if (!side->shows_sql && !gatherer->rows_added)
		say_warning("%s: %s has no weight under these filters", side->source,
			    is_after ? "AFTER" : "BEFORE");
	return true;
}

static bool print_changes(struct gatherer *gatherer, struct report *before, bool as_shares,
			  struct error *err)
{
	const struct known_event *event = before->selection.event;
	const struct column_style first =
		as_shares ? (struct column_style)PERCENT_STYLE("before", NULL)
			  : report_weight_style(before, "before", event);
	const struct column_style styles[] = {
		NAME_STYLE("function"),
		first,
		{ "after", .wording = first.wording },
		{ "change", first.wording, .is_change = true },
		{ "self_change", first.wording, .heading = "self change", .is_change = true },
		{ "change_percent", as_shares ? WORD_HIDDEN : WORD_PERCENT, .heading = "change%",
		  .is_change = true },
		{ "is_noise", WORD_FLAG, .heading = "noise" },
		HIDDEN_STYLE("unit"),
		HIDDEN_STYLE("linkage_name"),
		{ 0 },
	};

	parameters_set_integer(&gatherer->parameters, ":as_shares", as_shares);
	parameters_set_text(&gatherer->parameters, ":unit", event->is_ns ? "ns" : "events");
	return gatherer_print(gatherer, before, diff_sql, styles, err);
}

/* From every row, whatever --limit showed. */
static int judge_growth(struct gatherer *gatherer, double most_percent)
{
	AUTO_FREE char *sql =
		xasprintf("SELECT count(*), function, max(change) FROM (%s) WHERE NOT is_noise "
			  "AND 100.0 * change > :most_percent * \"before\"",
			  diff_sql);
	struct error err;

	parameters_set_integer(&gatherer->parameters, ":is_gate", true);
	parameters_set_real(&gatherer->parameters, ":most_percent", most_percent);
	AUTO_FINALIZE sqlite3_stmt *row =
		parameters_prepare(&gatherer->parameters, gatherer->db, sql, &err);

	if (!row || (!db_next_row(row) && !db_ended_well(row, &err)))
		return say_failure(&err);
	const int grown = sqlite3_column_int(row, 0);

	if (!grown)
		return EXIT_DONE;
	say_warning("%s%s grew by more than %g%%", db_column_text(row, 1),
		    grown > 1 ? " and others" : "", most_percent);
	return EXIT_FAULT_FOUND;
}

static bool has_option_for_one_side(const struct args *args)
{
	vec_each(option, &args->options)
		if (strncmp(option->spec->name, "before-", strlen("before-")) == 0 ||
		    strncmp(option->spec->name, "after-", strlen("after-")) == 0)
			return true;
	return false;
}

/* Two windows of one recording share its findings. */
static bool say_what_else_spoils(const struct report *before, struct report *after,
				 struct error *err)
{
	struct selection *selection = &after->selection;

	if (strcmp(before->source, after->source) != 0 ||
	    strcmp(before->selection.recording_ids.chars, selection->recording_ids.chars) != 0)
		return say_what_spoils(selection, after->source, err);
	return !selection->shows_waits || say_what_waits_lack(selection, after->source, err);
}

static int run(const struct args *args)
{
	AUTO(gatherer_close) struct gatherer gatherer = { 0 };
	AUTO(report_close) struct report before = { 0 };
	AUTO(report_close) struct report after = { 0 };
	double most_percent = 0;
	struct error err;

	if (args->operands.count == 1 && !has_option_for_one_side(args))
		return say_error("diff needs BEFORE AFTER, or one source with two windows, as in "
				 "--before-to 5s --after-from 5s");
	if (!args_percent(args, "fail-above", &most_percent, &err) ||
	    !gatherer_open(&gatherer, "sides", &err) ||
	    !add_side(&gatherer, args, &before, &before, &err) ||
	    !add_side(&gatherer, args, &after, &before, &err) ||
	    !print_changes(&gatherer, &before, args_has(args, "normalize"), &err) ||
	    !say_what_spoils(&before.selection, before.source, &err) ||
	    !say_what_else_spoils(&before, &after, &err))
		return say_failure(&err);
	say_if_named_differently(&before.selection, &after.selection);
	if (!events_count_alike(before.selection.event->name, after.selection.event->name))
		say_warning("comparing %s with %s, which may count different things",
			    before.selection.event->name, after.selection.event->name);
	return args_has(args, "fail-above") && !before.shows_sql
		       ? judge_growth(&gatherer, most_percent)
		       : EXIT_DONE;
}

const struct command diff_command = {
	.name = "diff",
	.topic = TOPIC_CHANGE,
	.summary = "show which functions changed between two profiles",
	.operands = "BEFORE [AFTER]",
	.description =
		"Ranks functions by the change in their total weight, so that a caller whose\n"
		"work grew is named too. Changes that sampling alone could give are marked as\n"
		"noise. The filters apply to both sides. Without AFTER, it compares two parts of\n"
		"one source.\n",
	.examples =
		"pconv diff before.data after.data --fail-above 20\n"
		"pconv diff perf.db --before-to 30s --after-from 30s --normalize\n"
		"pconv diff week.db week.db --before-recording 1 --after-recording 7 --normalize\n",
	.options = OPTION_LISTS(diff_options, event_options, REPORT_OPTIONS),
	.least_operands = 1,
	.most_operands = 2,
	.run = run,
};
