// SPDX-License-Identifier: GPL-2.0
/*
 * Sample the data addresses of a single-threaded program, through LD_PRELOAD.
 *
 * At each user-mode tick, the decoder of the harness image $HARNESS_IMAGE finds the
 * previous instruction. If that accesses memory, a breakpoint is set on it, and the
 * decoder computes the address at the hit. The results go to $TIMER_OUTPUT, as JSON.
 */
#include <asm/prctl.h>
#include <err.h>
#include <linux/hw_breakpoint.h>
#include <linux/perf_event.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdcountof.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <time.h>
#include <unistd.h>

#include "../../harness/host/host.h"
#include "../../harness/operand_abi.h"

#define TICK_PERIOD_NS		250000
#define MAX_TICKS		250000
#define CALIBRATION_HITS	1001
#define SEGMENT_FS		4

enum trap_source { TRAP_TIMER = 1, TRAP_BREAKPOINT };

/* @address is 0 unless the breakpoint fired before the next tick. */
static struct tick {
	__u64 address;
	int length, access, decode_ns, address_ns;
} ticks[MAX_TICKS];

static struct perf_event_attr breakpoint_attr;
static struct harness_cpu_state cpu_state;
static int tick_count, timer_fd, breakpoint_fd;
static atomic_int hit_count;
static struct tick *pending_tick;
static FILE *output;

static long read_clock_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * 1000000000 + now.tv_nsec;
}

static void arm_breakpoint(__u64 address)
{
	breakpoint_attr.bp_addr = address;
	breakpoint_attr.disabled = 0;
	if (ioctl(breakpoint_fd, PERF_EVENT_IOC_MODIFY_ATTRIBUTES, &breakpoint_attr))
		err(1, "cannot set a breakpoint at %#llx", address);
}

/* Copy the bytes before @ip to the end of @code, and return how many are readable. */
static int copy_code(__u8 code[HARNESS_CODE_WINDOW], const __u8 *ip)
{
	struct iovec source = { (void *)ip - HARNESS_CODE_WINDOW, HARNESS_CODE_WINDOW };
	struct iovec destination = { code, HARNESS_CODE_WINDOW };
	int size = (unsigned long)ip % PAGE_SIZE;

	if (size >= HARNESS_CODE_WINDOW)
		size = HARNESS_CODE_WINDOW;
	else if (process_vm_readv(getpid(), &destination, 1, &source, 1, 0) == HARNESS_CODE_WINDOW)
		return HARNESS_CODE_WINDOW;
	memcpy(code + HARNESS_CODE_WINDOW - size, ip - size, size);
	return size;
}

static void handle_tick(struct tick *tick, __u64 ip)
{
	long start_ns = read_clock_ns();
	struct harness_instruction previous;
	__u8 code[HARNESS_CODE_WINDOW];
	int size = copy_code(code, (const __u8 *)ip);

	SUBJECT->image->operand->decode_previous(code + sizeof(code) - size, size, true, &previous);
	*tick = (struct tick){
		.length = previous.length,
		.access = previous.access[0],
		.decode_ns = read_clock_ns() - start_ns,
	};
	if (tick->access) {
		pending_tick = tick;
		arm_breakpoint(ip - tick->length);
	}
}

static void handle_hit(struct tick *tick, const greg_t *regs)
{
	static const int register_indices[] = {
		REG_RAX, REG_RCX, REG_RDX, REG_RBX, REG_RSP, REG_RBP, REG_RSI, REG_RDI,
		REG_R8, REG_R9, REG_R10, REG_R11, REG_R12, REG_R13, REG_R14, REG_R15,
	};
	long start_ns = read_clock_ns();
	struct harness_instruction instruction;

	cpu_state.ip = regs[REG_RIP];
	for (size_t i = 0; i < countof(register_indices); i++)
		cpu_state.registers[i] = regs[register_indices[i]];
	SUBJECT->image->operand->decode((const __u8 *)cpu_state.ip, tick->length, true, &cpu_state,
					&instruction);
	tick->address = instruction.address[0];
	tick->address_ns = read_clock_ns() - start_ns;
}

