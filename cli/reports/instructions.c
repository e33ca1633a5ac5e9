#include "cli/reports/instructions.h"

#include "cli/conversion.h"
#include "decode/symbols/listing/listing.h"
#include "formats/db/statement.h"

#include <inttypes.h>

EMBED(annotate_binaries_sql, "analyze/reports/hardware/annotate_binaries.sql");
EMBED(annotate_anchors_sql, "analyze/reports/hardware/annotate_anchors.sql");

static const char listing_sql[] =
	"CREATE TEMP TABLE listing (binary_id INTEGER, offset INTEGER, address TEXT, "
	"instruction TEXT, file TEXT, line INTEGER, function TEXT, inlined TEXT, symbol TEXT, "
	"PRIMARY KEY (binary_id, offset) ON CONFLICT IGNORE)";

/* The columns of annotate_binaries.sql. */
enum {
	BINARY_ID,
	BINARY_NAME,
	BINARY_KIND,
	BINARY_SYMBOLS,
	BINARY_PATH,
	BINARY_SOURCE,
	BINARY_BUILD_ID,
	BINARY_HOST,
	BINARY_KERNEL,
	BINARY_ARCH,
	BINARY_BASE,
	BINARY_SIZE,
};

struct job {
	struct settings settings;
	const char *objdump;
	const char *function;
	sqlite3_stmt *binary, *places, *insert;
	VEC(struct listing_anchor) anchors;
	struct arena arena;
};

static void job_free(struct job *job)
{
	settings_free(&job->settings);
	sqlite3_finalize(job->binary);
	sqlite3_finalize(job->places);
	sqlite3_finalize(job->insert);
	vec_free(&job->anchors);
	arena_free(&job->arena);
}

/* A column's text as it was recorded, or NULL. */
static const char *recorded_text(struct job *job, sqlite3_stmt *row, int column)
{
	AUTO(text_free) struct text bytes = { 0 };

	text_add_unescaped(&bytes, db_column_text(row, column));
	return bytes.length ? arena_strdup(&job->arena, bytes.chars) : NULL;
}

static struct build_id parse_build_id(const char *hex)
{
	struct build_id id = { 0 };

	for (; hex[0] && hex[1] && id.size < sizeof(id.bytes); hex += 2)
		id.bytes[id.size++] =
			(uint8_t)strtoul((const char[]){ hex[0], hex[1], 0 }, NULL, 16);
	return id;
}

static bool describe_binary(struct job *job, struct object_spec *spec, struct error *err)
{
	static const char *const kinds[] = {
		[OBJECT_FILE] = "file",
		[OBJECT_VDSO] = "vdso",
		[OBJECT_KERNEL] = "kernel",
		[OBJECT_MODULE] = "module",
	};
	sqlite3_stmt *row = job->binary;

	*spec = (struct object_spec){
		.path = recorded_text(job, row, BINARY_PATH),
		.name = recorded_text(job, row, BINARY_NAME),
		.build_id = parse_build_id(db_column_text(row, BINARY_BUILD_ID)),
		.pid = -1,
		.base = (uint64_t)sqlite3_column_int64(row, BINARY_BASE),
		.size = (uint64_t)sqlite3_column_int64(row, BINARY_SIZE),
	};
	if (!job->settings.wants_symbols)
		return fail(err, "--no-symbols opens no binary");
	for (size_t kind = 0; spec->path && kind < COUNT_OF(kinds); kind++) {
		spec->kind = (enum object_kind)kind;
		if (strcmp(db_column_text(row, BINARY_KIND), kinds[kind]) == 0)
			return true;
	}
	return fail(err, "its code is in no file");
}

static bool read_anchors(struct job *job, struct error *err)
{
	job->anchors.count = 0;
	sqlite3_bind_value(job->places, 1, sqlite3_column_value(job->binary, BINARY_ID));
	while (db_next_row(job->places))
		vec_push(&job->anchors, { (uint64_t)sqlite3_column_int64(job->places, 0),
					  recorded_text(job, job->places, 1),
					  sqlite3_column_int(job->places, 2) });
	return db_ended_well(job->places, err);
}

static void bind_escaped(sqlite3_stmt *insert, int parameter, const char *bytes)
{
	AUTO(text_free) struct text text = { 0 };

	if (bytes)
		text_add_escaped(&text, bytes, strlen(bytes));
	sqlite3_bind_text(insert, parameter, text.chars, -1, SQLITE_TRANSIENT);
}

static bool is_in_function(const struct symbol_query *place, const char *function)
{
	for (uint32_t i = 0; i < place->frame_count; i++)
		if (place->frames[i].function && strcmp(place->frames[i].function, function) == 0)
			return true;
	return false;
}

