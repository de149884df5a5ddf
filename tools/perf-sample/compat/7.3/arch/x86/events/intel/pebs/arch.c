// SPDX-License-Identifier: GPL-2.0
/*
 * Architectural PEBS. Each counter has its own set of groups, so records differ in
 * size, and one record may consist of several fragments. All functions are NMI-safe.
 */
#include <asm/msr.h>

#include "arch.h"
#include "drain.h"

/* Bits 15:0 of a header are its size. If all other bits are 0, the fragment is padding. */
#define ARCH_PEBS_CONTENTS	GENMASK_ULL(63, 16)
/* The word after the time stamp starts with the retire latency. */
#define ARCH_PEBS_RETIRE	(offsetofend(struct arch_pebs_basic, tsc))

/* Add the groups of the fragment at @offset. Return false if they exceed its size. */
static bool pebs_arch_parse_fragment(struct pebs_layout *layout, const void *record,
				     unsigned int offset)
{
	const struct arch_pebs_header *header = record + offset;
	unsigned int end = offset + header->size;

	offset += sizeof(*header);
	if (header->basic) {
		const struct arch_pebs_basic *basic = record + offset;

		if (offset + sizeof(*basic) > end)
			return false;
		layout->exact_ip = offset + offsetof(struct arch_pebs_basic, ip);
		layout->tsc = offset + offsetof(struct arch_pebs_basic, tsc);
		layout->retire = basic->valid ? offset + ARCH_PEBS_RETIRE : 0;
		offset += sizeof(*basic);
	}
	if (header->aux) {
		layout->addr = offset + offsetof(struct arch_pebs_aux, address);
		layout->source = offset + offsetof(struct arch_pebs_aux, aux);
		layout->latency = offset + offsetofend(struct arch_pebs_aux, aux);
		layout->tsx = offset + offsetof(struct arch_pebs_aux, tsx_tuning);
		offset += sizeof(struct arch_pebs_aux);
	}
	if (header->gpr) {
		layout->next_ip = offset + offsetof(struct arch_pebs_gprs, ip);
		offset += sizeof(struct arch_pebs_gprs);
	}
	if (header->xmm) {
		layout->xmm = offset + sizeof(struct arch_pebs_xer_header);
		offset = layout->xmm + sizeof(struct pebs_xmm);
	}
	if (header->lbr) {
		const struct arch_pebs_lbr_header *lbr = record + offset;

		offset += sizeof(*lbr);
		if (offset > end)
			return false;
		layout->lbr = offset;
		layout->nr_lbr = header->lbr == ARCH_PEBS_LBR_NUM_VAR ?
				 lbr->depth : header->lbr * ARCH_PEBS_BASE_LBR_ENTRIES;
		offset += layout->nr_lbr * sizeof(struct lbr_entry);
	}
	if (header->cntr) {
		layout->extra = offset;
		offset += sizeof(struct arch_pebs_cntr_header);
	}
	return offset <= end;
}

/**
 * pebs_arch_parse_layout - compute the group offsets of a record, across its fragments
 * @layout: receives the result. Without @layout->exact_ip, the record is padding or
 *	a fragment whose first fragment is missing.
 * @record: the record
 * @top: the end of the filled part of the buffer
 *
 * Context: Any, including NMI.
 * Return: the next record, or NULL if there is no whole record at @record.
 */
const void *pebs_arch_parse_layout(struct pebs_layout *layout, const void *record, const void *top)
{
	unsigned int max_size = min_t(size_t, top - record, U16_MAX), offset = 0;
	const struct arch_pebs_header *header;

	*layout = (struct pebs_layout) { .split_latency = true };
	do {
		header = record + offset;
		if (max_size - offset < sizeof(*header) || header->size < sizeof(*header) ||
		    max_size - offset < header->size ||
		    !pebs_arch_parse_fragment(layout, record, offset))
			return NULL;
		offset += header->size;
	} while (layout->exact_ip && (header->cont || !(header->format & ARCH_PEBS_CONTENTS)));
	layout->size = offset;

	return record + offset;
}

