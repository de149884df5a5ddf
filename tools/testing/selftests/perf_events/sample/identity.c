// SPDX-License-Identifier: GPL-2.0
/* The id fields for threads, children, namespaces, dead tasks, and the record after a loss. */
#include <pthread.h>
#include <sched.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>

#include "kselftest_harness.h"
#include "lib/bpf.h"
#include "lib/ring.h"
#include "lib/system.h"

/* Open an inherited event on the first CPU, and bind this task and its children to that CPU. */
static struct ring *open_inherited_ring(int pages)
{
	struct perf_event_attr attr = make_fault_attr(ID_FIELDS | PERF_SAMPLE_ADDR);

	attr.inherit = 1;
	attr.sample_id_all = 1;
	attr.comm = 1;
	pin_to_cpu(0);
	return ring_map(&attr, event_open(&attr, 0, sched_getcpu(), -1), pages, false);
}

/* A context switch swaps cloned contexts. A non-inherited event prevents the cloning. */
static pid_t fork_without_context_swap(void)
{
	struct perf_event_attr dummy = make_event_attr(PERF_TYPE_SOFTWARE, PERF_COUNT_SW_DUMMY, 0);
	int fd = CHECK_SYSCALL(event_open(&dummy, 0, -1, -1));
	pid_t child = CHECK_SYSCALL(fork());

	if (!child)
		close(fd);
	return child;
}

static void *sample_in_thread(void *s)
{
	struct perf_event_attr attr = make_fault_attr(PERF_SAMPLE_TID | PERF_SAMPLE_ADDR);

	sample_page_fault(ring_open(&attr, 1), s);
	return (void *)(long)gettid();
}

TEST(thread)
{
	pthread_t thread;
	struct sample s;
	void *tid;

	ASSERT_EQ(0, pthread_create(&thread, NULL, sample_in_thread, &s));
	ASSERT_EQ(0, pthread_join(thread, &tid));
	EXPECT_EQ(getpid(), s.pid);
	EXPECT_EQ((long)tid, s.tid);
}

static void check_child(struct __test_metadata *_metadata)
{
	struct ring *ring = open_inherited_ring(16);
	char *addr = map_anon(PAGE_BYTES);
	pid_t child = fork_without_context_swap();
	struct sample s;

	if (!child) {
		ring_enable(ring);
		store_byte(addr);
		_exit(0);
	}
	wait_for_child(child);
	ring_disable(ring);
	ring_find_sample(ring, addr, &s);
	EXPECT_EQ(child, s.pid);
	EXPECT_EQ(child, s.tid);
	EXPECT_EQ(event_get_id(ring->fd), s.id);
	EXPECT_EQ(s.id, s.identifier);
	EXPECT_LT(s.id, s.stream_id);
}

TEST(inherited)
{
	check_child(_metadata);
}

/* pid and tid are those in the PID namespace of the event's owner. */
TEST(child_in_a_pid_namespace)
{
	if (access("/proc/self/ns/pid", F_OK))
		SKIP(return, "no PID namespaces");
	CHECK_SYSCALL(unshare(CLONE_NEWPID));
	check_child(_metadata);
}

TEST(owner_in_a_pid_namespace)
{
	struct sample s;
	pid_t child;

	if (access("/proc/self/ns/pid", F_OK))
		SKIP(return, "no PID namespaces");
	CHECK_SYSCALL(unshare(CLONE_NEWPID));
	child = CHECK_SYSCALL(fork());
	if (!child) {
		sample_in_thread(&s);
		_exit(s.pid != 1 || s.tid != 1);
	}
	wait_for_child(child);
}

/* An autoreaped task has released its mm and its pid before its last context switch. */
TEST(dead_task)
{
	struct perf_event_attr attr = make_event_attr(PERF_TYPE_SOFTWARE,
						      PERF_COUNT_SW_CONTEXT_SWITCHES, ALL_FIELDS);
	struct ring *ring;
	struct sample s = {};

	attr.sample_regs_user = VALID_REGS_MASK;
	attr.sample_regs_intr = VALID_REGS_MASK;
	attr.sample_stack_user = 64;
	pin_to_cpu(0);
	signal(SIGCHLD, SIG_IGN);
	ring = ring_map(&attr, event_open(&attr, -1, sched_getcpu(), -1), 64, false);
	ring_enable(ring);
	for (int attempt = 0; attempt < 100 && s.tid != -1U; attempt++) {
		if (!CHECK_SYSCALL(fork()))
			_exit(0);
		wait(NULL);
		while (ring_read_sample(ring, &s) && s.tid != -1U)
			;
	}
	ASSERT_EQ(-1U, s.tid);
	EXPECT_EQ(-1U, s.pid);
	EXPECT_EQ(0, s.phys_addr);
	EXPECT_EQ(0, s.stack_size);
	EXPECT_NE(0, s.code_page_size);
}

