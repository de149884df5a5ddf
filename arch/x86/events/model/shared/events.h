/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The events of the PMU model.
 *
 * An emulator's plugin compiles the headers of this directory too, so that both
 * sides have one definition of the modelled CPU. It supplies the kernel's types
 * and macros itself. Every function in them may run in NMI.
 */
#ifndef _X86_EVENTS_MODEL_SHARED_EVENTS_H
#define _X86_EVENTS_MODEL_SHARED_EVENTS_H

#ifdef __KERNEL__
#include <linux/bitfield.h>
#include <linux/bits.h>
#include <linux/compiler.h>
#include <linux/minmax.h>
#include <linux/types.h>
#endif

/* Countable events. Each instruction causes a mask of them. */
enum model_event {
	EV_CYCLE	= BIT(0),
	EV_INSN		= BIT(1),
	EV_LOAD		= BIT(2),
	EV_LOAD_LATENCY	= BIT(3),	/* above the latency threshold */
	EV_STORE	= BIT(4),
	EV_L1_HIT	= BIT(5),
	EV_L1_MISS	= BIT(6),
	EV_LLC_HIT	= BIT(7),
	EV_LLC_MISS	= BIT(8),
	EV_TLB_MISS	= BIT(9),
	EV_BRANCH	= BIT(10),
	EV_TAKEN	= BIT(11),
	EV_MISPREDICT	= BIT(12),
	EV_RTM_ABORT	= BIT(13),
	EV_HLE_ABORT	= BIT(14),
	EV_RAW		= BIT(15),	/* matched by model_insn::code */

	/* model_get_branch_events() derives these from a branch's type. */
	EV_CALL		= BIT(16),
	EV_RETURN	= BIT(17),
	EV_COND_TAKEN	= BIT(18),
	EV_NOT_TAKEN	= BIT(19),
	EV_INDIRECT	= BIT(20),
	EV_FAR		= BIT(21),

	/* Only in a counter's mask: it ignores the events of loads, or of stores. */
	EV_EXCLUDE_LOADS	= BIT(22),
	EV_EXCLUDE_STORES	= BIT(23),
};

/* The events that depend on an access's address, and all events of an access. */
#define EV_CACHE	(EV_LOAD_LATENCY | EV_L1_HIT | EV_L1_MISS | EV_LLC_HIT | EV_LLC_MISS | \
			 EV_TLB_MISS)
#define EV_MEMORY	(EV_LOAD | EV_STORE | EV_CACHE)

/* The values are architectural LBR's type codes. */
enum model_branch {
	BR_COND,
	BR_IND_JMP,
	BR_JMP,
	BR_IND_CALL,
	BR_CALL,
	BR_RET,
	BR_FAR = 8,
};

/* A mask of privilege levels has the bit BIT(is_user) for each. */
#define MODEL_RING_KERNEL	BIT(0)
#define MODEL_RING_USER		BIT(1)

static inline bool model_is_user_address(u64 address)
{
	return (s64)address >= 0;
}

/* Return true if a counter of the mask @selected counts an occurrence of @events. */
static inline bool model_match_events(u32 selected, u32 events)
{
	return selected & events && !(selected & EV_EXCLUDE_LOADS && events & EV_LOAD) &&
	       !(selected & EV_EXCLUDE_STORES && events & EV_STORE);
}

/* Return the events of a branch of @type, apart from EV_MISPREDICT. */
static inline u32 model_get_branch_events(enum model_branch type, bool taken)
{
	static const u32 events[] = {
		[BR_COND]	= EV_COND_TAKEN,
		[BR_IND_JMP]	= EV_INDIRECT,
		[BR_IND_CALL]	= EV_INDIRECT | EV_CALL,
		[BR_CALL]	= EV_CALL,
		[BR_RET]	= EV_RETURN,
		[BR_FAR]	= EV_FAR,
	};

	return EV_BRANCH | (taken ? EV_TAKEN | events[type] : EV_NOT_TAKEN);
}

#endif /* _X86_EVENTS_MODEL_SHARED_EVENTS_H */
