// SPDX-License-Identifier: GPL-2.0
/*
 * Map, unmap, pause and read rings.
 *
 * A forward ring with a writable mapping is read while events write to it. In
 * any other ring, a writer may overwrite what the reader parses, so the reader
 * first pauses it and waits for the writers.
 */
#include <linux/membarrier.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>

#include "workload.h"

/*
 * Held for reading while a ring must stay paused, and for writing by
 * pause_output(), whose event may be redirected to any ring.
 */
static pthread_rwlock_t pause_lock = PTHREAD_RWLOCK_INITIALIZER;

const char *check_membarrier(void)
{
	long commands = syscall(__NR_membarrier, MEMBARRIER_CMD_QUERY, 0, 0);

	return commands > 0 && commands & MEMBARRIER_CMD_GLOBAL ? NULL : "no MEMBARRIER_CMD_GLOBAL";
}

static bool is_backward(const struct event *event)
{
	return event->format->attr.write_backward;
}

static bool is_readable_live(const struct event *event)
{
	return !event->overwrite && !is_backward(event);
}

static void *create_mapping(const struct event *event)
{
	void *page = mmap(NULL, PAGE_BYTES + event->data_size,
			  PROT_READ | (event->overwrite ? 0 : PROT_WRITE), MAP_SHARED, event->fd,
			  0);

	return page == MAP_FAILED ? NULL : page;
}

static void remove_mapping(const struct event *event, void *page)
{
	CHECK_SYSCALL(munmap(page, PAGE_BYTES + event->data_size));
}

/* Call @function with ring_lock held, if the event has a mapping. */
static bool call_with_ring(struct event *event, bool (*function)(struct event *event))
{
	bool result;

	pthread_mutex_lock(&event->ring_lock);
	result = event->page && function(event);
	pthread_mutex_unlock(&event->ring_lock);
	return result;
}

/* Return data_head, which must not have moved against the ring's direction. */
static unsigned long load_head(struct event *event)
{
	unsigned long head = __atomic_load_n(&event->page->data_head, __ATOMIC_ACQUIRE);
	long distance = head - event->last_head;

	if (is_backward(event) ? distance > 0 : distance < 0)
		die("data_head moved from %#lx to %#lx with write_backward %d",
		    event->last_head, head, is_backward(event));
	event->last_head = head;
	return head;
}

static void store_tail(struct event *event, unsigned long tail)
{
	__atomic_store_n(&event->page->data_tail, tail, __ATOMIC_RELEASE);
}

bool map_ring(struct event *event)
{
	void *page;

	pthread_mutex_lock(&event->ring_lock);
	page = event->page ? NULL : create_mapping(event);
	/* A redirected event maps its target's ring, which already has a reader. */
	if (page && __atomic_load_n(&event->redirected, __ATOMIC_SEQ_CST)) {
		remove_mapping(event, page);
		page = NULL;
	}
	if (page) {
		event->page = page;
		event->last_head = 0;
		event->parsed_head = 0;
	}
	pthread_mutex_unlock(&event->ring_lock);
	return page;
}

static bool unmap_ring_locked(struct event *event)
{
	remove_mapping(event, event->page);
	event->page = NULL;
	return true;
}

bool unmap_ring(struct event *event)
{
	return call_with_ring(event, unmap_ring_locked);
}

/* This takes no lock, so that it races with other mmap() and munmap() calls on the event. */
bool map_ring_temporarily(struct event *event)
{
	char *page = create_mapping(event);

	if (!page)
		return false;
	load_byte(page + random_below(PAGE_BYTES + event->data_size));
	remove_mapping(event, page);
	return true;
}

bool pause_output(struct event *event)
{
	bool paused = !ioctl(event->fd, PERF_EVENT_IOC_PAUSE_OUTPUT, 1);

	access_memory();
	pthread_rwlock_wrlock(&pause_lock);
	ioctl(event->fd, PERF_EVENT_IOC_PAUSE_OUTPUT, 0);
	pthread_rwlock_unlock(&pause_lock);
	return paused;
}

static bool read_live_ring_locked(struct event *event)
{
	unsigned long head = load_head(event), tail = event->page->data_tail;

	if (!is_readable_live(event) || head == tail)
		return false;
	if (head - tail > event->data_size)
		die("data_head %#lx is more than data_size %#zx ahead of data_tail %#lx",
		    head, event->data_size, tail);
	verify_records(event, tail, head - tail, false);
	store_tail(event, head);
	return true;
}

bool read_live_ring(struct event *event)
{
	return call_with_ring(event, read_live_ring_locked);
}

/* Writers run in RCU read-side critical sections, and membarrier() waits for a grace period. */
static void stop_writers(struct event *event)
{
	pthread_rwlock_rdlock(&pause_lock);
	CHECK_SYSCALL(ioctl(event->fd, PERF_EVENT_IOC_PAUSE_OUTPUT, 1));
	CHECK_SYSCALL(syscall(__NR_membarrier, MEMBARRIER_CMD_GLOBAL, 0, 0));
}

/* Mark every record as read, and undo stop_writers(). */
static void restart_writers(struct event *event)
{
	event->parsed_head = load_head(event);
	if (!event->overwrite)
		store_tail(event, event->parsed_head);
	CHECK_SYSCALL(ioctl(event->fd, PERF_EVENT_IOC_PAUSE_OUTPUT, 0));
	pthread_rwlock_unlock(&pause_lock);
}

static bool read_paused_ring_locked(struct event *event)
{
	unsigned long head, size;
	bool wrapped;

	if (is_readable_live(event) || load_head(event) == event->parsed_head)
		return false;
	stop_writers(event);
	head = load_head(event);
	size = is_backward(event) ? event->parsed_head - head : head - event->parsed_head;
	wrapped = size > event->data_size;
	/* In a forward ring that has wrapped, no record's offset is known. */
	if (is_backward(event))
		verify_records(event, head, MIN(size, event->data_size), wrapped);
	else if (!wrapped)
		verify_records(event, event->parsed_head, size, false);
	restart_writers(event);
	return is_backward(event) || !wrapped;
}

bool read_paused_ring(struct event *event)
{
	return call_with_ring(event, read_paused_ring_locked);
}

/* An arbitrary data_tail lets the kernel overwrite unread records, so discard them. */
static bool move_data_tail_locked(struct event *event)
{
	if (event->overwrite || !event->data_size)
		return false;
	for (int i = 0; i < 4; i++) {
		long distance = random_below(4 * event->data_size) - 2 * event->data_size;

		store_tail(event, random_one_in(4) ? random_u64() : load_head(event) + distance);
		retire_instructions();
	}
	stop_writers(event);
	restart_writers(event);
	return true;
}

bool move_data_tail(struct event *event)
{
	return call_with_ring(event, move_data_tail_locked);
}
