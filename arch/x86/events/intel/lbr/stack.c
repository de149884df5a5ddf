// SPDX-License-Identifier: GPL-2.0
/*
 * Fill a CPU's branch stack from the MSRs, an XSAVE area or a PEBS record, and
 * add it to samples. The static functions may run in NMI.
 */
#include <linux/percpu.h>
#include <linux/string.h>

#include "../../perf_event.h"
#include "decode.h"
#include "select.h"

/* Adaptive PEBS records, and the architectural LBR however it is read */
static struct lbr_decoder lbr_record_decoder __ro_after_init;
/* The MSRs of a model-specific LBR, with and without LBR_INFO */
static struct lbr_decoder lbr_msr_decoder __ro_after_init;
static struct lbr_decoder lbr_no_info_decoder __ro_after_init;

/**
 * struct lbr_scratch - per-CPU buffers, serialized like cpu_hw_events::lbr_entries
 * @raw_counters: each entry's branch counters. They stay here, unchanged, for all
 *	events that overflow in one interrupt.
 * @raw: the values of the MSRs
 */
struct lbr_scratch {
	u8 raw_counters[MAX_LBR_ENTRIES];
	struct lbr_entry raw[MAX_LBR_ENTRIES];
};

static DEFINE_PER_CPU(struct lbr_scratch, lbr_scratch);

/**
 * intel_pmu_lbr_init_decoders - initialize the decoders for this CPU model
 *
 * Context: PMU initialisation, once x86_pmu is complete.
 */
void intel_pmu_lbr_init_decoders(void)
{
	unsigned int msrs = lbr_get_format_flags(x86_pmu.intel_cap.lbr_format);
	unsigned int records = LBR_PREDICTION | LBR_TSX | LBR_ZERO_TERMINATED;

	if (x86_pmu.lbr_has_info || x86_pmu.lbr_mispred)
		records |= LBR_MISPREDICT;
	if (x86_pmu.lbr_br_type)
		records |= LBR_TYPE;
	if (x86_pmu.lbr_counters)
		records |= LBR_COUNTERS;
	if (!boot_cpu_has(X86_FEATURE_ARCH_LBR))
		records |= LBR_CYCLES;
	else if (x86_pmu.lbr_has_info || x86_pmu.lbr_timed_lbr)
		records |= LBR_CYCLES | LBR_CYCLES_VALID_BIT;
	if (x86_pmu.lbr_double_abort)
		msrs |= LBR_DOUBLE_ABORT;

	lbr_decoder_init(&lbr_record_decoder, records);
	lbr_decoder_init(&lbr_msr_decoder, msrs);
	lbr_decoder_init(&lbr_no_info_decoder, 0);
}

static void lbr_fill_stack(struct cpu_hw_events *cpuc, const struct lbr_decoder *decoder,
			   const struct lbr_entry *raw, unsigned int nr)
{
	unsigned int br_sel = cpuc->br_sel;

	/*
	 * cpuc->br_sel is that of the last event added, even if it could not be
	 * scheduled. cpuc->lbr_sel->config is that of the events that were.
	 */
	if (lbr_selects_all_types(br_sel) && cpuc->lbr_sel)
		br_sel = X86_BR_ALL | (cpuc->lbr_sel->config >> LBR_TX_FILTER_SHIFT & X86_BR_ANYTX);

	cpuc->lbr_stack.nr = lbr_decode(decoder, raw, nr, br_sel, cpuc->lbr_entries,
					this_cpu_ptr(&lbr_scratch)->raw_counters);
}

/* A BPF snapshot copies the whole depth, and must not find an older stack there. */
static void lbr_clear_unused_entries(struct cpu_hw_events *cpuc)
{
	unsigned int nr = cpuc->lbr_stack.nr, nr_unused = x86_pmu.lbr_nr - nr;

	/* Most stacks are full, and "rep stosb" is slow even for a size of 0. */
	if (nr_unused)
		memset(cpuc->lbr_entries + nr, 0, nr_unused * sizeof(*cpuc->lbr_entries));
}

/* The model-specific LBR is a ring, whose newest entry is at the top of stack. */
static void lbr_read_ring(struct cpu_hw_events *cpuc, const struct lbr_decoder *decoder,
			  unsigned int words, bool call_stack)
{
	struct lbr_entry *raw = this_cpu_ptr(&lbr_scratch)->raw;
	u64 tos = intel_pmu_lbr_tos();
	unsigned int nr = intel_pmu_lbr_read_msrs(raw, tos, words, call_stack);

	cpuc->lbr_stack.hw_idx = tos;
	lbr_fill_stack(cpuc, decoder, raw, lbr_unpack(decoder, raw, nr));
	lbr_clear_unused_entries(cpuc);
}

