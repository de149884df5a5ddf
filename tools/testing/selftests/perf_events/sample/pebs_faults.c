// SPDX-License-Identifier: GPL-2.0
/* Regression tests for PEBS, BTS and sample period bugs. */
#include <pthread.h>
#include <stdatomic.h>
#include <sys/wait.h>

#include "kselftest_harness.h"
#include "lib/bpf.h"
#include "pebs.h"

/* The record is of the first line's instruction, and the interrupt comes after the second's. */
#define WITH_SKID(recorded, interrupted) "set skid=1\n" recorded " repeat=%d\n" interrupted "\n"

TEST(user_regs_come_from_record)
{
	struct perf_event_attr attr;
	struct ring *ring;

	REQUIRE_MODEL_RANGE(PENRYN, SKYLAKE);
	attr = make_precise_attr(INSTRUCTIONS, S(REGS_USER));
	attr.sample_regs_user = 1 << REG(AX);
	attr.wakeup_events = 1;
	ring = start_event(&attr);
	model_run(script, WITH_SKID("op ax=0x42000001", "op ax=7"), PERIOD);
	EXPECT_EQ(0x42000001, read_first_sample(ring).regs_user.value[REG(AX)]);
}

TEST(user_regs_match_stack_dump)
{
	__u64 stack[] = { 0x1111, 0x2222 };
	struct perf_event_attr attr;
	struct ring *ring;
	struct sample s;

	REQUIRE_MODEL(PENRYN);
	attr = make_precise_attr(INSTRUCTIONS, S(IP) | S(REGS_USER) | S(STACK_USER));
	attr.sample_regs_user = 1 << REG(IP) | 1 << REG(SP);
	attr.sample_stack_user = 8;
	ring = start_event(&attr);
	model_run(script, WITH_SKID("op ip=0x1000 sp=%p", "op ip=0x2000 sp=%p"), &stack[0], PERIOD,
		  &stack[1]);
	s = read_first_sample(ring);
	EXPECT_EQ(0x1000, s.ip);
	EXPECT_EQ(0x2000, s.regs_user.value[REG(IP)]);
	EXPECT_EQ((__u64)&stack[1], s.regs_user.value[REG(SP)]);
	ASSERT_EQ(8, s.stack_dyn_size);
	EXPECT_EQ(0x2222, *(const __u64 *)s.stack);
}

TEST(abort_code_without_weight)
{
	struct perf_event_attr attr;
	struct ring *ring;

	REQUIRE_MODEL(ICELAKE);
	attr = make_precise_attr(RTM_ABORTS, S(TRANSACTION));
	ring = start_event(&attr);
	retire_period("abort tsx=0x600000000 ax=0x42000001");
	EXPECT_EQ(0x4200000006, read_first_sample(ring).transaction);
}

/* Enough records for an interrupt, and some more that only IOC_DISABLE drains. */
TEST(bpf_filters_every_record)
{
	/* Keep the samples with an odd IP. */
	const struct bpf_insn odd_filter[] = {
		BPF_LDX_MEM(BPF_DW, BPF_REG_0, BPF_REG_1, 16 * sizeof(long)),
		BPF_ALU64_IMM(BPF_AND, BPF_REG_0, 1),
		BPF_EXIT_INSN(),
	};
	const int count = 2100;
	struct perf_event_attr attr;
	struct ring *ring;
	struct sample s;
	int sample_count = 0;

	REQUIRE_MODEL(PENRYN);
	if (!bpf_is_supported())
		SKIP(return, "needs BPF");
	attr = make_precise_attr(INSTRUCTIONS, S(IP));
	ring = start_event(&attr);
	CHECK_SYSCALL(ioctl(ring->fd, PERF_EVENT_IOC_SET_BPF,
			    prog_load(BPF_PROG_TYPE_PERF_EVENT, odd_filter, sizeof(odd_filter))));
	for (int i = 0; i < count; i++)
		retire_period("op ip=%d", 0x1000 + i);
	ring_disable(ring);
	for (; ring_read_sample(ring, &s); sample_count++)
		ASSERT_EQ(0x1001 + 2 * sample_count, s.ip);
	EXPECT_EQ(count / 2, sample_count);
}

