// SPDX-License-Identifier: GPL-2.0
/* Convert a stepped instruction to the model's events. Nothing here may run in NMI. */
#include "../shared/predictor.h"
#include "singlestep.h"

static DEFINE_PER_CPU(struct model_predictor, predictors);

static void add_branch(struct model_insn *insn, const struct step_insn *step)
{
	struct model_cpu *cpu = this_cpu_ptr(&pmu_model_cpu);
	bool falls_through = insn->regs->ip == step->ip + step->op.length;
	bool taken = step->op.branch != BR_COND || !falls_through;

	insn->branch = step->op.branch;
	insn->events |= EV_BRANCH | (taken ? EV_TAKEN : 0);
	if (model_update_predictor(this_cpu_ptr(&predictors), insn->branch, insn->ip,
				   insn->regs->ip, taken))
		insn->events |= EV_MISPREDICT;
	if (!taken || !pmu_model_lbr_is_call_stack(cpu))
		return;
	/* A call to the next instruction only fetches the instruction pointer. */
	if (insn->branch != BR_CALL || !falls_through) {
		struct model_lbr_config config = pmu_model_lbr_get_config(cpu);

		model_lbr_update_call_stack(model_get_lbr(cpu), &config,
					    pmu_model_lbr_describe_branch(insn), insn->regs->sp);
	}
	insn->no_stack = true;
	/* The call stack is now the target's, so a precise sample reports the target's IP. */
	insn->ip = insn->regs->ip;
}

/* Retire each load and store separately, so that their PEBS records do not collide. */
static void retire_access(const struct model_insn *parent, unsigned long address, bool store,
			  bool locked)
{
	struct model_access access = { .address = address, .store = store, .locked = locked };
	struct model_insn insn = { .regs = parent->regs, .ip = parent->ip };

	step_perform_access(&access);
	insn.events = access.events;
	pmu_model_describe_access(&insn, &access);
	pmu_model_retire(&insn);
}

/**
 * step_retire_insn - retire a stepped instruction in the model
 * @step: the decoded instruction
 * @regs: the registers after it
 *
 * Context: Interrupts off, not NMI.
 */
void step_retire_insn(const struct step_insn *step, struct pt_regs *regs)
{
	const struct step_op *op = &step->op;
	struct model_insn insn = {
		.regs = regs, .ip = step->ip, .events = EV_CYCLE, .cycles = 1, .retire = 1,
	};

	if ((step->has_load || step->has_store) &&
	    model_get_counter_ops()->get_active_events(this_cpu_ptr(&pmu_model_cpu)) & EV_MEMORY) {
		if (step->has_load)
			retire_access(&insn, step->load, false, op->locked);
		if (step->has_store)
			retire_access(&insn, step->store, true, op->locked);
	}
	if (op->kind != KIND_REPEAT || regs->ip != step->ip)
		insn.events |= EV_INSN;
	if (op->kind == KIND_BRANCH)
		add_branch(&insn, step);
	pmu_model_retire(&insn);
}
