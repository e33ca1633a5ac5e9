/* Vendors' event names, through libpfm4. */
#include "record/events/lookup.h"

#include <perfmon/pfmlib_perf_event.h>
#include <strings.h>

bool vendor_event(const char *name, struct perf_attr *attr)
{
	struct perf_event_attr encoded = { 0 };
	pfm_perf_encode_arg_t request = { .attr = &encoded, .size = sizeof(request) };

	if (pfm_initialize() != PFM_SUCCESS ||
	    pfm_get_os_event_encoding(name, PFM_PLM0 | PFM_PLM3 | PFM_PLMH, PFM_OS_PERF_EVENT,
				      &request) != PFM_SUCCESS)
		return false;
	attr->type = encoded.type;
	attr->config = encoded.config;
	attr->config1 = encoded.config1;
	attr->config2 = encoded.config2;
	attr->flags = (encoded.exclude_user ? ATTR_EXCLUDE_USER : 0) |
		      (encoded.exclude_kernel ? ATTR_EXCLUDE_KERNEL : 0);
	return true;
}

bool vendor_event_takes(const char *name, const char *word)
{
	const int event = pfm_initialize() == PFM_SUCCESS ? pfm_find_event(name) : -1;
	pfm_event_attr_info_t info = { .size = sizeof(info) };

	/* The case of a modifier matters: i is libpfm4's "invert", and I is perf's "not idle". */
	for (int i = 0;
	     event >= 0 && pfm_get_event_attr_info(event, i, PFM_OS_NONE, &info) == PFM_SUCCESS;
	     i++)
		if ((info.type == PFM_ATTR_UMASK ? strcasecmp : strcmp)(info.name, word) == 0)
			return true;
	return false;
}

static void add_names_of(pfm_pmu_t pmu, struct name_list *names)
{
	pfm_pmu_info_t info = { .size = sizeof(info) };

	if (pfm_get_pmu_info(pmu, &info) != PFM_SUCCESS || !info.is_present ||
	    info.type != PFM_PMU_TYPE_CORE)
		return;
	for (int i = info.first_event; i != -1; i = pfm_get_event_next(i)) {
		pfm_event_info_t event = { .size = sizeof(event) };

		if (pfm_get_event_info(i, PFM_OS_NONE, &event) == PFM_SUCCESS)
			vec_push(names, xstrdup(event.name));
	}
}

void vendor_event_names(struct name_list *names)
{
	if (pfm_initialize() != PFM_SUCCESS)
		return;
	for (pfm_pmu_t pmu = PFM_PMU_NONE; pmu < PFM_PMU_MAX; pmu++)
		add_names_of(pmu, names);
}
