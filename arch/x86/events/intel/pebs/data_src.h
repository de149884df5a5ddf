/* SPDX-License-Identifier: GPL-2.0 */
/* Convert the data source word of a PEBS record to union perf_mem_data_src. */
#ifndef _X86_EVENTS_INTEL_PEBS_DATA_SRC_H
#define _X86_EVENTS_INTEL_PEBS_DATA_SRC_H

#include <linux/perf_event.h>

/**
 * struct pebs_source_map - how one core type encodes the data source word
 * @codes: level and snoop result by source code; 0 where the code has no entry
 * @decode_unlisted: decodes the codes that have no entry; NULL if all have one
 * @tlb_hit: the result if the @stlb_miss bit is clear
 * @unblocked: the result if both blocked bits are clear
 * @nr_codes: length of @codes
 * @code: the low bits that hold the source code
 * @stlb_miss: the bit for a miss in the second-level TLB
 * @locked: the bit for a locked access
 * @data_blocked: the bit for a load that an earlier store could not forward to
 * @addr_blocked: the bit for a load that waited for an earlier store's address
 *
 * A bit that the core lacks is 0. No value here includes PERF_MEM_OP_*, which
 * depends on the event.
 */
struct pebs_source_map {
	const u64	*codes;
	u64		(*decode_unlisted)(unsigned int code);
	u64		tlb_hit;
	u64		unblocked;
	u16		nr_codes;
	u16		code;
	u16		stlb_miss;
	u16		locked;
	u16		data_blocked;
	u16		addr_blocked;
};

extern const struct pebs_source_map pebs_nehalem, pebs_westmere, pebs_sandybridge;
extern const struct pebs_source_map pebs_skylake, pebs_skylake_pmem;
extern const struct pebs_source_map pebs_goldencove, pebs_goldencove_pmem, pebs_lioncove;
extern const struct pebs_source_map pebs_gracemont, pebs_crestmont;

/* Macros for the entries of the code tables. */
#define PEBS_LEVEL(num)		(PERF_MEM_S(LVL, HIT) | PERF_MEM_S(LVLNUM, num))
/* Also set the bit in mem_lvl, for tools that predate mem_lvl_num. */
#define PEBS_LEVEL2(num, bit)	(PEBS_LEVEL(num) | PERF_MEM_S(LVL, bit))
#define PEBS_CACHE(level)	PEBS_LEVEL2(level, level)
#define PEBS_REMOTE		PERF_MEM_S(REMOTE, REMOTE)
#define PEBS_SNOOP(result)	PERF_MEM_S(SNOOP, result)
#define PEBS_FORWARDED		PERF_MEM_S(SNOOPX, FWD)
#define PEBS_UNCACHED		(PEBS_LEVEL2(NA, UNC) | PEBS_SNOOP(NONE))
#define PEBS_STLB_MISS		(PERF_MEM_S(TLB, L2) | PERF_MEM_S(TLB, MISS))
#define PEBS_STLB_HIT		(PERF_MEM_S(TLB, L2) | PERF_MEM_S(TLB, HIT))

#define PEBS_CODES(table)	.codes = (table), .nr_codes = ARRAY_SIZE(table)
/* For a core that reports TLB misses, though not which of its TLBs hit. */
#define PEBS_DEFAULTS \
	.tlb_hit = PEBS_STLB_HIT | PERF_MEM_S(TLB, L1), .unblocked = PERF_MEM_S(BLK, NA)

/**
 * struct pebs_source - how to read the data source word for one event
 * @map: the encoding
 * @valid: the bits of the word that are valid for this event
 * @op: PERF_MEM_OP_*
 */
struct pebs_source {
	const struct pebs_source_map	*map;
	u32				valid;
	u32				op;
};

struct pebs_source pebs_source_select(const struct pebs_source_map *core, int hw_flags);
u64 pebs_source_decode_reserved(unsigned int code);

/* Return the value of PERF_SAMPLE_DATA_SRC for @word. NMI-safe. */
static __always_inline u64 pebs_source_decode(const struct pebs_source *source, u64 word)
{
	const struct pebs_source_map *map = source->map;
	u32 bits = word & source->valid, code = bits & map->code;
	u64 level = likely(code < map->nr_codes) ? map->codes[code] : 0;
	u64 tlb = map->tlb_hit, unblocked = map->unblocked, blocked;

	if (unlikely(!level))
		level = map->decode_unlisted(code);

	blocked = (bits & map->data_blocked ? PERF_MEM_S(BLK, DATA) : 0) |
		  (bits & map->addr_blocked ? PERF_MEM_S(BLK, ADDR) : 0);

	return source->op | level | (blocked ?: unblocked) |
	       (bits & map->stlb_miss ? PEBS_STLB_MISS : tlb) |
	       (bits & map->locked ? PERF_MEM_S(LOCK, LOCKED) : 0);
}

#endif /* _X86_EVENTS_INTEL_PEBS_DATA_SRC_H */
