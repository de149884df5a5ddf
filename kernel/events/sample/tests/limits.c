// SPDX-License-Identifier: GPL-2.0
/*
 * A record's size equals header.size for any size of its sections. Process context only.
 */
#include <linux/sizes.h>

#include "fixture.h"

#define LARGE_RING	max(2UL, SZ_256K / PAGE_SIZE)
#define MAX_WORDS	(65528 / 8)

static void save_user_regs(struct fixture *f, struct pt_regs *regs)
{
	f->data.regs_user = (struct perf_regs){ PERF_SAMPLE_REGS_ABI_64, regs };
	f->data.sample_flags |= S(REGS_USER);
}

static void test_callchain_truncated(struct kunit *test)
{
	struct fixture *f = FIXTURE(test, LARGE_RING, .sample_type = S(CALLCHAIN) | S(DATA_SRC));

	fixture_save_callchain(f, 9000);
	KUNIT_ASSERT_EQ(test, fixture_output(f), 0);
	KUNIT_ASSERT_EQ(test, fixture_read_record(f), MAX_WORDS);
	KUNIT_EXPECT_EQ(test, f->words[1], MAX_WORDS - 3);
	KUNIT_EXPECT_EQ(test, f->words[2], 0xc000);
	KUNIT_EXPECT_EQ(test, f->words[MAX_WORDS - 1], PERF_MEM_NA);
	KUNIT_EXPECT_EQ(test, f->data.callchain->nr, 9000);
}

/* Grow the callchain across the limit: the stack dump is truncated to 0 first. */
static void test_stack_truncated_before_callchain(struct kunit *test)
{
	struct fixture *f = FIXTURE(test, LARGE_RING, .sample_stack_user = 32,
				    .sample_type = S(CALLCHAIN) | S(STACK_USER) | S(DATA_SRC));
	struct pt_regs *user = fixture_map_user_stack(test, 0);

	for (int frames = MAX_WORDS - 12; frames < MAX_WORDS; frames++) {
		/* The other 5 words: header, callchain nr, stack size and dyn_size, data_src. */
		int stack = clamp(MAX_WORDS - 5 - frames, 0, 4);
		int kept_frames = min(frames, MAX_WORDS - 4);
		int words = 4 + kept_frames + (stack ? stack + 1 : 0);

		fixture_set_head(f, 0);
		fixture_init_sample(f, 0);
		fixture_save_callchain(f, frames);
		save_user_regs(f, user);
		KUNIT_ASSERT_EQ(test, fixture_output(f), 0);
		KUNIT_ASSERT_EQ(test, fixture_read_record(f), words);
		KUNIT_EXPECT_EQ(test, f->words[1], kept_frames);
		KUNIT_EXPECT_EQ(test, f->words[2 + kept_frames], stack * 8);
		KUNIT_EXPECT_EQ(test, f->words[words - 1], PERF_MEM_NA);
	}
}

static void test_aux_truncated_before_stack(struct kunit *test)
{
	struct fixture *f = FIXTURE(test, LARGE_RING, .sample_stack_user = 65528,
				    .sample_type = S(STACK_USER) | S(AUX));

	save_user_regs(f, fixture_map_user_stack(test, 0));
	f->data.aux_size = 4096;
	perf_sample_add_section(&f->data, S(AUX), 8 + 4096);
	KUNIT_ASSERT_EQ(test, fixture_output(f), 0);
	KUNIT_ASSERT_EQ(test, fixture_read_record(f), MAX_WORDS);
	KUNIT_EXPECT_EQ(test, f->words[1], (MAX_WORDS - 4) * 8);
	KUNIT_EXPECT_EQ(test, f->words[MAX_WORDS - 1], 0);
}

static void test_stack_dump_dyn_size(struct kunit *test)
{
	struct fixture *f = FIXTURE(test, 2, .sample_stack_user = 128,
				    .sample_type = S(STACK_USER));

	save_user_regs(f, fixture_map_user_stack(test, PAGE_SIZE - 64));
	KUNIT_ASSERT_EQ(test, fixture_output(f), 0);
	KUNIT_ASSERT_EQ(test, fixture_read_record(f), 3 + 16);
	KUNIT_EXPECT_EQ(test, f->words[1], 128);
	KUNIT_EXPECT_LE(test, f->words[18], 64);
}

