// SPDX-License-Identifier: GPL-2.0
/*
 * Single-stepping gives the PMU model a program's real events, and is invisible
 * to the program.
 */
#define _GNU_SOURCE
#include <pthread.h>
#include <setjmp.h>
#include <stddef.h>
#include <linux/hw_breakpoint.h>
#include <sys/ioctl.h>
#include <sys/ptrace.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <sys/user.h>

#include "kselftest_harness.h"
#include "lib/ring.h"
#include "lib/system.h"
#include "model.h"

#ifdef __x86_64__

#define TRAP_FLAG	0x100
#define ALL_LOADS	0x81d0
#define ALL_STORES	0x82d0
#define TIMEOUT_SECONDS	120

/* Instructions that use the stack must skip the red zone. */
#define ON_STACK(text)	"lea -128(%%rsp), %%rsp; " text "; lea 128(%%rsp), %%rsp"
#define NOINLINE	__attribute__((__noipa__))

static int open_counter(__u64 config)
{
	struct perf_event_attr attr = make_event_attr(PERF_TYPE_HARDWARE, config, 0);

	attr.sample_period = 0;
	attr.disabled = 0;
	attr.inherit = 1;
	attr.exclude_kernel = 1;
	return CHECK_SYSCALL(event_open(&attr, 0, -1, -1));
}

FIXTURE(stepping) {
	int fd;
};

FIXTURE_SETUP(stepping)
{
	const char *missing = model_set_execution("exact");

	if (missing)
		SKIP(return, "%s", missing);
	self->fd = open_counter(PERF_COUNT_HW_INSTRUCTIONS);
}

FIXTURE_TEARDOWN(stepping)
{
	close(self->fd);
}

/* Call @check until 5000 more instructions were stepped. Return false if a call fails. */
static bool check_repeatedly(bool (*check)(void), int iterations)
{
	__u64 min_steps = model_get_stat("steps") + 5000;

	do {
		for (int i = 0; i < iterations; i++)
			if (!check())
				return false;
	} while (model_get_stat("steps") < min_steps);
	return true;
}

static bool check_pushed_flags(void)
{
	long flags, after_ss;

	asm volatile(ON_STACK("pushf; pop %0") : "=r"(flags));
	asm volatile(ON_STACK("mov %%ss, %k0; mov %k0, %%ss; pushf; pop %0") : "=r"(after_ss));
	return !((flags | after_ss) & TRAP_FLAG);
}

static bool check_system_call(void)
{
	long nr = SYS_getpid, r11;

	asm volatile("syscall; mov %%r11, %1" : "+a"(nr), "=r"(r11) : : "rcx", "r11");
	return nr == getpid() && !(r11 & TRAP_FLAG);
}

static bool check_rep_prefix(void)
{
	char from[16] = "fifteen letters", to[16] = "", *si = from, *di = to;
	long cx = sizeof(from);

	asm volatile("rep movsb" : "+S"(si), "+D"(di), "+c"(cx) : : "memory");
	return !cx && !strcmp(from, to);
}

static long nr_signals, signal_frame_flags;

static void record_signal(int sig, siginfo_t *info, void *context)
{
	greg_t *regs = ((ucontext_t *)context)->uc_mcontext.gregs;

	nr_signals++;
	signal_frame_flags |= regs[REG_EFL];
	if (sig == SIGSEGV)
		regs[REG_RAX] = (greg_t)&nr_signals;
}

static void install_handler(int sig)
{
	struct sigaction action = { .sa_sigaction = record_signal, .sa_flags = SA_SIGINFO };

	CHECK_SYSCALL(sigaction(sig, &action, NULL));
	nr_signals = 0;
}

static bool check_page_fault(void)
{
	long ax = 0;

	install_handler(SIGSEGV);
	asm volatile("mov (%0), %0" : "+a"(ax) : : "memory");
	return nr_signals == 1 && !(signal_frame_flags & TRAP_FLAG);
}

