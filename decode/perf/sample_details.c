#include "decode/perf/sample_details.h"

#include "decode/model/rows.h"
#include "formats/perf/names.h"

enum {
	REGISTERS_PER_ROW = 8,
	EXTENDED_BRANCH_TYPE = 15, /* says that new_type holds it */
	RAW_PADDING = 4,	   /* what the kernel writes for an event without raw data */
};

static const struct diag_kind no_format = { "tracepoint_format_missing", SEVERITY_WARNING };
static const struct diag_kind short_payload = { "tracepoint_too_short", SEVERITY_WARNING };
static const struct diag_kind aux_skipped = { "aux_sample_skipped", SEVERITY_INFO };
static const struct diag_kind vectors_skipped = { "vector_registers_skipped", SEVERITY_INFO };

static uint32_t intern_cgroup(struct details *details, uint64_t kernel_id)
{
	uint32_t id = table_get(&details->cgroup_index, KEY(kernel_id, 0));

	if (!id) {
		vec_push(&details->cgroups, { .kernel_id = kernel_id });
		id = (uint32_t)details->cgroups.count;
		table_put(&details->cgroup_index, KEY(kernel_id, 0), id);
	}
	return id;
}

void details_name_cgroup(struct details *details, const struct perf_cgroup *cgroup)
{
	const uint32_t id = intern_cgroup(details, cgroup->id);

	details->cgroups.items[id - 1].path = arena_strdup(&details->paths, cgroup->path);
}

static uint32_t intern_data_source(struct details *details, uint64_t bits)
{
	uint32_t id = table_get(&details->data_source_index, KEY(bits, 0));

	if (!id) {
		vec_push(&details->data_sources, bits);
		id = (uint32_t)details->data_sources.count;
		table_put(&details->data_source_index, KEY(bits, 0), id);
	}
	return id;
}

/* A field that the sample lacks is not even initialized. */
#define FIELD(sample, field, value) ((sample)->fields & (field) ? DB_INT(value) : DB_NULL)
/* For these the kernel writes 0 when it cannot tell. */
#define NONZERO_FIELD(sample, field, value) ((sample)->fields & (field) ? DB_ID(value) : DB_NULL)

static bool has_any_field(const struct perf_sample *s)
{
	return s->fields & (SAMPLE_ADDR | SAMPLE_WEIGHT | SAMPLE_WEIGHT_STRUCT | SAMPLE_DATA_SRC |
			    SAMPLE_CGROUP | SAMPLE_TRANSACTION | SAMPLE_STREAM_ID |
			    SAMPLE_STACK_USER | SAMPLE_AUX) ||
	       (s->fields & SAMPLE_PHYS_ADDR && s->phys_addr) ||
	       (s->fields & SAMPLE_DATA_PAGE_SIZE && s->data_page_size) ||
	       (s->fields & SAMPLE_CODE_PAGE_SIZE && s->code_page_size) ||
	       (s->branches.count && s->branches.has_hw_index);
}

static void append_fields(struct details *details, uint64_t id, const struct perf_sample *s)
{
	const struct row_detail row = {
		.sample_id = DB_INT(id),
		.addr = FIELD(s, SAMPLE_ADDR, s->addr),
		.weight = FIELD(s, SAMPLE_WEIGHT | SAMPLE_WEIGHT_STRUCT,
				s->fields & SAMPLE_WEIGHT_STRUCT ? (uint32_t)s->weight : s->weight),
		.weight2 = FIELD(s, SAMPLE_WEIGHT_STRUCT, (uint16_t)(s->weight >> 32)),
		.weight3 = FIELD(s, SAMPLE_WEIGHT_STRUCT, s->weight >> 48),
		.data_source_id =
			FIELD(s, SAMPLE_DATA_SRC, intern_data_source(details, s->data_src)),
		.cgroup_id = FIELD(s, SAMPLE_CGROUP, intern_cgroup(details, s->cgroup)),
		.phys_addr = NONZERO_FIELD(s, SAMPLE_PHYS_ADDR, s->phys_addr),
		.data_page_size = NONZERO_FIELD(s, SAMPLE_DATA_PAGE_SIZE, s->data_page_size),
		.code_page_size = NONZERO_FIELD(s, SAMPLE_CODE_PAGE_SIZE, s->code_page_size),
		.transaction_flags = FIELD(s, SAMPLE_TRANSACTION, s->transaction),
		.branch_hw_index = FIELD(
			s, s->branches.count && s->branches.has_hw_index ? SAMPLE_BRANCH_STACK : 0,
			s->branches.hw_index),
		.kernel_stream_id = FIELD(s, SAMPLE_STREAM_ID, s->origin.stream_id),
		.user_stack_bytes = FIELD(s, SAMPLE_STACK_USER, s->stack_size),
		.aux_bytes = FIELD(s, SAMPLE_AUX, s->aux_size),
		.data_dso_id = DB_ID(s->fields & SAMPLE_ADDR && s->addr
					     ? model_data_dso(details->model, s->addr)
					     : 0),
	};

	append_to_detail(details->loader, &row);
}

