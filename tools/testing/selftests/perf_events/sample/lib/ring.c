// SPDX-License-Identifier: GPL-2.0
#include <stdio.h>
#include <string.h>
#include <linux/hw_breakpoint.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>

#include "ring.h"
#include "system.h"

/**
 * make_event_attr() - Build the attr of a disabled event with sample_period 1
 * @type: the PMU
 * @config: the event
 * @sample_type: the fields
 *
 * Return: the attributes.
 */
struct perf_event_attr make_event_attr(__u32 type, __u64 config, __u64 sample_type)
{
	return (struct perf_event_attr){
		.type = type,
		.size = sizeof(struct perf_event_attr),
		.config = config,
		.sample_period = 1,
		.sample_type = sample_type,
		.disabled = 1,
	};
}

/**
 * make_fault_attr() - Build the attr for minor faults, sampled after the page is mapped
 * @sample_type: the fields
 *
 * Return: the attributes.
 */
struct perf_event_attr make_fault_attr(__u64 sample_type)
{
	return make_event_attr(PERF_TYPE_SOFTWARE, PERF_COUNT_SW_PAGE_FAULTS_MIN, sample_type);
}

/**
 * make_watchpoint_attr() - Build the attr of a read/write watchpoint on one byte
 * @addr: the byte
 * @sample_type: the fields
 *
 * Return: the attributes.
 */
struct perf_event_attr make_watchpoint_attr(__u64 addr, __u64 sample_type)
{
	struct perf_event_attr attr = make_event_attr(PERF_TYPE_BREAKPOINT, 0, sample_type);

	attr.bp_type = HW_BREAKPOINT_RW;
	attr.bp_addr = addr;
	attr.bp_len = HW_BREAKPOINT_LEN_1;
	return attr;
}

/**
 * make_tracepoint_attr() - Build the attr of a tracepoint
 * @name: as in "sched/sched_switch"
 * @sample_type: the fields
 *
 * Return: the attributes, with a config of -1 if tracefs has no such event.
 */
struct perf_event_attr make_tracepoint_attr(const char *name, __u64 sample_type)
{
	char path[PATH_MAX];

	snprintf(path, sizeof(path), "/sys/kernel/tracing/events/%s/id", name);
	return make_event_attr(PERF_TYPE_TRACEPOINT, read_number(path), sample_type);
}

/**
 * event_open() - Call perf_event_open(), which may fail
 * @attr: the event
 * @pid: the task; 0 for the caller, -1 for any
 * @cpu: the CPU, or -1 for any
 * @group: the leader, or -1
 *
 * Return: the descriptor, or -1 with errno set.
 */
int event_open(const struct perf_event_attr *attr, pid_t pid, int cpu, int group)
{
	struct perf_event_attr copy = *attr;	/* the kernel may write to it */

	return syscall(__NR_perf_event_open, &copy, pid, cpu, group, PERF_FLAG_FD_CLOEXEC);
}

/**
 * event_get_id() - Get an event's id
 * @fd: the event
 *
 * Return: the id.
 */
__u64 event_get_id(int fd)
{
	__u64 id;

	CHECK_SYSCALL(ioctl(fd, PERF_EVENT_IOC_ID, &id));
	return id;
}

/**
 * event_read_count() - Read an event that has no PERF_FORMAT_GROUP
 * @attr: its attributes
 * @fd: the event
 *
 * Return: the value, and the lost samples if the format has them.
 */
struct sample_count event_read_count(const struct perf_event_attr *attr, int fd)
{
	__u64 words[5];
	long last = CHECK_SYSCALL(read(fd, words, sizeof(words))) / 8 - 1;

	return (struct sample_count){
		.value = words[0],
		.lost = attr->read_format & PERF_FORMAT_LOST ? words[last] : 0,
	};
}

/**
 * ring_map() - Map an event's ring
 * @attr: the event's attributes
 * @fd: event_open()'s return value; -1 fails the test
 * @pages: the size of the data area, a power of two
 * @overwrite: map it read-only, so that new records overwrite old ones
 *
 * Return: the ring, which now owns @fd. Reading it causes no page fault.
 */
struct ring *ring_map(const struct perf_event_attr *attr, int fd, int pages, bool overwrite)
{
	struct ring *ring;

	if (fd < 0)
		die("perf_event_open: %m");
	ring = map_pages(sizeof(*ring), PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_POPULATE, -1);
	ring->attr = *attr;
	ring->fd = fd;
	ring->size = pages * PAGE_BYTES;
	ring->overwrite = overwrite;
	ring->page = map_pages(ring->size + PAGE_BYTES, PROT_READ | (overwrite ? 0 : PROT_WRITE),
			       MAP_SHARED, fd);
	for (int i = 0; i <= pages; i++)
		load_byte((char *)ring->page + i * PAGE_BYTES);
	if (!overwrite)
		ring->page->data_tail = 0;
	return ring;
}

/**
 * ring_open() - Open an event on the calling thread, with a non-overwrite ring
 * @attr: the event
 * @pages: the size of the data area, a power of two
 *
 * Return: the ring.
 */
struct ring *ring_open(const struct perf_event_attr *attr, int pages)
{
	return ring_map(attr, event_open(attr, 0, -1, -1), pages, false);
}

/**
 * ring_close() - Release a ring and its event
 * @ring: the ring
 */
void ring_close(struct ring *ring)
{
	CHECK_SYSCALL(munmap(ring->page, ring->size + PAGE_BYTES));
	CHECK_SYSCALL(close(ring->fd));
	CHECK_SYSCALL(munmap(ring, sizeof(*ring)));
}

