// SPDX-License-Identifier: GPL-2.0
/*
 * Decode, filter and compact a stack of LBR entries, in one pass.
 *
 * Nothing here reads an MSR or x86_pmu, and all of it may run in NMI.
 */
#include <linux/bitfield.h>
#include <linux/bitops.h>

#include "../../perf_event.h"
#include "classify.h"
#include "decode.h"
#include "select.h"

/* The bit-fields of struct perf_branch_entry, as masks of its third word. */
#define ENTRY_MISPRED	BIT(0)
#define ENTRY_PREDICTED	BIT(1)
#define ENTRY_IN_TX	BIT(2)
#define ENTRY_ABORT	BIT(3)
#define ENTRY_FLAGS	GENMASK(3, 0)
#define ENTRY_CYCLES	GENMASK(19, 4)
#define ENTRY_TYPE	GENMASK(23, 20)

static_assert(sizeof(struct perf_branch_entry) == 3 * sizeof(u64));
static_assert(LBR_INFO_BR_CNTR_NUM * LBR_INFO_BR_CNTR_BITS == BITS_PER_TYPE(u8));

/* Indexed by the type in LBR_INFO. Each code from 6 on covers several branch types. */
static const u32 lbr_info_types[(LBR_INFO_BR_TYPE >> LBR_INFO_BR_TYPE_OFFSET) + 1] = {
	X86_BR_JCC, X86_BR_IND_JMP, X86_BR_JMP, X86_BR_IND_CALL, X86_BR_CALL, X86_BR_RET,
};

/**
 * lbr_get_format_flags - describe the MSRs of a model-specific LBR
 * @format: LBR_FORMAT_*, from IA32_PERF_CAPABILITIES
 *
 * Context: Any, NMI included.
 * Return: bits of enum lbr_format_flag. An unknown format has only its addresses.
 */
unsigned int lbr_get_format_flags(unsigned int format)
{
	const unsigned int prediction = LBR_PREDICTION | LBR_MISPREDICT;

	switch (format) {
	case LBR_FORMAT_32:
		return LBR_PACKED;
	case LBR_FORMAT_EIP_FLAGS:
		return prediction | LBR_FLAGS_IN_FROM;
	case LBR_FORMAT_EIP_FLAGS2:
		return prediction | LBR_FLAGS_IN_FROM | LBR_TSX;
	case LBR_FORMAT_TIME:
		return prediction | LBR_FLAGS_IN_FROM | LBR_CYCLES | LBR_CYCLES_IN_TO;
	case LBR_FORMAT_INFO:
		return prediction | LBR_CYCLES | LBR_TSX;
	case LBR_FORMAT_INFO2:
		return prediction | LBR_CYCLES;
	default:
		return 0;
	}
}

static u32 lbr_compute_entry_flags(unsigned int format_flags, u64 info)
{
	u32 flags = 0;

	if ((format_flags & LBR_MISPREDICT) && (info & LBR_INFO_MISPRED))
		flags |= ENTRY_MISPRED;
	else if (format_flags & LBR_PREDICTION)
		flags |= ENTRY_PREDICTED;

	if ((format_flags & LBR_TSX) && (info & LBR_INFO_IN_TX))
		flags |= ENTRY_IN_TX;
	if ((format_flags & LBR_TSX) && (info & LBR_INFO_ABORT))
		flags |= ENTRY_ABORT;

	if ((format_flags & LBR_CYCLES) &&
	    (!(format_flags & LBR_CYCLES_VALID_BIT) || (info & LBR_INFO_CYC_CNT_VALID)))
		flags |= ENTRY_CYCLES;
	return flags;
}

/**
 * lbr_decoder_init - precompute the flag and type tables of a format
 * @decoder: the decoder to fill
 * @format_flags: bits of enum lbr_format_flag
 *
 * Context: Any, NMI included.
 */
