/* SAMPLE records. This is the hottest code of a conversion. */
#include "formats/perf/layout.h"

enum {
	FIELDS_BEFORE_BRANCHES = FIXED_FIELDS | SAMPLE_READ | SAMPLE_CALLCHAIN | SAMPLE_RAW,
	BRANCH_WORDS = 3,
	REGISTER_ABI_MASK = 3,
	REGISTER_ABI_SIMD = 4,
};

static inline uint64_t take_if(struct cursor *c, uint64_t is_present)
{
	return is_present ? cursor_u64(c) : 0;
}

static uint32_t words_per_value(uint64_t format)
{
	return 1 + !!(format & FORMAT_ID) + !!(format & FORMAT_LOST);
}

static uint32_t time_words(uint64_t format)
{
	return !!(format & FORMAT_ENABLED) + !!(format & FORMAT_RUNNING);
}

void perf_take_read(struct cursor *c, uint64_t format, struct perf_read *out)
{
	struct cursor whole = *c;
	const uint64_t first = cursor_u64(c); /* a group's size, or a lone value */

	out->format = format;
	out->enabled = take_if(c, format & FORMAT_ENABLED);
	out->running = take_if(c, format & FORMAT_RUNNING);
	if (format & FORMAT_GROUP) {
		out->count = (uint32_t)MIN(first, UINT32_MAX);
		out->words = cursor_words(c, (uint64_t)out->count * words_per_value(format));
	} else {
		out->count = 1;
		out->words = cursor_words(&whole, words_per_value(format) + time_words(format));
		*c = whole;
	}
	if (c->overrun)
		out->count = 0;
}

struct perf_read_value perf_read_value(const struct perf_read *read, uint32_t index)
{
	size_t at = (size_t)index * words_per_value(read->format);
	struct perf_read_value out = { .value = perf_word(&read->words, at++) };

	if (!(read->format & FORMAT_GROUP))
		at += time_words(read->format);
	if (read->format & FORMAT_ID)
		out.id = perf_word(&read->words, at++);
	if (read->format & FORMAT_LOST)
		out.lost = perf_word(&read->words, at);
	return out;
}

/* C bitfields fill a word from its low end, or from its high end on a big-endian machine. */
struct bitfields {
	uint64_t word;
	unsigned used;
	bool from_high_end;
};

static unsigned take_bits(struct bitfields *fields, unsigned width)
{
	const unsigned shift = fields->from_high_end ? 64 - fields->used - width : fields->used;

	fields->used += width;
	return (unsigned)(fields->word >> shift & (BIT(width) - 1));
}

struct perf_branch perf_branch(const struct perf_branches *branches, uint32_t index)
{
	const struct perf_words *entries = &branches->entries;
	const size_t at = (size_t)index * BRANCH_WORDS;
	struct bitfields flags = { perf_word(entries, at + 2), 0, is_big_endian(entries->swap) };
	struct perf_branch out = { .from = perf_word(entries, at),
				   .to = perf_word(entries, at + 1) };

	out.is_mispredicted = take_bits(&flags, 1);
	out.is_predicted = take_bits(&flags, 1);
	out.in_transaction = take_bits(&flags, 1);
	out.is_abort = take_bits(&flags, 1);
	out.cycles = take_bits(&flags, 16);
	out.type = take_bits(&flags, 4);
	out.speculation = take_bits(&flags, 2);
	out.new_type = take_bits(&flags, 4);
	out.privilege = take_bits(&flags, 3);
	if (index < branches->counters.count)
		out.counters = perf_word(&branches->counters, index);
	return out;
}

static void take_branches(struct cursor *c, uint64_t options, struct perf_branches *out)
{
	const uint64_t count = cursor_u64(c);

	out->count = (uint32_t)MIN(count, UINT32_MAX);
	out->has_hw_index = options & BRANCH_HW_INDEX;
	out->hw_index = take_if(c, out->has_hw_index);
	out->entries = cursor_words(c, (uint64_t)out->count * BRANCH_WORDS);
	out->counters = cursor_words(c, options & BRANCH_COUNTERS ? out->count : 0);
}

/* A count of registers and their width, both in words: gives the product, saturated. */
static uint64_t take_register_file_words(struct cursor *c)
{
	const uint64_t count = cursor_u64(c);
	const uint64_t width = cursor_u64(c);

	return MIN(count, UINT16_MAX) * MIN(width, UINT16_MAX);
}

static void take_registers(struct cursor *c, uint64_t mask, struct perf_registers *out)
{
	const uint64_t abi = cursor_u64(c);

	out->abi = abi & REGISTER_ABI_MASK;
	out->mask = abi ? mask : 0;
	out->values = cursor_words(c, count_bits(out->mask));
	out->vector_bytes = 0;
	if (abi & REGISTER_ABI_SIMD) {
		const uint64_t vectors = take_register_file_words(c);
		const uint64_t predicates = take_register_file_words(c);

		out->vector_bytes = cursor_words(c, vectors + predicates).count * WORD_SIZE;
	}
}

static void take_stack(struct cursor *c, struct perf_sample *out)
{
	out->stack_capacity = cursor_u64(c);
	out->stack = cursor_bytes(c, out->stack_capacity);
	out->stack_size = take_if(c, out->stack_capacity);
	if (out->stack_size > out->stack_capacity)
		c->overrun = true;
}

