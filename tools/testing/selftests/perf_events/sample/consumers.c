// SPDX-License-Identifier: GPL-2.0
/* The other consumers of a sample: BPF programs, signals and wake-ups. */
#include <poll.h>
#include <linux/bpf_perf_event.h>
#include <sys/ioctl.h>

#include "kselftest_harness.h"
#include "lib/bpf.h"
#include "lib/ring.h"
#include "lib/system.h"

/* Accept only samples of @addr. Return the location where the program stores their period. */
static __u64 *attach_address_filter(int event_fd, void *addr)
{
	struct array_map map = array_map_create(2 * sizeof(__u64));
	const struct bpf_insn insns[] = {
		BPF_MOV64_IMM(BPF_REG_0, 0),
		BPF_LD_MAP_VALUE(BPF_REG_2, map.fd, 0),
		BPF_LDX_MEM(BPF_DW, BPF_REG_3, BPF_REG_2, 0),
		BPF_LDX_MEM(BPF_DW, BPF_REG_4, BPF_REG_1,
			    offsetof(struct bpf_perf_event_data, addr)),
		BPF_JMP_REG(BPF_JNE, BPF_REG_3, BPF_REG_4, 3),
		BPF_LDX_MEM(BPF_DW, BPF_REG_4, BPF_REG_1,
			    offsetof(struct bpf_perf_event_data, sample_period)),
		BPF_STX_MEM(BPF_DW, BPF_REG_2, BPF_REG_4, sizeof(__u64)),
		BPF_MOV64_IMM(BPF_REG_0, 1),
		BPF_EXIT_INSN(),
	};
	__u64 *words = map.data;

	words[0] = (unsigned long)addr;
	CHECK_SYSCALL(ioctl(event_fd, PERF_EVENT_IOC_SET_BPF,
			    prog_load(BPF_PROG_TYPE_PERF_EVENT, insns, sizeof(insns))));
	return &words[1];
}

/* With a program attached, a sample is prepared twice, and must not grow. */
TEST(bpf_reads_the_sample)
{
	struct perf_event_attr attr = make_fault_attr(ALL_FIELDS);
	char *addr = map_anon(PAGE_BYTES);
	struct ring *ring;
	struct sample s;
	__u64 *period;

	if (!bpf_is_supported())
		SKIP(return, "no bpf() system call");
	attr.sample_regs_user = VALID_REGS_MASK;
	attr.sample_regs_intr = VALID_REGS_MASK;
	attr.sample_stack_user = 128;
	ring = ring_open(&attr, 4);
	period = attach_address_filter(ring->fd, addr);
	ring_enable(ring);
	trigger_page_faults(3);
	store_byte(addr);
	trigger_page_faults(3);
	ring_disable(ring);
	ASSERT_TRUE(ring_read_sample(ring, &s));
	EXPECT_EQ(1, *period);
	EXPECT_EQ(get_phys_addr(addr), s.phys_addr);
	EXPECT_EQ(128, s.stack_size);
	EXPECT_FALSE(ring_read_sample(ring, &s));
}

/* Write 200 records, so that they wrap around the ring at many different offsets. */
static void check_output(struct __test_metadata *_metadata, size_t size, size_t packet_size)
{
	struct perf_event_attr attr = make_event_attr(PERF_TYPE_SOFTWARE, PERF_COUNT_SW_BPF_OUTPUT,
						      PERF_SAMPLE_TID | PERF_SAMPLE_RAW |
							      PERF_SAMPLE_DATA_SRC);
	struct ring *ring = ring_open(&attr, 1);
	struct output_prog output = output_prog_create(ring->fd, size, packet_size);
	char packet[128];
	struct sample s;

	memset(packet, 0x6b, sizeof(packet));
	ring_enable(ring);
	for (int i = 0; i < 200; i++) {
		ASSERT_EQ(0, packet_size ? prog_run(output.prog, packet, sizeof(packet)) :
					   prog_run(output.prog, NULL, 0));
		ASSERT_TRUE(ring_read_sample(ring, &s));
		ASSERT_EQ(gettid(), s.tid);
		ASSERT_EQ(roundup(size + packet_size + 4, 8) - 4, s.raw_size);
		ASSERT_EQ(0, memcmp(s.raw, output.map.data, size));
		ASSERT_EQ(0, memcmp(s.raw + size, packet, packet_size));
		ASSERT_EQ(PERF_MEM_OP_NA, (int)s.data_src.mem_op);
	}
	ring_close(ring);
}

TEST(bpf_output)
{
	const size_t sizes[] = { 0, 1, 4, 5, 60, 1003 };

	if (!bpf_is_supported())
		SKIP(return, "no bpf() system call");
	for (int i = 0; i < ARRAY_SIZE(sizes); i++)
		check_output(_metadata, sizes[i], 0);
}

/* The packet is a second fragment, with its own copy callback. */
TEST(bpf_output_with_a_packet)
{
	if (!bpf_is_supported())
		SKIP(return, "no bpf() system call");
	check_output(_metadata, 13, 101);
}

static void *trap_addr;

static void handle_sigtrap(int signo, siginfo_t *info, void *context)
{
	trap_addr = info->si_addr;
}

TEST(sigtrap_has_the_address)
{
	struct sigaction action = { .sa_sigaction = handle_sigtrap, .sa_flags = SA_SIGINFO };
	static char watched_byte;
	struct perf_event_attr attr = make_watchpoint_attr((unsigned long)&watched_byte, 0);

	attr.sigtrap = 1;
	attr.remove_on_exec = 1;
	attr.exclude_kernel = 1;
	attr.disabled = 0;
	CHECK_SYSCALL(sigaction(SIGTRAP, &action, NULL));
	if (!pmu_is_registered("breakpoint"))
		SKIP(return, "no breakpoint PMU");
	CHECK_SYSCALL(event_open(&attr, 0, -1, -1));
	store_byte(&watched_byte);
	EXPECT_EQ((void *)&watched_byte, __atomic_load_n(&trap_addr, __ATOMIC_RELAXED));
}

TEST(wakeup_events)
{
	static char watched_byte;
	struct perf_event_attr attr = make_watchpoint_attr((unsigned long)&watched_byte,
							   PERF_SAMPLE_IP);
	struct pollfd poll_fd = { .events = POLLIN };

	if (!pmu_is_registered("breakpoint"))
		SKIP(return, "no breakpoint PMU");
	attr.wakeup_events = 3;
	poll_fd.fd = event_open(&attr, 0, -1, -1);
	ring_enable(ring_map(&attr, poll_fd.fd, 1, false));
	for (int i = 1; i <= 9; i++) {
		store_byte(&watched_byte);
		EXPECT_EQ(!(i % 3), poll(&poll_fd, 1, i % 3 ? 1 : 10000));
	}
}

int main(int argc, char **argv)
{
	require_root();
	return test_harness_run(argc, argv);
}
