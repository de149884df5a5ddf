// SPDX-License-Identifier: GPL-2.0
/*
 * Both kernels drain the same PEBS buffers. The random cases avoid stock's known
 * bugs; the pebs suite has a test for each of those.
 */
#include <linux/hash.h>
#include <linux/sched/clock.h>

#include "pebs.h"

#define FIELDS	(S(IP) | S(TID) | S(TIME) | S(ADDR) | S(READ) | S(CALLCHAIN) | S(ID) | S(CPU) | \
		 S(PERIOD) | S(STREAM_ID) | S(REGS_USER) | S(WEIGHT_TYPE) | S(DATA_SRC) | \
		 S(IDENTIFIER) | S(TRANSACTION) | S(REGS_INTR) | S(PHYS_ADDR) | S(CGROUP) | \
		 S(DATA_PAGE_SIZE))
#define GPRS	0xff0fffULL

/* The bits of the data source word that any core defines. */
#define SOURCE_BITS	15
/* The number of 16-byte samples in a page */
#define SOURCES_PER_PAGE		256

static const struct harness_core *get_core(unsigned int n)
{
	const struct harness_core *core;

	for (core = harness_cores; core->setup; core++) {
		if (!n--)
			return core;
	}
	for (core = harness_newer_cores; core->setup; core++) {
		if (!n--)
			return core;
	}
	return NULL;
}

static const struct harness_core *generate_core(void)
{
	unsigned int count = 0;

	while (get_core(count))
		count++;
	return get_core(random_below(count));
}

static int generate_event_flags(const struct harness_core *core)
{
	unsigned int count = 0;

	while (core->event_flags[count])
		count++;
	return core->event_flags[random_below(count + 1)];
}

static bool is_remote_l3(const struct harness_core *core, int flags, u64 source)
{
	return core->has_remote_l3_bug && (source & 0xf) == 0xb &&
	       (flags & (HW(PEBS_LDLAT) | HW(PEBS_LAT_HYBRID)));
}

/* Emit the data_src of every source word, for an event with these hw.flags. */
static void emit_data_sources(const struct harness_core *core, int flags)
{
	struct perf_event_attr attr = { .sample_type = S(DATA_SRC), .precise_ip = 2 };
	void *page = harness_alloc(PAGE_SIZE, PAGE_SIZE);
	struct perf_buffer *rb;
	u64 *samples = page;

	harness_boot_pebs(core, 4);
	harness_set_pebs_groups(PEBS_DATACFG_MEMINFO);
	rb = harness_create_ring_from_pages(harness_add_pebs_event(&attr, 0,
								   flags | HW(AUTO_RELOAD)),
					    &page, 1);
	rb->overwrite = true;

	for (u32 first = 0; first < BIT(SOURCE_BITS); first += SOURCES_PER_PAGE) {
		u64 hash = 0;

		for (u32 i = 0; i < SOURCES_PER_PAGE; i++)
			harness_add_pebs_record(1)[ADAPTIVE_SOURCE] = random_u64() << SOURCE_BITS |
							      (first + i);
		harness_drain_pebs(NULL);
		for (u32 i = 0; i < SOURCES_PER_PAGE; i++) {
			union perf_mem_data_src source = { .val = samples[2 * i + 1] };

			/* The one known difference: check it, then normalize it. */
			if (is_remote_l3(core, flags, first + i)) {
				EXPECT_EQ(source.mem_lvl_num + 0,
					  HARNESS_STOCK ? PERF_MEM_LVLNUM_L3 : PERF_MEM_LVLNUM_RAM);
				source.mem_lvl_num = PERF_MEM_LVLNUM_RAM;
			}
			hash = rol64(hash * GOLDEN_RATIO_64, 29) + source.val;
		}
		harness_emit_u64(hash);
	}
	EXPECT_EQ(rb->user_page->data_head, 16 << SOURCE_BITS);
}

static void test_all_data_sources(void)
{
	const struct harness_core *core;

	for (unsigned int n = 0; (core = get_core(n)); n++) {
		for (const int *flags = core->event_flags; *flags; flags++)
			emit_data_sources(core, *flags);
		emit_data_sources(core, 0);
	}
}

HARNESS_TEST(.name = "pebs-every-source", .run = test_all_data_sources, .nr_cases = 1);

/**
 * generate_pebs_event() - schedule an event with random fields and a ring
 * @counter: the counter
 * @hw_flags: PERF_X86_EVENT_* flags
 * @branches: it may sample branches
 *
 * Return: the event.
 */
struct perf_event *generate_pebs_event(int counter, int hw_flags, bool branches)
{
	bool fixed = x86_pmu.intel_cap.pebs_format < 4;
	struct perf_event_attr attr = { .sample_type = random_u64() & FIELDS };
	struct perf_event *event;

