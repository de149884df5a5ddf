/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The fixture: the kernel state that the sample code needs, in a user process.
 *
 * Every file here is compiled with the kernel's own flags, once for each kernel;
 * those in 6.12/ and 7.3/ only for that base. HARNESS_STOCK is 1 or 0.
 *
 * A comment line "Links: OBJECT..." adds kernel objects to the image; a pattern
 * that matches no source is skipped. Their static symbols are visible to the
 * fixture, whose own definitions override theirs. An undefined symbol becomes
 * zeroed, non-executable memory, so that a call to it fails with its name.
 *
 * Nothing here runs in a real NMI, or in a real kernel.
 */
#ifndef HARNESS_H
#define HARNESS_H

#include <linux/perf_event.h>

#include "../abi.h"
#include "base.h"
#include "kernel/events/internal.h"

#define HARNESS_ENTRY(type, list, ...)						\
	static const struct type __UNIQUE_ID(type) __used __section(list)	\
	__aligned(8) = { __VA_ARGS__ }

/* Both kernels must emit the same bytes. All records in harness_create_ring() rings count. */
#define HARNESS_BENCHMARK(...)	HARNESS_ENTRY(harness_benchmark, ".harness.benchmarks", __VA_ARGS__)
#define HARNESS_TEST(...)	HARNESS_ENTRY(harness_test, ".harness.tests", __VA_ARGS__)

/* result.c: a case's random input and its output */
extern const struct harness_host *harness_host;
extern struct harness_result harness_result;
extern u64 harness_seed;

#define harness_print(...)	harness_host->print(__VA_ARGS__)
#define harness_fail(...)	harness_host->fail(__VA_ARGS__)	/* ends the case */
#define EXPECT_EQ(actual, expected) do {						\
	u64 __actual = (actual), __expected = (expected);				\
											\
	if (__actual != __expected)							\
		harness_fail("%s:%d: %s is %#llx, expected %#llx", __FILE_NAME__,	\
			     __LINE__, #actual, __actual, __expected);			\
} while (0)

/* Wyrand. Note that C does not specify the evaluation order of a call's arguments. */
static inline u64 random_u64(void)
{
	unsigned __int128 product;

	harness_seed += 0xa0761d6478bd642f;
	product = (unsigned __int128)harness_seed * (harness_seed ^ 0xe7037ed1a0b428db);
	return product ^ product >> 64;
}

static inline u32 random_below(u32 limit)
{
	return (u64)(u32)random_u64() * limit >> 32;
}

/* Return true with a probability of 1 / @denominator. */
static inline bool random_chance(u32 denominator)
{
	return !random_below(denominator);
}

void harness_fill_random(void *bytes, size_t size);
void harness_emit(const void *bytes, size_t size);
void harness_emit_u64(u64 word);
void expect_stock_bug(const char *name);
void harness_poison_stack(void);

/* text.c: static_branch_enable() and static_call_update() work as usual */
extern u64 (*harness_read_msr)(u32 msr);
extern void (*harness_write_msr)(u32 msr, u64 value);

struct harness_redirection {
	void *target;
	u8 code[8];
};

void harness_patch_text(void);
void harness_redirect(struct harness_redirection *redirection, void *function, void *target);
int harness_handle_trap(struct harness_trap *trap);

/* memory.c */
#define USER_TEXT	0x400000UL
#define USER_HEAP	0x7f0000000000UL	/* 4 KiB pages */
#define USER_HEAP_SIZE	SZ_16M
#define HARNESS_BPF_TEXT	0xffffffffc0000000UL	/* one page, without ORC entries */

enum harness_region_type {
	REGION_USER,
	REGION_NO_GUP,		/* resident, but fast GUP fails on it */
	REGION_DIRECT_MAP,
	REGION_VMALLOC,
};

/* A range of the address space. The page after it is not mapped. */
struct harness_region {
	unsigned long start, size, page_size;
	u64 phys;
	pteval_t flags;
	enum harness_region_type type;
};

extern struct mm_struct harness_mm;

void harness_init_memory(void);
void harness_reset_heap(void);
void *harness_alloc(size_t size, size_t align);
void *harness_zalloc(size_t size);
const struct harness_region *harness_find_region(unsigned long addr);
u64 harness_virt_to_phys(const struct harness_region *region, unsigned long addr);
unsigned long harness_generate_address(void);

/* Advance *@offset by an odd number of cachelines, so that every page is visited. */
static __always_inline unsigned long harness_next_heap_address(u32 *offset)
{
	return USER_HEAP + (*offset += 4099 * 64) % USER_HEAP_SIZE;
}

/* task.c */
#define HARNESS_CGROUP_ID	0x1234567
#define HARNESS_INITIAL_TIME	1000000007	/* until the host starts the clock */

extern struct pid_namespace harness_child_ns, harness_foreign_ns;
extern struct perf_callchain_entry *harness_callchain;	/* see harness_use_unwinder() */

void harness_init_task(void);
void harness_reset_task(void);
void harness_use_unwinder(bool enable);
void harness_add_cpu(int cpu, pid_t pid, pid_t tid);
void harness_set_ids(pid_t pid, pid_t tid);
void harness_set_time(u64 time);
void harness_start_clock(void);
struct pt_regs *harness_create_regs(void);

/* event.c */
extern u64 harness_nr_wakeups;
/* If the case sets it, converts each word of the records that the host compares. */
extern u64 (*harness_normalize_word)(u64 word);

void harness_reset_events(void);
struct perf_event *harness_alloc_event(const struct perf_event_attr *attr);
void harness_init_event(struct perf_event *event);
struct perf_event *harness_create_event(const struct perf_event_attr *attr);
struct perf_event *harness_inherit_event(struct perf_event *parent);
void harness_join_group(struct perf_event *event, struct perf_event *leader);
struct perf_buffer *harness_create_ring_from_pages(struct perf_event *event, void **pages,
						   unsigned int count);
struct perf_buffer *harness_create_ring(struct perf_event *event, unsigned int pages);
void harness_attach_ring(struct perf_event *event, struct perf_buffer *rb);
struct perf_callchain_entry *harness_watch_callchain(u32 nr_frames);
void harness_drain_rings(void);

/* race.c */
extern const struct harness_race_ops harness_race_ops;

/* operand.c */
extern const struct harness_operand_ops harness_operand_ops;

/* corpus.c */
void harness_replay_sample(const void *recorded_attr, u32 attr_size, void *record);

/* The size of each CPU's ring under "perf record" */
#define DEFAULT_RING_PAGES	128

/* Mark all published records as read, without loading them. */
static __always_inline void harness_consume_ring(struct perf_buffer *rb)
{
	rb->user_page->data_tail = rb->user_page->data_head;
}

/* The reader is not part of a sample's cost. Four records of any size fit in the ring. */
static __always_inline void harness_consume_ring_periodically(struct perf_buffer *rb, u64 count)
{
	if (unlikely(count % 4 == 0))
		harness_consume_ring(rb);
}

#endif /* HARNESS_H */
