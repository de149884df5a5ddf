/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The model's entry points for the driver's register accessors. redirect.h,
 * which is specific to each kernel version, maps the accessors to them.
 */
#ifndef _X86_EVENTS_MODEL_HOOKS_H
#define _X86_EVENTS_MODEL_HOOKS_H

#include <linux/processor.h>
#include <linux/smp.h>
#include <linux/types.h>
#include <asm/debugreg.h>
#include <asm/msr.h>

/* The active profile, or NULL if the model is disabled. */
extern const struct pmu_model_profile *pmu_model;

bool pmu_model_read_msr(u32 msr, u64 *value);
bool pmu_model_write_msr(int cpu, u32 msr, u64 value);
u64 pmu_model_read_pmc(u32 index);
void pmu_model_cpuid(u32 leaf, u32 *eax, u32 *ebx, u32 *ecx, u32 *edx);

/*
 * The pmu_model_try_*() functions return true if the model implements @msr and
 * has performed the access. Every function in this file may run in NMI.
 */
static inline bool pmu_model_try_rdmsr(u32 msr, u64 *value)
{
	return unlikely(pmu_model) && pmu_model_read_msr(msr, value);
}

static inline bool pmu_model_try_wrmsr_on_cpu(int cpu, u32 msr, u64 value)
{
	return unlikely(pmu_model) && pmu_model_write_msr(cpu, msr, value);
}

static inline bool pmu_model_try_wrmsr(u32 msr, u64 value)
{
	return pmu_model_try_wrmsr_on_cpu(raw_smp_processor_id(), msr, value);
}

static inline bool pmu_model_try_assign_bit(u32 msr, u8 bit, bool set)
{
	u64 old;

	return pmu_model_try_rdmsr(msr, &old) &&
	       pmu_model_try_wrmsr(msr, (old & ~BIT_ULL(bit)) | (u64)set << bit);
}

static inline int pmu_model_set_bit(u32 msr, u8 bit)
{
	return pmu_model_try_assign_bit(msr, bit, true) ? 0 : msr_set_bit(msr, bit);
}

static inline int pmu_model_clear_bit(u32 msr, u8 bit)
{
	return pmu_model_try_assign_bit(msr, bit, false) ? 0 : msr_clear_bit(msr, bit);
}

#endif /* _X86_EVENTS_MODEL_HOOKS_H */
