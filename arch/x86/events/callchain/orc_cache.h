/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Unwind plain call frames with a cache of ORC rules. All functions are NMI-safe.
 *
 * The cache maps return addresses in the core kernel's text, whose rules never change,
 * so nothing is ever invalidated. An entry is one word that includes its tag: a writer
 * that interrupts a reader, or that has migrated to another CPU, cannot tear it.
 * Each stack access is checked against the stack's bounds, whatever the entry says.
 */
#ifndef _X86_EVENTS_CALLCHAIN_ORC_CACHE_H
#define _X86_EVENTS_CALLCHAIN_ORC_CACHE_H

#include <linux/sched/task_stack.h>

#include <asm/unwind.h>

#include "callchain.h"

/* The CPU always sets this flag. perf_fetch_caller_regs() clears it. */
static __always_inline bool is_interrupt_regs(const struct pt_regs *regs)
{
	return regs->flags & X86_EFLAGS_FIXED;
}

#ifdef CONFIG_UNWINDER_ORC

enum orc_rule_type {
	ORC_RULE_NONE,		/* only unwind_next_frame() can unwind this frame */
	ORC_RULE_SP,		/* a call frame; the caller's SP is SP + offset */
	ORC_RULE_BP,		/* a call frame; the caller's SP is BP + offset */
	ORC_RULE_REGS,		/* an entry frame, with a struct pt_regs at SP + offset */
};

/**
 * union orc_rule - a cache entry
 * @word: the entry, for a single load or store
 * @offset: see &enum orc_rule_type
 * @bp_distance: the bytes from the saved BP up to the return address; 0 if BP is unchanged
 * @type: an &enum orc_rule_type
 * @ip: the return address, which is sign-extended as the kernel's code model requires
 */
union orc_rule {
	u64		word;
	struct {
		u16	offset;
		u8	bp_distance;
		u8	type;
		s32	ip;
	};
};

#define ORC_CACHE_ENTRIES	(SZ_16K / sizeof(union orc_rule))

DECLARE_PER_CPU(u64 [ORC_CACHE_ENTRIES], orc_cache);

u64 orc_cache_fill(u64 *cache, unsigned long ip);

static __always_inline union orc_rule orc_cache_lookup(u64 *cache, unsigned long ip)
{
	union orc_rule rule = { READ_ONCE(cache[ip % ORC_CACHE_ENTRIES]) };

	if (unlikely((long)rule.ip != ip))
		rule.word = orc_cache_fill(cache, ip);
	return rule;
}

/* Return true if @regs are those of an entry from user space, so no kernel frame follows. */
static __always_inline bool is_user_entry(struct pt_regs *regs)
{
	return regs == task_pt_regs(current) && user_mode(regs) && regs->ip < TASK_SIZE_MAX;
}

/* A function's registers when the call at @ip returns */
struct orc_frame {
	unsigned long ip, sp, bp;
};

/*
 * Store @frame's address and advance it, for as long as it is a plain call frame. Its SP
 * must be on the stack that ends at @stack_end. Return true if the callchain is complete
 * or full. Otherwise @frame's address has not been stored, and may be a trampoline's.
 */
static __always_inline bool orc_walk_frames(struct perf_callchain_entry_ctx *ctx,
					    struct orc_frame *frame, unsigned long stack_end)
{
	u64 *cache = raw_cpu_ptr(orc_cache), *to, *end;
	bool complete = true;

	for (to = perf_callchain_get_cursor(ctx, &end); to != end; ) {
		union orc_rule rule = orc_cache_lookup(cache, frame->ip);
		unsigned long caller_sp = frame->sp + rule.offset, saved_bp;
		void *return_address;

		if (unlikely(rule.type != ORC_RULE_SP)) {
			if (rule.type != ORC_RULE_BP) {
				complete = rule.type == ORC_RULE_REGS &&
					   is_user_entry((struct pt_regs *)caller_sp);
				if (complete)
					*to++ = frame->ip;
				break;
			}
			caller_sp = frame->bp + rule.offset;
		}

		/* Both loads must lie between frame->sp and @stack_end. */
		if (unlikely(caller_sp - frame->sp > stack_end - frame->sp ||
			     caller_sp - frame->sp < sizeof(long) + rule.bp_distance)) {
			complete = false;
			break;
		}

		*to++ = frame->ip;
		return_address = (unsigned long *)caller_sp - 1;
		saved_bp = READ_ONCE_NOCHECK(*(unsigned long *)(return_address - rule.bp_distance));
		frame->ip = READ_ONCE_NOCHECK(*(unsigned long *)return_address);
		frame->bp = rule.bp_distance ? saved_bp : frame->bp;
		frame->sp = caller_sp;
	}
	perf_callchain_set_cursor(ctx, to);
	return complete;
}

