#include "analyze/export/page/names.h"

#include "analyze/export/json.h"
#include "analyze/export/page/series.h"
#include "analyze/select/short_name.h"
#include "formats/db/statement.h"

enum {
	BYTES_PER_THREAD = 70,
};

/* Numbers from 0. Sets `is_new` if the key had none. */
static uint32_t number_of(struct table *table, struct key key, bool *is_new)
{
	const uint32_t known = table_get(table, key);

	*is_new = !known;
	if (*is_new)
		table_put(table, key, (uint32_t)table->count + 1);
	return (known ?: (uint32_t)table->count) - 1;
}

static uint32_t intern_label(struct page_names *names, struct key key,
			     const struct set_function *function, const char *binary)
{
	AUTO(text_free) struct text short_name = { 0 };
	struct text *json = &names->labels;
	bool is_new;
	const uint32_t label = number_of(&names->label_by_key, key, &is_new);

	if (!is_new)
		return label;
	text_add_short_name(&short_name, function->name, READABLE_NAME_WIDTH);
	json_separate(json);
	text_add_char(json, '[');
	json_add_string(json, function->name);
	json_add_string(json, binary);
	json_add_string(json, strcmp(text_chars(&short_name), function->name) != 0
				      ? text_chars(&short_name)
				      : "");
	if (*binary && table_get(&names->namesakes, key_of_text(function->name, 0)) > 1) {
		json_add_string(json, function->local_to);
		json_add_string(json, short_place(function->local_to));
		json_add_string(json, function->linkage_name);
	}
	text_add_char(json, ']');
	return label;
}

static uint32_t intern_word(struct page_names *names, struct key key, const char *word)
{
	return intern_label(names, key, &(struct set_function){ .name = word }, "");
}

bool names_open(struct page_names *names, struct selection *selection, struct error *err)
{
	if (!stack_set_open(&names->set, selection, FRAMES_BY_PLACE, err))
		return false;
	names->function_labels =
		xcalloc(names->set.functions.count, sizeof(*names->function_labels));
	vec_each(function, &names->set.functions) {
		const struct key name = key_of_text(function->name, 0);

		table_put(&names->namesakes, name, table_get(&names->namesakes, name) + 1);
	}
	intern_word(names, KEY(LABEL_ALL, 0), "all");
	intern_word(names, KEY(LABEL_NO_STACK, 0), "[no stack]");
	intern_word(names, KEY(LABEL_LIGHT_CALLS, 0), "[light calls]");
	return true;
}

void names_free(struct page_names *names)
{
	stack_set_free(&names->set);
	table_free(&names->label_by_key);
	table_free(&names->line_by_key);
	table_free(&names->file_by_name);
	table_free(&names->thread_by_id);
	table_free(&names->namesakes);
	free(names->function_labels);
	text_free(&names->labels);
	text_free(&names->lines);
	text_free(&names->files);
	vec_free(&names->thread_ids);
}

uint32_t names_label_of_node(struct page_names *names, uint32_t node)
{
	const struct stack_set *set = &names->set;
	const struct set_function *function = stack_set_function(set, node);
	uint32_t *label = &names->function_labels[function - set->functions.items];

	if (!*label)
		*label = intern_label(names, stack_set_identity(set, function), function,
				      set->binaries.items[function->binary].name);
	return *label;
}

uint32_t names_label_of_comm(struct page_names *names, const char *comm)
{
	return intern_word(names, key_of_text(comm, 0), *comm ? comm : "[unknown]");
}

uint32_t names_line_of_node(struct page_names *names, uint32_t node)
{
	const struct set_frame *frame =
		&names->set.frames.items[names->set.nodes.items[node].frame];
	bool is_new;
	const uint32_t file = number_of(&names->file_by_name, key_of_text(frame->file, 0), &is_new);

	if (is_new)
		json_add_string(&names->files, frame->file);
	const uint32_t line = number_of(&names->line_by_key, KEY(file, frame->line), &is_new);

	if (is_new) {
		pack_number(&names->lines, file);
		pack_number(&names->lines, (uint64_t)frame->line);
	}
	return line;
}

uint32_t names_thread(struct page_names *names, int64_t thread_id)
{
	bool is_new;
	const uint32_t thread = number_of(&names->thread_by_id, KEY(thread_id, 0), &is_new);

	if (is_new)
		vec_push(&names->thread_ids, thread_id);
	return thread;
}

size_t names_size(const struct page_names *names)
{
	return names->labels.length + names->lines.length + names->files.length +
	       names->thread_ids.count * BYTES_PER_THREAD;
}

bool names_add(struct text *json, const struct page_names *names, sqlite3 *db, struct error *err)
{
	AUTO(text_free) struct text ids = { 0 };

	vec_each(id, &names->thread_ids)
		sql_list_add(&ids, *id);
	AUTO_FREE char *sql = xasprintf("SELECT recording_id, tid, name FROM json_each('[%s]') j "
					"LEFT JOIN thread t ON t.id = j.value ORDER BY j.key",
					text_chars(&ids));
	AUTO_FINALIZE sqlite3_stmt *threads = db_prepare(db, sql, err);

	json_separate(json);
	text_printf(json, "\"labels\":[%s],\"files\":[%s],\"lines\":\"%s\"",
		    text_chars(&names->labels), text_chars(&names->files),
		    text_chars(&names->lines));
	json_add_key(json, "threads");
	return threads && json_add_rows(json, threads, err);
}
