#include "cli/options/filters.h"

#include "analyze/select/wall_time.h"
#include "analyze/sql/regexp.h"

#include <ctype.h>
#include <errno.h>
#include <strings.h>

enum {
	NS_PER_SECOND = 1000000000,
};

const struct option_spec filter_options[] = {
	{ "recording", 0, "WHICH", "only this recording: an id, a file name or a label KEY=VALUE" },
	{ "comm", 0, "NAME", "only threads of this name; may be repeated" },
	{ "pid", 0, "LIST", "only these processes, such as 17,20" },
	{ "tid", 0, "LIST", "only these threads" },
	{ "cpu", 0, "LIST", "only these CPUs, such as 0,4-7" },
	{ "focus", 0, "REGEX", "only stacks with a function that matches; may be repeated" },
	{ "ignore", 0, "REGEX", "only stacks with no function that matches; may be repeated" },
	{ "in-dso", 0, "NAME", "only samples in this binary, such as libc.so.6; may be repeated" },
	{ "mode", 0, "user|kernel", "only samples taken in this mode" },
	{ "from", 0, "TIME",
	  "only from then on: 1.5s after the start, or 14:03:07.250 by the clock" },
	{ "until", 0, "TIME", "only before this; @SECONDS is a time on the recording's clock" },
	{ 0 },
};

const struct option_spec window_to_options[] = {
	{ "to", 0, "TIME", "the same as --until" },
	{ 0 },
};

static const char event_help[] = "weigh by this event (default: the first that was sampled)";

const struct option_spec event_options[] = {
	{ "event", 'e', "EVENT", event_help },
	WEIGHT_OPTION,
	{ 0 },
};

const struct option_spec sampled_event_options[] = {
	{ "event", 'e', "EVENT", event_help },
	{ 0 },
};

static bool take_number(const char **at, int64_t *number)
{
	char *end;

	errno = 0;
	*number = strtoll(*at, &end, 10);
	const bool is_number = end > *at && !errno;

	*at = end + strspn(end, " ");
	return is_number;
}

static bool take_ranges(const char *at, number_ranges *ranges)
{
	do {
		struct number_range range;

		if (!take_number(&at, &range.first))
			return false;
		range.last = range.first;
		if (*at == '-' &&
		    (at++, !take_number(&at, &range.last) || range.last < range.first))
			return false;
		vec_push(ranges, range);
	} while (*at++ == ',');
	return at[-1] == '\0';
}

static bool parse_ranges(const struct args *args, const char *name, number_ranges *ranges,
			 struct error *err)
{
	for (const struct given_option *use = NULL; (use = args_next(args, name, use));)
		if (!take_ranges(use->value, ranges))
			return fail(err, "--%s takes numbers such as 3 or 1,4-7, not '%s'", name,
				    use->value);
	return true;
}

/* 0 for no known unit. */
static int64_t ns_per_unit(const char *unit)
{
	static const struct {
		const char *name;
		int64_t ns;
	} units[] = {
		{ "", NS_PER_SECOND },
		{ "s", NS_PER_SECOND },
		{ "ms", 1000000 },
		{ "us", 1000 },
		{ "µs", 1000 },
		{ "ns", 1 },
		{ "min", 60LL * NS_PER_SECOND },
	};

	for (size_t i = 0; i < COUNT_OF(units); i++)
		if (strcasecmp(unit + strspn(unit, " "), units[i].name) == 0)
			return units[i].ns;
	return 0;
}

/* In integers, as a double would lose the last digits of a timestamp. */
static bool take_duration(const char *text, int64_t *ns)
{
	const size_t length = strspn(text, "0123456789.");
	const int64_t unit = ns_per_unit(text + length);
	const char *at = text;

	for (*ns = 0; isdigit((uint8_t)*at); at++)
		if (__builtin_mul_overflow(*ns, 10, ns) ||
		    __builtin_add_overflow(*ns, (*at - '0') * unit, ns))
			return false;
	at += *at == '.';
	for (int64_t place = unit / 10; isdigit((uint8_t)*at); at++, place /= 10)
		if (__builtin_add_overflow(*ns, (*at - '0') * place, ns))
			return false;
	return unit && at == text + length && strcspn(text, "0123456789") < length;
}

