// SPDX-License-Identifier: GPL-2.0
/*
 * The registers of the PMU model's last branch records. The model-specific MSRs
 * expose the circular buffer and its top-of-stack index, and the architectural
 * MSRs index it by age. Everything here may run in NMI.
 */
#include <linux/string.h>

#include "model.h"

#define DEBUGCTL_LBR		BIT_ULL(0)
#define DEBUGCTL_FREEZE		BIT_ULL(11)

#define TOP_OF_STACK		0x1c9

#define SELECT_NO_RINGS		GENMASK_ULL(1, 0)
#define SELECT_CALL_STACK	BIT_ULL(9)
#define CONTROL_ENABLE		BIT_ULL(0)
#define CONTROL_RINGS		GENMASK_ULL(2, 1)
#define CONTROL_CALL_STACK	BIT_ULL(3)

static bool is_arch_lbr(void)
{
	return pmu_model->lbr_format == MODEL_LBR_ARCH;
}

/**
 * pmu_model_lbr_find_msr - find the storage of an entry's MSR, or of the top of stack
 * @lbr: the stack
 * @msr: the MSR address
 *
 * Context: Any, NMI included.
 * Return: NULL if the profile has no such register.
 */
u64 *pmu_model_lbr_find_msr(struct model_lbr *lbr, u32 msr)
{
	unsigned int index = msr % MODEL_LBRS;
	struct model_lbr_entry *e;

	if (msr == TOP_OF_STACK)
		return &lbr->top;
	if (index >= pmu_model->lbr_depth)
		return NULL;
	e = is_arch_lbr() ? model_lbr_get_entry(lbr, pmu_model->lbr_depth, index) :
			    &lbr->entry[index];
	switch (msr - index) {
	case 0x40: case 0x680: case 0x1500:
		return &e->from;
	case 0x60: case 0x6c0: case 0x1600:
		return &e->to;
	case 0xdc0: case 0x1200:
		return &e->info;
	}
	return NULL;
}

/**
 * pmu_model_lbr_clear - empty the stack
 * @lbr: the stack
 *
 * Context: Any, NMI included.
 */
void pmu_model_lbr_clear(struct model_lbr *lbr)
{
	memset(lbr->entry, 0, sizeof(lbr->entry));
	memset(lbr->occurrences, 0, sizeof(lbr->occurrences));
	lbr->cycles = 0;
}

/* Return true if the LBRs are enabled and not frozen. */
static bool is_recording(const struct model_cpu *cpu)
{
	if (cpu->perfmon.status & MODEL_STATUS_LBR_FROZEN)
		return false;
	return is_arch_lbr() ? cpu->perfmon.lbr_control & CONTROL_ENABLE :
			       cpu->perfmon.debugctl & DEBUGCTL_LBR;
}

/**
 * pmu_model_lbr_is_call_stack - test whether the LBRs record a call stack
 * @cpu: this CPU
 *
 * Context: Interrupts off, NMI included.
 * Return: true if the LBRs are enabled in call-stack mode.
 */
bool pmu_model_lbr_is_call_stack(const struct model_cpu *cpu)
{
	return (cpu->perfmon.lbr_control & CONTROL_CALL_STACK ||
		cpu->perfmon.lbr_select & SELECT_CALL_STACK) && is_recording(cpu);
}

/**
 * pmu_model_lbr_get_config - decode the LBR control registers
 * @cpu: this CPU
 *
 * Context: Interrupts off, NMI included.
 * Return: the configuration, whose types are 0 if the LBRs are disabled or frozen.
 */
struct model_lbr_config pmu_model_lbr_get_config(const struct model_cpu *cpu)
{
	/* A bit of LBR_SELECT excludes a type, and a bit of LBR_CTL includes it. */
	static const struct { u8 type, select, control; } bits[] = {
		{ BR_COND, 2, 16 }, { BR_CALL, 3, 19 }, { BR_IND_CALL, 4, 20 }, { BR_RET, 5, 21 },
		{ BR_IND_JMP, 6, 18 }, { BR_JMP, 7, 17 }, { BR_FAR, 8, 22 },
	};
	u64 select = cpu->perfmon.lbr_select, control = cpu->perfmon.lbr_control;
	struct model_lbr_config config = {
		.format = pmu_model->lbr_format,
		.depth = pmu_model->lbr_depth,
		.is_call_stack = pmu_model_lbr_is_call_stack(cpu),
		.target_flip_mask = READ_ONCE(pmu_model_corrupt),
	};

	if (!is_recording(cpu))
		return config;
	config.rings = is_arch_lbr() ? FIELD_GET(CONTROL_RINGS, control) :
				       FIELD_GET(SELECT_NO_RINGS, ~select);
	for (int i = 0; i < ARRAY_SIZE(bits); i++)
		if (is_arch_lbr() ? control & BIT(bits[i].control) : ~select & BIT(bits[i].select))
			config.types |= BIT(bits[i].type);
	return config;
}

/**
 * pmu_model_lbr_freeze - stop recording at a PMI, if DEBUGCTL_FREEZE is set
 * @cpu: this CPU
 *
 * Context: Interrupts off, NMI included.
 */
void pmu_model_lbr_freeze(struct model_cpu *cpu)
{
	struct model_perfmon *p = &cpu->perfmon;

	if (!(p->debugctl & DEBUGCTL_FREEZE))
		return;
	if (pmu_model->version >= 4)
		p->status |= MODEL_STATUS_LBR_FROZEN;
	else
		p->debugctl &= ~DEBUGCTL_LBR;
}

/**
 * pmu_model_lbr_describe_branch - convert an instruction to the input of the LBRs
 * @insn: a taken branch
 *
 * Context: Any, NMI included.
 * Return: its addresses, type and flags.
 */
struct model_taken_branch pmu_model_lbr_describe_branch(const struct model_insn *insn)
{
	return (struct model_taken_branch){
		.from = insn->ip,
		.to = insn->regs->ip,
		.flags = (insn->events & EV_MISPREDICT ? MODEL_LBR_MISPREDICT : 0) |
			 (insn->in_tx ? MODEL_LBR_IN_TX : 0) |
			 (insn->tx_abort ? MODEL_LBR_ABORT : 0),
		.type = insn->branch,
	};
}

/**
 * pmu_model_lbr_record - record a taken branch, if it passes the LBR filter
 * @cpu: this CPU
 * @insn: the branch
 *
 * Context: Interrupts off, NMI included.
 */
void pmu_model_lbr_record(struct model_cpu *cpu, const struct model_insn *insn)
{
	struct model_taken_branch branch = pmu_model_lbr_describe_branch(insn);
	struct model_lbr_config config = pmu_model_lbr_get_config(cpu);

	if (!config.is_call_stack || !insn->no_stack)
		model_lbr_record(model_get_lbr(cpu), &config, &branch);
}
