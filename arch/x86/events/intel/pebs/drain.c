// SPDX-License-Identifier: GPL-2.0
/*
 * Drain the PEBS buffer into the events' ring buffers, in one pass and in the order
 * in which the CPU wrote it.
 *
 * Consecutive records of one event form a run. The decoder, the pid and tid, the
 * clock parameters and the initial registers are set up once for each run. The pid
 * and tid are valid for all records, since a context switch drains the buffer.
 *
 * All functions run with the PMU and interrupts disabled, and may run in NMI.
 */
#include <linux/sched/clock.h>

#include "drain.h"

/* data_head advances only when a batch ends, so limit the records in one. */
#define PEBS_BATCH_RECORDS	32

/* The fields that depend on the CPU's state at the time of the drain. */
#define PEBS_INTERRUPT_FIELDS	(PERF_SAMPLE_CALLCHAIN | PERF_SAMPLE_STACK_USER | \
				 PERF_SAMPLE_BRANCH_STACK | PERF_SAMPLE_READ)

DEFINE_PER_CPU(struct pebs_flush_state, pebs_flush_state);

static u64 pebs_get_overflow_mask(const struct pebs_drain *drain, bool in_pmi)
{
	const struct cpu_hw_events *cpuc = drain->cpuc;

	if (!drain->is_flush)
		return in_pmi ? U64_MAX : 0;

	/* Without large PEBS, every record has raised a PMI, which will not find it. */
	if (cpuc->n_pebs != cpuc->n_large_pebs)
		return U64_MAX;
	return __this_cpu_read(pebs_flush_state.overdue_mask);
}

/**
 * pebs_drain_begin - start a drain of a buffer that is not empty
 * @drain: receives the state; need not be initialized
 * @cpuc: this CPU's PMU
 * @iregs: the registers at the PMI, or NULL outside a PMI
 * @data: scratch space
 *
 * Context: PMU and interrupts disabled; may be NMI.
 */
void pebs_drain_begin(struct pebs_drain *drain, struct cpu_hw_events *cpuc, struct pt_regs *iregs,
		      struct perf_sample_data *data)
{
	static struct pt_regs zero_regs __ro_after_init;

	drain->cpuc = cpuc;
	drain->iregs = iregs ?: &zero_regs;
	drain->is_flush = pebs_is_flush(iregs);
	drain->overflow_mask = pebs_get_overflow_mask(drain, iregs);
	drain->data = data;
	drain->caps = (struct pebs_caps) {
		.core		= hybrid(cpuc->pmu, pebs_sources) ?: &pebs_sandybridge,
		.split_latency	= x86_pmu.flags & PMU_FL_INSTR_LATENCY,
		.retire_latency	= x86_pmu.flags & PMU_FL_RETIRE_LATENCY,
	};
	drain->pending_mask = 0;
	drain->restarted_mask = 0;
	drain->throttled_mask = 0;
	drain->event = NULL;
	drain->counter = -1;
	drain->nr_batched = 0;
	if (unlikely(pebs_has_clock_events()))
		pebs_clocks_advance(drain->clocks);
}

/* Add @counter to @drain->pending_mask. Return its event; NULL means a driver bug. */
static struct perf_event *pebs_track_counter(struct pebs_drain *drain, unsigned int counter)
{
	struct perf_event *event = drain->cpuc->events[counter];

	if (WARN_ON_ONCE(!event || !event->attr.precise_ip))
		return NULL;

	if (!(drain->pending_mask & BIT_ULL(counter))) {
		drain->pending_mask |= BIT_ULL(counter);
		drain->nr_records[counter] = 0;
	}
	return event;
}

/* Fill @clock and return true if a record's TSC converts to @event's clock. */
static bool pebs_read_clock(const struct pebs_drain *drain, const struct perf_event *event,
			    struct cyc2ns_data *clock)
{
	if (unlikely(pebs_interpolates_time(event))) {
		*clock = drain->clocks[pebs_get_clock_id(event)];
		return true;
	}

	if (!(event->attr.sample_type & PERF_SAMPLE_TIME) || event->attr.use_clockid ||
	    !sched_clock_stable() || !using_native_sched_clock())
		return false;

