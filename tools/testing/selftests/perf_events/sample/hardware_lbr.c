// SPDX-License-Identifier: GPL-2.0
/* The branch stacks and LBR call stacks of code whose branches are known. */
#include "kselftest_harness.h"

#ifdef __x86_64__
#include "hardware.h"

#define BRANCH(name)	PERF_SAMPLE_BRANCH_##name
#define NR_ITERATIONS	200000
#define NR_BRANCHES	7
#define NR_FRAMES	3

void run_branch_loop(long count);
void run_nested_calls(long count, const struct timespec *delay);

/*
 * Each taken branch goes from NAME_from to NAME_to. No target is the next
 * instruction, and the NOP keeps the conditional branch from being fused.
 */
asm(".pushsection .text\n"
	"run_branch_loop: lea indirect_call_to(%rip), %rax; lea indirect_jump_to(%rip), %rdx\n"
	"loop_start: conditional_to: nop\n"
	"call_from: call call_to\n"
	"return_to: nop\n"
	"indirect_call_from: call *%rax\n"
	"second_return_to: nop\n"
	"jump_from: jmp jump_to; int3\n"
	"call_to: nop\n"
	"return_from: ret; int3\n"
	"indirect_call_to: nop\n"
	"second_return_from: ret; int3\n"
	"jump_to: nop\n"
	"indirect_jump_from: jmp *%rdx; int3\n"
	"indirect_jump_to: dec %rdi; nop\n"
	"conditional_from: jnz conditional_to\n"
	"loop_end: ret\n"

	/* The stack must survive a context switch in nanosleep(), and omit finished calls. */
	"run_nested_calls: mov %rdi, %r8; lea middle_to(%rip), %r9\n"
	"outer_from: call outer_to; ret\n"
	"outer_to: call 1f\n"
	"middle_from: call *%r9; ret\n"
	"middle_to: mov %rsi, %rdi; xor %esi, %esi; mov $35, %eax; syscall; call 1f\n"
	"inner_from: call inner_to\n"
	"1:	ret\n"
	"inner_to: imul %rax, %rax; dec %r8; jnz inner_to\n"
	"inner_end: ret\n"
	".popsection\n");

struct branch {
	__u64 from, to;
	unsigned int type;	/* PERF_BR_* */
	__u64 filter;		/* a filter, other than "any", that selects it */
};

FIXTURE(lbr) {
	const char *pmu;
	int depth;
};

FIXTURE_VARIANT(lbr) {
	const char *pmu;
};

FIXTURE_VARIANT_ADD(lbr, cpu) { "cpu" };
FIXTURE_VARIANT_ADD(lbr, cpu_atom) { "cpu_atom" };

FIXTURE_SETUP(lbr)
{
	self->pmu = pmu_select(variant->pmu);
	if (!self->pmu)
		SKIP(return, "no Intel PMU named %s", variant->pmu);
	self->depth = pmu_read_number(self->pmu, "caps/branches");
	if (!self->depth)
		SKIP(return, "no LBR: caps/branches is absent");
}

FIXTURE_TEARDOWN(lbr)
{
}

static struct perf_event_attr make_branch_attr(const char *pmu, __u64 filter)
{
	struct perf_event_attr attr = pmu_make_cycles_attr(pmu, S(IP) | S(BRANCH_STACK));

	attr.branch_sample_type = BRANCH(USER) | filter;
	return attr;
}

/* Store the loop's branches that @filter selects in execution order, and return their number. */
static int get_loop_branches(__u64 filter, struct branch *selected)
{
	const struct branch branches[NR_BRANCHES] = {
		{ LABEL(call_from), LABEL(call_to), PERF_BR_CALL, BRANCH(ANY_CALL) },
		{ LABEL(return_from), LABEL(return_to), PERF_BR_RET, BRANCH(ANY_RETURN) },
		{ LABEL(indirect_call_from), LABEL(indirect_call_to), PERF_BR_IND_CALL,
		  BRANCH(ANY_CALL) },
		{ LABEL(second_return_from), LABEL(second_return_to), PERF_BR_RET,
		  BRANCH(ANY_RETURN) },
		{ LABEL(jump_from), LABEL(jump_to), PERF_BR_UNCOND },
		{ LABEL(indirect_jump_from), LABEL(indirect_jump_to), PERF_BR_IND },
		{ LABEL(conditional_from), LABEL(conditional_to), PERF_BR_COND, BRANCH(COND) },
	};
	int count = 0;

	for (int i = 0; i < NR_BRANCHES; i++) {
		if (filter & (BRANCH(ANY) | branches[i].filter))
			selected[count++] = branches[i];
	}
	return count;
}

static bool is_in_loop(__u64 addr)
{
	return addr >= LABEL(loop_start) && addr < LABEL(loop_end);
}

