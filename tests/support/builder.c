#include "tests/support/builder.h"

#include <err.h>
#include <fcntl.h>
#include <unistd.h>

enum {
	USUAL_PERIOD = 1000,
	REGISTERS_64_BIT = 2,
	WORDS_PER_BRANCH = 3,
	WORD = sizeof(uint64_t),
};

#define FLUSH_SIZE KIB(256)

struct builder {
	enum builder_form form;
	int fd;
	bool is_started;
	struct perf_description description;
	struct table events_by_id;
	struct perf_writer writer;
	struct perf_packer *packer;
	struct text records, packed;
};

struct builder *builder_open(const char *path, enum builder_form form)
{
	struct builder *b = xcalloc(1, sizeof(*b));

	b->form = form;
	b->fd = strcmp(path, "-") == 0 ? dup(STDOUT_FILENO) : creat(path, 0600);
	if (b->fd < 0)
		err(1, "%s", path);
	return b;
}

static void flush(struct builder *b)
{
	const struct text *bytes = &b->records;

	if (!b->is_started) {
		b->is_started = true;
		if (!perf_writer_start(&b->writer, b->fd, b->form == BUILD_PIPE, &b->description))
			err(1, "writing a header");
		if (b->description.compression_level)
			b->packer = perf_packer_new(b->description.compression_level);
	}
	if (b->packer) {
		text_clear(&b->packed);
		perf_packer_pack(b->packer, &b->packed, bytes->chars, bytes->length, true);
		bytes = &b->packed;
	}
	if (!perf_writer_write(&b->writer, bytes->chars, bytes->length))
		err(1, "writing records");
	text_clear(&b->records);
}

void builder_close(struct builder *b)
{
	flush(b);
	if (b->form != BUILD_KILLED && !perf_writer_finish(&b->writer))
		err(1, "finishing a recording");
	close(b->fd);
	perf_description_free(&b->description);
	perf_packer_free(b->packer);
	table_free(&b->events_by_id);
	text_free(&b->records);
	text_free(&b->packed);
	free(b);
}

struct perf_description *builder_description(struct builder *b)
{
	return &b->description;
}

struct text *builder_records(struct builder *b)
{
	if (b->records.length >= FLUSH_SIZE)
		flush(b);
	return &b->records;
}

struct perf_attr builder_attr(void)
{
	return (struct perf_attr){
		.sample_period = USUAL_PERIOD,
		.sample_type = SAMPLE_IDENTIFIER | SAMPLE_IP | SAMPLE_TID | SAMPLE_TIME |
			       SAMPLE_CPU | SAMPLE_PERIOD,
		.flags = ATTR_SAMPLE_ID_ALL,
	};
}

static uint32_t last_event(const struct builder *b)
{
	if (!b->description.events.count)
		errx(1, "an event must come first");
	return b->description.events.count - 1;
}

void builder_event(struct builder *b, struct perf_event event)
{
	event.leader = b->description.events.count;
	vec_push(&b->description.events, event);
}

void builder_member(struct builder *b, struct perf_event event)
{
	event.leader = b->description.events.items[last_event(b)].leader;
	vec_push(&b->description.events, event);
}

void builder_id(struct builder *b, uint64_t id, int32_t cpu, int32_t tid)
{
	const uint32_t event = last_event(b);

	vec_push(&b->description.ids,
		 { .id = id, .event = event, .ring = MAX(cpu, 0), .cpu = cpu, .tid = tid });
	table_put(&b->events_by_id, KEY(id, 0), event + 1);
}

const struct perf_attr *builder_attr_of(const struct builder *b, uint64_t id)
{
	const uint32_t found = table_get(&b->events_by_id, KEY(id, 0));

	return &b->description.events.items[MIN(found ? found - 1 : 0, last_event(b))].attr;
}

static struct perf_trailer trailer_of(const struct builder *b, struct perf_origin at)
{
	return (struct perf_trailer){ builder_attr_of(b, at.id), at };
}

static void end_kernel_record(struct builder *b, size_t start, struct perf_origin at)
{
	const struct perf_trailer trailer = trailer_of(b, at);

	perf_end_with_trailer(&b->records, start, &trailer);
}

static void put_if(struct text *out, uint64_t is_wanted, uint64_t value)
{
	if (is_wanted)
		perf_put_u64(out, value);
}

static void put_pair_if(struct text *out, uint64_t is_wanted, uint32_t first, uint32_t second)
{
	if (is_wanted) {
		perf_put_u32(out, first);
		perf_put_u32(out, second);
	}
}

