// SPDX-License-Identifier: GPL-2.0
/* The fragments of architectural PEBS, and the off-module responses of its cores. */
#include <kunit/test.h>

#include "../arch.h"

#define CONTINUED	BIT_ULL(31)
#define XMM		BIT_ULL(49)
#define GPRS		BIT_ULL(61)
#define MEMORY		BIT_ULL(62)
#define BASIC		BIT_ULL(63)

static void test_fragments(struct kunit *test)
{
	u64 *words = kunit_kzalloc(test, 592, GFP_KERNEL);
	const void *end = (void *)words + 592;
	struct pebs_layout layout;

	KUNIT_ASSERT_NOT_NULL(test, words);
	words[0] = BASIC | MEMORY | GPRS | CONTINUED | 288;
	words[5] = BIT(16);		/* the retire latency is valid */
	words[288 / 8] = 16;		/* padding */
	words[304 / 8] = XMM | 288;

	KUNIT_ASSERT_PTR_EQ(test, pebs_arch_parse_layout(&layout, words, end), end);
	KUNIT_EXPECT_EQ(test, layout.exact_ip, 0x10);
	KUNIT_EXPECT_EQ(test, layout.tsc, 0x20);
	KUNIT_EXPECT_EQ(test, layout.retire, 0x28);
	KUNIT_EXPECT_EQ(test, layout.addr, 0x40);
	KUNIT_EXPECT_EQ(test, layout.source, 0x68);
	KUNIT_EXPECT_EQ(test, layout.latency, 0x70);
	KUNIT_EXPECT_EQ(test, layout.tsx, 0x78);
	KUNIT_EXPECT_EQ(test, layout.next_ip, 0x88);
	KUNIT_EXPECT_EQ(test, layout.xmm, 0x150);

	/* A record that is truncated, has size 0, or is shorter than its groups. */
	KUNIT_EXPECT_NULL(test, pebs_arch_parse_layout(&layout, words, end - 16));
	words[0] = BASIC;
	KUNIT_EXPECT_NULL(test, pebs_arch_parse_layout(&layout, words, end));
	words[0] = BASIC | MEMORY | 64;
	KUNIT_EXPECT_NULL(test, pebs_arch_parse_layout(&layout, words, end));
}

static void test_off_module(struct kunit *test)
{
	struct pebs_source source = { .map = &pebs_panthercove, .valid = U32_MAX };
	union perf_mem_data_src level0 = { .val = pebs_source_decode(&source, 0x01) };
	union perf_mem_data_src cache = { .val = pebs_source_decode(&source, 0x125) };
	union perf_mem_data_src memory = { .val = pebs_source_decode(&source, 0x11a) };

	KUNIT_EXPECT_EQ(test, (int)level0.mem_lvl_num, PERF_MEM_LVLNUM_L0);
	KUNIT_EXPECT_EQ(test, (int)cache.mem_region, PERF_MEM_REGION_O_SHARE);
	KUNIT_EXPECT_EQ(test, (int)cache.mem_snoop, PERF_MEM_SNOOP_HITM);
	KUNIT_EXPECT_EQ(test, (int)memory.mem_region, PERF_MEM_REGION_MEM2);
	KUNIT_EXPECT_EQ(test, (int)memory.mem_lvl, PERF_MEM_LVL_REM_RAM1 | PERF_MEM_LVL_HIT);
}

static struct kunit_case cases[] = {
	KUNIT_CASE(test_fragments),
	KUNIT_CASE(test_off_module),
	{}
};

static struct kunit_suite suite = { .name = "perf_sample_pebs_arch", .test_cases = cases };

kunit_test_suite(suite);
