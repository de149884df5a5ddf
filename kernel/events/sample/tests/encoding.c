// SPDX-License-Identifier: GPL-2.0
/*
 * The bytes of each field, and what callers may rely on between prepare and
 * output. The order of the fields is repeated here, independently of
 * PERF_SAMPLE_FIELDS(). Process context only.
 */
#include "fixture.h"

#define REGS	0x7
#define ALL	((S(MAX) - 1) & ~S(WEIGHT))

/* The inputs that a driver supplies, and the expected words of the record */
struct encoding_case {
	struct fixture			*f;
	struct perf_raw_record		raw;
	struct perf_branch_stack	*branches;
	struct pt_regs			*user;
	u64				counters[2];
	u64				words[80];
	unsigned int			nr;
};

#define EXPECT_FIELD(m, field, ...) ({					\
	const u64 words[] = { __VA_ARGS__ };				\
									\
	expect_field(m, PERF_SAMPLE_##field, words, ARRAY_SIZE(words));	\
})

static void expect_field(struct encoding_case *m, u64 field, const u64 *words, unsigned int nr)
{
	if (m->f->event->attr.sample_type & field) {
		memcpy(&m->words[m->nr], words, nr * sizeof(*words));
		m->nr += nr;
	}
}

static void expect_regs(struct encoding_case *m, u64 field, u64 abi, struct pt_regs *regs)
{
	u64 words[] = { abi, perf_reg_value(regs, 0), perf_reg_value(regs, 1),
			perf_reg_value(regs, 2) };

	expect_field(m, field, words, abi ? ARRAY_SIZE(words) : 1);
}

static struct encoding_case *create_encoding_case(struct kunit *test, u64 type, bool backward,
						  struct pt_regs *user)
{
	struct encoding_case *m = kunit_kzalloc(test, sizeof(*m), GFP_KERNEL);

	KUNIT_ASSERT_NOT_NULL(test, m);
	m->f = FIXTURE(test, 2, .sample_type = type, .write_backward = backward,
		       .sample_regs_user = REGS, .sample_regs_intr = REGS, .sample_stack_user = 24,
		       .sample_max_stack = 8, .read_format = PERF_FORMAT_ID,
		       .branch_sample_type = S(BRANCH_HW_INDEX) | S(BRANCH_COUNTERS));
	local64_set(&m->f->event->count, 0xc0);
	m->user = user;

	m->branches = kunit_kzalloc(test, struct_size(m->branches, entries, 2), GFP_KERNEL);
	KUNIT_ASSERT_NOT_NULL(test, m->branches);
	*m->branches = (struct perf_branch_stack){ .nr = 2, .hw_idx = 9 };
	m->branches->entries[0] = (struct perf_branch_entry){ .from = 0xb0, .to = 0xb1 };
	m->branches->entries[1] = (struct perf_branch_entry){ .from = 0xb2, .to = 0xb3 };
	m->counters[0] = 0xb4;
	m->counters[1] = 0xb5;
	return m;
}

static void supply_driver_fields(struct encoding_case *m)
{
	struct perf_sample_data *data = &m->f->data;
	u64 type = m->f->event->attr.sample_type;

	fixture_init_sample(m->f, 0xadd);
	data->ip = 0x11;
	data->cpu_entry.cpu = 0x12;
	data->cpu_entry.reserved = 0;
	data->weight.full = 0x13;
	data->data_src.val = 0x14;
	data->txn = 0x15;
	data->phys_addr = 0x16;
	data->cgroup = 0x17;
	data->data_page_size = 0x18;
	data->code_page_size = 0x19;
	data->regs_user = (struct perf_regs){ PERF_SAMPLE_REGS_ABI_64, m->user };
	data->sample_flags |= S(IP) | S(CPU) | S(WEIGHT_TYPE) | S(DATA_SRC) | S(TRANSACTION) |
			      S(PHYS_ADDR) | S(CGROUP) | S(DATA_PAGE_SIZE) | S(CODE_PAGE_SIZE);

	perf_sample_add_section(data, S(REGS_USER), type & S(REGS_USER) ? 4 * 8 : 0);
	if (type & S(CALLCHAIN))
		fixture_save_callchain(m->f, 3);
	fixture_save_raw(m->f, &m->raw, 9);
	perf_sample_save_brstack(data, m->f->event, m->branches, m->counters);
}

