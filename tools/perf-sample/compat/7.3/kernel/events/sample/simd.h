/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The SIMD block of a register dump: the number and length of the vector
 * registers, the same for the predicate registers, and then the values of both.
 * All functions are NMI-safe.
 */
#ifndef _KERNEL_EVENTS_SAMPLE_SIMD_H
#define _KERNEL_EVENTS_SAMPLE_SIMD_H

#include "handle.h"

enum { SIMD_VECTORS, SIMD_PREDICATES, SIMD_NR_TYPES };

struct simd_regs {
	u64		mask;
	unsigned int	nr_words;	/* in each register */
};

static inline struct simd_regs simd_get_regs(const struct perf_event_attr *attr, bool user,
					     int type)
{
	if (type == SIMD_VECTORS)
		return (struct simd_regs) {
			user ? attr->sample_simd_vec_reg_user : attr->sample_simd_vec_reg_intr,
			attr->sample_simd_vec_reg_qwords,
		};

	return (struct simd_regs) {
		user ? attr->sample_simd_pred_reg_user : attr->sample_simd_pred_reg_intr,
		attr->sample_simd_pred_reg_qwords,
	};
}

/* Flag the block in @dump->abi if @event requests it. Return its size, or 0. */
static inline u64 simd_save_regs(struct perf_regs *dump, struct perf_event *event, bool user)
{
	u64 nr_words = 0;

	if (likely(!event_has_simd_regs(event)) || !dump->abi)
		return 0;

	dump->abi |= PERF_SAMPLE_REGS_ABI_SIMD;
	for (int type = 0; type < SIMD_NR_TYPES; type++) {
		struct simd_regs set = simd_get_regs(&event->attr, user, type);

		nr_words += 2 + hweight64(set.mask) * set.nr_words;
	}

	return nr_words * sizeof(u64);
}

static noinline void simd_output_regs(struct perf_output_handle *handle, struct pt_regs *regs,
				      struct perf_event *event, bool user)
{
	struct simd_regs set;
	u64 value;
	int type;

	for (type = 0; type < SIMD_NR_TYPES; type++) {
		set = simd_get_regs(&event->attr, user, type);
		perf_output_put_u64(handle, hweight64(set.mask));
		perf_output_put_u64(handle, set.nr_words);
	}

	for (type = 0; type < SIMD_NR_TYPES; type++) {
		set = simd_get_regs(&event->attr, user, type);
		for (; set.mask; set.mask &= set.mask - 1) {
			for (int word = 0; word < set.nr_words; word++) {
				value = perf_simd_reg_value(regs, __ffs64(set.mask), word,
							    type == SIMD_PREDICATES);
				perf_output_put_u64(handle, value);
			}
		}
	}
}

#endif /* _KERNEL_EVENTS_SAMPLE_SIMD_H */
