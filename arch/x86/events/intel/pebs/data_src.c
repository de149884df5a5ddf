// SPDX-License-Identifier: GPL-2.0
/*
 * The encoding of the data source word for each core generation. To add one, see
 * Documentation/core-api/perf-sample/pebs.rst.
 */
#include "../../perf_event.h"
#include "data_src.h"

#define L3(snoop)	(PEBS_CACHE(L3) | PEBS_SNOOP(snoop))
#define L3_FORWARDED	(PEBS_CACHE(L3) | PEBS_FORWARDED)
#define L3_MISS		(PERF_MEM_S(LVL, MISS) | PERF_MEM_S(LVLNUM, L3))
#define LOCAL_RAM	PEBS_LEVEL2(RAM, LOC_RAM)
#define REMOTE_RAM	(PEBS_LEVEL2(RAM, REM_RAM1) | PEBS_REMOTE)
#define REMOTE_L3	(PEBS_LEVEL2(L3, REM_CCE1) | PEBS_REMOTE)
#define REMOTE(num)	(PEBS_LEVEL(num) | PEBS_REMOTE)
/* No other cache has the line: no snoop was sent, or all snoops missed. */
#define EXCLUSIVE	(PEBS_SNOOP(NONE) | PEBS_SNOOP(MISS))

/* The four-bit codes that involve neither another core nor memory, common to all cores. */
#define UNSNOOPED_CODES \
	[0x0] = L3_MISS | PEBS_SNOOP(NA), \
	[0x1] = PEBS_CACHE(L1) | PEBS_SNOOP(NONE), \
	[0x2] = PEBS_CACHE(LFB) | PEBS_SNOOP(NONE), \
	[0x3] = PEBS_CACHE(L2) | PEBS_SNOOP(NONE), \
	[0x4] = L3(NONE), \
	[0xe] = PEBS_LEVEL2(NA, IO) | PEBS_SNOOP(NONE), \
	[0xf] = PEBS_UNCACHED

#define NEHALEM_SNOOP_CODES \
	[0x5] = L3(HIT), \
	[0x6] = L3(HITM), \
	[0x7] = L3(HITM)

#define SANDYBRIDGE_SNOOP_CODES \
	[0x5] = L3(MISS), \
	[0x6] = L3(HIT), \
	[0x7] = L3(HITM)

#define NEHALEM_MISS_CODES \
	[0x9] = REMOTE_L3 | PEBS_SNOOP(HITM), \
	[0xa] = LOCAL_RAM | PEBS_SNOOP(HIT), \
	[0xb] = REMOTE_RAM | PEBS_SNOOP(HIT), \
	[0xc] = LOCAL_RAM | EXCLUSIVE, \
	[0xd] = REMOTE_RAM | EXCLUSIVE

#define SKYLAKE_MISS_CODES \
	[0xa] = LOCAL_RAM | PEBS_SNOOP(HIT), \
	[0xb] = REMOTE(RAM) | PEBS_SNOOP(NONE), \
	[0xc] = REMOTE(ANY_CACHE) | PEBS_FORWARDED, \
	[0xd] = REMOTE(ANY_CACHE) | PEBS_SNOOP(HITM)

static const u64 nehalem_codes[] = {
	UNSNOOPED_CODES, NEHALEM_SNOOP_CODES, NEHALEM_MISS_CODES,
	[0x8] = REMOTE_L3 | PEBS_SNOOP(HIT),
};

static const u64 sandybridge_codes[] = {
	UNSNOOPED_CODES, SANDYBRIDGE_SNOOP_CODES, NEHALEM_MISS_CODES,
	[0x8] = REMOTE_L3 | PEBS_SNOOP(HIT),
};

static const u64 skylake_codes[] = {
	UNSNOOPED_CODES, SANDYBRIDGE_SNOOP_CODES, SKYLAKE_MISS_CODES,
	[0x8] = PEBS_LEVEL(L4) | PEBS_SNOOP(HIT),
	[0x9] = REMOTE(L4) | PEBS_SNOOP(HIT),
};

