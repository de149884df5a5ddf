/* SPDX-License-Identifier: GPL-2.0 */
/* The interface between pebs/ and the rest of the Intel driver. */
#ifndef _X86_EVENTS_INTEL_PEBS_H
#define _X86_EVENTS_INTEL_PEBS_H

#include "data_src.h"
#include "record.h"

/* The fields that come from the page tables, and not from the record. */
#define PEBS_TRANSLATED_FIELDS	(PERF_SAMPLE_PHYS_ADDR | PERF_SAMPLE_DATA_PAGE_SIZE | \
				 PERF_SAMPLE_CODE_PAGE_SIZE)

struct cpu_hw_events;
struct cyc2ns_data;

void intel_pmu_drain_pebs(struct pt_regs *iregs, struct perf_sample_data *data);
void intel_pmu_pebs_account_translation(struct perf_event *event, int delta);
void intel_pmu_pebs_account_clock(struct perf_event *event, int delta);
void pebs_clocks_advance(struct cyc2ns_data *conversions);

/* In ds.c. */
void pebs_update_threshold(struct cpu_hw_events *cpuc);
int intel_pmu_pebs_fixup_ip(struct pt_regs *regs);
int intel_pmu_save_and_restart_reload(struct perf_event *event, int count);
void intel_pmu_pebs_event_update_no_drain(struct cpu_hw_events *cpuc, u64 mask);

#endif /* _X86_EVENTS_INTEL_PEBS_H */
