#include "record/events/descriptors.h"

#include "base/cursor.h"
#include "record/events/perf_open.h"
#include "record/machine/topology.h"

#include <errno.h>
#include <linux/perf_event.h>
#include <sys/ioctl.h>
#include <unistd.h>

enum {
	/* The kernel allows no longer read of a group. */
	MOST_READ_WORDS = KIB(16) / sizeof(uint64_t),
	MOST_ATTEMPTS = 5,
	MOST_REFUSED_ATTEMPTS = 20,
};

struct opening {
	struct counters *counters;
	const struct target *target;
	enum counters_purpose purpose;
	notice_fn *notice;
	bool is_by_cpu;	    /* else a task's counter follows it to any CPU */
	size_t first, size; /* the group in hand */
	bool is_settled;    /* it is open somewhere, so its attrs must not change */
	struct error *err;
};

static bool is_hardware(const struct event *event)
{
	return event_is_generic(event) || event->attr.type == TYPE_RAW ||
	       (event->cpus && event->pmu && !event->is_uncore);
}

/* What pconv asks for unless the PMU objects. Precise sampling needs guests excluded. */
static void add_wishes(struct event *event)
{
	if (is_hardware(event) && !event->has_own_guest)
		event->attr.flags |= ATTR_EXCLUDE_GUEST;
	if (event->wants_most_precise && is_hardware(event))
		event->attr.flags |= ATTR_PRECISE_MASK;
}

/*
 * Gives the next best attr that the user did not rule out. False when there is none. Precision
 * comes first: AMD is precise only through IBS, which cannot exclude guests.
 */
static bool relax(const struct event *event, struct perf_attr *attr)
{
	if (!event->has_own_guest && attr->flags & ATTR_EXCLUDE_GUEST) {
		attr->flags &= ~ATTR_EXCLUDE_GUEST;
		return true;
	}
	if (!event->wants_most_precise || !(attr->flags & ATTR_PRECISE_MASK))
		return false;
	attr->flags -= BIT(ATTR_PRECISE_SHIFT);
	attr->flags |= event->attr.flags & ATTR_EXCLUDE_GUEST;
	return true;
}

static int open_event(const struct opening *opening, struct event *event,
		      const struct counter *place, int leader_fd)
{
	/* A task may join a cgroup after it has mapped its code, and a package belongs to none. */
	const char *cgroup = event->is_side_band || event->is_cpu_wide || event->is_uncore
				     ? NULL
				     : opening->target->cgroup;
	struct perf_attr attr = event->attr;
	int fd;

	while ((fd = cgroup ? kernel_open_in_cgroup(&attr, cgroup, place->cpu, leader_fd)
			    : kernel_open_event(&attr, place->tid, place->cpu, leader_fd)) < 0) {
		/* Joining a group whose thread has just ended fails with other numbers too. */
		if (kernel_has_task_ended(place->tid))
			errno = ESRCH;
		if (errno == ESRCH || opening->is_settled || !relax(event, &attr))
			return -1;
	}
	event->attr = attr;
	return fd;
}

/* Whether another core type may still give the same event. */
static bool has_twin(const struct event_list *events, const struct event *event)
{
	vec_each(other, events)
		if (other != event && !other->is_absent && other->is_per_core_type &&
		    event_is_generic(other) && other->attr.type == event->attr.type &&
		    (uint32_t)other->attr.config == (uint32_t)event->attr.config)
			return event->is_per_core_type;
	return false;
}

static bool may_go_without(const struct opening *opening, const struct refused_event *refused)
{
	if (opening->is_settled || !kernel_lacks_event(refused))
		return false;
	if (opening->purpose == FOR_COUNTING)
		return true;
	if (!has_twin(opening->counters->events, refused->event))
		return false;
	notify(opening->notice, SEVERITY_WARNING, "CPUs %s lack this event, so %s%s is left out",
	       refused->event->cpus, refused->position || opening->size == 1 ? "" : "the group of ",
	       refused->event->name);
	return true;
}

static bool set_filter(const struct event *event, int fd, struct error *err)
{
	if (!event->filter || ioctl(fd, PERF_EVENT_IOC_SET_FILTER, event->filter) == 0)
		return true;
	return fail(err,
		    "the kernel rejects the filter '%s' for %s (%s); it may compare the fields in "
		    "tracefs's events/%s/format",
		    event->filter, event->name, strerror(errno), event->tracepoint);
}

