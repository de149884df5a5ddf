/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Convert a record to a sample. pebs_decoder_init() evaluates every condition that
 * depends on the event or the format, so that pebs_decode() only loads and stores.
 * Neither reads an MSR or a global variable. All functions are NMI-safe.
 */
#ifndef _X86_EVENTS_INTEL_PEBS_DECODE_H
#define _X86_EVENTS_INTEL_PEBS_DECODE_H

#include <linux/math64.h>

#include <asm/timer.h>

#include "../../perf_event.h"
#include "data_src.h"
#include "record.h"

/**
 * struct pebs_decoder - the decoding parameters for one layout and one event
 * @layout: the records' layout
 * @fields: the PERF_SAMPLE_* members of struct perf_sample_data that they supply
 * @source: for PERF_SAMPLE_DATA_SRC
 * @clock: from the TSC to PERF_SAMPLE_TIME
 * @latency_mask: the load latency, after @latency_shift
 * @cycles_mask: the part of the TSX word that replaces a latency of 0
 * @instr_mask: the part of the latency word that becomes var2_w
 * @retire_mask: the part of the retire latency that becomes var3_w
 * @ip: offset of the instruction pointer to report
 * @latency_shift: where the load latency starts in its word
 * @exact: PERF_EFLAGS_EXACT if @ip is the instruction that caused the event, or 0
 * @needs_regs: the sample has a register dump
 *
 * A mask is 0 if the record lacks that value or the event does not sample it.
 */
struct pebs_decoder {
	struct pebs_layout	layout;
	u64			fields;
	struct pebs_source	source;
	struct cyc2ns_data	clock;
	u64			latency_mask;
	u32			cycles_mask;
	u16			instr_mask;
	u16			retire_mask;
	u16			ip;
	u8			latency_shift;
	u8			exact;
	bool			needs_regs;
};

void pebs_decoder_init(struct pebs_decoder *dec, const struct pebs_caps *caps,
		       const struct perf_event *event, const struct cyc2ns_data *clock);
void pebs_decode_regs(const struct pebs_layout *layout, const void *record,
		      struct x86_perf_regs *regs);
u64 pebs_decode_transaction(const struct pebs_layout *layout, const void *record);

static __always_inline u64 pebs_decode_weight(const struct pebs_decoder *dec, const void *record)
{
	u64 word = pebs_read_u64(record, dec->layout.latency);
	u64 cycles = pebs_read_u64(record, dec->layout.tsx) & dec->cycles_mask;
	u64 retire = *(const u16 *)(record + dec->layout.retire) & dec->retire_mask;
	u64 latency = (word >> dec->latency_shift) & dec->latency_mask;

	return (latency ?: cycles) | (word & dec->instr_mask) << 32 | retire << 48;
}

/**
 * pebs_decode - decode one record
 * @dec: from pebs_decoder_init()
 * @record: a record with the decoder's layout; nothing outside it is read
 * @data: receives the members that @dec->fields names; the caller sets the flags
 * @regs: the interrupt's registers, which supply the segments and whatever else the
 *	record lacks. Each record overwrites the same ones, so one copy is enough for a run.
 *
 * Context: Any, including NMI.
 */
static __always_inline void pebs_decode(const struct pebs_decoder *dec, const void *record,
					struct perf_sample_data *data, struct x86_perf_regs *regs)
{
	const struct pebs_layout *layout = &dec->layout;
	unsigned long flags = regs->regs.flags;
	u64 fields = dec->fields;

	if (layout->next_ip)
		flags = pebs_read_u64(record, layout->next_ip - sizeof(u64));
	/* PERF_EFLAGS_EXACT is a reserved bit of RFLAGS, so the record may have it set. */
	regs->regs.flags = (flags & ~PERF_EFLAGS_EXACT) | dec->exact;
	set_linear_ip(&regs->regs, pebs_read_u64(record, dec->ip));
	if (dec->needs_regs)
		pebs_decode_regs(layout, record, regs);

	if (fields & PERF_SAMPLE_TIME)
		data->time = dec->clock.cyc2ns_offset +
			     mul_u64_u32_shr(pebs_read_u64(record, layout->tsc),
					     dec->clock.cyc2ns_mul, dec->clock.cyc2ns_shift);
	if (fields & PERF_SAMPLE_ADDR)
		data->addr = pebs_read_u64(record, layout->addr);
	if (fields & PERF_SAMPLE_WEIGHT_TYPE)
		data->weight.full = pebs_decode_weight(dec, record);
	if (fields & PERF_SAMPLE_DATA_SRC)
		data->data_src.val = pebs_source_decode(&dec->source,
							pebs_read_u64(record, layout->source));
	if (fields & PERF_SAMPLE_TRANSACTION)
		data->txn = pebs_decode_transaction(layout, record);
}

#endif /* _X86_EVENTS_INTEL_PEBS_DECODE_H */
