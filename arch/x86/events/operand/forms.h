/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The tables of encodings whose ModRM memory operand is certainly accessed.
 * Private to this directory. Everything here may run in NMI.
 */
#ifndef _X86_EVENTS_OPERAND_FORMS_H
#define _X86_EVENTS_OPERAND_FORMS_H

#include <linux/bits.h>

#include "operand.h"

#define PREFIX_OPERAND_SIZE	0x66
#define PREFIX_LOCK		0xf0
#define PREFIX_REPNE		0xf2
#define PREFIX_REPE		0xf3

/* Sets of mandatory prefixes. The bit numbers are the values of VEX.pp. */
#define NP		BIT(0)
#define P66		BIT(1)
#define PF3		BIT(2)
#define PF2		BIT(3)
#define ANY		(NP | P66 | PF3 | PF2)

/* Flags: the access */
#define LOAD		PERF_OPERAND_LOAD
#define STORE		PERF_OPERAND_STORE
#define RMW		PERF_OPERAND_LOAD_STORE
#define BIT_STRING	BIT(2)	/* ModRM.reg holds a bit offset */
#define AFTER_POP	BIT(3)	/* the address uses the incremented SP */

/* Flags: which encodings are valid */
#define LOCKABLE	BIT(4)
#define NOT_64BIT	BIT(5)
#define W0		BIT(6)
#define W1		BIT(7)
#define W_FP		BIT(8)	/* W is 1 with 66 and F2, which mean double precision; else 0 */
#define NOT_128		BIT(9)
#define NOT_256		BIT(10)
#define NOT_512		BIT(11)
#define ONLY_128	(NOT_256 | NOT_512)
#define ONLY_512	(NOT_128 | NOT_256)
#define NO_V		BIT(12)	/* vvvv must be unused */
#define REG_MASK	BIT(13)	/* ModRM.reg is one of 8 mask registers */
#define REG_GPR		BIT(14)	/* ModRM.reg is one of 16 general registers */
#define REG_UNIQUE	BIT(15)	/* ModRM.reg must differ from vvvv */
#define BCST		BIT(16)	/* EVEX.b broadcasts 4 bytes, or 8 with W */
#define BCST2		BIT(17)	/* EVEX.b broadcasts 2 bytes */
#define W0_IF_32BIT	BIT(18)	/* 32-bit code is not certain to ignore W */

/* The size of an EVEX operand without broadcast, which scales an 8-bit displacement */
enum operand_tuple {
	/* A fraction of the vector; the value is a shift count */
	FULL, HALF, QUARTER, EIGHTH,
	/* A number of bytes */
	T1, T2, T4, T8, T16, T32,
	ELEMENT,	/* 4 bytes, or 8 with W */
	GPR,		/* as ELEMENT, but 32-bit code ignores W */
	WIDEN,		/* HALF, or FULL with W */
	DUP,		/* FULL, but 8 bytes of a 128-bit vector */
	FMA,		/* FULL; an odd opcode is scalar: one element, without broadcast */
};

/**
 * struct operand_form - a range of opcodes that access their memory operand alike
 * @first: the first opcode, as from perf_operand_get_opcode(): 0x2f0 is 0F 38 F0
 * @last: the last opcode
 * @prefixes: the set of mandatory prefixes
 * @flags: the access, and the constraints on the encoding
 * @tuple: an &enum operand_tuple, for EVEX
 * @groups: the set of values of ModRM.reg, or 0 for all
 *
 * A table is sorted by @first, and ends with an entry whose @flags is 0. The first
 * entry that accepts an encoding applies.
 */
struct operand_form {
	u16 first, last;
	u32 prefixes : 8, flags : 24;
	u8 tuple, groups;
};

extern const struct operand_form perf_operand_legacy_forms[];
extern const struct operand_form perf_operand_vex_forms[];
extern const struct operand_form perf_operand_evex_forms[];

const struct operand_form *perf_operand_find_form(const struct insn *insn);
int perf_operand_get_disp8_scale(const struct insn *insn, const struct operand_form *form);

static inline bool is_evex(const struct insn *insn)
{
	return insn->vex_prefix.nbytes == 4;
}

static inline unsigned int get_modrm_reg(const struct insn *insn)
{
	return X86_MODRM_REG(insn->modrm.bytes[0]);
}

/* Return R, X and B at their positions in REX. VEX and EVEX store them inverted. */
static inline u8 get_rex_bits(const struct insn *insn)
{
	u8 bits = (u8)~insn->vex_prefix.bytes[1] >> 5;

	if (!insn->x86_64 || !insn->vex_prefix.nbytes)
		return insn->rex_prefix.bytes[0];
	return insn->vex_prefix.nbytes == 2 ? X86_REX_R(bits) : bits;
}

#endif /* _X86_EVENTS_OPERAND_FORMS_H */
