// SPDX-License-Identifier: GPL-2.0
/*
 * Data addresses for the samples of clock events, on a machine with no PMU.
 *
 * An interrupt lets the oldest instruction retire, so a tick arrives just after the access
 * that the CPU was waiting for. That instruction's address cannot be computed any more: it
 * may have overwritten its own base register, or may not have run if the IP is a jump
 * target. So the tick's sample is held, and a one-shot breakpoint is put on the previous
 * instruction. At the hit, the registers are those before a real execution of it, and the
 * sample is taken there instead.
 *
 * If the hit has not come by the event's next tick, or the task or its mappings are about
 * to change, the held sample is written with no address. It is timed when it is written,
 * which keeps the ring in order. A CPU therefore holds samples only of its current task.
 *
 * Unless they say otherwise, all functions run with interrupts disabled. None runs in NMI.
 */
#include <linux/hw_breakpoint.h>
#include <linux/perf_timer_address.h>

#include "sections.h"
#include "translate.h"

#define HELD_MAX_FRAMES	(PERF_MAX_STACK_DEPTH + PERF_MAX_CONTEXTS_PER_STACK)

/**
 * struct held_sample - the state of a tick that cannot be recovered later
 * @event: its event, which is active on this CPU
 * @ip: the address of the breakpoint
 * @period: PERF_SAMPLE_PERIOD
 * @code_page_size: PERF_SAMPLE_CODE_PAGE_SIZE, if @event has it
 * @regs: the user registers
 * @callchain: a struct perf_callchain_entry, if @event has PERF_SAMPLE_CALLCHAIN
 */
struct held_sample {
	struct perf_event	*event;
	unsigned long		ip;
	u64			period;
	u64			code_page_size;
	struct pt_regs		regs;
	u64			callchain[1 + HELD_MAX_FRAMES];
};

/* By debug register. perf_timer_held_mask has a bit for each one that is in use. */
static DEFINE_PER_CPU(struct held_sample [HBP_NUM], held_samples);
DEFINE_PER_CPU(unsigned long, perf_timer_held_mask);

/* Return the sample of @slot, which stays valid until interrupts are enabled. */
static struct held_sample *release_slot(int slot)
{
	arch_return_hw_breakpoint(slot);
	__this_cpu_and(perf_timer_held_mask, ~BIT(slot));
	return this_cpu_ptr(&held_samples[slot]);
}

/* Return nonzero if the event has reached its limit. */
static int output_held_sample(struct held_sample *held)
{
	u64 sample_type = held->event->attr.sample_type;
	struct perf_sample_data data __uninitialized;

	/* An IPI that removes the event has interrupted a guest, whose IP the record would get. */
	if (unlikely(perf_guest_state())) {
		perf_event_drop_record(held->event);
		return 0;
	}

	perf_sample_data_init(&data, 0, held->period);
	data.code_page_size = held->code_page_size;
	data.sample_flags |= sample_type & PERF_SAMPLE_CODE_PAGE_SIZE;
	if (sample_type & PERF_SAMPLE_CALLCHAIN)
		perf_sample_attach_callchain(&data, (struct perf_callchain_entry *)held->callchain);
	return perf_event_handle_overflow(held->event, &data, &held->regs);
}

/**
 * perf_timer_flush_held() - write held samples, with no address
 * @event: the event whose sample to write, or NULL for all
 *
 * Context: Any but NMI.
 * Return: nonzero if an event has reached its limit.
 */
int perf_timer_flush_held(struct perf_event *event)
{
	int limit_reached = 0;

	guard(irqsave)();
	for (int slot = 0; slot < HBP_NUM; slot++)
		if ((__this_cpu_read(perf_timer_held_mask) & BIT(slot)) &&
		    (!event || __this_cpu_read(held_samples[slot].event) == event))
			limit_reached |= output_held_sample(release_slot(slot));
	return limit_reached;
}

/* Return false if a store to @addr will fault, which can replace the page. */
static bool is_writable(unsigned long addr)
{
	struct page *page;

	if (!get_user_page_fast_only(addr, FOLL_WRITE, &page))
		return false;
	put_page(page);
	return true;
}

