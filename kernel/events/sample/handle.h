/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Write through a struct perf_output_handle. All functions are NMI-safe.
 *
 * The ring's pages are not contiguous. Data that fits in the current page is
 * stored directly; perf_output_copy() splits the rest at page boundaries.
 */
#ifndef _KERNEL_EVENTS_SAMPLE_HANDLE_H
#define _KERNEL_EVENTS_SAMPLE_HANDLE_H

#include <linux/unaligned.h>

#include "internal.h"

/* Up to this many bytes, inline stores take less time than memcpy()'s setup. */
#define PERF_INLINE_COPY_MAX	256

void perf_output_put_u64_slow(struct perf_output_handle *handle, u64 word);
void perf_output_copy_small(struct perf_output_handle *handle, const void *from, size_t len);

/* Return true if @handle stays in its page after @len bytes. handle->size is never 0. */
static __always_inline bool perf_output_fits_in_page(struct perf_output_handle *handle, size_t len)
{
	return likely(len < handle->size);
}

/* Advance @handle by @len bytes that fit in its page, and return their address. */
static __always_inline void *perf_output_advance(struct perf_output_handle *handle, size_t len)
{
	void *to = handle->addr;

	handle->addr += len;
	handle->size -= len;
	return to;
}

static __always_inline void perf_output_put_u64(struct perf_output_handle *handle, u64 word)
{
	if (perf_output_fits_in_page(handle, sizeof(word)))
		*(u64 *)perf_output_advance(handle, sizeof(word)) = word;
	else
		perf_output_put_u64_slow(handle, word);
}

/* Copy @len >= @block bytes in blocks of constant size. The last two blocks may overlap. */
static __always_inline void perf_copy_blocks(void *to, const void *from, size_t len, size_t block)
{
	const void *last = from + len - block;
	void *to_last = to + len - block;

	do {
		__builtin_memcpy(to, from, block);
		to += block;
		from += block;
		/* Keep the compiler from precomputing the trip count, which is at most 8. */
		OPTIMIZER_HIDE_VAR(from);
	} while (from < last);
	__builtin_memcpy(to_last, last, block);
}

static __always_inline void perf_copy_bytes(void *to, const void *from, size_t len)
{
	if (!IS_ENABLED(CONFIG_HAVE_EFFICIENT_UNALIGNED_ACCESS) ||
	    unlikely(len < sizeof(u64) || len > PERF_INLINE_COPY_MAX))
		memcpy(to, from, len);
	else if (unlikely(len < 32))
		perf_copy_blocks(to, from, len, sizeof(u64));
	else
		perf_copy_blocks(to, from, len, 32);
}

#endif /* _KERNEL_EVENTS_SAMPLE_HANDLE_H */
