// SPDX-License-Identifier: GPL-2.0
/* Samples contain the values that a script puts into PEBS records. */
#include <signal.h>
#include <stdatomic.h>

#include "kselftest_harness.h"
#include "lib/bpf.h"
#include "pebs.h"

#define GPRS	(0xff00ffULL | 1 << REG(IP))

/* A basic block with instructions of three lengths, and a jump to it. It never runs. */
extern const char block_jump[], block[], block_load[], block_next[];
asm(".pushsection .text\n"
	"block_jump:	jmp block\n"
	"		int3\n"
	"block:		nop\n"
	"		mov $1, %eax\n"
	"block_load:	mov (%rdi), %rax\n"
	"block_next:	ret\n"
	".popsection");

static struct sample sample_basic_block(int precise_ip)
{
	struct perf_event_attr attr = make_precise_attr(INSTRUCTIONS, S(IP));
	struct ring *ring;

	attr.precise_ip = precise_ip;
	attr.wakeup_events = 1;	/* only an interrupt reads the LBR */
	ring = start_event(&attr);
	load_byte(block);	/* the fix-up cannot fault it in */
	model_run(script, "branch type=jmp ip=%p to=%p\nload ip=%p next=%p repeat=%d\n",
		  block_jump, block, block_load, block_next, PERIOD - 1);
	return read_first_sample(ring);
}

TEST(next_ip)
{
	struct sample s;

	REQUIRE_MODEL(PENRYN);
	s = sample_basic_block(1);
	EXPECT_EQ((__u64)block_next, s.ip);
	EXPECT_EQ(PERF_RECORD_MISC_USER, s.header.misc);
}

/* Before Haswell, the kernel finds it by decoding the block at the last LBR target. */
TEST(exact_ip)
{
	struct sample s;

	REQUIRE_MODEL(PENRYN);
	s = sample_basic_block(2);
	EXPECT_EQ((__u64)block_load, s.ip);
	EXPECT_EQ(PERF_RECORD_MISC_USER | PERF_RECORD_MISC_EXACT_IP, s.header.misc);
}

TEST(kernel_ip)
{
	struct perf_event_attr attr;
	struct ring *ring;
	struct sample s;

	REQUIRE_MODEL(PENRYN);
	attr = make_precise_attr(INSTRUCTIONS, S(IP));
	attr.exclude_kernel = 0;
	ring = start_event(&attr);
	retire_period("op ip=0xffffffff81234567");
	s = read_first_sample(ring);
	EXPECT_EQ(0xffffffff81234567, s.ip);
	EXPECT_EQ(PERF_RECORD_MISC_KERNEL, s.header.misc & PERF_RECORD_MISC_CPUMODE_MASK);
}

TEST(registers)
{
	struct perf_event_attr attr;
	struct ring *ring;
	struct sample s;

	REQUIRE_MODEL(PENRYN);
	attr = make_precise_attr(INSTRUCTIONS, S(REGS_INTR));
	attr.sample_regs_intr = GPRS | (generation >= ICELAKE ? ~0ULL << REG(XMM0) : 0);
	ring = start_event(&attr);
	/* Each register holds its number in the ABI, plus 100. */
	retire_period("op ip=108 ax=100 bx=101 cx=102 dx=103 si=104 di=105 bp=106 sp=107 %s",
		      "xmm=132 r8=116 r9=117 r10=118 r11=119 r12=120 r13=121 r14=122 r15=123");
	s = read_first_sample(ring);
	for (int n = 0; n < 64; n++)
		EXPECT_EQ(attr.sample_regs_intr >> n & 1 ? 100 + n : 0, s.regs_intr.value[n]);
}

