// SPDX-License-Identifier: GPL-2.0
/*
 * Data addresses in the samples of clock events. Each address is recomputed from the
 * sample's registers. Under QEMU this needs -icount, or ticks arrive only at branches.
 */
#include <pthread.h>
#include <stddef.h>
#include <sys/ioctl.h>
#include <sys/ptrace.h>
#include <sys/user.h>
#include <sys/wait.h>

#include "kselftest_harness.h"
#include "lib/ring.h"
#include "lib/system.h"

#ifdef __x86_64__
#include <asm/perf_regs.h>

#define PERIOD_NS	250000
#define NR_TICKS	200
#define AREA_BYTES	(4UL << 20)
#define NR_WORDS	(AREA_BYTES / sizeof(long))
#define NR_ITERATIONS	20000
#define RING_PAGES	256

#define S(field)	PERF_SAMPLE_##field
#define FIELDS		(S(IP) | S(TID) | S(TIME) | ADDR_FIELDS | S(DATA_SRC) | S(WEIGHT) | \
			 S(REGS_USER) | S(CALLCHAIN) | S(PERIOD))
#define REG(s, name)	((s)->regs_user.value[PERF_REG_X86_##name])

/* Each loop takes the area and a count, and has one access, at its label. */
typedef void loop_t(void *area, long count);
loop_t run_gather, run_chase, run_scatter, run_tls, run_string, run_compat, run_registers;
extern char gather_ip[], chase_ip[], scatter_ip[], tls_ip[], string_ip[], loops_end[];
extern char compat_start[], compat_ip[], compat_end[];
/* The address of the copy of compat_start */
__attribute__((used)) static __u32 compat_address;

#define NEXT_INDEX	"imul $1103515245, %esi, %ecx; shr $13, %ecx\n"
#define LOOP_END	"dec %esi; jnz 1b\n"

asm(".text\n"
	"run_gather: 1: " NEXT_INDEX
	"gather_ip: mov (%rdi,%rcx,8), %rax\n" LOOP_END "ret\n"
	/* The load overwrites its own base, and is a jump target. */
	"run_chase: 1:\n"
	"chase_ip: mov (%rdi), %rdi\n" LOOP_END "ret\n"
	"run_scatter: 1: " NEXT_INDEX
	"scatter_ip: mov %ecx, 4(%rdi,%rcx,4)\n" LOOP_END "ret\n"
	"run_tls: 1:\n"
	"tls_ip: mov %fs:16, %rax\n" LOOP_END "ret\n"
	"run_string: lea (,%rsi,8), %rcx; mov %rdi, %rsi; add $0x200000, %rdi\n"
	"string_ip: rep movsb; ret\n"
	/* The load before the loop never runs. */
	"run_registers: jmp 1f; mov (%rdi), %rax\n"
	"1: lea (%rdi,%rsi), %rax; nopl (%rdi); prefetcht0 (%rdi)\n" LOOP_END "ret\n"
	"loops_end:\n"

	/* Enter a 32-bit code segment, and return through R8, which it cannot change. */
	"run_compat: push %rbx; mov %rsp, %r8; mov %ss, %eax; mov %eax, %ds; mov %eax, %es\n"
	"	mov compat_address(%rip), %ebx; lea 2f(%rip), %r9\n"
	"	push $0x23; push %rbx; lretq\n"
	"2:	mov %r8, %rsp; pop %rbx; ret\n"
	".code32\n"
	"compat_start: lea 4096(%ebx), %esp; 1: " NEXT_INDEX
	"compat_ip: mov (%edi,%ecx,8), %eax\n" LOOP_END
	"	add $3f - compat_start, %ebx; push $0x33; push %ebx; lret\n"
	".code64\n"
	"3:	jmp *%r9\n"
	"compat_end:\n");

static char *area;

/* Below 4 GiB, for 32-bit code. Each word points to another one, in a single cycle. */
static void create_area(void)
{
	char *code = map_pages(PAGE_BYTES, PROT_READ | PROT_WRITE | PROT_EXEC,
			       MAP_PRIVATE | MAP_32BIT, -1);

	area = map_pages(AREA_BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_32BIT, -1);
	madvise(area, AREA_BYTES, MADV_NOHUGEPAGE);
	for (size_t i = 0; i < NR_WORDS; i++)
		((void **)area)[i] = area + (i * 4101 + 1) % NR_WORDS * sizeof(long);
	memcpy(code, compat_start, compat_end - compat_start);
	compat_address = (unsigned long)code;
}

