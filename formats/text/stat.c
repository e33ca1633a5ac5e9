#include "formats/text/stat.h"

#include "base/alloc.h"
#include "formats/text/words.h"

enum {
	MOST_FIELDS = 48,
	TIME_DECIMALS = 9,
	FINE_DECIMALS = 6,
	SHARE_DECIMALS = 2,
	THOUSANDS_DIGITS = 3,
	LEAST_NS_PER_MSEC = 1000, /* allows for a clock that ran for less than it was enabled */
};

static const char grouped_digits[] =
	"its count may have a thousands separator; give the text as perf printed it";

/* The numbers of a line, still as text. NULL for those that it lacks. */
struct numbers {
	const char *time, *value, *running, *share, *error;
	bool may_be_mean; /* JSON gives the mean of -r with its decimals */
};

bool stat_unit_is_fine(const char *unit)
{
	return *unit && strcmp(unit, "ns") != 0;
}

static bool is_number(const char *text)
{
	uint64_t ignored;

	return parse_decimal(text, 0, &ignored);
}

/* Also as a spreadsheet or a locale may spell one, so that its line is refused and not skipped. */
static bool looks_like_number(const char *text)
{
	return strspn(text, DIGITS) && is_made_of(text, DIGITS ".,' Ee+\u00a0\u202f\u2019");
}

/* "<not counted>" and "<not supported>" are values too. */
static bool is_value(const char *text)
{
	return looks_like_number(text) || starts_with(text, "<not");
}

static enum stat_result refuse(struct stat_line *line, const char *problem)
{
	line->problem = problem;
	return STAT_AMBIGUOUS;
}

/* Without a unit, a clock is in msec before perf 4.19, and in nanoseconds in the latest versions.
 */
static bool is_clock_in_msec(const struct numbers *numbers, const struct stat_line *line)
{
	uint64_t value, running;

	return (starts_with(line->event, "task-clock") || starts_with(line->event, "cpu-clock")) &&
	       !*line->unit && parse_decimal(numbers->value, 0, &value) &&
	       parse_decimal(numbers->running, 0, &running) && value < running / LEAST_NS_PER_MSEC;
}

static enum stat_result read_numbers(const struct numbers *numbers, struct stat_line *line)
{
	const char *fraction = strpbrk(numbers->value, ".,");
	const bool is_fine = stat_unit_is_fine(line->unit) || is_clock_in_msec(numbers, line);

	if (!is_fine && fraction && is_number(numbers->value)) {
		if (strlen(fraction + 1) == THOUSANDS_DIGITS)
			return refuse(line, grouped_digits);
		if (!*line->unit && !numbers->may_be_mean && strpbrk(fraction, "123456789"))
			return refuse(line, "its count has decimals, but its unit is missing");
	}
	line->is_counted = *numbers->value != '<';
	line->has_error = numbers->error != NULL;
	if ((line->is_counted &&
	     !parse_decimal(numbers->value, is_fine ? FINE_DECIMALS : 0, &line->value)) ||
	    (numbers->time && !parse_decimal(numbers->time, TIME_DECIMALS, &line->time)) ||
	    (numbers->error &&
	     !parse_decimal(numbers->error, SHARE_DECIMALS, &line->error_share)) ||
	    !parse_decimal(numbers->running, 0, &line->running_ns) ||
	    !parse_decimal(numbers->share, SHARE_DECIMALS, &line->running_share))
		return refuse(line, "one of its numbers has thousands separators or an exponent, "
				    "or is too large; give the text as perf printed it");
	return STAT_COUNT;
}

static void place_on_cpu(struct stat_line *line, const char *number)
{
	line->place = number;
	line->place_kind = PLACE_CPU;
	line->id = (int32_t)strtol(number, NULL, 10);
}

/* "nginx-1234" */
static bool place_in_thread(struct stat_line *line, char *place)
{
	char *dash = strrchr(place, '-');

	if (!dash || !is_made_of(dash + 1, DIGITS))
		return false;
	*dash = 0;
	line->comm = place;
	line->place = dash + 1;
	line->place_kind = PLACE_THREAD;
	line->id = (int32_t)strtol(dash + 1, NULL, 10);
	return true;
}

/*
 * Where the value of "key" begins, or NULL. perf's lines are often not valid JSON: it escapes
 * nothing, and follows the locale's decimal comma.
 */
