#include "formats/perf/dump/fields.h"

#include "formats/perf/names.h"

#include <inttypes.h>
#include <zlib.h>

void dump_unsigned(struct text *out, const char *key, uint64_t value)
{
	text_printf(out, " %s=%" PRIu64, key, value);
}

void dump_signed(struct text *out, const char *key, int64_t value)
{
	text_printf(out, " %s=%" PRId64, key, value);
}

void dump_hex(struct text *out, const char *key, uint64_t value)
{
	text_printf(out, " %s=0x%" PRIx64, key, value);
}

void dump_chars(struct text *out, const char *key, const char *chars, size_t limit)
{
	if (!chars)
		return;

	const char *end = chars + strnlen(chars, limit);

	text_printf(out, " %s=\"", key);
	for (const char *quote; (quote = memchr(chars, '"', (size_t)(end - chars)));
	     chars = quote + 1) {
		text_add_escaped(out, chars, (size_t)(quote - chars));
		text_add(out, "\\x22");
	}
	text_add_escaped(out, chars, (size_t)(end - chars));
	text_add_char(out, '"');
}

void dump_string(struct text *out, const char *key, const char *string)
{
	dump_chars(out, key, string, string ? strlen(string) : 0);
}

void dump_bytes(struct text *out, const char *key, const uint8_t *bytes, size_t size)
{
	static const char digits[] = "0123456789abcdef";

	text_printf(out, " %s=", key);
	for (size_t i = 0; i < size; i++) {
		text_add_char(out, digits[bytes[i] >> 4]);
		text_add_char(out, digits[bytes[i] & 0xf]);
	}
}

void dump_separator(struct text *out)
{
	if (out->chars[out->length - 1] != '[')
		text_add_char(out, ',');
}

void dump_words(struct text *out, const char *key, const struct perf_words *words)
{
	text_printf(out, " %s=[", key);
	for (uint32_t i = 0; i < words->count; i++)
		text_printf(out, "%s0x%" PRIx64, i ? "," : "", perf_word(words, i));
	text_add_char(out, ']');
}

void dump_origin(struct text *out, const char *prefix, const struct perf_origin *origin)
{
	if (origin->fields & SAMPLE_TIME)
		text_printf(out, " %stime=%" PRIu64, prefix, origin->time);
	if (origin->fields & SAMPLE_TID)
		text_printf(out, " %spid=%" PRId32 " %stid=%" PRId32, prefix, origin->pid, prefix,
			    origin->tid);
	if (origin->fields & SAMPLE_CPU)
		text_printf(out, " %scpu=%" PRIu32, prefix, origin->cpu);
	if (origin->fields & SAMPLE_ID)
		text_printf(out, " %sid=%" PRIu64, prefix, origin->id);
	if (origin->fields & SAMPLE_STREAM_ID)
		text_printf(out, " %sstream_id=%" PRIu64, prefix, origin->stream_id);
}

void dump_read(struct text *out, const struct perf_read *read)
{
	if (read->format & FORMAT_ENABLED)
		dump_unsigned(out, "enabled", read->enabled);
	if (read->format & FORMAT_RUNNING)
		dump_unsigned(out, "running", read->running);
	text_add(out, " values=[");
	for (uint32_t i = 0; i < read->count; i++) {
		const struct perf_read_value value = perf_read_value(read, i);

		text_printf(out, "%s%" PRIu64, i ? "," : "", value.value);
		if (read->format & FORMAT_ID)
			text_printf(out, "/id:%" PRIu64, value.id);
		if (read->format & FORMAT_LOST)
			text_printf(out, "/lost:%" PRIu64, value.lost);
	}
	text_add_char(out, ']');
}

static void add_if_set(struct text *out, const char *key, uint64_t value)
{
	if (value)
		text_printf(out, "/%s:%" PRIu64, key, value);
}

static void dump_branches(struct text *out, const struct perf_branches *branches)
{
	if (branches->has_hw_index)
		dump_signed(out, "hw_index", (int64_t)branches->hw_index);
	text_add(out, " branches=[");
	for (uint32_t i = 0; i < branches->count; i++) {
		const struct perf_branch branch = perf_branch(branches, i);

		text_printf(out, "%s0x%" PRIx64 ">0x%" PRIx64 "%s%s%s%s", i ? "," : "", branch.from,
			    branch.to, branch.is_mispredicted ? "/mispredicted" : "",
			    branch.is_predicted ? "/predicted" : "",
			    branch.in_transaction ? "/transaction" : "",
			    branch.is_abort ? "/abort" : "");
		add_if_set(out, "cycles", branch.cycles);
		add_if_set(out, "type", branch.type);
		add_if_set(out, "new_type", branch.new_type);
		add_if_set(out, "speculation", branch.speculation);
		add_if_set(out, "privilege", branch.privilege);
		add_if_set(out, "counters", branch.counters);
	}
	text_add_char(out, ']');
}

