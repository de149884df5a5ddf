// SPDX-License-Identifier: GPL-2.0
/*
 * The PMU model's script language, which
 * Documentation/core-api/perf-sample/model-script.rst describes. Nothing here
 * may run in NMI.
 */
#include <linux/bitops.h>
#include <linux/cleanup.h>
#include <linux/sched/signal.h>
#include <linux/sched/task_stack.h>
#include <linux/sizes.h>
#include <linux/slab.h>
#include <linux/spinlock.h>
#include <linux/string.h>

#include "model.h"
#include "script.h"

#define MAX_SKID	SZ_1M
/* Minimum instructions between reschedules, because a context switch clears the LBRs. */
#define RESCHED_INSNS		4096

struct script_line {
	struct model_insn insn;
	struct pt_regs regs;
	struct script_timing timing;
	u64 repeat, stride, miss, mispredict;
	bool has_next;
};

/* The state of one pass (validation or execution) over the text of one write(). */
struct script_context {
	struct script_line line;
	/* The words of @line that a key has set */
	DECLARE_BITMAP(assigned_words, sizeof(struct script_line) / sizeof(u64));
	struct script_timing timing;
	struct pt_regs last_regs;	/* after the latest instruction */
	unsigned int line_number, nr_retired;
};

struct script_key {
	const char *name;
	size_t offset;
	u64 max;
};

#define KEY(name, member, max)	{ name, offsetof(struct script_line, member), max }
#define FIELD(member, max)	KEY(#member, insn.member, max)
#define REG(member)		KEY(#member, regs.member, U64_MAX)

static const struct script_key insn_keys[] = {
	FIELD(ip, U64_MAX), FIELD(code, U64_MAX), FIELD(cycles, U32_MAX),
	FIELD(addr, U64_MAX), FIELD(src, U64_MAX), FIELD(lat, U32_MAX), FIELD(ilat, U16_MAX),
	FIELD(retire, U16_MAX), FIELD(tsx, U64_MAX), FIELD(xmm, U64_MAX), FIELD(status, U64_MAX),
	FIELD(in_tx, 1), FIELD(tx_abort, 1), KEY("zero_length", insn.no_stack, 1),
	KEY("type", insn.branch, 0), KEY("next", regs.ip, U64_MAX), KEY("to", regs.ip, U64_MAX),
	KEY("repeat", repeat, U32_MAX), KEY("stride", stride, U64_MAX),
	KEY("miss", miss, 1), KEY("mispredict", mispredict, 1),
	REG(ax), REG(bx), REG(cx), REG(dx), REG(si), REG(di), REG(bp), REG(sp), REG(flags),
	REG(r8), REG(r9), REG(r10), REG(r11), REG(r12), REG(r13), REG(r14), REG(r15),
	{}
};

static const struct script_key set_keys[] = {
	KEY("arm", timing.arm, U32_MAX), KEY("skid", timing.skid, MAX_SKID),
	{}
};

static const struct script_command {
	const char *name;
	u32 events;
} commands[] = {
	{ "op",		EV_INSN },
	{ "load",	EV_INSN | EV_LOAD | EV_LOAD_LATENCY },
	{ "store",	EV_INSN | EV_STORE },
	{ "abort",	EV_INSN | EV_RTM_ABORT },
	{ "branch",	EV_INSN | EV_BRANCH | EV_TAKEN },
	{ "event",	EV_INSN | EV_RAW },
	{ "set" },
	{}
};

static const char * const branch_names[] = {
	[BR_COND] = "cond", [BR_JMP] = "jmp", [BR_IND_JMP] = "ind_jmp", [BR_CALL] = "call",
	[BR_IND_CALL] = "ind_call", [BR_RET] = "ret", [BR_FAR] = "far",
};

static DEFINE_SPINLOCK(error_lock);
static char last_error[128];

/**
 * pmu_model_script_set_error - set the contents of the error file
 * @line_number: the rejected line
 * @format: printf format of the reason, without a newline
 * @...: its arguments
 *
 * Context: Process, not NMI.
 * Return: -EINVAL.
 */
int pmu_model_script_set_error(unsigned int line_number, const char *format, ...)
{
	va_list args;
	struct va_format reason = { format, &args };

	va_start(args, format);
	spin_lock(&error_lock);
	snprintf(last_error, sizeof(last_error), "line %u: %pV\n", line_number, &reason);
	spin_unlock(&error_lock);
	va_end(args);
	return -EINVAL;
}

static int set_parse_error(const struct script_context *ctx, const char *reason, const char *token)
{
	return pmu_model_script_set_error(ctx->line_number, "%s '%.48s'", reason, token);
}

/**
 * pmu_model_error_show - print the error of the last rejected script
 * @m: the output file
 * @unused: ignored
 *
 * Context: Process, not NMI.
 * Return: 0.
 */
int pmu_model_error_show(struct seq_file *m, void *unused)
{
	spin_lock(&error_lock);
	seq_puts(m, last_error);
	spin_unlock(&error_lock);
	return 0;
}

static char *get_next_token(char **text)
{
	*text = skip_spaces(*text ?: "");
	return **text ? strsep(text, " \t") : NULL;
}

static int parse_branch_type(struct script_context *ctx, const char *text)
{
	for (int type = 0; type < ARRAY_SIZE(branch_names); type++) {
		if (branch_names[type] && !strcmp(text, branch_names[type])) {
			ctx->line.insn.branch = type;
			return 0;
		}
	}
	return set_parse_error(ctx, "unknown branch type", text);
}

