/* SPDX-License-Identifier: GPL-2.0 */
/* Precise events on the PMU model, for pebs*.c. Include kselftest_harness.h first. */
#ifndef SELFTESTS_SAMPLE_PEBS_H
#define SELFTESTS_SAMPLE_PEBS_H

#include <sched.h>
#include <asm/perf_regs.h>
#include <sys/ioctl.h>

#include "lib/ring.h"
#include "lib/system.h"
#include "model.h"

#define S(field)	PERF_SAMPLE_##field
#define REG(name)	PERF_REG_X86_##name

/* The minimum period on Haswell. */
#define PERIOD		32

/* Raw events: umask << 8 | event. */
#define INSTRUCTIONS	0x00c0
#define ALL_LOADS	0x81d0
#define ALL_STORES	0x82d0
#define LOAD_LATENCY	0x01cd
#define PRECISE_STORES	0x02cd
#define RTM_ABORTS	0x04c9
#define LOADS_AUX	0x8203

/* Generations, each with the features of those before it. */
enum { PENRYN, IVYBRIDGE, HASWELL, SKYLAKE, ICELAKE, SAPPHIRERAPIDS, GRANITERAPIDS };

static int script, generation;

static inline bool setup_model(int oldest, int newest)
{
	static const char * const names[] = {
		"penryn", "ivybridge", "haswell", "skylake", "icelake", "sapphirerapids",
		"graniterapids",
	};

	for (generation = oldest; generation <= newest; generation++) {
		if (!strcmp(model_get_profile(), names[generation]))
			break;
	}
	if (generation > newest)
		return false;

	script = CHECK_SYSCALL(model_open());
	model_reset_stats();
	/* SCHED_FIFO avoids context switches, which drain the buffer. */
	pin_to_cpu(0);
	CHECK_SYSCALL(sched_setscheduler(0, SCHED_FIFO,
					 &(struct sched_param){ .sched_priority = 1 }));
	return true;
}

#define REQUIRE_MODEL_RANGE(oldest, newest) do {						\
	if (!setup_model(oldest, newest))							\
		SKIP(return, "needs the PMU model, from " #oldest " to " #newest);	\
} while (0)
#define REQUIRE_MODEL(oldest)	REQUIRE_MODEL_RANGE(oldest, GRANITERAPIDS)

/* Use the highest precise_ip that needs no instruction decoding. */
static inline struct perf_event_attr make_precise_attr(__u64 config, __u64 sample_type)
{
	struct perf_event_attr attr = make_event_attr(PERF_TYPE_RAW, config, sample_type);

	attr.sample_period = PERIOD;
	attr.precise_ip = generation >= HASWELL ? 2 : 1;
	attr.exclude_kernel = 1;
	attr.config1 = config == LOAD_LATENCY ? 3 : 0;
	return attr;
}

/* Open and enable an event. From Sapphire Rapids on, LOAD_LATENCY needs a leader. */
static inline struct ring *start_event(const struct perf_event_attr *attr)
{
	struct perf_event_attr aux = { .size = sizeof(aux), .type = PERF_TYPE_RAW,
				       .config = LOADS_AUX, .exclude_kernel = 1 };
	bool grouped = generation >= SAPPHIRERAPIDS && attr->config == LOAD_LATENCY;
	int leader = grouped ? CHECK_SYSCALL(event_open(&aux, 0, -1, -1)) : -1;
	struct ring *ring = ring_map(attr, CHECK_SYSCALL(event_open(attr, 0, -1, leader)), 64,
				     false);

	ring_enable(ring);
	return ring;
}

/* Retire PERIOD instances of the instruction that a script line describes. */
#define retire_period(format, ...) model_run(script, format " repeat=%d\n", ##__VA_ARGS__, PERIOD)

/* Disable the event and return its first unread sample, which must exist. */
static inline struct sample read_first_sample(struct ring *ring)
{
	struct sample s;

	ring_disable(ring);
	if (!ring_read_sample(ring, &s))
		die("expected a sample, but the ring is empty");
	return s;
}

/* The branch trace store (BTS) shares the debug store with PEBS. */
#define NR_BRANCHES	1000
#define FIRST_IP	0x10000
/* The header and PERF_SAMPLE_IP. */
#define SAMPLE_SIZE	16

/* Trace NR_BRANCHES branches at consecutive addresses into a ring of one page. */
static inline struct ring *trace_branches(bool overwrite, bool backward)
{
	struct perf_event_attr attr = make_event_attr(PERF_TYPE_HARDWARE,
						      PERF_COUNT_HW_BRANCH_INSTRUCTIONS, S(IP));
	struct ring *ring;

	/* This period selects BTS. Haswell rejects it. */
	attr.sample_period = 1;
	attr.exclude_kernel = 1;
	attr.write_backward = backward;
	attr.read_format = PERF_FORMAT_LOST;
	ring = ring_map(&attr, event_open(&attr, 0, -1, -1), 1, overwrite);
	ring_enable(ring);
	for (int i = 0; i < NR_BRANCHES; i++)
		model_run(script, "branch type=jmp ip=%d to=0x1000\n", FIRST_IP + i);
	ring_disable(ring);
	return ring;
}

#endif
