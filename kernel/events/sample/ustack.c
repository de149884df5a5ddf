// SPDX-License-Identifier: GPL-2.0
/*
 * Size and write the dump of the user stack: its size, that many bytes, and how
 * many of them could be read. An empty dump is only its size field. All
 * functions are NMI-safe.
 */
#include "sections.h"

static u64 get_section_size(u64 dump_size)
{
	return sizeof(u64) + (dump_size ? dump_size + sizeof(u64) : 0);
}

/* The stack's VMA cannot be looked up in NMI, so TASK_SIZE is the upper bound. */
static unsigned long get_bytes_above_sp(struct pt_regs *regs)
{
	unsigned long sp = regs && current->mm ? perf_user_stack_pointer(regs) : 0;

	return sp && sp < TASK_SIZE ? TASK_SIZE - sp : 0;
}

/**
 * perf_sample_save_stack_user() - size the stack dump
 * @data: the sample, with its user registers
 * @event: its event
 *
 * Context: Any, including NMI.
 */
void perf_sample_save_stack_user(struct perf_sample_data *data, struct perf_event *event)
{
	u64 size = min_t(u64, event->attr.sample_stack_user,
			 get_bytes_above_sp(data->regs_user.regs));

	data->stack_user_size = round_down(size, sizeof(u64));
	data->dyn_size += get_section_size(data->stack_user_size);
}

/**
 * perf_sample_truncate_stack_user() - remove the highest addresses of the stack dump
 * @data: a prepared sample
 * @excess: the number of bytes; a multiple of 8, at most @data->stack_user_size
 *
 * Context: Any, including NMI.
 */
void perf_sample_truncate_stack_user(struct perf_sample_data *data, u64 excess)
{
	data->dyn_size -= get_section_size(data->stack_user_size);
	data->stack_user_size -= excess;
	data->dyn_size += get_section_size(data->stack_user_size);
}

void perf_sample_emit_stack_user(struct perf_output_handle *handle,
				 struct perf_sample_data *data, struct perf_event *event)
{
	unsigned long size = data->stack_user_size, sp, not_copied;

	perf_output_put_u64(handle, size);
	if (!size)
		return;

	sp = perf_user_stack_pointer(data->regs_user.regs);
	not_copied = __output_copy_user(handle, (void *)sp, size);
	/* Often most of the dump. It is not cleared: the reader has seen those bytes before. */
	if (not_copied)
		perf_output_skip(handle, not_copied);
	perf_output_put_u64(handle, size - not_copied);
}