static struct perf_event_attr make_attr(void)
{
	struct perf_event_attr attr = make_event_attr(PERF_TYPE_SOFTWARE, PERF_COUNT_SW_TASK_CLOCK,
						      FIELDS);

	attr.sample_period = PERIOD_NS;
	attr.precise_ip = 3;
	attr.sample_regs_user = VALID_REGS_MASK;
	attr.sample_max_stack = 8;
	attr.exclude_callchain_kernel = 1;
	return attr;
}

/* Run @loop for NR_TICKS periods of this thread's time. */
static void run_loop(loop_t *loop)
{
	__u64 end = read_clock_ns(CLOCK_THREAD_CPUTIME_ID) + NR_TICKS * PERIOD_NS;

	while (read_clock_ns(CLOCK_THREAD_CPUTIME_ID) < end)
		loop(area, NR_ITERATIONS);
}

static struct ring *record_loop(struct perf_event_attr attr, loop_t *loop)
{
	struct ring *ring = ring_open(&attr, RING_PAGES);

	ring_enable(ring);
	run_loop(loop);
	ring_disable(ring);
	return ring;
}

/* Return the address that the instruction of @s accesses, or 0 if it has no label. */
static __u64 compute_address(const struct sample *s)
{
	char *ip = (char *)(unsigned long)s->ip;

	if (ip == gather_ip)
		return REG(s, DI) + REG(s, CX) * 8;
	if (s->ip == compat_address + (compat_ip - compat_start))
		return (__u32)(REG(s, DI) + REG(s, CX) * 8);
	if (ip == chase_ip)
		return REG(s, DI);
	if (ip == scatter_ip)
		return REG(s, DI) + REG(s, CX) * 4 + 4;
	if (ip == tls_ip)
		return (unsigned long)__builtin_thread_pointer() + 16;
	return ip == string_ip ? REG(s, SI) : 0;
}

static void check_access(struct __test_metadata *_metadata, const struct sample *s)
{
	union perf_mem_data_src expected = { .val = PERF_MEM_S(LVL, NA) | PERF_MEM_S(SNOOP, NA) |
		PERF_MEM_S(LOCK, NA) | PERF_MEM_S(TLB, NA) | PERF_MEM_S(LVLNUM, NA) };

	expected.mem_op = s->ip == (unsigned long)scatter_ip ? PERF_MEM_OP_STORE : PERF_MEM_OP_LOAD;
	ASSERT_EQ(compute_address(s), s->addr);
	ASSERT_EQ(get_phys_addr((void *)(unsigned long)s->addr), s->phys_addr);
	ASSERT_EQ(PAGE_BYTES, s->data_page_size);
	ASSERT_EQ(expected.val, s->data_src.val);
	ASSERT_EQ(0, s->weight.full);
	ASSERT_EQ(PERF_RECORD_MISC_USER | PERF_RECORD_MISC_EXACT_IP, s->header.misc);
}

/* Check all samples of the ring. Return how many have the address of a labelled access. */
static int check_samples(struct __test_metadata *_metadata, struct ring *ring)
{
	__u64 time = 0, nr_ticks = event_read_count(&ring->attr, ring->fd).value / PERIOD_NS;
	int nr_accesses = 0, nr_samples = 0;
	struct sample s;

	for (; ring_read_sample(ring, &s); time = s.time, nr_samples++) {
		bool in_loop = s.ip >= (unsigned long)run_gather && s.ip < (unsigned long)loops_end;

		ASSERT_LE(time, s.time);
		/* The IP, the registers and the callchain are from one instant. */
		if ((s.header.misc & PERF_RECORD_MISC_CPUMODE_MASK) == PERF_RECORD_MISC_USER)
			ASSERT_TRUE(s.nr_ips >= 2 && s.ips[1] == s.ip && REG(&s, IP) == s.ip);

		if (s.addr && compute_address(&s)) {
			check_access(_metadata, &s);
			nr_accesses++;
		} else if (s.addr && in_loop) {
			/* The only other accesses there are the returns. */
			ASSERT_EQ(0xc3, *(unsigned char *)(unsigned long)s.ip);
			ASSERT_EQ(REG(&s, SP), s.addr);
		}
	}
	/* A hypervisor can delay a tick beyond the next one. */
	EXPECT_LE(nr_samples, nr_ticks + 1);
	EXPECT_GE(nr_samples, nr_ticks * 9 / 10);
	return nr_accesses;
}

