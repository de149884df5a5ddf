// SPDX-License-Identifier: GPL-2.0
#include <kunit/test.h>

#include "../clock.h"

static u64 convert_tsc(struct pebs_clock_point start, struct pebs_clock_point end, u64 tsc)
{
	struct cyc2ns_data clock = pebs_clock_interpolate(start, end);

	return clock.cyc2ns_offset + mul_u64_u32_shr(tsc, clock.cyc2ns_mul, clock.cyc2ns_shift);
}

/* Ten seconds at 3 GHz, after 30 years, on a clock that started much later than the TSC */
static void test_long_interval(struct kunit *test)
{
	struct pebs_clock_point start = { 3000000000000000000ULL, 1000 };
	struct pebs_clock_point end = { start.tsc + 30000000000ULL, start.ns + 10000000000ULL };

	KUNIT_EXPECT_EQ(test, convert_tsc(start, end, start.tsc), start.ns);
	KUNIT_EXPECT_LE(test, end.ns - convert_tsc(start, end, end.tsc), 15);
	KUNIT_EXPECT_LE(test, start.ns + NSEC_PER_SEC -
			convert_tsc(start, end, start.tsc + 3000000000U), 2);
}

/* A coarse clocksource can jump, and an NMI can see the clock step back. */
static void test_degenerate_intervals(struct kunit *test)
{
	struct pebs_clock_point start = { 5000, 7000 };
	const struct pebs_clock_point ends[] = {
		{ 5000, 7000 }, { 5001, U64_MAX / 4 }, { 5100, 7200 }, { 6000, 6990 },
	};

	for (int i = 0; i < ARRAY_SIZE(ends); i++) {
		u64 ns = convert_tsc(start, ends[i], ends[i].tsc);

		KUNIT_EXPECT_GE(test, ns, start.ns);
		KUNIT_EXPECT_LE(test, ns, max(ends[i].ns, start.ns));
	}
}

static void test_tsc_reset(struct kunit *test)
{
	struct pebs_clock_point start = { 5000, 7000 }, end = { 100, 9000 };

	KUNIT_EXPECT_EQ(test, convert_tsc(start, end, 99), end.ns);
}

static struct kunit_case cases[] = {
	KUNIT_CASE(test_long_interval),
	KUNIT_CASE(test_degenerate_intervals),
	KUNIT_CASE(test_tsc_reset),
	{}
};

static struct kunit_suite suite = { .name = "perf_sample_pebs_clock", .test_cases = cases };

kunit_test_suite(suite);