TEST(two_events_in_hardware_order)
{
	struct perf_event_attr loads, stores;
	__u64 time = 0, fields;
	struct ring *ring;
	struct sample s;
	int fd, sample_count = 0;

	REQUIRE_MODEL(IVYBRIDGE);
	/* Without a time stamp in the record, PERF_SAMPLE_TIME would disable large PEBS. */
	fields = S(ADDR) | (generation >= SKYLAKE ? S(TIME) : 0);
	loads = make_precise_attr(ALL_LOADS, fields);
	stores = make_precise_attr(ALL_STORES, fields);
	ring = start_event(&loads);
	fd = CHECK_SYSCALL(event_open(&stores, 0, -1, -1));
	CHECK_SYSCALL(ioctl(fd, PERF_EVENT_IOC_SET_OUTPUT, ring->fd));
	CHECK_SYSCALL(ioctl(fd, PERF_EVENT_IOC_ENABLE, 0));
	for (int i = 0; i < 20; i++)
		retire_period("%s addr=%d", i % 3 ? "load" : "store", 0x1000 + i);
	ring_disable(ring);
	for (; ring_read_sample(ring, &s); sample_count++, time = s.time) {
		ASSERT_EQ(0x1000 + sample_count, s.addr);
		ASSERT_LE(time, s.time);
	}
	EXPECT_EQ(20, sample_count);
}

TEST(page_size_is_batched)
{
	char *addr = map_anon(PAGE_BYTES);
	struct perf_event_attr attr;
	int sample_count = 0;
	struct ring *ring;
	struct sample s;

	REQUIRE_MODEL(SKYLAKE);
	store_byte(addr);
	attr = make_precise_attr(ALL_LOADS, S(TIME) | ADDR_FIELDS);
	ring = start_event(&attr);
	model_run(script, "load addr=%p repeat=%d\n", addr, 1000 * PERIOD);
	ring_disable(ring);
	EXPECT_LE(model_get_stat("interrupts"), 3);
	for (; ring_read_sample(ring, &s); sample_count++)
		ASSERT_EQ(PAGE_BYTES, s.data_page_size);
	EXPECT_EQ(1000, sample_count);
}

/* Each record's time must lie between the readings of the clock around it. */
static void check_batched_clock(struct __test_metadata *_metadata, clockid_t clock)
{
	struct perf_event_attr attr = make_precise_attr(INSTRUCTIONS, S(TIME));
	__u64 times[101];
	struct ring *ring;
	struct sample s;

	attr.use_clockid = 1;
	attr.clockid = clock;
	ring = start_event(&attr);
	for (int i = 0; i < ARRAY_SIZE(times); i++) {
		times[i] = read_clock_ns(clock);
		retire_period("op");
	}
	ring_disable(ring);
	EXPECT_LE(model_get_stat("interrupts"), 3);
	for (int i = 0; i + 1 < ARRAY_SIZE(times); i++) {
		ASSERT_TRUE(ring_read_sample(ring, &s));
		ASSERT_LT(times[i], s.time);
		ASSERT_LT(s.time, times[i + 1]);
	}
}

TEST(monotonic_clock_is_batched)
{
	REQUIRE_MODEL(SKYLAKE);
	check_batched_clock(_metadata, CLOCK_MONOTONIC);
}

TEST(raw_clock_is_batched)
{
	REQUIRE_MODEL(SKYLAKE);
	check_batched_clock(_metadata, CLOCK_MONOTONIC_RAW);
}

TEST(remote_memory_is_not_l3)
{
	struct perf_event_attr attr;
	struct ring *ring;
	struct sample s;

	REQUIRE_MODEL_RANGE(IVYBRIDGE, HASWELL);
	attr = make_precise_attr(LOAD_LATENCY, S(DATA_SRC));
	ring = start_event(&attr);
	retire_period("load src=0xb lat=300");
	s = read_first_sample(ring);
	EXPECT_EQ(PERF_MEM_LVLNUM_RAM, (int)s.data_src.mem_lvl_num);
	EXPECT_EQ(PERF_MEM_REMOTE_REMOTE, (int)s.data_src.mem_remote);
}

/*
 * RAX numbers the instructions, so each sample shows how long its period was.
 * The kernel may truncate a period, so not every one has to match.
 */
static bool reports_elapsed_periods(int precise_ip)
{
	struct perf_event_attr attr = make_precise_attr(INSTRUCTIONS, S(PERIOD) | S(REGS_INTR));
	__u64 total = 0, previous = 0;
	int nr_elapsed = 0, nr_next = 0;
	struct ring *ring;
	struct sample s;

	attr.precise_ip = precise_ip;
	attr.freq = 1;
	attr.sample_freq = 1000;
	attr.sample_regs_intr = 1 << REG(AX);
	ring = start_event(&attr);
	for (int i = 1; i <= 3000; i++)
		model_run(script, "op ax=%d\n", i);
	ring_disable(ring);

	for (; ring_read_sample(ring, &s); previous = s.period) {
		__u64 elapsed = s.regs_intr.value[REG(AX)] - total;

		nr_elapsed += s.period != previous && elapsed == s.period;
		nr_next += s.period != previous && elapsed == previous;
		total += elapsed;
	}
	ksft_print_msg("%d samples report the elapsed period, %d the next one\n", nr_elapsed,
		       nr_next);
	return nr_elapsed > nr_next;
}

