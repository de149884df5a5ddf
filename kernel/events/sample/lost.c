// SPDX-License-Identifier: GPL-2.0
/*
 * Deliver PERF_RECORD_LOST on behalf of the reader, when no record follows a loss.
 *
 * The reader can run on any CPU, but must not write to a ring that is not shared
 * while that ring's own CPU does. So it writes from an IPI on that CPU, where it
 * is a nested writer like any other, or while the ring's task cannot run.
 */
#include "reserve.h"
#include "sample_id.h"

struct lost_request {
	struct perf_event	*event;
	struct perf_buffer	*rb;
	bool			done;
};

/* Not for NMI. Interrupts must be disabled. */
static void output_lost_record(void *info)
{
	struct lost_request *request = info;
	struct perf_event *event = request->event;
	struct task_struct *task = event->hw.target ?: current;
	struct perf_sample_data trailer;
	int cpu = READ_ONCE(event->cpu);

	perf_sample_save_id_fields(&trailer, event, event->plan.required_flags);
	/* For a task's event, current may be an unrelated task. */
	*(u64 *)&trailer.tid_entry = perf_get_task_pids(task, event->plan.ns);
	trailer.cpu_entry.cpu = cpu >= 0 ? cpu : task_cpu(task);

	perf_ring_output_lost(request->rb, event, &trailer);
	request->done = true;
}

/* An IPI handler. */
static void output_if_task_is_current(void *info)
{
	struct lost_request *request = info;

	if (current == request->event->hw.target)
		output_lost_record(request);
}

/* For task_call_func(), which keeps @task from being scheduled. */
static int output_if_task_is_off_cpu(struct task_struct *task, void *info)
{
	if (!task_curr(task))
		output_lost_record(info);
	return 0;
}

/* The events of a ring with cpu == -1 write only while their task runs. May sleep. */
static void output_to_task_ring(struct lost_request *request)
{
	struct task_struct *task = request->event->hw.target;

	for (;;) {
		task_call_func(task, output_if_task_is_off_cpu, request);
		if (!request->done)
			smp_call_function_single(task_cpu(task), output_if_task_is_current,
						 request, true);
		if (request->done)
			return;
		cond_resched();
	}
}

/* May sleep. */
static void output_to_cpu_ring(struct lost_request *request, int cpu)
{
	if (!smp_call_function_single(cpu, output_lost_record, request, true))
		return;

	/* @cpu is offline, but may come online at any time. */
	perf_ring_set_shared(request->rb);
	scoped_guard(irqsave)
		output_lost_record(request);
}

/**
 * perf_event_flush_lost() - write the PERF_RECORD_LOST that is pending in an event's ring
 * @event: an event that user space has opened
 *
 * Does nothing if the ring is paused or has no space for the record.
 *
 * Context: Process context; may sleep.
 */
void perf_event_flush_lost(struct perf_event *event)
{
	struct lost_request request = { .event = event, .rb = ring_buffer_get(event) };
	int cpu = READ_ONCE(event->cpu);

	if (!request.rb)
		return;

	if (unlikely(perf_ring_can_output_lost(request.rb, event))) {
		if (cpu >= 0)
			output_to_cpu_ring(&request, cpu);
		else
			output_to_task_ring(&request);
	}
	ring_buffer_put(request.rb);
}

/**
 * perf_group_flush_lost() - perf_event_flush_lost() for each event of a group
 * @leader: the group's leader
 *
 * Context: Process context, with @leader->ctx->mutex held; may sleep.
 */
void perf_group_flush_lost(struct perf_event *leader)
{
	struct perf_event *sibling;

	perf_event_flush_lost(leader);
	for_each_sibling_event(sibling, leader)
		perf_event_flush_lost(sibling);
}