	if (random_chance(2))
		attr.sample_type &= ~(S(READ) | S(CALLCHAIN));
	if (hweight64(attr.sample_type & S(WEIGHT_TYPE)) > 1)
		attr.sample_type &= ~S(WEIGHT);
	if (fixed && (attr.sample_type & S(REGS_USER)))
		attr.sample_type |= S(REGS_INTR);
	if (branches && random_chance(2)) {
		attr.sample_type |= S(BRANCH_STACK);
		attr.branch_sample_type = BRANCH(ANY) | BRANCH(USER) | BRANCH(KERNEL);
	}
	attr.precise_ip = 1 + random_below(3);
	attr.use_clockid = random_chance(8);
	attr.sample_id_all = random_chance(2);
	attr.sample_period = 1 + random_below(100000);
	attr.sample_regs_user = (random_u64() & GPRS) | 1;
	attr.sample_regs_intr = (random_u64() & (fixed ? GPRS : GPRS | PERF_REG_EXTENDED_MASK)) | 1;

	event = harness_add_pebs_event(&attr, counter, hw_flags);
	harness_create_ring(event, 16);
	if (has_branch_stack(event))
		EXPECT_EQ(harness_start_lbr(event), 0);
	return event;
}

/**
 * drain_pebs_and_emit() - drain from a random context, and emit the counters' state
 */
void drain_pebs_and_emit(void)
{
	struct cpu_hw_events *cpuc = this_cpu_ptr(&cpu_hw_events);
	struct pt_regs *regs = harness_create_regs();

	harness_callchain = harness_zalloc(struct_size(harness_callchain, ip, 2));
	harness_callchain->nr = 2;
	if (random_chance(8))
		max_samples_per_tick = 1;

	harness_poison_stack();
	harness_drain_pebs(random_chance(3) ? NULL : regs);

	harness_emit(&harness_pebs_calls, offsetof(struct harness_pebs_calls, next_period));
	for (int i = 0; i < X86_PMC_IDX_MAX; i++) {
		if (cpuc->events[i])
			harness_emit_u64(local64_read(&cpuc->events[i]->count));
	}
}

static u64 generate_status(u64 counters)
{
	u64 status = counters & -counters;

	if (random_chance(8))
		return random_u64() & (random_chance(2) ? 0xf0000000f : 0);
	while (random_chance(2)) {
		u64 higher = counters & ~(2 * status - 1) ?: counters;

		status = higher & -higher;
	}
	return status;
}

static void fill_memory_group(u64 *words, const struct harness_core *core)
{
	words[0] = USER_HEAP + random_below(USER_HEAP_SIZE + PAGE_SIZE);
	if (is_remote_l3(core, HW(PEBS_LDLAT), words[1]))
		words[1]++;
	/* Both halves of the latency word are sometimes 0. */
	words[2] &= (random_chance(3) ? 0 : U32_MAX) | (random_chance(3) ? 0 : ~(u64)U32_MAX);
}

static void test_random_buffer(void)
{
	struct cpu_hw_events *cpuc = this_cpu_ptr(&cpu_hw_events);
	const struct harness_core *core = generate_core();
	unsigned int format = core->hybrid_type ? 4 + random_below(3) : random_below(7);
	unsigned int nr_records = random_chance(16) ? random_below(100) : random_below(6);
	u32 groups = format > 3 ? random_below(16) : 0;
	u64 counters = 0;

	harness_boot_pebs(core, format);
	harness_set_pebs_groups(groups);
	x86_pmu.flags |= random_u64() & (PMU_FL_INSTR_LATENCY | PMU_FL_RETIRE_LATENCY);
	x86_pmu.intel_cap.pebs_trap = random_chance(2);
	harness_pebs_calls.mid_period = nr_records == 1 && random_chance(4);

	for (int n = format ? 1 + random_below(3) : 1; n; n--) {
		int counter = !format ? 0 :
					random_below(4) + (format > 3 && random_chance(4) ? 32 : 0);
		int flags = format ? generate_event_flags(core) : 0;

		flags |= random_chance(4) ? 0 : HW(AUTO_RELOAD);
		if (!cpuc->events[counter])
			generate_pebs_event(counter, flags, !counters && nr_records < 6);
		counters |= BIT_ULL(counter);
	}

	while (nr_records--) {
		u64 *record = harness_add_pebs_record(generate_status(counters));

		if (!record)
			break;
		if (groups & PEBS_DATACFG_MEMINFO)
			fill_memory_group(&record[ADAPTIVE_ADDR], core);
		else if (format && format < 4)
			fill_memory_group(&record[FIXED_ADDR], core);
	}
	drain_pebs_and_emit();
	EXPECT_EQ(cpuc->ds->pebs_index, cpuc->ds->pebs_buffer_base);
}

HARNESS_TEST(.name = "pebs-random", .run = test_random_buffer, .nr_cases = 60000);

/* Each sample's time must come from its record's TSC, not from the running clock. */
static void test_timestamps(void)
{
	struct perf_event_attr attr = { .sample_type = S(TIME), .precise_ip = 2 };

	harness_boot_pebs(DEFAULT_CORE, 3 + random_below(4));
	harness_create_ring(harness_add_pebs_event(&attr, 0, HW(AUTO_RELOAD)), 1);
	for (int i = 0; i < 4; i++)
		harness_add_pebs_record(1);
	harness_start_clock();
	__sched_clock_offset = random_u64();
	harness_drain_pebs(NULL);
	__sched_clock_offset = 0;
}

HARNESS_TEST(.name = "pebs-time", .run = test_timestamps, .nr_cases = 1000);
