// SPDX-License-Identifier: GPL-2.0
/* The kinds of events, and their random attributes. A new kind is one row of event_kinds[]. */
#include <linux/hw_breakpoint.h>

#include "../lib/ring.h"
#include "workload.h"

#define PMU_DIRECTORY		"/sys/bus/event_source/devices/"

/* Intel's raw events, as umask << 8 | event. */
#define INTEL_ALL_LOADS		0x81d0
#define INTEL_ALL_STORES	0x82d0

/* With no other fields, the driver lets PEBS records accumulate in its buffer. */
#define LARGE_PEBS_FIELDS	(ID_FIELDS | PERF_SAMPLE_IP | ADDR_FIELDS | PERF_SAMPLE_DATA_SRC | \
				 PERF_SAMPLE_TRANSACTION | PERF_SAMPLE_PERIOD)

/* A real PMU counts every instruction, where the model counts only those of scripts. */
#define REAL_PMU_PERIOD_SCALE	1000

static const char *require_file(const char *path, const char *skip_reason)
{
	return access(path, F_OK) ? skip_reason : NULL;
}

const char *check_tracepoints(void)
{
	return require_file("/sys/kernel/tracing/events/sched", "tracefs is not mounted");
}

const char *check_breakpoints(void)
{
	return require_file(PMU_DIRECTORY "breakpoint", "no hardware breakpoints");
}

static const char *check_cpu_pmu(void)
{
	return require_file(PMU_DIRECTORY "cpu/events/instructions", "no PMU named cpu");
}

/* caps/max_precise cannot tell, because it is 0 until the first hardware event is opened. */
static const char *check_pebs(void)
{
	return require_file(PMU_DIRECTORY "cpu/events/mem-stores", "no PEBS memory events");
}

static const char *check_lbr(void)
{
	return read_number(PMU_DIRECTORY "cpu/caps/branches") > 0 ? check_pebs() : "no LBRs";
}

void generate_breakpoint(struct perf_event_attr *attr)
{
	attr->bp_type = random_one_in(2) ? HW_BREAKPOINT_W : HW_BREAKPOINT_RW;
	attr->bp_addr = (unsigned long)&RANDOM_ELEMENT(watched_words);
	attr->bp_len = 1 << random_below(3);
}

static void request_pebs(struct perf_event_attr *attr)
{
	attr->precise_ip = 1 + random_below(2);
}

static void request_large_pebs(struct perf_event_attr *attr)
{
	request_pebs(attr);
	attr->sample_type &= LARGE_PEBS_FIELDS;
	attr->sample_type |= PERF_SAMPLE_ADDR | PERF_SAMPLE_PHYS_ADDR;
	attr->watermark = 1;
}

static void request_timer_address(struct perf_event_attr *attr)
{
	attr->precise_ip = 1 + random_below(3);
	attr->sample_type &= ~PERF_SAMPLE_STACK_USER;
	attr->sample_type |= PERF_SAMPLE_ADDR;
}

/* With no other fields, a sample is written straight into the ring. */
static void request_direct_fields(struct perf_event_attr *attr)
{
	attr->sample_type &= (ID_FIELDS & ~PERF_SAMPLE_STREAM_ID) | PERF_SAMPLE_IP |
			     PERF_SAMPLE_PERIOD | PERF_SAMPLE_CALLCHAIN;
	attr->sample_type |= PERF_SAMPLE_RAW;
}

static void request_lbr(struct perf_event_attr *attr)
{
	static const __u64 filters[] = {
		PERF_SAMPLE_BRANCH_ANY, PERF_SAMPLE_BRANCH_ANY_CALL, PERF_SAMPLE_BRANCH_COND,
		PERF_SAMPLE_BRANCH_CALL_STACK | PERF_SAMPLE_BRANCH_USER,
	};
	const __u64 flags = PERF_SAMPLE_BRANCH_HW_INDEX | PERF_SAMPLE_BRANCH_TYPE_SAVE |
			    PERF_SAMPLE_BRANCH_PRIV_SAVE | PERF_SAMPLE_BRANCH_USER;

	attr->precise_ip = random_below(3);
	attr->sample_type |= PERF_SAMPLE_BRANCH_STACK;
	attr->branch_sample_type = RANDOM_ELEMENT(filters);
	attr->branch_sample_type |= random_u64() & flags;
}

