/* SPDX-License-Identifier: GPL-2.0 */
/* Iterate over the records of a debug store buffer and find their counters. NMI-safe. */
#ifndef _X86_EVENTS_INTEL_PEBS_BUFFER_H
#define _X86_EVENTS_INTEL_PEBS_BUFFER_H

#include "record.h"

/**
 * struct pebs_buffer - the filled part of a PEBS buffer
 * @last: the highest address at which a whole record fits
 * @counters: the counters that have PEBS enabled
 * @status_mask: the bits of the status word that are counters
 * @default_counter_mask: the counter mask of a record whose status is 0
 * @collision_mask: U64_MAX if a record with several counters is a collision, else 0
 * @size: the size of a record in bytes
 * @status: offset of the status word
 * @adaptive: each record's header holds its size
 */
struct pebs_buffer {
	const void	*last;
	u64		counters;
	u64		status_mask;
	u64		default_counter_mask;
	u64		collision_mask;
	unsigned int	size;
	unsigned int	status;
	bool		adaptive;
};

/* @enabled is IA32_PEBS_ENABLE; @capable masks the bits of it that are counters. */
static inline void pebs_buffer_init(struct pebs_buffer *buf, const void *top, unsigned int format,
				    unsigned int size, u64 enabled, u64 capable)
{
	*buf = (struct pebs_buffer) {
		.last		= top - size,
		.counters	= enabled & capable,
		.status_mask	= enabled & capable,
		.size		= size,
		.status		= PEBS_FIXED_STATUS,
	};

	if (format >= PEBS_FIRST_ADAPTIVE_FORMAT) {
		buf->status = offsetof(struct pebs_basic, applicable_counters);
		buf->adaptive = true;
	} else if (format == 0) {
		/* Format 0 has no status word, and supports PEBS on counter 0 only. */
		buf->counters &= BIT_ULL(0);
		buf->default_counter_mask = buf->counters;
		buf->status_mask = 0;
		buf->status = 0;
	} else if (format < 3) {
		/*
		 * The status is a copy of IA32_PERF_GLOBAL_STATUS, which has a bit
		 * for every counter that had overflowed. It is 0 if the PMI handler
		 * has just cleared it; the counter is then known only if @enabled
		 * has a single bit.
		 */
		buf->collision_mask = U64_MAX;
		if (!(enabled & (enabled - 1)))
			buf->default_counter_mask = buf->counters;
	}
}

static __always_inline unsigned int pebs_get_record_size(const struct pebs_buffer *buf,
							 const void *record)
{
	const struct pebs_basic *basic = record;

	return buf->adaptive ? basic->format_size : buf->size;
}

static __always_inline const void *pebs_next_record(const struct pebs_buffer *buf,
						    const void *record)
{
	unsigned int size = pebs_get_record_size(buf, record);

	if (likely(size == buf->size))
		return record + buf->size;

	/* With a corrupt size, still advance, and stay 8-byte aligned. */
	return record + max_t(unsigned int, round_up(size, sizeof(u64)), sizeof(struct pebs_basic));
}

/* Return the counter mask from @record's status word, or 0 if its size is not @buf->size. */
static __always_inline u64 pebs_get_counter_mask(const struct pebs_buffer *buf, const void *record)
{
	if (unlikely(pebs_get_record_size(buf, record) != buf->size))
		return 0;

	return (pebs_read_u64(record, buf->status) & buf->status_mask) ?: buf->default_counter_mask;
}

static __always_inline bool pebs_is_collision(const struct pebs_buffer *buf, u64 counter_mask)
{
	return counter_mask & (counter_mask - 1) & buf->collision_mask;
}

/* Return the first record of @counter at or after @record that is no collision, or NULL. */
static __always_inline const void *pebs_find_record(const struct pebs_buffer *buf,
						    const void *record, unsigned int counter)
{
	u64 bit = BIT_ULL(counter);

	for (; record <= buf->last; record = pebs_next_record(buf, record)) {
		if ((pebs_get_counter_mask(buf, record) & (bit | buf->collision_mask)) == bit)
			return record;
	}
	return NULL;
}

#endif /* _X86_EVENTS_INTEL_PEBS_BUFFER_H */
