// SPDX-License-Identifier: GPL-2.0
/* Emulate RDPMC for user space. If CR4.PCE permits it, QEMU raises #UD. */
#include <linux/kdebug.h>
#include <linux/ptrace.h>
#include <linux/sched/signal.h>
#include <linux/uaccess.h>
#include <asm/tlbflush.h>
#include <asm/trapnr.h>

#include "model.h"

#define RDPMC_OPCODE	0x330f

/* Interrupts off, not NMI. */
static void emulate_rdpmc(struct pt_regs *regs)
{
	struct model_insn insn = {
		.regs = regs, .ip = regs->ip, .events = EV_CYCLE | EV_INSN, .cycles = 1,
	};
	u64 value;

	guard(pmu_model_pause)();
	value = pmu_model_read_pmc(regs->cx);
	regs->ax = lower_32_bits(value);
	regs->dx = upper_32_bits(value);
	regs->ip += sizeof(u16);
	regs->flags &= ~X86_EFLAGS_RF;
	if (test_thread_flag(TIF_SINGLESTEP))
		user_single_step_report(regs);
	if (pmu_model_get_source(this_cpu_ptr(&pmu_model_cpu)) != SOURCE_NONE)
		pmu_model_retire(&insn);
}

/* For other causes this may run in NMI, and returns immediately. */
static int handle_invalid_opcode(struct notifier_block *block, unsigned long cause, void *data)
{
	struct die_args *args = data;
	struct pt_regs *regs = args->regs;
	u16 opcode;

	if (cause != DIE_TRAP || args->trapnr != X86_TRAP_UD || !user_mode(regs) ||
	    !(cr4_read_shadow() & X86_CR4_PCE) ||
	    copy_from_user_nofault(&opcode, (void __user *)regs->ip, sizeof(opcode)) ||
	    opcode != RDPMC_OPCODE)
		return NOTIFY_DONE;

	/* Hardware raises #GP for an index that has no counter. */
	if (model_get_counter_ops()->pmc_to_msr(regs->cx))
		emulate_rdpmc(regs);
	else
		force_sig(SIGSEGV);
	return NOTIFY_STOP;
}

static struct notifier_block notifier = { .notifier_call = handle_invalid_opcode };

/**
 * pmu_model_rdpmc_init - register the handler of #UD
 *
 * Context: Boot, not NMI.
 * Return: 0 or a negative error code.
 */
int __init pmu_model_rdpmc_init(void)
{
	return register_die_notifier(&notifier);
}
