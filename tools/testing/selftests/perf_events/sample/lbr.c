// SPDX-License-Identifier: GPL-2.0
/* Branch stacks, from the PMU model through the Intel driver to the ring. */
#define _GNU_SOURCE
#include <sys/ioctl.h>
#include <sys/wait.h>

#include "kselftest_harness.h"
#include "lbr.h"
#include "lib/ring.h"
#include "lib/system.h"

#define BOTH_LEVELS		(BRANCH(USER) | BRANCH(KERNEL))
#define CALL_SLOT	1
#define RET_SLOT	(LBR_NR_BRANCHES - 1)
#define OTHER_EVENT	0x0177

FIXTURE(lbr) {
	const struct lbr_profile *profile;
	int script;
};

FIXTURE_SETUP(lbr)
{
	self->profile = lbr_get_profile();
	if (!self->profile)
		SKIP(return, "needs the PMU model, with an LBR");
	pin_to_cpu(0);
	self->script = CHECK_SYSCALL(model_open());
	lbr_prepare();
}

FIXTURE_TEARDOWN(lbr)
{
}

static struct perf_event_attr make_branch_attr(__u64 request)
{
	struct perf_event_attr attr = make_event_attr(PERF_TYPE_HARDWARE,
						      PERF_COUNT_HW_CACHE_MISSES,
						      PERF_SAMPLE_BRANCH_STACK);

	attr.sample_period = LBR_PERIOD;
	attr.branch_sample_type = request;
	attr.disabled = 0;
	return attr;
}

static void read_next_sample(struct ring *ring, struct sample *s)
{
	if (!ring_read_sample(ring, s))
		die("expected a sample, but the ring is empty");
}

static void expect_branches(struct __test_metadata *_metadata, FIXTURE_DATA(lbr) * self,
			    const struct perf_event_attr *attr)
{
	const struct lbr_profile *profile = self->profile;
	__u64 request = attr->branch_sample_type, i = 0;
	struct ring *ring = ring_open(attr, 4);
	struct sample s;

	lbr_inject_branches(self->script, profile);
	ring_disable(ring);
	read_next_sample(ring, &s);
	for (int n = LBR_NR_BRANCHES - 1; n >= 0; n--) {
		struct perf_branch_entry expected = lbr_make_entry(profile, n), actual;

		if (!lbr_is_branch_expected(profile, request, n))
			continue;
		ASSERT_LT(i, s.nr_branches)
			TH_LOG("request %#llx lacks branch %d", request, n);
		actual = s.branches[i++];
		if (!(request & BRANCH(TYPE_SAVE)) && !profile->arch)
			expected.type = PERF_BR_UNKNOWN;
		/* The cycles of branches that the hardware filters go to the next entry. */
		if (!n || (request & LBR_ALL_BRANCHES) != LBR_ALL_BRANCHES)
			expected.cycles = actual.cycles;
		EXPECT_EQ(0, memcmp(&expected, &actual, sizeof(actual)))
			TH_LOG("request %#llx, branch %d: %#llx to %#llx, type %d, %d cycles",
			       request, n, actual.from, actual.to, actual.type, actual.cycles);
	}
	/* Without a software filter, the unused part of a ring is reported too. */
	for (; i < s.nr_branches; i++)
		EXPECT_EQ(0, s.branches[i].from)
			TH_LOG("request %#llx", request);
	ring_close(ring);
}

static void expect_filters(struct __test_metadata *_metadata, FIXTURE_DATA(lbr) * self,
			   struct perf_event_attr attr)
{
	static const __u64 filters[] = {
		BRANCH(ANY), BRANCH(ANY_CALL), BRANCH(ANY_RETURN), BRANCH(IND_CALL), BRANCH(COND),
		BRANCH(IND_JUMP), BRANCH(CALL), BRANCH(COND) | BRANCH(ANY_RETURN),
		BRANCH(ANY_CALL) | BRANCH(ABORT_TX),
		BRANCH(ANY) | BRANCH(IN_TX), BRANCH(ANY) | BRANCH(NO_TX),
	};

	for (size_t i = 0; i < ARRAY_SIZE(filters); i++) {
		for (__u64 levels = BRANCH(USER); levels <= BOTH_LEVELS; levels++) {
			attr.branch_sample_type = filters[i] | levels;
			expect_branches(_metadata, self, &attr);
			attr.branch_sample_type |= BRANCH(TYPE_SAVE);
			expect_branches(_metadata, self, &attr);
		}
	}
}

TEST_F_TIMEOUT(lbr, filters, 300)
{
	expect_filters(_metadata, self, make_branch_attr(0));
}

