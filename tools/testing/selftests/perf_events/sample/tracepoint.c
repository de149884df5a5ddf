// SPDX-License-Identifier: GPL-2.0
/* Each feature that can be added to an active tracepoint event takes effect at the next hit. */
#include <fcntl.h>
#include <signal.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>

#include "kselftest_harness.h"
#include "lib/bpf.h"
#include "lib/ring.h"
#include "lib/system.h"

#define TRACEPOINT	"syscalls/sys_enter_getpgid"
#define FIELDS		(PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_RAW)
/* Behind the common header and the system call's number */
#define ARGUMENT_OFFSET	16

FIXTURE(late)
{
	struct ring *ring;
};

/* Hit the tracepoint with the arguments 0 to @count - 1. Return the number of samples. */
static int count_samples(struct ring *ring, int count)
{
	int nr_samples = 0;
	struct sample s;

	for (long i = 0; i < count; i++)
		syscall(__NR_getpgid, i);
	while (ring_read_sample(ring, &s))
		nr_samples++;
	return nr_samples;
}

FIXTURE_SETUP(late)
{
	struct perf_event_attr attr = make_tracepoint_attr(TRACEPOINT, FIELDS);

	self->ring = ring_open(&attr, 1);
	ring_enable(self->ring);
	ASSERT_EQ(6, count_samples(self->ring, 6));
}

FIXTURE_TEARDOWN(late)
{
}

TEST_F(late, filter)
{
	CHECK_SYSCALL(ioctl(self->ring->fd, PERF_EVENT_IOC_SET_FILTER, "pid < 2"));
	EXPECT_EQ(2, count_samples(self->ring, 6));
	EXPECT_EQ(8, event_read_count(&self->ring->attr, self->ring->fd).value);
}

TEST_F(late, bpf_program)
{
	const struct bpf_insn keep_odd[] = {
		BPF_LDX_MEM(BPF_DW, BPF_REG_0, BPF_REG_1, ARGUMENT_OFFSET),
		BPF_ALU64_IMM(BPF_AND, BPF_REG_0, 1),
		BPF_EXIT_INSN(),
	};

	if (!bpf_is_supported())
		SKIP(return, "no bpf() system call");
	CHECK_SYSCALL(ioctl(self->ring->fd, PERF_EVENT_IOC_SET_BPF,
			    prog_load(BPF_PROG_TYPE_TRACEPOINT, keep_odd, sizeof(keep_odd))));
	EXPECT_EQ(3, count_samples(self->ring, 6));
}

TEST_F(late, limit)
{
	CHECK_SYSCALL(ioctl(self->ring->fd, PERF_EVENT_IOC_REFRESH, 2));
	EXPECT_EQ(2, count_samples(self->ring, 2));
	/* An irq_work disables the event. */
	usleep(50000);
	EXPECT_EQ(0, count_samples(self->ring, 6));
}

TEST_F(late, period)
{
	__u64 period = 3;

	CHECK_SYSCALL(ioctl(self->ring->fd, PERF_EVENT_IOC_PERIOD, &period));
	/* The first hits still complete the old period. */
	count_samples(self->ring, 3);
	EXPECT_EQ(10, count_samples(self->ring, 30));
}

TEST_F(late, sigio)
{
	const struct timespec timeout = { .tv_sec = 3 };
	sigset_t signals;

	sigemptyset(&signals);
	sigaddset(&signals, SIGIO);
	CHECK_SYSCALL(sigprocmask(SIG_BLOCK, &signals, NULL));
	CHECK_SYSCALL(fcntl(self->ring->fd, F_SETOWN, getpid()));
	CHECK_SYSCALL(fcntl(self->ring->fd, F_SETFL, O_ASYNC));
	for (int i = 0; i < 3; i++) {
		ASSERT_EQ(1, count_samples(self->ring, 1));
		ASSERT_EQ(SIGIO, sigtimedwait(&signals, NULL, &timeout));
	}
}

/* PERF_SAMPLE_STREAM_ID makes the second event use the general writer. */
TEST(both_writers_agree)
{
	struct perf_event_attr attr = make_tracepoint_attr("raw_syscalls/sys_enter",
		FIELDS | PERF_SAMPLE_CPU | PERF_SAMPLE_PERIOD | PERF_SAMPLE_ID |
		PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_CALLCHAIN);
	struct ring *direct, *general;
	struct sample a, b;

	pin_to_cpu(0);
	direct = ring_open(&attr, 2);
	attr.sample_type |= PERF_SAMPLE_STREAM_ID;
	general = ring_open(&attr, 2);
	/* Enough records to cross a page boundary at many offsets */
	for (long i = 0; i < 300; i++) {
		ring_enable(direct);
		ring_enable(general);
		ring_drain(direct);
		syscall(__NR_getpgid, i);
		ring_disable(general);
		ring_disable(direct);

		ASSERT_TRUE(ring_read_sample(direct, &a) && ring_read_sample(general, &b));
		ASSERT_EQ(event_get_id(direct->fd), a.id);
		ASSERT_EQ(a.id, a.identifier);
		ASSERT_EQ(b.header.misc, a.header.misc);
		ASSERT_TRUE(a.ip == b.ip && a.pid == b.pid && a.tid == b.tid && a.cpu == b.cpu &&
			    a.period == b.period);
		ASSERT_EQ(b.nr_ips, a.nr_ips);
		ASSERT_EQ(0, memcmp(a.ips, b.ips, a.nr_ips * sizeof(*a.ips)));
		ASSERT_EQ(b.raw_size, a.raw_size);
		ASSERT_EQ(0, memcmp(a.raw, b.raw, a.raw_size));
		ring_drain(general);
	}
}

int main(int argc, char **argv)
{
	require_root();
	if (make_tracepoint_attr(TRACEPOINT, 0).config == -1ULL)
		ksft_exit_skip("no tracepoint " TRACEPOINT "\n");
	return test_harness_run(argc, argv);
}
