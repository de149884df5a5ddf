// SPDX-License-Identifier: GPL-2.0
/* Data source words and their meaning, as "perf mem report" would print it. */
#include <kunit/test.h>

#include "../decode.h"

#define HW(flag)	PERF_X86_EVENT_PEBS_##flag
#define HYBRID_LOAD	(HW(LAT_HYBRID) | HW(LD_HSW))

static union perf_mem_data_src decode_source(const struct pebs_source_map *core, int hw_flags,
					     u64 word)
{
	struct pebs_source source = pebs_source_select(core, hw_flags);

	return (union perf_mem_data_src){ .val = pebs_source_decode(&source, word) };
}

/* Format @src as in "remote-RAM/hit", omitting the snoop result "none". */
static void format_data_src(char *text, size_t size, union perf_mem_data_src src)
{
	static const char * const levels[16] = {
		[PERF_MEM_LVLNUM_L1] = "L1", [PERF_MEM_LVLNUM_L2] = "L2",
		[PERF_MEM_LVLNUM_L3] = "L3", [PERF_MEM_LVLNUM_L4] = "L4",
		[PERF_MEM_LVLNUM_L2_MHB] = "MHB", [PERF_MEM_LVLNUM_MSC] = "MSC",
		[PERF_MEM_LVLNUM_ANY_CACHE] = "cache", [PERF_MEM_LVLNUM_LFB] = "LFB",
		[PERF_MEM_LVLNUM_RAM] = "RAM", [PERF_MEM_LVLNUM_PMEM] = "PMEM",
		[PERF_MEM_LVLNUM_NA] = "?",
	};

	scnprintf(text, size, "%s%s%s%s%s%s%s%s%s ",
		  src.mem_lvl & PERF_MEM_LVL_MISS ? "not-" : "", src.mem_remote ? "remote-" : "",
		  levels[src.mem_lvl_num],
		  src.mem_lvl & PERF_MEM_LVL_IO ? "io" : "",
		  src.mem_lvl & PERF_MEM_LVL_UNC ? "uncached" : "",
		  src.mem_snoop & PERF_MEM_SNOOP_MISS ? "/miss" : "",
		  src.mem_snoop & PERF_MEM_SNOOP_HIT ? "/hit" : "",
		  src.mem_snoop & PERF_MEM_SNOOP_HITM ? "/hitm" : "",
		  src.mem_snoopx & PERF_MEM_SNOOPX_FWD ? "/fwd" : "");
}

#define FOUR_BITS(codes_5_to_d)	"not-L3 L1 LFB L2 L3 " codes_5_to_d " ?io ?uncached "
#define OLD_MEMORY	" remote-L3/hitm RAM/hit remote-RAM/hit RAM/miss remote-RAM/miss"
#define CRESTMONT_RAM	" RAM remote-RAM remote-RAM/fwd remote-RAM/hitm"
#define NEHALEM		FOUR_BITS("L3/hit L3/hitm L3/hitm remote-L3/hit" OLD_MEMORY)
#define SKYLAKE(l4)	FOUR_BITS("L3/miss L3/hit L3/hitm " l4 "/hit remote-" l4 "/hit RAM/hit " \
				  "remote-RAM remote-cache/fwd remote-cache/hitm")

static const struct core_vector {
	const char *name;
	const struct pebs_source_map *core;
	int hw_flags;
	int stlb_miss, locked, data_blocked, addr_blocked;	/* bit numbers, or 0 */
	const char *codes;
} cores[] = {
	{ "Nehalem", &pebs_nehalem, HW(LDLAT), 0, 0, 0, 0, NEHALEM },
	{ "Westmere", &pebs_westmere, HW(LDLAT), 4, 5, 0, 0, NEHALEM },
	{ "Sandy Bridge", &pebs_sandybridge, HW(LDLAT), 4, 5, 0, 0,
	  FOUR_BITS("L3/miss L3/hit L3/hitm remote-L3/hit" OLD_MEMORY) },
	{ "Skylake", &pebs_skylake, HW(LDLAT), 4, 5, 0, 0, SKYLAKE("L4") },
	{ "Skylake server", &pebs_skylake_pmem, HW(LDLAT), 4, 5, 0, 0, SKYLAKE("PMEM") },
	{ "Golden Cove", &pebs_goldencove, HW(LDLAT), 4, 5, 6, 7, SKYLAKE("L4") },
	{ "Golden Cove server", &pebs_goldencove_pmem, HW(LDLAT), 4, 5, 6, 7, SKYLAKE("PMEM") },
	{ "Golden Cove stores", &pebs_goldencove, HW(STLAT), 4, 5, 0, 0, SKYLAKE("L4") },
	{ "Gracemont", &pebs_gracemont, HYBRID_LOAD, 5, 4, 6, 0,
	  FOUR_BITS("L3/hit L3/hitm L3/hitm L3/fwd" OLD_MEMORY) },
	{ "Crestmont", &pebs_crestmont, HYBRID_LOAD, 6, 5, 7, 0,
	  FOUR_BITS("L3/miss L3/hit L3/fwd L3/hitm remote-L3/hitm" CRESTMONT_RAM) },
	{ "Lion Cove", &pebs_lioncove, HYBRID_LOAD, 10, 11, 12, 13,
	  "not-L3 L1 L1 LFB ? L2 MHB ? L3 ? ? ? L3/fwd L3/hitm ? not-L3/hitm MSC RAM ? ? " },
};

