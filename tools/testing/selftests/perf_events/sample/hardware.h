/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The core PMU of an Intel CPU, as sysfs describes it, for hardware_*.c. These tests
 * sample their own code, and do not depend on whether the PMU is real.
 * Include kselftest_harness.h first.
 */
#ifndef SELFTESTS_SAMPLE_HARDWARE_H
#define SELFTESTS_SAMPLE_HARDWARE_H

#include <cpuid.h>
#include <sched.h>

#include "lib/ring.h"
#include "lib/system.h"

#define S(field)	PERF_SAMPLE_##field
#define RING_PAGES	256
/* Prime, so that the samples do not synchronize with a loop */
#define CYCLE_PERIOD	100003
#define MIN_SAMPLES	200
#define TIMEOUT_NS	10000000000ULL

/* An address in the test's assembly code */
#define LABEL(name)	({ extern char name[]; (__u64)name; })

/* Read the file @name of @pmu. Return NULL if it is absent. The next call overwrites the text. */
static inline char *pmu_read_file(const char *pmu, const char *name)
{
	static char text[256];
	char path[PATH_MAX], *line;
	FILE *file;

	snprintf(path, sizeof(path), "/sys/bus/event_source/devices/%s/%s", pmu, name);
	file = fopen(path, "r");
	if (!file && errno != ENOENT)
		die("open %s: %m", path);
	if (!file)
		return NULL;
	line = fgets(text, sizeof(text), file);
	fclose(file);
	return line;
}

/* Return the number at the start of the file @name of @pmu, or 0 if the file is absent. */
static inline int pmu_read_number(const char *pmu, const char *name)
{
	return atoi(pmu_read_file(pmu, name) ?: "0");
}

/*
 * Bind the caller to a CPU of the Intel PMU @pmu, and return the PMU's name, or NULL
 * if there is none. On a hybrid CPU, "cpu" selects the performance cores.
 */
static inline const char *pmu_select(const char *pmu)
{
	unsigned int eax, ebx, ecx, edx;
	cpu_set_t mask;

	__cpuid(0, eax, ebx, ecx, edx);
	if (!strcmp(pmu, "cpu") && !pmu_is_registered(pmu))
		pmu = "cpu_core";
	if (ebx != signature_INTEL_ebx || !pmu_is_registered(pmu))
		return NULL;
	CPU_ZERO(&mask);
	CPU_SET(strcmp(pmu, "cpu") ? pmu_read_number(pmu, "cpus") : sched_getcpu(), &mask);
	CHECK_SYSCALL(sched_setaffinity(0, sizeof(mask), &mask));
	return pmu;
}

static inline struct perf_event_attr pmu_make_cycles_attr(const char *pmu, __u64 sample_type)
{
	struct perf_event_attr attr = make_event_attr(PERF_TYPE_HARDWARE, PERF_COUNT_HW_CPU_CYCLES,
						      sample_type);

	if (strcmp(pmu, "cpu"))
		attr.config |= (__u64)pmu_read_number(pmu, "type") << PERF_PMU_TYPE_SHIFT;
	attr.sample_period = CYCLE_PERIOD;
	attr.exclude_kernel = 1;
	/* One interrupt for each sample */
	attr.wakeup_events = 1;
	return attr;
}

/* Return the highest precise_ip of @pmu, or 0 if it has no PEBS. */
static inline int pmu_get_max_precise(const char *pmu)
{
	struct perf_event_attr attr = pmu_make_cycles_attr(pmu, 0);

	/* The file reads 0 until the first hardware event has allocated the PEBS buffers. */
	close(CHECK_SYSCALL(event_open(&attr, 0, -1, -1)));
	return pmu_read_number(pmu, "caps/max_precise");
}

/* An event, and a workload that runs until the event has enough samples. */
struct sampler {
	struct ring *ring;
	void (*run_workload)(void);
	int nr_samples;
	__u64 deadline;
};

/* Get the next sample. Return false when the ring is empty after at least MIN_SAMPLES. */
static inline bool sampler_get_sample(struct sampler *sampler, struct sample *s)
{
	if (!sampler->deadline)
		sampler->deadline = read_clock_ns(CLOCK_MONOTONIC) + TIMEOUT_NS;
	while (!ring_read_sample(sampler->ring, s)) {
		if (sampler->nr_samples >= MIN_SAMPLES)
			return false;
		if (read_clock_ns(CLOCK_MONOTONIC) > sampler->deadline)
			die("timeout with %d samples, expected %d", sampler->nr_samples,
			    MIN_SAMPLES);
		ring_enable(sampler->ring);
		sampler->run_workload();
		ring_disable(sampler->ring);
	}
	sampler->nr_samples++;
	return true;
}

/* Log how many records of @type, "PEBS" or "LBR", a test has compared with its own code. */
static inline void print_checked_count(const char *type, int count)
{
	ksft_print_msg("checked %d %s records\n", count, type);
	fflush(stdout);
}

#endif /* SELFTESTS_SAMPLE_HARDWARE_H */
