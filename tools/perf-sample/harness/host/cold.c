// SPDX-License-Identifier: GPL-2.0
/*
 * Time one sample with cold caches, as in an NMI.
 *
 * The sample is first single-stepped with all of its memory protected, so that
 * each instruction reports its own and its operand's address. The fixture is
 * deterministic, so the same sample can then be timed repeatedly, with
 * those pages flushed. The TLB and the branch predictor stay warm.
 */
#include <err.h>
#include <signal.h>
#include <stdio.h>
#include <sys/mman.h>
#include <ucontext.h>
#include <x86intrin.h>

#include "host.h"

#define TRAP_FLAG	0x100
#define MAX_ADDRESSES	8192

/* Samples before the measured one, which trigger the traps that patch the text */
#define NR_WARMUP_SAMPLES		3

struct address_set {
	__u64 addresses[MAX_ADDRESSES];
	int count;
};

static struct footprint {
	struct address_set code, data, pages;
	int nr_instructions;
	char *last_ip;
} footprints[MAX_KERNELS];

static _Alignas(PAGE_SIZE) char stack[32 * PAGE_SIZE];
static const struct kernel *traced_kernel;
static struct address_set unprotected_pages;
static char **cold_arguments;

static void add_address(struct address_set *set, __u64 address)
{
	for (int i = 0; i < set->count; i++)
		if (set->addresses[i] == address)
			return;
	if (set->count == MAX_ADDRESSES)
		errx(1, "a sample touches more than MAX_ADDRESSES=%d cachelines", MAX_ADDRESSES);
	set->addresses[set->count++] = address;
}

static void handle_step(int signal_number, siginfo_t *info, void *context)
{
	char *ip = (char *)((ucontext_t *)context)->uc_mcontext.gregs[REG_RIP];
	struct footprint *footprint = &footprints[traced_kernel - kernels];
	__u64 address = (__u64)(signal_number == SIGSEGV ? info->si_addr : ip);

	if (ip >= traced_kernel->start && ip < traced_kernel->text_end) {
		add_address(signal_number == SIGSEGV ? &footprint->data : &footprint->code,
			    address & -CACHELINE_SIZE);
		add_address(&footprint->pages, address & -PAGE_SIZE);
		/* A string instruction traps once for each iteration. */
		footprint->nr_instructions += ip != footprint->last_ip;
		footprint->last_ip = ip;
	}

	if (signal_number == SIGTRAP) {
		while (unprotected_pages.count)
			mprotect((void *)unprotected_pages.addresses[--unprotected_pages.count],
				 PAGE_SIZE, PROT_NONE);
	} else if (info->si_code == SEGV_ACCERR) {
		mprotect((void *)(address & -PAGE_SIZE), PAGE_SIZE, PROT_READ | PROT_WRITE);
		add_address(&unprotected_pages, address & -PAGE_SIZE);
	} else {
		errx(1, "access to unmapped memory at %s", format_address((__u64)ip));
	}
}

static void protect_data(int protection)
{
	mprotect(traced_kernel->text_end, traced_kernel->end - traced_kernel->text_end, protection);
	mprotect((void *)HARNESS_PERCPU_OFFSET, HARNESS_PERCPU_SIZE, protection);
	mprotect((void *)(USER_STACK_TOP - USER_STACK_SIZE), USER_STACK_SIZE, protection);
	mprotect((void *)USER_MEMORY, USER_MEMORY_SIZE, protection);
	mprotect(stack, sizeof(stack), protection);
}

static void flush_pages(const struct address_set *pages)
{
	for (int i = 0; i < pages->count; i++)
		for (__u64 offset = 0; offset < PAGE_SIZE; offset += CACHELINE_SIZE)
			_mm_clflush((void *)(pages->addresses[i] + offset));
	_mm_mfence();
}

/* Run one iteration, single-stepped if @trace. Return its time in ns. */
static double run_once(void (*run)(__u64 count), bool trace)
{
	double start = get_time_ns();

	__writeeflags(__readeflags() | (trace ? TRAP_FLAG : 0));
	if (trace)
		protect_data(PROT_NONE);
	run(1);
	__writeeflags(__readeflags() & ~TRAP_FLAG);
	_mm_mfence();
	return get_time_ns() - start;
}

static const struct harness_benchmark *warm_up(const struct kernel *kernel, const char *name)
{
	const struct harness_benchmark *benchmark = set_up_benchmark(kernel, name);

	if (!benchmark)
		errx(1, "%s has no benchmark case %s", kernel->path, name);
	kernel->image->start_clock();
	benchmark->run(NR_WARMUP_SAMPLES);
	return benchmark;
}

static void run_nothing(__u64 count)
{
}

static void measure_benchmark(const char *name, int rounds)
{
	struct sigaction step = { .sa_sigaction = handle_step,
				  .sa_flags = SA_SIGINFO | SA_ONSTACK };
	struct sigaction old;
	static double ns[MAX_KERNELS][MAX_ROUNDS];

	sigaction(SIGTRAP, &step, NULL);
	for (traced_kernel = kernels; traced_kernel < kernels + nr_kernels; traced_kernel++) {
		const struct harness_benchmark *benchmark = warm_up(traced_kernel, name);

		footprints[traced_kernel - kernels] = (struct footprint){};
		sigaction(SIGSEGV, &step, &old);
		run_once(benchmark->run, true);
		protect_data(PROT_READ | PROT_WRITE);
		unprotected_pages.count = 0;
		sigaction(SIGSEGV, &old, NULL);
	}

	for (int round = 0; round < rounds; round++) {
		for (int i = 0; i < nr_kernels; i++) {
			void (*run)(__u64 count) = warm_up(&kernels[i], name)->run;

			flush_pages(&footprints[i].pages);
			run_once(run_nothing, false);
			ns[i][round] = -run_once(run_nothing, false);
			ns[i][round] += run_once(run, false);
		}
	}

	printf("%s", name);
	for (int i = 0; i < nr_kernels; i++)
		printf("\t%.0f\t%d\t%d\t%d", get_quartile(ns[i], rounds, 2),
		       footprints[i].code.count, footprints[i].data.count,
		       footprints[i].nr_instructions);
	printf("\n");
}

static void measure_all(void)
{
	int rounds = parse_number("ROUNDS", *cold_arguments, 1, MAX_ROUNDS);

	while (*++cold_arguments)
		measure_benchmark(*cold_arguments, rounds);
}

/*
 * "cold ROUNDS CASE...": print a line for each case, with each kernel's median ns,
 * the cachelines of code and of data that it touches, and its instructions.
 */
int run_cold_command(char **arguments)
{
	ucontext_t caller, callee;

	cold_arguments = arguments;
	getcontext(&callee);
	callee.uc_stack = (stack_t){ .ss_sp = stack, .ss_size = sizeof(stack) };
	callee.uc_link = &caller;
	makecontext(&callee, measure_all, 0);
	return swapcontext(&caller, &callee);
}
