// SPDX-License-Identifier: GPL-2.0
/* The race test's records, and the reader that verifies them. */
#include <err.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/param.h>

#include "race.h"

#define MAX_RING_WORDS	(RACE_MAX_PAGES * PAGE_SIZE / sizeof(__u64))

static __u64 get_tid_word(__u64 cpu)
{
	return (HARNESS_RACE_PID + cpu) << 32 | HARNESS_RACE_PID;
}

/* Most payloads are short. The longest spans three pages, or a third of a one-page ring. */
static size_t get_payload_words(const struct race_ring *ring, __u64 hash)
{
	size_t max_words = MIN(ring->config->nr_pages * 170, RACE_MAX_RECORD_WORDS - 10);

	return 1 + (hash >> 32) % (hash >> 8 & 63 ? 12 : max_words);
}

/*
 * Store in @record the bytes that the kernel must write for @tag, and return their
 * number. The type, the size and the payload are functions of @tag. Async-signal-safe.
 */
size_t build_record(const struct race_ring *ring, __u64 tag, __u64 *record)
{
	enum { SIDE_BAND, RAW_SAMPLE, SCALAR_SAMPLE };
	__u64 hash = hash_u64(tag), cpu = (tag >> RACE_STREAM_SHIFT) / 2;
	int type = MIN(hash & 3, SCALAR_SAMPLE);
	size_t nr_payload_words = type == SCALAR_SAMPLE ? 0 : get_payload_words(ring, hash);
	struct perf_event_header header = { PERF_RECORD_SAMPLE, PERF_RECORD_MISC_USER };
	size_t nr_words = RACE_SAMPLE_RAW;

	record[RACE_TID] = get_tid_word(cpu);
	record[RACE_TAG] = tag;
	record[RACE_SAMPLE_CPU] = cpu;
	record[RACE_SAMPLE_PERIOD] = hash;
	for (size_t i = 0; i < nr_payload_words; i++)
		record[nr_words++] = hash * (2 * i + 3);

	if (type == RAW_SAMPLE) {
		__u32 raw_size = nr_payload_words * sizeof(*record) - sizeof(raw_size);

		memcpy(&record[RACE_SAMPLE_RAW], &raw_size, sizeof(raw_size));
	} else if (type == SIDE_BAND) {
		header = (struct perf_event_header){ PERF_RECORD_COMM };
		record[nr_words++] = get_tid_word(cpu);
		record[nr_words++] = cpu;
	}
	header.size = nr_words * sizeof(*record);
	memcpy(record, &header, sizeof(header));
	return header.size;
}

static struct perf_event_header get_header(const __u64 *record)
{
	struct perf_event_header header;

	memcpy(&header, record, sizeof(header));
	return header;
}

static void verify_lost_record(struct race_reader *reader, const __u64 *record)
{
	enum { COUNT = 2, TID, CPU };

	if (get_header(record).size != RACE_LOST_RECORD_SIZE || record[CPU] >= HARNESS_MAX_CPUS ||
	    record[TID] != get_tid_word(record[CPU]))
		errx(1, "corrupt PERF_RECORD_LOST: header=%#llx tid=%#llx cpu=%#llx",
		     record[0], record[TID], record[CPU]);
	reader->nr_lost += record[COUNT];
	reader->nr_lost_records++;
}

static void verify_record(const struct race_ring *ring, struct race_reader *reader,
			  const __u64 *record)
{
	__u64 tag = record[RACE_TAG], stream = tag >> RACE_STREAM_SHIFT;
	__u64 sequence = tag - (stream << RACE_STREAM_SHIFT), expected[RACE_MAX_RECORD_WORDS];
	size_t nr_words = build_record(ring, tag, expected) / sizeof(*record);

	if (stream >= RACE_MAX_STREAMS)
		errx(1, "corrupt record: header=%#llx tag=%#llx", record[0], tag);
	for (size_t i = 0; i < nr_words; i++)
		if (record[i] != expected[i])
			errx(1, "corrupt record: tag=%#llx word %zu/%zu is %#llx, expected %#llx",
			     tag, i, nr_words, record[i], expected[i]);

	if (sequence < reader->next_sequence[stream] ||
	    (sequence > reader->next_sequence[stream] && !ring->config->overwrite))
		errx(1, "stream %llu: sequence number %llu, expected %llu", stream, sequence,
		     reader->next_sequence[stream]);
	reader->next_sequence[stream] = sequence + 1;
	reader->nr_delivered++;
}

