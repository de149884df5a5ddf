// SPDX-License-Identifier: GPL-2.0
/* Create, migrate and end the tasks that events monitor and are inherited by. */
#include <signal.h>
#include <sys/wait.h>

#include "workload.h"

/* Each worker's id, and then the id of each worker's child; 0 if there is none. */
static pid_t task_ids[2 * WORKER_COUNT];
static __thread int worker_index;

static void publish_child(pid_t tid)
{
	__atomic_store_n(&task_ids[WORKER_COUNT + worker_index], tid, __ATOMIC_RELAXED);
}

void register_worker(int index)
{
	worker_index = index;
	__atomic_store_n(&task_ids[index], gettid(), __ATOMIC_RELAXED);
}

/* Return the id of a worker, or of a child, which may be exiting. */
pid_t select_task(void)
{
	return __atomic_load_n(&RANDOM_ELEMENT(task_ids), __ATOMIC_RELAXED) ?: gettid();
}

bool migrate_thread(void)
{
	cpu_set_t cpus;

	CPU_ZERO(&cpus);
	for (int i = random_below(3); i >= 0; i--) {
		int cpu = select_cpu();

		CPU_SET(cpu, &cpus);
	}
	return !sched_setaffinity(0, sizeof(cpus), &cpus);
}

static void *run_child(void *seed)
{
	seed_random((unsigned long)seed);
	migrate_thread();
	retire_instructions();
	sleep_briefly();
	access_memory();
	return NULL;
}

static void exec_self(void)
{
	sigset_t signals;

	/* A SIGTRAP from attr.sigtrap may still be pending when exec resets the handler. */
	sigemptyset(&signals);
	sigaddset(&signals, SIGTRAP);
	sigprocmask(SIG_BLOCK, &signals, NULL);
	execl("/proc/self/exe", "random_workload", EXEC_CHILD_ARGUMENT, NULL);
	_exit(1);
}

/* The parent runs at the same time as the child, so that both write to inherited events. */
static bool run_process(bool exec)
{
	unsigned long seed = random_u64();
	pid_t child = fork();

	/* fork() fails if an inherited group changes during the call. */
	if (child < 0)
		return false;
	if (!child) {
		run_child((void *)seed);
		if (exec)
			exec_self();
		_exit(0);
	}
	publish_child(child);
	retire_instructions();
	wait_for_child(child);
	publish_child(0);
	return true;
}

bool fork_and_exit(void)
{
	return run_process(false);
}

bool fork_and_exec(void)
{
	return run_process(true);
}

bool create_thread(void)
{
	pthread_t thread;

	if (pthread_create(&thread, NULL, run_child, (void *)(unsigned long)random_u64()))
		return false;
	retire_instructions();
	return !pthread_join(thread, NULL);
}
