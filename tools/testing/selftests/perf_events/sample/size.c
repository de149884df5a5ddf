// SPDX-License-Identifier: GPL-2.0
/* A record's length equals header.size. An oversized one is truncated, or else dropped. */
#include <fcntl.h>
#include <pthread.h>
#include <sched.h>
#include <sys/ioctl.h>
#include <sys/stat.h>

#include "kselftest_harness.h"
#include "lib/bpf.h"
#include "lib/ring.h"
#include "lib/system.h"

#define MAX_RECORD_SIZE		65528
#define LARGE_RING_PAGES	(512 * 1024 / PAGE_BYTES)
#define MAX_STACK_PATH	"/proc/sys/kernel/perf_event_max_stack"
#define CALL_DEPTH		9000

static struct perf_event_attr make_stack_attr(__u64 extra_fields, __u32 size)
{
	struct perf_event_attr attr = make_fault_attr(ADDR_FIELDS | PERF_SAMPLE_STACK_USER |
						      extra_fields);

	attr.sample_stack_user = size;
	attr.sample_regs_user = VALID_REGS_MASK;
	attr.sample_regs_intr = VALID_REGS_MASK;
	return attr;
}

/* These fields are last in the record, so a wrong size of any earlier field shifts them. */
static void check_last_fields(struct __test_metadata *_metadata, const struct sample *s)
{
	ASSERT_EQ(get_phys_addr((void *)(unsigned long)s->addr), s->phys_addr);
	ASSERT_EQ(PAGE_BYTES, s->data_page_size);
}

static void sample_at_depth(struct ring *ring, int depth, struct sample *s)
{
	if (depth)
		sample_at_depth(ring, depth - 1, s);
	else
		sample_page_fault(ring, s);
	asm volatile("");	/* no tail call */
}

/* The record must be truncated to within 8 bytes of MAX_RECORD_SIZE. */
static void check_max_size(struct __test_metadata *_metadata, struct ring *ring, int depth,
			   struct sample *s)
{
	sample_at_depth(ring, depth, s);
	ASSERT_LE(MAX_RECORD_SIZE - 8, s->header.size);
	check_last_fields(_metadata, s);
}

static void check_full_stack(struct __test_metadata *_metadata, __u64 extra_fields)
{
	struct perf_event_attr attr = make_stack_attr(extra_fields, MAX_RECORD_SIZE);
	struct sample s;

	check_max_size(_metadata, ring_open(&attr, LARGE_RING_PAGES), 0, &s);
	EXPECT_NE(0, s.stack_dyn_size);
}

TEST(full_stack)
{
	check_full_stack(_metadata, PERF_SAMPLE_REGS_USER);
}

TEST(full_stack_then_registers)
{
	check_full_stack(_metadata, PERF_SAMPLE_REGS_USER | PERF_SAMPLE_REGS_INTR);
}

TEST(full_stack_then_aux)
{
	check_full_stack(_metadata, PERF_SAMPLE_AUX);
}

TEST(full_stack_and_every_field)
{
	check_full_stack(_metadata, ALL_FIELDS);
}

TEST(stack_sizes_near_the_limit)
{
	for (int size = MAX_RECORD_SIZE - 240; size < MAX_RECORD_SIZE - 184; size += 8) {
		struct perf_event_attr attr = make_stack_attr(PERF_SAMPLE_REGS_INTR, size);
		int other_size = (7 + __builtin_popcountll(VALID_REGS_MASK)) * 8;
		struct ring *ring = ring_open(&attr, LARGE_RING_PAGES);
		struct sample s;

		sample_page_fault(ring, &s);
		ASSERT_EQ(MIN(size, MAX_RECORD_SIZE - other_size), s.stack_size);
		ring_close(ring);
	}
}

