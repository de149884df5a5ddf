// SPDX-License-Identifier: GPL-2.0
/* The value of each field, alone and combined with others, against independently read values. */
#include <fcntl.h>
#include <mntent.h>
#include <sched.h>
#include <asm/perf_regs.h>
#include <sys/stat.h>
#include <sys/syscall.h>

#include "kselftest_harness.h"
#include "lib/ring.h"
#include "lib/system.h"

#define STACK_DUMP_SIZE	256
#define SEED		1

#define ALL_READ_FORMATS	(PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING | \
			 PERF_FORMAT_ID | PERF_FORMAT_LOST)
#define DATA_SRC_NA	(PERF_MEM_S(OP, NA) | PERF_MEM_S(LVL, NA) | PERF_MEM_S(SNOOP, NA) | \
			 PERF_MEM_S(LOCK, NA) | PERF_MEM_S(TLB, NA) | PERF_MEM_S(LVLNUM, NA))

/* Return the id of this task's perf_event cgroup, or 0 if that is not on cgroup2. */
static __u64 get_cgroup_id(void)
{
	FILE *mounts = setmntent("/proc/mounts", "r"), *groups = fopen("/proc/self/cgroup", "r");
	char line[PATH_MAX], path[2 * PATH_MAX] = "";
	struct mntent *mount;
	struct stat dir;

	while ((mount = getmntent(mounts)) && strcmp(mount->mnt_type, "cgroup2"))
		;
	while (mount && groups && fgets(line, sizeof(line), groups)) {
		if (strstr(line, "perf_event"))
			return 0;
		if (!strncmp(line, "0::", 3))
			sprintf(path, "%s%s", mount->mnt_dir, strtok(line + 3, "\n"));
	}
	return stat(path, &dir) ? 0 : dir.st_ino;
}

/* The expected values for the sample of one page fault. */
struct expected_sample {
	char *addr;
	__u64 min_time, max_time, id, count, cgroup;
};

static void check_id_fields(struct __test_metadata *_metadata, __u64 type, const struct sample *s,
			    const struct expected_sample *expected)
{
	if (type & PERF_SAMPLE_IDENTIFIER)
		ASSERT_EQ(expected->id, s->identifier);
	if (type & PERF_SAMPLE_ID)
		ASSERT_EQ(expected->id, s->id);
	if (type & PERF_SAMPLE_STREAM_ID)
		ASSERT_EQ(expected->id, s->stream_id);
	if (type & PERF_SAMPLE_TID)
		ASSERT_TRUE(s->pid == getpid() && s->tid == gettid());
	if (type & PERF_SAMPLE_TIME)
		ASSERT_TRUE(expected->min_time <= s->time && s->time <= expected->max_time);
	if (type & PERF_SAMPLE_CPU)
		ASSERT_EQ(sched_getcpu(), s->cpu);
	if (type & PERF_SAMPLE_CGROUP && expected->cgroup)
		ASSERT_EQ(expected->cgroup, s->cgroup);
}

static bool is_in_store_byte(__u64 ip)
{
	return ip - (unsigned long)store_byte < 64;
}

static void check_ip_and_addr(struct __test_metadata *_metadata, __u64 type, const struct sample *s,
			      const struct expected_sample *expected)
{
	ASSERT_EQ(PERF_RECORD_MISC_USER, s->header.misc);
	if (type & PERF_SAMPLE_IP)
		ASSERT_TRUE(is_in_store_byte(s->ip));
	if (type & PERF_SAMPLE_ADDR)
		ASSERT_EQ((unsigned long)expected->addr, s->addr);
	if (type & PERF_SAMPLE_PHYS_ADDR)
		ASSERT_EQ(get_phys_addr(expected->addr), s->phys_addr);
	if (type & PERF_SAMPLE_DATA_PAGE_SIZE)
		ASSERT_EQ(PAGE_BYTES, s->data_page_size);
	if (type & PERF_SAMPLE_CODE_PAGE_SIZE)
		ASSERT_EQ(PAGE_BYTES, s->code_page_size);
	if (type & PERF_SAMPLE_CALLCHAIN)
		ASSERT_TRUE(s->nr_ips >= 2 && s->ips[0] == PERF_CONTEXT_USER &&
			    is_in_store_byte(s->ips[1]));
	if (type & PERF_SAMPLE_STACK_USER)
		ASSERT_TRUE(s->stack_size == STACK_DUMP_SIZE &&
			    s->stack_dyn_size == STACK_DUMP_SIZE);
#ifdef __x86_64__
	if (type & PERF_SAMPLE_REGS_USER)
		ASSERT_TRUE(is_in_store_byte(s->regs_user.value[PERF_REG_X86_IP]));
	if (type & PERF_SAMPLE_REGS_INTR)
		ASSERT_TRUE(is_in_store_byte(s->regs_intr.value[PERF_REG_X86_IP]));
#endif
}

