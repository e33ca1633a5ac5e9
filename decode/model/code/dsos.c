#include "decode/model/code/dsos.h"

#include "base/text.h"
#include "decode/model/rows.h"
#include "decode/symbols/diagnostics.h"

#include <fnmatch.h>

static const struct diag_kind ambiguous_build_id = { "ambiguous_build_id", SEVERITY_WARNING };
static const struct diag_kind module_unplaced = { "module_address_hidden", SEVERITY_WARNING };

/* Seeds that keep the kinds of key in `by_identity` apart. */
enum identity {
	BY_NAME,
	BY_BUILD_ID,
	BY_INODE,
	BY_GENERATION,
	BY_ADDRESS,
	BY_ALIAS,
	BY_FUNCTION,
	BY_GIVEN_PATH,
};

static struct key identity_key(enum identity identity, const char *path, const void *detail,
			       size_t size)
{
	const struct key text = key_of_text(path, identity);

	return KEY(text.a, text.b ^ key_of_bytes(detail, size, 0).a);
}

static struct key build_id_key(const char *path, const struct build_id *id)
{
	return identity_key(BY_BUILD_ID, path, id->bytes, id->size);
}

static bool same_build_id(const struct build_id *a, const struct build_id *b)
{
	return a->size == b->size && memcmp(a->bytes, b->bytes, a->size) == 0;
}

static const char *base_name(const char *path)
{
	const char *slash = strrchr(path, '/');

	return slash && slash[1] && path[0] != '[' ? slash + 1 : path;
}

void dsos_list_build_id(struct dsos *dsos, const char *path, const struct build_id *id)
{
	const struct key key = key_of_text(path, 0);
	const uint32_t earlier = table_get(&dsos->listed_id_of_path, key);

	if (earlier && !same_build_id(&dsos->listed_ids.items[earlier - 1], id))
		table_put(&dsos->contested_paths, key, 1);
	vec_push(&dsos->listed_ids, *id);
	table_put(&dsos->listed_id_of_path, key, (uint32_t)dsos->listed_ids.count);
}

static struct build_id listed_build_id(const struct dsos *dsos, const struct object_spec *spec)
{
	const char *path =
		spec->kind == OBJECT_VDSO && spec->is_32_bit &&
				table_get(&dsos->listed_id_of_path, key_of_text("[vdso32]", 0))
			? "[vdso32]"
			: spec->path;
	const uint32_t entry = table_get(&dsos->listed_id_of_path, key_of_text(path, 0));

	return entry ? dsos->listed_ids.items[entry - 1] : (struct build_id){ 0 };
}

static uint32_t add(struct dsos *dsos, struct object_spec spec, enum dso_naming naming)
{
	const bool has_own_build_id = spec.build_id.size;

	spec.name = arena_strdup(&dsos->text, spec.name);
	if (spec.path) {
		spec.path = arena_strdup(&dsos->text, spec.path);
		if (!has_own_build_id)
			spec.build_id = listed_build_id(dsos, &spec);
	}
	vec_push(&dsos->list,
		 { .spec = spec, .naming = naming, .has_own_build_id = has_own_build_id });
	return (uint32_t)dsos->list.count;
}

static uint32_t find_or_add(struct dsos *dsos, struct key key, struct object_spec spec,
			    enum dso_naming naming)
{
	uint32_t id = table_get(&dsos->by_identity, key);

	if (!id) {
		id = add(dsos, spec, naming);
		table_put(&dsos->by_identity, key, id);
	}
	return id;
}

/* Synthesized maps have no generation, and overlay file systems blur the device. */
static uint32_t file_by_inode(struct dsos *dsos, struct object_spec spec)
{
	const uint64_t numbers[] = { spec.inode, spec.is_32_bit, spec.inode_generation };
	const struct key by_inode =
		identity_key(BY_INODE, spec.path, numbers, 2 * sizeof(*numbers));
	uint32_t id = find_or_add(dsos, by_inode, spec, NAMING_OBJECT);
	struct object_spec *known = &dso_at(dsos, id)->spec;

	if (!known->inode_generation)
		known->inode_generation = spec.inode_generation;
	if (spec.inode_generation && spec.inode_generation != known->inode_generation)
		id = find_or_add(dsos,
				 identity_key(BY_GENERATION, spec.path, numbers, sizeof(numbers)),
				 spec, NAMING_OBJECT);

	const struct key path = key_of_text(spec.path, 0);
	const uint32_t first = spec.inode ? table_get(&dsos->first_by_path, path) : id;

	if (!first)
		table_put(&dsos->first_by_path, path, id);
	else if (first != id)
		table_put(&dsos->contested_paths, path, 1);

	const struct build_id *build_id = &dso_at(dsos, id)->spec.build_id;

	if (!first && build_id->size &&
	    !table_get(&dsos->by_identity, build_id_key(spec.path, build_id)))
		table_put(&dsos->by_identity, build_id_key(spec.path, build_id), id);
	return id;
}

