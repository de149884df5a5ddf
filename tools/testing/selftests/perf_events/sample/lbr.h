/* SPDX-License-Identifier: GPL-2.0 */
/* One branch of each type for the PMU model, and the entries that each profile records. */
#ifndef SELFTESTS_SAMPLE_LBR_H
#define SELFTESTS_SAMPLE_LBR_H

#include <sched.h>
#include <stdbool.h>
#include <linux/perf_event.h>
#include <sys/mman.h>

#include "model.h"

#define BRANCH(name)	PERF_SAMPLE_BRANCH_##name
#define LBR_ALL_BRANCHES	(BRANCH(USER) | BRANCH(KERNEL) | BRANCH(ANY))
#define LBR_PERIOD	100
/* Overflows a cache-misses event of that period. */
#define LBR_TRIGGER	"op miss repeat=100\n"
/* Low enough for 32-bit code. Branch n starts in slot n and ends in slot 64 + n. */
#define LBR_TEXT	0x10000000UL
#define LBR_SLOT(n)	(LBR_TEXT + 16UL * (n))
#define LBR_KERNEL	0xffffffff81000000ULL

struct lbr_profile {
	const char *name;
	unsigned int depth;
	bool prediction, tsx, call_stack, cycles, arch, counters, double_abort;
};

struct lbr_branch {
	const char *model_type;		/* as the model names it */
	const char text[6];
	unsigned int type;		/* PERF_BR_* */
	__u64 filters;			/* the filters that match, except "any" */
	bool mispredict, in_tx, abort, to_kernel;
};

/* Oldest first */
static const struct lbr_branch lbr_branches[] = {
	{ "ind_jmp", "\xff\xe0", PERF_BR_IND, BRANCH(IND_JUMP) },
	{ "call", "\xe8\x01", PERF_BR_CALL, BRANCH(CALL) | BRANCH(ANY_CALL) },
	{ "cond", "\x0f\x84", PERF_BR_COND, BRANCH(COND), .in_tx = true },
	{ "far", "\x90", PERF_BR_UNKNOWN, BRANCH(ABORT_TX), .abort = true },
	{ "ind_call", "\x41\xff\xd3", PERF_BR_IND_CALL, BRANCH(IND_CALL) | BRANCH(ANY_CALL) },
	{ "jmp", "\xe9", PERF_BR_UNCOND },
	{ "far", "\x90", PERF_BR_IRQ, BRANCH(ANY_CALL), .to_kernel = true },
	{ "ret", "\xf3\xc3", PERF_BR_RET, BRANCH(ANY_RETURN), .mispredict = true },
	{ "far", "\x0f\x05", PERF_BR_SYSCALL, BRANCH(ANY_CALL), .to_kernel = true },
	{ "cond", "\x75\x01", PERF_BR_COND, BRANCH(COND), .mispredict = true },
	{ "ind_call", "\xff\xd0", PERF_BR_IND_CALL, BRANCH(IND_CALL) | BRANCH(ANY_CALL) },
	{ "ret", "\xc3", PERF_BR_RET, BRANCH(ANY_RETURN) },
};

#define LBR_NR_BRANCHES	((int)(sizeof(lbr_branches) / sizeof(*lbr_branches)))

/* Return the running profile, or NULL if there is no model with an LBR. */
static inline const struct lbr_profile *lbr_get_profile(void)
{
	static const struct lbr_profile profiles[] = {
		{ "penryn", 4 },
		{ "ivybridge", 16, true },
		{ "haswell", 16, true, true, true, .double_abort = true },
		{ "skylake", 32, true, true, true, true },
		{ "icelake", 32, true, true, true, true },
		{ "sapphirerapids", 32, true, true, true, true, true },
		{ "graniterapids", 32, true, true, true, true, true, true },
		{}
	};

	for (const struct lbr_profile *profile = profiles; profile->name; profile++) {
		if (!strcmp(profile->name, model_get_profile()))
			return profile;
	}
	return NULL;
}

/* Map the instructions, and set SCHED_FIFO: a context switch empties the LBR. */
static inline void lbr_prepare(void)
{
	const struct sched_param priority = { .sched_priority = 1 };

	if (mmap((void *)LBR_TEXT, LBR_SLOT(256) - LBR_TEXT, PROT_READ | PROT_WRITE | PROT_EXEC,
		 MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE, -1, 0) == MAP_FAILED ||
	    sched_setscheduler(0, SCHED_FIFO, &priority))
		err(1, "lbr_prepare");
	for (int n = 0; n < LBR_NR_BRANCHES; n++)
		memcpy((void *)LBR_SLOT(n), lbr_branches[n].text, sizeof(lbr_branches[n].text));
}

/* Branch @n, as the profile records it. It takes n + 1 cycles. */
static inline struct perf_branch_entry lbr_make_entry(const struct lbr_profile *profile, int n)
{
	const struct lbr_branch *branch = &lbr_branches[n];

	return (struct perf_branch_entry){
		.from = LBR_SLOT(n),
		.to = branch->to_kernel ? LBR_KERNEL : LBR_SLOT(64 + n),
		.mispred = profile->prediction && branch->mispredict,
		.predicted = profile->prediction && !branch->mispredict,
		.in_tx = profile->tsx && branch->in_tx,
		.abort = profile->tsx && branch->abort,
		.cycles = profile->cycles ? n + 1 : 0,
		.type = branch->type,
	};
}

/* Inject all of lbr_branches[], then an overflow. */
static inline void lbr_inject_branches(int script, const struct lbr_profile *profile)
{
	char text[LBR_NR_BRANCHES * 128], *end = text;

	for (int n = 0; n < LBR_NR_BRANCHES; n++) {
		struct perf_branch_entry entry = lbr_make_entry(profile, n);

		if (lbr_branches[n].abort && !profile->tsx)
			continue;
		end += sprintf(end, "branch type=%s ip=%#llx to=%#llx cycles=%d ",
			       lbr_branches[n].model_type, entry.from, entry.to, n + 1);
		end += sprintf(end, "mispredict=%d in_tx=%d tx_abort=%d\n",
			       entry.mispred, entry.in_tx, entry.abort);
		if (entry.abort && profile->double_abort)
			end += sprintf(end, "branch type=far ip=%#llx to=%#llx\n",
				       entry.from, entry.to);
	}
	model_run(script, "%s" LBR_TRIGGER, text);
}

/* Return whether a sample after lbr_inject_branches() has branch @n. */
static inline bool lbr_is_branch_expected(const struct lbr_profile *profile, __u64 request, int n)
{
	const struct lbr_branch *branch = &lbr_branches[n];

	if (n < LBR_NR_BRANCHES - (int)profile->depth || (branch->abort && !profile->tsx))
		return false;
	if (request & (lbr_make_entry(profile, n).in_tx ? BRANCH(NO_TX) : BRANCH(IN_TX)))
		return false;
	return request & (branch->to_kernel ? BRANCH(KERNEL) : BRANCH(USER)) &&
	       request & (branch->filters | BRANCH(ANY));
}

#endif
