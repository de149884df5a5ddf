/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Redirect the driver's register accesses to the PMU model. wrappers.h is
 * included before the accessors are redefined, so real_*() access the hardware.
 */
#ifndef _X86_EVENTS_MODEL_REDIRECT_H
#define _X86_EVENTS_MODEL_REDIRECT_H

#include <asm/cpuid/api.h>

#define real_rdmsr		rdmsrq
#define real_rdmsr_safe		rdmsrq_safe
#define real_wrmsr		wrmsrq
#define real_wrmsr_safe		wrmsrq_safe
#define real_wrmsr_on_cpu	wrmsrq_on_cpu
#define real_rdpmc(index, value) ((value) = rdpmc(index))

#include "wrappers.h"

#undef rdmsrq

#define rdpmc(index)			pmu_model_rdpmc(index)
#define wrmsrq_on_cpu(cpu, msr, value)	pmu_model_wrmsr_on_cpu(cpu, msr, value)
#define rdmsrq(msr, value)		((value) = pmu_model_rdmsr(msr))
#define rdmsrq_safe(msr, value)		pmu_model_rdmsr_safe(msr, value)
#define wrmsrq(msr, value)		pmu_model_wrmsr(msr, value)
#define wrmsrq_safe(msr, value)		pmu_model_wrmsr_safe(msr, value)

#endif /* _X86_EVENTS_MODEL_REDIRECT_H */
