// SPDX-License-Identifier: GPL-2.0
/* Decode translation blocks with Zydis, so that no count depends on the kernel's decoder. */
#include <Zydis/Zydis.h>

#include "plugin.h"

struct decoded_insn {
	ZydisDecodedInstruction info;
	ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];
};

/* Every allocated block */
static GPtrArray *blocks;
static GMutex blocks_lock;

/*
 * QEMU does not tell the CPU's mode. An instruction of 32-bit code either has the
 * same length and the same events in 64-bit mode, or has another length.
 */
static bool decode_insn(const u8 *bytes, size_t size, struct decoded_insn *insn)
{
	static const struct { ZydisMachineMode mode; ZydisStackWidth width; } modes[] = {
		{ ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64 },
		{ ZYDIS_MACHINE_MODE_LONG_COMPAT_32, ZYDIS_STACK_WIDTH_32 },
	};

	for (size_t i = 0; i < G_N_ELEMENTS(modes); i++) {
		ZydisDecoder decoder;

		ZydisDecoderInit(&decoder, modes[i].mode, modes[i].width);
		if (ZYAN_SUCCESS(ZydisDecoderDecodeFull(&decoder, bytes, size, &insn->info,
							insn->operands)) &&
		    insn->info.length == size)
			return true;
	}
	return false;
}

static void find_accesses(const struct decoded_insn *decoded, struct block_insn *insn)
{
	const ZydisDecodedInstruction *info = &decoded->info;

	switch (info->meta.category) {
	case ZYDIS_CATEGORY_NOP:
	case ZYDIS_CATEGORY_WIDENOP:
	case ZYDIS_CATEGORY_PREFETCH:
		return;
	default:
		break;
	}
	for (int i = 0; i < info->operand_count; i++) {
		const ZydisDecodedOperand *operand = &decoded->operands[i];

		if (operand->type != ZYDIS_OPERAND_TYPE_MEMORY)
			continue;
		insn->loads |= operand->actions & ZYDIS_OPERAND_ACTION_MASK_READ;
		insn->stores |= operand->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE;
	}
	insn->is_locked = info->attributes & ZYDIS_ATTRIB_HAS_LOCK ||
			  info->mnemonic == ZYDIS_MNEMONIC_XCHG;
	insn->is_repeated = info->attributes & (ZYDIS_ATTRIB_HAS_REP | ZYDIS_ATTRIB_HAS_REPE |
						ZYDIS_ATTRIB_HAS_REPNE);
}

static u8 get_branch_type(const ZydisDecodedInstruction *info, bool is_direct)
{
	bool is_near = info->meta.branch_type == ZYDIS_BRANCH_TYPE_NEAR ||
		       info->meta.branch_type == ZYDIS_BRANCH_TYPE_SHORT;

	switch (info->meta.category) {
	case ZYDIS_CATEGORY_COND_BR:
		return is_direct ? BR_COND : BR_NONE;
	case ZYDIS_CATEGORY_UNCOND_BR:
		return !is_near ? BR_FAR : is_direct ? BR_JMP : BR_IND_JMP;
	case ZYDIS_CATEGORY_CALL:
		return !is_near ? BR_FAR : is_direct ? BR_CALL : BR_IND_CALL;
	case ZYDIS_CATEGORY_RET:
		return is_near ? BR_RET : BR_FAR;
	case ZYDIS_CATEGORY_SYSCALL:
	case ZYDIS_CATEGORY_SYSRET:
		return BR_FAR;
	default:
		/* INT n continues at the next instruction, where an interrupt follows. */
		return BR_NONE;
	}
}

/* QEMU ends a block at every branch. */
static void set_branch(struct block *block, const ZydisDecodedInstruction *info)
{
	bool is_direct = info->raw.imm[0].is_relative;

	block->branch = get_branch_type(info, is_direct);
	block->is_indirect = block->branch != BR_NONE && !is_direct;
	if (is_direct)
		block->displacement = info->raw.imm[0].value.s;
}

u64 block_get_insn_counts(const struct block_insn *insn)
{
	return COUNT_INSN + insn->loads * COUNT_LOAD + insn->stores * COUNT_STORE;
}

/* The result is valid until block_free_all(). */
struct block *block_decode(const struct qemu_tb *tb)
{
	size_t insn_count = qemu_plugin_tb_n_insns(tb);
	struct block *block = g_malloc0(sizeof(*block) + insn_count * sizeof(block->insns[0]));

	block->start = qemu_plugin_tb_vaddr(tb);
	block->insn_count = insn_count;
	block->branch = BR_NONE;
	for (size_t i = 0; i < insn_count; i++) {
		struct block_insn *insn = &block->insns[i];
		u8 bytes[ZYDIS_MAX_INSTRUCTION_LENGTH];
		size_t size = qemu_plugin_insn_data(qemu_plugin_tb_get_insn(tb, i), bytes,
						    sizeof(bytes));
		struct decoded_insn decoded;

		insn->offset = block->size;
		block->last_offset = block->size;
		block->size += size;
		if (decode_insn(bytes, size, &decoded)) {
			find_accesses(&decoded, insn);
			if (i == insn_count - 1)
				set_branch(block, &decoded.info);
		}
		block->counts += block_get_insn_counts(insn);
		block->max_increment += 1 + (insn->loads && insn->stores);
	}

	g_mutex_lock(&blocks_lock);
	blocks = blocks ?: g_ptr_array_new();
	g_ptr_array_add(blocks, block);
	g_mutex_unlock(&blocks_lock);
	return block;
}

/* Return the vector whose handler starts at @address, or -1. */
int block_find_vector(u64 address)
{
	for (int vector = 0; !model_is_user_address(address) && vector < MODEL_PLUGIN_VECTORS;
	     vector++)
		if (shared_area->handlers[vector] == address)
			return vector;
	return -1;
}

/* CPUs may do this concurrently, with the same result. */
[[gnu::noinline]] void block_classify(struct block *block)
{
	int vector = block_find_vector(block->start);
	bool is_model = is_model_text(block->start);

	block->vector = vector;
	__atomic_store_n(&block->kind,
			 vector >= 0 ? BLOCK_HANDLER : is_model ? BLOCK_MODEL : BLOCK_ORDINARY,
			 __ATOMIC_RELEASE);
}

static bool is_executing(const struct block *block)
{
	for (unsigned int index = 0; index < MODEL_PLUGIN_CPUS; index++)
		if (cpus[index].block == block)
			return true;
	return false;
}

/* QEMU has discarded its translations, and no CPU runs. Keep the blocks that must still retire. */
void block_free_all(u64)
{
	for (int i = blocks ? blocks->len : 0; i--;)
		if (!is_executing(blocks->pdata[i]))
			g_free(g_ptr_array_steal_index_fast(blocks, i));
}
