// SPDX-License-Identifier: GPL-2.0
/*
 * An image's entry point.
 *
 * Links: kernel/events/core.o kernel/events/ring_buffer.o kernel/events/sample/[a-z]*.o
 * Links: arch/x86/events/core.o arch/x86/kernel/perf_regs.o arch/x86/lib/usercopy.o
 * Links: arch/x86/lib/memcpy_64.o arch/x86/lib/memmove_64.o arch/x86/lib/memset_64.o
 * Links: arch/x86/lib/copy_user_64.o arch/x86/lib/hweight.o lib/find_bit.o lib/string.o
 */
#include <generated/utsrelease.h>

#include "kernel_stack.h"
#include "linked.h"

static void harness_reset(u64 seed)
{
	harness_seed = seed;
	harness_result.size = 0;
	harness_result.known_bug = NULL;
	harness_result.has_other_bug = false;
	harness_result.warning_ip = 0;
	harness_reset_heap();
	harness_reset_events();
	harness_reset_task();
}

static const struct harness_image image = {
	.release	= UTS_RELEASE,
	.benchmarks		= harness_benchmarks,
	.benchmarks_end	= harness_benchmarks_end,
	.tests		= harness_tests,
	.tests_end	= harness_tests_end,
	.result		= &harness_result,
	.race		= &harness_race_ops,
	.operand	= &harness_operand_ops,
	.reset		= harness_reset,
	.start_clock	= harness_start_clock,
	.drain		= harness_drain_rings,
	.trap		= harness_handle_trap,
	.replay		= harness_replay_sample,
};

/**
 * harness_boot() - initialize the linked objects, as start_kernel() would
 * @host: the host's services, or NULL to only describe the image
 *
 * Return: the description, which the host needs to handle this call's traps.
 */
const struct harness_image *harness_boot(const struct harness_host *host)
{
	if (!host)
		return &image;

	harness_host = host;
	memcpy(__per_cpu_start + HARNESS_PERCPU_OFFSET, __per_cpu_start,
	       __per_cpu_end - __per_cpu_start);
	__per_cpu_offset[0] = HARNESS_PERCPU_OFFSET;
	raw_cpu_write(this_cpu_off, HARNESS_PERCPU_OFFSET);
	nr_cpu_ids = 1;

	harness_patch_text();
	harness_init_memory();
	harness_init_task();
	harness_init_unwinder();
	return &image;
}
