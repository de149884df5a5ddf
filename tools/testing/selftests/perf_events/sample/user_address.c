// SPDX-License-Identifier: GPL-2.0
/* The physical address and page size for each type of user mapping, compared with pagemap. */
#include <fcntl.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <linux/mman.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>

#include "kselftest_harness.h"
#include "lib/ring.h"
#include "lib/system.h"

#define OFFSET		0x123
#define OVERCOMMIT_PATH	"/proc/sys/vm/nr_overcommit_hugepages"
#define BALANCING_PATH	"/proc/sys/kernel/numa_balancing"
#define NSEC_PER_SEC		1000000000ULL

static sigjmp_buf segv_jump_buffer;

static void handle_sigsegv(int signo)
{
	siglongjmp(segv_jump_buffer, 1);
}

/* Sample one access to @addr, which may raise SIGSEGV. */
static void sample_access(struct perf_event_attr attr, char *addr, bool write, struct sample *s)
{
	struct ring *ring = ring_open(&attr, 4);

	signal(SIGSEGV, handle_sigsegv);
	ring_enable(ring);
	if (!sigsetjmp(segv_jump_buffer, 1))
		write ? store_byte(addr) : load_byte(addr);
	ring_disable(ring);
	signal(SIGSEGV, SIG_DFL);
	ring_find_sample(ring, addr, s);
	ring_close(ring);
}

/* Unlike a minor fault, this event is sampled before the fault is handled. */
static struct perf_event_attr make_pre_fault_attr(void)
{
	return make_event_attr(PERF_TYPE_SOFTWARE, PERF_COUNT_SW_PAGE_FAULTS, ADDR_FIELDS);
}

static void check_access(struct __test_metadata *_metadata, struct perf_event_attr attr,
			 char *addr, bool write, size_t size)
{
	struct sample s;

	sample_access(attr, addr, write, &s);
	ASSERT_NE(0, get_phys_addr(addr));
	EXPECT_EQ(get_phys_addr(addr), s.phys_addr);
	EXPECT_EQ(size, s.data_page_size);
}

/* Map an unpopulated area for one transparent huge page. Return NULL if a probe gets none. */
static char *map_thp(long size)
{
	unsigned char residency;
	char *probe;

	if (size < 0)
		return NULL;
	probe = map_huge(size);
	store_byte(probe);
	CHECK_SYSCALL(mincore(probe + size - PAGE_BYTES, PAGE_BYTES, &residency));
	CHECK_SYSCALL(munmap(probe, size));
	return residency & 1 ? map_huge(size) : NULL;
}

TEST(anonymous)
{
	check_access(_metadata, make_fault_attr(ADDR_FIELDS), map_anon(PAGE_BYTES) + OFFSET, true,
		     PAGE_BYTES);
}

TEST(file)
{
	int fd = CHECK_SYSCALL(open("/proc/self/exe", O_RDONLY));
	char *addr = map_pages(PAGE_BYTES, PROT_READ, MAP_PRIVATE, fd);

	check_access(_metadata, make_fault_attr(ADDR_FIELDS), addr + OFFSET, false, PAGE_BYTES);
}

TEST(zero_page)
{
	check_access(_metadata, make_fault_attr(ADDR_FIELDS), map_anon(PAGE_BYTES) + OFFSET, false,
		     PAGE_BYTES);
}

static void check_thp(struct __test_metadata *_metadata, bool write, bool protect)
{
	long size = read_number(THP_SIZE_PATH);
	char *addr = map_thp(size);

	if (!addr)
		SKIP(return, "no transparent huge pages");
	if (protect) {
		store_byte(addr);
		CHECK_SYSCALL(mprotect(addr, size, PROT_NONE));
	}
	check_access(_metadata, protect ? make_pre_fault_attr() : make_fault_attr(ADDR_FIELDS),
		     addr + size - OFFSET, write, size);
}

TEST(transparent_huge)
{
	check_thp(_metadata, true, false);
}

TEST(huge_zero_page)
{
	check_thp(_metadata, false, false);
}

