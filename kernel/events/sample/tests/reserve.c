// SPDX-License-Identifier: GPL-2.0
/*
 * Reservations: nesting, bounds, losses and wake-ups. Process context only.
 */
#include "../reserve.h"
#include "fixture.h"

/* The size of a sample that has only PERF_SAMPLE_PERIOD */
#define SAMPLE_SIZE	16

static void test_nested_writer_does_not_publish(struct kunit *test)
{
	struct fixture *f = FIXTURE(test, 1, .sample_type = S(PERIOD));
	struct perf_output_handle outer;
	struct perf_event_header header;
	u64 published = -1;

	scoped_guard(irqsave) {
		perf_prepare_header(&header, &f->data, f->event, &f->regs);
		if (perf_output_begin(&outer, &f->data, f->event, header.size))
			break;

		f->data.period = 2;
		fixture_output(f);
		published = f->rb->user_page->data_head;

		f->data.period = 1;
		perf_output_sample(&outer, &header, &f->data, f->event);
		perf_output_end(&outer);
	}

	KUNIT_EXPECT_EQ(test, published, 0);
	EXPECT_SAMPLE(f, 1);
	EXPECT_SAMPLE(f, 2);
	KUNIT_EXPECT_EQ(test, f->rb->nest, 0);
}

static void test_batch_is_published_once(struct kunit *test)
{
	struct fixture *f = FIXTURE(test, 1, .sample_type = S(PERIOD));
	struct perf_output_handle batch;
	u64 published = -1;

	scoped_guard(irqsave) {
		perf_sample_batch_begin(&batch, f->event);
		for (int i = 0; i < PAGE_SIZE / 16 + 2; i++)
			perf_sample_batch_output(f->event, &f->data, &f->regs);
		published = f->rb->user_page->data_head;
		perf_sample_batch_end(&batch);
	}

	/* A ring is never filled to the last byte. */
	KUNIT_EXPECT_EQ(test, published, 0);
	KUNIT_EXPECT_EQ(test, f->rb->user_page->data_head, PAGE_SIZE - 16);
	KUNIT_EXPECT_EQ(test, atomic64_read(&f->event->lost_samples), 3);
}

static void test_lost_record_preserves_sample_data(struct kunit *test)
{
	struct fixture *f = FIXTURE(test, 1, .sample_id_all = 1,
				    .sample_type = S(TIME) | S(ID) | S(STREAM_ID));
	struct perf_event *child = fixture_create_child(f);

	rb_toggle_paused(f->rb, true);
	KUNIT_EXPECT_EQ(test, fixture_output(f), -ENOSPC);
	KUNIT_EXPECT_EQ(test, fixture_output(f), -ENOSPC);
	rb_toggle_paused(f->rb, false);

	fixture_init_sample(f, 0);
	scoped_guard(irqsave)
		perf_event_output(child, &f->data, &f->regs);
	fixture_expect_record(f, PERF_RECORD_LOST,
			      (u64[]){ FIXTURE_ID, 2, FIXTURE_TIME, FIXTURE_ID, FIXTURE_ID }, 5);
	EXPECT_SAMPLE(f, FIXTURE_TIME, FIXTURE_ID, child->id);
}

static void test_record_larger_than_overwrite_ring(struct kunit *test)
{
	const struct perf_event_attr attr = { .sample_type = S(RAW), .write_backward = 1 };
	struct fixture *f = fixture_open(test, &attr, 1, false);
	struct perf_raw_record raw;

	if (PAGE_SIZE > PERF_RECORD_MAX_SIZE)
		kunit_skip(test, "no record is as large as a page");

	fixture_save_raw(f, &raw, PAGE_SIZE - 11);
	KUNIT_EXPECT_EQ(test, fixture_output(f), -ENOSPC);
	KUNIT_EXPECT_EQ(test, f->rb->user_page->data_head, 0);

	/* This one fits, though not together with the pending PERF_RECORD_LOST. */
	fixture_init_sample(f, 0);
	fixture_save_raw(f, &raw, PAGE_SIZE - 12);
	KUNIT_EXPECT_EQ(test, fixture_output(f), 0);
	KUNIT_EXPECT_EQ(test, fixture_read_record(f), PAGE_SIZE / 8);
	KUNIT_EXPECT_EQ(test, f->header->type, PERF_RECORD_SAMPLE);
	KUNIT_EXPECT_EQ(test, local_read(&f->rb->lost), 1);
}