static void test_empty_stack_dump_is_one_word(struct kunit *test)
{
	struct fixture *f = FIXTURE(test, 1, .sample_type = S(STACK_USER) | S(DATA_SRC));

	save_user_regs(f, fixture_map_user_stack(test, 0));
	KUNIT_ASSERT_EQ(test, fixture_output(f), 0);
	EXPECT_SAMPLE(f, 0, PERF_MEM_NA);
}

static void test_oversized_record_is_lost(struct kunit *test)
{
	struct fixture *f = FIXTURE(test, LARGE_RING, .sample_type = S(RAW));
	struct perf_output_handle handle;
	struct perf_event_header header;
	struct perf_raw_record raw;

	fixture_save_raw(f, &raw, 65528 - 12);
	KUNIT_ASSERT_EQ(test, fixture_output(f), 0);
	KUNIT_EXPECT_EQ(test, fixture_read_record(f), MAX_WORDS);

	fixture_init_sample(f, 0);
	fixture_save_raw(f, &raw, 65528 - 11);
	KUNIT_EXPECT_EQ(test, fixture_output(f), -ENOSPC);
	KUNIT_EXPECT_EQ(test, f->rb->user_page->data_head, 65528);

	/* The same for a driver that makes the reservation itself */
	scoped_guard(irqsave) {
		perf_prepare_header(&header, &f->data, f->event, &f->regs);
		if (perf_output_begin(&handle, &f->data, f->event, header.size))
			break;
		perf_output_sample(&handle, &header, &f->data, f->event);
		perf_output_end(&handle);
	}
	fixture_expect_record(f, PERF_RECORD_LOST, (u64[]){ FIXTURE_ID, 1 }, 2);
	KUNIT_EXPECT_EQ(test, atomic64_read(&f->event->lost_samples), 2);
}

static void test_counts_are_loaded_once(struct kunit *test)
{
	struct fixture *f = FIXTURE(test, 1, .sample_max_stack = 8,
				    .sample_type = S(CALLCHAIN) | S(BRANCH_STACK));
	struct perf_branch_stack branches = { };

	fixture_save_callchain(f, 1);
	perf_sample_save_brstack(&f->data, f->event, &branches, NULL);
	f->data.callchain->nr = 5;
	branches.nr = 5;
	KUNIT_ASSERT_EQ(test, fixture_output(f), 0);
	EXPECT_SAMPLE(f, 1, 0xc000, 0);
}

static void test_group_changes_after_sizing(struct kunit *test)
{
	struct fixture *f = FIXTURE(test, 1, .sample_type = S(READ) | S(DATA_SRC),
				    .read_format = PERF_FORMAT_GROUP | PERF_FORMAT_ID);
	struct perf_event *sibling = fixture_create_child(f);

	sibling->parent = NULL;
	local64_set(&f->event->count, 7);

	scoped_guard(irqsave)
		perf_prepare_sample(&f->data, f->event, &f->regs);
	list_add(&sibling->sibling_list, &f->event->sibling_list);
	f->event->nr_siblings++;
	KUNIT_ASSERT_EQ(test, fixture_output(f), 0);
	EXPECT_SAMPLE(f, 1, 7, FIXTURE_ID, PERF_MEM_NA);

	fixture_init_sample(f, 0);
	scoped_guard(irqsave)
		perf_prepare_sample(&f->data, f->event, &f->regs);
	list_del(&sibling->sibling_list);
	f->event->nr_siblings--;
	KUNIT_ASSERT_EQ(test, fixture_output(f), 0);
	EXPECT_SAMPLE(f, 2, 7, FIXTURE_ID, 0, 0, PERF_MEM_NA);
}

static struct kunit_case limits_cases[] = {
	KUNIT_CASE(test_callchain_truncated),
	KUNIT_CASE(test_stack_truncated_before_callchain),
	KUNIT_CASE(test_aux_truncated_before_stack),
	KUNIT_CASE(test_stack_dump_dyn_size),
	KUNIT_CASE(test_empty_stack_dump_is_one_word),
	KUNIT_CASE(test_oversized_record_is_lost),
	KUNIT_CASE(test_counts_are_loaded_once),
	KUNIT_CASE(test_group_changes_after_sizing),
	{ }
};

static struct kunit_suite limits_suite = {
	.name = "perf_sample_limits",
	.test_cases = limits_cases,
};

kunit_test_suite(limits_suite);