TEST(transparent_huge_prot_none)
{
	check_thp(_metadata, true, true);
}

static void check_hugetlb(struct __test_metadata *_metadata, bool protect)
{
	long size = read_number(THP_SIZE_PATH);
	char *addr = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS |
			  MAP_HUGETLB | __builtin_ctzl(size) << MAP_HUGE_SHIFT, -1, 0);

	if (size < 0 || read_number(OVERCOMMIT_PATH) < 1)
		SKIP(return, "no PMD-sized hugetlb pool that allows overcommit");
	ASSERT_NE(MAP_FAILED, addr);
	if (protect) {
		store_byte(addr);
		CHECK_SYSCALL(mprotect(addr, size, PROT_NONE));
	}
	check_access(_metadata, protect ? make_pre_fault_attr() : make_fault_attr(ADDR_FIELDS),
		     addr + size - OFFSET, true, size);
}

TEST(hugetlb)
{
	check_hugetlb(_metadata, false);
}

TEST(hugetlb_prot_none)
{
	check_hugetlb(_metadata, true);
}

TEST(prot_none)
{
	char *addr = map_anon(PAGE_BYTES);

	store_byte(addr);
	CHECK_SYSCALL(mprotect(addr, PAGE_BYTES, PROT_NONE));
	check_access(_metadata, make_pre_fault_attr(), addr + OFFSET, false, PAGE_BYTES);
}

TEST(protection_key)
{
	char *addr = map_anon(PAGE_BYTES);
	int key = pkey_alloc(0, PKEY_DISABLE_ACCESS);

	if (key < 0 && (errno == ENOSPC || errno == EINVAL || errno == ENOSYS))
		SKIP(return, "no protection keys");
	ASSERT_LE(0, key);
	store_byte(addr);
	CHECK_SYSCALL(pkey_mprotect(addr, PAGE_BYTES, PROT_READ | PROT_WRITE, key));
	check_access(_metadata, make_pre_fault_attr(), addr + OFFSET, false, PAGE_BYTES);
}

static void *sleep_forever(void *unused)
{
	pause();
	return NULL;
}

TEST(numa_hinting)
{
	struct perf_event_attr attr = make_pre_fault_attr();
	struct ring *ring = ring_open(&attr, 16);
	char *addr = map_anon(PAGE_BYTES) + OFFSET;
	struct sample s = {};
	pthread_t thread;
	__u64 expected_phys = 0;

	if (read_number(BALANCING_PATH) != 1)
		SKIP(return, "no NUMA balancing");
	/* NUMA balancing skips the node-local pages of a single-threaded task. */
	ASSERT_EQ(0, pthread_create(&thread, NULL, sleep_forever, NULL));
	store_byte(addr);
	ring_enable(ring);
	while (s.addr != (unsigned long)addr) {
		if (read_clock_ns(CLOCK_THREAD_CPUTIME_ID) > 20 * NSEC_PER_SEC)
			SKIP(return, "no NUMA hinting fault at %p in 20 s of CPU time", addr);
		expected_phys = get_phys_addr(addr);	/* the fault may migrate the page */
		store_byte(addr);
		while (s.addr != (unsigned long)addr && ring_read_sample(ring, &s))
			;
	}
	EXPECT_EQ(expected_phys, s.phys_addr);
	EXPECT_EQ(PAGE_BYTES, s.data_page_size);
}

#ifdef __x86_64__
TEST(device_memory)
{
	const off_t bios = 0xf0000;
	int fd = open("/dev/mem", O_RDONLY);
	struct sample s;
	char *addr;

	if (fd < 0 && (errno == ENOENT || errno == EPERM))
		SKIP(return, "/dev/mem is absent or locked down");
	addr = mmap(NULL, PAGE_BYTES, PROT_READ, MAP_SHARED, CHECK_SYSCALL(fd), bios);
	ASSERT_NE(MAP_FAILED, addr);
	addr += OFFSET;
	sample_access(make_watchpoint_attr((unsigned long)addr, ADDR_FIELDS), addr, false, &s);
	EXPECT_EQ(bios + OFFSET, s.phys_addr);
	EXPECT_EQ(PAGE_BYTES, s.data_page_size);
}
#endif

