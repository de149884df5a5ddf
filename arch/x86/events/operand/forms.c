// SPDX-License-Identifier: GPL-2.0
/*
 * Find an instruction in the tables of forms. insn_decode() accepts many encodings
 * that raise #UD, so they are rejected here. Everything here may run in NMI.
 */
#include <linux/bitfield.h>

#include "forms.h"

#define VEX2_PREFIX	0xc5
#define VEX3_PREFIX	0xc4

/* In vex_prefix.bytes[1] */
#define EVEX_NOT_R4	BIT(4)
#define EVEX_B4		BIT(3)		/* APX */
/* In vex_prefix.bytes[2] */
#define EVEX_NOT_X4	BIT(2)		/* APX */
/* In vex_prefix.bytes[3] */
#define EVEX_ZEROING	BIT(7)
#define EVEX_LENGTH	GENMASK(6, 5)
#define EVEX_BROADCAST	BIT(4)
#define EVEX_NOT_V4	BIT(3)
#define EVEX_MASK	GENMASK(2, 0)

/**
 * perf_operand_get_opcode - return an instruction's opcode map and opcode byte
 * @insn: an instruction for which insn_decode() has succeeded
 *
 * Context: Any, including NMI.
 * Return: the opcode byte plus 0x100 times the map's number, such as PERF_OPCODE_0F.
 */
unsigned int perf_operand_get_opcode(const struct insn *insn)
{
	const u8 *bytes = insn->opcode.bytes, *vex = insn->vex_prefix.bytes;

	if (is_evex(insn))
		return X86_EVEX_M(vex[1]) << 8 | bytes[0];
	if (insn->vex_prefix.nbytes)
		return (vex[0] == VEX2_PREFIX ? X86_VEX2_M : X86_VEX3_M(vex[1])) << 8 | bytes[0];
	if (insn->opcode.nbytes == 3)
		return (bytes[1] == 0x38 ? PERF_OPCODE_0F38 : PERF_OPCODE_0F3A) | bytes[2];
	return insn->opcode.nbytes == 2 ? PERF_OPCODE_0F | bytes[1] : bytes[0];
}

/* insn_decode() gives a two-byte VEX prefix a third byte, so this byte has one format. */
static u8 get_vex_payload(const struct insn *insn)
{
	return insn->vex_prefix.bytes[2];
}

static bool has_vex_w(const struct insn *insn)
{
	return X86_VEX_W(get_vex_payload(insn));
}

static bool is_broadcast(const struct insn *insn)
{
	return is_evex(insn) && insn->vex_prefix.bytes[3] & EVEX_BROADCAST;
}

static bool is_scalar_fma(const struct insn *insn, const struct operand_form *form)
{
	return form->tuple == FMA && insn->opcode.bytes[0] & 1;
}

/* Return 0, 1 or 2 for 128, 256 or 512 bits. EVEX reserves 3. */
static unsigned int get_vector_length(const struct insn *insn)
{
	if (is_evex(insn))
		return FIELD_GET(EVEX_LENGTH, insn->vex_prefix.bytes[3]);
	return !!X86_VEX_L(get_vex_payload(insn));
}

/* Return the register number in vvvv, which is 0 if the field is unused. */
static unsigned int get_vvvv_register(const struct insn *insn)
{
	bool is_high = is_evex(insn) && !(insn->vex_prefix.bytes[3] & EVEX_NOT_V4);

	return X86_VEX_V(~get_vex_payload(insn)) + (is_high ? 16 : 0);
}

static unsigned int get_reg_register(const struct insn *insn)
{
	bool is_high = insn->x86_64 && is_evex(insn) && !(insn->vex_prefix.bytes[1] & EVEX_NOT_R4);

	return get_modrm_reg(insn) + (X86_REX_R(get_rex_bits(insn)) ? 8 : 0) + (is_high ? 16 : 0);
}

/* Return NP, P66, PF3 or PF2. Without VEX, F2 and F3 take precedence over 66. */
static unsigned int get_mandatory_prefix(const struct insn *insn)
{
	if (insn->vex_prefix.nbytes)
		return BIT(X86_VEX_P(get_vex_payload(insn)));
	if (perf_operand_has_prefix(insn, PREFIX_REPNE))
		return PF2;
	if (perf_operand_has_prefix(insn, PREFIX_REPE))
		return PF3;
	return perf_operand_has_prefix(insn, PREFIX_OPERAND_SIZE) ? P66 : NP;
}

