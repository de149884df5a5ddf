// SPDX-License-Identifier: GPL-2.0
/*
 * Size and write the two register dumps. All functions are NMI-safe.
 */
#include "sections.h"

/**
 * perf_reg_values() - fetch several registers; an architecture may override this
 * @to: receives one word for each
 * @regs: the registers
 * @mask: the register indices, as in attr.sample_regs_intr
 *
 * Context: Any, including NMI.
 */
void __weak perf_reg_values(u64 *to, struct pt_regs *regs, u64 mask)
{
	for (; mask; mask &= mask - 1)
		*to++ = perf_reg_value(regs, __ffs64(mask));
}

static u64 get_regs_mask(struct perf_event *event, bool user)
{
	return user ? event->attr.sample_regs_user : event->attr.sample_regs_intr;
}

static __always_inline void add_regs_size(struct perf_sample_data *data, struct perf_event *event,
					  bool user)
{
	struct perf_regs *dump = user ? &data->regs_user : &data->regs_intr;

	data->dyn_size += sizeof(dump->abi);
	if (dump->abi)
		data->dyn_size += hweight64(get_regs_mask(event, user)) * sizeof(u64);
}

/* Write a dump that crosses a page, or whose ABI is PERF_SAMPLE_REGS_ABI_NONE. */
static noinline void perf_output_regs_slow(struct perf_output_handle *handle,
					   const struct perf_regs *dump, u64 mask)
{
	u64 values[BITS_PER_TYPE(mask)] __uninitialized;

	perf_output_put_u64(handle, dump->abi);
	if (!dump->abi)
		return;

	perf_reg_values(values, dump->regs, mask);
	perf_output_copy(handle, values, hweight64(mask) * sizeof(u64));
}

static __always_inline void emit_dump(struct perf_output_handle *handle,
				      const struct perf_regs *dump, struct perf_event *event,
				      bool user)
{
	u64 mask = get_regs_mask(event, user);
	size_t size = (1 + hweight64(mask)) * sizeof(u64);

	if (likely(dump->abi) && perf_output_fits_in_page(handle, size)) {
		u64 *to = perf_output_advance(handle, size);

		to[0] = dump->abi;
		perf_reg_values(&to[1], dump->regs, mask);
	} else {
		perf_output_regs_slow(handle, dump, mask);
	}
}

static struct perf_regs make_perf_regs(struct pt_regs *regs)
{
	return (struct perf_regs){ regs ? perf_reg_abi(current) : PERF_SAMPLE_REGS_ABI_NONE, regs };
}

/**
 * perf_sample_save_regs_user() - attach the user registers, if the event needs them
 * @data: the sample
 * @event: its event, which may need them only to find the user stack
 * @regs: the interrupted context, which must stay valid until the record is written
 *
 * Context: Any, including NMI.
 */
void perf_sample_save_regs_user(struct perf_sample_data *data, struct perf_event *event,
				struct pt_regs *regs)
{
	if (!perf_sample_should_save(data, event, PERF_SAMPLE_REGS_USER))
		return;

	data->regs_user = make_perf_regs(user_mode(regs) ? regs : NULL);
	if (!user_mode(regs) && is_user_task(current))
		perf_get_regs_user(&data->regs_user, regs);

	data->sample_flags |= PERF_SAMPLE_REGS_USER;
	if (event->attr.sample_type & PERF_SAMPLE_REGS_USER)
		add_regs_size(data, event, true);
}

void perf_sample_emit_regs_user(struct perf_output_handle *handle,
				struct perf_sample_data *data, struct perf_event *event)
{
	emit_dump(handle, &data->regs_user, event, true);
}

/**
 * perf_sample_save_regs_intr() - attach the interrupted registers, if the event requests them
 * @data: the sample
 * @event: its event
 * @regs: the registers, which must stay valid until the record is written
 *
 * Context: Any, including NMI.
 */
void perf_sample_save_regs_intr(struct perf_sample_data *data, struct perf_event *event,
				struct pt_regs *regs)
{
	/* An interrupt can skid into the kernel, which attr.exclude_kernel must hide. */
	bool visible = !event->attr.exclude_kernel || user_mode(regs);

	if (!perf_sample_should_save(data, event, PERF_SAMPLE_REGS_INTR))
		return;

	data->regs_intr = make_perf_regs(visible ? regs : NULL);
	data->sample_flags |= PERF_SAMPLE_REGS_INTR;
	add_regs_size(data, event, false);
}

void perf_sample_emit_regs_intr(struct perf_output_handle *handle,
				struct perf_sample_data *data, struct perf_event *event)
{
	emit_dump(handle, &data->regs_intr, event, false);
}