static bool refuse_duration(const char *name, const char *text, struct error *err)
{
	return fail(err, "--%s takes a time such as 1.5s, 200ms, 50us or 900ns, not '%s'", name,
		    text);
}

bool args_duration(const struct args *args, const char *name, int64_t *ns, struct error *err)
{
	const char *text = args_text(args, name);

	return !text || take_duration(text, ns) || refuse_duration(name, text, err);
}

static bool parse_bound(const struct args *args, const char *name, struct time_bound *bound,
			struct error *err)
{
	const char *text = args_text(args, name);

	if (!text)
		return true;
	*bound = (struct time_bound){ .is_given = true, .is_absolute = text[0] == '@' };
	if (!strchr(text, ':'))
		return take_duration(text + bound->is_absolute, &bound->ns) ||
		       refuse_duration(name, text, err);
	bound->wall_time = text;
	return wall_time_parse(text, 0, &bound->ns) ||
	       fail(err,
		    "--%s takes a time such as 1.5s, 14:03:07.250 or '2025-06-30 14:03:07 +0200', "
		    "not '%s'",
		    name, text);
}

bool filters_parse_window(const struct args *args, const char *from_name, const char *to_name,
			  struct filters *filters, struct error *err)
{
	const struct time_bound *from = &filters->from, *to = &filters->to;

	if (!parse_bound(args, from_name, &filters->from, err) ||
	    !parse_bound(args, to_name, &filters->to, err))
		return false;
	if (from->is_given && to->is_given && !from->wall_time && !to->wall_time &&
	    from->is_absolute == to->is_absolute && to->ns <= from->ns)
		return fail(err, "--%s must be later than --%s", to_name, from_name);
	return true;
}

static bool parse_patterns(const struct args *args, const char *name, struct text *any,
			   struct error *err)
{
	for (const struct given_option *use = NULL; (use = args_next(args, name, use));) {
		if (!*use->value)
			return fail(err, "--%s needs a regular expression", name);
		if (!regexp_check(use->value, err))
			return fail_in(err, "--%s", name);
		text_printf(any, "%s(%s)", any->length ? "|" : "", use->value);
	}
	return true;
}

bool filters_parse(const struct args *args, struct filters *filters, struct error *err)
{
	static const char *const modes[] = { "user", "kernel", NULL };
	int mode = 2, weight = -1;
	const struct given_option *given_to = args_next(args, "to", NULL);
	const char *end_name = given_to && given_to->spec == window_to_options ? "to" : "until";

	*filters = (struct filters){
		.recording = args_text(args, "recording"),
		.event = args_text(args, "event"),
	};
	for (const struct given_option *use = NULL; (use = args_next(args, "comm", use));)
		vec_push(&filters->comms, use->value);
	for (const struct given_option *use = NULL; (use = args_next(args, "in-dso", use));)
		vec_push(&filters->dsos, use->value);
	if (!args_choice(args, "mode", &mode, err) || !args_choice(args, "weight", &weight, err))
		return false;
	filters->weight = WEIGHT_CPU + weight;
	if (filters->weight == WEIGHT_OFF_CPU && filters->event)
		return fail(err, "--weight off-cpu weighs waits, so it takes no --event");
	filters->mode = modes[mode];
	return parse_ranges(args, "pid", &filters->pids, err) &&
	       parse_ranges(args, "tid", &filters->tids, err) &&
	       parse_ranges(args, "cpu", &filters->cpus, err) &&
	       parse_patterns(args, "focus", &filters->focus, err) &&
	       parse_patterns(args, "ignore", &filters->ignore, err) &&
	       filters_parse_window(args, "from", end_name, filters, err);
}
