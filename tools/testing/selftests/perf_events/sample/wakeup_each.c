// SPDX-License-Identifier: GPL-2.0
/* With wakeup_events=1, a busy reader causes no irq_work, and a sleeping one is always woken. */
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/epoll.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include "kselftest_harness.h"
#include "lib/ring.h"
#include "lib/system.h"

#define TRACEPOINT	"syscalls/sys_enter_getppid"
#define TIMEOUT_MS	10000
#define NR_BURSTS	2000

static struct perf_event_attr make_attr(void)
{
	struct perf_event_attr attr = make_tracepoint_attr(TRACEPOINT, PERF_SAMPLE_RAW);

	attr.wakeup_events = 1;
	attr.disabled = 0;
	return attr;
}

static void write_records(int count)
{
	while (count--)
		syscall(__NR_getppid);
}

static int create_epoll(int fd, __u32 events)
{
	int epoll_fd = CHECK_SYSCALL(epoll_create1(0));

	CHECK_SYSCALL(epoll_ctl(epoll_fd, EPOLL_CTL_ADD, fd, &(struct epoll_event){ events }));
	return epoll_fd;
}

static bool wait_for_epoll(int epoll_fd, int timeout_ms)
{
	struct epoll_event event;

	return CHECK_SYSCALL(epoll_wait(epoll_fd, &event, 1, timeout_ms));
}

static bool wait_for_poll(int fd)
{
	return CHECK_SYSCALL(poll(&(struct pollfd){ fd, POLLIN }, 1, TIMEOUT_MS));
}

TEST(one_irq_work_for_each_poll)
{
	/* Other subsystems also queue an irq_work now and then. */
	const int nr_polls = 100, nr_unrelated = 5;
	struct perf_event_attr counter = make_tracepoint_attr("irq_vectors/irq_work_entry", 0);
	struct perf_event_attr attr = make_attr();
	struct ring *ring = ring_open(&attr, 4);
	__u64 nr_irq_works;
	int fd;

	if (counter.config == -1ULL)
		SKIP(return, "no tracepoint irq_vectors/irq_work_entry");
	counter.sample_period = 0;
	counter.disabled = 0;
	fd = CHECK_SYSCALL(event_open(&counter, 0, -1, -1));
	for (int i = 0; i < nr_polls; i++) {
		write_records(100);
		ASSERT_TRUE(wait_for_poll(ring->fd));
		ASSERT_EQ(100, ring_drain(ring));
	}
	nr_irq_works = event_read_count(&counter, fd).value;
	TH_LOG("%llu irq_works for 10000 records and %d polls", nr_irq_works, nr_polls);
	EXPECT_LE(nr_irq_works, nr_polls + nr_unrelated);
}

enum wait_method { POLL, EPOLL_LEVEL, EPOLL_EDGE, SIGNAL };

FIXTURE(sleeper)
{
	atomic_long nr_read;
	int nr_writers;
};

FIXTURE_VARIANT(sleeper)
{
	enum wait_method method;
	int nr_writers;
};

FIXTURE_VARIANT_ADD(sleeper, poll) { POLL, 1 };
FIXTURE_VARIANT_ADD(sleeper, epoll) { EPOLL_LEVEL, 1 };
FIXTURE_VARIANT_ADD(sleeper, epoll_edge) { EPOLL_EDGE, 1 };
FIXTURE_VARIANT_ADD(sleeper, sigio) { SIGNAL, 1 };
FIXTURE_VARIANT_ADD(sleeper, shared_ring) { EPOLL_EDGE, 2 };

FIXTURE_SETUP(sleeper)
{
	self->nr_writers = variant->nr_writers;
}

FIXTURE_TEARDOWN(sleeper)
{
}

/* No later burst can repair a lost wake-up: each one waits for the reader. */
static void *write_bursts(void *fixture)
{
	FIXTURE_DATA(sleeper) *self = fixture;

	for (long burst = 0; burst < NR_BURSTS; burst++) {
		while (self->nr_read < burst * 3 * self->nr_writers)
			sched_yield();
		write_records(3);
	}
	return NULL;
}

