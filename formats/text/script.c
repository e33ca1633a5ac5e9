#include "formats/text/script.h"

#include "formats/text/words.h"

#include <stdlib.h>

/* Widths of perf's columns, with the blank before them. */
enum {
	ADDRESS_WIDTH = 17,
	PERIOD_WIDTH = 11,
};

enum {
	LEAST_TIME_DECIMALS = 6,
	TIME_DECIMALS = 9,
};

static const char *next_word(const char *word)
{
	word += strcspn(word, BLANKS);
	return word + strspn(word, BLANKS);
}

static bool ends_word(const char *at)
{
	return !*at || is_blank(*at);
}

/* "19.977968:" */
static const char *find_time(const char *line)
{
	for (const char *colon = line; (colon = strchr(colon, ':')); colon++) {
		const char *word = colon;

		if (!ends_word(colon + 1))
			continue;
		while (word > line && !is_blank(word[-1]))
			word--;
		const char *point = word + strspn(word, DIGITS);

		if (point > word && (*point == '.' || *point == ',') &&
		    point + 1 + strspn(point + 1, DIGITS) == colon &&
		    colon - point > LEAST_TIME_DECIMALS)
			return word;
	}
	return NULL;
}

static bool is_address(const char *word)
{
	const size_t length = strspn(word, HEX_DIGITS);

	return length && length < ADDRESS_WIDTH && ends_word(word + length);
}

/* The last, since a data address and a weight come before the ip. */
static const char *find_address(const char *text)
{
	const char *found = NULL;

	for (const char *blanks = text; *blanks;) {
		const char *word = blanks + strspn(blanks, BLANKS);
		const char *end = word + strcspn(word, BLANKS);

		if (end - blanks >= ADDRESS_WIDTH && is_address(word))
			found = word;
		blanks = end;
	}
	return found;
}

bool script_has_time(const char *line)
{
	return find_time(line) != NULL;
}

bool script_has_address(const char *line)
{
	const char *address = find_address(line);

	/* One that fills its column has letters. Digits alone are the weight of a folded stack. */
	return address && strspn(address, DIGITS) < ADDRESS_WIDTH - 1;
}

bool script_is_frame(const char *line)
{
	const char *word = line + strspn(line, BLANKS);

	/* A paste may have lost the tab. A thread's name can be hex too, but is narrower. */
	return is_address(word) &&
	       (*line == '\t' || word + strspn(word, HEX_DIGITS) - line >= ADDRESS_WIDTH ||
		(line[strlen(line) - 1] == ')' && !find_address(line)));
}

bool script_is_tracepoint(const char *event)
{
	const char *name = event + strcspn(event, ":/");

	return *name == ':' && !starts_with(event, "mem:") &&
	       !is_made_of(name + 1, "behkpuDGHIPRSWX");
}

/* "main+0x1c" */
static bool cut_offset(char *name, uint64_t *offset)
{
	char *plus = strrchr(name, '+');

	if (!plus || !starts_with(plus, "+0x") || !is_made_of(plus + strlen("+0x"), HEX_DIGITS))
		return false;
	*offset = strtoull(plus + 1, NULL, 16);
	*plus = 0;
	return true;
}

/* Both a function and a path can hold blanks and brackets. Other fields may follow. */
static char *cut_dso(char *text)
{
	char *opening = NULL, *closing;

	for (char *at = text; (at = strstr(at, " (")); at++)
		if (at[2] == '/' || at[2] == '[' ||
		    (!opening && strcmp(at + 1 + strcspn(at + 1, " )"), ")") == 0))
			opening = at;
	closing = opening;
	for (int depth = 0; closing && *++closing;) {
		depth += (*closing == '(') - (*closing == ')');
		if (!depth) {
			*opening = *closing = 0;
			return opening + strlen(" (");
		}
	}
	return NULL;
}

static const char *known(char *name)
{
	return name && *name && strcmp(name, "[unknown]") != 0 ? unescape(name) : NULL;
}

void script_parse_frame(char *line, struct script_frame *frame)
{
	char *name;
	uint64_t in_function;

	*frame = (struct script_frame){ .address = strtoull(line, &name, 16) };
	frame->is_inlined = cut_ending(name, " (inlined)");
	char *dso = frame->is_inlined ? NULL : cut_dso(name);

	frame->has_offset = dso && cut_offset(dso, &frame->offset);
	frame->dso = known(dso);
	cut_offset(name, &in_function);
	frame->function = known(skip_blanks(name));
}

bool script_parse_source(char *line, const char **file, uint32_t *number, bool *is_inlined)
{
	if (!is_blank(*line))
		return false;
	*is_inlined = cut_ending(line, " (inlined)");
	char *colon = strrchr(line, ':');

	*file = NULL;
	*number = 0;
	/* Without a line, perf prints "libc.so.6[2724a]" or "main+28". */
	if (!colon || !is_made_of(colon + 1, DIGITS))
		return starts_with(line, "  ") && !is_blank(line[2]);
	*colon = 0;
	*number = (uint32_t)strtoul(colon + 1, NULL, 10);
	if (*number)
		*file = unescape(skip_blanks(line));
	return true;
}

