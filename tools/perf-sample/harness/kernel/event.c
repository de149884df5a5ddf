// SPDX-License-Identifier: GPL-2.0
/* Events and rings. The kernel's own code computes all values that derive from an attr. */
#include <linux/pid_namespace.h>
#include <linux/sched/clock.h>

#include "linked.h"

static void read_nothing(struct perf_event *event)
{
}

static struct perf_cpu_pmu_context cpu_pmu_context;
static DEFINE_PER_CPU(struct perf_cpu_pmu_context *, cpu_pmu_context_pointer) = &cpu_pmu_context;
static struct pmu pmu = { .read = read_nothing, .cpu_pmu_context = &cpu_pmu_context_pointer };
static struct perf_event_context context;
static u64 last_id;

static struct tracked_ring {
	struct perf_buffer *rb;
	unsigned long head;
} rings[8];
static int nr_rings;

static struct perf_callchain_entry *watched_callchain;
static u32 expected_nr_frames;

u64 harness_nr_wakeups;
u64 (*harness_normalize_word)(u64 word);

bool irq_work_queue(struct irq_work *work)
{
	harness_nr_wakeups++;
	return true;
}

/**
 * harness_reset_events() - discard all events and rings
 */
void harness_reset_events(void)
{
	max_samples_per_tick = INT_MAX;
	last_id = 100;
	nr_rings = 0;
	watched_callchain = NULL;
	harness_normalize_word = NULL;
	harness_nr_wakeups = 0;
}

/**
 * harness_alloc_event() - create an active event that still needs harness_init_event()
 * @attr: its attributes
 *
 * Return: the event, whose id, ns, parent, pmu and attr may still be changed.
 */
struct perf_event *harness_alloc_event(const struct perf_event_attr *attr)
{
	struct perf_event *event = harness_zalloc(sizeof(*event));

	event->attr = *attr;
	event->attr.sample_period = attr->sample_period ?: 4000;
	event->attr.sample_max_stack = attr->sample_max_stack ?: PERF_MAX_STACK_DEPTH;
	event->hw.sample_period = event->attr.sample_period;
	event->hw.last_period = event->attr.sample_period;
	event->id = ++last_id;
	event->ns = &init_pid_ns;
	event->pmu = &pmu;
	event->ctx = &context;
	event->state = PERF_EVENT_STATE_ACTIVE;
	event->clock = local_clock;
	event->group_leader = event;
	INIT_LIST_HEAD(&event->sibling_list);
	event->overflow_handler = attr->write_backward ? perf_event_output_backward :
							 perf_event_output_forward;
	return event;
}

/**
 * harness_init_event() - compute an event's sizes and plan
 * @event: from harness_alloc_event()
 */
void harness_init_event(struct perf_event *event)
{
	if (HARNESS_STOCK) {
		perf_event__id_header_size(event);
		perf_event__header_size(event);
	} else {
		perf_sample_plan_init(event);
	}
}

/**
 * harness_create_event() - create an event that is ready for samples, but has no ring
 * @attr: its attributes
 *
 * Return: the event.
 */
struct perf_event *harness_create_event(const struct perf_event_attr *attr)
{
	struct perf_event *event = harness_alloc_event(attr);

	harness_init_event(event);
	return event;
}

/**
 * harness_inherit_event() - create a child event, as fork() does
 * @parent: the event that was opened
 *
 * Return: the child, which writes to @parent's ring.
 */
struct perf_event *harness_inherit_event(struct perf_event *parent)
{
	struct perf_event *event = harness_alloc_event(&parent->attr);

	event->parent = parent;
	event->clock = parent->clock;
	event->ns = &harness_child_ns;	/* must be ignored in favour of @parent's */
	harness_init_event(event);
	return event;
}

/**
 * harness_join_group() - add an event to a group
 * @event: the new sibling
 * @leader: the group's leader
 */
void harness_join_group(struct perf_event *event, struct perf_event *leader)
{
	struct perf_event *sibling;

	event->group_leader = leader;
	list_add_tail(&event->sibling_list, &leader->sibling_list);
	leader->nr_siblings++;

	/* A plan does not depend on the group. */
	if (!HARNESS_STOCK)
		return;
	perf_event__header_size(leader);
	list_for_each_entry(sibling, &leader->sibling_list, sibling_list)
		perf_event__header_size(sibling);
}

/**
 * harness_attach_ring() - make an event write to a ring, as ring_buffer_attach() does
 * @event: the event; not an inherited one
 * @rb: the ring, which has no running writer
 */
