// SPDX-License-Identifier: GPL-2.0
/* User callchains of generated 64-bit and 32-bit stacks, intact and damaged. */
#include <linux/sched/task_stack.h>

#include "harness.h"

/* The first page has the code, and each frame has a slot of its own in the rest. */
#define CODE_ADDRESS		(USER_MEMORY + 256)
#define CALL_ADDRESS		(USER_MEMORY + 512)
#define STACK_POINTER		(USER_MEMORY + PAGE_SIZE)
#define SLOT_SIZE		32
#define FIRST_SLOT		(STACK_POINTER + SLOT_SIZE)
#define NR_SLOTS		((USER_MEMORY_SIZE - 2 * PAGE_SIZE) / SLOT_SIZE)
#define MAX_FRAMES		140

enum caller_location {
	CALLER_IN_CHAIN,
	CALLER_AT_SP,
	CALLER_ABOVE_SAVED_BP,
};

/**
 * struct code_case - the code at which a sample is taken
 * @before: for 64 and for 32 bits, the bytes before the IP
 * @after: the bytes from the IP on
 * @location: where the return address is, if the code has frame pointers
 * @is_ambiguous: code without frame pointers can look the same
 */
static const struct code_case {
	const char *before, *after[2];
	enum caller_location location;
	bool is_ambiguous;
} code_cases[] = {
	{ "\x90", { "\xc3", "\xc3" },					CALLER_AT_SP },
	{ "\x90", { "\xf3\xc3", "\xc2\x08" },				CALLER_AT_SP },
	{ "\x90", { "\x55\x48\x89\xe5", "\x55\x89\xe5" },		CALLER_AT_SP },
	{ "\x90", { "\xf3\x0f\x1e\xfa\x55\x48\x89\xe5", "\xf3\x0f\x1e\xfb\x55\x89\xe5" },
	  CALLER_AT_SP },
	{ "\x55", { "\x48\x89\xe5", "\x89\xe5" },			CALLER_ABOVE_SAVED_BP },
	/* "xor %eax,%eax" is scheduled into the prologue. */
	{ "\x90", { "\x55\x31\xc0\x48\x89\xe5", "\x55\x31\xc0\x89\xe5" }, CALLER_AT_SP, true },
	{ "\xc0", { "\x48\x89\xe5", "\x89\xe5" },		CALLER_ABOVE_SAVED_BP, true },
	/* BP is pushed as an argument; an indirect branch target; a body; "leave". */
	{ "\x90", { "\x55\xff\xd0", "\x55\xff\xd0" } },
	{ "\x90", { "\xf3\x0f\x1e\xfa\x85\xc0", "\xf3\x0f\x1e\xfb\x85\xc0" } },
	{ "\x90", { "\x48\x89\xe7", "\x89\xe7" } },
	{ "\x90", { "\xc9\xc3", "\xc9\xc3" } },
};

struct user_stack {
	struct pt_regs *regs;
	size_t word_size;
	u32 nr, max_stack;
	u64 expected[PERF_MAX_STACK_DEPTH];
};

static void expect_address(struct user_stack *stack, u64 ip)
{
	if (stack->nr < stack->max_stack)
		stack->expected[stack->nr++] = ip;
}

static u64 store_word(struct user_stack *stack, unsigned long address, int index, u64 value)
{
	memcpy((void *)address + index * stack->word_size, &value, stack->word_size);
	return stack->word_size == sizeof(u32) ? (u32)value : value;
}

static void generate_code(struct user_stack *stack)
{
	static const char * const calls[] = { "\xe8\x11\x22\x33\x44", "\xff\xd0", "\xff\x50\x08" };
	const struct code_case *code = &code_cases[random_below(ARRAY_SIZE(code_cases))];
	const char *bytes = code->after[stack->word_size == sizeof(u32)];
	const char *call = calls[random_below(ARRAY_SIZE(calls))];
	bool follows_call = random_chance(2), has_saved_bp = !random_chance(4);
	int index = code->location == CALLER_ABOVE_SAVED_BP;

	memset((void *)CODE_ADDRESS, 0x90, 32);
	memcpy((void *)CODE_ADDRESS - 1, code->before, 1);
	memcpy((void *)CODE_ADDRESS, bytes, strlen(bytes));
	memset((void *)CALL_ADDRESS - 16, 0x90, 16);
	if (follows_call)
		memcpy((void *)CALL_ADDRESS - strlen(call), call, strlen(call));
	store_word(stack, STACK_POINTER, 0, stack->regs->bp + !has_saved_bp);
	store_word(stack, STACK_POINTER, index, CALL_ADDRESS);

	stack->regs->ip = random_chance(256) ? USER_MEMORY - 1 : CODE_ADDRESS;
	stack->regs->flags |= random_chance(16) ? PERF_EFLAGS_EXACT : 0;
	expect_address(stack, stack->regs->ip);
	if (code->location == CALLER_IN_CHAIN || (code->is_ambiguous && !follows_call) ||
	    (index && !has_saved_bp) || stack->regs->ip != CODE_ADDRESS ||
	    (stack->regs->flags & PERF_EFLAGS_EXACT) || stack->nr == stack->max_stack)
		return;

	expect_stock_bug("missing caller in a prologue");
	expect_address(stack, CALL_ADDRESS);
}

