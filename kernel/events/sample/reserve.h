/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Reserve and commit space in a ring buffer. All functions are NMI-safe, and
 * need preemption disabled.
 *
 * A writer increments rb->nest, reserves space with one cmpxchg on rb->head,
 * writes its record, and decrements rb->nest. Other writers may run in between.
 * Only a writer that sees rb->nest == 1 stores rb->head to data_head, because
 * only then is no record below rb->head incomplete.
 *
 * The writers of most rings are on one CPU at a time, and use CPU-local atomics.
 * If rb->shared is set they use SMP atomics; see shared.c. Memory safety depends
 * on neither: each store is bounded by the page of the offset that was reserved.
 *
 * The reader may be on any CPU:
 *
 *	writer				reader
 *
 *	load data_tail			load data_head
 *	(A) control dependency		(C) smp_rmb()
 *	store the record		load the record
 *	(B) smp_wmb()			(D) smp_mb()
 *	store data_head			store data_tail
 *
 * (B) pairs with (C): the reader sees a record before the data_head that covers
 * it. (A) pairs with (D): a record is read before it is overwritten. User space
 * may store any value to data_tail at any time, so it is never cached.
 */
#ifndef _KERNEL_EVENTS_SAMPLE_RESERVE_H
#define _KERNEL_EVENTS_SAMPLE_RESERVE_H

#include "shared.h"

int perf_ring_reserve(struct perf_output_handle *handle, struct perf_sample_data *data,
		      struct perf_event *event, unsigned int size);
void perf_ring_commit(struct perf_buffer *rb, struct perf_event *event);
bool perf_ring_can_output_lost(struct perf_buffer *rb, struct perf_event *event);
void perf_ring_output_lost(struct perf_buffer *rb, struct perf_event *event,
			   struct perf_sample_data *trailer);
void perf_ring_queue_wakeup(struct perf_buffer *rb, struct perf_event *event);
void perf_ring_wake_reader(struct perf_buffer *rb, struct perf_event *event);

/* Return the ring buffer of @event or, if it is inherited, of its parent. May be NULL. */
static __always_inline struct perf_buffer *perf_event_get_rb_rcu(struct perf_event *event)
{
	/* perf_event::rb is published with RCU, but is not annotated __rcu. */
	struct perf_buffer *rb = rcu_dereference_sched(*(struct perf_buffer __rcu **)&event->rb);

	/* A branch, so that with cold caches this load does not wait for the plan's. */
	if (likely(rb))
		return rb;
	return rcu_dereference_sched(*(struct perf_buffer __rcu **)&event->plan.primary_event->rb);
}

/* Increment rb->nest of a ring that is not shared. */
static __always_inline void perf_ring_enter_local(struct perf_buffer *rb)
{
	/* A nested writer restores rb->nest before it returns, so this need not be atomic. */
	WRITE_ONCE(rb->nest, READ_ONCE(rb->nest) + 1);
}

/* Undo perf_ring_enter_local(). The outermost writer stores rb->head to data_head. */
static __always_inline void perf_ring_commit_local(struct perf_buffer *rb, struct perf_event *event)
{
	unsigned int nest = READ_ONCE(rb->nest);
	unsigned long head;

	barrier();
	if (unlikely(nest != 1)) {
		WRITE_ONCE(rb->nest, nest - 1);
		return;
	}

	/*
	 * rb->nest must stay 1 until data_head is stored, or that store could
	 * overwrite a nested writer's newer value. So a nested writer that runs
	 * before rb->nest becomes 0 does not publish its record: recheck rb->head.
	 */
	for (;;) {
		head = local_read(&rb->head);
		smp_wmb(); /* (B), pairs with (C) */
		WRITE_ONCE(rb->user_page->data_head, head);
		WRITE_ONCE(rb->nest, 0);
		if (likely(local_read(&rb->head) == head))
			break;
		WRITE_ONCE(rb->nest, 1);
	}

	if (unlikely(READ_ONCE(rb->wakeup_pending)))
		perf_ring_wake_reader(rb, event);
}

/* Convert a head, or a difference of heads, to bytes written. A @backward head decreases. */
static __always_inline unsigned long perf_ring_head_to_bytes(unsigned long head, bool backward)
{
	return unlikely(backward) ? -head : head;
}

/* Return the head after a record of @size bytes at @head, and its offset in *@start. */
static __always_inline unsigned long perf_ring_advance_head(unsigned long head, unsigned long size,
							    bool backward, unsigned long *start)
{
	if (unlikely(backward)) {
		*start = head - size;
		return *start;
	}

	*start = head;
	return head + size;
}

