// SPDX-License-Identifier: GPL-2.0
/* Attributes that perf_event_open() must reject, and the errno for each. */
#include "kselftest_harness.h"
#include "lib/ring.h"
#include "lib/system.h"

#define NOBODY_UID	65534

static int get_open_errno(const struct perf_event_attr *attr)
{
	int fd = event_open(attr, 0, -1, -1);

	return fd < 0 ? errno : close(fd);
}

static int get_sample_type_errno(__u64 sample_type)
{
	struct perf_event_attr attr = make_fault_attr(sample_type);

	attr.exclude_kernel = 1;
	return get_open_errno(&attr);
}

TEST(both_weights)
{
	EXPECT_EQ(0, get_sample_type_errno(PERF_SAMPLE_WEIGHT));
	EXPECT_EQ(0, get_sample_type_errno(PERF_SAMPLE_WEIGHT_STRUCT));
	EXPECT_EQ(EINVAL, get_sample_type_errno(PERF_SAMPLE_WEIGHT | PERF_SAMPLE_WEIGHT_STRUCT));
}

TEST(unknown_fields)
{
	for (__u64 bit = PERF_SAMPLE_MAX; bit; bit <<= 1)
		EXPECT_EQ(EINVAL, get_sample_type_errno(PERF_SAMPLE_IP | bit));
}

TEST(unknown_read_format)
{
	struct perf_event_attr attr = make_fault_attr(PERF_SAMPLE_READ);

	attr.read_format = PERF_FORMAT_MAX;
	EXPECT_EQ(EINVAL, get_open_errno(&attr));
}

TEST(empty_register_mask)
{
	EXPECT_EQ(EINVAL, get_sample_type_errno(PERF_SAMPLE_REGS_USER));
	EXPECT_EQ(EINVAL, get_sample_type_errno(PERF_SAMPLE_REGS_INTR));
}

TEST(stack_size)
{
	struct perf_event_attr attr = make_fault_attr(PERF_SAMPLE_STACK_USER);

	if (get_open_errno(&attr) == ENOSYS)
		SKIP(return, "this architecture has no stack dumps");
	attr.sample_stack_user = 65528;
	EXPECT_EQ(0, get_open_errno(&attr));
	attr.sample_stack_user = 65536;
	EXPECT_EQ(EINVAL, get_open_errno(&attr));
	attr.sample_stack_user = 12;
	EXPECT_EQ(EINVAL, get_open_errno(&attr));
}

TEST(software_event_branch_stack)
{
	struct perf_event_attr attr = make_fault_attr(PERF_SAMPLE_BRANCH_STACK);

	EXPECT_EQ(EINVAL, get_open_errno(&attr));
	attr.branch_sample_type = PERF_SAMPLE_BRANCH_ANY;
	EXPECT_EQ(EOPNOTSUPP, get_open_errno(&attr));
}

TEST(aux_without_aux_event)
{
	struct perf_event_attr attr = make_fault_attr(PERF_SAMPLE_AUX);

	attr.aux_sample_size = 4096;
	EXPECT_EQ(EINVAL, get_open_errno(&attr));
}

TEST(phys_addr_without_privilege)
{
	long paranoid = read_number("/proc/sys/kernel/perf_event_paranoid");

	EXPECT_EQ(0, get_sample_type_errno(PERF_SAMPLE_PHYS_ADDR));
	ASSERT_EQ(0, setuid(NOBODY_UID));
	/* Some distributions reject all unprivileged events above level 2. */
	if (paranoid < 2 || (paranoid > 2 && get_sample_type_errno(PERF_SAMPLE_ADDR) == EACCES))
		SKIP(return, "perf_event_paranoid is %ld, not 2", paranoid);
	EXPECT_EQ(0,
		  get_sample_type_errno(PERF_SAMPLE_DATA_PAGE_SIZE | PERF_SAMPLE_CODE_PAGE_SIZE));
	EXPECT_EQ(EACCES, get_sample_type_errno(PERF_SAMPLE_PHYS_ADDR));
}

int main(int argc, char **argv)
{
	require_root();
	return test_harness_run(argc, argv);
}
