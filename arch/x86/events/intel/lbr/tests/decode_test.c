// SPDX-License-Identifier: GPL-2.0
/* Register values of every LBR format, and the entries that they decode to. */
#include <kunit/test.h>

#include "../../../perf_event.h"
#include "../decode.h"

#define KERNEL_IP	0xffffffff81000010ULL
#define USER_IP		0x00007f0012345678ULL
#define RECORD		(LBR_PREDICTION | LBR_TSX | LBR_ZERO_TERMINATED)
#define ARCH		(RECORD | LBR_MISPREDICT | LBR_CYCLES | LBR_CYCLES_VALID_BIT | LBR_TYPE)

struct decode_vector {
	const char *name;
	unsigned int format;
	unsigned int format_flags;	/* if not those of the format's MSRs */
	struct lbr_entry raw;
	struct perf_branch_entry entry;
};

static const struct decode_vector decode_vectors[] = {
	{ "0", 0, 0, { 0xc010203008048000 }, { 0x08048000, 0xc0102030 } },
	{ "1", 1, 0, { KERNEL_IP, USER_IP }, { KERNEL_IP, USER_IP } },
	{ "2", 2, 0, { USER_IP, KERNEL_IP }, { USER_IP, KERNEL_IP } },
	{ "3, mispredicted", 3, 0, { 0x80007f0012345678, 1 }, { USER_IP, 1, .mispred = 1 } },
	{ "3, kernel", 3, 0, { 0x7fffffff81000010, 1 }, { KERNEL_IP, 1, .predicted = 1 } },
	{ "4, kernel", 4, 0, { 0x1fffffff81000010, 1 }, { KERNEL_IP, 1, .predicted = 1 } },
	{ "4, in a transaction", 4, 0, { 0xc0007f0012345678, 1 },
	  { USER_IP, 1, .mispred = 1, .in_tx = 1 } },
	{ "4, abort", 4, 0, { 0x20007f0012345678, 1 }, { USER_IP, 1, .predicted = 1, .abort = 1 } },
	{ "5", 5, 0, { KERNEL_IP, 1, 0xe00000000000ffff },
	  { KERNEL_IP, 1, .mispred = 1, .in_tx = 1, .abort = 1, .cycles = 0xffff } },
	{ "5, reserved bits", 5, 0, { USER_IP, 1, 0x1fffffffffff0007 },
	  { USER_IP, 1, .predicted = 1, .cycles = 7 } },
	{ "6", 6, 0, { 0x80007f0012345678, 0x1234ffff81000010 },
	  { USER_IP, KERNEL_IP, .mispred = 1, .cycles = 0x1234 } },
	{ "6, kernel", 6, 0, { 0x7fffffff81000010, 0xffff7f0012345678 },
	  { KERNEL_IP, USER_IP, .predicted = 1, .cycles = 0xffff } },
	{ "7 has no TSX", 7, 0, { USER_IP, 1, 0xe000000000000009 },
	  { USER_IP, 1, .mispred = 1, .cycles = 9 } },
	{ "unknown format", 0x3e, 0, { KERNEL_IP, 1, ~0ULL }, { KERNEL_IP, 1 } },
	{ "PEBS", 0, RECORD | LBR_MISPREDICT | LBR_CYCLES, { USER_IP, 1, 0xc000000000000021 },
	  { USER_IP, 1, .mispred = 1, .in_tx = 1, .cycles = 0x21 } },
	{ "architectural", 0, ARCH, { USER_IP, 1, 0x950000ff00000021 },
	  { USER_IP, 1, .mispred = 1, .cycles = 0x21 } },
	{ "architectural, cycles invalid", 0, ARCH, { USER_IP, 1, 0x2000000000000021 },
	  { USER_IP, 1, .predicted = 1, .abort = 1 } },
	{ "architectural, nothing enumerated", 0, RECORD, { USER_IP, 1, 0x9000000000000021 },
	  { USER_IP, 1, .predicted = 1 } },
};

