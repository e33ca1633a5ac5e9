#include "analyze/checks/check.h"

#include "base/embed.h"

#include <strings.h>

EMBED(check_incomplete_sql, "analyze/checks/incomplete.sql");
EMBED(check_group_divergence_sql, "analyze/checks/group-divergence.sql");
EMBED(check_impossible_value_sql, "analyze/checks/impossible-value.sql");
EMBED(check_counter_backwards_sql, "analyze/checks/counter-backwards.sql");
EMBED(check_time_accounting_sql, "analyze/checks/time-accounting.sql");
EMBED(check_not_counted_sql, "analyze/checks/not-counted.sql");
EMBED(check_lost_sql, "analyze/checks/lost.sql");
EMBED(check_multiplexed_sql, "analyze/checks/multiplexed.sql");
EMBED(check_throttled_sql, "analyze/checks/throttled.sql");
EMBED(check_low_coverage_sql, "analyze/checks/low-coverage.sql");
EMBED(check_cpu_coverage_sql, "analyze/checks/cpu-coverage.sql");
EMBED(check_children_missed_sql, "analyze/checks/children-missed.sql");
EMBED(check_symbols_sql, "analyze/checks/symbols.sql");
EMBED(check_stacks_sql, "analyze/checks/stacks.sql");
EMBED(check_few_samples_sql, "analyze/checks/few-samples.sql");

const struct check all_checks[] = {
	{ "incomplete", check_incomplete_sql },
	{ "group-divergence", check_group_divergence_sql },
	{ "impossible-value", check_impossible_value_sql },
	{ "counter-backwards", check_counter_backwards_sql },
	{ "time-accounting", check_time_accounting_sql },
	{ "not-counted", check_not_counted_sql },
	{ "lost", check_lost_sql },
	{ "multiplexed", check_multiplexed_sql },
	{ "throttled", check_throttled_sql },
	{ "low-coverage", check_low_coverage_sql },
	{ "cpu-coverage", check_cpu_coverage_sql },
	{ "children-missed", check_children_missed_sql },
	{ "symbols", check_symbols_sql },
	{ "stacks", check_stacks_sql },
	{ "few-samples", check_few_samples_sql },
	{ 0 },
};

const struct check *check_named(const char *id)
{
	for (const struct check *check = all_checks; check->id; check++)
		if (strcasecmp(check->id, id) == 0)
			return check;
	return NULL;
}
