// SPDX-License-Identifier: GPL-2.0
/*
 * Boot the ORC unwinder on the image's own table, and build stacks from its call sites.
 *
 * Links: kernel/events/callchain.o arch/x86/events/callchain/[a-z]*.o kernel/extable.o
 * Links: arch/x86/kernel/unwind_orc.o arch/x86/kernel/dumpstack.o arch/x86/kernel/dumpstack_64.o
 * Links: arch/x86/kernel/rethook.o kernel/trace/rethook.o arch/x86/lib/getuser.o lib/sort.o
 * Links: arch/x86/kernel/uprobes.o kernel/trace/ftrace.o
 */
#include <linux/context_tracking_state.h>
#include <linux/filter.h>
#include <linux/kprobes.h>
#include <linux/sched/task_stack.h>
#include <asm/insn.h>
#include <asm/text-patching.h>
#include <asm/unwind.h>

#include "kernel_stack.h"
#include "linked.h"

/* The locals of a frame whose ORC entry is relative to BP, and so has no size */
#define BP_FRAME_LOCALS_SIZE	32

/* An ORC entry from here on. objtool does not process the fixture. */
#define ORC_ENTRY(type, sp_reg, sp_offset, signal)					\
	"1: .pushsection .orc_unwind_ip, \"a\"; .long 1b - .; .popsection\n"		\
	".pushsection .orc_unwind, \"a\"\n"						\
	".short " __stringify(sp_offset) ", 0\n"					\
	".byte " __stringify(sp_reg) ", " __stringify(type) " | " #signal " << 3\n"	\
	".popsection\n"
#define ASM_LABEL(name)	".globl " #name "; " #name ":\n"

/* stack_call(): call function(argument1, argument2, argument3) in a leaf frame below @sp. */
asm(".pushsection .text\n"
	ORC_ENTRY(ORC_TYPE_REGS, ORC_REG_SP, 0, 1) "int3\n"
	ASM_LABEL(entry_site) "int3\n"
	ORC_ENTRY(ORC_TYPE_CALL, ORC_REG_SP_INDIRECT, 8, 0) "int3\n"
	ASM_LABEL(stack_switch_site) "int3\n"
	ORC_ENTRY(ORC_TYPE_END_OF_STACK, ORC_REG_UNDEFINED, 0, 0) "int3\n"
	ASM_LABEL(thread_start_site) "int3\n"
	ORC_ENTRY(ORC_TYPE_CALL, ORC_REG_SP, 8, 0)
	ASM_LABEL(stack_call)
	"push %rbx; push %rbp; mov %rsp, %rbx; lea -8(%r8), %rsp; mov %r9, %rbp; call *%rcx\n"
	ASM_LABEL(stack_call_site)
	"mov %rbx, %rsp; pop %rbp; pop %rbx; ret\n"
	ORC_ENTRY(ORC_TYPE_UNDEFINED, ORC_REG_UNDEFINED, 0, 0) "int3\n"
	".popsection");

static struct call_site call_sites[SZ_16K];
static int nr_call_sites;

/* The entries of all contexts, for the default perf_event_max_stack */
static u64 callchain_buffers[PERF_NR_CONTEXTS]
			    [1 + PERF_MAX_STACK_DEPTH + PERF_MAX_CONTEXTS_PER_STACK];
static struct harness_callchain_cpus callchain_cpus = { .cpu_entries = { callchain_buffers } };

/* There are no modules, kprobes or entry stacks. These cost stock less than the real ones. */
struct module *__module_address(unsigned long addr)
{
	return NULL;
}

bool is_module_text_address(unsigned long addr)
{
	return false;
}

bool __is_insn_slot_addr(struct kprobe_insn_cache *cache, unsigned long addr)
{
	return false;
}

struct cpu_entry_area *get_cpu_entry_area(int cpu)
{
	return (void *)CPU_ENTRY_AREA_PER_CPU;
}

bool is_bpf_text_address(unsigned long addr)
{
	return addr - HARNESS_BPF_TEXT < PAGE_SIZE;
}

bool bpf_has_frame_pointer(unsigned long ip)
{
	return is_bpf_text_address(ip);
}

/* The unwinder reports damaged stacks. */
int _printk_deferred(const char *format, ...)
{
	return 0;
}

/* For unwind_module_init(), which runs on one CPU. */
void mutex_lock(struct mutex *lock)
{
}

void mutex_unlock(struct mutex *lock)
{
}