/* The branch stack and all that follows it. Gives the cursor at their end. */
static struct cursor take_tail(struct cursor c, const struct perf_attr *attr,
			       uint64_t branch_options, struct perf_sample *out)
{
	const uint64_t fields = attr->sample_type;

	if (fields & SAMPLE_BRANCH_STACK)
		take_branches(&c, branch_options, &out->branches);
	if (fields & SAMPLE_REGS_USER)
		take_registers(&c, attr->sample_regs_user, &out->user_registers);
	if (fields & SAMPLE_STACK_USER)
		take_stack(&c, out);
	out->weight = take_if(&c, fields & (SAMPLE_WEIGHT | SAMPLE_WEIGHT_STRUCT));
	out->data_src = take_if(&c, fields & SAMPLE_DATA_SRC);
	out->transaction = take_if(&c, fields & SAMPLE_TRANSACTION);
	if (fields & SAMPLE_REGS_INTR)
		take_registers(&c, attr->sample_regs_intr, &out->interrupt_registers);
	out->phys_addr = take_if(&c, fields & SAMPLE_PHYS_ADDR);
	out->cgroup = take_if(&c, fields & SAMPLE_CGROUP);
	out->data_page_size = take_if(&c, fields & SAMPLE_DATA_PAGE_SIZE);
	out->code_page_size = take_if(&c, fields & SAMPLE_CODE_PAGE_SIZE);
	out->aux_size = take_if(&c, fields & SAMPLE_AUX);
	cursor_bytes(&c, out->aux_size);
	return c;
}

static bool ends_exactly(struct cursor c)
{
	return !c.overrun && !c.left;
}

/*
 * The kernel leaves out the hardware index when the driver gave no branches, and the counters
 * when it gave none of those. Nothing marks this but the record's length.
 */
static bool parse_tail(struct cursor c, const struct perf_attr *attr, struct perf_sample *out)
{
	const uint64_t options = attr->branch_sample_type;
	const struct cursor end = take_tail(c, attr, options, out);
	const uint64_t optional = out->branches.count ? BRANCH_COUNTERS : BRANCH_HW_INDEX;

	if (ends_exactly(end) || !(options & optional))
		return !end.overrun;
	return ends_exactly(take_tail(c, attr, options & ~optional, out)) ||
	       !take_tail(c, attr, options, out).overrun;
}

static __attribute__((noinline)) bool parse_variable_part(const uint8_t *bytes, size_t size,
							  bool swap, const struct perf_attr *attr,
							  struct perf_sample *out)
{
	struct cursor c = cursor_over(bytes, size, swap);

	if (out->fields & SAMPLE_READ)
		perf_take_read(&c, attr->read_format, &out->read);
	if (out->fields & SAMPLE_CALLCHAIN)
		out->callchain = cursor_words(&c, cursor_u64(&c));
	if (out->fields & SAMPLE_RAW) {
		out->raw_size = cursor_u32(&c);
		out->raw = cursor_bytes(&c, out->raw_size);
	}
	if (out->fields & ~(uint64_t)FIELDS_BEFORE_BRANCHES)
		return parse_tail(c, attr, out);
	return !c.overrun;
}

static inline void empty_arrays(struct perf_sample *out)
{
	out->read.count = 0;
	out->callchain = (struct perf_words){ 0 };
	out->raw = out->stack = NULL;
	out->raw_size = 0;
	out->branches.count = 0;
	out->user_registers.abi = out->interrupt_registers.abi = 0;
	out->user_registers.mask = out->interrupt_registers.mask = 0;
	out->user_registers.values.count = out->interrupt_registers.values.count = 0;
	out->stack_size = out->stack_capacity = 0;
}

static inline const uint8_t *next_word(const uint8_t **at)
{
	*at += WORD_SIZE;
	return *at - WORD_SIZE;
}

/* Inlined once for each byte order, so that neither tests it field by field. */
static inline __attribute__((always_inline)) bool parse(const struct perf_event *event,
							const struct perf_record *record, bool swap,
							struct perf_sample *out)
{
	const struct perf_attr *attr = &event->attr;
	const uint64_t fields = attr->sample_type;
	const uint8_t *at = record->body;
	const uint8_t *end = at + record->size;

	if (UNLIKELY(record->size < event->fixed_sample_size))
		return false;
	if (fields & SAMPLE_IDENTIFIER)
		out->origin.id = load_u64(next_word(&at), swap);
	if (LIKELY(fields & SAMPLE_IP))
		out->ip = load_u64(next_word(&at), swap);
	if (LIKELY(fields & SAMPLE_TID)) {
		out->origin.pid = (int32_t)load_u32(at, swap);
		out->origin.tid = (int32_t)load_u32(next_word(&at) + sizeof(uint32_t), swap);
	}
	if (LIKELY(fields & SAMPLE_TIME))
		out->origin.time = load_u64(next_word(&at), swap);
	if (fields & SAMPLE_ADDR)
		out->addr = load_u64(next_word(&at), swap);
	if (fields & SAMPLE_ID)
		out->origin.id = load_u64(next_word(&at), swap);
	if (fields & SAMPLE_STREAM_ID)
		out->origin.stream_id = load_u64(next_word(&at), swap);
	if (fields & SAMPLE_CPU)
		out->origin.cpu = load_u32(next_word(&at), swap);
	if (LIKELY(fields & SAMPLE_PERIOD))
		out->period = load_u64(next_word(&at), swap);
	out->fields = fields;
	out->origin.fields = origin_fields(fields);
	empty_arrays(out);
	return !(fields & ~(uint64_t)FIXED_FIELDS) ||
	       parse_variable_part(at, (size_t)(end - at), swap, attr, out);
}

PERF_PARSER(sample, perf_sample)
{
	if (UNLIKELY(record->event >= info->events.count))
		return false;

	const struct perf_event *event = &info->events.items[record->event];

	return UNLIKELY(info->swap) ? parse(event, record, true, out)
				    : parse(event, record, false, out);
}
