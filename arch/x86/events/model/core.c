// SPDX-License-Identifier: GPL-2.0
/*
 * The PMU model's core: it dispatches the driver's register accesses, and
 * passes each retired instruction to the counters, the LBRs, the debug store
 * and the interrupt logic, in that order. The static functions may run in NMI.
 */
#include <linux/bug.h>
#include <linux/smp.h>

#include "model.h"

#define MISC_ENABLE		0x1a0
#define MISC_ENABLE_PERFMON	BIT_ULL(7)
#define CAPABILITIES		0x345
#define ARCH_LBR_DEPTH		0x14cf

static u64 get_perf_capabilities(void)
{
	return pmu_model->lbr_format | pmu_model->pebs_format << 8 |
	       BIT(6) | BIT(7) |			/* PEBS is a trap, and has registers */
	       (pmu_model->version >= 3) << 13 |		/* full-width writes */
	       (pmu_model->pebs_format >= 4) << 14 |	/* adaptive, on every counter */
	       pmu_model->retire_latency << 17;
}

/* The plugin writes these MSRs' storage directly, so an access need not pause it. */
static u64 *find_lbr_msr(int cpu, u32 msr)
{
	return pmu_model_lbr_find_msr(model_get_lbr(per_cpu_ptr(&pmu_model_cpu, cpu)), msr);
}

static u64 read_register(const u64 *reg)
{
	guard(pmu_model_pause)();
	return *reg;
}

/**
 * pmu_model_read_msr - emulate RDMSR
 * @msr: the MSR address
 * @value: receives the value
 *
 * Context: Any, NMI included.
 * Return: false if the model does not implement @msr.
 */
bool pmu_model_read_msr(u32 msr, u64 *value)
{
	int cpu = raw_smp_processor_id();
	u64 *lbr_reg = find_lbr_msr(cpu, msr);
	u64 *reg = lbr_reg ? NULL : model_get_counter_ops()->find_msr(cpu, msr);

	if (lbr_reg)
		*value = *lbr_reg;
	else if (reg)
		*value = read_register(reg);
	else if (msr == CAPABILITIES)
		*value = get_perf_capabilities();
	else if (msr == MISC_ENABLE)
		*value = native_read_msr(msr) | MISC_ENABLE_PERFMON;
	else
		return false;
	return true;
}

/**
 * pmu_model_write_msr - emulate WRMSR
 * @cpu: the CPU that owns the MSR
 * @msr: the MSR address
 * @value: the value to write
 *
 * Context: Any, NMI included.
 * Return: false if the model does not implement @msr.
 */
bool pmu_model_write_msr(int cpu, u32 msr, u64 value)
{
	const struct model_counter_ops *ops = model_get_counter_ops();
	u64 *reg = find_lbr_msr(cpu, msr);

	if (reg) {
		*reg = value;
		return true;
	}
	reg = ops->find_msr(cpu, msr);
	if (!reg)
		return false;

	guard(pmu_model_pause)();
	ops->write_msr(cpu, msr, reg, value);
	if (msr == ARCH_LBR_DEPTH)
		pmu_model_lbr_clear(model_get_lbr(per_cpu_ptr(&pmu_model_cpu, cpu)));
	return true;
}

/**
 * pmu_model_read_pmc - emulate RDPMC
 * @index: the counter index, as in ECX
 *
 * Context: Any, NMI included.
 * Return: the counter's value.
 */
u64 pmu_model_read_pmc(u32 index)
{
	const struct model_counter_ops *ops = model_get_counter_ops();
	u64 *reg = ops->find_msr(raw_smp_processor_id(), ops->pmc_to_msr(index));

	return WARN_ON_ONCE(!reg) ? 0 : read_register(reg);
}

/**
 * pmu_model_retire - count and record an instruction, and deliver a pending PMI
 * @insn: the instruction
 *
 * Context: Interrupts off, and the plugin paused or inactive. Not NMI, because it
 * waits for an NMI.
 */
void pmu_model_retire(const struct model_insn *insn)
{
	struct model_cpu *cpu = this_cpu_ptr(&pmu_model_cpu);
	u64 record_mask;

	/* Record a branch before the LBR freeze that its own overflow causes. */
	record_mask = model_get_counter_ops()->count(cpu, insn);
	model_get_lbr(cpu)->cycles += insn->cycles;
	if (insn->events & EV_TAKEN) {
		pmu_model_lbr_record(cpu, insn);
		pmu_model_bts_record(cpu, insn);
	}
	if (record_mask)
		pmu_model_pebs_record(cpu, insn, record_mask);
	if (!cpu->pmi_pending)
		return;
	pmu_model_lbr_freeze(cpu);
	if (!cpu->pmi_skid--)
		pmu_model_pmi_deliver(cpu, insn->regs);
}
