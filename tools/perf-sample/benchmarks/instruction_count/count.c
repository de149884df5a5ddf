// SPDX-License-Identifier: GPL-2.0
/*
 * Count the instructions of whole paths through the kernel. With ACCEL=icount
 * an instruction takes one nanosecond, so the clock counts them.
 * Prints a line for each path: its name, its count, and the count with no event.
 */
#include <stdio.h>
#include <sys/syscall.h>

#include "lib/bpf.h"
#include "lib/ring.h"
#include "lib/system.h"
#include "model.h"

#define NR_REPEATS	64
#define PERIOD	2	/* the minimum that the x86 driver programs */
#define NR_ROUNDS	20

#define DEFAULT_FIELDS	(PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME)
#define MEM_FIELDS	(DEFAULT_FIELDS | PERF_SAMPLE_ADDR | PERF_SAMPLE_ID | PERF_SAMPLE_CPU | \
			 PERF_SAMPLE_PERIOD | PERF_SAMPLE_DATA_SRC | PERF_SAMPLE_WEIGHT_STRUCT)
#define TRACEPOINT_FIELDS (DEFAULT_FIELDS | PERF_SAMPLE_CPU | PERF_SAMPLE_PERIOD | PERF_SAMPLE_RAW)
#define ADDRESS_FIELDS	(PERF_SAMPLE_ADDR | PERF_SAMPLE_DATA_SRC | PERF_SAMPLE_PHYS_ADDR)
#define TICK_PERIOD_NS	250000
#define MEM_LOADS	0x1cd
#define RING_PAGES	64
#define BPF_PAYLOAD_SIZE 60
#define TRACEFS		"/sys/kernel/tracing/"

static int prog, script_fd;

static void call_getppid(void)
{
	for (int i = 0; i < NR_REPEATS; i++)
		syscall(__NR_getppid);
}

static void run_prog(void)
{
	for (int i = 0; i < NR_REPEATS; i++)
		prog_run(prog, NULL, 0);
}

static void fault_pages(void)
{
	trigger_page_faults(NR_REPEATS);
}

static void retire_loads(void)
{
	model_run(script_fd, "load addr=%p src=3 lat=40 repeat=%d\n", &script_fd,
		  PERIOD * NR_REPEATS);
}

static void open_and_close(void)
{
	struct perf_event_attr attr = make_fault_attr(MEM_FIELDS);

	for (int i = 0; i < NR_REPEATS; i++)
		close(CHECK_SYSCALL(event_open(&attr, 0, -1, -1)));
}

/* Return the minimum over NR_ROUNDS, which excludes rounds with a timer interrupt. */
static __u64 count_instructions(void (*path)(void), struct ring *ring)
{
	__u64 minimum = -1;
	struct sample sample;

	for (int round = 0; round < NR_ROUNDS; round++) {
		__u64 start, elapsed;
		int nr_samples = 0;

		usleep(20000);	/* start in a new tick, to avoid throttling */
		start = read_clock_ns(CLOCK_MONOTONIC);
		path();
		elapsed = read_clock_ns(CLOCK_MONOTONIC) - start;
		minimum = MIN(minimum, elapsed);
		while (ring && ring_read_sample(ring, &sample))
			nr_samples++;
		if (ring && nr_samples < NR_REPEATS)
			die("nr_samples=%d, expected at least %d", nr_samples, NR_REPEATS);
	}
	return (minimum + NR_REPEATS / 2) / NR_REPEATS;
}

static void measure_path(const char *name, void (*path)(void), const struct perf_event_attr *attr)
{
	/* Measure first: a tracepoint with an event has its cost even if that is disabled. */
	__u64 baseline = count_instructions(path, NULL);
	struct ring *ring = ring_open(attr, RING_PAGES);

	ring_enable(ring);
	printf("%s\t%llu\t%llu\n", name, count_instructions(path, ring), baseline);
	ring_close(ring);
}

/* Measure raw_syscalls:sys_enter in ftrace, with both stacks if @with_stacks. */
static void measure_ftrace(const char *name, bool with_stacks)
{
	__u64 baseline = count_instructions(call_getppid, NULL);

	model_write(TRACEFS "options/stacktrace", with_stacks ? "1" : "0");
	model_write(TRACEFS "options/userstacktrace", with_stacks ? "1" : "0");
	model_write(TRACEFS "events/raw_syscalls/sys_enter/enable", "1");
	printf("%s\t%llu\t%llu\n", name, count_instructions(call_getppid, NULL), baseline);
	model_write(TRACEFS "events/raw_syscalls/sys_enter/enable", "0");
}

static void measure_tracepoint_paths(void)
{
	struct perf_event_attr attr = make_tracepoint_attr("raw_syscalls/sys_enter",
							   TRACEPOINT_FIELDS);

	measure_path("tracepoint-hit", call_getppid, &attr);
	measure_ftrace("ftrace-hit", false);
	attr.sample_type |= PERF_SAMPLE_CALLCHAIN;
	measure_path("tracepoint-stacks", call_getppid, &attr);
	measure_ftrace("ftrace-stacks", true);
}