uint32_t dsos_file(struct dsos *dsos, const struct mapping *map)
{
	const bool is_vdso = strcmp(map->path, "[vdso]") == 0;
	/* `perf inject --jit` gives each file that it makes the inode of the jitdump. */
	const bool is_injected = fnmatch("*/jitted-[0-9]*-[0-9]*.so", map->path, 0) == 0;
	const struct object_spec spec = {
		.kind = is_vdso ? OBJECT_VDSO : OBJECT_FILE,
		.path = map->path,
		.name = base_name(map->path),
		.build_id = map->build_id,
		.pid = map->pid,
		.major = map->major,
		.minor = map->minor,
		.inode = is_injected ? 0 : map->inode,
		.inode_generation = map->inode_generation,
		.is_32_bit = is_vdso && map->start <= UINT32_MAX,
	};

	if (!map->build_id.size)
		return file_by_inode(dsos, spec);
	return find_or_add(dsos, build_id_key(map->path, &map->build_id), spec, NAMING_OBJECT);
}

static uint32_t kernel_part(struct dsos *dsos, struct object_spec spec)
{
	spec.pid = -1;
	return find_or_add(dsos, identity_key(BY_ADDRESS, spec.path, &spec.base, sizeof(spec.base)),
			   spec, NAMING_OBJECT);
}

uint32_t dsos_kernel(struct dsos *dsos, const struct mapping *map)
{
	const char *bracket = strchr(map->path, ']');
	const char *symbol = bracket && bracket[1] ? arena_strdup(&dsos->text, bracket + 1) : NULL;

	return kernel_part(dsos, (struct object_spec){ .kind = OBJECT_KERNEL,
						       .path = KERNEL_DSO,
						       .name = KERNEL_DSO,
						       .build_id = map->build_id,
						       .base = symbol ? map->file_offset : 0,
						       .size = map->size,
						       .base_symbol = symbol });
}

uint32_t dsos_module(struct dsos *dsos, const struct mapping *map)
{
	const char *file = base_name(map->path);
	const char *ending = strstr(file, ".ko");
	AUTO_FREE char *name =
		ending ? xasprintf("[%.*s]", (int)(ending - file), file) : xstrdup(file);

	for (char *dash = name; ending && (dash = strchr(dash, '-'));)
		*dash = '_';
	return kernel_part(dsos, (struct object_spec){ .kind = OBJECT_MODULE,
						       .path = map->path,
						       .name = name,
						       .build_id = map->build_id,
						       .base = map->start,
						       .size = map->size });
}

uint32_t dsos_anonymous(struct dsos *dsos, int32_t pid)
{
	AUTO_FREE char *name = xasprintf("[JIT] tid %d", pid);
	AUTO_FREE char *path = xasprintf("/tmp/perf-%d.map", pid);

	return add(dsos,
		   (struct object_spec){
			   .kind = OBJECT_ANONYMOUS, .path = path, .name = name, .pid = pid },
		   NAMING_OBJECT);
}

uint32_t dsos_anonymous_alias(struct dsos *dsos, uint32_t anonymous, const char *path)
{
	const size_t known = dsos->list.count;
	struct object_spec spec = dso_at(dsos, anonymous)->spec;

	spec.name = base_name(path);
	const uint32_t id =
		find_or_add(dsos, identity_key(BY_ALIAS, path, &anonymous, sizeof(anonymous)), spec,
			    NAMING_OBJECT);

	if (id > known) {
		dso_at(dsos, id)->next_alias = dso_at(dsos, anonymous)->next_alias;
		dso_at(dsos, anonymous)->next_alias = id;
	}
	return id;
}

uint32_t dsos_named(struct dsos *dsos, const char *name)
{
	return find_or_add(dsos, key_of_text(name, BY_NAME), (struct object_spec){ .name = name },
			   NAMING_NONE);
}

uint32_t dsos_function(struct dsos *dsos, const char *object, const char *function)
{
	const char *name = object ?: KERNEL_DSO;
	const uint32_t id =
		find_or_add(dsos, identity_key(BY_FUNCTION, name, function, strlen(function)),
			    (struct object_spec){ .name = name }, NAMING_KSYMBOL);

	if (!dso_at(dsos, id)->function)
		dso_at(dsos, id)->function = arena_strdup(&dsos->text, function);
	return id;
}

uint32_t dsos_of_named_frames(struct dsos *dsos, const struct named_frame *frame)
{
	const char *unnamed = frame->is_kernel ? KERNEL_DSO : "[unknown]";
	const char *path = frame->dso && *frame->dso ? frame->dso : unnamed;
	const struct object_spec spec = { .name = base_name(path),
					  .path = *path == '/' ? path : NULL };
	const uint32_t id = find_or_add(dsos, key_of_text(path, BY_GIVEN_PATH), spec, NAMING_GIVEN);

	dso_at(dsos, id)->is_used = true;
	if (frame->is_kernel && strcmp(path, "[unknown]") != 0)
		dso_at(dsos, id)->kind =
			strcmp(path, KERNEL_DSO) == 0 || strstr(spec.name, "vmlinu") ? "kernel"
										     : "module";
	return id;
}

