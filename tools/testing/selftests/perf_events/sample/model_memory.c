// SPDX-License-Identifier: GPL-2.0
/* The PEBS records that the PMU model's plugin gives loads: registers, the TLB and the node. */
#define _GNU_SOURCE
#include <asm/perf_regs.h>
#include <linux/mempolicy.h>
#include <sys/syscall.h>

#include "kselftest_harness.h"
#include "model_plugin.h"

#ifdef __x86_64__

#define LOAD_LATENCY	0x01cd
#define ALL_LOADS	0x81d0
#define LOADS_AUX	0x8203
#define BUFFER_SIZE	(16 << 20)
#define MIN_SAMPLES	100

extern const char first_load[], second_load[];

FIXTURE(loads) {
	struct ring *ring;
	__u64 *buffer;
};

FIXTURE_SETUP(loads)
{
	struct perf_event_attr attr = make_user_attr(PERF_TYPE_RAW, LOAD_LATENCY, 37);
	struct perf_event_attr aux_attr = make_user_attr(PERF_TYPE_RAW, LOADS_AUX, 0);
	int leader = -1;

	REQUIRE_PLUGIN();
	REQUIRE_HASWELL();
	pin_to_cpu(0);
	attr.precise_ip = 2;
	attr.config1 = 3;
	attr.sample_type = PERF_SAMPLE_IP | PERF_SAMPLE_ADDR | PERF_SAMPLE_DATA_SRC |
			   PERF_SAMPLE_REGS_INTR;
	attr.sample_regs_intr = VALID_REGS_MASK;
	aux_attr.disabled = 0;
	if (strstr(model_get_profile(), "rapids"))
		leader = CHECK_SYSCALL(event_open(&aux_attr, 0, -1, -1));
	self->ring = ring_map(&attr, CHECK_SYSCALL(event_open(&attr, 0, -1, leader)), 64, false);
	self->buffer = (__u64 *)map_anon(BUFFER_SIZE);
}

FIXTURE_TEARDOWN(loads) {}

/* Sample two loads from each page of @buffer, whose words hold their own addresses. */
static NOINLINE void sample_loads(struct ring *ring, __u64 *buffer)
{
	__u64 *end = buffer + BUFFER_SIZE / sizeof(*buffer);

	for (__u64 *page = buffer; page < end; page += PAGE_BYTES / sizeof(*buffer)) {
		page[0] = (long)&page[0];
		page[1] = (long)&page[1];
	}
	ring_enable(ring);
	asm volatile("first_load: mov (%0), %%rax; not %%rax; second_load: mov 8(%0), %%rax; "
		     "add $4096, %0; cmp %1, %0; jb first_load"
		     : "+r"(buffer) : "r"(end) : "rax", "memory");
	ring_disable(ring);
}

static bool read_load_sample(struct ring *ring, struct sample *s)
{
	while (ring_read_sample(ring, s))
		if (s->ip == (long)first_load || s->ip == (long)second_load)
			return true;
	return false;
}

TEST_F(loads, record_is_of_one_instruction)
{
	int counts[2] = {};
	struct sample s;

	sample_loads(self->ring, self->buffer);
	while (read_load_sample(self->ring, &s)) {
		bool is_second = s.ip == (long)second_load;

		counts[is_second]++;
		ASSERT_EQ(is_second * 8, s.addr % PAGE_BYTES);
		ASSERT_EQ(s.addr, s.regs_intr.value[PERF_REG_X86_AX]);
		ASSERT_EQ(is_second, !!(s.data_src.mem_dtlb & PERF_MEM_TLB_HIT));
		ASSERT_EQ(is_second, !!(s.data_src.mem_lvl & PERF_MEM_LVL_L1));
	}
	EXPECT_LE(MIN_SAMPLES, counts[0]);
	EXPECT_LE(MIN_SAMPLES, counts[1]);
}

TEST_F(loads, memory_of_another_node_is_remote)
{
	unsigned long half = BUFFER_SIZE / 2, start = (long)self->buffer, node_mask;
	unsigned int node;
	int counts[2] = {};
	struct sample s;

	if (access("/sys/devices/system/node/node1", F_OK))
		SKIP(return, "requires two NUMA nodes");
	CHECK_SYSCALL(syscall(SYS_getcpu, NULL, &node, NULL));
	for (int is_remote = 0; is_remote < 2; is_remote++) {
		node_mask = 1UL << (is_remote ? !node : node);
		CHECK_SYSCALL(syscall(SYS_mbind, start + is_remote * half, half, MPOL_BIND,
				      &node_mask, 8 * sizeof(node_mask), 0));
	}
	/* An earlier test may have cached the local pages. The first pass evicts them. */
	for (int pass = 0; pass < 2; pass++)
		sample_loads(self->ring, self->buffer);
	while (read_load_sample(self->ring, &s)) {
		bool is_remote = s.addr >= start + half;

		if (s.data_src.mem_lvl_num != PERF_MEM_LVLNUM_RAM)
			continue;
		ASSERT_EQ(is_remote, (bool)s.data_src.mem_remote);
		counts[is_remote]++;
	}
	EXPECT_LE(MIN_SAMPLES / 4, counts[0]);
	EXPECT_LE(MIN_SAMPLES / 4, counts[1]);
}

extern const char leaf_load[];

/* The load's basic block ends with the return. */
static NOINLINE void load_in_leaf(void)
{
	asm volatile("leaf_load: mov (%%rsp), %%rax" : : : "rax");
}

TEST(call_stack_is_that_of_the_load)
{
	struct perf_event_attr attr = make_user_attr(PERF_TYPE_RAW, ALL_LOADS, 101);
	int nr_checked = 0;
	struct ring *ring;
	struct sample s;

	REQUIRE_PLUGIN();
	REQUIRE_HASWELL();
	attr.precise_ip = 2;
	attr.wakeup_events = 1;
	attr.sample_type = PERF_SAMPLE_IP | PERF_SAMPLE_BRANCH_STACK;
	attr.branch_sample_type = PERF_SAMPLE_BRANCH_USER | PERF_SAMPLE_BRANCH_CALL_STACK;
	ring = ring_open(&attr, 16);
	ring_enable(ring);
	for (int i = 0; i < 5000; i++)
		load_in_leaf();
	ring_disable(ring);
	while (ring_read_sample(ring, &s)) {
		if (s.ip != (long)leaf_load)
			continue;
		ASSERT_EQ(1, s.nr_branches);
		ASSERT_EQ((long)load_in_leaf, s.branches[0].to);
		nr_checked++;
	}
	EXPECT_LE(10, nr_checked);
}

#endif /* __x86_64__ */

TEST_HARNESS_MAIN
