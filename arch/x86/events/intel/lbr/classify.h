/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Determine the branch type of an entry, if the hardware does not record it.
 *
 * branch_type() defines the result, but copies and decodes an instruction on every
 * call. Two fast paths precede it: a cache of the branches in the current stack, and
 * a decoder for the unprefixed encodings that compilers emit for nearly all
 * branches. All functions may run in NMI.
 *
 * Include arch/x86/events/perf_event.h first; it has no guard.
 */
#ifndef _X86_EVENTS_INTEL_LBR_CLASSIFY_H
#define _X86_EVENTS_INTEL_LBR_CLASSIFY_H

#include <linux/hash.h>
#include <linux/uaccess.h>
#include <linux/unaligned.h>

#include <asm/insn.h>
#include <asm/sections.h>
#include <asm/tlbflush.h>

#define LBR_TYPE_CACHE_BITS	5

/**
 * struct lbr_type_cache - the branches of one stack that have been classified
 * @from: their addresses, by hash
 * @type: their X86_BR_* bit, without the privilege level
 *
 * Text can change between two samples, so a cache is valid for one stack only.
 */
struct lbr_type_cache {
	unsigned long from[BIT(LBR_TYPE_CACHE_BITS)];
	u32 type[BIT(LBR_TYPE_CACHE_BITS)];
};

/**
 * struct lbr_classifier - the state of classifying one stack
 * @cache: need not be initialised
 * @valid_mask: a bit for each slot of @cache that is in use
 * @can_read_user: the current task's memory may be read
 */
struct lbr_classifier {
	struct lbr_type_cache *cache;
	u32 valid_mask;
	bool can_read_user;
};

/*
 * Return the branch type of the instruction that starts with the bytes of @text, or
 * X86_BR_NONE if branch_type() must decode it. Only unprefixed encodings are
 * handled, which are the same in 32-bit and 64-bit code.
 */
static __always_inline unsigned int lbr_decode_type_fast(u64 text)
{
	u8 opcode = text, next = text >> 8;

	if ((opcode & 0xf0) == 0x70 || (opcode == 0x0f && (next & 0xf0) == 0x80))
		return X86_BR_JCC;
	if (opcode == 0xe8)
		return (u32)(text >> 8) ? X86_BR_CALL : X86_BR_ZERO_CALL;
	if (opcode == 0xc3)
		return X86_BR_RET;
	if (opcode == 0xe9 || opcode == 0xeb)
		return X86_BR_JMP;
	if (opcode == 0xff && X86_MODRM_REG(next) == 2)
		return X86_BR_IND_CALL;
	if (opcode == 0xff && X86_MODRM_REG(next) == 4)
		return X86_BR_IND_JMP;
	return X86_BR_NONE;
}

/*
 * Return the 8 bytes at @from, or 0 if they are unreadable or in a module. A task
 * can make the LBR record any address, so only core kernel text is read without
 * fault handling.
 */
static __always_inline u64 lbr_read_insn_bytes(const struct lbr_classifier *classifier,
					       unsigned long from)
{
	const u64 __user *user = (const u64 __user *)from;
	u64 text;

	if (kernel_ip(from)) {
		if (__is_kernel_text(from) && __is_kernel_text(from + sizeof(text)))
			return get_unaligned((const u64 *)from);
		return 0;
	}
	if (!classifier->can_read_user || !__access_ok(user, MAX_INSN_SIZE) || get_user(text, user))
		return 0;
	return text;
}

/* As branch_type(), without the privilege level. Page faults must be disabled. */
static __always_inline unsigned int lbr_classify(struct lbr_classifier *classifier,
						 unsigned long from, unsigned long to, bool abort)
{
	unsigned int slot = hash_long(from, LBR_TYPE_CACHE_BITS), type;
	struct lbr_type_cache *cache = classifier->cache;

	/* In these cases the type depends on more than the instruction. */
	if (unlikely(abort || !from || !to || kernel_ip(from) != kernel_ip(to)))
		return branch_type(from, to, abort) & ~X86_BR_PLM;

	if ((classifier->valid_mask & BIT(slot)) && cache->from[slot] == from)
		return cache->type[slot];

	type = lbr_decode_type_fast(lbr_read_insn_bytes(classifier, from));
	if (unlikely(type == X86_BR_NONE))
		type = branch_type(from, to, false) & ~X86_BR_PLM;

	classifier->valid_mask |= BIT(slot);
	cache->from[slot] = from;
	cache->type[slot] = type;
	return type;
}

#endif
