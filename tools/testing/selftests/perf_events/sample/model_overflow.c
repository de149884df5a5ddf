// SPDX-License-Identifier: GPL-2.0
/* With its plugin, the PMU model overflows once in each period. */
#define _GNU_SOURCE
#include <sys/prctl.h>

#include "kselftest_harness.h"
#include "model_plugin.h"

#ifdef __x86_64__

#define PERIOD		100003
#define PERIOD_COUNT	100

FIXTURE(overflow) {
	struct perf_event_attr attr;
};

FIXTURE_VARIANT(overflow) {
	int precise_ip;
};

FIXTURE_VARIANT_ADD(overflow, interrupt) { 0 };
FIXTURE_VARIANT_ADD(overflow, pebs) { 2 };

FIXTURE_SETUP(overflow)
{
	REQUIRE_PLUGIN();
	REQUIRE_HASWELL();
	self->attr = make_user_attr(PERF_TYPE_HARDWARE, PERF_COUNT_HW_INSTRUCTIONS, PERIOD);
	self->attr.sample_type = PERF_SAMPLE_IP;
	self->attr.precise_ip = variant->precise_ip;
	/* Without large PEBS, each record has an interrupt. */
	self->attr.wakeup_events = 1;
}

FIXTURE_TEARDOWN(overflow) {}

/* Execute about @count instructions, 10 in each iteration. */
static NOINLINE void run_instructions(long count)
{
	long iterations = count / 10;

	asm volatile("1: .rept 8; nop; .endr; dec %0; jnz 1b" : "+r"(iterations));
}

static __u64 count_samples(struct ring *ring)
{
	__u64 count = 0;
	struct sample s;

	while (ring_read_sample(ring, &s))
		count++;
	return count;
}

/* Run for half a period more than @period_count periods, and return the samples. */
static __u64 sample_periods(struct ring *ring, long period, long period_count)
{
	run_instructions(period * period_count + period / 2);
	ring_disable(ring);
	return count_samples(ring);
}

TEST_F(overflow, fixed_period)
{
	struct ring *ring = ring_open(&self->attr, 16);

	ring_enable(ring);
	EXPECT_EQ(PERIOD_COUNT, sample_periods(ring, PERIOD, PERIOD_COUNT));
	EXPECT_EQ(PERIOD_COUNT, event_read_count(&self->attr, ring->fd).value / PERIOD);
}

TEST_F(overflow, changed_period)
{
	struct ring *ring = ring_open(&self->attr, 16);
	__u64 period = 3 * PERIOD;

	ring_enable(ring);
	CHECK_SYSCALL(ioctl(ring->fd, PERF_EVENT_IOC_PERIOD, &period));
	EXPECT_EQ(PERIOD_COUNT, sample_periods(ring, period, PERIOD_COUNT));
}

TEST_F(overflow, refresh)
{
	struct ring *ring = ring_open(&self->attr, 16);

	CHECK_SYSCALL(ioctl(ring->fd, PERF_EVENT_IOC_REFRESH, 7));
	EXPECT_EQ(7, sample_periods(ring, PERIOD, PERIOD_COUNT));
	EXPECT_EQ(7, event_read_count(&self->attr, ring->fd).value / PERIOD);
}

static sig_atomic_t signal_count;

static void count_signal(int sig)
{
	signal_count++;
}

TEST_F(overflow, sigio)
{
	struct ring *ring = ring_open(&self->attr, 16);

	signal(SIGIO, count_signal);
	CHECK_SYSCALL(fcntl(ring->fd, F_SETOWN, getpid()));
	CHECK_SYSCALL(fcntl(ring->fd, F_SETFL, O_ASYNC));
	ring_enable(ring);
	EXPECT_EQ(PERIOD_COUNT, sample_periods(ring, PERIOD, PERIOD_COUNT));
	EXPECT_EQ(PERIOD_COUNT, signal_count);
}

TEST_F(overflow, group)
{
	struct perf_event_attr attr = make_user_attr(PERF_TYPE_HARDWARE,
						     PERF_COUNT_HW_BRANCH_INSTRUCTIONS, PERIOD / 5);
	struct ring *leader = ring_open(&self->attr, 16), *member;

	attr.disabled = 0;
	member = ring_map(&attr, CHECK_SYSCALL(event_open(&attr, 0, -1, leader->fd)), 16, false);
	ring_enable(leader);
	EXPECT_EQ(PERIOD_COUNT, sample_periods(leader, PERIOD, PERIOD_COUNT));
	EXPECT_EQ(PERIOD_COUNT / 2, count_samples(member));
}

/* If the end of the NMI counted, its overflows would keep the program from running. */
TEST_F(overflow, period_shorter_than_the_nmi)
{
	struct ring *ring;

	self->attr.sample_period = 131;
	self->attr.exclude_kernel = 0;
	self->attr.wakeup_events = 0;
	ring = ring_open(&self->attr, 16);
	ring_enable(ring);
	run_instructions(10000);
	ring_disable(ring);
	EXPECT_GT(2 * 10000, event_read_count(&self->attr, ring->fd).value);
}

/* Each of more events than counters has one sample for each period that it counted. */
TEST_F_TIMEOUT(overflow, multiplexing, 120)
{
	const long instruction_count = 400000000;
	struct ring *rings[12];

	self->attr.sample_period = 10 * PERIOD;
	self->attr.read_format = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING;
	for (size_t i = 0; i < ARRAY_SIZE(rings); i++)
		rings[i] = ring_open(&self->attr, 4);
	CHECK_SYSCALL(prctl(PR_TASK_PERF_EVENTS_ENABLE));
	run_instructions(instruction_count);
	CHECK_SYSCALL(prctl(PR_TASK_PERF_EVENTS_DISABLE));
	for (size_t i = 0; i < ARRAY_SIZE(rings); i++) {
		struct { __u64 count, enabled, running; } values;

		ASSERT_EQ(sizeof(values), read(rings[i]->fd, &values, sizeof(values)));
		ASSERT_LT(0, values.running);
		EXPECT_LT(values.running, values.enabled);
		EXPECT_EQ(values.count / self->attr.sample_period, count_samples(rings[i]));
		EXPECT_LT(0, values.count);
		EXPECT_GT(instruction_count, values.count);
	}
}

#endif /* __x86_64__ */

TEST_HARNESS_MAIN