TEST(reports_last_period)
{
	REQUIRE_MODEL_RANGE(IVYBRIDGE, IVYBRIDGE);
	EXPECT_TRUE(reports_elapsed_periods(1));
}

TEST(reports_last_period_without_pebs)
{
	REQUIRE_MODEL_RANGE(IVYBRIDGE, IVYBRIDGE);
	EXPECT_TRUE(reports_elapsed_periods(0));
}

enum period_scenario { RATE_FALLS, FREQUENCY_IS_SET, COUNTER_OVERSHOOTS };

/* Retire 1,000 instructions per millisecond, and compare the periods with the count. */
static void check_period_sum(struct __test_metadata *_metadata, int precise_ip,
			     enum period_scenario scenario)
{
	struct perf_event_attr attr = make_precise_attr(INSTRUCTIONS, S(PERIOD) | S(REGS_INTR));
	__u64 period_sum = 0, count = 0;
	struct ring *ring;
	struct sample s;

	/* The generic event starts with a period of about 10^6, a raw one with under 10^4. */
	if (scenario == RATE_FALLS) {
		attr.type = PERF_TYPE_HARDWARE;
		attr.config = PERF_COUNT_HW_INSTRUCTIONS;
	}
	attr.precise_ip = precise_ip;
	attr.freq = 1;
	attr.sample_freq = 1000;
	attr.sample_regs_intr = 1 << REG(AX);
	ring = start_event(&attr);
	/* RAX is the count at the end of each line, so it exceeds a sample's by under 1,000. */
	for (int i = 1; i <= 600; i++) {
		__u64 deadline = read_clock_ns(CLOCK_THREAD_CPUTIME_ID) + 1000000;
		bool in_scenario = i > 400 && i < 550;

		if (in_scenario && scenario == FREQUENCY_IS_SET)
			CHECK_SYSCALL(ioctl(ring->fd, PERF_EVENT_IOC_PERIOD, &attr.sample_freq));
		if (in_scenario && scenario == COUNTER_OVERSHOOTS && i % 50 == 0)
			model_run(script, "set skid=20000\nop ax=%llu repeat=30000\nset skid=0\n",
				  count += 30000);
		model_run(script, "op ax=%llu repeat=1000\n", count += 1000);
		while (read_clock_ns(CLOCK_THREAD_CPUTIME_ID) < deadline)
			;
	}
	ring_disable(ring);

	while (ring_read_sample(ring, &s)) {
		period_sum += s.period;
		count = s.regs_intr.value[REG(AX)];
	}
	EXPECT_LE(period_sum, count);
	EXPECT_GE(period_sum, count - count / 100);
}

TEST(period_sum_when_rate_falls)
{
	REQUIRE_MODEL(IVYBRIDGE);
	check_period_sum(_metadata, 1, RATE_FALLS);
}

TEST(period_sum_when_rate_falls_without_pebs)
{
	REQUIRE_MODEL(IVYBRIDGE);
	check_period_sum(_metadata, 0, RATE_FALLS);
}

TEST(period_sum_when_frequency_is_set)
{
	REQUIRE_MODEL(IVYBRIDGE);
	check_period_sum(_metadata, 0, FREQUENCY_IS_SET);
}

TEST(period_sum_when_counter_overshoots)
{
	REQUIRE_MODEL(IVYBRIDGE);
	check_period_sum(_metadata, 0, COUNTER_OVERSHOOTS);
}

/* The page that replaces the sampled one. */
static char *replacement_page;

static void replace_page(void *page)
{
	CHECK_SYSCALL((long)mremap(replacement_page, PAGE_BYTES, PAGE_BYTES,
				   MREMAP_MAYMOVE | MREMAP_FIXED, page));
}

#define READY	1

/* The threads spin, because a context switch would drain the buffer. */
static atomic_uintptr_t page_to_replace;

static void *replace_on_request(void *unused)
{
	pin_to_cpu(1);
	page_to_replace = READY;
	while (page_to_replace == READY)
		;
	replace_page((void *)page_to_replace);
	page_to_replace = 0;
	return NULL;
}

