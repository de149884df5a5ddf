// SPDX-License-Identifier: GPL-2.0
/* PEBS samples of loops whose instructions, registers and memory accesses are known. */
#include "kselftest_harness.h"

#ifdef __x86_64__
#include <asm/perf_regs.h>
#include <linux/mempolicy.h>
#include <sys/syscall.h>

#include "hardware.h"

#define NR_ITERATIONS	1000000
#define ACCESS_PERIOD	10007
#define MISS_PERIOD	101
#define LARGE_PERIOD	1009
/* Each test's memory. A miss workload reads one line of each page. */
#define AREA_BYTES	(32UL << 20)
#define NR_PAGES	(AREA_BYTES / 4096)
/* The access loops use the start of two regions, at different offsets in a line. */
#define REGION_BYTES	0x40000
#define FIRST_OFFSET	8
#define SECOND_OFFSET	(REGION_BYTES + 40)
#define LINE_BYTES	64
/* In core cycles, with a wide margin for every generation */
#define MAX_L1_LATENCY	30
#define MIN_RAM_LATENCY	50
#define MAX_RAM_LATENCY	5000
/* Of register_loop: register n of PERF_REG_X86_* holds REGISTER_BASE + n. */
#define REGISTER_BASE	0x1234567800

#define STRING(text)	#text
#define VALUE(macro)	STRING(macro)

/* NAME_start to NAME_end is the loop. A label NAME_next follows the instruction NAME. */
#define ACCESS_LOOP(name, first, second)						\
	"run_" name "_loop: xor %ecx, %ecx\n"						\
	name "_start: add $4096 + 64, %ecx; and $" VALUE(REGION_BYTES) " - 1, %ecx\n"	\
	name "_first: " first "\n"							\
	name "_first_next: nop\n"							\
	name "_second: " second "\n"							\
	name "_second_next: dec %rsi; jnz " name "_start\n"				\
	name "_end: ret\n"
#define FIRST_OPERAND	VALUE(FIRST_OFFSET) "(%rdi,%rcx)"
#define SECOND_OPERAND	VALUE(SECOND_OFFSET) "(%rdi,%rcx)"
#define SET_REGISTER(name, number) "movabs $" VALUE(REGISTER_BASE) " + " #number ", %" name "\n"

void run_register_loop(long count);
void run_load_loop(void *area, long count);
void run_store_loop(void *area, long count);
void run_chase_loop(void *area, long count);
void run_fill_loop(void *area, long count);

asm(".pushsection .text\n"
	"run_register_loop: push %rbx; push %rbp; push %r12; push %r15\n"
	SET_REGISTER("rax", 0) SET_REGISTER("rbx", 1) SET_REGISTER("rcx", 2)
	SET_REGISTER("rdx", 3) SET_REGISTER("rsi", 4) SET_REGISTER("rbp", 6)
	SET_REGISTER("r8", 16) SET_REGISTER("r11", 19) SET_REGISTER("r12", 20)
	SET_REGISTER("r15", 23)
	/* Every instruction has four bytes, except the last. */
	"register_start: .rept 8; imul %r9, %r10; .endr\n"
	"	sub $1, %rdi; jnz register_start\n"
	"register_end: pop %r15; pop %r12; pop %rbp; pop %rbx; ret\n"

	ACCESS_LOOP("load", "mov " FIRST_OPERAND ", %rax", "mov " SECOND_OPERAND ", %rdx")
	ACCESS_LOOP("store", "mov %rsi, " FIRST_OPERAND, "mov %rsi, " SECOND_OPERAND)

	/* Follow offsets, since a prefetcher may follow pointers. */
	"run_chase_loop: xor %eax, %eax\n"
	"chase: mov (%rdi,%rax), %rax\n"
	"chase_next: dec %rsi; jnz chase\n"
	"	ret\n"

	"run_fill_loop:\n"
	"fill: movb $1, (%rdi)\n"
	"fill_next: inc %rdi; dec %rsi; jnz fill\n"
	"	ret\n"
	".popsection\n");

static char *area;

FIXTURE(pebs) {
	const char *pmu;
	int max_precise;
};

FIXTURE_VARIANT(pebs) {
	const char *pmu;
};

FIXTURE_VARIANT_ADD(pebs, cpu) { "cpu" };
FIXTURE_VARIANT_ADD(pebs, cpu_atom) { "cpu_atom" };

FIXTURE_SETUP(pebs)
{
	self->pmu = pmu_select(variant->pmu);
	if (!self->pmu)
		SKIP(return, "no Intel PMU named %s", variant->pmu);
	self->max_precise = pmu_get_max_precise(self->pmu);
	if (!self->max_precise)
		SKIP(return, "no PEBS: caps/max_precise is 0");
	/* An explicit policy exempts the pages from NUMA balancing. It fails without NUMA. */
	syscall(__NR_set_mempolicy, MPOL_LOCAL, NULL, 0);
	area = map_anon(AREA_BYTES);
}

