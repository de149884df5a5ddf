// SPDX-License-Identifier: GPL-2.0
/*
 * Drivers set the weight and the data source by member, and tools extract them
 * by shift. Both must agree in either byte order. Process context only.
 */
#include <kunit/test.h>
#include <linux/bits.h>
#include <linux/perf_event.h>

static void test_weight_member_bits(struct kunit *test)
{
	union perf_sample_weight weight = { .full = 0x8877665544332211 };

	KUNIT_EXPECT_EQ(test, sizeof(weight), sizeof(u64));
	KUNIT_EXPECT_EQ(test, weight.var1_dw, 0x44332211);
	KUNIT_EXPECT_EQ(test, weight.var2_w, 0x6655);
	KUNIT_EXPECT_EQ(test, weight.var3_w, 0x8877);
}

/* The bits of union perf_mem_data_src that @member occupies */
#define GET_MEMBER_MASK(member)				\
	({						\
		union perf_mem_data_src src = {};	\
							\
		src.member--;				\
		src.val;				\
	})

static u64 make_mask(unsigned int shift, unsigned int width)
{
	return GENMASK_ULL(shift + width - 1, shift);
}

static void test_data_src_member_shifts(struct kunit *test)
{
	KUNIT_EXPECT_EQ(test, sizeof(union perf_mem_data_src), sizeof(u64));
	KUNIT_EXPECT_EQ(test, GET_MEMBER_MASK(mem_op), make_mask(PERF_MEM_OP_SHIFT, 5));
	KUNIT_EXPECT_EQ(test, GET_MEMBER_MASK(mem_lvl), make_mask(PERF_MEM_LVL_SHIFT, 14));
	KUNIT_EXPECT_EQ(test, GET_MEMBER_MASK(mem_snoop), make_mask(PERF_MEM_SNOOP_SHIFT, 5));
	KUNIT_EXPECT_EQ(test, GET_MEMBER_MASK(mem_lock), make_mask(PERF_MEM_LOCK_SHIFT, 2));
	KUNIT_EXPECT_EQ(test, GET_MEMBER_MASK(mem_dtlb), make_mask(PERF_MEM_TLB_SHIFT, 7));
	KUNIT_EXPECT_EQ(test, GET_MEMBER_MASK(mem_lvl_num), make_mask(PERF_MEM_LVLNUM_SHIFT, 4));
	KUNIT_EXPECT_EQ(test, GET_MEMBER_MASK(mem_remote), make_mask(PERF_MEM_REMOTE_SHIFT, 1));
	KUNIT_EXPECT_EQ(test, GET_MEMBER_MASK(mem_snoopx), make_mask(PERF_MEM_SNOOPX_SHIFT, 2));
	KUNIT_EXPECT_EQ(test, GET_MEMBER_MASK(mem_blk), make_mask(PERF_MEM_BLK_SHIFT, 3));
	KUNIT_EXPECT_EQ(test, GET_MEMBER_MASK(mem_hops), make_mask(PERF_MEM_HOPS_SHIFT, 3));
}

static struct kunit_case abi_cases[] = {
	KUNIT_CASE(test_weight_member_bits),
	KUNIT_CASE(test_data_src_member_shifts),
	{}
};

static struct kunit_suite abi_suite = {
	.name = "perf_sample_abi",
	.test_cases = abi_cases,
};

kunit_test_suite(abi_suite);
