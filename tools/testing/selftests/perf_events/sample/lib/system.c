// SPDX-License-Identifier: GPL-2.0
#include <fcntl.h>
#include <sched.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>

#include "kselftest.h"
#include "system.h"

#define CPU_ONLINE_PATH	"/sys/devices/system/cpu/cpu%d/online"
#define PAGEMAP_PRESENT	0x8000000000000000ULL
#define PAGEMAP_PFN_MASK	0x007fffffffffffffULL

/**
 * check_syscall_result() - Implement CHECK_SYSCALL()
 * @result: the call's return value
 * @call: its source text
 *
 * Return: @result, unless it is negative.
 */
long check_syscall_result(long result, const char *call)
{
	if (result < 0)
		die("%s: %m", call);
	return result;
}

/**
 * require_root() - Skip the whole program unless root runs it
 */
void require_root(void)
{
	if (geteuid())
		ksft_exit_skip("needs root\n");
}

/**
 * get_allowed_cpu() - Look up a CPU in the affinity mask that the program had at the first call
 * @index: the index among the mask's CPUs, from 0
 *
 * Return: the CPU's number, or -1 if the mask has too few CPUs.
 */
int get_allowed_cpu(int index)
{
	static cpu_set_t allowed;

	if (!CPU_COUNT(&allowed))
		CHECK_SYSCALL(sched_getaffinity(0, sizeof(allowed), &allowed));
	for (int cpu = 0; cpu < CPU_SETSIZE; cpu++) {
		if (CPU_ISSET(cpu, &allowed) && !index--)
			return cpu;
	}
	return -1;
}

/**
 * pin_to_cpu() - Bind the calling thread to one CPU
 * @index: as for get_allowed_cpu()
 *
 * Return: false if there is no such CPU.
 */
bool pin_to_cpu(int index)
{
	int cpu = get_allowed_cpu(index);
	cpu_set_t mask;

	if (cpu < 0)
		return false;
	CPU_ZERO(&mask);
	CPU_SET(cpu, &mask);
	CHECK_SYSCALL(sched_setaffinity(0, sizeof(mask), &mask));
	return true;
}

/**
 * wait_for_child() - Wait for a child, which must succeed
 * @child: the child
 */
void wait_for_child(pid_t child)
{
	int status;

	CHECK_SYSCALL(waitpid(child, &status, 0));
	if (status)
		die("child %d ended with wait status %#x, expected 0", child, status);
}

/**
 * read_number() - Read a decimal number from a procfs or sysfs file
 * @path: the file
 *
 * Return: the value, or -1 if the file is absent or holds no number.
 */
long read_number(const char *path)
{
	FILE *file = fopen(path, "r");
	long value;

	if (!file)
		return -1;
	if (fscanf(file, "%ld", &value) != 1)
		value = -1;
	fclose(file);
	return value;
}

static bool write_number(const char *path, long value)
{
	int fd = open(path, O_WRONLY);
	bool written = dprintf(fd, "%ld\n", value) > 0;

	close(fd);
	return written;
}

struct setting {
	const char *path;
	long value;
	pid_t owner;
};

static void restore_setting(int status, void *arg)
{
	struct setting *old = arg;

	if (old->owner == getpid())
		write_number(old->path, old->value);
}

/**
 * override_setting() - Change a kernel setting until this process calls exit()
 * @path: its file
 * @value: the new value
 *
 * Call it from main(): a test runs in a child, which may be killed.
 *
 * Return: true if the kernel accepted @value.
 */
bool override_setting(const char *path, long value)
{
	struct setting *old = malloc(sizeof(*old));

	*old = (struct setting){ path, read_number(path), getpid() };
	on_exit(restore_setting, old);
	return write_number(path, value);
}

/**
 * cpu_is_hotpluggable() - Test whether a CPU can be taken offline
 * @cpu: the CPU's number, or -1
 *
 * Return: true if @cpu is online and has an "online" file in sysfs.
 */
bool cpu_is_hotpluggable(int cpu)
{
	char path[PATH_MAX];

	snprintf(path, sizeof(path), CPU_ONLINE_PATH, cpu);
	return read_number(path) == 1;
}

/**
 * cpu_set_online() - Take a CPU offline or bring it online, which must succeed
 * @cpu: the CPU's number
 * @online: the new state
 */
void cpu_set_online(int cpu, bool online)
{
	char path[PATH_MAX];

	snprintf(path, sizeof(path), CPU_ONLINE_PATH, cpu);
	if (!write_number(path, online))
		die("cannot write %d to %s: %m", online, path);
}

