/* Connects the model's parts, and hands each fact to the part that it concerns. */
#include "decode/model/parts.h"

struct model *model_open(struct db_loader *loader, const struct decode_options *options)
{
	struct model *m = xcalloc(1, sizeof(*m));
	struct streams *streams = &m->streams;
	struct diags *diags = &m->diags;

	m->loader = loader;
	m->options = options;
	m->workers = workers_new(options->threads);
	if (options->threads)
		db_loader_use_workers(loader, m->workers);
	m->dsos.diags = diags;
	maps_init(&m->maps, &m->tasks, &m->dsos, loader);
	m->stacks.maps = &m->maps;
	m->chain_repair.stacks = &m->stacks;
	m->losses = (struct losses){ .streams = streams, .loader = loader };
	m->throttles = (struct throttles){ .streams = streams, .loader = loader };
	m->readings = (struct readings){
		.streams = streams, .losses = &m->losses, .loader = loader, .diags = diags
	};
	m->counts = (struct counts){ .streams = streams, .loader = loader, .diags = diags };
	m->waits = (struct waits){ .tasks = &m->tasks, .loader = loader, .tids.tasks = &m->tasks };
	m->spans = (struct spans){ .tasks = &m->tasks, .losses = &m->losses, .loader = loader };
	return m;
}

void model_free(struct model *m)
{
	call_tree_free(&m->call_tree);
	frames_free(&m->frames);
	profile_free(&m->profile);
	vec_free(&m->batch.shares);
	coverage_free(&m->coverage);
	spans_free(&m->spans);
	waits_free(&m->waits);
	counts_free(&m->counts);
	readings_free(&m->readings);
	throttles_free(&m->throttles);
	losses_free(&m->losses);
	chain_repair_free(&m->chain_repair);
	stacks_free(&m->stacks);
	if (m->dsos.symbolizer)
		symbolizer_free(m->dsos.symbolizer);
	workers_free(m->workers);
	diags_free(&m->diags);
	dsos_free(&m->dsos);
	tasks_free(&m->tasks);
	streams_free(&m->streams);
	events_free(&m->events);
	free(m);
}

struct diags *model_diags(struct model *model)
{
	return &model->diags;
}

struct workers *model_workers(const struct model *model)
{
	return model->workers;
}

void model_use_symbolizer(struct model *model, struct symbolizer *symbolizer)
{
	model->dsos.symbolizer = symbolizer;
}

void model_set_traits(struct model *model, struct recorder_traits traits)
{
	model->stacks.has_call_sites = traits.has_call_sites;
	model->tasks.lacks_pids = traits.lacks_pids;
	model->tasks.lacks_tids = traits.lacks_tids;
	model->waits.has_switches = traits.has_switches;
}

uint32_t model_add_event(struct model *model)
{
	vec_push(&model->events.list, { 0 });
	return (uint32_t)model->events.list.count - 1;
}

void model_describe_event(struct model *model, uint32_t event, const struct event_spec *spec)
{
	events_describe(&model->events, event, spec);
}

uint32_t model_stream(struct model *model, uint32_t event, int64_t cpu, uint32_t tag)
{
	return streams_of_event(&model->streams, event, cpu, tag);
}

uint32_t model_add_kernel_stream(struct model *model, uint32_t event, uint64_t kernel_id)
{
	return streams_add_with_id(&model->streams, event, kernel_id);
}

uint32_t model_thread_stream(struct model *model, uint32_t stream, uint32_t thread)
{
	return streams_of_thread(&model->streams, stream, thread);
}

void model_set_stream_cpu(struct model *model, uint32_t stream, int64_t cpu)
{
	stream_at(&model->streams, stream)->cpu = cpu;
}

void model_set_stream_target(struct model *model, uint32_t stream, struct stream_target target)
{
	stream_at(&model->streams, stream)->has_target = true;
	stream_at(&model->streams, stream)->target = target;
}

int64_t model_stream_cpu(const struct model *model, uint32_t stream)
{
	return stream_cpu(&model->streams, stream);
}