/* Check each entry of @s that starts in the loop. Return their number, or 0 if out of order. */
static int check_entries(struct __test_metadata *_metadata, const struct sample *s, __u64 filter)
{
	struct branch branches[NR_BRANCHES];
	int count = get_loop_branches(filter, branches), newer_index = 0, age;
	bool is_ordered = true;

	for (age = 0; age < s->nr_branches && is_in_loop(s->branches[age].from); age++) {
		const struct perf_branch_entry *entry = &s->branches[age];
		int index = 0;

		while (index < count && branches[index].from != entry->from)
			index++;
		ASSERT_LT(index, count)
			TH_LOG("filter %#llx selects no branch at offset %llu of the loop", filter,
			       entry->from - LABEL(loop_start));
		ASSERT_EQ(branches[index].to, entry->to);
		ASSERT_EQ(branches[index].type, (unsigned int)entry->type);
		ASSERT_FALSE(entry->in_tx || entry->abort || (entry->mispred && entry->predicted));
		/* Skylake can duplicate one of its two newest entries. */
		if (age > 2)
			is_ordered &= (index + 1) % count == newer_index;
		newer_index = index;
	}
	return is_ordered ? age : 0;
}

static void run_branches(void)
{
	run_branch_loop(NR_ITERATIONS);
}

/* Return the most entries that a sample had. */
static int check_branch_stacks(struct __test_metadata *_metadata, struct perf_event_attr attr)
{
	int nr_checked = 0, nr_complete = 0, max_entries = 0;
	struct sampler sampler = { .run_workload = run_branches };
	struct sample s;

	attr.branch_sample_type |= BRANCH(TYPE_SAVE);
	sampler.ring = ring_open(&attr, RING_PAGES);
	while (sampler_get_sample(&sampler, &s)) {
		int nr_entries = check_entries(_metadata, &s, attr.branch_sample_type);

		nr_checked += nr_entries;
		nr_complete += nr_entries && nr_entries == s.nr_branches;
		max_entries = MAX(max_entries, nr_entries);
	}
	ring_close(sampler.ring);
	print_checked_count("LBR", nr_checked);
	/* A context switch empties the LBR, and another event's interrupt leaves a gap. */
	EXPECT_GE(nr_complete, sampler.nr_samples * 9 / 10);
	return max_entries;
}

TEST_F(lbr, all_branches)
{
	int max_entries = check_branch_stacks(_metadata, make_branch_attr(self->pmu, BRANCH(ANY)));

	EXPECT_EQ(self->depth, max_entries);
}

/* From Ice Lake on, the entries are part of the PEBS record. */
TEST_F(lbr, precise_event)
{
	struct perf_event_attr attr = make_branch_attr(self->pmu, BRANCH(ANY));
	int max_entries;

	if (!pmu_get_max_precise(self->pmu))
		SKIP(return, "no PEBS: caps/max_precise is 0");
	attr.precise_ip = 1;
	max_entries = check_branch_stacks(_metadata, attr);
	EXPECT_EQ(self->depth, max_entries);
}

TEST_F(lbr, filters)
{
	/* Without a hardware filter, four entries may have no branch of the requested type. */
	if (self->depth < NR_BRANCHES)
		SKIP(return, "no LBR of %d entries: caps/branches is %d", NR_BRANCHES, self->depth);
	check_branch_stacks(_metadata, make_branch_attr(self->pmu, BRANCH(ANY_CALL)));
	check_branch_stacks(_metadata, make_branch_attr(self->pmu, BRANCH(ANY_RETURN)));
	check_branch_stacks(_metadata, make_branch_attr(self->pmu, BRANCH(COND)));
}

static void run_calls(void)
{
	static const struct timespec delay = { .tv_nsec = 100000 };

	run_nested_calls(5 * NR_ITERATIONS, &delay);
}

TEST_F(lbr, call_stack)
{
	const struct branch frames[NR_FRAMES] = {
		{ LABEL(inner_from), LABEL(inner_to) },
		{ LABEL(middle_from), LABEL(middle_to) },
		{ LABEL(outer_from), LABEL(outer_to) },
	};
	struct perf_event_attr attr = make_branch_attr(self->pmu, BRANCH(CALL_STACK));
	struct sampler sampler = { .run_workload = run_calls };
	int fd = event_open(&attr, 0, -1, -1), nr_correct = 0;
	struct sample s;

	if (fd < 0 && errno == EOPNOTSUPP)
		SKIP(return, "no LBR call stack mode");
	sampler.ring = ring_map(&attr, fd, RING_PAGES, false);
	while (sampler_get_sample(&sampler, &s)) {
		bool is_correct = s.ip >= LABEL(inner_to) && s.ip < LABEL(inner_end) &&
				  s.nr_branches >= NR_FRAMES;

		for (int i = 0; is_correct && i < NR_FRAMES; i++)
			is_correct = s.branches[i].from == frames[i].from &&
				     s.branches[i].to == frames[i].to;
		nr_correct += is_correct;
	}
	print_checked_count("LBR", nr_correct * NR_FRAMES);
	/* The other samples are outside the innermost loop, or have skidded into it. */
	EXPECT_GE(nr_correct, sampler.nr_samples * 95 / 100);
}

int main(int argc, char **argv)
{
	require_root();
	return test_harness_run(argc, argv);
}
#else
int main(void)
{
	ksft_exit_skip("needs x86-64\n");
}
#endif
