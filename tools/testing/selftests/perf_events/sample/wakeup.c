// SPDX-License-Identifier: GPL-2.0
/* A ring that drops a record is readable, even if it is below its watermark. */
#include <poll.h>
#include <sys/epoll.h>

#include "kselftest_harness.h"
#include "lib/ring.h"
#include "lib/system.h"

#define SAMPLE_SIZE	16
#define TIMEOUT_MS	3000

static char watched_byte;

FIXTURE(drop)
{
	struct perf_event_attr attr;
	struct ring *ring;
	int epoll_fd;
};

FIXTURE_VARIANT(drop)
{
	__u32 epoll_events;	/* 0 to use poll() */
};

FIXTURE_VARIANT_ADD(drop, poll) { .epoll_events = 0 };
FIXTURE_VARIANT_ADD(drop, epoll) { .epoll_events = EPOLLIN };
FIXTURE_VARIANT_ADD(drop, epoll_edge) { .epoll_events = EPOLLIN | EPOLLET };

FIXTURE_SETUP(drop)
{
	if (!pmu_is_registered("breakpoint"))
		SKIP(return, "no breakpoint PMU");
	self->attr = make_watchpoint_attr((unsigned long)&watched_byte, PERF_SAMPLE_IP);
	self->attr.read_format = PERF_FORMAT_LOST;
	/* The ring has one page, so it is full before it reaches this watermark. */
	self->attr.watermark = 1;
	self->attr.wakeup_watermark = PAGE_BYTES;
	self->attr.disabled = 0;
	self->epoll_fd = -1;
}

FIXTURE_TEARDOWN(drop)
{
}

/* epoll registers before any drop, so it reports one only if the kernel wakes the wait queue. */
static void open_ring(FIXTURE_DATA(drop) *self, __u32 epoll_events)
{
	struct epoll_event event = { .events = epoll_events };

	self->ring = ring_open(&self->attr, 1);
	if (!epoll_events)
		return;
	self->epoll_fd = CHECK_SYSCALL(epoll_create1(0));
	CHECK_SYSCALL(epoll_ctl(self->epoll_fd, EPOLL_CTL_ADD, self->ring->fd, &event));
}

static bool wait_until_readable(FIXTURE_DATA(drop) *self, int timeout_ms)
{
	struct pollfd poll_fd = { .fd = self->ring->fd, .events = POLLIN };
	struct epoll_event event;

	if (self->epoll_fd < 0)
		return CHECK_SYSCALL(poll(&poll_fd, 1, timeout_ms)) && poll_fd.revents == POLLIN;
	return CHECK_SYSCALL(epoll_wait(self->epoll_fd, &event, 1, timeout_ms)) &&
	       event.events == EPOLLIN;
}

static __u64 read_lost_count(FIXTURE_DATA(drop) *self)
{
	return event_read_count(&self->attr, self->ring->fd).lost;
}

TEST_F(drop, full_ring_is_readable)
{
	open_ring(self, variant->epoll_events);
	for (int i = 0; i < PAGE_BYTES / SAMPLE_SIZE - 1; i++)
		store_byte(&watched_byte);
	ASSERT_EQ(0, read_lost_count(self));
	ASSERT_FALSE(wait_until_readable(self, 0));
	/* Each drop after a poll makes the ring readable again, once. */
	for (int nr_lost = 1; nr_lost <= 3; nr_lost++) {
		store_byte(&watched_byte);
		ASSERT_EQ(nr_lost, read_lost_count(self));
		ASSERT_TRUE(wait_until_readable(self, TIMEOUT_MS));
		ASSERT_FALSE(wait_until_readable(self, 0));
	}
}

TEST_F(drop, oversized_record_is_reported)
{
	self->attr.sample_type |= PERF_SAMPLE_STACK_USER;
	self->attr.sample_stack_user = 8192;
	if (self->attr.sample_stack_user < PAGE_BYTES)
		SKIP(return, "the page size exceeds sample_stack_user=8192");
	open_ring(self, variant->epoll_events);
	store_byte(&watched_byte);
	ASSERT_TRUE(wait_until_readable(self, TIMEOUT_MS));
	EXPECT_EQ(0, ring_drain(self->ring));
	EXPECT_EQ(1, self->ring->lost);
}

TEST_F(drop, paused_ring_is_not_readable)
{
	open_ring(self, variant->epoll_events);
	ring_set_paused(self->ring, true);
	store_byte(&watched_byte);
	ASSERT_EQ(1, read_lost_count(self));
	EXPECT_FALSE(wait_until_readable(self, 50));
}

int main(int argc, char **argv)
{
	require_root();
	return test_harness_run(argc, argv);
}
