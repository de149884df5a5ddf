// SPDX-License-Identifier: GPL-2.0
/* The software filter, on instructions in a user page that the test writes. */
#include <kunit/test.h>
#include <linux/mman.h>
#include <linux/sched/task_stack.h>

#include "../../../perf_event.h"
#include "../decode.h"

#define SPACING		16
#define USER_ANY	(X86_BR_USER | X86_BR_ANY)
#define KERNEL_IP	((unsigned long)schedule)

enum { COND, CALL, RET, IND_CALL, JUMP, IND_JUMP, ZERO_CALL, PREFIXED, SYSCALL, NOP, NR_TYPES };

static const struct {
	u8 text[SPACING];
	u8 type;
} branch_types[NR_TYPES] = {
	[COND]		= { { 0x75, 0x10 }, PERF_BR_COND },
	[CALL]		= { { 0xe8, 0, 0, 0, 1 }, PERF_BR_CALL },
	[RET]		= { { 0xc3 }, PERF_BR_RET },
	[IND_CALL]	= { { 0xff, 0xd0 }, PERF_BR_IND_CALL },
	[JUMP]		= { { 0xeb, 0x10 }, PERF_BR_UNCOND },
	[IND_JUMP]	= { { 0xff, 0xe0 }, PERF_BR_IND },
	[ZERO_CALL]	= { { 0xe8, 0, 0, 0, 0, 0x58 }, PERF_BR_CALL },
	[PREFIXED]	= { { 0xf3, 0xc3 }, PERF_BR_RET },
	[SYSCALL]	= { { 0x0f, 0x05 }, PERF_BR_SYSCALL },
	[NOP]		= { { 0x90 } },
};

/* Entry n starts as a branch from instruction n of branch_types[], with n as its counters. */
struct filter_fixture {
	unsigned long text;
	struct lbr_decoder decoder;
	struct lbr_entry raw[MAX_LBR_ENTRIES];
	struct perf_branch_entry out[MAX_LBR_ENTRIES];
	u8 raw_counters[MAX_LBR_ENTRIES];
};

static void write_text(struct kunit *test, unsigned long address, const void *text, size_t size)
{
	KUNIT_ASSERT_EQ(test, copy_to_user((void __user *)address, text, size), 0);
}

static int filter_init(struct kunit *test)
{
	struct filter_fixture *f = kunit_kzalloc(test, sizeof(*f), GFP_KERNEL);

	KUNIT_ASSERT_NOT_NULL(test, f);
	/* The second page is never touched, and so cannot be read from NMI. */
	f->text = kunit_vm_mmap(test, NULL, 0, 2 * PAGE_SIZE, PROT_READ | PROT_WRITE,
				MAP_ANONYMOUS | MAP_PRIVATE, 0);
	KUNIT_ASSERT_TRUE(test, f->text && !IS_ERR_VALUE(f->text));

	for (u64 n = 0; n < MAX_LBR_ENTRIES; n++) {
		f->raw[n].from = f->text + n * SPACING;
		f->raw[n].to = f->text;
		f->raw[n].info = n << LBR_INFO_BR_CNTR_OFFSET;
		write_text(test, f->raw[n].from, branch_types[n % NR_TYPES].text, SPACING);
	}
	lbr_decoder_init(&f->decoder, lbr_get_format_flags(LBR_FORMAT_INFO) | LBR_COUNTERS);
	test->priv = f;
	return 0;
}

/* Filter the first @nr entries. Return a bit for each that passed. */
static u32 get_passed_mask(struct kunit *test, unsigned int nr, unsigned int br_sel)
{
	struct filter_fixture *f = test->priv;
	u32 mask = 0;

	nr = lbr_decode(&f->decoder, f->raw, nr, br_sel, f->out, f->raw_counters);
	for (unsigned int i = 0; i < nr; i++) {
		KUNIT_ASSERT_LT(test, f->raw_counters[i], MAX_LBR_ENTRIES);
		KUNIT_EXPECT_GT(test, BIT(f->raw_counters[i]), mask);
		KUNIT_EXPECT_EQ(test, f->out[i].from, f->raw[f->raw_counters[i]].from);
		KUNIT_EXPECT_EQ(test, f->out[i].to, f->raw[f->raw_counters[i]].to);
		KUNIT_EXPECT_EQ(test, (u64)f->out[i].reserved, 0);
		mask |= BIT(f->raw_counters[i]);
	}
	return mask;
}

