/* SPDX-License-Identifier: GPL-2.0 */
/* Memory, CPUs and kernel settings, as the tests need them. */
#ifndef SELFTESTS_SAMPLE_SYSTEM_H
#define SELFTESTS_SAMPLE_SYSTEM_H

#include <err.h>
#include <stdbool.h>
#include <time.h>
#include <unistd.h>
#include <linux/types.h>
#include <sys/mman.h>
#include <sys/param.h>

#define PAGE_BYTES		((size_t)getpagesize())
#define THP_SIZE_PATH	"/sys/kernel/mm/transparent_hugepage/hpage_pmd_size"

/* Print a message, and fail the test. */
#define die(...)	errx(1, __VA_ARGS__)
/* Return the result of @call; fail the test if it is negative. */
#define CHECK_SYSCALL(call)	check_syscall_result(call, #call)

long check_syscall_result(long result, const char *call);
void require_root(void);
int get_allowed_cpu(int index);
bool pin_to_cpu(int index);
bool cpu_is_hotpluggable(int cpu);
void cpu_set_online(int cpu, bool online);
bool pmu_is_registered(const char *name);
__u64 kallsyms_get_addr(const char *symbol);
void wait_for_child(pid_t child);
long read_number(const char *path);
bool override_setting(const char *path, long value);
__u64 read_clock_ns(clockid_t clock);

void *map_pages(size_t size, int prot, int flags, int fd);
char *map_anon(size_t size);
char *map_huge(size_t size);
void load_byte(const void *addr);
void store_byte(void *addr);
void trigger_page_faults(int count);
__u64 get_phys_addr(const void *addr);

#endif
