/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _ASM_X86_PEBS_FLUSH_H
#define _ASM_X86_PEBS_FLUSH_H

#include <linux/percpu.h>

bool tlb_flush_is_native(void);

#if defined(CONFIG_PERF_EVENTS) && defined(CONFIG_CPU_SUP_INTEL)
DECLARE_PER_CPU(int, pebs_nr_translating_events);

void intel_pmu_pebs_flush(void);

/*
 * Drain the large PEBS buffer before a TLB flush or an mm release changes the
 * translation of the addresses in its records. Not for NMI context.
 */
static inline void pebs_flush_translations(void)
{
	if (unlikely(this_cpu_read(pebs_nr_translating_events)))
		intel_pmu_pebs_flush();
}
#else
static inline void pebs_flush_translations(void) { }
#endif

#endif /* _ASM_X86_PEBS_FLUSH_H */
