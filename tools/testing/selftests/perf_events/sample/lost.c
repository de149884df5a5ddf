// SPDX-License-Identifier: GPL-2.0
/* Losses are counted, and poll() or IOC_DISABLE reports them even if no record follows. */
#include <poll.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>

#include "kselftest_harness.h"
#include "lib/bpf.h"
#include "lib/ring.h"
#include "lib/system.h"

/* A sample with ID_FIELDS has 56 bytes, so these overflow a ring of one page. */
#define NR_SAMPLES	(PAGE_BYTES / 32)

static char watched_byte;

/* The task that triggers the samples, and its state when the reader asks for the losses. */
enum writer_state { WRITER_SELF, WRITER_RUNNING, WRITER_SLEEPING, WRITER_ZOMBIE, WRITER_REAPED };

FIXTURE(pending)
{
	struct ring *ring;
	int sampling_fd;
	int flush_fd;		/* the event to poll or disable */
	pid_t writer_pid;
	int writer_cpu;
	__u64 nr_delivered, last_sample_time;
	struct sample lost_trailer;
};

FIXTURE_VARIANT(pending)
{
	enum writer_state writer;
	bool per_cpu;		/* the event is bound to the writer's CPU */
	bool cpu_wide;		/* and to no task */
	bool offline;		/* that CPU goes offline after the losses */
	bool redirected;	/* the sampling event writes to the ring of a dummy event */
	bool flush_owner;	/* and the reader polls or disables the dummy event */
	bool inherit;
	bool backward;
};

FIXTURE_VARIANT_ADD(pending, own_task) { .writer = WRITER_SELF };
FIXTURE_VARIANT_ADD(pending, running_task) { .writer = WRITER_RUNNING };
FIXTURE_VARIANT_ADD(pending, sleeping_task) { .writer = WRITER_SLEEPING };
FIXTURE_VARIANT_ADD(pending, zombie_task) { .writer = WRITER_ZOMBIE };
FIXTURE_VARIANT_ADD(pending, reaped_task) { .writer = WRITER_REAPED };
FIXTURE_VARIANT_ADD(pending, task_on_cpu) { .writer = WRITER_SLEEPING, .per_cpu = true };
FIXTURE_VARIANT_ADD(pending, backward) { .writer = WRITER_SELF, .backward = true };
FIXTURE_VARIANT_ADD(pending, redirected) { .writer = WRITER_SELF, .redirected = true };

FIXTURE_VARIANT_ADD(pending, redirect_target) {
	.writer = WRITER_SELF, .redirected = true, .flush_owner = true,
};

FIXTURE_VARIANT_ADD(pending, shared_ring) {
	.writer = WRITER_RUNNING, .redirected = true, .inherit = true,
};

FIXTURE_VARIANT_ADD(pending, remote_cpu) {
	.writer = WRITER_RUNNING, .per_cpu = true, .cpu_wide = true,
};

FIXTURE_VARIANT_ADD(pending, offline_cpu) {
	.writer = WRITER_REAPED, .per_cpu = true, .cpu_wide = true, .offline = true,
};

static struct perf_event_attr make_sampling_attr(void)
{
	struct perf_event_attr attr = make_watchpoint_attr((unsigned long)&watched_byte, ID_FIELDS);

	attr.read_format = PERF_FORMAT_LOST;
	attr.sample_id_all = 1;
	attr.exclude_kernel = 1;
	attr.disabled = 0;
	return attr;
}

static void trigger_samples(int count)
{
	while (count--)
		store_byte(&watched_byte);
}

/* Fork a stopped child on the second CPU. After SIGCONT it triggers @count samples. */
static pid_t fork_writer(enum writer_state final_state, int count, int done_fd)
{
	pid_t child = CHECK_SYSCALL(fork());

	if (child) {
		CHECK_SYSCALL(waitpid(child, NULL, WUNTRACED));
		return child;
	}
	CHECK_SYSCALL(prctl(PR_SET_PDEATHSIG, SIGKILL));
	pin_to_cpu(1);
	raise(SIGSTOP);
	trigger_samples(count);
	if (done_fd >= 0)
		CHECK_SYSCALL(write(done_fd, "", 1));
	while (final_state == WRITER_RUNNING)
		;
	while (final_state == WRITER_SLEEPING)
		pause();
	_exit(0);
}

