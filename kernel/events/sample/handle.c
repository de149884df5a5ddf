// SPDX-License-Identifier: GPL-2.0
/*
 * The out-of-line functions of handle.h.
 */
#include "handle.h"

/**
 * perf_output_put_u64_slow() - write a u64 that ends at a page boundary
 * @handle: the reservation
 * @word: the value
 *
 * Context: Any, including NMI.
 */
void perf_output_put_u64_slow(struct perf_output_handle *handle, u64 word)
{
	perf_output_put(handle, word);
}

/**
 * perf_output_copy_small() - like perf_output_copy(), but also fast for a few words
 * @handle: the reservation
 * @from: kernel memory
 * @len: the number of bytes
 *
 * Context: Any, including NMI.
 */
void perf_output_copy_small(struct perf_output_handle *handle, const void *from, size_t len)
{
	if (perf_output_fits_in_page(handle, len))
		perf_copy_bytes(perf_output_advance(handle, len), from, len);
	else
		perf_output_copy(handle, from, len);
}
