// SPDX-License-Identifier: GPL-2.0
/*
 * Attach an event to a tracepoint, to page faults or to a BPF map. Each makes the
 * context that of a system call, and get_perf_callchain() the real one.
 *
 * Links: kernel/entry/common.o kernel/entry/syscall-common.o kernel/trace/trace.o
 * Links: kernel/trace/trace_event_perf.o kernel/trace/bpf_trace.o
 */
#include <linux/bpf.h>

#include "hit.h"
#include "linked.h"

struct trace_event_call harness_tracepoint;

static DEFINE_PER_CPU(struct hlist_head, tracepoint_events);
static DEFINE_PER_CPU_ALIGNED(char [PERF_MAX_TRACE_SIZE], trace_buffer);

static void enter_system_call(void)
{
	raw_cpu_write(HARNESS_PREEMPT_COUNT, PREEMPT_NEED_RESCHED | PREEMPT_OFFSET);
	harness_use_unwinder(true);
}

/**
 * attach_to_tracepoint() - make an event the only one of hit_tracepoint()
 * @event: the event
 */
void attach_to_tracepoint(struct perf_event *event)
{
	enter_system_call();
	perf_trace_buf[0] = (char __percpu *)&trace_buffer;
	harness_tracepoint.perf_events = &tracepoint_events;
	raw_cpu_write(tracepoint_events.first, &event->hlist_entry);
}

/**
 * attach_to_page_faults() - make an event the only one of __perf_sw_event()
 * @event: a software event
 */
void attach_to_page_faults(struct perf_event *event)
{
	struct swevent_hlist *table = harness_zalloc(sizeof(*table));

	enter_system_call();
	for (int i = 0; i < ARRAY_SIZE(table->heads); i++)
		table->heads[i].first = &event->hlist_entry;
	raw_cpu_write(swevent_htable, table);
}

/**
 * attach_to_bpf_map() - create a BPF_MAP_TYPE_PERF_EVENT_ARRAY
 * @event: the event for CPU 0
 *
 * Return: the map.
 */
struct bpf_map *attach_to_bpf_map(struct perf_event *event)
{
	struct bpf_array *array = harness_zalloc(sizeof(*array) + sizeof(void *));
	struct bpf_event_entry *entry = harness_zalloc(sizeof(*entry));

	enter_system_call();
	entry->event = event;
	array->map.max_entries = 1;
	array->ptrs[0] = entry;
	return &array->map;
}
