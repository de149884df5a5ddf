// SPDX-License-Identifier: GPL-2.0
/*
 * Usage: random_workload [--seed NUMBER] [--duration SECONDS] [--hotplug]
 *
 * Several threads apply random operations to a shared table of events. Every
 * record that they read must parse, every operation must succeed at least once,
 * and every kind of event must deliver a sample. The seed determines each
 * thread's random numbers, but not how the threads interleave.
 *
 * The threads run in a child process, so that this process can restore the
 * CPUs and the settings however the child ends.
 */
#include <ctype.h>
#include <errno.h>
#include <getopt.h>
#include <signal.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#include "workload/workload.h"

#define USAGE		"usage: random_workload [--seed NUMBER] [--duration SECONDS] [--hotplug]"
#define MAX_SAMPLE_RATE	"/proc/sys/kernel/perf_event_max_sample_rate"
#define PROGRESS_SECONDS	10
/* The child has hung if it starts no operation for this long. */
#define STALL_TIMEOUT_SECONDS	180

struct options options = { .seed = 1, .duration_seconds = 3 };
struct statistics *statistics;

static __u64 parse_number(const char *option, const char *text)
{
	__u64 value;
	char *end;

	errno = 0;
	value = strtoull(text, &end, strncasecmp(text, "0x", 2) ? 10 : 16);
	if (!isdigit((unsigned char)*text) || *end || errno)
		die("%s: '%s' is not an unsigned 64-bit integer", option, text);
	return value;
}

static void parse_options(int argc, char **argv)
{
	static const struct option long_options[] = {
		{ "seed", required_argument, NULL, 's' },
		{ "duration", required_argument, NULL, 'd' },
		{ "hotplug", no_argument, NULL, 'p' },
		{},
	};
	int option;

	while ((option = getopt_long(argc, argv, "", long_options, NULL)) != -1) {
		if (option == 's')
			options.seed = parse_number("--seed", optarg);
		else if (option == 'd')
			options.duration_seconds = parse_number("--duration", optarg);
		else if (option == 'p')
			options.hotplug = true;
		else
			die(USAGE);
	}
	if (optind < argc)
		die(USAGE);
	if (!options.duration_seconds || options.duration_seconds > INT_MAX)
		die("--duration must be from 1 to %d seconds", INT_MAX);
}

static unsigned long count_attempts(void)
{
	unsigned long count = 0;

	for (size_t i = 0; i < operation_count; i++)
		count += __atomic_load_n(&statistics->attempts[i], __ATOMIC_RELAXED);
	return count;
}

/* Print the totals, and return whether they have been constant for STALL_TIMEOUT_SECONDS. */
static bool report_progress(void)
{
	static unsigned long previous_count, stalled_seconds;
	unsigned long count = count_attempts();

	ksft_print_msg("%lu operations, %lu records\n", count,
		       __atomic_load_n(&statistics->records, __ATOMIC_RELAXED));
	stalled_seconds = count == previous_count ? stalled_seconds + PROGRESS_SECONDS : 0;
	previous_count = count;
	return stalled_seconds >= STALL_TIMEOUT_SECONDS;
}

/* Return whether @child exits with status 0. Kill it after a stall or a signal in @signals. */
static bool supervise_child(pid_t child, const sigset_t *signals)
{
	const struct timespec timeout = { .tv_sec = PROGRESS_SECONDS };
	int status, number;

	while (!CHECK_SYSCALL(waitpid(child, &status, WNOHANG))) {
		number = sigtimedwait(signals, NULL, &timeout);
		if (number == SIGCHLD || (number < 0 && !report_progress()))
			continue;
		if (number < 0)
			ksft_print_msg("no operation started in %d s\n", STALL_TIMEOUT_SECONDS);
		else
			ksft_print_msg("received signal %d\n", number);
		kill(child, SIGKILL);
		/* The child may be in a hotplug operation. If it has hung, it never exits. */
		sigtimedwait(signals, NULL, &timeout);
		return false;
	}
	if (status)
		ksft_print_msg("the workload ended with wait status %#x\n", status);
	return !status;
}

static bool run_workload(void)
{
	sigset_t signals;
	pid_t child;

	sigemptyset(&signals);
	sigaddset(&signals, SIGCHLD);
	sigaddset(&signals, SIGHUP);
	sigaddset(&signals, SIGINT);
	sigaddset(&signals, SIGTERM);
	CHECK_SYSCALL(sigprocmask(SIG_BLOCK, &signals, NULL));
	fflush(stdout);
	child = CHECK_SYSCALL(fork());
	if (!child) {
		CHECK_SYSCALL(prctl(PR_SET_PDEATHSIG, SIGKILL));
		run_workers();
		_exit(0);
	}
	return supervise_child(child, &signals);
}

static void report_count(const char *prefix, const char *name, unsigned long count,
			 feature_check_t check_feature)
{
	const char *skip_reason = get_skip_reason(check_feature);
	char test_name[64];

	snprintf(test_name, sizeof(test_name), "%s%s", prefix, name);
	if (skip_reason)
		ksft_test_result_code(KSFT_SKIP, test_name, "%s", skip_reason);
	else
		ksft_test_result(count, "%s\n", test_name);
}

static void report_results(bool completed)
{
	report_progress();
	ksft_test_result(completed && statistics->records, "completes_with_valid_records\n");
	for (size_t i = 0; i < operation_count; i++) {
		ksft_print_msg("%s: %lu of %lu succeeded\n", operations[i].name,
			       statistics->successes[i], statistics->attempts[i]);
		report_count("", operations[i].name, statistics->successes[i],
			     operations[i].check_feature);
	}
	for (size_t i = 0; i < event_kind_count; i++) {
		ksft_print_msg("%s: %lu samples\n", event_kinds[i].name, statistics->samples[i]);
		report_count("samples_", event_kinds[i].name, statistics->samples[i],
			     event_kinds[i].check_feature);
	}
}

int main(int argc, char **argv)
{
	bool completed;

	if (argc == 2 && !strcmp(argv[1], EXEC_CHILD_ARGUMENT)) {
		trigger_page_faults(4);
		return 0;
	}
	parse_options(argc, argv);
	ksft_print_header();
	require_root();
	ksft_set_plan(1 + operation_count + event_kind_count);
	ksft_print_msg("seed %llu, duration %llu s\n", options.seed, options.duration_seconds);
	statistics = map_pages(sizeof(*statistics), PROT_READ | PROT_WRITE, MAP_SHARED, -1);
	/* The kernel lowers this limit if interrupts are slow, so restore it at exit. */
	override_setting(MAX_SAMPLE_RATE, read_number(MAX_SAMPLE_RATE));
	init_cpus();
	init_triggers();
	completed = run_workload();
	restore_cpus();
	restore_model();
	report_results(completed);
	ksft_finished();
}