/* The names of one mask get consecutive ids; this is the first. */
static uint32_t intern_register_names(struct details *details, uint64_t mask, bool is_user)
{
	uint32_t id = table_get(&details->register_index, KEY(mask, is_user));

	if (!id) {
		id = (uint32_t)details->register_names.count + 1;
		table_put(&details->register_index, KEY(mask, is_user), id);
		for (; mask; mask &= mask - 1)
			vec_push(&details->register_names, { is_user, __builtin_ctzll(mask) });
	}
	return id;
}

static inline struct db_value register_column(const struct perf_registers *registers, uint32_t i)
{
	return i < registers->values.count ? DB_INT(perf_word(&registers->values, i)) : DB_NULL;
}

static void append_registers(struct details *details, const struct detailed_sample *sample,
			     const struct perf_registers *registers, bool is_user)
{
	const uint32_t count = registers->values.count;

	if (!count)
		return;
	const uint32_t first_name = intern_register_names(details, registers->mask, is_user);

	for (uint32_t i = 0; i < count; i += REGISTERS_PER_ROW)
		db_append(details->loader, _register, .id = DB_INT(++details->register_rows),
			  .sample_id = DB_INT(sample->id), .name_id = DB_INT(first_name + i),
			  .v0 = register_column(registers, i),
			  .v1 = register_column(registers, i + 1),
			  .v2 = register_column(registers, i + 2),
			  .v3 = register_column(registers, i + 3),
			  .v4 = register_column(registers, i + 4),
			  .v5 = register_column(registers, i + 5),
			  .v6 = register_column(registers, i + 6),
			  .v7 = register_column(registers, i + 7));
	if (registers->vector_bytes)
		diag_note(details->diags, &vectors_skipped, sample->offset,
			  "vector registers are not stored");
}

static void append_branches(struct details *details, const struct detailed_sample *sample)
{
	const struct perf_branches *branches = &sample->sample->branches;
	const bool has_flags = !(sample->attr->branch_sample_type & BRANCH_NO_FLAGS);

	for (uint32_t i = 0; i < branches->count; i++) {
		const struct perf_branch branch = perf_branch(branches, i);
		const uint32_t from = model_branch_frame(details->model, branch.from);
		const uint32_t to = model_branch_frame(details->model, branch.to);
		const unsigned type = branch.type == EXTENDED_BRANCH_TYPE
					      ? EXTENDED_BRANCH_TYPE + 1U + branch.new_type
					      : branch.type;

		db_append(details->loader, _branch, .id = DB_INT(++details->branch_rows),
			  .sample_id = DB_INT(sample->id), .position = DB_INT(i),
			  .from_ip = DB_INT(branch.from), .to_ip = DB_INT(branch.to),
			  .from_frame_id = DB_INT(from), .to_frame_id = DB_INT(to),
			  .is_mispredicted =
				  DB_INT_IF(branch.is_mispredicted || branch.is_predicted,
					    branch.is_mispredicted),
			  .cycles = DB_ID(branch.cycles),
			  .in_transaction = DB_INT_IF(has_flags, branch.in_transaction),
			  .is_abort = DB_INT_IF(has_flags, branch.is_abort), .type = DB_ID(type),
			  .speculation = DB_ID(branch.speculation),
			  .privilege = DB_ID(branch.privilege),
			  .counters = DB_INT_IF(branches->counters.count, branch.counters));
	}
}