void harness_attach_ring(struct perf_event *event, struct perf_buffer *rb)
{
#if !HARNESS_STOCK
	perf_ring_add_writer(rb, event);
#endif
	RCU_INIT_POINTER(event->rb, rb);
}

/**
 * harness_create_ring_from_pages() - give an event a ring that harness_drain_rings() ignores
 * @event: the event
 * @pages: the data pages
 * @count: the number of @pages; a power of two
 *
 * Return: the ring, as for a writable mapping with the default watermark.
 */
struct perf_buffer *harness_create_ring_from_pages(struct perf_event *event, void **pages,
						   unsigned int count)
{
	struct perf_buffer *rb = harness_zalloc(struct_size(rb, data_pages, count));

	rb->user_page = harness_alloc(sizeof(*rb->user_page), PAGE_SIZE);
	rb->user_page->data_head = 0;
	rb->user_page->data_tail = 0;
	memcpy(rb->data_pages, pages, count * sizeof(*pages));
	rb->nr_pages = count;
	rb->watermark = perf_data_size(rb) / 2;
	refcount_set(&rb->refcount, 1);
	INIT_LIST_HEAD(&rb->event_list);
	harness_attach_ring(event, rb);
	return rb;
}

/**
 * harness_create_ring() - give an event a zeroed ring, whose records the host compares
 * @event: the event; others may share the ring through their rb field
 * @pages: a power of two, up to DEFAULT_RING_PAGES
 *
 * Return: the ring. As in a kernel, the pages are not contiguous.
 */
struct perf_buffer *harness_create_ring(struct perf_event *event, unsigned int pages)
{
	char *memory = harness_alloc(pages * PAGE_SIZE, PAGE_SIZE);
	void *page_list[DEFAULT_RING_PAGES];

	if (nr_rings == ARRAY_SIZE(rings) || pages > DEFAULT_RING_PAGES)
		harness_fail("too many rings or pages: nr_rings=%d pages=%u", nr_rings, pages);

	memset(memory, 0, pages * PAGE_SIZE);
	for (int i = 0; i < pages; i++)
		page_list[i] = memory + (i * 37 & (pages - 1)) * PAGE_SIZE;
	rings[nr_rings] =
		(struct tracked_ring){ harness_create_ring_from_pages(event, page_list, pages) };
	return rings[nr_rings++].rb;
}

/**
 * harness_watch_callchain() - create a callchain that harness_drain_rings() emits
 * @nr_frames: the number of frames that it must have by then
 *
 * Return: the callchain.
 */
struct perf_callchain_entry *harness_watch_callchain(u32 nr_frames)
{
	expected_nr_frames = nr_frames;
	watched_callchain =
		harness_zalloc(struct_size(watched_callchain, ip, PERF_MAX_STACK_DEPTH));
	return watched_callchain;
}

static void emit_words(u64 *words, size_t size)
{
	for (size_t i = 0; harness_normalize_word && i < size / sizeof(*words); i++)
		words[i] = harness_normalize_word(words[i]);
	harness_emit(words, size);
}

static void drain_ring(struct tracked_ring *ring)
{
	struct perf_buffer *rb = ring->rb;
	unsigned long head = rb->user_page->data_head;
	bool backward = (long)(head - ring->head) < 0;
	unsigned long offset = backward ? head : ring->head, end = backward ? ring->head : head;

	while (offset != end) {
		void *bytes = rb->data_pages[offset / PAGE_SIZE & (rb->nr_pages - 1)] +
			      offset % PAGE_SIZE;
		size_t size = min(end - offset, PAGE_SIZE - offset % PAGE_SIZE);

		emit_words(bytes, size);
		/* Stock skips padding, which must still be zero after the ring wraps. */
		memset(bytes, 0, size);
		offset += size;
	}
	ring->head = head;
	harness_emit_u64(head);
	harness_emit_u64(local_read(&rb->lost));
}

/**
 * harness_drain_rings() - emit the new records of all tracked rings, and harness_nr_wakeups
 *
 * The host calls this after each test case, and after each checked benchmark iteration.
 */
void harness_drain_rings(void)
{
	for (int i = 0; i < nr_rings; i++)
		drain_ring(&rings[i]);
	if (watched_callchain) {
		EXPECT_EQ(watched_callchain->nr, expected_nr_frames);
		emit_words(watched_callchain->ip, watched_callchain->nr * sizeof(u64));
	}
	harness_emit_u64(harness_nr_wakeups);
}