static void check_counts(struct __test_metadata *_metadata, __u64 type,
			 const struct sample *s, const struct expected_sample *expected)
{
	if (type & PERF_SAMPLE_PERIOD)
		ASSERT_EQ(1, s->period);
	if (!(type & PERF_SAMPLE_READ))
		return;
	ASSERT_EQ(expected->count, s->counts[0].value);
	ASSERT_EQ(expected->id, s->counts[0].id);
	ASSERT_EQ(0, s->counts[0].lost);
	ASSERT_TRUE(s->time_running && s->time_running <= s->time_enabled);
}

/* A software event supplies none of these fields. */
static void check_defaults(struct __test_metadata *_metadata, __u64 type, const struct sample *s)
{
	ASSERT_EQ(0, s->weight.full);
	ASSERT_EQ(0, s->transaction);
	ASSERT_EQ(0, s->aux_size);
	if (type & PERF_SAMPLE_DATA_SRC)
		ASSERT_EQ(DATA_SRC_NA, s->data_src.val);
	if (type & PERF_SAMPLE_RAW)
		ASSERT_TRUE(s->raw_size == 4 && !*(const __u32 *)s->raw);
}

/* Sample a write that is the last fault before the event is disabled. */
static void check_fault(struct __test_metadata *_metadata, struct ring *ring,
			struct expected_sample *expected)
{
	__u64 type = ring->attr.sample_type;
	struct sample s;
	int nr_samples = 0;

	CHECK_SYSCALL(madvise(expected->addr - 0x123, PAGE_BYTES, MADV_DONTNEED));
	expected->min_time = read_clock_ns(CLOCK_MONOTONIC_RAW);
	ring_enable(ring);
	store_byte(expected->addr);
	ring_disable(ring);
	expected->max_time = read_clock_ns(CLOCK_MONOTONIC_RAW);
	expected->count = event_read_count(&ring->attr, ring->fd).value;
	while (ring_read_sample(ring, &s) && ++nr_samples && !ring->attr.write_backward)
		;
	ASSERT_NE(0, nr_samples);
	check_id_fields(_metadata, type, &s, expected);
	check_ip_and_addr(_metadata, type, &s, expected);
	check_counts(_metadata, type, &s, expected);
	check_defaults(_metadata, type, &s);
}

static void check_fields(struct __test_metadata *_metadata, __u64 type, bool backward,
			 int nr_faults)
{
	struct perf_event_attr attr = make_fault_attr(type);
	static struct expected_sample expected;
	struct ring *ring;

	if (!expected.addr) {
		expected.addr = map_anon(PAGE_BYTES) + 0x123;
		expected.cgroup = get_cgroup_id();
		pin_to_cpu(0);
		pin_to_cpu(1);	/* if it exists: cpu == 0 would hide an unwritten field */
	}
	attr.read_format = ALL_READ_FORMATS;
	attr.sample_regs_user = VALID_REGS_MASK;
	attr.sample_regs_intr = VALID_REGS_MASK;
	attr.sample_stack_user = STACK_DUMP_SIZE;
	attr.sample_max_stack = 8;
	attr.use_clockid = 1;
	attr.clockid = CLOCK_MONOTONIC_RAW;
	attr.write_backward = backward;
	ring = ring_map(&attr, event_open(&attr, 0, -1, -1), 1, backward);
	expected.id = event_get_id(ring->fd);
	while (nr_faults--)
		check_fault(_metadata, ring, &expected);
	ring_close(ring);
}

TEST(each_field_alone)
{
	check_fields(_metadata, 0, false, 1);
	for (__u64 field = 1; field < PERF_SAMPLE_MAX; field <<= 1) {
		if (field != PERF_SAMPLE_BRANCH_STACK)
			check_fields(_metadata, field, false, 1);
	}
}

/* The ring has one page, so that records are split at many different offsets. */
TEST(all_forward)
{
	check_fields(_metadata, ALL_FIELDS, false, 200);
}

TEST(all_backward)
{
	check_fields(_metadata, ALL_FIELDS, true, 200);
}

TEST(random_field_sets)
{
	srandom(SEED);
	for (int i = 0; i < 24; i++)
		check_fields(_metadata, random() & ALL_FIELDS, i & 1, 24);
}

