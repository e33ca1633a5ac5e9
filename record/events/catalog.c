#include "record/events/catalog.h"

#include "record/events/lookup.h"
#include "record/events/perf_open.h"
#include "record/events/tracefs.h"

#include <errno.h>

/* Every kernel knows the generic names, so only trying one shows whether this PMU counts it. */
static bool is_lacking(struct event event)
{
	event.attr.flags = ATTR_DISABLED | ATTR_EXCLUDE_KERNEL | ATTR_EXCLUDE_HV;
	return !kernel_accepts(&event.attr) &&
	       kernel_lacks_event(&(struct refused_event){ &event, .cpu = -1, .number = errno });
}

static void walk_generic(catalog_fn *add, void *context)
{
	AUTO(name_list_free) struct name_list names = { 0 };

	generic_event_names(&names);
	vec_each(name, &names) {
		struct event event = { 0 };

		if (generic_event(*name, &event.attr) && !is_lacking(event))
			add(context, *name,
			    event.attr.type == TYPE_SOFTWARE   ? "software"
			    : event.attr.type == TYPE_HARDWARE ? "hardware"
							       : "cache",
			    NULL);
	}
}

static void walk_pmu(const char *root, const char *pmu, catalog_fn *add, void *context)
{
	AUTO(name_list_free) struct name_list aliases = system_list("%s/%s/events", root, pmu);

	vec_each(alias, &aliases) {
		if (strchr(*alias, '.')) /* an alias's unit or scale */
			continue;

		AUTO_FREE char *name = xasprintf("%s/%s/", pmu, *alias);
		AUTO_FREE char *terms = system_line("%s/%s/events/%s", root, pmu, *alias);

		add(context, name, "pmu", terms);
	}
}

/* libpfm4 goes by the CPU's model, even where a virtual machine has no PMU. */
static void walk_vendor(catalog_fn *add, void *context)
{
	AUTO(name_list_free) struct name_list names = { 0 };

	if (!is_lacking((struct event){ .attr.type = TYPE_HARDWARE }))
		vendor_event_names(&names);
	vec_each(name, &names)
		add(context, *name, "vendor", NULL);
}

static void walk_tracepoints(const char *root, catalog_fn *add, void *context)
{
	AUTO(name_list_free) struct name_list systems = system_list("%s/events", root);

	vec_each(system, &systems) {
		AUTO(name_list_free)
		struct name_list events = system_list("%s/events/%s", root, *system);

		vec_each(event, &events) {
			AUTO_FREE char *name = xasprintf("%s:%s", *system, *event);

			if (system_number(0, "%s/events/%s/%s/id", root, *system, *event))
				add(context, name, "tracepoint", NULL);
		}
	}
}

void catalog_walk(const struct event_sources *sources, catalog_fn *add, void *context,
		  notice_fn *notice)
{
	AUTO(name_list_free) struct name_list pmus = system_list("%s", sources->pmus);
	struct error err;
	const char *tracing = sources->tracing ?: tracing_root(&err);

	walk_generic(add, context);
	vec_each(pmu, &pmus)
		walk_pmu(sources->pmus, *pmu, add, context);
	walk_vendor(add, context);
	if (tracing)
		walk_tracepoints(tracing, add, context);
	else
		notify(notice, SEVERITY_INFO, "tracepoints are left out: %s", err.message);
}
