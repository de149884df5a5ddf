// SPDX-License-Identifier: GPL-2.0
/* Compare what two kernels have emitted. */
#include <stdio.h>
#include <string.h>
#include <sys/param.h>

#include "host.h"

bool outputs_match(const struct kernel *a, const struct kernel *b)
{
	const struct harness_result *x = a->image->result, *y = b->image->result;

	return x->size == y->size && !memcmp(x->bytes, y->bytes, x->size);
}

static void print_word(const struct harness_result *result, size_t offset)
{
	__u64 word = 0;

	if (offset < result->size)
		memcpy(&word, result->bytes + offset, MIN(sizeof(word), result->size - offset));
	fprintf(stderr, " %016llx", word);
}

/* Print the words around the first difference. */
void print_difference(const struct kernel *a, const struct kernel *b)
{
	const struct harness_result *x = a->image->result, *y = b->image->result;
	size_t first = 0;

	while (first < MIN(x->size, y->size) && x->bytes[first] == y->bytes[first])
		first++;
	first &= ~7UL;

	fprintf(stderr, "# left: %llu bytes from %s\n# right: %llu bytes from %s\n",
		x->size, a->path, y->size, b->path);
	for (size_t offset = first - MIN(first, 48);
	     offset < MIN(first + 48, MAX(x->size, y->size)); offset += 8) {
		fprintf(stderr, "# %6zu", offset);
		print_word(x, offset);
		print_word(y, offset);
		fprintf(stderr, offset == first ? " <\n" : "\n");
	}
}