static void test_wakeup_events_counts_samples(struct kunit *test)
{
	struct fixture *f = FIXTURE(test, 1, .wakeup_events = 3);

	for (int i = 1; i <= 7; i++) {
		KUNIT_ASSERT_EQ(test, fixture_output(f), 0);
		KUNIT_EXPECT_EQ(test, fixture_poll(f), i % 3 == 0);
	}
}

static void test_trailer_from_uninitialized_sample(struct kunit *test)
{
	struct fixture *f = FIXTURE(test, 1, .sample_id_all = 1, .sample_type =
		S(IDENTIFIER) | S(IP) | S(TID) | S(TIME) | S(ID) | S(STREAM_ID) | S(CPU));
	struct perf_event *child = fixture_create_child(f);
	struct perf_output_handle handle;
	struct perf_event_header header;
	u32 cpu = -1;

	memset(&f->data, 0xff, sizeof(f->data));
	scoped_guard(irqsave) {
		cpu = smp_processor_id();
		perf_event_header__init(&header, &f->data, PERF_RECORD_SWITCH, 0, 8, child);
		if (perf_output_begin(&handle, &f->data, child, header.size))
			break;
		perf_output_put(&handle, header);
		perf_event__output_id_sample(child, &handle, &f->data);
		perf_output_end(&handle);
	}

	fixture_expect_record(f, PERF_RECORD_SWITCH,
			      (u64[]){ make_u32_pair(task_tgid_nr(current), task_pid_nr(current)),
				       FIXTURE_TIME, FIXTURE_ID, child->id, make_u32_pair(cpu, 0),
				       FIXTURE_ID }, 6);
}

/* Output samples until one is dropped. Return the number that were written. */
static unsigned int fill_ring(struct fixture *f)
{
	unsigned int nr = 0;

	while (!fixture_output(f))
		KUNIT_ASSERT_LT(f->test, ++nr, perf_data_size(f->rb));
	return nr;
}

/* A lost update by another CPU can move rb->head back to any earlier value. */
static void test_record_is_split_after_head_moves_back(struct kunit *test)
{
	struct fixture *f = FIXTURE(test, 4, .sample_type = S(PERIOD) | S(ADDR));

	fixture_set_head(f, PAGE_SIZE);
	KUNIT_ASSERT_EQ(test, fixture_output(f), 0);
	/* Make the pages non-contiguous, whatever the allocator returned. */
	if (!IS_ENABLED(CONFIG_PERF_USE_VMALLOC) &&
	    f->rb->data_pages[1] == f->rb->data_pages[0] + PAGE_SIZE)
		swap(f->rb->data_pages[1], f->rb->data_pages[2]);

	local_set(&f->rb->head, PAGE_SIZE - 8);
	f->rb->user_page->data_tail = PAGE_SIZE - 8;
	fixture_init_sample(f, 0xadd);
	KUNIT_ASSERT_EQ(test, fixture_output(f), 0);
	/* The fixture expects poison after the last record. */
	memset(perf_ring_address(f->rb, PAGE_SIZE + 16), POISON, 8);
	EXPECT_SAMPLE(f, 0xadd, 1);
}

static void test_tail_is_not_cached(struct kunit *test)
{
	struct fixture *f = FIXTURE(test, 1, .sample_type = S(PERIOD));
	struct perf_event_mmap_page *control = f->rb->user_page;

	KUNIT_ASSERT_EQ(test, fixture_output(f), 0);
	/* Move the tail back until two more samples and 8 bytes are free. */
	control->data_tail = control->data_head + 2 * SAMPLE_SIZE + 8 - PAGE_SIZE;
	KUNIT_EXPECT_EQ(test, fill_ring(f), 2);
}

