#include "analyze/select/wall_time.h"

#include "base/macros.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <time.h>

enum {
	NS_PER_SECOND = 1000000000,
};

enum lack {
	LACKS_NOTHING,
	LACKS_YEAR,
	LACKS_DAY,
};

/* All that comes before the seconds. */
static const struct {
	const char *format;
	enum lack lack;
} layouts[] = {
	{ "%Y-%m-%dT%H:%M", LACKS_NOTHING },	 /* ISO 8601 */
	{ "%Y-%m-%d %H:%M", LACKS_NOTHING },	 /* PostgreSQL, Python, Java */
	{ "%Y/%m/%d %H:%M", LACKS_NOTHING },	 /* Go, nginx's errors */
	{ "%d/%b/%Y:%H:%M", LACKS_NOTHING },	 /* access logs */
	{ "%d %b %Y %H:%M", LACKS_NOTHING },	 /* Redis */
	{ "%a, %d %b %Y %H:%M", LACKS_NOTHING }, /* HTTP */
	{ "%b %d %H:%M", LACKS_YEAR },		 /* syslog, journalctl */
	{ "%H:%M", LACKS_DAY },
};

struct written_time {
	struct tm fields;
	int64_t fraction_ns;
	bool has_zone;
	long zone_offset;
};

static const char *take_seconds(const char *at, struct written_time *time)
{
	if (*at != ':')
		return at;
	at = strptime(at, ":%S", &time->fields);
	if (!at || (*at != '.' && *at != ','))
		return at;
	at++;
	for (int64_t place = NS_PER_SECOND / 10; isdigit((uint8_t)*at); at++, place /= 10)
		time->fraction_ns += (*at - '0') * place;
	return at;
}

/* Other names, such as CST, mean several zones. */
static const char *take_zone(const char *at, struct written_time *time)
{
	struct tm zone = { 0 };

	at += strspn(at, " ");
	const char *end = strncasecmp(at, "UTC", 3) == 0 || strncasecmp(at, "GMT", 3) == 0
				  ? at + 3
				  : strptime(at, "%z", &zone);

	time->has_zone = end != NULL;
	time->zone_offset = zone.tm_gmtoff;
	return end ?: at;
}

static int64_t seconds_of(struct written_time time, enum lack lack, int step)
{
	time.fields.tm_year += lack == LACKS_YEAR ? step : 0;
	time.fields.tm_mday += lack == LACKS_DAY ? step : 0;
	time.fields.tm_isdst = -1;
	return time.has_zone ? timegm(&time.fields) - time.zone_offset : mktime(&time.fields);
}

bool wall_time_parse(const char *text, int64_t near_ns, int64_t *unix_ns)
{
	const time_t near = near_ns / NS_PER_SECOND;

	for (size_t i = 0; i < COUNT_OF(layouts); i++) {
		struct written_time time = { 0 };

		localtime_r(&near, &time.fields);
		time.fields.tm_sec = 0;
		const char *at =
			strptime(text + strspn(text, " ["), layouts[i].format, &time.fields);

		at = at ? take_seconds(at, &time) : NULL;
		at = at ? take_zone(at, &time) : NULL;
		if (!at || at[strspn(at, " ]\r\n")])
			continue;
		int64_t best = seconds_of(time, layouts[i].lack, 0);

		for (int step = -1; step <= 1; step += 2) {
			const int64_t other = seconds_of(time, layouts[i].lack, step);

			best = llabs(other - near) < llabs(best - near) ? other : best;
		}
		return !__builtin_mul_overflow(best, NS_PER_SECOND, unix_ns) &&
		       !__builtin_add_overflow(*unix_ns, time.fraction_ns, unix_ns);
	}
	return false;
}
