#include "record/ring.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <linux/perf_event.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#define USUAL_SIZE MIB(1)
#define BUSY_SIZE MIB(4)
#define USUAL_TOTAL MIB(256)
#define MODEST_SIZE KIB(512) /* what the kernel lets any user lock for each CPU */
#define SMALLEST_USUAL_SIZE KIB(64)
#define LARGEST_SIZE MIB(1024)

static size_t page_size(void)
{
	return sysconf(_SC_PAGESIZE);
}

bool rings_parse_size(const char *text, size_t *size, struct error *err)
{
	static const char units[] = "BKMG";
	char *end;
	const uint64_t number = strtoull(text, &end, 10);
	const char *unit = *end ? strchr(units, toupper((uint8_t)*end)) : NULL;
	const uint64_t factor = unit ? BIT(10 * (unit - units)) : page_size();

	if (!isdigit((uint8_t)*text) || (*end && (!unit || end[1])) || !number ||
	    number > LARGEST_SIZE / factor)
		return fail(err,
			    "-m takes a number of pages, or a size such as 512K or 4M, up to 1G; "
			    "not '%s'",
			    text);
	for (*size = page_size(); *size < number * factor;)
		*size *= 2;
	return true;
}

static size_t usual_size(const struct rings *rings, const struct counters *counters)
{
	size_t size = USUAL_SIZE;

	vec_each(event, counters->events)
		if (event->attr.sample_type & (SAMPLE_STACK_USER | SAMPLE_RAW) ||
		    event->attr.flags & ATTR_CONTEXT_SWITCH)
			size = BUSY_SIZE;
	while (size > MODEST_SIZE && size * rings->count > USUAL_TOTAL)
		size /= 2;
	return size;
}

static void unmap_all(struct rings *rings)
{
	const int number = errno;

	vec_each(ring, rings) {
		if (ring->header)
			munmap(ring->header, page_size() + ring->size);
		ring->header = NULL;
	}
	errno = number;
}

static bool map_all(struct rings *rings, const struct counters *counters, size_t size)
{
	vec_each(counter, counters) {
		struct ring *ring = &rings->items[counter->ring];

		if (ring->header)
			continue;

		/* Writable, or the kernel would overwrite what has not been read. */
		uint8_t *start = mmap(NULL, page_size() + size, PROT_READ | PROT_WRITE, MAP_SHARED,
				      counter->fd, 0);

		if (start == MAP_FAILED) {
			unmap_all(rings);
			return false;
		}
		*ring = (struct ring){ (void *)start, start + page_size(), size,
				       .fd = counter->fd };
	}
	return true;
}

static bool refuse_size(const struct rings *rings, size_t size, struct error *err)
{
	struct rlimit locked = { 0 };

	if (errno != EPERM)
		return fail_errno(err, "cannot map ring buffers of %llu KiB (try a smaller -m)",
				  size / KIB(1));
	getrlimit(RLIMIT_MEMLOCK, &locked);
	return fail(err,
		    "%zu ring buffers of %llu KiB pass the limit on locked memory, which is "
		    "kernel.perf_event_mlock_kb (%" PRId64
		    ") for each CPU, shared by this user's recordings, plus "
		    "'ulimit -l' (%llu); use a smaller -m, or raise either",
		    rings->count, size / KIB(1), system_perf_setting("mlock_kb", 0),
		    locked.rlim_cur / KIB(1));
}

bool rings_open(struct rings *rings, const struct counters *counters, size_t size,
		struct error *err)
{
	const bool may_shrink = !size;

	vec_each(counter, counters)
		(void)vec_slot(rings, counter->ring);
	for (size = size ?: usual_size(rings, counters); !map_all(rings, counters, size); size /= 2)
		if (!may_shrink || (errno != EPERM && errno != ENOMEM) ||
		    size <= SMALLEST_USUAL_SIZE)
			return refuse_size(rings, size, err);
	vec_each(counter, counters) {
		const int ring_fd = rings->items[counter->ring].fd;

		if (counters->events->items[counter->event].attr.flags & ATTR_BUILD_ID)
			rings->items[counter->ring].has_build_ids = true;
		if (counter->fd != ring_fd &&
		    ioctl(counter->fd, PERF_EVENT_IOC_SET_OUTPUT, ring_fd) != 0)
			return fail_errno(err,
					  "%s cannot share a ring buffer with the other events",
					  counters->events->items[counter->event].name);
	}
	return true;
}

void rings_close(struct rings *rings)
{
	unmap_all(rings);
	vec_free(rings);
}

bool ring_peek(const struct ring *ring, struct iovec parts[2])
{
	const uint64_t head = __atomic_load_n(&ring->header->data_head, __ATOMIC_ACQUIRE);
	const size_t waiting = head - ring->header->data_tail;
	const size_t start = ring->header->data_tail & (ring->size - 1);
	const size_t before_end = MIN(waiting, ring->size - start);

	parts[0] = (struct iovec){ (void *)(ring->data + start), before_end };
	parts[1] = (struct iovec){ (void *)ring->data, waiting - before_end };
	return waiting;
}

void ring_consume(struct ring *ring, size_t size)
{
	__atomic_store_n(&ring->header->data_tail, ring->header->data_tail + size,
			 __ATOMIC_SEQ_CST);
}
