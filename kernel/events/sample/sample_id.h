/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The fields that samples share with the sample_id_all trailer: pid, tid, time,
 * CPU and event ids. All functions are NMI-safe.
 */
#ifndef _KERNEL_EVENTS_SAMPLE_SAMPLE_ID_H
#define _KERNEL_EVENTS_SAMPLE_SAMPLE_ID_H

#include <linux/sched/clock.h>

#include "internal.h"

u64 perf_get_task_pids(struct task_struct *task, struct pid_namespace *ns);

static inline unsigned int perf_trailer_size(struct perf_event *event)
{
	return event->attr.sample_id_all ? event->id_header_size : 0;
}

/* Return two u32 as one word: the writer's 64-bit load cannot forward from two stores. */
static __always_inline u64 perf_make_pair(u32 first, u32 second)
{
	return IS_ENABLED(CONFIG_CPU_BIG_ENDIAN) ? (u64)first << 32 | second :
						   (u64)second << 32 | first;
}

/* The body of local_clock() is inline, which saves an indirect call and a return. */
static __always_inline u64 perf_event_read_clock(struct perf_event *event)
{
	if (!IS_ENABLED(CONFIG_HAVE_UNSTABLE_SCHED_CLOCK) || unlikely(event->clock != local_clock))
		return event->clock();

	guard(preempt_notrace)();
	return local_clock_noinstr();
}

/* Store those of PERF_SAMPLE_ID_MASK and PERF_SAMPLE_TIME that are in @fields. */
static __always_inline void perf_sample_save_id_fields(struct perf_sample_data *data,
						       struct perf_event *event, u64 fields)
{
	if (likely(fields & PERF_SAMPLE_TID)) {
		if (likely(event->plan.ns == &init_pid_ns && pid_alive(current)))
			*(u64 *)&data->tid_entry = perf_make_pair(current->tgid, current->pid);
		else
			*(u64 *)&data->tid_entry = perf_get_task_pids(current, event->plan.ns);
	}
	if (fields & PERF_SAMPLE_TIME)
		data->time = perf_event_read_clock(event);
	if (fields & PERF_SAMPLE_CPU)
		*(u64 *)&data->cpu_entry = perf_make_pair(raw_smp_processor_id(), 0);
	if (fields & PERF_SAMPLE_EVENT_ID_MASK) {
		data->id = event->plan.id;
		if (unlikely(fields & PERF_SAMPLE_STREAM_ID))
			data->stream_id = event->id;
	}
}

#endif /* _KERNEL_EVENTS_SAMPLE_SAMPLE_ID_H */
