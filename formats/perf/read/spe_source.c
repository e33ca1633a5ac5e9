/* Where an SPE record's data came from, in the terms that the kernel uses for other hardware. */
#include "formats/perf/read/spe.h"

#include <linux/perf_event.h>

#define FROM(level, number) (PERF_MEM_S(LVL, level) | PERF_MEM_S(LVLNUM, number))
#define FROM_PEER (2ULL << PERF_MEM_SNOOPX_SHIFT) /* which older kernel headers lack */

#define HIT PERF_MEM_S(LVL, HIT)
#define MISS PERF_MEM_S(LVL, MISS)
#define REMOTE PERF_MEM_S(REMOTE, REMOTE)
#define UNSHARED PERF_MEM_S(SNOOP, NONE)

#define L1_CACHE (FROM(L1, L1) | HIT | UNSHARED)
#define L2_CACHE (FROM(L2, L2) | HIT | UNSHARED)
#define PEER_CORE (FROM(L2, L2) | HIT | FROM_PEER)
#define PEER_CLUSTER (FROM(L3, L3) | HIT | FROM_PEER)
#define SYSTEM_CACHE (FROM(L3, L3) | HIT | PERF_MEM_S(SNOOP, HIT))
#define OTHER_SOCKET (FROM(REM_CCE1, ANY_CACHE) | REMOTE | FROM_PEER)
#define MEMORY (FROM(LOC_RAM, RAM) | HIT | UNSHARED)

enum {
	SOURCES = 16,
	IMPLEMENTER_AT = 24,
	IMPLEMENTER_ARM = 0x41,
	IMPLEMENTER_AMPERE = 0xc0,
	PART_AT = 4,
	PART_BITS = 0xfff,
	PART_AMPERE_ONE = 0xac3,
	PART_AMPERE_ONE_A = 0xac4,
};

/* Each design numbers its sources in its own way. 0 for one that is not known. */
static uint64_t numbered_source(uint16_t source, uint64_t midr)
{
	/* Neoverse N1, N2, V1, V2 and V3, then the Cortex cores. */
	static const uint16_t arm_parts[] = { 0xd0c, 0xd49, 0xd40, 0xd4f, 0xd84,
					      0xd44, 0xd4b, 0xd4c, 0xd4d, 0xd4e,
					      0xd81, 0xd82, 0xd85, 0xd87, 0xd89 };
	static const uint64_t arm[SOURCES] = {
		[0] = L1_CACHE,	     [8] = L2_CACHE,	  [9] = PEER_CORE,     [10] = PEER_CLUSTER,
		[11] = SYSTEM_CACHE, [12] = PEER_CLUSTER, [13] = OTHER_SOCKET, [14] = MEMORY,
	};
	static const uint64_t ampere[SOURCES] = {
		[0] = PEER_CORE, [3] = SYSTEM_CACHE, [5] = OTHER_SOCKET,
		[7] = MEMORY,	 [8] = L1_CACHE,     [9] = L2_CACHE,
	};
	const uint8_t implementer = (uint8_t)(midr >> IMPLEMENTER_AT);
	const uint16_t part = midr >> PART_AT & PART_BITS;

	if (source >= SOURCES)
		return 0;
	for (size_t i = 0; implementer == IMPLEMENTER_ARM && i < COUNT_OF(arm_parts); i++)
		if (part == arm_parts[i])
			return arm[source];
	if (implementer == IMPLEMENTER_AMPERE &&
	    (part == PART_AMPERE_ONE || part == PART_AMPERE_ONE_A))
		return ampere[source];
	return 0;
}

/* The farthest cache that the events name, and whether it had the data. */
static uint64_t level_from_events(uint32_t events)
{
	if (events & (SPE_LAST_LEVEL_ACCESS | SPE_LAST_LEVEL_MISS))
		return FROM(L3, L3) | (events & SPE_LAST_LEVEL_MISS ? MISS : HIT);
	if (events & (SPE_L2_ACCESS | SPE_L2_MISS))
		return FROM(L2, L2) | (events & SPE_L2_MISS ? MISS : HIT);
	if (events & SPE_RECENTLY_FETCHED && events & SPE_L1_MISS)
		return FROM(LFB, LFB) | HIT;
	if (events & (SPE_L1_ACCESS | SPE_L1_MISS))
		return FROM(L1, L1) | (events & SPE_L1_MISS ? MISS : HIT);
	return FROM(NA, NA);
}

uint64_t spe_data_source(const struct spe_record *record, uint64_t midr)
{
	const uint32_t events = record->events;
	const bool is_load = record->operation == SPE_LOAD;

	if (!is_load && record->operation != SPE_STORE)
		return 0;
	uint64_t bits = is_load && record->has_source ? numbered_source(record->source, midr) : 0;

	if (!bits)
		bits = level_from_events(events);
	if (events & SPE_SNOOPED)
		bits = (bits & ~(UNSHARED | PERF_MEM_S(SNOOP, HIT))) |
		       (events & SPE_MODIFIED ? PERF_MEM_S(SNOOP, HITM) : PERF_MEM_S(SNOOP, HIT));
	if (events & SPE_REMOTE)
		bits |= REMOTE;
	if (events & (SPE_TLB_ACCESS | SPE_TLB_MISS))
		bits |= PERF_MEM_S(TLB, WK) |
			(events & SPE_TLB_MISS ? PERF_MEM_S(TLB, MISS) : PERF_MEM_S(TLB, HIT));
	return bits | (is_load ? PERF_MEM_S(OP, LOAD) : PERF_MEM_S(OP, STORE));
}
