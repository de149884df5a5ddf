/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The data address of a user instruction, from its bytes and the registers.
 *
 * The decoder never reports an address that the instruction does not access if
 * it completes. It reports only the encodings in its tables, so an instruction
 * that is invalid, unknown, or whose access depends on a vector or mask register
 * has no operand. It cannot know whether an instruction will fault, or whether
 * this CPU implements it.
 *
 *	previous.c	finds the instruction that ends at an address
 *	address.c	computes an operand's address from the registers
 *	decode.c	derives the operands from the fields of struct insn
 *	forms.c		finds and validates the encoding of a ModRM operand
 *	forms_*.c	the tables of encodings
 *
 * insn_get_addr_ref() is no substitute: it ignores the register bits of VEX and
 * EVEX, compressed displacements and implicit operands, reads MSRs, and takes a
 * mutex for the LDT.
 *
 * Every function depends only on its arguments, and may run in NMI.
 */
#ifndef _X86_EVENTS_OPERAND_H
#define _X86_EVENTS_OPERAND_H

#include <linux/types.h>
#include <asm/insn.h>

struct pt_regs;

/* perf_operand_find_previous() reads at most this many bytes. */
#define PERF_OPERAND_WINDOW	64

enum perf_operand_access {
	PERF_OPERAND_NONE	= 0,
	PERF_OPERAND_LOAD	= 1,
	PERF_OPERAND_STORE	= 2,
	PERF_OPERAND_LOAD_STORE	= PERF_OPERAND_LOAD | PERF_OPERAND_STORE,
};

/* In the order of the hardware's segment register numbers */
enum perf_operand_segment {
	PERF_OPERAND_ES,
	PERF_OPERAND_CS,
	PERF_OPERAND_SS,
	PERF_OPERAND_DS,
	PERF_OPERAND_FS,
	PERF_OPERAND_GS,
	PERF_OPERAND_NR_SEGMENTS
};

/* The hardware's register numbers, in which 8 to 15 are R8 to R15, and three more */
enum perf_operand_register {
	PERF_OPERAND_AX,
	PERF_OPERAND_CX,
	PERF_OPERAND_DX,
	PERF_OPERAND_BX,
	PERF_OPERAND_SP,
	PERF_OPERAND_BP,
	PERF_OPERAND_SI,
	PERF_OPERAND_DI,
	PERF_OPERAND_IP = 16,
	PERF_OPERAND_AL,
	PERF_OPERAND_NO_REGISTER,
};

/**
 * struct perf_operand_segments - the task's segment bases
 * @base: by &enum perf_operand_segment. Only the entry of the operand's segment is
 *	read, and for 64-bit code only if that is FS or GS.
 */
struct perf_operand_segments {
	unsigned long base[PERF_OPERAND_NR_SEGMENTS];
};

/**
 * struct perf_operand - a memory operand, independent of the instruction's address
 * @displacement: the constant term. If @base is the IP, it includes the instruction's length.
 * @access: an &enum perf_operand_access; if PERF_OPERAND_NONE, the other members are invalid
 * @segment: an &enum perf_operand_segment
 * @base: an &enum perf_operand_register
 * @index: an &enum perf_operand_register
 * @scale: the left shift of @index
 * @address_bytes: the size at which the effective address wraps: 2, 4 or 8
 * @bit_offset: the register that holds the signed bit offset of BT, BTS, BTR or BTC
 * @bit_offset_bytes: the size of @bit_offset, or 0 if there is none
 * @is_repeated: there is no access if the count in CX is 0
 * @is_64bit: the instruction is 64-bit code
 */
struct perf_operand {
	long displacement;
	u8 access, segment, base, index, scale, address_bytes, bit_offset;
	u8 bit_offset_bytes : 4, is_repeated : 1, is_64bit : 1;
};

/* Opcode maps, in the bits above the opcode byte. Maps 5 and 6 exist only with EVEX. */
#define PERF_OPCODE_0F		0x100
#define PERF_OPCODE_0F38	0x200
#define PERF_OPCODE_0F3A	0x300

/* previous.c */
bool perf_operand_find_previous(struct insn *insn, const u8 *code, unsigned int size,
				enum insn_mode mode);

/* address.c */
enum perf_operand_access perf_operand_get_address(const struct perf_operand *operand,
						  const struct pt_regs *regs,
						  const struct perf_operand_segments *segments,
						  unsigned long *address);

/* decode.c */
enum perf_operand_access perf_operand_decode(const struct insn *insn, struct perf_operand *operand,
					     struct perf_operand *second);

/* forms.c */
unsigned int perf_operand_get_opcode(const struct insn *insn);

/* Return whether @insn has the legacy prefix byte @prefix. NMI-safe. */
static inline bool perf_operand_has_prefix(const struct insn *insn, u8 prefix)
{
	const u8 *bytes = insn->prefixes.bytes;

	return bytes[0] == prefix || bytes[1] == prefix || bytes[2] == prefix || bytes[3] == prefix;
}

#endif /* _X86_EVENTS_OPERAND_H */