/* Trims the text. The word is "" if there is none. */
static char *last_word(char *text)
{
	char *word = strchr(trim_end(text), 0);

	while (word > text && !is_blank(word[-1]))
		word--;
	return word;
}

static bool is_ids(const char *word)
{
	const char *last_minus = strrchr(word, '-');

	return is_made_of(word, DIGITS "-/") && strpbrk(word, DIGITS) &&
	       (!last_minus || last_minus == word) == !strstr(word, "/-");
}

static bool is_cpu(const char *word)
{
	return *word == '[' && word[1] != ']' &&
	       strcmp(word + 1 + strspn(word + 1, DIGITS "-"), "]") == 0;
}

/* Drops the words of -F +misc and +tod, which follow the ids. */
static void drop_extras(char *text)
{
	char *word = last_word(text);

	if (strchr(word, ':') && strchr(word, '.') && is_made_of(word, DIGITS ":.")) {
		*word = 0;
		*last_word(text) = 0;
		word = last_word(text);
	}
	if (word == text || !is_made_of(word, "KUHGgMESp"))
		return;
	char *end = word;

	while (end > text && is_blank(end[-1]))
		end--;
	if (end > text && strchr(DIGITS "]", end[-1]))
		*word = 0;
}

/* "comm pid/tid [cpu]", read from the right since the name can hold anything. */
static void parse_thread(char *text, bool may_have_ids, struct script_heading *heading)
{
	if (may_have_ids)
		drop_extras(text);
	char *word = last_word(text);

	if (is_cpu(word)) {
		heading->cpu = (int32_t)strtol(word + 1, NULL, 10);
		heading->has_cpu = heading->cpu >= 0;
		*word = 0;
		word = last_word(text);
	}
	if (may_have_ids && is_ids(word)) {
		const char *slash = strchr(word, '/');

		heading->has_tid = true;
		heading->has_pid = slash != NULL;
		heading->pid = (int32_t)strtol(word, NULL, 10);
		heading->tid = (int32_t)strtol(slash ? slash + 1 : word, NULL, 10);
		*word = 0;
	}
	text = skip_blanks(trim_end(text));
	/* perf's name for a thread without one. */
	if (*text && !(*text == ':' && is_ids(text + 1)))
		heading->comm = unescape(text);
}

/* With no time between them, only its width tells a period from a tid. */
static void cut_period(char *text, struct script_heading *heading)
{
	char *word = last_word(text), *blanks = word;

	while (blanks > text && is_blank(blanks[-1]))
		blanks--;
	if (heading->has_time || strlen(blanks) + (blanks == text) >= PERIOD_WIDTH)
		heading->has_period =
			is_made_of(word, DIGITS) && parse_decimal(word, 0, &heading->period);
	if (heading->has_period)
		*word = 0;
}

/* Ends the text before the event, and gives what follows that. NULL if there is no event. */
static char *cut_event(char *text, struct script_heading *heading)
{
	for (char *word = skip_blanks(text); *word; word += next_word(word) - word) {
		char *end = word + strcspn(word, BLANKS);

		if (end - word > 1 && end[-1] == ':') {
			end[-1] = 0;
			heading->event = word;
			if (word > text)
				word[-1] = 0;
			return end;
		}
		if (heading->has_time && !is_blank(word[strspn(word, DIGITS)]))
			break;
	}
	return NULL;
}

static void cut_frame(char *text, struct script_heading *heading)
{
	const bool is_trace = heading->event && script_is_tracepoint(heading->event);
	const char *address = find_address(text);

	if (!address && heading->event && !is_trace && is_address(skip_blanks(text)))
		address = skip_blanks(text);
	/* A tracepoint's fields can hold an address too. */
	if (!address || (is_trace && address != skip_blanks(text) && !strstr(address, " ([") &&
			 !strstr(address, " (/")))
		return;
	char *frame = text + (address - text);

	heading->has_frame = true;
	script_parse_frame(frame, &heading->frame);
	*frame = 0;
}

bool script_parse_heading(char *line, struct script_layout layout, struct script_heading *heading)
{
	static const char record[] = "PERF_RECORD_";
	const char *time = layout.has_time ? find_time(line) : NULL;
	char *text = line;

	*heading = (struct script_heading){ .rest = "", .has_time = time != NULL };
	if (layout.has_time) {
		if (!time)
			return false;
		char *word = line + (time - line), *colon = strchr(word, ':');

		*colon = 0;
		if (!parse_decimal(word, TIME_DECIMALS, &heading->time))
			return false;
		*word = 0;
		text = colon + 1;
		parse_thread(line, layout.has_ids, heading);
	}
	if (starts_with(skip_blanks(text), record)) {
		heading->record = skip_blanks(text) + strlen(record);
		return true;
	}
	char *rest = cut_event(text, heading);

	cut_frame(rest ?: text, heading);
	if (rest)
		heading->rest = skip_blanks(trim_end(rest));
	if (heading->event == text)
		return true;
	cut_period(text, heading);
	if (!layout.has_time)
		parse_thread(text, true, heading);
	return true;
}
