// SPDX-License-Identifier: GPL-2.0
/*
 * Write the sample of a tracepoint or a BPF program straight into the ring.
 *
 * These have the highest rates, and their usual fields need no driver. So no struct
 * perf_sample_data is filled in and copied: the one here only names values in registers.
 * Whatever is unusual goes to perf_event_output(). All functions are NMI-safe.
 */
#include <uapi/linux/perf_sample.h>

#include "prepare.h"
#include "reserve.h"
#include "sections.h"

/* Write the sample with perf_event_output(). @callchain is NULL unless it has been unwound. */
static noinline int output_indirect(struct perf_event *event, struct pt_regs *regs, u64 period,
				    void *payload, u32 size, struct perf_callchain_entry *callchain)
{
	struct perf_raw_record raw = { .frag = { .data = payload, .size = size } };
	struct perf_sample_data data __uninitialized;

	perf_sample_data_init(&data, 0, period);
	perf_sample_save_raw_data(&data, event, &raw);
	if (callchain)
		perf_sample_attach_callchain(&data, callchain);
	return perf_event_output(event, &data, regs);
}

/* If @event has @field, compute its word, store it at *@to and advance that. */
static __always_inline void store_word(u64 **to, struct perf_sample_data *data,
				       struct perf_event *event, u64 field, u8 descriptor)
{
	if (!(event->attr.sample_type & field))
		return;

	perf_sample_save_id_fields(data, event, field & ~PERF_SAMPLE_TIME);
	*(*to)++ = perf_sample_get_word(data, descriptor);
}

#define SKIP_SECTION(NAME, name)
#define STORE_WORD(NAME, name) \
	store_word(&to, &data, event, possible & PERF_SAMPLE_##NAME, PERF_WORD_##NAME);

/*
 * @possible is a constant superset of the fields, so that those outside it cost no test and
 * no register. It has PERF_SAMPLE_CALLCHAIN only if the event does.
 */
static __always_inline int output_direct(struct perf_event *event, struct pt_regs *regs, u64 period,
					 void *payload, u32 size, const u64 possible)
{
	const bool has_callchain = possible & PERF_SAMPLE_CALLCHAIN;
	struct perf_event_header header = { PERF_RECORD_SAMPLE };
	struct perf_callchain_entry *callchain = NULL;
	struct perf_sample_data data __uninitialized;
	unsigned long start, record_size;
	size_t nr_frames = 0;
	struct perf_buffer *rb;
	u64 *to;

	data.period = period;
	data.time = 0;
	/* As in perf_event_output(), the time is read before the reservation. */
	perf_sample_save_id_fields(&data, event,
				   event->attr.sample_type & possible & PERF_SAMPLE_TIME);
	if (has_callchain) {
		callchain = perf_sample_unwind(event, regs);
		/* Read once: the buffer has been released, and a nested unwind can change it. */
		nr_frames = READ_ONCE(callchain->nr);
	}
	record_size = event->plan.size + (has_callchain + nr_frames) * sizeof(u64) +
		      perf_raw_section_size(size);

	rb = perf_event_get_rb_rcu(event);
	if (unlikely(!rb || record_size > PERF_RECORD_MAX_SIZE) || !perf_ring_allows_fast_path(rb))
		return output_indirect(event, regs, period, payload, size, callchain);

	perf_ring_enter_local(rb);
	if (!perf_ring_reserve_fast(rb, record_size, false, &start)) {
		perf_ring_commit(rb, event);
		return output_indirect(event, regs, period, payload, size, callchain);
	}

	to = perf_ring_address(rb, start);
	header.size = record_size;
	header.misc = perf_sample_save_ip(&data, event, regs, possible & PERF_SAMPLE_IP);
	*to++ = perf_header_to_u64(header);
	PERF_SAMPLE_FIELDS(STORE_WORD, SKIP_SECTION)
	if (has_callchain) {
		*to++ = nr_frames;
		perf_copy_bytes(to, callchain->ip, nr_frames * sizeof(u64));
	}
	perf_raw_store(to + nr_frames, payload, size);

	perf_ring_count_sample(rb, event->plan.wakeup_events, false);
	perf_ring_commit_local(rb, event);
	return 0;
}

static noinline int output_with_callchain(struct perf_event *event, struct pt_regs *regs,
					  u64 period, void *payload, u32 size)
{
	return output_direct(event, regs, period, payload, size, PERF_SAMPLE_DIRECT_MASK);
}

static noinline int output_with_words(struct perf_event *event, struct pt_regs *regs,
				      u64 period, void *payload, u32 size)
{
	return output_direct(event, regs, period, payload, size,
			     PERF_SAMPLE_DIRECT_MASK & ~PERF_SAMPLE_CALLCHAIN);
}

/* libbpf and bcc request no other field. */
static noinline int output_raw_only(struct perf_event *event, struct pt_regs *regs,
				    u64 period, void *payload, u32 size)
{
	return output_direct(event, regs, period, payload, size, PERF_SAMPLE_RAW);
}

/**
 * perf_event_output_direct() - write a sample that consists of raw data and its context
 * @event: an event whose plan.direct is set
 * @regs: the context
 * @period: the value of PERF_SAMPLE_PERIOD
 * @payload: the raw data, in kernel memory
 * @size: its size in bytes
 *
 * Context: Any, including NMI, with preemption disabled.
 * Return: as for perf_event_output().
 */
int perf_event_output_direct(struct perf_event *event, struct pt_regs *regs, u64 period,
			     void *payload, u32 size)
{
	if (event->attr.sample_type & PERF_SAMPLE_CALLCHAIN)
		return output_with_callchain(event, regs, period, payload, size);
	if (event->attr.sample_type == PERF_SAMPLE_RAW)
		return output_raw_only(event, regs, period, payload, size);
	return output_with_words(event, regs, period, payload, size);
}
