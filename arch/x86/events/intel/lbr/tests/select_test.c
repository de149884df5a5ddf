// SPDX-License-Identifier: GPL-2.0
/* Requests, and the register values that Intel's manual gives for them. */
#include <kunit/test.h>

#include "../../../perf_event.h"
#include "../select.h"

#define BRANCH(name)	PERF_SAMPLE_BRANCH_##name
#define BOTH_LEVELS		(BRANCH(USER) | BRANCH(KERNEL))

struct select_vector {
	const char *name;
	u64 request;
	unsigned int br_sel;
	/* By enum lbr_family: the register's value, or an error */
	int config[LBR_NR_FAMILIES];
};

static const struct select_vector select_vectors[] = {
	{ "any", BOTH_LEVELS | BRANCH(ANY), X86_BR_ALL, { 0, 0, 0, 0x7f0006 } },
	{ "any,u", BRANCH(USER) | BRANCH(ANY), X86_BR_USER | X86_BR_ANY, { 1, 1, 1, 0x7f0004 } },
	{ "any,k,hv", BRANCH(KERNEL) | BRANCH(HV) | BRANCH(ANY), X86_BR_KERNEL | X86_BR_ANY,
	  { 2, 2, 2, 0x7f0002 } },
	{ "any_call", BOTH_LEVELS | BRANCH(ANY_CALL), X86_BR_PLM | X86_BR_ANY_CALL,
	  { 0x024, 0x0e4, 0x0e4, 0x580006 } },
	{ "any_ret", BOTH_LEVELS | BRANCH(ANY_RETURN),
	  X86_BR_PLM | X86_BR_RET | X86_BR_SYSRET | X86_BR_IRET,
	  { 0x01c, 0x0dc, 0x0dc, 0x600006 } },
	{ "ind_call", BOTH_LEVELS | BRANCH(IND_CALL), X86_BR_PLM | X86_BR_IND_CALL,
	  { 0x1ac, 0x1ec, 0x1ec, 0x100006 } },
	{ "cond", BOTH_LEVELS | BRANCH(COND), X86_BR_PLM | X86_BR_JCC,
	  { 0x1f8, 0x1f8, 0x1f8, 0x010006 } },
	{ "ind_jmp", BOTH_LEVELS | BRANCH(IND_JUMP), X86_BR_PLM | X86_BR_IND_JMP,
	  { 0x1bc, 0x1bc, 0x1bc, 0x040006 } },
	{ "call", BOTH_LEVELS | BRANCH(CALL), X86_BR_PLM | X86_BR_CALL | X86_BR_ZERO_CALL,
	  { 0x1fc, 0x1f4, 0x1f4, 0x080006 } },
	{ "abort_tx", BOTH_LEVELS | BRANCH(ABORT_TX), X86_BR_PLM | X86_BR_ABORT,
	  { 0x1fc, 0x1fc, 0x1fc, 6 } },
	{ "any,in_tx", BOTH_LEVELS | BRANCH(ANY) | BRANCH(IN_TX), X86_BR_ALL | X86_BR_IN_TX,
	  { 0, 0, 0, 0x7f0006 } },
	{ "any,no_tx,save_type", BOTH_LEVELS | BRANCH(ANY) | BRANCH(NO_TX) | BRANCH(TYPE_SAVE),
	  X86_BR_ALL | X86_BR_NO_TX | X86_BR_TYPE_SAVE, { 0, 0, 0, 0x7f0006 } },
	{ "any,hw_index,priv,counter",
	  BOTH_LEVELS | BRANCH(ANY) | BRANCH(HW_INDEX) | BRANCH(PRIV_SAVE) | BRANCH(COUNTERS),
	  X86_BR_ALL, { 0, 0, 0, 0x7f0006 } },
	{ "stack,u", BRANCH(USER) | BRANCH(CALL_STACK),
	  X86_BR_USER | X86_BR_CALL_STACK | X86_BR_CALL | X86_BR_IND_CALL | X86_BR_RET,
	  { -EOPNOTSUPP, -EOPNOTSUPP, 0x3c5, 0x38000c } },
	{ "stack,any", BOTH_LEVELS | BRANCH(CALL_STACK) | BRANCH(ANY), 0,
	  { -EOPNOTSUPP, -EOPNOTSUPP, -EINVAL, -EINVAL } },
	{ "stack,cond", BOTH_LEVELS | BRANCH(CALL_STACK) | BRANCH(COND), 0,
	  { -EOPNOTSUPP, -EOPNOTSUPP, -EINVAL, -EINVAL } },
};

KUNIT_ARRAY_PARAM_DESC(select, select_vectors, name);

