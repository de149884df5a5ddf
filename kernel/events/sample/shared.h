/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Operations on a ring buffer's local_t counters: CPU-local, or SMP-safe and
 * fully ordered if @shared, the value of rb->shared. All are NMI-safe.
 */
#ifndef _KERNEL_EVENTS_SAMPLE_SHARED_H
#define _KERNEL_EVENTS_SAMPLE_SHARED_H

#include "internal.h"

void perf_ring_set_shared(struct perf_buffer *rb);
void perf_ring_enter_shared(struct perf_buffer *rb);
bool perf_ring_commit_shared(struct perf_buffer *rb);

/* On every architecture, both types consist of one long. */
static __always_inline atomic_long_t *local_to_atomic(local_t *counter)
{
	static_assert(sizeof(local_t) == sizeof(atomic_long_t));
	return (atomic_long_t *)counter;
}

static __always_inline long perf_ring_add_return(local_t *counter, long delta, bool shared)
{
	if (unlikely(shared))
		return atomic_long_add_return(delta, local_to_atomic(counter));
	return local_add_return(delta, counter);
}

static __always_inline void perf_ring_add(local_t *counter, long delta, bool shared)
{
	if (unlikely(shared))
		atomic_long_add_return(delta, local_to_atomic(counter));
	else
		local_add(delta, counter);
}

static __always_inline bool perf_ring_try_cmpxchg(local_t *counter, long old, long new, bool shared)
{
	if (unlikely(shared))
		return atomic_long_try_cmpxchg(local_to_atomic(counter), &old, new);
	return local_try_cmpxchg(counter, &old, new);
}

static __always_inline long perf_ring_xchg(local_t *counter, long new, bool shared)
{
	if (unlikely(shared))
		return atomic_long_xchg(local_to_atomic(counter), new);
	return local_xchg(counter, new);
}

#endif /* _KERNEL_EVENTS_SAMPLE_SHARED_H */