/* Resume a child of fork_writer(), and wait until it has reached @final_state. */
static void run_writer(pid_t child, enum writer_state final_state, int done_fd)
{
	siginfo_t info;
	char byte;

	CHECK_SYSCALL(kill(child, SIGCONT));
	CHECK_SYSCALL(read(done_fd, &byte, 1));
	if (final_state == WRITER_SLEEPING)
		usleep(20000);
	else if (final_state == WRITER_ZOMBIE)
		CHECK_SYSCALL(waitid(P_PID, child, &info, WEXITED | WNOWAIT));
	else if (final_state == WRITER_REAPED)
		wait_for_child(child);
}

static void open_events(FIXTURE_DATA(pending) *self, const FIXTURE_VARIANT(pending) *variant)
{
	struct perf_event_attr attr = make_sampling_attr(), owner_attr;
	pid_t pid = variant->cpu_wide ? -1 : self->writer_pid;
	int cpu = variant->per_cpu ? self->writer_cpu : -1;
	int owner_fd;

	attr.write_backward = variant->backward;
	attr.inherit = variant->inherit;
	self->sampling_fd = CHECK_SYSCALL(event_open(&attr, pid, cpu, -1));
	owner_attr = make_event_attr(PERF_TYPE_SOFTWARE, PERF_COUNT_SW_DUMMY, ID_FIELDS);
	owner_attr.sample_id_all = 1;
	owner_fd = variant->redirected ? event_open(&owner_attr, pid, cpu, -1) : self->sampling_fd;
	self->ring = ring_map(&attr, owner_fd, 1, false);
	if (variant->redirected)
		CHECK_SYSCALL(ioctl(self->sampling_fd, PERF_EVENT_IOC_SET_OUTPUT, owner_fd));
	self->flush_fd = variant->flush_owner ? owner_fd : self->sampling_fd;
}

/* Leaves a full ring with a pending loss, and the caller on the first CPU. */
FIXTURE_SETUP(pending)
{
	bool is_self = variant->writer == WRITER_SELF;
	int done_pipe[2];

	if (!pmu_is_registered("breakpoint"))
		SKIP(return, "no breakpoint PMU");
	self->writer_cpu = get_allowed_cpu(!is_self);
	if (self->writer_cpu < 0)
		SKIP(return, "needs two CPUs");
	if (variant->offline && !cpu_is_hotpluggable(self->writer_cpu))
		SKIP(return, "CPU %d does not support hotplug", self->writer_cpu);
	pin_to_cpu(0);
	CHECK_SYSCALL(pipe(done_pipe));
	self->writer_pid = is_self ? getpid() :
				     fork_writer(variant->writer, NR_SAMPLES, done_pipe[1]);
	open_events(self, variant);
	if (is_self)
		trigger_samples(NR_SAMPLES);
	else
		run_writer(self->writer_pid, variant->writer, done_pipe[0]);
	if (variant->offline)
		cpu_set_online(self->writer_cpu, false);
}

/* In the parent, so that it runs however the test ends. */
FIXTURE_TEARDOWN_PARENT(pending)
{
	if (variant->offline && self->ring)
		cpu_set_online(self->writer_cpu, true);
}

static int poll_event(int fd)
{
	struct pollfd poll_fd = { .fd = fd, .events = POLLIN };

	CHECK_SYSCALL(poll(&poll_fd, 1, 0));
	return poll_fd.revents;
}

static void disable_event(int fd)
{
	CHECK_SYSCALL(ioctl(fd, PERF_EVENT_IOC_DISABLE, 0));
}