static void check_remap_before_drain(struct __test_metadata *_metadata, bool remotely)
{
	struct perf_event_attr attr = make_precise_attr(ALL_LOADS, S(PHYS_ADDR));
	char *page = map_anon(PAGE_BYTES);
	__u64 accessed, reported;
	struct ring *ring;

	replacement_page = map_anon(PAGE_BYTES);
	store_byte(replacement_page);
	store_byte(page);
	accessed = get_phys_addr(page);
	ring = start_event(&attr);
	retire_period("load addr=%p", page);
	if (remotely) {
		page_to_replace = (unsigned long)page;
		while (page_to_replace)
			;
	} else {
		replace_page(page);
	}
	retire_period("load addr=%p", page);

	reported = read_first_sample(ring).phys_addr;
	EXPECT_TRUE(reported == accessed || !reported);
	EXPECT_EQ(get_phys_addr(page), read_first_sample(ring).phys_addr);
	EXPECT_EQ(0, model_get_stat("interrupts"));
}

TEST(remap_before_drain)
{
	REQUIRE_MODEL(IVYBRIDGE);
	check_remap_before_drain(_metadata, false);
}

TEST(remote_remap_before_drain)
{
	pthread_t thread;

	if (sysconf(_SC_NPROCESSORS_ONLN) < 2)
		SKIP(return, "needs two CPUs");
	/* First, so that the thread inherits neither the CPU nor the priority. */
	ASSERT_EQ(0, pthread_create(&thread, NULL, replace_on_request, NULL));
	while (!page_to_replace)
		usleep(1000);
	REQUIRE_MODEL(IVYBRIDGE);
	check_remap_before_drain(_metadata, true);
}

TEST(code_remap_before_drain)
{
	const size_t huge = 2 << 20;
	struct perf_event_attr attr;
	struct ring *ring;
	__u64 size;
	char *code;

	REQUIRE_MODEL(PENRYN);
	code = (char *)roundup((unsigned long)map_anon(2 * huge), huge);
	CHECK_SYSCALL(madvise(code, huge, MADV_NOHUGEPAGE));
	store_byte(code);
	attr = make_precise_attr(INSTRUCTIONS, S(CODE_PAGE_SIZE));
	ring = start_event(&attr);
	retire_period("op ip=%p", code);
	CHECK_SYSCALL((long)mmap(code, huge, PROT_READ | PROT_WRITE,
				 MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0));
	CHECK_SYSCALL(madvise(code, huge, MADV_HUGEPAGE));
	store_byte(code);
	size = read_first_sample(ring).code_page_size;
	EXPECT_TRUE(size == PAGE_BYTES || !size);
}

/* A CPU-wide event outlives the task, whose records must be drained before its mm is freed. */
TEST(exit_before_drain)
{
	__u64 *phys_addr = map_pages(PAGE_BYTES, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS,
				     -1);
	struct perf_event_attr attr;
	struct ring *ring;
	pid_t child;

	REQUIRE_MODEL(IVYBRIDGE);
	attr = make_precise_attr(ALL_LOADS, S(PHYS_ADDR));
	ring = ring_map(&attr, CHECK_SYSCALL(event_open(&attr, -1, sched_getcpu(), -1)), 1, false);
	ring_enable(ring);
	child = CHECK_SYSCALL(fork());
	if (!child) {
		store_byte(phys_addr);
		*phys_addr = get_phys_addr(phys_addr);
		retire_period("load addr=%p", phys_addr);
		_exit(0);
	}
	wait_for_child(child);
	EXPECT_EQ(*phys_addr, read_first_sample(ring).phys_addr);
}

TEST(bts_backward_ring_starts_with_newest_record)
{
	struct ring *ring;
	struct sample s;

	REQUIRE_MODEL(SKYLAKE);
	ring = trace_branches(true, true);
	ring->position = ring->page->data_head;
	for (int i = 1; i <= (int)PAGE_BYTES / SAMPLE_SIZE; i++) {
		ASSERT_TRUE(ring_read_sample(ring, &s));
		ASSERT_EQ(FIRST_IP + NR_BRANCHES - i, s.ip);
	}
}

TEST(bts_full_ring_counts_each_lost_record)
{
	int sample_count = 0;
	struct ring *ring;
	struct sample s;

	REQUIRE_MODEL(SKYLAKE);
	ring = trace_branches(false, false);
	for (; ring_read_sample(ring, &s); sample_count++)
		ASSERT_EQ(FIRST_IP + sample_count, s.ip);
	EXPECT_LT(0, sample_count);
	EXPECT_EQ(NR_BRANCHES, sample_count + event_read_count(&ring->attr, ring->fd).lost);
}

TEST_HARNESS_MAIN
