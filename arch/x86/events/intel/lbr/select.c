// SPDX-License-Identifier: GPL-2.0
/*
 * Convert perf_event_attr::branch_sample_type to the hardware and software filters.
 *
 * The hardware distinguishes fewer branch types than users can request. It records a
 * superset, and the software mask removes the other entries from each sample. No
 * function here runs in NMI.
 */
#include <linux/bitops.h>
#include <linux/build_bug.h>

#include "../../perf_event.h"
#include "select.h"

/* MSR_LBR_SELECT */
enum {
	SEL_RING0	= BIT(0),
	SEL_RING3	= BIT(1),
	SEL_COND	= BIT(2),
	SEL_CALL	= BIT(3),
	SEL_IND_CALL	= BIT(4),
	SEL_RET		= BIT(5),
	SEL_IND_JUMP	= BIT(6),
	SEL_JUMP	= BIT(7),
	SEL_FAR		= BIT(8),

	SEL_CALLS	= SEL_CALL | SEL_IND_CALL,
	SEL_JUMPS	= SEL_JUMP | SEL_IND_JUMP,
	SEL_ALL_TYPES	= GENMASK(8, 2),
};

/* MSR_ARCH_LBR_CTL */
enum {
	CTL_RING0	= BIT(1),
	CTL_RING3	= BIT(2),
	CTL_COND	= BIT(16),
	CTL_IND_JUMP	= BIT(18),
	CTL_CALL	= BIT(19),
	CTL_IND_CALL	= BIT(20),
	CTL_RET		= BIT(21),
	CTL_OTHER	= BIT(22),

	CTL_CALLS	= CTL_CALL | CTL_IND_CALL,
	CTL_LEVELS	= CTL_RING0 | CTL_RING3,
	CTL_ALL_TYPES	= GENMASK(22, 16),
};

#define REQUEST(name)	PERF_SAMPLE_BRANCH_##name##_SHIFT

/**
 * struct lbr_request - the filter bits for one bit of branch_sample_type
 * @br_sel: the X86_BR_* bits of the software mask
 * @select: what MSR_LBR_SELECT must record, from Sandy Bridge on
 * @ctl: what MSR_ARCH_LBR_CTL must record
 */
struct lbr_request {
	u32 br_sel;
	u32 select;
	u32 ctl;
};

static const struct lbr_request lbr_requests[] = {
	[REQUEST(USER)]		= { X86_BR_USER,	SEL_RING3,	CTL_RING3 },
	[REQUEST(KERNEL)]	= { X86_BR_KERNEL,	SEL_RING0,	CTL_RING0 },
	[REQUEST(HV)]		= {},
	[REQUEST(ANY)]		= { X86_BR_ANY,		SEL_ALL_TYPES,	CTL_ALL_TYPES },
	/* System calls, interrupts and the returns from them are far branches. */
	[REQUEST(ANY_CALL)]	= { X86_BR_ANY_CALL,
				    SEL_CALLS | SEL_FAR, CTL_CALLS | CTL_OTHER },
	[REQUEST(ANY_RETURN)]	= { X86_BR_RET | X86_BR_SYSRET | X86_BR_IRET,
				    SEL_RET | SEL_FAR, CTL_RET | CTL_OTHER },
	[REQUEST(IND_CALL)]	= { X86_BR_IND_CALL,	SEL_IND_CALL,	CTL_IND_CALL },
	[REQUEST(ABORT_TX)]	= { X86_BR_ABORT },
	[REQUEST(IN_TX)]	= { X86_BR_IN_TX },
	[REQUEST(NO_TX)]	= { X86_BR_NO_TX },
	[REQUEST(COND)]		= { X86_BR_JCC,		SEL_COND,	CTL_COND },
	[REQUEST(CALL_STACK)]	= { X86_BR_CALL_STACK | X86_BR_CALL | X86_BR_IND_CALL | X86_BR_RET,
				    LBR_CALL_STACK | SEL_CALLS | SEL_RET,
				    ARCH_LBR_CALL_STACK | CTL_CALLS | CTL_RET },
	[REQUEST(IND_JUMP)]	= { X86_BR_IND_JMP,	SEL_IND_JUMP,	CTL_IND_JUMP },
	[REQUEST(CALL)]		= { X86_BR_CALL | X86_BR_ZERO_CALL, SEL_CALL, CTL_CALL },
	[REQUEST(NO_FLAGS)]	= {},
	[REQUEST(NO_CYCLES)]	= {},
	[REQUEST(TYPE_SAVE)]	= { X86_BR_TYPE_SAVE },
	[REQUEST(HW_INDEX)]	= {},
	[REQUEST(PRIV_SAVE)]	= {},
	[REQUEST(COUNTERS)]	= {},
};

static_assert(ARRAY_SIZE(lbr_requests) == REQUEST(MAX), "a new request needs a row");

/* Call-stack mode fixes the branch types that are recorded. */
#define LBR_NOT_WITH_CALL_STACK	GENMASK_ULL(REQUEST(COND), REQUEST(ANY))

/**
 * lbr_fill_map - list the control bits that each request needs
 * @map: PERF_SAMPLE_BRANCH_MAX_SHIFT entries, indexed by the request's shift
 * @family: the hardware filter
 *
 * Context: Any.
 */