static void dump_registers(struct text *out, const char *arch, const char *prefix,
			   const struct perf_registers *registers)
{
	uint64_t mask = registers->mask;

	text_printf(out, " %s_abi=%" PRIu64 " %s_regs=[", prefix, registers->abi, prefix);
	for (uint32_t i = 0; i < registers->values.count; i++, mask &= mask - 1) {
		const unsigned number = (unsigned)__builtin_ctzll(mask);
		const char *name = perf_register_name(arch, number);

		dump_separator(out);
		if (name)
			text_add(out, name);
		else
			text_printf(out, "%u", number);
		text_printf(out, ":0x%" PRIx64, perf_word(&registers->values, i));
	}
	text_add_char(out, ']');
	if (registers->vector_bytes)
		text_printf(out, " %s_vector_bytes=%" PRIu32, prefix, registers->vector_bytes);
}

static void dump_sample_numbers(struct text *out, const struct perf_sample *sample)
{
	const struct {
		uint64_t field;
		const char *key;
		void (*dump)(struct text *out, const char *key, uint64_t value);
		const uint64_t *value;
	} numbers[] = {
		{ SAMPLE_IP, "ip", dump_hex, &sample->ip },
		{ SAMPLE_PERIOD, "period", dump_unsigned, &sample->period },
		{ SAMPLE_ADDR, "addr", dump_hex, &sample->addr },
		{ SAMPLE_PHYS_ADDR, "phys_addr", dump_hex, &sample->phys_addr },
		{ SAMPLE_WEIGHT, "weight", dump_unsigned, &sample->weight },
		{ SAMPLE_DATA_SRC, "data_src", dump_hex, &sample->data_src },
		{ SAMPLE_TRANSACTION, "transaction", dump_hex, &sample->transaction },
		{ SAMPLE_CGROUP, "cgroup", dump_unsigned, &sample->cgroup },
		{ SAMPLE_DATA_PAGE_SIZE, "data_page_size", dump_unsigned, &sample->data_page_size },
		{ SAMPLE_CODE_PAGE_SIZE, "code_page_size", dump_unsigned, &sample->code_page_size },
		{ SAMPLE_AUX, "aux_size", dump_unsigned, &sample->aux_size },
	};

	for (size_t i = 0; i < COUNT_OF(numbers); i++)
		if (sample->fields & numbers[i].field)
			numbers[i].dump(out, numbers[i].key, *numbers[i].value);
	if (sample->fields & SAMPLE_WEIGHT_STRUCT) {
		dump_unsigned(out, "weight", (uint32_t)sample->weight);
		dump_unsigned(out, "weight2", (uint16_t)(sample->weight >> 32));
		dump_unsigned(out, "weight3", sample->weight >> 48);
	}
}

bool dump_sample(struct text *out, const struct perf_info *info, const struct perf_record *record)
{
	struct perf_sample sample;

	if (!perf_parse_sample(info, record, &sample))
		return false;
	dump_origin(out, "", &sample.origin);
	dump_sample_numbers(out, &sample);
	if (sample.fields & SAMPLE_READ)
		dump_read(out, &sample.read);
	if (sample.fields & SAMPLE_CALLCHAIN)
		dump_words(out, "callchain", &sample.callchain);
	if (sample.fields & SAMPLE_RAW)
		dump_bytes(out, "raw", sample.raw, sample.raw_size);
	if (sample.fields & SAMPLE_BRANCH_STACK)
		dump_branches(out, &sample.branches);
	if (sample.fields & SAMPLE_REGS_USER)
		dump_registers(out, info->arch, "user", &sample.user_registers);
	if (sample.fields & SAMPLE_REGS_INTR)
		dump_registers(out, info->arch, "intr", &sample.interrupt_registers);
	if (sample.fields & SAMPLE_STACK_USER) {
		dump_unsigned(out, "stack_size", sample.stack_size);
		dump_unsigned(out, "stack_capacity", sample.stack_capacity);
		dump_hex(out, "stack_crc32", crc32_z(0, sample.stack, sample.stack_size));
	}
	return true;
}