TEST(group_read)
{
	struct perf_event_attr attr = make_fault_attr(PERF_SAMPLE_ADDR | PERF_SAMPLE_READ);
	struct perf_event_attr clock = make_event_attr(PERF_TYPE_SOFTWARE, PERF_COUNT_SW_TASK_CLOCK,
						       0);
	struct sample first, second;
	struct ring *ring;
	int sibling;

	attr.read_format = PERF_FORMAT_GROUP | ALL_READ_FORMATS;
	clock.sample_period = 0;
	clock.disabled = 0;
	ring = ring_open(&attr, 1);
	sibling = CHECK_SYSCALL(event_open(&clock, 0, -1, ring->fd));
	sample_page_fault(ring, &first);
	sample_page_fault(ring, &second);
	ASSERT_EQ(2, second.nr_counts);
	EXPECT_EQ(event_get_id(ring->fd), second.counts[0].id);
	EXPECT_EQ(event_get_id(sibling), second.counts[1].id);
	EXPECT_LT(first.counts[0].value, second.counts[0].value);
	/* The sibling's count increases only if each sample calls its pmu->read(). */
	EXPECT_LT(0, first.counts[1].value);
	EXPECT_LT(first.counts[1].value, second.counts[1].value);
}

TEST(raw_tracepoint)
{
	struct perf_event_attr attr = make_tracepoint_attr("raw_syscalls/sys_enter",
							   PERF_SAMPLE_RAW);
	const long call[] = { __NR_getppid, 11, 22, 33, 44, 55, 66 };
	struct ring *ring;
	struct sample s;

	if (attr.config == -1)
		SKIP(return, "no system call tracepoints");
	ring = ring_open(&attr, 1);
	ring_enable(ring);
	syscall(call[0], call[1], call[2], call[3], call[4], call[5], call[6]);
	ring_disable(ring);
	ASSERT_TRUE(ring_read_sample(ring, &s));
	/* The 8-byte common header, the system call number and arguments, and padding. */
	ASSERT_EQ(roundup(8 + sizeof(call) + 4, 8) - 4, s.raw_size);
	EXPECT_EQ(attr.config, *(const __u16 *)s.raw);
	EXPECT_EQ(0, memcmp(s.raw + 8, call, sizeof(call)));
}

#ifdef __x86_64__
TEST(registers_and_stack)
{
	struct perf_event_attr attr = make_fault_attr(PERF_SAMPLE_ADDR | PERF_SAMPLE_REGS_USER |
						      PERF_SAMPLE_STACK_USER |
						      PERF_SAMPLE_REGS_INTR);
	char *addr = map_anon(PAGE_BYTES), *stack = map_anon(2 * PAGE_BYTES),
	     *top = stack + PAGE_BYTES - 104;
	struct ring *ring;
	struct sample s;

	attr.sample_regs_user = VALID_REGS_MASK;
	attr.sample_regs_intr = 1 << PERF_REG_X86_CX | 1 << PERF_REG_X86_R15;
	attr.sample_stack_user = STACK_DUMP_SIZE;
	memset(stack, 0x5a, PAGE_BYTES);
	CHECK_SYSCALL(mprotect(stack + PAGE_BYTES, PAGE_BYTES, PROT_NONE));
	ring = ring_open(&attr, 1);
	ring_enable(ring);
	asm volatile("mov $-15, %%r15; xchg %0, %%rsp; movb $1, (%1); xchg %0, %%rsp"
		     : "+r" (top) : "D" (addr), "a" (0xaaUL), "c" (0xccUL << 56) : "r15", "memory");
	ring_disable(ring);
	ring_find_sample(ring, addr, &s);
	EXPECT_EQ(PERF_SAMPLE_REGS_ABI_64, s.regs_user.abi);
	EXPECT_EQ(0xaa, s.regs_user.value[PERF_REG_X86_AX]);
	EXPECT_EQ((__u64)addr, s.regs_user.value[PERF_REG_X86_DI]);
	EXPECT_EQ((__u64)top, s.regs_user.value[PERF_REG_X86_SP]);
	EXPECT_EQ(0xccUL << 56, s.regs_intr.value[PERF_REG_X86_CX]);
	EXPECT_EQ(-15ULL, s.regs_intr.value[PERF_REG_X86_R15]);
	/* The dump has its full size, but is valid only up to the stack's end. */
	EXPECT_EQ(STACK_DUMP_SIZE, s.stack_size);
	ASSERT_EQ(104, s.stack_dyn_size);
	EXPECT_EQ(0, memcmp(s.stack, top, 104));
}
#endif

int main(int argc, char **argv)
{
	require_root();
	return test_harness_run(argc, argv);
}
