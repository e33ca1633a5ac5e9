/* One sample: its row, and its share of every rollup. */
#include "decode/model/parts.h"

#include <inttypes.h>

enum {
	FLAG_EXACT_IP = 1 << MODE_BITS,
	FLAG_STACK_END_SHIFT = 4,
};

static const struct diag_kind out_of_order = { "out_of_order", SEVERITY_INFO };

static void settle_stack(struct model *model, struct waiting_sample *row, uint32_t *stack)
{
	enum stack_end end = row->end;

	if (row->follows_frame_pointers)
		chain_repair_apply(&model->chain_repair, stack, &end);
	struct weight *ending = &model->events.list.items[row->event].stack_ends[end];

	ending->samples++;
	ending->period += row->period;
	row->flags |= end << FLAG_STACK_END_SHIFT;
}

void model_end_batch(struct model *model)
{
	struct sample_batch *batch = &model->batch;
	const size_t count = batch->count;
	uint32_t stacks[STACK_BATCH];

	if (!count)
		return;
	stacks_resolve(&model->stacks, stacks);
	chain_repair_expect(&model->chain_repair, stacks, count);
	for (size_t i = 0; i < count; i++)
		settle_stack(model, &batch->rows[i], &stacks[i]);
	vec_each(share, &batch->shares)
		share->stack = stacks[share->stack];
	for (size_t i = 0; i < count; i++) {
		const struct waiting_sample *row = &batch->rows[i];

		db_append(model->loader, _sample, .id = DB_INT(model->samples - count + 1 + i),
			  .event_id = DB_INT(row->event + 1),
			  .ts = DB_INT_IF(row->has_time, row->time), .task_id = DB_ID(row->task),
			  .cpu = DB_INT_IF(row->has_cpu, row->cpu), .period = DB_INT(row->period),
			  .ip = DB_INT_IF(row->has_ip, row->ip), .stack_id = DB_ID(stacks[i]),
			  .flags = DB_INT(row->flags), .stream_id = DB_INT(row->stream),
			  .reading_id = DB_ID(row->reading),
			  .ip_frame_id = DB_ID(row->ip_location));
	}
	profile_add(&model->profile, batch->shares.items, batch->shares.count);
	batch->count = batch->shares.count = 0;
	batch->last_stack = stacks[count - 1];
}

static void note_time(struct model *model, const struct sample *sample, uint64_t time)
{
	if (UNLIKELY(time && time < model->sample_span.last))
		diag_note(&model->diags, &out_of_order, sample->input_offset,
			  "a sample is %" PRIu64
			  " ns earlier than one before it, so sample ids are "
			  "not in time order",
			  model->sample_span.last - time);
	span_include(&model->sample_span, time);
}

static uint64_t possible_period(struct model *model, const struct sample *sample)
{
	if (LIKELY(add_possible_weight(&model->period_sum, sample->period)))
		return sample->period;
	diag_note(&model->diags, &impossible_weight, sample->input_offset,
		  "a sample has a period of %.3g, so it is stored with a period of 0",
		  (double)sample->period);
	return 0;
}

/* Returns the task. */
static uint32_t count_in_thread(struct tasks *tasks, uint32_t id)
{
	struct thread *thread = thread_at(tasks, id);

	thread->samples++;
	return thread->task ?: tasks_task(tasks, id);
}

static void share_weight(struct model *model, const struct waiting_sample *row, enum cpu_mode mode)
{
	struct sample_batch *batch = &model->batch;
	const uint32_t index = (uint32_t)batch->count;

	if (!row->reading) {
		vec_push(&batch->shares,
			 { row->event, mode, row->task, index, .period = row->period });
		return;
	}
	vec_each(member, &model->readings.members)
		if (member->delta.value)
			vec_push(&batch->shares, { member->read->event, mode, row->task, index,
						   .period = member->delta.value });
}

uint64_t model_add_sample(struct model *model, const struct sample *sample)
{
	struct sample_batch *batch = &model->batch;

	if (UNLIKELY(batch->count == STACK_BATCH))
		model_end_batch(model);

	const uint64_t time = sample->has_time && !sample->is_time_made_up ? sample->time : 0;
	struct waiting_sample *row = &batch->rows[batch->count];
	struct stack_owner *owner = &batch->last_owner;

	*owner = (struct stack_owner){ .mode = sample->stack.mode, .time = time };
	*row = (struct waiting_sample){
		.time = sample->time,
		.ip = sample->ip,
		.period = possible_period(model, sample),
		.event = sample->event,
		.stream = sample->stream
				  ?: streams_of_event(&model->streams, sample->event, NO_CPU, 0),
		.cpu = sample->cpu,
		.flags = sample->mode | (sample->is_exact ? FLAG_EXACT_IP : 0),
		.end = sample->stack.end,
		.follows_frame_pointers = sample->stack.follows_frame_pointers,
		.has_time = sample->has_time,
		.has_cpu = sample->has_cpu,
		.has_ip = sample->has_ip,
	};
	note_time(model, sample, time);
	if (LIKELY(sample->thread)) {
		row->task = count_in_thread(&model->tasks, sample->thread);
		owner->process = process_of(&model->tasks, sample->thread);
	}
	if (UNLIKELY(sample->stack.lacks_ip))
		row->ip_location = stacks_location(&model->stacks, owner, sample->ip);
	if (UNLIKELY(sample->stack.has_link_register))
		model->chain_repair.has_link_register = true;
	if (sample->stack.frame_count)
		stacks_request_named(&model->stacks, &sample->stack);
	else
		stacks_request(&model->stacks, owner, &sample->stack,
			       sample->has_ip ? &sample->ip : NULL);
	if (sample->reading)
		row->reading =
			readings_add(&model->readings, sample, time, row->period, &row->stream);
	share_weight(model, row, sample->mode);
	streams_count_sample(&model->streams, row->stream,
			     sample->has_cpu ? sample->cpu
					     : stream_cpu(&model->streams, row->stream),
			     time, row->period);
	batch->count++;
	return ++model->samples;
}

void model_add_fields(struct model *model, uint64_t sample, const char *json, size_t length)
{
	db_append_payload(model->loader, sample, json, length);
}

uint32_t model_last_stack(struct model *model)
{
	model_end_batch(model);
	return model->batch.last_stack;
}

/* A branch or a load can cross into the kernel or out, and only the address says where it is. */
static struct stack_owner owner_of_address(struct model *model, uint64_t address)
{
	struct stack_owner owner = model->batch.last_owner;

	if (owner.mode <= MODE_USER) {
		struct maps *maps = &model->maps;
		const bool is_kernel = !maps_find(maps, owner.process, MODE_USER, address) &&
				       ((int64_t)address < 0 ||
					(maps->kernel.start && address >= maps->kernel.start));

		owner.mode = is_kernel ? MODE_KERNEL : MODE_USER;
	}
	return owner;
}

uint32_t model_branch_frame(struct model *model, uint64_t address)
{
	const struct stack_owner owner = owner_of_address(model, address);

	return stacks_location(&model->stacks, &owner, address);
}

uint32_t model_data_dso(struct model *model, uint64_t address)
{
	const struct stack_owner owner = owner_of_address(model, address);
	const struct range *range = maps_find(&model->maps, owner.process, owner.mode, address);

	return range ? range->dso : 0;
}
