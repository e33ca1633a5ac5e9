#include "formats/text/trace.h"

#include "formats/text/words.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>

enum {
	MINOR_BITS = 20,
	LONGEST_BY_PATTERN = 256, /* matching backtracks */
};

#define NAME_LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_" DIGITS

/*
 * The forms that are no list of NAME=VALUE. A field is {Kname}, where K is d for a number, x for
 * one in bare hex, w for a word and s for any text. The scheduler's are those of libtraceevent's
 * plugins.
 */
static const struct {
	const char *event, *pattern;
} forms[] = {
	{ "raw_syscalls:sys_enter",
	  "NR {did} ({xargs}, {xargs}, {xargs}, {xargs}, {xargs}, {xargs})" },
	{ "raw_syscalls:sys_exit", "NR {did} = {dret}" },
	{ "syscalls:sys_exit_", "{dret}" },
	{ "sched:sched_switch", "{sprev_comm}:{dprev_pid} [{dprev_prio}] {wprev_state} ==> "
				"{snext_comm}:{dnext_pid} [{dnext_prio}]" },
	{ "sched:sched_wak", "{scomm}:{dpid} [{dprio}]{s}CPU:{dtarget_cpu}" },
	{ "lock:contention_begin", "{dlock_addr} (flags={sflags})" },
	{ "lock:contention_end", "{dlock_addr} (ret={dret})" },
	{ "block:block_rq_issue",
	  "{wdev} {wrwbs} {dbytes} ({scmd}) {dsector} + {dnr_sector} {s}[{scomm}]" },
	{ "block:block_rq_complete",
	  "{wdev} {wrwbs} ({scmd}) {dsector} + {dnr_sector} {s}[{derror}]" },
};

static bool is_named(const struct trace_field *field, const char *name, size_t length)
{
	return field->name_length == length && strncmp(field->name, name, length) == 0;
}

#define IS_NAMED(field, name) is_named(field, name, strlen(name))

/* The length of the number at the start of the text; 0 if there is none. */
static size_t read_number(const char *text, int base, int64_t *number)
{
	char *end;

	if (is_blank(*text) || *text == '+')
		return 0;
	errno = 0;
	*number = (int64_t)strtoull(text, &end, starts_with(text, "0x") ? 16 : base);
	return errno ? 0 : (size_t)(end - text);
}

static bool match(const char *pattern, const char *text, struct trace_fields *fields)
{
	for (; *pattern != '{'; pattern++, text++)
		if (*pattern != *text || !*text)
			return *pattern == *text;
	const char kind = pattern[1], *after = strchr(pattern, '}') + 1;
	const size_t count = fields->count;
	struct trace_field field = { pattern + 2, text, (size_t)(after - pattern) - strlen("{K}"),
				     .is_number = kind == 'd' || kind == 'x' };

	if (kind != 's') {
		field.length = field.is_number
				       ? read_number(text, kind == 'x' ? 16 : 10, &field.number)
				       : strcspn(text, " ");
		if (!field.length)
			return false;
	}
	do {
		fields->items[count] = field;
		fields->count = count + (field.name_length > 0);
		if (match(after, text + field.length, fields))
			return true;
	} while (kind == 's' && text[field.length++]);
	fields->count = count;
	return false;
}

/* The length of "name=" or "name: " at the start of the text, or 0. */
static size_t key_length(const char *text, const char *mark)
{
	const size_t length = strspn(text, NAME_LETTERS);

	return length && starts_with(text + length, mark) ? length + strlen(mark) : 0;
}

static bool is_text_field(const struct trace_field *field)
{
	return memmem(field->name, field->name_length, "comm", strlen("comm")) != NULL;
}

/* A value may hold blanks, so it lasts until the next key. */
static void read_list(const char *text, const char *mark, struct trace_fields *fields)
{
	for (size_t key; (key = key_length(text, mark)) && fields->count < TRACE_MOST_FIELDS;) {
		struct trace_field *field = &fields->items[fields->count++];
		const char *next = text + key;

		while (*next && !(next[-1] == ' ' && key_length(next, mark)))
			next++;
		*field = (struct trace_field){ text, text + key, key - strlen(mark),
					       .length = (size_t)(next - text) - key };
		while (*next && field->length && strchr(" ,=>", field->text[field->length - 1]))
			field->length--;
		const size_t digits = read_number(field->text, 10, &field->number);

		/* A unit may follow, as in "runtime=1200 [ns]". */
		field->is_number =
			digits && !is_text_field(field) &&
			(digits == field->length || starts_with(field->text + digits, " ["));
		text = next;
	}
}

