// SPDX-License-Identifier: GPL-2.0
/* LBR filters and stacks, against stock. */
#include <linux/sched/task_stack.h>

#include "lbr.h"

#define STACKS_PER_CASE	16	/* several, because booting a CPU patches text */
#define BRANCH_TYPES	(BRANCH(ANY) | BRANCH(ANY_CALL) | BRANCH(ANY_RETURN) | BRANCH(IND_CALL) | \
			 BRANCH(ABORT_TX) | BRANCH(COND) | BRANCH(IND_JUMP) | BRANCH(CALL))
#define COUNTER_BITS	(LBR_INFO_BR_CNTR_FULL_MASK << LBR_INFO_BR_CNTR_OFFSET)

static bool has_tx_filter(u64 request)
{
	return hweight64(request & (BRANCH(IN_TX) | BRANCH(NO_TX))) == 1;
}

static void emit_all_filters(enum harness_lbr_cpu cpu, unsigned int variant)
{
	struct perf_event *event = harness_create_event(&(struct perf_event_attr){});
	struct hw_perf_event_extra *reg = &event->hw.branch_reg;
	u64 hash = 0;

	harness_boot_lbr(cpu, variant);
	for (u64 request = 0; request < BRANCH(MAX); request++) {
		int err;

		*reg = (struct hw_perf_event_extra){ .idx = EXTRA_REG_NONE };
		event->attr.branch_sample_type = request;
		/* Stock skips LBR_INFO even if the transaction filter needs it. */
		if (has_tx_filter(request))
			event->attr.branch_sample_type &= ~BRANCH(NO_FLAGS);
		err = intel_pmu_setup_lbr_filter(event);
		/* Stock does not keep the transaction filter in bits 61 and 62. */
		reg->config &= ~GENMASK_ULL(62, 61);
		hash = rol64(hash, 7) * GOLDEN_RATIO_64 +
		       (err ?: reg->config ^ (u64)reg->reg << 32 ^ (u64)(u8)reg->idx << 52);
		if (request % 1024 == 1023)
			harness_emit_u64(hash);
	}
}

static void test_filter_selection(void)
{
	for (enum harness_lbr_cpu cpu = 0; cpu < CPU_ARCH_LBR; cpu++)
		emit_all_filters(cpu, cpu == CPU_SKYLAKE ? LBR_FORMAT_INFO : LBR_FORMAT_EIP_FLAGS);
	for (unsigned int filters = 0; filters < 8; filters++)
		emit_all_filters(CPU_ARCH_LBR, filters);
}

HARNESS_TEST(.name = "lbr-select", .run = test_filter_selection, .nr_cases = 1);

/* Mostly branches, some with a prefix, and some other bytes. */
static void generate_text(void)
{
	static const u8 opcodes[] = {
		0x0f, 0x0f, 0x70, 0x7f, 0x9a, 0xc2, 0xc3, 0xcb, 0xcd, 0xcf, 0xe2, 0xe8, 0xe8, 0xe9,
		0xeb, 0xff, 0xff, 0xff,
	};
	static const u8 prefixes[] = { 0x2e, 0x3e, 0x41, 0x48, 0x66, 0xf2, 0xf3 };
	static const u8 escaped[] = { 0x05, 0x07, 0x1f, 0x34, 0x80, 0x8f };

	for (int n = 0; n < NR_INSN_SLOTS; n++) {
		u8 *text = (u8 *)INSN_SLOT(n);

		harness_fill_random(text, 16);
		if (random_chance(8))
			continue;
		if (random_chance(4))
			*text++ = prefixes[random_below(sizeof(prefixes))];
		text[0] = opcodes[random_below(sizeof(opcodes))];
		if (text[0] == 0x0f)
			text[1] = escaped[random_below(sizeof(escaped))];
		else if (random_chance(4))
			memset(text + 1, 0, random_below(5));
	}
}

