// SPDX-License-Identifier: GPL-2.0
/* With its plugin, the PMU model counts exactly, and opens only the generic events it counts. */
#define _GNU_SOURCE
#include <sys/syscall.h>

#include "kselftest_harness.h"
#include "model_plugin.h"

#ifdef __x86_64__

#define ITERATIONS	100000
#define BUFFER_SIZE	(32 << 20)

FIXTURE(counts) {};

FIXTURE_SETUP(counts)
{
	REQUIRE_PLUGIN();
}

FIXTURE_TEARDOWN(counts) {}

/* Each iteration has 15 instructions, of which 7 are branches. */
static NOINLINE void run_mixed_loop(long iterations)
{
	char buffer[32];

	asm volatile("lea -128(%%rsp), %%rsp; lea 4f(%%rip), %%rdx; jmp 1f; "
		     "4: ret; "					/* loads */
		     "1: mov (%1), %%rax; incq 8(%1); "		/* 2 loads, 1 store */
		     "mov %1, %%rdi; mov $16, %%ecx; rep stosb; "	/* stores */
		     "prefetcht0 (%1); call 4b; call *%%rdx; "	/* 2 stores */
		     "test %%rdx, %%rdx; jz 1b; jmp 2f; 2: dec %0; jnz 1b; "
		     "lea 128(%%rsp), %%rsp"
		     : "+r"(iterations) : "r"(buffer) : "rax", "rcx", "rdx", "rdi", "memory");
}

static __u64 count_mixed_loop(__u32 type, __u64 config)
{
	return count_iteration_events(make_user_attr(type, config, 0), run_mixed_loop, ITERATIONS);
}

TEST_F(counts, generic_events)
{
	EXPECT_EQ(15 * ITERATIONS,
		  count_mixed_loop(PERF_TYPE_HARDWARE, PERF_COUNT_HW_INSTRUCTIONS));
	EXPECT_EQ(15 * ITERATIONS, count_mixed_loop(PERF_TYPE_HARDWARE, PERF_COUNT_HW_CPU_CYCLES));
	EXPECT_EQ(7 * ITERATIONS,
		  count_mixed_loop(PERF_TYPE_HARDWARE, PERF_COUNT_HW_BRANCH_INSTRUCTIONS));
}

TEST_F(counts, raw_events)
{
	static const struct { __u16 code, count; } events[] = {
		{ 0x81d0, 4 },	/* loads */
		{ 0x01cd, 4 },	/* loads above a latency of 0, which the caches count */
		{ 0x82d0, 4 },	/* stores */
		{ 0x11c4, 2 },	/* conditional branches */
		{ 0x10c4, 1 },	/* those that are not taken */
		{ 0x20c4, 6 },	/* taken branches */
		{ 0x02c4, 2 },	/* calls */
		{ 0x08c4, 2 },	/* returns */
		{ 0x80c4, 1 },	/* indirect branches */
		{ 0x0280, 0 },	/* instruction cache misses, which are not modelled */
	};

	REQUIRE_HASWELL();
	for (size_t i = 0; i < ARRAY_SIZE(events); i++) {
		EXPECT_EQ(events[i].count * ITERATIONS,
			  count_mixed_loop(PERF_TYPE_RAW, events[i].code))
			TH_LOG("event %#x", events[i].code);
	}
}

/* Each iteration has 6 instructions, and a page fault in the middle of them. */
static NOINLINE void run_faulting_loop(long iterations)
{
	char *page = map_anon(iterations * PAGE_BYTES);

	asm volatile("1: nop; nop; movb $1, (%1); add $4096, %1; dec %0; jnz 1b"
		     : "+r"(iterations), "+r"(page) : : "memory");
}

TEST_F(counts, instruction_that_faults_counts_once)
{
	struct perf_event_attr attr = make_user_attr(PERF_TYPE_HARDWARE,
						     PERF_COUNT_HW_INSTRUCTIONS, 0);

	EXPECT_EQ(6 * 200, count_iteration_events(attr, run_faulting_loop, 200));
}

static NOINLINE void run_system_calls(long iterations)
{
	while (iterations--)
		syscall(SYS_getppid);
}

/* Return the kernel's instructions for @iterations system calls, in a run with no interrupt. */
static __u64 count_kernel_instructions(long iterations)
{
	struct perf_event_attr attr = make_user_attr(PERF_TYPE_HARDWARE,
						     PERF_COUNT_HW_INSTRUCTIONS, 0);
	__u64 minimum = -1;

	attr.exclude_kernel = 0;
	attr.exclude_user = 1;
	for (int run = 0; run < 20; run++) {
		__u64 count = count_events(attr, run_system_calls, iterations);

		minimum = MIN(minimum, count);
	}
	return minimum;
}

TEST_F(counts, kernel_instructions_are_linear)
{
	__u64 base = count_kernel_instructions(0);
	__u64 one_call = count_kernel_instructions(1) - base;

	EXPECT_LE(50, one_call);
	EXPECT_EQ(20 * one_call, count_kernel_instructions(20) - base);
}

static char *buffer;