static bool insert_instruction(struct job *job, const struct listed_instruction *instruction,
			       const struct symbol_query *place, struct error *err)
{
	const struct symbol_frame none = { 0 };
	const struct symbol_frame *inner = place->frame_count ? place->frames : &none;
	const struct symbol_frame *outer =
		place->frame_count ? inner + place->frame_count - 1 : inner;
	AUTO_FREE char *address = xasprintf("%" PRIx64, instruction->address);
	AUTO(text_free) struct text inlined = { 0 };
	int column = 0;

	for (const struct symbol_frame *frame = outer; frame > inner; frame--)
		text_printf(&inlined, "%s%s", inlined.length ? " > " : "",
			    frame[-1].function ?: "[unknown]");
	sqlite3_clear_bindings(job->insert);
	sqlite3_bind_value(job->insert, ++column, sqlite3_column_value(job->binary, BINARY_ID));
	sqlite3_bind_int64(job->insert, ++column, (int64_t)place->offset);
	bind_escaped(job->insert, ++column, address);
	bind_escaped(job->insert, ++column, instruction->text);
	bind_escaped(job->insert, ++column, inner->file);
	column++;
	if (inner->line)
		sqlite3_bind_int64(job->insert, column, inner->line);
	bind_escaped(job->insert, ++column, inner->function);
	bind_escaped(job->insert, ++column, inlined.chars);
	bind_escaped(job->insert, ++column, outer->symbol);
	return db_step_once(job->insert, err);
}

/* `why` is set if the binary gives no listing, and `err` if the database fails. */
static bool try_listing(struct job *job, const struct object_spec *spec, bool *is_listed,
			struct error *why, struct error *err)
{
	AUTO(listing_free)
	struct listing listing = {
		.machine = { .hostname = recorded_text(job, job->binary, BINARY_HOST),
			     .kernel_release = recorded_text(job, job->binary, BINARY_KERNEL),
			     .arch = recorded_text(job, job->binary, BINARY_ARCH) },
		.spec = *spec,
		.options = &job->settings.symbols,
		.objdump = job->objdump,
	};

	*is_listed = listing_make(&listing, job->anchors.items, job->anchors.count, why);
	if (*is_listed && listing.doubt)
		say_note("%s", listing.doubt);
	for (size_t i = 0; *is_listed && i < listing.instructions.count; i++) {
		const struct listed_instruction *instruction = &listing.instructions.items[i];
		const struct symbol_query *place = &listing.places.items[i];

		if ((instruction->is_wanted || is_in_function(place, job->function)) &&
		    !insert_instruction(job, instruction, place, err))
			return false;
	}
	return true;
}

static bool list_binary(struct job *job, struct error *err)
{
	const char *source = recorded_text(job, job->binary, BINARY_SOURCE);
	struct object_spec spec;
	struct error why, ignored;
	bool is_listed = false;

	if (!read_anchors(job, err))
		return false;
	if (describe_binary(job, &spec, &why)) {
		if (!try_listing(job, &spec, &is_listed, &why, err))
			return false;
		/* The conversion may have been told where it is. */
		AUTO_FREE char *found = source ? realpath(source, NULL) : NULL;
		const bool is_another = found && strcmp(found, spec.path) != 0;

		spec.path = found;
		if (!is_listed && is_another && !try_listing(job, &spec, &is_listed, &ignored, err))
			return false;
	}
	if (!is_listed)
		say_warning("showing only the sampled offsets in %s: %s",
			    db_column_text(job->binary, BINARY_NAME), why.message);
	return true;
}

static bool prepare(struct job *job, struct selection *selection, struct error *err)
{
	enum {
		LISTING_COLUMNS = 9
	};
	AUTO_FINALIZE sqlite3_stmt *name = selection_prepare(selection, "SELECT :function", err);

	if (!name)
		return false;
	job->function = (db_next_row(name) ? recorded_text(job, name, 0) : NULL) ?: "";
	return db_ended_well(name, err) && db_run(selection->db, listing_sql, err) &&
	       (job->binary = selection_prepare(selection, annotate_binaries_sql, err)) &&
	       (job->places = selection_prepare(selection, annotate_anchors_sql, err)) &&
	       (job->insert = db_prepare_insert(selection->db, "listing", LISTING_COLUMNS, err));
}

bool instructions_load(struct report *report, const struct args *args, struct error *err)
{
	AUTO(job_free) struct job job = { .objdump = args_text(args, "objdump") };
	size_t binaries = 0;

	if (!settings_parse(&job.settings, args, err) || !prepare(&job, &report->selection, err))
		return false;
	symbol_options_add_input(&job.settings.symbols, report->source, &job.arena);
	for (; db_next_row(job.binary); binaries++)
		if (!list_binary(&job, err))
			return false;
	return db_ended_well(job.binary, err) &&
	       (binaries ||
		fail(err,
		     "no sample%s was taken in %s itself; 'pconv callees' shows where "
		     "its time went",
		     selection_is_filtered(&report->selection) ? " that passes the filters" : "",
		     job.function));
}
