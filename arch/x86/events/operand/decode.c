// SPDX-License-Identifier: GPL-2.0
/* Derive an instruction's memory operands from its fields. Everything here may run in NMI. */
#include <linux/array_size.h>

#include "forms.h"

/* Results of get_segment_override(), besides an &enum perf_operand_segment */
#define SEGMENT_DEFAULT		(-1)
#define SEGMENT_AMBIGUOUS	(-2)

/* The architecture does not define which of two different segment prefixes applies. */
static int get_segment_override(const struct insn *insn)
{
	static const u8 prefixes[PERF_OPERAND_NR_SEGMENTS] = { 0x26, 0x2e, 0x36, 0x3e, 0x64, 0x65 };
	int segment = SEGMENT_DEFAULT;

	for (int i = 0; insn->prefixes.nbytes && i < ARRAY_SIZE(prefixes); i++) {
		if (perf_operand_has_prefix(insn, prefixes[i]))
			segment = segment == SEGMENT_DEFAULT ? i : SEGMENT_AMBIGUOUS;
	}
	return segment;
}

/* In 32-bit code, 3E before an indirect branch is either NOTRACK or the DS prefix. */
static bool has_ambiguous_notrack(const struct insn *insn)
{
	return !insn->x86_64 && perf_operand_has_prefix(insn, 0x3e) &&
	       perf_operand_get_opcode(insn) == 0xff &&
	       (get_modrm_reg(insn) == 2 || get_modrm_reg(insn) == 4);
}

static bool has_supported_prefixes(const struct insn *insn)
{
	/* REX2 selects APX registers, which struct pt_regs lacks. */
	if (insn->rex_prefix.nbytes > 1 || insn->emulate_prefix_size)
		return false;
	if (perf_operand_has_prefix(insn, PREFIX_REPE) &&
	    perf_operand_has_prefix(insn, PREFIX_REPNE))
		return false;
	return get_segment_override(insn) != SEGMENT_AMBIGUOUS && !has_ambiguous_notrack(insn);
}

/* Set @operand to an access at @base, in the segment that applies to that register. */
static void init_operand(struct perf_operand *operand, const struct insn *insn,
			 enum perf_operand_access access, enum perf_operand_register base)
{
	bool is_stack = base == PERF_OPERAND_SP || base == PERF_OPERAND_BP;
	int segment = get_segment_override(insn);

	if (segment == SEGMENT_DEFAULT)
		segment = is_stack ? PERF_OPERAND_SS : PERF_OPERAND_DS;
	*operand = (struct perf_operand){
		.access = access,
		.segment = segment,
		.base = base,
		.index = PERF_OPERAND_NO_REGISTER,
		.address_bytes = insn->addr_bytes,
		.is_64bit = insn->x86_64,
	};
}

/* Return the size of a push or a pop. */
static int get_stack_slot_size(const struct insn *insn)
{
	if (perf_operand_has_prefix(insn, PREFIX_OPERAND_SIZE) &&
	    !X86_REX_W(insn->rex_prefix.bytes[0]))
		return 2;
	return insn->x86_64 ? 8 : 4;
}

/* A store is a push, and a load is a pop. Address size and segment prefixes do not apply. */
static void init_stack_operand(struct perf_operand *operand, const struct insn *insn,
			       enum perf_operand_access access, enum perf_operand_register base)
{
	init_operand(operand, insn, access, base);
	operand->segment = PERF_OPERAND_SS;
	operand->address_bytes = insn->x86_64 ? 8 : 4;
	if (access == PERF_OPERAND_STORE)
		operand->displacement = -get_stack_slot_size(insn);
}

static void init_call_operand(struct perf_operand *operand, const struct insn *insn)
{
	/* In 64-bit code AMD obeys an operand size prefix, and Intel ignores it. */
	if (!insn->x86_64 || get_stack_slot_size(insn) == 8)
		init_stack_operand(operand, insn, PERF_OPERAND_STORE, PERF_OPERAND_SP);
}