static void append_words(struct details *details, const struct detailed_sample *sample)
{
	const uint32_t id = words_intern(&details->words, sample->event->tracepoint,
					 sample->sample->raw, sample->sample->raw_size);

	if (id)
		db_append(details->loader, _sample_words, .sample_id = DB_INT(sample->id),
			  .words_id = DB_INT(id));
}

static void append_raw(struct details *details, const struct detailed_sample *sample)
{
	const uint8_t *raw = sample->sample->raw;
	const size_t size = sample->sample->raw_size;
	enum tracepoint_fit fit = FIT_BYTES_LEFT_OVER;

	if (sample->event->tracepoint) {
		text_clear(&details->json);
		fit = tracepoint_add_json(sample->event->tracepoint, raw, size, &details->json);
		model_add_fields(details->model, sample->id, details->json.chars,
				 details->json.length);
		if (sample->event->tracepoint->wording)
			append_words(details, sample);
		if (fit == FIT_TOO_SHORT)
			diag_note(details->diags, &short_payload, sample->offset,
				  "a sample of %s is shorter than its format, so some fields are "
				  "null",
				  sample->event->tracepoint->name);
	} else if (sample->attr->type == TYPE_TRACEPOINT) {
		diag_note(details->diags, &no_format, sample->offset,
			  "the recording has no format for a tracepoint, so its data is in "
			  "sample.raw instead of sample.fields");
	} else if (size == RAW_PADDING && !load_u32(raw, false)) {
		return;
	}
	if (fit != FIT_EXACT)
		db_append_blob(details->loader, BULK_RAW, sample->id, raw, size);
}

void details_add(struct details *details, const struct detailed_sample *sample)
{
	const struct perf_sample *fields = sample->sample;

	if (has_any_field(fields))
		append_fields(details, sample->id, fields);
	append_registers(details, sample, &fields->user_registers, true);
	append_registers(details, sample, &fields->interrupt_registers, false);
	append_branches(details, sample);
	if (fields->raw_size)
		append_raw(details, sample);
	if (fields->fields & SAMPLE_AUX && fields->aux_size)
		diag_note(details->diags, &aux_skipped, sample->offset,
			  "the AUX trace inside samples is not decoded");
}

struct footprint details_footprint(const struct details *details)
{
	const size_t items = details->cgroups.count + details->data_sources.count +
			     details->register_names.count + details->words.list.count;

	return (struct footprint){ items, items * sizeof(struct cgroup) + details->paths.size +
						  details->words.text.size };
}

static struct db_value words_or_null(const char *words)
{
	return DB_TEXT(*words ? words : NULL);
}

void details_store(const struct details *details)
{
	const char *arch = details->info->arch;

	words_store(&details->words, details->loader);
	vec_each(cgroup, &details->cgroups)
		db_insert(details->loader, _cgroup, .id = DB_INT(ID_OF(cgroup, &details->cgroups)),
			  .recording_id = DB_INT(RECORDING_ID),
			  .kernel_id = DB_INT(cgroup->kernel_id), .path = DB_BYTES(cgroup->path));
	vec_each(bits, &details->data_sources) {
		struct perf_data_source words;

		perf_describe_data_source(*bits, &words);
		db_insert(details->loader, _data_source,
			  .id = DB_INT(ID_OF(bits, &details->data_sources)), .bits = DB_INT(*bits),
			  .operation = words_or_null(words.operation),
			  .level = words_or_null(words.level), .snoop = words_or_null(words.snoop),
			  .tlb = words_or_null(words.tlb), .lock = words_or_null(words.lock),
			  .blocked = words_or_null(words.blocked));
	}
	vec_each(name, &details->register_names)
		db_insert(details->loader, _register_name,
			  .id = DB_INT(ID_OF(name, &details->register_names)),
			  .context = DB_TEXT(name->is_user ? "user" : "interrupt"),
			  .number = DB_INT(name->number),
			  .name = DB_TEXT(arch ? perf_register_name(arch, name->number) : NULL));
}

void details_free(struct details *details)
{
	vec_free(&details->cgroups);
	vec_free(&details->data_sources);
	vec_free(&details->register_names);
	table_free(&details->cgroup_index);
	table_free(&details->data_source_index);
	table_free(&details->register_index);
	words_free(&details->words);
	text_free(&details->json);
	arena_free(&details->paths);
}
