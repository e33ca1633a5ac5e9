#include "record/readers.h"

#include <errno.h>
#include <poll.h>
#include <stdatomic.h>
#include <sys/eventfd.h>
#include <unistd.h>

enum {
	DRAIN_INTERVAL_MS = 200, /* the most that SIGKILL can cost */
	/* While code is being mapped: its process may soon be gone, and its files out of reach. */
	BRISK_INTERVAL_MS = 10,
	STOP_AT = 0, /* in a reader's poll set */
};

struct reader {
	struct readers *all;
	pthread_t thread;
	VEC(struct ring *) rings;
	VEC(struct pollfd) fds;
	VEC(struct counter *) counters; /* beside the fds */
	struct perf_packer *packer;
	struct batch batch;
	struct text packed;
	uint64_t round_done;
	int interval_ms;
};

struct readers {
	VEC(struct reader) each;
	size_t started;
	struct counters *counters;
	struct binaries *binaries;
	atomic_size_t live_counters;
	atomic_bool has_failed;
	int stop_fd, alert_fd;

	pthread_mutex_t lock; /* over the rest */
	struct output *output;
	uint64_t round, size_at_marker;
	size_t done_in_round;
};

static bool copy_ring(struct reader *reader, struct ring *ring)
{
	struct readers *all = reader->all;
	const struct iovec *parts = reader->batch.parts;
	bool is_written;

	if (!batch_take(&reader->batch, ring, all->binaries))
		return true;
	if (reader->batch.has_maps)
		reader->interval_ms = BRISK_INTERVAL_MS;
	if (reader->packer) {
		text_clear(&reader->packed);
		for (size_t i = 0; i < 2; i++)
			perf_packer_pack(reader->packer, &reader->packed, parts[i].iov_base,
					 parts[i].iov_len, i == 1 || !parts[1].iov_len);
	}
	pthread_mutex_lock(&all->lock);
	if (reader->packer)
		is_written = output_write(all->output, reader->packed.chars, reader->packed.length);
	else
		is_written = output_write(all->output, parts[0].iov_base, parts[0].iov_len) &&
			     output_write(all->output, parts[1].iov_base, parts[1].iov_len);
	is_written = is_written && output_checkpoint(all->output);
	pthread_mutex_unlock(&all->lock);
	if (is_written)
		ring_consume(ring, reader->batch.size);
	return is_written;
}

/*
 * A marker promises that every ring was drained after the marker before it. So it is written by
 * the last reader to finish a pass that began in this round.
 */
static bool note_pass(struct reader *reader, uint64_t round)
{
	static const struct perf_record_header marker = { RECORD_FINISHED_ROUND, 0,
							  sizeof(marker) };
	struct readers *all = reader->all;
	bool is_written = true;

	pthread_mutex_lock(&all->lock);
	if (round == all->round && reader->round_done != round) {
		reader->round_done = round;
		all->done_in_round++;
	}
	if (all->done_in_round == all->each.count) {
		if (all->output->writer.size != all->size_at_marker)
			is_written = output_write(all->output, &marker, sizeof(marker));
		all->size_at_marker = all->output->writer.size;
		all->done_in_round = 0;
		all->round++;
	}
	pthread_mutex_unlock(&all->lock);
	return is_written;
}

static bool drain(struct reader *reader)
{
	pthread_mutex_lock(&reader->all->lock);
	const uint64_t round = reader->all->round;
	pthread_mutex_unlock(&reader->all->lock);

	vec_each(ring, &reader->rings)
		if (!copy_ring(reader, *ring))
			return false;
	return note_pass(reader, round);
}

/* An event that has hung up stays readable for ever, so it must leave the poll set. */
static void retire_ended(struct reader *reader)
{
	for (size_t i = reader->fds.count; --i > STOP_AT;) {
		if (!(reader->fds.items[i].revents & (POLLHUP | POLLERR | POLLNVAL)))
			continue;
		counter_release(reader->all->counters, reader->counters.items[i], true);
		reader->fds.items[i] = reader->fds.items[--reader->fds.count];
		reader->counters.items[i] = reader->counters.items[--reader->counters.count];
		if (atomic_fetch_sub(&reader->all->live_counters, 1) == 1)
			eventfd_write(reader->all->alert_fd, 1);
	}
}