static void init_string_operand(struct perf_operand *operand, const struct insn *insn,
				enum perf_operand_access access, enum perf_operand_register base)
{
	init_operand(operand, insn, access, base);
	if (base == PERF_OPERAND_DI)
		operand->segment = PERF_OPERAND_ES;
	operand->is_repeated = perf_operand_has_prefix(insn, PREFIX_REPE) ||
			       perf_operand_has_prefix(insn, PREFIX_REPNE);
}

static void decode_modrm_16(struct perf_operand *operand, const struct insn *insn,
			    enum perf_operand_access access)
{
	static const u8 bases[] = {
		PERF_OPERAND_BX, PERF_OPERAND_BX, PERF_OPERAND_BP, PERF_OPERAND_BP,
		PERF_OPERAND_SI, PERF_OPERAND_DI, PERF_OPERAND_BP, PERF_OPERAND_BX,
	};
	unsigned int rm = X86_MODRM_RM(insn->modrm.bytes[0]);
	bool is_absolute = !X86_MODRM_MOD(insn->modrm.bytes[0]) && rm == 6;

	init_operand(operand, insn, access, is_absolute ? PERF_OPERAND_NO_REGISTER : bases[rm]);
	if (rm < 4)
		operand->index = rm & 1 ? PERF_OPERAND_DI : PERF_OPERAND_SI;
}

static void decode_modrm_32_64(struct perf_operand *operand, const struct insn *insn,
			       enum perf_operand_access access)
{
	u8 modrm = insn->modrm.bytes[0], sib = insn->sib.bytes[0], rex = get_rex_bits(insn);
	unsigned int base = insn->sib.nbytes ? X86_SIB_BASE(sib) : X86_MODRM_RM(modrm);
	unsigned int index = X86_SIB_INDEX(sib) + (X86_REX_X(rex) ? 8 : 0);

	if (X86_MODRM_MOD(modrm) || base != PERF_OPERAND_BP)
		base += X86_REX_B(rex) ? 8 : 0;
	else if (insn->x86_64 && !insn->sib.nbytes)
		base = PERF_OPERAND_IP;
	else
		base = PERF_OPERAND_NO_REGISTER;

	init_operand(operand, insn, access, base);
	if (base == PERF_OPERAND_IP)
		operand->displacement = insn->length;
	if (insn->sib.nbytes && index != PERF_OPERAND_SP) {
		operand->index = index;
		operand->scale = X86_SIB_SCALE(sib);
	}
}

/* Decode the operand that the ModRM byte describes. Return false if it has no known form. */
static bool decode_explicit(struct perf_operand *operand, const struct insn *insn)
{
	const struct operand_form *form = perf_operand_find_form(insn);
	long displacement = insn->displacement.value;

	if (!form)
		return false;

	if (insn->addr_bytes == 2)
		decode_modrm_16(operand, insn, form->flags & PERF_OPERAND_LOAD_STORE);
	else
		decode_modrm_32_64(operand, insn, form->flags & PERF_OPERAND_LOAD_STORE);

	if (is_evex(insn) && insn->displacement.nbytes == 1)
		displacement *= perf_operand_get_disp8_scale(insn, form);
	/* POP computes its destination after it increments SP. */
	if (form->flags & AFTER_POP && operand->base == PERF_OPERAND_SP)
		displacement += get_stack_slot_size(insn);
	operand->displacement += displacement;

	if (form->flags & BIT_STRING) {
		operand->bit_offset = get_modrm_reg(insn) + (X86_REX_R(get_rex_bits(insn)) ? 8 : 0);
		operand->bit_offset_bytes = insn->opnd_bytes;
	}
	return true;
}

