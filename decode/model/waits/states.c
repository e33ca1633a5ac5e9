#include "decode/model/waits/states.h"

#include "decode/model/waits/stretches.h"
#include "decode/model/waits/wakers.h"

struct life {
	uint32_t thread;
	uint64_t end;
	struct stretch now;	/* has STRETCH_OPEN_START until its first switch says what it was */
	struct entry departure; /* no task while it is not known to be off the CPU */
	struct entry early_wakeup; /* one that came when it was not known to sleep */
	bool has_switched;
};

struct replay {
	struct waits *waits;
	const struct coverage *coverage;
	const struct stacks *stacks;
	const struct frames *frames;
	VEC(struct life) lives; /* by thread */
	struct stretches stretches;
	uint64_t absences;
};

static void replay_free(struct replay *r)
{
	vec_free(&r->lives);
	stretches_free(&r->stretches);
}

static bool is_opening(const struct life *life)
{
	return life->now.flags & STRETCH_OPEN_START && life->now.state == STATE_UNKNOWN;
}

static bool is_asleep(const struct life *life)
{
	return life->now.state == STATE_SLEEPING || life->now.state == STATE_BLOCKED;
}

/* NULL for the idle task, and for one that has lost its ids. */
static struct life *life_of(const struct replay *r, uint32_t thread)
{
	return thread && thread_at(r->waits->tasks, thread)->tid > 0 ? &r->lives.items[thread - 1]
								     : NULL;
}

static uint32_t thread_of_task(const struct replay *r, uint32_t task)
{
	return task ? r->waits->tasks->tasks.items[task - 1].thread : 0;
}

static void begin_life(struct replay *r, uint32_t id)
{
	const struct thread *thread = thread_at(r->waits->tasks, id);
	const bool is_new = thread->start_ts >= r->coverage->start;

	vec_push(&r->lives, { .thread = id,
			      .end = MIN(thread->end_ts ?: UINT64_MAX, r->coverage->end),
			      .now = { .state = is_new ? STATE_RUNNABLE : STATE_UNKNOWN,
				       .flags = is_new ? 0 : STRETCH_OPEN_START,
				       .start = MAX(thread->start_ts, r->coverage->start),
				       .cpu = NO_CPU,
				       .task = waits_thread(r->waits, id)->first_task } });
}

/* Ends the present stretch as `state`, and begins one of which nothing is known yet. */
static void end_stretch(struct replay *r, struct life *life, enum thread_state state, uint64_t time)
{
	const uint64_t end = MAX(MIN(time, life->end), life->now.start);

	life->now.state = state;
	life->now.task = life->now.task ?: tasks_task(r->waits->tasks, life->thread);
	stretches_add(&r->stretches, &life->now, end);
	life->now = (struct stretch){ .start = end, .cpu = NO_CPU, .task = life->now.task };
}

static void describe_wait(struct stretch *stretch, const struct entry *entry)
{
	const enum leaving leaving = entry->leaving;

	stretch->state = leaving == LEAVING_PREEMPTED ? STATE_RUNNABLE
			 : leaving == LEAVING_BLOCKS  ? STATE_BLOCKED
						      : STATE_SLEEPING;
	if (leaving != LEAVING_UNKNOWN)
		stretch->flags =
			leaving == LEAVING_PREEMPTED ? STRETCH_PREEMPTED : STRETCH_VOLUNTARY;
	stretch->cpu = entry->cpu;
	stretch->task = entry->task;
	stretch->stack = entry->stack;
}

static void append_absence(struct replay *r, enum wait_source source, const struct entry *wait,
			   uint64_t start, uint64_t end)
{
	db_append(r->waits->loader, _off_cpu, .id = DB_INT(++r->absences),
		  .recording_id = DB_INT(RECORDING_ID), .source = DB_INT(source),
		  .task_id = DB_INT(wait->task), .cpu = DB_CPU(wait->cpu),
		  .start_ts = DB_TIME(start), .end_ts = DB_TIME(end),
		  .duration = DB_INT_IF(wait->has_duration, wait->duration),
		  .is_preempted = DB_INT_IF(wait->leaving != LEAVING_UNKNOWN,
					    wait->leaving == LEAVING_PREEMPTED),
		  .stack_id = DB_ID(wait->stack));
}

