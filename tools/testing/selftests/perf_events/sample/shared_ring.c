// SPDX-License-Identifier: GPL-2.0
/*
 * Two CPUs write one ring at the same time. Every record must be intact, and
 * delivered plus lost must equal the count, which also excludes a stalled data_head.
 */
#include <sys/ioctl.h>
#include <sys/prctl.h>

#include "kselftest_harness.h"
#include "lib/ring.h"
#include "lib/system.h"

#define NR_EVENTS	64
#define DURATION_NS	2000000000ULL
#define SAMPLE_FIELDS	(ID_FIELDS | PERF_SAMPLE_PERIOD)

/* Shared between the reader, on the first CPU, and the worker process, on the second. */
struct control {
	bool worker_started, stop;
	__u64 nr_execs;
};

FIXTURE(two_cpus)
{
	struct control *control;
	struct ring *ring;
	int fds[NR_EVENTS];	/* fds[0] owns the ring */
	__u64 first_id, last_id;
	__u64 last_time[2], nr_samples[2];	/* by CPU index */
	__u64 nr_read_records;
};

FIXTURE_VARIANT(two_cpus)
{
	/* The events are bound to the reader's CPU; an exec writes PERF_RECORD_READ. */
	bool inherit_stat;
	/* The worker redirects the inherited events while the ring's owner is sampling. */
	bool redirect_late;
};

FIXTURE_VARIANT_ADD(two_cpus, inherit_stat) { .inherit_stat = true };
FIXTURE_VARIANT_ADD(two_cpus, set_output) { .redirect_late = false };
FIXTURE_VARIANT_ADD(two_cpus, set_output_while_sampling) { .redirect_late = true };

FIXTURE_SETUP(two_cpus)
{
	struct perf_event_attr attr = make_fault_attr(SAMPLE_FIELDS);
	int cpu = variant->inherit_stat ? get_allowed_cpu(0) : -1;

	if (get_allowed_cpu(1) < 0)
		SKIP(return, "needs two CPUs");
	pin_to_cpu(0);
	self->control = map_pages(PAGE_BYTES, PROT_READ | PROT_WRITE, MAP_SHARED, -1);
	attr.read_format = PERF_FORMAT_LOST;
	attr.sample_id_all = 1;
	attr.exclude_kernel = 1;
	attr.use_clockid = 1;
	attr.clockid = CLOCK_MONOTONIC_RAW;
	/* mmap() rejects an inherited event with cpu == -1, so the owner is not inherited. */
	self->ring = ring_map(&attr, event_open(&attr, 0, cpu, -1), 512, false);
	self->fds[0] = self->ring->fd;
	attr.inherit = 1;
	attr.inherit_stat = variant->inherit_stat;
	attr.remove_on_exec = 1;
	for (int i = 1; i < NR_EVENTS; i++)
		self->fds[i] = CHECK_SYSCALL(event_open(&attr, 0, cpu, -1));
	self->first_id = event_get_id(self->fds[0]);
	self->last_id = event_get_id(self->fds[NR_EVENTS - 1]);
}

FIXTURE_TEARDOWN(two_cpus)
{
}

static void start_inherited_events(const int *fds)
{
	for (int i = 1; i < NR_EVENTS; i++) {
		CHECK_SYSCALL(ioctl(fds[i], PERF_EVENT_IOC_SET_OUTPUT, fds[0]));
		CHECK_SYSCALL(ioctl(fds[i], PERF_EVENT_IOC_ENABLE, 0));
	}
}

/* Some kernels write no PERF_RECORD_READ at exit, but all do for remove_on_exec. */
static void exec_true(void)
{
	execl("/bin/true", "true", NULL);
	_exit(1);
}

static void run_short_lived_child(void)
{
	pid_t child = vfork();

	if (!child)
		exec_true();
	wait_for_child(CHECK_SYSCALL(child));
}

static void run_worker(FIXTURE_DATA(two_cpus) *self, const FIXTURE_VARIANT(two_cpus) *variant)
{
	struct control *control = self->control;

	CHECK_SYSCALL(prctl(PR_SET_PDEATHSIG, SIGKILL));
	pin_to_cpu(1);
	if (variant->redirect_late)
		start_inherited_events(self->fds);
	__atomic_store_n(&control->worker_started, true, __ATOMIC_RELAXED);
	while (!__atomic_load_n(&control->stop, __ATOMIC_RELAXED)) {
		if (variant->inherit_stat) {
			run_short_lived_child();
			control->nr_execs++;
		} else {
			trigger_page_faults(16);
		}
	}
	control->nr_execs++;
	exec_true();
}

