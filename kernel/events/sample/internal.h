/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _KERNEL_EVENTS_SAMPLE_INTERNAL_H
#define _KERNEL_EVENTS_SAMPLE_INTERNAL_H

#include <linux/perf_event.h>

#include "../internal.h"

/* The largest multiple of 8 that perf_event_header::size can hold. */
#define PERF_RECORD_MAX_SIZE	ALIGN_DOWN(U16_MAX, 8)

#define PERF_SAMPLE_EVENT_ID_MASK \
	(PERF_SAMPLE_ID | PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_STREAM_ID)
/* Fields that are constant while one task runs on one CPU */
#define PERF_SAMPLE_ID_MASK	(PERF_SAMPLE_TID | PERF_SAMPLE_CPU | PERF_SAMPLE_EVENT_ID_MASK)
/* Fields that only a PMU driver can supply, and that have default values */
#define PERF_SAMPLE_PMU_MASK	(PERF_SAMPLE_ADDR | PERF_SAMPLE_WEIGHT_TYPE | \
				 PERF_SAMPLE_DATA_SRC | PERF_SAMPLE_TRANSACTION)
/* Fields that are derived from the page tables or from the current task */
#define PERF_SAMPLE_DERIVED_MASK (PERF_SAMPLE_PHYS_ADDR | PERF_SAMPLE_DATA_PAGE_SIZE | \
				  PERF_SAMPLE_CODE_PAGE_SIZE | PERF_SAMPLE_CGROUP)
/* All fixed-size fields. Each is one u64, a "word"; the other fields are "sections". */
#define PERF_SAMPLE_WORD_MASK	(PERF_SAMPLE_IP | PERF_SAMPLE_TIME | PERF_SAMPLE_PERIOD | \
				 PERF_SAMPLE_ID_MASK | PERF_SAMPLE_PMU_MASK | \
				 PERF_SAMPLE_DERIVED_MASK)
/* The fields of direct.c. In a record, all of its words precede its sections. */
#define PERF_SAMPLE_DIRECT_MASK	(PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_IP | PERF_SAMPLE_TID | \
				 PERF_SAMPLE_TIME | PERF_SAMPLE_ID | PERF_SAMPLE_CPU | \
				 PERF_SAMPLE_PERIOD | PERF_SAMPLE_CALLCHAIN | PERF_SAMPLE_RAW)
/* PERF_SAMPLE_WEIGHT and PERF_SAMPLE_WEIGHT_STRUCT share one word. */
#define PERF_SAMPLE_NR_WORDS	(__const_hweight32(PERF_SAMPLE_WORD_MASK) - 1)

/*
 * In sample_flags, PERF_SAMPLE_READ means that the driver has just read the
 * group's counters. This bit means that their section is counted in dyn_size.
 */
#define PERF_SAMPLE_READ_SIZED	BIT_ULL(63)

/*
 * A field descriptor is a word's offset in struct perf_sample_data, or an odd
 * number for a section. No field has offset 0, which terminates a list.
 */
#define PERF_FIELD_SECTION(field)	(2 * const_ilog2(field) + 1)

enum {
	PERF_WORD_IDENTIFIER		= offsetof(struct perf_sample_data, id),
	PERF_WORD_IP			= offsetof(struct perf_sample_data, ip),
	PERF_WORD_TID			= offsetof(struct perf_sample_data, tid_entry),
	PERF_WORD_TIME			= offsetof(struct perf_sample_data, time),
	PERF_WORD_ADDR			= offsetof(struct perf_sample_data, addr),
	PERF_WORD_ID			= offsetof(struct perf_sample_data, id),
	PERF_WORD_STREAM_ID		= offsetof(struct perf_sample_data, stream_id),
	PERF_WORD_CPU			= offsetof(struct perf_sample_data, cpu_entry),
	PERF_WORD_PERIOD		= offsetof(struct perf_sample_data, period),
	PERF_WORD_WEIGHT_TYPE		= offsetof(struct perf_sample_data, weight),
	PERF_WORD_DATA_SRC		= offsetof(struct perf_sample_data, data_src),
	PERF_WORD_TRANSACTION		= offsetof(struct perf_sample_data, txn),
	PERF_WORD_PHYS_ADDR		= offsetof(struct perf_sample_data, phys_addr),
	PERF_WORD_CGROUP		= offsetof(struct perf_sample_data, cgroup),
	PERF_WORD_DATA_PAGE_SIZE	= offsetof(struct perf_sample_data, data_page_size),
	PERF_WORD_CODE_PAGE_SIZE	= offsetof(struct perf_sample_data, code_page_size),
};

/* NMI-safe. */
static inline bool perf_field_is_section(u8 descriptor)
{
	return descriptor & 1;
}

/* NMI-safe. */
static inline u64 perf_sample_get_word(const struct perf_sample_data *data, u8 descriptor)
{
	return *(const u64 *)((const void *)data + descriptor);
}

/* Return @header as a u64, so that it stays in a register and takes one store. NMI-safe. */
static __always_inline u64 perf_header_to_u64(struct perf_event_header header)
{
	union {
		struct perf_event_header	header;
		u64				word;
	} value = { header };

	return value.word;
}

#endif /* _KERNEL_EVENTS_SAMPLE_INTERNAL_H */
