// SPDX-License-Identifier: GPL-2.0
/*
 * The path of a sample into the ring buffer: prepare, reserve, write, commit.
 * All functions are NMI-safe.
 */
#include <linux/unroll.h>

#include "prepare.h"
#include "reserve.h"
#include "sections.h"

/* Warn unless @written, modulo the ring's size, is the size of @data's record. */
static __always_inline void check_size(struct perf_event *event, struct perf_sample_data *data,
				       struct perf_buffer *rb, unsigned long written)
{
	if (IS_ENABLED(CONFIG_PERF_SAMPLE_DEBUG))
		WARN_ONCE(!IS_ALIGNED(written - perf_sample_data_size(data, event),
				      perf_data_size(rb)),
			  "perf: wrote %lu bytes for sample_type %#llx, expected %u\n",
			  written & (perf_data_size(rb) - 1), event->attr.sample_type,
			  perf_sample_data_size(data, event));
}

/* Write the fields after the leading words of the record at offset @start. */
static noinline void emit_sections(struct perf_event *event, struct perf_sample_data *data,
				   struct perf_buffer *rb, unsigned long start)
{
	struct perf_output_handle handle __uninitialized;
	size_t nr_words = event->plan.nr_leading_words;

	perf_output_init_handle(&handle, event, rb, start + (1 + nr_words) * sizeof(u64));
	perf_sample_emit_fields(&handle, data, event, &event->plan.fields[nr_words]);
	check_size(event, data, rb, perf_output_get_offset(&handle) - start);
}

/* Write a record that perf_ring_reserve_fast() has found to lie within one page. */
static __always_inline void emit_in_page(struct perf_event *event, struct perf_sample_data *data,
					 struct perf_buffer *rb, unsigned long start, u64 header)
{
	const u8 *fields = event->plan.fields;
	size_t nr_words = event->plan.nr_leading_words;
	size_t written = (1 + nr_words) * sizeof(u64);
	u64 *to = perf_ring_address(rb, start);

	to[0] = header;
	/* Unrolled: a taken branch for each word costs as much as copying the word. */
	unrolled_count(32)
	for (size_t i = 0; i < PERF_SAMPLE_NR_WORDS; i++) {
		if (i == nr_words)
			break;
		to[i + 1] = perf_sample_get_word(data, fields[i]);
	}

	if (!fields[nr_words])
		check_size(event, data, rb, written);
	/* Raw data is often the only section. */
	else if (likely(fields[nr_words] == PERF_FIELD_SECTION(PERF_SAMPLE_RAW) &&
			!fields[nr_words + 1] && data->raw && perf_raw_is_contiguous(data->raw)))
		check_size(event, data, rb,
			   written + perf_raw_store((void *)to + written, data->raw->frag.data,
						    data->raw->frag.size));
	else
		emit_sections(event, data, rb, start);
}

/**
 * perf_output_sample() - write a sample into the caller's reservation
 * @handle: the reservation, which is advanced past the record
 * @header: from perf_prepare_header()
 * @data: the prepared sample; its fixed-size fields may have been changed since
 * @event: its event
 *
 * Context: Any, including NMI.
 */
void perf_output_sample(struct perf_output_handle *handle, struct perf_event_header *header,
			struct perf_sample_data *data, struct perf_event *event)
{
	unsigned long start = perf_output_get_offset(handle);

	if (unlikely(!header->size)) {
		perf_event_drop_record(event);
		return;
	}

	perf_output_put_u64(handle, perf_header_to_u64(*header));
	perf_sample_emit_fields(handle, data, event, event->plan.fields);
	check_size(event, data, handle->rb, perf_output_get_offset(handle) - start);
	perf_ring_count_sample(handle->rb, event->plan.wakeup_events,
			       READ_ONCE(handle->rb->shared));
}

/* Write a record at any offset of a ring in any state. */
static noinline int perf_event_output_slow(struct perf_event *event, struct perf_sample_data *data,
					   struct perf_event_header header)
{
	struct perf_output_handle handle __uninitialized;

	if (perf_ring_reserve(&handle, data, event, header.size))
		return -ENOSPC;

	perf_output_sample(&handle, &header, data, event);
	perf_ring_commit(handle.rb, event);
	return 0;
}

/* Inline in both callers: with cold caches, a jump from one to the other costs a miss. */
static __always_inline int output_sample(struct perf_event *event, struct perf_sample_data *data,
					 struct pt_regs *regs)
{
	struct perf_event_header header = { PERF_RECORD_SAMPLE };
	struct perf_buffer *rb;
	unsigned long start;
	int err = 0;
	u32 size;

	guard(preempt)();
	/* Loaded first, so that with cold caches its miss overlaps those of the fields. */
	rb = perf_event_get_rb_rcu(event);
	size = perf_sample_prepare(data, event, regs, &header.misc);
	if (unlikely(size > PERF_RECORD_MAX_SIZE))
		return perf_event_drop_record(event);
	header.size = size;

	if (unlikely(!rb) || !perf_ring_allows_fast_path(rb))
		return perf_event_output_slow(event, data, header);

	perf_ring_enter_local(rb);
	if (perf_ring_reserve_fast(rb, size, event->plan.backward, &start)) {
		emit_in_page(event, data, rb, start, perf_header_to_u64(header));
		perf_ring_count_sample(rb, event->plan.wakeup_events, false);
	} else {
		err = perf_event_output_slow(event, data, header);
	}
	perf_ring_commit_local(rb, event);
	return err;
}

/**
 * perf_event_output() - write a sample to its event's ring buffer
 * @event: the event
 * @data: the sample, with the fields that the driver supplies
 * @regs: the interrupted context
 *
 * Context: Any, including NMI.
 * Return: 0, or -ENOSPC if the record was lost.
 */
int perf_event_output(struct perf_event *event, struct perf_sample_data *data,
		      struct pt_regs *regs)
{
	return output_sample(event, data, regs);
}

/**
 * perf_event_output_forward() - the default overflow handler
 * @event: the event
 * @data: the sample
 * @regs: the interrupted context
 *
 * Context: Any, including NMI.
 */
void perf_event_output_forward(struct perf_event *event, struct perf_sample_data *data,
			       struct pt_regs *regs)
{
	output_sample(event, data, regs);
}

/* perf_event_output() takes the direction from event->plan.backward. */
void perf_event_output_backward(struct perf_event *event, struct perf_sample_data *data,
				struct pt_regs *regs) __alias(perf_event_output_forward);