static void announce(struct dsos *dsos, struct dso *dso)
{
	if (!dso->is_used || !dsos->symbolizer || dso->naming != NAMING_OBJECT)
		return;
	dso->object = symbolizer_add(dsos->symbolizer, &dso->spec);
	dso->changes_over_time = object_changes_over_time(dso->object);
}

void dsos_use(struct dsos *dsos, uint32_t id)
{
	struct dso *dso = dso_at(dsos, id);

	if (dso->is_used)
		return;
	if (!dso->spec.build_id.size && dso->spec.path)
		dso->spec.build_id = listed_build_id(dsos, &dso->spec);
	dso->is_used = true;
	announce(dsos, dso);
}

void dsos_set_jitdump(struct dsos *dsos, uint32_t id, const char *path)
{
	if (dso_at(dsos, id)->spec.jitdump_path)
		return;
	path = arena_strdup(&dsos->text, path);
	for (; id; id = dso_at(dsos, id)->next_alias) {
		dso_at(dsos, id)->spec.jitdump_path = path;
		announce(dsos, dso_at(dsos, id));
	}
}

/* With every module recorded at address 0, the last one is given the whole address space. */
static void note_unplaced_module(struct dsos *dsos, const struct dso *dso)
{
	if (dso->is_used && dso->spec.kind == OBJECT_MODULE && !dso->spec.base)
		diag_note(dsos->diags, &module_unplaced, DIAG_NO_OFFSET,
			  "kernel addresses were hidden from the recorder, so what is given to %s "
			  "may "
			  "belong to the kernel or any module; record as root, or with "
			  "kernel.kptr_restrict=0",
			  dso->spec.name);
}

void dsos_settle(struct dsos *dsos)
{
	vec_each(dso, &dsos->list) {
		note_unplaced_module(dsos, dso);
		if (dso->has_own_build_id || !dso->spec.path)
			continue;
		struct build_id id = listed_build_id(dsos, &dso->spec);

		if (id.size && table_get(&dsos->contested_paths, key_of_text(dso->spec.path, 0))) {
			id.size = 0;
			if (dso->is_used)
				diag_note(
					dsos->diags, &ambiguous_build_id, DIAG_NO_OFFSET,
					"several files were mapped as %s, and the header does not "
					"say whose build id it holds; %s",
					dso->spec.path, ADVICE_RECORD_BUILD_IDS);
		}
		if (!same_build_id(&id, &dso->spec.build_id)) {
			dso->spec.build_id = id;
			announce(dsos, dso);
		}
	}
}

void dsos_note_map(struct dsos *dsos, uint32_t id, uint64_t time)
{
	struct dso *dso = dso_at(dsos, id);

	dso->mapped.last = time;
	if (!dso->was_mapped)
		dso->mapped.first = dso->mapped.last;
	dso->was_mapped = true;
}

void dsos_check_times(struct dsos *dsos, uint64_t recording_end)
{
	vec_each(dso, &dsos->list) {
		dso->mapped.recording_end = recording_end;
		if (dso->object && dso->was_mapped && !dso->has_own_build_id)
			overwritten_check(dso->object, &dso->mapped);
	}
}

static struct object_report report_of(const struct dsos *dsos, const struct dso *dso)
{
	if (dso->object)
		return object_report(dso->object);
	if (dso->naming == NAMING_KSYMBOL)
		return (struct object_report){ .symbols = "ksymbol" };
	if (dso->naming == NAMING_GIVEN)
		return (struct object_report){ .symbols = "given" };
	if (!dsos->symbolizer)
		return (struct object_report){ .symbols = "skipped" };
	if (!dso->is_used)
		return (struct object_report){ .symbols = "unused" };
	return (struct object_report){ .symbols = "missing",
				       .reason = "the recording maps no file at these addresses" };
}

void dsos_store(const struct dsos *dsos, struct db_loader *loader)
{
	vec_each(dso, &dsos->list) {
		AUTO(text_free) struct text build_id = { 0 };
		const struct object_report report = report_of(dsos, dso);

		for (size_t i = 0; i < dso->spec.build_id.size; i++)
			text_printf(&build_id, "%02x", dso->spec.build_id.bytes[i]);
		db_insert(loader, _dso, .id = DB_INT(ID_OF(dso, &dsos->list)),
			  .recording_id = DB_INT(RECORDING_ID), .name = DB_BYTES(dso->spec.name),
			  .path = DB_BYTES(dso->spec.path), .build_id = DB_TEXT(build_id.chars),
			  .symbols = DB_TEXT(report.symbols), .source = DB_BYTES(report.source),
			  .reason = DB_BYTES(report.reason), .advice = DB_BYTES(report.advice),
			  .kind = DB_TEXT(dso->kind),
			  .link_bias = DB_INT_IF(report.has_link_bias, report.link_bias));
	}
}

void dsos_free(struct dsos *dsos)
{
	vec_free(&dsos->list);
	table_free(&dsos->by_identity);
	table_free(&dsos->first_by_path);
	table_free(&dsos->contested_paths);
	table_free(&dsos->listed_id_of_path);
	vec_free(&dsos->listed_ids);
	arena_free(&dsos->text);
}