TEST_F_TIMEOUT(sleeper, misses_no_record, 300)
{
	const struct timespec timeout = { .tv_sec = TIMEOUT_MS / 1000 };
	struct perf_event_attr attr = make_attr();
	struct ring *ring;
	sigset_t signals;
	pthread_t thread;
	int epoll_fd;

	/* inherit_stat makes the ring shared, and the CPU lets it be mapped. */
	attr.inherit = 1;
	attr.inherit_stat = variant->nr_writers > 1;
	pin_to_cpu(0);
	ring = ring_map(&attr, event_open(&attr, 0, get_allowed_cpu(0), -1), 4, false);
	epoll_fd = create_epoll(ring->fd, variant->method == EPOLL_EDGE ? EPOLLIN | EPOLLET :
				variant->method == EPOLL_LEVEL ? EPOLLIN : 0);
	sigemptyset(&signals);
	sigaddset(&signals, SIGIO);
	CHECK_SYSCALL(sigprocmask(SIG_BLOCK, &signals, NULL));
	CHECK_SYSCALL(fcntl(ring->fd, F_SETOWN, getpid()));
	CHECK_SYSCALL(fcntl(ring->fd, F_SETFL, variant->method == SIGNAL ? O_ASYNC : 0));

	for (int i = 0; i < variant->nr_writers; i++)
		ASSERT_EQ(0, pthread_create(&thread, NULL, write_bursts, self));
	pin_to_cpu(1);
	while (self->nr_read < NR_BURSTS * 3 * variant->nr_writers) {
		struct sample s;
		bool woken;

		if (variant->method == POLL)
			woken = wait_for_poll(ring->fd);
		else if (variant->method == SIGNAL)
			woken = sigtimedwait(&signals, NULL, &timeout) == SIGIO;
		else
			woken = wait_for_epoll(epoll_fd, TIMEOUT_MS);
		ASSERT_TRUE(woken);
		while (ring_read_sample(ring, &s))
			self->nr_read++;
	}
}

/* Its waiter was not among those that the unconsumed wake-up reached. */
TEST(event_joins_a_readable_ring)
{
	struct perf_event_attr attr = make_attr();
	struct ring *ring = ring_open(&attr, 1);
	int fd = CHECK_SYSCALL(event_open(&attr, 0, -1, -1));
	int epoll_fd = create_epoll(fd, EPOLLIN | EPOLLET);

	/* Consume the EPOLLHUP of an event that has no ring. */
	wait_for_epoll(epoll_fd, 0);
	write_records(1);
	usleep(50000);
	CHECK_SYSCALL(ioctl(fd, PERF_EVENT_IOC_SET_OUTPUT, ring->fd));
	write_records(1);
	EXPECT_TRUE(wait_for_epoll(epoll_fd, TIMEOUT_MS));
}

/* The outer wait polls only the first ring, so the second one stays readable. */
TEST(nested_epoll)
{
	struct perf_event_attr first_attr = make_attr(), second_attr = make_attr();
	struct ring *first = ring_open(&first_attr, 1), *second;
	int inner_fd = create_epoll(first->fd, EPOLLIN), outer_fd;

	second_attr.config = make_tracepoint_attr("syscalls/sys_enter_getuid", 0).config;
	second = ring_open(&second_attr, 1);
	CHECK_SYSCALL(epoll_ctl(inner_fd, EPOLL_CTL_ADD, second->fd,
				&(struct epoll_event){ EPOLLIN }));
	outer_fd = create_epoll(inner_fd, EPOLLIN | EPOLLET);
	write_records(1);
	for (int i = 0; i < 2; i++) {
		syscall(__NR_getuid);
		usleep(50000);
		ASSERT_TRUE(wait_for_epoll(outer_fd, TIMEOUT_MS));
	}
}

/* The poll of an event whose task has exited leaves the ring readable. */
TEST(waiter_of_an_exited_event)
{
	struct perf_event_attr attr = make_attr();
	int cpu = get_allowed_cpu(0), fd, epoll_fd;
	struct ring *ring;
	pid_t child;

	pin_to_cpu(0);
	child = CHECK_SYSCALL(fork());
	if (!child)
		_exit(pause());
	ring = ring_map(&attr, event_open(&attr, child, cpu, -1), 1, false);
	fd = CHECK_SYSCALL(event_open(&attr, 0, cpu, -1));
	CHECK_SYSCALL(ioctl(fd, PERF_EVENT_IOC_SET_OUTPUT, ring->fd));
	CHECK_SYSCALL(kill(child, SIGKILL));
	CHECK_SYSCALL(waitpid(child, NULL, 0));

	epoll_fd = create_epoll(ring->fd, EPOLLIN | EPOLLET);
	wait_for_epoll(epoll_fd, 0);
	for (int i = 0; i < 3; i++) {
		write_records(1);
		ASSERT_TRUE(wait_for_epoll(epoll_fd, TIMEOUT_MS));
	}
}

int main(int argc, char **argv)
{
	require_root();
	if (make_attr().config == -1ULL)
		ksft_exit_skip("no tracepoint " TRACEPOINT "\n");
	return test_harness_run(argc, argv);
}
