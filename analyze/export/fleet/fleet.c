/*
 * Each view is read whole, and by one thread, however many recordings the database has. A
 * recording's file in recording/ is written last: until it is there, the others are leftovers and
 * are replaced.
 */
#include "analyze/export/fleet/fleet.h"

#include "analyze/export/fleet/csv.h"
#include "analyze/export/fleet/lines.h"
#include "base/workers.h"
#include "formats/db/statement.h"

#include <errno.h>
#include <stdatomic.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
	UID_LENGTH = 32,
};

enum action {
	ACTION_SKIP,
	ACTION_WRITE,
	ACTION_COMPARE,
};

struct recording {
	int64_t id;
	char uid[UID_LENGTH + 1];
	enum action actions[FLEET_MOST_TABLES];
	int64_t first_ids[FLEET_MOST_TABLES];
	atomic_bool differs;
};

struct fleet {
	sqlite3 *const *dbs;
	const char *directory;
	mode_t mode;
	struct fleet_tables tables;
	VEC(struct recording) recordings; /* by id */
	struct fleet_result *result;
	atomic_size_t files_written;
};

/* One view's rows, in the order of the recordings. */
struct scan {
	const struct fleet_table *table;
	sqlite3_stmt *row, *frame_row;
	bool has_row;
};

static void fleet_free(struct fleet *fleet)
{
	fleet_tables_free(&fleet->tables);
	vec_free(&fleet->recordings);
}

static char *path_of(const struct fleet *fleet, size_t table, const struct recording *recording)
{
	return xasprintf("%s/%s/%s.csv.gz", fleet->directory, fleet->tables.items[table].view->name,
			 recording->uid);
}

static bool is_there(const struct fleet *fleet, size_t table, const struct recording *recording)
{
	AUTO_FREE char *path = path_of(fleet, table, recording);

	return access(path, F_OK) == 0;
}

static void plan_actions(const struct fleet *fleet, struct recording *recording)
{
	const bool was_finished = is_there(fleet, fleet->tables.count - 1, recording);

	for (size_t i = 0; i < fleet->tables.count; i++) {
		if (!was_finished || !is_there(fleet, i, recording)) {
			recording->actions[i] = ACTION_WRITE;
			continue;
		}
		fleet->result->files_already_there++;
		if (fleet->tables.items[i].view->is_compared)
			recording->actions[i] = ACTION_COMPARE;
	}
}

static bool list_recordings(struct fleet *fleet, struct error *err)
{
	AUTO_FINALIZE sqlite3_stmt *row =
		db_prepare(fleet->dbs[0], "SELECT id, uid FROM recording ORDER BY id", err);

	if (!row)
		return false;
	while (db_next_row(row)) {
		struct recording *recording = vec_add(&fleet->recordings);
		const char *uid = db_column_text(row, 1);

		/* It becomes a file's name. */
		if (strspn(uid, "0123456789abcdef") != UID_LENGTH || uid[UID_LENGTH])
			return fail(err,
				    "the uid of recording %lld is not one that pconv makes; "
				    "convert the recording again",
				    sqlite3_column_int64(row, 0));
		recording->id = sqlite3_column_int64(row, 0);
		memcpy(recording->uid, uid, sizeof(recording->uid));
		plan_actions(fleet, recording);
	}
	fleet->result->recordings = fleet->recordings.count;
	return db_ended_well(row, err);
}

static bool find_first_ids(struct fleet *fleet, size_t table, sqlite3 *db, struct error *err)
{
	if (!fleet->tables.items[table].has_ids)
		return true;
	AUTO_FINALIZE sqlite3_stmt *row = fleet_table_ids(&fleet->tables.items[table], db, err);

	if (!row)
		return false;
	bool has_row = db_next_row(row);

	vec_each(recording, &fleet->recordings) {
		while (has_row && sqlite3_column_int64(row, 0) < recording->id)
			has_row = db_next_row(row);
		if (has_row)
			recording->first_ids[table] = sqlite3_column_int64(row, 1);
	}
	return db_ended_well(row, err);
}

static bool add_lines(const struct fleet *fleet, struct scan *scan,
		      const struct recording *recording, struct fleet_csv *csv, struct error *err)
{
	AUTO(fleet_lines_free)
	struct fleet_lines lines = { scan->table,
				     { recording->uid, &fleet->tables, recording->first_ids },
				     .frame_row = scan->frame_row };
	int64_t last_owner = INT64_MIN;

	fleet_lines_add_heading(&lines, &csv->lines);
	if (!fleet_csv_end_line(csv, err))
		return false;
	while (scan->has_row) {
		const int64_t owner = sqlite3_column_int64(scan->row, 0);

		if (owner > recording->id)
			break;
		if (owner < last_owner)
			return fail(err,
				    "the rows of %s are out of order; convert the recordings "
				    "again",
				    scan->table->view->name);
		last_owner = owner;
		if (owner == recording->id &&
		    !(fleet_lines_add_row(&lines, scan->row, &csv->lines, err) &&
		      fleet_csv_end_line(csv, err)))
			return false;
		scan->has_row = db_next_row(scan->row);
		if (!scan->has_row && !db_ended_well(scan->row, err))
			return false;
	}
	return true;
}

