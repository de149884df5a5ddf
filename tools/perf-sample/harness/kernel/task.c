// SPDX-License-Identifier: GPL-2.0
/*
 * The task that is being sampled, and the clock.
 *
 * Links: kernel/pid.o arch/x86/mm/tlb.o arch/x86/kernel/tsc.o kernel/sched/build_utility.o
 * Links: kernel/rcu/tree.o
 */
#include <linux/cgroup.h>
#include <linux/pid_namespace.h>
#include <linux/sched/task_stack.h>
#include <asm/timer.h>
#include <asm/tlbflush.h>

#include "linked.h"

static struct task_struct task;
static struct signal_struct signal;
static char kernel_stack[THREAD_SIZE] __aligned(PAGE_SIZE);
static struct kernfs_node cgroup_node = { .id = HARNESS_CGROUP_ID };
static struct cgroup cgroup = { .kn = &cgroup_node };
static struct cgroup_subsys_state css = { .cgroup = &cgroup };
static struct css_set css_set = { .subsys[perf_event_cgrp_id] = &css };
static struct pid *process, *thread;

/* The task is in the first of these, with ids that are higher by 1, but not in the second. */
struct pid_namespace harness_child_ns = { .level = 1, .parent = &init_pid_ns };
struct pid_namespace harness_foreign_ns = { .level = 1, .parent = &init_pid_ns };

struct perf_callchain_entry *harness_callchain;

/* It needs none of get_perf_callchain()'s arguments, which differ between the bases. */
static struct perf_callchain_entry *get_fixed_callchain(void)
{
	return harness_callchain;
}

/**
 * harness_use_unwinder() - choose the result of get_perf_callchain()
 * @enable: true for the real one; false, as after a reset, for harness_callchain
 */
void harness_use_unwinder(bool enable)
{
	static struct harness_redirection redirection;

	harness_redirect(&redirection, get_perf_callchain, enable ? NULL : get_fixed_callchain);
}

static void set_pid(struct pid *pid, pid_t nr)
{
	pid->level = 1;
	pid->numbers[0] = (struct upid){ nr, &init_pid_ns };
	pid->numbers[1] = (struct upid){ nr + 1, &harness_child_ns };
}

/**
 * harness_set_ids() - give the task its ids in the initial namespace
 * @pid: the process's
 * @tid: the thread's
 */
void harness_set_ids(pid_t pid, pid_t tid)
{
	set_pid(process, pid);
	set_pid(thread, tid);
	task.tgid = pid;
	task.pid = tid;
	task.thread_pid = thread;
	signal.pids[PIDTYPE_TGID] = process;
}

/**
 * harness_add_cpu() - give a CPU a copy of CPU 0's per-CPU area, and a thread of its own
 * @cpu: the CPU, below HARNESS_MAX_CPUS; for CPU 0, only the thread is new
 * @pid: the thread's process id
 * @tid: its thread id
 */
void harness_add_cpu(int cpu, pid_t pid, pid_t tid)
{
	unsigned long offset = HARNESS_PERCPU_OFFSET + cpu * HARNESS_PERCPU_STRIDE;
	struct task_struct *cpu_task = harness_alloc(sizeof(task), __alignof__(task));

	harness_set_ids(pid, tid);
	memcpy(cpu_task, &task, sizeof(task));
	cpu_task->thread_pid = harness_zalloc(struct_size(thread, numbers, 2));
	set_pid(cpu_task->thread_pid, tid);

	memmove(__per_cpu_start + offset, __per_cpu_start + HARNESS_PERCPU_OFFSET,
		__per_cpu_end - __per_cpu_start);
	__per_cpu_offset[cpu] = offset;
	per_cpu(this_cpu_off, cpu) = offset;
	per_cpu(HARNESS_CPU_NUMBER, cpu) = cpu;
	per_cpu(HARNESS_CURRENT, cpu) = cpu_task;
	per_cpu(HARNESS_PREEMPT_COUNT, cpu) = per_cpu(HARNESS_PREEMPT_COUNT, 0);
	nr_cpu_ids = max(nr_cpu_ids, cpu + 1U);
}

/**
 * harness_set_time() - stop local_clock(), which still reads the TSC
 * @time: its return value from now on
 */
void harness_set_time(u64 time)
{
	*this_cpu_ptr(&cyc2ns) = (struct cyc2ns_data){ .cyc2ns_offset = time };
}

/**
 * harness_start_clock() - let local_clock() follow the TSC
 */
void harness_start_clock(void)
{
	*this_cpu_ptr(&cyc2ns) = (struct cyc2ns_data){ .cyc2ns_mul = BIT(30), .cyc2ns_shift = 31 };
}

static void init_user_regs(struct pt_regs *regs)
{
	*regs = (struct pt_regs){
		.ip = USER_TEXT, .sp = USER_STACK_TOP - USER_STACK_SIZE / 2, .flags = X86_EFLAGS_IF,
		.cs = __USER_CS, .ss = __USER_DS,
		.ax = 1, .bx = 2, .cx = 3, .dx = 4, .si = 5, .di = 6, .bp = 7, .r8 = 8, .r9 = 9,
		.r10 = 10, .r11 = 11, .r12 = 12, .r13 = 13, .r14 = 14, .r15 = 15,
	};
}

/**
 * harness_create_regs() - create the registers of an interrupt from 64-bit user code
 *
 * Return: the registers, inside a struct x86_perf_regs.
 */
struct pt_regs *harness_create_regs(void)
{
	struct x86_perf_regs *regs = harness_zalloc(sizeof(*regs));

	init_user_regs(&regs->regs);
	return &regs->regs;
}

/**
 * harness_reset_task() - reset the context to an NMI in a user thread, with the clock stopped
 */
void harness_reset_task(void)
{
	task.mm = &harness_mm;
	task.active_mm = &harness_mm;
	task.flags = 0;
	task.thread_info.flags = 0;
	init_user_regs(task_pt_regs(&task));
	raw_cpu_write(cpu_tlbstate.loaded_mm, &harness_mm);
	raw_cpu_write(HARNESS_PREEMPT_COUNT, PREEMPT_NEED_RESCHED | NMI_OFFSET | HARDIRQ_OFFSET);

	process = harness_zalloc(struct_size(process, numbers, 2));
	thread = harness_zalloc(struct_size(thread, numbers, 2));
	harness_set_ids(4200, 4207);
	harness_set_time(HARNESS_INITIAL_TIME);
	harness_callchain = NULL;
	harness_use_unwinder(false);
}

/**
 * harness_init_task() - make the task current, and the TSC the scheduler's clock
 */
void harness_init_task(void)
{
	task.stack = kernel_stack;
	task.signal = &signal;
	task.group_leader = &task;
	RCU_INIT_POINTER(task.cgroups, &css_set);
	raw_cpu_write(HARNESS_CURRENT, &task);

	static_branch_enable(&__use_tsc);
	static_branch_enable(&__sched_clock_stable);
}
