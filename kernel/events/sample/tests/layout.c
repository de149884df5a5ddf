// SPDX-License-Identifier: GPL-2.0
/*
 * The cachelines of struct perf_sample_data that a sample writes. Process context only.
 */
#include "fixture.h"

#define DEFAULT	(S(IP) | S(TID) | S(TIME) | S(CPU) | S(PERIOD))

static void expect_written_cachelines(struct fixture *f, size_t nr_cachelines)
{
	size_t size = nr_cachelines * 64;
	u8 *bytes = (u8 *)&f->data;

	KUNIT_EXPECT_NOT_NULL(f->test, memchr_inv(bytes + size - 64, POISON, 64));
	KUNIT_EXPECT_NULL(f->test, memchr_inv(bytes + size, POISON, sizeof(f->data) - size));
}

static void test_init_writes_one_cacheline(struct kunit *test)
{
	struct fixture *f = FIXTURE(test, 1);

	fixture_init_sample(f, 0x1234);
	KUNIT_EXPECT_EQ(test, f->data.addr, 0x1234);
	KUNIT_EXPECT_EQ(test, f->data.sample_flags, S(PERIOD) | S(ADDR));
	expect_written_cachelines(f, 1);

	fixture_init_sample(f, 0);
	KUNIT_EXPECT_EQ(test, f->data.sample_flags, S(PERIOD));
}

static void test_default_sample_writes_one_cacheline(struct kunit *test)
{
	struct fixture *f = FIXTURE(test, 1, .sample_type = DEFAULT);

	KUNIT_ASSERT_EQ(test, fixture_output(f), 0);
	expect_written_cachelines(f, 1);
}

static void test_memory_sample_writes_two_cachelines(struct kunit *test)
{
	struct fixture *f = FIXTURE(test, 1, .sample_type =
		DEFAULT | S(IDENTIFIER) | S(ID) | S(ADDR) | S(PHYS_ADDR) | S(DATA_PAGE_SIZE) |
		S(DATA_SRC) | S(WEIGHT_STRUCT));

	fixture_init_sample(f, (unsigned long)f);
	KUNIT_ASSERT_EQ(test, fixture_output(f), 0);
	expect_written_cachelines(f, 2);
}

static struct kunit_case layout_cases[] = {
	KUNIT_CASE(test_init_writes_one_cacheline),
	KUNIT_CASE(test_default_sample_writes_one_cacheline),
	KUNIT_CASE(test_memory_sample_writes_two_cachelines),
	{ }
};

static struct kunit_suite layout_suite = {
	.name = "perf_sample_layout",
	.test_cases = layout_cases,
};

kunit_test_suite(layout_suite);
