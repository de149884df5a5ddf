// SPDX-License-Identifier: GPL-2.0
/*
 * Time benchmark cases. The kernels run interleaved in short rounds, so that other
 * load on the host affects all kernels equally, and only a few rounds.
 */
#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "host.h"

#define ROUND_NS	50000
#define CHECK_BYTES	1000000

/* One column of the results. */
struct timing {
	void (*run)(__u64 count);
	__u64 count;
	double ns[MAX_ROUNDS];
};

static const struct harness_benchmark *find_benchmark(const struct kernel *kernel, const char *name)
{
	const struct harness_image *image = kernel->image;

	for (const struct harness_benchmark *benchmark = image->benchmarks;
	     benchmark < image->benchmarks_end; benchmark++)
		if (!strcmp(benchmark->name, name))
			return benchmark;
	return NULL;
}

/* "list": print each benchmark case's name and group, in source order. */
int run_list_command(char **arguments)
{
	const struct harness_image *image = SUBJECT->image;

	for (const struct harness_benchmark *benchmark = image->benchmarks;
	     benchmark < image->benchmarks_end; benchmark++)
		printf("%s\t%u\n", benchmark->name, benchmark->group);
	return 0;
}

/* Return NULL if @kernel has no such case. A @name that starts with 0 is a sample_type. */
const struct harness_benchmark *set_up_benchmark(const struct kernel *kernel, const char *name)
{
	__u64 type = strtoull(name, NULL, 0);
	const struct harness_benchmark *benchmark =
		find_benchmark(kernel, *name == '0' ? "mix" : name);

	if (benchmark) {
		kernel->image->reset(1);
		benchmark->setup(*name == '0' ? type : benchmark->arg);
	}
	return benchmark;
}

/* With the clock stopped, both kernels must write the same bytes, over many pages. */
static void check_equal_output(const char *name)
{
	for (const struct kernel *kernel = SUBJECT; kernel <= REFERENCE; kernel++) {
		const struct harness_benchmark *benchmark = set_up_benchmark(kernel, name);
		const struct harness_result *result = kernel->image->result;

		if (!benchmark)
			errx(1, "%s has no benchmark case %s", kernel->path, name);
		for (int i = 0; i < 4096 && result->size < CHECK_BYTES; i++) {
			benchmark->run(1);
			kernel->image->drain();
		}
		if (result->warning_ip)
			errx(1, "%s: WARN at %s", name, format_address(result->warning_ip));
	}

	if (!outputs_match(SUBJECT, REFERENCE)) {
		print_difference(SUBJECT, REFERENCE);
		errx(1, "%s: the kernels wrote different bytes", name);
	}
}

double get_time_ns(void)
{
	struct timespec time;

	clock_gettime(CLOCK_MONOTONIC, &time);
	return time.tv_sec * 1e9 + time.tv_nsec;
}

static double time_round(const struct timing *timing)
{
	double start = get_time_ns();

	timing->run(timing->count);
	return get_time_ns() - start;
}

static void calibrate(struct timing *timing)
{
	/* Require three long rounds: a trap or a preemption can lengthen one. */
	timing->count = 1;
	for (int nr_long_rounds = 0; nr_long_rounds < 3;) {
		if (time_round(timing) >= ROUND_NS) {
			nr_long_rounds++;
		} else {
			timing->count *= 2;
			nr_long_rounds = 0;
		}
	}
}

static int compare_doubles(const void *a, const void *b)
{
	const double *x = a, *y = b;

	return (*x > *y) - (*x < *y);
}

/* Sort @values and return quartile @index; index 2 is the median. */
double get_quartile(double *values, int count, int index)
{
	qsort(values, count, sizeof(*values), compare_doubles);
	return values[count * index / 4];
}

static void time_benchmark(const char *name, int rounds)
{
	static struct timing timings[MAX_KERNELS + 1];
	const struct harness_benchmark *benchmark = NULL;
	struct timing *end = timings + nr_kernels + 1;

	for (int i = nr_kernels - 1; i >= 0; i--) {
		benchmark = set_up_benchmark(&kernels[i], name);
		kernels[i].image->start_clock();
		timings[i].run = benchmark ? benchmark->run : NULL;
	}
	timings[nr_kernels].run = benchmark->run_lower_bound;

	for (int round = 0; round < rounds; round++) {
		for (struct timing *timing = timings; timing < end; timing++) {
			if (!timing->run)
				continue;
			if (!round)
				calibrate(timing);
			/* Warm up the caches and the branch predictor after the other kernels. */
			timing->run(timing->count);
			timing->ns[round] = time_round(timing) / timing->count /
					    (benchmark->nr_records ?: 1);
		}
	}

	printf("%s", name);
	for (struct timing *timing = timings; timing < end; timing++) {
		if (timing->run)
			printf("\t%.3f\t%.3f", get_quartile(timing->ns, rounds, 2),
			       get_quartile(timing->ns, rounds, 3) -
				       get_quartile(timing->ns, rounds, 1));
		else
			printf("\tnan\tnan");
	}
	printf("\n");
}

/*
 * "bench ROUNDS CASE...": print a line for each case, with the median and the interquartile
 * range of the ns per record, for each kernel and then for the lower bound.
 */
int run_bench_command(char **arguments)
{
	int rounds = parse_number("ROUNDS", *arguments, 1, MAX_ROUNDS);

	while (*++arguments) {
		check_equal_output(*arguments);
		time_benchmark(*arguments, rounds);
	}
	return 0;
}
