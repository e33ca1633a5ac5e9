#include "record/events/sampling.h"

#include <ctype.h>
#include <strings.h>

enum {
	USUAL_STACK_BYTES = 8192,
	MOST_STACK_BYTES = 65528,
	STACK_ALIGNMENT = 8,
	MOST_THRESHOLD_MS = 86400000,
};

static bool parse_number(const char *text, uint64_t most, uint64_t *number)
{
	char *end;

	*number = strtoull(text, &end, 10);
	return isdigit((uint8_t)*text) && !*end && *number && *number <= most;
}

bool sampling_parse_frequency(struct sampling_options *options, const char *text, struct error *err)
{
	options->frequency = FREQUENCY_MAXIMUM;
	return strcasecmp(text, "max") == 0 || parse_number(text, INT64_MAX, &options->frequency) ||
	       fail(err, "-F takes a number of samples a second, or max, not '%s'", text);
}

bool sampling_parse_call_graph(struct sampling_options *options, const char *text,
			       struct error *err)
{
	AUTO_FREE char *copy = xstrdup(text);
	char *size = copy;
	const char *kind = strsep(&size, ",");
	uint64_t number = 0;

	if (strcasecmp(kind, "fp") == 0 && (!size || parse_number(size, UINT16_MAX, &number))) {
		options->call_graph = CALL_GRAPH_FRAME_POINTERS;
		options->most_frames = number;
		return true;
	}
	if (strcasecmp(kind, "dwarf") == 0 &&
	    (!size || parse_number(size, MOST_STACK_BYTES, &number))) {
		options->call_graph = CALL_GRAPH_DWARF;
		options->stack_bytes =
			number ? number + -number % STACK_ALIGNMENT : USUAL_STACK_BYTES;
		return true;
	}
	return fail(
		err,
		"--call-graph takes fp[,FRAMES] or dwarf[,BYTES] with at most %d bytes, not '%s'",
		MOST_STACK_BYTES, text);
}

bool sampling_parse_clock(struct sampling_options *options, const char *text, struct error *err)
{
	static const struct {
		const char *name, *short_name;
		clockid_t id;
	} clocks[] = {
		{ "monotonic", "mono", CLOCK_MONOTONIC },
		{ "monotonic_raw", "raw", CLOCK_MONOTONIC_RAW },
		{ "realtime", "real", CLOCK_REALTIME },
		{ "boottime", "boot", CLOCK_BOOTTIME },
		{ "tai", "tai", CLOCK_TAI },
	};
	static const char prefix[] = "CLOCK_";
	const char *name =
		text + (strncasecmp(text, prefix, strlen(prefix)) == 0 ? strlen(prefix) : 0);

	for (size_t i = 0; i < COUNT_OF(clocks); i++) {
		AUTO_FREE char *number = xasprintf("%d", clocks[i].id);

		if (!strcasecmp(name, clocks[i].name) || !strcasecmp(name, clocks[i].short_name) ||
		    !strcmp(name, number)) {
			options->clock = clocks[i].id;
			return true;
		}
	}
	return fail(err, "-k takes monotonic, monotonic_raw, realtime, boottime or tai, not '%s'",
		    text);
}

bool sampling_parse_threshold(struct sampling_options *options, const char *text, struct error *err)
{
	char *end;
	const double ms = strtod(text, &end);

	if (end == text || (*end && strcasecmp(end, "ms") != 0) ||
	    !(ms >= 0 && ms <= MOST_THRESHOLD_MS))
		return fail(err, "--off-cpu-thresh takes milliseconds, such as 10 or 0.5, not '%s'",
			    text);
	options->has_wait_threshold = true;
	options->wait_threshold_ns = (uint64_t)(ms * NS_PER_MS);
	return true;
}
