// SPDX-License-Identifier: GPL-2.0
/*
 * Size a sample's sections, and limit the record to PERF_RECORD_MAX_SIZE. All
 * functions are NMI-safe.
 */
#include "prepare.h"
#include "sections.h"

/**
 * perf_sample_prepare_sections() - save the sections that the driver has not supplied
 * @data: the sample
 * @event: its event
 * @regs: the interrupted context
 * @missing: the sample_flags of those sections
 *
 * Context: Any, including NMI, with preemption disabled.
 */
void perf_sample_prepare_sections(struct perf_sample_data *data, struct perf_event *event,
				  struct pt_regs *regs, u64 missing)
{
	if (missing & PERF_SAMPLE_READ_SIZED)
		perf_sample_save_read(data, event);
	if (missing & PERF_SAMPLE_CALLCHAIN)
		perf_sample_save_callchain(data, event, regs);
	if (missing & PERF_SAMPLE_RAW)
		perf_sample_save_empty_raw_data(data);
	if (missing & PERF_SAMPLE_BRANCH_STACK)
		perf_sample_save_empty_brstack(data, event);
	if (missing & PERF_SAMPLE_REGS_USER)
		perf_sample_save_regs_user(data, event, regs);
	if (missing & PERF_SAMPLE_STACK_USER)
		perf_sample_save_stack_user(data, event);
	if (missing & PERF_SAMPLE_REGS_INTR)
		perf_sample_save_regs_intr(data, event, regs);
	if (missing & PERF_SAMPLE_AUX)
		perf_sample_save_aux(data, event);
}

/* Return the bytes by which the record exceeds PERF_RECORD_MAX_SIZE, at most @available. */
static u64 get_excess_size(struct perf_sample_data *data, struct perf_event *event, u64 available)
{
	u32 size = perf_sample_data_size(data, event);

	return size > PERF_RECORD_MAX_SIZE ? min_t(u64, size - PERF_RECORD_MAX_SIZE, available) : 0;
}

/**
 * perf_sample_truncate() - truncate a sample to PERF_RECORD_MAX_SIZE, if possible
 * @data: a prepared sample
 * @event: its event
 *
 * The AUX sample is truncated first, then the stack dump, then the callchain.
 *
 * Context: Any, including NMI.
 */
void perf_sample_truncate(struct perf_sample_data *data, struct perf_event *event)
{
	u64 excess;

	if (event->plan.required_flags & PERF_SAMPLE_AUX) {
		excess = get_excess_size(data, event, data->aux_size);
		data->aux_size -= excess;
		data->dyn_size -= excess;
	}
	if (event->plan.required_flags & PERF_SAMPLE_STACK_USER) {
		excess = get_excess_size(data, event, data->stack_user_size);
		perf_sample_truncate_stack_user(data, excess);
	}
	if (event->plan.required_flags & PERF_SAMPLE_CALLCHAIN) {
		excess = get_excess_size(data, event, data->nr_frames * sizeof(u64));
		data->nr_frames -= excess / sizeof(u64);
		data->dyn_size -= excess;
	}
}

/**
 * perf_prepare_sample() - store every field that an event requests
 * @data: the sample, with the fields that the driver supplies
 * @event: its event
 * @regs: the interrupted context
 *
 * Fields in @data->sample_flags are not changed, so a second call has no effect.
 *
 * Context: Any, including NMI. Preemption must stay disabled until the record is written.
 */
void perf_prepare_sample(struct perf_sample_data *data, struct perf_event *event,
			 struct pt_regs *regs)
{
	u16 misc;

	perf_sample_prepare(data, event, regs, &misc);
}

/**
 * perf_prepare_header() - build the header for a prepared sample
 * @header: receives it; its size is 0 if the record exceeds PERF_RECORD_MAX_SIZE
 * @data: the sample
 * @event: its event
 * @regs: the interrupted context
 *
 * Context: Any, including NMI.
 */
void perf_prepare_header(struct perf_event_header *header, struct perf_sample_data *data,
			 struct perf_event *event, struct pt_regs *regs)
{
	u32 size = perf_sample_data_size(data, event);

	*header = (struct perf_event_header) {
		.type = PERF_RECORD_SAMPLE,
		.misc = perf_context_get_misc(event, regs),
		.size = size > PERF_RECORD_MAX_SIZE ? 0 : size,
	};
}
