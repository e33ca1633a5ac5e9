/* Reads from a sample what the rules ask for, and begins or ends spans with it. */
#include "decode/model/parts.h"

static const struct diag_kind unusable = { "span_sample_unusable", SEVERITY_WARNING };

void model_pair_events(struct model *model, const struct traced_event *events, const char *arch)
{
	model->spans.names.abi = abi_of_arch(arch);
	span_pairs_find(&model->spans.pairs, events, model->events.list.count, &model->diags);
}

bool model_is_paired(const struct model *model, uint32_t event)
{
	const struct span_pairs *pairs = &model->spans.pairs;

	return event < pairs->roles.count && pairs->roles.items[event].count;
}

/* A 64-bit process has its vdso and libraries above 4 GiB. Any stack starts out there. */
static bool is_32_bit(const struct spans *spans, uint32_t thread)
{
	const uint64_t highest = process_of(spans->tasks, thread)->space.highest_object;

	return highest && highest <= UINT32_MAX;
}

static bool read_field(const struct field_reader *fields, struct span_field field, int64_t *value)
{
	return field.name && fields->read(fields->context, field.name, field.index, value);
}

static const char *choose(const struct span_choice *choice, uint64_t value)
{
	while (choice->name && (value & choice->mask) != choice->value)
		choice++;
	return choice->name;
}

/* 32-bit tasks have a second form of some calls, such as futex_time64. */
static bool is_form_of(const char *name, const char *syscall)
{
	const size_t length = strlen(syscall);

	return *name == *syscall && strncmp(name, syscall, length) == 0 &&
	       (!name[length] || strcmp(name + length, "_time64") == 0);
}

/* False if the sample lacks a field. */
static bool add_half(struct spans *spans, struct span_role role, uint32_t thread,
		     struct span_half half, const struct field_reader *fields)
{
	const struct span_pair *pair = &spans->pairs.list.items[role.pair];
	const struct span_rule *rule = pair->rule;
	const char *name = pair->name;
	int64_t value, device = 0;

	if (read_field(fields, (struct span_field){ rule->syscall, 0 }, &half.syscall)) {
		name = span_names_syscall(&spans->names, is_32_bit(spans, thread), half.syscall,
					  name);
		if (rule->only_syscall && !is_form_of(name, rule->only_syscall))
			return true;
	} else if (rule->syscall && !*name) {
		return false;
	}
	if (rule->choices && role.is_end && !rule->ends_anywhere)
		name = rule->only_syscall ? NULL : "[unknown]";
	else if (rule->choices && read_field(fields, rule->chooser, &value))
		name = choose(rule->choices, (uint64_t)value);
	else if (rule->choices)
		return false;
	read_field(fields, (struct span_field){ rule->device, 0 }, &device);
	half.has_object = read_field(fields, rule->object, &half.object);
	if (rule->is_keyed && !half.has_object)
		return false;
	/* A flush has no sector: it starts at 0, and ends at -1. */
	if (rule->device && half.object == -1)
		half.object = 0;
	half.has_result = role.is_end &&
			  read_field(fields, (struct span_field){ rule->result, 0 }, &half.result);
	half.name = name ? span_names_intern(&spans->names, rule->kind, name, (uint32_t)device) : 0;
	if (role.is_end)
		spans_end(spans, role.pair, thread, &half);
	else
		spans_begin(spans, role.pair, thread, &half);
	return true;
}

void model_add_span_half(struct model *model, const struct sample *sample,
			 struct field_reader fields)
{
	struct spans *spans = &model->spans;
	const struct span_half half = {
		.sample = fields.sample ?: model->samples,
		.time = sample->has_time && !sample->is_time_made_up ? sample->time : 0,
		.cpu = sample->has_cpu || !sample->stream
			       ? sample->cpu
			       : stream_cpu(&model->streams, sample->stream),
		.task = sample->thread ? tasks_task(&model->tasks, sample->thread) : 0,
	};
	bool is_usable = half.time && sample->thread;

	if (spans->unconfirmed_count)
		spans_confirm(spans, half.cpu);
	vec_each(role, &spans->pairs.roles.items[sample->event])
		is_usable = is_usable && add_half(spans, *role, sample->thread, half, &fields);
	if (!is_usable)
		diag_note(&model->diags, &unusable, sample->input_offset,
			  "a sample that begins or ends a span lacks its time, thread or fields, "
			  "and is in no span");
}
