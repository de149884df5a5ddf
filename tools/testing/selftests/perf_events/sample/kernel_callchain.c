// SPDX-License-Identifier: GPL-2.0
/*
 * Kernel callchains through each kind of frame, while CONFIG_PERF_CALLCHAIN_VERIFY
 * compares them with the unwinder's. CALLCHAIN_TEST_MODULE names a module file whose
 * init function calls kmalloc(), and whose name is callchain_test.
 */
#include <fcntl.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>

#include "kselftest_harness.h"
#include "lib/bpf.h"
#include "lib/ring.h"
#include "lib/system.h"

#define VERIFY_DIRECTORY	"/sys/kernel/debug/perf_callchain/"
#define TIMEOUT_SECONDS		20
#define NR_MATCHES		20

FIXTURE(verified)
{
	long nr_verified, nr_mismatches, nr_samples;
	__u64 text_start, text_end;
	/* The callchain must pass through this range. */
	__u64 start, end;
	int fd;
};

FIXTURE_SETUP(verified)
{
	if (access(VERIFY_DIRECTORY, F_OK))
		SKIP(return, "no CONFIG_PERF_CALLCHAIN_VERIFY, or debugfs is not mounted");
	ASSERT_TRUE(override_setting(VERIFY_DIRECTORY "verify", 1));
	self->nr_verified = read_number(VERIFY_DIRECTORY "verified");
	self->nr_mismatches = read_number(VERIFY_DIRECTORY "mismatches");
	self->text_start = kallsyms_get_addr("_stext");
	self->text_end = kallsyms_get_addr("_etext");
}

FIXTURE_TEARDOWN(verified)
{
}

static void expect_section(FIXTURE_DATA(verified) *self, const char *start, const char *end)
{
	self->start = kallsyms_get_addr(start);
	self->end = kallsyms_get_addr(end);
}

static void expect_outside_core_text(FIXTURE_DATA(verified) *self)
{
	self->start = self->text_end;
	self->end = PERF_CONTEXT_MAX;
}

/* Return true if @s has an address in the expected range, and core text after it. */
static bool passes_through_range(FIXTURE_DATA(verified) *self, const struct sample *s)
{
	for (int i = 1; i + 1 < s->nr_ips; i++)
		if (s->ips[i] >= self->start && s->ips[i] < self->end &&
		    s->ips[i + 1] >= self->text_start && s->ips[i + 1] < self->text_end)
			return true;
	return false;
}

static struct ring *open_ring(struct perf_event_attr attr)
{
	attr.sample_type |= PERF_SAMPLE_CALLCHAIN;
	attr.exclude_callchain_user = 1;
	return ring_open(&attr, 64);
}

/* Run @workload until NR_MATCHES callchains have passed through the expected range. */
static void check_callchains(struct __test_metadata *_metadata, FIXTURE_DATA(verified) *self,
			     struct ring *ring, void (*workload)(int fd))
{
	time_t deadline = time(NULL) + TIMEOUT_SECONDS;
	int nr_matches = 0;
	struct sample s;

	while (nr_matches < NR_MATCHES) {
		ASSERT_LT(time(NULL), deadline);
		ring_enable(ring);
		workload(self->fd);
		ring_disable(ring);
		while (ring_read_sample(ring, &s)) {
			self->nr_samples += s.nr_ips > 0;
			nr_matches += passes_through_range(self, &s);
		}
	}
	EXPECT_GE(read_number(VERIFY_DIRECTORY "verified"), self->nr_verified + self->nr_samples);
	EXPECT_EQ(self->nr_mismatches, read_number(VERIFY_DIRECTORY "mismatches"));
}

static void open_files(int unused)
{
	for (int i = 0; i < 100; i++)
		close(CHECK_SYSCALL(open("/proc/self/stat", O_RDONLY)));
}

static struct ring *open_tracepoint(const char *name)
{
	return open_ring(make_tracepoint_attr(name, PERF_SAMPLE_RAW));
}

TEST_F(verified, system_call)
{
	expect_section(self, "_stext", "_etext");
	check_callchains(_metadata, self, open_tracepoint("kmem/kmem_cache_alloc"), open_files);
}

/* The walk starts on the interrupt stack, and continues in the interrupted system call. */
TEST_F(verified, tracepoint_in_interrupt)
{
	self->start = kallsyms_get_addr("asm_sysvec_apic_timer_interrupt");
	self->end = self->start + 64;
	check_callchains(_metadata, self, open_tracepoint("timer/hrtimer_expire_entry"),
			 open_files);
}

TEST_F(verified, timer_interrupt)
{
	struct perf_event_attr attr =
		make_event_attr(PERF_TYPE_SOFTWARE, PERF_COUNT_SW_CPU_CLOCK, 0);

	attr.sample_period = 500000;
	expect_section(self, "_stext", "_etext");
	check_callchains(_metadata, self, open_ring(attr), open_files);
}

TEST_F(verified, nmi)
{
	struct perf_event_attr attr =
		make_event_attr(PERF_TYPE_HARDWARE, PERF_COUNT_HW_CPU_CYCLES, 0);

	if (!pmu_is_registered("cpu"))
		SKIP(return, "no cpu PMU");
	attr.sample_period = 1000000;
	expect_section(self, "_stext", "_etext");
	check_callchains(_metadata, self, open_ring(attr), open_files);
}

/* The probed function's return address is a trampoline's, and must be restored. */
TEST_F(verified, kretprobe)
{
	struct perf_event_attr attr = {
		.size = sizeof(attr),
		.type = read_number("/sys/bus/event_source/devices/kprobe/type"),
		.config = 1,	/* retprobe */
		.kprobe_func = (unsigned long)"do_sys_openat2",
	};

	if (!pmu_is_registered("kprobe"))
		SKIP(return, "no kprobe PMU");
	CHECK_SYSCALL(event_open(&attr, 0, -1, -1));
	self->start = kallsyms_get_addr("__x64_sys_openat");
	self->end = self->start + 256;
	check_callchains(_metadata, self, open_tracepoint("kmem/kmem_cache_alloc"), open_files);
}

static void run_prog(int prog)
{
	prog_run(prog, NULL, 0);
}

TEST_F(verified, bpf_program)
{
	struct ring *ring;

	if (!bpf_is_supported() || !override_setting("/proc/sys/net/core/bpf_jit_enable", 1))
		SKIP(return, "no BPF JIT compiler");
	ring = open_ring(make_event_attr(PERF_TYPE_SOFTWARE, PERF_COUNT_SW_BPF_OUTPUT,
					 PERF_SAMPLE_RAW));
	self->fd = output_prog_create(ring->fd, 8, 0).prog;
	expect_outside_core_text(self);
	check_callchains(_metadata, self, ring, run_prog);
}

static void load_and_unload_module(int fd)
{
	CHECK_SYSCALL(syscall(__NR_finit_module, fd, "", 0));
	CHECK_SYSCALL(syscall(__NR_delete_module, "callchain_test", 0));
}

TEST_F(verified, module)
{
	if (!getenv("CALLCHAIN_TEST_MODULE"))
		SKIP(return, "CALLCHAIN_TEST_MODULE is not set");
	self->fd = CHECK_SYSCALL(open(getenv("CALLCHAIN_TEST_MODULE"), O_RDONLY));
	expect_outside_core_text(self);
	check_callchains(_metadata, self, open_tracepoint("kmem/kmalloc"), load_and_unload_module);
}

int main(int argc, char **argv)
{
	require_root();
	return test_harness_run(argc, argv);
}
