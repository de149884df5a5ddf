// SPDX-License-Identifier: GPL-2.0
/*
 * Usage: loops ITERATION_COUNT
 *
 * Two loops with the same numbers of instructions and iterations, of which an emulator runs
 * one many times slower, and then a loop with an unpredictable branch and calls.
 */
#include <err.h>
#include <stdlib.h>

static unsigned long common_count, rare_count;

[[gnu::noipa]] static void run_integer_loop(long iteration_count)
{
	unsigned long value = 1;

	asm volatile("1: lea (%0,%0,2), %0; add %1, %0; dec %1; jnz 1b"
		     : "+r" (value), "+r" (iteration_count));
}

[[gnu::noipa]] static void run_float_loop(long iteration_count)
{
	double value = 1;

	asm volatile("1: divsd %2, %0; addsd %2, %0; dec %1; jnz 1b"
		     : "+&x" (value), "+r" (iteration_count) : "x" (1.000001));
}

[[gnu::noipa]] static void count_common(void)
{
	common_count++;
}

[[gnu::noipa]] static void count_rare(void)
{
	rare_count++;
}

[[gnu::noipa]] static void run_call_loop(long iteration_count)
{
	for (unsigned long state = 1; iteration_count; iteration_count--) {
		state = state * 6364136223846793005 + 1442695040888963407;
		if ((state >> 32) % 10)
			count_common();
		else
			count_rare();
	}
}

int main(int argc, char **argv)
{
	long iteration_count = argc == 2 ? atol(argv[1]) : 0;

	if (iteration_count <= 0)
		errx(2, "usage: loops ITERATION_COUNT");
	run_integer_loop(iteration_count);
	run_float_loop(iteration_count);
	run_call_loop(iteration_count / 4);
	return common_count < rare_count;
}