/* Decode the operands that the opcode implies. Only string instructions have a @second. */
static void decode_implicit(struct perf_operand *operand, struct perf_operand *second,
			    const struct insn *insn)
{
	unsigned int opcode = perf_operand_get_opcode(insn);

	if (insn->vex_prefix.nbytes || perf_operand_has_prefix(insn, PREFIX_LOCK))
		return;

	switch (opcode) {
	case 0x50 ... 0x57: case 0x68: case 0x6a: case 0x9c:	/* PUSH, PUSHF */
	case 0xc8:						/* ENTER */
		init_stack_operand(operand, insn, PERF_OPERAND_STORE, PERF_OPERAND_SP);
		break;
	case 0xe8:						/* CALL */
		init_call_operand(operand, insn);
		break;
	case 0xff:						/* indirect CALL, PUSH */
		if (get_modrm_reg(insn) == 2)
			init_call_operand(operand, insn);
		else if (get_modrm_reg(insn) == 6)
			init_stack_operand(operand, insn, PERF_OPERAND_STORE, PERF_OPERAND_SP);
		break;
	case 0x8f:						/* POP, or else XOP */
		if (get_modrm_reg(insn))
			break;
		fallthrough;
	case 0x58 ... 0x5f: case 0x9d: case 0xc2 ... 0xc3:	/* POP, POPF, RET */
		init_stack_operand(operand, insn, PERF_OPERAND_LOAD, PERF_OPERAND_SP);
		break;
	case 0xc9:						/* LEAVE */
		init_stack_operand(operand, insn, PERF_OPERAND_LOAD, PERF_OPERAND_BP);
		break;
	case 0xa0 ... 0xa3:					/* MOV with moffs */
		init_operand(operand, insn, opcode & 2 ? PERF_OPERAND_STORE : PERF_OPERAND_LOAD,
			     PERF_OPERAND_NO_REGISTER);
		operand->displacement = (u64)insn->moffset2.value << 32 | (u32)insn->moffset1.value;
		break;
	case 0xd7:						/* XLAT */
		init_operand(operand, insn, PERF_OPERAND_LOAD, PERF_OPERAND_BX);
		operand->index = PERF_OPERAND_AL;
		break;
	case 0xa4 ... 0xa7:					/* MOVS, CMPS */
		init_string_operand(second, insn,
				    opcode & 2 ? PERF_OPERAND_LOAD : PERF_OPERAND_STORE,
				    PERF_OPERAND_DI);
		fallthrough;
	case 0xac ... 0xad:					/* LODS */
		init_string_operand(operand, insn, PERF_OPERAND_LOAD, PERF_OPERAND_SI);
		break;
	case 0xaa ... 0xab:					/* STOS */
		init_string_operand(operand, insn, PERF_OPERAND_STORE, PERF_OPERAND_DI);
		break;
	case 0xae ... 0xaf:					/* SCAS */
		init_string_operand(operand, insn, PERF_OPERAND_LOAD, PERF_OPERAND_DI);
		break;
	}
}

/**
 * perf_operand_decode - find the data accesses of an instruction
 * @insn: an instruction for which insn_decode() has succeeded
 * @operand: the access. Of two, this is the one that the ModRM byte describes, or
 *	the one at SI for MOVS and CMPS.
 * @second: NULL, or the other access: on the stack for PUSH, POP and CALL with a
 *	memory operand, and at DI for MOVS and CMPS
 *
 * The results do not refer to @insn or to its bytes.
 *
 * Context: Any, including NMI.
 * Return: @operand->access, which is PERF_OPERAND_NONE unless an access is certain.
 */
enum perf_operand_access perf_operand_decode(const struct insn *insn, struct perf_operand *operand,
					     struct perf_operand *second)
{
	struct perf_operand unused;

	second = second ?: &unused;
	*operand = (struct perf_operand){};
	*second = (struct perf_operand){};
	if (!has_supported_prefixes(insn))
		return PERF_OPERAND_NONE;

	if (!insn->modrm.nbytes || X86_MODRM_MOD(insn->modrm.bytes[0]) == 3)
		decode_implicit(operand, second, insn);
	else if (decode_explicit(operand, insn))
		decode_implicit(second, &unused, insn);
	return operand->access;
}