FIXTURE_TEARDOWN(pebs)
{
}

/* Fill in the type and config of @attr from events/@name. Return false if the PMU lacks it. */
static bool find_event(const char *pmu, const char *name, struct perf_event_attr *attr)
{
	unsigned int event, umask;
	char path[64], *text;

	attr->type = pmu_read_number(pmu, "type");
	snprintf(path, sizeof(path), "events/%s", name);
	text = pmu_read_file(pmu, path);
	if (!text)
		return false;
	if (sscanf(text, "event=%x,umask=%x,ldlat=%llu", &event, &umask, &attr->config1) < 2)
		die("cannot parse %s of %s: %s", path, pmu, text);
	attr->config = umask << 8 | event;
	return true;
}

/* Open the memory event @name with the rest of @attr. Return NULL if the PMU lacks it. */
static struct ring *open_memory_event(const char *pmu, const char *name,
				      struct perf_event_attr attr)
{
	struct perf_event_attr aux = { .size = sizeof(aux), .exclude_kernel = 1 };
	int leader = -1;

	if (!find_event(pmu, name, &attr))
		return NULL;
	/* Golden Cove reports a load's data source only in a group with this event. */
	if (!strcmp(name, "mem-loads") && find_event(pmu, "mem-loads-aux", &aux))
		leader = CHECK_SYSCALL(event_open(&aux, 0, -1, -1));
	return ring_map(&attr, event_open(&attr, 0, -1, leader), RING_PAGES, false);
}

static struct perf_event_attr make_precise_attr(FIXTURE_DATA(pebs) *self, __u64 sample_type,
						__u64 period)
{
	struct perf_event_attr attr = pmu_make_cycles_attr(self->pmu, sample_type);

	attr.precise_ip = MIN(self->max_precise, 2);
	attr.sample_period = period;
	return attr;
}

static bool is_exact(const struct sample *s)
{
	return s->header.misc & PERF_RECORD_MISC_EXACT_IP;
}

/* A sample that is not exact has the address of the next instruction. */
static bool is_sample_at(const struct sample *s, __u64 ip, __u64 next_ip)
{
	return s->ip == (is_exact(s) ? ip : next_ip);
}

/* The other samples are in the code that calls the loop. */
static void check_sample_share(struct __test_metadata *_metadata, const struct sampler *sampler,
			       int nr_checked)
{
	print_checked_count("PEBS", nr_checked);
	EXPECT_GE(nr_checked, sampler->nr_samples * 9 / 10);
}

static void run_registers(void)
{
	run_register_loop(NR_ITERATIONS / 4);
}

TEST_F(pebs, precise_ip_and_registers)
{
	static const int registers[] = {
		PERF_REG_X86_AX, PERF_REG_X86_BX, PERF_REG_X86_CX, PERF_REG_X86_DX, PERF_REG_X86_SI,
		PERF_REG_X86_BP, PERF_REG_X86_R8, PERF_REG_X86_R11, PERF_REG_X86_R12,
		PERF_REG_X86_R15,
	};
	struct perf_event_attr attr = make_precise_attr(self, S(IP) | S(REGS_INTR), CYCLE_PERIOD);
	struct sampler sampler = { .run_workload = run_registers };
	int nr_checked = 0, nr_exact = 0;
	struct sample s;

	attr.sample_regs_intr = VALID_REGS_MASK;
	sampler.ring = ring_open(&attr, RING_PAGES);
	while (sampler_get_sample(&sampler, &s)) {
		if (s.ip < LABEL(register_start) || s.ip >= LABEL(register_end))
			continue;
		ASSERT_EQ(0, (s.ip - LABEL(register_start)) % 4);
		ASSERT_EQ(PERF_RECORD_MISC_USER, s.header.misc & PERF_RECORD_MISC_CPUMODE_MASK);
		for (int i = 0; i < ARRAY_SIZE(registers); i++)
			ASSERT_EQ(REGISTER_BASE + registers[i], s.regs_intr.value[registers[i]]);
		nr_exact += is_exact(&s);
		nr_checked++;
	}
	check_sample_share(_metadata, &sampler, nr_checked);
	/* Before Haswell the exact IP is derived from the LBR, which can fail. */
	if (attr.precise_ip == 2)
		EXPECT_GE(nr_exact, nr_checked / 2);
}

struct access_loop {
	void (*run_workload)(void);
	__u64 start, end;
	struct {
		__u64 ip, next_ip, offset;
	} access[2];
	unsigned int operation;
};