/* Servers use the L4 codes for persistent memory. */
static const u64 skylake_pmem_codes[] = {
	UNSNOOPED_CODES, SANDYBRIDGE_SNOOP_CODES, SKYLAKE_MISS_CODES,
	[0x8] = PEBS_LEVEL(PMEM) | PEBS_SNOOP(HIT),
	[0x9] = REMOTE(PMEM) | PEBS_SNOOP(HIT),
};

static const u64 gracemont_codes[] = {
	UNSNOOPED_CODES, NEHALEM_SNOOP_CODES, NEHALEM_MISS_CODES,
	[0x8] = L3_FORWARDED,
};

static const u64 crestmont_codes[] = {
	UNSNOOPED_CODES,
	[0x5] = L3(MISS),
	[0x6] = L3(HIT),
	[0x7] = L3_FORWARDED,
	[0x8] = L3(HITM),
	[0x9] = REMOTE_L3 | PEBS_SNOOP(HITM),
	[0xa] = LOCAL_RAM | PEBS_SNOOP(NONE),
	[0xb] = REMOTE(RAM) | PEBS_SNOOP(NONE),
	[0xc] = REMOTE(RAM) | PEBS_FORWARDED,
	[0xd] = REMOTE(RAM) | PEBS_SNOOP(HITM),
};

static const u64 lioncove_codes[] = {
	[0x00] = L3_MISS | PEBS_SNOOP(NA),
	[0x01 ... 0x02] = PEBS_CACHE(L1) | PEBS_SNOOP(NONE),
	[0x03] = PEBS_CACHE(LFB) | PEBS_SNOOP(NONE),
	[0x05] = PEBS_CACHE(L2) | PEBS_SNOOP(NONE),
	[0x06] = PEBS_LEVEL(L2_MHB) | PEBS_SNOOP(NONE),
	[0x08] = L3(NONE),
	[0x0c] = L3_FORWARDED,
	[0x0d] = L3(HITM),
	[0x0f] = L3_MISS | PERF_MEM_S(LVL, L3) | PEBS_SNOOP(HITM),
	[0x10] = PEBS_LEVEL(MSC) | PEBS_SNOOP(NONE),
	[0x11] = LOCAL_RAM | PEBS_SNOOP(NONE),
};

#define WESTMERE_BITS	PEBS_DEFAULTS, .code = 0xf, .stlb_miss = BIT(4), .locked = BIT(5)
#define GOLDENCOVE_BITS	WESTMERE_BITS, .data_blocked = BIT(6), .addr_blocked = BIT(7)

const struct pebs_source_map pebs_nehalem = {
	PEBS_CODES(nehalem_codes), .code = 0xf,
	.tlb_hit = PERF_MEM_S(TLB, NA) | PERF_MEM_S(LOCK, NA),
};

const struct pebs_source_map pebs_westmere = {
	PEBS_CODES(nehalem_codes), WESTMERE_BITS,
};

const struct pebs_source_map pebs_sandybridge = {
	PEBS_CODES(sandybridge_codes), WESTMERE_BITS,
};

const struct pebs_source_map pebs_skylake = {
	PEBS_CODES(skylake_codes), WESTMERE_BITS,
};

const struct pebs_source_map pebs_skylake_pmem = {
	PEBS_CODES(skylake_pmem_codes), WESTMERE_BITS,
};

const struct pebs_source_map pebs_goldencove = {
	PEBS_CODES(skylake_codes), GOLDENCOVE_BITS,
};

const struct pebs_source_map pebs_goldencove_pmem = {
	PEBS_CODES(skylake_pmem_codes), GOLDENCOVE_BITS,
};

const struct pebs_source_map pebs_lioncove = {
	PEBS_CODES(lioncove_codes), PEBS_DEFAULTS, .code = 0xff,
	.decode_unlisted = pebs_source_decode_reserved,
	.stlb_miss = BIT(10), .locked = BIT(11), .data_blocked = BIT(12), .addr_blocked = BIT(13),
};