void lbr_decoder_init(struct lbr_decoder *decoder, unsigned int format_flags)
{
	unsigned int i;

	decoder->format_flags = format_flags;
	for (i = 0; i < ARRAY_SIZE(decoder->flags); i++)
		decoder->flags[i] = lbr_compute_entry_flags(format_flags,
							    (u64)i << LBR_INFO_TOP_SHIFT);
	for (i = 0; i < ARRAY_SIZE(decoder->perf_type); i++)
		decoder->perf_type[i] = common_branch_type(BIT(i));
}

/**
 * lbr_unpack - move flags and cycles out of the addresses, into the LBR_INFO layout
 * @decoder: the format
 * @raw: the values of the MSRs, newest entry first; changed in place
 * @nr: the number of entries
 *
 * Context: Any, NMI included.
 * Return: the number of entries, less the duplicates of aborts.
 */
unsigned int lbr_unpack(const struct lbr_decoder *decoder, struct lbr_entry *raw, unsigned int nr)
{
	unsigned int format_flags = decoder->format_flags, nr_out = 0;
	unsigned int from_sign = format_flags & LBR_TSX ? 60 : 62;

	if (!(format_flags & (LBR_PACKED | LBR_FLAGS_IN_FROM | LBR_DOUBLE_ABORT)))
		return nr;

	for (unsigned int i = 0; i < nr; i++) {
		u64 from = raw[i].from, to = raw[i].to, info = raw[i].info;

		if (format_flags & LBR_PACKED) {
			to = upper_32_bits(from);
			from = lower_32_bits(from);
		}
		if (format_flags & LBR_FLAGS_IN_FROM) {
			info = from & (LBR_INFO_MISPRED | LBR_INFO_IN_TX | LBR_INFO_ABORT);
			from = sign_extend64(from, from_sign);
		}
		if (format_flags & LBR_CYCLES_IN_TO) {
			info |= to >> 48;
			to = sign_extend64(to, 47);
		}
		/* The duplicate is the newer entry, so overwrite it. */
		if ((format_flags & LBR_DOUBLE_ABORT) && nr_out &&
		    (decoder->flags[info >> LBR_INFO_TOP_SHIFT] & ENTRY_ABORT))
			nr_out--;

		raw[nr_out++] = (struct lbr_entry){ .from = from, .to = to, .info = info };
	}
	return nr_out;
}

static __always_inline u32 lbr_get_entry_flags(const struct lbr_decoder *decoder, u64 info)
{
	return ((u32)info << __bf_shf(ENTRY_CYCLES) | ENTRY_FLAGS) &
	       decoder->flags[info >> LBR_INFO_TOP_SHIFT];
}

static __always_inline void lbr_store_entry(struct perf_branch_entry *out, u64 from, u64 to,
					    u64 flags)
{
	u64 *words = (u64 *)out;

	words[0] = from;
	words[1] = to;
	words[2] = flags;
}

static unsigned int lbr_decode_unfiltered(const struct lbr_decoder *decoder,
					  const struct lbr_entry *raw,
					  unsigned int nr, struct perf_branch_entry *out,
					  u8 *raw_counters)
{
	/* ORed into FROM, so that one test for each entry finds the end of the stack. */
	u64 no_terminator = !(decoder->format_flags & LBR_ZERO_TERMINATED);
	unsigned long n;

	for (n = 0; n < nr && (raw[n].from | no_terminator); n++)
		lbr_store_entry(&out[n], raw[n].from, raw[n].to,
				lbr_get_entry_flags(decoder, raw[n].info));

	/* A separate loop: byte stores may alias @out, and would prevent merging its stores. */
	if (decoder->format_flags & LBR_COUNTERS) {
		for (unsigned long i = 0; i < n; i++)
			raw_counters[i] = raw[i].info >> LBR_INFO_BR_CNTR_OFFSET;
	}
	return n;
}