static void *run_reader(void *argument)
{
	struct reader *reader = argument;

	for (bool is_stopping = false; !is_stopping;) {
		const int ready = poll(reader->fds.items, reader->fds.count, reader->interval_ms);

		reader->interval_ms = MIN(reader->interval_ms * 5 / 4, DRAIN_INTERVAL_MS);
		if (ready < 0 && errno == EINTR)
			continue;
		if (ready < 0) { /* out of kernel memory, or the file limit was lowered under us */
			reader->fds.items[STOP_AT].revents = 0;
			poll(reader->fds.items, STOP_AT + 1, DRAIN_INTERVAL_MS);
		}
		is_stopping = reader->fds.items[STOP_AT].revents;
		if (!drain(reader)) {
			reader->all->has_failed = true;
			eventfd_write(reader->all->alert_fd, 1);
			break;
		}
		if (ready > 0)
			retire_ended(reader);
	}
	return NULL;
}

static void share_out(struct readers *all, struct rings *rings, size_t threads,
		      int compression_level)
{
	AUTO_FREE size_t *owners = xcalloc(rings->count, sizeof(*owners));
	size_t used = 0;

	for (size_t i = 0; i < rings->count; i++) {
		if (!rings->items[i].header)
			continue;
		owners[i] = used++ % threads;
		if (owners[i] == all->each.count) {
			struct reader *reader = vec_add(&all->each);

			reader->all = all;
			reader->interval_ms = BRISK_INTERVAL_MS;
			reader->packer =
				compression_level ? perf_packer_new(compression_level) : NULL;
			vec_push(&reader->fds, { all->stop_fd, POLLIN, 0 });
			vec_push(&reader->counters, NULL);
		}
		vec_push(&all->each.items[owners[i]].rings, &rings->items[i]);
	}
	vec_each(counter, all->counters) {
		struct reader *reader = &all->each.items[owners[counter->ring]];

		vec_push(&reader->fds, { counter->fd, POLLIN, 0 });
		vec_push(&reader->counters, counter);
	}
}

struct readers *readers_start(struct counters *counters, struct rings *rings, struct output *output,
			      struct binaries *binaries, size_t threads, int compression_level,
			      struct error *err)
{
	struct readers *all = xmalloc(sizeof(*all));
	int failure;

	*all = (struct readers){
		.counters = counters,
		.binaries = binaries,
		.stop_fd = eventfd(0, EFD_CLOEXEC),
		.alert_fd = eventfd(0, EFD_CLOEXEC),
		.lock = PTHREAD_MUTEX_INITIALIZER,
		.output = output,
		.round = 1,
	};
	/* These never end, and must not keep a recording going once its tasks have. */
	vec_each(counter, counters)
		all->live_counters += !counters->events->items[counter->event].is_cpu_wide;
	failure = all->stop_fd < 0 || all->alert_fd < 0 ? errno : 0;
	share_out(all, rings, threads, compression_level);
	while (!failure && all->started < all->each.count) {
		struct reader *reader = &all->each.items[all->started];

		failure = pthread_create(&reader->thread, NULL, run_reader, reader);
		all->started += !failure;
	}
	if (!failure)
		return all;
	error_set(err, "cannot start a reader thread: %s", strerror(failure));
	readers_stop(all);
	return NULL;
}

int readers_alert_fd(const struct readers *readers)
{
	return readers->alert_fd;
}

bool readers_have_failed(const struct readers *readers)
{
	return readers->has_failed;
}

void readers_stop(struct readers *readers)
{
	eventfd_write(readers->stop_fd, 1); /* never read, so that every thread sees it */
	for (size_t i = 0; i < readers->started; i++)
		pthread_join(readers->each.items[i].thread, NULL);
	vec_each(reader, &readers->each) {
		vec_free(&reader->rings);
		vec_free(&reader->fds);
		vec_free(&reader->counters);
		perf_packer_free(reader->packer);
		batch_free(&reader->batch);
		text_free(&reader->packed);
	}
	close_at_scope_end(&readers->stop_fd);
	close_at_scope_end(&readers->alert_fd);
	vec_free(&readers->each);
	free(readers);
}
