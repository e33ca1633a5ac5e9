#include "analyze/export/stack_set.h"

#include "analyze/export/job.h"
#include "analyze/template.h"
#include "base/embed.h"
#include "formats/db/statement.h"

EMBED(export_functions_sql, "analyze/export/stacks/functions.sql");
EMBED(export_nodes_sql, "analyze/export/stacks/nodes.sql");

static const char unknown[] = "[unknown]";

enum function_column {
	FUNCTION_ID,
	FUNCTION_NAME,
	FUNCTION_LINKAGE_NAME,
	BINARY_NAME,
	BINARY_PATH,
	BINARY_BUILD_ID,
};

enum node_column {
	NODE_ID,
	NODE_PARENT_ID,
	NODE_DEPTH,
	NODE_FUNCTION_ID,
	NODE_IS_INLINED,
	NODE_OFFSET,
	NODE_FILE,
	NODE_LINE,
};

enum weight_column {
	WEIGHT_STACK_ID,
	WEIGHT_SAMPLES,
	WEIGHT_WEIGHT,
	WEIGHT_THREAD_ID,
	WEIGHT_PID,
	WEIGHT_TID,
	WEIGHT_COMM,
};

/* A parent can come after its child, so they are joined once all are read. */
struct pending_link {
	int64_t parent_id, depth;
};

struct set_loader {
	struct stack_set *set;
	enum frame_detail detail;
	struct table binary_by_key, function_by_id, frame_by_key;
	VEC(struct pending_link) links;
};

static void set_loader_free(struct set_loader *loader)
{
	table_free(&loader->binary_by_key);
	table_free(&loader->function_by_id);
	table_free(&loader->frame_by_key);
	vec_free(&loader->links);
}

static const char *keep_text(struct stack_set *set, sqlite3_stmt *row, int column)
{
	return arena_strdup(&set->strings, db_column_text(row, column));
}

static struct key key_of_id(sqlite3_stmt *row, int column)
{
	return KEY(sqlite3_column_int64(row, column), 0);
}

static uint32_t intern_binary(struct set_loader *loader, sqlite3_stmt *row)
{
	struct stack_set *set = loader->set;
	const struct key key = key_of_text(db_column_text(row, BINARY_PATH),
					   key_of_text(db_column_text(row, BINARY_BUILD_ID), 0).a);
	uint32_t binary = table_get(&loader->binary_by_key, key);

	if (binary)
		return binary;
	binary = set->binaries.count;
	vec_push(&set->binaries, (struct set_binary){ keep_text(set, row, BINARY_NAME),
						      keep_text(set, row, BINARY_PATH),
						      keep_text(set, row, BINARY_BUILD_ID) });
	table_put(&loader->binary_by_key, key, binary);
	return binary;
}

static bool load_functions(struct set_loader *loader, const struct export_job *job,
			   struct error *err)
{
	AUTO_FINALIZE sqlite3_stmt *rows = job_prepare(job, export_functions_sql, err);
	struct stack_set *set = loader->set;

	if (!rows)
		return false;
	while (db_next_row(rows)) {
		table_put(&loader->function_by_id, key_of_id(rows, FUNCTION_ID),
			  set->functions.count);
		vec_push(&set->functions,
			 (struct set_function){ keep_text(set, rows, FUNCTION_NAME),
						keep_text(set, rows, FUNCTION_LINKAGE_NAME),
						intern_binary(loader, rows) });
	}
	return db_ended_well(rows, err);
}

static uint32_t intern_frame(struct set_loader *loader, sqlite3_stmt *row, uint32_t function)
{
	struct stack_set *set = loader->set;
	struct set_frame frame = { function, sqlite3_column_int(row, NODE_IS_INLINED), .file = "" };
	struct key key = KEY(function, frame.is_inlined);

	if (loader->detail == FRAMES_BY_PLACE) {
		frame.offset = sqlite3_column_int64(row, NODE_OFFSET);
		frame.file = db_column_text(row, NODE_FILE);
		frame.line = sqlite3_column_int64(row, NODE_LINE);
		const uint64_t fields[] = { key.a, key.b, frame.offset, frame.line };

		key = key_of_bytes(fields, sizeof(fields), key_of_text(frame.file, 0).a);
	}
	uint32_t found = table_get(&loader->frame_by_key, key);

	if (found)
		return found;
	found = set->frames.count;
	frame.file = arena_strdup(&set->strings, frame.file);
	vec_push(&set->frames, frame);
	table_put(&loader->frame_by_key, key, found);
	return found;
}

