// SPDX-License-Identifier: GPL-2.0
/*
 * The PMU model's two NMI handlers, which run before and after the driver's.
 *
 * The plugin is paused between them, so a PMI's handler is not counted. A PMI for
 * a scripted or stepped instruction interrupts the model's own code, so they also
 * replace the interrupted registers with those of that instruction.
 */
#include <linux/init.h>
#include <asm/nmi.h>

#include "model.h"

struct nmi_state {
	struct pt_regs saved_regs;
	bool regs_installed;
	bool is_from_plugin;
};

static DEFINE_PER_CPU(struct nmi_state, nmi_states);

/* Runs in NMI. */
static int begin_nmi(unsigned int type, struct pt_regs *regs)
{
	struct model_cpu *cpu = this_cpu_ptr(&pmu_model_cpu);
	struct nmi_state *state = this_cpu_ptr(&nmi_states);
	const struct pt_regs *pmi_regs = READ_ONCE(cpu->pmi_regs);

	pmu_model_pause();
	/* Without a pending PMI, the plugin's NMI was only for a PEBS record. */
	state->is_from_plugin = cpu->plugin && xchg(&cpu->plugin->nmi_sent, 0);
	if (state->is_from_plugin)
		pmu_model_pmi_accept(cpu);

	if (pmi_regs) {
		state->saved_regs = *regs;
		*regs = *pmi_regs;
		state->regs_installed = true;
	}
	return NMI_DONE;
}

/* Runs in NMI. Claims the model's NMIs, because the driver may find no overflow. */
static int end_nmi(unsigned int type, struct pt_regs *regs)
{
	struct model_cpu *cpu = this_cpu_ptr(&pmu_model_cpu);
	struct nmi_state *state = this_cpu_ptr(&nmi_states);
	/*
	 * An unrelated NMI can consume pmi_regs just before the model's own NMI
	 * is sent. That one still has to be claimed, by pmi_delivering.
	 */
	bool is_model_nmi = atomic_xchg(&cpu->remote_pmi, 0) || state->is_from_plugin ||
			    READ_ONCE(cpu->pmi_delivering);

	if (state->regs_installed) {
		*regs = state->saved_regs;
		state->regs_installed = false;
		WRITE_ONCE(cpu->pmi_regs, NULL);
	}
	pmu_model_resume();
	return is_model_nmi ? NMI_HANDLED : NMI_DONE;
}

/*
 * Not NMI. By the link order, this follows the driver's initcall and precedes those
 * of other NMI handlers, whose branches the LBRs therefore record, as on hardware.
 */
static int __init register_handlers(void)
{
	if (!pmu_model)
		return 0;
	return register_nmi_handler(NMI_LOCAL, end_nmi, 0, "pmu_model_last") ?:
	       register_nmi_handler(NMI_LOCAL, begin_nmi, NMI_FLAG_FIRST, "pmu_model_first");
}
early_initcall(register_handlers);