static void rename_task(void)
{
	CHECK_SYSCALL(prctl(PR_SET_NAME, "renamed"));
}

static void trigger_one_fault(void)
{
	trigger_page_faults(1);
}

TEST(side_band_trailer)
{
	struct ring *ring = open_inherited_ring(1);
	struct sample s = {};

	ring_enable(ring);
	rename_task();
	ring_disable(ring);
	while (s.header.type != PERF_RECORD_COMM && ring_read_record(ring))
		ring_parse_record(ring, &ring->attr, &s);
	ASSERT_EQ(PERF_RECORD_COMM, s.header.type);
	EXPECT_EQ(gettid(), s.tid);
	EXPECT_EQ(sched_getcpu(), s.cpu);
	EXPECT_EQ(event_get_id(ring->fd), s.identifier);
	EXPECT_TRUE(s.time && s.id == s.identifier && s.stream_id == s.identifier);
}

/* Call @action with @ring paused and again resumed. Parse the LOST record and the next one. */
static void write_record_after_loss(struct ring *ring, void (*action)(void), struct sample *lost,
				    struct sample *next)
{
	ring_set_paused(ring, true);
	ring_enable(ring);
	action();
	ring_set_paused(ring, false);
	action();
	ring_disable(ring);
	if (!ring_read_record(ring) || !ring->lost)
		die("the first record is not a PERF_RECORD_LOST with lost > 0");
	ring_parse_record(ring, &ring->attr, lost);
	if (!ring_read_record(ring))
		die("no record follows LOST");
	ring_parse_record(ring, &ring->attr, next);
}

static void check_stream_id_after_loss(struct __test_metadata *_metadata, void (*action)(void),
				       __u32 type)
{
	struct ring *ring = open_inherited_ring(1);
	pid_t child = fork_without_context_swap();
	struct sample lost, next;

	if (child)
		return wait_for_child(child);
	/* A ring's mapping is not inherited. */
	ring = ring_map(&ring->attr, ring->fd, 1, false);
	write_record_after_loss(ring, action, &lost, &next);
	ASSERT_EQ(type, next.header.type);
	ASSERT_EQ(gettid(), next.tid);
	ASSERT_LT(next.id, next.stream_id);
	ASSERT_EQ(next.time, lost.time);
	_exit(0);
}

TEST(sample_after_loss_keeps_stream_id)
{
	check_stream_id_after_loss(_metadata, trigger_one_fault, PERF_RECORD_SAMPLE);
}

TEST(side_band_after_loss_keeps_stream_id)
{
	check_stream_id_after_loss(_metadata, rename_task, PERF_RECORD_COMM);
}

/* The program stores the time after PERF_SAMPLE_TIME is read and before LOST is written. */
static __u64 *attach_timestamp_prog(int event_fd)
{
	struct array_map map = array_map_create(sizeof(__u64));
	const struct bpf_insn insns[] = {
		BPF_RAW_INSN(BPF_JMP | BPF_CALL, 0, 0, 0, BPF_FUNC_ktime_get_ns),
		BPF_LD_MAP_VALUE(BPF_REG_1, map.fd, 0),
		BPF_STX_MEM(BPF_DW, BPF_REG_1, BPF_REG_0, 0),
		BPF_MOV64_IMM(BPF_REG_0, 1),
		BPF_EXIT_INSN(),
	};

	CHECK_SYSCALL(ioctl(event_fd, PERF_EVENT_IOC_SET_BPF,
			    prog_load(BPF_PROG_TYPE_PERF_EVENT, insns, sizeof(insns))));
	return map.data;
}

TEST(sample_after_loss_keeps_time)
{
	struct perf_event_attr attr = make_fault_attr(PERF_SAMPLE_TIME);
	struct sample lost, next;
	struct ring *ring;
	__u64 *bpf_time;

	if (!bpf_is_supported())
		SKIP(return, "no bpf() system call");
	attr.sample_id_all = 1;
	attr.use_clockid = 1;
	attr.clockid = CLOCK_MONOTONIC;
	ring = ring_open(&attr, 1);
	bpf_time = attach_timestamp_prog(ring->fd);
	write_record_after_loss(ring, trigger_one_fault, &lost, &next);
	EXPECT_LE(next.time, *bpf_time);
	EXPECT_EQ(next.time, lost.time);
}

int main(int argc, char **argv)
{
	require_root();
	return test_harness_run(argc, argv);
}
