// SPDX-License-Identifier: GPL-2.0
/*
 * Raw Pentium 4 configs. The numbers are literals, not taken from the uapi
 * header, so that a change to that ABI fails here. Process context only.
 */
#include <kunit/test.h>
#include <linux/bits.h>

#include "../p4_config.h"

#define KEY(key)	((u64)(key) << 57)
#define EMASK(bits)	((u64)(bits) << 41)
#define PRESCOTT	4

static int validate_config(u64 config, unsigned int model)
{
	return p4_config_validate(&config, model);
}

static void test_register_images_are_masked(struct kunit *test)
{
	u64 cycles = 0x3000020c0403c000, misses = 0x120e00030803e000;

	KUNIT_EXPECT_EQ(test, p4_config_validate(&cycles, PRESCOTT), 0);
	KUNIT_EXPECT_EQ(test, cycles, 0x3000020000030000);
	KUNIT_EXPECT_EQ(test, p4_config_validate(&misses, PRESCOTT), 0);
	KUNIT_EXPECT_EQ(test, misses, 0x120e000000030000);
}

static void test_each_bit_is_preserved_or_cleared(struct kunit *test)
{
	const u64 preserved = GENMASK_ULL(40, 36) | GENMASK_ULL(24, 16);
	const u64 cleared = BIT_ULL(63) | GENMASK_ULL(35, 25) | GENMASK_ULL(15, 8) | BIT_ULL(6);
	const u64 cycles = KEY(24) | EMASK(1);

	for (int bit = 0; bit < 64; bit++) {
		u64 config = cycles | BIT_ULL(bit);

		if (!((preserved | cleared) & BIT_ULL(bit)))
			continue;
		KUNIT_EXPECT_EQ_MSG(test, p4_config_validate(&config, PRESCOTT), 0, "bit %d", bit);
		KUNIT_EXPECT_EQ_MSG(test, config, cycles | (preserved & BIT_ULL(bit)),
				    "bit %d", bit);
	}
}

static void test_event_masks(struct kunit *test)
{
	static const u16 expected_masks[46] = {
		0x00ff, 0x0001, 0x0007, 0x000c, 0x0003, 0x0002, 0x0002, 0x003a,
		0x0003, 0x073f, 0xefff, 0xefff, 0x003f, 0x3fef, 0x3fef, 0x8000,
		0x8000, 0x8000, 0x8000, 0x8000, 0x8000, 0x8000, 0x8000, 0x0010,
		0x0001, 0x0001, 0x0007, 0x001e, 0x001e, 0x0020, 0x0003, 0x007e,
		0x0007, 0x00c4, 0x0306, 0x0003, 0x00ff, 0x0003, 0x000f, 0x0003,
		0x0006, 0x000f, 0x0001, 0x001f, 0x0047, 0x0003,
	};

	for (int key = 0; key < ARRAY_SIZE(expected_masks); key++) {
		u16 accepted = 0;

		for (int bit = 0; bit < 16; bit++)
			accepted |= !validate_config(KEY(key) | EMASK(BIT(bit)), PRESCOTT) << bit;
		KUNIT_EXPECT_EQ_MSG(test, accepted, expected_masks[key], "key %d", key);
		KUNIT_EXPECT_EQ(test, validate_config(KEY(key) | EMASK(expected_masks[key]),
						      PRESCOTT), 0);
	}
}

static void test_event_keys_by_cpu_model(struct kunit *test)
{
	for (int model = 0; model < 8; model++) {
		int nr_events = BIT(model) & (BIT(3) | BIT(4) | BIT(6)) ? 46 : 45;

		for (int key = 0; key < 64; key++)
			KUNIT_EXPECT_EQ_MSG(test, validate_config(KEY(key), model),
					    key < nr_events ? 0 : -EINVAL,
					    "model %d, key %d", model, key);
	}
}

static void test_metric_range(struct kunit *test)
{
	for (int metric = 0; metric < 64; metric++) {
		u64 config = KEY(37) | metric;

		KUNIT_EXPECT_EQ(test, p4_config_validate(&config, PRESCOTT),
				metric <= 9 ? 0 : -EINVAL);
		KUNIT_EXPECT_EQ(test, config, KEY(37) | metric);
	}
}

static void test_pebs_is_rejected(struct kunit *test)
{
	u64 config = 0x3000020c0403c080;

	KUNIT_EXPECT_EQ(test, p4_config_validate(&config, PRESCOTT), -EINVAL);
	KUNIT_EXPECT_EQ(test, config, 0x3000020c0403c080);
}

static struct kunit_case p4_config_cases[] = {
	KUNIT_CASE(test_register_images_are_masked),
	KUNIT_CASE(test_each_bit_is_preserved_or_cleared),
	KUNIT_CASE(test_event_masks),
	KUNIT_CASE(test_event_keys_by_cpu_model),
	KUNIT_CASE(test_metric_range),
	KUNIT_CASE(test_pebs_is_rejected),
	{}
};

static struct kunit_suite p4_config_suite = {
	.name = "perf_sample_p4_config",
	.test_cases = p4_config_cases,
};

kunit_test_suite(p4_config_suite);