/* Verify the records in the @size bytes at @words. If @truncated, the last may be partial. */
static void verify_records(const struct race_ring *ring, struct race_reader *reader,
			   const __u64 *words, size_t size, bool truncated)
{
	static const __u64 *records[MAX_RING_WORDS / RACE_SAMPLE_RAW];
	size_t nr_records = 0;

	while (size) {
		size_t record_size = get_header(words).size;

		if (truncated && record_size > size)
			break;
		if (record_size < RACE_SAMPLE_RAW * sizeof(*words) || record_size > size ||
		    record_size % sizeof(*words))
			errx(1, "corrupt header %#llx, %zu bytes before the end", *words, size);
		records[nr_records++] = words;
		words += record_size / sizeof(*words);
		size -= record_size;
	}

	for (size_t i = 0; i < nr_records; i++) {
		const __u64 *record = records[ring->config->backward ? nr_records - 1 - i : i];

		if (get_header(record).type == PERF_RECORD_LOST)
			verify_lost_record(reader, record);
		else
			verify_record(ring, reader, record);
	}
}

static void copy_from_ring(const struct race_ring *ring, void *destination, __u64 offset,
			   size_t size)
{
	while (size) {
		const char *page = ring->pages[offset / PAGE_SIZE % ring->config->nr_pages];
		size_t chunk_size = MIN(size, PAGE_SIZE - offset % PAGE_SIZE);

		destination = mempcpy(destination, page + offset % PAGE_SIZE, chunk_size);
		offset += chunk_size;
		size -= chunk_size;
	}
}

/* Return how many of the bytes that precede data_head == @head no writer has reserved again. */
static size_t get_intact_size(const struct race_ring *ring, __u64 head)
{
	size_t ring_size = ring->config->nr_pages * PAGE_SIZE;
	struct harness_race_state state;

	atomic_thread_fence(memory_order_acquire);
	SUBJECT->image->race->get_state(&state);
	return ring_size - MIN(ring_size, ring->config->backward ? head - state.head :
								   state.head - head);
}

/*
 * Consume and verify the records that were published since the last call. In an
 * overwrite ring, skip those that were overwritten before they could be copied.
 */
void read_ring(const struct race_ring *ring, struct race_reader *reader)
{
	static __u64 words[MAX_RING_WORDS];
	const struct harness_race_config *config = ring->config;
	__u64 head = __atomic_load_n(&ring->user_page->data_head, __ATOMIC_ACQUIRE);
	__s64 unread = config->backward ? reader->position - head : head - reader->position;
	__s64 ring_size = config->nr_pages * PAGE_SIZE, size = MIN(unread, ring_size);

	if (unread < 0 || (unread >= ring_size && !config->overwrite))
		errx(1, "data_head moved from %#llx to %#llx in a ring of %lld bytes",
		     reader->position, head, ring_size);

	copy_from_ring(ring, words, config->backward ? head : reader->position, size);
	if (config->overwrite) {
		__s64 intact_size = get_intact_size(ring, head);

		size = MIN(size, intact_size);
	} else {
		__atomic_store_n(&ring->user_page->data_tail, head, __ATOMIC_RELEASE);
	}
	reader->position = head;

	/* A forward ring can be parsed only from its oldest unread record. */
	if (size == unread || config->backward)
		verify_records(ring, reader, words, size, size != unread);
}