static void check_records(struct __test_metadata *_metadata, FIXTURE_DATA(two_cpus) *self)
{
	struct ring *ring = self->ring;
	__u64 head = __atomic_load_n(&ring->page->data_head, __ATOMIC_RELAXED);
	struct sample s;

	while (ring->position < head && ring_read_record(ring)) {
		int cpu_index;

		ring_parse_record(ring, &ring->attr, &s);
		ASSERT_EQ(s.identifier, s.id);
		ASSERT_TRUE(self->first_id <= s.id && s.id <= self->last_id);
		if (s.header.type == PERF_RECORD_LOST)
			continue;
		if (s.header.type == PERF_RECORD_READ) {
			self->nr_read_records++;
			continue;
		}
		ASSERT_EQ(PERF_RECORD_SAMPLE, s.header.type);
		ASSERT_EQ(1, s.period);
		ASSERT_EQ(s.pid, s.tid);
		/* A record that is published too early still holds an older record's time. */
		cpu_index = s.cpu != get_allowed_cpu(0);
		ASSERT_LE(self->last_time[cpu_index], s.time);
		self->last_time[cpu_index] = s.time;
		self->nr_samples[cpu_index]++;
	}
}

static void check_totals(struct __test_metadata *_metadata, FIXTURE_DATA(two_cpus) *self,
			 bool inherit_stat)
{
	__u64 nr_delivered = self->nr_samples[0] + self->nr_samples[1] + self->nr_read_records;
	__u64 nr_written = inherit_stat ? self->control->nr_execs * (NR_EVENTS - 1) : 0;
	__u64 nr_lost = 0;

	for (int i = 0; i < NR_EVENTS; i++) {
		struct sample_count count = event_read_count(&self->ring->attr, self->fds[i]);

		nr_written += count.value;
		nr_lost += count.lost;
	}
	TH_LOG("%llu records delivered, %llu lost", nr_delivered, nr_lost);
	EXPECT_NE(0, self->nr_samples[0]);
	EXPECT_NE(0, inherit_stat ? self->nr_read_records : self->nr_samples[1]);
	EXPECT_EQ(nr_written, nr_delivered + nr_lost);
	EXPECT_EQ(nr_lost, self->ring->lost);
}

TEST_F(two_cpus, records_are_intact)
{
	__u64 deadline = -1;
	pid_t worker;

	ring_enable(self->ring);
	if (!variant->redirect_late)
		start_inherited_events(self->fds);
	worker = CHECK_SYSCALL(fork());
	if (!worker)
		run_worker(self, variant);
	while (read_clock_ns(CLOCK_MONOTONIC) < deadline) {
		trigger_page_faults(32);
		check_records(_metadata, self);
		if (deadline == -1ULL &&
		    __atomic_load_n(&self->control->worker_started, __ATOMIC_RELAXED))
			deadline = read_clock_ns(CLOCK_MONOTONIC) + DURATION_NS;
	}
	__atomic_store_n(&self->control->stop, true, __ATOMIC_RELAXED);
	wait_for_child(worker);
	for (int i = 0; i < NR_EVENTS; i++)
		CHECK_SYSCALL(ioctl(self->fds[i], PERF_EVENT_IOC_DISABLE, 0));
	check_records(_metadata, self);
	/* The ring is empty now, so there is space for a pending LOST record. */
	ring_disable(self->ring);
	check_records(_metadata, self);
	check_totals(_metadata, self, variant->inherit_stat);
}

/* Children inherit a whole group, so either call would allow another ring with two writers. */
TEST(inherited_event_cannot_own_task_ring)
{
	struct perf_event_attr attr = make_fault_attr(SAMPLE_FIELDS);
	int leader;

	attr.inherit = 1;
	leader = CHECK_SYSCALL(event_open(&attr, 0, -1, -1));
	ASSERT_EQ(MAP_FAILED, mmap(NULL, 2 * PAGE_BYTES, PROT_READ, MAP_SHARED, leader, 0));
	EXPECT_EQ(EINVAL, errno);
	attr.inherit = 0;
	ASSERT_EQ(-1, event_open(&attr, 0, -1, leader));
	EXPECT_EQ(EINVAL, errno);
}

int main(int argc, char **argv)
{
	require_root();
	return test_harness_run(argc, argv);
}
