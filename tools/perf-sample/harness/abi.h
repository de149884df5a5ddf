/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The interface between the host program and a kernel image.
 *
 * An image is a subset of one kernel's compiled objects, linked with the fixture
 * in kernel/. Each image has its own address range, so that one process can run
 * several kernels interleaved.
 */
#ifndef HARNESS_ABI_H
#define HARNESS_ABI_H

#include <linux/types.h>

/* The GS base: a per-CPU variable's address is that of its symbol plus this offset. */
#define HARNESS_PERCPU_OFFSET	0x200000000UL
#define HARNESS_PERCPU_SIZE	0x80000000UL
/* The race test's CPUs have per-CPU areas this far apart. */
#define HARNESS_PERCPU_STRIDE	0x1000000UL
#define HARNESS_MAX_CPUS	4

/* Readable user memory with constant contents. It ends at a 32-bit task's TASK_SIZE. */
#define USER_STACK_TOP		0xffffe000UL
#define USER_STACK_SIZE		0x40000UL
/* The only other user memory, for a case's own code and frames */
#define USER_MEMORY		0x70000000UL
#define USER_MEMORY_SIZE	0x200000UL

/**
 * struct harness_benchmark - a benchmark case
 * @name: its name in the table
 * @setup: builds events and rings in a freshly reset fixture
 * @run: runs @count iterations
 * @run_lower_bound: does only the work that every implementation must do; may be NULL
 * @arg: the argument of @setup
 * @nr_records: the number of records per iteration; 0 means 1
 * @group: the table that it belongs to; see BENCHMARK_GROUP_*
 */
struct harness_benchmark {
	const char *name;
	void (*setup)(__u64 arg);
	void (*run)(__u64 count);
	void (*run_lower_bound)(__u64 count);
	__u64 arg;
	__u32 nr_records;
	__u32 group;
};

enum {
	BENCHMARK_GROUP_HARDWARE,	/* PEBS and LBR */
	BENCHMARK_GROUP_MAIN,		/* the cases of the geometric mean */
	BENCHMARK_GROUP_SIZE,
	BENCHMARK_GROUP_SETUP,
	BENCHMARK_GROUP_MIX,		/* a template: the host supplies @arg, a sample_type */
	BENCHMARK_GROUP_WHOLE,		/* from the hit to the ring */
	BENCHMARK_GROUP_UNWIND,		/* a record is one frame */
};

/**
 * struct harness_test - a differential test
 * @name: its name in the results
 * @run: runs the case that harness_seed determines, in a freshly reset fixture
 * @nr_cases: the number of cases that "make test" runs
 */
struct harness_test {
	const char *name;
	void (*run)(void);
	__u64 nr_cases;
};

/* The output of one test case or benchmark case */
struct harness_result {
	unsigned char *bytes;
	__u64 size;
	__u8 has_other_bug;	/* it also triggers a bug other than @known_bug */
	const char *known_bug;	/* the first known bug of stock that it triggers */
	__u64 warning_ip;
};

/* The registers of an instruction that trapped. */
struct harness_trap {
	__u64 ip, ax, cx, dx;
};

/* A ring of the race test. @shared: its events are inherited, which makes it a shared ring. */
struct harness_race_config {
	const char *name;
	int nr_cpus, nr_pages;
	__u8 shared, backward, overwrite;
};

/* Members of the ring's struct perf_buffer, and the sum of its events' lost_samples */
struct harness_race_state {
	__u64 head, lost_samples;
	int nest, wakeup_pending;
};

/* The task on CPU n has this pid, and the tid HARNESS_RACE_PID + n. */
#define HARNESS_RACE_PID	5000

/* Word indices in the race test's records. A side-band record ends with a TID and a CPU word. */
enum { RACE_TID = 1, RACE_TAG, RACE_SAMPLE_CPU, RACE_SAMPLE_PERIOD, RACE_SAMPLE_RAW };
#define RACE_TRAILER_WORDS	2
#define RACE_LOST_RECORD_SIZE	40

struct perf_event_mmap_page;

/**
 * struct harness_race_ops - the kernel side of the race test
 * @set_up: creates the CPUs, the events and a ring over @pages; returns its control page
 * @write_record: makes the kernel write @record from this CPU, if @batched as a batch;
 *	returns 0 or -ENOSPC
 * @flush_lost: writes the pending PERF_RECORD_LOST from this CPU, as poll() does
 * @get_state: reads the ring's private state
 */
struct harness_race_ops {
	struct perf_event_mmap_page *(*set_up)(const struct harness_race_config *config,
					       void **pages);
	int (*write_record)(const __u64 *record, int batched);
	void (*flush_lost)(void);
	void (*get_state)(struct harness_race_state *state);
};

/* The return thunk of the host's running kernel */
enum harness_return_thunk { RETURN_THUNK_NONE, RETURN_THUNK_RETBLEED, RETURN_THUNK_SRSO };

struct harness_host {
	void (*print)(const char *format, ...);
	void (*fail)(const char *format, ...);
	void (*map_stack)(__u64 address, const void *bytes, __u64 size);
	enum harness_return_thunk return_thunk;
};

/* An image's entry point takes a struct harness_host and returns this. */
struct harness_image {
	const char *release;
	const struct harness_benchmark *benchmarks, *benchmarks_end;
	const struct harness_test *tests, *tests_end;
	struct harness_result *result;
	const struct harness_race_ops *race;
	const struct harness_operand_ops *operand;	/* see operand_abi.h */

	void (*reset)(__u64 seed);
	void (*start_clock)(void);
	void (*drain)(void);
	int (*trap)(struct harness_trap *trap);
	void (*replay)(const void *attr, __u32 attr_size, void *record);
};

#endif /* HARNESS_ABI_H */
