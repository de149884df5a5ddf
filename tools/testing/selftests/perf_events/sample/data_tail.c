// SPDX-License-Identifier: GPL-2.0
/* The writer honours the current data_tail, whatever value the reader stores there. */
#include "kselftest_harness.h"
#include "lib/ring.h"
#include "lib/system.h"

#define SAMPLE_FIELDS	(PERF_SAMPLE_IP | PERF_SAMPLE_TIME | PERF_SAMPLE_ADDR)
#define SAMPLE_SIZE	32
#define SEED		1

static char watched_byte;

FIXTURE(tail)
{
	struct ring *ring;
	int direction;		/* 1 if data_head increases, -1 if it decreases */
	__u64 expected_head, expected_lost;
	bool lost_record_pending;
};

FIXTURE_VARIANT(tail)
{
	bool backward;
};

FIXTURE_VARIANT_ADD(tail, forward) { .backward = false };
FIXTURE_VARIANT_ADD(tail, backward) { .backward = true };

FIXTURE_SETUP(tail)
{
	struct perf_event_attr attr = make_watchpoint_attr((unsigned long)&watched_byte,
							   SAMPLE_FIELDS);

	if (!pmu_is_registered("breakpoint"))
		SKIP(return, "no breakpoint PMU");
	attr.write_backward = variant->backward;
	attr.read_format = PERF_FORMAT_LOST;
	self->direction = variant->backward ? -1 : 1;
	self->ring = ring_open(&attr, 2);
	ring_enable(self->ring);
}

FIXTURE_TEARDOWN(tail)
{
}

/* Set data_tail to @distance bytes behind data_head; ahead of it if @distance is negative. */
static void set_tail(FIXTURE_DATA(tail) *self, __s64 distance)
{
	__atomic_store_n(&self->ring->page->data_tail,
			 self->expected_head - self->direction * distance, __ATOMIC_SEQ_CST);
}

/* Trigger @count samples. Each must be written if and only if CIRC_SPACE() allows it. */
static void check_samples(struct __test_metadata *_metadata, FIXTURE_DATA(tail) *self, int count)
{
	struct ring *ring = self->ring;

	while (count--) {
		__u64 used = self->direction * (self->expected_head - ring->page->data_tail);
		__u64 size = SAMPLE_SIZE + self->lost_record_pending * sizeof(struct lost_record);

		self->lost_record_pending = size > ring->size - 1 - used % ring->size;
		if (self->lost_record_pending)
			self->expected_lost++;
		else
			self->expected_head += self->direction * size;
		store_byte(&watched_byte);
		ASSERT_EQ(self->expected_head, ring->page->data_head);
	}
	ASSERT_EQ(self->expected_lost, event_read_count(&ring->attr, ring->fd).lost);
}

/* The reader releases records, and then moves data_tail back to the oldest intact one. */
TEST_F(tail, moved_back)
{
	struct ring *ring = self->ring;
	const char *data = (char *)ring->page + PAGE_BYTES;
	int capacity = ring->size / SAMPLE_SIZE;
	char *snapshot = map_anon(ring->size);

	check_samples(_metadata, self, capacity * 3 / 4);
	set_tail(self, 0);
	check_samples(_metadata, self, capacity / 4 + 1);
	set_tail(self, ring->size - SAMPLE_SIZE);
	memcpy(snapshot, data, ring->size);
	check_samples(_metadata, self, capacity);
	EXPECT_EQ(capacity, self->expected_lost);
	EXPECT_EQ(0, memcmp(snapshot, data, ring->size));
}

/* Free space is computed modulo the ring's size, so it ends at such a tail. */
TEST_F(tail, ahead_of_head)
{
	check_samples(_metadata, self, 2);
	set_tail(self, -4 * SAMPLE_SIZE);
	check_samples(_metadata, self, 10);
	EXPECT_EQ(7, self->expected_lost);
}

TEST_F(tail, random_values)
{
	long size = self->ring->size;

	srandom(SEED);
	for (int i = 0; i < 200; i++) {
		/* Unaligned, within two ring sizes of data_head; every fourth differs by 2^31. */
		set_tail(self, random() % (4 * size) - 2 * size + (i % 4 ? 0 : 1LL << 31));
		check_samples(_metadata, self, random() % 32);
	}
	EXPECT_NE(0, self->expected_lost);
}

int main(int argc, char **argv)
{
	require_root();
	return test_harness_run(argc, argv);
}