/* Words that stand for bits, lowest first, as "S" and "SPIN|MUTEX" do. */
static int64_t bits_of(const struct trace_field *field, const char *const *words)
{
	const char *end = field->text + field->length;
	int64_t bits = 0;

	for (const char *at = field->text; at < end; at++) {
		const size_t length = MIN(strcspn(at, "|"), (size_t)(end - at));

		for (unsigned bit = 0; words[bit]; bit++)
			if (strlen(words[bit]) == length && strncmp(words[bit], at, length) == 0)
				bits |= 1 << bit;
		at += length;
	}
	return bits;
}

/* Gives the kernel's number where perf printed a word, so that both inputs give the same rows. */
static void restore_number(const char *event, struct trace_field *field)
{
	static const char *const states[] = { "S", "D", "T", "t", "X", "Z", "P", "I", "R+", NULL };
	static const char *const locks[] = {
		"SPIN", "READ", "WRITE", "RT", "PERCPU", "MUTEX", NULL
	};
	char *end;

	if (IS_NAMED(field, "prev_state")) {
		field->number = bits_of(field, states);
		field->is_number = field->number || *field->text == 'R';
	} else if (IS_NAMED(field, "flags") && starts_with(event, "lock:contention")) {
		field->number = bits_of(field, locks);
		field->is_number = true;
	} else if (IS_NAMED(field, "dev") && starts_with(event, "block:")) {
		const uint32_t major = (uint32_t)strtoul(field->text, &end, 10);

		field->is_number = *end == ',';
		if (field->is_number)
			field->number = major << MINOR_BITS | (uint32_t)strtoul(end + 1, NULL, 10);
	}
}

void trace_parse(const char *event, const char *text, struct trace_fields *fields)
{
	const size_t length = strlen(text);

	fields->count = 0;
	for (size_t i = 0; i < COUNT_OF(forms) && !fields->count; i++)
		if (length <= LONGEST_BY_PATTERN && starts_with(event, forms[i].event))
			match(forms[i].pattern, text, fields);
	if (!fields->count)
		read_list(text, starts_with(event, "syscalls:") ? ": " : "=", fields);
	if (!fields->count && length)
		fields->items[fields->count++] =
			(struct trace_field){ "text", text, strlen("text"), .length = length };
	for (size_t i = 0; i < fields->count; i++)
		if (!fields->items[i].is_number)
			restore_number(event, &fields->items[i]);
}

bool trace_number(const struct trace_fields *fields, const char *name, uint32_t index,
		  int64_t *value)
{
	for (const struct trace_field *f = fields->items; f < fields->items + fields->count; f++) {
		uint64_t bytes = 0;

		if (!IS_NAMED(f, name) || index--)
			continue;
		for (size_t i = MIN(f->length, sizeof(bytes)); i--;)
			bytes = bytes << 8 | (uint8_t)f->text[i];
		*value = f->is_number ? f->number : (int64_t)bytes;
		return true;
	}
	return false;
}

void trace_add_json(const struct trace_fields *fields, struct text *json)
{
	bool continues = false;

	text_add_char(json, '{');
	for (size_t i = 0; i < fields->count; i++) {
		const struct trace_field *field = &fields->items[i];
		const bool is_continued = i + 1 < fields->count &&
					  is_named(field + 1, field->name, field->name_length);

		if (i)
			text_add_char(json, ',');
		if (!continues) {
			text_add_escaped_json(json, field->name, field->name_length);
			text_add(json, is_continued ? ":[" : ":");
		}
		if (field->is_number)
			text_printf(json, "%" PRId64, field->number);
		else
			text_add_escaped_json(json, field->text, field->length);
		if (continues && !is_continued)
			text_add_char(json, ']');
		continues = is_continued;
	}
	text_add_char(json, '}');
}