FIXTURE(loop)
{
};

FIXTURE_VARIANT(loop)
{
	loop_t *run;
};

FIXTURE_VARIANT_ADD(loop, gather) { run_gather };
FIXTURE_VARIANT_ADD(loop, chase) { run_chase };
FIXTURE_VARIANT_ADD(loop, scatter) { run_scatter };
FIXTURE_VARIANT_ADD(loop, segment) { run_tls };
FIXTURE_VARIANT_ADD(loop, string) { run_string };
FIXTURE_VARIANT_ADD(loop, compat) { run_compat };

FIXTURE_SETUP(loop)
{
	create_area();
}

FIXTURE_TEARDOWN(loop)
{
}

TEST_F(loop, has_its_addresses)
{
	EXPECT_GE(check_samples(_metadata, record_loop(make_attr(), variant->run)), NR_TICKS / 20);
}

/* The breakpoint on the load before the loop never fires, so those ticks are held. */
TEST(no_address_without_an_access)
{
	create_area();
	EXPECT_EQ(0, check_samples(_metadata, record_loop(make_attr(), run_registers)));
}

TEST(other_events_have_no_address)
{
	struct perf_event_attr imprecise = make_attr(), stack_dump = make_attr();

	create_area();
	imprecise.precise_ip = 0;
	stack_dump.sample_type |= S(STACK_USER);
	stack_dump.sample_stack_user = 64;
	EXPECT_EQ(0, check_samples(_metadata, record_loop(imprecise, run_chase)));
	EXPECT_EQ(0, check_samples(_metadata, record_loop(stack_dump, run_chase)));
}

TEST(two_events_have_addresses)
{
	struct perf_event_attr attr = make_attr();
	struct ring *first = ring_open(&attr, RING_PAGES), *second;

	create_area();
	ring_enable(first);
	second = record_loop(attr, run_chase);
	ring_disable(first);
	EXPECT_GE(check_samples(_metadata, first), NR_TICKS / 20);
	EXPECT_GE(check_samples(_metadata, second), NR_TICKS / 20);
}

TEST(limit_counts_records)
{
	struct perf_event_attr attr = make_attr();
	struct ring *ring = ring_open(&attr, RING_PAGES);

	create_area();
	for (int i = 0; i < 8; i++) {
		CHECK_SYSCALL(ioctl(ring->fd, PERF_EVENT_IOC_REFRESH, 5));
		run_loop(i % 2 ? run_chase : run_registers);
		ASSERT_EQ(5, ring_drain(ring));
	}
}

static void *yield_in_loop(void *loop)
{
	for (int i = 0; i < 4 * NR_TICKS; i++) {
		((loop_t *)loop)(area, NR_ITERATIONS);
		sched_yield();
	}
	return NULL;
}

/* Each sample names the thread that ran its IP, although the event outlives the switch. */
TEST(cpu_event_follows_context_switches)
{
	struct perf_event_attr attr = make_attr();
	int nr_held = 0, nr_accesses = 0;
	struct ring *ring;
	pthread_t thread;
	struct sample s;

	/* The scheduler's hooks stay enabled for a second after the last task event. */
	sleep(2);
	create_area();
	pin_to_cpu(0);
	attr.config = PERF_COUNT_SW_CPU_CLOCK;
	ring = ring_map(&attr, event_open(&attr, -1, sched_getcpu(), -1), RING_PAGES, false);
	ring_enable(ring);
	ASSERT_EQ(0, pthread_create(&thread, NULL, yield_in_loop, run_registers));
	yield_in_loop(run_chase);
	ASSERT_EQ(0, pthread_join(thread, NULL));
	ring_disable(ring);

	while (ring_read_sample(ring, &s)) {
		if (s.ip >= (unsigned long)run_registers && s.ip < (unsigned long)loops_end) {
			ASSERT_TRUE(s.pid == getpid() && s.tid != gettid());
			nr_held++;
		} else if (s.ip == (unsigned long)chase_ip && s.addr) {
			ASSERT_EQ(gettid(), s.tid);
			nr_accesses++;
		}
	}
	EXPECT_GT(nr_held, 0);
	EXPECT_GT(nr_accesses, 0);
}

