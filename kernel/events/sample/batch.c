// SPDX-License-Identifier: GPL-2.0
/*
 * Output for drivers that drain many samples from a hardware buffer at once.
 */
#include "reserve.h"
#include "sample_id.h"

/**
 * perf_sample_batch_save_ids() - store the pid, tid, CPU and event ids, but not the time
 * @data: the sample
 * @event: its event
 *
 * For a driver that writes consecutive records from one @data.
 *
 * Context: Any, including NMI.
 */
void perf_sample_batch_save_ids(struct perf_sample_data *data, struct perf_event *event)
{
	u64 flags = event->plan.required_flags & PERF_SAMPLE_ID_MASK;

	perf_sample_save_id_fields(data, event, flags);
	data->sample_flags |= flags;
}

/**
 * perf_sample_batch_begin() - defer the update of data_head until perf_sample_batch_end()
 * @batch: receives the state for perf_sample_batch_end()
 * @event: an event of the ring buffer, if it has one
 *
 * Each record is still reserved and counted separately, but data_head is stored,
 * and the reader woken, only once. The reader cannot consume a batch's records
 * before that, so keep a batch short.
 *
 * Context: Any, including NMI. Preemption must stay disabled until the batch ends.
 */
void perf_sample_batch_begin(struct perf_output_handle *batch, struct perf_event *event)
{
	struct perf_buffer *rb = perf_event_get_rb_rcu(event);

	/* In a shared ring, a batch would delay the records of the other CPUs too. */
	if (rb && likely(!READ_ONCE(rb->shared)))
		perf_ring_enter_local(rb);
	else
		rb = NULL;

	batch->event = event;
	batch->rb = rb;
}

/**
 * perf_sample_batch_output() - write a sample that does not count as an interrupt
 * @event: the event
 * @data: the sample
 * @regs: the context that it was taken in
 *
 * The event's BPF program sees the sample, and may discard it. Unlike
 * perf_event_overflow(), this neither throttles nor signals.
 *
 * Context: Any, including NMI, with preemption disabled.
 */
void perf_sample_batch_output(struct perf_event *event, struct perf_sample_data *data,
			      struct pt_regs *regs)
{
	if (perf_event_passes_bpf(event, data, regs))
		perf_event_output(event, data, regs);
}

/**
 * perf_sample_batch_end() - commit a batch
 * @batch: from perf_sample_batch_begin()
 *
 * Context: That of perf_sample_batch_begin().
 */
void perf_sample_batch_end(struct perf_output_handle *batch)
{
	if (batch->rb)
		perf_ring_commit(batch->rb, batch->event);
}