	cyc2ns_read_begin(clock);
	cyc2ns_read_end();
	clock->cyc2ns_offset += __sched_clock_offset;

	return true;
}

/* Before Haswell, a record has only the IP of the instruction after the event. */
static bool pebs_needs_fixup(const struct pebs_drain *drain)
{
	return drain->event->attr.precise_ip > 1 && !drain->decoder.exact;
}

static void pebs_commit_batch(struct pebs_drain *drain)
{
	if (drain->nr_batched)
		perf_sample_batch_end(&drain->batch);
	drain->nr_batched = 0;
}

/**
 * pebs_run_end - end the current run, if there is one
 * @drain: the drain, whose decoder layout the caller may then change
 *
 * Context: That of pebs_drain_begin().
 */
void pebs_run_end(struct pebs_drain *drain)
{
	pebs_commit_batch(drain);
	drain->event = NULL;
	drain->counter = -1;
}

static bool pebs_run_begin(struct pebs_drain *drain, unsigned int counter)
{
	struct perf_event *event = pebs_track_counter(drain, counter);
	struct pebs_decoder *dec = &drain->decoder;
	struct cyc2ns_data clock;
	bool has_clock;

	pebs_run_end(drain);
	if (!event)
		return false;

	drain->event = event;
	drain->counter = counter;
	drain->regs.regs = *drain->iregs;
	drain->regs.xmm_regs = NULL;

	has_clock = dec->layout.tsc && pebs_read_clock(drain, event, &clock);
	pebs_decoder_init(dec, &drain->caps, event, has_clock ? &clock : NULL);

	/* Restarting the counter replaces last_period with the period to come. */
	perf_sample_data_init(drain->data, 0, event->hw.last_period);
	perf_sample_batch_save_ids(drain->data, event);
	drain->flags = drain->data->sample_flags | dec->fields;

	/* A BPF program can read the counter. */
	drain->use_fast_path = !(event->attr.sample_type & PEBS_INTERRUPT_FIELDS) &&
			       !READ_ONCE(event->prog) && !dec->layout.extra &&
			       !pebs_needs_fixup(drain);
	return true;
}

static void pebs_save_branch_stack(struct pebs_drain *drain, const void *record)
{
	const struct pebs_layout *layout = &drain->decoder.layout;

	if (layout->fixed) {
		perf_sample_save_brstack(drain->data, drain->event, &drain->cpuc->lbr_stack, NULL);
	} else if (layout->lbr && layout->nr_lbr >= x86_pmu.lbr_nr) {
		intel_pmu_store_pebs_lbrs((struct lbr_entry *)(record + layout->lbr));
		intel_pmu_lbr_save_brstack(drain->data, drain->cpuc, drain->event);
	}
}

static void pebs_save_interrupt_state(struct pebs_drain *drain, const void *record)
{
	struct perf_event *event = drain->event;
	struct pt_regs *regs = &drain->regs.regs;

	if (pebs_needs_fixup(drain) && intel_pmu_pebs_fixup_ip(regs))
		regs->flags |= PERF_EFLAGS_EXACT;

	/*
	 * The stack has changed since the record was written, so unwinding it, here
	 * or in user space, needs @drain->iregs and not the record's registers.
	 */
	if (event->attr.sample_type & PERF_SAMPLE_CALLCHAIN)
		perf_sample_save_callchain(drain->data, event, drain->iregs);
	if (event->attr.sample_type & PERF_SAMPLE_STACK_USER)
		perf_sample_save_regs_user(drain->data, event, drain->iregs);

	if (has_branch_stack(event))
		pebs_save_branch_stack(drain, record);
}

static __always_inline void pebs_sample_decode(struct pebs_drain *drain, const void *record)
{
	struct perf_sample_data *data = drain->data;

	drain->nr_records[drain->counter]++;
	data->sample_flags = drain->flags;
	data->dyn_size = 0;
	pebs_decode(&drain->decoder, record, data, &drain->regs);
}