static void put_items(struct text *out, const void *items, size_t count, size_t item_size)
{
	if (count)
		text_add_bytes(out, items, count * item_size);
}

static void put_read(struct text *out, uint64_t format, const struct built_read *read)
{
	const bool is_group = format & FORMAT_GROUP;
	const struct perf_read_value first =
		read->count ? read->values[0] : (struct perf_read_value){ 0 };

	perf_put_u64(out, is_group ? read->count : first.value);
	put_if(out, format & FORMAT_ENABLED, read->enabled);
	put_if(out, format & FORMAT_RUNNING, read->running);
	for (size_t i = 0; i < (is_group ? read->count : 1); i++) {
		const struct perf_read_value *value = is_group ? &read->values[i] : &first;

		put_if(out, is_group, value->value);
		put_if(out, format & FORMAT_ID, value->id);
		put_if(out, format & FORMAT_LOST, value->lost);
	}
}

static void put_arrays(struct text *out, const struct perf_attr *attr, const struct built_sample *s)
{
	if (attr->sample_type & SAMPLE_CALLCHAIN) {
		perf_put_u64(out, s->chain_count);
		put_items(out, s->chain, s->chain_count, WORD);
	}
	if (attr->sample_type & SAMPLE_RAW) {
		const size_t padding = -(s->raw_size + sizeof(uint32_t)) % WORD;

		perf_put_u32(out, s->raw_size + padding);
		put_items(out, s->raw, s->raw_size, 1);
		perf_put_zeros(out, padding);
	}
	if (attr->sample_type & SAMPLE_BRANCH_STACK) {
		perf_put_u64(out, s->branch_count);
		put_if(out, attr->branch_sample_type & BRANCH_HW_INDEX, 0);
		put_items(out, s->branches, s->branch_count, WORDS_PER_BRANCH * WORD);
	}
	if (attr->sample_type & SAMPLE_REGS_USER) {
		perf_put_u64(out, s->user_register_count ? REGISTERS_64_BIT : 0);
		put_items(out, s->user_registers, s->user_register_count, WORD);
	}
	if (attr->sample_type & SAMPLE_STACK_USER) {
		const size_t padding = -s->stack_size % WORD;

		perf_put_u64(out, s->stack_size + padding);
		put_items(out, s->stack, s->stack_size, 1);
		perf_put_zeros(out, padding);
		put_if(out, s->stack_size, s->stack_size);
	}
}

void builder_sample(struct builder *b, const struct built_sample *sample)
{
	const struct perf_origin *at = &sample->at;
	const struct perf_attr *attr = builder_attr_of(b, at->id);
	const uint64_t fields = attr->sample_type;
	const uint16_t misc = sample->misc | (sample->misc & MISC_MODE_MASK ? 0 : MODE_USER);
	struct text *out = builder_records(b);
	const size_t start = perf_begin_record(out, RECORD_SAMPLE, misc);

	put_if(out, fields & SAMPLE_IDENTIFIER, at->id);
	put_if(out, fields & SAMPLE_IP, sample->ip);
	put_pair_if(out, fields & SAMPLE_TID, at->pid, at->tid);
	put_if(out, fields & SAMPLE_TIME, at->time);
	put_if(out, fields & SAMPLE_ADDR, sample->addr);
	put_if(out, fields & SAMPLE_ID, at->id);
	put_if(out, fields & SAMPLE_STREAM_ID, at->stream_id);
	put_pair_if(out, fields & SAMPLE_CPU, at->cpu, 0);
	put_if(out, fields & SAMPLE_PERIOD, sample->period);
	if (fields & SAMPLE_READ)
		put_read(out, attr->read_format, &sample->read);
	put_arrays(out, attr, sample);
	put_if(out, fields & (SAMPLE_WEIGHT | SAMPLE_WEIGHT_STRUCT), sample->weight);
	put_if(out, fields & SAMPLE_DATA_SRC, sample->data_src);
	put_if(out, fields & SAMPLE_TRANSACTION, sample->transaction);
	put_if(out, fields & SAMPLE_REGS_INTR, 0);
	put_if(out, fields & SAMPLE_PHYS_ADDR, sample->phys_addr);
	put_if(out, fields & SAMPLE_CGROUP, sample->cgroup);
	put_if(out, fields & SAMPLE_DATA_PAGE_SIZE, sample->data_page_size);
	put_if(out, fields & SAMPLE_CODE_PAGE_SIZE, sample->code_page_size);
	put_if(out, fields & SAMPLE_AUX, 0);
	if (!perf_end_record(out, start))
		errx(1, "a sample is too long for a record");
}

