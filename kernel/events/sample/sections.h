/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Sections are the variable-length fields. For each, perf_sample_save_*() adds its
 * size to dyn_size, and stores in the sample every count that the size depends on.
 * perf_sample_emit_*() uses only those counts, so it writes exactly that size.
 */
#ifndef _KERNEL_EVENTS_SAMPLE_SECTIONS_H
#define _KERNEL_EVENTS_SAMPLE_SECTIONS_H

#include "handle.h"

void perf_sample_save_read(struct perf_sample_data *data, struct perf_event *event);
void perf_sample_save_empty_raw_data(struct perf_sample_data *data);
void perf_sample_save_empty_brstack(struct perf_sample_data *data, struct perf_event *event);
void perf_sample_save_stack_user(struct perf_sample_data *data, struct perf_event *event);
void perf_sample_save_aux(struct perf_sample_data *data, struct perf_event *event);

void perf_sample_truncate_stack_user(struct perf_sample_data *data, u64 excess);

/**
 * typedef perf_sample_emit_t - write one section
 * @handle: the reservation, at the section's offset
 * @data: a prepared sample
 * @event: its event
 *
 * Context: Any, including NMI.
 */
typedef void perf_sample_emit_t(struct perf_output_handle *handle,
				struct perf_sample_data *data, struct perf_event *event);

perf_sample_emit_t perf_sample_emit_regs_user;
perf_sample_emit_t perf_sample_emit_stack_user;
perf_sample_emit_t perf_sample_emit_regs_intr;

/* Write the section for @size bytes of raw data at @to, and return its size. NMI-safe. */
static __always_inline size_t perf_raw_store(void *to, const void *payload, u32 size)
{
	size_t section_size = perf_raw_section_size(size);

	/* Zero the padding, which lies within the last word. */
	*(u64 *)(to + section_size - sizeof(u64)) = 0;
	*(u32 *)to = section_size - sizeof(u32);
	perf_copy_bytes(to + sizeof(u32), payload, size);
	return section_size;
}

/* Return this context's callchain buffer. Preemption must be disabled. NMI-safe. */
static __always_inline struct perf_callchain_entry *perf_sample_unwind(struct perf_event *event,
								       struct pt_regs *regs)
{
	guard(rcu)();
	return perf_callchain(event, regs);
}

/* NMI-safe. */
static inline void perf_sample_attach_callchain(struct perf_sample_data *data,
						struct perf_callchain_entry *callchain)
{
	data->callchain = callchain;
	data->nr_frames = callchain->nr;
	perf_sample_add_section(data, PERF_SAMPLE_CALLCHAIN,
				struct_size(callchain, ip, data->nr_frames));
}

void perf_sample_emit_fields(struct perf_output_handle *handle, struct perf_sample_data *data,
			     struct perf_event *event, const u8 *field);

#endif /* _KERNEL_EVENTS_SAMPLE_SECTIONS_H */
