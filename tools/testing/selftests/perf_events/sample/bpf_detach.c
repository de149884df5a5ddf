// SPDX-License-Identifier: GPL-2.0
/*
 * Attach and detach a BPF link on one CPU while another CPU uses the event. The
 * program accepts every sample, so delivered plus lost must equal the count.
 */
#include <pthread.h>
#include <sys/syscall.h>

#include "kselftest_harness.h"
#include "lib/bpf.h"
#include "lib/ring.h"
#include "lib/system.h"

#define DURATION_NS	3000000000ULL

struct link_thread {
	int event_fd;
	bool reload_prog;	/* so that closing the link frees the program */
	bool stop;
	long nr_detaches;
};

static void *toggle_link(void *arg)
{
	struct link_thread *state = arg;
	union bpf_attr attr;

	pin_to_cpu(1);
	memset(&attr, 0, sizeof(attr));
	attr.link_create.prog_fd = prog_load_accept_all();
	attr.link_create.target_fd = state->event_fd;
	attr.link_create.attach_type = BPF_PERF_EVENT;
	while (!__atomic_load_n(&state->stop, __ATOMIC_RELAXED)) {
		int link_fd = syscall(__NR_bpf, BPF_LINK_CREATE, &attr, sizeof(attr));

		/* A child's copy of the last link's descriptor keeps that link attached. */
		if (link_fd < 0 && errno == EEXIST && state->reload_prog)
			continue;
		CHECK_SYSCALL(link_fd);
		if (state->reload_prog) {
			close(attr.link_create.prog_fd);
			attr.link_create.prog_fd = prog_load_accept_all();
		}
		close(link_fd);
		state->nr_detaches++;
	}
	return NULL;
}

static void trigger_faults_in_caller(void)
{
	trigger_page_faults(256);
}

static void trigger_faults_in_child(void)
{
	pid_t child = CHECK_SYSCALL(fork());

	if (!child) {
		trigger_page_faults(16);
		_exit(0);
	}
	wait_for_child(child);
}

static void check_detach(struct __test_metadata *_metadata, void (*run_workload)(void),
			 bool inherit)
{
	struct perf_event_attr attr = make_fault_attr(PERF_SAMPLE_IP);
	struct link_thread state = { .reload_prog = inherit };
	struct sample_count count;
	__u64 deadline, nr_delivered = 0;
	struct ring *ring;
	pthread_t thread;

	if (!bpf_is_supported())
		SKIP(return, "no bpf() system call");
	if (get_allowed_cpu(1) < 0)
		SKIP(return, "needs two CPUs");
	pin_to_cpu(0);
	attr.read_format = PERF_FORMAT_LOST;
	attr.inherit = inherit;
	ring = ring_map(&attr, event_open(&attr, 0, get_allowed_cpu(0), -1), 8, false);
	state.event_fd = ring->fd;
	ASSERT_EQ(0, pthread_create(&thread, NULL, toggle_link, &state));
	ring_enable(ring);
	deadline = read_clock_ns(CLOCK_MONOTONIC) + DURATION_NS;
	while (read_clock_ns(CLOCK_MONOTONIC) < deadline) {
		run_workload();
		nr_delivered += ring_drain(ring);
	}
	__atomic_store_n(&state.stop, true, __ATOMIC_RELAXED);
	ASSERT_EQ(0, pthread_join(thread, NULL));
	ring_disable(ring);
	nr_delivered += ring_drain(ring);
	count = event_read_count(&attr, ring->fd);
	TH_LOG("%ld detaches, %llu samples", state.nr_detaches, nr_delivered);
	EXPECT_NE(0, state.nr_detaches);
	EXPECT_NE(0, nr_delivered);
	EXPECT_EQ(count.value, nr_delivered + count.lost);
}

TEST(detach_during_sample)
{
	check_detach(_metadata, trigger_faults_in_caller, false);
}

/* A child inherits the program, and must hold a reference to it. */
TEST(detach_during_fork)
{
	check_detach(_metadata, trigger_faults_in_child, true);
}

int main(int argc, char **argv)
{
	require_root();
	return test_harness_run(argc, argv);
}
