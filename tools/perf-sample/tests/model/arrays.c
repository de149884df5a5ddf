// SPDX-License-Identifier: GPL-2.0
/* Read two arrays of three, then print the page number and PFN of each of their pages. */
#include <err.h>
#include <fcntl.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#define PAGE_BYTES	4096
#define NR_WORDS	0x40000

/* perf names no symbol in an anonymous mapping, so keep these out of .bss. */
long array_a[NR_WORDS] = { 1 }, array_b[NR_WORDS] = { 1 }, unused_array[NR_WORDS] = { 1 };

static void print_pfns(int pagemap, const long *array)
{
	for (uintptr_t page = (uintptr_t)array / PAGE_BYTES;
	     page * PAGE_BYTES < (uintptr_t)&array[NR_WORDS]; page++) {
		uint64_t entry;

		if (pread(pagemap, &entry, sizeof(entry), page * sizeof(entry)) < 0)
			err(1, "pagemap");
		printf("%lx %llx\n", page, entry & ((1ULL << 55) - 1));
	}
}

int main(void)
{
	int pagemap = open("/proc/self/pagemap", O_RDONLY);
	unsigned long sum = 0, state = 1;

	memset(array_a, 1, sizeof(array_a));
	memset(array_b, 2, sizeof(array_b));
	asm volatile("" : : : "memory");	/* prevent constant folding of the sum */
	for (long i = 0; i < 40000000; i++) {
		state = state * 6364136223846793005 + 1;
		sum += array_a[(state >> 20) % NR_WORDS] + array_b[(state >> 40) % NR_WORDS];
	}
	print_pfns(pagemap, array_a);
	print_pfns(pagemap, array_b);
	return !sum;
}