uint32_t model_thread(struct model *model, int32_t pid, int32_t tid)
{
	return tasks_thread(&model->tasks, pid, tid);
}

uint32_t model_find_thread(const struct model *model, int32_t pid, int32_t tid)
{
	return tasks_find_thread(&model->tasks, pid, tid);
}

bool model_knows_process(const struct model *model, int32_t pid)
{
	const uint32_t id = table_get(&model->tasks.process_of_pid, KEY(pid, 0));
	const struct process *process = id ? process_at(&model->tasks, id) : NULL;

	return process && !process->end_ts && (process->name || process->space.root);
}

void model_name_thread(struct model *model, int32_t pid, int32_t tid, const char *name,
		       bool is_exec)
{
	if (is_exec)
		model_end_batch(model);
	tasks_rename(&model->tasks, pid, tid, name, is_exec);
}

void model_fork(struct model *model, const struct fork *fork)
{
	model_end_batch(model);
	tasks_fork(&model->tasks, fork);
}

void model_exit(struct model *model, int32_t pid, int32_t tid, uint64_t time)
{
	tasks_exit(&model->tasks, pid, tid, time);
}

void model_map(struct model *model, const struct mapping *mapping)
{
	model_end_batch(model);
	maps_add(&model->maps, mapping);
}

void model_map_kernel_function(struct model *model, const char *name, uint64_t start, uint64_t size,
			       uint64_t time)
{
	model_end_batch(model);
	maps_add_kernel_function(
		&model->maps, &(const struct mapping){
				      .path = name, .start = start, .size = size, .time = time });
}

void model_add_build_id(struct model *model, const char *path, const struct build_id *id)
{
	dsos_list_build_id(&model->dsos, path, id);
}

bool model_find_code(struct model *model, uint32_t thread, uint64_t address, struct code_range *out)
{
	const struct range *range =
		maps_find(&model->maps, process_of(&model->tasks, thread), MODE_USER, address);

	if (!range)
		return false;
	dsos_use(&model->dsos, range->dso);
	*out = (struct code_range){ range->start, range->last, range->offset,
				    dso_at(&model->dsos, range->dso)->object };
	return true;
}

uint32_t model_code_version(const struct model *model, uint32_t thread)
{
	return process_of(&model->tasks, thread)->space.version;
}

void model_note_time(struct model *model, uint64_t time)
{
	model_end_batch(model);
	span_include(&model->other_span, time);
}

void model_add_count(struct model *model, uint32_t stream, struct count count, uint64_t time)
{
	counts_add(&model->counts, stream, count, time);
}

void model_add_round_count(struct model *model, uint32_t stream, struct count count)
{
	vec_push(&model->counts.awaiting_round, { stream, count });
}

void model_end_round(struct model *model, uint64_t elapsed_ns, bool is_final)
{
	counts_end_round(&model->counts, elapsed_ns, is_final);
}

void model_add_loss(struct model *model, const struct loss *loss)
{
	losses_add(&model->losses, loss);
	waits_add_loss(&model->waits, loss);
}

void model_add_throttle(struct model *model, const struct throttle_change *change)
{
	throttles_add(&model->throttles, change);
}

void model_add_switch(struct model *model, struct moment moment, struct context_switch change)
{
	waits_add_switch(&model->waits, moment, change);
}

void model_add_switch_sample(struct model *model, struct moment moment,
			     const struct switch_sample *sample)
{
	waits_add_switch_sample(&model->waits, moment, sample);
}

void model_add_wakeup(struct model *model, struct moment moment, const struct wakeup *wakeup)
{
	waits_add_wakeup(&model->waits, moment, wakeup);
}

void model_end_scheduling(struct model *model, const struct watch *watch)
{
	model->has_coverage = true;
	model->coverage = coverage_find(&model->waits, &model->streams, watch, model->sample_span,
					model->other_span, &model->diags);
}

void model_add_timed_wait(struct model *model, struct moment moment, const struct timed_wait *wait)
{
	waits_add_timed(&model->waits, moment, wait);
}