static void filter_by_type(struct kunit *test)
{
	struct filter_fixture *f = test->priv;

	KUNIT_EXPECT_EQ(test, get_passed_mask(test, 32, X86_BR_USER | X86_BR_JCC), 0x40100401);
	KUNIT_EXPECT_EQ(test, get_passed_mask(test, NR_TYPES, X86_BR_USER | X86_BR_CALL),
			BIT(CALL));
	KUNIT_EXPECT_EQ(test, get_passed_mask(test, NR_TYPES, X86_BR_USER | X86_BR_ANY_CALL),
			BIT(CALL) | BIT(IND_CALL) | BIT(ZERO_CALL) | BIT(SYSCALL));
	KUNIT_EXPECT_EQ(test, get_passed_mask(test, NR_TYPES, X86_BR_USER | X86_BR_RET),
			BIT(RET) | BIT(PREFIXED));
	KUNIT_EXPECT_EQ(test, (int)f->out[0].type, PERF_BR_UNKNOWN);

	KUNIT_ASSERT_EQ(test, get_passed_mask(test, NR_TYPES, USER_ANY | X86_BR_TYPE_SAVE),
			BIT(NOP) - 1);
	for (int i = 0; i < NOP; i++)
		KUNIT_EXPECT_EQ(test, (int)f->out[i].type, branch_types[i].type);
}

static void filter_by_level(struct kunit *test)
{
	struct filter_fixture *f = test->priv;

	/* An interrupt, a return to user space and a kernel branch, all aborts but the first. */
	f->raw[1].to = KERNEL_IP;
	f->raw[2].from = KERNEL_IP;
	f->raw[2].info |= LBR_INFO_ABORT;
	f->raw[3].from = KERNEL_IP;
	f->raw[3].to = KERNEL_IP;
	f->raw[3].info |= LBR_INFO_ABORT;

	KUNIT_EXPECT_EQ(test, get_passed_mask(test, 4, USER_ANY), 0x1);
	KUNIT_EXPECT_EQ(test, get_passed_mask(test, 4, X86_BR_PLM | X86_BR_ABORT), 0xc);
	KUNIT_EXPECT_EQ(test, get_passed_mask(test, 4,
					      X86_BR_KERNEL | X86_BR_ANY | X86_BR_TYPE_SAVE), 0xa);
	KUNIT_EXPECT_EQ(test, (int)f->out[0].type, PERF_BR_IRQ);
}

static void filter_by_transaction(struct kunit *test)
{
	struct filter_fixture *f = test->priv;

	f->raw[1].info |= LBR_INFO_IN_TX;
	KUNIT_EXPECT_EQ(test, get_passed_mask(test, 3, USER_ANY | X86_BR_IN_TX), 0x2);
	KUNIT_EXPECT_EQ(test, get_passed_mask(test, 3, USER_ANY | X86_BR_NO_TX), 0x5);
	KUNIT_EXPECT_EQ(test, get_passed_mask(test, 3, USER_ANY | X86_BR_ANYTX), 0x7);
	KUNIT_EXPECT_EQ(test, get_passed_mask(test, 3, X86_BR_ALL | X86_BR_IN_TX), 0x2);
	KUNIT_EXPECT_EQ(test, get_passed_mask(test, 3, X86_BR_ALL | X86_BR_NO_TX), 0x5);
	KUNIT_EXPECT_EQ(test, get_passed_mask(test, 3, X86_BR_ALL | X86_BR_ANYTX), 0x7);

	/* X86_BR_IND_JMP is a higher bit than X86_BR_NO_TX, and must still be the saved type. */
	f->raw[0] = f->raw[IND_JUMP];
	KUNIT_ASSERT_NE(test, get_passed_mask(test, 1, USER_ANY | X86_BR_NO_TX | X86_BR_TYPE_SAVE),
			0);
	KUNIT_EXPECT_EQ(test, (int)f->out[0].type, PERF_BR_IND);
}

static void filter_uses_hardware_types(struct kunit *test)
{
	static const u8 types[] = {
		PERF_BR_COND, PERF_BR_IND, PERF_BR_UNCOND, PERF_BR_IND_CALL, PERF_BR_CALL,
		PERF_BR_RET,
		/* Decoded from the instruction: */
		PERF_BR_CALL, PERF_BR_RET, PERF_BR_SYSCALL,
	};
	struct filter_fixture *f = test->priv;

	lbr_decoder_init(&f->decoder, LBR_TYPE | LBR_COUNTERS);
	for (u64 code = 0; code < NR_TYPES; code++)
		f->raw[code].info |= code << LBR_INFO_BR_TYPE_OFFSET;

	KUNIT_ASSERT_EQ(test, get_passed_mask(test, NR_TYPES, USER_ANY | X86_BR_TYPE_SAVE),
			BIT(NOP) - 1);
	for (int i = 0; i < ARRAY_SIZE(types); i++)
		KUNIT_EXPECT_EQ(test, (int)f->out[i].type, types[i]);
}