static char *find_member(char *text, const char *quoted_key)
{
	for (char *at = text; (at = strstr(at, quoted_key));) {
		at = skip_blanks(at + strlen(quoted_key));
		if (*at == ':')
			return skip_blanks(at + 1);
	}
	return NULL;
}

static char *end_member(char *value)
{
	if (*value == '"') {
		*strchrnul(++value, '"') = 0;
		return value;
	}
	char *end = value + strspn(value, DIGITS ".,Ee+-");

	*(end > value && end[-1] == ',' ? end - 1 : end) = 0;
	return value;
}

static enum stat_result parse_json(char *text, struct stat_line *line)
{
	enum {
		VALUE,
		EVENT,
		RUNNING,
		SHARE,
		UNIT,
		TIME,
		ERROR,
		CGROUP,
		CPU,
		THREAD,
		CORE
	};
	static const char *const keys[] = {
		"\"counter-value\"", "\"event\"",    "\"event-runtime\"", "\"pcnt-running\"",
		"\"unit\"",	     "\"interval\"", "\"variance\"",	  "\"cgroup\"",
		"\"cpu\"",	     "\"thread\"",   "\"core\"",	  "\"cache\"",
		"\"cluster\"",	     "\"die\"",	     "\"socket\"",	  "\"node\"",
	};
	const bool is_metric = strstr(text, "\"metric") != NULL;
	char *values[COUNT_OF(keys)];

	for (size_t i = 0; i < COUNT_OF(keys); i++)
		values[i] = find_member(text, keys[i]);
	if (!values[VALUE] || !values[EVENT] || !values[RUNNING] || !values[SHARE])
		return is_metric && !values[VALUE] ? STAT_DERIVED : STAT_OTHER;
	for (size_t i = 0; i < COUNT_OF(keys); i++) {
		values[i] = values[i] ? end_member(values[i]) : NULL;
		if (i >= CORE && values[i]) {
			line->place = values[i];
			line->place_kind = PLACE_CPUS;
		}
	}
	line->event = values[EVENT];
	line->unit = values[UNIT] ?: "";
	line->cgroup = values[CGROUP] ?: "";
	if (values[CPU])
		place_on_cpu(line, values[CPU]);
	if (values[THREAD] && !place_in_thread(line, values[THREAD]))
		return STAT_OTHER;
	return read_numbers(&(struct numbers){ values[TIME], values[VALUE], values[RUNNING],
					       values[SHARE], values[ERROR], true },
			    line);
}

/* [time] [place [counters]] value unit event [cgroup] [error%] running share [metric unit] */
struct row {
	char *fields[MOST_FIELDS];
	size_t count, value, running;
	char separator;
};

/* A spreadsheet may have put quotes around a field. */
static void split(char *text, struct row *row)
{
	for (char *absent = text; (absent = strstr(absent, "<not "));)
		absent[strlen("<not")] = '_';
	for (char *at = skip_blanks(text); at && row->count < MOST_FIELDS;) {
		at += row->separator == ' ' ? 0 : strspn(at, " ");
		char *closing = *at == '"' ? strchr(at + 1, '"') : NULL;
		char *end = strchr(closing ?: at, row->separator);

		if (end)
			*end = 0;
		if (closing)
			*closing = 0;
		row->fields[row->count++] = trim_end(at + (closing != NULL));
		at = end ? end + 1 : NULL;
	}
}

/* Undoes the split of a name that holds the separator, as "cpu/event=1,umask=2/" does. */
static char *join(const struct row *row, size_t first, size_t last)
{
	for (size_t i = first + 1; i <= last; i++) {
		char *end = strchr(row->fields[first], 0);

		*end = row->separator;
		memmove(end + 1, row->fields[i], strlen(row->fields[i]) + 1);
	}
	return row->fields[first];
}

static bool find_columns(struct row *row)
{
	char *const *f = row->fields;
	size_t at = 0;

	while (at + 2 < row->count &&
	       !(is_value(f[at]) && !is_value(f[at + 1]) && *f[at + 2] && !is_value(f[at + 2])))
		at++;
	row->value = at;
	for (at += 3; at + 1 < row->count; at++) {
		uint64_t share;

		row->running = at;
		if (looks_like_number(f[at]) && parse_decimal(f[at + 1], SHARE_DECIMALS, &share) &&
		    share <= WHOLE_SHARE)
			return true;
	}
	return false;
}

