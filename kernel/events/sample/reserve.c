// SPDX-License-Identifier: GPL-2.0
/*
 * The slow path of reservations, for records of any type, and the accounting of
 * lost records. reserve.h describes the protocol. All functions are NMI-safe.
 */
#include "reserve.h"
#include "sample_id.h"

struct lost_record {
	struct perf_event_header	header;
	u64				id;
	u64				nr_lost;
};

/**
 * perf_ring_wake_reader() - clear rb->wakeup_pending, and wake the reader
 * @rb: a ring that is not shared
 * @event: an event that writes to it
 *
 * Context: Any, including NMI.
 */
void perf_ring_wake_reader(struct perf_buffer *rb, struct perf_event *event)
{
	WRITE_ONCE(rb->wakeup_pending, false);
	perf_ring_queue_wakeup(rb, event);
}

static __always_inline void enter_ring(struct perf_buffer *rb, bool shared)
{
	if (unlikely(shared))
		perf_ring_enter_shared(rb);
	else
		perf_ring_enter_local(rb);
}

/**
 * perf_ring_commit() - end a reservation, and publish it unless another is in progress
 * @rb: the ring, shared or not
 * @event: the event that wrote
 *
 * Context: Any, including NMI, with preemption disabled since the reservation.
 */
void perf_ring_commit(struct perf_buffer *rb, struct perf_event *event)
{
	if (likely(!READ_ONCE(rb->shared)))
		perf_ring_commit_local(rb, event);
	else if (perf_ring_commit_shared(rb))
		perf_ring_queue_wakeup(rb, event);
}

/* Return the number of bytes that may be reserved at @head. */
static __always_inline unsigned long get_free_space(struct perf_buffer *rb, unsigned long head,
						    bool backward, bool shared)
{
	unsigned long size = perf_data_size(rb), unpublished;

	if (!rb->overwrite)
		return perf_ring_get_tail_space(rb, head, backward);
	if (likely(!shared))
		return size;

	/* Do not overwrite a record that another CPU is still writing. */
	unpublished = perf_ring_head_to_bytes(head - READ_ONCE(rb->user_page->data_head), backward);
	return size - min(unpublished, size);
}

/* Load rb->head into *@head, and return true if @size bytes are free there. */
static __always_inline bool has_free_space(struct perf_buffer *rb, unsigned long size,
					   bool backward, bool shared, long *head)
{
	do {
		*head = local_read(&rb->head);
		/* (A), pairs with (D) */
		if (likely(size <= get_free_space(rb, *head, backward, shared)))
			return true;
		/* A tail that has passed a stale *@head looks like a full ring. Pairs with (B). */
		smp_rmb();
	} while (*head != local_read(&rb->head));

	return false;
}

/* Request a wake-up if the record that ends at @head passes the watermark. */
static __always_inline void check_watermark(struct perf_buffer *rb, unsigned long head,
					    bool backward, bool shared)
{
	unsigned long stamp = local_read(&rb->wakeup), increment = rb->watermark;
	long lag = perf_ring_get_wakeup_lag(head, stamp, backward);

	if (likely(lag <= rb->watermark))
		return;

	/* While records exceed the watermark, @lag grows. It must not overflow on 32 bits. */
	if (unlikely(lag > LONG_MAX / 2))
		increment = max_t(unsigned long, increment, lag - LONG_MAX / 4);
	/* If this fails, another writer has advanced the stamp. */
	perf_ring_try_cmpxchg(&rb->wakeup, stamp, stamp + increment, shared);
	WRITE_ONCE(rb->wakeup_pending, true);
}

/* Reserve @size bytes for @handle, unless @rb is full. perf_ring_commit() must follow. */
static __always_inline bool reserve_slow(struct perf_output_handle *handle, struct perf_buffer *rb,
					 struct perf_event *event, unsigned long size)
{
	bool backward = event->plan.backward, shared = READ_ONCE(rb->shared);
	unsigned long new, start;
	long old;

	/* Test first: failing writers on many CPUs could keep rb->nest above 1 indefinitely. */
	if (unlikely(!has_free_space(rb, size, backward, shared, &old)))
		return false;

	enter_ring(rb, shared);
	for (;;) {
		new = perf_ring_advance_head(old, size, backward, &start);
		if (likely(perf_ring_try_cmpxchg(&rb->head, old, new, shared)))
			break;
		if (!has_free_space(rb, size, backward, shared, &old)) {
			perf_ring_commit(rb, event);
			return false;
		}
	}

	check_watermark(rb, new, backward, shared);
	perf_output_init_handle(handle, event, rb, start);
	return true;
}

static noinline int count_lost_record(struct perf_buffer *rb, struct perf_event *event)
{
	bool shared, first_loss;

	/* A mapping of only the control page does not ask for records. */
	if (!rb || !rb->nr_pages)
		return -ENOSPC;

	shared = READ_ONCE(rb->shared);
	first_loss = perf_ring_add_return(&rb->lost, 1, shared) == 1;
	atomic64_inc(&event->plan.primary_event->lost_samples);

	/*
	 * The ring may be full below its watermark, so make it readable. poll()
	 * clears rb->poll, which limits this to one wake-up for each poll().
	 */
	if ((first_loss || !atomic_read(&rb->poll)) && !READ_ONCE(rb->paused) &&
	    !READ_ONCE(rb->wakeup_pending)) {
		enter_ring(rb, shared);
		WRITE_ONCE(rb->wakeup_pending, true);
		perf_ring_commit(rb, event);
	}
	return -ENOSPC;
}

