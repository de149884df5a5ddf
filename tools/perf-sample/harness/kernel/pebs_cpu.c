// SPDX-License-Identifier: GPL-2.0
/*
 * A mock of the CPU and of the driver functions that the PEBS drain calls.
 *
 * Links: arch/x86/events/intel/ds.o arch/x86/events/intel/pebs/[a-z]*.o
 */
#include "pebs.h"

#define BIG	X86_HYBRID_PMU_CORE_IDX
#define SMALL	X86_HYBRID_PMU_ATOM_IDX

#if HARNESS_STOCK
/* Stock patches its one table at boot. */
static void restore_source_table(void)
{
	static u64 initial_table[16];

	if (!initial_table[0])
		memcpy(initial_table, pebs_data_source, sizeof(initial_table));
	memcpy(pebs_data_source, initial_table, sizeof(initial_table));
}

#define CORE(name, patch, decoder, no_tlb, blocks)	\
static void set_up_##name(void)				\
{							\
	intel_pmu_pebs_data_source_##patch;		\
	x86_pmu.pebs_latency_data = decoder;		\
	x86_pmu.pebs_no_tlb = no_tlb;			\
	x86_pmu.pebs_block = blocks;			\
}

#define HYBRID(name, big, small, patch, decoder) CORE(name, patch, decoder, false, true)
#else
#define CORE(name, ...)					\
static void set_up_##name(void)				\
{							\
	x86_pmu.pebs_sources = &pebs_##name;		\
}

#define HYBRID(name, big, small, ...)				\
static void set_up_##name(void)					\
{								\
	x86_pmu.hybrid_pmu[BIG].pebs_sources = &pebs_##big;	\
	x86_pmu.hybrid_pmu[SMALL].pebs_sources = &pebs_##small;	\
}
#endif

static void set_up_sandybridge(void)
{
}

CORE(nehalem, nhm(), NULL, true, false)
CORE(westmere, nhm(), NULL, false, false)
CORE(skylake, skl(false), NULL, false, false)
CORE(skylake_pmem, skl(true), NULL, false, false)
CORE(goldencove_pmem, skl(true), NULL, false, true)
CORE(gracemont, grt(), grt_latency_data, false, true)
CORE(crestmont, cmt(), cmt_latency_data, false, true)
HYBRID(alderlake, goldencove, gracemont, adl(), grt_latency_data)
HYBRID(meteorlake, goldencove, crestmont, mtl(), cmt_latency_data)
HYBRID(lunarlake, lioncove, crestmont, lnl(), lnl_latency_data)

static const int big_core_event_flags[] = {
	HW(PEBS_LDLAT), HW(PEBS_ST), HW(PEBS_LD_HSW), HW(PEBS_ST_HSW), HW(PEBS_NA_HSW), 0
};

static const int cove_event_flags[] = {
	HW(PEBS_LDLAT), HW(PEBS_STLAT), HW(PEBS_LD_HSW), HW(PEBS_ST_HSW), HW(PEBS_NA_HSW), 0
};

const int hybrid_event_flags[] = {
	HW(PEBS_LAT_HYBRID) | HW(PEBS_LD_HSW), HW(PEBS_LAT_HYBRID) | HW(PEBS_ST_HSW), 0
};

const struct harness_core harness_cores[] = {
	{ set_up_sandybridge, not_hybrid, big_core_event_flags, true },
	{ set_up_nehalem, not_hybrid, big_core_event_flags, true },
	{ set_up_westmere, not_hybrid, big_core_event_flags, true },
	{ set_up_skylake, not_hybrid, big_core_event_flags },
	{ set_up_skylake_pmem, not_hybrid, big_core_event_flags },
	{ set_up_goldencove_pmem, not_hybrid, cove_event_flags },
	{ set_up_gracemont, not_hybrid, hybrid_event_flags, true },
	{ set_up_crestmont, not_hybrid, hybrid_event_flags },
	{ set_up_alderlake, hybrid_big, cove_event_flags },
	{ set_up_alderlake, hybrid_small, hybrid_event_flags, true },
	{ set_up_meteorlake, hybrid_big, cove_event_flags },
	{ set_up_meteorlake, hybrid_small, hybrid_event_flags },
	{ set_up_lunarlake, hybrid_big, hybrid_event_flags },
	{ set_up_lunarlake, hybrid_small, hybrid_event_flags },
	{}
};

const struct harness_core harness_newer_cores[] __weak = { {} };

struct harness_pebs_calls harness_pebs_calls;

int intel_pmu_save_and_restart(struct perf_event *event)
{
	harness_pebs_calls.restarted |= BIT_ULL(event->hw.idx);
	local64_add(event->hw.last_period, &event->count);
	event->hw.last_period = harness_pebs_calls.next_period ?: event->hw.last_period;
	return !harness_pebs_calls.mid_period;
}

void x86_pmu_stop(struct perf_event *event, int flags)
{
	harness_pebs_calls.stopped |= BIT_ULL(event->hw.idx);
}

static void read_nothing(struct perf_event *event)
{
}

static int get_event_index(struct perf_event *event)
{
	return 0;
}

static u64 buffer[PEBS_BUFFER_SIZE / sizeof(u64)] __aligned(PAGE_SIZE);
static struct x86_hybrid_pmu pmus[2];
static struct debug_store store;
static u32 adaptive_groups, lbr_offset;

static struct pmu *boot_pmus(const struct harness_core *core)
{
	struct x86_hybrid_pmu *pmu = &pmus[core->hybrid_type == hybrid_big ? BIG : SMALL];

