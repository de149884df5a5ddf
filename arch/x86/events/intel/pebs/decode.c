// SPDX-License-Identifier: GPL-2.0
/* Decode the sample fields of a PEBS record of any format. All functions are NMI-safe. */
#include <linux/bitfield.h>

#include "decode.h"

#define TSX_CYCLES		GENMASK_ULL(31, 0)
/* In the order of PERF_TXN_ELISION to PERF_TXN_CAPACITY_READ. */
#define TSX_FLAGS		GENMASK_ULL(39, 32)

/* The status that an RTM abort leaves in EAX. */
#define RTM_EXPLICIT		BIT_ULL(0)
#define RTM_XABORT_CODE		GENMASK_ULL(31, 24)

#define SPLIT_LOAD_LATENCY_SHIFT 32

#define GPR(name)		(offsetof(struct pt_regs, name) / sizeof(long))

/* Indexed by layout->fixed. Adaptive records use the register order of the ModRM byte. */
static const u8 lower_gprs[2][8] = {
	{ GPR(ax), GPR(cx), GPR(dx), GPR(bx), GPR(sp), GPR(bp), GPR(si), GPR(di) },
	{ GPR(ax), GPR(bx), GPR(cx), GPR(dx), GPR(si), GPR(di), GPR(bp), GPR(sp) },
};

#ifdef CONFIG_X86_64
static const u8 upper_gprs[8] = {
	GPR(r8), GPR(r9), GPR(r10), GPR(r11), GPR(r12), GPR(r13), GPR(r14), GPR(r15)
};
#endif

/**
 * pebs_decode_regs - copy a record's general registers, and point to its XMM registers
 * @layout: the record's layout
 * @record: the record, which must outlive @regs: the XMM registers are not copied
 * @regs: receives the registers
 *
 * Context: Any, including NMI.
 */
void pebs_decode_regs(const struct pebs_layout *layout, const void *record,
		      struct x86_perf_regs *regs)
{
	const u64 *gprs = record + layout->next_ip + sizeof(u64);
	unsigned long *dst = (unsigned long *)&regs->regs;

	if (layout->next_ip) {
		for (int i = 0; i < 8; i++) {
			dst[lower_gprs[layout->fixed][i]] = gprs[i];
#ifdef CONFIG_X86_64
			dst[upper_gprs[i]] = gprs[8 + i];
#endif
		}
	}
	if (layout->xmm)
		regs->xmm_regs = (u64 *)(record + layout->xmm);
}

/**
 * pebs_decode_transaction - decode the abort flags and code of the last transaction
 * @layout: the record's layout, which has a TSX word
 * @record: the record
 *
 * Context: Any, including NMI.
 * Return: the value of PERF_SAMPLE_TRANSACTION.
 */
u64 pebs_decode_transaction(const struct pebs_layout *layout, const void *record)
{
	u64 txn = FIELD_GET(TSX_FLAGS, pebs_read_u64(record, layout->tsx));
	u64 ax = layout->next_ip ? pebs_read_u64(record, layout->next_ip + sizeof(u64)) : 0;

	if ((txn & PERF_TXN_TRANSACTION) && (ax & RTM_EXPLICIT))
		txn |= FIELD_GET(RTM_XABORT_CODE, ax) << PERF_TXN_ABORT_SHIFT;

	return txn;
}

/* The weight is the load latency or, if that is 0, the transaction's cycles. */
static void pebs_init_weight_masks(struct pebs_decoder *dec, const struct perf_event *event)
{
	const struct pebs_layout *layout = &dec->layout;
	bool has_weight_struct = event->attr.sample_type & PERF_SAMPLE_WEIGHT_STRUCT;

	dec->latency_shift = 0;
	dec->latency_mask = U64_MAX;
	dec->cycles_mask = layout->tsx ? TSX_CYCLES : 0;
	dec->instr_mask = has_weight_struct && layout->split_latency ? U16_MAX : 0;
	dec->retire_mask = has_weight_struct && layout->retire ? U16_MAX : 0;

	if (layout->fixed) {
		/* In formats 0-3, only the load-latency event has a valid latency word. */
		if (event->hw.flags & PERF_X86_EVENT_PEBS_LDLAT)
			dec->cycles_mask = 0;
		else
			dec->latency_mask = 0;
	} else if (layout->split_latency) {
		dec->latency_shift = SPLIT_LOAD_LATENCY_SHIFT;
		dec->latency_mask = U16_MAX;
	} else if (has_weight_struct) {
		dec->latency_mask = U32_MAX;
	}
}

/**
 * pebs_decoder_init - prepare to decode an event's records
 * @dec: the decoder, with its layout filled in
 * @caps: the core that wrote the records
 * @event: only its sample_type, precise_ip and hw.flags are read
 * @clock: from the TSC to the event's clock; NULL if there is no such conversion
 *
 * Context: Any, including NMI.
 */
void pebs_decoder_init(struct pebs_decoder *dec, const struct pebs_caps *caps,
		       const struct perf_event *event, const struct cyc2ns_data *clock)
{
	const struct pebs_layout *layout = &dec->layout;
	u64 sample_type = event->attr.sample_type, fields = 0;
	bool exact = layout->exact_ip && (event->attr.precise_ip > 1 || !layout->next_ip);

	dec->ip = exact ? layout->exact_ip : layout->next_ip;
	dec->exact = exact ? PERF_EFLAGS_EXACT : 0;
	dec->needs_regs = sample_type & (PERF_SAMPLE_REGS_INTR | PERF_SAMPLE_REGS_USER);

	if (layout->addr) {
		if (sample_type & (PERF_SAMPLE_ADDR | PERF_SAMPLE_PHYS_ADDR |
				   PERF_SAMPLE_DATA_PAGE_SIZE))
			fields |= PERF_SAMPLE_ADDR;
		if (sample_type & PERF_SAMPLE_DATA_SRC) {
			fields |= PERF_SAMPLE_DATA_SRC;
			dec->source = pebs_source_select(caps->core, event->hw.flags);
		}
		if (sample_type & PERF_SAMPLE_WEIGHT_TYPE) {
			fields |= PERF_SAMPLE_WEIGHT_TYPE;
			pebs_init_weight_masks(dec, event);
		}
	}
	if (layout->tsx)
		fields |= sample_type & PERF_SAMPLE_TRANSACTION;
	if (layout->tsc && clock) {
		fields |= PERF_SAMPLE_TIME;
		dec->clock = *clock;
	}
	dec->fields = fields;
}