static void check_deep_callchain(struct __test_metadata *_metadata, __u64 extra_fields, int depth,
				 int nr_siblings)
{
	struct perf_event_attr attr = make_stack_attr(0, 8192);
	struct perf_event_attr dummy = make_event_attr(PERF_TYPE_SOFTWARE, PERF_COUNT_SW_DUMMY, 0);
	struct ring *ring;
	struct sample s;

	if (read_number(MAX_STACK_PATH) < CALL_DEPTH)
		SKIP(return, "perf_event_max_stack could not be raised");
	attr.sample_type = ADDR_FIELDS | PERF_SAMPLE_CALLCHAIN | extra_fields;
	attr.read_format = PERF_FORMAT_GROUP | PERF_FORMAT_ID | PERF_FORMAT_LOST;
	ring = ring_open(&attr, LARGE_RING_PAGES);
	for (int i = 0; i < nr_siblings; i++)
		CHECK_SYSCALL(event_open(&dummy, 0, -1, ring->fd));
	check_max_size(_metadata, ring, depth, &s);
	/* Truncation must preserve the innermost frames. */
	EXPECT_EQ(PERF_CONTEXT_USER, s.ips[0]);
	EXPECT_GT(64, s.ips[1] - (unsigned long)store_byte);
	EXPECT_GT(128, s.ips[s.nr_ips / 2] - (unsigned long)sample_at_depth);
}

TEST(deep_callchain)
{
	check_deep_callchain(_metadata, 0, CALL_DEPTH, 0);
}

TEST(deep_callchain_then_stack)
{
	check_deep_callchain(_metadata, PERF_SAMPLE_STACK_USER | PERF_SAMPLE_REGS_INTR, CALL_DEPTH,
			     0);
}

TEST(group_then_deep_callchain)
{
	check_deep_callchain(_metadata, PERF_SAMPLE_READ, 8000, 100);
}

TEST(empty_stack)
{
	struct perf_event_attr attr = make_stack_attr(0, 0);
	struct sample s;

	sample_page_fault(ring_open(&attr, 1), &s);
	EXPECT_EQ(0, s.stack_size);
	check_last_fields(_metadata, &s);
}

#ifdef __x86_64__
/* Return TASK_SIZE, for 5-level or 4-level page tables. */
static unsigned long get_task_size(void)
{
	void *high = mmap((void *)(1UL << 50), PAGE_BYTES, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS,
			  -1, 0);

	return (1UL << ((unsigned long)high >> 47 ? 56 : 47)) - PAGE_BYTES;
}

static void check_stack_pointer(struct __test_metadata *_metadata, unsigned long sp, __u64 size)
{
	struct perf_event_attr attr = make_stack_attr(0, 512);
	struct ring *ring = ring_open(&attr, 2);
	char *addr = map_anon(PAGE_BYTES);
	struct sample s;

	ring_enable(ring);
	asm volatile("xchg %0, %%rsp; movb $1, (%1); xchg %0, %%rsp"
		     : "+&r" (sp) : "r" (addr) : "memory");
	ring_disable(ring);
	ring_find_sample(ring, addr, &s);
	EXPECT_EQ(size, s.stack_size);
	check_last_fields(_metadata, &s);
	ring_close(ring);
}

TEST(stack_pointer_null)
{
	check_stack_pointer(_metadata, 0, 0);
}

TEST(stack_pointer_outside_user_space)
{
	check_stack_pointer(_metadata, get_task_size(), 0);
	check_stack_pointer(_metadata, -4096UL, 0);
}

TEST(stack_pointer_near_the_top)
{
	check_stack_pointer(_metadata, get_task_size() - 16, 16);
}

TEST(stack_pointer_unaligned_near_the_top)
{
	check_stack_pointer(_metadata, get_task_size() - 21, 16);
}

TEST(stack_pointer_in_the_last_word)
{
	check_stack_pointer(_metadata, get_task_size() - 3, 0);
}
#endif

static struct ring *open_output_ring(__u64 extra_fields, int pages, bool overwrite, bool backward)
{
	struct perf_event_attr attr = make_stack_attr(0, 8192);

	attr.config = PERF_COUNT_SW_BPF_OUTPUT;
	attr.sample_type = PERF_SAMPLE_RAW | extra_fields;
	attr.read_format = PERF_FORMAT_LOST;
	attr.write_backward = backward;
	attr.disabled = 0;
	return ring_map(&attr, event_open(&attr, 0, -1, -1), pages, overwrite);
}

static int output_raw_bytes(struct ring *ring, size_t size)
{
	return prog_run(output_prog_create(ring->fd, size, 0).prog, NULL, 0);
}

/* The header and the raw size take 12 bytes. */
#define MAX_RAW_SIZE	(MAX_RECORD_SIZE - 12)

TEST(raw_of_maximum_size)
{
	struct ring *ring = open_output_ring(0, LARGE_RING_PAGES, false, false);
	struct sample s;

	ASSERT_EQ(0, output_raw_bytes(ring, MAX_RAW_SIZE));
	ASSERT_TRUE(ring_read_sample(ring, &s));
	EXPECT_EQ(MAX_RAW_SIZE, s.raw_size);
}