static void check_addresses(struct __test_metadata *_metadata, struct ring *ring,
			    const struct access_loop *loop)
{
	struct sampler sampler = { ring, loop->run_workload };
	int nr_checked = 0;
	struct sample s;

	memset(area, 1, 2 * REGION_BYTES);
	while (sampler_get_sample(&sampler, &s)) {
		int index = is_sample_at(&s, loop->access[1].ip, loop->access[1].next_ip);
		__u64 offset = s.addr - (__u64)area - loop->access[index].offset;

		if (s.ip < loop->start || s.ip >= loop->end)
			continue;
		ASSERT_TRUE(is_sample_at(&s, loop->access[index].ip, loop->access[index].next_ip))
			TH_LOG("the sample is at offset %llu of the loop", s.ip - loop->start);
		ASSERT_LT(offset, REGION_BYTES);
		ASSERT_EQ(0, offset % LINE_BYTES);
		ASSERT_NE(0, s.phys_addr);
		ASSERT_EQ(get_phys_addr((void *)s.addr), s.phys_addr);
		ASSERT_EQ(PAGE_BYTES, s.data_page_size);
		ASSERT_EQ(loop->operation, (unsigned int)s.data_src.mem_op);
		nr_checked++;
	}
	check_sample_share(_metadata, &sampler, nr_checked);
}

static void run_loads(void)
{
	run_load_loop(area, NR_ITERATIONS);
}

static void run_stores(void)
{
	run_store_loop(area, NR_ITERATIONS);
}

TEST_F(pebs, load_addresses)
{
	const struct access_loop loop = {
		run_loads, LABEL(load_start), LABEL(load_end),
		{ { LABEL(load_first), LABEL(load_first_next), FIRST_OFFSET },
		  { LABEL(load_second), LABEL(load_second_next), SECOND_OFFSET } },
		PERF_MEM_OP_LOAD,
	};
	struct ring *ring = open_memory_event(self->pmu, "mem-loads",
		make_precise_attr(self, S(IP) | ADDR_FIELDS | S(DATA_SRC), ACCESS_PERIOD));

	if (!ring)
		SKIP(return, "no mem-loads event");
	check_addresses(_metadata, ring, &loop);
}

TEST_F(pebs, store_addresses)
{
	const struct access_loop loop = {
		run_stores, LABEL(store_start), LABEL(store_end),
		{ { LABEL(store_first), LABEL(store_first_next), FIRST_OFFSET },
		  { LABEL(store_second), LABEL(store_second_next), SECOND_OFFSET } },
		PERF_MEM_OP_STORE,
	};
	struct ring *ring = open_memory_event(self->pmu, "mem-stores",
		make_precise_attr(self, S(IP) | ADDR_FIELDS | S(DATA_SRC), ACCESS_PERIOD));

	if (!ring)
		SKIP(return, "no mem-stores event");
	check_addresses(_metadata, ring, &loop);
}

/* The checked samples of the chase loop, and how many have each property */
struct load_counts {
	int total, l1_hit, l1_latency, cache_miss, ram_latency;
};

/* A memory-side cache or eDRAM is not affected by CLFLUSH. */
static bool is_cache_miss(union perf_mem_data_src source)
{
	switch (source.mem_lvl_num) {
	case PERF_MEM_LVLNUM_RAM:
	case PERF_MEM_LVLNUM_L4:
	case PERF_MEM_LVLNUM_MSC:
		return true;
	default:
		return source.mem_lvl_num == PERF_MEM_LVLNUM_L3 &&
		       source.mem_lvl & PERF_MEM_LVL_MISS;
	}
}

/* Each load of @run_workload reads the start of one of the area's first @nr_pages pages. */
static struct load_counts count_loads(struct __test_metadata *_metadata, struct ring *ring,
				      void (*run_workload)(void), size_t nr_pages)
{
	struct sampler sampler = { ring, run_workload };
	struct load_counts counts = {};
	struct sample s;

	while (sampler_get_sample(&sampler, &s)) {
		__u32 latency = s.weight.var1_dw;

		if (!is_sample_at(&s, LABEL(chase), LABEL(chase_next)))
			continue;
		ASSERT_LT(s.addr - (__u64)area, nr_pages * PAGE_BYTES);
		ASSERT_EQ(0, s.addr % PAGE_BYTES);
		counts.total++;
		counts.l1_hit += s.data_src.mem_lvl_num == PERF_MEM_LVLNUM_L1 &&
				 s.data_src.mem_lvl == (PERF_MEM_LVL_L1 | PERF_MEM_LVL_HIT);
		counts.l1_latency += latency >= ring->attr.config1 && latency <= MAX_L1_LATENCY;
		counts.cache_miss += is_cache_miss(s.data_src);
		counts.ram_latency += latency >= MIN_RAM_LATENCY && latency <= MAX_RAM_LATENCY;
	}
	ksft_print_msg("of %d loads: %d L1 hits, %d with L1's latency; %d misses, %d with RAM's\n",
		       counts.total, counts.l1_hit, counts.l1_latency, counts.cache_miss,
		       counts.ram_latency);
	check_sample_share(_metadata, &sampler, counts.total);
	return counts;
}

