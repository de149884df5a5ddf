// SPDX-License-Identifier: GPL-2.0
/*
 * Replace the PMU model behind the driver's register accessors, so that
 * harness_read_msr and harness_write_msr cost a call instead of a trap.
 */
#include "harness.h"

#include "arch/x86/events/model/hooks.h"

const struct pmu_model_profile *pmu_model = ZERO_SIZE_PTR;

bool pmu_model_read_msr(u32 msr, u64 *value)
{
	if (harness_read_msr)
		*value = harness_read_msr(msr);
	return harness_read_msr;
}

bool pmu_model_write_msr(int cpu, u32 msr, u64 value)
{
	if (harness_write_msr)
		harness_write_msr(msr, value);
	return harness_write_msr;
}

u64 pmu_model_read_pmc(u32 index)
{
	return 0;
}
