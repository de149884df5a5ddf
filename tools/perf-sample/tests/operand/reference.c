// SPDX-License-Identifier: GPL-2.0
/* Derive an instruction's data accesses from Zydis, with none of the kernel's code. */
#include <Zydis/Zydis.h>
#include <err.h>
#include <string.h>

#include "reference.h"

struct instruction {
	ZydisDecodedInstruction info;
	ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];
	const struct harness_cpu_state *state;
	bool is_64bit;
};

static __u64 truncate_to_bits(__u64 value, int width)
{
	return value << (64 - width) >> (64 - width);
}

static ZydisRegister get_full_register(ZydisRegister name)
{
	return ZydisRegisterGetLargestEnclosing(ZYDIS_MACHINE_MODE_LONG_64, name);
}

static __u64 read_register(const struct instruction *insn, ZydisRegister name)
{
	if (name == ZYDIS_REGISTER_NONE)
		return 0;
	if (name == ZYDIS_REGISTER_RIP || name == ZYDIS_REGISTER_EIP)
		return insn->state->ip + insn->info.length;
	return truncate_to_bits(insn->state->registers[ZydisRegisterGetId(get_full_register(name))],
				ZydisRegisterGetWidth(ZYDIS_MACHINE_MODE_LONG_64, name));
}

static bool is_implicit_stack_operand(const struct instruction *insn,
				      const ZydisDecodedOperand *operand)
{
	ZydisRegister base = get_full_register(operand->mem.base);

	return operand->visibility == ZYDIS_OPERAND_VISIBILITY_HIDDEN &&
	       (base == ZYDIS_REGISTER_RSP || base == ZYDIS_REGISTER_RBP);
}

/* Return the terms that the Intel SDM specifies and Zydis's operands omit. */
static __s64 get_implicit_offset(const struct instruction *insn, const ZydisDecodedOperand *operand)
{
	const ZydisDecodedOperand *source = &insn->operands[1];

	if (is_implicit_stack_operand(insn, operand))
		return operand->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE ? -operand->size / 8 : 0;

	switch (insn->info.mnemonic) {
	case ZYDIS_MNEMONIC_POP:
		return get_full_register(operand->mem.base) == ZYDIS_REGISTER_RSP ?
		       operand->size / 8 : 0;
	case ZYDIS_MNEMONIC_XLAT:
		return operand->mem.index ? 0 : read_register(insn, ZYDIS_REGISTER_AL);
	case ZYDIS_MNEMONIC_BT: case ZYDIS_MNEMONIC_BTC:
	case ZYDIS_MNEMONIC_BTR: case ZYDIS_MNEMONIC_BTS:
		if (source->type != ZYDIS_OPERAND_TYPE_REGISTER)
			return 0;
		return (__s64)(read_register(insn, source->reg.value) << (64 - source->size)) >>
		       (64 - source->size + 3);
	default:
		return 0;
	}
}

/*
 * ModRM.mod = 0 with SIB.base = 5 means a displacement and no base, whatever REX.B is.
 * With an address size prefix and REX.B, Zydis 4.0.0 reports R13D and no displacement.
 */
static void correct_missing_base(const struct instruction *insn, ZydisDecodedOperand *operand)
{
	if (operand->mem.base == ZYDIS_REGISTER_R13D && !insn->info.raw.modrm.mod) {
		operand->mem.base = ZYDIS_REGISTER_NONE;
		operand->mem.disp.value = insn->info.raw.disp.value;
	}
}

static __u64 compute_address(const struct instruction *insn, const ZydisDecodedOperand *operand)
{
	const ZydisDecodedOperandMem *memory = &operand->mem;
	int width = is_implicit_stack_operand(insn, operand) ? insn->info.stack_width :
							       insn->info.address_width;
	__u64 address = read_register(insn, memory->base) + memory->disp.value +
			read_register(insn, memory->index) * (memory->scale ?: 1);

	address = truncate_to_bits(address + get_implicit_offset(insn, operand), width);
	if (!insn->is_64bit || memory->segment == ZYDIS_REGISTER_FS ||
	    memory->segment == ZYDIS_REGISTER_GS)
		address += insn->state->segment_bases[ZydisRegisterGetId(memory->segment)];
	return insn->is_64bit ? address : (__u32)address;
}

