/* The objects that a recording maps, each once. Ids are 1-based, and are those of the rows. */
#pragma once

#include "base/arena.h"
#include "base/table.h"
#include "decode/model/facts.h"
#include "decode/symbols/object_layout.h"
#include "decode/symbols/search/overwritten.h"
#include "decode/symbols/symbols.h"
#include "formats/db/loader.h"

/* Where a dso's names come from. */
enum dso_naming {
	NAMING_NONE,	/* "[unknown]", a guest, a map of data */
	NAMING_OBJECT,	/* the symbolizer */
	NAMING_KSYMBOL, /* it is one function, named by the kernel */
	NAMING_GIVEN,	/* its frames came with their names */
};

struct dso {
	struct object_spec spec;
	enum dso_naming naming;
	const char *function;  /* the only one, under NAMING_KSYMBOL */
	struct object *object; /* once an address fell in it, if symbols are wanted */
	struct map_times mapped;
	struct object_layout layout;
	bool was_mapped, has_layout;
	const char *kind; /* NULL: the schema works it out */
	bool is_used;
	bool changes_over_time;
	uint32_t next_alias;   /* another name for the same process's generated code */
	bool has_own_build_id; /* from its map, rather than from the list by path */
};

struct dsos {
	struct symbolizer *symbolizer; /* NULL under --no-symbols */
	struct diags *diags;
	VEC(struct dso) list;
	struct table by_identity;
	struct table first_by_path, contested_paths;
	VEC(struct build_id) listed_ids;
	struct table listed_id_of_path;
	struct arena text;
};

static inline struct dso *dso_at(const struct dsos *dsos, uint32_t id)
{
	return &dsos->list.items[id - 1];
}

uint32_t dsos_file(struct dsos *dsos, const struct mapping *map);
uint32_t dsos_kernel(struct dsos *dsos, const struct mapping *map);
uint32_t dsos_module(struct dsos *dsos, const struct mapping *map);
/* Always a new one. */
uint32_t dsos_anonymous(struct dsos *dsos, int32_t pid);
/* The same code under the name of a map, such as a memfd's. */
uint32_t dsos_anonymous_alias(struct dsos *dsos, uint32_t anonymous, const char *path);
/* One that has a name and nothing behind it. */
uint32_t dsos_named(struct dsos *dsos, const char *name);
/* One function that the kernel named. `object` is NULL for a piece of the kernel itself. */
uint32_t dsos_function(struct dsos *dsos, const char *object, const char *function);
/* The one whose frames come with their names. */
uint32_t dsos_of_named_frames(struct dsos *dsos, const struct named_frame *frame);

void dsos_list_build_id(struct dsos *dsos, const char *path, const struct build_id *id);
/* An address fell in it: its symbols start to load. */
void dsos_use(struct dsos *dsos, uint32_t id);
void dsos_set_jitdump(struct dsos *dsos, uint32_t id, const char *path);
/* After the last record: applies build ids that came late, and withdraws doubtful ones. */
void dsos_settle(struct dsos *dsos);

/* Its code was mapped at that time. */
void dsos_note_map(struct dsos *dsos, uint32_t id, uint64_t time);
/* Once addresses have names: warns of files that were overwritten after they were mapped. */
void dsos_check_times(struct dsos *dsos, uint64_t recording_end);

void dsos_store(const struct dsos *dsos, struct db_loader *loader);
void dsos_free(struct dsos *dsos);