static bool open_group_at(struct opening *opening, struct counter place)
{
	struct event *group = &opening->counters->events->items[opening->first];
	int leader_fd = -1;

	for (size_t i = 0; i < opening->size; i++) {
		if (group[i].is_absent)
			continue;
		place.event = opening->first + i;
		place.fd = open_event(opening, &group[i], &place, leader_fd);
		if (place.fd >= 0) {
			ioctl(place.fd, PERF_EVENT_IOC_ID, &place.id);
			vec_push(opening->counters, place);
			leader_fd = leader_fd < 0 ? place.fd : leader_fd;
			if (!set_filter(&group[i], place.fd, opening->err))
				return false;
			continue;
		}
		if (errno == ESRCH) /* the thread has just ended */
			return true;

		const struct refused_event refused = { &group[i], place.tid, place.cpu, i, errno };

		kernel_explain(&refused, opening->err);
		if (!may_go_without(opening, &refused))
			return false;
		group[i].is_absent = true;
		if (i == 0) /* its members cannot count without it */
			for (size_t member = 1; member < opening->size; member++)
				group[member].is_absent = true;
	}
	opening->is_settled = true;
	return true;
}

static bool open_group_on(struct opening *opening, int32_t cpu, uint32_t ring)
{
	const struct number_set *threads = &opening->target->threads;

	if (opening->counters->events->items[opening->first].is_cpu_wide)
		return open_group_at(opening,
				     (struct counter){ .cpu = cpu, .ring = ring, .tid = -1 });
	for (uint32_t i = 0; i < threads->count; i++) {
		const struct counter place = {
			.cpu = cpu, .ring = ring, .tid = threads->items[i], .thread_index = i
		};

		if (!open_group_at(opening, place))
			return false;
	}
	return true;
}

static bool open_group(struct opening *opening)
{
	const struct target *target = opening->target;
	struct event *group = &opening->counters->events->items[opening->first];
	const char *own_cpus = NULL;
	bool is_uncore = false;

	for (size_t i = 0; i < opening->size; i++) {
		if (group[i].is_uncore && target->kind != TARGET_CPUS)
			return fail(opening->err,
				    "%s counts for a whole package, never for a task; add -a",
				    group[i].name);
		own_cpus = own_cpus ?: group[i].cpus;
		is_uncore |= group[i].is_uncore;
		add_wishes(&group[i]);
	}
	if (!opening->is_by_cpu)
		return open_group_on(opening, -1, 0);

	AUTO(number_set_free) struct number_set allowed = { 0 }, readers = { 0 };

	number_set_parse(&allowed, own_cpus ?: "");
	if (is_uncore && target->is_cpu_subset)
		vec_each(cpu, &target->cpus)
			topology_add_nearest(&readers, &allowed, *cpu);

	const struct number_set *chosen = readers.count ? &readers : &target->cpus;

	/* A task that is sampled on one CPU may map its code, or end a wait, on another. */
	const bool is_everywhere = group->is_side_band || (group->bpf_role && group->is_cpu_wide);

	for (uint32_t ring = 0; ring < target->online.count; ring++) {
		const int32_t cpu = target->online.items[ring];

		if ((is_everywhere || number_set_has(chosen, cpu)) &&
		    (!own_cpus || number_set_has(&allowed, cpu)) &&
		    !open_group_on(opening, cpu, ring))
			return false;
	}
	for (size_t i = 0; !opening->is_settled && i < opening->size; i++)
		group[i].is_absent = true;
	return true;
}

/* Such an event goes to the right PMU only by the CPU that it is opened on. */
static bool lacks_core_type(const struct event *event)
{
	return event->is_per_core_type && event_is_generic(event) &&
	       !(event->attr.config >> EXTENDED_TYPE_SHIFT);
}

static bool open_all(struct counters *counters, struct event_list *events,
		     const struct target *target, enum counters_purpose purpose, notice_fn *notice,
		     struct error *err)
{
	struct opening opening = { counters, target, purpose, notice, .err = err };

	opening.is_by_cpu =
		purpose == FOR_SAMPLING || target->kind == TARGET_CPUS || target->is_cpu_subset;
	vec_each(event, events)
		opening.is_by_cpu |= lacks_core_type(event);
	*counters = (struct counters){ .events = events, .lock = PTHREAD_MUTEX_INITIALIZER };
	/* Stands unless an event has a better reason. */
	error_set(err,
		  "nothing to measure: the tasks have ended, or no chosen CPU has these events");
	for (; opening.first < events->count; opening.first += opening.size) {
		opening.size = event_group_size(events, opening.first);
		opening.is_settled = false;
		if (!open_group(&opening))
			return false;
	}
	vec_each(counter, counters)
		if (!events->items[counter->event].is_side_band &&
		    !events->items[counter->event].is_cpu_wide)
			return true;
	return false;
}

/*
 * A thread that starts meanwhile may or may not have inherited its creator's events, and nothing
 * tells which. Adding to them could count it twice, so everything is opened afresh.
 */
