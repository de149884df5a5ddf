// SPDX-License-Identifier: GPL-2.0
/*
 * Distribute events to the counters, and detect overflows.
 *
 * A block normally only adds to cpu::totals, whatever the number of counters. This
 * file runs when cpu::safe_events reaches 0, which happens at every block near an overflow.
 */
#include <string.h>

#include "plugin.h"

/* A field of totals::counts must not overflow with this and one more block. */
#define MAX_SAFE_EVENTS	BIT(COUNT_BITS - 1)

/*
 * An emulated NMI is so slow that a short period in kernel mode can make each timer
 * interrupt outlast its tick, and then nothing else runs. So after a burst, the rate
 * is limited to perf's default maximum on a 1 GHz CPU.
 */
#define KERNEL_NMI_INTERVAL	10000
#define KERNEL_NMI_BURST	1000

/* A precise event needs the address of a load or a store, which only access.c has. */
static bool needs_accesses(const struct model_plugin_counter *counter)
{
	return counter->events & (counter->precise ? EV_MEMORY : EV_CACHE);
}

/* Read the configuration, which the kernel may have changed. */
void counters_load(struct cpu *cpu)
{
	u8 counter_count = READ_ONCE(cpu->shared->nr_counters);

	cpu->lbr_config = cpu->shared->lbr_config;
	cpu->is_in_nmi = cpu->shared->in_nmi;
	cpu->counter_count = cpu->is_in_nmi ? 0 : min_t(u8, counter_count, MODEL_PLUGIN_COUNTERS);
	cpu->access_counters = 0;
	for (unsigned int index = 0; index < cpu->counter_count; index++)
		cpu->access_counters |= needs_accesses(&cpu->shared->counters[index]) << index;
	cpu->safe_events = 0;
}

/* Return true if the counter @index needs a sample now. The caller sets all but its registers. */
bool counters_add(struct cpu *cpu, unsigned int index, u64 increment)
{
	struct model_plugin_counter *counter = &cpu->shared->counters[index];
	bool had_overflowed = counter->count >= counter->limit;

	counter->count += increment;
	if (counter->logged)
		model_lbr_log_occurrences(&cpu->shared->lbr, counter->index, increment);
	if (!counter->precise || had_overflowed || counter->count < counter->limit)
		return false;
	cpu->incomplete_samples |= BIT(index);
	return true;
}

/* Return the occurrences of @events in @counts. An instruction takes one cycle. */
static u64 count_insn_events(u32 events, u64 counts)
{
	u64 mask = BIT(COUNT_BITS) - 1;

	return (events & (EV_CYCLE | EV_INSN) ? counts / COUNT_INSN & mask : 0) +
	       (events & EV_LOAD ? counts / COUNT_LOAD & mask : 0) +
	       (events & EV_STORE ? counts / COUNT_STORE & mask : 0);
}

static u64 count_events(u32 events, const struct totals *totals)
{
	u64 count = count_insn_events(events, totals->counts);

	for (unsigned int type = 0; type < BR_NONE; type++)
		if (events & model_get_branch_events(type, true))
			count += totals->taken[type];
	return count + (events & model_get_branch_events(BR_COND, false) ? totals->not_taken : 0) +
	       (events & EV_MISPREDICT ? totals->mispredicted : 0);
}

/* Give each sample that lacks them the registers at @next, the next instruction. */
void counters_complete_samples(struct cpu *cpu, const struct continuation *next)
{
	for (; cpu->incomplete_samples; cpu->incomplete_samples &= cpu->incomplete_samples - 1)
		guest_read_regs(cpu, next,
				&cpu->shared->samples[__builtin_ctz(cpu->incomplete_samples)].regs);
}

/* Move cpu::totals to the counters. A sample is of cpu::last_ip, which @next follows. */
[[gnu::noinline]] void counters_update(struct cpu *cpu, const struct continuation *next)
{
	u64 insn_count = count_insn_events(EV_INSN, cpu->totals[0].counts + cpu->totals[1].counts);

	for (unsigned int index = 0; index < cpu->counter_count; index++) {
		const struct model_plugin_counter *counter = &cpu->shared->counters[index];
		u64 increment = 0;

		if (cpu->access_counters & BIT(index))
			continue;
		for (int is_user = 0; is_user < 2; is_user++)
			if (counter->rings & BIT(is_user))
				increment += count_events(counter->events, &cpu->totals[is_user]);
		if (counters_add(cpu, index, increment))
			cpu->shared->samples[index] = (struct model_plugin_sample){
				.ip = cpu->last_ip,
			};
	}
	cpu->nmi_bucket_level -= MIN(cpu->nmi_bucket_level, insn_count);
	memset(cpu->totals, 0, sizeof(cpu->totals));
	counters_complete_samples(cpu, next);
}

/* Send an NMI if none is pending and the rate permits. Otherwise the next block tries again. */
void counters_request_nmi(struct cpu *cpu)
{
	cpu->safe_events = 0;
	if (cpu->shared->nmi_sent)
		return;
	if (!model_is_user_address(cpu->address)) {
		if (cpu->nmi_bucket_level > KERNEL_NMI_BURST * KERNEL_NMI_INTERVAL)
			return;
		cpu->nmi_bucket_level += KERNEL_NMI_INTERVAL;
	}
	guest_send_nmi(cpu);
}

/* Return the occurrences of @events that @block has whichever way its branch goes. */
static u64 count_unconditional_events(u32 events, const struct block *block)
{
	bool has_branch_event = block->branch != BR_NONE &&
				events & model_get_branch_events(block->branch, true) &&
				events & model_get_branch_events(block->branch,
								 block->branch != BR_COND);
	const struct block_insn *last = &block->insns[block->insn_count - 1];
	/* A repeated instruction retires only in the block of its last iteration. */
	u64 counts = block->counts - (last->is_repeated ? block_get_insn_counts(last) : 0);

	return count_insn_events(events, counts) + has_branch_event;
}

/*
 * Send the NMI if a counter has overflowed, or will in cpu::block, which is about
 * to execute: the NMI arrives after it. Then set cpu::safe_events. Call this after
 * counters_update() or counters_load().
 */
[[gnu::noinline]] void counters_predict_overflow(struct cpu *cpu)
{
	bool needs_nmi = cpu->shared->pmi_pending;
	s64 safe_events = MAX_SAFE_EVENTS;

	for (unsigned int index = 0; index < cpu->counter_count; index++) {
		const struct model_plugin_counter *counter = &cpu->shared->counters[index];
		s64 remaining = counter->limit - counter->count;

		if (cpu->access_counters & BIT(index)) {
			needs_nmi |= remaining <= 0;
			continue;
		}
		/* An LBR entry needs the logged occurrences of every block before it. */
		safe_events = MIN(safe_events, counter->logged ? 0 : MAX(remaining, 0));
		if (counter->rings & BIT(model_is_user_address(cpu->address)))
			remaining -= count_unconditional_events(counter->events, cpu->block);
		needs_nmi |= remaining <= 0;
	}
	cpu->safe_events = safe_events - cpu->block->max_increment;
	if (needs_nmi)
		counters_request_nmi(cpu);
}