TEST(secret_memory)
{
	int fd = syscall(__NR_memfd_secret, 0);
	struct sample s;
	char *addr;

	if (fd < 0 && errno == ENOSYS)
		SKIP(return, "no memfd_secret() system call");
	ASSERT_LE(0, fd);
	CHECK_SYSCALL(ftruncate(fd, PAGE_BYTES));
	addr = map_pages(PAGE_BYTES, PROT_READ | PROT_WRITE, MAP_SHARED, fd);
	sample_access(make_fault_attr(ADDR_FIELDS), addr, true, &s);
	EXPECT_EQ(0, s.phys_addr);
	EXPECT_EQ(PAGE_BYTES, s.data_page_size);
	CHECK_SYSCALL(mprotect(addr, PAGE_BYTES, PROT_NONE));
	sample_access(make_pre_fault_attr(), addr, true, &s);
	EXPECT_EQ(0, s.phys_addr);
	/* Other memory still has a physical address while secret memory is in use. */
	check_access(_metadata, make_fault_attr(ADDR_FIELDS), map_anon(PAGE_BYTES), true,
		     PAGE_BYTES);
}

TEST(unmapped_address)
{
	/* A page that is not populated, one with no VMA, and one with no page table. */
	void *addrs[] = { map_anon(PAGE_BYTES), (void *)8,
			  (void *)(1UL << (sizeof(long) * 5 - 1)) };
	struct sample s;

	for (int i = 0; i < ARRAY_SIZE(addrs); i++) {
		sample_access(make_pre_fault_attr(), addrs[i], true, &s);
		EXPECT_EQ(0, s.phys_addr);
		EXPECT_EQ(0, s.data_page_size);
	}
}

static void *discard_repeatedly(void *addr)
{
	pin_to_cpu(1);
	while (!usleep(100))
		CHECK_SYSCALL(madvise(addr, PAGE_BYTES, MADV_DONTNEED));
	return NULL;
}

TEST(mapping_changes_during_the_sample)
{
	struct perf_event_attr attr = make_fault_attr(ADDR_FIELDS);
	struct ring *ring = ring_open(&attr, 16);
	__u64 deadline = read_clock_ns(CLOCK_MONOTONIC) + NSEC_PER_SEC;
	char *addr = map_anon(PAGE_BYTES);
	pthread_t thread;
	struct sample s;
	int nr_samples = 0;

	if (!pin_to_cpu(1) || !pin_to_cpu(0))
		SKIP(return, "needs two CPUs");
	/* With 33 samples for each fault, most discards happen during a sample. */
	attr.disabled = 0;
	for (int i = 0; i < 32; i++)
		CHECK_SYSCALL(ioctl(event_open(&attr, 0, -1, -1), PERF_EVENT_IOC_SET_OUTPUT,
				    ring->fd));
	ASSERT_EQ(0, pthread_create(&thread, NULL, discard_repeatedly, addr));
	ring_enable(ring);
	while (read_clock_ns(CLOCK_MONOTONIC) < deadline || nr_samples < 1000) {
		CHECK_SYSCALL(madvise(addr, PAGE_BYTES, MADV_DONTNEED));
		store_byte(addr);
		while (ring_read_sample(ring, &s)) {
			if (s.addr != (unsigned long)addr)
				continue;
			ASSERT_EQ(!s.phys_addr, !s.data_page_size);
			nr_samples++;
		}
	}
}

int main(int argc, char **argv)
{
	require_root();
	override_setting(OVERCOMMIT_PATH, read_number(OVERCOMMIT_PATH) + 1);
	override_setting(BALANCING_PATH, 1);
	override_setting("/sys/kernel/debug/sched/numa_balancing/scan_delay_ms", 100);
	return test_harness_run(argc, argv);
}
