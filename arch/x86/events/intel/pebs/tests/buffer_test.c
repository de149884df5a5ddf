// SPDX-License-Identifier: GPL-2.0
/* The counter mask of a record, and iteration over a buffer. */
#include <kunit/test.h>

#include "../buffer.h"

#define CAPABLE		0x10000000fULL

static const struct counter_mask_vector {
	const char *name;
	unsigned int format;
	u64 enabled, status, counter_mask;
	bool collision;
} vectors[] = {
	{ "format 0 has no status", 0, 0x1, 0x6, 0x1 },
	{ "format 0 without an event", 0, 0x0, 0x1, 0 },
	{ "another counter has overflowed too", 1, 0x2, 0x7, 0x2 },
	{ "collision", 2, 0x3, 0x3, 0x3, true },
	{ "empty status, one event", 2, 0x4, 0, 0x4 },
	{ "empty status, two events", 2, 0x5, 0, 0 },
	{ "format 3 shares a record", 3, 0x3, 0x3, 0x3 },
	{ "format 3 has no default for an empty status", 3, 0x1, 0, 0 },
	{ "fixed counter", 4, 0x100000001, 0x100000002, 0x100000000 },
	{ "status bit without a counter", 4, BIT_ULL(61) | 1, U64_MAX, 0x1 },
};

KUNIT_ARRAY_PARAM_DESC(vectors, vectors, name);

static void test_counter_mask(struct kunit *test)
{
	const struct counter_mask_vector *v = test->param_value;
	u64 record[25] = { sizeof(record) * BIT_ULL(48) };
	struct pebs_buffer buf;

	record[v->format < 4 ? 0x90 / 8 : 0x10 / 8] = v->status;
	pebs_buffer_init(&buf, &record + 1, v->format, sizeof(record), v->enabled, CAPABLE);
	KUNIT_EXPECT_EQ(test, pebs_get_counter_mask(&buf, record), v->counter_mask);
	KUNIT_EXPECT_EQ(test, pebs_is_collision(&buf, v->counter_mask), v->collision);
	KUNIT_EXPECT_EQ(test, !!pebs_find_record(&buf, record, __ffs64(v->counter_mask ?: 1)),
			v->counter_mask && !v->collision);
}

static void test_corrupt_buffer(struct kunit *test)
{
	const struct pebs_basic records[] = {
		{ .format_size = 0, .applicable_counters = 1 },
		{ .format_size = 59, .applicable_counters = 1 },
		{ .format_size = 32, .applicable_counters = 1 },	/* inside the last */
		{ .format_size = 32, .applicable_counters = 1 },
		{ .format_size = 32, .applicable_counters = 2 },	/* truncated */
	};
	struct pebs_buffer buf;

	pebs_buffer_init(&buf, (void *)records + sizeof(records) - 8, 4, 32, 0x3, CAPABLE);
	KUNIT_EXPECT_PTR_EQ(test, pebs_find_record(&buf, records, 0), &records[3]);
	KUNIT_EXPECT_NULL(test, pebs_find_record(&buf, records, 1));
}

static struct kunit_case cases[] = {
	KUNIT_CASE_PARAM(test_counter_mask, vectors_gen_params),
	KUNIT_CASE(test_corrupt_buffer),
	{}
};

static struct kunit_suite suite = { .name = "perf_sample_pebs_buffer", .test_cases = cases };

kunit_test_suite(suite);