TEST(load_latency)
{
	struct perf_event_attr attr;
	struct ring *ring;
	struct sample s;
	char *page;

	REQUIRE_MODEL(IVYBRIDGE);
	page = map_anon(PAGE_BYTES);
	store_byte(page);
	attr = make_precise_attr(LOAD_LATENCY,
				 S(ADDR) | S(PHYS_ADDR) | S(DATA_PAGE_SIZE) | S(DATA_SRC) |
				 S(WEIGHT_STRUCT));
	ring = start_event(&attr);
	retire_period("load addr=%p src=0x37 lat=70 ilat=80 retire=90", page + 24);
	s = read_first_sample(ring);
	EXPECT_EQ((__u64)page + 24, s.addr);
	EXPECT_EQ(get_phys_addr(page + 24), s.phys_addr);
	EXPECT_EQ(PAGE_BYTES, s.data_page_size);
	EXPECT_EQ(70, s.weight.var1_dw);
	EXPECT_EQ(generation >= SAPPHIRERAPIDS ? 80 : 0, s.weight.var2_w);
	EXPECT_EQ(generation >= GRANITERAPIDS ? 90 : 0, s.weight.var3_w);
	EXPECT_EQ(PERF_MEM_S(OP, LOAD) | PERF_MEM_S(LVL, HIT) | PERF_MEM_S(LVL, L3) |
		  PERF_MEM_S(LVLNUM, L3) | PERF_MEM_S(SNOOP, HITM) | PERF_MEM_S(TLB, L2) |
		  PERF_MEM_S(TLB, MISS) | PERF_MEM_S(LOCK, LOCKED) | PERF_MEM_S(BLK, NA),
		  s.data_src.val);
}

/* Code 8 and bit 6 show whether the driver selected this CPU's table. */
TEST(core_table)
{
	struct perf_event_attr attr;
	struct ring *ring;
	struct sample s;

	REQUIRE_MODEL(IVYBRIDGE);
	attr = make_precise_attr(LOAD_LATENCY, S(DATA_SRC));
	ring = start_event(&attr);
	retire_period("load src=0x48 lat=70");
	s = read_first_sample(ring);
	EXPECT_EQ(generation < SKYLAKE ? PERF_MEM_LVLNUM_L3 :
		  generation == SKYLAKE ? PERF_MEM_LVLNUM_L4 : PERF_MEM_LVLNUM_PMEM,
		  (int)s.data_src.mem_lvl_num);
	EXPECT_EQ(generation < SAPPHIRERAPIDS ? PERF_MEM_BLK_NA : PERF_MEM_BLK_DATA,
		  (int)s.data_src.mem_blk);
}

TEST(stores)
{
	struct perf_event_attr attr;
	struct ring *ring;
	struct sample s;

	REQUIRE_MODEL(IVYBRIDGE);
	attr = make_precise_attr(generation >= HASWELL && generation <= ICELAKE ? ALL_STORES :
				 PRECISE_STORES, S(ADDR) | S(DATA_SRC));
	ring = start_event(&attr);
	retire_period("store addr=0x5008 src=1");
	s = read_first_sample(ring);
	EXPECT_EQ(0x5008, s.addr);
	EXPECT_EQ(PERF_MEM_OP_STORE, (int)s.data_src.mem_op);
	EXPECT_EQ(PERF_MEM_LVL_L1 | PERF_MEM_LVL_HIT, (int)s.data_src.mem_lvl);
}

TEST(tsx_abort)
{
	struct perf_event_attr attr;
	struct ring *ring;
	struct sample s;

	REQUIRE_MODEL(HASWELL);
	attr = make_precise_attr(RTM_ABORTS, S(WEIGHT) | S(TRANSACTION));
	ring = start_event(&attr);
	retire_period("abort tsx=0xff86000001f4 ax=0x42000001");
	s = read_first_sample(ring);
	EXPECT_EQ(500, s.weight.full);
	EXPECT_EQ(0x42ULL << PERF_TXN_ABORT_SHIFT | PERF_TXN_TRANSACTION | PERF_TXN_SYNC |
		  PERF_TXN_CAPACITY_READ, s.transaction);
}