/* Hit in the L3, and miss in each modelled cache and in the branch predictor. */
static NOINLINE void run_missing_loop(long size)
{
	for (long offset = 0; offset < size / 2; offset += 1024) {
		load_byte(buffer + offset);
		store_byte(buffer + size / 2 + offset);
		if (rand() & 1)
			asm volatile("nop");
	}
	/* These lines have left the L2, but not the L3. */
	for (long offset = size - (512 << 10); offset < size; offset += 1024)
		load_byte(buffer + offset);
}

/* Return -1 if the event does not open, and else its count. */
static long long count_if_supported(__u32 type, __u64 config)
{
	struct perf_event_attr attr = make_user_attr(type, config, 0);
	int fd = event_open(&attr, 0, -1, -1);

	if (fd < 0 && errno != ENOENT && errno != EINVAL)
		err(1, "event type=%u config=%#llx", type, config);
	if (fd < 0)
		return -1;
	close(fd);
	return count_events(attr, run_missing_loop, BUFFER_SIZE);
}

#define CACHE_EVENT(cache, op, result) \
	(PERF_COUNT_HW_CACHE_##cache | PERF_COUNT_HW_CACHE_OP_##op << 8 | \
	 PERF_COUNT_HW_CACHE_RESULT_##result << 16)

TEST_F_TIMEOUT(counts, generic_event_counts_or_fails_to_open, 120)
{
	buffer = map_anon(BUFFER_SIZE);
	memset(buffer, 1, BUFFER_SIZE);
	for (int event = 0; event < PERF_COUNT_HW_MAX; event++) {
		EXPECT_NE(0, count_if_supported(PERF_TYPE_HARDWARE, event))
			TH_LOG("hardware event %d", event);
	}
	for (int index = 0; index < PERF_COUNT_HW_CACHE_MAX * 3 * 2; index++) {
		__u64 config = index / 6 | index / 2 % 3 << 8 | index % 2 << 16;

		EXPECT_NE(0, count_if_supported(PERF_TYPE_HW_CACHE, config))
			TH_LOG("cache event %#llx", config);
	}
	EXPECT_EQ(-1, count_if_supported(PERF_TYPE_HW_CACHE, CACHE_EVENT(L1I, READ, MISS)));
}

TEST_F_TIMEOUT(counts, cache_events, 120)
{
	long long loads = BUFFER_SIZE / 2 / 1024, pages = loads / 4, count;

	REQUIRE_HASWELL();
	buffer = map_anon(BUFFER_SIZE);
	memset(buffer, 1, BUFFER_SIZE);
	/* The loop's stack and globals add a few misses, and some lines are still cached. */
	count = count_if_supported(PERF_TYPE_HW_CACHE, CACHE_EVENT(LL, READ, ACCESS));
	EXPECT_TRUE(count > loads * 9 / 10 && count < loads * 11 / 10)
		TH_LOG("%lld LLC loads", count);
	count = count_if_supported(PERF_TYPE_HW_CACHE, CACHE_EVENT(LL, READ, MISS));
	EXPECT_TRUE(count > loads / 2 && count < loads * 11 / 10) TH_LOG("%lld LLC misses", count);
	count = count_if_supported(PERF_TYPE_HW_CACHE, CACHE_EVENT(DTLB, READ, MISS));
	EXPECT_TRUE(count >= pages && count < loads * 11 / 10) TH_LOG("%lld TLB misses", count);
}

/* Return the difference of two RDPMCs of counter @index, around a loop of @iterations. */
static NOINLINE __u32 read_loop_instructions(__u32 index, long iterations)
{
	__u32 before, after;

	asm volatile("rdpmc; mov %%eax, %1; 1: dec %2; jnz 1b; rdpmc"
		     : "=&a"(after), "=&r"(before), "+r"(iterations) : "c"(index) : "rdx");
	return after - before;
}

TEST_F(counts, rdpmc)
{
	struct perf_event_attr attr = make_user_attr(PERF_TYPE_HARDWARE,
						     PERF_COUNT_HW_INSTRUCTIONS, 0);
	struct ring *ring;
	__u32 sequence, count;
	int status;

	REQUIRE_HASWELL();
	ring = ring_open(&attr, 1);
	ring_enable(ring);
	ASSERT_TRUE(!!ring->page->cap_user_rdpmc);
	do {
		sequence = __atomic_load_n(&ring->page->lock, __ATOMIC_ACQUIRE);
		count = read_loop_instructions(ring->page->index - 1, 1000);
	} while (__atomic_load_n(&ring->page->lock, __ATOMIC_ACQUIRE) != sequence);
	EXPECT_EQ(2 + 2 * 1000, count);

	/* This index must not alias another MSR. */
	if (!CHECK_SYSCALL(fork())) {
		ring_enable(ring_open(&attr, 1));
		_exit(read_loop_instructions(0x600 - 0xc1, 1));
	}
	CHECK_SYSCALL(wait(&status));
	EXPECT_EQ(SIGSEGV, status & 0x7f);
}

#endif /* __x86_64__ */

TEST_HARNESS_MAIN
