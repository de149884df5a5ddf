/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The modelled CPU's last branch records: a circular buffer with a top-of-stack
 * index. It may be in memory that the other side writes, so every index is
 * reduced to the array's size.
 */
#ifndef _X86_EVENTS_MODEL_SHARED_LBR_STACK_H
#define _X86_EVENTS_MODEL_SHARED_LBR_STACK_H

#include "events.h"

#define MODEL_LBRS		32
#define MODEL_LBR_ARCH		0x3f	/* as an LBR format */
#define MODEL_LBR_COUNTERS	4

#define MODEL_LBR_MISPREDICT	BIT_ULL(63)
#define MODEL_LBR_IN_TX		BIT_ULL(62)
#define MODEL_LBR_ABORT		BIT_ULL(61)
#define MODEL_LBR_CYCLES_VALID	BIT_ULL(60)
#define MODEL_LBR_TYPE		GENMASK_ULL(59, 56)

/**
 * struct model_lbr_config - the LBR control registers, decoded
 * @types: bit n is set to record the &enum model_branch n; 0 if nothing is recorded
 * @rings: the privilege levels of the targets to record
 * @format: as in IA32_PERF_CAPABILITIES, or MODEL_LBR_ARCH
 * @depth: the number of entries, a power of 2
 * @is_call_stack: a return pops an entry
 * @target_flip_mask: fault injection: the bits to flip in each target
 */
struct model_lbr_config {
	u16 types;
	u8 rings, format, depth, is_call_stack, target_flip_mask;
};

/* The stack address of the return address of each user call in the LBRs. */
struct model_return_slots {
	u8 count, top;
	u64 address[MODEL_LBRS];
};

struct model_lbr {
	struct model_lbr_entry {
		u64 from, to, info;
	} entry[MODEL_LBRS];
	u64 top;
	u64 cycles;				/* since the last entry */
	u8 occurrences[MODEL_LBR_COUNTERS];	/* of each counter, since the last entry */
	u64 nr_recorded;			/* branches that passed the filter */
	struct model_return_slots slots;
};

/* A taken branch. @flags are MODEL_LBR_MISPREDICT, MODEL_LBR_IN_TX and MODEL_LBR_ABORT. */
struct model_taken_branch {
	u64 from, to, flags;
	enum model_branch type;
};

/* Return the entry of @age, 0 being the newest, in a stack of @depth entries. */
static inline struct model_lbr_entry *model_lbr_get_entry(struct model_lbr *lbr,
							  unsigned int depth, unsigned int age)
{
	return &lbr->entry[(lbr->top - age) & (depth - 1) & (MODEL_LBRS - 1)];
}

/* Add @n occurrences of @counter to the next entry, whose two-bit count saturates. */
static inline void model_lbr_log_occurrences(struct model_lbr *lbr, unsigned int counter, u64 n)
{
	u8 *log = &lbr->occurrences[counter % MODEL_LBR_COUNTERS];

	*log = min_t(u64, *log + n, 3);
}

static inline struct model_lbr_entry model_lbr_encode(const struct model_lbr *lbr, u8 format,
						      const struct model_taken_branch *branch)
{
	struct model_lbr_entry e = { .from = branch->from, .to = branch->to };
	u64 mispredict = branch->flags & MODEL_LBR_MISPREDICT;
	u64 cycles = min_t(u64, lbr->cycles, 0xffff);

	switch (format) {
	case 0:
		e.from = e.to << 32 | (u32)e.from;
		e.to = 0;
		break;
	case 6:
		e.to = cycles << 48 | (e.to & GENMASK_ULL(47, 0));
		fallthrough;
	case 3:
		e.from = mispredict | (e.from & GENMASK_ULL(62, 0));
		break;
	case 4:
		e.from = branch->flags | (e.from & GENMASK_ULL(60, 0));
		break;
	case 5:
		e.info = branch->flags | cycles;
		break;
	case 7:
		e.info = mispredict | cycles;
		break;
	case MODEL_LBR_ARCH:
		e.info = branch->flags | cycles | MODEL_LBR_CYCLES_VALID |
			 FIELD_PREP(MODEL_LBR_TYPE, branch->type);
		for (int index = 0; index < MODEL_LBR_COUNTERS; index++)
			e.info |= (u64)lbr->occurrences[index] << (32 + 2 * index);
		break;
	}
	return e;
}

/* Record @branch as hardware does, if it passes the filter. */
static inline void model_lbr_record(struct model_lbr *lbr, const struct model_lbr_config *config,
				    const struct model_taken_branch *branch)
{
	if (!(config->types & BIT(branch->type)) ||
	    !(config->rings & BIT(model_is_user_address(branch->to))))
		return;
	lbr->nr_recorded++;
	if (config->is_call_stack && branch->type == BR_RET) {
		*model_lbr_get_entry(lbr, config->depth, 0) = (struct model_lbr_entry){};
		lbr->top = (lbr->top - 1) & (config->depth - 1);
		return;
	}
	lbr->top = (lbr->top + 1) & (config->depth - 1);
	*model_lbr_get_entry(lbr, config->depth, 0) = model_lbr_encode(lbr, config->format, branch);
	model_lbr_get_entry(lbr, config->depth, 0)->to ^= config->target_flip_mask;
	lbr->cycles = 0;
	__builtin_memset(lbr->occurrences, 0, sizeof(lbr->occurrences));
}

/*
 * Record a user's @branch in call-stack mode; @sp is the stack pointer after it.
 *
 * Hardware pops one entry for each return, so its call stack is wrong after
 * longjmp(), an exception or a signal handler. Instead, pop every entry whose
 * return address slot is below @sp.
 */
static inline void model_lbr_update_call_stack(struct model_lbr *lbr,
					       const struct model_lbr_config *config,
					       struct model_taken_branch branch, u64 sp)
{
	struct model_return_slots *slots = &lbr->slots;

	if (branch.type == BR_CALL || branch.type == BR_IND_CALL) {
		slots->address[++slots->top % MODEL_LBRS] = sp;
		slots->count = min_t(int, slots->count + 1, MODEL_LBRS);
		model_lbr_record(lbr, config, &branch);
		return;
	}
	/* The LBRs are empty, but --stitch-lbr needs the top-of-stack index to change. */
	if (!slots->count)
		model_lbr_record(lbr, config, &branch);
	branch.type = BR_RET;
	while (slots->count && slots->address[slots->top % MODEL_LBRS] < sp) {
		slots->count--;
		slots->top--;
		model_lbr_record(lbr, config, &branch);
	}
}

#endif /* _X86_EVENTS_MODEL_SHARED_LBR_STACK_H */
