#include "base/text.h"
#include "cli/command.h"
#include "cli/destination.h"
#include "cli/output/message.h"
#include "cli/source.h"

#include <inttypes.h>

enum {
	MOST_INPUTS = 4000,
};

struct plan {
	enum landing landing;
	bool is_one_database;
	VEC(struct conversion) conversions; /* each owns its `beside` */
};

static void free_plan(struct plan *plan)
{
	vec_each(conversion, &plan->conversions) {
		conversion_free(conversion);
		free((void *)conversion->beside);
	}
	vec_free(&plan->conversions);
}

static bool plan_input(struct plan *plan, const struct args *args, const char *input,
		       struct error *err)
{
	AUTO_FREE char *named =
		plan->is_one_database ? xstrdup(args_text(args, "output")) : destination_for(input);
	/* A link is followed, not replaced. */
	char *path =
		(plan->landing == LAND_REPLACE ? file_link_target(named) : NULL) ?: xstrdup(named);

	vec_push(&plan->conversions,
		 { .input = input, .beside = path, .mode = destination_mode(path, input) });
	for (size_t i = 0; i + 1 < plan->conversions.count; i++) {
		const struct conversion *other = &plan->conversions.items[i];

		if (strcmp(input, "-") == 0 && strcmp(other->input, "-") == 0)
			return fail(err, "standard input can be read only once");
		if (!plan->is_one_database && plan->landing != LAND_APPEND &&
		    strcmp(path, other->beside) == 0)
			return fail(err, "%s and %s would both become %s; use -o for one database",
				    other->input, input, path);
	}
	return (plan->is_one_database && plan->conversions.count > 1) ||
	       destination_check(path, plan->landing, args->operands.items, args->operands.count,
				 err);
}

static bool make_plan(struct plan *plan, const struct args *args, struct error *err)
{
	if (args_has(args, "append") && args_has(args, "force"))
		return fail(err, "choose one of --append and --force");
	if (args->operands.count > MOST_INPUTS)
		return fail(err, "at most %d inputs at a time; add the rest with --append",
			    MOST_INPUTS);
	plan->landing = args_has(args, "append")  ? LAND_APPEND
			: args_has(args, "force") ? LAND_REPLACE
						  : LAND_NEW;
	plan->is_one_database = args_has(args, "output");
	vec_each(input, &args->operands)
		if (!plan_input(plan, args, *input, err))
			return false;
	return true;
}

static void add_count(struct text *text, int64_t count, const char *noun)
{
	text_printf(text, "%s%" PRId64 " %s%s", text->length ? ", " : "", count, noun,
		    count == 1 ? "" : "s");
}

static void say_totals(const struct conversion *conversion)
{
	const struct summary *summary = &conversion->summary;
	AUTO(text_free) struct text totals = { 0 };

	add_count(&totals, summary->events, "event");
	if (summary->counts)
		add_count(&totals, summary->counts, "count");
	add_count(&totals, summary->samples, "sample");
	text_printf(&totals, ", %" PRId64 " lost", summary->lost);
	add_count(&totals, summary->throttles, "throttle");
	say("%s -> %s: %s", conversion->input, conversion->beside, totals.chars);
}

static void say_summary(const struct conversion *conversion)
{
	const struct summary *summary = &conversion->summary;
	AUTO(text_free) struct text findings = { 0 };

	conversion_say_warnings(conversion);
	say_totals(conversion);
	vec_each(object, &summary->unnamed)
		say("  %.0f%% unnamed in %s%s%s%s%s", object->percent, object->name,
		    *object->reason ? ": " : "", object->reason, *object->advice ? "; " : "",
		    object->advice);
	if (summary->errors)
		add_count(&findings, summary->errors, "error");
	if (summary->warnings)
		add_count(&findings, summary->warnings, "warning");
	if (findings.length)
		say("  %s about these numbers: see 'pconv check %s'", findings.chars,
		    conversion->beside);
}

static bool land(const struct plan *plan, struct conversion *conversions, size_t count,
		 struct error *err)
{
	AUTO_FREE bool *is_new = xcalloc(count, sizeof(*is_new));

	if (!destination_land(conversions->beside, plan->landing, conversions, count, is_new, err))
		return false;
	for (size_t i = 0; i < count; i++) {
		if (is_new[i])
			say_summary(&conversions[i]);
		else
			say_note("%s is already in %s; nothing was added", conversions[i].input,
				 conversions[i].beside);
	}
	return true;
}

static int run(const struct args *args)
{
	AUTO(settings_free) struct settings settings;
	AUTO(free_plan) struct plan plan = { 0 };
	struct error err;

	if (!settings_parse(&settings, args, &err) || !make_plan(&plan, args, &err) ||
	    !conversions_run(plan.conversions.items, plan.conversions.count, &settings, &err))
		return say_failure(&err);

	const size_t step = plan.is_one_database ? plan.conversions.count : 1;

	for (size_t i = 0; i < plan.conversions.count; i += step)
		if (!land(&plan, &plan.conversions.items[i], step, &err))
			return say_failure(&err);
	return EXIT_DONE;
}

static const struct option_spec options[] = {
	{ "output", 'o', "DB", "put every input into this database" },
	{ "append", 0, NULL, "add to the database if it exists" },
	{ "force", 'f', NULL, "replace it, once the new one is whole" },
	{ "label", 0, "KEY=VALUE", "store as metadata label.KEY; repeatable" },
	{ 0 },
};

const struct command convert_command = {
	.name = "convert",
	.topic = TOPIC_ASK,
	.summary = "turn recordings into a SQLite database",
	.operands = "INPUT...",
	.description =
		"Converts each INPUT: a perf.data file, a --threads directory, an archive, text\n"
		"from perf script or perf stat, folded stacks, or - for standard input. A file\n"
		"may be wrapped in gzip, zstd or xz. Without -o, NAME.data becomes NAME.db\n"
		"beside it. A damaged recording gives every whole record, with a warning.\n"
		"Adding a recording that is in the database already changes nothing.\n",
	.examples = "pconv perf.data\n"
		    "pconv convert a.data b.data.zst -o runs.db --label release=1.4\n"
		    "perf record -o - -- ./server | pconv convert - -o runs.db --append\n",
	.options = OPTION_LISTS(options, conversion_options),
	.least_operands = 1,
	.most_operands = ANY_NUMBER,
	.run = run,
};