#define SOFTWARE(event)		.type = PERF_TYPE_SOFTWARE, .config = PERF_COUNT_SW_##event
#define HARDWARE(event)		.type = PERF_TYPE_HARDWARE, .config = PERF_COUNT_HW_##event
#define RAW(event)		.type = PERF_TYPE_RAW, .config = (event)
#define TRACEPOINT(event)	.type = PERF_TYPE_TRACEPOINT, .tracepoint = (event), \
				.check_feature = check_tracepoints

const struct event_kind event_kinds[] = {
	{ "cpu_clock", SOFTWARE(CPU_CLOCK), .min_period = 10000000, .allow_sigtrap = true },
	{ "task_clock", SOFTWARE(TASK_CLOCK), .min_period = 10000000, .allow_sigtrap = true },
	{ "cpu_clock_address", SOFTWARE(CPU_CLOCK), .min_period = 2000000,
	  .adjust_attr = request_timer_address },
	{ "task_clock_address", SOFTWARE(TASK_CLOCK), .min_period = 2000000,
	  .adjust_attr = request_timer_address },
	{ "page_faults", SOFTWARE(PAGE_FAULTS), .min_period = 1 },
	{ "minor_faults", SOFTWARE(PAGE_FAULTS_MIN), .min_period = 1 },
	{ "context_switches", SOFTWARE(CONTEXT_SWITCHES), .min_period = 1 },
	{ "bpf_output", SOFTWARE(BPF_OUTPUT), .min_period = 1,
	  .register_fd = register_output_event, .check_feature = check_bpf },
	{ "sched_switch", TRACEPOINT("sched/sched_switch"), .min_period = 1 },
	{ "sched_wakeup", TRACEPOINT("sched/sched_wakeup"), .min_period = 1 },
	{ "sched_switch_direct", TRACEPOINT("sched/sched_switch"), .min_period = 1,
	  .adjust_attr = request_direct_fields },
	{ "breakpoint", .type = PERF_TYPE_BREAKPOINT, .min_period = 1, .allow_sigtrap = true,
	  .adjust_attr = generate_breakpoint, .check_feature = check_breakpoints },
	{ "instructions", HARDWARE(INSTRUCTIONS), .min_period = 200,
	  .check_feature = check_cpu_pmu },
	{ "pebs", RAW(INTEL_ALL_LOADS), .min_period = 32,
	  .adjust_attr = request_pebs, .check_feature = check_pebs },
	{ "large_pebs_loads", RAW(INTEL_ALL_LOADS), .min_period = 32, .allow_sigtrap = true,
	  .adjust_attr = request_large_pebs, .check_feature = check_pebs },
	{ "large_pebs_stores", RAW(INTEL_ALL_STORES), .min_period = 32,
	  .adjust_attr = request_large_pebs, .check_feature = check_pebs },
	{ "lbr", RAW(INTEL_ALL_LOADS), .min_period = 32,
	  .adjust_attr = request_lbr, .check_feature = check_lbr },
};

const size_t event_kind_count = ARRAY_SIZE(event_kinds);
static_assert(ARRAY_SIZE(event_kinds) <= MAX_TABLE_ROWS, "increase MAX_TABLE_ROWS");

static bool supported[ARRAY_SIZE(event_kinds)];

void init_event_kinds(void)
{
	for (size_t i = 0; i < event_kind_count; i++)
		supported[i] = !get_skip_reason(event_kinds[i].check_feature);
}

bool needs_sample(size_t index)
{
	return supported[index] && !__atomic_load_n(&statistics->samples[index], __ATOMIC_RELAXED);
}

