// SPDX-License-Identifier: GPL-2.0
/*
 * Follow a user stack's frame pointers. All functions are NMI-safe.
 *
 * A chain is read within one user access window. User space controls each address,
 * so load_user() clamps it, which also stops a speculative read of kernel memory.
 * No call is allowed within the window, hence __flatten.
 */
#include <linux/nospec.h>
#include <linux/uaccess.h>

#include <asm/text-patching.h>
#include <asm/tlbflush.h>

#include "callchain.h"

/* A frame up to this far above its predecessor is almost certainly mapped. */
#define MAX_FRAME_DISTANCE	SZ_1M

/* Instructions, as little-endian words */
#define PUSH_BP			0x55
#define RET_IMM16		0xc2
#define REP_RET			0xc3f3
#define MOV_SP_TO_BP		0xe589
#define REX_W			0x48
#define ENDBR32			0xfb1e0ff3
#define ENDBR64			0xfa1e0ff3
/* With the reg field of the ModRM byte */
#define INDIRECT_CALL		0x10ff
#define INDIRECT_CALL_MASK	0x38ff

/* The bytes after "push %rbp" in which a compiler may schedule "mov %rsp,%rbp" */
#define MAX_PROLOGUE_SIZE	16

/* An address beyond user space becomes one that faults. */
static __always_inline const void __user *clamp_user_address(unsigned long addr)
{
	unsigned long mask;

	if (can_do_masked_user_access())
		return mask_user_address((const void __user *)addr);

	/* On 32 bits, only the last page is never mapped. A load at its start cannot wrap. */
	mask = array_index_mask_nospec(addr, TASK_SIZE_MAX - sizeof(u64) + 1);
	return (const void __user *)((addr & mask) | (PAGE_MASK & ~mask));
}

/* Return the @type at @addr, or go to @label. The user access window must be open. */
#define load_user(type, addr, label) ({							\
	type __value;									\
											\
	unsafe_get_user(__value, (const type __user *)clamp_user_address(addr), label);	\
	__value;									\
})

#define load_user_word(addr, word_size, label)						\
	((word_size) == sizeof(u32) ? load_user(u32, addr, label) :			\
				      load_user(unsigned long, addr, label))

/* Return true if @code starts with "mov %rsp,%rbp" or, for 4-byte words, "mov %esp,%ebp". */
static __always_inline bool is_frame_setup(u32 code, size_t word_size)
{
	if (word_size == sizeof(u32))
		return (u16)code == MOV_SP_TO_BP;
	return (code & 0xffffff) == (MOV_SP_TO_BP << 8 | REX_W);
}

/* Return true if the bytes before @addr can be a call instruction. */
static __always_inline bool follows_call(unsigned long addr)
{
	u64 code = load_user(u64, addr - sizeof(code), fault);

	if ((u8)(code >> (sizeof(code) - CALL_INSN_SIZE) * BITS_PER_BYTE) == CALL_INSN_OPCODE)
		return true;
	for (; code; code >>= BITS_PER_BYTE)
		if ((code & INDIRECT_CALL_MASK) == INDIRECT_CALL)
			return true;
fault:
	return false;
}

/*
 * In a prologue and on a return instruction, regs->bp is the caller's frame pointer,
 * so the chain omits the caller. Return its return address there, or else 0.
 *
 * Code without frame pointers also has "push %rbp" and "mov %rsp,%rbp". So the two must
 * be adjacent, or the value on the stack must in addition point behind a call.
 */
static __always_inline unsigned long find_unlinked_caller(struct pt_regs *regs, size_t word_size)
{
	unsigned long ip = regs->ip, sp = regs->sp, caller;
	u32 code = load_user(u8, ip, fault);

	/* A return can be the last byte of its mapping. */
	if (code == RET_INSN_OPCODE || code == RET_IMM16)
		return load_user_word(sp, word_size, fault);

	code = load_user(u32, ip, fault);
	if (unlikely((u16)code == REP_RET))
		return load_user_word(sp, word_size, fault);

	if (unlikely(is_frame_setup(code, word_size))) {
		if (load_user_word(sp, word_size, fault) != regs->bp)
			return 0;
		caller = load_user_word(sp + word_size, word_size, fault);
		return load_user(u8, ip - 1, fault) == PUSH_BP || follows_call(caller) ? caller : 0;
	}

	if (unlikely(code == (word_size == sizeof(u32) ? ENDBR32 : ENDBR64))) {
		ip += sizeof(code);
		code = load_user(u8, ip, fault);
	}
	if (likely((u8)code != PUSH_BP))
		return 0;

	caller = load_user_word(sp, word_size, fault);
	for (int offset = 1; offset <= MAX_PROLOGUE_SIZE; offset++)
		if (is_frame_setup(load_user(u32, ip + offset, fault), word_size))
			return offset == 1 || follows_call(caller) ? caller : 0;
fault:
	return 0;
}

