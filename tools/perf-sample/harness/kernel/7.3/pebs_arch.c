// SPDX-License-Identifier: GPL-2.0
/* What Linux 7.3 adds to PEBS: two cores, counter snapshots and the architectural format. */
#include "../pebs.h"

#if !HARNESS_STOCK
#include "arch/x86/events/intel/pebs/arch.h"
#endif

static void set_up_diamondrapids(void)
{
	ON_STOCK(x86_pmu.pebs_latency_data = pnc_latency_data);
	ON_PATCHED(x86_pmu.pebs_sources = &pebs_panthercove);
}

static void set_up_novalake(void)
{
	ON_STOCK(x86_pmu.pebs_latency_data = nvl_latency_data);
	ON_PATCHED(x86_pmu.hybrid_pmu[X86_HYBRID_PMU_CORE_IDX].pebs_sources = &pebs_panthercove);
	ON_PATCHED(x86_pmu.hybrid_pmu[X86_HYBRID_PMU_ATOM_IDX].pebs_sources = &pebs_arcticwolf);
}

const struct harness_core harness_newer_cores[] = {
	{ set_up_diamondrapids, not_hybrid, hybrid_event_flags },
	{ set_up_novalake, hybrid_big, hybrid_event_flags },
	{ set_up_novalake, hybrid_small, hybrid_event_flags },
	{}
};

static union arch_pebs_index pebs_index_msr;

static u64 read_index_msr(u32 msr)
{
	return msr == MSR_IA32_PEBS_INDEX ? pebs_index_msr.whole : 0;
}

static void write_index_msr(u32 msr, u64 value)
{
	if (msr == MSR_IA32_PEBS_INDEX)
		pebs_index_msr.whole = value;
}

/* Counters 0 and 1, which keeps the length a multiple of 16. */
static void *put_snapshot(void *cursor)
{
	*(struct pebs_cntr_header *)cursor = (struct pebs_cntr_header){ .cntr = 0x3 };
	return cursor + sizeof(struct pebs_cntr_header) + 2 * sizeof(u64);
}

/* Write a fragment with the groups of @header at @start, over random bytes. */
static void *put_fragment(void *start, struct arch_pebs_header header, u64 status)
{
	void *cursor = start + sizeof(header);

	harness_fill_random(start, SZ_2K);
	if (header.basic) {
		((struct arch_pebs_basic *)cursor)->applicable_counters = status;
		cursor += sizeof(struct arch_pebs_basic);
	}
	if (header.aux) {
		((struct arch_pebs_aux *)cursor)->address =
			USER_HEAP + random_below(USER_HEAP_SIZE);
		cursor += sizeof(struct arch_pebs_aux);
	}
	cursor += header.gpr ? sizeof(struct arch_pebs_gprs) : 0;
	cursor += header.xmm ? sizeof(struct arch_pebs_xer_header) + sizeof(struct pebs_xmm) : 0;
	if (header.lbr) {
		((struct arch_pebs_lbr_header *)cursor)->depth = x86_pmu.lbr_nr;
		cursor = harness_fix_up_lbr_entries(cursor + sizeof(struct arch_pebs_lbr_header));
	}
	if (header.cntr)
		cursor = put_snapshot(cursor);

	header.size = cursor - start;
	*(struct arch_pebs_header *)start = header;
	return cursor;
}

static void *put_record(void *cursor, u64 status)
{
	struct arch_pebs_header first = { .basic = 1 }, second = {};
	struct arch_pebs_header *tail = random_chance(3) ? &second : &first;

	first.aux = random_chance(2);
	first.gpr = random_chance(2);
	tail->xmm = random_chance(2);
	tail->lbr = random_chance(2) ? ARCH_PEBS_LBR_NUM_VAR : 0;
	tail->cntr = random_chance(2);
	first.cont = second.format != 0;

	cursor = put_fragment(cursor, first, status);
	if (first.cont && random_chance(2))
		cursor = put_fragment(cursor, (struct arch_pebs_header){}, 0);
	return first.cont ? put_fragment(cursor, second, 0) : cursor;
}

static void test_arch_buffer(void)
{
	struct cpu_hw_events *cpuc = this_cpu_ptr(&cpu_hw_events);
	bool snapshots = random_chance(3);
	int events = snapshots ? 1 : 1 + random_below(3);
	void *cursor = harness_alloc(SZ_16K, PAGE_SIZE);

	harness_boot_pebs(&harness_newer_cores[0], 6);
	x86_pmu.drain_pebs = intel_pmu_drain_arch_pebs;
	x86_pmu.arch_pebs_cap.counters = 0xff;
	harness_read_msr = read_index_msr;
	harness_write_msr = write_index_msr;
	cpuc->pebs_vaddr = cursor;

	for (int i = 0; i < events; i++) {
		int flags = hybrid_event_flags[random_below(3)];

		flags |= snapshots ? HW(PEBS_CNTR) | HW(AUTO_RELOAD) : 0;
		flags |= random_chance(4) ? 0 : HW(AUTO_RELOAD);
		generate_pebs_event(i, flags, !i);
	}
	for (int n = 1 + random_below(5); n; n--)
		cursor = put_record(cursor, random_below(8));
	pebs_index_msr =
		(union arch_pebs_index){ .wr = (cursor - cpuc->pebs_vaddr) / 16, .full = 1 };

	drain_pebs_and_emit();
	harness_emit_u64(pebs_index_msr.whole);
}

HARNESS_TEST(.name = "pebs-arch", .run = test_arch_buffer, .nr_cases = 20000);

static void test_adaptive_snapshots(void)
{
	struct cpu_hw_events *cpuc = this_cpu_ptr(&cpu_hw_events);
	unsigned int snapshot_offset;

	harness_boot_pebs(&harness_newer_cores[0], 6);
	harness_set_pebs_groups(random_below(16) & ~PEBS_DATACFG_MEMINFO);
	snapshot_offset = cpuc->pebs_record_size;
	cpuc->pebs_record_size += sizeof(struct pebs_cntr_header) + 2 * sizeof(u64);
	generate_pebs_event(0, HW(AUTO_RELOAD) | (random_chance(4) ? 0 : HW(PEBS_CNTR)), true);

	for (int n = 1 + random_below(5); n; n--) {
		u64 *record = harness_add_pebs_record(1);

		record[ADAPTIVE_HEADER] |= PEBS_DATACFG_CNTR;
		put_snapshot((void *)record + snapshot_offset);
	}
	drain_pebs_and_emit();
}

HARNESS_TEST(.name = "pebs-snapshots", .run = test_adaptive_snapshots, .nr_cases = 10000);
