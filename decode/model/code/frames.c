#include "decode/model/code/frames.h"

#include "decode/model/rows.h"
#include "decode/symbols/names/spelling.h"

static const struct diag_kind name_not_demangled = { "name_not_demangled", SEVERITY_INFO };

static uint32_t intern_file(struct frames *frames, const char *path)
{
	if (!path)
		return 0;
	const struct key key = key_of_text(path, 0);
	uint32_t id = table_get(&frames->file_index, key);

	if (!id) {
		vec_push(&frames->files, path);
		id = (uint32_t)frames->files.count;
		table_put(&frames->file_index, key, id);
	}
	return id;
}

static struct key function_key(uint32_t dso, const struct symbol_frame *symbol, const char *name,
			       bool is_linkage)
{
	const uint64_t place = symbol->local_to ? key_of_text(symbol->local_to, 0).a : 0;

	return key_of_text(name, place ^ ((uint64_t)dso << 1 | is_linkage));
}

/*
 * Overloads share a name, so the linkage name decides. An inlined copy may have none, and then
 * goes with the first function of its name.
 */
static uint32_t intern_function(struct frames *frames, uint32_t dso,
				const struct symbol_frame *symbol)
{
	const char *name = symbol->function ?: "[unknown]";
	const char *linkage = symbol->linkage_name;
	const bool has_linkage = linkage && strcmp(linkage, name) != 0;
	const struct key by_name = function_key(dso, symbol, name, false);
	const uint32_t namesake = table_get(&frames->function_index, by_name);
	uint32_t id = has_linkage ? table_get(&frames->function_index,
					      function_key(dso, symbol, linkage, true))
				  : namesake;

	if (!id && namesake && !frames->functions.items[namesake - 1].linkage_name)
		id = namesake;
	if (!id) {
		vec_push(&frames->functions, { .dso = dso,
					       .name = name,
					       .local_to = symbol->local_to,
					       .file = intern_file(frames, symbol->defined_in),
					       .line = symbol->defined_at });
		id = (uint32_t)frames->functions.count;
	}
	if (!namesake)
		table_put(&frames->function_index, by_name, id);
	if (linkage && !frames->functions.items[id - 1].linkage_name) {
		frames->functions.items[id - 1].linkage_name = linkage;
		table_put(&frames->function_index, function_key(dso, symbol, linkage, true), id);
	}
	return id;
}

static uint32_t intern_symbol(struct frames *frames, uint32_t function, const char *name)
{
	if (!name)
		return 0;
	/* Most frames repeat a string that was seen, which then need not be hashed. */
	const struct key by_address = KEY((uintptr_t)name, function);
	uint32_t id = table_get(&frames->symbol_index, by_address);

	if (id)
		return id;
	const struct key by_text = key_of_text(name, function);

	id = table_get(&frames->symbol_index, by_text);
	if (!id) {
		vec_push(&frames->symbols, { function, name });
		id = (uint32_t)frames->symbols.count;
		table_put(&frames->symbol_index, by_text, id);
	}
	table_put(&frames->symbol_index, by_address, id);
	return id;
}

static void name_location(struct frames *frames, uint32_t location, uint32_t dso,
			  const struct symbol_frame *levels, uint32_t count, int64_t symbol_offset)
{
	uint32_t outer = 0;

	for (uint32_t level = count; level--;) {
		const uint32_t function = intern_function(frames, dso, &levels[level]);
		const struct frame frame = {
			.function = function,
			.symbol = intern_symbol(frames, function, levels[level].symbol),
			.file = intern_file(frames, levels[level].file),
			.line = levels[level].line,
			.location = location,
			.inlined_into = outer,
			.symbol_offset = symbol_offset,
		};

		if (level) {
			vec_push(&frames->list, frame);
			outer = (uint32_t)frames->list.count;
		} else {
			frames->list.items[location - 1] = frame;
		}
	}
}

/*
 * gcc inlines a function's first tests, which then call the rest of it. That is one call in the
 * source, so the caller loses its inlined frame, which would read as recursion.
 */
static void join_split_calls(struct frames *frames, const struct stacks *stacks)
{
	/* By location, the function whose split body it lies in, or 0. */
	AUTO_FREE uint32_t *body_of = xcalloc(stacks->locations.count + 1, sizeof(*body_of));
	AUTO_FREE bool *is_joined = xcalloc(stacks->locations.count + 1, sizeof(*is_joined));
	AUTO_FREE bool *is_body = xcalloc(frames->symbols.count + 1, sizeof(*is_body));

	vec_each(symbol, &frames->symbols)
		is_body[ID_OF(symbol, &frames->symbols)] = is_split_body(symbol->name);
	vec_each(frame, &frames->list)
		if (is_body[frame->symbol] && !frame->inlined_into)
			body_of[frame->location] = frame->function;
	vec_each(node, &stacks->nodes) {
		if (!body_of[node->location] || !node->parent)
			continue;
		const uint32_t call = stacks->nodes.items[node->parent - 1].location;
		struct frame *caller = &frames->list.items[call - 1];

		if (!is_joined[call] && caller->inlined_into &&
		    caller->function == body_of[node->location]) {
			*caller = *frame_at(frames, caller->inlined_into);
			is_joined[call] = true;
		}
	}
}