static void output_and_compare(struct encoding_case *m)
{
	struct {
		u32	size;
		u8	bytes[12];
	} __aligned(8) raw = { 12, { 1, 2, 3, 4, 5, 6, 7, 8, 9 } };

	m->nr = 0;
	EXPECT_FIELD(m, IDENTIFIER, FIXTURE_ID);
	EXPECT_FIELD(m, IP, 0x11);
	EXPECT_FIELD(m, TID, make_u32_pair(task_tgid_nr(current), task_pid_nr(current)));
	EXPECT_FIELD(m, TIME, FIXTURE_TIME);
	EXPECT_FIELD(m, ADDR, 0xadd);
	EXPECT_FIELD(m, ID, FIXTURE_ID);
	EXPECT_FIELD(m, STREAM_ID, FIXTURE_ID);
	EXPECT_FIELD(m, CPU, make_u32_pair(0x12, 0));
	EXPECT_FIELD(m, PERIOD, 1);
	EXPECT_FIELD(m, READ, 0xc0, FIXTURE_ID);
	EXPECT_FIELD(m, CALLCHAIN, 3, 0xc000, 0xc001, 0xc002);
	expect_field(m, S(RAW), (u64 *)&raw, 2);
	EXPECT_FIELD(m, BRANCH_STACK, 2, 9, 0xb0, 0xb1, 0, 0xb2, 0xb3, 0, 0xb4, 0xb5);
	expect_regs(m, S(REGS_USER), PERF_SAMPLE_REGS_ABI_64, m->user);
	EXPECT_FIELD(m, STACK_USER, 24, 8, 9, 10, 24);
	EXPECT_FIELD(m, WEIGHT_TYPE, 0x13);
	EXPECT_FIELD(m, DATA_SRC, 0x14);
	EXPECT_FIELD(m, TRANSACTION, 0x15);
	expect_regs(m, S(REGS_INTR), perf_reg_abi(current), &m->f->regs);
	EXPECT_FIELD(m, PHYS_ADDR, 0x16);
	EXPECT_FIELD(m, CGROUP, 0x17);
	EXPECT_FIELD(m, DATA_PAGE_SIZE, 0x18);
	EXPECT_FIELD(m, CODE_PAGE_SIZE, 0x19);
	EXPECT_FIELD(m, AUX, 0);

	supply_driver_fields(m);
	KUNIT_ASSERT_EQ(m->f->test, fixture_output(m->f), 0);
	fixture_expect_record(m->f, PERF_RECORD_SAMPLE, m->words, m->nr);
}

static void test_each_field_alone(struct kunit *test)
{
	struct pt_regs *user = fixture_map_user_stack(test, 64);

	for (u64 field = 1; field < S(MAX); field <<= 1)
		output_and_compare(create_encoding_case(test, field, false, user));
}

static void test_all_fields_but_one(struct kunit *test)
{
	struct pt_regs *user = fixture_map_user_stack(test, 64);

	for (u64 field = 1; field < S(MAX); field <<= 1)
		output_and_compare(create_encoding_case(test, ALL & ~field, false, user));
}

/* At the end of the first page, and at the end of the ring; forward and backward */
static void test_every_page_split(struct kunit *test)
{
	static const u64 types[] = { ALL, S(IP) | S(TID) | S(TIME) | S(DATA_SRC), S(RAW), 0 };
	struct pt_regs *user = fixture_map_user_stack(test, 64);

	for (int i = 0; i < 2 * ARRAY_SIZE(types); i++) {
		struct encoding_case *m = create_encoding_case(test, types[i / 2], i % 2, user);
		unsigned long max_record_size = sizeof(m->words);

		for (int page = 1; page <= 2; page++) {
			unsigned long boundary = page * PAGE_SIZE;

			for (unsigned long offset = boundary - max_record_size;
			     offset <= boundary + max_record_size; offset += 8) {
				fixture_set_head(m->f, offset);
				output_and_compare(m);
			}
		}
	}
}

static void test_default_values(struct kunit *test)
{
	struct fixture *f = FIXTURE(test, 1, .branch_sample_type = S(BRANCH_HW_INDEX),
				    .sample_regs_user = REGS, .sample_stack_user = 64,
				    .sample_type = S(ADDR) | S(RAW) | S(BRANCH_STACK) |
				    S(REGS_USER) | S(STACK_USER) | S(WEIGHT_STRUCT) | S(DATA_SRC) |
				    S(TRANSACTION) | S(PHYS_ADDR) | S(DATA_PAGE_SIZE) | S(AUX));

	KUNIT_ASSERT_EQ(test, fixture_output(f), 0);
	KUNIT_EXPECT_NULL(test, f->data.br_stack);
	EXPECT_SAMPLE(f, 0, make_u32_pair(4, 0), 0, -1ULL, PERF_SAMPLE_REGS_ABI_NONE, 0, 0,
		      PERF_MEM_NA, 0, 0, 0, 0);
	KUNIT_EXPECT_EQ(test, f->header->misc, PERF_RECORD_MISC_KERNEL);
}

static void test_exclude_kernel_hides_skid(struct kunit *test)
{
	struct fixture *f = FIXTURE(test, 1, .sample_type = S(IP) | S(REGS_INTR),
				    .sample_regs_intr = REGS, .exclude_kernel = 1);

	KUNIT_ASSERT_EQ(test, fixture_output(f), 0);
	EXPECT_SAMPLE(f, 0, PERF_SAMPLE_REGS_ABI_NONE);
}