KUNIT_ARRAY_PARAM_DESC(cores, cores, name);

static void test_codes(struct kunit *test)
{
	const struct core_vector *v = test->param_value;
	char text[256] = "";
	u64 code = 0;

	for (const char *c = v->codes; (c = strchr(c, ' ')); c++)
		format_data_src(text + strlen(text), sizeof(text) - strlen(text),
				decode_source(v->core, v->hw_flags, code++));
	KUNIT_EXPECT_STREQ(test, text, v->codes);
}

static void test_flag_bits(struct kunit *test)
{
	const struct core_vector *v = test->param_value;

	for (int bit = 4; bit < 64; bit++) {
		union perf_mem_data_src src = decode_source(v->core, v->hw_flags, BIT_ULL(bit) | 1);

		KUNIT_EXPECT_EQ(test, !!(src.mem_dtlb & PERF_MEM_TLB_MISS), bit == v->stlb_miss);
		KUNIT_EXPECT_EQ(test, !!(src.mem_lock & PERF_MEM_LOCK_LOCKED), bit == v->locked);
		KUNIT_EXPECT_EQ(test, !!(src.mem_blk & PERF_MEM_BLK_DATA), bit == v->data_blocked);
		KUNIT_EXPECT_EQ(test, !!(src.mem_blk & PERF_MEM_BLK_ADDR), bit == v->addr_blocked);
	}
}

static void test_operations(struct kunit *test)
{
	static const int vectors[][2] = {
		{ HW(LDLAT), PERF_MEM_OP_LOAD }, { HW(STLAT), PERF_MEM_OP_STORE },
		{ HW(LD_HSW), PERF_MEM_OP_LOAD }, { HW(ST_HSW), PERF_MEM_OP_STORE },
		{ HYBRID_LOAD, PERF_MEM_OP_LOAD }, { HW(ST), PERF_MEM_OP_STORE },
		{ HW(LAT_HYBRID) | HW(ST_HSW), PERF_MEM_OP_STORE }, { HW(NA_HSW), PERF_MEM_OP_NA },
	};

	for (int i = 0; i < ARRAY_SIZE(vectors); i++)
		KUNIT_EXPECT_EQ(test, (int)decode_source(&pebs_goldencove, vectors[i][0], 1).mem_op,
				vectors[i][1]);
	KUNIT_EXPECT_EQ(test, decode_source(&pebs_goldencove, 0, U64_MAX).val, PERF_MEM_NA);
}

/* Sandy Bridge reports the TLB and the lock prefix of a store; Haswell only the L1. */
static void test_store_status(struct kunit *test)
{
	union perf_mem_data_src sandybridge = decode_source(&pebs_sandybridge, HW(ST), 0x31);
	union perf_mem_data_src haswell = decode_source(&pebs_sandybridge, HW(ST_HSW), 0x30);

	KUNIT_EXPECT_EQ(test, (int)sandybridge.mem_lvl, PERF_MEM_LVL_L1 | PERF_MEM_LVL_HIT);
	KUNIT_EXPECT_EQ(test, (int)sandybridge.mem_dtlb, PERF_MEM_TLB_L2 | PERF_MEM_TLB_MISS);
	KUNIT_EXPECT_EQ(test, (int)sandybridge.mem_lock, PERF_MEM_LOCK_LOCKED);
	KUNIT_EXPECT_EQ(test, (int)haswell.mem_lvl, PERF_MEM_LVL_L1 | PERF_MEM_LVL_MISS);
	KUNIT_EXPECT_EQ(test, (int)haswell.mem_dtlb, PERF_MEM_TLB_NA);
	KUNIT_EXPECT_EQ(test, (int)haswell.mem_lock, PERF_MEM_LOCK_NA);
}

static struct kunit_case cases[] = {
	KUNIT_CASE_PARAM(test_codes, cores_gen_params),
	KUNIT_CASE_PARAM(test_flag_bits, cores_gen_params),
	KUNIT_CASE(test_operations),
	KUNIT_CASE(test_store_status),
	{}
};

static struct kunit_suite suite = { .name = "perf_sample_pebs_data_src", .test_cases = cases };

kunit_test_suite(suite);
