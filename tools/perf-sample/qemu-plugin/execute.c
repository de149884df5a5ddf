// SPDX-License-Identifier: GPL-2.0
/*
 * Follow each CPU's control flow, and retire its blocks.
 *
 * A block ends early at a fault, and when QEMU restarts one of its instructions:
 * for MMIO, an atomic operation, self-modifying code or a REP prefix. In each case
 * execution continues at an address inside of it, and only what precedes that retires.
 */
#include "plugin.h"

#define VECTOR_NMI		2
/* The exceptions that return to the instruction that caused them, and those with an error code */
#define FAULT_VECTORS		(BIT(0) | GENMASK_ULL(7, 5) | GENMASK_ULL(14, 10) | \
				 GENMASK_ULL(17, 16) | GENMASK_ULL(21, 19))
#define ERROR_CODE_VECTORS	(BIT(8) | GENMASK_ULL(14, 10) | BIT(17) | BIT(21) | \
				 GENMASK_ULL(30, 29))
/* An exception, an interrupt and an NMI can all arrive before one handler's first block. */
#define MAX_FRAMES		4

struct interrupt_frame {
	u64 ip, cs, flags, sp, ss;
};

static bool is_in_vector_set(u64 set, unsigned int vector)
{
	return vector < 32 && set & BIT(vector);
}

/* Return the address of @block, which follows cpu::block with no interrupt between them. */
static u64 find_address(struct cpu *cpu, const struct block *block)
{
	const struct block *previous = cpu->block;
	u64 end = cpu->address + previous->size, target = end + previous->displacement;
	bool matches_end = (end - block->start) % PAGE_SIZE == 0;
	bool matches_target = (target - block->start) % PAGE_SIZE == 0;

	/*
	 * Reading a register is slow, and the page offset normally identifies the
	 * successor. In 32-bit code, a target beyond 4 GiB wraps.
	 */
	if (previous->is_indirect || (target ^ end) >> 32 ||
	    (matches_end == matches_target && (!matches_end || previous->displacement)))
		return guest_read_ip(cpu);
	return matches_end ? end : target;
}

static u64 *get_return_address(struct cpu *cpu, u32 index)
{
	return &cpu->return_addresses[index % G_N_ELEMENTS(cpu->return_addresses)];
}

/* As find_address(), but track calls, so that most returns need no register. */
static struct continuation find_continuation(struct cpu *cpu, struct block *block)
{
	const struct block *previous = cpu->block;
	u64 end = cpu->address + previous->size;
	struct continuation next = {};

	if (previous->branch != BR_RET) {
		next.ip = find_address(cpu, block);
		if (previous->branch == BR_IND_CALL ||
		    (previous->branch == BR_CALL && previous->displacement))
			*get_return_address(cpu, cpu->return_count++) = end;
		return next;
	}
	/* The prediction is right if it is an address at which @block has executed. */
	if (cpu->return_count) {
		next.ip = *get_return_address(cpu, --cpu->return_count);
		next.is_paired_return = next.ip == READ_ONCE(block->return_address);
	}
	if (!next.is_paired_return) {
		next.ip = guest_read_ip(cpu);
		WRITE_ONCE(block->return_address, next.ip);
	}
	return next;
}

/* Return true if the last instruction of @block can branch to its own @offset. */
static bool can_branch_to(const struct block *block, u64 offset)
{
	/* A call or a return cannot enter straight-line code, so it can only reach the start. */
	if (block->is_indirect)
		return !offset || block->branch == BR_IND_JMP;
	return block->branch != BR_NONE && offset == block->size + (s64)block->displacement;
}

[[gnu::noinline]]
static void retire_prefix(struct cpu *cpu, struct totals *totals, u64 end_offset)
{
	const struct block *block = cpu->block;

	for (int i = 0; i < block->insn_count && block->insns[i].offset < end_offset; i++) {
		totals->counts += block_get_insn_counts(&block->insns[i]);
		cpu->last_ip = cpu->address + block->insns[i].offset;
		cpu->shared->lbr.cycles++;
	}
}

