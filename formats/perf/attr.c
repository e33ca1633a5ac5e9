/* struct perf_event_attr: from a recording's bytes, and to JSON. */
#include "formats/perf/layout.h"
#include "formats/perf/names.h"

#include <inttypes.h>

#define NAMED_FIELD(name, member)                                                                  \
	{                                                                                          \
		name, offsetof(struct perf_attr, member), sizeof(((struct perf_attr *)0)->member)  \
	}
#define FIELD(member) NAMED_FIELD(#member, member)

/* The plain numbers: all but the flags and the SIMD bytes. */
static const struct attr_field {
	const char *name;
	uint8_t offset, size;
} fields[] = {
	FIELD(type),
	FIELD(size),
	FIELD(config),
	FIELD(sample_period),
	FIELD(sample_type),
	FIELD(read_format),
	NAMED_FIELD("wakeup_events", wakeup),
	FIELD(bp_type),
	FIELD(config1),
	FIELD(config2),
	FIELD(branch_sample_type),
	FIELD(sample_regs_user),
	FIELD(sample_stack_user),
	FIELD(clockid),
	FIELD(sample_regs_intr),
	FIELD(aux_watermark),
	FIELD(sample_max_stack),
	FIELD(aux_sample_size),
	FIELD(aux_action),
	FIELD(sig_data),
	FIELD(config3),
	FIELD(config4),
};

/* By bit. precise_ip takes two. */
static const char *const flag_names[] = {
	"disabled",
	"inherit",
	"pinned",
	"exclusive",
	"exclude_user",
	"exclude_kernel",
	"exclude_hv",
	"exclude_idle",
	"mmap",
	"comm",
	"freq",
	"inherit_stat",
	"enable_on_exec",
	"task",
	"watermark",
	"precise_ip",
	NULL,
	"mmap_data",
	"sample_id_all",
	"exclude_host",
	"exclude_guest",
	"exclude_callchain_kernel",
	"exclude_callchain_user",
	"mmap2",
	"comm_exec",
	"use_clockid",
	"context_switch",
	"write_backward",
	"namespaces",
	"ksymbol",
	"bpf_event",
	"aux_output",
	"cgroup",
	"text_poke",
	"build_id",
	"inherit_thread",
	"remove_on_exec",
	"sigtrap",
	"defer_callchain",
	"defer_output",
};

static void reverse_bytes(uint8_t *bytes, size_t size)
{
	for (size_t i = 0; i < size / 2; i++) {
		const uint8_t kept = bytes[i];

		bytes[i] = bytes[size - 1 - i];
		bytes[size - 1 - i] = kept;
	}
}

/* A big-endian compiler fills the word from its top, but keeps each field's own bits in order. */
static uint64_t mirror_flags(uint64_t word)
{
	const uint64_t precise = word >> (64 - ATTR_PRECISE_SHIFT - 2) << ATTR_PRECISE_SHIFT;
	uint64_t flags = 0;

	for (unsigned bit = 0; bit < 64; bit++)
		flags |= (word >> (63 - bit) & 1) << bit;
	return (flags & ~ATTR_PRECISE_MASK) | (precise & ATTR_PRECISE_MASK);
}

bool perf_attr_decode(const uint8_t *bytes, size_t size, bool swap, struct perf_attr *out)
{
	memset(out, 0, sizeof(*out));
	memcpy(out, bytes, MIN(size, sizeof(*out)));
	for (size_t i = 0; swap && i < COUNT_OF(fields); i++)
		reverse_bytes((uint8_t *)out + fields[i].offset, fields[i].size);
	out->flags = load_u64(&out->flags, swap);
	if (is_big_endian(swap))
		out->flags = mirror_flags(out->flags);
	if (!out->size)
		out->size = (uint32_t)size;
	for (size_t i = sizeof(*out); i < size; i++)
		if (bytes[i])
			return false;
	return true;
}

static void add_field(struct text *text, const struct perf_attr *attr,
		      const struct attr_field *field)
{
	const uint8_t *at = (const uint8_t *)attr + field->offset;
	const char *name = field->name;

	if (at == (const void *)&attr->sample_period && attr->flags & ATTR_FREQ)
		name = "sample_freq";
	if (at == (const void *)&attr->wakeup && attr->flags & ATTR_WATERMARK)
		name = "wakeup_watermark";
	text_printf(text, "\"%s\":", name);
	if (at == (const void *)&attr->clockid)
		text_printf(text, "%" PRId32, attr->clockid);
	else if (field->size == sizeof(uint16_t))
		text_printf(text, "%" PRIu16, load_u16(at, false));
	else if (field->size == sizeof(uint32_t))
		text_printf(text, "%" PRIu32, load_u32(at, false));
	else
		text_printf(text, "%" PRIu64, load_u64(at, false));
}

void perf_add_attr_json(struct text *text, const struct perf_attr *attr)
{
	static const uint8_t no_simd[sizeof(attr->simd)];

	for (size_t i = 0; i < COUNT_OF(fields); i++) {
		text_add_char(text, i ? ',' : '{');
		add_field(text, attr, &fields[i]);
	}
	for (unsigned bit = 0; bit < COUNT_OF(flag_names); bit++) {
		const uint64_t mask = bit == ATTR_PRECISE_SHIFT ? ATTR_PRECISE_MASK : BIT(bit);

		if (flag_names[bit])
			text_printf(text, ",\"%s\":%" PRIu64, flag_names[bit],
				    (attr->flags & mask) >> bit);
	}
	if (attr->flags >> COUNT_OF(flag_names))
		text_printf(text, ",\"unknown_flags\":%" PRIu64,
			    attr->flags >> COUNT_OF(flag_names) << COUNT_OF(flag_names));
	if (memcmp(attr->simd, no_simd, sizeof(no_simd)) != 0) {
		text_add(text, ",\"sample_simd\":\"");
		for (size_t i = 0; i < sizeof(attr->simd); i++)
			text_printf(text, "%02x", attr->simd[i]);
		text_add_char(text, '"');
	}
	text_add_char(text, '}');
}