static void note_mangled_names(const struct frames *frames, struct diags *diags)
{
	vec_each(function, &frames->functions)
		if (is_mangled(function->name))
			diag_note(diags, &name_not_demangled, DIAG_NO_OFFSET,
				  "%.200s stays mangled: its form is unknown, or passes a limit",
				  function->name);
}

void frames_resolve(struct frames *frames, const struct stacks *stacks, const struct dsos *dsos)
{
	AUTO_FREE struct symbol_query *queries = xcalloc(stacks->locations.count, sizeof(*queries));
	size_t count = 0;

	vec_each(location, &stacks->locations) {
		struct object *object = dso_at(dsos, location->dso)->object;

		if (object)
			queries[count++] = (struct symbol_query){
				.object = object,
				.offset = location->offset - location->is_return_address,
				.version = location->code_version,
			};
	}
	if (dsos->symbolizer)
		symbolizer_resolve(dsos->symbolizer, queries, count);

	const struct symbol_query *next = queries;

	vec_reserve(&frames->list, stacks->locations.count);
	frames->list.count = stacks->locations.count;
	vec_each(location, &stacks->locations) {
		const struct dso *dso = dso_at(dsos, location->dso);

		if (dso->naming == NAMING_GIVEN) {
			const struct named_site *site =
				&stacks->named.sites.items[location->code_version - 1];

			name_location(frames, ID_OF(location, &stacks->locations), location->dso,
				      &stacks->named.levels.items[site->first_level],
				      site->level_count, -1);
			continue;
		}
		const struct symbol_query *answer = dso->object ? next++ : NULL;
		struct symbol_frame fallback = { .function = dso->function };
		const bool is_named = answer && answer->frame_count;
		/* Of such a caller only the function is known, and not the place in it. */
		const bool is_vague = location->is_inferred && !location->is_return_address;

		if (is_named && is_vague) {
			fallback = answer->frames[answer->frame_count - 1];
			fallback.line = 0;
		}
		name_location(frames, ID_OF(location, &stacks->locations), location->dso,
			      is_named && !is_vague ? answer->frames : &fallback,
			      is_named && !is_vague ? answer->frame_count : 1,
			      is_named && answer->has_symbol_offset
				      ? (int64_t)answer->symbol_offset + location->is_return_address
				      : -1);
	}
	join_split_calls(frames, stacks);
	note_mangled_names(frames, dsos->diags);
}

void frames_append(const struct frames *frames, const struct stacks *stacks,
		   struct db_loader *loader)
{
	vec_each(frame, &frames->list) {
		const struct location *location = &stacks->locations.items[frame->location - 1];

		db_append(loader, _frame, .id = DB_INT(ID_OF(frame, &frames->list)),
			  .function_id = DB_INT(frame->function),
			  .dso_offset = DB_INT_IF(!location->lacks_offset, location->offset),
			  .file_id = DB_ID(frame->file), .line = DB_ID(frame->line),
			  .is_inlined = DB_INT(frame->inlined_into != 0),
			  .symbol_id = DB_ID(frame->symbol),
			  .is_inferred = DB_INT(location->is_inferred),
			  .symbol_offset =
				  DB_INT_IF(frame->symbol_offset >= 0, frame->symbol_offset));
	}
}

void frames_store_names(const struct frames *frames, struct db_loader *loader)
{
	vec_each(function, &frames->functions)
		db_insert(loader, _function, .id = DB_INT(ID_OF(function, &frames->functions)),
			  .dso_id = DB_INT(function->dso), .name = DB_BYTES(function->name),
			  .linkage_name = DB_BYTES(function->linkage_name),
			  .file_id = DB_ID(function->file), .line = DB_ID(function->line),
			  .local_to = DB_BYTES(function->local_to));
	vec_each(symbol, &frames->symbols)
		db_insert(loader, _function_symbol, .id = DB_INT(ID_OF(symbol, &frames->symbols)),
			  .function_id = DB_INT(symbol->function), .name = DB_BYTES(symbol->name));
	vec_each(path, &frames->files)
		db_insert(loader, _file, .id = DB_INT(ID_OF(path, &frames->files)),
			  .path = DB_BYTES(*path));
}

void frames_free(struct frames *frames)
{
	vec_free(&frames->list);
	vec_free(&frames->functions);
	vec_free(&frames->symbols);
	vec_free(&frames->files);
	table_free(&frames->symbol_index);
	table_free(&frames->function_index);
	table_free(&frames->file_index);
}