/* Consume the records between data_tail and data_head, and return their number. */
static int consume_records(FIXTURE_DATA(pending) *self)
{
	struct ring *ring = self->ring;
	__u64 head = ring->page->data_head, end = head;
	int nr_records = 0;
	struct sample s;

	if (ring->attr.write_backward) {
		ring->position = head;
		end = ring->page->data_tail;
	}
	for (; ring->position != end && ring_read_record(ring); nr_records++) {
		ring_parse_record(ring, &ring->attr, &s);
		if (s.header.type == PERF_RECORD_LOST) {
			self->lost_trailer = s;
		} else {
			self->nr_delivered++;
			self->last_sample_time = MAX(self->last_sample_time, s.time);
		}
	}
	__atomic_store_n(&ring->page->data_tail, head, __ATOMIC_RELEASE);
	return nr_records;
}

/* Consume the samples and the wake-up of the full ring. The loss must stay pending. */
static void consume_samples(struct __test_metadata *_metadata, FIXTURE_DATA(pending) *self)
{
	poll_event(self->flush_fd);
	consume_records(self);
	ASSERT_EQ(0, self->ring->lost);
	ASSERT_GT(NR_SAMPLES, self->nr_delivered);
}

/* The ring must hold exactly one record, which reports all losses, and get no second one. */
static void check_lost_record(struct __test_metadata *_metadata, FIXTURE_DATA(pending) *self,
			      const FIXTURE_VARIANT(pending) *variant)
{
	const struct sample *trailer = &self->lost_trailer;
	__u32 expected_pid = variant->writer == WRITER_REAPED ? -1 : self->writer_pid;
	struct ring *ring = self->ring;

	ASSERT_EQ(1, consume_records(self));
	ASSERT_EQ(NR_SAMPLES - self->nr_delivered, ring->lost);
	EXPECT_EQ(ring->lost, event_read_count(&ring->attr, self->sampling_fd).lost);
	EXPECT_EQ(event_get_id(self->flush_fd), ((struct lost_record *)ring->record)->id);
	EXPECT_EQ(event_get_id(self->flush_fd), trailer->identifier);
	EXPECT_EQ(self->writer_cpu, trailer->cpu);
	EXPECT_LE(self->last_sample_time, trailer->time);
	if (!variant->cpu_wide) {
		EXPECT_EQ(expected_pid, trailer->pid);
		EXPECT_EQ(expected_pid, trailer->tid);
	}

	poll_event(self->flush_fd);
	EXPECT_EQ(0, poll_event(self->flush_fd) & POLLIN);
	disable_event(self->flush_fd);
	EXPECT_EQ(0, consume_records(self));
}

TEST_F(pending, delivered_by_poll)
{
	bool has_exited = variant->writer >= WRITER_ZOMBIE && !variant->cpu_wide;

	consume_samples(_metadata, self);
	EXPECT_EQ(has_exited ? POLLHUP : POLLIN, poll_event(self->flush_fd));
	check_lost_record(_metadata, self, variant);
}

/* Also checks that neither call writes to a ring that is still full or is paused. */
TEST_F(pending, delivered_by_disable)
{
	disable_event(self->flush_fd);
	consume_samples(_metadata, self);
	ring_set_paused(self->ring, true);
	EXPECT_EQ(0, poll_event(self->flush_fd) & POLLIN);
	disable_event(self->flush_fd);
	ASSERT_EQ(0, consume_records(self));
	ring_set_paused(self->ring, false);
	disable_event(self->flush_fd);
	check_lost_record(_metadata, self, variant);
}

