#include "record/machine/topology.h"

#include "record/machine/system.h"

void topology_add_nearest(struct number_set *found, const struct number_set *candidates,
			  int32_t cpu)
{
	static const char *const parts[] = {
		"topology/thread_siblings_list", "topology/cluster_cpus_list",
		"cache/index3/shared_cpu_list",	 "topology/die_cpus_list",
		"topology/core_siblings_list",	 "../online",
	};
	bool is_found = false;

	for (size_t i = 0; !is_found && i < COUNT_OF(parts); i++) {
		AUTO_FREE char *list =
			system_line("/sys/devices/system/cpu/cpu%d/%s", cpu, parts[i]);
		AUTO(number_set_free) struct number_set neighbours = { 0 };

		number_set_parse(&neighbours, list ?: "");
		vec_each(neighbour, &neighbours) {
			if (number_set_has(candidates, *neighbour)) {
				number_set_add(found, *neighbour);
				is_found = true;
			}
		}
	}
}