/* "S0-D0-C1", "N0" */
static bool is_group_of_cpus(const char *place)
{
	return is_made_of(place, "SNDCLI-" DIGITS) && strchr("SN", *place) &&
	       strspn(place + 1, DIGITS);
}

/* The "1" of "1,234". The only whole number that perf puts there is a group's number of CPUs. */
static bool follows_thousands(const struct row *row)
{
	char *const *value = row->fields + row->value;

	return row->value && strspn(*value, DIGITS) == THOUSANDS_DIGITS &&
	       is_made_of(value[-1], DIGITS) && !(row->value > 1 && is_group_of_cpus(value[-2]));
}

static bool read_place(const struct row *row, size_t first, struct stat_line *line)
{
	if (first == row->value)
		return true;
	char *place = row->fields[first];

	if (starts_with(place, "CPU") && is_made_of(place + strlen("CPU"), DIGITS)) {
		place_on_cpu(line, place + strlen("CPU"));
		return true;
	}
	if (is_group_of_cpus(place)) {
		line->place = place;
		line->place_kind = PLACE_CPUS;
		return true;
	}
	return place_in_thread(line, join(row, first, row->value - 1));
}

/* The last field of the event's name. */
static size_t end_of_event(const struct row *row, size_t first, size_t last)
{
	bool is_in_terms = false;

	if (row->separator == ':')
		return last;
	for (size_t i = first; i <= last; i++) {
		for (const char *slash = row->fields[i]; (slash = strchr(slash, '/')); slash++)
			is_in_terms = !is_in_terms;
		if (!is_in_terms)
			return i;
	}
	return first;
}

static enum stat_result read_row(const struct row *row, struct stat_line *line)
{
	char *const *f = row->fields;
	struct numbers numbers = { .value = f[row->value],
				   .running = f[row->running],
				   .share = f[row->running + 1] };
	const size_t event = row->value + 2;
	size_t last = row->running - 1;

	if (row->separator == ',' && row->running + 2 < row->count &&
	    is_made_of(numbers.share, DIGITS) && strlen(f[row->running + 2]) == SHARE_DECIMALS &&
	    is_made_of(f[row->running + 2], DIGITS))
		return refuse(line, "commas separate both its fields and its decimals; run perf "
				    "stat with LC_ALL=C, or with -x';'");
	if (strchr(", ", row->separator) && follows_thousands(row))
		return refuse(line, grouped_digits);
	if (strcmp(f[0], "summary") == 0)
		return STAT_DERIVED;
	if (row->value && is_number(f[0]))
		numbers.time = f[0];
	if (!read_place(row, numbers.time != NULL, line))
		return STAT_OTHER;
	if (last > event && cut_ending(f[last], "%"))
		numbers.error = f[last--];
	const size_t event_end = end_of_event(row, event, last);

	line->unit = f[row->value + 1];
	line->event = join(row, event, event_end);
	line->cgroup = event_end < last ? join(row, event_end + 1, last) : "";
	return read_numbers(&numbers, line);
}

/* An event's second metric has a line of its own, with empty fields in place of the count. */
static bool is_metric_only(const struct row *row)
{
	size_t empty = 0;

	for (size_t i = 0; i < row->count && empty < 3; i++)
		empty = *row->fields[i] ? 0 : empty + 1;
	return empty == 3 && row->separator != ' ';
}

enum stat_result stat_parse(char *text, struct stat_line *line)
{
	const size_t size = strlen(text) + 1;
	enum stat_result result = STAT_OTHER;

	*line = (struct stat_line){ .place = "" };
	if (strstr(text, "\"counter-value\"") || *skip_blanks(text) == '{')
		return parse_json(text, line);
	AUTO_FREE char *original = xmemdup(text, size);

	for (const char *separator = ";,\t|@^~!&*+$#: "; *separator; separator++) {
		struct row row = { .separator = *separator };

		if (!strchr(original, *separator))
			continue;
		split(memcpy(text, original, size), &row);
		/* Blanks separate the words of other output too, but perf's share has decimals. */
		if (find_columns(&row) &&
		    (*separator != ' ' || strpbrk(row.fields[row.running + 1], ".,")))
			return read_row(&row, line);
		if (is_metric_only(&row) && strchr(";,\t|", *separator))
			result = STAT_DERIVED;
	}
	return result;
}
