// SPDX-License-Identifier: GPL-2.0
/*
 * Classify an instruction for the PMU model. insn_decode() splits it into
 * fields, and perf_operand_decode() finds its loads and stores; this file
 * derives its branch type, and caches the results.
 *
 * Nothing here may run in NMI.
 */
#include <linux/hash.h>
#include <linux/uaccess.h>

#include "../../operand/user.h"
#include "singlestep.h"

#define DECODE_CACHE_BITS	9

/* A hit requires equal instruction bytes, so modified code needs no invalidation. */
struct decode_cache_entry {
	u64 bytes[2];
	u8 mode;	/* 1 + an enum insn_mode; 0 if unused */
	struct step_op op;
};

struct decode_cache {
	struct decode_cache_entry entries[1 << DECODE_CACHE_BITS];
};

static_assert(sizeof(struct decode_cache) <= PCPU_MIN_UNIT_SIZE, "too large for alloc_percpu()");

static struct decode_cache __percpu *decode_caches;

/* Return the &enum model_branch of @opcode, or -1 if it is not a branch. */
static int get_branch_type(unsigned int opcode, unsigned int group)
{
	switch (opcode) {
	case 0x70 ... 0x7f: case 0xe0 ... 0xe3:
	case PERF_OPCODE_0F | 0x80 ... PERF_OPCODE_0F | 0x8f:
		return BR_COND;
	case 0xe9: case 0xeb:
		return BR_JMP;
	case 0xe8:
		return BR_CALL;
	case 0xc2 ... 0xc3:
		return BR_RET;
	case 0x9a: case 0xca ... 0xcb: case 0xea:
		return BR_FAR;
	case 0xff:
		if (group == 2 || group == 4)
			return group == 2 ? BR_IND_CALL : BR_IND_JMP;
		return group == 3 || group == 5 ? BR_FAR : -1;
	}
	return -1;
}

static enum step_insn_kind get_insn_kind(unsigned int opcode, unsigned int group)
{
	switch (opcode) {
	case 0x9c:
		return KIND_PUSH_FLAGS;
	case 0x9d: case 0xcf:
		return KIND_LOAD_FLAGS;
	case 0xcc ... 0xce: case 0xf1: case PERF_OPCODE_0F | 0x05: case PERF_OPCODE_0F | 0x34:
		return KIND_ENTER_KERNEL;
	case 0x8e:	/* MOV to SS */
		return group == 2 ? KIND_SS_SHADOW : KIND_OTHER;
	case 0x17:	/* POP SS */
		return KIND_SS_SHADOW;
	}
	return get_branch_type(opcode, group) < 0 ? KIND_OTHER : KIND_BRANCH;
}

static void classify_insn(struct step_op *op, const struct insn *insn)
{
	unsigned int opcode = perf_operand_get_opcode(insn);
	unsigned int group = X86_MODRM_REG(insn->modrm.bytes[0]);
	struct perf_operand first, second;

	perf_operand_decode(insn, &first, &second);
	/* The model retires at most one load and one store, so it omits the second load of CMPS. */
	if ((first.access | second.access) & PERF_OPERAND_LOAD)
		op->load = first.access & PERF_OPERAND_LOAD ? first : second;
	if ((first.access | second.access) & PERF_OPERAND_STORE)
		op->store = first.access & PERF_OPERAND_STORE ? first : second;

	op->length = insn->length;
	op->kind = first.is_repeated ? KIND_REPEAT : get_insn_kind(opcode, group);
	op->branch = get_branch_type(opcode, group);
	op->locked = perf_operand_has_prefix(insn, 0xf0) || opcode == 0x86 || opcode == 0x87;
}

/* Return how many of the bytes at @ip could be read. */
static unsigned int fetch_insn_bytes(u64 bytes[2], unsigned long ip)
{
	const u64 __user *user_words = (const u64 __user *)ip;
	unsigned int size = 2 * sizeof(u64);

	pagefault_disable();
	if (get_user(bytes[0], user_words) || get_user(bytes[1], user_words + 1)) {
		size = min_t(unsigned int, size, PAGE_SIZE - ip % PAGE_SIZE);
		bytes[0] = 0;
		bytes[1] = 0;
		if (copy_from_user_nofault(bytes, user_words, size))
			size = 0;
	}
	pagefault_enable();
	return size;
}

/**
 * step_decode_insn - decode the user instruction that is about to run
 * @step: @step->ip, which equals @regs->ip, is the input; the other members are set
 * @regs: the registers before it
 *
 * Context: Interrupts off, not NMI.
 * Return: false if it cannot be read without a fault.
 */
bool step_decode_insn(struct step_insn *step, struct pt_regs *regs)
{
	enum insn_mode mode = user_64bit_mode(regs) ? INSN_MODE_64 : INSN_MODE_32;
	unsigned int index = hash_long(step->ip, DECODE_CACHE_BITS);
	struct decode_cache_entry *entry = &this_cpu_ptr(decode_caches)->entries[index];
	u64 bytes[2];
	unsigned int size = fetch_insn_bytes(bytes, step->ip);

	if (size < sizeof(bytes) || entry->mode != 1 + mode || entry->bytes[0] != bytes[0] ||
	    entry->bytes[1] != bytes[1]) {
		struct insn insn;

		*entry = (struct decode_cache_entry){ .bytes = { bytes[0], bytes[1] } };
		/* A fully fetched instruction that insn_decode() rejects is KIND_OTHER. */
		if (size && !insn_decode(&insn, bytes, size, mode))
			classify_insn(&entry->op, &insn);
		else if (size < MAX_INSN_SIZE)
			return false;
		entry->mode = 1 + mode;
	}

	step->op = entry->op;
	step->has_load = perf_operand_get_user_address(&step->op.load, regs, &step->load);
	step->has_store = perf_operand_get_user_address(&step->op.store, regs, &step->store);
	return true;
}

/**
 * step_decode_init - allocate the decode caches
 *
 * Context: Boot, not NMI.
 * Return: 0 or -ENOMEM.
 */
int __init step_decode_init(void)
{
	decode_caches = alloc_percpu(struct decode_cache);
	return decode_caches ? 0 : -ENOMEM;
}