/* Bits 4 and 5 are swapped with respect to the P-cores. */
const struct pebs_source_map pebs_gracemont = {
	PEBS_CODES(gracemont_codes), PEBS_DEFAULTS, .code = 0xf,
	.locked = BIT(4), .stlb_miss = BIT(5), .data_blocked = BIT(6),
};

/* Bit 4 belongs to the code, but has no documented values. */
const struct pebs_source_map pebs_crestmont = {
	PEBS_CODES(crestmont_codes), PEBS_DEFAULTS, .code = 0xf,
	.locked = BIT(5), .stlb_miss = BIT(6), .data_blocked = BIT(7),
};

/* Without a latency, a store reports only an L1 hit, in bit 0. */
#define STORE_L1(result) (PERF_MEM_S(LVL, L1) | PERF_MEM_S(LVL, result) | PEBS_SNOOP(NA))
#define NO_DETAIL	(PERF_MEM_S(TLB, NA) | PERF_MEM_S(LOCK, NA) | PERF_MEM_S(LVLNUM, NA))

static const u64 store_codes[] = { STORE_L1(MISS), STORE_L1(HIT) };
static const u64 no_codes[] = { PERF_MEM_S(LVL, NA) | PEBS_SNOOP(NA) };

static const struct pebs_source_map sandybridge_store = {
	PEBS_CODES(store_codes), .code = 0x1, .tlb_hit = PEBS_STLB_HIT,
	.stlb_miss = BIT(4), .locked = BIT(5),
};

static const struct pebs_source_map haswell_store = {
	PEBS_CODES(store_codes), .code = 0x1, .tlb_hit = NO_DETAIL,
};

static const struct pebs_source_map no_source = {
	PEBS_CODES(no_codes), .tlb_hit = NO_DETAIL,
};

/**
 * pebs_source_decode_reserved - decode a code that has no documented meaning
 * @code: the code
 *
 * Context: Any, including NMI.
 * Return: "not available", in the bits of union perf_mem_data_src.
 */
u64 pebs_source_decode_reserved(unsigned int code)
{
	return PERF_MEM_S(LVLNUM, NA) | PEBS_SNOOP(NA);
}

/**
 * pebs_source_select - choose how to read an event's data source words
 * @core: the encoding of this core's latency events
 * @hw_flags: the PERF_X86_EVENT_* flags that the event's constraint gave it
 *
 * Context: Any, including NMI.
 * Return: the argument for pebs_source_decode().
 */
struct pebs_source pebs_source_select(const struct pebs_source_map *core, int hw_flags)
{
	struct pebs_source source = { .map = core, .valid = U32_MAX, .op = PERF_MEM_OP_NA };

	if (hw_flags & (PERF_X86_EVENT_PEBS_ST | PERF_X86_EVENT_PEBS_ST_HSW |
			PERF_X86_EVENT_PEBS_STLAT))
		source.op = PERF_MEM_OP_STORE;
	else if (hw_flags & (PERF_X86_EVENT_PEBS_LDLAT | PERF_X86_EVENT_PEBS_LD_HSW |
			     PERF_X86_EVENT_PEBS_LAT_HYBRID))
		source.op = PERF_MEM_OP_LOAD;

	if (hw_flags & (PERF_X86_EVENT_PEBS_LDLAT | PERF_X86_EVENT_PEBS_LAT_HYBRID))
		return source;

	if (hw_flags & PERF_X86_EVENT_PEBS_STLAT)
		source.valid = ~(core->data_blocked | core->addr_blocked);
	else if (hw_flags & PERF_X86_EVENT_PEBS_ST_HSW)
		source.map = &haswell_store;
	else if (hw_flags & PERF_X86_EVENT_PEBS_ST)
		source.map = &sandybridge_store;
	else
		source.map = &no_source;

	return source;
}