static void filter_unreadable_text(struct kunit *test)
{
	struct filter_fixture *f = test->priv;

	f->raw[0].from = f->text + PAGE_SIZE;
	f->raw[1].from = f->text + PAGE_SIZE - 1;
	write_text(test, f->raw[1].from, branch_types[RET].text, 1);
	f->raw[2].from = 0;
	f->raw[3].to = 0;
	f->raw[4].from = (unsigned long)branch_types[RET].text;	/* kernel data */
	f->raw[4].to = KERNEL_IP;
	KUNIT_EXPECT_EQ(test, get_passed_mask(test, 5, X86_BR_ALL | X86_BR_TYPE_SAVE), 0x2);
}

static void filter_decodes_modified_text(struct kunit *test)
{
	struct filter_fixture *f = test->priv;

	for (int n = 0; n < MAX_LBR_ENTRIES; n++)
		f->raw[n].from = f->text;
	/* One iteration of the loop is interrupted at its branch. */
	f->raw[5].to = KERNEL_IP;
	KUNIT_EXPECT_EQ(test, get_passed_mask(test, 32, X86_BR_PLM | X86_BR_JCC), (u32)~BIT(5));
	write_text(test, f->text, branch_types[JUMP].text, SPACING);
	KUNIT_EXPECT_EQ(test, get_passed_mask(test, 32, X86_BR_PLM | X86_BR_JCC), 0);
}

static void expect_branch_type(struct kunit *test, unsigned long from)
{
	struct filter_fixture *f = test->priv;
	unsigned int type = branch_type(from, from, 0);
	/* X86_BR_TYPE_SAVE keeps the filter enabled even if all types are selected. */
	unsigned int other_types = X86_BR_PLM | (X86_BR_ANY & ~type) | X86_BR_TYPE_SAVE;

	f->raw[0].from = from;
	f->raw[0].to = from;
	KUNIT_ASSERT_EQ(test, get_passed_mask(test, 1, type), type != X86_BR_NONE);
	KUNIT_ASSERT_EQ(test, get_passed_mask(test, 1, other_types), 0);
}

static void filter_matches_branch_type(struct kunit *test)
{
	struct filter_fixture *f = test->priv;

	for (u64 text = 0; text <= U16_MAX; text++) {
		write_text(test, f->text, &text, sizeof(text));
		expect_branch_type(test, f->text);
		cond_resched();
	}
	for (unsigned long offset = 0; offset < PAGE_SIZE; offset++)
		expect_branch_type(test, KERNEL_IP + offset);
}

#ifdef CONFIG_X86_64
static void filter_uses_task_mode(struct kunit *test)
{
	/* REX.W RET in 64-bit code; DEC EAX, which is no branch, in 32-bit code. */
	static const u8 text[] = { 0x48, 0xc3 };
	struct pt_regs *regs = current_pt_regs(), saved = *regs;
	struct filter_fixture *f = test->priv;

	write_text(test, f->text, text, sizeof(text));
	regs->cs = __USER_CS;
	KUNIT_EXPECT_EQ(test, get_passed_mask(test, 1, USER_ANY), 1);
	regs->cs = __USER32_CS;
	KUNIT_EXPECT_EQ(test, get_passed_mask(test, 1, USER_ANY), 0);
	*regs = saved;
}
#endif

static struct kunit_case filter_cases[] = {
	KUNIT_CASE(filter_by_type),
	KUNIT_CASE(filter_by_level),
	KUNIT_CASE(filter_by_transaction),
	KUNIT_CASE(filter_uses_hardware_types),
	KUNIT_CASE(filter_unreadable_text),
	KUNIT_CASE(filter_decodes_modified_text),
	KUNIT_CASE_SLOW(filter_matches_branch_type),
#ifdef CONFIG_X86_64
	KUNIT_CASE(filter_uses_task_mode),
#endif
	{}
};

static struct kunit_suite filter_suite = {
	.name = "perf_sample_lbr_filter",
	.init = filter_init,
	.test_cases = filter_cases,
};

kunit_test_suite(filter_suite);