static bool check_own_trap_flag(void)
{
	install_handler(SIGTRAP);
	/* The three instructions after the first POPF trap. */
	asm volatile(ON_STACK("pushf; orl $0x100, (%%rsp); popf; "
			      "pushf; andl $~0x100, (%%rsp); popf; int3") : : : "memory", "cc");
	return nr_signals == 4;
}

/* Jump to 32-bit code that pushes its flags and makes a 32-bit system call. */
static bool check_compat_code(void)
{
	/* mov %rsp, %rbx; lea 8192(%rsi), %rsp; ljmp *64(%rsi); mov %rbx, %rsp; ret */
	static const char code64[] = { 0x48, 0x89, 0xe3, 0x48, 0x8d, 0xa6, 0, 0x20, 0, 0,
				     0xff, 0x6e, 64, 0x48, 0x89, 0xdc, 0xc3 };
	/* pushf; pop %edx; mov $20, %eax; int $0x80; ljmp */
	static const char code32[] = { 0x9c, 0x5a, 0xb8, 20, 0, 0, 0, 0xcd, 0x80, 0xea };
	struct far_pointer { __u32 ip; __u16 cs; };
	static char *page;
	long ax, dx;

	if (!page) {
		page = map_pages(2 * PAGE_BYTES, PROT_READ | PROT_WRITE | PROT_EXEC,
				 MAP_PRIVATE | MAP_ANONYMOUS | MAP_32BIT, -1);
		memcpy(page, code64, sizeof(code64));
		memcpy(mempcpy(page + 32, code32, sizeof(code32)),
		       &(struct far_pointer){ (long)page + 13, 0x33 }, 6);
		memcpy(page + 64, &(struct far_pointer){ (long)page + 32, 0x23 }, 6);
	}
	asm volatile(ON_STACK("call *%%rsi")
		     : "=a"(ax), "=d"(dx) : "S"(page)
		     : "rbx", "r8", "r9", "r10", "r11", "memory");
	return (int)ax == getpid() && !(dx & TRAP_FLAG);
}

TEST_F_TIMEOUT(stepping, instructions, TIMEOUT_SECONDS)
{
	EXPECT_TRUE(check_repeatedly(check_pushed_flags, 200));
	EXPECT_TRUE(check_repeatedly(check_system_call, 50));
	EXPECT_TRUE(check_repeatedly(check_rep_prefix, 50));
	EXPECT_TRUE(check_repeatedly(check_compat_code, 20));
}

TEST_F_TIMEOUT(stepping, exceptions, TIMEOUT_SECONDS)
{
	EXPECT_TRUE(check_repeatedly(check_page_fault, 20));
	EXPECT_TRUE(check_repeatedly(check_own_trap_flag, 5));
}

TEST_F_TIMEOUT(stepping, timer_signals, TIMEOUT_SECONDS)
{
	struct itimerval periodic = { { 0, 3000 }, { 0, 3000 } }, disarmed = {};

	install_handler(SIGALRM);
	CHECK_SYSCALL(setitimer(ITIMER_REAL, &periodic, NULL));
	while (nr_signals < 100)
		asm volatile("" : : : "memory");
	CHECK_SYSCALL(setitimer(ITIMER_REAL, &disarmed, NULL));
	EXPECT_EQ(0, signal_frame_flags & TRAP_FLAG);
	EXPECT_LT(0, model_get_stat("steps"));
}

static void *run_thread(void *arg)
{
	return check_repeatedly(check_pushed_flags, 100) ? arg : NULL;
}

TEST_F_TIMEOUT(stepping, fork_exec_threads, TIMEOUT_SECONDS)
{
	pid_t child = CHECK_SYSCALL(fork());
	pthread_t id;
	void *result;

	if (!child)
		_exit(check_pushed_flags() ? execl("/bin/true", "true", NULL) : 1);
	ASSERT_EQ(0, pthread_create(&id, NULL, run_thread, self));
	EXPECT_NE(NULL, run_thread(self));
	ASSERT_EQ(0, pthread_join(id, &result));
	EXPECT_NE(NULL, result);
	wait_for_child(child);
}