static bool has_mnemonic_prefix(const struct instruction *insn, const char *const *prefixes)
{
	const char *mnemonic = ZydisMnemonicGetString(insn->info.mnemonic);

	for (; *prefixes; prefixes++)
		if (!strncmp(mnemonic, *prefixes, strlen(*prefixes)))
			return true;
	return false;
}

#define MNEMONIC_STARTS_WITH(insn, ...) \
	has_mnemonic_prefix(insn, (const char *const []){ __VA_ARGS__, nullptr })

static bool is_system_instruction(const struct instruction *insn)
{
	for (int i = 0; i < insn->info.operand_count_visible; i++)
		if (insn->operands[i].type == ZYDIS_OPERAND_TYPE_REGISTER &&
		    ZydisRegisterGetClass(insn->operands[i].reg.value) == ZYDIS_REGCLASS_SEGMENT &&
		    insn->info.mnemonic != ZYDIS_MNEMONIC_MOV)
			return true;
	return insn->info.attributes & ZYDIS_ATTRIB_IS_PRIVILEGED ||
	       insn->info.meta.branch_type == ZYDIS_BRANCH_TYPE_FAR ||
	       insn->info.meta.category == ZYDIS_CATEGORY_SYSTEM ||
	       insn->info.meta.category == ZYDIS_CATEGORY_IOSTRINGOP ||
	       insn->info.meta.category == ZYDIS_CATEGORY_VTX ||
	       MNEMONIC_STARTS_WITH(insn, "int", "iret", "pusha", "popa");
}

static bool is_omitted_extension(const struct instruction *insn)
{
	switch (insn->info.meta.isa_set) {
	case ZYDIS_ISA_SET_AMD3DNOW: case ZYDIS_ISA_SET_XOP: case ZYDIS_ISA_SET_FMA4:
	case ZYDIS_ISA_SET_TBM: case ZYDIS_ISA_SET_LWP: case ZYDIS_ISA_SET_CET:
	case ZYDIS_ISA_SET_AMX_TILE: case ZYDIS_ISA_SET_AVX512ER_512:
	case ZYDIS_ISA_SET_AVX512ER_SCALAR: case ZYDIS_ISA_SET_AVX512_4FMAPS_512:
	case ZYDIS_ISA_SET_AVX512_4FMAPS_SCALAR: case ZYDIS_ISA_SET_AVX512_4VNNIW_512:
	case ZYDIS_ISA_SET_KEYLOCKER: case ZYDIS_ISA_SET_KEYLOCKER_WIDE:
	case ZYDIS_ISA_SET_ENQCMD: case ZYDIS_ISA_SET_PT: case ZYDIS_ISA_SET_UINTR:
	case ZYDIS_ISA_SET_PADLOCK_ACE: case ZYDIS_ISA_SET_PADLOCK_PHE:
	case ZYDIS_ISA_SET_PADLOCK_PMM: case ZYDIS_ISA_SET_PADLOCK_RNG:
		return true;
	default:
		return false;
	}
}

/* Return true if the effect of the prefixes is undefined or differs between vendors. */
static bool has_ambiguous_prefixes(const struct instruction *insn)
{
	int segment = 0, repeat = 0;

	for (int i = 0; i < insn->info.raw.prefix_count; i++) {
		int prefix = insn->info.raw.prefixes[i].value;
		int *previous = prefix == 0xf2 || prefix == 0xf3 ? &repeat : &segment;

		if (prefix == 0x66 && insn->is_64bit && !insn->info.raw.rex.W &&
		    insn->info.mnemonic == ZYDIS_MNEMONIC_CALL)
			return true;
		if (prefix == 0x3e && !insn->is_64bit &&
		    insn->info.attributes & ZYDIS_ATTRIB_ACCEPTS_NOTRACK)
			return true;
		/* A REX prefix that does not immediately precede the opcode */
		if (prefix >> 4 == 4 && i < insn->info.raw.prefix_count - 1)
			return true;
		if (!memchr("\x26\x2e\x36\x3e\x64\x65\xf2\xf3", prefix, 8))
			continue;
		if (*previous && *previous != prefix)
			return true;
		*previous = prefix;
	}
	return false;
}

