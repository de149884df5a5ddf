// SPDX-License-Identifier: GPL-2.0
/*
 * A record holds virtual addresses, which the drain translates. An address can
 * be remapped while its record is in the buffer. That cannot take effect on this
 * CPU without a TLB flush, a context switch or the release of the mm, so each of
 * them drains the buffer. The sample then has the physical address that was
 * accessed, or 0 if the page has been unmapped.
 *
 * event_limit, SIGIO, sigtrap and throttling all count PMIs, and frequent flushes
 * would keep the buffer from ever reaching its interrupt threshold. So a flush
 * lowers the threshold by the bytes that it drains, and the PMI comes at the same
 * record as without the flush. The next drain of another type restores it.
 *
 * That PMI finds no record of an event whose records were all flushed. The event
 * is then overdue, and the next flush with a record of it calls
 * perf_event_overflow(). That takes no lock, and a TLB flush never interrupts
 * the scheduling of events, which runs with interrupts disabled.
 */
#include <asm/pebs_flush.h>

#include "arch.h"
#include "drain.h"

/* The number of large PEBS events on this CPU that sample PEBS_TRANSLATED_FIELDS. */
DEFINE_PER_CPU(int, pebs_nr_translating_events);

/**
 * intel_pmu_pebs_account_translation - count a PEBS event that translates addresses
 * @event: the event
 * @delta: 1 if @event is added to this CPU, -1 if it is removed
 *
 * Context: Interrupts disabled.
 */
void intel_pmu_pebs_account_translation(struct perf_event *event, int delta)
{
	if ((event->hw.flags & PERF_X86_EVENT_LARGE_PEBS) &&
	    (event->attr.sample_type & PEBS_TRANSLATED_FIELDS))
		__this_cpu_add(pebs_nr_translating_events, delta);

	/* The counter's next event must not inherit an overflow that is due. */
	if (delta < 0 && event->hw.idx >= 0) {
		__this_cpu_and(pebs_flush_state.flushed_mask, ~BIT_ULL(event->hw.idx));
		__this_cpu_and(pebs_flush_state.overdue_mask, ~BIT_ULL(event->hw.idx));
	}
}

static bool pebs_has_records(void)
{
	struct debug_store *ds = __this_cpu_read(cpu_hw_events.ds);

	if (x86_pmu.drain_pebs != intel_pmu_drain_pebs)
		return pebs_arch_has_records();
	return ds && READ_ONCE(ds->pebs_index) != ds->pebs_buffer_base;
}

/**
 * intel_pmu_pebs_flush - drain this CPU's PEBS buffer without postponing the next PMI
 *
 * Context: Any but NMI. Takes no lock.
 */
void intel_pmu_pebs_flush(void)
{
	int enabled;

	guard(irqsave)();

	/* The caller may have read the count on another CPU. */
	if (!__this_cpu_read(pebs_nr_translating_events))
		return;

	/* Stopping the PMU takes MSR writes, and most flushes find the buffer empty. */
	if (!pebs_has_records())
		return;

	enabled = __intel_pmu_quiesce();
	__this_cpu_write(pebs_flush_state.active, true);
	intel_pmu_drain_pebs_buffer();
	__this_cpu_write(pebs_flush_state.active, false);
	__intel_pmu_resume(enabled);
}
