// SPDX-License-Identifier: GPL-2.0
/*
 * Cores whose source code has two parts: a table index for hits in the L2 or a
 * lower level and, if bit 8 is set, the off-module response (OMR) to an L2 miss.
 * All functions are NMI-safe.
 */
#include <linux/bitfield.h>

#include "arch.h"

#define L2_MISS		BIT(8)
#define L2_HIT_CODE	GENMASK(3, 0)

#define OMR_SOURCE	GENMASK(3, 0)
#define OMR_REMOTE	BIT(4)
#define OMR_HITM	BIT(5)
#define OMR_FORWARDED	BIT(6)
/* For OMR_LOCAL_SHARED, the two top bits are one field. */
#define OMR_SNOOP	GENMASK(7, 6)

enum omr_source {
	OMR_INVALID,
	OMR_LOCAL_SHARED = 2,
	OMR_LOCAL_PRIVATE,
	OMR_OTHER_IO,
	OMR_OTHER_SHARED,
	OMR_OTHER_PRIVATE,
	OMR_MMIO,
	OMR_MEMORY,		/* the first of eight regions */
};

#define NO_CACHE	(PERF_MEM_S(LVL, NA) | PERF_MEM_S(LVLNUM, NA) | PEBS_SNOOP(NA))
#define L2(snoop)	(PEBS_CACHE(L2) | PEBS_SNOOP(snoop))

static u64 omr_decode_cache(unsigned int source, unsigned int omr)
{
	static const u64 regions[] = {
		[OMR_LOCAL_SHARED]	= PERF_MEM_S(REGION, L_SHARE),
		[OMR_LOCAL_PRIVATE]	= PERF_MEM_S(REGION, L_NON_SHARE),
		[OMR_OTHER_IO]		= PERF_MEM_S(REGION, O_IO),
		[OMR_OTHER_SHARED]	= PERF_MEM_S(REGION, O_SHARE),
		[OMR_OTHER_PRIVATE]	= PERF_MEM_S(REGION, O_NON_SHARE),
	};
	static const u64 local_snoops[] = {
		PEBS_SNOOP(NA), PEBS_SNOOP(MISS), PEBS_SNOOP(HIT), PEBS_SNOOP(NONE),
	};
	u64 level = PEBS_CACHE(L3) | regions[source], snoop = PEBS_SNOOP(HIT);

	if (omr & OMR_REMOTE)
		level |= PERF_MEM_S(LVL, REM_CCE1);
	if (source == OMR_LOCAL_SHARED)
		snoop = local_snoops[FIELD_GET(OMR_SNOOP, omr)];
	else if (omr & OMR_FORWARDED)
		level |= PEBS_FORWARDED;

	return level | (omr & OMR_HITM ? PEBS_SNOOP(HITM) : snoop);
}

static u64 omr_decode_level(unsigned int omr)
{
	unsigned int source = FIELD_GET(OMR_SOURCE, omr);
	u64 level = omr & OMR_REMOTE ? PEBS_REMOTE : 0;

	if (source >= OMR_LOCAL_SHARED && source < OMR_MMIO)
		return level | omr_decode_cache(source, omr);

	if (source >= OMR_MEMORY) {
		u64 region = PERF_MEM_REGION_MEM0 + source - OMR_MEMORY;

		level |= omr & OMR_REMOTE ? PEBS_LEVEL2(RAM, REM_RAM1) : PEBS_LEVEL2(RAM, LOC_RAM);
		level |= region << PERF_MEM_REGION_SHIFT;
	} else if (source == OMR_MMIO) {
		level |= PEBS_LEVEL(RAM) | PERF_MEM_S(REGION, MMIO);
	} else if (source == OMR_INVALID) {
		level |= NO_CACHE;
	}
	return level | PEBS_SNOOP(NONE);
}

static u64 omr_decode_unlisted(const u64 *l2_hits, unsigned int code)
{
	if (code & L2_MISS)
		return omr_decode_level(code);

	return l2_hits[code & L2_HIT_CODE] ?: pebs_source_decode_reserved(code);
}

static const u64 panthercove_codes[L2_HIT_CODE + 1] = {
	[0x0] = NO_CACHE,
	[0x1] = PEBS_LEVEL(L0) | PEBS_SNOOP(NONE),
	[0x2] = PEBS_CACHE(L1) | PEBS_SNOOP(NONE),
	[0x3] = PEBS_CACHE(LFB) | PEBS_SNOOP(NONE),
	[0x4] = L2(NONE),
	[0x7] = L2(HIT),
	[0x8] = L2(HITM),
	[0x9 ... 0xa] = L2(NONE),	/* promoted a prefetch */
	[0xf] = PEBS_UNCACHED,
};

static const u64 arcticwolf_codes[L2_HIT_CODE + 1] = {
	[0x0] = NO_CACHE,
	[0x1] = PEBS_CACHE(L1) | PEBS_SNOOP(NONE),
	[0x2] = PEBS_CACHE(LFB) | PEBS_SNOOP(NONE),
	[0x3] = L2(NONE),
	[0x4] = L2(HIT),
	[0x5] = L2(HITM),
	[0x6] = PEBS_UNCACHED,
};

static u64 panthercove_decode_unlisted(unsigned int code)
{
	return omr_decode_unlisted(panthercove_codes, code);
}

static u64 arcticwolf_decode_unlisted(unsigned int code)
{
	return omr_decode_unlisted(arcticwolf_codes, code);
}

#define OMR_BITS PEBS_DEFAULTS, .code = L2_MISS | 0xff, .stlb_miss = BIT(11), .locked = BIT(12), \
	.data_blocked = BIT(13), .addr_blocked = BIT(14)

const struct pebs_source_map pebs_panthercove = {
	PEBS_CODES(panthercove_codes), .decode_unlisted = panthercove_decode_unlisted, OMR_BITS,
};

const struct pebs_source_map pebs_arcticwolf = {
	PEBS_CODES(arcticwolf_codes), .decode_unlisted = arcticwolf_decode_unlisted, OMR_BITS,
};
