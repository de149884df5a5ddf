/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Accessors that try the PMU model first and fall back to the hardware. Only
 * redirect.h includes this file, after defining the real_*() accessors for its
 * kernel version. All may run in NMI.
 */
#ifndef _X86_EVENTS_MODEL_WRAPPERS_H
#define _X86_EVENTS_MODEL_WRAPPERS_H

#include "hooks.h"

static inline u64 pmu_model_rdmsr(u32 msr)
{
	u64 value;

	if (!pmu_model_try_rdmsr(msr, &value))
		real_rdmsr(msr, value);
	return value;
}

static inline int pmu_model_rdmsr_safe(u32 msr, u64 *value)
{
	return pmu_model_try_rdmsr(msr, value) ? 0 : real_rdmsr_safe(msr, value);
}

static inline void pmu_model_wrmsr(u32 msr, u64 value)
{
	if (!pmu_model_try_wrmsr(msr, value))
		real_wrmsr(msr, value);
}

static inline int pmu_model_wrmsr_safe(u32 msr, u64 value)
{
	return pmu_model_try_wrmsr(msr, value) ? 0 : real_wrmsr_safe(msr, value);
}

static inline int pmu_model_wrmsr_on_cpu(int cpu, u32 msr, u64 value)
{
	return pmu_model_try_wrmsr_on_cpu(cpu, msr, value) ? 0 : real_wrmsr_on_cpu(cpu, msr, value);
}

static inline u64 pmu_model_rdpmc(u32 index)
{
	u64 value;

	if (unlikely(pmu_model))
		return pmu_model_read_pmc(index);
	real_rdpmc(index, value);
	return value;
}

static inline void pmu_model_read_cpuid(u32 leaf, u32 *eax, u32 *ebx, u32 *ecx, u32 *edx)
{
	cpuid(leaf, eax, ebx, ecx, edx);
	if (pmu_model)
		pmu_model_cpuid(leaf, eax, ebx, ecx, edx);
}

#define msr_set_bit(msr, bit)		pmu_model_set_bit(msr, bit)
#define msr_clear_bit(msr, bit)		pmu_model_clear_bit(msr, bit)
#define get_debugctlmsr()		pmu_model_rdmsr(MSR_IA32_DEBUGCTLMSR)
#define update_debugctlmsr(value)	pmu_model_wrmsr(MSR_IA32_DEBUGCTLMSR, value)
#define cpuid(leaf, a, b, c, d)		pmu_model_read_cpuid(leaf, a, b, c, d)

#endif /* _X86_EVENTS_MODEL_WRAPPERS_H */