/**
 * perf_event_drop_record() - count a record as lost
 * @event: the event that cannot write it
 *
 * Context: Any, including NMI, with preemption disabled.
 * Return: -ENOSPC
 */
int perf_event_drop_record(struct perf_event *event)
{
	return count_lost_record(perf_event_get_rb_rcu(event), event);
}

static unsigned int get_lost_record_size(struct perf_event *event)
{
	return sizeof(struct lost_record) + perf_trailer_size(event);
}

static void emit_lost_record(struct perf_output_handle *handle, struct perf_sample_data *trailer)
{
	struct perf_event *event = handle->event;
	struct perf_buffer *rb = handle->rb;
	struct lost_record record = {
		.header.type	= PERF_RECORD_LOST,
		.header.size	= get_lost_record_size(event),
		.id		= event->id,
		.nr_lost	= perf_ring_xchg(&rb->lost, 0, READ_ONCE(rb->shared)),
	};

	perf_output_put(handle, record);
	perf_event__output_id_sample(event, handle, trailer);
}

/* Write a PERF_RECORD_LOST with the time of @next, so that timestamps stay in order. */
static noinline void emit_lost_record_before(struct perf_output_handle *handle,
					     const struct perf_sample_data *next)
{
	struct perf_sample_data trailer __uninitialized;
	struct perf_event *event = handle->event;
	u64 flags = event->plan.required_flags;

	perf_sample_save_id_fields(&trailer, event, flags & PERF_SAMPLE_ID_MASK);
	if (event->attr.sample_id_all && (flags & PERF_SAMPLE_TIME))
		trailer.time = next->time;
	emit_lost_record(handle, &trailer);
}

/**
 * perf_ring_can_output_lost() - test for a pending PERF_RECORD_LOST that has space
 * @rb: the ring
 * @event: an event of the ring
 *
 * Context: Any, including NMI, on any CPU.
 * Return: true if perf_ring_output_lost() would write now.
 */
bool perf_ring_can_output_lost(struct perf_buffer *rb, struct perf_event *event)
{
	long head;

	return local_read(&rb->lost) && !READ_ONCE(rb->paused) &&
	       has_free_space(rb, get_lost_record_size(event), event->plan.backward,
			      READ_ONCE(rb->shared), &head);
}

/**
 * perf_ring_output_lost() - write a pending PERF_RECORD_LOST, if it has space, and wake the reader
 * @rb: the ring
 * @event: an event of the ring
 * @trailer: the values for sample_id_all
 *
 * Context: Any, including NMI, with preemption disabled. Unless @rb is shared,
 * no other CPU may write to it meanwhile.
 */
void perf_ring_output_lost(struct perf_buffer *rb, struct perf_event *event,
			   struct perf_sample_data *trailer)
{
	struct perf_output_handle handle;

	if (!perf_ring_can_output_lost(rb, event) ||
	    !reserve_slow(&handle, rb, event, get_lost_record_size(event)))
		return;

	emit_lost_record(&handle, trailer);
	WRITE_ONCE(rb->wakeup_pending, true);
	perf_ring_commit(rb, event);
}

/**
 * perf_ring_reserve() - reserve space in an event's ring, whatever the ring's state
 * @handle: receives the reservation
 * @data: the record's time, if it has one
 * @event: the event
 * @size: the number of bytes
 *
 * If records were lost, a PERF_RECORD_LOST is written first.
 *
 * Context: Any, including NMI, with preemption disabled.
 * Return: 0, after which perf_ring_commit() must be called; or -ENOSPC.
 */
int perf_ring_reserve(struct perf_output_handle *handle, struct perf_sample_data *data,
		      struct perf_event *event, unsigned int size)
{
	struct perf_buffer *rb = perf_event_get_rb_rcu(event);
	unsigned long lost_record_size = 0;

	if (unlikely(!rb || READ_ONCE(rb->paused)))
		return count_lost_record(rb, event);

	if (unlikely(local_read(&rb->lost))) {
		lost_record_size = get_lost_record_size(event);
		/* If both can never fit, PERF_RECORD_LOST stays pending. */
		if (rb->overwrite && lost_record_size + size > perf_data_size(rb))
			lost_record_size = 0;
	}

	if (unlikely(!reserve_slow(handle, rb, event, lost_record_size + size)))
		return count_lost_record(rb, event);

	if (unlikely(lost_record_size))
		emit_lost_record_before(handle, data);
	return 0;
}

/**
 * perf_output_begin() - reserve space for one or more records
 * @handle: receives the reservation
 * @data: a prepared sample, or the values from perf_event_header__init()
 * @event: the event that writes
 * @size: the number of bytes
 *
 * Context: Any, including NMI. Preemption is disabled until perf_output_end().
 * Return: 0, or -ENOSPC if there is no space, which counts as one lost record.
 */
int perf_output_begin(struct perf_output_handle *handle, struct perf_sample_data *data,
		      struct perf_event *event, unsigned int size)
{
	int err;

	preempt_disable();
	err = perf_ring_reserve(handle, data, event, size);
	if (err)
		preempt_enable();

	return err;
}

/**
 * perf_output_end() - commit a reservation that has been written
 * @handle: the reservation
 *
 * Context: That of perf_output_begin().
 */
void perf_output_end(struct perf_output_handle *handle)
{
	perf_ring_commit(handle->rb, handle->event);
	preempt_enable();
}