static struct user_regs_struct resume_child(pid_t child, int request, int sig)
{
	struct user_regs_struct regs;
	int status;

	CHECK_SYSCALL(ptrace(request, child, 0, 0));
	CHECK_SYSCALL(waitpid(child, &status, 0));
	if (!WIFSTOPPED(status) || WSTOPSIG(status) != sig)
		die("child status=%#x, expected a stop with signal %d", status, sig);
	CHECK_SYSCALL(ptrace(PTRACE_GETREGS, child, 0, &regs));
	return regs;
}

#define DEBUG_REG(n)	offsetof(struct user, u_debugreg[n])

TEST_F_TIMEOUT(stepping, debugger, TIMEOUT_SECONDS)
{
	static long watched;
	struct user_regs_struct regs;
	pid_t child = CHECK_SYSCALL(fork());
	__u64 start;

	if (!child) {
		CHECK_SYSCALL(ptrace(PTRACE_TRACEME, 0, 0, 0));
		asm volatile("int3; int3; .rept 8; nop; .endr; 1: incq %0; jmp 1b"
			     : "+m"(watched));
	}
	CHECK_SYSCALL(waitpid(child, NULL, 0));
	start = resume_child(child, PTRACE_CONT, SIGTRAP).rip;
	for (int i = 1; i <= 4; i++)
		EXPECT_EQ(start + i, resume_child(child, PTRACE_SINGLESTEP, SIGTRAP).rip);

	/* Each write stops the child once, with the watchpoint as the only cause in DR6. */
	CHECK_SYSCALL(ptrace(PTRACE_POKEUSER, child, DEBUG_REG(0), &watched));
	CHECK_SYSCALL(ptrace(PTRACE_POKEUSER, child, DEBUG_REG(7), 0x10001));
	for (int i = 1; i <= 4; i++) {
		regs = resume_child(child, PTRACE_CONT, SIGTRAP);
		EXPECT_EQ(0, regs.eflags & TRAP_FLAG);
		EXPECT_EQ(1, ptrace(PTRACE_PEEKUSER, child, DEBUG_REG(6), 0) & 0x400f);
		EXPECT_EQ(i, ptrace(PTRACE_PEEKDATA, child, &watched, 0));
	}
	CHECK_SYSCALL(kill(child, SIGKILL));
	CHECK_SYSCALL(waitpid(child, NULL, 0));
}

static NOINLINE void do_nothing(void)
{
}

/* Return the wait status of a child that calls @function. */
static int call_in_child(void (*function)(void))
{
	pid_t child = CHECK_SYSCALL(fork());
	int status;

	if (!child) {
		function();
		_exit(0);
	}
	CHECK_SYSCALL(waitpid(child, &status, 0));
	return status & 0x7f;
}

/* A step to an address in a disabled debug register sets that register's bit in DR6. */
TEST_F_TIMEOUT(stepping, disabled_debug_registers, TIMEOUT_SECONDS)
{
	struct perf_event_attr attr = make_watchpoint_attr((long)do_nothing, 0);

	pin_to_cpu(0);
	EXPECT_EQ(SIGSEGV, call_in_child(NULL));
	attr.bp_type = HW_BREAKPOINT_X;
	attr.bp_len = sizeof(long);
	attr.disabled = 0;
	close(CHECK_SYSCALL(event_open(&attr, 0, -1, -1)));
	EXPECT_EQ(0, call_in_child(do_nothing));
}

/* The limit covers all of a thread's steps, however often its counter is enabled. */
TEST(step_limit)
{
	char saved_limit[32];
	int fd;

	if (!*model_get_profile())
		SKIP(return, "the PMU model is not running");
	if (!model_set_execution("sampled"))
		SKIP(return, "requires an emulator without the plugin");
	model_set_execution("auto");
	snprintf(saved_limit, sizeof(saved_limit), "%.31s", model_read(MODEL_DIR "exact_steps"));
	model_write(MODEL_DIR "exact_steps", "5000");
	fd = open_counter(PERF_COUNT_HW_INSTRUCTIONS);
	for (int i = 0; i < 5; i++) {
		CHECK_SYSCALL(ioctl(fd, PERF_EVENT_IOC_ENABLE, 0));
		asm volatile("mov $3000, %%ecx; 1: loop 1b" : : : "rcx");
		CHECK_SYSCALL(ioctl(fd, PERF_EVENT_IOC_DISABLE, 0));
	}
	model_write(MODEL_DIR "exact_steps", saved_limit);
	/* The limit includes the system calls, which are not stepped. */
	EXPECT_GE(5000, model_get_stat("steps"));
	EXPECT_LE(4990, model_get_stat("steps"));
}