static __always_inline void pebs_sample_output(struct pebs_drain *drain)
{
	if (!drain->nr_batched++)
		perf_sample_batch_begin(&drain->batch, drain->event);
	perf_sample_batch_output(drain->event, drain->data, &drain->regs.regs);
	if (drain->nr_batched == PEBS_BATCH_RECORDS)
		pebs_commit_batch(drain);
}

/**
 * pebs_drain_record - convert a record to a sample
 * @drain: the drain, with the record's layout in its decoder
 * @counter: the record's counter
 * @record: the record
 * @last: the buffer holds no later record for @counter
 *
 * Context: That of pebs_drain_begin().
 */
void pebs_drain_record(struct pebs_drain *drain, unsigned int counter, const void *record,
		       bool last)
{
	if (counter != drain->counter && !pebs_run_begin(drain, counter))
		return;

	pebs_sample_decode(drain, record);
	if (!drain->use_fast_path)
		pebs_save_interrupt_state(drain, record);
	if ((last || !drain->use_fast_path) && !pebs_counter_update(drain, counter, record))
		return;

	/* Throttling and signals count PMIs, so at most one record is an overflow. */
	if (!last || !(drain->overflow_mask & BIT_ULL(counter)))
		pebs_sample_output(drain);
	else if (perf_event_overflow(drain->event, drain->data, &drain->regs.regs))
		drain->throttled_mask |= BIT_ULL(counter);
}

static void pebs_update_flush_state(const struct pebs_drain *drain)
{
	struct pebs_flush_state *state = this_cpu_ptr(&pebs_flush_state);
	u64 handled_mask = drain->pending_mask & drain->overflow_mask;

	if (drain->is_flush) {
		state->flushed_mask = (state->flushed_mask | drain->pending_mask) & ~handled_mask;
	} else {
		state->overdue_mask |= state->flushed_mask & drain->overflow_mask;
		state->flushed_mask = 0;
	}
	state->overdue_mask &= ~handled_mask;
	state->threshold_lowered = drain->is_flush;
}

/**
 * pebs_drain_end - commit the samples and restart the counters
 * @drain: the drain
 *
 * Context: That of pebs_drain_begin().
 */
void pebs_drain_end(struct pebs_drain *drain)
{
	pebs_run_end(drain);

	for (u64 remaining = drain->pending_mask; remaining; remaining &= remaining - 1) {
		unsigned int counter = __ffs64(remaining);

		pebs_counter_finish(drain, drain->cpuc->events[counter], counter);
	}

	if (unlikely(drain->is_flush || __this_cpu_read(pebs_flush_state.threshold_lowered)))
		pebs_update_flush_state(drain);
}

/* Write a PERF_RECORD_LOST_SAMPLES for each event that has collisions. */
static void pebs_report_collisions(struct pebs_drain *drain, const void *base)
{
	const struct pebs_buffer *buf = &drain->buffer;

	for (u64 remaining = buf->counters; remaining; remaining &= remaining - 1) {
		unsigned int counter = __ffs64(remaining), lost = 0;
		struct perf_event *event;

		for (const void *record = base; record <= buf->last; record += buf->size) {
			u64 counter_mask = pebs_get_counter_mask(buf, record);

			lost += (counter_mask & BIT_ULL(counter)) &&
				pebs_is_collision(buf, counter_mask);
		}

		event = lost ? pebs_track_counter(drain, counter) : NULL;
		if (!event)
			continue;
		perf_log_lost_samples(event, lost);
		/* Throttle an event even if all its records are collisions. */
		if ((drain->overflow_mask & BIT_ULL(counter)) &&
		    perf_event_account_interrupt(event))
			drain->throttled_mask |= BIT_ULL(counter);
	}
}

/* All records have one layout: the buffer is drained before MSR_PEBS_DATA_CFG changes. */
static bool pebs_find_layout(struct pebs_drain *drain, const void *record)
{
	struct pebs_layout *layout = &drain->decoder.layout;

	if (drain->buffer.adaptive)
		return !WARN_ONCE(!pebs_parse_adaptive_layout(layout, record, &drain->caps),
				  "perf: malformed PEBS record %#llx\n", pebs_read_u64(record, 0));

	*layout = pebs_fixed_layouts[x86_pmu.intel_cap.pebs_format];
	return true;
}

