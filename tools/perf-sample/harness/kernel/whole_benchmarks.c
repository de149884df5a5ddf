// SPDX-License-Identifier: GPL-2.0
/*
 * The benchmark cases of whole samples, from a tracepoint's probe, the page fault hook
 * or the BPF helper, and those of the stack walkers alone.
 */
#include <linux/sched/task_stack.h>

#include "hit.h"
#include "linked.h"

#define S(field)	PERF_SAMPLE_##field
/* The fields of "perf record -e TRACEPOINT" and of "perf record -e faults -d --phys-data" */
#define TRACEPOINT	(S(IP) | S(TID) | S(TIME) | S(CPU) | S(PERIOD) | S(RAW))
#define FAULT		(S(IP) | S(TID) | S(TIME) | S(ADDR) | S(DATA_SRC) | S(PHYS_ADDR))

#define NR_KERNEL_FRAMES	12
#define NR_USER_FRAMES		32
#define NR_DISTINCT_STACKS	1000
/* PERF_MAX_STACK_DEPTH frames of this size fit in a kernel stack. */
#define MAX_FRAME_SIZE		112
#define USER_FRAME_SIZE		64
#define BPF_PAYLOAD_SIZE	60

/* A kernel stack, and a copy of its bytes from the innermost return address up */
struct saved_stack {
	struct kernel_stack stack;
	const struct call_site *sites[NR_KERNEL_FRAMES];
	size_t size;
	void *bytes;
};

static struct {
	struct perf_buffer *rb;
	struct pt_regs *regs;
	struct bpf_map *map;
	struct saved_stack *stacks, *current_stack;
	struct perf_callchain_entry *callchain;
	u32 heap_offset;
} state;

/* Kernel addresses differ between the images, so those of the stack all become one value. */
static u64 normalize_frame(u64 word)
{
	const struct kernel_stack *stack = &state.current_stack->stack;

	for (int i = 0; i < stack->nr_frames; i++)
		if (word == stack->ips[i])
			return 1;
	return word == (unsigned long)stack_call_site ? 2 : word;
}

/* Build a stack of @nr_frames, whose first @nr_shared calls are those of @parent. */
static void build_kernel_stack(struct saved_stack *saved, int nr_frames,
			       const struct saved_stack *parent, int nr_shared)
{
	stack_begin(&saved->stack, entry_site);
	for (int i = 0; i < nr_frames - 1; i++) {
		const struct call_site *site = i < nr_shared ? parent->sites[i] :
							       pick_call_site(MAX_FRAME_SIZE);

		stack_push_frame(&saved->stack, site);
		if (i < ARRAY_SIZE(saved->sites))
			saved->sites[i] = site;
	}

	saved->size = (unsigned long)task_pt_regs(current) - saved->stack.sp + sizeof(long);
	saved->bytes = harness_alloc(saved->size, sizeof(long));
	memcpy(saved->bytes, (void *)saved->stack.sp - sizeof(long), saved->size);
}

/* The stacks form a call tree: each shares a random number of outer calls with an earlier one. */
static void build_kernel_stacks(int nr_stacks, int nr_frames)
{
	state.stacks = harness_zalloc(nr_stacks * sizeof(*state.stacks));
	for (int i = 0; i < nr_stacks; i++) {
		const struct saved_stack *parent = &state.stacks[random_below(i)];

		build_kernel_stack(&state.stacks[i], nr_frames, parent,
				   i ? random_below(nr_frames - 1) : 0);
	}
	state.current_stack = &state.stacks[nr_stacks - 1];
	harness_normalize_word = normalize_frame;
}

/* The chain ends in a kernel address, since a fault would cost stock a signal here. */
static void build_user_stack(int nr_frames)
{
	struct pt_regs *regs = task_pt_regs(current);
	unsigned long *record = (void *)USER_MEMORY + PAGE_SIZE;

	/* What follows the SYSCALL in a libc wrapper: cmp $-4096, %rax */
	memcpy((void *)USER_MEMORY, "\x48\x3d\x00\xf0\xff\xff", 6);
	regs->ip = USER_MEMORY;
	regs->sp = (unsigned long)record - USER_FRAME_SIZE;
	regs->bp = (unsigned long)record;
	for (int i = 1; i < nr_frames; i++) {
		record[0] = i < nr_frames - 1 ? (unsigned long)record + USER_FRAME_SIZE : -1UL;
		record[1] = USER_TEXT + i * 100;
		record = (void *)record[0];
	}
}

static struct perf_event *start_event(u32 type, u64 config, u64 sample_type)
{
	struct perf_event *event = harness_create_event(&(struct perf_event_attr){
		.type = type, .config = config, .sample_type = sample_type, .sample_period = 1,
	});

	state.rb = harness_create_ring(event, DEFAULT_RING_PAGES);
	state.regs = harness_create_regs();
	state.heap_offset = 0;
	return event;
}

