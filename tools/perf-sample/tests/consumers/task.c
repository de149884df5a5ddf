// SPDX-License-Identifier: GPL-2.0
/*
 * A workload with known events: NR_PAGES each of page faults, writes to
 * watched_variable and calls of getppid(). It needs no C library,
 * so it builds for 32 bits anywhere.
 */
#include <stdalign.h>

#define NR_PAGES	20

#ifdef __x86_64__
#define SYSCALL_INSN	"syscall"
#define NR_GETPPID	110
#define NR_EXIT	60
#else
#define SYSCALL_INSN	"int $0x80"
#define NR_GETPPID	64
#define NR_EXIT	1
#endif

alignas(4096) char pages[NR_PAGES][4096];
long watched_variable;

static void make_system_call(long number)
{
	asm volatile(SYSCALL_INSN : "+a" (number) : "b" (0), "D" (0) : "cx", "memory");
}

static void touch_page(char *page)
{
	*page = 1;
}

static void run_workload(void)
{
	for (int i = 0; i < NR_PAGES; i++) {
		touch_page(pages[i]);
		watched_variable = i;
		make_system_call(NR_GETPPID);
	}
}

void _start(void)
{
	run_workload();
	make_system_call(NR_EXIT);
}