/* Sample the instruction at @regs->ip. Return nonzero if @event has reached its limit. */
static int output_access(struct perf_event *event, u64 period, struct pt_regs *regs,
			 const struct perf_timer_access *access)
{
	struct perf_sample_data data __uninitialized;
	struct pt_regs exact_regs = *regs;

	perf_sample_data_init(&data, access->addr, period);
	data.data_src.val = PERF_MEM_NA;
	data.data_src.mem_op = access->op;
	data.sample_flags |= PERF_SAMPLE_DATA_SRC;
	if ((event->attr.sample_type & PERF_SAMPLE_PHYS_ADDR) &&
	    (access->op & PERF_MEM_OP_STORE) && !is_writable(access->addr)) {
		data.phys_addr = 0;
		data.sample_flags |= PERF_SAMPLE_PHYS_ADDR;
	}

	/* The mark is for the header alone. */
	perf_sample_save_callchain(&data, event, regs);
	perf_sample_save_regs_user(&data, event, regs);
	perf_sample_save_regs_intr(&data, event, regs);
	arch_perf_mark_exact_ip(&exact_regs);
	return perf_event_handle_overflow(event, &data, &exact_regs);
}

/**
 * perf_timer_breakpoint_hit() - replace a held sample with one of the access that follows
 * @slot: the borrowed debug register that has matched
 * @regs: the user registers
 *
 * Context: The debug exception, with interrupts disabled.
 */
void perf_timer_breakpoint_hit(int slot, struct pt_regs *regs)
{
	struct held_sample *held = release_slot(slot);
	struct perf_timer_access access;

	/* Decode again: the text may have changed since the tick. */
	if (instruction_pointer(regs) == held->ip && arch_perf_get_access(regs, &access))
		output_access(held->event, held->period, regs, &access);
	else
		output_held_sample(held);
}

/* Return a debug register that now has a breakpoint at @ip, or -1. */
static int claim_slot(unsigned long ip)
{
	/* Other users take the lowest free register. */
	for (int slot = HBP_NUM - 1; slot >= 0; slot--) {
		if (!(__this_cpu_read(perf_timer_held_mask) & BIT(slot)) &&
		    arch_borrow_hw_breakpoint(slot, ip)) {
			__this_cpu_or(perf_timer_held_mask, BIT(slot));
			return slot;
		}
	}
	return -1;
}

/* Hold @data until the instruction at @ip runs. Return false if it cannot be held. */
static bool hold_sample(struct perf_event *event, struct perf_sample_data *data,
			struct pt_regs *regs, unsigned long ip)
{
	bool has_callchain = event->attr.sample_type & PERF_SAMPLE_CALLCHAIN;
	struct held_sample *held;
	int slot;

	perf_sample_save_callchain(data, event, regs);
	if (has_callchain && data->nr_frames > HELD_MAX_FRAMES)
		return false;
	slot = claim_slot(ip);
	if (slot < 0)
		return false;

	held = this_cpu_ptr(&held_samples[slot]);
	held->event = event;
	held->ip = ip;
	held->period = data->period;
	held->regs = *regs;
	if (event->attr.sample_type & PERF_SAMPLE_CODE_PAGE_SIZE)
		held->code_page_size =
			perf_sample_translate(event, instruction_pointer(regs), NULL);
	if (has_callchain)
		memcpy(held->callchain, data->callchain,
		       struct_size(data->callchain, ip, data->nr_frames));
	return true;
}

/**
 * perf_timer_overflow() - perf_event_overflow() for a clock event that samples addresses
 * @event: the event
 * @data: the tick's sample
 * @regs: the interrupted context
 *
 * Context: The timer interrupt, after perf_timer_flush() unless it has interrupted a guest.
 * Return: nonzero if the timer must stop.
 */
int perf_timer_overflow(struct perf_event *event, struct perf_sample_data *data,
			struct pt_regs *regs)
{
	struct perf_timer_access access;
	unsigned long ip;
	int throttled;

	if (!user_mode(regs))
		return perf_event_overflow(event, data, regs);

	/* Throttling counts ticks, and everything else counts records. */
	throttled = perf_event_account_interrupt(event);
	if (arch_perf_get_string_access(regs, &access))
		return throttled | output_access(event, data->period, regs, &access);

	ip = arch_perf_find_previous_access(regs);
	if (ip && hold_sample(event, data, regs, ip))
		return throttled;
	return throttled | perf_event_handle_overflow(event, data, regs);
}