static u64 generate_branch_address(unsigned int slots)
{
	/* A page fault costs a signal here, so keep faulting addresses rare. */
	if (random_chance(2048))
		return USER_STACK_TOP - random_below(20);
	if (random_chance(48))
		return 0;
	if (random_chance(8))
		return __START_KERNEL_map + random_below(SZ_16M);
	return INSN_SLOT(random_below(slots));
}

/* Entries with random bits wherever @format has something other than an address. */
static void generate_stack(unsigned int format, bool counters)
{
	unsigned int slots = 1 << random_below(ilog2(NR_INSN_SLOTS) + 1);

	for (int n = 0; n < MAX_LBR_ENTRIES; n++) {
		struct lbr_entry *entry = &harness_lbr_msrs[n];
		u64 random_bits = random_u64() & ~(random_chance(8) ? 0 : LBR_INFO_ABORT);

		entry->from = generate_branch_address(slots);
		entry->to = generate_branch_address(slots);
		entry->info = random_bits & ~(counters ? 0 : COUNTER_BITS);
		if (format == LBR_FORMAT_32)
			entry->from = entry->to << 32 | (u32)(entry->from >> 63 ? 0 : entry->from);
		if (format == LBR_FORMAT_EIP_FLAGS || format == LBR_FORMAT_TIME)
			entry->from ^= random_bits & BIT_ULL(63);
		if (format == LBR_FORMAT_EIP_FLAGS2)
			entry->from = (entry->from & GENMASK_ULL(60, 0)) | random_bits >> 61 << 61;
		if (format == LBR_FORMAT_TIME)
			entry->to ^= random_bits << 48;
	}
	harness_lbr_tos = random_below(x86_pmu.lbr_nr);
}

static u64 generate_request(void)
{
	u64 request = random_u64() & (BRANCH(MAX) - 1) & ~BRANCH(COUNTERS);

	if (!random_chance(4))
		request &= ~(BRANCH(IN_TX) | BRANCH(NO_TX));
	if (random_chance(2))
		request |= BRANCH(USER) | BRANCH(KERNEL);
	/* Stock ignores the transaction filter with NO_FLAGS, and with ANY but no TYPE_SAVE. */
	if (has_tx_filter(request)) {
		request &= ~BRANCH(NO_FLAGS);
		if ((request & BRANCH(ANY)) && (request & BRANCH(USER)) &&
		    (request & BRANCH(KERNEL)))
			request |= BRANCH(TYPE_SAVE);
	}
	if (random_chance(8))
		return request & ~(BRANCH_TYPES | BRANCH(IN_TX) | BRANCH(NO_TX));
	return request & ~BRANCH(CALL_STACK) & ~(random_u64() & BRANCH_TYPES & ~BRANCH(ANY));
}

static void read_stack(bool has_records)
{
	struct cpu_hw_events *cpuc = this_cpu_ptr(&cpu_hw_events);

	harness_poison_stack();
	cpuc->n_pebs = random_below(2);
	/* Stock would keep the last stack's on an architectural LBR. */
	cpuc->lbr_stack.hw_idx = 0;
	if (has_records && random_chance(2))
		intel_pmu_store_pebs_lbrs(harness_lbr_msrs);
	else
		intel_pmu_lbr_read();

	/* With a transaction filter, stock saves the wrong type for some branches. */
	for (int i = 0; (cpuc->br_sel & X86_BR_ANYTX) && i < cpuc->lbr_stack.nr; i++)
		cpuc->lbr_entries[i].type = 0;
}

static void write_sample(struct perf_event *event)
{
	struct perf_sample_data data;

	perf_sample_data_init(&data, 0, 1);
	intel_pmu_lbr_save_brstack(&data, this_cpu_ptr(&cpu_hw_events), event);
	perf_event_output(event, &data, harness_create_regs());
}

static struct perf_event *create_branch_event(u64 request)
{
	return harness_create_event(&(struct perf_event_attr){
		.sample_type = PERF_SAMPLE_BRANCH_STACK, .branch_sample_type = request });
}

