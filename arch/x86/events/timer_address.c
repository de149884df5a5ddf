// SPDX-License-Identifier: GPL-2.0
/*
 * Read and decode the current task's instructions, for kernel/events/sample/timer.c.
 * All functions run with interrupts disabled, and not in NMI.
 */
#include <linux/hash.h>
#include <linux/perf_timer_address.h>
#include <linux/uaccess.h>
#include <linux/unaligned.h>

#include "operand/user.h"

#define LENGTH_CACHE_BITS	9
#define LENGTH_MASK		0xf
static_assert(MAX_INSN_SIZE <= LENGTH_MASK);

/*
 * The results of search_previous_access(), which takes most of a tick's time, below a hash
 * of the IP and the code before it. A wrong entry can only misplace a breakpoint.
 */
static DEFINE_PER_CPU(u32 [1 << LENGTH_CACHE_BITS], length_cache);

/* Return false unless @regs->ip is linear, and the code is of the size in *@mode. */
static bool get_insn_mode(struct pt_regs *regs, enum insn_mode *mode)
{
	u16 ds, es;

	*mode = user_64bit_mode(regs) ? INSN_MODE_64 : INSN_MODE_32;
	if (*mode == INSN_MODE_64)
		return true;

	savesegment(ds, ds);
	savesegment(es, es);
	return regs->cs == __USER32_CS && regs->ss == __USER_DS && ds == __USER_DS &&
	       es == __USER_DS;
}

/* Decode the instruction at @regs->ip. Return false if it is unreadable or has no operand. */
static bool decode_current_insn(struct pt_regs *regs, struct perf_operand *operand)
{
	u8 code[MAX_INSN_SIZE];
	enum insn_mode mode;
	struct insn insn;
	int size;

	if (!get_insn_mode(regs, &mode))
		return false;

	/* The instruction may end with its mapping, so a partial copy can be enough. */
	size = sizeof(code) - copy_from_user_nmi(code, (void __user *)regs->ip, sizeof(code));
	return !insn_decode(&insn, code, size, mode) && perf_operand_decode(&insn, operand, NULL);
}

static bool describe_access(struct pt_regs *regs, const struct perf_operand *operand,
			    struct perf_timer_access *access)
{
	enum perf_operand_access type = perf_operand_get_user_address(operand, regs, &access->addr);

	access->op = (type & PERF_OPERAND_LOAD ? PERF_MEM_OP_LOAD : 0) |
		     (type & PERF_OPERAND_STORE ? PERF_MEM_OP_STORE : 0);
	/* An address outside user space faults, and so is never accessed. */
	return type && access->addr && untagged_addr(access->addr) < TASK_SIZE_MAX;
}

bool arch_perf_get_access(struct pt_regs *regs, struct perf_timer_access *access)
{
	struct perf_operand operand;

	return decode_current_insn(regs, &operand) && describe_access(regs, &operand, access);
}

/* Only a REP instruction is interrupted in its middle, and it then needs no breakpoint. */
bool arch_perf_get_string_access(struct pt_regs *regs, struct perf_timer_access *access)
{
	struct perf_operand operand;

	return decode_current_insn(regs, &operand) && operand.is_repeated &&
	       describe_access(regs, &operand, access);
}

/* Copy the @size bytes before @ip to those before @end. */
static bool read_preceding_code(u8 *end, unsigned long ip, unsigned int size)
{
	return !copy_from_user_nmi(end - size, (void __user *)(ip - size), size);
}

/* Return the length of the last instruction in @code if it accesses memory, or else 0. */
static unsigned int search_previous_access(const u8 *code, unsigned int size, enum insn_mode mode)
{
	struct perf_operand operand;
	struct insn insn;

	if (!perf_operand_find_previous(&insn, code, size, mode) ||
	    !perf_operand_decode(&insn, &operand, NULL))
		return 0;
	return insn.length;
}

unsigned long arch_perf_find_previous_access(struct pt_regs *regs)
{
	u8 code[PERF_OPERAND_WINDOW] = { }, *end = code + sizeof(code);
	unsigned int size = sizeof(code);
	enum insn_mode mode;
	u32 *entry, tag;
	u64 hash;

	/* A debug exception would end the block stepping of a debugger. */
	if ((regs->flags & X86_EFLAGS_TF) || !get_insn_mode(regs, &mode))
		return 0;

	if (!read_preceding_code(end, regs->ip, size)) {
		/* The mapping may start with this page. */
		size = offset_in_page(regs->ip);
		if (size >= sizeof(code) || !read_preceding_code(end, regs->ip, size))
			return 0;
	}

	hash = (regs->ip * GOLDEN_RATIO_64 + get_unaligned((u64 *)end - 1)) * GOLDEN_RATIO_64;
	entry = this_cpu_ptr(&length_cache[hash >> (64 - LENGTH_CACHE_BITS)]);
	tag = (u32)(hash >> (32 - LENGTH_CACHE_BITS)) & ~LENGTH_MASK;
	if ((*entry & ~LENGTH_MASK) != tag)
		*entry = tag | search_previous_access(end - size, size, mode);
	return *entry & LENGTH_MASK ? regs->ip - (*entry & LENGTH_MASK) : 0;
}

void arch_perf_mark_exact_ip(struct pt_regs *regs)
{
	regs->flags |= PERF_EFLAGS_EXACT;
}
