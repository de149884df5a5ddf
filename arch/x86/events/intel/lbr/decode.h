/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Convert LBR entries to struct perf_branch_entry.
 *
 * There is one decoder. It reads (from, to, info) triples, newest first, as
 * adaptive PEBS and XSAVES store them. lbr_unpack() converts the formats that
 * predate LBR_INFO to that layout.
 *
 * Include arch/x86/events/perf_event.h first; it has no guard.
 */
#ifndef _X86_EVENTS_INTEL_LBR_DECODE_H
#define _X86_EVENTS_INTEL_LBR_DECODE_H

#include <linux/bits.h>
#include <linux/log2.h>

/* The four top bits of LBR_INFO determine all flags, and whether the cycle count is valid. */
#define LBR_INFO_TOP_SHIFT	60

/**
 * enum lbr_format_flag - what the entries of one source contain, and where
 * @LBR_PREDICTION: an entry that is not mispredicted was predicted
 * @LBR_MISPREDICT: the mispredict flag is valid
 * @LBR_TSX: the in-transaction and abort flags are valid
 * @LBR_CYCLES: there is a cycle count
 * @LBR_CYCLES_VALID_BIT: the count is valid only with LBR_INFO_CYC_CNT_VALID
 * @LBR_TYPE: LBR_INFO has the branch type
 * @LBR_ZERO_TERMINATED: the first entry whose FROM is 0 ends the stack
 * @LBR_PACKED: FROM holds both addresses, 32 bits each
 * @LBR_FLAGS_IN_FROM: the flags replace the top bits of FROM
 * @LBR_CYCLES_IN_TO: the cycle count replaces the top 16 bits of TO
 * @LBR_DOUBLE_ABORT: erratum; an abort is logged again, without its flag
 * @LBR_COUNTERS: LBR_INFO has branch counters
 */
enum lbr_format_flag {
	LBR_PREDICTION		= BIT(0),
	LBR_MISPREDICT		= BIT(1),
	LBR_TSX			= BIT(2),
	LBR_CYCLES		= BIT(3),
	LBR_CYCLES_VALID_BIT	= BIT(4),
	LBR_TYPE		= BIT(5),
	LBR_ZERO_TERMINATED		= BIT(6),
	LBR_PACKED		= BIT(7),
	LBR_FLAGS_IN_FROM	= BIT(8),
	LBR_CYCLES_IN_TO	= BIT(9),
	LBR_DOUBLE_ABORT	= BIT(10),
	LBR_COUNTERS		= BIT(11),
};

/**
 * struct lbr_decoder - a source of entries, with tables for its format
 * @flags: by the top bits of LBR_INFO: the flags of a perf_branch_entry, with
 *	all bits of its cycle count set if there is one
 * @perf_type: PERF_BR_* by the lowest X86_BR_* bit of a branch
 * @format_flags: from enum lbr_format_flag
 */
struct lbr_decoder {
	u32 flags[BIT(64 - LBR_INFO_TOP_SHIFT)];
	u8 perf_type[const_ilog2(X86_BR_TYPE_SAVE)];
	u16 format_flags;
};

unsigned int lbr_get_format_flags(unsigned int format);
void lbr_decoder_init(struct lbr_decoder *decoder, unsigned int format_flags);
unsigned int lbr_unpack(const struct lbr_decoder *decoder, struct lbr_entry *raw, unsigned int nr);
unsigned int lbr_decode(const struct lbr_decoder *decoder, const struct lbr_entry *raw,
			unsigned int nr, unsigned int br_sel, struct perf_branch_entry *out,
			u8 *raw_counters);
void lbr_add_counter(u64 *counters, const u8 *raw_counters, unsigned int nr, int idx,
		     unsigned int slot);

void intel_pmu_lbr_init_decoders(void);
void intel_pmu_store_lbr(struct cpu_hw_events *cpuc, struct lbr_entry *entries);

/* The MSR accessors, in lbr.c */
u64 intel_pmu_lbr_tos(void);
unsigned int intel_pmu_lbr_read_msrs(struct lbr_entry *lbr, unsigned int tos, unsigned int words,
				     bool zero_terminated);

#endif
