// SPDX-License-Identifier: GPL-2.0
/* Feed the samples of a recording to the kernel under test. */
#include <err.h>
#include <linux/perf_event.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "host.h"

/* Records that perf itself adds to a pipe */
#define RECORD_HEADER_ATTR		64
#define RECORD_HEADER_TRACING_DATA	66

#define PIPE_HEADER_SIZE		16
#define MAX_EVENTS			64

/* RECORD_HEADER_ATTR records: an attr of attr->size bytes, then the event's ids */
static struct perf_event_header *events[MAX_EVENTS];
static int nr_events;

static const struct perf_event_attr *get_attr(const struct perf_event_header *event)
{
	return (const void *)(event + 1);
}

static const struct perf_event_attr *find_attr(const __u64 *sample)
{
	__u64 type = get_attr(events[0])->sample_type, id;
	__u64 before_id = PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_ADDR;

	if (nr_events == 1)
		return get_attr(events[0]);

	if (type & PERF_SAMPLE_IDENTIFIER)
		before_id = 0;
	id = sample[1 + __builtin_popcountll(type & before_id)];
	for (int i = 0; i < nr_events; i++) {
		const struct perf_event_attr *attr = get_attr(events[i]);
		const __u64 *end = (const void *)events[i] + events[i]->size;

		for (const __u64 *known_id = (const void *)attr + attr->size; known_id < end;
		     known_id++)
			if (*known_id == id)
				return attr;
	}
	errx(1, "no event has the id %llu", id);
}

static void read_exactly(void *buffer, size_t size)
{
	if (fread(buffer, 1, size, stdin) != size)
		errx(1, "the recording is truncated");
}

/* "replay": read what "perf inject -o -" writes, and print the number of samples. */
int run_replay_command(char **arguments)
{
	static __u64 record[(1 << 16) / sizeof(__u64)];
	struct perf_event_header *header = (void *)record;
	int nr_samples = 0;

	read_exactly(record, PIPE_HEADER_SIZE);
	while (fread(header, sizeof(*header), 1, stdin)) {
		if (header->size < sizeof(*header))
			errx(1, "invalid record: header.size=%u", header->size);
		read_exactly(header + 1, header->size - sizeof(*header));

		if (header->type == RECORD_HEADER_ATTR && nr_events < MAX_EVENTS) {
			events[nr_events++] = memcpy(malloc(header->size), header, header->size);
		} else if (header->type == RECORD_HEADER_TRACING_DATA) {
			for (__u32 size = record[1]; size; size--)
				getchar();
		} else if (header->type == PERF_RECORD_SAMPLE && nr_events) {
			const struct perf_event_attr *attr = find_attr(record);

			SUBJECT->image->reset(0);
			SUBJECT->image->replay(attr, attr->size, record);
			nr_samples++;
		}
	}
	printf("%d\n", nr_samples);
	return 0;
}
