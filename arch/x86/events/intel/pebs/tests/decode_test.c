// SPDX-License-Identifier: GPL-2.0
/*
 * A record of each format, with the offsets of Intel's manual. Each word holds
 * its own offset, and the record ends at a guard page.
 */
#include <kunit/test.h>
#include <linux/vmalloc.h>

#include "../decode.h"

#define S(field)	PERF_SAMPLE_##field
#define ALL_FIELDS	(S(ADDR) | S(DATA_SRC) | S(WEIGHT) | S(TRANSACTION) | S(REGS_INTR))
#define LOAD_LATENCY	PERF_X86_EVENT_PEBS_LDLAT

/* The word at @offset. Its low bits are the source code for the L2. */
#define WORD_AT(offset)	((offset) << 8 | 3)
#define INTERRUPT_AX	0x77

#define MEMORY	PEBS_DATACFG_MEMINFO
#define GPRS	PEBS_DATACFG_GP
#define XMMS	PEBS_DATACFG_XMMS
#define LBRS(n)	(PEBS_DATACFG_LBRS | ((n) - 1) << 24)

static const struct format_vector {
	const char *name;
	int format, groups, size;
	int next_ip, exact_ip, addr, tsx, tsc, xmm, lbr;
} formats[] = {
	{ "format 0", 0, 0, 144, 0x08 },
	{ "format 1", 1, 0, 176, 0x08, 0, 0x98 },
	{ "format 2", 2, 0, 192, 0x08, 0xb0, 0x98, 0xb8 },
	{ "format 3", 3, 0, 200, 0x08, 0xb0, 0x98, 0xb8, 0xc0 },
	{ "basic group", 4, 0, 32, 0, 0x08, 0, 0, 0x18 },
	{ "memory group", 4, MEMORY, 64, 0, 0x08, 0x20, 0x38, 0x18 },
	{ "registers", 5, GPRS, 176, 0x28, 0x08, 0, 0, 0x18 },
	{ "XMM", 5, XMMS, 288, 0, 0x08, 0, 0, 0x18, 0x20 },
	{ "8 LBRs", 6, LBRS(8), 224, 0, 0x08, 0, 0, 0x18, 0, 0x20 },
	{ "every group", 6, MEMORY | GPRS | XMMS | LBRS(32), 1232, 0x48, 0x08, 0x20, 0x38, 0x18,
	  0xd0, 0x1d0 },
};

#define HASWELL		(&formats[2])
#define ADAPTIVE	(&formats[ARRAY_SIZE(formats) - 1])

KUNIT_ARRAY_PARAM_DESC(formats, formats, name);

struct fixture {
	void *page;
	u64 *record;
	struct pebs_caps caps;
	struct pebs_decoder decoder;
	struct perf_event event;
	struct x86_perf_regs regs;
	struct perf_sample_data data;
};

KUNIT_DEFINE_ACTION_WRAPPER(free_page_action, vfree, const void *);

static int fixture_init(struct kunit *test)
{
	struct fixture *f = kunit_kzalloc(test, sizeof(*f), GFP_KERNEL);

	KUNIT_ASSERT_NOT_NULL(test, f);
	f->page = vmalloc(PAGE_SIZE);
	KUNIT_ASSERT_NOT_NULL(test, f->page);
	f->caps.core = &pebs_skylake;
	f->event.attr.precise_ip = 2;
	test->priv = f;

	return kunit_add_action_or_reset(test, free_page_action, f->page);
}

static struct fixture *make_record(struct kunit *test, const struct format_vector *v)
{
	struct fixture *f = test->priv;

	f->record = f->page + PAGE_SIZE - v->size;
	for (int offset = 0; offset < v->size; offset += 8)
		f->record[offset / 8] = WORD_AT(offset);

	if (v->format < 4) {
		f->decoder.layout = pebs_fixed_layouts[v->format];
	} else {
		f->record[0] = (u64)v->size << 48 | 0x333ULL << 32 | v->groups;
		KUNIT_ASSERT_TRUE(test, pebs_parse_adaptive_layout(&f->decoder.layout,
								   (void *)f->record, &f->caps));
	}
	return f;
}

/* The clock runs at half the TSC's rate, from 1000. */
static u64 decode_record(struct fixture *f, u64 sample_type, int hw_flags)
{
	struct cyc2ns_data clock = { .cyc2ns_mul = 1, .cyc2ns_shift = 1, .cyc2ns_offset = 1000 };

	f->event.attr.sample_type = sample_type;
	f->event.hw.flags = hw_flags;
	f->regs = (struct x86_perf_regs){ .regs.ax = INTERRUPT_AX };
	memset(&f->data, 0xaa, sizeof(f->data));
	pebs_decoder_init(&f->decoder, &f->caps, &f->event, &clock);
	pebs_decode(&f->decoder, f->record, &f->data, &f->regs);

	return f->decoder.fields;
}

