/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Convert perf_event_attr::branch_sample_type to the hardware and software filters.
 *
 * Include arch/x86/events/perf_event.h first; it has no guard.
 */
#ifndef _X86_EVENTS_INTEL_LBR_SELECT_H
#define _X86_EVENTS_INTEL_LBR_SELECT_H

#include <linux/bits.h>
#include <linux/perf_event.h>

/* MSR_LBR_SELECT. Setting one of bits 0-8 suppresses that level or branch type. */
#define LBR_SEL_MASK		GENMASK(9, 0)
#define LBR_CALL_STACK		BIT(9)
/* Not written to the MSR. Events that differ in it cannot share the LBR. */
#define LBR_NO_INFO		BIT_ULL(63)
/* Likewise: X86_BR_IN_TX or X86_BR_NO_TX, if it is the only software filter. */
#define LBR_TX_FILTER_SHIFT	48

/* MSR_ARCH_LBR_CTL, where a set bit enables its feature. */
#define ARCH_LBR_CTL_MASK	(GENMASK(22, 16) | GENMASK(3, 1))
#define ARCH_LBR_CALL_STACK	BIT(3)

/* In a map: the hardware does not support this request. */
#define LBR_NOT_SUPP		(-1)

/* The generations of hardware filter. */
enum lbr_family {
	LBR_NEHALEM,
	LBR_SANDY_BRIDGE,
	LBR_HASWELL,
	LBR_ARCHITECTURAL,
	LBR_NR_FAMILIES
};

/**
 * struct lbr_selector - a CPU's hardware filter
 * @map: control bits by PERF_SAMPLE_BRANCH_*_SHIFT, or NULL if there is no filter
 * @arch: the bits are for MSR_ARCH_LBR_CTL, not MSR_LBR_SELECT
 * @has_info: flags and cycles cost a third MSR read for each entry
 */
struct lbr_selector {
	const int *map;
	bool arch;
	bool has_info;
};

/* With both X86_BR_IN_TX and X86_BR_NO_TX, or neither, every entry passes. NMI-safe. */
static inline bool lbr_has_tx_filter(unsigned int br_sel)
{
	return (br_sel & X86_BR_ANYTX) && (br_sel & X86_BR_ANYTX) != X86_BR_ANYTX;
}

/* Return true if, apart from the transaction filter, no entry must be classified. NMI-safe. */
static inline bool lbr_selects_all_types(unsigned int br_sel)
{
	return (br_sel & (X86_BR_ALL | X86_BR_TYPE_SAVE)) == X86_BR_ALL;
}

void lbr_fill_map(int *map, enum lbr_family family);
void lbr_restrict_map(int *map, bool has_cpl_filter, bool has_type_filter, bool call_stack);
int lbr_select(const struct lbr_selector *hw, u64 request, struct hw_perf_event_extra *reg);

int *intel_pmu_lbr_init_map(enum lbr_family family);

#endif
