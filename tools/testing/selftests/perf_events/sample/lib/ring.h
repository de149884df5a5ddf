/* SPDX-License-Identifier: GPL-2.0 */
/* Events and their rings. A failed call or a malformed record fails the test. */
#ifndef SELFTESTS_SAMPLE_RING_H
#define SELFTESTS_SAMPLE_RING_H

#include <sys/types.h>

#include "record.h"

#define ID_FIELDS	(PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_TID | PERF_SAMPLE_TIME | \
			 PERF_SAMPLE_ID | PERF_SAMPLE_STREAM_ID | PERF_SAMPLE_CPU)
#define ADDR_FIELDS	(PERF_SAMPLE_ADDR | PERF_SAMPLE_PHYS_ADDR | PERF_SAMPLE_DATA_PAGE_SIZE)
/* All fields that one software event can request. */
#define ALL_FIELDS	((PERF_SAMPLE_MAX - 1) & ~(PERF_SAMPLE_BRANCH_STACK | PERF_SAMPLE_WEIGHT))

/* A register mask that is valid for any task. */
#ifdef __x86_64__
#define VALID_REGS_MASK	0xff0fffULL
#else
#define VALID_REGS_MASK	0xfffULL
#endif

struct ring {
	struct perf_event_attr attr;
	int fd;
	struct perf_event_mmap_page *page;
	__u64 size;		/* of the data area */
	bool overwrite;
	__u64 position;		/* of the next record to read */
	__u64 lost;		/* the sum of the LOST records read so far */
	__u64 record[8192];	/* a contiguous copy of the last record read */
};

struct lost_record {
	struct perf_event_header header;
	__u64 id, lost;
};

struct perf_event_attr make_event_attr(__u32 type, __u64 config, __u64 sample_type);
struct perf_event_attr make_fault_attr(__u64 sample_type);
struct perf_event_attr make_watchpoint_attr(__u64 addr, __u64 sample_type);
struct perf_event_attr make_tracepoint_attr(const char *name, __u64 sample_type);
int event_open(const struct perf_event_attr *attr, pid_t pid, int cpu, int group);
__u64 event_get_id(int fd);
struct sample_count event_read_count(const struct perf_event_attr *attr, int fd);

struct ring *ring_map(const struct perf_event_attr *attr, int fd, int pages, bool overwrite);
struct ring *ring_open(const struct perf_event_attr *attr, int pages);
void ring_close(struct ring *ring);
void ring_enable(struct ring *ring);
void ring_disable(struct ring *ring);
void ring_set_paused(struct ring *ring, bool paused);
__u64 ring_drain(struct ring *ring);
const struct perf_event_header *ring_read_record(struct ring *ring);
void ring_parse_record(struct ring *ring, const struct perf_event_attr *attr, struct sample *s);
bool ring_read_sample(struct ring *ring, struct sample *s);
void ring_find_sample(struct ring *ring, const void *addr, struct sample *s);
void sample_page_fault(struct ring *ring, struct sample *s);

#endif