TEST(large_pebs)
{
	const int count = 1000;
	struct perf_event_attr attr;
	struct ring *ring;
	struct sample s;
	int sample_count = 0;

	REQUIRE_MODEL(PENRYN);
	attr = make_precise_attr(INSTRUCTIONS, S(IP) | S(TID) | S(PERIOD));
	ring = start_event(&attr);
	for (int i = 0; i < count; i++)
		retire_period("op ip=%d", 0x1000 + i);
	ring_disable(ring);
	for (; ring_read_sample(ring, &s); sample_count++) {
		ASSERT_EQ(0x1000 + sample_count, s.ip);
		ASSERT_EQ(getpid(), s.pid);
		ASSERT_EQ(PERIOD, s.period);
	}
	EXPECT_EQ(count, sample_count);
	EXPECT_EQ(count * PERIOD, event_read_count(&attr, ring->fd).value);
	/* Penryn's buffer is one page. */
	EXPECT_GE(generation == PENRYN ? 40 : 4, model_get_stat("interrupts"));
}

/* The CPU drops records when the buffer is full. All others arrive, and sampling continues. */
TEST(full_buffer)
{
	struct perf_event_attr attr;
	struct ring *ring;
	struct sample s;
	int sample_count = 0;

	REQUIRE_MODEL(PENRYN);
	attr = make_precise_attr(INSTRUCTIONS, S(IP));
	ring = start_event(&attr);
	model_run(script, "set skid=1000000\nop ip=0x1000 repeat=%d\nset skid=0\n", 2500 * PERIOD);
	retire_period("op ip=0x2000");
	ring_disable(ring);
	for (__u64 ip = 0; ring_read_sample(ring, &s); sample_count++, ip = s.ip)
		ASSERT_NE(0x2000, ip);
	EXPECT_LT(0, model_get_stat("pebs_dropped"));
	EXPECT_EQ(model_get_stat("pebs_records"), sample_count);
	EXPECT_EQ(0x2000, s.ip);
}

/* With the arming delay of real CPUs, the occurrence after the overflow is recorded. */
TEST(arming_delay)
{
	struct perf_event_attr attr;
	struct ring *ring;

	REQUIRE_MODEL(PENRYN);
	attr = make_precise_attr(INSTRUCTIONS, S(IP));
	ring = start_event(&attr);
	model_run(script, "set arm=1\nop ip=0x1000 repeat=%d\nop ip=0x2000\n", PERIOD);
	EXPECT_EQ(0x2000, read_first_sample(ring).ip);
}

/* The last sample of an interrupt signals, and decrements event_limit. */
TEST(refresh)
{
	struct perf_event_attr attr;
	struct ring *ring;
	struct sample s;
	int sample_count = 0;

	REQUIRE_MODEL(PENRYN);
	attr = make_precise_attr(INSTRUCTIONS, S(IP));
	attr.wakeup_events = 1;
	ring = ring_open(&attr, 1);
	CHECK_SYSCALL(ioctl(ring->fd, PERF_EVENT_IOC_REFRESH, 2));
	for (int i = 0; i < 5; i++)
		retire_period("op ip=0x1000");
	while (ring_read_sample(ring, &s))
		sample_count++;
	EXPECT_EQ(2, sample_count);
}

/* perf adds PERF_FORMAT_LOST to the LOST_SAMPLES records, so only one may count a collision. */
TEST(collisions_are_counted_once)
{
	struct perf_event_attr attr;
	struct ring *rings[2];

	REQUIRE_MODEL_RANGE(IVYBRIDGE, HASWELL);
	attr = make_precise_attr(INSTRUCTIONS, S(IP));
	attr.read_format = PERF_FORMAT_LOST;
	for (int i = 0; i < 2; i++)
		rings[i] = start_event(&attr);
	model_run(script, "op repeat=%d\n", 3 * PERIOD);

	for (int i = 0; i < 2; i++) {
		const struct perf_event_header *header;
		__u64 lost_count = 0;

		ring_disable(rings[i]);
		while ((header = ring_read_record(rings[i]))) {
			ASSERT_EQ(PERF_RECORD_LOST_SAMPLES, header->type);
			lost_count += *(const __u64 *)(header + 1);
		}
		EXPECT_EQ(3, lost_count);
		EXPECT_EQ(0, event_read_count(&attr, rings[i]->fd).lost);
	}
}