FIXTURE(events) {};

FIXTURE_VARIANT(events) {
	const char *mode;
	int syscall_branches;
};

FIXTURE_VARIANT_ADD(events, exact) { "exact", 0 };
FIXTURE_VARIANT_ADD(events, sampled) { "sampled", 1 };

FIXTURE_SETUP(events)
{
	const char *missing = model_set_execution(variant->mode);

	if (missing)
		SKIP(return, "%s", missing);
	if (strstr("p4 penryn ivybridge", model_get_profile()))
		SKIP(return, "requires Haswell or later");
}

FIXTURE_TEARDOWN(events) {}

/* Return the count of @fd for a loop of 9 instructions, with 3 near branches. */
static NOINLINE __u64 count_loop_events(int fd, long iterations)
{
	__u64 before, after;
	char buffer[8];

	CHECK_SYSCALL(read(fd, &before, sizeof(before)));
	asm volatile("1: mov %1, %%rdi; mov $8, %%ecx; rep stosb; jrcxz 2f; "
		     "2: mov %2, %%eax; syscall; loop 3f; 3: dec %0; jnz 1b"
		     : "+r"(iterations) : "r"(buffer), "i"(SYS_getpid)
		     : "rax", "rcx", "rdi", "r11", "memory");
	CHECK_SYSCALL(read(fd, &after, sizeof(after)));
	return after - before;
}

TEST_F_TIMEOUT(events, exact_counts, TIMEOUT_SECONDS)
{
	int insns = open_counter(PERF_COUNT_HW_INSTRUCTIONS);
	int branches = open_counter(PERF_COUNT_HW_BRANCH_INSTRUCTIONS);

	EXPECT_EQ(9 * 200, count_loop_events(insns, 300) - count_loop_events(insns, 100));
	EXPECT_EQ((3 + variant->syscall_branches) * 200,
		  count_loop_events(branches, 300) - count_loop_events(branches, 100));
}

static __thread long in_tls;
static long array[64];

static NOINLINE void access_memory(void)
{
	asm volatile("mov %0, %%r9; mov $2, %%r10d; "
		     "mov (%%r9), %%rax; "			/* loads 0 */
		     "mov %%rax, -8(%%r9,%%r10,8); "		/* stores 1 */
		     "lock incq 16(%%r9); "			/* updates 2 */
		     "cmpq $0, 24(%%r9); "			/* loads 3 */
		     "lea 32(%%r9), %%rsi; nopl 32(%%r9); prefetcht0 32(%%r9); "
		     "vmovdqu 48(%%r9,%%r10,8), %%xmm0; "	/* loads 8 */
		     "vmovdqu %%xmm0, 80(%%r9); "		/* stores 10 */
		     "movq %%xmm0, %1; "			/* stores 12 */
		     "lea 128(%%r9), %%rdi; mov $2, %%ecx; "
		     "rep movsq; rep movsq; "			/* 4 and 5 to 16 and 17 */
		     "xchg %%rdi, %%rsp; push %%rax; pop %%rax; "	/* stores and loads 17 */
		     "xchg %%rdi, %%rsp; incq %2"
		     : : "r"(array), "m"(array[12]), "m"(in_tls)
		     : "rax", "rcx", "rsi", "rdi", "r9", "r10", "xmm0", "memory");
}

static long count_context_switches(void)
{
	struct rusage usage;

	CHECK_SYSCALL(getrusage(RUSAGE_THREAD, &usage));
	return usage.ru_nvcsw + usage.ru_nivcsw;
}

