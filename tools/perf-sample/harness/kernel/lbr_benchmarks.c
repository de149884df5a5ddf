// SPDX-License-Identifier: GPL-2.0
/* The cost of a sample with 32 LBR entries. */
#include "pebs.h"

#define FIELDS	(PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_PERIOD | \
		 PERF_SAMPLE_BRANCH_STACK)

/* Bits of a case's argument, above those of branch_sample_type. */
#define LOOP	BIT_ULL(32)	/* a cycle of four branches, instead of 32 different ones */
#define ARCH	BIT_ULL(33)

static struct perf_event *event;
static struct perf_buffer *ring;
static struct pt_regs *regs;
static u64 record_end;

/* As in compiled code: half are conditional, and one in 16 has a prefix. */
static const struct {
	u8 text[16];
	u64 type;
} branches[] = {
	{ "\x75\x10", 0 }, { "\xe8\x10", 4 }, { "\x0f\x84\x10", 0 }, { "\xc3", 5 },
	{ "\x74\x10", 0 }, { "\xeb\x10", 2 }, { "\x72\x10", 0 }, { "\x41\xff\xd4", 3 },
	{ "\x0f\x85\x10", 0 }, { "\xc3", 5 }, { "\x7f\x10", 0 }, { "\xe9\x10", 2 },
	{ "\x75\x10", 0 }, { "\xe8\x10", 4 }, { "\x74\x10", 0 }, { "\xff\xe0", 1 },
};

static void setup(u64 flags)
{
	const struct perf_event_attr attr = {
		.sample_type = FIELDS, .branch_sample_type = (u32)flags, .precise_ip = 2,
	};
	u64 *record;

	harness_boot_pebs(DEFAULT_CORE, 4);
	if (flags & ARCH)
		harness_init_lbr(CPU_ARCH_LBR, ALL_ARCH_LBR_FEATURES);
	harness_set_pebs_groups(PEBS_DATACFG_LBRS);

	for (int n = 0; n < MAX_LBR_ENTRIES; n++) {
		int slot = flags & LOOP ? n % 4 : n, index = slot % ARRAY_SIZE(branches);
		u64 info = (random_chance(16) ? LBR_INFO_MISPRED : 0) | random_below(100);

		if (flags & ARCH)
			info |= branches[index].type << LBR_INFO_BR_TYPE_OFFSET |
				LBR_INFO_CYC_CNT_VALID;
		memcpy((void *)INSN_SLOT(slot), branches[index].text, 16);
		harness_lbr_msrs[n] = (struct lbr_entry){ INSN_SLOT(slot), INSN_SLOT(n), info };
	}
	harness_lbr_tos = 0;

	record = harness_add_pebs_record(BIT(0));
	record[ADAPTIVE_IP] = USER_TEXT;
	memcpy(&record[ADAPTIVE_TSC + 1], harness_lbr_msrs, sizeof(harness_lbr_msrs));
	record_end = this_cpu_read(cpu_hw_events.ds)->pebs_index;

	event = harness_add_pebs_event(&attr, 0, HW(AUTO_RELOAD));
	harness_start_lbr(event);
	ring = harness_create_ring(event, DEFAULT_RING_PAGES);
	regs = harness_create_regs();
}

/* A drain of one record, as when each sample raises an interrupt. */
static void run_pebs(u64 count)
{
	struct debug_store *store = this_cpu_read(cpu_hw_events.ds);

	while (count--) {
		store->pebs_index = record_end;
		harness_drain_pebs(regs);
		harness_consume_ring(ring);
	}
}

static void run_msrs(u64 count)
{
	struct perf_sample_data data __uninitialized;

	while (count--) {
		intel_pmu_lbr_read();
		perf_sample_data_init(&data, 0, event->hw.last_period);
		intel_pmu_lbr_save_brstack(&data, this_cpu_ptr(&cpu_hw_events), event);
		perf_event_overflow(event, &data, regs);
		harness_consume_ring(ring);
	}
}

#define CASE(case_name, flags, source)						\
	HARNESS_BENCHMARK(.group = BENCHMARK_GROUP_HARDWARE, .name = case_name,	\
			  .setup = setup, .arg = flags, .run = run_##source)

CASE("lbr-decode",	 BRANCH(ANY) | BRANCH(USER) | BRANCH(KERNEL),		pebs);
CASE("lbr-decode-arch",	 BRANCH(ANY) | BRANCH(USER) | BRANCH(KERNEL) | ARCH,	pebs);
CASE("lbr-filter",	 BRANCH(ANY) | BRANCH(USER),				pebs);
CASE("lbr-filter-loop",	 BRANCH(ANY) | BRANCH(USER) | LOOP,			pebs);
CASE("lbr-filter-calls", BRANCH(ANY_CALL) | BRANCH(USER),			pebs);
/* A function call replaces each of the 97 MSR reads, which cost far more. */
CASE("lbr-msr",		 BRANCH(ANY) | BRANCH(USER) | BRANCH(KERNEL),		msrs);
CASE("lbr-msr-filter",	 BRANCH(ANY) | BRANCH(USER),				msrs);