static void test_fields(struct kunit *test)
{
	const struct format_vector *v = test->param_value;
	struct fixture *f = make_record(test, v);
	u64 memory = S(ADDR) | S(DATA_SRC) | S(WEIGHT_TYPE);

	KUNIT_EXPECT_EQ(test, f->decoder.layout.size, v->size);
	KUNIT_EXPECT_EQ(test, f->decoder.layout.lbr, v->lbr);
	KUNIT_EXPECT_EQ(test, f->decoder.layout.extra, 0);
	KUNIT_ASSERT_EQ(test, decode_record(f, ALL_FIELDS, LOAD_LATENCY),
			(v->addr ? memory : 0) | (v->tsx ? S(TRANSACTION) : 0) |
			(v->tsc ? S(TIME) : 0));
	if (v->addr) {
		KUNIT_EXPECT_EQ(test, f->data.addr, WORD_AT(v->addr));
		KUNIT_EXPECT_EQ(test, (int)f->data.data_src.mem_lvl_num, PERF_MEM_LVLNUM_L2);
		KUNIT_EXPECT_EQ(test, f->data.weight.full, WORD_AT(v->addr + 16));
	}
	if (v->tsc)
		KUNIT_EXPECT_EQ(test, f->data.time, 1000 + WORD_AT(v->tsc) / 2);

	/* A store event reads other words, which must also precede the guard page. */
	decode_record(f, ALL_FIELDS ^ S(WEIGHT_TYPE), PERF_X86_EVENT_PEBS_ST);
}

static void test_ip(struct kunit *test)
{
	const struct format_vector *v = test->param_value;
	struct fixture *f = make_record(test, v);

	/* A CPU may set the reserved bit that the driver uses as PERF_EFLAGS_EXACT. */
	if (v->next_ip)
		f->record[v->next_ip / 8 - 1] = X86_EFLAGS_CF | PERF_EFLAGS_EXACT;

	for (int precise = 1; precise <= 3; precise++) {
		int offset = precise > 1 ? v->exact_ip ?: v->next_ip : v->next_ip ?: v->exact_ip;

		f->event.attr.precise_ip = precise;
		decode_record(f, S(IP), 0);
		KUNIT_EXPECT_EQ(test, f->regs.regs.ip, WORD_AT(offset));
		KUNIT_EXPECT_TRUE(test, user_mode(&f->regs.regs));
		KUNIT_EXPECT_EQ(test, f->regs.regs.flags, (v->next_ip ? X86_EFLAGS_CF : 0) |
				(offset == v->exact_ip ? PERF_EFLAGS_EXACT : 0));
	}
}

static void expect_registers(struct kunit *test, const struct format_vector *v,
			     const struct pt_regs *regs)
{
	const unsigned long fixed[] = { regs->ax, regs->bx, regs->cx, regs->dx,
					regs->si, regs->di, regs->bp, regs->sp };
	const unsigned long adaptive[] = { regs->ax, regs->cx, regs->dx, regs->bx,
					   regs->sp, regs->bp, regs->si, regs->di };

	for (int i = 0; i < 8; i++) {
		KUNIT_EXPECT_EQ(test, (v->format < 4 ? fixed : adaptive)[i],
				WORD_AT(v->next_ip + 8 + 8 * i));
		if (IS_ENABLED(CONFIG_X86_64))
			KUNIT_EXPECT_EQ(test, perf_reg_value((void *)regs, PERF_REG_X86_R8 + i),
					WORD_AT(v->next_ip + 72 + 8 * i));
	}
}

static void test_registers(struct kunit *test)
{
	const struct format_vector *v = test->param_value;
	const u64 dumps[] = { S(REGS_INTR), S(REGS_USER) };
	struct fixture *f = make_record(test, v);

	for (int i = 0; i < ARRAY_SIZE(dumps); i++) {
		decode_record(f, dumps[i], 0);
		if (v->next_ip)
			expect_registers(test, v, &f->regs.regs);
		else
			KUNIT_EXPECT_EQ(test, f->regs.regs.ax, INTERRUPT_AX);
		KUNIT_EXPECT_PTR_EQ(test, f->regs.xmm_regs, v->xmm ? &f->record[v->xmm / 8] : NULL);
	}
}

