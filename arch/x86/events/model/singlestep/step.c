// SPDX-License-Identifier: GPL-2.0
/*
 * Single-step user code transparently to the program and to a debugger.
 *
 * The trap flag is set immediately before the return to user space, for one
 * decoded instruction. It is cleared:
 *
 *  - when that instruction traps;
 *  - if an interrupt or a fault came first, before the flag is observable: at a
 *    context switch (ptrace reads only a stopped task's registers), before a
 *    signal is delivered, or at the next return to user space.
 *
 * It is never set for an instruction that enters the kernel, so system calls,
 * fork() and exec() never inherit it, nor if the program or a debugger set it.
 *
 * Only handle_debug_trap() may run in NMI.
 */
#include <linux/cpuhotplug.h>
#include <linux/debugfs.h>
#include <linux/kdebug.h>
#include <linux/sched/task_stack.h>
#include <linux/uaccess.h>
#include <linux/user-return-notifier.h>
#include <asm/syscall.h>
#include <trace/events/sched.h>
#include <trace/events/signal.h>

#include "singlestep.h"

#define SYSCALL_LENGTH	2
#define DR7_WATCHPOINTS	0x33330000

enum stepper_state {
	STEP_IDLE,
	STEP_ARMED,		/* the trap flag in the current task's registers was set here */
	STEP_UNTRACED,	/* the instruction could not be stepped */
};

struct stepper {
	struct user_return_notifier notifier;
	enum stepper_state state;
	struct step_insn step;
};

static DEFINE_PER_CPU(struct stepper, steppers);
/* The most steps of one thread, unless "execution" is "exact" */
static u64 exact_steps = U64_MAX;

/* Return true if anything needs the current thread's instructions, and they are not counted. */
static bool needs_steps(void)
{
	struct model_cpu *cpu = this_cpu_ptr(&pmu_model_cpu);

	if (pmu_model_get_source(cpu) != SOURCE_STEPS)
		return false;
	/* An LBR call stack or a BTS trace is wrong if a single branch is missed. */
	if (pmu_model_lbr_is_call_stack(cpu) || pmu_model_bts_is_enabled(cpu))
		return true;
	return model_get_counter_ops()->get_active_events(cpu) &&
	       (READ_ONCE(pmu_model_execution) == EXECUTION_EXACT ||
		pmu_model_get_task()->nr_exact_steps < READ_ONCE(exact_steps));
}

/*
 * Return false if the current task, or a debugger, uses the debug exception, or
 * if its segments may not be flat.
 */
static bool is_step_allowed(struct pt_regs *regs)
{
	if (regs->flags & X86_EFLAGS_TF || test_thread_flag(TIF_SINGLESTEP))
		return false;
	/* QEMU hangs if one instruction causes both a step and a watchpoint hit. */
	if (this_cpu_read(cpu_dr7) & DR7_WATCHPOINTS)
		return false;
	/* The decoder assumes a segment base of 0, which other selectors may not have. */
	return user_64bit_mode(regs) || (regs->cs == __USER32_CS && regs->ss == __USER_DS);
}

static void retire_step(const struct step_insn *step, struct pt_regs *regs)
{
	guard(pmu_model_pause)();
	pmu_model_get_task()->nr_exact_steps++;
	step_retire_insn(step, regs);
}

/* Cancel the current step: the kernel was entered other than by its debug trap. */
static void disarm_stepper(struct stepper *stepper)
{
	if (stepper->state == STEP_ARMED)
		task_pt_regs(current)->flags &= ~X86_EFLAGS_TF;
	/*
	 * An unchanged IP means that the instruction has not run, usually after
	 * a page fault.
	 */
	else if (stepper->state == STEP_UNTRACED && task_pt_regs(current)->ip != stepper->step.ip)
		pmu_model_discard_call_stack();
	stepper->state = STEP_IDLE;
}