static bool is_vex_prefix_supported(const struct insn *insn)
{
	const u8 *vex = insn->vex_prefix.bytes;

	if (insn->rex_prefix.nbytes || perf_operand_has_prefix(insn, PREFIX_OPERAND_SIZE) ||
	    perf_operand_has_prefix(insn, PREFIX_REPE) ||
	    perf_operand_has_prefix(insn, PREFIX_REPNE))
		return false;
	/* The other prefix that insn_decode() may put here is XOP. */
	if (!is_evex(insn))
		return vex[0] == VEX2_PREFIX || vex[0] == VEX3_PREFIX;

	/* A mask can suppress the access to any element, and zeroing requires a mask. */
	if (vex[3] & (EVEX_MASK | EVEX_ZEROING))
		return false;
	if (vex[1] & EVEX_B4 || !(vex[2] & EVEX_NOT_X4))
		return false;
	return get_vector_length(insn) != 3 && (insn->x86_64 || vex[3] & EVEX_NOT_V4);
}

static bool are_vex_registers_valid(const struct insn *insn, unsigned int flags)
{
	unsigned int reg = get_reg_register(insn), vvvv = get_vvvv_register(insn);

	if ((flags & NO_V && vvvv) || (flags & REG_MASK && reg >= 8) ||
	    (flags & REG_GPR && reg >= 16))
		return false;
	return !(flags & REG_UNIQUE) || reg != (insn->x86_64 ? vvvv : vvvv % 8);
}

static bool are_vex_fields_valid(const struct insn *insn, const struct operand_form *form)
{
	unsigned int flags = form->flags;

	if (flags & W_FP)
		flags |= get_mandatory_prefix(insn) & (P66 | PF2) ? W1 : W0;
	if (flags & W0_IF_32BIT && !insn->x86_64)
		flags |= W0;
	if (flags & (has_vex_w(insn) ? W0 : W1) || flags & NOT_128 << get_vector_length(insn))
		return false;
	if (is_broadcast(insn) && (!(flags & (BCST | BCST2)) || is_scalar_fma(insn, form)))
		return false;
	return are_vex_registers_valid(insn, flags);
}

static bool is_encoding_valid(const struct insn *insn, const struct operand_form *form)
{
	if (form->groups && !(form->groups & BIT(get_modrm_reg(insn))))
		return false;
	if (form->flags & NOT_64BIT && insn->x86_64)
		return false;
	if (!(form->flags & LOCKABLE) && perf_operand_has_prefix(insn, PREFIX_LOCK))
		return false;
	return !insn->vex_prefix.nbytes || are_vex_fields_valid(insn, form);
}

/**
 * perf_operand_find_form - find the table entry of an instruction
 * @insn: a decoded instruction whose ModRM byte describes a memory operand
 *
 * Context: Any, including NMI.
 * Return: NULL unless the instruction certainly accesses that operand.
 */
const struct operand_form *perf_operand_find_form(const struct insn *insn)
{
	unsigned int opcode = perf_operand_get_opcode(insn), prefix = get_mandatory_prefix(insn);
	const struct operand_form *form = perf_operand_legacy_forms;

	if (insn->vex_prefix.nbytes) {
		if (!is_vex_prefix_supported(insn))
			return NULL;
		form = is_evex(insn) ? perf_operand_evex_forms : perf_operand_vex_forms;
	}
	for (; form->flags && form->first <= opcode; form++) {
		if (opcode <= form->last && form->prefixes & prefix &&
		    is_encoding_valid(insn, form))
			return form;
	}
	return NULL;
}

/**
 * perf_operand_get_disp8_scale - return the N of an EVEX instruction's disp8*N
 * @insn: the instruction
 * @form: its entry, from perf_operand_find_form()
 *
 * Context: Any, including NMI.
 * Return: a power of two from 1 to 64.
 */
int perf_operand_get_disp8_scale(const struct insn *insn, const struct operand_form *form)
{
	int element_bytes = form->flags & BCST2 ? 2 : 4 << has_vex_w(insn);
	int vector_bytes = 16 << get_vector_length(insn);

	if (is_broadcast(insn) || is_scalar_fma(insn, form))
		return element_bytes;

	switch (form->tuple) {
	case T1 ... T32:
		return 1 << (form->tuple - T1);
	case ELEMENT:
		return element_bytes;
	case GPR:
		return insn->x86_64 ? element_bytes : 4;
	case WIDEN:
		return has_vex_w(insn) ? vector_bytes : vector_bytes / 2;
	case DUP:
		return vector_bytes == 16 ? 8 : vector_bytes;
	case FMA:
		return vector_bytes;
	default:
		return vector_bytes >> form->tuple;
	}
}
