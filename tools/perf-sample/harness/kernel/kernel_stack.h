/* SPDX-License-Identifier: GPL-2.0 */
/* Kernel stacks for the real unwinder, laid out from the image's own ORC table. */
#ifndef HARNESS_KERNEL_STACK_H
#define HARNESS_KERNEL_STACK_H

#include <asm/orc_types.h>

#include "harness.h"

#define MAX_STACK_FRAMES	128

/* The return address of a call in the image's text, and its ORC entry */
struct call_site {
	unsigned long ip;
	struct orc_entry orc;
};

/**
 * struct kernel_stack - the current task's stack while it is being built
 * @sp: the stack pointer of the innermost frame; the return address into it is below
 * @bp: its frame pointer
 * @nr_frames: the number of @ips
 * @ips: the expected callchain, outermost first
 */
struct kernel_stack {
	unsigned long sp, bp;
	int nr_frames;
	unsigned long ips[MAX_STACK_FRAMES];
};

/* Frames of the entry code, which the image does not have */
extern const char entry_site[], stack_switch_site[], thread_start_site[];
/* The return address that stack_call() gives its function */
extern const char stack_call_site[];

void harness_init_unwinder(void);
struct perf_callchain_entry *harness_get_callchain_buffer(void);
const struct call_site *pick_call_site(int max_frame_size);
void stack_begin(struct kernel_stack *stack, const void *site);
void stack_push_address(struct kernel_stack *stack, unsigned long ip);
void stack_push_frame(struct kernel_stack *stack, const struct call_site *site);
void stack_interrupt(struct kernel_stack *stack, struct pt_regs *regs);
void stack_call(void *argument1, void *argument2, long argument3, void *function,
		unsigned long sp, unsigned long bp);

#endif /* HARNESS_KERNEL_STACK_H */