static bool load_nodes(struct set_loader *loader, sqlite3 *db, struct error *err)
{
	const char *places = loader->detail == FRAMES_BY_PLACE ? ", dso_offset, file, line" : "";
	AUTO_FREE char *sql = template_fill(export_nodes_sql, { "places", places });
	AUTO_FINALIZE sqlite3_stmt *rows = db_prepare(db, sql, err);
	struct stack_set *set = loader->set;

	if (!rows)
		return false;
	while (db_next_row(rows)) {
		const uint32_t function =
			table_get(&loader->function_by_id, key_of_id(rows, NODE_FUNCTION_ID));

		if (!function) /* of another recording */
			continue;
		table_put(&set->node_by_id, key_of_id(rows, NODE_ID), set->nodes.count);
		vec_push(&set->nodes,
			 (struct set_node){ .frame = intern_frame(loader, rows, function) });
		vec_push(&loader->links,
			 (struct pending_link){ sqlite3_column_int64(rows, NODE_PARENT_ID),
						sqlite3_column_int64(rows, NODE_DEPTH) });
	}
	return db_ended_well(rows, err);
}

static bool refuse_damage(struct error *err)
{
	return fail(err, "the database's stacks are damaged; convert the recording again");
}

static bool link_nodes(const struct set_loader *loader, struct error *err)
{
	const struct pending_link *links = loader->links.items;
	struct stack_set *set = loader->set;

	for (size_t i = 1; i < loader->links.count; i++) {
		if (!links[i].depth)
			continue;
		const uint32_t parent = table_get(&set->node_by_id, KEY(links[i].parent_id, 0));

		if (!parent || links[parent].depth >= links[i].depth)
			return refuse_damage(err);
		set->nodes.items[i].parent = parent;
	}
	return true;
}

bool stack_set_load(struct stack_set *set, const struct export_job *job, enum frame_detail detail,
		    struct error *err)
{
	AUTO(set_loader_free) struct set_loader loader = { .set = set, .detail = detail };

	vec_push(&set->binaries, (struct set_binary){ unknown, unknown, "" });
	vec_push(&set->functions, (struct set_function){ unknown, "", 0 });
	vec_push(&set->frames, (struct set_frame){ .file = "" });
	vec_push(&set->nodes, (struct set_node){ 0 });
	vec_push(&set->tasks, (struct set_task){ 0 });
	vec_push(&loader.links, (struct pending_link){ 0 });
	return load_functions(&loader, job, err) && load_nodes(&loader, job->selection->db, err) &&
	       link_nodes(&loader, err);
}

void stack_set_free(struct stack_set *set)
{
	arena_free(&set->strings);
	vec_free(&set->binaries);
	vec_free(&set->functions);
	vec_free(&set->frames);
	vec_free(&set->nodes);
	vec_free(&set->tasks);
	table_free(&set->node_by_id);
	table_free(&set->task_by_key);
}

static uint32_t intern_task(struct stack_set *set, sqlite3_stmt *row)
{
	if (sqlite3_column_type(row, WEIGHT_TID) == SQLITE_NULL)
		return 0;
	const char *comm = db_column_text(row, WEIGHT_COMM);
	const struct key key = key_of_text(comm, sqlite3_column_int64(row, WEIGHT_THREAD_ID));
	uint32_t task = table_get(&set->task_by_key, key);

	if (task)
		return task;
	task = set->tasks.count;
	vec_push(&set->tasks, (struct set_task){
				      .comm = *comm ? arena_strdup(&set->strings, comm) : NULL,
				      .has_ids = true,
				      .pid = sqlite3_column_int64(row, WEIGHT_PID),
				      .tid = sqlite3_column_int64(row, WEIGHT_TID),
			      });
	table_put(&set->task_by_key, key, task);
	return task;
}

bool stack_set_weigh(struct stack_set *set, struct export_job *job, stack_weights *weights,
		     struct error *err)
{
	AUTO_FREE char *sql = selection_weighted_sql(job->selection, WITH_TASK);
	AUTO_FINALIZE sqlite3_stmt *rows = db_prepare(job->selection->db, sql, err);
	AUTO(table_free) struct table seen = { 0 };

	if (!rows)
		return false;
	while (db_next_row(rows)) {
		const uint64_t weight = sqlite3_column_int64(rows, WEIGHT_WEIGHT);
		const bool has_stack = sqlite3_column_type(rows, WEIGHT_STACK_ID) != SQLITE_NULL;
		const uint32_t node =
			has_stack ? table_get(&set->node_by_id, key_of_id(rows, WEIGHT_STACK_ID))
				  : 0;

		if (has_stack && !node)
			return refuse_damage(err);
		if (!weight)
			continue;
		const uint32_t task = intern_task(set, rows);
		uint32_t number = table_get(&seen, KEY(task, node));

		if (!number) {
			vec_push(weights, (struct stack_weight){ task, node, 0 });
			number = weights->count;
			table_put(&seen, KEY(task, node), number);
		}
		job_add(job, &weights->items[number - 1].weight, weight);
		job->has_weight = true;
	}
	return db_ended_well(rows, err);
}
