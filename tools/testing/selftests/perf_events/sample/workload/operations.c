// SPDX-License-Identifier: GPL-2.0
/* The table of operations, and the worker threads that run them. */
#include <signal.h>

#include "workload.h"

/* A run continues after its duration, for at most this long, until every test has a success. */
#define MAX_EXTENSION_FACTOR	10
#define MAX_EXTENSION_SECONDS	300

#define GLOBAL(function, weight, ...)	{ #function, weight, .run = function, __VA_ARGS__ }
#define ON_EVENT(function, weight, ...)	{ #function, weight, .run_on_event = function, __VA_ARGS__ }
#define REQUIRES(check)			.check_feature = (check)

const struct operation operations[] = {
	GLOBAL(open_single_event, 40),
	GLOBAL(open_inherited_event, 20),
	ON_EVENT(open_sibling_event, 30),
	ON_EVENT(open_redirected_event, 15),
	GLOBAL(close_random_event, 40),

	ON_EVENT(enable_event, 40),
	ON_EVENT(disable_event, 15),
	ON_EVENT(reset_event, 10),
	ON_EVENT(refresh_event, 10),
	ON_EVENT(set_period, 15),
	ON_EVENT(set_output, 15),
	ON_EVENT(clear_output, 10),
	ON_EVENT(set_filter, 15, REQUIRES(check_tracepoints)),
	ON_EVENT(verify_id, 5),
	ON_EVENT(modify_attributes, 30, REQUIRES(check_breakpoints)),
	ON_EVENT(read_counts, 20),
	ON_EVENT(poll_event, 20),
	ON_EVENT(epoll_event, 10),
	ON_EVENT(toggle_async, 10),
	GLOBAL(receive_sigio, 10),
	GLOBAL(toggle_task_events, 3),

	ON_EVENT(map_ring, 30),
	ON_EVENT(unmap_ring, 10),
	ON_EVENT(map_ring_temporarily, 15),
	ON_EVENT(pause_output, 5),
	ON_EVENT(read_live_ring, 150),
	ON_EVENT(read_paused_ring, 20, REQUIRES(check_membarrier)),
	ON_EVENT(move_data_tail, 5, REQUIRES(check_membarrier)),

	ON_EVENT(attach_program_by_ioctl, 4, REQUIRES(check_bpf)),
	ON_EVENT(attach_program_by_link, 20, REQUIRES(check_bpf)),
	ON_EVENT(detach_link, 60, REQUIRES(check_bpf)),
	ON_EVENT(query_programs, 15, REQUIRES(check_bpf_tracepoints)),
	GLOBAL(run_output_program, 20, REQUIRES(check_bpf)),

	GLOBAL(fork_and_exit, 6),
	GLOBAL(fork_and_exec, 3),
	GLOBAL(create_thread, 8),
	GLOBAL(migrate_thread, 15),
	GLOBAL(cycle_cpu, 3, REQUIRES(check_hotplug)),

	GLOBAL(access_memory, 80),
	GLOBAL(sleep_briefly, 10),
	GLOBAL(retire_instructions, 100),
	GLOBAL(step_instructions, 4, REQUIRES(check_model)),
};

const size_t operation_count = ARRAY_SIZE(operations);
static_assert(ARRAY_SIZE(operations) <= MAX_TABLE_ROWS, "increase MAX_TABLE_ROWS");

/* The weights of operations[], with 0 for those that this machine does not support. */
static unsigned int weights[ARRAY_SIZE(operations)], total_weight;
static bool stop_requested;

const char *get_skip_reason(feature_check_t check_feature)
{
	return check_feature ? check_feature() : NULL;
}

static bool needs_success(size_t index)
{
	return weights[index] && !__atomic_load_n(&statistics->successes[index], __ATOMIC_RELAXED);
}

/* Prefer an operation that has not succeeded yet, so that a slow machine covers them all. */
static size_t select_operation(void)
{
	unsigned int value = random_below(total_weight);
	size_t index = random_below(operation_count);

	if (needs_success(index))
		return index;
	index = 0;
	while (value >= weights[index])
		value -= weights[index++];
	return index;
}

static bool run_operation(const struct operation *operation)
{
	struct event *event;
	bool succeeded;

	if (operation->run)
		return operation->run();
	event = acquire_event();
	if (!event)
		return false;
	succeeded = operation->run_on_event(event);
	release_event(event);
	return succeeded;
}

static void *run_worker(void *argument)
{
	long worker_index = (long)argument;

	seed_random(options.seed * WORKER_COUNT + worker_index);
	register_worker(worker_index);
	while (!__atomic_load_n(&stop_requested, __ATOMIC_RELAXED)) {
		size_t index = select_operation();

		INCREMENT(statistics->attempts[index]);
		if (run_operation(&operations[index]))
			INCREMENT(statistics->successes[index]);
	}
	return NULL;
}

static bool is_coverage_complete(void)
{
	for (size_t i = 0; i < operation_count; i++) {
		if (needs_success(i))
			return false;
	}
	for (size_t i = 0; i < event_kind_count; i++) {
		if (needs_sample(i))
			return false;
	}
	return true;
}

static void wait_for_coverage(void)
{
	__u64 duration = options.duration_seconds;
	__u64 limit = duration + MIN(duration * MAX_EXTENSION_FACTOR, MAX_EXTENSION_SECONDS);
	__u64 start_ns = read_clock_ns(CLOCK_MONOTONIC), elapsed;

	do {
		usleep(250000);
		elapsed = (read_clock_ns(CLOCK_MONOTONIC) - start_ns) / 1000000000;
	} while (elapsed < duration || (elapsed < limit && !is_coverage_complete()));
}

static void handle_sigtrap(int number, siginfo_t *info, void *context)
{
	/* TRAP_PERF, which older C libraries do not define */
	if (info->si_code != 6)
		die("unexpected SIGTRAP with si_code %d at %p", info->si_code, info->si_addr);
}

static void init_signals(void)
{
	struct sigaction action = {
		.sa_sigaction = handle_sigtrap,
		.sa_flags = SA_SIGINFO | SA_RESTART,
	};
	sigset_t blocked;

	CHECK_SYSCALL(sigaction(SIGTRAP, &action, NULL));
	sigemptyset(&blocked);
	sigaddset(&blocked, SIGIO);
	CHECK_SYSCALL(sigprocmask(SIG_SETMASK, &blocked, NULL));
}

void run_workers(void)
{
	pthread_t threads[WORKER_COUNT];

	seed_random(options.seed);
	init_signals();
	init_event_kinds();
	init_events();
	init_programs();
	for (size_t i = 0; i < operation_count; i++) {
		if (!get_skip_reason(operations[i].check_feature))
			weights[i] = operations[i].weight;
		total_weight += weights[i];
	}
	for (long i = 0; i < WORKER_COUNT; i++) {
		if (pthread_create(&threads[i], NULL, run_worker, (void *)i))
			die("cannot create worker thread %ld", i);
	}
	wait_for_coverage();
	__atomic_store_n(&stop_requested, true, __ATOMIC_RELAXED);
	for (int i = 0; i < WORKER_COUNT; i++)
		pthread_join(threads[i], NULL);
	close_all_events();
}