/*
 * The fast path: output records from @record on while both they and their successors
 * belong to @drain->counter alone. Return the first record that was not output.
 */
static const void *pebs_drain_run(struct pebs_drain *drain, const void *record)
{
	const struct pebs_buffer *buf = &drain->buffer;
	u64 bit = BIT_ULL(drain->counter);
	const void *next;

	if (record > buf->last || pebs_get_counter_mask(buf, record) != bit)
		return record;

	for (; (next = record + buf->size) <= buf->last; record = next) {
		if (pebs_get_counter_mask(buf, next) != bit)
			break;
		pebs_sample_decode(drain, record);
		pebs_sample_output(drain);
	}
	return record;
}

static void pebs_drain_buffer(struct pebs_drain *drain, const void *record)
{
	const struct pebs_buffer *buf = &drain->buffer;

	if (pebs_is_collision(buf, buf->counters))
		pebs_report_collisions(drain, record);

	while (record <= buf->last) {
		const void *next = pebs_next_record(buf, record);
		u64 counter_mask = pebs_get_counter_mask(buf, record);

		if (pebs_is_collision(buf, counter_mask))
			counter_mask = 0;
		if (counter_mask && !drain->event && !pebs_find_layout(drain, record))
			return;

		for (; counter_mask; counter_mask &= counter_mask - 1) {
			unsigned int counter = __ffs64(counter_mask);

			pebs_drain_record(drain, counter, record,
					  !pebs_find_record(buf, next, counter));
		}
		record = drain->event && drain->use_fast_path ? pebs_drain_run(drain, next) : next;
	}
}

/* Raise the next PMI @size bytes earlier, but not before the first record. */
static void pebs_lower_threshold(struct cpu_hw_events *cpuc, size_t size)
{
	struct debug_store *ds = cpuc->ds;
	u64 minimum = ds->pebs_buffer_base + cpuc->pebs_record_size;

	ds->pebs_interrupt_threshold = max(ds->pebs_interrupt_threshold - size, minimum);
}

/**
 * intel_pmu_drain_pebs - drain this CPU's debug store, in any PEBS format
 * @iregs: the registers at the PMI, or NULL outside a PMI
 * @data: scratch space
 *
 * Context: PMU and interrupts disabled; may be NMI.
 */
void intel_pmu_drain_pebs(struct pt_regs *iregs, struct perf_sample_data *data)
{
	struct cpu_hw_events *cpuc = this_cpu_ptr(&cpu_hw_events);
	unsigned int format = x86_pmu.intel_cap.pebs_format;
	u64 capable = hybrid(cpuc->pmu, pebs_events_mask);
	struct pebs_drain drain __uninitialized;
	struct debug_store *ds = cpuc->ds;
	const void *base, *top;
	unsigned long index;

	if (!x86_pmu.pebs_active)
		return;

	base = (void *)(unsigned long)ds->pebs_buffer_base;
	/* A pending PMI can drain after this load. Then cmpxchg_local() returns @base. */
	index = ds->pebs_index;
	top = (void *)cmpxchg_local((unsigned long *)&ds->pebs_index, index, (unsigned long)base);

	if (format >= PEBS_FIRST_ADAPTIVE_FORMAT || (x86_pmu.flags & PMU_FL_PEBS_ALL))
		capable |= hybrid(cpuc->pmu, fixed_cntr_mask64) << INTEL_PMC_IDX_FIXED;

	if (top <= base) {
		intel_pmu_pebs_event_update_no_drain(cpuc, capable);
		return;
	}

	pebs_drain_begin(&drain, cpuc, iregs, data);
	if (unlikely(drain.is_flush))
		pebs_lower_threshold(cpuc, top - base);
	else if (unlikely(__this_cpu_read(pebs_flush_state.threshold_lowered)))
		pebs_update_threshold(cpuc);

	pebs_buffer_init(&drain.buffer, top, format, cpuc->pebs_record_size, cpuc->pebs_enabled,
			 capable);
	pebs_drain_buffer(&drain, base);
	pebs_drain_end(&drain);
}
