// SPDX-License-Identifier: GPL-2.0
/* AMD's IBS fills in a weight. The function is inlined, so the driver is compiled in here. */
#include "arch/x86/events/amd/ibs.c"

#include "harness.h"

static void test_load_weight(void)
{
	union ibs_op_data3 load = { .ld_op = 1, .dc_miss = 1, .dc_miss_lat = 300 };
	union ibs_op_data op = { .tag_to_ret_ctr = 320 };
	struct perf_ibs_data ibs = {};
	struct perf_sample_data data;

	ibs.regs[ibs_op_msr_idx(MSR_AMD64_IBSOPDATA)] = op.val;
	ibs.regs[ibs_op_msr_idx(MSR_AMD64_IBSOPDATA3)] = load.val;
	memset(&data, 0xaa, sizeof(data));
	perf_sample_data_init(&data, 0, 1);

	expect_stock_bug("IBS leaves part of the weight uninitialized");
	perf_ibs_parse_ld_st_data(PERF_SAMPLE_WEIGHT_STRUCT, &ibs, &data);
	EXPECT_EQ(data.weight.full, 320ULL << 32 | 300);
}

HARNESS_TEST(.name = "ibs-weight", .run = test_load_weight, .nr_cases = 1);