static void test_raw_data_lengths(struct kunit *test)
{
	struct fixture *f = FIXTURE(test, 1, .sample_type = S(RAW));
	u8 *bytes = (u8 *)&f->words[1] + 4;
	struct perf_raw_record raw;

	for (unsigned int size = 0; size < 1100; size++) {
		unsigned int padded = ALIGN(4 + size, 8) - 4;

		fixture_set_head(f, 0);
		fixture_init_sample(f, 0);
		fixture_save_raw(f, &raw, size);
		KUNIT_ASSERT_EQ(test, fixture_output(f), 0);
		KUNIT_ASSERT_EQ(test, fixture_read_record(f) * 8, 8 + 4 + padded);
		KUNIT_ASSERT_EQ(test, *(u32 *)&f->words[1], padded);
		KUNIT_ASSERT_EQ(test, memcmp(bytes, raw.frag.data, size), 0);
		KUNIT_ASSERT_NULL(test, memchr_inv(bytes + size, 0, padded - size));
	}
}

/* A perf_copy_f that stores 0xff for the first 4 bytes of its fragment, and then fails */
static unsigned long copy_partial(void *to, const void *from, unsigned long offset,
				  unsigned long len)
{
	unsigned long done = offset < 4 ? min(len, 4 - offset) : 0;

	memset(to, 0xff, done);
	return len - done;
}

static void test_raw_partial_copy_is_zero_filled(struct kunit *test)
{
	struct fixture *f = FIXTURE(test, 1, .sample_type = S(RAW) | S(DATA_SRC));
	u32 first = 0x01020304;
	struct perf_raw_frag second = { .copy = copy_partial, .size = 13 };
	struct perf_raw_record raw = { .frag = { .next = &second, .data = &first, .size = 4 } };

	perf_sample_save_raw_data(&f->data, f->event, &raw);
	KUNIT_ASSERT_EQ(test, fixture_output(f), 0);
	EXPECT_SAMPLE(f, make_u32_pair(20, first), make_u32_pair(~0, 0), 0, PERF_MEM_NA);
}

static void test_prepare_is_idempotent(struct kunit *test)
{
	struct pt_regs *user = fixture_map_user_stack(test, 64);
	struct encoding_case *m = create_encoding_case(test, ALL, false, user);
	struct fixture *f = m->f;
	struct perf_sample_data first;

	supply_driver_fields(m);
	scoped_guard(irqsave) {
		perf_prepare_sample(&f->data, f->event, &f->regs);
		first = f->data;
		perf_prepare_sample(&f->data, f->event, &f->regs);
	}
	KUNIT_EXPECT_MEMEQ(test, &f->data, &first, offsetofend(typeof(first), aux_size));

	/* BPF filters test these bits. PERF_SAMPLE_READ would mean that the driver read the PMU. */
	KUNIT_EXPECT_EQ(test, f->data.sample_flags & ALL, ALL & ~S(READ));
}

/* The calling sequence of the BTS driver */
static void test_words_change_after_prepare(struct kunit *test)
{
	struct fixture *f = FIXTURE(test, 1, .sample_type = S(IP) | S(TIME) | S(ADDR));
	struct perf_output_handle handle;
	struct perf_event_header header;

	scoped_guard(irqsave) {
		perf_prepare_sample(&f->data, f->event, &f->regs);
		perf_prepare_header(&header, &f->data, f->event, &f->regs);
		if (perf_output_begin(&handle, &f->data, f->event, 3 * header.size))
			break;
		for (int i = 0; i < 3; i++) {
			f->data.ip = 10 + i;
			f->data.addr = 20 + i;
			perf_output_sample(&handle, &header, &f->data, f->event);
		}
		perf_output_end(&handle);
	}

	for (int i = 0; i < 3; i++)
		EXPECT_SAMPLE(f, 10 + i, FIXTURE_TIME, 20 + i);
}

static struct kunit_case encoding_cases[] = {
	KUNIT_CASE(test_each_field_alone),
	KUNIT_CASE(test_all_fields_but_one),
	KUNIT_CASE(test_every_page_split),
	KUNIT_CASE(test_default_values),
	KUNIT_CASE(test_exclude_kernel_hides_skid),
	KUNIT_CASE(test_raw_data_lengths),
	KUNIT_CASE(test_raw_partial_copy_is_zero_filled),
	KUNIT_CASE(test_prepare_is_idempotent),
	KUNIT_CASE(test_words_change_after_prepare),
	{ }
};

static struct kunit_suite encoding_suite = {
	.name = "perf_sample_encoding",
	.test_cases = encoding_cases,
};

kunit_test_suite(encoding_suite);
