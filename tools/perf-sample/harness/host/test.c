// SPDX-License-Identifier: GPL-2.0
/* Run the differential tests, and print TAP. */
#include <err.h>
#include <fnmatch.h>
#include <stdio.h>
#include <string.h>
#include <sys/param.h>

#include "host.h"

#define MAX_KNOWN_BUGS	32

/* Stock must reproduce a known bug that this many cases trigger, or all cases of a smaller test. */
#define MIN_TRIGGERS	100

/* The last two counts include only the cases that trigger no other known bug. */
static struct known_bug_stats {
	const char *name;
	__u64 nr_triggered, nr_triggered_alone, nr_reproduced;
} known_bugs[MAX_KNOWN_BUGS];

static sigjmp_buf case_failed;

static struct known_bug_stats *get_bug_stats(const char *name)
{
	for (struct known_bug_stats *bug = known_bugs; bug < known_bugs + MAX_KNOWN_BUGS; bug++) {
		bug->name = bug->name ?: name;
		if (!strcmp(bug->name, name))
			return bug;
	}
	errx(1, "a test has more than MAX_KNOWN_BUGS=%d known bugs", MAX_KNOWN_BUGS);
}

static const struct harness_test *find_test(const struct kernel *kernel, const char *name)
{
	const struct harness_image *image = kernel->image;

	for (const struct harness_test *test = image->tests; test < image->tests_end; test++)
		if (!strcmp(test->name, name))
			return test;
	errx(1, "%s has no test %s", kernel->path, name);
}

/* Return true if the case passes; otherwise failure_message has the cause. */
static bool run_on_kernel(const struct kernel *kernel, const struct harness_test *test, __u64 seed)
{
	const struct harness_image *image = kernel->image;

	recovery_point = &case_failed;
	if (sigsetjmp(case_failed, 0))
		return false;

	image->reset(seed);
	test->run();
	image->drain();
	if (image->result->warning_ip)
		snprintf(failure_message, sizeof(failure_message), "WARN at %s",
			 format_address(image->result->warning_ip));
	return !image->result->warning_ip;
}

static bool run_case(const struct harness_test *subject_test,
		     const struct harness_test *reference_test, __u64 seed)
{
	const struct harness_result *result = REFERENCE->image->result;
	bool reference_passed, equal;

	if (!run_on_kernel(SUBJECT, subject_test, seed)) {
		printf("# %s: %s\n", SUBJECT->path, failure_message);
		return false;
	}

	reference_passed = run_on_kernel(REFERENCE, reference_test, seed);
	equal = reference_passed && outputs_match(SUBJECT, REFERENCE);
	if (result->known_bug) {
		struct known_bug_stats *bug = get_bug_stats(result->known_bug);

		bug->nr_triggered++;
		bug->nr_triggered_alone += !result->has_other_bug;
		bug->nr_reproduced += !result->has_other_bug && !equal;
		return true;
	}

	if (!reference_passed)
		printf("# %s: %s\n", REFERENCE->path, failure_message);
	else if (!equal)
		print_difference(SUBJECT, REFERENCE);
	return equal;
}

/* A listed bug that stock does not have would exempt its cases from the comparison. */
static bool check_known_bugs(const struct harness_test *test)
{
	bool passed = true;

	for (struct known_bug_stats *bug = known_bugs;
	     bug < known_bugs + MAX_KNOWN_BUGS && bug->name; bug++) {
		printf("# %s: %llu cases; stock fails %llu of the %llu with no other bug\n",
		       bug->name, bug->nr_triggered, bug->nr_reproduced, bug->nr_triggered_alone);
		if (!bug->nr_reproduced &&
		    bug->nr_triggered_alone >= MIN(MIN_TRIGGERS, test->nr_cases)) {
			printf("# error: stock never reproduces the known bug \"%s\"\n", bug->name);
			passed = false;
		}
	}
	return passed;
}

static bool run_test(const struct harness_test *test, __u64 first_seed, __u64 nr_cases)
{
	const struct harness_test *reference_test = find_test(REFERENCE, test->name);

	memset(known_bugs, 0, sizeof(known_bugs));
	for (__u64 seed = first_seed; seed < first_seed + nr_cases; seed++) {
		if (!run_case(test, reference_test, seed)) {
			printf("# to repeat: make harness ARGS=\"test %llu 0 %s\"\n",
			       seed, test->name);
			return false;
		}
	}
	printf("# %s: %llu cases\n", test->name, nr_cases);
	return check_known_bugs(test);
}

/* "test SEED SCALE [PATTERN]": run SCALE times each test's nr_cases, but at least one case. */
int run_test_command(char **arguments)
{
	const struct harness_image *image = SUBJECT->image;
	__u64 first_seed = parse_number("SEED", arguments[0], 0, 1e15);
	double scale = parse_number("SCALE", arguments[1], 0, 1e6);
	const char *pattern = arguments[2] ?: "*";
	int nr_selected = 0, nr_run = 0, nr_failed = 0;

	for (const struct harness_test *test = image->tests; test < image->tests_end; test++)
		nr_selected += !fnmatch(pattern, test->name, FNM_CASEFOLD);
	if (!nr_selected)
		errx(2, "no test matches PATTERN=%s", pattern);

	printf("1..%d\n", nr_selected);
	for (const struct harness_test *test = image->tests; test < image->tests_end; test++) {
		bool passed;

		if (fnmatch(pattern, test->name, FNM_CASEFOLD))
			continue;
		passed = run_test(test, first_seed, MAX(test->nr_cases * scale, 1));
		printf("%s %d - %s\n", passed ? "ok" : "not ok", ++nr_run, test->name);
		nr_failed += !passed;
	}
	return !!nr_failed;
}