static void test_weight(struct kunit *test)
{
	static const struct {
		bool adaptive, split, retire;
		int hw_flags;
		u64 field, latency, weight;
	} vectors[] = {
		/* The transaction took 0x500 cycles. */
		{ false, false, false, LOAD_LATENCY, S(WEIGHT), 0x70, 0x70 },
		{ false, false, false, LOAD_LATENCY, S(WEIGHT), 0, 0 },
		{ false, false, false, 0, S(WEIGHT_STRUCT), 0x70, 0x500 },
		{ true, false, false, 0, S(WEIGHT), 0x100000070, 0x100000070 },
		{ true, false, false, 0, S(WEIGHT_STRUCT), 0x100000070, 0x70 },
		{ true, false, false, 0, S(WEIGHT), 0, 0x500 },
		{ true, true, true, 0, S(WEIGHT), 0xffff0070ffff0080, 0x70 },
		{ true, true, false, 0, S(WEIGHT_STRUCT), 0xffff0070ffff0080, 0x8000000070 },
		{ true, true, true, 0, S(WEIGHT_STRUCT), 0x7000000080, 0x0333008000000070 },
		{ true, true, true, 0, S(WEIGHT_STRUCT), 0x80, 0x0333008000000500 },
	};
	struct fixture *f = test->priv;

	for (int i = 0; i < ARRAY_SIZE(vectors); i++) {
		const struct format_vector *v = vectors[i].adaptive ? ADAPTIVE : HASWELL;

		f->caps.split_latency = vectors[i].split;
		f->caps.retire_latency = vectors[i].retire;
		make_record(test, v);
		f->record[v->addr / 8 + 2] = vectors[i].latency;
		f->record[v->tsx / 8] = 0xff00000500;
		decode_record(f, vectors[i].field, vectors[i].hw_flags);
		KUNIT_EXPECT_EQ_MSG(test, f->data.weight.full, vectors[i].weight, "vector %d", i);
	}
}

static void test_transaction(struct kunit *test)
{
	static const struct {
		int bit;
		u64 ax, txn;
	} vectors[] = {
		{ 32, 0x42000001, PERF_TXN_ELISION },
		{ 33, 0x42000001, PERF_TXN_TRANSACTION | 0x42ULL << PERF_TXN_ABORT_SHIFT },
		{ 33, 0x42000002, PERF_TXN_TRANSACTION },
		{ 34, 0, PERF_TXN_SYNC }, { 35, 0, PERF_TXN_ASYNC },
		{ 36, 0, PERF_TXN_RETRY }, { 37, 0, PERF_TXN_CONFLICT },
		{ 38, 0, PERF_TXN_CAPACITY_WRITE }, { 39, 0, PERF_TXN_CAPACITY_READ },
		{ 31, 0, 0 }, { 40, 0, 0 },
	};

	for (int i = 0; i < 2 * ARRAY_SIZE(vectors); i++) {
		const struct format_vector *v = i & 1 ? ADAPTIVE : HASWELL;
		struct fixture *f = make_record(test, v);

		f->record[v->tsx / 8] = BIT_ULL(vectors[i / 2].bit);
		f->record[v->next_ip / 8 + 1] = vectors[i / 2].ax;
		decode_record(f, S(TRANSACTION), 0);
		KUNIT_EXPECT_EQ_MSG(test, f->data.txn, vectors[i / 2].txn, "vector %d", i);
	}
}

static void test_header_size(struct kunit *test)
{
	struct pebs_basic basic = { .format_group = MEMORY, .format_size = 56 };
	struct fixture *f = test->priv;

	KUNIT_EXPECT_FALSE(test, pebs_parse_adaptive_layout(&f->decoder.layout, &basic, &f->caps));
	basic.format_size = 96;
	KUNIT_EXPECT_TRUE(test, pebs_parse_adaptive_layout(&f->decoder.layout, &basic, &f->caps));
	KUNIT_EXPECT_EQ(test, f->decoder.layout.extra, 64);
}

static struct kunit_case cases[] = {
	KUNIT_CASE_PARAM(test_fields, formats_gen_params),
	KUNIT_CASE_PARAM(test_ip, formats_gen_params),
	KUNIT_CASE_PARAM(test_registers, formats_gen_params),
	KUNIT_CASE(test_weight),
	KUNIT_CASE(test_transaction),
	KUNIT_CASE(test_header_size),
	{}
};

static struct kunit_suite suite = {
	.name = "perf_sample_pebs_decode",
	.init = fixture_init,
	.test_cases = cases,
};

kunit_test_suite(suite);
