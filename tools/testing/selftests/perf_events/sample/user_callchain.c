// SPDX-License-Identifier: GPL-2.0
/* User callchains at each instruction of a function. A breakpoint fixes the sample's IP. */
#include <linux/hw_breakpoint.h>

#include "kselftest_harness.h"
#include "lib/ring.h"
#include "lib/system.h"

#ifdef __x86_64__
/* call_with_frame() calls @function below one frame, whose link is @link or, if 1, itself. */
void call_with_frame(void (*function)(void), unsigned long link);
void at_endbr(void);
void at_scheduled_push(void);
void push_argument(void);
extern char at_push[], at_mov[], at_body[], at_pop[], at_ret[], at_scheduled_mov[];
extern char at_argument_push[], at_buffer_mov[], after_call[];

#define OUTER_IP	0x1234

asm(".text\n"
	"call_with_frame: push %rbp; push $0x1234; push %rsi; mov %rsp, %rbp\n"
	"	cmp $1, %rsi; jne 1f; mov %rbp, (%rbp)\n"
	"1:	call *%rdi\n"
	"after_call: add $16, %rsp; pop %rbp; ret\n"

	"at_endbr: endbr64\n"
	"at_push: push %rbp\n"
	"at_mov: mov %rsp, %rbp\n"
	"at_body: nop\n"
	"at_pop: pop %rbp\n"
	"at_ret: ret\n"

	"at_scheduled_push: push %rbp; xor %eax, %eax\n"
	"at_scheduled_mov: mov %rsp, %rbp; pop %rbp; ret\n"

	/* Code without a frame pointer, with a stale return address at the top of its stack */
	"push_argument: call at_ret; sub $8, %rsp\n"
	"at_argument_push: push %rbp; .fill 24, 1, 0x90; push $0\n"
	"at_buffer_mov: mov %rsp, %rbp; mov 8(%rsp), %rbp; add $24, %rsp; ret\n");

/* Return the sample at @ip in @function. Its first two entries are the context and @ip. */
static struct sample sample_at(void (*function)(void), const void *ip, unsigned long link)
{
	struct perf_event_attr attr = make_watchpoint_attr((unsigned long)ip,
							   PERF_SAMPLE_CALLCHAIN);
	struct ring *ring;
	struct sample s;

	attr.bp_type = HW_BREAKPOINT_X;
	attr.bp_len = sizeof(long);
	ring = ring_open(&attr, 1);
	ring_enable(ring);
	call_with_frame(function, link);
	if (!ring_read_sample(ring, &s) || s.nr_ips < 2 || s.ips[1] != (unsigned long)ip)
		die("expected a callchain that starts at %p", ip);
	return s;
}

FIXTURE(caller)
{
};

FIXTURE_VARIANT(caller)
{
	void (*function)(void);
	const void *ip;
};

FIXTURE_VARIANT_ADD(caller, endbr) { at_endbr, at_endbr };
FIXTURE_VARIANT_ADD(caller, push) { at_endbr, at_push };
FIXTURE_VARIANT_ADD(caller, mov) { at_endbr, at_mov };
FIXTURE_VARIANT_ADD(caller, body) { at_endbr, at_body };
FIXTURE_VARIANT_ADD(caller, pop) { at_endbr, at_pop };
FIXTURE_VARIANT_ADD(caller, ret) { at_endbr, at_ret };
FIXTURE_VARIANT_ADD(caller, scheduled_push) { at_scheduled_push, at_scheduled_push };
FIXTURE_VARIANT_ADD(caller, scheduled_mov) { at_scheduled_push, at_scheduled_mov };

FIXTURE_SETUP(caller)
{
}

FIXTURE_TEARDOWN(caller)
{
}

TEST_F(caller, appears_once)
{
	struct sample s = sample_at(variant->function, variant->ip, 0);

	ASSERT_EQ(4, s.nr_ips);
	EXPECT_EQ((unsigned long)after_call, s.ips[2]);
	EXPECT_EQ(OUTER_IP, s.ips[3]);
}

TEST(no_frame_is_invented)
{
	const void *ips[] = { at_argument_push, at_buffer_mov };

	for (int i = 0; i < ARRAY_SIZE(ips); i++) {
		struct sample s = sample_at(push_argument, ips[i], 0);

		ASSERT_EQ(3, s.nr_ips);
		EXPECT_EQ(OUTER_IP, s.ips[2]);
	}
}

TEST(frame_points_to_itself)
{
	struct sample s = sample_at(at_endbr, at_body, 1);

	ASSERT_EQ(4, s.nr_ips);
	EXPECT_EQ(OUTER_IP, s.ips[3]);
}

/* A coroutine's stack can be anywhere. */
TEST(distant_frame_is_followed)
{
	unsigned long *record = (unsigned long *)map_anon(PAGE_BYTES);
	struct sample s;

	record[1] = OUTER_IP + 1;
	s = sample_at(at_endbr, at_body, (unsigned long)record);
	ASSERT_EQ(5, s.nr_ips);
	EXPECT_EQ(OUTER_IP + 1, s.ips[4]);
}

TEST(kernel_frame_is_not_followed)
{
	EXPECT_EQ(4, sample_at(at_endbr, at_body, kallsyms_get_addr("_stext")).nr_ips);
}

int main(int argc, char **argv)
{
	require_root();
	if (!pmu_is_registered("breakpoint"))
		ksft_exit_skip("no breakpoint PMU\n");
	return test_harness_run(argc, argv);
}
#else
int main(void)
{
	ksft_exit_skip("needs x86-64\n");
}
#endif