/*
 * Return a ring with the samples of one access_memory() call. The driver starts
 * a counter at least 2 events before overflow, so a context switch loses one
 * sample at sample_period=1. Repeat until a call runs without one.
 */
static struct ring *record_accesses(struct perf_event_attr *attr)
{
	for (;;) {
		struct ring *ring = ring_open(attr, 16);
		long nr_switches = count_context_switches();

		ring_enable(ring);
		access_memory();
		ring_disable(ring);
		if (count_context_switches() == nr_switches)
			return ring;
		ring_close(ring);
	}
}

/* Return the sampled indices of array[] as text, with "T" for an access to in_tls. */
static const char *format_accesses(__u64 config)
{
	struct perf_event_attr attr = make_event_attr(PERF_TYPE_RAW, config, PERF_SAMPLE_ADDR);
	static char text[256];
	struct ring *ring;
	struct sample s;
	char *end = text;

	attr.precise_ip = 1;
	attr.exclude_kernel = 1;
	ring = record_accesses(&attr);
	*end = '\0';
	while (ring_read_sample(ring, &s) && end < text + sizeof(text) - 8) {
		if (s.addr - (long)array < sizeof(array))
			end += sprintf(end, "%td ", (long *)s.addr - array);
		else if (s.addr == (long)&in_tls)
			end += sprintf(end, "T");
	}
	ring_close(ring);
	return text;
}

/* Only single steps give a record for each access of a basic block. */
TEST_F_TIMEOUT(stepping, addresses, TIMEOUT_SECONDS)
{
	if (strstr("p4 penryn ivybridge haswell", model_get_profile()))
		SKIP(return, "requires Skylake or later, for sample_period=1");
	EXPECT_STREQ("0 2 3 8 4 5 17 T", format_accesses(ALL_LOADS));
	EXPECT_STREQ("1 2 10 12 16 17 17 T", format_accesses(ALL_STORES));
}

static jmp_buf jump_buffer;

static NOINLINE void recurse(int depth)
{
	if (depth > 0)
		recurse(depth - 1);
	else if (!depth)
		longjmp(jump_buffer, 1);
	asm volatile("");
}

static NOINLINE void run_loop(void)
{
	asm volatile("mov $300, %%ecx; spin_loop: loop spin_loop" : : : "rcx");
}

/* longjmp() and a signal both unbalance a stack that only counts calls and returns. */
static NOINLINE void unwind_then_loop(void)
{
	if (!setjmp(jump_buffer))
		recurse(3);
	install_handler(SIGUSR1);
	raise(SIGUSR1);
	usleep(1);
	run_loop();
	asm volatile("");
}

TEST_F_TIMEOUT(events, call_stack, TIMEOUT_SECONDS)
{
	struct perf_event_attr attr = make_event_attr(PERF_TYPE_HARDWARE,
						      PERF_COUNT_HW_INSTRUCTIONS,
						      PERF_SAMPLE_IP | PERF_SAMPLE_BRANCH_STACK);
	struct ring *ring;
	struct sample s;
	int nr_checked = 0;
	__u64 loop;

	asm("lea spin_loop(%%rip), %0" : "=r"(loop));
	attr.sample_period = 41;
	attr.exclude_kernel = 1;
	attr.branch_sample_type = PERF_SAMPLE_BRANCH_USER | PERF_SAMPLE_BRANCH_CALL_STACK;
	ring = ring_open(&attr, 16);
	ring_enable(ring);
	unwind_then_loop();
	ring_disable(ring);
	while (ring_read_sample(ring, &s)) {
		if (s.ip != loop)
			continue;
		ASSERT_EQ(2, s.nr_branches);
		EXPECT_EQ((long)run_loop, s.branches[0].to);
		EXPECT_EQ((long)unwind_then_loop, s.branches[1].to);
		nr_checked++;
	}
	EXPECT_LE(5, nr_checked);
}

#endif /* __x86_64__ */

TEST_HARNESS_MAIN