TEST(raw_size_truncates_stack_dump)
{
	struct ring *ring = open_output_ring(PERF_SAMPLE_STACK_USER, LARGE_RING_PAGES, false,
					     false);
	struct sample s;

	for (int free_space = 8; free_space <= 32; free_space += 8) {
		ASSERT_EQ(0, output_raw_bytes(ring, MAX_RAW_SIZE - free_space));
		ASSERT_TRUE(ring_read_sample(ring, &s));
		EXPECT_EQ(MAX(free_space - 16, 0), s.stack_size);
	}
}

/* The BPF helper must fail, the loss must be reported, and the next record must be written. */
static void check_dropped(struct __test_metadata *_metadata, struct ring *ring, size_t size)
{
	struct sample s;

	EXPECT_GT(0, output_raw_bytes(ring, size));
	ASSERT_EQ(0, ring->page->data_head);
	EXPECT_EQ(1, event_read_count(&ring->attr, ring->fd).lost);
	ASSERT_EQ(0, output_raw_bytes(ring, 4));
	ring_disable(ring);
	ASSERT_TRUE(ring_read_sample(ring, &s));
	EXPECT_EQ(4, s.raw_size);
	EXPECT_EQ(1, ring->lost);
}

TEST(raw_too_long)
{
	/* The last size is small if it is truncated to 16 bits. */
	const size_t sizes[] = { MAX_RAW_SIZE + 1, 70000, 2 * 65536 + 4 };

	for (int i = 0; i < ARRAY_SIZE(sizes); i++)
		check_dropped(_metadata, open_output_ring(0, LARGE_RING_PAGES, false, false),
			      sizes[i]);
}

TEST(larger_than_a_forward_overwrite_ring)
{
	check_dropped(_metadata, open_output_ring(0, 1, true, false), PAGE_BYTES);
}

TEST(larger_than_a_backward_overwrite_ring)
{
	check_dropped(_metadata, open_output_ring(0, 1, true, true), PAGE_BYTES);
}

/* The sample fits only without the pending LOST record, which therefore stays pending. */
TEST(larger_than_an_overwrite_ring_with_lost)
{
	struct ring *ring = open_output_ring(0, 1, true, true);
	struct sample s;

	ring_set_paused(ring, true);
	EXPECT_GT(0, output_raw_bytes(ring, 4));
	ring_set_paused(ring, false);
	ASSERT_EQ(0, output_raw_bytes(ring, PAGE_BYTES - 20));
	/* Unless the ring is paused, disabling writes the LOST record over the sample. */
	ring_set_paused(ring, true);
	ring_disable(ring);
	ASSERT_TRUE(ring_read_sample(ring, &s));
	EXPECT_EQ(PAGE_BYTES - 20, s.raw_size);
	ring_set_paused(ring, false);
	ring_enable(ring);
	ASSERT_EQ(0, output_raw_bytes(ring, 4));
	ring_disable(ring);
	ASSERT_TRUE(ring_read_sample(ring, &s));
	EXPECT_EQ(1, ring->lost);
}

TEST(side_band_larger_than_an_overwrite_ring)
{
	struct perf_event_attr attr = make_event_attr(PERF_TYPE_SOFTWARE, PERF_COUNT_SW_DUMMY,
						      ID_FIELDS);
	char base_directory[] = "/tmp/perf-sample-XXXXXX", name[200] = "";
	struct ring *ring;
	int depth = 0, fd;

	if (PAGE_BYTES > PATH_MAX)
		SKIP(return, "the page size exceeds PATH_MAX");
	memset(name, 'x', sizeof(name) - 1);
	CHECK_SYSCALL(chdir(mkdtemp(base_directory)));
	for (; depth < 20; depth++)
		CHECK_SYSCALL(mkdir(name, 0700) ?: chdir(name));
	fd = CHECK_SYSCALL(open("file", O_RDWR | O_CREAT, 0600));
	attr.mmap_data = 1;
	attr.mmap2 = 1;
	attr.sample_id_all = 1;
	attr.write_backward = 1;
	attr.read_format = PERF_FORMAT_LOST;
	ring = ring_map(&attr, event_open(&attr, 0, -1, -1), 1, true);
	ring_enable(ring);
	map_pages(PAGE_BYTES, PROT_READ, MAP_SHARED, fd);
	EXPECT_EQ(0, ring->page->data_head);
	ring_disable(ring);
	CHECK_SYSCALL(unlink("file"));
	while (depth--)
		CHECK_SYSCALL(chdir("..") ?: rmdir(name));
	CHECK_SYSCALL(rmdir(base_directory));
	EXPECT_EQ(1, event_read_count(&attr, ring->fd).lost);
	ASSERT_NE(NULL, ring_read_record(ring));
	EXPECT_EQ(1, ring->lost);
	EXPECT_EQ(NULL, ring_read_record(ring));
}