static void handle_user_return(struct user_return_notifier *notifier)
{
	struct stepper *stepper = container_of(notifier, struct stepper, notifier);
	struct pt_regs *regs = task_pt_regs(current);

	disarm_stepper(stepper);
	if (!needs_steps())
		return;
	/* Retire a system call instruction on return, when it is known to have executed. */
	if (syscall_get_nr(current, regs) != -1) {
		stepper->step = (struct step_insn){ .ip = regs->ip - SYSCALL_LENGTH };
		retire_step(&stepper->step, regs);
	}

	stepper->step.ip = regs->ip;
	if (!is_step_allowed(regs) || !step_decode_insn(&stepper->step, regs) ||
	    stepper->step.op.kind == KIND_SS_SHADOW) {
		stepper->state = STEP_UNTRACED;
	} else if (stepper->step.op.kind != KIND_ENTER_KERNEL) {
		stepper->state = STEP_ARMED;
		regs->flags |= X86_EFLAGS_TF;
	}
}

/* Clear TF in the flags that PUSHF has just stored, whose page is therefore present. */
static void clear_pushed_trap_flag(struct pt_regs *regs)
{
	unsigned long sp = user_64bit_mode(regs) ? regs->sp : (u32)regs->sp;
	u8 __user *address = (u8 __user *)sp + 1;
	u8 byte;

	if (copy_from_user_nofault(&byte, address, 1))
		return;
	byte &= ~(X86_EFLAGS_TF >> 8);
	copy_to_user_nofault(address, &byte, 1);
}

/* For a trap in kernel mode this runs in NMI context, and returns immediately. */
static int handle_debug_trap(struct notifier_block *block, unsigned long cause, void *data)
{
	struct die_args *args = data;
	unsigned long *dr6 = (unsigned long *)args->err;
	struct stepper *stepper;

	if (cause != DIE_DEBUG || !user_mode(args->regs) || !(*dr6 & DR_STEP))
		return NOTIFY_DONE;
	stepper = this_cpu_ptr(&steppers);
	if (stepper->state != STEP_ARMED)
		return NOTIFY_DONE;

	stepper->state = STEP_IDLE;
	if (stepper->step.op.kind != KIND_LOAD_FLAGS)
		args->regs->flags &= ~X86_EFLAGS_TF;
	if (stepper->step.op.kind == KIND_PUSH_FLAGS)
		clear_pushed_trap_flag(args->regs);
	this_cpu_inc(pmu_model_cpu.stats[STAT_STEPS]);
	retire_step(&stepper->step, args->regs);

	/*
	 * The breakpoint handler has run, and has cleared the bit of each installed
	 * breakpoint. The other bits are for disabled debug registers that match.
	 * Any other cause, such as a bus lock, still needs handling.
	 */
	*dr6 &= ~(DR_STEP | DR_TRAP_BITS);
	current->thread.virtual_dr6 &= ~DR_STEP;
	return *dr6 || current->thread.virtual_dr6 ? NOTIFY_DONE : NOTIFY_STOP;
}

static struct notifier_block debug_notifier = { .notifier_call = handle_debug_trap };

static void handle_sched_switch(void *unused, bool preempt, struct task_struct *prev,
				struct task_struct *next, unsigned int prev_state)
{
	disarm_stepper(this_cpu_ptr(&steppers));
}

/* Called under the signal lock, hence with interrupts off. */
static void handle_signal_deliver(void *unused, int sig, struct kernel_siginfo *info,
				  struct k_sigaction *ka)
{
	disarm_stepper(this_cpu_ptr(&steppers));
}

static int step_online(unsigned int cpu)
{
	struct user_return_notifier *notifier = &per_cpu(steppers, cpu).notifier;

	guard(irqsave)();
	notifier->on_user_return = handle_user_return;
	user_return_notifier_register(notifier);
	return 0;
}

static int step_offline(unsigned int cpu)
{
	guard(irqsave)();
	user_return_notifier_unregister(&per_cpu(steppers, cpu).notifier);
	return 0;
}

static int __init step_init(void)
{
	int err;

	if (!pmu_model_debugfs)
		return 0;
	debugfs_create_u64("exact_steps", 0600, pmu_model_debugfs, &exact_steps);
	err = step_decode_init() ?: step_cache_init() ?:
	      register_die_notifier(&debug_notifier) ?:
	      register_trace_sched_switch(handle_sched_switch, NULL) ?:
	      register_trace_signal_deliver(handle_signal_deliver, NULL) ?:
	      cpuhp_setup_state(CPUHP_AP_ONLINE_DYN, "perf/x86/model:online", step_online,
				step_offline);
	return min(err, 0);
}
late_initcall(step_init);