static int parse_token(struct script_context *ctx, const struct script_key *key, char *token)
{
	const char *name = strsep(&token, "="), *text = token ?: "1";
	struct script_line *line = &ctx->line;
	u64 *value;

	while (key->name && strcmp(key->name, name))
		key++;
	if (!key->name)
		return set_parse_error(ctx, "unknown key", name);
	if (__test_and_set_bit(key->offset / sizeof(u64), ctx->assigned_words))
		return set_parse_error(ctx, "repeated key", name);
	value = (void *)line + key->offset;
	if (value == &line->insn.branch)
		return parse_branch_type(ctx, text);
	if (kstrtou64(text, strstarts(text, "0x") ? 16 : 10, value))
		return set_parse_error(ctx, "not a number:", text);
	if (*value > key->max)
		return set_parse_error(ctx, "value out of range for", name);
	line->has_next |= key->offset == offsetof(struct script_line, regs.ip);
	return 0;
}

/* Derive the members of @line that no key sets directly. */
static void complete_line(struct script_line *line)
{
	struct model_insn *insn = &line->insn;

	if (!line->has_next)
		line->regs.ip = insn->ip;
	if ((s64)insn->ip < 0) {
		line->regs.cs = __KERNEL_CS;
		line->regs.ss = __KERNEL_DS;
	}
	if (insn->events & EV_RTM_ABORT && insn->tsx & BIT_ULL(32))
		insn->events ^= EV_RTM_ABORT | EV_HLE_ABORT;
	insn->events |= EV_CYCLE | (line->miss ? EV_LLC_MISS : 0) |
			(line->mispredict ? EV_MISPREDICT : 0);
	insn->arm = line->timing.arm;
	insn->skid = line->timing.skid;
}

/* Parse @text into @ctx->line. Its repeat is 0 if the line has no instruction. */
static int parse_line(struct script_context *ctx, char *text)
{
	const struct pt_regs *task_regs = task_pt_regs(current);
	struct script_line *line = &ctx->line;
	const struct script_command *command = commands;
	char *token;

	token = get_next_token(&text);
	line->repeat = 0;
	if (!token)
		return 0;
	while (command->name && strcmp(command->name, token))
		command++;
	if (!command->name)
		return set_parse_error(ctx, "unknown verb", token);

	*line = (struct script_line){
		.insn = { .regs = &line->regs, .events = command->events, .ip = task_regs->ip,
			  .cycles = 1 },
		.regs = *task_regs,
		.timing = ctx->timing,
		.repeat = !!command->events,
	};
	memset(ctx->assigned_words, 0, sizeof(ctx->assigned_words));
	while ((token = get_next_token(&text))) {
		int err = parse_token(ctx, command->events ? insn_keys : set_keys, token);

		if (err)
			return err;
	}
	if (command->events & EV_RAW && !line->insn.code)
		return set_parse_error(ctx, "missing key 'code' for", command->name);
	ctx->timing = line->timing;
	complete_line(line);
	return 0;
}

/*
 * Called with preemption and interrupts off, and the plugin paused. Both stay off
 * while a PMI is pending, because a context switch would drain the PEBS buffer
 * before the skid has elapsed.
 */
static int run_line(struct script_context *ctx)
{
	struct script_line *line = &ctx->line;

	for (; line->repeat; line->repeat--, line->insn.addr += line->stride) {
		pmu_model_retire(&line->insn);
		ctx->nr_retired++;
		if (this_cpu_read(pmu_model_cpu.pmi_pending)) {
			ctx->last_regs = line->regs;
			continue;
		}
		local_irq_enable();
		if (ctx->nr_retired > RESCHED_INSNS) {
			ctx->nr_retired = 0;
			scoped_guard(irq)
				pmu_model_resume();
			preempt_enable();
			cond_resched();
			preempt_disable();
			scoped_guard(irq)
				pmu_model_pause();
		}
		local_irq_disable();
		if (fatal_signal_pending(current))
			return -EINTR;
	}
	return 0;
}

/* This and run_script() modify @text, so each needs its own copy. */
static int validate_script(struct script_context *ctx, char *text)
{
	int err = 0;

	for (; text && !err; ctx->line_number++) {
		err = parse_line(ctx, strsep(&text, "\n"));
		cond_resched();
	}
	return err;
}

static int run_script(struct script_context *ctx, char *text)
{
	int err = 0;

	guard(preempt)();
	guard(pmu_model_pause)();
	while (text && !err)
		err = parse_line(ctx, strsep(&text, "\n")) ?: run_line(ctx);
	pmu_model_pmi_deliver(this_cpu_ptr(&pmu_model_cpu), &ctx->last_regs);
	return err;
}

/**
 * pmu_model_script_execute - validate a script, and run it if every line is valid
 * @timing: the values of earlier "set" lines; updated
 * @text: lines of lower-case ASCII, separated by LF and without comments; overwritten
 * @line_number: the number of the first line, for the error file
 *
 * Context: Process, not NMI. May sleep.
 * Return: 0, -EINVAL for a malformed line, -ENOMEM, or -EINTR after a fatal signal.
 */
int pmu_model_script_execute(struct script_timing *timing, char *text, unsigned int line_number)
{
	struct script_context ctx = { .timing = *timing, .line_number = line_number };
	char *copy = kvmemdup(text, strlen(text) + 1, GFP_KERNEL);
	int err;

	if (!copy)
		return -ENOMEM;
	err = validate_script(&ctx, copy);
	kvfree(copy);
	if (!err) {
		ctx.timing = *timing;
		err = run_script(&ctx, text);
		*timing = ctx.timing;
	}
	return err;
}