static void test_random_stacks(void)
{
	struct cpu_hw_events *cpuc = this_cpu_ptr(&cpu_hw_events);
	enum harness_lbr_cpu cpu = random_below(CPU_ARCH_LBR + 3);
	unsigned int format = random_below(LBR_FORMAT_MAX_KNOWN + 2);
	struct perf_buffer *rb = harness_create_ring(create_branch_event(0), 4);

	cpu = min_t(int, cpu, CPU_ARCH_LBR);
	if (cpu == CPU_ARCH_LBR)
		format = 0x3f;
	else if (format == LBR_FORMAT_INFO || format == LBR_FORMAT_INFO2)
		cpu = CPU_SKYLAKE;
	harness_boot_lbr(cpu, cpu != CPU_ARCH_LBR ? format :
			      random_chance(2)	  ? ALL_ARCH_LBR_FEATURES :
						    random_below(ALL_ARCH_LBR_FEATURES));
	/* A CPU with TSX does not have the quirk. */
	if (random_chance(2))
		static_branch_disable(&lbr_from_quirk_key);
	if (random_chance(4))
		task_pt_regs(current)->cs = __USER32_CS;
	if (random_chance(32))
		current->mm = NULL;
	generate_text();

	for (int i = 0; i < STACKS_PER_CASE; i++) {
		struct perf_event *event = create_branch_event(generate_request());
		bool raw_types;

		if (harness_start_lbr(event))
			continue;
		RCU_INIT_POINTER(event->rb, rb);
		generate_stack(format, false);
		read_stack(x86_pmu.lbr_has_info || cpu == CPU_ARCH_LBR);
		write_sample(event);

		raw_types = x86_pmu.lbr_br_type && !(cpuc->br_sel & X86_BR_TYPE_SAVE);
		for (int n = 0; raw_types && n < cpuc->lbr_stack.nr; n++) {
			expect_stock_bug("raw hardware branch types in the record");
			EXPECT_EQ(cpuc->lbr_entries[n].type, PERF_BR_UNKNOWN);
		}
	}
}

HARNESS_TEST(.name = "lbr-stacks", .run = test_random_stacks, .nr_cases = 20000);

/* A group of up to four events, each on its own counter; some request branch counters. */
static void test_branch_counters(void)
{
	struct cpu_hw_events *cpuc = this_cpu_ptr(&cpu_hw_events);
	u64 request = generate_request() & ~BRANCH(CALL_STACK), first[MAX_LBR_ENTRIES];
	struct perf_event *leader = create_branch_event(request | BRANCH(COUNTERS)), *last = leader;
	unsigned int idx = random_below(4), step = random_chance(2) ? 1 : 3;

	harness_boot_lbr(CPU_ARCH_LBR, ALL_ARCH_LBR_FEATURES);
	harness_start_lbr(leader);
	leader->hw.flags |= PERF_X86_EVENT_BRANCH_COUNTERS;
	leader->hw.idx = idx;
	for (int i = random_below(4); i; i--) {
		last = create_branch_event(request | (random_chance(4) ? 0 : BRANCH(COUNTERS)));
		last->hw.idx = (idx += step) % 4;
		harness_join_group(last, leader);
	}
	harness_create_ring(leader, 1);
	generate_text();
	generate_stack(0x3f, true);
	read_stack(true);
	write_sample(leader);

	if (random_chance(8)) {
		memcpy(first, cpuc->lbr_counters, sizeof(first));
		expect_stock_bug("a second event reads no branch counters");
		write_sample(last);
		for (int n = 0; n < cpuc->lbr_stack.nr; n++)
			EXPECT_EQ(cpuc->lbr_counters[n], first[n]);
	}
}

HARNESS_TEST(.name = "lbr-counters", .run = test_branch_counters, .nr_cases = 20000);
