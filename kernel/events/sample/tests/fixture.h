/* SPDX-License-Identifier: GPL-2.0 */
/*
 * An event with a ring buffer but no PMU, and a reader for it. Like all of the
 * tests, this runs in process context only.
 */
#ifndef _KERNEL_EVENTS_SAMPLE_TESTS_FIXTURE_H
#define _KERNEL_EVENTS_SAMPLE_TESTS_FIXTURE_H

#include <kunit/test.h>

#include "../internal.h"

#define S(field)	PERF_SAMPLE_##field
#define POISON		0xa5

/* The event's clock starts at FIXTURE_TIME, and increments at each read. */
#define FIXTURE_TIME	0x7100000000ULL
#define FIXTURE_ID	0x1d

struct fixture {
	struct perf_sample_data	data;
	struct kunit		*test;
	struct perf_event	*event;
	struct perf_buffer	*rb;
	struct pt_regs		regs;	/* in kernel mode */
	u64			*words;	/* the last record read, including its header */
	struct perf_event_header *header;
};

/* Create an event with a ring of @pages. Unless @writable, it is an overwrite ring. */
struct fixture *fixture_open(struct kunit *test, const struct perf_event_attr *attr,
			     unsigned int pages, bool writable);

#define FIXTURE(test, pages, ...) \
	fixture_open(test, &(struct perf_event_attr){ __VA_ARGS__ }, pages, true)

/* Create an inherited event, which writes to the same ring. */
struct perf_event *fixture_create_child(struct fixture *f);

/* Poison f->data and initialize it with @addr and a period of 1. Reset the clock. */
void fixture_init_sample(struct fixture *f, u64 addr);
int fixture_output(struct fixture *f);

/* Poison the ring, and set its head, tail and wake-up stamp to @offset. */
void fixture_set_head(struct fixture *f, unsigned long offset);
/* Copy the next record (if backward, the newest) to f->words. Return its number of words. */
unsigned int fixture_read_record(struct fixture *f);

void fixture_save_callchain(struct fixture *f, unsigned int frames);
void fixture_save_raw(struct fixture *f, struct perf_raw_record *raw, unsigned int size);
/* Map a page whose word N is N. Return registers with the stack pointer at @offset in it. */
struct pt_regs *fixture_map_user_stack(struct kunit *test, unsigned long offset);

/* Check that the next record is a sample that consists of these words. */
#define EXPECT_SAMPLE(f, ...) ({					\
	const u64 expected[] = { __VA_ARGS__ };				\
									\
	fixture_expect_record(f, PERF_RECORD_SAMPLE, expected, ARRAY_SIZE(expected));	\
})

/* Clear rb->poll, as poll() does, and return true if it was set. */
bool fixture_poll(struct fixture *f);

void fixture_expect_record(struct fixture *f, u32 type, const u64 *words, unsigned int nr);

/* Return the u64 whose bytes are @first and then @second, in either byte order. */
static inline u64 make_u32_pair(u32 first, u32 second)
{
	u32 halves[] = { first, second };
	u64 word;

	memcpy(&word, halves, sizeof(word));
	return word;
}

#endif /* _KERNEL_EVENTS_SAMPLE_TESTS_FIXTURE_H */
