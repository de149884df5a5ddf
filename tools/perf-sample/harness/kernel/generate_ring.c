// SPDX-License-Identifier: GPL-2.0
/* Generate a ring buffer in a random state, with a bias towards boundary values. */
#include <linux/poll.h>

#include "differential.h"

/**
 * generate_ring_attr() - generate the attributes that control how an event writes its ring
 * @attr: receives them
 *
 * With event->cpu == -1, attr.inherit makes the ring a shared one.
 */
void generate_ring_attr(struct perf_event_attr *attr)
{
	attr->inherit = random_chance(8);
	attr->sample_id_all = random_chance(2);
	attr->write_backward = random_chance(4);
	attr->watermark = random_chance(4);
	attr->wakeup_events = random_chance(2) ? random_below(4) : 0;
}

/**
 * generate_tail() - store an arbitrary value to data_tail, as user space may
 * @context: the case
 */
void generate_tail(struct test_context *context)
{
	struct perf_buffer *rb = context->rb;
	u64 head = local_read(&rb->head), *tail = &rb->user_page->data_tail;
	u64 distance = random_below(random_chance(2) ? 2 * perf_data_size(rb) : 512);

	if (random_chance(2))
		distance &= ~7;
	if (random_chance(2))
		distance = -distance;

	switch (random_below(5)) {
	case 0:
		*tail = random_u64();
		break;
	case 1:
		*tail ^= BIT_ULL(random_below(64));
		break;
	case 2:
		*tail += distance;
		break;
	default:
		*tail = head + distance;
	}
}

/* Return the number of bytes written so far: the head, negated in a backward ring. */
static unsigned long generate_position(unsigned long ring_size)
{
	static const long boundaries[] = { BIT(31), -BIT(31), BIT(32), -BIT(32), BIT(63), 0 };
	unsigned long position = random_u64();

	if (random_chance(16))
		return 0;
	if (random_chance(3)) {
		position = boundaries[random_below(ARRAY_SIZE(boundaries))];
		return position - (random_below(random_chance(2) ? ring_size : 256) & ~7);
	}

	position = position >> random_below(57) & ~7UL;
	if (random_chance(4))
		return position;
	/* The next record probably crosses a page boundary. */
	return (position | (PAGE_SIZE - 8)) - random_below(48) * 8;
}

static long generate_watermark(unsigned long ring_size)
{
	switch (random_below(8)) {
	case 0:
		return 1 + random_below(8);
	case 1:
		return ring_size - random_below(8);
	case 2 ... 3:
		return 1 + random_below(512);
	case 4 ... 5:
		return 1 + random_below(ring_size);
	default:
		return ring_size / 2;
	}
}

static void generate_offsets(struct perf_buffer *rb, bool backward)
{
	unsigned long size = perf_data_size(rb), position = generate_position(size), unread;

	unread = random_chance(8) ? size - 8 - random_below(64) * 8 : random_below(size / 64) * 8;
	local_set(&rb->head, backward ? -position : position);
	rb->user_page->data_head = local_read(&rb->head);
	rb->user_page->data_tail = backward ? unread - position : position - unread;
	rb->watermark = generate_watermark(size);
	local_set(&rb->wakeup, position - random_below(rb->watermark));
}

/**
 * generate_ring() - give @context->primary_event a ring that is filled with RING_POISON
 * @context: receives the ring
 * @nr_pages: its size; a power of two, up to MAX_RING_PAGES
 */
void generate_ring(struct test_context *context, unsigned int nr_pages)
{
	const struct perf_event_attr *attr = &context->primary_event->attr;
	size_t memory_size = nr_pages * RING_PAGE_STRIDE;
	void *pages[MAX_RING_PAGES];
	struct perf_buffer *rb;

	context->ring_memory = memset(harness_alloc(memory_size, 64), RING_POISON, memory_size);
	for (int i = 0; i < nr_pages; i++)
		pages[i] = context->ring_memory + i * RING_PAGE_STRIDE;
	rb = harness_create_ring_from_pages(context->primary_event, pages, nr_pages);
	context->rb = rb;

	rb->overwrite = random_chance(attr->write_backward ? 2 : 8);
	generate_offsets(rb, attr->write_backward);
	if (random_chance(16))
		generate_tail(context);
	rb->paused = random_chance(64);
	atomic_set(&rb->poll, random_chance(2) ? EPOLLIN : 0);
	local_set(&rb->lost, random_chance(12) ? 1 + random_below(1000) : 0);
	local_set(&rb->events, random_below(attr->wakeup_events ?: 1));
}
