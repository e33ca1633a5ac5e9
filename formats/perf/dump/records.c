/* The line for one record. */
#include "formats/perf/dump/dump.h"

#include "formats/perf/dump/fields.h"
#include "formats/perf/names.h"
#include "formats/perf/read/user_records.h"

#include <inttypes.h>

enum form {
	FORM_U16,
	FORM_U32,
	FORM_S32,
	FORM_U64,
	FORM_S64,
	FORM_HEX,
	FORM_COMM,     /* THREAD_NAME_SIZE bytes */
	FORM_STRING,   /* the rest */
	FORM_BUILD_ID, /* its whole field */
	FORM_TAG,      /* 8 bytes, in hex */
	FORM_LIST,     /* a 64-bit count of the fields that follow */
};

struct field {
	const char *key;
	enum form form;
};

#define FIELDS(...) ((const struct field[]){ __VA_ARGS__, { NULL, 0 } })

/* Records that are a plain row of fields. */
static const struct field *const rows[] = {
	[RECORD_LOST] = FIELDS({ "id", FORM_U64 }, { "lost", FORM_U64 }),
	[RECORD_COMM] = FIELDS({ "pid", FORM_S32 }, { "tid", FORM_S32 }, { "comm", FORM_STRING }),
	[RECORD_AUX] = FIELDS({ "offset", FORM_U64 }, { "size", FORM_U64 }, { "flags", FORM_HEX }),
	[RECORD_ITRACE_START] = FIELDS({ "pid", FORM_S32 }, { "tid", FORM_S32 }),
	[RECORD_LOST_SAMPLES] = FIELDS({ "lost", FORM_U64 }),
	[RECORD_SWITCH] = FIELDS({ NULL, 0 }),
	[RECORD_SWITCH_CPU_WIDE] = FIELDS({ "other_pid", FORM_S32 }, { "other_tid", FORM_S32 }),
	[RECORD_NAMESPACES] =
		FIELDS({ "pid", FORM_S32 }, { "tid", FORM_S32 }, { "namespaces", FORM_LIST },
		       { "device", FORM_U64 }, { "inode", FORM_U64 }),
	[RECORD_KSYMBOL] = FIELDS({ "start", FORM_HEX }, { "size", FORM_U32 }, { "kind", FORM_U16 },
				  { "flags", FORM_U16 }, { "name", FORM_STRING }),
	[RECORD_BPF_EVENT] = FIELDS({ "kind", FORM_U16 }, { "flags", FORM_U16 }, { "id", FORM_U32 },
				    { "tag", FORM_TAG }),
	[RECORD_CGROUP] = FIELDS({ "id", FORM_U64 }, { "path", FORM_STRING }),
	[RECORD_AUX_OUTPUT_HW_ID] = FIELDS({ "hw_id", FORM_U64 }),
	[RECORD_ATTR] = FIELDS({ "type", FORM_U32 }, { "size", FORM_U32 }, { "config", FORM_HEX }),
	[RECORD_EVENT_TYPE] = FIELDS({ "config", FORM_HEX }, { "name", FORM_STRING }),
	[RECORD_TRACING_DATA] = FIELDS({ "size", FORM_U32 }),
	[RECORD_BUILD_ID] =
		FIELDS({ "pid", FORM_S32 }, { "id_field", FORM_BUILD_ID }, { "path", FORM_STRING }),
	[RECORD_ID_INDEX] = FIELDS({ "ids", FORM_LIST }, { "id", FORM_U64 }, { "ring", FORM_U64 },
				   { "cpu", FORM_S64 }, { "tid", FORM_S64 }),
	[RECORD_AUXTRACE] =
		FIELDS({ "size", FORM_U64 }, { "offset", FORM_U64 }, { "reference", FORM_HEX },
		       { "ring", FORM_U32 }, { "tid", FORM_S32 }, { "cpu", FORM_S32 }),
	[RECORD_AUXTRACE_ERROR] =
		FIELDS({ "kind", FORM_U32 }, { "code", FORM_U32 }, { "cpu", FORM_S32 },
		       { "pid", FORM_S32 }, { "tid", FORM_S32 }, { "format", FORM_U32 },
		       { "ip", FORM_HEX }),
	[RECORD_THREAD_MAP] =
		FIELDS({ "threads", FORM_LIST }, { "tid", FORM_S64 }, { "comm", FORM_COMM }),
	[RECORD_STAT_CONFIG] =
		FIELDS({ "terms", FORM_LIST }, { "tag", FORM_U64 }, { "value", FORM_U64 }),
	[RECORD_STAT] =
		FIELDS({ "id", FORM_U64 }, { "cpu", FORM_S32 }, { "thread", FORM_U32 },
		       { "value", FORM_U64 }, { "enabled", FORM_U64 }, { "running", FORM_U64 }),
	[RECORD_STAT_ROUND] = FIELDS({ "final", FORM_U64 }, { "elapsed", FORM_U64 }),
};

