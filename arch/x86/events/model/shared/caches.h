/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A small cache hierarchy and a TLB, to give accesses a data source and a latency.
 *
 * Each CPU has an L1, an L2 and a TLB. The shared L3 includes the other levels
 * and records which CPUs hold a line, and whether one has modified it. All are
 * direct mapped. CPUs update the L3 without a lock; a lost update causes one
 * wrong data source.
 */
#ifndef _X86_EVENTS_MODEL_SHARED_CACHES_H
#define _X86_EVENTS_MODEL_SHARED_CACHES_H

#include "events.h"

#define MODEL_LINE_SIZE		64
#define MODEL_L1_LINES		((32 << 10) / MODEL_LINE_SIZE)
#define MODEL_L2_LINES		((256 << 10) / MODEL_LINE_SIZE)
#define MODEL_L3_LINES		((8 << 20) / MODEL_LINE_SIZE)
#define MODEL_TLB_ENTRIES	1024
#define MODEL_PAGE_SHIFT	12

#define MODEL_L3_SHARERS	GENMASK_ULL(31, 0)
#define MODEL_L3_MODIFIED	BIT_ULL(32)
#define MODEL_L3_TAG		GENMASK_ULL(63, 33)

enum model_level { LEVEL_L1, LEVEL_L2, LEVEL_L3, LEVEL_OTHER_CPU, LEVEL_MEMORY };

/* One CPU's. The caches hold physical line numbers, and the TLB page frame numbers. */
struct model_caches {
	u32 l1[MODEL_L1_LINES], l2[MODEL_L2_LINES], tlb[MODEL_TLB_ENTRIES];
};

/**
 * struct model_access - a load or a store
 * @address: the virtual address
 * @physical: the physical address
 * @store: it is a store
 * @locked: its instruction is atomic
 * @level: a result: the &enum model_level that had the line
 * @events: a result: a mask of &enum model_event
 * @latency: a result, in cycles
 */
struct model_access {
	u64 address, physical;
	u8 store, locked, level;
	u32 events, latency;
};

static inline enum model_level model_access_line(struct model_caches *caches, u64 *l3,
						 unsigned int cpu, u64 line, bool store)
{
	u64 cpu_bit = BIT_ULL(cpu % 32);
	u64 tag = FIELD_PREP(MODEL_L3_TAG, line / MODEL_L3_LINES + 1);
	u64 state = READ_ONCE(l3[line % MODEL_L3_LINES]);
	enum model_level level;

	if ((state & MODEL_L3_TAG) != tag) {
		level = LEVEL_MEMORY;
		state = tag;
	} else if (!(state & cpu_bit)) {
		level = state & MODEL_L3_MODIFIED ? LEVEL_OTHER_CPU : LEVEL_L3;
		state &= ~MODEL_L3_MODIFIED;
	} else if (store && (state & MODEL_L3_SHARERS) != cpu_bit) {
		level = LEVEL_L3;
	} else if (caches->l1[line % MODEL_L1_LINES] == (u32)line) {
		level = LEVEL_L1;
	} else {
		level = caches->l2[line % MODEL_L2_LINES] == (u32)line ? LEVEL_L2 : LEVEL_L3;
	}
	caches->l1[line % MODEL_L1_LINES] = line;
	caches->l2[line % MODEL_L2_LINES] = line;
	WRITE_ONCE(l3[line % MODEL_L3_LINES], cpu_bit | (store ? tag | MODEL_L3_MODIFIED : state));
	return level;
}

/* Perform @access on @cpu, which owns @caches, and set its results. */
static inline void model_perform_access(struct model_caches *caches, u64 *l3, unsigned int cpu,
					struct model_access *access)
{
	static const struct { u32 events, latency; } levels[] = {
		[LEVEL_L1]		= { EV_L1_HIT, 5 },
		[LEVEL_L2]		= { EV_L1_MISS, 14 },
		[LEVEL_L3]		= { EV_L1_MISS | EV_LLC_HIT, 40 },
		[LEVEL_OTHER_CPU]	= { EV_L1_MISS | EV_LLC_HIT, 90 },
		[LEVEL_MEMORY]		= { EV_L1_MISS | EV_LLC_MISS, 200 },
	};
	u32 *tlb_entry = &caches->tlb[(access->address >> MODEL_PAGE_SHIFT) % MODEL_TLB_ENTRIES];
	u32 frame = access->physical >> MODEL_PAGE_SHIFT;

	access->level = model_access_line(caches, l3, cpu, access->physical / MODEL_LINE_SIZE,
					  access->store);
	access->latency = levels[access->level].latency;
	access->events = levels[access->level].events | (*tlb_entry != frame ? EV_TLB_MISS : 0) |
			 (access->store ? EV_STORE : EV_LOAD | EV_LOAD_LATENCY);
	*tlb_entry = frame;
}

#endif /* _X86_EVENTS_MODEL_SHARED_CACHES_H */