/* Heads at which a 32-bit or a 64-bit long changes its sign or wraps */
static const u64 wrap_heads[] = { BIT_ULL(31), BIT_ULL(32), BIT_ULL(63), 0 };

static void test_head_wraps(struct kunit *test)
{
	for (int i = 0; i < 2 * ARRAY_SIZE(wrap_heads); i++) {
		bool backward = i % 2;
		struct fixture *f = FIXTURE(test, 1, .sample_type = S(PERIOD),
					    .write_backward = backward);
		unsigned long head = wrap_heads[i / 2] + (backward ? 256 : -256);

		fixture_set_head(f, head);
		f->rb->watermark = 4 * SAMPLE_SIZE;
		for (int nr = 1; nr <= 32; nr++) {
			f->data.period = nr;
			KUNIT_ASSERT_EQ(test, fixture_output(f), 0);
			KUNIT_EXPECT_EQ(test, fixture_poll(f), nr > 1 && nr % 4 == 1);
			EXPECT_SAMPLE(f, nr);
			/* The fixture expects poison after the next record. */
			if (backward)
				memset(perf_ring_address(f->rb, head - nr * SAMPLE_SIZE),
				       POISON, 8);
		}

		fixture_set_head(f, head);
		KUNIT_EXPECT_EQ(test, fill_ring(f), PAGE_SIZE / SAMPLE_SIZE - 1);
	}
}

/* With a watermark below the record's size, the stamp falls behind by almost each record. */
static void test_wakeup_lag_does_not_overflow(struct kunit *test)
{
	struct fixture *f = FIXTURE(test, 1, .sample_type = S(PERIOD));

	f->rb->watermark = 1;
	local_set(&f->rb->wakeup, -(LONG_MAX - 4 * SAMPLE_SIZE));
	for (int nr = 0; nr < 16; nr++) {
		KUNIT_ASSERT_EQ(test, fixture_output(f), 0);
		KUNIT_EXPECT_TRUE_MSG(test, fixture_poll(f), "no wake-up for record %d", nr);
	}
}

/* attr.wakeup_watermark is a u32, so it can be negative as a 32-bit long. */
static void test_watermark_is_clamped_to_ring_size(struct kunit *test)
{
	struct perf_buffer *rb = rb_alloc(1, (long)U32_MAX, -1, RING_BUFFER_WRITABLE);

	KUNIT_ASSERT_NOT_NULL(test, rb);
	KUNIT_EXPECT_EQ(test, rb->watermark, PAGE_SIZE);
	rb_free(rb);
}

static void test_dropped_record_wakes_reader(struct kunit *test)
{
	struct fixture *f = FIXTURE(test, 1, .sample_type = S(PERIOD));

	f->rb->watermark = PAGE_SIZE;
	fill_ring(f);
	KUNIT_EXPECT_TRUE(test, fixture_poll(f));
	KUNIT_EXPECT_EQ(test, fixture_output(f), -ENOSPC);
	KUNIT_EXPECT_TRUE(test, fixture_poll(f));

	rb_toggle_paused(f->rb, true);
	KUNIT_EXPECT_EQ(test, fixture_output(f), -ENOSPC);
	KUNIT_EXPECT_FALSE(test, fixture_poll(f));
}

static void test_flush_lost_needs_space(struct kunit *test)
{
	struct fixture *f = FIXTURE(test, 1, .sample_type = S(PERIOD));
	unsigned int nr = fill_ring(f);
	u64 head = f->rb->user_page->data_head;

	fixture_poll(f);
	perf_event_flush_lost(f->event);
	KUNIT_EXPECT_EQ(test, f->rb->user_page->data_head, head);
	KUNIT_EXPECT_FALSE(test, fixture_poll(f));

	/* Keep one sample, so that the fixture looks for no poison in the full ring. */
	f->rb->user_page->data_tail = (nr - 1) * SAMPLE_SIZE;
	memset(perf_ring_address(f->rb, 0), POISON, 64);
	perf_event_flush_lost(f->event);
	perf_event_flush_lost(f->event);
	KUNIT_EXPECT_TRUE(test, fixture_poll(f));
	EXPECT_SAMPLE(f, 1);
	fixture_expect_record(f, PERF_RECORD_LOST, (u64[]){ FIXTURE_ID, 1 }, 2);
	KUNIT_EXPECT_EQ(test, f->rb->user_page->data_head, f->rb->user_page->data_tail);
	KUNIT_EXPECT_EQ(test, atomic64_read(&f->event->lost_samples), 1);
}

