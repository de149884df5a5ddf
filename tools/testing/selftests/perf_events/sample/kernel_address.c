// SPDX-License-Identifier: GPL-2.0
/* The physical address and page size of kernel addresses, sampled with breakpoints. */
#include <fcntl.h>
#include <asm/perf_regs.h>
#include <linux/elf.h>
#include <linux/hw_breakpoint.h>

#include "kselftest_harness.h"
#include "lib/bpf.h"
#include "lib/ring.h"
#include "lib/system.h"

#ifdef __x86_64__

/* Read RAM through the direct map, which /proc/kcore describes. */
static bool read_phys(__u64 phys, void *buffer, size_t size)
{
	int fd = open("/proc/kcore", O_RDONLY);
	struct elf64_phdr segment;
	struct elf64_hdr elf;

	if (fd < 0 && (errno == ENOENT || errno == EPERM))
		return false;
	CHECK_SYSCALL(read(CHECK_SYSCALL(fd), &elf, sizeof(elf)));
	for (int i = 0; i < elf.e_phnum; i++) {
		CHECK_SYSCALL(pread(fd, &segment, sizeof(segment),
				    elf.e_phoff + i * sizeof(segment)));
		if (segment.p_type == PT_LOAD && segment.p_paddr != -1 &&
		    phys - segment.p_paddr < segment.p_memsz)
			return CHECK_SYSCALL(pread(fd, buffer, size,
						   segment.p_offset + phys - segment.p_paddr));
	}
	die("%#llx is not in RAM", phys);
}

static void check_bytes(struct __test_metadata *_metadata, const struct sample *s,
			const void *expected, size_t size)
{
	char actual[64];

	ASSERT_NE(0, s->phys_addr);
	ASSERT_NE(0, s->data_page_size);
	ASSERT_EQ(s->addr % s->data_page_size, s->phys_addr % s->data_page_size);
	if (!read_phys(s->phys_addr, actual, size))
		SKIP(return, "/proc/kcore is absent or locked down");
	EXPECT_EQ(0, memcmp(expected, actual, size));
}

static struct ring *open_breakpoint_ring(__u64 addr, int type)
{
	struct perf_event_attr attr = make_watchpoint_attr(addr, ADDR_FIELDS);

	attr.bp_type = type;
	if (type == HW_BREAKPOINT_X)
		attr.bp_len = sizeof(long);
	attr.disabled = 0;
	return ring_open(&attr, 4);
}

TEST(kernel_image)
{
	__u64 addr = kallsyms_get_addr("linux_proc_banner");
	struct ring *ring;
	struct sample s;

	if (!addr)
		SKIP(return, "linux_proc_banner is not in /proc/kallsyms");
	ring = open_breakpoint_ring(addr, HW_BREAKPOINT_RW);
	read_number("/proc/version");
	ring_find_sample(ring, (void *)addr, &s);
	check_bytes(_metadata, &s, "%s version %s", 13);
}

TEST(kernel_stack)
{
	struct perf_event_attr attr = make_event_attr(PERF_TYPE_SOFTWARE,
						      PERF_COUNT_SW_CONTEXT_SWITCHES,
						      PERF_SAMPLE_REGS_INTR);
	struct ring *ring;
	struct sample s;
	__u64 addr;

	attr.sample_regs_intr = 1 << PERF_REG_X86_SP;
	ring = ring_open(&attr, 1);
	ring_enable(ring);
	while (!ring_read_sample(ring, &s))
		usleep(1000);
	/*
	 * Watch a word of pt_regs, at the top of the stack. At a lower address the CPU may
	 * push an interrupt's frame onto the watchpoint, and QEMU then loses that interrupt.
	 */
	addr = (s.regs_intr.value[PERF_REG_X86_SP] | (PAGE_BYTES - 1)) + 1 - 12 * sizeof(long);
	ring = open_breakpoint_ring(addr, HW_BREAKPOINT_W);
	getppid();
	ring_find_sample(ring, (void *)addr, &s);
	ASSERT_NE(0, s.phys_addr);
	EXPECT_EQ(addr % PAGE_BYTES, s.phys_addr % PAGE_BYTES);
	EXPECT_LE(PAGE_BYTES, s.data_page_size);
}

TEST(vmalloc)
{
	struct array_map map;
	struct ring *ring;
	struct sample s;
	int prog;

	if (!bpf_is_supported())
		SKIP(return, "no bpf() system call");
	map = array_map_create(sizeof(__u64));
	prog = prog_load_map_address(map);
	prog_run(prog, NULL, 0);
	ring = open_breakpoint_ring(*(__u64 *)map.data, HW_BREAKPOINT_RW);
	prog_run(prog, NULL, 0);
	ring_find_sample(ring, *(void **)map.data, &s);
	ASSERT_NE(0, get_phys_addr(map.data));
	EXPECT_EQ(get_phys_addr(map.data), s.phys_addr);
	EXPECT_EQ(PAGE_BYTES, s.data_page_size);
}

/* JIT-compiled BPF is in the module address range. */
TEST(module_space)
{
	struct bpf_prog_info info = {};
	union bpf_attr attr;
	struct ring *ring;
	struct sample s;
	__u64 addr = 0;
	char code[32];

	if (!bpf_is_supported())
		SKIP(return, "no bpf() system call");
	info.nr_jited_ksyms = 1;
	info.jited_ksyms = (unsigned long)&addr;
	info.jited_prog_len = sizeof(code);
	info.jited_prog_insns = (unsigned long)code;
	memset(&attr, 0, sizeof(attr));
	attr.info.bpf_fd = prog_load_map_address(array_map_create(sizeof(__u64)));
	attr.info.info = (unsigned long)&info;
	attr.info.info_len = sizeof(info);
	bpf_call(BPF_OBJ_GET_INFO_BY_FD, &attr);
	if (!addr)
		SKIP(return, "no BPF JIT");
	ring = open_breakpoint_ring(addr, HW_BREAKPOINT_X);
	prog_run(attr.info.bpf_fd, NULL, 0);
	ring_find_sample(ring, (void *)addr, &s);
	check_bytes(_metadata, &s, code,
		    MIN(MIN(sizeof(code), info.jited_prog_len), PAGE_BYTES - addr % PAGE_BYTES));
}

#endif /* __x86_64__ */

int main(int argc, char **argv)
{
	require_root();
	override_setting("/proc/sys/net/core/bpf_jit_enable", 1);
	return test_harness_run(argc, argv);
}
