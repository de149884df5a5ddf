// SPDX-License-Identifier: GPL-2.0
/*
 * Usage: regions FILE
 *
 * Cause 10000 page faults with known shares, and print the address of each mapping.
 * CPU n must be on NUMA node n, and a huge page must be reserved on node 1.
 *
 *	share	mapping		node	page size	process
 *	50%	anonymous	0	4K		parent
 *	30%	hugetlb		1	2M		parent
 *	20%	FILE		1	4K		child, which inherits the mapping
 */
#include <fcntl.h>
#include <stdio.h>
#include <sys/prctl.h>

#include "lib/system.h"

#define ANON_BYTES	(1000 * PAGE_BYTES)
#define HUGE_BYTES	(2UL << 20)
/* The file is sparse: only the first and the last FILE_USED_BYTES are accessed. */
#define FILE_BYTES	(1024UL << 30)
#define FILE_USED_BYTES	(100 * PAGE_BYTES)

static void fault_range(char *start, size_t size, size_t page_size, int round_count)
{
	for (int round = 0; round < round_count; round++) {
		for (size_t offset = 0; offset < size; offset += page_size)
			store_byte(start + offset);
		CHECK_SYSCALL(madvise(start, size, MADV_DONTNEED));
	}
}

static void require_cpu(int index)
{
	if (!pin_to_cpu(index))
		die("CPU %d is not available", index);
}

/* Grow one mapping in steps, between guard pages that prevent a merge with any other. */
static char *fault_growing_mapping(void)
{
	char *start = map_pages(ANON_BYTES + 2 * PAGE_BYTES, PROT_NONE, MAP_PRIVATE, -1);

	start += PAGE_BYTES;
	for (size_t size = ANON_BYTES / 4; size <= ANON_BYTES; size += ANON_BYTES / 4) {
		CHECK_SYSCALL(mprotect(start, size, PROT_READ | PROT_WRITE));
		fault_range(start, size, PAGE_BYTES, 2);
	}
	return start;
}

int main(int argc, char **argv)
{
	const int prot = PROT_READ | PROT_WRITE;
	char *anon, *huge, *file;
	pid_t child;
	int fd;

	if (argc != 2)
		die("usage: regions FILE");
	fd = CHECK_SYSCALL(open(argv[1], O_RDWR | O_CREAT, 0600));
	CHECK_SYSCALL(ftruncate(fd, FILE_BYTES));
	file = map_pages(FILE_BYTES, prot, MAP_SHARED, fd);

	require_cpu(0);
	anon = fault_growing_mapping();

	require_cpu(1);
	/* The mapping is shared, so that a fault does not clear the page again. */
	huge = map_pages(HUGE_BYTES, prot, MAP_SHARED | MAP_HUGETLB, -1);
	fault_range(huge, HUGE_BYTES, HUGE_BYTES, 3000);

	child = CHECK_SYSCALL(fork());
	if (!child) {
		CHECK_SYSCALL(prctl(PR_SET_NAME, "<b>&\"`id`\033"));
		fault_range(file, FILE_USED_BYTES, PAGE_BYTES, 10);
		fault_range(file + FILE_BYTES - FILE_USED_BYTES, FILE_USED_BYTES, PAGE_BYTES, 10);
		_exit(0);
	}
	wait_for_child(child);
	printf("%p %p %p\n", anon, huge, file);
	return 0;
}
