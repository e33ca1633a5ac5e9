#include "decode/perf/details.h"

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
#define ADD_FIELD(row, sample, field, value)                                                       \
	((sample)->fields & (field) ? row_add(row, value) : row_add_if(row, false, 0))

static void append_fields(struct details *details, uint64_t id, const struct perf_sample *s)
{
	struct db_row row;

	row_start(&row);
	ADD_FIELD(&row, s, SAMPLE_ADDR, s->addr);
	ADD_FIELD(&row, s, SAMPLE_WEIGHT | SAMPLE_WEIGHT_STRUCT,
		  s->fields & SAMPLE_WEIGHT_STRUCT ? (uint32_t)s->weight : s->weight);
	ADD_FIELD(&row, s, SAMPLE_WEIGHT_STRUCT, (uint16_t)(s->weight >> 32));
	ADD_FIELD(&row, s, SAMPLE_WEIGHT_STRUCT, s->weight >> 48);
	ADD_FIELD(&row, s, SAMPLE_DATA_SRC, intern_data_source(details, s->data_src));
	ADD_FIELD(&row, s, SAMPLE_CGROUP, intern_cgroup(details, s->cgroup));
	/* For these three the kernel writes 0 when it cannot tell. */
	row_add_id(&row, s->fields & SAMPLE_PHYS_ADDR ? s->phys_addr : 0);
	row_add_id(&row, s->fields & SAMPLE_DATA_PAGE_SIZE ? s->data_page_size : 0);
	row_add_id(&row, s->fields & SAMPLE_CODE_PAGE_SIZE ? s->code_page_size : 0);
	ADD_FIELD(&row, s, SAMPLE_TRANSACTION, s->transaction);
	ADD_FIELD(&row, s, s->branches.count && s->branches.has_hw_index ? SAMPLE_BRANCH_STACK : 0,
		  s->branches.hw_index);
	ADD_FIELD(&row, s, SAMPLE_STREAM_ID, s->origin.stream_id);
	ADD_FIELD(&row, s, SAMPLE_STACK_USER, s->stack_size);
	ADD_FIELD(&row, s, SAMPLE_AUX, s->aux_size);
	if (row.nulls != BIT(row.count) - 1)
		db_append(details->loader, BULK_DETAIL, id, &row);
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

static void append_registers(struct details *details, const struct detailed_sample *sample,
			     const struct perf_registers *registers, bool is_user)
{
	const uint32_t count = registers->values.count;

	if (!count)
		return;
	const uint32_t first_name = intern_register_names(details, registers->mask, is_user);

	for (uint32_t i = 0; i < count;) {
		struct db_row row;

		row_start(&row);
		row_add(&row, sample->id);
		row_add(&row, first_name + i);
		for (int slot = 0; slot < REGISTERS_PER_ROW && i < count; slot++)
			row_add(&row, perf_word(&registers->values, i++));
		db_append(details->loader, BULK_REGISTER, ++details->register_rows, &row);
	}
	if (registers->vector_bytes)
		diag_note(details->diags, &vectors_skipped, sample->offset,
			  "vector registers are not stored");
}

/* A branch can cross into the kernel, and only the address says on which side each end is. */
static uint32_t branch_end(struct details *details, const struct stack_owner *sampled,
			   uint64_t address)
{
	struct stack_owner owner = *sampled;

	if (owner.mode <= MODE_USER) {
		struct maps *maps = details->stacks->maps;
		const bool is_kernel = !maps_find(maps, owner.process, MODE_USER, address) &&
				       ((int64_t)address < 0 ||
					(maps->kernel.start && address >= maps->kernel.start));

		owner.mode = is_kernel ? MODE_KERNEL : MODE_USER;
	}
	return stacks_location(details->stacks, &owner, address);
}

static void append_branches(struct details *details, const struct detailed_sample *sample)
{
	const struct perf_branches *branches = &sample->sample->branches;
	const bool has_flags = !(sample->attr->branch_sample_type & BRANCH_NO_FLAGS);

	for (uint32_t i = 0; i < branches->count; i++) {
		const struct perf_branch branch = perf_branch(branches, i);
		struct db_row row;

		row_start(&row);
		row_add(&row, sample->id);
		row_add(&row, i);
		row_add(&row, branch.from);
		row_add(&row, branch.to);
		row_add(&row, branch_end(details, sample->owner, branch.from));
		row_add(&row, branch_end(details, sample->owner, branch.to));
		row_add_if(&row, branch.is_mispredicted || branch.is_predicted,
			   branch.is_mispredicted);
		row_add_id(&row, branch.cycles);
		row_add_if(&row, has_flags, branch.in_transaction);
		row_add_if(&row, has_flags, branch.is_abort);
		row_add_id(&row, branch.type == EXTENDED_BRANCH_TYPE
					 ? EXTENDED_BRANCH_TYPE + 1U + branch.new_type
					 : branch.type);
		row_add_id(&row, branch.speculation);
		row_add_id(&row, branch.privilege);
		row_add_if(&row, branches->counters.count, branch.counters);
		db_append(details->loader, BULK_BRANCH, ++details->branch_rows, &row);
	}
}

static void append_raw(struct details *details, const struct detailed_sample *sample)
{
	const uint8_t *raw = sample->sample->raw;
	const size_t size = sample->sample->raw_size;
	enum tracepoint_fit fit = FIT_BYTES_LEFT_OVER;

	if (sample->event->tracepoint) {
		text_clear(&details->json);
		fit = tracepoint_add_json(sample->event->tracepoint, raw, size, &details->json);
		db_append_payload(details->loader, sample->id, details->json.chars,
				  details->json.length);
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

static struct db_value words_or_null(const char *words)
{
	return DB_TEXT(*words ? words : NULL);
}

void details_store(const struct details *details)
{
	const char *arch = details->info->arch;

	vec_each(cgroup, &details->cgroups)
		db_insert(details->loader, "_cgroup", DB_INT(ID_OF(cgroup, &details->cgroups)),
			  DB_INT(RECORDING_ID), DB_INT(cgroup->kernel_id), DB_BYTES(cgroup->path));
	vec_each(bits, &details->data_sources) {
		struct perf_data_source words;

		perf_describe_data_source(*bits, &words);
		db_insert(details->loader, "_data_source",
			  DB_INT(ID_OF(bits, &details->data_sources)), DB_INT(*bits),
			  words_or_null(words.operation), words_or_null(words.level),
			  words_or_null(words.snoop), words_or_null(words.tlb),
			  words_or_null(words.lock), words_or_null(words.blocked));
	}
	vec_each(name, &details->register_names)
		db_insert(details->loader, "_register_name",
			  DB_INT(ID_OF(name, &details->register_names)),
			  DB_TEXT(name->is_user ? "user" : "interrupt"), DB_INT(name->number),
			  DB_TEXT(arch ? perf_register_name(arch, name->number) : NULL));
}

void details_free(struct details *details)
{
	vec_free(&details->cgroups);
	vec_free(&details->data_sources);
	vec_free(&details->register_names);
	table_free(&details->cgroup_index);
	table_free(&details->data_source_index);
	table_free(&details->register_index);
	text_free(&details->json);
	arena_free(&details->paths);
}