KUNIT_ARRAY_PARAM_DESC(decode, decode_vectors, name);

static unsigned int decode_stack(unsigned int format_flags, struct lbr_entry *raw, unsigned int nr,
				 struct perf_branch_entry *out)
{
	struct lbr_decoder decoder;
	u8 raw_counters[MAX_LBR_ENTRIES];

	lbr_decoder_init(&decoder, format_flags);
	memset(out, 0xa5, nr * sizeof(*out));
	return lbr_decode(&decoder, raw, lbr_unpack(&decoder, raw, nr), X86_BR_ALL, out,
			  raw_counters);
}

static void decode_each_format(struct kunit *test)
{
	const struct decode_vector *vector = test->param_value;
	unsigned int format_flags = vector->format_flags ?: lbr_get_format_flags(vector->format);
	struct lbr_entry raw = vector->raw;
	struct perf_branch_entry out;

	KUNIT_ASSERT_EQ(test, decode_stack(format_flags, &raw, 1, &out), 1);
	KUNIT_EXPECT_MEMEQ(test, &out, &vector->entry, sizeof(out));
}

static void decode_empty_entry(struct kunit *test)
{
	struct lbr_entry raw[] = { { 1, 2 }, { 0, 3 }, { 4, 5 } };
	struct perf_branch_entry out[ARRAY_SIZE(raw)];

	KUNIT_EXPECT_EQ(test, decode_stack(ARCH, raw, 3, out), 1);
	/* In a ring it is a branch like any other: the fault after a jump to 0. */
	KUNIT_ASSERT_EQ(test, decode_stack(lbr_get_format_flags(LBR_FORMAT_INFO), raw, 3, out), 3);
	KUNIT_EXPECT_EQ(test, out[1].to, 3);
}

static void decode_double_abort(struct kunit *test)
{
	const u64 abort = LBR_INFO_ABORT;
	struct lbr_entry raw[] = { { abort | 1 }, { 2 }, { 3 }, { abort | 3 }, { 4 } };
	unsigned int format_flags = lbr_get_format_flags(LBR_FORMAT_EIP_FLAGS2) | LBR_DOUBLE_ABORT;
	struct perf_branch_entry out[ARRAY_SIZE(raw)];

	KUNIT_ASSERT_EQ(test, decode_stack(format_flags, raw, ARRAY_SIZE(raw), out), 4);
	for (int i = 0; i < 4; i++) {
		KUNIT_EXPECT_EQ(test, out[i].from, i + 1);
		KUNIT_EXPECT_EQ(test, (int)out[i].abort, i % 2 == 0);
	}
}

static void decode_counters_in_group_order(struct kunit *test)
{
	/* Counters 0-3 hold 0 1 2 3, then 3 2 1 0. */
	const u8 raw_counters[] = { 0xe4, 0x1b };
	u64 counters[2] = {};

	lbr_add_counter(counters, raw_counters, 2, 3, 0);
	lbr_add_counter(counters, raw_counters, 2, -1, 1);
	lbr_add_counter(counters, raw_counters, 2, 1, 2);
	lbr_add_counter(counters, raw_counters, 2, INTEL_PMC_IDX_FIXED, 3);
	KUNIT_EXPECT_EQ(test, counters[0], 0x13);
	KUNIT_EXPECT_EQ(test, counters[1], 0x20);
}

static struct kunit_case decode_cases[] = {
	KUNIT_CASE_PARAM(decode_each_format, decode_gen_params),
	KUNIT_CASE(decode_empty_entry),
	KUNIT_CASE(decode_double_abort),
	KUNIT_CASE(decode_counters_in_group_order),
	{}
};

static struct kunit_suite decode_suite = {
	.name = "perf_sample_lbr_decode",
	.test_cases = decode_cases,
};

kunit_test_suite(decode_suite);
