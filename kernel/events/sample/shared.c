// SPDX-License-Identifier: GPL-2.0
/*
 * Ring buffers that several CPUs write at the same time.
 *
 * The protocol is that of reserve.h, with SMP atomics: rb->nest counts the
 * writers on all CPUs, and a writer that sees rb->nest == 1 publishes. No writer
 * waits for another, so an NMI cannot deadlock.
 *
 * On one CPU the local and the SMP operations are interchangeable. A ring can
 * therefore become shared while it is written, provided that the second CPU's
 * event is attached only after every writer has seen rb->shared.
 */
#include "shared.h"

/**
 * perf_ring_set_shared() - allow writers on any CPU, for the rest of a ring's life
 * @rb: the ring
 *
 * Context: Process context. The first call for a ring that has events waits
 * for an RCU grace period.
 */
void perf_ring_set_shared(struct perf_buffer *rb)
{
	/* Pairs with the release below: all local operations have completed. */
	if (smp_load_acquire(&rb->shared_synced))
		return;

	WRITE_ONCE(rb->shared, true);
	/* Writers run with preemption disabled. A new ring has none. */
	if (!list_empty(&rb->event_list))
		synchronize_rcu();
	/* Pairs with the acquire above. */
	smp_store_release(&rb->shared_synced, true);
}

/**
 * perf_ring_add_writer() - prepare a ring for an event that is about to be attached
 * @rb: the ring
 * @event: the event; not an inherited one
 *
 * Context: Process context; may sleep.
 */
void perf_ring_add_writer(struct perf_buffer *rb, struct perf_event *event)
{
	if (event->plan.multi_cpu)
		perf_ring_set_shared(rb);
}

/**
 * perf_event_prepare_migration() - prepare an event's ring for a change of event->cpu
 * @event: an event that CPU hotplug moves together with its uncore PMU
 *
 * The ring's other events stay on the old CPU.
 *
 * Context: Process context; may sleep.
 */
void perf_event_prepare_migration(struct perf_event *event)
{
	struct perf_buffer *rb = ring_buffer_get(event);

	if (!rb)
		return;

	perf_ring_set_shared(rb);
	ring_buffer_put(rb);
}

/**
 * perf_ring_enter_shared() - increment rb->nest
 * @rb: a shared ring
 *
 * Context: Any, including NMI, with preemption disabled.
 */
void perf_ring_enter_shared(struct perf_buffer *rb)
{
	unsigned int nest = READ_ONCE(rb->nest);

	while (!try_cmpxchg(&rb->nest, &nest, nest + 1))
		cpu_relax();
}

/* Decrement rb->nest unless it is @floor. Return its old value. Fully ordered. NMI-safe. */
static unsigned int decrement_nest(struct perf_buffer *rb, unsigned int floor)
{
	unsigned int nest = READ_ONCE(rb->nest);

	while (nest != floor) {
		if (try_cmpxchg(&rb->nest, &nest, nest - 1))
			return nest;
		cpu_relax();
	}

	/* Pairs with the other writers' decrements: their records precede data_head, as (B). */
	smp_mb();
	return nest;
}

/* Clear and return rb->wakeup_pending, once data_head is @head. NMI-safe. */
static bool consume_wakeup(struct perf_buffer *rb, unsigned long head)
{
	if (!READ_ONCE(rb->wakeup_pending))
		return false;

	WRITE_ONCE(rb->wakeup_pending, false);
	/* Pairs with the cmpxchg on rb->head, which a writer does before it sets the flag. */
	smp_mb();
	/* The request may be for a record beyond @head, so its publisher must wake too. */
	if (local_read(&rb->head) != head)
		WRITE_ONCE(rb->wakeup_pending, true);
	return true;
}

/**
 * perf_ring_commit_shared() - undo perf_ring_enter_shared(), and publish if no writer remains
 * @rb: a shared ring
 *
 * Context: That of perf_ring_enter_shared().
 * Return: true if the caller must wake the reader.
 */
bool perf_ring_commit_shared(struct perf_buffer *rb)
{
	bool wakeup = false;

	for (;;) {
		unsigned long head = local_read(&rb->head);

		/* Pairs with the cmpxchg on rb->head: each writer below @head is in rb->nest. */
		smp_rmb();
		if (decrement_nest(rb, 1) != 1)
			return wakeup;

		/* No other writer can see rb->nest == 1 until the decrement below. */
		WRITE_ONCE(rb->user_page->data_head, head);
		wakeup |= consume_wakeup(rb, head);
		if (decrement_nest(rb, 0) != 1)
			return wakeup;

		/* A writer that entered and committed meanwhile has published nothing. */
		if (local_read(&rb->head) == head && !READ_ONCE(rb->wakeup_pending))
			return wakeup;
		perf_ring_enter_shared(rb);
	}
}