/* Return true if regs->ip and regs->sp are linear addresses, and from the same instant. */
static __always_inline bool can_inspect_code(struct pt_regs *regs, size_t word_size)
{
	/* PEBS and IBS pair an instruction's IP with the registers after it. */
	if (regs->flags & PERF_EFLAGS_EXACT)
		return false;
#ifdef CONFIG_X86_64
	if (word_size == sizeof(u64))
		return user_64bit_mode(regs);
	return regs->cs == __USER32_CS && regs->ss == __USER_DS;
#else
	return regs->cs == __USER_CS && regs->ss == __USER_DS;
#endif
}

static __always_inline bool is_entry_uprobe(struct pt_regs *regs)
{
#ifdef CONFIG_UPROBES
	return unlikely(current->utask) && is_uprobe_at_func_entry(regs);
#else
	return false;
#endif
}

/* Return the linear address of @offset in a stack segment at @base. */
static __always_inline unsigned long get_frame_address(unsigned long base, unsigned long offset,
						       size_t word_size)
{
	return word_size == sizeof(u32) ? (u32)(base + offset) : offset;
}

/* Store the return addresses from @to up to @end, which is above it. Return the new @to. */
static __always_inline u64 *walk_frames(u64 *to, const u64 *end, struct pt_regs *regs,
					size_t word_size, unsigned long cs_base,
					unsigned long ss_base)
{
	unsigned long frame = get_frame_address(ss_base, regs->bp, word_size);
	bool at_uprobe = is_entry_uprobe(regs);
	unsigned long previous = regs->sp, caller = 0;

	__uaccess_begin();
	/* A uprobe has replaced the first byte of the prologue. */
	if (unlikely(at_uprobe))
		caller = load_user_word(regs->sp, word_size, first_frame);
	else if (can_inspect_code(regs, word_size))
		caller = find_unlinked_caller(regs, word_size);
	if (caller)
		*to++ = caller;

first_frame:
	while (to != end && __access_ok((void __user *)frame, 2 * word_size)) {
		const void __user *record = clamp_user_address(frame);
		unsigned long next;

		/* Most chains end in an unmapped address. A page walk is faster than a fault. */
		if (unlikely(frame - previous > MAX_FRAME_DISTANCE)) {
			user_access_end();
			if (!perf_user_addr_is_mapped(frame))
				return to;
			__uaccess_begin();
		}

		if (word_size == sizeof(u32)) {
			unsafe_get_user(next, (const u32 __user *)record, out);
			unsafe_get_user(caller, (const u32 __user *)record + 1, out);
		} else {
			unsafe_get_user(next, (const unsigned long __user *)record, out);
			unsafe_get_user(caller, (const unsigned long __user *)record + 1, out);
		}
		*to++ = cs_base + caller;

		previous = frame;
		frame = get_frame_address(ss_base, next, word_size);
		if (unlikely(frame == previous))
			break;
	}
out:
	user_access_end();
	return to;
}

static noinline __flatten u64 *walk_compat_frames(u64 *to, const u64 *end, struct pt_regs *regs)
{
	return walk_frames(to, end, regs, sizeof(u32), get_segment_base(regs->cs),
			   get_segment_base(regs->ss));
}

/**
 * perf_callchain_user() - append the current task's user callchain
 * @ctx: the callchain
 * @regs: the task's user registers
 *
 * Context: Any, including NMI.
 */
__flatten void perf_callchain_user(struct perf_callchain_entry_ctx *ctx, struct pt_regs *regs)
{
	u64 *to, *end;

	/* Neither a guest's stack nor a VM86 one can be followed. */
	if (perf_guest_state() || (regs->flags & (X86_VM_MASK | PERF_EFLAGS_VM)))
		return;

	perf_callchain_store(ctx, regs->ip);
	to = perf_callchain_get_cursor(ctx, &end);
	if (to == end || !nmi_uaccess_okay())
		return;

	pagefault_disable();
	if (IS_ENABLED(CONFIG_IA32_EMULATION) && !user_64bit_mode(regs))
		to = walk_compat_frames(to, end, regs);
	else
		to = walk_frames(to, end, regs, sizeof(long), 0, 0);
	pagefault_enable();
	perf_callchain_set_cursor(ctx, to);
}
