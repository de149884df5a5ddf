/* SPDX-License-Identifier: GPL-2.0 */
/* The state of one drain of the PEBS buffer. */
#ifndef _X86_EVENTS_INTEL_PEBS_DRAIN_H
#define _X86_EVENTS_INTEL_PEBS_DRAIN_H

#include "buffer.h"
#include "clock.h"
#include "decode.h"
#include "pebs.h"

/**
 * struct pebs_flush_state - the effect of this CPU's flushes on its PMIs; see flush.c
 * @active: intel_pmu_pebs_flush() is draining
 * @threshold_lowered: a flush has lowered the interrupt threshold
 * @flushed_mask: the counters whose records were flushed since the threshold was set
 * @overdue_mask: the counters that had no record at a PMI because of a flush
 */
struct pebs_flush_state {
	bool	active;
	bool	threshold_lowered;
	u64	flushed_mask;
	u64	overdue_mask;
};

DECLARE_PER_CPU(struct pebs_flush_state, pebs_flush_state);

/* @iregs is not NULL in a PMI, which can interrupt a flush. NMI-safe. */
static inline bool pebs_is_flush(const struct pt_regs *iregs)
{
	return !iregs && __this_cpu_read(pebs_flush_state.active);
}

/**
 * struct pebs_drain - a drain, and its current run of one event's records
 * @cpuc: this CPU's PMU
 * @iregs: the registers at the PMI, or zeroed registers
 * @data: the sample
 * @caps: this core's capabilities
 * @buffer: the records, if they are in the debug store
 * @clocks: from the TSC to each clock that a large PEBS event has chosen
 * @is_flush: the caller is intel_pmu_pebs_flush()
 * @overflow_mask: the counters whose last record goes to perf_event_overflow()
 * @pending_mask: the counters with records or collisions; @nr_records is valid for these
 * @restarted_mask: the counters that pebs_counter_update() has restarted
 * @throttled_mask: the counters whose events must stop
 * @nr_records: the number of records decoded, by counter
 * @event: the event of the run; NULL between runs
 * @counter: its counter; -1 between runs
 * @nr_batched: the number of samples in @batch, which are not committed
 * @use_fast_path: @event's samples depend on the record alone
 * @flags: the sample_flags of each decoded sample
 * @decoder: for @event; its layout persists across runs
 * @batch: the event's ring buffer, while @nr_batched is not 0
 * @regs: the sample's registers
 *
 * This is on the stack because drains nest: stopping or reading an event drains
 * again. The index has been reset by then, so the inner drain returns at once.
 */
struct pebs_drain {
	struct cpu_hw_events		*cpuc;
	struct pt_regs			*iregs;
	struct perf_sample_data		*data;
	struct pebs_caps		caps;
	struct pebs_buffer		buffer;
	struct cyc2ns_data		clocks[PEBS_NR_CLOCKS];
	bool				is_flush;
	u64				overflow_mask;
	u64				pending_mask;
	u64				restarted_mask;
	u64				throttled_mask;
	u16				nr_records[X86_PMC_IDX_MAX];

	struct perf_event		*event;
	int				counter;
	unsigned int			nr_batched;
	bool				use_fast_path;
	u64				flags;
	struct pebs_decoder		decoder;
	struct perf_output_handle	batch;
	struct x86_perf_regs		regs;
};

void pebs_drain_begin(struct pebs_drain *drain, struct cpu_hw_events *cpuc, struct pt_regs *iregs,
		      struct perf_sample_data *data);
void pebs_drain_record(struct pebs_drain *drain, unsigned int counter, const void *record,
		       bool last);
void pebs_run_end(struct pebs_drain *drain);
void pebs_drain_end(struct pebs_drain *drain);

bool pebs_counter_update(struct pebs_drain *drain, unsigned int counter, const void *record);
void pebs_counter_finish(struct pebs_drain *drain, struct perf_event *event, unsigned int counter);

#endif /* _X86_EVENTS_INTEL_PEBS_DRAIN_H */