/* Count the branch at cpu::last_ip. Return false if it was not taken. */
static bool count_branch(struct cpu *cpu, struct totals *totals, u64 next_ip, bool *mispredicted)
{
	const struct block *block = cpu->block;
	bool taken = block->branch != BR_COND || next_ip != cpu->address + block->size;

	*mispredicted = model_update_predictor(&cpu->predictor, block->branch, cpu->last_ip,
					       next_ip, taken);
	if (*mispredicted)
		totals->mispredicted++;
	if (taken)
		totals->taken[block->branch]++;
	else
		totals->not_taken++;
	return taken;
}

/* Return the stack pointer at @next, or a value that pops the same return address slots. */
static u64 get_stack_pointer(struct cpu *cpu, const struct continuation *next)
{
	const struct model_return_slots *slots = &cpu->shared->lbr.slots;

	if (next->is_paired_return)
		return slots->address[slots->top % MODEL_LBRS] + 1;
	return next->is_interrupted ? next->sp : guest_read_sp(cpu);
}

static void record_branch(struct cpu *cpu, const struct continuation *next, bool mispredicted)
{
	const struct block *block = cpu->block;
	struct model_taken_branch branch = {
		.from = cpu->address + block->last_offset,
		.to = next->ip,
		.flags = mispredicted ? MODEL_LBR_MISPREDICT : 0,
		.type = block->branch,
	};

	/* The LBRs have neither the entry nor the IRET of an NMI, which may be for PEBS only. */
	if (cpu->is_in_nmi && block->branch == BR_FAR)
		return;
	if (!cpu->lbr_config.is_call_stack || !model_is_user_address(next->ip)) {
		model_lbr_record(&cpu->shared->lbr, &cpu->lbr_config, &branch);
		return;
	}
	/*
	 * A direct jump does not leave a frame, and a call to the next instruction
	 * only fetches the instruction pointer.
	 */
	if (!block->is_indirect && (block->branch != BR_CALL || !block->displacement))
		return;

	u64 sp = get_stack_pointer(cpu, next);

	if (cpu->has_access_sample && next->is_interrupted)
		cpu->deferred = (typeof(cpu->deferred)){ true, branch, sp };
	else
		model_lbr_update_call_stack(&cpu->shared->lbr, &cpu->lbr_config, branch, sp);
}

/* Retire as much of cpu::block as precedes @next. Omit its branch unless @has_branch. */
static void retire_block(struct cpu *cpu, const struct continuation *next, bool has_branch)
{
	struct totals *totals = &cpu->totals[model_is_user_address(cpu->address)];
	const struct block *block = cpu->block;
	u64 offset = next->ip - cpu->address;
	bool taken = false, mispredicted = false;

	if (offset < block->size && (next->is_fault || !can_branch_to(block, offset))) {
		retire_prefix(cpu, totals, offset);
	} else {
		totals->counts += block->counts;
		cpu->last_ip = cpu->address + block->last_offset;
		cpu->shared->lbr.cycles += block->insn_count;
		if (block->branch != BR_NONE && has_branch)
			taken = count_branch(cpu, totals, next->ip, &mispredicted);
	}
	if (cpu->safe_events <= 0) {
		/* The call stack will be the target's, so a precise sample reports the target. */
		if (taken && cpu->lbr_config.is_call_stack && block->branch != BR_FAR)
			cpu->last_ip = next->ip;
		counters_update(cpu, next);
	}
	if (taken && cpu->lbr_config.types)
		record_branch(cpu, next, mispredicted);
}

static void load_counters(struct cpu *cpu)
{
	counters_load(cpu);
	if (cpu->access_counters)
		access_request_instrumentation();
}

/* Called for each block during an NMI, and for each that may overflow a counter. */
[[gnu::noinline]] static void check_counters(struct cpu *cpu, const struct continuation *next)
{
	counters_update(cpu, next);
	if (cpu->shared->in_nmi) {
		cpu->shared->in_nmi -= cpu->block->branch == BR_FAR;
		cpu->safe_events = 0;
		return;
	}
	if (cpu->is_in_nmi)
		load_counters(cpu);
	counters_predict_overflow(cpu);
}

/* Make @block, at @address, the one that is executing. @next is where it starts. */
static void begin_block(struct cpu *cpu, const struct block *block, u64 address,
			const struct continuation *next)
{
	cpu->block = block;
	cpu->address = address;
	cpu->last_access[0] = 0;
	cpu->last_access[1] = 0;
	cpu->safe_events -= block->max_increment;
	if (cpu->safe_events <= 0)
		check_counters(cpu, next);
}

