/* SPDX-License-Identifier: GPL-2.0 */
/* Common parts of the tests of the PMU model's plugin. Include kselftest_harness.h first. */
#ifndef SELFTESTS_PERF_SAMPLE_MODEL_PLUGIN_H
#define SELFTESTS_PERF_SAMPLE_MODEL_PLUGIN_H

#include <sys/ioctl.h>

#include "lib/ring.h"
#include "lib/system.h"
#include "model.h"

#define NOINLINE	__attribute__((__noipa__))

#define REQUIRE_PLUGIN()						\
do {									\
	const char *missing = model_set_execution("sampled");		\
									\
	if (missing)							\
		SKIP(return, "%s", missing);				\
} while (0)

#define REQUIRE_HASWELL()						\
do {									\
	if (strstr("p4 penryn ivybridge", model_get_profile()))		\
		SKIP(return, "requires Haswell or later");		\
} while (0)

/* Return the attributes of a disabled event that counts in user mode. */
static inline struct perf_event_attr make_user_attr(__u32 type, __u64 config, __u64 period)
{
	struct perf_event_attr attr = make_event_attr(type, config, 0);

	attr.sample_period = period;
	attr.exclude_kernel = 1;
	return attr;
}

/* Return the count of the event @attr during a call of @function. */
static inline __u64 count_events(struct perf_event_attr attr, void (*function)(long), long argument)
{
	int fd = CHECK_SYSCALL(event_open(&attr, 0, -1, -1));
	__u64 count;

	CHECK_SYSCALL(ioctl(fd, PERF_EVENT_IOC_ENABLE, 0));
	function(argument);
	CHECK_SYSCALL(ioctl(fd, PERF_EVENT_IOC_DISABLE, 0));
	count = event_read_count(&attr, fd).value;
	close(fd);
	return count;
}

/* Return the events of @iterations iterations of @loop, without those before and after it. */
static inline __u64 count_iteration_events(struct perf_event_attr attr, void (*loop)(long),
					   long iterations)
{
	return count_events(attr, loop, 2 * iterations) - count_events(attr, loop, iterations);
}

#endif /* SELFTESTS_PERF_SAMPLE_MODEL_PLUGIN_H */
