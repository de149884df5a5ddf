// SPDX-License-Identifier: GPL-2.0
/*
 * Print the guest time of an instruction, and how many instructions of a loop
 * with a single branch a timer interrupts.
 */
#define _GNU_SOURCE
#include <err.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdint.h>
#include <stdio.h>
#include <sys/time.h>
#include <time.h>
#include <ucontext.h>

#define NR_NOPS		29
#define ALL_NOPS	((1U << NR_NOPS) - 1)
#define MAX_ROUNDS	20
#define NR_INSTRUCTIONS	(NR_NOPS + 2)
#define NR_ITERATIONS	3000000UL

static uintptr_t loop_start;
/* Bit n is set if the timer interrupted the instruction at loop_start + n. */
static atomic_uint interrupted_nops;

[[gnu::noipa]]
static void run_loop(unsigned long count)
{
	asm volatile("lea 1f(%%rip), %%rax; mov %%rax, %1; 1: .fill %c2, 1, 0x90; dec %0; jnz 1b"
		     : "+r" (count), "=m" (loop_start) : "i" (NR_NOPS) : "rax", "cc");
}

static void handle_alarm(int, siginfo_t *, void *argument)
{
	ucontext_t *context = argument;
	uintptr_t offset = context->uc_mcontext.gregs[REG_RIP] - loop_start;

	if (offset < NR_NOPS)
		interrupted_nops |= 1U << offset;
}

static double get_time_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * 1e9 + now.tv_nsec;
}

int main(void)
{
	const struct sigaction action = { .sa_sigaction = handle_alarm, .sa_flags = SA_SIGINFO };
	const struct itimerval timer = { .it_interval.tv_usec = 101, .it_value.tv_usec = 101 };
	double start_ns = get_time_ns();

	run_loop(NR_ITERATIONS);
	printf("%.2f ns per instruction\n",
	       (get_time_ns() - start_ns) / (NR_ITERATIONS * NR_INSTRUCTIONS));

	if (sigaction(SIGALRM, &action, nullptr) || setitimer(ITIMER_REAL, &timer, nullptr))
		err(1, "cannot start the timer");
	for (int i = 0; i < MAX_ROUNDS && interrupted_nops != ALL_NOPS; i++)
		run_loop(NR_ITERATIONS);
	printf("%u of %d NOPs interrupted\n", __builtin_stdc_count_ones(interrupted_nops), NR_NOPS);
	return 0;
}