static struct ring *open_latency_event(FIXTURE_DATA(pebs) *self, __u64 period)
{
	__u64 fields = S(IP) | S(ADDR) | S(DATA_SRC) | S(WEIGHT_STRUCT);

	return open_memory_event(self->pmu, "mem-loads", make_precise_attr(self, fields, period));
}

static void run_hits(void)
{
	run_chase_loop(area, NR_ITERATIONS);
}

TEST_F(pebs, l1_hit)
{
	struct ring *ring = open_latency_event(self, ACCESS_PERIOD);
	struct load_counts counts;

	if (!ring)
		SKIP(return, "no mem-loads event");
	memset(area, 0, PAGE_BYTES);
	counts = count_loads(_metadata, ring, run_hits, 1);
	EXPECT_GE(counts.l1_hit, counts.total * 9 / 10);
	EXPECT_GE(counts.l1_latency, counts.total * 9 / 10);
}

/* The flush loop is in assembly so that it has no loads, which would be sampled. */
static void run_misses(void)
{
	char *line = area;

	asm volatile("1: clflush (%0); add $4096, %0; cmp %1, %0; jb 1b; mfence"
		     : "+&r" (line) : "r" (area + AREA_BYTES) : "memory");
	run_chase_loop(area, NR_PAGES);
}

TEST_F(pebs, cache_miss)
{
	struct ring *ring = open_latency_event(self, MISS_PERIOD);
	struct load_counts counts;

	if (!ring)
		SKIP(return, "no mem-loads event");
	/* A full-period linear congruential generator links all pages, with no fixed stride. */
	for (size_t page = 0; page < NR_PAGES; page++)
		*(size_t *)(area + page * PAGE_BYTES) = (page * 1237 + 1) % NR_PAGES * PAGE_BYTES;
	counts = count_loads(_metadata, ring, run_misses, NR_PAGES);
	/* A load that is replayed after its page walk may find its line in a fill buffer. */
	EXPECT_GE(counts.cache_miss, counts.total / 2);
	EXPECT_GE(counts.ram_latency, counts.total * 3 / 4);
}

/* Return true if a run's records stay in the PEBS buffer until the event is disabled. */
static bool are_records_buffered(struct ring *ring)
{
	/* A context switch drains the buffer too, so one attempt may fail. */
	for (int attempt = 0; attempt < 100; attempt++) {
		__u64 nr_early;

		ring_enable(ring);
		run_fill_loop(area, 10 * LARGE_PERIOD);
		nr_early = ring_drain(ring);
		ring_disable(ring);
		if (ring_drain(ring) >= 5 && !nr_early)
			return true;
	}
	return false;
}

TEST_F(pebs, large_pebs)
{
	/* Several times the records that fit in the 64 KiB buffer */
	const int nr_periods = 4000;
	struct perf_event_attr attr = make_precise_attr(self, S(IP) | S(TID) | S(ADDR),
							LARGE_PERIOD);
	__u64 next_addr = (__u64)area;
	int nr_checked = 0;
	struct ring *ring;
	struct sample s;

	attr.wakeup_events = 0;
	attr.precise_ip = 1;
	ring = open_memory_event(self->pmu, "mem-stores", attr);
	if (!ring)
		SKIP(return, "no mem-stores event");
	memset(area, 1, nr_periods * LARGE_PERIOD);
	EXPECT_TRUE(are_records_buffered(ring));

	ring_enable(ring);
	run_fill_loop(area, nr_periods * LARGE_PERIOD);
	ring_disable(ring);
	while (ring_read_sample(ring, &s)) {
		if (!is_sample_at(&s, LABEL(fill), LABEL(fill_next)))
			continue;
		/* No record is repeated or out of order. */
		ASSERT_GE(s.addr, next_addr);
		ASSERT_LT(s.addr, (__u64)area + nr_periods * LARGE_PERIOD);
		ASSERT_EQ(getpid(), s.pid);
		next_addr = s.addr + 1;
		nr_checked++;
	}
	print_checked_count("PEBS", nr_checked);
	/* The stores between an overflow and its record lengthen each period. */
	EXPECT_GE(nr_checked, nr_periods * 9 / 10);
	EXPECT_LE(nr_checked, nr_periods * 101 / 100);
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