/* Return where the handler of @vector, which is about to start, has interrupted cpu::block. */
static struct continuation read_interrupt_frames(struct cpu *cpu, int vector)
{
	struct continuation next = {
		.ip = cpu->address, .sp = guest_read_sp(cpu), .is_interrupted = true,
	};

	for (int i = 0; i < MAX_FRAMES && vector >= 0; i++) {
		u64 address = next.sp + sizeof(u64) * is_in_vector_set(ERROR_CODE_VECTORS, vector);
		struct interrupt_frame frame;

		if (!guest_read_memory(cpu, address, &frame, sizeof(frame)))
			break;
		next.ip = frame.ip;
		next.sp = frame.sp;
		next.flags = frame.flags;
		next.is_fault = is_in_vector_set(FAULT_VECTORS, vector);
		vector = block_find_vector(frame.ip);
	}
	return next;
}

/* The kernel is about to read the counts. */
static void suspend_cpu(struct cpu *cpu, const struct continuation *next)
{
	counters_update(cpu, next);
	cpu->block = nullptr;
}

static bool is_nmi_handler(const struct block *block)
{
	return block->kind == BLOCK_HANDLER && block->vector == VECTOR_NMI;
}

static void resume_cpu(struct cpu *cpu, const struct block *block)
{
	struct continuation next = { .ip = guest_read_ip(cpu) };

	/* The address space may have changed. */
	cpu->return_count = 0;
	cpu->shared->in_nmi += is_nmi_handler(block);
	load_counters(cpu);
	if (cpu->deferred.is_valid && cpu->lbr_config.is_call_stack)
		model_lbr_update_call_stack(&cpu->shared->lbr, &cpu->lbr_config,
					    cpu->deferred.branch, cpu->deferred.sp);
	cpu->deferred.is_valid = false;
	cpu->has_access_sample = false;
	begin_block(cpu, block, next.ip, &next);
}

/* Its accessors replace instructions, so the branch into the model is not one of the driver's. */
static void enter_model(struct cpu *cpu, const struct block *block)
{
	struct continuation next = { .ip = block->start };

	retire_block(cpu, &next, false);
	suspend_cpu(cpu, &next);
}

static void enter_handler(struct cpu *cpu, const struct block *block)
{
	struct continuation next = read_interrupt_frames(cpu, block->vector);
	struct model_taken_branch branch = { .from = next.ip, .to = block->start, .type = BR_FAR };

	retire_block(cpu, &next, !is_model_text(next.ip));
	if (is_nmi_handler(block)) {
		suspend_cpu(cpu, &next);
		if (cpu->shared->nmi_sent)
			cpu->shared->active = false;
		else
			resume_cpu(cpu, block);
		return;
	}
	/* The interrupted branch may be a call or a return. */
	cpu->return_count = 0;
	/* The IRET of an exception inside an NMI does not end the NMI. */
	cpu->shared->in_nmi += !!cpu->shared->in_nmi;
	model_lbr_record(&cpu->shared->lbr, &cpu->lbr_config, &branch);
	begin_block(cpu, block, block->start, &next);
}

[[gnu::noinline]] static void execute_special_block(struct cpu *cpu, struct block *block)
{
	if (!cpu->block) {
		if (block->kind != BLOCK_MODEL)
			resume_cpu(cpu, block);
	} else if (block->kind == BLOCK_MODEL) {
		enter_model(cpu, block);
	} else {
		enter_handler(cpu, block);
	}
}

/* Not inlined, so that execute_block() saves no register for a CPU that is not counted. */
[[gnu::noinline, gnu::flatten]] static void count_block(struct cpu *cpu, struct block *block)
{
	if (G_UNLIKELY(block->kind == BLOCK_UNCLASSIFIED))
		block_classify(block);
	if (G_UNLIKELY(block->kind != BLOCK_ORDINARY || !cpu->block)) {
		execute_special_block(cpu, block);
		return;
	}

	struct continuation next = find_continuation(cpu, block);

	retire_block(cpu, &next, true);
	begin_block(cpu, block, next.ip, &next);
}

/* QEMU calls this at the start of each block, with its struct block as @data. */
void execute_block(unsigned int, void *data)
{
	struct cpu *cpu = get_current_cpu();

	if (cpu->shared->active) {
		count_block(cpu, data);
	} else {
		cpu->block = nullptr;
		cpu->access_counters = 0;
	}
}
