/* SPDX-License-Identifier: GPL-2.0 */
/* The race test: race.c runs the writers, and race_reader.c verifies their records. */
#ifndef HARNESS_HOST_RACE_H
#define HARNESS_HOST_RACE_H

#include <linux/perf_event.h>

#include "host.h"

#define RACE_MAX_PAGES		128
#define RACE_MAX_RECORD_WORDS	1200

/* Each CPU writes two streams of records: one from its thread, one from its signal handler. */
#define RACE_MAX_STREAMS	(2 * HARNESS_MAX_CPUS)

/* A tag identifies a record: its stream, and the number of that stream's earlier records. */
#define RACE_STREAM_SHIFT	56

struct race_ring {
	const struct harness_race_config *config;
	struct perf_event_mmap_page *user_page;
	void *pages[RACE_MAX_PAGES];
};

/* The reader's progress. Only one thread at a time may use it. */
struct race_reader {
	__u64 position;		/* data_head at the last read */
	__u64 next_sequence[RACE_MAX_STREAMS];
	__u64 nr_delivered;
	__u64 nr_lost;		/* the sum over all PERF_RECORD_LOST */
	__u64 nr_lost_records;
};

/* The finalizer of SplitMix64 */
static inline __u64 hash_u64(__u64 value)
{
	value = (value ^ value >> 30) * 0xbf58476d1ce4e5b9;
	value = (value ^ value >> 27) * 0x94d049bb133111eb;
	return value ^ value >> 31;
}

size_t build_record(const struct race_ring *ring, __u64 tag, __u64 *record);
void read_ring(const struct race_ring *ring, struct race_reader *reader);

#endif /* HARNESS_HOST_RACE_H */