	if (is_hybrid() != !!core->hybrid_type)
		(core->hybrid_type ? static_key_enable : static_key_disable)(&perf_is_hybrid.key);
	x86_pmu.hybrid_pmu = pmus;
	pmu->pmu_type = core->hybrid_type;
	pmu->pebs_events_mask = x86_pmu.pebs_events_mask;
	pmu->fixed_cntr_mask64 = x86_pmu.fixed_cntr_mask64;
	pmu->pmu.read = read_nothing;
	pmu->pmu.event_idx = get_event_index;
	pmu->pmu.stop = x86_pmu_stop;

	return &pmu->pmu;
}

/**
 * harness_boot_pebs() - reset the PMU, with a Skylake's LBR and an empty buffer
 * @core: the core type
 * @format: the PEBS format
 */
void harness_boot_pebs(const struct harness_core *core, unsigned int format)
{
	static const u16 sizes[] = { 144, 176, 192, 200, 32, 32, 32 };
	struct cpu_hw_events *cpuc = this_cpu_ptr(&cpu_hw_events);

	harness_boot_lbr(CPU_SKYLAKE, LBR_FORMAT_INFO);
	x86_pmu.pebs_active = true;
	x86_pmu.intel_cap.pebs_format = format;
	x86_pmu.pebs_record_size = sizes[format];
	x86_pmu.pebs_events_mask = format < 4 ? 0xf : 0xff;
	x86_pmu.fixed_cntr_mask64 = 0xf;
	x86_pmu.cntval_bits = 48;
	ON_PATCHED(x86_pmu.drain_pebs = intel_pmu_drain_pebs);
	ON_STOCK(x86_pmu.drain_pebs = format > 3 ? intel_pmu_drain_pebs_icl :
		 format ? intel_pmu_drain_pebs_nhm : intel_pmu_drain_pebs_core);
	ON_STOCK(restore_source_table());

	cpuc->pmu = boot_pmus(core);
	core->setup();

	store.pebs_buffer_base = (unsigned long)buffer;
	store.pebs_index = store.pebs_buffer_base;
	cpuc->ds = &store;
	cpuc->pebs_record_size = sizes[format];
	adaptive_groups = 0;
	harness_pebs_calls = (struct harness_pebs_calls){};
}

/**
 * harness_set_pebs_groups() - select the groups of adaptive records
 * @groups: PEBS_DATACFG_* bits, up to the LBR's
 */
void harness_set_pebs_groups(u32 groups)
{
	const u16 sizes[] = { 32, 144, 256, 24 * x86_pmu.lbr_nr };
	struct cpu_hw_events *cpuc = this_cpu_ptr(&cpu_hw_events);

	for (int i = 0; i < ARRAY_SIZE(sizes); i++) {
		lbr_offset = cpuc->pebs_record_size;
		cpuc->pebs_record_size += groups & BIT(i) ? sizes[i] : 0;
	}
	adaptive_groups = groups | (groups & PEBS_DATACFG_LBRS ? (x86_pmu.lbr_nr - 1) << 24 : 0);
}

/**
 * harness_add_pebs_event() - schedule a precise event on a counter
 * @attr: its attributes
 * @counter: the counter
 * @hw_flags: PERF_X86_EVENT_* flags
 *
 * Return: the event, which has no ring yet.
 */
struct perf_event *harness_add_pebs_event(const struct perf_event_attr *attr, int counter,
					  int hw_flags)
{
	struct cpu_hw_events *cpuc = this_cpu_ptr(&cpu_hw_events);
	struct perf_event *event = harness_create_event(attr);

	event->pmu = cpuc->pmu;
	event->hw.idx = counter;
	event->hw.flags = hw_flags;
	cpuc->events[counter] = event;
	cpuc->pebs_enabled |= BIT_ULL(counter);
	__set_bit(counter, cpuc->active_mask);
	if ((hw_flags & HW(PEBS_LDLAT)) && x86_pmu.intel_cap.pebs_format < 4)
		cpuc->pebs_enabled |= BIT_ULL(32 + counter);
	return event;
}

/**
 * harness_fix_up_lbr_entries() - clear the branch counter bits of random LBR entries
 * @entries: the first entry
 *
 * Return: the end of the last.
 */
void *harness_fix_up_lbr_entries(void *entries)
{
	struct lbr_entry *entry = entries;

	for (int i = 0; i < x86_pmu.lbr_nr; i++)
		entry++->info &= ~GENMASK_ULL(39, 32);
	return entry;
}

/**
 * harness_add_pebs_record() - append a record of random bytes
 * @status: its counters
 *
 * Return: the record, or NULL if the buffer is full.
 */
u64 *harness_add_pebs_record(u64 status)
{
	u64 size = this_cpu_read(cpu_hw_events.pebs_record_size);
	unsigned int format = x86_pmu.intel_cap.pebs_format;
	u64 *record = (u64 *)store.pebs_index;

	if (store.pebs_index + size > store.pebs_buffer_base + sizeof(buffer))
		return NULL;
	store.pebs_index += size;
	harness_fill_random(record, size);
	if (format > 3) {
		record[ADAPTIVE_HEADER] = size << 48 | (u64)(u16)random_u64() << 32 |
					  adaptive_groups;
		record[ADAPTIVE_STATUS] = status;
		if (adaptive_groups & PEBS_DATACFG_LBRS)
			harness_fix_up_lbr_entries((void *)record + lbr_offset);
	} else if (format) {
		record[FIXED_STATUS] = status;
	}
	return record;
}

/**
 * harness_drain_pebs() - drain the buffer
 * @iregs: the registers at the interrupt, or NULL for a context switch
 */
void harness_drain_pebs(struct pt_regs *iregs)
{
	struct perf_sample_data data __uninitialized;

	x86_pmu.drain_pebs(iregs, &data);
}
