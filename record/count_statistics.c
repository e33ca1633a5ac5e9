#include "record/count.h"

#include <math.h>

static double value_of(const struct count_round *round, size_t event)
{
	if (event == COUNT_USER || event == COUNT_SYSTEM)
		return event == COUNT_USER ? round->user_ns : round->system_ns;
	return event == COUNT_ELAPSED ? (double)round->elapsed_ns : round->counts[event].estimate;
}

struct count_statistics count_statistics(const struct count_round *rounds, size_t count,
					 size_t event)
{
	double sum = 0, raw_sum = 0, enabled = 0, running = 0, squares = 0;

	for (size_t i = 0; i < count; i++) {
		sum += value_of(&rounds[i], event);
		if (event < COUNT_SYSTEM) {
			raw_sum += rounds[i].counts[event].value;
			enabled += rounds[i].counts[event].enabled;
			running += rounds[i].counts[event].running;
		}
	}
	for (size_t i = 0; i < count; i++)
		squares += pow(value_of(&rounds[i], event) - sum / count, 2);
	return (struct count_statistics){
		.mean = sum / count,
		.deviation = count > 1 ? sqrt(squares / (count - 1)) : NAN,
		.raw_mean = raw_sum / count,
		.running_share = enabled > 0 ? running / enabled : NAN,
	};
}
