// SPDX-License-Identifier: GPL-2.0
/*
 * Kernel callchains of generated stacks, intact and damaged. Text addresses differ between
 * the images, so each kernel is compared with unwind_next_frame() on its own stack.
 */
#include <linux/rethook.h>
#include <linux/sched/task_stack.h>
#include <asm/unwind.h>

#include "hit.h"
#include "linked.h"

#define MAX_FRAME_SIZE		400
/* The bytes of the stack that perf's own frames and one generated frame may need */
#define STACK_RESERVE		SZ_4K

static const struct call_site bpf_site = {
	HARNESS_BPF_TEXT + 100,
	{ .sp_reg = ORC_REG_BP, .sp_offset = 16, .bp_reg = ORC_REG_PREV_SP, .bp_offset = -16 },
};

static void push_interrupt(struct kernel_stack *stack)
{
	struct pt_regs *regs = (struct pt_regs *)stack->sp - 1;

	stack_interrupt(stack, regs);
	stack->sp = (unsigned long)regs;
	stack->bp = random_u64();
	stack_push_address(stack, (unsigned long)entry_site);
}

/* As on an interrupt stack, the frame holds only the previous stack pointer. */
static void push_stack_switch(struct kernel_stack *stack)
{
	unsigned long previous_sp = stack->sp - sizeof(long);

	stack->sp -= 8 * sizeof(long);
	*(unsigned long *)stack->sp = previous_sp;
	stack_push_address(stack, (unsigned long)stack_switch_site);
}

/* Replace the innermost return address, as a kretprobe does. */
static void hook_return(struct kernel_stack *stack)
{
	struct rethook_node *node = harness_zalloc(sizeof(*node));
	unsigned long *return_address = (unsigned long *)stack->sp - 1;

	node->frame = (unsigned long)return_address;
	node->ret_addr = *return_address;
	*return_address = (unsigned long)arch_rethook_trampoline;
	__llist_add(&node->llist, &current->rethooks);
}

static void generate_stack(struct kernel_stack *stack)
{
	unsigned long limit = (unsigned long)task_stack_page(current) + STACK_RESERVE;
	int nr_frames = 2 + random_below(random_chance(16) ? MAX_STACK_FRAMES - 4 : 16);

	/* A damaged frame can lead to any word, so none may be left from an earlier case. */
	memset(task_stack_page(current), 0,
	       (void *)task_pt_regs(current) - task_stack_page(current));
	init_llist_head(&current->rethooks);
	if (random_chance(8))
		task_pt_regs(current)->cs = 0;
	stack_begin(stack, task_pt_regs(current)->cs ? entry_site : thread_start_site);

	while (stack->nr_frames < nr_frames && stack->sp > limit) {
		switch (stack->nr_frames > 1 ? random_below(32) : -1) {
		case 0:
			push_interrupt(stack);
			break;
		case 1:
			push_stack_switch(stack);
			break;
		case 2:
			stack_push_frame(stack, &bpf_site);
			break;
		case 3:
		case 4:
			hook_return(stack);
			break;
		}
		stack_push_frame(stack, pick_call_site(MAX_FRAME_SIZE));
	}
}

static unsigned long generate_stack_address(struct kernel_stack *stack)
{
	unsigned long size = (unsigned long)task_stack_page(current) + THREAD_SIZE - stack->sp;

	return stack->sp + random_below(size + 64) / (random_chance(8) ? 1 : 8) * 8 % (size + 64);
}

static unsigned long generate_damage(struct kernel_stack *stack)
{
	switch (random_below(8)) {
	case 0:
		return 0;
	case 1:
		return random_u64();
	case 2:
		return (unsigned long)entry_site;
	case 3:
		/* The same cache index and the same low 32 bits as a valid address */
		return pick_call_site(S16_MAX)->ip + BIT_ULL(32 + random_below(32));
	case 4:
	case 5:
		return pick_call_site(S16_MAX)->ip - random_below(2);
	default:
		return generate_stack_address(stack);
	}
}

/* The user registers stay intact: unlike in a kernel, text is at user addresses here. */
static void damage_stack(struct kernel_stack *stack)
{
	unsigned long *words = (unsigned long *)stack->sp;
	size_t nr_words = (unsigned long *)task_pt_regs(current) - words;

	for (int i = 1 + random_below(nr_words / 2); i; i--) {
		size_t index = random_below(nr_words);

		words[index] = generate_damage(stack);
	}
	if (random_chance(4))
		stack->bp = generate_stack_address(stack);
}

/* Return the number of addresses that the unwinder finds from @regs, at most @limit. */
static u32 unwind_reference(u64 *ips, u32 limit, struct pt_regs *regs)
{
	struct unwind_state state;
	u32 nr = 0;

	for (unwind_start(&state, current, regs, NULL); nr < limit; unwind_next_frame(&state)) {
		ips[nr] = unwind_get_return_address(&state);
		if (!ips[nr])
			break;
		nr++;
	}
	return nr;
}

static void test_kernel_callchain(void)
{
	u32 max_stack = random_chance(4) ? 1 + random_below(24) : PERF_MAX_STACK_DEPTH, nr;
	struct perf_event *event = harness_create_event(&(struct perf_event_attr){
		.sample_type = PERF_SAMPLE_CALLCHAIN, .sample_period = 1,
		.sample_max_stack = max_stack, .exclude_callchain_user = 1,
	});
	struct perf_callchain_entry *callchain = harness_get_callchain_buffer();
	u64 *expected = harness_alloc(MAX_STACK_FRAMES * sizeof(u64), sizeof(u64));
	struct kernel_stack *stack = harness_alloc(sizeof(*stack), sizeof(long));
	bool is_damaged = random_chance(2), is_interrupt = random_chance(2);
	struct pt_regs regs;

	attach_to_tracepoint(event);
	generate_stack(stack);
	if (is_damaged)
		damage_stack(stack);

	/* Both sources of registers start in stack_call(), which has its own frame. */
	regs = (struct pt_regs){
		.ip = (unsigned long)stack_call_site, .sp = stack->sp - sizeof(long),
		.bp = stack->bp, .cs = __KERNEL_CS, .flags = X86_EFLAGS_FIXED,
	};
	expected[0] = regs.ip;
	nr = 1 + unwind_reference(&expected[1], max_stack - 1, &regs);
	if (!is_damaged) {
		EXPECT_EQ(nr, umin(1 + stack->nr_frames, max_stack));
		for (int i = 1; i < nr; i++)
			EXPECT_EQ(expected[i], stack->ips[stack->nr_frames - i]);
	}

	callchain->nr = 0;
	if (is_interrupt)
		callchain = perf_callchain(event, &regs);
	else
		hit_tracepoint(stack->sp, stack->bp);

	EXPECT_EQ(callchain->ip[0], PERF_CONTEXT_KERNEL);
	EXPECT_EQ(callchain->nr, 1 + nr);
	for (int i = 0; i < nr; i++)
		EXPECT_EQ(callchain->ip[1 + i], expected[i]);
}

HARNESS_TEST(.name = "callchain-kernel", .run = test_kernel_callchain, .nr_cases = 1000000);
