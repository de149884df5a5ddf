// SPDX-License-Identifier: GPL-2.0
/* The Pentium 4 driver, on the PMU model. */
#include <sys/ioctl.h>

#include "kselftest_harness.h"
#include "lib/ring.h"
#include "lib/system.h"
#include "model.h"

#define CYCLES		0x3000020c0403c000ULL
#define MISSES		0x120e00030803e000ULL
#define X87_ALL		0x2d00000000030000ULL	/* both threads share this event */
#define X87_UNDEFINED	0x2c00020000030000ULL
#define ALIASABLE	0x200
#define NOBODY		65534

FIXTURE(p4) {
	int script;
};

FIXTURE_SETUP(p4)
{
	if (strcmp(model_get_profile(), "p4"))
		SKIP(return, "requires pmu_model=p4");
	self->script = CHECK_SYSCALL(model_open());
	ASSERT_TRUE(pin_to_cpu(0));
}

FIXTURE_TEARDOWN(p4)
{
}

static int open_counter(__u32 type, __u64 config, int group)
{
	struct perf_event_attr attr = {
		.size = sizeof(attr), .type = type, .config = config, .exclude_kernel = 1
	};

	return event_open(&attr, 0, -1, group);
}

static int get_open_errno(__u32 type, __u64 config, int group)
{
	int fd = open_counter(type, config, group);

	return fd < 0 ? errno : close(fd);
}

static __u64 read_and_close(int fd)
{
	__u64 value;

	CHECK_SYSCALL(read(fd, &value, sizeof(value)));
	close(fd);
	return value;
}

static __u64 count_script_events(int script, __u64 config, const char *line)
{
	int fd = CHECK_SYSCALL(open_counter(PERF_TYPE_RAW, config, -1));

	model_run(script, "%s", line);
	return read_and_close(fd);
}

/* A counting event must not start from the period of the counter's previous sampling event. */
TEST_F(p4, counts_exactly)
{
	struct perf_event_attr attr = make_event_attr(PERF_TYPE_RAW, CYCLES, PERF_SAMPLE_IP);

	attr.sample_period = 1 << 30;
	for (int cpu = 0; pin_to_cpu(cpu); cpu++) {
		struct ring *ring = ring_open(&attr, 1);

		ring_enable(ring);
		ring_close(ring);
		EXPECT_EQ(1000000, count_script_events(self->script, CYCLES,
						       "op cycles=1000 repeat=1000"));
		EXPECT_EQ(777, count_script_events(self->script, MISSES,
						   "load miss repeat=777\nload repeat=5"));
	}
}

TEST_F(p4, samples_every_period)
{
	const __u64 configs[] = { CYCLES, MISSES };

	for (int i = 0; pin_to_cpu(i / 2); i++) {
		struct perf_event_attr attr = make_event_attr(PERF_TYPE_RAW, configs[i % 2],
							      PERF_SAMPLE_IP | PERF_SAMPLE_PERIOD);
		struct ring *ring;
		struct sample s;
		int samples;

		attr.sample_period = 100;
		ring = ring_open(&attr, 1);
		ring_enable(ring);
		model_run(self->script, "load miss ip=0x401000 repeat=2050");
		ring_disable(ring);
		for (samples = 0; ring_read_sample(ring, &s); samples++) {
			EXPECT_EQ(0x401000, s.ip);
			EXPECT_EQ(100, s.period);
		}
		EXPECT_EQ(20, samples);
		ring_close(ring);
	}
}

TEST_F(p4, shared_event_has_its_own_mask)
{
	EXPECT_EQ(0, get_open_errno(PERF_TYPE_RAW, X87_ALL, -1));
	EXPECT_EQ(EINVAL, get_open_errno(PERF_TYPE_RAW, X87_UNDEFINED, -1));
}

TEST_F(p4, shared_event_needs_privilege)
{
	bool smt_active = read_number("/sys/devices/system/cpu/smt/active");

	if (read_number("/proc/sys/kernel/perf_event_paranoid") < 1)
		SKIP(return, "perf_event_paranoid is below 1, so no privilege is required");
	ASSERT_EQ(0, setuid(NOBODY));
	EXPECT_EQ(0, get_open_errno(PERF_TYPE_RAW, CYCLES, -1));
	EXPECT_EQ(smt_active ? EACCES : 0, get_open_errno(PERF_TYPE_RAW, X87_ALL, -1));
}

TEST_F(p4, missing_generic_events)
{
	for (int event = 0; event < PERF_COUNT_HW_MAX; event++)
		EXPECT_EQ(event <= PERF_COUNT_HW_BUS_CYCLES ? 0 : ENOENT,
			  get_open_errno(PERF_TYPE_HARDWARE, event, -1));
}

/* A thread has one ESCR for cycles, so a second such event fits only as an alias. */
TEST_F(p4, raw_event_is_never_aliased)
{
	int leader = CHECK_SYSCALL(open_counter(PERF_TYPE_RAW, CYCLES, -1));

	EXPECT_EQ(0, get_open_errno(PERF_TYPE_HARDWARE, PERF_COUNT_HW_CPU_CYCLES, leader));
	EXPECT_EQ(EINVAL, get_open_errno(PERF_TYPE_RAW, CYCLES | ALIASABLE, leader));
}

/* Both events need a thread's first counter, and both have been scheduled on it before. */
TEST_F(p4, counter_is_never_shared)
{
	struct perf_event_attr attr = {
		.size = sizeof(attr), .type = PERF_TYPE_RAW, .config = MISSES, .pinned = 1
	};

	for (int generic = 0; generic <= 1; generic++) {
		int cycles = CHECK_SYSCALL(generic ?
			open_counter(PERF_TYPE_HARDWARE, PERF_COUNT_HW_CPU_CYCLES, -1) :
			open_counter(PERF_TYPE_RAW, CYCLES, -1));
		int misses;

		CHECK_SYSCALL(ioctl(cycles, PERF_EVENT_IOC_DISABLE, 0));
		misses = CHECK_SYSCALL(event_open(&attr, 0, -1, -1));
		CHECK_SYSCALL(ioctl(cycles, PERF_EVENT_IOC_ENABLE, 0));
		model_run(self->script, "load miss cycles=10 repeat=777");
		/* The generic event switches to its alias; the raw event is not scheduled. */
		EXPECT_EQ(generic ? 7770 : 0, read_and_close(cycles));
		EXPECT_EQ(777, read_and_close(misses));
	}
}

int main(int argc, char **argv)
{
	require_root();
	return test_harness_run(argc, argv);
}