static enum decline_reason get_decline_reason(const struct instruction *insn)
{
	const ZydisDecodedInstruction *info = &insn->info;

	if (MNEMONIC_STARTS_WITH(insn, "nop", "prefetch", "clflush", "clwb", "cldemote", "clzero",
				 "ud", "bnd"))
		return REASON_NO_DATA;
	if (info->attributes & (ZYDIS_ATTRIB_HAS_REP | ZYDIS_ATTRIB_HAS_REPE |
				ZYDIS_ATTRIB_HAS_REPNE) &&
	    !truncate_to_bits(insn->state->registers[1], info->address_width))
		return REASON_ZERO_COUNT;
	if (MNEMONIC_STARTS_WITH(insn, "vgather", "vpgather", "vscatter", "vpscatter"))
		return REASON_VECTOR_INDEX;
	if (info->avx.mask.reg > ZYDIS_REGISTER_K0 ||
	    MNEMONIC_STARTS_WITH(insn, "maskmov", "vmaskmov", "vpmaskmov"))
		return REASON_MASKED;
	if (MNEMONIC_STARTS_WITH(insn, "xsave", "xrstor"))
		return REASON_XSAVE;
	if (is_system_instruction(insn))
		return REASON_SYSTEM;
	if (is_omitted_extension(insn))
		return REASON_EXTENSION;
	return has_ambiguous_prefixes(insn) ? REASON_PREFIXES : REASON_NONE;
}

struct reference decode_reference(const __u8 *code, int size, bool is_64bit,
				  const struct harness_cpu_state *state)
{
	struct instruction insn = { .state = state, .is_64bit = is_64bit };
	struct reference result = { .mnemonic = "invalid" };
	ZydisDecoder decoder;

	if (ZYAN_FAILED(ZydisDecoderInit(&decoder, is_64bit ? ZYDIS_MACHINE_MODE_LONG_64 :
						   ZYDIS_MACHINE_MODE_LONG_COMPAT_32,
					 is_64bit ? ZYDIS_STACK_WIDTH_64 : ZYDIS_STACK_WIDTH_32)))
		errx(2, "ZydisDecoderInit() failed");
	/* Zydis also decodes Knights Corner's encodings, which are invalid on x86-64. */
	if (ZYAN_FAILED(ZydisDecoderDecodeFull(&decoder, code, size, &insn.info, insn.operands)) ||
	    insn.info.meta.isa_ext == ZYDIS_ISA_EXT_KNC ||
	    insn.info.meta.isa_ext == ZYDIS_ISA_EXT_KNCE ||
	    insn.info.meta.isa_ext == ZYDIS_ISA_EXT_KNCV)
		return result;

	result.length = insn.info.length;
	result.mnemonic = ZydisMnemonicGetString(insn.info.mnemonic);
	for (int i = 0; i < insn.info.operand_count; i++) {
		ZydisDecodedOperand *operand = &insn.operands[i];
		auto entry = &result.accesses[result.access_count];

		if (operand->type != ZYDIS_OPERAND_TYPE_MEMORY ||
		    operand->mem.type == ZYDIS_MEMOP_TYPE_AGEN)
			continue;
		correct_missing_base(&insn, operand);
		if (operand->actions & ZYDIS_OPERAND_ACTION_MASK_READ)
			entry->access |= HARNESS_LOAD;
		if (operand->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE)
			entry->access |= HARNESS_STORE;
		if (operand->mem.type == ZYDIS_MEMOP_TYPE_MEM)
			entry->address = compute_address(&insn, operand);
		result.access_count++;
	}
	result.reason = result.access_count ? get_decline_reason(&insn) : REASON_NONE;
	return result;
}
