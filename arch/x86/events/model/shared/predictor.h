/* SPDX-License-Identifier: GPL-2.0 */
/* The modelled CPU's branch predictor. */
#ifndef _X86_EVENTS_MODEL_SHARED_PREDICTOR_H
#define _X86_EVENTS_MODEL_SHARED_PREDICTOR_H

#include "events.h"

#define MODEL_PREDICTOR_ENTRIES	4096

/* Two-bit counters for conditional branches; the last target for indirect ones. */
struct model_predictor {
	u8 counter[MODEL_PREDICTOR_ENTRIES];
	u16 target[MODEL_PREDICTOR_ENTRIES];
};

/*
 * Train @p with the branch at @ip, after which execution continues at @next_ip.
 * Return true if it was mispredicted. Only the page offset of @ip selects the
 * entry, so the result does not depend on address randomization.
 */
static inline bool model_update_predictor(struct model_predictor *p, enum model_branch type,
					  u64 ip, u64 next_ip, bool taken)
{
	unsigned int index = ip % MODEL_PREDICTOR_ENTRIES;
	bool mispredicted = false;

	if (type == BR_COND) {
		mispredicted = taken != (p->counter[index] >= 2);
		if (p->counter[index] != (taken ? 3 : 0))
			p->counter[index] += taken ? 1 : -1;
	} else if (type == BR_IND_JMP || type == BR_IND_CALL) {
		mispredicted = p->target[index] != (u16)next_ip;
		p->target[index] = next_ip;
	}
	return mispredicted;
}

#endif /* _X86_EVENTS_MODEL_SHARED_PREDICTOR_H */