/* Return the bytes from @head to data_tail, less one so that full differs from empty. */
static __always_inline unsigned long perf_ring_get_tail_space(struct perf_buffer *rb,
							      unsigned long head, bool backward)
{
	unsigned long tail = READ_ONCE(rb->user_page->data_tail);

	return ~perf_ring_head_to_bytes(head - tail, backward) & (perf_data_size(rb) - 1);
}

/* Return the bytes from @stamp to @head. Negative if a later writer has advanced @stamp. */
static __always_inline long perf_ring_get_wakeup_lag(unsigned long head, unsigned long stamp,
						     bool backward)
{
	return perf_ring_head_to_bytes(head, backward) - stamp;
}

static __always_inline unsigned long perf_ring_page_size(struct perf_buffer *rb)
{
	return PAGE_SIZE << page_order(rb);
}

static __always_inline unsigned int perf_ring_page_index(struct perf_buffer *rb,
							 unsigned long offset)
{
	return (offset >> (PAGE_SHIFT + page_order(rb))) & (rb->nr_pages - 1);
}

static __always_inline unsigned long perf_ring_page_offset(struct perf_buffer *rb,
							   unsigned long offset)
{
	return offset & (perf_ring_page_size(rb) - 1);
}

static __always_inline void *perf_ring_address(struct perf_buffer *rb, unsigned long offset)
{
	return rb->data_pages[perf_ring_page_index(rb, offset)] + perf_ring_page_offset(rb, offset);
}

/* Return true unless @rb is paused, is shared or has a PERF_RECORD_LOST pending. */
static __always_inline bool perf_ring_allows_fast_path(struct perf_buffer *rb)
{
	return likely(!(READ_ONCE(rb->paused) | READ_ONCE(rb->shared) | local_read(&rb->lost)));
}

/*
 * Reserve @size bytes at *@start, after perf_ring_allows_fast_path() and
 * perf_ring_enter_local(). Fails, with no effect, if the record would cross a
 * page boundary, data_tail or the watermark. An overwrite ring has no tail, but
 * passes the stale one only once for each lap, so rb->overwrite is not tested.
 */
static __always_inline bool perf_ring_reserve_fast(struct perf_buffer *rb, unsigned long size,
						   bool backward, unsigned long *start)
{
	long old = local_read(&rb->head);
	unsigned long new = perf_ring_advance_head(old, size, backward, start);

	/* The test of data_tail is (A); the cmpxchg is a compiler barrier. */
	return likely(perf_ring_page_offset(rb, *start) + size <= perf_ring_page_size(rb)) &&
	       likely(size <= perf_ring_get_tail_space(rb, old, backward)) &&
	       likely(perf_ring_get_wakeup_lag(new, local_read(&rb->wakeup), backward) <=
		      rb->watermark) &&
	       likely(local_try_cmpxchg(&rb->head, &old, new));
}

/* Point @handle at @offset in @rb. */
static __always_inline void perf_output_init_handle(struct perf_output_handle *handle,
						    struct perf_event *event,
						    struct perf_buffer *rb, unsigned long offset)
{
	handle->event = event->plan.primary_event;
	handle->rb = rb;
	handle->flags = 0;
	handle->page = perf_ring_page_index(rb, offset);
	handle->addr = perf_ring_address(rb, offset);
	handle->size = perf_ring_page_size(rb) - perf_ring_page_offset(rb, offset);
}

/* Return the offset that @handle points at, modulo the ring's size. */
static __always_inline unsigned long perf_output_get_offset(struct perf_output_handle *handle)
{
	return (handle->page + 1UL) * perf_ring_page_size(handle->rb) - handle->size;
}

/* Count a sample towards @wakeup_events, between its reservation and its commit. */
static __always_inline void perf_ring_count_sample(struct perf_buffer *rb, int wakeup_events,
						   bool shared)
{
	if (unlikely(wakeup_events) &&
	    (int)perf_ring_add_return(&rb->events, 1, shared) >= wakeup_events) {
		perf_ring_add(&rb->events, -(long)wakeup_events, shared);
		perf_ring_add(&rb->wakeup, 1, shared);
		WRITE_ONCE(rb->wakeup_pending, true);
	}
}

#endif /* _KERNEL_EVENTS_SAMPLE_RESERVE_H */
