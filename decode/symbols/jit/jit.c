/* Finds a process's jitdump or map, and puts its times on the recording's clock. */
#include "decode/symbols/jit/jit.h"

#include "base/file.h"
#include "base/unpack.h"
#include "decode/symbols/demangle.h"
#include "decode/symbols/jit/jit_parse.h"
#include "decode/symbols/search/origin.h"

#include <inttypes.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <time.h>

#define MAX_FILE_SIZE MIB(8192)
#define WORD_BITS 64

static const struct diag_kind damaged_file = { "jit_file_damaged", SEVERITY_WARNING };
static const struct diag_kind other_clock = { "jit_clock_mismatch", SEVERITY_WARNING };
static const struct diag_kind other_host = { "jit_map_other_host", SEVERITY_WARNING };
static const struct diag_kind old_map = { "jit_map_old", SEVERITY_INFO };
static const struct diag_kind reused_address = { "jit_map_reused", SEVERITY_INFO };

enum jit_format {
	FORMAT_JITDUMP,
	FORMAT_MAP,
};

struct jit {
	struct jit_code code;
	bool is_timed, is_map, has_lines;
	struct diags *diags;
	struct object_report report;
};

struct outcome {
	struct jit_damage damage;
	bool counts_cycles;
	time_t written_at;
};

struct search {
	struct jit *jit;
	const struct perf_info *info;
	const char *symfs;
	struct diags *diags;
	int32_t pid;
	bool is_other_host, may_be_running;
	int64_t began_at_ns; /* the recording, in Unix time; 0 if unknown */
};

/* Takes over both texts. */
static void explain(struct jit *jit, char *reason, char *advice)
{
	jit->report.reason = arena_strdup(&jit->code.arena, reason);
	jit->report.advice = arena_strdup(&jit->code.arena, advice);
	free(reason);
	free(advice);
}

static uint64_t time_of_cycles(const struct perf_time_conv *conv, uint64_t cycles)
{
	if (conv->is_short)
		cycles = conv->cycles + ((cycles - conv->cycles) & conv->mask);
	return conv->zero + (cycles >> conv->shift) * conv->mult +
	       ((cycles & (BIT(conv->shift) - 1)) * conv->mult >> conv->shift);
}

static bool can_compare_clocks(const struct perf_info *info, bool counts_cycles)
{
	const struct perf_time_conv *conv = &info->time_conv;

	vec_each(event, &info->events) {
		const struct perf_attr *attr = &event->attr;
		const bool has_own_clock = attr->flags & ATTR_USE_CLOCKID;
		const bool is_monotonic = has_own_clock && attr->clockid == CLOCK_MONOTONIC;

		if (!(attr->sample_type & SAMPLE_TIME) ||
		    (counts_cycles ? has_own_clock : !is_monotonic))
			return false;
	}
	return !counts_cycles || (conv->is_known && conv->has_zero && conv->shift < WORD_BITS);
}

/* Without times, what moved away keeps its name at the old place too. */
static void drop_vacated_places(struct jit_code *code)
{
	size_t kept = 0;

	vec_each(piece, &code->pieces)
		if (piece->name)
			code->pieces.items[kept++] = *piece;
	code->pieces.count = kept;
}

static void align_clocks(const struct search *search, const char *path, bool counts_cycles)
{
	struct jit *jit = search->jit;

	jit->is_timed = can_compare_clocks(search->info, counts_cycles);
	if (!jit->is_timed) {
		drop_vacated_places(&jit->code);
		explain(jit,
			xasprintf("the times in %s cannot be compared with the samples', so an "
				  "address that was reused is named after its last code",
				  path),
			xstrdup(counts_cycles ? "record without -k, on a machine with a stable TSC"
					      : "record with -k mono"));
		diag_note(search->diags, &other_clock, DIAG_NO_OFFSET, "%s; %s", jit->report.reason,
			  jit->report.advice);
	} else if (counts_cycles) {
		vec_each(piece, &jit->code.pieces)
			piece->time = time_of_cycles(&search->info->time_conv, piece->time);
	}
}

static void note_damage(const struct search *search, const char *path, enum jit_format format,
			const struct jit_damage *damage)
{
	struct jit *jit = search->jit;

	explain(jit,
		xasprintf("%s, %s %" PRIu64 ": %s (%" PRIu64 " left out in all)", path,
			  format == FORMAT_MAP ? "line" : "offset", damage->first_at,
			  damage->first_cause, damage->count),
		xstrdup("use the file as the runtime wrote it, once the process has ended"));
	diag_note(search->diags, &damaged_file, DIAG_NO_OFFSET, "%s", jit->report.reason);
}

static void parse(const void *bytes, size_t size, enum jit_format format, struct jit_code *code,
		  struct outcome *outcome)
{
	struct text unpacked = { 0 };