#define NR_SIBLINGS	200

struct sibling_thread {
	pid_t task;
	int leader;
	bool done;
};

/* A disabled event joins its group without an IPI to the CPU that the group is active on. */
static void *add_siblings(void *arg)
{
	struct perf_event_attr dummy = make_event_attr(PERF_TYPE_SOFTWARE, PERF_COUNT_SW_DUMMY, 0);
	struct sibling_thread *sibling_thread = arg;

	pin_to_cpu(1);
	for (int i = 0; i < NR_SIBLINGS; i++) {
		CHECK_SYSCALL(event_open(&dummy, sibling_thread->task, -1, sibling_thread->leader));
		usleep(500);
	}
	__atomic_store_n(&sibling_thread->done, true, __ATOMIC_RELEASE);
	return NULL;
}

TEST(sibling_joins_during_a_group_read)
{
	struct perf_event_attr attr = make_fault_attr(ADDR_FIELDS | PERF_SAMPLE_READ);
	struct sibling_thread sibling_thread = { gettid() };
	struct ring *ring;
	pthread_t thread;
	struct sample s;

	if (!pin_to_cpu(1) || !pin_to_cpu(0))
		SKIP(return, "needs two CPUs");
	attr.read_format = PERF_FORMAT_GROUP | PERF_FORMAT_ID | PERF_FORMAT_LOST;
	ring = ring_open(&attr, LARGE_RING_PAGES);
	sibling_thread.leader = ring->fd;
	ring_enable(ring);
	ASSERT_EQ(0, pthread_create(&thread, NULL, add_siblings, &sibling_thread));
	while (!__atomic_load_n(&sibling_thread.done, __ATOMIC_ACQUIRE)) {
		trigger_page_faults(64);
		while (ring_read_sample(ring, &s))
			ASSERT_TRUE(!s.data_page_size ||
				    s.phys_addr % PAGE_BYTES == s.addr % PAGE_BYTES);
	}
	sample_page_fault(ring, &s);
	EXPECT_EQ(1 + NR_SIBLINGS, s.nr_counts);
}

/* At exec, each of a child's events is detached from its group and writes PERF_RECORD_READ. */
TEST(read_record_on_group_detach)
{
	struct perf_event_attr attr = make_event_attr(PERF_TYPE_SOFTWARE, PERF_COUNT_SW_DUMMY,
						      PERF_SAMPLE_TID);
	struct ring *ring;
	int nr_records = 0;
	pid_t child;

	pin_to_cpu(0);
	attr.read_format = PERF_FORMAT_GROUP;
	attr.inherit = 1;
	attr.inherit_stat = 1;
	attr.remove_on_exec = 1;
	attr.sample_id_all = 1;
	attr.disabled = 0;
	ring = ring_map(&attr, event_open(&attr, 0, sched_getcpu(), -1), 1, false);
	for (int i = 0; i < 2; i++)
		CHECK_SYSCALL(ioctl(event_open(&attr, 0, sched_getcpu(), ring->fd),
				    PERF_EVENT_IOC_SET_OUTPUT, ring->fd));
	/* A context that differs from the child's is never swapped with it. */
	attr.inherit = 0;
	CHECK_SYSCALL(event_open(&attr, 0, -1, -1));
	child = CHECK_SYSCALL(fork());
	if (!child)
		_exit(execlp("true", "true", NULL));
	wait_for_child(child);
	for (const struct perf_event_header *header; (header = ring_read_record(ring));) {
		if (header->type != PERF_RECORD_READ)
			continue;
		/* One u64 each for the header, pid/tid, nr and the trailer, and nr counts. */
		EXPECT_EQ((4 + ring->record[2]) * 8, header->size);
		nr_records++;
	}
	EXPECT_EQ(3, nr_records);
}

int main(int argc, char **argv)
{
	require_root();
	override_setting(MAX_STACK_PATH, CALL_DEPTH + 1000);
	return test_harness_run(argc, argv);
}