/* From Ice Lake on, the entries come from the PEBS record. */
TEST_F_TIMEOUT(lbr, filters_in_pebs_records, 300)
{
	struct perf_event_attr attr = make_branch_attr(0);

	if (!self->profile->arch && strcmp(self->profile->name, "icelake"))
		SKIP(return, "this CPU has no adaptive PEBS");
	attr.precise_ip = 2;
	expect_filters(_metadata, self, attr);
}

TEST_F(lbr, transaction_filter_with_both_levels)
{
	struct perf_event_attr attr = make_branch_attr(LBR_ALL_BRANCHES | BRANCH(IN_TX));

	expect_branches(_metadata, self, &attr);
	attr.branch_sample_type = LBR_ALL_BRANCHES | BRANCH(NO_TX);
	expect_branches(_metadata, self, &attr);
}

TEST_F(lbr, transaction_filter_without_flags_and_cycles)
{
	struct perf_event_attr attr = make_branch_attr(BRANCH(USER) | BRANCH(ANY) | BRANCH(IN_TX) |
						       BRANCH(NO_FLAGS) | BRANCH(NO_CYCLES));

	expect_branches(_metadata, self, &attr);
}

/* A flexible event is added after a pinned one, even if it then cannot be scheduled. */
TEST_F(lbr, transaction_filter_of_another_event)
{
	struct perf_event_attr other = make_branch_attr(LBR_ALL_BRANCHES | BRANCH(IN_TX));
	struct perf_event_attr attr = make_branch_attr(LBR_ALL_BRANCHES);

	if (self->profile->arch || !self->profile->tsx)
		SKIP(return, "this CPU has no model-specific LBR with transaction flags");
	CHECK_SYSCALL(event_open(&other, 0, -1, -1));
	attr.pinned = 1;
	expect_branches(_metadata, self, &attr);
}

static void inject_calls(int script, int first, int count)
{
	for (int n = first; n < first + count; n++)
		model_run(script, "branch type=call ip=%#lx to=%#lx", LBR_SLOT(CALL_SLOT),
			  LBR_SLOT(n));
}

/* Expect that the next sample has @nr frames, and the innermost is that of call @top. */
static __u64 expect_frames(struct __test_metadata *_metadata, struct ring *ring, int top, int nr)
{
	struct sample s;

	read_next_sample(ring, &s);
	EXPECT_EQ(nr, s.nr_branches);
	for (__u64 i = 0; i < s.nr_branches; i++)
		EXPECT_EQ(LBR_SLOT(top - i), s.branches[i].to);
	return s.hw_idx;
}

TEST_F(lbr, call_stack_across_fork_and_switches)
{
	struct perf_event_attr attr = make_branch_attr(BRANCH(USER) | BRANCH(CALL_STACK) |
						       BRANCH(HW_INDEX));
	int depth = self->profile->depth, script = self->script, fd;
	/* The architectural LBR numbers its entries by age. */
	int ring_mask = self->profile->arch ? 0 : depth - 1;
	struct ring *ring;
	__u64 top;
	pid_t child;

	attr.inherit = 1;
	fd = event_open(&attr, 0, sched_getcpu(), -1);
	if (!self->profile->call_stack) {
		EXPECT_EQ(EOPNOTSUPP, fd < 0 ? errno : 0);
		return;
	}
	ring = ring_map(&attr, fd, 4, false);

	inject_calls(script, 1, 3);
	model_run(script, LBR_TRIGGER);
	top = expect_frames(_metadata, ring, 3, 3);

	inject_calls(script, 4, 37);
	child = CHECK_SYSCALL(fork());
	if (!child) {
		inject_calls(script, 101, 5);
		usleep(1000);
		model_run(script, LBR_TRIGGER);
		_exit(0);
	}
	wait_for_child(child);
	expect_frames(_metadata, ring, 105, 5);

	model_run(script, LBR_TRIGGER);
	EXPECT_EQ((top + 37) & ring_mask, expect_frames(_metadata, ring, 40, depth));

	model_run(script, "branch type=ret ip=%#lx repeat=7", LBR_SLOT(RET_SLOT));
	usleep(1000);
	model_run(script, LBR_TRIGGER);
	EXPECT_EQ((top + 30) & ring_mask, expect_frames(_metadata, ring, 33, depth - 7));
}