static unsigned long get_orc_ip(int index)
{
	return (unsigned long)&__start_orc_unwind_ip[index] + __start_orc_unwind_ip[index];
}

/* Add each direct call between @start and @end, whose ORC entry is @orc. */
static void add_call_sites(unsigned long start, unsigned long end, struct orc_entry orc)
{
	struct insn insn;

	while (start < end && !insn_decode_kernel(&insn, (void *)start)) {
		start += insn.length;
		if (insn.opcode.bytes[0] == CALL_INSN_OPCODE && start < end &&
		    nr_call_sites < ARRAY_SIZE(call_sites))
			call_sites[nr_call_sites++] = (struct call_site){ start, orc };
	}
}

/**
 * harness_init_unwinder() - sort and index the ORC table, and find the call sites
 */
void harness_init_unwinder(void)
{
	int nr_entries = __stop_orc_unwind_ip - __start_orc_unwind_ip;
	static struct module image;

	unwind_module_init(&image, __start_orc_unwind_ip, nr_entries * sizeof(int),
			   __start_orc_unwind, nr_entries * sizeof(struct orc_entry));
	unwind_init();
	callchain_cpus_entries = &callchain_cpus;
	atomic_set(raw_cpu_ptr(&context_tracking.state), CT_RCU_WATCHING);

	for (int i = 0; i < nr_entries - 1; i++) {
		struct orc_entry orc = __start_orc_unwind[i];

		if (orc.type == ORC_TYPE_CALL && !orc.signal &&
		    (orc.sp_reg == ORC_REG_SP || orc.sp_reg == ORC_REG_BP) &&
		    (orc.bp_reg == ORC_REG_UNDEFINED || orc.bp_reg == ORC_REG_PREV_SP))
			add_call_sites(get_orc_ip(i), get_orc_ip(i + 1), orc);
	}
}

/**
 * harness_get_callchain_buffer() - find where get_perf_callchain() stores in task context
 *
 * Return: the buffer.
 */
struct perf_callchain_entry *harness_get_callchain_buffer(void)
{
	return (void *)callchain_buffers[0];
}

/**
 * pick_call_site() - choose a random call in the image
 * @max_frame_size: the limit for its function's frame, in bytes
 *
 * Return: the call.
 */
const struct call_site *pick_call_site(int max_frame_size)
{
	for (;;) {
		const struct call_site *site = &call_sites[random_below(nr_call_sites)];

		if (site->orc.sp_offset <= max_frame_size)
			return site;
	}
}

/**
 * stack_push_address() - store the return address of a call from the innermost frame
 * @stack: the stack
 * @ip: the address
 */
void stack_push_address(struct kernel_stack *stack, unsigned long ip)
{
	((unsigned long *)stack->sp)[-1] = ip;
	stack->ips[stack->nr_frames++] = ip;
}

/**
 * stack_begin() - start the current task's stack, below its user registers
 * @stack: receives the stack
 * @site: entry_site or thread_start_site
 */
void stack_begin(struct kernel_stack *stack, const void *site)
{
	stack->sp = (unsigned long)task_pt_regs(current);
	stack->bp = 0;
	stack->nr_frames = 0;
	stack_push_address(stack, (unsigned long)site);
}

/**
 * stack_push_frame() - add the frame that a function has at one of its calls
 * @stack: the stack
 * @site: the call
 */
void stack_push_frame(struct kernel_stack *stack, const struct call_site *site)
{
	unsigned long caller_sp = stack->sp;
	int bp_offset = site->orc.bp_offset;

	stack->sp -= site->orc.sp_offset;
	if (site->orc.bp_reg == ORC_REG_PREV_SP) {
		*(unsigned long *)(caller_sp + bp_offset) = stack->bp;
		stack->bp = random_u64();
	}
	if (site->orc.sp_reg == ORC_REG_BP) {
		stack->bp = stack->sp;
		stack->sp -= BP_FRAME_LOCALS_SIZE;
	}
	stack_push_address(stack, site->ip);
}

/**
 * stack_interrupt() - interrupt the innermost function just before its call completes
 * @stack: the stack
 * @regs: receives the function's registers; may overlap its return address
 */
void stack_interrupt(struct kernel_stack *stack, struct pt_regs *regs)
{
	*regs = (struct pt_regs){
		.ip = --stack->ips[stack->nr_frames - 1], .sp = stack->sp, .bp = stack->bp,
		.cs = __KERNEL_CS, .flags = X86_EFLAGS_FIXED,
	};
}
