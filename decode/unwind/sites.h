/* What is known about unwinding from each address, cached. Private to symbols/. */
#pragma once

#include "decode/unwind/arch.h"
#include "decode/unwind/cfi_compile.h"
#include "decode/unwind/process.h"

enum site_kind {
	SITE_DESCRIBED, /* the binary has a rule */
	SITE_INFERRED,	/* the instruction there implies one */
	SITE_NO_RULE,
	SITE_ENTRY_CODE, /* no rule, at the program's entry point */
	SITE_DEAD_END,	 /* no rule, at a return address that is not meant to be returned to */
	SITE_FIBER_START,
	SITE_BAD_RULE,
	SITE_MISSING_BINARY,
	SITE_UNMAPPED,
};

struct unwind_site {
	const struct cfi_rule *rule; /* for the first two kinds */
	uint8_t kind;		     /* enum site_kind */
	bool is_in_vdso;
};

/* Small enough to stay in the CPU's cache while stack copies stream through it. */
#define RECENT_SET_BITS 10
#define RECENT_WAYS 4

struct recent_site {
	uint64_t pc;
	uint32_t version;
	uint32_t site;
};

/* The newest first. */
struct recent_set {
	struct recent_site ways[RECENT_WAYS];
};

struct site_file {
	struct cfi_file *file;
	bool was_sought;
};

/* A zeroed one is empty. */
struct unwind_sites {
	const struct unwind_arch *arch;
	/* By process and address. Leaves are many and seldom recur, so they are kept apart. */
	struct recent_set callers[BIT(RECENT_SET_BITS)], leaves[BIT(RECENT_SET_BITS)];
	struct table by_offset; /* and object, so that processes share them */
	struct table by_content;
	VEC(struct unwind_site) sites; /* each distinct one once */
	VEC(struct site_file) files;   /* by object_index() */
	struct cfi_store rules;
};

/* An index into `sites`. */
uint32_t unwind_site_load(struct unwind_sites *sites, const struct unwind_process *process,
			  uint64_t pc, bool is_exact);
void unwind_sites_free(struct unwind_sites *sites);

static inline struct unwind_site unwind_site_at(struct unwind_sites *sites,
						const struct unwind_process *process, uint64_t pc,
						bool is_exact)
{
	const uint64_t hash = (pc ^ (uint64_t)process->version << 32) * 0x9e3779b97f4a7c15ULL;
	struct recent_site *ways =
		(is_exact ? sites->leaves : sites->callers)[hash >> (64 - RECENT_SET_BITS)].ways;

	for (size_t i = 0; i < RECENT_WAYS; i++)
		if (ways[i].pc == pc && ways[i].version == process->version)
			return sites->sites.items[ways[i].site];
	memmove(ways + 1, ways, (RECENT_WAYS - 1) * sizeof(*ways));
	*ways = (struct recent_site){ pc, process->version,
				      unwind_site_load(sites, process, pc, is_exact) };
	return sites->sites.items[ways->site];
}
