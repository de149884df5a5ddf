/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Redirect the driver's register accesses to the PMU model. wrappers.h is
 * included before the accessors are redefined, so real_*() access the hardware.
 */
#ifndef _X86_EVENTS_MODEL_REDIRECT_H
#define _X86_EVENTS_MODEL_REDIRECT_H

#define real_rdmsr		rdmsrl
#define real_rdmsr_safe		rdmsrl_safe
#define real_wrmsr		wrmsrl
#define real_wrmsr_safe		wrmsrl_safe
#define real_wrmsr_on_cpu	wrmsrl_on_cpu
#define real_rdpmc(index, value) rdpmcl(index, value)

#include "wrappers.h"

#undef rdmsr
#undef rdmsrl
#undef rdpmcl

#define rdmsr(msr, low, high)			\
do {						\
	u64 __value = pmu_model_rdmsr(msr);	\
						\
	(void)((low) = (u32)__value);		\
	(void)((high) = __value >> 32);		\
} while (0)
#define wrmsr_on_cpu(cpu, msr, low, high) \
	pmu_model_wrmsr_on_cpu(cpu, msr, (u64)(high) << 32 | (low))
#define rdpmcl(index, value)		((value) = pmu_model_rdpmc(index))
#define rdmsrl(msr, value)		((value) = pmu_model_rdmsr(msr))
#define rdmsrl_safe(msr, value)		pmu_model_rdmsr_safe(msr, value)
#define wrmsrl(msr, value)		pmu_model_wrmsr(msr, value)
#define wrmsrl_safe(msr, value)		pmu_model_wrmsr_safe(msr, value)

#endif /* _X86_EVENTS_MODEL_REDIRECT_H */
