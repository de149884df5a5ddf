// SPDX-License-Identifier: GPL-2.0
/*
 * The PMU model's state of each thread. The driver saves and restores a thread's
 * LBR entries; this file does the same for the return address slots that belong
 * to them. Nothing here may run in NMI.
 */
#include <linux/cpuhotplug.h>
#include <linux/mm_types.h>
#include <linux/sched.h>
#include <linux/user-return-notifier.h>
#include <linux/vmalloc.h>
#include <trace/events/sched.h>

#include "model.h"

#define NR_TASKS	4096

static struct model_task *tasks;
static DEFINE_PER_CPU(struct user_return_notifier, notifiers);
/* model_lbr::slots are those of the current thread. */
static DEFINE_PER_CPU(bool, has_current_slots);

/**
 * pmu_model_get_task - find the current thread's state
 *
 * Threads whose PIDs are equal modulo NR_TASKS reset each other's state, which
 * truncates their LBR call stacks.
 *
 * Context: Interrupts off, not NMI.
 * Return: the state.
 */
struct model_task *pmu_model_get_task(void)
{
	struct model_task *task = &tasks[current->pid % NR_TASKS];

	if (task->pid != current->pid)
		*task = (struct model_task){ .pid = current->pid };
	return task;
}

/**
 * pmu_model_discard_call_stack - report that the LBRs have missed a call or a return
 *
 * They are cleared before the current thread next runs in call-stack mode, so
 * later samples have a truncated stack instead of a wrong one.
 *
 * Context: Interrupts off, not NMI.
 */
void pmu_model_discard_call_stack(void)
{
	struct model_task *task = &tasks[current->pid % NR_TASKS];

	if (task->pid == current->pid)
		task->has_call_stack = false;
	__this_cpu_write(has_current_slots, false);
}

static void load_return_slots(struct user_return_notifier *notifier)
{
	struct model_cpu *cpu = this_cpu_ptr(&pmu_model_cpu);
	struct model_lbr *lbr = model_get_lbr(cpu);
	struct model_task *task;

	if (!pmu_model_lbr_is_call_stack(cpu) || pmu_model_get_source(cpu) == SOURCE_NONE) {
		pmu_model_discard_call_stack();
		return;
	}
	if (__this_cpu_read(has_current_slots))
		return;

	guard(pmu_model_pause)();
	task = pmu_model_get_task();
	if (!task->has_call_stack) {
		pmu_model_lbr_clear(lbr);
		task->slots.count = 0;
		task->has_call_stack = true;
	}
	lbr->slots = task->slots;
	__this_cpu_write(has_current_slots, true);
}

static void save_return_slots(void *unused, bool preempt, struct task_struct *prev,
			      struct task_struct *next, unsigned int prev_state)
{
	if (!__this_cpu_read(has_current_slots))
		return;

	guard(pmu_model_pause)();
	pmu_model_get_task()->slots = model_get_lbr(this_cpu_ptr(&pmu_model_cpu))->slots;
	__this_cpu_write(has_current_slots, false);
}

/* Called with interrupts on. The previous program's call stack is obsolete. */
static void handle_exec(void *unused, struct task_struct *task, pid_t old_pid,
			struct linux_binprm *bprm)
{
	guard(irqsave)();
	pmu_model_discard_call_stack();
}

static int register_notifier(unsigned int cpu)
{
	struct user_return_notifier *notifier = &per_cpu(notifiers, cpu);

	guard(irqsave)();
	notifier->on_user_return = load_return_slots;
	user_return_notifier_register(notifier);
	return 0;
}

static int unregister_notifier(unsigned int cpu)
{
	guard(irqsave)();
	user_return_notifier_unregister(&per_cpu(notifiers, cpu));
	return 0;
}

/**
 * pmu_model_task_init - allocate the table of thread states, and register the hooks
 *
 * Context: Boot, not NMI.
 * Return: 0 or a negative error code.
 */
int __init pmu_model_task_init(void)
{
	int err;

	tasks = vcalloc(NR_TASKS, sizeof(*tasks));
	if (!tasks)
		return -ENOMEM;
	err = register_trace_sched_switch(save_return_slots, NULL) ?:
	      register_trace_sched_process_exec(handle_exec, NULL) ?:
	      cpuhp_setup_state(CPUHP_AP_ONLINE_DYN, "perf/x86/model/task:online",
				register_notifier, unregister_notifier);
	return min(err, 0);
}
