// SPDX-License-Identifier: GPL-2.0
/*
 * Usage: pages CONTROL ACK FILE
 *
 * Touch pages of each type while "perf record --control fifo:CONTROL,ACK" is
 * enabled, then print each address and its physical address from pagemap.
 */
#include <fcntl.h>
#include <stdio.h>
#include <string.h>

#include "lib/system.h"

#define HUGE_BYTES	(2UL << 20)
#define NR_TOUCHES	3

struct page_type {
	const char *name;
	size_t page_size;
	char *start;
	void (*touch)(void *addr);
};

static void read_byte(void *addr)
{
	load_byte(addr);
}

/* The addresses are a huge page apart, so that one fault cannot map two. */
static char *get_address(const struct page_type *type, int index)
{
	return type->start + index * HUGE_BYTES + (index + 1) * 0x1110;
}

static void send_perf_command(int control, int ack, const char *command)
{
	char reply[8];

	CHECK_SYSCALL(write(control, command, strlen(command)));
	CHECK_SYSCALL(read(ack, reply, sizeof(reply)));
}

static void touch_all(const struct page_type *type)
{
	for (; type->name; type++) {
		for (int i = 0; i < NR_TOUCHES; i++)
			type->touch(get_address(type, i));
	}
}

static void touch_and_print(int control, int ack, int file)
{
	const size_t size = 4 * HUGE_BYTES;
	const struct page_type types[] = {
		{ "anonymous", PAGE_BYTES, map_anon(size), store_byte },
		{ "zero-page", PAGE_BYTES, map_anon(size), read_byte },
		{ "transparent-huge", HUGE_BYTES, map_huge(size), store_byte },
		{ "hugetlb", HUGE_BYTES,
		  map_pages(size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_HUGETLB, -1),
		  store_byte },
		{ "file", PAGE_BYTES, map_pages(size, PROT_READ, MAP_SHARED, file), read_byte },
		{}
	};

	/* Fault in the code that is about to run, so that only the touches are sampled. */
	send_perf_command(control, ack, "ping\n");
	trigger_page_faults(1);
	send_perf_command(control, ack, "enable\n");
	touch_all(types);
	send_perf_command(control, ack, "disable\n");
	for (const struct page_type *type = types; type->name; type++) {
		for (int i = 0; i < NR_TOUCHES; i++) {
			printf("%lx %llx %zu%c %s\n", (unsigned long)get_address(type, i),
			       get_phys_addr(get_address(type, i)),
			       type->page_size >> (type->page_size < HUGE_BYTES ? 10 : 20),
			       type->page_size < HUGE_BYTES ? 'K' : 'M', type->name);
		}
	}
}

int main(int argc, char **argv)
{
	if (argc != 4)
		die("usage: pages CONTROL ACK FILE");
	touch_and_print(CHECK_SYSCALL(open(argv[1], O_WRONLY)),
			CHECK_SYSCALL(open(argv[2], O_RDONLY)),
			CHECK_SYSCALL(open(argv[3], O_RDONLY)));
	return 0;
}