/* `end` is 0 when the thread's return was not seen. */
static void end_absence(struct replay *r, struct life *life, uint64_t end)
{
	struct entry *wait = &life->departure;

	if (!wait->task)
		return;
	if (gaps_next(&r->waits->gaps, NO_CPU, wait->time) < end)
		end = 0;
	wait->has_duration = wait->time && end >= wait->time;
	wait->duration = end - wait->time;
	append_absence(r, r->coverage->source, wait, wait->time, end);
	wait->task = 0;
}

static void leave(struct replay *r, struct life *life, const struct entry *entry)
{
	const bool has_run =
		is_opening(life) ? r->coverage->follows_threads
				 : life->now.state == STATE_RUNNING && life->now.cpu == entry->cpu;

	life->has_switched = true;
	life->now.cpu = entry->cpu;
	life->now.task = entry->task;
	end_stretch(r, life, has_run ? STATE_RUNNING : STATE_UNKNOWN, entry->time);
	describe_wait(&life->now, entry);
	end_absence(r, life, 0);
	life->departure = *entry;
}

/* The wait goes on, now for a CPU. */
static void become_runnable(struct replay *r, struct life *life, uint64_t time)
{
	const struct stretch sleep = life->now;

	end_stretch(r, life, sleep.state, time);
	life->now.state = STATE_RUNNABLE;
	life->now.stack = sleep.stack;
	life->now.flags = life->now.start > sleep.start
				  ? (sleep.flags & STRETCH_VOLUNTARY) | STRETCH_CONTINUED
				  : sleep.flags & (STRETCH_VOLUNTARY | STRETCH_OPEN_START);
}

static void end_sleep(struct replay *r, struct life *life, const struct entry *wakeup)
{
	if (is_woken_by_thread(wakeup, r->stacks, r->frames)) {
		life->now.flags |= STRETCH_WOKEN_BY_THREAD;
		/* One outside the recorder's pid namespace has no ids. */
		if (life_of(r, thread_of_task(r, wakeup->task)))
			life->now.waker_task = wakeup->task;
	} else {
		life->now.flags |= STRETCH_WOKEN_BY_INTERRUPT;
	}
	life->now.waker_stack = wakeup->stack;
	become_runnable(r, life, wakeup->time);
}

/* A wakeup can be recorded twice. The second finds the thread runnable. */
static void wake(struct replay *r, struct life *life, const struct entry *entry)
{
	if (is_asleep(life)) {
		life->early_wakeup.time = 0;
		end_sleep(r, life, entry);
	} else if (life->now.state != STATE_RUNNABLE) {
		life->early_wakeup = *entry;
	}
}

/* The thread was on no CPU when recording began. */
static void open_with_wait(struct replay *r, struct life *life)
{
	life->now.state = STATE_SLEEPING;
	if (life->early_wakeup.time)
		end_sleep(r, life, &life->early_wakeup);
}

static void arrive(struct replay *r, struct life *life, const struct entry *entry)
{
	/* It needed no wakeup, or that overtook its going to sleep. */
	const bool was_awake = is_opening(life) || life->early_wakeup.time;

	if (is_opening(life) && r->coverage->follows_threads)
		open_with_wait(r, life);
	if (is_asleep(life) && was_awake && r->coverage->all_wakeups_since < entry->time)
		become_runnable(r, life, r->coverage->all_wakeups_since);
	if (life->now.state == STATE_RUNNABLE) {
		life->now.cpu = entry->cpu;
		life->now.rival_task =
			rivals_since(&waits_cpu(r->waits, entry->cpu)->turns, life->now.start);
	}
	end_stretch(r, life, life->now.state == STATE_RUNNING ? STATE_UNKNOWN : life->now.state,
		    entry->time);
	life->has_switched = true;
	life->now.state = STATE_RUNNING;
	life->now.cpu = entry->cpu;
	life->early_wakeup.time = 0;
	end_absence(r, life, entry->time);
}

static void end_turn(struct replay *r, const struct life *life, const struct entry *entry)
{
	turn_list *turns = &waits_cpu(r->waits, entry->cpu)->turns;
	const uint64_t last_end = turns->count ? turns->items[turns->count - 1].end : 0;

	if (entry->cpu != NO_CPU)
		rivals_add(turns, (struct turn){ entry->task,
						 life ? MAX(life->now.start, last_end) : last_end,
						 entry->time });
}

static bool is_watched(struct replay *r, const struct life *life)
{
	const struct thread *thread = thread_at(r->waits->tasks, life->thread);

	if (life->has_switched || waits_thread(r->waits, life->thread)->has_entries)
		return true;
	return r->coverage->follows_threads &&
	       (r->coverage->is_whole_machine
			? thread->name != NULL
			: table_get(&r->coverage->targets, KEY(thread->tid, 0)) != 0);
}