/* The product is more than twice the capacity of any PEBS buffer. */
#define NR_FLUSHES		100
#define RECORDS_PER_FLUSH	50

static atomic_int signal_count;

static void count_signal(int number)
{
	signal_count++;
}

static void flush_tlb(void)
{
	static char *page;

	if (!page)
		page = map_anon(PAGE_BYTES);
	store_byte(page);
	CHECK_SYSCALL(madvise(page, PAGE_BYTES, MADV_DONTNEED));
}

/* Flush the TLB before the buffer is full, except on Penryn, whose buffer is one page. */
static void retire_with_flushes(void)
{
	for (int i = 0; i < NR_FLUSHES; i++) {
		model_run(script, "op repeat=%d\n", RECORDS_PER_FLUSH * PERIOD);
		flush_tlb();
	}
}

static int count_records(struct ring *ring, __u32 type)
{
	const struct perf_event_header *header;
	int count = 0;

	ring_disable(ring);
	while ((header = ring_read_record(ring)))
		count += header->type == type;
	return count;
}

TEST(refresh_with_tlb_flushes)
{
	struct perf_event_attr attr;
	struct ring *ring;

	REQUIRE_MODEL(IVYBRIDGE);
	attr = make_precise_attr(INSTRUCTIONS, S(CODE_PAGE_SIZE));
	ring = ring_open(&attr, 64);
	signal(SIGIO, count_signal);
	CHECK_SYSCALL(fcntl(ring->fd, F_SETOWN, getpid()));
	CHECK_SYSCALL(fcntl(ring->fd, F_SETFL, O_ASYNC));
	CHECK_SYSCALL(ioctl(ring->fd, PERF_EVENT_IOC_REFRESH, 1));
	retire_with_flushes();
	EXPECT_EQ(1, (int)signal_count);
	EXPECT_GT(NR_FLUSHES * RECORDS_PER_FLUSH, count_records(ring, PERF_RECORD_SAMPLE));
}

/* The PMIs come from the stores, after a flush has drained the only load. */
TEST(refresh_of_event_without_records_at_pmi)
{
	struct perf_event_attr loads, stores;
	struct ring *ring;

	REQUIRE_MODEL(IVYBRIDGE);
	loads = make_precise_attr(ALL_LOADS, S(PHYS_ADDR));
	stores = make_precise_attr(ALL_STORES, S(PHYS_ADDR));
	start_event(&stores);
	ring = ring_open(&loads, 1);
	CHECK_SYSCALL(ioctl(ring->fd, PERF_EVENT_IOC_REFRESH, 1));
	for (int i = 0; i < NR_FLUSHES; i++) {
		retire_period("load addr=0x5000");
		flush_tlb();
		model_run(script, "store addr=0x5000 repeat=%d\n", RECORDS_PER_FLUSH * PERIOD);
		flush_tlb();
	}
	EXPECT_GT(NR_FLUSHES, count_records(ring, PERF_RECORD_SAMPLE));
}

TEST(sigtrap_with_tlb_flushes)
{
	struct perf_event_attr attr;

	REQUIRE_MODEL(IVYBRIDGE);
	attr = make_precise_attr(INSTRUCTIONS, S(CODE_PAGE_SIZE));
	attr.sigtrap = 1;
	attr.remove_on_exec = 1;
	signal(SIGTRAP, count_signal);
	start_event(&attr);
	retire_with_flushes();
	EXPECT_LT(0, (int)signal_count);
	/* A PMI restores the threshold: the smallest buffer holds over 300 records. */
	EXPECT_GE(NR_FLUSHES * RECORDS_PER_FLUSH / 300, (int)signal_count);
}

/* Run in a child, so that exit() restores the settings. */
static void expect_throttling_and_exit(void)
{
	struct perf_event_attr attr = make_precise_attr(INSTRUCTIONS, S(CODE_PAGE_SIZE));
	struct ring *ring;

	/* The rate is read-only while the percentage is 0 or 100. */
	if (!override_setting("/proc/sys/kernel/perf_cpu_time_max_percent", 25) ||
	    !override_setting("/proc/sys/kernel/perf_event_max_sample_rate", 1))
		die("cannot set perf_event_max_sample_rate to 1");
	ring = start_event(&attr);
	retire_with_flushes();
	if (!count_records(ring, PERF_RECORD_THROTTLE))
		die("expected PERF_RECORD_THROTTLE with perf_event_max_sample_rate=1");
	exit(0);
}