/* Return a frame pointer that cannot be followed. Most are rejected without a signal. */
static u64 generate_chain_end(struct user_stack *stack)
{
	switch (random_below(stack->word_size == sizeof(u32) ? 3 : 24)) {
	case 0:
		return random_below(2) * random_below(PAGE_SIZE);
	case 1:
		/* Its second word, or part of its first, is beyond the mapping. */
		return USER_MEMORY + USER_MEMORY_SIZE - random_below(2 * stack->word_size);
	case 2:
		return USER_MEMORY - 1 - random_below(2 * stack->word_size);
	case 3:
		return TASK_SIZE_MAX - random_below(2);
	case 4 ... 12:
		return random_u64() | PAGE_OFFSET;
	default:
		return FIRST_SLOT | BIT_ULL(48 + random_below(16));
	}
}

/* Frames lie in any order and at any alignment, as on coroutine and signal stacks. */
static void generate_addresses(unsigned long *frames, int nr_frames)
{
	u32 stride = random_chance(4) ? 2 * random_below(NR_SLOTS / 2) + 1 : 1;
	bool is_aligned = !random_chance(8);

	/* With an odd stride, no slot repeats. */
	for (int i = 0; i < nr_frames; i++)
		frames[i] = FIRST_SLOT + (i * stride % rounddown_pow_of_two(NR_SLOTS)) * SLOT_SIZE *
			    3 / 2 + (is_aligned ? 0 : random_below(SLOT_SIZE / 2));
}

static void generate_stack(struct user_stack *stack)
{
	int nr_frames = random_below(random_chance(16) ? MAX_FRAMES : 16), index = 0;
	/* The frame to which the last one points, or nr_frames for none */
	int cycle_start = random_chance(8) ? random_below(nr_frames) : nr_frames;
	u64 ips[MAX_FRAMES];
	unsigned long *frames = harness_alloc((nr_frames + 1) * sizeof(long), sizeof(long));

	generate_addresses(frames, nr_frames);
	frames[nr_frames] = cycle_start < nr_frames ? frames[cycle_start] :
						      generate_chain_end(stack);
	for (int i = 0; i < nr_frames; i++) {
		store_word(stack, frames[i], 0, frames[i + 1]);
		ips[i] = store_word(stack, frames[i], 1, random_chance(32) ? 0 : random_u64());
	}
	stack->regs->bp = frames[0];
	generate_code(stack);

	while (index < nr_frames && stack->nr < stack->max_stack) {
		expect_address(stack, ips[index++]);
		if (index == nr_frames && cycle_start < nr_frames - 1)
			index = cycle_start;
	}
	if (cycle_start == nr_frames - 1 && stack->nr < stack->max_stack)
		expect_stock_bug("frame that points to itself");
}

static void test_user_callchain(void)
{
	struct user_stack *stack = harness_zalloc(sizeof(*stack));
	struct perf_callchain_entry_ctx ctx = { };

	stack->regs = task_pt_regs(current);
	stack->regs->sp = STACK_POINTER;
	stack->word_size = random_chance(16) ? sizeof(u32) : sizeof(u64);
	stack->regs->cs = stack->word_size == sizeof(u32) ? __USER32_CS : __USER_CS;
	stack->max_stack = random_chance(4) ? random_below(24) : PERF_MAX_STACK_DEPTH;
	generate_stack(stack);

	ctx.max_stack = stack->max_stack;
	ctx.entry = harness_watch_callchain(stack->nr);
	perf_callchain_user(&ctx, stack->regs);
	EXPECT_EQ(ctx.nr, stack->nr);
	for (int i = 0; i < stack->nr; i++)
		EXPECT_EQ(ctx.entry->ip[i], stack->expected[i]);
}

HARNESS_TEST(.name = "callchain-user", .run = test_user_callchain, .nr_cases = 1000000);