TEST(group_disable_flushes_sibling)
{
	struct perf_event_attr dummy = make_event_attr(PERF_TYPE_SOFTWARE, PERF_COUNT_SW_DUMMY, 0);
	struct perf_event_attr attr = make_sampling_attr();
	int leader = CHECK_SYSCALL(event_open(&dummy, 0, -1, -1));
	__u64 nr_delivered;
	struct ring *ring;

	if (!pmu_is_registered("breakpoint"))
		SKIP(return, "no breakpoint PMU");
	ring = ring_map(&attr, event_open(&attr, 0, -1, leader), 1, false);
	ring_enable(ring);
	trigger_samples(NR_SAMPLES);
	nr_delivered = ring_drain(ring);
	ASSERT_GT(NR_SAMPLES, nr_delivered);
	CHECK_SYSCALL(ioctl(leader, PERF_EVENT_IOC_DISABLE, PERF_IOC_FLAG_GROUP));
	EXPECT_EQ(0, ring_drain(ring));
	EXPECT_EQ(NR_SAMPLES - nr_delivered, ring->lost);
}

/* poll() and the next sample both try to report each loss. */
TEST(poll_races_with_writer)
{
	struct perf_event_attr attr = make_sampling_attr();
	__u64 nr_delivered = 0, nr_lost;
	struct ring *ring;
	pid_t child;

	if (!pmu_is_registered("breakpoint"))
		SKIP(return, "no breakpoint PMU");
	if (get_allowed_cpu(1) < 0)
		SKIP(return, "needs two CPUs");
	pin_to_cpu(0);
	child = fork_writer(WRITER_REAPED, INT_MAX, -1);
	ring = ring_map(&attr, event_open(&attr, child, -1, -1), 1, false);
	CHECK_SYSCALL(kill(child, SIGCONT));
	for (int i = 0; i < 200; i++) {
		usleep(5000);
		nr_delivered += ring_drain(ring);
		poll_event(ring->fd);
	}
	/* End with a pending loss. */
	nr_lost = event_read_count(&attr, ring->fd).lost;
	while (event_read_count(&attr, ring->fd).lost < nr_lost + NR_SAMPLES)
		usleep(5000);
	CHECK_SYSCALL(kill(child, SIGKILL));
	CHECK_SYSCALL(waitpid(child, NULL, 0));
	nr_delivered += ring_drain(ring);
	ring_disable(ring);
	EXPECT_EQ(0, ring_drain(ring));
	EXPECT_EQ(event_read_count(&attr, ring->fd).value, nr_delivered + ring->lost);
}

#ifdef __x86_64__
/* BPF_MAP_UPDATE_ELEM writes the value with bpf_prog_active set, so no filter can run. */
TEST(unfiltered_sample_counts_as_lost)
{
	struct perf_event_attr attr;
	union bpf_attr update;
	struct array_map map;
	struct ring *ring;
	__u64 value = 0;
	int prog, key = 0;
	__u64 nr_hits;

	if (!bpf_is_supported())
		SKIP(return, "no bpf() system call");
	map = array_map_create(sizeof(value));
	prog = prog_load_map_address(map);
	prog_run(prog, NULL, 0);
	attr = make_watchpoint_attr(*(__u64 *)map.data, PERF_SAMPLE_IP);
	attr.read_format = PERF_FORMAT_LOST;
	ring = ring_open(&attr, 1);
	CHECK_SYSCALL(ioctl(ring->fd, PERF_EVENT_IOC_SET_BPF, prog_load_accept_all()));
	ring_enable(ring);
	prog_run(prog, NULL, 0);
	ASSERT_EQ(1, ring_drain(ring));

	memset(&update, 0, sizeof(update));
	update.map_fd = map.fd;
	update.key = (unsigned long)&key;
	update.value = (unsigned long)&value;
	bpf_call(BPF_MAP_UPDATE_ELEM, &update);
	ring_disable(ring);
	/* memcpy() may store to the watched byte more than once. */
	nr_hits = event_read_count(&attr, ring->fd).value - 1;
	ASSERT_NE(0, nr_hits);
	EXPECT_EQ(nr_hits, event_read_count(&attr, ring->fd).lost);
	EXPECT_EQ(0, ring_drain(ring));
	EXPECT_EQ(nr_hits, ring->lost);
}
#endif

int main(int argc, char **argv)
{
	require_root();
	return test_harness_run(argc, argv);
}