static u64 pebs_arch_get_counter_mask(const struct pebs_layout *layout, const void *record)
{
	const struct arch_pebs_basic *basic = record + layout->exact_ip;

	return layout->exact_ip ? basic->applicable_counters : 0;
}

static bool pebs_arch_has_counter_record(const void *record, const void *top, unsigned int counter)
{
	struct pebs_layout layout;
	const void *next;

	for (; (next = pebs_arch_parse_layout(&layout, record, top)); record = next) {
		if (pebs_arch_get_counter_mask(&layout, record) & BIT_ULL(counter))
			return true;
	}
	return false;
}

/**
 * pebs_arch_has_records - test this CPU's buffer for records, without an MSR write
 *
 * Context: Interrupts disabled; may be NMI.
 * Return: true if the write index is not 0.
 */
bool pebs_arch_has_records(void)
{
	union arch_pebs_index index;

	rdmsrq(MSR_IA32_PEBS_INDEX, index.whole);
	return index.wr;
}

/* Set between reading and resetting MSR_IA32_PEBS_INDEX, which a pending PMI can interrupt. */
static DEFINE_PER_CPU(bool, pebs_arch_resetting_index);

/* Reset the write index, set the threshold, and return the number of bytes that were filled. */
static size_t pebs_arch_reset_index(const struct cpu_hw_events *cpuc, bool is_flush)
{
	bool is_large = cpuc->n_large_pebs == cpuc->n_pebs;
	union arch_pebs_index index;
	size_t filled_size;

	/* The interrupted drain takes the records. */
	if (this_cpu_read(pebs_arch_resetting_index))
		return 0;

	this_cpu_write(pebs_arch_resetting_index, true);
	rdmsrq(MSR_IA32_PEBS_INDEX, index.whole);
	filled_size = (size_t)index.wr << ARCH_PEBS_INDEX_WR_SHIFT;
	if (filled_size) {
		if (is_flush)
			index.thresh = max((int)index.thresh - (int)index.wr,
					   ARCH_PEBS_THRESH_SINGLE);
		else
			index.thresh = is_large ? ARCH_PEBS_THRESH_MULTI : ARCH_PEBS_THRESH_SINGLE;
		index.en = true;
		index.full = false;
		index.wr = 0;
		wrmsrq(MSR_IA32_PEBS_INDEX, index.whole);
	}
	this_cpu_write(pebs_arch_resetting_index, false);
	return filled_size;
}

/**
 * intel_pmu_drain_arch_pebs - as intel_pmu_drain_pebs(), for architectural PEBS
 * @iregs: the registers at the PMI, or NULL outside a PMI
 * @data: scratch space
 *
 * Context: PMU and interrupts disabled; may be NMI.
 */
void intel_pmu_drain_arch_pebs(struct pt_regs *iregs, struct perf_sample_data *data)
{
	struct cpu_hw_events *cpuc = this_cpu_ptr(&cpu_hw_events);
	u64 counters = cpuc->pebs_enabled & hybrid(cpuc->pmu, arch_pebs_cap).counters;
	const void *record = cpuc->pebs_vaddr, *next;
	const void *top = record + pebs_arch_reset_index(cpuc, pebs_is_flush(iregs));
	struct pebs_drain drain __uninitialized;
	struct pebs_layout layout;

	if (record == top) {
		intel_pmu_pebs_event_update_no_drain(cpuc, counters);
		return;
	}

	pebs_drain_begin(&drain, cpuc, iregs, data);
	for (; (next = pebs_arch_parse_layout(&layout, record, top)); record = next) {
		u64 counter_mask = pebs_arch_get_counter_mask(&layout, record) & counters;

		if (!drain.event || memcmp(&layout, &drain.decoder.layout, sizeof(layout))) {
			pebs_run_end(&drain);
			drain.decoder.layout = layout;
		}
		for (; counter_mask; counter_mask &= counter_mask - 1) {
			unsigned int counter = __ffs64(counter_mask);

			pebs_drain_record(&drain, counter, record,
					  !pebs_arch_has_counter_record(next, top, counter));
		}
	}
	WARN_ONCE(record != top, "perf: malformed PEBS record\n");
	pebs_drain_end(&drain);
}
