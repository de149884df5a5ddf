/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _ASM_X86_BORROWED_BREAKPOINT_H
#define _ASM_X86_BORROWED_BREAKPOINT_H

#include <linux/types.h>

struct pt_regs;

/* For a debug exception from user mode, with interrupts disabled. Not for NMI. */
#ifdef CONFIG_PERF_TIMER_ADDRESS
bool hw_breakpoint_handle_borrowed(struct pt_regs *regs, unsigned long *dr6);
#else
static inline bool hw_breakpoint_handle_borrowed(struct pt_regs *regs, unsigned long *dr6)
{
	return false;
}
#endif

#endif /* _ASM_X86_BORROWED_BREAKPOINT_H */