TEST(throttling_with_tlb_flushes)
{
	pid_t child;

	REQUIRE_MODEL(IVYBRIDGE);
	child = CHECK_SYSCALL(fork());
	if (!child)
		expect_throttling_and_exit();
	wait_for_child(child);
}

/* Load a program that calls bpf_perf_event_read() on @event, which drains the PEBS buffer. */
static int load_read_event_prog(int event)
{
	union bpf_attr attr;
	int key = 0, map;

	memset(&attr, 0, sizeof(attr));
	attr.map_type = BPF_MAP_TYPE_PERF_EVENT_ARRAY;
	attr.key_size = sizeof(key);
	attr.value_size = sizeof(event);
	attr.max_entries = 1;
	map = bpf_call(BPF_MAP_CREATE, &attr);

	memset(&attr, 0, sizeof(attr));
	attr.map_fd = map;
	attr.key = (unsigned long)&key;
	attr.value = (unsigned long)&event;
	bpf_call(BPF_MAP_UPDATE_ELEM, &attr);

	const struct bpf_insn insns[] = {
		BPF_LD_MAP_FD(BPF_REG_1, map),
		BPF_MOV64_IMM(BPF_REG_2, key),
		BPF_RAW_INSN(BPF_JMP | BPF_CALL, 0, 0, 0, BPF_FUNC_perf_event_read),
		BPF_MOV64_IMM(BPF_REG_0, 0),
		BPF_EXIT_INSN(),
	};

	return prog_load(BPF_PROG_TYPE_PERF_EVENT, insns, sizeof(insns));
}

/* With bpf_prog_active set, the event's filter cannot run. Each record is written or lost. */
TEST(drain_inside_bpf_program)
{
	const struct bpf_insn accept_all[] = { BPF_MOV64_IMM(BPF_REG_0, 1), BPF_EXIT_INSN() };
	struct perf_event_attr attr, fault_attr = make_fault_attr(0);
	struct ring *ring, *faults;
	const int count = 10;
	int sample_count;

	REQUIRE_MODEL(PENRYN);
	if (!bpf_is_supported())
		SKIP(return, "needs BPF");
	attr = make_precise_attr(INSTRUCTIONS, S(IP));
	attr.read_format = PERF_FORMAT_LOST;
	ring = start_event(&attr);
	CHECK_SYSCALL(ioctl(ring->fd, PERF_EVENT_IOC_SET_BPF,
			    prog_load(BPF_PROG_TYPE_PERF_EVENT, accept_all, sizeof(accept_all))));
	faults = ring_open(&fault_attr, 1);
	CHECK_SYSCALL(ioctl(faults->fd, PERF_EVENT_IOC_SET_BPF, load_read_event_prog(ring->fd)));

	model_run(script, "op repeat=%d\n", count * PERIOD);
	ring_enable(faults);
	trigger_page_faults(1);
	sample_count = count_records(ring, PERF_RECORD_SAMPLE);
	EXPECT_EQ(count, sample_count + event_read_count(&attr, ring->fd).lost);
}

TEST(bts_overwrite_ring_keeps_newest_records)
{
	int capacity = PAGE_BYTES / SAMPLE_SIZE;
	struct ring *ring;
	struct sample s;

	REQUIRE_MODEL(SKYLAKE);
	ring = trace_branches(true, false);
	ASSERT_EQ(NR_BRANCHES * SAMPLE_SIZE, ring->page->data_head);
	ring->position = ring->page->data_head - ring->size;
	for (int i = NR_BRANCHES - capacity; i < NR_BRANCHES; i++) {
		ASSERT_TRUE(ring_read_sample(ring, &s));
		ASSERT_EQ(FIRST_IP + i, s.ip);
	}
}

TEST_HARNESS_MAIN