static void dump_value(struct text *out, struct cursor *c, const struct field *field)
{
	const char *key = field->key;
	const size_t size = field->form == FORM_TAG ? WORD_SIZE : BUILD_ID_FIELD_SIZE;
	const uint8_t *bytes;

	switch (field->form) {
	case FORM_U16:
		dump_unsigned(out, key, cursor_u16(c));
		break;
	case FORM_U32:
		dump_unsigned(out, key, cursor_u32(c));
		break;
	case FORM_S32:
		dump_signed(out, key, (int32_t)cursor_u32(c));
		break;
	case FORM_U64:
		dump_unsigned(out, key, cursor_u64(c));
		break;
	case FORM_S64:
		dump_signed(out, key, (int64_t)cursor_u64(c));
		break;
	case FORM_HEX:
		dump_hex(out, key, cursor_u64(c));
		break;
	case FORM_COMM:
		dump_chars(out, key, (const char *)cursor_bytes(c, THREAD_NAME_SIZE),
			   THREAD_NAME_SIZE);
		break;
	case FORM_STRING:
		dump_string(out, key, cursor_c_string(c));
		break;
	default:
		bytes = cursor_bytes(c, size);
		dump_bytes(out, key, bytes, bytes ? size : 0);
	}
}

/* Each item is its fields, as "key=value" without their leading space and joined by "/". */
static void dump_list(struct text *out, struct cursor *c, const struct field *list)
{
	text_printf(out, " %s=[", list->key);
	for (uint64_t left = cursor_u64(c); left && !c->overrun; left--) {
		dump_separator(out);
		for (const struct field *field = list + 1; field->key; field++) {
			AUTO(text_free) struct text item = { 0 };

			dump_value(&item, c, field);
			if (item.length)
				text_printf(out, "%s%s:%s", field == list + 1 ? "" : "/",
					    field->key, strchr(item.chars, '=') + 1);
		}
	}
	text_add_char(out, ']');
}

static void dump_row(struct text *out, struct cursor *c, const struct field *field)
{
	for (; field->key && field->form != FORM_LIST; field++)
		dump_value(out, c, field);
	if (field->key)
		dump_list(out, c, field);
}

static bool dump_mmap(struct text *out, const struct perf_info *info,
		      const struct perf_record *record)
{
	struct perf_mmap map;

	if (!perf_parse_mmap(info, record, &map))
		return false;
	dump_signed(out, "pid", map.pid);
	dump_signed(out, "tid", map.tid);
	dump_hex(out, "start", map.start);
	dump_hex(out, "size", map.size);
	dump_hex(out, "pgoff", map.pgoff);
	if (map.has_prot) {
		dump_hex(out, "prot", map.prot);
		dump_hex(out, "flags", map.flags);
		if (record->misc & MISC_MMAP_BUILD_ID && !map.inode)
			dump_bytes(out, "build_id", map.build_id.bytes, map.build_id.size);
		else
			text_printf(out,
				    " device=%" PRIu32 ":%" PRIu32 " inode=%" PRIu64
				    " generation=%" PRIu64,
				    map.major, map.minor, map.inode, map.inode_generation);
	}
	dump_string(out, "path", map.path);
	return true;
}

static bool dump_read_record(struct text *out, const struct perf_info *info,
			     const struct perf_record *record)
{
	struct perf_read_record read;

	if (!perf_parse_read(info, record, &read))
		return false;
	dump_signed(out, "pid", read.pid);
	dump_signed(out, "tid", read.tid);
	dump_read(out, &read.read);
	return true;
}

static void dump_task(struct text *out, struct cursor *c)
{
	dump_row(out, c,
		 FIELDS({ "pid", FORM_S32 }, { "ppid", FORM_S32 }, { "tid", FORM_S32 },
			{ "ptid", FORM_S32 }));
	if (c->left)
		dump_unsigned(out, "time", cursor_u64(c));
}

static void dump_text_poke(struct text *out, struct cursor *c)
{
	dump_hex(out, "addr", cursor_u64(c));

	const uint16_t old_size = cursor_u16(c);
	const uint16_t new_size = cursor_u16(c);
	const uint8_t *bytes = cursor_bytes(c, (uint64_t)old_size + new_size);

	if (!bytes)
		return;
	dump_bytes(out, "old", bytes, old_size);
	dump_bytes(out, "new", bytes + old_size, new_size);
}

static void dump_counted_words(struct text *out, struct cursor *c, const char *key, uint64_t count)
{
	const struct perf_words words = cursor_words(c, count);

	dump_words(out, key, &words);
}

static void dump_cpu(void *out, int32_t cpu)
{
	dump_separator(out);
	text_printf(out, "%" PRId32, cpu);
}

static void dump_cpu_map(struct text *out, struct cursor *c)
{
	text_add(out, " cpus=[");
	cpu_map_walk(c, dump_cpu, out);
	text_add_char(out, ']');
}