	if (is_packed(bytes, size)) {
		if (!unpack(bytes, size, &unpacked))
			jit_damage_add(&outcome->damage, 0, "its compression is damaged");
		bytes = text_chars(&unpacked);
		size = unpacked.length;
	}
	if (format == FORMAT_MAP)
		jit_map_parse(bytes, size, code, &outcome->damage);
	else
		jit_dump_parse(bytes, size, code, &outcome->counts_cycles, &outcome->damage);
	text_free(&unpacked);
}

static struct outcome read_file(const char *path, enum jit_format format, struct jit_code *code)
{
	AUTO_CLOSE const int fd = file_open_regular(path);
	struct outcome outcome = { 0 };
	struct stat status;

	if (fd < 0 || fstat(fd, &status) != 0 || !status.st_size)
		return outcome;

	outcome.written_at = status.st_mtime;

	/* Mapped, because most of a jitdump is machine code, which is never touched. */
	const size_t size = (size_t)status.st_size;
	void *bytes =
		size > MAX_FILE_SIZE ? MAP_FAILED : mmap(NULL, size, PROT_READ, MAP_PRIVATE, fd, 0);

	if (bytes == MAP_FAILED) {
		jit_damage_add(&outcome.damage, 0, "the file is over 8 GiB or cannot be mapped");
	} else {
		parse(bytes, size, format, code, &outcome);
		munmap(bytes, size);
	}
	return outcome;
}

static void accept_map(const struct search *search, const char *path, time_t written_at)
{
	const double age_s = (double)search->began_at_ns / 1e9 - (double)written_at;

	search->jit->is_map = true;
	search->jit->diags = search->diags;
	if (search->began_at_ns && age_s > 2) /* its time is coarse, and was rounded down */
		diag_note(search->diags, &old_map, DIAG_NO_OFFSET,
			  "%s was last written %.0f s before the recording began", path, age_s);
}

/* Takes over the path. True if the file named any code. */
static bool try_file(const struct search *search, enum jit_format format, char *owned_path)
{
	AUTO_FREE char *path = owned_path;
	struct jit *jit = search->jit;
	const struct outcome outcome = read_file(path, format, &jit->code);

	if (jit->code.pieces.count)
		jit->report =
			(struct object_report){ .symbols = "jit",
						.source = arena_strdup(&jit->code.arena, path) };
	if (outcome.damage.count)
		note_damage(search, path, format, &outcome.damage);
	if (jit->code.pieces.count && format == FORMAT_JITDUMP)
		align_clocks(search, path, outcome.counts_cycles);
	else if (jit->code.pieces.count)
		accept_map(search, path, outcome.written_at);
	return jit->code.pieces.count;
}

/* At its recorded path under --symfs, or straight in that directory. */
static bool try_symfs(const struct search *search, enum jit_format format, const char *path)
{
	static const char *const suffixes[] = { "", ".gz", ".zst", ".xz" };
	const char *symfs = search->symfs, *name = basename(path);

	for (size_t i = 0; symfs && i < COUNT_OF(suffixes); i++)
		if (try_file(search, format, xasprintf("%s%s%s", symfs, path, suffixes[i])) ||
		    try_file(search, format, xasprintf("%s/%s%s", symfs, name, suffixes[i])))
			return true;
	return false;
}

static bool find_dump(const struct search *search, const char *path)
{
	return try_symfs(search, FORMAT_JITDUMP, path) ||
	       try_file(search, FORMAT_JITDUMP, xstrdup(path)) ||
	       (search->may_be_running &&
		try_file(search, FORMAT_JITDUMP, xasprintf("/proc/%d/root%s", search->pid, path)));
}

/* The pid that a live process knows itself by, or 0. */
static long innermost_pid(int32_t pid)
{
	AUTO_FREE char *path = xasprintf("/proc/%d/status", pid);
	AUTO_FREE char *line = NULL;
	FILE *status = fopen(path, "re");
	size_t capacity = 0;
	long found = 0;

	if (!status)
		return 0;
	while (!found && getline(&line, &capacity, status) > 0)
		if (strncmp(line, "NSpid:\t", strlen("NSpid:\t")) == 0)
			found = strtol(strrchr(line, '\t'), NULL, 10);
	fclose(status);
	return found;
}

static bool try_live_process(const struct search *search)
{
	const long own_pid = search->may_be_running ? innermost_pid(search->pid) : 0;

	return own_pid &&
	       try_file(search, FORMAT_MAP,
			xasprintf("/proc/%d/root/tmp/perf-%ld.map", search->pid, own_pid));
}

static void refuse_local_map(const struct search *search, const char *path)
{
	struct jit *jit = search->jit;

	jit->report.symbols = "mismatch";
	explain(jit, xasprintf("%s was not used: the recording is from another host", path),
		xstrdup("copy that host's map into a directory and pass it as --symfs"));
	diag_note(search->diags, &other_host, DIAG_NO_OFFSET, "%s; %s", jit->report.reason,
		  jit->report.advice);
}

