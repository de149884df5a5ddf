/* SPDX-License-Identifier: GPL-2.0 */
/* The interfaces between the source files of random_workload. */
#ifndef SELFTESTS_SAMPLE_WORKLOAD_H
#define SELFTESTS_SAMPLE_WORKLOAD_H

#include <assert.h>
#include <pthread.h>
#include <sched.h>
#include <stdbool.h>
#include <linux/perf_event.h>

#include "kselftest.h"
#include "../lib/system.h"

#define WORKER_COUNT		4
#define MAX_TABLE_ROWS		64
/* With this argument, the program accesses memory and exits. */
#define EXEC_CHILD_ARGUMENT	"--exec-child"

/* Return NULL if the feature is available, or else the reason to skip its test. */
typedef const char *(*feature_check_t)(void);

/**
 * struct event_kind - A class of events that the workload opens
 * @name: the suffix of the test's name
 * @type: attr.type
 * @config: attr.config
 * @tracepoint: the name of the tracepoint whose id replaces @config, or NULL
 * @min_period: the minimum attr.sample_period; the maximum is 8 times as large
 * @allow_sigtrap: whether attr.sigtrap is safe, that is, signal delivery is
 *	too short to overflow the event again
 * @adjust_attr: changes the random attributes before perf_event_open(), or NULL
 * @register_fd: receives each new event's descriptor, or NULL
 * @check_feature: NULL if every kernel has these events
 */
struct event_kind {
	const char *name;
	__u32 type;
	__u64 config;
	const char *tracepoint;
	__u64 min_period;
	bool allow_sigtrap;
	void (*adjust_attr)(struct perf_event_attr *attr);
	void (*register_fd)(int fd);
	feature_check_t check_feature;
};

/**
 * struct operation - An action that the worker threads select at random
 * @name: the test's name
 * @weight: its relative probability
 * @run: performs it and returns whether it succeeded; NULL if @run_on_event is set
 * @run_on_event: the same, for an operation on a random open event
 * @check_feature: NULL if every kernel supports it
 */
struct event;
struct operation {
	const char *name;
	unsigned int weight;
	bool (*run)(void);
	bool (*run_on_event)(struct event *event);
	feature_check_t check_feature;
};

/* What a reader must know to parse an event's records. It outlives the event. */
struct event_format {
	__u64 id;
	const struct event_kind *kind;
	struct perf_event_attr attr;
};

/**
 * struct event - An entry of the table of events that all workers share
 * @lock: held for writing to open or close the event, and for reading to use it
 * @format: NULL if the entry is free
 * @fd: the event's descriptor
 * @tid: the task, or -1 for a CPU-wide event
 * @cpu: the CPU, or -1
 * @link_fd: the descriptor of a BPF link, or -1; accessed atomically
 * @redirected: set before the output is first redirected; accessed atomically
 * @data_size: the size of the ring's data area, in bytes
 * @overwrite: whether the ring is mapped read-only
 * @ring_lock: protects the members below, and data_tail
 * @page: the mapping of the ring, or NULL
 * @last_head: data_head at the last check
 * @parsed_head: data_head at the last read of the paused ring
 */
struct event {
	pthread_rwlock_t lock;
	const struct event_format *format;
	int fd;
	pid_t tid;
	int cpu;
	int link_fd;
	bool redirected;
	size_t data_size;
	bool overwrite;
	pthread_mutex_t ring_lock;
	struct perf_event_mmap_page *page;
	unsigned long last_head;
	unsigned long parsed_head;
};

/* In shared memory, so that the parent process can report them after a failure. */
struct statistics {
	unsigned long attempts[MAX_TABLE_ROWS];		/* by index in operations[] */
	unsigned long successes[MAX_TABLE_ROWS];
	unsigned long samples[MAX_TABLE_ROWS];		/* by index in event_kinds[] */
	unsigned long records;
};

struct options {
	__u64 seed;
	__u64 duration_seconds;
	bool hotplug;
};

#define INCREMENT(counter)	__atomic_fetch_add(&(counter), 1, __ATOMIC_RELAXED)
#define RANDOM_ELEMENT(array)	((array)[random_below(ARRAY_SIZE(array))])

/* ../random_workload.c */
extern struct options options;
extern struct statistics *statistics;

/* random.c */
void seed_random(__u64 seed);
__u64 random_u64(void);
__u64 random_below(__u64 limit);
bool random_one_in(unsigned int count);

/* operations.c */
extern const struct operation operations[];
extern const size_t operation_count;
const char *get_skip_reason(feature_check_t check_feature);
void run_workers(void);

/* event_kinds.c */
extern const struct event_kind event_kinds[];
extern const size_t event_kind_count;
void init_event_kinds(void);
bool needs_sample(size_t index);
const struct event_kind *select_event_kind(void);
__u64 generate_period(const struct event_kind *kind, bool frequency);
void generate_breakpoint(struct perf_event_attr *attr);
struct perf_event_attr generate_attr(const struct event_kind *kind);
const char *check_tracepoints(void);
const char *check_breakpoints(void);

/* events.c */
void init_events(void);
struct event *acquire_event(void);
void release_event(struct event *event);
const struct event_format *find_format(__u64 id);
bool has_identifier(const struct event *event);
bool open_single_event(void);
bool open_inherited_event(void);
bool open_sibling_event(struct event *leader);
bool open_redirected_event(struct event *target);
bool close_random_event(void);
void close_all_events(void);

/* file_ops.c */
bool enable_event(struct event *event);
bool disable_event(struct event *event);
bool reset_event(struct event *event);
bool refresh_event(struct event *event);
bool set_period(struct event *event);
bool set_output(struct event *event);
bool clear_output(struct event *event);
bool set_filter(struct event *event);
bool verify_id(struct event *event);
bool modify_attributes(struct event *event);
bool read_counts(struct event *event);
bool poll_event(struct event *event);
bool epoll_event(struct event *event);
bool toggle_async(struct event *event);
bool receive_sigio(void);
bool toggle_task_events(void);

/* rings.c */
bool map_ring(struct event *event);
bool unmap_ring(struct event *event);
bool map_ring_temporarily(struct event *event);
bool pause_output(struct event *event);
bool read_live_ring(struct event *event);
bool read_paused_ring(struct event *event);
bool move_data_tail(struct event *event);
const char *check_membarrier(void);

/* records.c */
void verify_records(const struct event *event, unsigned long offset, unsigned long size,
		    bool last_may_be_partial);

/* programs.c */
void init_programs(void);
void register_output_event(int fd);
bool attach_program_by_ioctl(struct event *event);
bool attach_program_by_link(struct event *event);
bool detach_link(struct event *event);
bool query_programs(struct event *event);
bool run_output_program(void);
const char *check_bpf(void);
const char *check_bpf_tracepoints(void);

/* tasks.c */
void register_worker(int index);
pid_t select_task(void);
bool fork_and_exit(void);
bool fork_and_exec(void);
bool create_thread(void);
bool migrate_thread(void);

/* cpus.c */
void init_cpus(void);
int select_cpu(void);
bool cycle_cpu(void);
void restore_cpus(void);
const char *check_hotplug(void);

/* triggers.c */
extern __u64 watched_words[4];
void init_triggers(void);
void restore_model(void);
bool has_model(void);
bool access_memory(void);
bool sleep_briefly(void);
bool retire_instructions(void);
bool step_instructions(void);
const char *check_model(void);

#endif