static void dump_audit(struct text *out, struct cursor *c, enum audit_update kind)
{
	static const char *const names[][sizeof(struct perf_run) / WORD_SIZE + 1] = {
		{ "start", "end", "target", "interrupted", "pid", "exit_status", "signal",
		  "user_ns", "system_ns", "target_user_ns", "target_system_ns" },
		{ "time", "change", "cpu", "event_id" },
		{ "total", "enabled", "running" },
	};

	for (const char *const *name = names[kind - UPDATE_RUN]; *name; name++)
		dump_signed(out, *name, (int64_t)cursor_u64(c));
}

static void dump_event_update(struct text *out, struct cursor *c)
{
	const uint64_t kind = cursor_u64(c);

	dump_unsigned(out, "id", cursor_u64(c));
	if (kind == UPDATE_UNIT || kind == UPDATE_NAME)
		dump_string(out, kind == UPDATE_UNIT ? "unit" : "name", cursor_c_string(c));
	else if (kind == UPDATE_SCALE)
		text_printf(out, " scale=%g", cursor_double(c));
	else if (kind == UPDATE_CPUS)
		dump_cpu_map(out, c);
	else if (kind >= UPDATE_RUN && kind <= UPDATE_TOTAL)
		dump_audit(out, c, kind);
	else
		dump_unsigned(out, "kind", kind);
}

static void dump_feature(struct text *out, struct cursor *c)
{
	const uint64_t feature = cursor_u64(c);

	text_add(out, " feature=");
	if (ends_feature_list(feature, c->left))
		text_add(out, "END");
	else
		perf_add_feature_name(out, feature);
	dump_unsigned(out, "size", c->left);
}

static void dump_time_conv(struct text *out, const struct perf_time_conv *conv)
{
	dump_unsigned(out, "shift", conv->shift);
	dump_unsigned(out, "mult", conv->mult);
	dump_unsigned(out, "zero", conv->zero);
	dump_unsigned(out, "cycles", conv->cycles);
	dump_hex(out, "mask", conv->mask);
	dump_unsigned(out, "has_zero", conv->has_zero);
	dump_unsigned(out, "is_short", conv->is_short);
}

static bool dump_fields(struct text *out, const struct perf_info *info,
			const struct perf_record *record)
{
	struct cursor c = record_cursor(info, record);

	switch (record->type) {
	case RECORD_SAMPLE:
		return dump_sample(out, info, record);
	case RECORD_MMAP:
	case RECORD_MMAP2:
		return dump_mmap(out, info, record);
	case RECORD_READ:
		return dump_read_record(out, info, record);
	case RECORD_FORK:
	case RECORD_EXIT:
		dump_task(out, &c);
		break;
	case RECORD_THROTTLE:
	case RECORD_UNTHROTTLE:
		dump_row(out, &c,
			 FIELDS({ "time", FORM_U64 }, { "id", FORM_U64 },
				{ "stream_id", FORM_U64 }));
		break;
	case RECORD_TEXT_POKE:
		dump_text_poke(out, &c);
		break;
	case RECORD_CALLCHAIN_DEFERRED:
		dump_hex(out, "cookie", cursor_u64(&c));
		dump_counted_words(out, &c, "callchain", cursor_u64(&c));
		break;
	case RECORD_AUXTRACE_INFO:
		dump_unsigned(out, "kind", cursor_u32(&c));
		cursor_u32(&c); /* padding */
		dump_counted_words(out, &c, "words", c.left / WORD_SIZE);
		break;
	case RECORD_CPU_MAP:
		dump_cpu_map(out, &c);
		break;
	case RECORD_EVENT_UPDATE:
		dump_event_update(out, &c);
		break;
	case RECORD_TIME_CONV:
		dump_time_conv(out, &info->time_conv);
		break;
	case RECORD_FEATURE:
		dump_feature(out, &c);
		break;
	default:
		if (record->type < COUNT_OF(rows) && rows[record->type])
			dump_row(out, &c, rows[record->type]);
		else if (!perf_record_is_known(record->type))
			dump_bytes(out, "bytes", record->body, record->size);
		else if (record->size)
			dump_unsigned(out, "size", record->size);
	}
	return !c.overrun;
}

bool dump_record(struct text *out, const struct perf_info *info, const struct perf_record *record)
{
	struct perf_origin trailer;

	text_printf(out, "%" PRIu64 " ", record->offset);
	perf_add_record_name(out, record->type);
	/* Recorders leave the misc of their other records unset. */
	if (record->type < RECORD_FIRST_USER_TYPE || record->type == RECORD_BUILD_ID)
		dump_hex(out, "misc", record->misc);
	if (record->event != PERF_NO_INDEX)
		dump_unsigned(out, "event", record->event);

	const size_t fields_at = out->length;
	const bool is_sound = dump_fields(out, info, record);

	if (!is_sound) {
		out->length = fields_at;
		dump_bytes(out, "undecoded", record->body, record->size);
	} else if (perf_record_is_known(record->type) &&
		   perf_parse_trailer(info, record, &trailer)) {
		dump_origin(out, "trailer.", &trailer);
	}
	text_add_char(out, '\n');
	return is_sound;
}
