/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The differential test of the generic path.
 *
 * generate.c and generate_ring.c generate an event, a task, samples and a ring.
 * expect.c builds the expected records from the ABI, and identifies the cases that
 * trigger a known bug of stock. differential.c makes the kernel write the records,
 * and checks them.
 *
 * Stock must pass all other cases, which validates expect.c.
 */
#ifndef HARNESS_DIFFERENTIAL_H
#define HARNESS_DIFFERENTIAL_H

#include "harness.h"

#define S(field)	PERF_SAMPLE_##field

#define MAX_RECORD_SIZE	65528
#define MAX_FRAGMENTS	3
#define MAX_GROUP_SIZE	6
#define MAX_RING_PAGES	32

/* The value of a ring's unwritten bytes */
#define RING_POISON	0xdb
/* The gap after each of its pages */
#define RING_GUARD_SIZE	64
#define RING_PAGE_STRIDE (PAGE_SIZE + RING_GUARD_SIZE)

/* The amount that pmu->read() adds to an event's count */
#define COUNT_INCREMENT	1000

/* Random bytes that are the same for all kernels */
#define RANDOM_BYTES		((const u8 *)(USER_STACK_TOP - USER_STACK_SIZE))

/* The state that all records of a case share */
struct test_context {
	struct perf_event *event, *primary_event;
	struct perf_event *group[MAX_GROUP_SIZE];
	int group_size;
	struct perf_buffer *rb;
	char *ring_memory;
	u32 aux_area_size;		/* its size, or 0 if there is none */
	u32 pid, tid;		/* in primary_event's namespace */
	bool clock_advances;		/* each read of the clock returns a later time */
	u64 now;		/* the value of the next clock read */

	/* For check_commit(), about the outermost write in progress */
	unsigned long old_wakeup_stamp;
	u64 old_nr_wakeups;
	bool loss_wakeup;	/* a record was dropped while would_report_loss() was true */
};

/* A driver's input for one sample */
struct sample_input {
	u64 supplied;		/* PERF_SAMPLE_* bits of the values that it supplies */
	u64 period, addr, ip, tid, time, weight, data_src, txn, phys_addr;
	struct pt_regs *regs;
	struct perf_raw_record raw;
	struct perf_raw_frag fragments[MAX_FRAGMENTS - 1];
	struct perf_branch_stack *branches;
	u64 *counters;
};

/* The bytes that the kernel must write for one record */
struct expected_record {
	u8 *bytes;
	u32 size;
	u64 time;
	bool has_driver_id_fields;	/* the driver supplied its TID or TIME */
	struct {
		u32 start, size;
	} padding[2];		/* zeros in @bytes, but the ring may keep its old contents */
};

void generate_context(struct test_context *context);
void generate_input(const struct test_context *context, struct sample_input *input);
void generate_sibling(struct test_context *context);

void generate_ring_attr(struct perf_event_attr *attr);
void generate_ring(struct test_context *context, unsigned int nr_pages);
void generate_tail(struct test_context *context);

void save_wakeup_state(struct test_context *context);
void check_commit(struct test_context *context);

void expect_sample(const struct test_context *context, const struct sample_input *input,
		   struct expected_record *record);
void expect_side_band(const struct test_context *context, u32 size, struct expected_record *record);
void expect_lost(const struct test_context *context, const struct expected_record *next,
		 struct expected_record *record);

static inline void *get_ring_address(struct perf_buffer *rb, unsigned long offset)
{
	return rb->data_pages[offset / PAGE_SIZE % rb->nr_pages] + offset % PAGE_SIZE;
}

/* Return true if the patched kernel must wake the reader of @rb when it drops a record now. */
static inline bool would_report_loss(struct perf_buffer *rb)
{
	return !rb->paused && (!local_read(&rb->lost) || !atomic_read(&rb->poll));
}

#endif /* HARNESS_DIFFERENTIAL_H */