/* Prefer a kind that has delivered no sample yet, so that a slow machine covers them all. */
const struct event_kind *select_event_kind(void)
{
	size_t index;

	do {
		index = random_below(event_kind_count);
	} while (!needs_sample(index) && !(supported[index] && random_one_in(8)));
	return &event_kinds[index];
}

/* Return a value for attr.sample_freq if @frequency is set, or else for attr.sample_period. */
__u64 generate_period(const struct event_kind *kind, bool frequency)
{
	__u64 min_period = kind->min_period;

	if (frequency)
		return 10 + random_below(90);
	if ((kind->type == PERF_TYPE_HARDWARE || kind->type == PERF_TYPE_RAW) && !has_model())
		min_period *= REAL_PMU_PERIOD_SCALE;
	return min_period + (random_one_in(2) ? 0 : random_below(7 * min_period));
}

static void generate_sample_format(struct perf_event_attr *attr)
{
	/* Without the variable-size fields, a record takes the writer's fast path. */
	const __u64 fixed_size_fields = LARGE_PEBS_FIELDS | PERF_SAMPLE_WEIGHT;

	attr->sample_type = random_u64() & (random_one_in(2) ? ALL_FIELDS : fixed_size_fields);
	/* Events can share a ring only if each record identifies its event. */
	if (!random_one_in(4))
		attr->sample_type |= PERF_SAMPLE_IDENTIFIER;
	attr->sample_id_all = attr->sample_type & PERF_SAMPLE_IDENTIFIER || random_one_in(2);
	attr->read_format = random_below(PERF_FORMAT_MAX);
	attr->sample_regs_user = random_u64() & VALID_REGS_MASK;
	attr->sample_regs_intr = random_u64() & VALID_REGS_MASK;
	attr->sample_stack_user = 8 * random_below(random_one_in(16) ? 8192 : 64);
	attr->sample_max_stack = 1 + random_below(16);
	attr->exclude_callchain_kernel = random_one_in(4);
	attr->exclude_callchain_user = random_one_in(4);
}

static void generate_side_band(struct perf_event_attr *attr)
{
	attr->mmap = random_one_in(2);
	attr->mmap2 = random_one_in(2);
	attr->mmap_data = random_one_in(2);
	attr->build_id = random_one_in(4);
	attr->comm = random_one_in(2);
	attr->task = random_one_in(2);
	attr->context_switch = random_one_in(2);
	attr->ksymbol = random_one_in(2);
	attr->bpf_event = random_one_in(2);
}

/* The kernel rejects some of the results, which exercises its error paths. */
struct perf_event_attr generate_attr(const struct event_kind *kind)
{
	struct perf_event_attr attr = kind->tracepoint ? make_tracepoint_attr(kind->tracepoint, 0) :
				      make_event_attr(kind->type, kind->config, 0);

	generate_sample_format(&attr);
	if (random_one_in(4))
		generate_side_band(&attr);
	attr.freq = random_one_in(8);
	attr.sample_period = random_one_in(16) ? 0 : generate_period(kind, attr.freq);
	attr.disabled = random_one_in(8);
	attr.pinned = random_one_in(16);
	attr.exclusive = random_one_in(32);
	attr.exclude_kernel = random_one_in(4);
	attr.exclude_user = random_one_in(16);
	attr.enable_on_exec = random_one_in(8);
	attr.sigtrap = kind->allow_sigtrap && random_one_in(8);
	attr.remove_on_exec = attr.sigtrap || random_one_in(16);
	attr.write_backward = random_one_in(6);
	attr.use_clockid = random_one_in(8);
	attr.clockid = attr.use_clockid ? CLOCK_MONOTONIC_RAW : 0;
	attr.watermark = random_one_in(2);
	attr.wakeup_events = random_below(attr.watermark ? 1 << random_below(18) : 4);
	if (kind->adjust_attr)
		kind->adjust_attr(&attr);
	return attr;
}