/**
 * ring_enable() - Enable a ring's event and its siblings
 * @ring: the ring
 */
void ring_enable(struct ring *ring)
{
	CHECK_SYSCALL(ioctl(ring->fd, PERF_EVENT_IOC_ENABLE, PERF_IOC_FLAG_GROUP));
}

/**
 * ring_disable() - Disable a ring's event; a backward ring is then read from data_head
 * @ring: the ring
 */
void ring_disable(struct ring *ring)
{
	CHECK_SYSCALL(ioctl(ring->fd, PERF_EVENT_IOC_DISABLE, 0));
	if (ring->attr.write_backward)
		ring->position = ring->page->data_head;
}

/**
 * ring_set_paused() - Pause or resume output to a ring; a paused ring counts records as lost
 * @ring: the ring
 * @paused: the new state
 */
void ring_set_paused(struct ring *ring, bool paused)
{
	CHECK_SYSCALL(ioctl(ring->fd, PERF_EVENT_IOC_PAUSE_OUTPUT, paused));
}

static void copy_record(struct ring *ring, size_t size)
{
	const char *data = (char *)ring->page + PAGE_BYTES;
	size_t offset = ring->position % ring->size;
	size_t first_size = MIN(size, ring->size - offset);

	memcpy(ring->record, data + offset, first_size);
	memcpy((char *)ring->record + first_size, data, size - first_size);
}

/**
 * ring_read_record() - Consume a record of any type
 * @ring: the ring; if it is written backward, disable it first
 *
 * Return: a copy that is valid until the next call, or NULL if the ring is empty.
 */
const struct perf_event_header *ring_read_record(struct ring *ring)
{
	__u64 head = __atomic_load_n(&ring->page->data_head, __ATOMIC_ACQUIRE);
	const struct perf_event_header *header = (void *)ring->record;
	bool backward = ring->attr.write_backward;
	/* A backward ring's head decreases from 0, and can overwrite the oldest records. */
	bool wrapped = backward && -head > ring->size;
	__u64 nr_unread = (backward ? head + MIN(-head, ring->size) : head) - ring->position;

	if (!nr_unread)
		return NULL;
	if (nr_unread > ring->size || head % 8)
		die("invalid data_head=%#llx for read position %#llx", head, ring->position);
	copy_record(ring, sizeof(*header));
	if (wrapped && header->size > nr_unread && ring->position != head)
		return NULL;
	if (!header->type || header->type >= PERF_RECORD_MAX ||
	    !header->size || header->size % 8 || header->size > nr_unread)
		die("invalid record at %#llx: type=%u size=%u, %llu bytes unread", ring->position,
		    header->type, header->size, nr_unread);
	copy_record(ring, header->size);
	ring->position += header->size;
	if (!ring->overwrite && !backward)
		__atomic_store_n(&ring->page->data_tail, ring->position, __ATOMIC_RELEASE);
	if (header->type == PERF_RECORD_LOST)
		ring->lost += ((struct lost_record *)header)->lost;
	return header;
}

/**
 * ring_parse_record() - Parse the last record read: a sample, or the trailer of another type
 * @ring: the ring
 * @attr: the attributes of the event that wrote the record
 * @s: receives the fields
 */
void ring_parse_record(struct ring *ring, const struct perf_event_attr *attr, struct sample *s)
{
	const struct perf_event_header *header = (void *)ring->record;
	const char *error = header->type == PERF_RECORD_SAMPLE ?
			    parse_sample(attr, header, s) : parse_trailer(attr, header, s);

	if (error)
		die("record of type %u and %u bytes, sample_type %#llx: %s",
		    header->type, header->size, attr->sample_type, error);
}

/**
 * ring_read_sample() - Consume records up to the next sample
 * @ring: the ring
 * @s: receives the fields
 *
 * Return: false if the ring has no more samples.
 */
bool ring_read_sample(struct ring *ring, struct sample *s)
{
	while (ring_read_record(ring)) {
		ring_parse_record(ring, &ring->attr, s);
		if (s->header.type == PERF_RECORD_SAMPLE)
			return true;
	}
	return false;
}

/**
 * ring_drain() - Consume and parse records until the ring is empty
 * @ring: the ring
 *
 * Return: the number of samples.
 */
__u64 ring_drain(struct ring *ring)
{
	__u64 nr_samples = 0;
	struct sample s;

	while (ring_read_sample(ring, &s))
		nr_samples++;
	return nr_samples;
}

/**
 * ring_find_sample() - Consume records up to the sample for an address, which must exist
 * @ring: the ring, whose event has PERF_SAMPLE_ADDR
 * @addr: the address
 * @s: receives the fields
 */
void ring_find_sample(struct ring *ring, const void *addr, struct sample *s)
{
	do {
		if (!ring_read_sample(ring, s))
			die("no sample with addr=%p", addr);
	} while (s->addr != (unsigned long)addr);
}

/**
 * sample_page_fault() - Sample a write to a new page, which stays mapped
 * @ring: the ring of a disabled make_fault_attr() event that has PERF_SAMPLE_ADDR
 * @s: receives the fields
 */
void sample_page_fault(struct ring *ring, struct sample *s)
{
	char *addr = map_anon(PAGE_BYTES) + 0x123;

	ring_enable(ring);
	store_byte(addr);
	ring_disable(ring);
	ring_find_sample(ring, addr, s);
}