TEST_F(lbr, hw_index_after_pebs_record)
{
	struct perf_event_attr attr = make_branch_attr(BOTH_LEVELS | BRANCH(ANY) |
						       BRANCH(HW_INDEX));

	if (!self->profile->arch)
		SKIP(return, "this CPU has no architectural LBR");
	for (int precise = 1; precise >= 0; precise--) {
		struct ring *ring;
		struct sample s;

		attr.precise_ip = precise;
		ring = ring_open(&attr, 4);
		lbr_inject_branches(self->script, self->profile);
		ring_disable(ring);
		read_next_sample(ring, &s);
		EXPECT_EQ(precise ? -1ULL : 0, s.hw_idx);
		ring_close(ring);
	}
}

/* A group that logs cache misses and another event; both overflow at the same time. */
static void inject_branch_counters(int script, struct ring *rings[2])
{
	struct perf_event_attr attr = make_branch_attr(BOTH_LEVELS | BRANCH(ANY) |
						       BRANCH(COUNTERS));

	rings[0] = ring_open(&attr, 4);
	attr.type = PERF_TYPE_RAW;
	attr.config = OTHER_EVENT;
	rings[1] = ring_map(&attr, event_open(&attr, 0, -1, rings[0]->fd), 4, false);

	model_run(script, "op miss repeat=2\nevent code=%d\nbranch ip=%#lx\n",
		  OTHER_EVENT, LBR_SLOT(0));
	model_run(script, "event code=%d\nbranch ip=%#lx\n", OTHER_EVENT, LBR_SLOT(0));
	model_run(script, "event code=%d miss repeat=%d", OTHER_EVENT, LBR_PERIOD - 2);
}

TEST_F(lbr, counters_for_each_group_member)
{
	struct ring *rings[2];
	struct sample s;

	if (!self->profile->counters)
		SKIP(return, "this CPU has no branch counters");
	inject_branch_counters(self->script, rings);
	for (int i = 0; i < 2; i++) {
		read_next_sample(rings[i], &s);
		ASSERT_EQ(2, s.nr_branches);
		EXPECT_EQ(0 | 1 << 2, s.branch_counters[0]);
		EXPECT_EQ(2 | 1 << 2, s.branch_counters[1]);
	}
}

TEST_F(lbr, counters_absent_outside_group)
{
	struct perf_event_attr attr = make_branch_attr(BOTH_LEVELS | BRANCH(ANY));
	struct ring *rings[2], *ring;
	struct sample s;

	if (!self->profile->counters)
		SKIP(return, "this CPU has no branch counters");
	attr.config = PERF_COUNT_HW_BRANCH_MISSES;
	attr.sample_period = 2;
	ring = ring_open(&attr, 4);
	inject_branch_counters(self->script, rings);
	model_run(self->script, "branch ip=%#lx mispredict repeat=2", LBR_SLOT(0));
	read_next_sample(ring, &s);
	ASSERT_EQ(4, s.nr_branches);
	for (int i = 0; i < 4; i++)
		EXPECT_EQ(0, (__u64)s.branches[i].reserved);
}

#ifdef __x86_64__
/* Write the script from 32-bit code, and exit there. */
static void run_in_32_bit_mode(int script, const char *text)
{
	/* int 0x80; mov eax, 1; xor ebx, ebx; int 0x80 */
	static const char code[] = "\xcd\x80\xb8\x01\0\0\0\x31\xdb\xcd\x80";
	const __u32 target[] = { LBR_SLOT(128), 0x23 };

	memcpy((void *)LBR_SLOT(128), code, sizeof(code));
	memcpy((void *)LBR_SLOT(129), text, strlen(text));
	asm volatile("ljmpl *%0" : : "m" (target), "a" (4), "b" (script), "c" (LBR_SLOT(129)),
		     "d" (strlen(text)) : "memory");
}

TEST_F(lbr, classifier_in_32_bit_code)
{
	struct perf_event_attr attr = make_branch_attr(BOTH_LEVELS | BRANCH(ANY) |
						       BRANCH(TYPE_SAVE));
	struct ring *ring;
	struct sample s;
	char text[128];
	pid_t child;

	/* An interrupt at INC EAX, which 64-bit code would decode as a prefix of INT 0x80. */
	memcpy((void *)LBR_TEXT, "\x40\xcd\x80", 3);
	sprintf(text, "branch type=far ip=%#lx to=%#llx\n" LBR_TRIGGER, LBR_TEXT, LBR_KERNEL);

	attr.inherit = 1;
	ring = ring_map(&attr, event_open(&attr, 0, sched_getcpu(), -1), 4, false);
	child = CHECK_SYSCALL(fork());
	if (!child)
		run_in_32_bit_mode(self->script, text);
	wait_for_child(child);
	read_next_sample(ring, &s);
	ASSERT_EQ(1, s.nr_branches);
	EXPECT_EQ(PERF_BR_IRQ, (int)s.branches[0].type);
}
#endif

TEST_HARNESS_MAIN