void lbr_fill_map(int *map, enum lbr_family family)
{
	for (int i = 0; i < REQUEST(MAX); i++)
		map[i] = family == LBR_ARCHITECTURAL ? lbr_requests[i].ctl : lbr_requests[i].select;

	if (family < LBR_HASWELL)
		map[REQUEST(CALL_STACK)] = 0;

	if (family == LBR_NEHALEM) {
		/* Erratum: the jump bits also suppress calls and returns. */
		map[REQUEST(ANY_CALL)] |= SEL_JUMPS;
		map[REQUEST(ANY_RETURN)] |= SEL_JUMPS;
		map[REQUEST(IND_CALL)] |= SEL_IND_JUMP;
		map[REQUEST(CALL)] = 0;
	}
}

/**
 * lbr_restrict_map - reject requests that an architectural LBR does not support
 * @map: filled for LBR_ARCHITECTURAL
 * @has_cpl_filter: the CPU can filter by privilege level
 * @has_type_filter: the CPU can filter by branch type
 * @call_stack: the CPU has call-stack mode, which needs both of the others
 *
 * Context: Any.
 */
void lbr_restrict_map(int *map, bool has_cpl_filter, bool has_type_filter, bool call_stack)
{
	u32 missing = !has_cpl_filter ? CTL_LEVELS : !has_type_filter ? CTL_ALL_TYPES : 0;

	if (missing || !call_stack)
		missing |= ARCH_LBR_CALL_STACK;

	for (int i = 0; i < REQUEST(MAX); i++) {
		if (map[i] & missing)
			map[i] = LBR_NOT_SUPP;
	}
}

/**
 * lbr_select - compute both filters for an event
 * @hw: the hardware filter
 * @request: PERF_SAMPLE_BRANCH_* bits
 * @reg: gets the software mask in ->reg and, if there is a hardware filter,
 *	its setting in ->config
 *
 * Context: Any.
 * Return: 0, -EOPNOTSUPP if the hardware lacks the feature, or -EINVAL if the
 * request combines call-stack mode with a branch type.
 */
int lbr_select(const struct lbr_selector *hw, u64 request, struct hw_perf_event_extra *reg)
{
	const u64 no_info = PERF_SAMPLE_BRANCH_NO_FLAGS | PERF_SAMPLE_BRANCH_NO_CYCLES;
	unsigned long bits = request;
	unsigned int shift, br_sel = 0;
	u64 config = 0;

	if (request & PERF_SAMPLE_BRANCH_CALL_STACK) {
		if (!hw->map || hw->map[REQUEST(CALL_STACK)] <= 0)
			return -EOPNOTSUPP;
		if (request & LBR_NOT_WITH_CALL_STACK)
			return -EINVAL;
	}

	for_each_set_bit(shift, &bits, REQUEST(MAX)) {
		int hw_bits = hw->map ? hw->map[shift] : 0;

		if (hw_bits == LBR_NOT_SUPP)
			return -EOPNOTSUPP;
		config |= hw_bits;
		br_sel |= lbr_requests[shift].br_sel;
	}

	reg->reg = br_sel;
	if (!hw->map)
		return 0;

	reg->idx = EXTRA_REG_LBR;
	if (hw->arch) {
		/* The entries have a hardware type, so always report it. */
		reg->reg |= X86_BR_TYPE_SAVE;
		reg->config = config;
	} else {
		reg->config = config ^ (SEL_RING0 | SEL_RING3 | SEL_ALL_TYPES);
		/* The transaction filter needs the flag in LBR_INFO. */
		if (hw->has_info && (request & no_info) == no_info && !lbr_has_tx_filter(br_sel))
			reg->config |= LBR_NO_INFO;
		if (lbr_selects_all_types(br_sel) && lbr_has_tx_filter(br_sel))
			reg->config |= (u64)(br_sel & X86_BR_ANYTX) << LBR_TX_FILTER_SHIFT;
	}
	return 0;
}

/**
 * intel_pmu_lbr_init_map - fill the map for x86_pmu.lbr_sel_map
 * @family: the boot CPU's hardware filter
 *
 * Context: PMU initialisation.
 * Return: the map, which is static.
 */
int *intel_pmu_lbr_init_map(enum lbr_family family)
{
	static int map[REQUEST(MAX)] __ro_after_init;

	lbr_fill_map(map, family);
	return map;
}

/**
 * intel_pmu_setup_lbr_filter - check and translate a new event's branch_sample_type
 * @event: the event; its hw.branch_reg gets the result
 *
 * Context: Process.
 * Return: as lbr_select(), and -EOPNOTSUPP on a CPU without LBR.
 */
int intel_pmu_setup_lbr_filter(struct perf_event *event)
{
	const struct lbr_selector hw = {
		.map = x86_pmu.lbr_sel_map,
		.arch = cpu_feature_enabled(X86_FEATURE_ARCH_LBR),
		.has_info = x86_pmu.lbr_has_info,
	};

	if (!x86_pmu.lbr_nr)
		return -EOPNOTSUPP;

	return lbr_select(&hw, event->attr.branch_sample_type, &event->hw.branch_reg);
}
