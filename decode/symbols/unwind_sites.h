/* What is known about unwinding from each address, cached. Private to symbols/. */
#pragma once

#include "decode/symbols/cfi_compile.h"
#include "decode/symbols/unwind.h"
#include "decode/symbols/unwind_arch.h"

enum site_kind {
	SITE_DESCRIBED, /* the binary has a rule */
	SITE_INFERRED,	/* the instruction there implies one */
	SITE_NO_RULE,
	SITE_ENTRY_CODE, /* no rule, at the program's entry point */
	SITE_BAD_RULE,
	SITE_MISSING_BINARY,
	SITE_UNMAPPED,
};

struct unwind_site {
	const struct cfi_rule *rule; /* for the first two kinds */
	uint8_t kind;		     /* enum site_kind */
	bool is_in_vdso;
};

#define RECENT_SITE_BITS 14

struct recent_site {
	uint64_t pc;
	uint32_t version;
	bool is_exact;
	struct unwind_site site;
};

struct site_file {
	struct cfi_file *file;
	bool was_sought;
};

/* A zeroed one is empty. */
struct unwind_sites {
	const struct unwind_arch *arch;
	struct recent_site recent[BIT(RECENT_SITE_BITS)]; /* by process and address */
	struct table index; /* by object and offset, so that processes share them */
	VEC(struct unwind_site) sites;
	VEC(struct site_file) files; /* by object_index() */
	struct cfi_store rules;
};

struct unwind_site unwind_site_load(struct unwind_sites *sites,
				    const struct unwind_process *process, uint64_t pc,
				    bool is_exact);
void unwind_sites_free(struct unwind_sites *sites);

static inline struct unwind_site unwind_site_at(struct unwind_sites *sites,
						const struct unwind_process *process, uint64_t pc,
						bool is_exact)
{
	const uint64_t hash = (pc ^ (uint64_t)process->version << 32) * 0x9e3779b97f4a7c15ULL;
	struct recent_site *slot = &sites->recent[hash >> (64 - RECENT_SITE_BITS)];

	if (UNLIKELY(slot->pc != pc || slot->version != process->version ||
		     slot->is_exact != is_exact))
		*slot = (struct recent_site){ pc, process->version, is_exact,
					      unwind_site_load(sites, process, pc, is_exact) };
	return slot->site;
}