static bool export_file(struct fleet *fleet, size_t table, struct scan *scan,
			struct recording *recording, struct error *err)
{
	AUTO_FREE char *path = path_of(fleet, table, recording);
	AUTO(fleet_csv_discard) struct fleet_csv csv = { 0 };

	if (recording->actions[table] == ACTION_COMPARE) {
		if (!add_lines(fleet, scan, recording, &csv, err))
			return false;
		if (!fleet_csv_matches(&csv, path))
			recording->differs = true;
		return true;
	}
	if (!fleet_csv_create(&csv, path, fleet->mode, err) ||
	    !add_lines(fleet, scan, recording, &csv, err) || !fleet_csv_commit(&csv, err))
		return false;
	fleet->files_written++;
	return true;
}

static bool export_table(struct fleet *fleet, size_t table, sqlite3 *db, enum action action,
			 struct error *err)
{
	const struct fleet_table *read = &fleet->tables.items[table];
	const bool has_frames = read->view->of_frame;
	AUTO_FINALIZE sqlite3_stmt *row = fleet_table_rows(read, db, err);
	AUTO_FINALIZE sqlite3_stmt *frame_row =
		row && has_frames ? fleet_table_frame(read, db, err) : NULL;
	struct scan scan = { read, row, .frame_row = frame_row };
	bool has_started = false;

	if (!row || (has_frames && !frame_row))
		return false;
	vec_each(recording, &fleet->recordings) {
		/* A missing file from another conversion would hold ids of other rows. */
		if (recording->actions[table] != action || recording->differs)
			continue;
		if (!has_started) {
			has_started = true;
			sqlite3_bind_int64(row, 1, recording->id);
			scan.has_row = db_next_row(row);
			if (!scan.has_row && !db_ended_well(row, err))
				return false;
		}
		if (!export_file(fleet, table, &scan, recording, err))
			return false;
	}
	return true;
}

static bool compare_table(struct fleet *fleet, size_t table, sqlite3 *db, struct error *err)
{
	return !fleet->tables.items[table].view->is_compared ||
	       export_table(fleet, table, db, ACTION_COMPARE, err);
}

static bool write_table(struct fleet *fleet, size_t table, sqlite3 *db, struct error *err)
{
	return export_table(fleet, table, db, ACTION_WRITE, err);
}

typedef bool table_step(struct fleet *fleet, size_t table, sqlite3 *db, struct error *err);

/* One step for many tables, which the readers take in turn. */
struct pass {
	struct fleet *fleet;
	table_step *step;
	size_t table_count;
	atomic_size_t next_table, next_db;
	atomic_bool has_failed;
	struct error *err; /* of the first failure */
};

static void take_tables(void *argument)
{
	struct pass *pass = argument;
	sqlite3 *db = pass->fleet->dbs[pass->next_db++];
	struct error err;

	for (size_t table; !pass->has_failed && (table = pass->next_table++) < pass->table_count;)
		if (!pass->step(pass->fleet, table, db, &err) &&
		    !atomic_exchange(&pass->has_failed, true))
			*pass->err = err;
}

static bool run_pass(struct fleet *fleet, table_step *step, size_t table_count, struct error *err)
{
	struct pass pass = { fleet, step, table_count, .err = err };
	unsigned readers = 1;

	while (readers < FLEET_MOST_READERS && fleet->dbs[readers])
		readers++;
	struct workers *workers = workers_new(readers - 1);

	while (readers--)
		workers_submit(workers, take_tables, &pass);
	workers_finish(workers);
	workers_free(workers);
	return !pass.has_failed;
}

static bool make_directory(const char *path, struct error *err)
{
	struct stat status;

	if (mkdir(path, ACCESSPERMS) == 0)
		return true;
	if (errno != EEXIST || stat(path, &status) != 0)
		return fail_errno(err, "cannot make the directory %s", path);
	return S_ISDIR(status.st_mode) ||
	       fail(err, "%s is not a directory; a fleet export needs one", path);
}

static bool export_all(struct fleet *fleet, struct error *err)
{
	if (!list_recordings(fleet, err) || !make_directory(fleet->directory, err))
		return false;
	const size_t count = fleet->tables.count;

	for (size_t i = 0; i < count; i++) {
		AUTO_FREE char *path =
			xasprintf("%s/%s", fleet->directory, fleet->tables.items[i].view->name);

		if (!make_directory(path, err))
			return false;
	}
	if (!run_pass(fleet, find_first_ids, count, err) ||
	    !run_pass(fleet, compare_table, count, err) ||
	    !run_pass(fleet, write_table, count - 1, err) ||
	    !write_table(fleet, count - 1, fleet->dbs[0], err))
		return false;
	fleet->result->files_written = fleet->files_written;
	vec_each(recording, &fleet->recordings)
		fleet->result->differing += recording->differs;
	return fleet_tables_declare(&fleet->tables, fleet->directory, err);
}

bool export_fleet(sqlite3 *const dbs[FLEET_MOST_READERS], const char *directory, mode_t mode,
		  struct fleet_result *result, struct error *err)
{
	AUTO(fleet_free)
	struct fleet fleet = { .dbs = dbs, .directory = directory, .mode = mode, .result = result };

	*result = (struct fleet_result){ 0 };
	return fleet_tables_describe(&fleet.tables, err) && export_all(&fleet, err);
}