static void handle_sigtrap(int signal_number, siginfo_t *info, void *context)
{
	const greg_t *regs = ((ucontext_t *)context)->uc_mcontext.gregs;
	/* si_perf_data follows si_addr, and glibc does not declare it. */
	enum trap_source source = ((const unsigned long *)&info->si_addr)[1];
	struct tick *tick = pending_tick;

	if (tick || source == TRAP_BREAKPOINT)
		ioctl(breakpoint_fd, PERF_EVENT_IOC_DISABLE, 0);
	pending_tick = nullptr;

	if (source == TRAP_TIMER) {
		if (tick_count < MAX_TICKS)
			handle_tick(&ticks[tick_count++], regs[REG_RIP]);
		return;
	}
	hit_count++;
	/* A hit inside this handler, as in ioctl(), is delivered later with other registers. */
	if (tick && (__u64)regs[REG_RIP] == breakpoint_attr.bp_addr)
		handle_hit(tick, regs);
}

static int open_event(struct perf_event_attr *attr, const char *name)
{
	int fd;

	attr->size = sizeof(*attr);
	attr->exclude_kernel = 1;
	attr->sigtrap = 1;
	attr->remove_on_exec = 1;
	fd = syscall(SYS_perf_event_open, attr, 0, -1, -1, PERF_FLAG_FD_CLOEXEC);
	if (fd < 0)
		err(1, "cannot open the %s event; see kernel.perf_event_paranoid", name);
	return fd;
}

static __attribute__((noipa)) void hit_breakpoint(void)
{
}

/* Print the times to arm, hit and disarm a breakpoint, with two system calls and a signal. */
static void print_breakpoint_times(void)
{
	hit_count = 0;
	for (int i = 0; i < CALIBRATION_HITS; i++) {
		long start_ns = read_clock_ns();

		arm_breakpoint((unsigned long)hit_breakpoint);
		hit_breakpoint();
		fprintf(output, "%s%ld", i ? "," : "", read_clock_ns() - start_ns);
	}
	if (hit_count != CALIBRATION_HITS)
		errx(1, "%d of %d breakpoints fired", hit_count, CALIBRATION_HITS);
}

static __attribute__((constructor)) void start_sampling(void)
{
	struct sigaction action = {
		.sa_sigaction = handle_sigtrap,
		.sa_flags = SA_SIGINFO | SA_RESTART,
	};
	struct perf_event_attr timer_attr = {
		.type = PERF_TYPE_SOFTWARE,
		.config = PERF_COUNT_SW_TASK_CLOCK,
		.sample_period = TICK_PERIOD_NS,
		.sig_data = TRAP_TIMER,
	};

	/* Map the image first: the heap could grow into its fixed address range. */
	load_kernel(getenv("HARNESS_IMAGE") ?: "$HARNESS_IMAGE");
	output = fopen(getenv("TIMER_OUTPUT") ?: "", "we");
	if (!output)
		err(1, "cannot create $TIMER_OUTPUT");
	if (syscall(SYS_arch_prctl, ARCH_GET_FS, &cpu_state.segment_bases[SEGMENT_FS]) ||
	    sigaction(SIGTRAP, &action, nullptr))
		err(1, "cannot read the FS base or handle SIGTRAP");

	breakpoint_attr = (struct perf_event_attr){
		.type = PERF_TYPE_BREAKPOINT,
		.sample_period = 1,
		.disabled = 1,
		.bp_type = HW_BREAKPOINT_X,
		.bp_addr = (unsigned long)hit_breakpoint,
		.bp_len = sizeof(long),
		.sig_data = TRAP_BREAKPOINT,
	};
	breakpoint_fd = open_event(&breakpoint_attr, "breakpoint");
	timer_fd = open_event(&timer_attr, "task-clock");
}

static __attribute__((destructor)) void write_results(void)
{
	close(timer_fd);
	pending_tick = nullptr;
	fprintf(output, "{\"period_ns\": %d, \"breakpoint_ns\": [", TICK_PERIOD_NS);
	print_breakpoint_times();
	fprintf(output, "], \"ticks\": [");
	for (const struct tick *tick = ticks; tick < ticks + tick_count; tick++)
		fprintf(output, "%s[%llu,%d,%d,%d]\n", tick > ticks ? "," : "", tick->address,
			tick->access, tick->decode_ns, tick->address_ns);
	fprintf(output, "]}\n");
	if (fclose(output))
		err(1, "cannot write $TIMER_OUTPUT");
}