static bool find_map(const struct search *search)
{
	AUTO_FREE char *path = xasprintf("/tmp/perf-%d.map", search->pid);
	struct stat status;

	if (try_symfs(search, FORMAT_MAP, path))
		return true;
	if (!search->is_other_host)
		return try_live_process(search) || try_file(search, FORMAT_MAP, xstrdup(path));
	/* Nothing but a pid ties a map to a recording, and pids mean nothing across hosts. */
	if (stat(path, &status) == 0)
		refuse_local_map(search, path);
	return false;
}

static void explain_absence(struct jit *jit, const struct object_spec *spec)
{
	if (spec->jitdump_path)
		explain(jit, xasprintf("%s is missing, unreadable or empty", spec->jitdump_path),
			xstrdup("copy it into a directory and pass that as --symfs"));
	else
		explain(jit,
			xasprintf("/tmp/perf-%d.map is missing, unreadable or empty", spec->pid),
			xasprintf("have the runtime write it (node --perf-basic-prof, python -X "
				  "perf, jcmd %d Compiler.perfmap while a JVM runs), or pass its "
				  "directory as --symfs",
				  spec->pid));
}

struct jit *jit_load(const struct object_spec *spec, const struct symbol_options *options,
		     const struct perf_info *info, struct diags *diags)
{
	struct jit *jit = xcalloc(1, sizeof(*jit));
	struct search search = { jit, info, options->symfs, diags, .pid = spec->pid };
	struct origin origin;

	origin_init(&origin, info, options->recording_ended_by_ns, &jit->code.arena);
	search.is_other_host = origin.host == LIKENESS_OTHER;
	search.may_be_running = !search.is_other_host && origin_may_be_this_boot(&origin);
	search.began_at_ns = origin_began_at_ns(&origin, info, options->recording_began_at_ns);
	jit->report.symbols = "missing";
	jit->has_lines = !options->skip_debug_info;

	const bool is_found =
		(spec->jitdump_path && find_dump(&search, spec->jitdump_path)) || find_map(&search);

	if (!is_found && !jit->report.reason)
		explain_absence(jit, spec);
	jit_code_index(&jit->code);
	return jit;
}

void jit_free(struct jit *jit)
{
	if (jit)
		jit_code_free(&jit->code);
	free(jit);
}

bool jit_changes_over_time(const struct jit *jit)
{
	return jit->is_timed;
}

uint32_t jit_code_version(const struct jit *jit, uint64_t address, uint64_t time)
{
	return jit->is_timed ? jit_code_find(&jit->code, address, time) : 0;
}

/* NULL if that version of the code has no name, or there is none. */
static const struct jit_piece *named_piece(const struct jit *jit, uint32_t version)
{
	const struct jit_piece *piece = version ? &jit->code.pieces.items[version - 1] : NULL;

	return piece && piece->name && *piece->name ? piece : NULL;
}

bool jit_lists_code(const struct jit *jit, uint64_t address, uint64_t time)
{
	return named_piece(jit,
			   jit_code_find(&jit->code, address, jit->is_timed ? time : JIT_LATEST));
}

static void explain_gap(struct jit *jit)
{
	if (!jit->report.reason)
		explain(jit,
			xasprintf("%s does not list all the code that ran", jit->report.source),
			xstrdup("have the runtime write it from its start, and convert once the "
				"process has ended"));
}

void jit_resolve(struct jit *jit, struct symbol_query *query)
{
	const uint32_t version = jit->is_timed
					 ? query->version
					 : jit_code_find(&jit->code, query->offset, JIT_LATEST);
	const struct jit_piece *piece = named_piece(jit, version);

	query->frame_count = 0;
	query->frames = NULL;
	if (!piece) {
		explain_gap(jit);
		return;
	}
	if (jit->is_map && jit_code_has_rivals(&jit->code, query->offset, piece->name))
		diag_note(jit->diags, &reused_address, DIAG_NO_OFFSET,
			  "%s gives a sampled address several names; the last was used",
			  jit->report.source);

	const struct jit_line *line =
		jit->has_lines ? jit_piece_line(piece, query->offset + jit->code.line_bias) : NULL;
	struct symbol_frame *frame = arena_alloc(&jit->code.arena, sizeof(*frame));

	frame_set_name(frame, piece->name, &jit->code.arena);
	if (line) {
		frame->file = line->file;
		frame->line = line->line;
	}
	query->frame_count = 1;
	query->frames = frame;
}

struct jit *jit_load_map(const char *path, const struct perf_info *info, struct diags *diags)
{
	struct jit *jit = xcalloc(1, sizeof(*jit));

	try_file(&(const struct search){ jit, info, .diags = diags }, FORMAT_MAP, xstrdup(path));
	jit_code_index(&jit->code);
	return jit;
}

void jit_explain(struct jit *jit, const char *reason, const char *advice)
{
	explain(jit, xstrdup(reason), xstrdup(advice));
}

struct object_report jit_report(const struct jit *jit)
{
	return jit->report;
}
