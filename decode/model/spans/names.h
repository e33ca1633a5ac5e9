/* What spans and their errors are called. Ids are 1-based, and are those of the rows. */
#pragma once

#include "base/arena.h"
#include "base/table.h"
#include "base/vec.h"
#include "decode/model/spans/abi.h"
#include "formats/db/loader.h"

struct span_name {
	const char *kind, *name;
};

/* A zeroed one is empty. */
struct span_names {
	const struct abi *abi;
	VEC(struct span_name) list;
	VEC(const char *) syscalls;
	VEC(int) errors;
	struct table by_address, by_text, syscall_index, error_index;
	struct arena text;
};

/* Lasts as long as `names`. One that is unknown is `fallback`, or if that is empty its number. */
const char *span_names_syscall(struct span_names *names, bool is_32_bit, int64_t number,
			       const char *fallback);
/* Both strings outlive `names`. `device` is in the kernel's form, or 0. */
uint32_t span_names_intern(struct span_names *names, const char *kind, const char *name,
			   uint32_t device);
/* 0 unless the result is a negative errno. */
uint32_t span_names_error(struct span_names *names, int64_t result);
void span_names_store(const struct span_names *names, struct db_loader *loader);
void span_names_free(struct span_names *names);