/* noinline keeps the cache's stack frame out of the unfiltered path. */
static noinline unsigned int
lbr_decode_filtered(const struct lbr_decoder *decoder, const struct lbr_entry *raw, unsigned int nr,
		    unsigned int br_sel, struct perf_branch_entry *out, u8 *raw_counters)
{
	struct lbr_type_cache cache __uninitialized;
	struct lbr_classifier classifier = { .cache = &cache, .can_read_user = nmi_uaccess_okay() };
	unsigned int format_flags = decoder->format_flags, nr_out = 0;

	pagefault_disable();
	for (const struct lbr_entry *end = raw + nr; raw < end; raw++) {
		u64 from = raw->from, to = raw->to, info = raw->info;
		u32 flags = lbr_get_entry_flags(decoder, info), type = X86_BR_NONE;

		if (unlikely(!from) && (format_flags & LBR_ZERO_TERMINATED))
			break;

		/*
		 * A branch has the privilege level of its target, but a return to
		 * user space must not leak its kernel address.
		 */
		if (!(br_sel & (kernel_ip(to) ? X86_BR_KERNEL : X86_BR_USER)) ||
		    (kernel_ip(from) && !(br_sel & X86_BR_KERNEL)))
			continue;

		if (format_flags & LBR_TYPE)
			type = lbr_info_types[FIELD_GET(LBR_INFO_BR_TYPE, info)];
		if (type == X86_BR_NONE)
			type = lbr_classify(&classifier, from, to, flags & ENTRY_ABORT);
		if (!(type & br_sel))
			continue;

		if (unlikely(br_sel & X86_BR_ANYTX) &&
		    !(br_sel & (flags & ENTRY_IN_TX ? X86_BR_IN_TX : X86_BR_NO_TX)))
			continue;

		if (br_sel & X86_BR_TYPE_SAVE)
			flags |= decoder->perf_type[__ffs(type)] << __bf_shf(ENTRY_TYPE);
		lbr_store_entry(out++, from, to, flags);
		raw_counters[nr_out++] = info >> LBR_INFO_BR_CNTR_OFFSET;
	}
	pagefault_enable();
	return nr_out;
}

/**
 * lbr_decode - decode and filter a stack
 * @decoder: the source of the stack
 * @raw: its entries, newest first, laid out as with LBR_INFO
 * @nr: the number of entries
 * @br_sel: the software mask of X86_BR_* bits
 * @out: gets the entries that pass; later elements are not written
 * @raw_counters: with LBR_COUNTERS, gets the counters of each entry in @out
 *
 * User addresses are looked up in the current task, which must be the one
 * whose branches these are.
 *
 * Context: Any, NMI included.
 * Return: the number of entries in @out.
 */
unsigned int lbr_decode(const struct lbr_decoder *decoder, const struct lbr_entry *raw,
			unsigned int nr, unsigned int br_sel, struct perf_branch_entry *out,
			u8 *raw_counters)
{
	if (lbr_selects_all_types(br_sel) && !lbr_has_tx_filter(br_sel))
		return lbr_decode_unfiltered(decoder, raw, nr, out, raw_counters);
	return lbr_decode_filtered(decoder, raw, nr, br_sel, out, raw_counters);
}

/**
 * lbr_add_counter - copy one event's branch counts to its bits in the sample
 * @counters: the sample's word for each entry
 * @raw_counters: from lbr_decode()
 * @nr: the number of entries
 * @idx: the event's hardware counter; one without branch counters adds 0
 * @slot: the event's index among the group's events with branch counters
 *
 * Context: Any, NMI included.
 */
void lbr_add_counter(u64 *counters, const u8 *raw_counters, unsigned int nr, int idx,
		     unsigned int slot)
{
	if (idx < 0 || idx >= LBR_INFO_BR_CNTR_NUM)
		return;

	for (unsigned int i = 0; i < nr; i++) {
		u64 count = (raw_counters[i] >> (idx * LBR_INFO_BR_CNTR_BITS)) &
			    LBR_INFO_BR_CNTR_MASK;

		counters[i] |= count << (slot * LBR_INFO_BR_CNTR_BITS);
	}
}