static void replay_switch(void *context, const struct entry *entry)
{
	struct replay *r = context;
	struct life *life = life_of(r, thread_of_task(r, entry->task));

	if (entry->kind == ENTRY_LEAVES || entry->kind == ENTRY_HANDS_OVER) {
		end_turn(r, life, entry);
		if (life && !entry->has_exited)
			leave(r, life, entry);
	} else if (entry->kind == ENTRY_ARRIVES && life && !entry->has_exited) {
		arrive(r, life, entry);
	} else if (entry->kind == ENTRY_WAITED && life && life->departure.task) {
		/* BPF reports a wait just before the switch that ends it, and has its stack. */
		life->now.stack = life->departure.stack = life->departure.stack ?: entry->stack;
	}
	if (entry->kind != ENTRY_HANDS_OVER && entry->kind != ENTRY_WAKES)
		return;
	struct life *other = life_of(r, global_tids_thread(&r->waits->tids, entry->other));

	if (!other || entry->time > other->end ||
	    entry->time < thread_at(r->waits->tasks, other->thread)->start_ts)
		return;
	if (entry->kind == ENTRY_HANDS_OVER)
		arrive(r, other, entry);
	else if (is_watched(r, other))
		wake(r, other, entry);
}

/* BPF says nothing of the time between the waits that it reports. */
static void replay_timed(void *context, const struct entry *entry)
{
	struct replay *r = context;
	struct life *life = life_of(r, thread_of_task(r, entry->task));
	const uint64_t start = entry->time > entry->duration ? entry->time - entry->duration : 0;

	if (life && entry->kind == ENTRY_WAITED_IN_ALL) {
		struct stretch kind = { 0 };

		append_absence(r, SOURCE_BPF_TOTAL, entry, 0, 0);
		describe_wait(&kind, entry);
		if (entry->duration)
			stretches_add_sum(&r->stretches, &kind, entry->count, entry->duration);
	} else if (life && entry->kind == ENTRY_WAITED) {
		append_absence(r, SOURCE_BPF, entry, start, entry->time);
		end_stretch(r, life, STATE_UNKNOWN, start);
		describe_wait(&life->now, entry);
		life->now.flags |= (entry->is_open_start ? STRETCH_OPEN_START : 0) |
				   (entry->is_open_end ? STRETCH_OPEN_END : 0);
		end_stretch(r, life, life->now.state, entry->time);
	}
}

static void end_life(struct replay *r, struct life *life)
{
	const struct thread *thread = thread_at(r->waits->tasks, life->thread);
	const struct coverage *coverage = r->coverage;

	/* A thread that never switched either ran throughout, or not at all. */
	if (is_opening(life) && coverage->follows_threads) {
		if (thread->samples || thread->has_exited)
			life->now.state = STATE_RUNNING;
		else if (coverage->sees_busy_threads)
			open_with_wait(r, life);
	}
	/* A thread runs as it exits, so a wait that lasts until then has lost its end. */
	const bool is_known = life->now.state == STATE_RUNNING ||
			      (coverage->follows_threads && !thread->has_exited);

	if (!thread->has_exited)
		life->now.flags |= STRETCH_OPEN_END;
	if (life->now.state == STATE_RUNNING)
		life->now.task = 0; /* for its last name */
	end_stretch(r, life, is_known ? life->now.state : STATE_UNKNOWN, life->end);
	end_absence(r, life, 0);
}

bool states_append(struct waits *waits, const struct coverage *coverage,
		   const struct stacks *stacks, const struct frames *frames, struct error *err)
{
	AUTO(replay_free)
	struct replay r = { waits, coverage, stacks, frames,
			    .stretches = { .loader = waits->loader, .gaps = &waits->gaps } };

	if (coverage->source == SOURCE_NONE)
		return true;
	global_tids_settle(&waits->tids);
	for (uint32_t id = 1; id <= waits->tasks->threads.count; id++)
		begin_life(&r, id);
	if (!journal_replay(&waits->journal,
			    coverage->source == SOURCE_BPF ? replay_timed : replay_switch, &r, err))
		return false;
	vec_each(life, &r.lives)
		if (life_of(&r, life->thread) && is_watched(&r, life))
			end_life(&r, life);
	stretches_append_totals(&r.stretches);
	return true;
}