void builder_mmap(struct builder *b, struct perf_origin at, uint16_t misc, struct perf_mmap map)
{
	const struct perf_trailer trailer = trailer_of(b, at);

	map.pid = at.pid;
	map.tid = at.tid;
	perf_put_mmap(builder_records(b), misc, &map, &trailer);
}

void builder_comm(struct builder *b, struct perf_origin at, uint16_t misc, const char *name)
{
	const struct perf_trailer trailer = trailer_of(b, at);

	perf_put_comm(builder_records(b), misc, &(struct perf_comm){ at.pid, at.tid, name },
		      &trailer);
}

void builder_task(struct builder *b, struct perf_origin at, enum record_type type, uint16_t misc,
		  int32_t ppid, int32_t ptid)
{
	const struct perf_trailer trailer = trailer_of(b, at);
	const struct perf_task task = {
		.pid = at.pid, .tid = at.tid, .ppid = ppid, .ptid = ptid, .time = at.time
	};

	perf_put_task(builder_records(b), type, misc, &task, &trailer);
}

void builder_record(struct builder *b, struct perf_origin at, uint32_t type, uint16_t misc,
		    const void *body, size_t size)
{
	struct text *out = builder_records(b);
	const size_t start = perf_begin_record(out, type, misc);

	put_items(out, body, size, 1);
	if (type < RECORD_FIRST_USER_TYPE && type != RECORD_SAMPLE)
		end_kernel_record(b, start, at);
	else
		perf_end_record(out, start);
}

void builder_throttle(struct builder *b, struct perf_origin at, enum record_type type)
{
	const uint64_t body[] = { at.time, at.id, at.stream_id };

	builder_record(b, at, type, 0, body, sizeof(body));
}

void builder_lost(struct builder *b, struct perf_origin at, uint64_t count)
{
	const uint64_t body[] = { at.id, count };

	builder_record(b, at, RECORD_LOST, 0, body, sizeof(body));
}

void builder_lost_samples(struct builder *b, struct perf_origin at, uint16_t misc, uint64_t count)
{
	builder_record(b, at, RECORD_LOST_SAMPLES, misc, &count, sizeof(count));
}

void builder_read(struct builder *b, struct perf_origin at, const struct built_read *read)
{
	struct text *out = builder_records(b);
	const size_t start = perf_begin_record(out, RECORD_READ, 0);

	put_pair_if(out, true, at.pid, at.tid);
	put_read(out, builder_attr_of(b, at.id)->read_format, read);
	end_kernel_record(b, start, at);
}

void builder_switch(struct builder *b, struct perf_origin at, uint16_t misc,
		    struct perf_switch other)
{
	const int32_t body[] = { other.other_pid, other.other_tid };

	builder_record(b, at, other.has_other ? RECORD_SWITCH_CPU_WIDE : RECORD_SWITCH, misc, body,
		       other.has_other ? sizeof(body) : 0);
}

void builder_deferred(struct builder *b, struct perf_origin at, uint64_t cookie,
		      const uint64_t *chain, size_t count)
{
	struct text *out = builder_records(b);
	const size_t start = perf_begin_record(out, RECORD_CALLCHAIN_DEFERRED, MODE_USER);

	perf_put_u64(out, cookie);
	perf_put_u64(out, count);
	put_items(out, chain, count, WORD);
	end_kernel_record(b, start, at);
}

void builder_ksymbol(struct builder *b, struct perf_origin at, struct perf_ksymbol symbol)
{
	struct text *out = builder_records(b);
	const size_t start = perf_begin_record(out, RECORD_KSYMBOL, 0);

	perf_put_u64(out, symbol.start);
	perf_put_u32(out, symbol.size);
	perf_put_u16(out, symbol.kind);
	perf_put_u16(out, symbol.is_removed);
	perf_put_padded(out, symbol.name);
	end_kernel_record(b, start, at);
}

void builder_cgroup(struct builder *b, struct perf_origin at, struct perf_cgroup cgroup)
{
	struct text *out = builder_records(b);
	const size_t start = perf_begin_record(out, RECORD_CGROUP, 0);

	perf_put_u64(out, cgroup.id);
	perf_put_padded(out, cgroup.path);
	end_kernel_record(b, start, at);
}

void builder_round(struct builder *b)
{
	perf_put_marker(builder_records(b), RECORD_FINISHED_ROUND);
}
