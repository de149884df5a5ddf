// SPDX-License-Identifier: GPL-2.0
/*
 * Usage: scripted memory|aborts|registers|collisions
 *
 * Write scripts to the PMU model whose instructions are in this program's functions
 * and access its variables. Record it with a period of 32.
 */
#include <stdalign.h>

#include "lib/system.h"
#include "model.h"

#define PERIOD	32

/* Data source words that mean the same on every profile. */
#define FROM_L2		0x3
#define FROM_OTHER_CORE	0x7
#define FROM_RAM	0xa
#define STORE_HIT_L1	0x1

/* The TSX word's flags. */
#define RTM		0x02ULL
#define SYNC		0x04ULL
#define ASYNC		0x08ULL
#define RETRY		0x10ULL
#define CONFLICT	0x20ULL
#define WRITE_CAPACITY	0x40ULL

/* Only the addresses of these are used. */
#define DEFINE_SYMBOL(name)	extern const char name[]; \
	asm(".pushsection .text; .type " #name ", @function; " #name ": nop; ret; .size " #name \
	    ", 2; .popsection")

DEFINE_SYMBOL(read_table);
DEFINE_SYMBOL(walk_list);
DEFINE_SYMBOL(count_hits);
DEFINE_SYMBOL(count_misses);
DEFINE_SYMBOL(rehash);
DEFINE_SYMBOL(transfer);
DEFINE_SYMBOL(try_lock);

static alignas(4096) char table[4096], list[4 * 4096];
static alignas(64) long statistics[8];
static int script_fd;

/* Retire as many instructions of the type @verb as cause @nr_samples samples. */
static void retire_instructions(int nr_samples, const char *verb, const char *ip,
				const char *arguments)
{
	while (nr_samples--)
		model_run(script_fd, "%s ip=%p %s repeat=%d\n", verb, ip, arguments, PERIOD);
}

/* Also print the address, and its physical address according to pagemap. */
static void access_memory(int nr_samples, const char *verb, const char *ip, void *addr,
			  int source, int latency)
{
	char arguments[64];

	store_byte(addr);
	printf("%lx %llx\n", (unsigned long)addr, get_phys_addr(addr));
	snprintf(arguments, sizeof(arguments), "addr=%p src=%d lat=%d", addr, source, latency);
	retire_instructions(nr_samples, verb, ip, arguments);
}

static void run_memory(void)
{
	access_memory(40, "load", read_table, table, FROM_L2, 35);
	for (size_t offset = 0; offset < sizeof(list); offset += 4096)
		access_memory(5, "load", walk_list, &list[offset], FROM_RAM, 300);

	/* Two CPUs have a counter each, in one cache line. */
	for (int cpu = 0; cpu < 2; cpu++) {
		const char *ip = cpu ? count_misses : count_hits;

		pin_to_cpu(cpu);
		access_memory(10, "load", ip, &statistics[cpu], FROM_OTHER_CORE, 130);
		access_memory(10, "store", ip, &statistics[cpu], STORE_HIT_L1, 0);
	}
}

static void abort_transaction(int nr_samples, const char *ip, __u64 flags, int cycles, int eax)
{
	char arguments[64];

	snprintf(arguments, sizeof(arguments), "tsx=%#llx ax=%#x",
		 (RTM | flags) << 32 | cycles, eax);
	retire_instructions(nr_samples, "abort", ip, arguments);
}

static void run_aborts(void)
{
	abort_transaction(5, rehash, SYNC | WRITE_CAPACITY, 12000, 0x8);
	abort_transaction(30, transfer, ASYNC | RETRY | CONFLICT, 900, 0x6);
	abort_transaction(65, try_lock, SYNC, 200, 0x42000001);
}

static void run_registers(void)
{
	for (int i = 1; i <= 1000; i++)
		model_run(script_fd, "op ip=%p ax=%d bx=%d r15=%d repeat=%d\n", read_table, i,
			  2 * i, 3 * i, PERIOD);
}

/* The instruction and the load counter overflow together 10 times, then one alone twice. */
static void run_collisions(void)
{
	retire_instructions(10, "load", read_table, "addr=0x5000");
	retire_instructions(2, "op", read_table, "");
}

int main(int argc, char **argv)
{
	const char *workload = argc == 2 ? argv[1] : "";

	script_fd = model_open();
	if (script_fd < 0)
		die("the PMU model is not running");
	pin_to_cpu(0);

	if (!strcmp(workload, "memory"))
		run_memory();
	else if (!strcmp(workload, "aborts"))
		run_aborts();
	else if (!strcmp(workload, "registers"))
		run_registers();
	else if (!strcmp(workload, "collisions"))
		run_collisions();
	else
		die("usage: scripted memory|aborts|registers|collisions");
	return 0;
}
