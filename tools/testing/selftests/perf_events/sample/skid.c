// SPDX-License-Identifier: GPL-2.0
/* Samples that only a hardware PMU produces. They need the PMU model. */
#include <asm/perf_regs.h>

#include "kselftest_harness.h"
#include "lib/ring.h"
#include "lib/system.h"

#ifdef __x86_64__
#include "model.h"

#define LOAD_LATENCY	0x1cd	/* MEM_TRANS_RETIRED.LOAD_LATENCY */
#define USER_IP		0x401000ULL
#define KERNEL_IP	0xffffffff81234560ULL

/* The counter overflows in user mode, and its interrupt arrives in the kernel. */
static void sample_skid(int script, bool exclude_kernel, struct sample *s)
{
	struct perf_event_attr attr = make_event_attr(PERF_TYPE_HARDWARE,
						      PERF_COUNT_HW_INSTRUCTIONS,
						      PERF_SAMPLE_IP | PERF_SAMPLE_REGS_USER |
							      PERF_SAMPLE_REGS_INTR |
							      PERF_SAMPLE_CODE_PAGE_SIZE);
	struct ring *ring;

	attr.sample_period = 1000;
	attr.exclude_kernel = exclude_kernel;
	attr.sample_regs_user = VALID_REGS_MASK;
	attr.sample_regs_intr = VALID_REGS_MASK;
	ring = ring_open(&attr, 1);
	ring_enable(ring);
	model_run(script, "set skid=1\nop ip=%#llx repeat=1000\nop ip=%#llx bx=0x5ec2e7\n",
		  USER_IP, KERNEL_IP);
	ring_disable(ring);
	if (!ring_read_sample(ring, s))
		die("no sample");
}

TEST(kernel_included)
{
	int script = model_open();
	struct sample s;

	if (script < 0)
		SKIP(return, "needs the PMU model");
	sample_skid(script, false, &s);
	EXPECT_EQ(KERNEL_IP, s.ip);
	EXPECT_EQ(0x5ec2e7, s.regs_intr.value[PERF_REG_X86_BX]);
}

TEST(kernel_excluded)
{
	int script = model_open();
	struct sample s;

	if (script < 0)
		SKIP(return, "needs the PMU model");
	sample_skid(script, true, &s);
	EXPECT_EQ(0, s.ip);
	EXPECT_EQ(0, s.code_page_size);
	EXPECT_EQ(PERF_SAMPLE_REGS_ABI_NONE, s.regs_intr.abi);
	EXPECT_NE(0x5ec2e7, s.regs_user.value[PERF_REG_X86_BX]);
}

/* Branches with a period of 1 are sampled by BTS, which has no branch stack. */
TEST(hw_index_without_branches)
{
	struct perf_event_attr attr = make_event_attr(PERF_TYPE_HARDWARE,
						      PERF_COUNT_HW_BRANCH_INSTRUCTIONS,
						      PERF_SAMPLE_IP | PERF_SAMPLE_BRANCH_STACK |
							      PERF_SAMPLE_DATA_SRC);
	int script = model_open();
	struct ring *ring;
	struct sample s;

	if (script < 0)
		SKIP(return, "needs the PMU model");
	attr.exclude_kernel = 1;
	attr.branch_sample_type = PERF_SAMPLE_BRANCH_ANY | PERF_SAMPLE_BRANCH_HW_INDEX;
	ring = ring_open(&attr, 1);
	ring_enable(ring);
	model_run(script, "branch ip=%#llx to=%#llx repeat=3\n", USER_IP, USER_IP + 64);
	ring_disable(ring);
	for (int i = 0; i < 3; i++) {
		ASSERT_TRUE(ring_read_sample(ring, &s));
		EXPECT_EQ(USER_IP, s.ip);
		EXPECT_EQ(0, s.nr_branches);
		EXPECT_EQ(-1ULL, s.hw_idx);
		EXPECT_EQ(PERF_MEM_OP_NA, (int)s.data_src.mem_op);
	}
}

/* Sample a user-mode load of the kernel address @addr with PEBS. */
static void sample_load(int script, __u64 addr, __u64 sample_type, bool exclude_kernel,
			struct sample *s)
{
	struct perf_event_attr attr = make_event_attr(PERF_TYPE_RAW, LOAD_LATENCY, sample_type);
	struct ring *ring;

	attr.config1 = 3;	/* the latency threshold */
	attr.sample_period = 100;
	attr.precise_ip = 2;
	attr.exclude_kernel = exclude_kernel;
	ring = ring_open(&attr, 1);
	ring_enable(ring);
	model_run(script, "load ip=%#llx addr=%#llx src=3 lat=40 repeat=250\n", USER_IP, addr);
	ring_disable(ring);
	ring_find_sample(ring, (void *)addr, s);
	ring_close(ring);
}

/* The page size needs no privilege, and would reveal which kernel addresses are mapped. */
TEST(kernel_page_size_excluded)
{
	__u64 addr = kallsyms_get_addr("_stext");
	struct sample included, excluded;
	int script = model_open();

	if (script < 0)
		SKIP(return, "needs the PMU model");
	ASSERT_NE(0, addr);
	sample_load(script, addr, ADDR_FIELDS, false, &included);
	EXPECT_LE(PAGE_BYTES, included.data_page_size);
	EXPECT_NE(0, included.phys_addr);
	sample_load(script, addr, ADDR_FIELDS, true, &excluded);
	EXPECT_EQ(0, excluded.data_page_size);
	EXPECT_EQ(included.phys_addr, excluded.phys_addr);
	sample_load(script, addr, PERF_SAMPLE_ADDR | PERF_SAMPLE_DATA_PAGE_SIZE, true, &excluded);
	EXPECT_EQ(0, excluded.data_page_size);
}
#endif /* __x86_64__ */

int main(int argc, char **argv)
{
	require_root();
	return test_harness_run(argc, argv);
}
