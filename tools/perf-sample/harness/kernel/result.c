// SPDX-License-Identifier: GPL-2.0
/* A case's random input, and the output that the host compares between kernels. */
#include "harness.h"

static unsigned char output[SZ_4M];

const struct harness_host *harness_host;
struct harness_result harness_result = { .bytes = output };
u64 harness_seed;

/**
 * harness_fill_random() - fill memory from the case's random sequence
 * @bytes: the memory
 * @size: its size, a multiple of 8
 */
void harness_fill_random(void *bytes, size_t size)
{
	for (u64 *word = bytes; size; size -= sizeof(*word))
		*word++ = random_u64();
}

/**
 * harness_emit() - append to the output that must be equal on both kernels
 * @bytes: the output
 * @size: its size
 */
void harness_emit(const void *bytes, size_t size)
{
	if (size > sizeof(output) - harness_result.size)
		harness_fail("the output exceeds %zu bytes", sizeof(output));
	memcpy(output + harness_result.size, bytes, size);
	harness_result.size += size;
}

/**
 * harness_emit_u64() - emit one value
 * @word: the value
 */
void harness_emit_u64(u64 word)
{
	harness_emit(&word, sizeof(word));
}

/**
 * expect_stock_bug() - declare that this case triggers a known bug of stock
 * @name: the bug, in a few words
 *
 * From here on stock may fail, warn, or emit other bytes, and the host counts
 * how often it does; if it never does, the test fails. The outputs are no longer
 * compared, so the test itself must check for the expected value, on both kernels.
 */
void expect_stock_bug(const char *name)
{
	if (!harness_result.known_bug)
		harness_result.known_bug = name;
	else if (strcmp(harness_result.known_bug, name))
		harness_result.has_other_bug = true;
}

/**
 * harness_poison_stack() - fill the stack below the caller with this kernel's own pattern
 *
 * A byte that reaches a record without being written then differs between kernels.
 */
noinline void harness_poison_stack(void)
{
	char frames[1536] __uninitialized;

	memset(frames, HARNESS_STOCK ? 0x5a : 0xa5, sizeof(frames));
	barrier_data(frames);
}
