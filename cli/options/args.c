#include "cli/options/args.h"

#include "base/text.h"
#include "cli/command.h"
#include "cli/options/default_source.h"

#include <errno.h>
#include <getopt.h>
#include <inttypes.h>
#include <math.h>
#include <strings.h>

enum {
	OPERAND = 1,	    /* getopt's code for one, in its in-order mode */
	FIRST_CODE = 0x100, /* plus an index into the specs, for a long option */
	NEAR_DISTANCE = 2,
};

static const struct option_spec help_option = { "help", 'h', NULL, NULL };

struct grammar {
	VEC(const struct option_spec *) specs;
	VEC(struct option) long_options;
	struct text letters;
};

static void add_option(struct grammar *grammar, const struct option_spec *spec)
{
	const int argument = !spec->argument		? no_argument
			     : spec->argument[0] == '[' ? optional_argument
							: required_argument;

	vec_push(&grammar->long_options,
		 { spec->name, argument, NULL, FIRST_CODE + (int)grammar->specs.count });
	vec_push(&grammar->specs, spec);
	if (spec->letter)
		text_printf(&grammar->letters, "%c%.*s", spec->letter, argument, "::");
}

static void free_grammar(struct grammar *grammar)
{
	vec_free(&grammar->specs);
	vec_free(&grammar->long_options);
	text_free(&grammar->letters);
}

static const struct option_spec *spec_of_code(const struct grammar *grammar, int code)
{
	if (code >= FIRST_CODE)
		return grammar->specs.items[code - FIRST_CODE];
	vec_each(spec, &grammar->specs)
		if (code && (*spec)->letter == code)
			return *spec;
	return NULL;
}

static bool refuse_long_option(const struct grammar *grammar, const char *word, struct error *err)
{
	AUTO_FREE char *name = xstrndup(word + 2, strcspn(word + 2, "="));

	vec_each(spec, &grammar->specs)
		if (text_distance(name, (*spec)->name) <= NEAR_DISTANCE ||
		    strncmp(name, (*spec)->name, strlen(name)) == 0)
			return fail(err, "unknown option --%s; did you mean --%s?", name,
				    (*spec)->name);
	return fail(err, "unknown option --%s", name);
}

static bool refuse_option(const struct grammar *grammar, const char *word, struct error *err)
{
	const struct option_spec *spec = spec_of_code(grammar, optopt);

	if (spec && spec->argument)
		return fail(err, "--%s needs a value: %s", spec->name, spec->argument);
	if (spec)
		return fail(err, "--%s takes no value", spec->name);
	if (optopt)
		return fail(err, "unknown option -%c", optopt);
	return refuse_long_option(grammar, word, err);
}

/* getopt accepts any unambiguous prefix, which a later release's new option would break. */
static bool is_abbreviated(const char *word, const struct option_spec *spec)
{
	return strcspn(word + 2, "=") != strlen(spec->name);
}

static bool check_operands(const struct args *args, struct error *err)
{
	const struct command *command = args->command;
	const int count = (int)args->operands.count;

	if (!count && command->least_operands && takes_source(command))
		return fail(err, "%s needs %s, and there is no perf.data here", command->name,
			    command->operands);
	if (count < command->least_operands)
		return fail(err, "%s needs %s", command->name, command->operands);
	if (command->most_operands != ANY_NUMBER && count > command->most_operands)
		return fail(err, "%s takes %s; '%s' is one too many", command->name,
			    command->operands, args->operands.items[command->most_operands]);
	return true;
}

bool args_parse(struct args *args, const struct command *command, int argc, char **argv,
		struct error *err)
{
	AUTO(free_grammar) struct grammar grammar = { 0 };

	*args = (struct args){ .command = command };
	text_add(&grammar.letters, command->runs_workload ? "+:" : "-:");
	add_option(&grammar, &help_option);
	for (const struct option_spec *const *list = command->options; list && *list; list++)
		for (const struct option_spec *spec = *list; spec->name; spec++)
			add_option(&grammar, spec);
	vec_push(&grammar.long_options, { 0 });

	optind = 0;
	for (;;) {
		const char *word = argv[MAX(optind, 1)];
		const int code = getopt_long(argc, argv, grammar.letters.chars,
					     grammar.long_options.items, NULL);

		if (code == -1)
			break;
		if (code == OPERAND) {
			vec_push(&args->operands, optarg);
			continue;
		}
		const struct option_spec *spec = spec_of_code(&grammar, code);

		if (!spec)
			return refuse_option(&grammar, word, err);
		if (code >= FIRST_CODE && is_abbreviated(word, spec))
			return refuse_long_option(&grammar, word, err);
		args->wants_help |= spec == &help_option;
		vec_push(&args->options, { spec, optarg, args->operands.count });
	}
	for (int i = optind; i < argc; i++)
		vec_push(&args->operands, argv[i]);
	vec_push(&args->operands, NULL);
	args->operands.count--;
	if (args->wants_help)
		return true;
	default_source_add(args);
	return check_operands(args, err);
}

void args_free(struct args *args)
{
	vec_free(&args->options);
	vec_free(&args->operands);
}

const struct given_option *args_next(const struct args *args, const char *name,
				     const struct given_option *previous)
{
	const size_t first = previous ? (size_t)(previous - args->options.items) + 1 : 0;

	for (size_t i = first; i < args->options.count; i++)
		if (strcmp(args->options.items[i].spec->name, name) == 0)
			return &args->options.items[i];
	return NULL;
}

static const struct given_option *last_use(const struct args *args, const char *name)
{
	const struct given_option *last = NULL;

	for (const struct given_option *next; (next = args_next(args, name, last));)
		last = next;
	return last;
}

bool args_has(const struct args *args, const char *name)
{
	return args_next(args, name, NULL) != NULL;
}

const char *args_text(const struct args *args, const char *name)
{
	const struct given_option *option = last_use(args, name);

	return option ? option->value : NULL;
}

bool args_integer(const struct args *args, const char *name, int64_t least, int64_t most,
		  int64_t *value, struct error *err)
{
	const char *text = args_text(args, name);
	char *end;

	if (!text)
		return true;
	errno = 0;
	const int64_t number = strtoll(text, &end, 10);

	if (errno || end == text || *end || number < least || number > most)
		return fail(err,
			    "--%s takes a whole number from %" PRId64 " to %" PRId64 ", not '%s'",
			    name, least, most, text);
	*value = number;
	return true;
}

bool args_percent(const struct args *args, const char *name, double *value, struct error *err)
{
	const char *text = args_text(args, name);
	char *end;

	if (!text)
		return true;
	*value = strtod(text, &end);
	if (end == text || (*end && strcmp(end, "%") != 0) || !isfinite(*value) || *value < 0)
		return fail(err, "--%s takes a percentage such as 5 or 2.5, not '%s'", name, text);
	return true;
}

bool args_choice(const struct args *args, const char *name, int *value, struct error *err)
{
	const struct given_option *option = last_use(args, name);

	if (!option)
		return true;
	const char *choice = option->spec->argument;

	for (int position = 0; *choice; position++) {
		const size_t length = strcspn(choice, "|");

		if (strlen(option->value) == length &&
		    strncasecmp(option->value, choice, length) == 0) {
			*value = position;
			return true;
		}
		choice += length + (choice[length] == '|');
	}
	return fail(err, "--%s takes %s, not '%s'", name, option->spec->argument, option->value);
}