/* The writers of a shared ring can commit in any order, not only innermost first. */
static void test_shared_ring_publishes_at_last_commit(struct kunit *test)
{
	struct fixture *f = FIXTURE(test, 1, .sample_type = S(PERIOD), .wakeup_events = 1);
	struct perf_output_handle handles[2];
	struct perf_event_header header;
	bool woken_early = true;
	u64 published = -1;

	perf_ring_set_shared(f->rb);
	scoped_guard(irqsave) {
		perf_prepare_header(&header, &f->data, f->event, &f->regs);
		if (perf_output_begin(&handles[0], &f->data, f->event, header.size) ||
		    perf_output_begin(&handles[1], &f->data, f->event, header.size))
			break;

		for (int i = 0; i < 2; i++) {
			published = f->rb->user_page->data_head;
			woken_early = fixture_poll(f);
			f->data.period = 1 + i;
			perf_output_sample(&handles[i], &header, &f->data, f->event);
			perf_output_end(&handles[i]);
		}
	}

	KUNIT_EXPECT_EQ(test, published, 0);
	KUNIT_EXPECT_FALSE(test, woken_early);
	KUNIT_EXPECT_TRUE(test, fixture_poll(f));
	EXPECT_SAMPLE(f, 1);
	EXPECT_SAMPLE(f, 2);
	KUNIT_EXPECT_EQ(test, f->rb->nest, 0);
}

static void test_shared_overwrite_ring_keeps_incomplete_record(struct kunit *test)
{
	const struct perf_event_attr attr = { .sample_type = S(PERIOD), .write_backward = 1 };
	struct fixture *f = fixture_open(test, &attr, 1, false);
	struct perf_output_handle incomplete;
	unsigned int nr_written = 0;

	perf_ring_set_shared(f->rb);
	scoped_guard(irqsave) {
		if (perf_output_begin(&incomplete, &f->data, f->event, SAMPLE_SIZE))
			break;
		for (int i = 0; i < PAGE_SIZE / SAMPLE_SIZE + 1; i++)
			nr_written += !fixture_output(f);
		perf_output_end(&incomplete);
	}

	KUNIT_EXPECT_EQ(test, nr_written, PAGE_SIZE / SAMPLE_SIZE - 1);
	KUNIT_EXPECT_EQ(test, atomic64_read(&f->event->lost_samples), 2);
	KUNIT_EXPECT_EQ(test, fixture_output(f), 0);
}

static struct kunit_case reserve_cases[] = {
	KUNIT_CASE(test_nested_writer_does_not_publish),
	KUNIT_CASE(test_batch_is_published_once),
	KUNIT_CASE(test_lost_record_preserves_sample_data),
	KUNIT_CASE(test_record_larger_than_overwrite_ring),
	KUNIT_CASE(test_wakeup_events_counts_samples),
	KUNIT_CASE(test_trailer_from_uninitialized_sample),
	KUNIT_CASE(test_record_is_split_after_head_moves_back),
	KUNIT_CASE(test_tail_is_not_cached),
	KUNIT_CASE(test_head_wraps),
	KUNIT_CASE(test_wakeup_lag_does_not_overflow),
	KUNIT_CASE(test_watermark_is_clamped_to_ring_size),
	KUNIT_CASE(test_dropped_record_wakes_reader),
	KUNIT_CASE(test_flush_lost_needs_space),
	KUNIT_CASE(test_shared_ring_publishes_at_last_commit),
	KUNIT_CASE(test_shared_overwrite_ring_keeps_incomplete_record),
	{ }
};

static struct kunit_suite reserve_suite = {
	.name = "perf_sample_ring",
	.test_cases = reserve_cases,
};

kunit_test_suite(reserve_suite);
