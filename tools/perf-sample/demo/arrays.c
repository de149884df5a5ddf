// SPDX-License-Identifier: GPL-2.0
/*
 * Usage: arrays ROUNDS [PAGEMAP_FILE]
 *
 * An ordinary program: a gather from a table, a pointer chase through a list, and memcpy()
 * between two buffers. PAGEMAP_FILE receives "ARRAY VIRTUAL PHYSICAL" for each page.
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "lib/system.h"

enum { ARRAY_BYTES = 4 << 20, NR_WORDS = ARRAY_BYTES / sizeof(long), BLOCK_BYTES = 1024 };
enum { TABLE, LIST, SOURCE, DESTINATION, NR_ARRAYS };

static const char * const names[] = { "table", "list", "source", "destination" };

/* The gap keeps the kernel from merging the array's mapping with the next one. */
static void *map_array(void)
{
	char *array = map_anon(ARRAY_BYTES + PAGE_BYTES);

	mprotect(array + ARRAY_BYTES, PAGE_BYTES, PROT_NONE);
	madvise(array, ARRAY_BYTES, MADV_POPULATE_WRITE);
	return array;
}

[[gnu::noipa]] long gather_table(const long *table)
{
	long sum = 0;

	for (unsigned int i = 0; i < NR_WORDS / 4; i++)
		sum += table[i * 2654435761U % (NR_WORDS / 4)];
	return sum;
}

[[gnu::noipa]] void *chase_list(void *node)
{
	for (int i = 0; i < NR_WORDS / 2; i++)
		node = *(void **)node;
	return node;
}

[[gnu::noipa]] void copy_blocks(char *to, const char *from, size_t block_size)
{
	for (size_t offset = 0; offset < ARRAY_BYTES; offset += block_size)
		memcpy(to + offset, from + offset, block_size);
}

static void write_pagemap(const char *path, void *arrays[])
{
	FILE *file = fopen(path, "w");

	if (!file)
		err(1, "%s", path);
	for (int i = 0; i < NR_ARRAYS; i++)
		for (char *page = arrays[i]; page < (char *)arrays[i] + ARRAY_BYTES;
		     page += PAGE_BYTES)
			fprintf(file, "%s %p %#llx\n", names[i], page, get_phys_addr(page));
	fclose(file);
}

int main(int argc, char **argv)
{
	void *arrays[NR_ARRAYS], **list;

	if (argc < 2)
		errx(2, "usage: arrays ROUNDS [PAGEMAP_FILE]");
	for (int i = 0; i < NR_ARRAYS; i++)
		arrays[i] = map_array();
	list = arrays[LIST];
	for (size_t i = 0; i < NR_WORDS; i++)
		list[i] = &list[(i * 4101 + 1) % NR_WORDS];

	/* The gather moves through the quarters of the table. */
	for (int round = 0, nr_rounds = atoi(argv[1]); round < nr_rounds; round++) {
		gather_table((long *)arrays[TABLE] + 4 * round / nr_rounds * (NR_WORDS / 4));
		list = chase_list(list);
		copy_blocks(arrays[DESTINATION], arrays[SOURCE], BLOCK_BYTES);
	}
	if (argv[2])
		write_pagemap(argv[2], arrays);
	return 0;
}