static void set_up_hits(u64 sample_type, int nr_stacks)
{
	attach_to_tracepoint(start_event(PERF_TYPE_TRACEPOINT, 0, sample_type));
	/* stack_call() adds the innermost frame. */
	build_kernel_stacks(nr_stacks, NR_KERNEL_FRAMES - 1);
	build_user_stack(NR_USER_FRAMES);
}

static void set_up_tracepoint(u64 unused)
{
	set_up_hits(TRACEPOINT, 1);
}

static void set_up_callchain(u64 nr_stacks)
{
	set_up_hits(TRACEPOINT | S(CALLCHAIN), nr_stacks);
}

static void run_tracepoint(u64 count)
{
	const struct kernel_stack *stack = &state.stacks->stack;

	while (count--) {
		hit_tracepoint(stack->sp, stack->bp);
		harness_consume_ring_periodically(state.rb, count);
	}
}

/* The time includes the copy, which stands for the calls that would write the stack. */
static void run_distinct_stacks(u64 count)
{
	while (count--) {
		struct saved_stack *saved = ++state.current_stack;

		if (saved == state.stacks + NR_DISTINCT_STACKS)
			saved = state.stacks;
		state.current_stack = saved;
		memcpy((void *)saved->stack.sp - sizeof(long), saved->bytes, saved->size);
		hit_tracepoint(saved->stack.sp, saved->stack.bp);
		harness_consume_ring_periodically(state.rb, count);
	}
}

static void set_up_fault(u64 unused)
{
	attach_to_page_faults(start_event(PERF_TYPE_SOFTWARE, PERF_COUNT_SW_PAGE_FAULTS_MIN,
					  FAULT));
}

static void run_fault(u64 count)
{
	while (count--) {
		__perf_sw_event(PERF_COUNT_SW_PAGE_FAULTS_MIN, 1, state.regs,
				harness_next_heap_address(&state.heap_offset));
		harness_consume_ring_periodically(state.rb, count);
	}
}

static void set_up_bpf_output(u64 unused)
{
	state.map = attach_to_bpf_map(start_event(PERF_TYPE_SOFTWARE, PERF_COUNT_SW_BPF_OUTPUT,
						  S(RAW)));
}

static void run_bpf_output(u64 count)
{
	while (count--) {
		/* Any bytes will do as the payload. */
		bpf_perf_event_output((u64)state.regs, (u64)state.map, BPF_F_CURRENT_CPU,
				      (u64)state.regs, BPF_PAYLOAD_SIZE);
		harness_consume_ring_periodically(state.rb, count);
	}
}

/* The kernel's walk starts from an interrupt's registers. */
static void set_up_unwind_kernel(u64 nr_frames)
{
	state.regs = harness_create_regs();
	build_kernel_stacks(1, nr_frames);
	stack_interrupt(&state.stacks->stack, state.regs);
	state.callchain = harness_watch_callchain(nr_frames);
}

static void set_up_unwind_user(u64 nr_frames)
{
	state.regs = task_pt_regs(current);
	build_user_stack(nr_frames);
	state.callchain = harness_watch_callchain(nr_frames);
}

static __always_inline void run_walker(u64 count, typeof(perf_callchain_user) walker)
{
	while (count--) {
		struct perf_callchain_entry_ctx ctx = {
			.entry = state.callchain, .max_stack = PERF_MAX_STACK_DEPTH,
		};

		state.callchain->nr = 0;
		walker(&ctx, state.regs);
	}
}

static void run_unwind_kernel(u64 count)
{
	run_walker(count, perf_callchain_kernel);
}

static void run_unwind_user(u64 count)
{
	run_walker(count, perf_callchain_user);
}

#define WHOLE(case_name, event, value, driver)						\
	HARNESS_BENCHMARK(.group = BENCHMARK_GROUP_WHOLE, .name = "whole-" case_name,	\
			  .setup = set_up_##event, .arg = value, .run = run_##driver)
#define UNWIND(case_name, walker, depth)						\
	HARNESS_BENCHMARK(.group = BENCHMARK_GROUP_UNWIND, .name = "unwind-" case_name,	\
			  .setup = set_up_unwind_##walker, .arg = depth,		\
			  .run = run_unwind_##walker, .nr_records = depth)

WHOLE("callchain",	callchain,	1,			tracepoint);
WHOLE("callchain-1000",	callchain,	NR_DISTINCT_STACKS,	distinct_stacks);
WHOLE("tracepoint",	tracepoint,	0,			tracepoint);
WHOLE("fault-phys",	fault,		0,			fault);
WHOLE("bpf-output",	bpf_output,	0,			bpf_output);

UNWIND("kernel-4",	kernel,	4);
UNWIND("kernel",	kernel,	32);
UNWIND("kernel-127",	kernel,	127);
UNWIND("user-4",	user,	4);
UNWIND("user",		user,	32);
UNWIND("user-127",	user,	127);