/**
 * pmu_is_registered() - Test whether the kernel has a PMU
 * @name: the PMU's name in sysfs, such as "breakpoint"
 *
 * Return: true if it has.
 */
bool pmu_is_registered(const char *name)
{
	char path[PATH_MAX];

	snprintf(path, sizeof(path), "/sys/bus/event_source/devices/%s/type", name);
	return read_number(path) >= 0;
}

/**
 * kallsyms_get_addr() - Look up a kernel symbol in /proc/kallsyms
 * @symbol: its name
 *
 * Return: its address, or 0 if it is not listed.
 */
__u64 kallsyms_get_addr(const char *symbol)
{
	FILE *file = fopen("/proc/kallsyms", "r");
	bool found = false;
	char name[512];
	__u64 addr;

	if (!file)
		return 0;
	while (!found && fscanf(file, "%llx %*c %511s%*[^\n]", &addr, name) == 2)
		found = !strcmp(name, symbol);
	fclose(file);
	return found ? addr : 0;
}

/**
 * read_clock_ns() - Read a clock
 * @clock: a CLOCK_* id
 *
 * Return: nanoseconds.
 */
__u64 read_clock_ns(clockid_t clock)
{
	struct timespec now;

	CHECK_SYSCALL(clock_gettime(clock, &now));
	return now.tv_sec * 1000000000ULL + now.tv_nsec;
}

/**
 * map_pages() - Call mmap(), which must succeed
 * @size: in bytes
 * @prot: PROT_* bits
 * @flags: MAP_* bits
 * @fd: the file, or -1 for anonymous memory
 *
 * Return: the address.
 */
void *map_pages(size_t size, int prot, int flags, int fd)
{
	void *addr = mmap(NULL, size, prot, flags | (fd < 0 ? MAP_ANONYMOUS : 0), fd, 0);

	if (addr == MAP_FAILED)
		die("mmap of %zu bytes: %m", size);
	return addr;
}

/**
 * map_anon() - Map private memory that will fault one small page at a time
 * @size: in bytes
 *
 * Return: the address.
 */
char *map_anon(size_t size)
{
	char *addr = map_pages(size, PROT_READ | PROT_WRITE, MAP_PRIVATE, -1);

	madvise(addr, size, MADV_NOHUGEPAGE);	/* fails only without THP support */
	return addr;
}

/**
 * map_huge() - Map private memory that may get transparent huge pages
 * @size: a power of two, to which the address is aligned too
 *
 * Return: the address.
 */
char *map_huge(size_t size)
{
	char *addr = map_anon(2 * size);

	addr += -(unsigned long)addr % size;
	madvise(addr, size, MADV_HUGEPAGE);
	return addr;
}

/**
 * load_byte() - Read one byte, once
 * @addr: the byte
 */
void load_byte(const void *addr)
{
	__atomic_load_n((const char *)addr, __ATOMIC_RELAXED);
}

/**
 * store_byte() - Write one byte, once
 * @addr: the byte
 */
void store_byte(void *addr)
{
	__atomic_store_n((char *)addr, 1, __ATOMIC_RELAXED);
}

/**
 * trigger_page_faults() - Cause minor faults
 * @count: the minimum number of faults
 */
void trigger_page_faults(int count)
{
	char *pages = map_anon(count * PAGE_BYTES);

	for (int i = 0; i < count; i++)
		store_byte(pages + i * PAGE_BYTES);
	CHECK_SYSCALL(munmap(pages, count * PAGE_BYTES));
}

/**
 * get_phys_addr() - Translate an address of this process through /proc
 * @addr: the address
 *
 * Return: the physical address, or 0 if pagemap has no PFN for @addr.
 */
__u64 get_phys_addr(const void *addr)
{
	int fd = CHECK_SYSCALL(open("/proc/self/pagemap", O_RDONLY));
	unsigned long virt = (unsigned long)addr;
	__u64 entry = 0;

	CHECK_SYSCALL(pread(fd, &entry, sizeof(entry), virt / PAGE_BYTES * sizeof(entry)));
	close(fd);
	if (!(entry & PAGEMAP_PRESENT) || !(entry & PAGEMAP_PFN_MASK))
		return 0;
	return (entry & PAGEMAP_PFN_MASK) * PAGE_BYTES + virt % PAGE_BYTES;
}