bool counters_open(struct counters *counters, struct event_list *events, struct target *target,
		   enum counters_purpose purpose, notice_fn *notice, struct error *err)
{
	for (int attempt = 1;; attempt++) {
		target_list_threads(target, &target->threads);

		/* Inheriting half a group can also make the kernel refuse the other half. */
		const bool is_open = open_all(counters, events, target, purpose, notice, err);

		if (!target_has_new_threads(target))
			return is_open;
		if (attempt >= (is_open ? MOST_ATTEMPTS : MOST_REFUSED_ATTEMPTS)) {
			if (is_open)
				notify(notice, SEVERITY_WARNING,
				       "threads kept starting while pconv attached, so a few may "
				       "be missing; -a misses none");
			return is_open;
		}
		counters_close(counters);
	}
}

void counters_close(struct counters *counters)
{
	/* Members first: one that outlives its leader would start to count on its own. */
	for (size_t i = counters->count; i--;)
		if (counters->items[i].fd >= 0)
			close(counters->items[i].fd);
	vec_free(counters);
}

bool counters_switch(struct counters *counters, enum counters_choice choice, const char *name,
		     bool is_on)
{
	const struct counter *leader = NULL;
	bool is_any_chosen = false;

	pthread_mutex_lock(&counters->lock);
	vec_each(counter, counters) {
		const struct event *event = &counters->events->items[counter->event];

		if (!event->is_member || !leader)
			leader = counter;
		if (!(choice & (event->is_side_band ? CHOOSE_SIDE_BAND : CHOOSE_MEASURING)) ||
		    (name ? strcmp(name, event->name) != 0 : event->is_member))
			continue;
		is_any_chosen = true;
		/* Only the leader, so that a group starts and stops as one. */
		if (leader->fd >= 0)
			ioctl(leader->fd, is_on ? PERF_EVENT_IOC_ENABLE : PERF_EVENT_IOC_DISABLE,
			      0);
	}
	pthread_mutex_unlock(&counters->lock);
	return is_any_chosen;
}

bool counter_read(const struct counters *counters, const struct counter *counter,
		  struct counter_reading *reading)
{
	const uint64_t format = counters->events->items[counter->event].attr.read_format;
	uint64_t words[MOST_READ_WORDS];
	const ssize_t size = read(counter->fd, words, sizeof(words));
	struct cursor c = cursor_over(words, MAX(size, 0), false);
	const uint64_t count_or_value = cursor_u64(&c);

	errno = size < 0 ? errno : ENODATA;
	*reading = (struct counter_reading){ 0 };
	reading->enabled = format & FORMAT_ENABLED ? cursor_u64(&c) : 0;
	reading->running = format & FORMAT_RUNNING ? cursor_u64(&c) : 0;
	for (bool is_found = false; !is_found && !c.overrun;) {
		reading->value = format & FORMAT_GROUP ? cursor_u64(&c) : count_or_value;
		is_found = !(format & FORMAT_ID) || cursor_u64(&c) == counter->id;
		reading->lost = format & FORMAT_LOST ? cursor_u64(&c) : 0;
	}
	return !c.overrun;
}

void counter_release(struct counters *counters, struct counter *counter, bool has_hung_up)
{
	const struct perf_attr *attr = &counters->events->items[counter->event].attr;

	pthread_mutex_lock(&counters->lock);
	if (counter->fd >= 0) {
		const bool is_read = counter_read(counters, counter, &counter->last);
		/* While a child lives, a read of a group gives the child's count, which is 0. */
		const bool may_be_hidden = !has_hung_up && !counter->last.lost &&
					   attr->flags & ATTR_INHERIT &&
					   attr->read_format & FORMAT_GROUP;

		counter->was_evicted = !is_read && errno == ENODATA && attr->flags & ATTR_PINNED;
		counter->is_lost_known =
			is_read && attr->read_format & FORMAT_LOST && !may_be_hidden;
		close(counter->fd);
		counter->fd = -1;
	}
	pthread_mutex_unlock(&counters->lock);
}

void counters_describe(const struct counters *counters, struct perf_description *description)
{
	AUTO_FREE uint32_t *positions = xcalloc(counters->events->count, sizeof(*positions));
	uint32_t leader = 0;

	for (size_t i = 0; i < counters->events->count; i++) {
		const struct event *event = &counters->events->items[i];

		if (event->is_absent)
			continue;
		positions[i] = description->events.count;
		leader = event->is_member ? leader : positions[i];
		vec_push(&description->events, { .attr = event->attr,
						 .name = event->name,
						 .unit = event->unit,
						 .scale = event->scale,
						 .group_name = event->group_name,
						 .leader = leader });
	}
	vec_each(counter, counters)
		vec_push(&description->ids, { .id = counter->id,
					      .event = positions[counter->event],
					      .ring = counter->ring,
					      .cpu = counter->cpu,
					      .tid = counter->tid });
}
