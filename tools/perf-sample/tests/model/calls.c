// SPDX-License-Identifier: GPL-2.0
/* Reach leaf() by two paths, one of them through libc. */
#include <stdlib.h>

/* Each function keeps its own frame and its name. */
#define NOT_OPTIMIZED	__attribute__((__noipa__, __optimize__("no-optimize-sibling-calls")))

static NOT_OPTIMIZED void leaf(void)
{
	for (int i = 0; i < 300; i++)
		asm volatile("");
}

static NOT_OPTIMIZED void inner(void)
{
	leaf();
}

static NOT_OPTIMIZED void outer(void)
{
	inner();
}

static NOT_OPTIMIZED int compare(const void *a, const void *b)
{
	leaf();
	return 0;
}

int main(void)
{
	void *(*search)(const void *key, const void *base, size_t n, size_t size,
			int (*compare)(const void *, const void *)) = bsearch;

	/* Hide the pointer, so that the header's inline bsearch() is not used. */
	asm("" : "+r"(search));
	for (int i = 0; i < 20; i++) {
		outer();
		search("", "", 1, 1, compare);
	}
	return 0;
}
