/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Store each field that the driver has not supplied. All functions are NMI-safe.
 */
#ifndef _KERNEL_EVENTS_SAMPLE_PREPARE_H
#define _KERNEL_EVENTS_SAMPLE_PREPARE_H

#include "context.h"
#include "sample_id.h"
#include "translate.h"

void perf_sample_prepare_sections(struct perf_sample_data *data, struct perf_event *event,
				  struct pt_regs *regs, u64 missing);
void perf_sample_truncate(struct perf_sample_data *data, struct perf_event *event);

static __always_inline void perf_sample_set_defaults(struct perf_sample_data *data, u64 missing)
{
	if (missing & PERF_SAMPLE_ADDR)
		data->addr = 0;
	if (missing & PERF_SAMPLE_WEIGHT_TYPE)
		data->weight.full = 0;
	if (missing & PERF_SAMPLE_DATA_SRC)
		data->data_src.val = PERF_MEM_NA;
	if (missing & PERF_SAMPLE_TRANSACTION)
		data->txn = 0;
}

static __always_inline void perf_sample_save_derived(struct perf_sample_data *data,
						     struct perf_event *event, u64 missing)
{
	u64 size = 0;

	if (likely(missing & PERF_SAMPLE_PHYS_ADDR))
		size = perf_sample_translate(event, data->addr, &data->phys_addr);
	else if (missing & PERF_SAMPLE_DATA_PAGE_SIZE)
		size = perf_sample_translate(event, data->addr, NULL);
	if (missing & PERF_SAMPLE_DATA_PAGE_SIZE)
		data->data_page_size = size;
	if (missing & PERF_SAMPLE_CODE_PAGE_SIZE)
		data->code_page_size = perf_sample_translate(event, data->ip, NULL);
#ifdef CONFIG_CGROUP_PERF
	/* Disabled preemption is an RCU read-side critical section. */
	if (missing & PERF_SAMPLE_CGROUP)
		data->cgroup = cgroup_id(task_css_check(current, perf_event_cgrp_id, true)->cgroup);
#endif
}

/* Return the misc flags of @regs if instruction_pointer() is the sample's IP, or else 0. */
#ifndef perf_arch_misc_flags_fast
static inline u16 perf_arch_misc_flags_fast(struct pt_regs *regs)
{
	return 0;
}
#endif

/* Store the IP if it is @missing, and return the header's misc flags. */
static __always_inline u16 perf_sample_save_ip(struct perf_sample_data *data,
					       struct perf_event *event, struct pt_regs *regs,
					       u64 missing)
{
	u16 misc = perf_guest_state() ? 0 : perf_arch_misc_flags_fast(regs);

	if (likely(misc && (user_mode(regs) || !event->attr.exclude_kernel))) {
		if (likely(missing & PERF_SAMPLE_IP))
			data->ip = instruction_pointer(regs);
		return misc;
	}

	if (missing & PERF_SAMPLE_IP)
		data->ip = perf_context_get_ip(event, regs);
	return perf_context_get_misc(event, regs);
}

/*
 * The inline body of perf_prepare_sample(). Returns the record's size, and its
 * misc flags in *@misc.
 */
static __always_inline u32 perf_sample_prepare(struct perf_sample_data *data,
					       struct perf_event *event, struct pt_regs *regs,
					       u16 *misc)
{
	u64 missing = event->plan.required_flags & ~data->sample_flags;

	*misc = perf_sample_save_ip(data, event, regs, missing);
	if (unlikely(missing & (PERF_SAMPLE_PMU_MASK | PERF_SAMPLE_DERIVED_MASK))) {
		if (unlikely(missing & PERF_SAMPLE_PMU_MASK))
			perf_sample_set_defaults(data, missing);
		perf_sample_save_derived(data, event, missing);
	}
	if (missing & (PERF_SAMPLE_ID_MASK | PERF_SAMPLE_TIME))
		perf_sample_save_id_fields(data, event, missing);
	if (unlikely(missing & ~(u64)PERF_SAMPLE_WORD_MASK))
		perf_sample_prepare_sections(data, event, regs, missing);
	data->sample_flags |= missing;

	if (unlikely(perf_sample_data_size(data, event) > PERF_RECORD_MAX_SIZE))
		perf_sample_truncate(data, event);
	return perf_sample_data_size(data, event);
}

#endif /* _KERNEL_EVENTS_SAMPLE_PREPARE_H */
