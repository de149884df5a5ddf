// SPDX-License-Identifier: GPL-2.0
/* The PMU model's interrupt (PMI), which is a real NMI. nmi.c has the handlers. */
#include <asm/apic.h>

#include "model.h"

/**
 * pmu_model_pmi_raise - mark a PMI as pending
 * @cpu: this CPU
 * @insn: the instruction that caused it; @insn->skid is the delay in instructions
 *
 * Context: Interrupts off, NMI included.
 */
void pmu_model_pmi_raise(struct model_cpu *cpu, const struct model_insn *insn)
{
	if (!cpu->pmi_pending)
		cpu->pmi_skid = insn->skid;
	cpu->pmi_pending = true;
}

/**
 * pmu_model_pmi_accept - pass the pending PMI, if any, through the local APIC
 * @cpu: this CPU
 *
 * Context: Interrupts off, NMI included.
 * Return: true if there was one, and the APIC delivers it.
 */
bool pmu_model_pmi_accept(struct model_cpu *cpu)
{
	u32 lvt;

	if (!cpu->pmi_pending)
		return false;
	cpu->pmi_pending = false;

	/* As on hardware, delivery masks LVTPC, and no PMI follows until it is unmasked. */
	lvt = apic_read(APIC_LVTPC);
	if (lvt & APIC_LVT_MASKED)
		return false;
	apic_write(APIC_LVTPC, lvt | APIC_LVT_MASKED);
	cpu->stats[STAT_INTERRUPTS]++;
	return true;
}

/**
 * pmu_model_pmi_deliver - deliver the pending PMI, if any
 * @cpu: this CPU
 * @regs: the registers to pass to the driver's handler
 *
 * Context: Interrupts off. Not NMI, because it waits for an NMI.
 */
void pmu_model_pmi_deliver(struct model_cpu *cpu, const struct pt_regs *regs)
{
	if (!pmu_model_pmi_accept(cpu))
		return;
	WRITE_ONCE(cpu->pmi_delivering, true);
	WRITE_ONCE(cpu->pmi_regs, regs);
	__apic_send_IPI(smp_processor_id(), NMI_VECTOR);
	while (READ_ONCE(cpu->pmi_regs))
		cpu_relax();
	WRITE_ONCE(cpu->pmi_delivering, false);
}

/**
 * pmu_model_pmi_send - send a PMI to another CPU, without waiting for it
 * @cpu: an online CPU that shares counters with this one
 *
 * @cpu may disable the counter before the NMI arrives, and its driver then finds
 * no overflow. remote_pmi makes end_nmi() claim the NMI in that case.
 *
 * Context: Interrupts off, NMI included.
 */
void pmu_model_pmi_send(unsigned int cpu)
{
	/* Fully ordered; pairs with the atomic_xchg() in end_nmi(). */
	if (!atomic_xchg(&per_cpu(pmu_model_cpu, cpu).remote_pmi, 1))
		__apic_send_IPI(cpu, NMI_VECTOR);
}
