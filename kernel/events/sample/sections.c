// SPDX-License-Identifier: GPL-2.0
/*
 * Size and write the read, callchain, raw, branch stack and AUX sections, and
 * iterate over a plan's fields. All functions are NMI-safe.
 */
#include <uapi/linux/perf_sample.h>

#include "sections.h"

/**
 * perf_sample_save_read() - size the counts of an event or its group
 * @data: the sample
 * @event: its event
 *
 * Context: Any, including NMI.
 */
void perf_sample_save_read(struct perf_sample_data *data, struct perf_event *event)
{
	/* Another CPU can add a disabled sibling at any time. */
	data->nr_siblings = READ_ONCE(event->group_leader->nr_siblings);
	data->dyn_size += __perf_event_read_size(event->attr.read_format, data->nr_siblings);
}

static void perf_sample_emit_read(struct perf_output_handle *handle,
				  struct perf_sample_data *data, struct perf_event *event)
{
	handle->skip_read = !!(data->sample_flags & PERF_SAMPLE_READ);
	perf_output_read(handle, event, data->nr_siblings);
}

/**
 * perf_sample_save_callchain() - unwind the stack, if the event requests a callchain
 * @data: the sample
 * @event: its event
 * @regs: the registers to unwind from
 *
 * Context: Any, including NMI. Preemption must stay disabled until the record is written.
 */
void perf_sample_save_callchain(struct perf_sample_data *data, struct perf_event *event,
				struct pt_regs *regs)
{
	if (perf_sample_should_save(data, event, PERF_SAMPLE_CALLCHAIN))
		perf_sample_attach_callchain(data, perf_sample_unwind(event, regs));
}

static void perf_sample_emit_callchain(struct perf_output_handle *handle,
				       struct perf_sample_data *data, struct perf_event *event)
{
	perf_output_put_u64(handle, data->nr_frames);
	perf_output_copy_small(handle, data->callchain->ip, data->nr_frames * sizeof(u64));
}

/**
 * perf_sample_save_empty_raw_data() - size the raw section of a sample that has none
 * @data: the sample
 *
 * Context: Any, including NMI.
 */
void perf_sample_save_empty_raw_data(struct perf_sample_data *data)
{
	data->raw = NULL;
	data->dyn_size += sizeof(u64);
}

static unsigned long store_zeros(void *to, const void *from, unsigned long len)
{
	memset(to, 0, len);
	return 0;
}

DEFINE_OUTPUT_COPY(emit_zeros, store_zeros)

/* Write a raw section that has several fragments, crosses a page, or has a frag->copy. */
static noinline void emit_fragments(struct perf_output_handle *handle,
				    const struct perf_raw_record *raw)
{
	const struct perf_raw_frag *frag = &raw->frag;
	u32 padding = raw->size;

	perf_output_put(handle, raw->size);
	for (;; frag = frag->next) {
		if (frag->copy)
			emit_zeros(handle, NULL,
				   __output_custom(handle, frag->copy, frag->data, frag->size));
		else
			perf_output_copy(handle, frag->data, frag->size);

		padding -= frag->size;
		if (perf_raw_frag_last(frag))
			break;
	}
	if (padding)
		emit_zeros(handle, NULL, padding);
}

static void perf_sample_emit_raw(struct perf_output_handle *handle,
				 struct perf_sample_data *data, struct perf_event *event)
{
	static const struct perf_raw_record empty = { .frag.data = "", .size = sizeof(u32) };
	const struct perf_raw_record *raw = data->raw ?: &empty;
	size_t size = sizeof(raw->size) + raw->size;

	if (perf_raw_is_contiguous(raw) && perf_output_fits_in_page(handle, size))
		perf_raw_store(perf_output_advance(handle, size), raw->frag.data, raw->frag.size);
	else
		emit_fragments(handle, raw);
}

/**
 * perf_sample_save_empty_brstack() - size the branch stack of a sample that has none
 * @data: the sample
 * @event: its event
 *
 * Context: Any, including NMI.
 */
void perf_sample_save_empty_brstack(struct perf_sample_data *data, struct perf_event *event)
{
	struct perf_branch_stack empty = { };

	perf_sample_save_brstack(data, event, &empty, NULL);
	/* BPF programs distinguish a missing stack from an empty one by NULL. */
	data->br_stack = NULL;
}

static void perf_sample_emit_branch_stack(struct perf_output_handle *handle,
					  struct perf_sample_data *data, struct perf_event *event)
{
	const struct perf_branch_stack *stack = data->br_stack;
	size_t nr = data->nr_branches;

	perf_output_put_u64(handle, nr);
	if (branch_sample_hw_index(event))
		perf_output_put_u64(handle, stack ? stack->hw_idx : -1ULL);
	if (!nr)
		return;

	perf_output_copy_small(handle, stack->entries, nr * sizeof(*stack->entries));
	if (data->br_stack_cntr)
		perf_output_copy(handle, data->br_stack_cntr, nr * sizeof(u64));
}

/**
 * perf_sample_save_aux() - size the snapshot of the AUX area
 * @data: the sample
 * @event: its event
 *
 * Context: Any, including NMI, with preemption disabled.
 */
void perf_sample_save_aux(struct perf_sample_data *data, struct perf_event *event)
{
	size_t size = min_t(size_t, event->attr.aux_sample_size, PERF_RECORD_MAX_SIZE);

	data->dyn_size += sizeof(u64) +
			  perf_prepare_sample_aux(event, data, round_down(size, sizeof(u64)));
}

static noinline void perf_sample_emit_aux(struct perf_output_handle *handle,
					  struct perf_sample_data *data, struct perf_event *event)
{
	struct perf_output_handle snapshot;

	perf_output_put_u64(handle, data->aux_size);
	if (!data->aux_size)
		return;

	/* The PMU writes less than aux_size if its buffer was unmapped, so copy @handle. */
	snapshot = *handle;
	perf_aux_sample_output(event, &snapshot, data);
	perf_output_skip(handle, data->aux_size);
}

#define SKIP_WORD(NAME, name)
#define SECTION_CASE(NAME, name)				\
	case PERF_FIELD_SECTION(PERF_SAMPLE_##NAME):		\
		perf_sample_emit_##name(handle, data, event);	\
		break;

/**
 * perf_sample_emit_fields() - write the remaining fields of a sample
 * @handle: the reservation
 * @data: a prepared sample
 * @event: its event
 * @field: the first entry of @event->plan.fields to write
 *
 * Context: Any, including NMI.
 */
void perf_sample_emit_fields(struct perf_output_handle *handle, struct perf_sample_data *data,
			     struct perf_event *event, const u8 *field)
{
	for (; *field; field++) {
		if (!perf_field_is_section(*field)) {
			perf_output_put_u64(handle, perf_sample_get_word(data, *field));
			continue;
		}

		switch (*field) {
		PERF_SAMPLE_FIELDS(SKIP_WORD, SECTION_CASE)
		}
	}
}