/* perf weighs such a sample by the difference to the previous one's count. */
TEST(held_sample_has_its_own_count)
{
	struct perf_event_attr attr = make_attr();
	struct ring *ring;
	__u64 count = 0;
	struct sample s;

	create_area();
	attr.sample_type |= S(READ);
	ring = record_loop(attr, run_registers);
	for (; ring_read_sample(ring, &s); count = s.counts[0].value)
		ASSERT_GT(s.counts[0].value, count);
	EXPECT_GT(count, 0);
}

/* Three watchpoints leave a register to borrow. The fourth takes it, and counts exactly. */
TEST(watchpoints_keep_all_registers)
{
	struct perf_event_attr attr = make_attr();
	static char watched_bytes[4];

	create_area();
	for (int i = 0; i < ARRAY_SIZE(watched_bytes); i++) {
		struct perf_event_attr watchpoint =
			make_watchpoint_attr((unsigned long)&watched_bytes[i], 0);
		struct ring *ring = ring_open(&attr, RING_PAGES);
		int fd;

		/* This is likely to hold a sample when the watchpoint is installed. */
		ring_enable(ring);
		run_loop(run_registers);
		watchpoint.disabled = 0;
		watchpoint.sample_period = 0;
		fd = CHECK_SYSCALL(event_open(&watchpoint, 0, -1, -1));
		run_loop(run_chase);
		store_byte(&watched_bytes[i]);
		ring_disable(ring);
		EXPECT_EQ(1, event_read_count(&watchpoint, fd).value);
		EXPECT_EQ(i < 3, check_samples(_metadata, ring) > 0);
	}
}

/* Any SIGTRAP would stop the tracee, and any other debug exception would clear its DR6. */
TEST(debugger_sees_nothing)
{
	const long dr6_offset = offsetof(struct user, u_debugreg[6]), dr6 = 0xffff0ff2;
	pid_t child = CHECK_SYSCALL(fork());
	int status;

	if (!child) {
		create_area();
		CHECK_SYSCALL(ptrace(PTRACE_TRACEME, 0, NULL, NULL));
		raise(SIGSTOP);
		raise(check_samples(_metadata, record_loop(make_attr(), run_chase)) ? SIGUSR1 :
										      SIGUSR2);
		_exit(0);
	}
	CHECK_SYSCALL(waitpid(child, &status, 0));
	CHECK_SYSCALL(ptrace(PTRACE_POKEUSER, child, dr6_offset, dr6));
	CHECK_SYSCALL(ptrace(PTRACE_CONT, child, NULL, NULL));
	CHECK_SYSCALL(waitpid(child, &status, 0));
	EXPECT_EQ(SIGUSR1, WSTOPSIG(status));
	EXPECT_EQ(dr6, ptrace(PTRACE_PEEKUSER, child, dr6_offset, NULL));
	kill(child, SIGKILL);
}

/* Return false if no tick arrives within a loop's basic block. */
static bool ticks_interrupt_any_instruction(void)
{
	struct perf_event_attr attr = make_attr();
	bool found = false;
	struct ring *ring;
	struct sample s;

	create_area();
	attr.precise_ip = 0;
	ring = record_loop(attr, run_gather);
	while (ring_read_sample(ring, &s))
		found |= s.ip > (unsigned long)run_gather && s.ip < (unsigned long)run_chase - 1;
	ring_close(ring);
	return found;
}

int main(int argc, char **argv)
{
	require_root();
	if (!ticks_interrupt_any_instruction())
		ksft_exit_skip("timer interrupts arrive only at branches, as without -icount\n");
	return test_harness_run(argc, argv);
}
#else
int main(void)
{
	ksft_exit_skip("needs x86-64\n");
}
#endif