/* Load a program that passes BPF_PAYLOAD_SIZE bytes to bpf_ringbuf_output(). */
static int load_ringbuf_prog(void)
{
	union bpf_attr attr = { .map_type = BPF_MAP_TYPE_RINGBUF, .max_entries = 1 << 20 };
	int ringbuf = bpf_call(BPF_MAP_CREATE, &attr), map = array_map_create(BPF_PAYLOAD_SIZE).fd;
	const struct bpf_insn insns[] = {
		BPF_LD_MAP_FD(BPF_REG_1, ringbuf),
		BPF_LD_MAP_VALUE(BPF_REG_2, map, 0),
		BPF_MOV64_IMM(BPF_REG_3, BPF_PAYLOAD_SIZE),
		BPF_MOV64_IMM(BPF_REG_4, BPF_RB_NO_WAKEUP),
		BPF_RAW_INSN(BPF_JMP | BPF_CALL, 0, 0, 0, BPF_FUNC_ringbuf_output),
		BPF_EXIT_INSN(),
	};

	return prog_load(BPF_PROG_TYPE_RAW_TRACEPOINT, insns, sizeof(insns));
}

/* The baseline is an empty program. Neither kind of ring wakes its reader. */
static void measure_bpf_paths(void)
{
	const struct bpf_insn empty[] = { BPF_MOV64_IMM(BPF_REG_0, 0), BPF_EXIT_INSN() };
	struct perf_event_attr attr = make_event_attr(PERF_TYPE_SOFTWARE, PERF_COUNT_SW_BPF_OUTPUT,
						      PERF_SAMPLE_RAW);
	struct ring *ring = ring_open(&attr, RING_PAGES);
	__u64 baseline;

	model_write("/proc/sys/net/core/bpf_jit_enable", "1");
	prog = prog_load(BPF_PROG_TYPE_RAW_TRACEPOINT, empty, sizeof(empty));
	baseline = count_instructions(run_prog, NULL);

	prog = output_prog_create(ring->fd, BPF_PAYLOAD_SIZE, 0).prog;
	ring_enable(ring);
	printf("bpf-output-call\t%llu\t%llu\n", count_instructions(run_prog, ring), baseline);
	ring_close(ring);

	prog = load_ringbuf_prog();
	printf("bpf-ringbuf-call\t%llu\t%llu\n", count_instructions(run_prog, NULL), baseline);
	if (prog_run(prog, NULL, 0))
		die("bpf_ringbuf_output() failed");
}

static void measure_fault_paths(void)
{
	struct perf_event_attr attr;

	attr = make_fault_attr(DEFAULT_FIELDS | ADDRESS_FIELDS);
	measure_path("minor-fault-phys", fault_pages, &attr);

	/* Keep one event open: opening the first event patches kernel text. */
	ring_open(&attr, 1);
	printf("open-and-close\t%llu\t0\n", count_instructions(open_and_close, NULL));
}

/* Return the time of a pointer chase. Its length is that of about 400 ticks. */
static __u64 time_chase(void)
{
	__u64 start = read_clock_ns(CLOCK_MONOTONIC);
	void *node = &node, *next = node;

	for (long i = 0; i < 100 * TICK_PERIOD_NS; i++)
		next = __atomic_load_n((void **)next, __ATOMIC_RELAXED);
	return read_clock_ns(CLOCK_MONOTONIC) - start;
}

/* The mean for a tick of "perf record -d --phys-data", with its interrupt and its breakpoint */
static void measure_clock_path(void)
{
	struct perf_event_attr attr = make_event_attr(PERF_TYPE_SOFTWARE, PERF_COUNT_SW_TASK_CLOCK,
						      DEFAULT_FIELDS | ADDRESS_FIELDS);
	__u64 baseline = time_chase(), elapsed;
	struct ring *ring;

	attr.sample_period = TICK_PERIOD_NS;
	attr.precise_ip = 3;
	ring = ring_open(&attr, RING_PAGES);
	ring_enable(ring);
	elapsed = time_chase();
	ring_disable(ring);
	printf("clock-tick\t%llu\t0\n", (elapsed - baseline) / ring_drain(ring));
	ring_close(ring);
}

static void measure_pebs_path(void)
{
	struct perf_event_attr attr = make_event_attr(PERF_TYPE_RAW, MEM_LOADS, MEM_FIELDS);

	attr.config1 = 3;	/* the minimum latency to sample */
	attr.sample_period = PERIOD;
	attr.precise_ip = 2;
	attr.wakeup_events = 1 << 30;	/* nonzero disables large PEBS */
	measure_path("pebs-interrupt", retire_loads, &attr);
}

int main(void)
{
	script_fd = model_open();
	if (script_fd < 0)
		die("the PMU model is not running");
	measure_pebs_path();
	measure_tracepoint_paths();
	measure_bpf_paths();
	measure_clock_path();
	measure_fault_paths();
	return 0;
}