static void select_on_each_family(struct kunit *test)
{
	const struct select_vector *vector = test->param_value;
	int map[PERF_SAMPLE_BRANCH_MAX_SHIFT];

	for (enum lbr_family family = 0; family < LBR_NR_FAMILIES; family++) {
		struct lbr_selector hw = { .map = map, .arch = family == LBR_ARCHITECTURAL };
		struct hw_perf_event_extra reg = { .idx = EXTRA_REG_NONE };
		int config = vector->config[family], err;

		lbr_fill_map(map, family);
		err = lbr_select(&hw, vector->request, &reg);
		KUNIT_EXPECT_EQ_MSG(test, err, min(config, 0), "family %d", family);
		if (err)
			continue;
		KUNIT_EXPECT_EQ_MSG(test, (u32)reg.config, config, "family %d", family);
		KUNIT_EXPECT_EQ(test, reg.config >> 32 != 0,
				!hw.arch && vector->br_sel == (X86_BR_ALL | X86_BR_IN_TX));
		KUNIT_EXPECT_EQ(test, reg.reg, vector->br_sel | (hw.arch ? X86_BR_TYPE_SAVE : 0));
		KUNIT_EXPECT_EQ(test, reg.idx, EXTRA_REG_LBR);
	}
}

static void select_without_hardware_filter(struct kunit *test)
{
	struct hw_perf_event_extra reg = { .idx = EXTRA_REG_NONE };
	const struct lbr_selector hw = {};

	KUNIT_EXPECT_EQ(test, lbr_select(&hw, BRANCH(USER) | BRANCH(COND), &reg), 0);
	KUNIT_EXPECT_EQ(test, reg.reg, X86_BR_USER | X86_BR_JCC);
	KUNIT_EXPECT_EQ(test, reg.idx, EXTRA_REG_NONE);
	KUNIT_EXPECT_EQ(test, lbr_select(&hw, BRANCH(USER) | BRANCH(CALL_STACK), &reg),
			-EOPNOTSUPP);
}

static void select_skips_info_only_if_unused(struct kunit *test)
{
	int map[PERF_SAMPLE_BRANCH_MAX_SHIFT];
	struct lbr_selector hw = { .map = map, .has_info = true };
	u64 request = BOTH_LEVELS | BRANCH(ANY) | BRANCH(NO_FLAGS);
	struct hw_perf_event_extra reg;

	lbr_fill_map(map, LBR_HASWELL);
	KUNIT_ASSERT_EQ(test, lbr_select(&hw, request, &reg), 0);
	KUNIT_EXPECT_EQ(test, reg.config, 0);

	KUNIT_ASSERT_EQ(test, lbr_select(&hw, request | BRANCH(NO_CYCLES), &reg), 0);
	KUNIT_EXPECT_EQ(test, reg.config, LBR_NO_INFO);

	KUNIT_ASSERT_EQ(test, lbr_select(&hw, request | BRANCH(NO_CYCLES) | BRANCH(IN_TX), &reg),
			0);
	KUNIT_EXPECT_EQ(test, reg.config, (u64)X86_BR_IN_TX << LBR_TX_FILTER_SHIFT);

	hw.has_info = false;
	KUNIT_ASSERT_EQ(test, lbr_select(&hw, request | BRANCH(NO_CYCLES), &reg), 0);
	KUNIT_EXPECT_EQ(test, reg.config, 0);
}

/* Return the requests that an architectural LBR with these features rejects. */
static u64 get_unsupported_requests(bool has_cpl_filter, bool has_type_filter, bool call_stack)
{
	int map[PERF_SAMPLE_BRANCH_MAX_SHIFT];
	const struct lbr_selector hw = { .map = map, .arch = true };
	struct hw_perf_event_extra reg;
	u64 requests = 0;

	lbr_fill_map(map, LBR_ARCHITECTURAL);
	lbr_restrict_map(map, has_cpl_filter, has_type_filter, call_stack);
	for (u64 request = 1; request < BRANCH(MAX); request <<= 1) {
		if (lbr_select(&hw, request, &reg) == -EOPNOTSUPP)
			requests |= request;
	}
	return requests;
}

static void select_rejects_missing_features(struct kunit *test)
{
	KUNIT_EXPECT_EQ(test, get_unsupported_requests(true, true, true), 0);
	KUNIT_EXPECT_EQ(test, get_unsupported_requests(true, true, false), BRANCH(CALL_STACK));
	KUNIT_EXPECT_EQ(test, get_unsupported_requests(false, true, true),
			BRANCH(CALL_STACK) | BOTH_LEVELS);
	KUNIT_EXPECT_EQ(test, get_unsupported_requests(true, false, true),
			BRANCH(CALL_STACK) | BRANCH(ANY) | BRANCH(ANY_CALL) | BRANCH(ANY_RETURN) |
			BRANCH(IND_CALL) | BRANCH(COND) | BRANCH(IND_JUMP) | BRANCH(CALL));
}

static struct kunit_case select_cases[] = {
	KUNIT_CASE_PARAM(select_on_each_family, select_gen_params),
	KUNIT_CASE(select_without_hardware_filter),
	KUNIT_CASE(select_skips_info_only_if_unused),
	KUNIT_CASE(select_rejects_missing_features),
	{}
};

static struct kunit_suite select_suite = {
	.name = "perf_sample_lbr_select",
	.test_cases = select_cases,
};

kunit_test_suite(select_suite);