/* Make @state what unwind_next_frame() would have made it on reaching @frame. */
static __always_inline void orc_resume_at(struct unwind_state *state, const struct orc_frame *frame)
{
	state->ip = unwind_recover_ret_addr(state, frame->ip, (unsigned long *)frame->sp - 1);
	state->sp = frame->sp;
	state->bp = frame->bp;
}

/* Continue @state with orc_walk_frames(), and return its result. */
static __always_inline bool orc_cache_walk(struct perf_callchain_entry_ctx *ctx,
					   struct unwind_state *state)
{
	struct orc_frame frame = { state->ip, state->sp, state->bp };

	/* unwind_next_frame() may need the registers of an interrupt. */
	if (state->regs || state->signal ||
	    !on_stack(&state->stack_info, (void *)frame.sp, sizeof(long)))
		return false;

	if (orc_walk_frames(ctx, &frame, (unsigned long)state->stack_info.end))
		return true;
	if (frame.sp != state->sp)
		orc_resume_at(state, &frame);
	return false;
}

/*
 * Set @frame to that of @regs, and return true if its SP is on @stack. The registers of
 * perf_fetch_caller_regs() describe a frame record, so perf's own frames need no walk.
 */
static __always_inline bool orc_get_first_frame(struct orc_frame *frame, struct pt_regs *regs,
						struct stack_info *stack)
{
	unsigned long *record = (unsigned long *)regs->sp;

	if (is_interrupt_regs(regs)) {
		/* The rule for an instruction is that of a call which ends in its first byte. */
		*frame = (struct orc_frame){ regs->ip + 1, regs->sp, regs->bp };
		return on_stack(stack, record, sizeof(long));
	}

	*frame = (struct orc_frame){ regs->ip, (unsigned long)(record + 2), regs->orig_ax };
	/* The record must be live, and @regs must be a copy of it. */
	return regs->sp > current_stack_pointer && on_stack(stack, record, 2 * sizeof(long)) &&
	       READ_ONCE_NOCHECK(record[0]) == frame->bp &&
	       READ_ONCE_NOCHECK(record[1]) == frame->ip;
}

/*
 * Walk from @regs, and initialize @state for the rest of the callchain; if there is
 * none, only so far that unwind_done() is true. Return false if nothing was stored.
 */
static __always_inline bool orc_cache_start(struct perf_callchain_entry_ctx *ctx,
					    struct unwind_state *state, struct pt_regs *regs)
{
	struct stack_info stack = {
		STACK_TYPE_TASK, task_stack_page(current), task_stack_page(current) + THREAD_SIZE,
	};
	struct perf_callchain_entry *entry = ctx->entry;
	u64 first_index = entry->nr;
	struct orc_frame frame;
	bool complete;

	if (unlikely(!object_is_on_stack((void *)regs->sp))) {
		if (get_stack_info((void *)regs->sp, current, &state->stack_info, NULL))
			return false;
		stack = state->stack_info;
	}
	if (unlikely(!orc_get_first_frame(&frame, regs, &stack)))
		return false;

	complete = orc_walk_frames(ctx, &frame, (unsigned long)stack.end);
	if (unlikely(entry->nr == first_index))
		return false;
	entry->ip[first_index] = regs->ip;

	if (complete) {
		state->stack_info.type = STACK_TYPE_UNKNOWN;
	} else {
		*state = (struct unwind_state) {
			.stack_info = stack, .stack_mask = BIT(stack.type), .task = current,
		};
		orc_resume_at(state, &frame);
	}
	return true;
}

#else

static inline bool orc_cache_walk(struct perf_callchain_entry_ctx *ctx, struct unwind_state *state)
{
	return false;
}

static inline bool orc_cache_start(struct perf_callchain_entry_ctx *ctx,
				   struct unwind_state *state, struct pt_regs *regs)
{
	return false;
}

#endif /* CONFIG_UNWINDER_ORC */

#endif /* _X86_EVENTS_CALLCHAIN_ORC_CACHE_H */