/**
 * intel_pmu_lbr_read_32 - read an LBR that has one MSR for each entry
 * @cpuc: this CPU's state, which gets the filtered stack
 *
 * Context: NMI, or interrupts and the PMU disabled.
 */
void intel_pmu_lbr_read_32(struct cpu_hw_events *cpuc)
{
	lbr_read_ring(cpuc, &lbr_msr_decoder, 1, false);
}

/**
 * intel_pmu_lbr_read_64 - read any other model-specific LBR
 * @cpuc: this CPU's state, which gets the filtered stack
 *
 * Context: NMI, or interrupts and the PMU disabled.
 */
void intel_pmu_lbr_read_64(struct cpu_hw_events *cpuc)
{
	u64 config = cpuc->lbr_sel ? cpuc->lbr_sel->config : LBR_NO_INFO;
	bool call_stack = config & LBR_CALL_STACK;

	if (!x86_pmu.lbr_has_info)
		lbr_read_ring(cpuc, &lbr_msr_decoder, 2, call_stack);
	else if (config & LBR_NO_INFO)
		lbr_read_ring(cpuc, &lbr_no_info_decoder, 2, call_stack);
	else
		lbr_read_ring(cpuc, &lbr_msr_decoder, 3, call_stack);
}

/**
 * intel_pmu_store_lbr - read the architectural LBR
 * @cpuc: this CPU's state, which gets the filtered stack
 * @entries: what XSAVES stored, or NULL to read the MSRs
 *
 * Context: NMI, or interrupts and the PMU disabled.
 */
void intel_pmu_store_lbr(struct cpu_hw_events *cpuc, struct lbr_entry *entries)
{
	unsigned int nr = x86_pmu.lbr_nr;

	if (!entries) {
		entries = this_cpu_ptr(&lbr_scratch)->raw;
		nr = intel_pmu_lbr_read_msrs(entries, 0, 3, true);
	}
	/* The newest entry is always the first; a PEBS record may have left -1. */
	cpuc->lbr_stack.hw_idx = 0;
	lbr_fill_stack(cpuc, &lbr_record_decoder, entries, nr);
	lbr_clear_unused_entries(cpuc);
}

/**
 * intel_pmu_store_pebs_lbrs - make a PEBS record's entries this CPU's branch stack
 * @lbr: the record's LBR group, of x86_pmu.lbr_nr entries
 *
 * Context: NMI, or interrupts and the PMU disabled.
 */
void intel_pmu_store_pebs_lbrs(struct lbr_entry *lbr)
{
	struct cpu_hw_events *cpuc = this_cpu_ptr(&cpu_hw_events);
	/* The top of stack has changed since a large PEBS record was written. */
	bool has_tos = !cpu_feature_enabled(X86_FEATURE_ARCH_LBR) &&
		       cpuc->n_pebs != cpuc->n_large_pebs;

	cpuc->lbr_stack.hw_idx = has_tos ? intel_pmu_lbr_tos() : -1ULL;
	lbr_fill_stack(cpuc, &lbr_record_decoder, lbr, x86_pmu.lbr_nr);
}

/* Reorder the branch counters from counter number to group order. Rare, so noinline. */
static noinline u64 *lbr_get_group_counters(struct cpu_hw_events *cpuc, struct perf_event *leader)
{
	const u8 *raw_counters = this_cpu_ptr(&lbr_scratch)->raw_counters;
	unsigned int nr = cpuc->lbr_stack.nr, slot = 0;
	u64 *counters = cpuc->lbr_counters;
	struct perf_event *sibling;

	memset(counters, 0, nr * sizeof(*counters));
	if (branch_sample_counters(leader))
		lbr_add_counter(counters, raw_counters, nr, leader->hw.idx, slot++);
	for_each_sibling_event(sibling, leader) {
		if (branch_sample_counters(sibling))
			lbr_add_counter(counters, raw_counters, nr, sibling->hw.idx, slot++);
	}
	return counters;
}

/**
 * intel_pmu_lbr_save_brstack - add this CPU's branch stack to a sample
 * @data: the sample, which must be written before the stack is next filled
 * @cpuc: this CPU's state
 * @event: the event that is sampled
 *
 * Context: NMI, or interrupts and the PMU disabled.
 */
void intel_pmu_lbr_save_brstack(struct perf_sample_data *data, struct cpu_hw_events *cpuc,
				struct perf_event *event)
{
	u64 *counters = NULL;

	if (is_branch_counters_group(event))
		counters = lbr_get_group_counters(cpuc, event->group_leader);
	perf_sample_save_brstack(data, event, &cpuc->lbr_stack, counters);
}
