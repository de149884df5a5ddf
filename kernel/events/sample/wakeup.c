// SPDX-License-Identifier: GPL-2.0
/*
 * Wake a ring's readers, with no interrupt while an earlier wake-up is unconsumed.
 *
 * A wake-up sets rb->poll, and perf_poll() clears it. A waiter that has been woken polls
 * before it sleeps again, so while rb->poll is set, a further wake-up is not urgent.
 *
 *	writer				reader
 *
 *	store data_head			xchg(&rb->poll, 0) (F)
 *	(E) smp_mb()
 *	load rb->poll			load data_head
 *
 * Either the writer sees the poll and wakes at once, or the reader sees the record.
 *
 * A few waiters do sleep while rb->poll is set: an edge-triggered epoll on another epoll,
 * which polls only its first ready file; those of an event that has exited; and those of an
 * event that has joined the ring since. So the wake-up is deferred to the next tick, and
 * not dropped.
 */
#include "reserve.h"

/* NMI-safe. */
static bool can_defer_wakeup(struct perf_buffer *rb, struct perf_event *event)
{
	/* On PREEMPT_RT, a lazy irq_work would delay the urgent ones behind it in the list. */
	if (IS_ENABLED(CONFIG_PREEMPT_RT))
		return false;
	/* Each wake-up sends a SIGIO, whose handler need not poll. */
	if (!atomic_read(&rb->poll) || READ_ONCE(event->fasync))
		return false;

	smp_mb(); /* (E), pairs with (F) and with the barrier in irq_work_single() */
	return atomic_read(&rb->poll);
}

/**
 * perf_ring_queue_wakeup() - make a ring readable, and wake its waiters
 * @rb: the ring, after the store to its data_head
 * @event: an event that writes to it
 *
 * Context: Any, including NMI, with preemption disabled.
 */
void perf_ring_queue_wakeup(struct perf_buffer *rb, struct perf_event *event)
{
	struct perf_output_handle handle __uninitialized;

	handle.event = event->plan.primary_event;
	handle.rb = rb;

	if (!can_defer_wakeup(rb, handle.event)) {
		perf_output_wakeup(&handle);
	} else if (!irq_work_is_pending(&rb->deferred_wakeup)) {
		WRITE_ONCE(rb->wakeup_deferred, true);
		irq_work_queue(&rb->deferred_wakeup);
	}
}

/**
 * perf_ring_run_deferred_wakeup() - wake a ring's waiters, unless one has polled meanwhile
 * @work: the ring's deferred_wakeup
 *
 * Context: That of an irq_work; not NMI.
 */
void perf_ring_run_deferred_wakeup(struct irq_work *work)
{
	struct perf_buffer *rb = container_of(work, struct perf_buffer, deferred_wakeup);
	struct perf_event *event;
	int context;

	if (!atomic_read(&rb->poll))
		return;

	/* As in perf_pending_irq(): the scheduler's tracepoints must not wake the ring again. */
	context = perf_swevent_get_recursion_context();
	scoped_guard(rcu)
		list_for_each_entry_rcu(event, &rb->event_list, rb_entry)
			wake_up_all(&event->waitq);
	if (context >= 0)
		perf_swevent_put_recursion_context(context);
}

/**
 * perf_ring_postpone_free() - wait another grace period if a deferred wake-up may run
 * @rcu_head: that of a ring which has no writers any more
 *
 * Context: An RCU callback.
 * Return: false if the ring can be freed now.
 */
bool perf_ring_postpone_free(struct rcu_head *rcu_head)
{
	struct perf_buffer *rb = container_of(rcu_head, struct perf_buffer, rcu_head);

	if (!rb->wakeup_deferred)
		return false;

	/* Once the work is idle, one more grace period ends a run that a later one overtook. */
	rb->wakeup_deferred = irq_work_is_busy(&rb->deferred_wakeup);
	call_rcu(rcu_head, rb_free_rcu);
	return true;
}
