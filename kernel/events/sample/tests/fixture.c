// SPDX-License-Identifier: GPL-2.0
#include <linux/mman.h>
#include <linux/sizes.h>

#include "../reserve.h"
#include "fixture.h"

static u64 fake_time;

static u64 read_fake_clock(void)
{
	return fake_time++;
}

static void ignore_wakeup(struct irq_work *work)
{
}

static void fixture_close(void *fixture)
{
	struct fixture *f = fixture;

	irq_work_sync(&f->event->pending_irq);
	irq_work_sync(&f->rb->deferred_wakeup);
	rb_free(f->rb);
}

static void *allocate_zeroed(struct kunit *test, size_t size)
{
	/* kmalloc() aligns a power-of-two allocation to its size. */
	void *memory = kunit_kzalloc(test, roundup_pow_of_two(size), GFP_KERNEL);

	KUNIT_ASSERT_NOT_NULL(test, memory);
	return memory;
}

static struct perf_event *create_event(struct kunit *test, const struct perf_event_attr *attr,
				       struct perf_event *parent)
{
	struct perf_event *event = allocate_zeroed(test, sizeof(*event));

	event->attr = *attr;
	event->parent = parent;
	event->id = parent ? parent->id + 1 : FIXTURE_ID;
	event->ns = &init_pid_ns;
	event->clock = read_fake_clock;
	event->group_leader = event;
	INIT_LIST_HEAD(&event->sibling_list);
	init_irq_work(&event->pending_irq, ignore_wakeup);
	perf_sample_plan_init(event);
	return event;
}

struct fixture *fixture_open(struct kunit *test, const struct perf_event_attr *attr,
			     unsigned int pages, bool writable)
{
	struct fixture *f = allocate_zeroed(test, sizeof(*f));

	f->test = test;
	f->words = allocate_zeroed(test, SZ_64K);
	f->header = (void *)f->words;
	f->event = create_event(test, attr, NULL);
	f->rb = rb_alloc(pages, 0, -1, writable ? RING_BUFFER_WRITABLE : 0);
	KUNIT_ASSERT_NOT_NULL(test, f->rb);
	KUNIT_ASSERT_EQ(test, kunit_add_action_or_reset(test, fixture_close, f), 0);
	RCU_INIT_POINTER(*(struct perf_buffer __rcu **)&f->event->rb, f->rb);

	perf_fetch_caller_regs(&f->regs);
	fixture_set_head(f, 0);
	fixture_init_sample(f, 0);
	return f;
}

struct perf_event *fixture_create_child(struct fixture *f)
{
	return create_event(f->test, &f->event->attr, f->event);
}

void fixture_init_sample(struct fixture *f, u64 addr)
{
	fake_time = FIXTURE_TIME;
	memset(&f->data, POISON, sizeof(f->data));
	perf_sample_data_init(&f->data, addr, 1);
}

int fixture_output(struct fixture *f)
{
	guard(irqsave)();
	return perf_event_output(f->event, &f->data, &f->regs);
}

static u64 *get_word_address(struct fixture *f, unsigned long offset)
{
	unsigned long page_size = PAGE_SIZE << page_order(f->rb);

	offset %= perf_data_size(f->rb);
	return f->rb->data_pages[offset / page_size] + offset % page_size;
}

void fixture_set_head(struct fixture *f, unsigned long offset)
{
	for (unsigned long page = 0; page < perf_data_size(f->rb); page += PAGE_SIZE)
		memset(get_word_address(f, page), POISON, PAGE_SIZE);

	local_set(&f->rb->head, offset);
	local_set(&f->rb->wakeup, perf_ring_head_to_bytes(offset, f->event->attr.write_backward));
	f->rb->user_page->data_head = offset;
	f->rb->user_page->data_tail = offset;
}

bool fixture_poll(struct fixture *f)
{
	return atomic_xchg(&f->rb->poll, 0);
}

unsigned int fixture_read_record(struct fixture *f)
{
	struct perf_event_mmap_page *control = f->rb->user_page;
	bool backward = f->event->attr.write_backward;
	unsigned long start = backward ? control->data_head : control->data_tail;
	unsigned long end = backward ? control->data_tail : control->data_head;
	unsigned int nr;

	KUNIT_ASSERT_NE_MSG(f->test, start, end, "the ring is empty");
	f->words[0] = *get_word_address(f, start);
	KUNIT_ASSERT_EQ(f->test, f->header->size % 8, 0);
	KUNIT_ASSERT_LE(f->test, f->header->size, end - start);

	for (nr = 1; nr < f->header->size / 8; nr++)
		f->words[nr] = *get_word_address(f, start + nr * 8);
	control->data_tail = backward ? start : start + f->header->size;

	/* Nothing was written beyond the last record. */
	if (start + f->header->size == end && f->header->size < perf_data_size(f->rb) / 2)
		KUNIT_EXPECT_EQ(f->test, *get_word_address(f, end), POISON * 0x0101010101010101ULL);
	return nr;
}

void fixture_expect_record(struct fixture *f, u32 type, const u64 *words, unsigned int nr)
{
	KUNIT_ASSERT_EQ(f->test, fixture_read_record(f), 1 + nr);
	KUNIT_ASSERT_EQ(f->test, f->header->type, type);
	for (unsigned int i = 0; i < nr; i++)
		KUNIT_ASSERT_EQ_MSG(f->test, f->words[1 + i], words[i], "word %u of type %#llx",
				    i, f->event->attr.sample_type);
}

void fixture_save_callchain(struct fixture *f, unsigned int frames)
{
	struct perf_callchain_entry *chain;

	chain = allocate_zeroed(f->test, struct_size(chain, ip, frames));
	for (chain->nr = 0; chain->nr < frames; chain->nr++)
		chain->ip[chain->nr] = 0xc000 + chain->nr;

	f->data.callchain = chain;
	f->data.nr_frames = frames;
	perf_sample_add_section(&f->data, S(CALLCHAIN), struct_size(chain, ip, frames));
}

void fixture_save_raw(struct fixture *f, struct perf_raw_record *raw, unsigned int size)
{
	u8 *bytes = allocate_zeroed(f->test, size + 1);

	for (unsigned int i = 0; i < size; i++)
		bytes[i] = 1 + i % 251;

	*raw = (struct perf_raw_record){ .frag = { .data = bytes, .size = size } };
	perf_sample_save_raw_data(&f->data, f->event, raw);
}

struct pt_regs *fixture_map_user_stack(struct kunit *test, unsigned long offset)
{
	unsigned long *regs = allocate_zeroed(test, sizeof(struct pt_regs));
	unsigned long base;

	if (!arch_perf_have_user_stack_dump())
		kunit_skip(test, "this architecture dumps no user stack");

	/* The second page is never touched, so an atomic read of it fails. */
	base = kunit_vm_mmap(test, NULL, 0, 2 * PAGE_SIZE, PROT_READ | PROT_WRITE,
			     MAP_PRIVATE | MAP_ANONYMOUS, 0);
	KUNIT_ASSERT_TRUE(test, base && !IS_ERR_VALUE(base));
	for (u64 i = 0; i < PAGE_SIZE / 8; i++)
		KUNIT_ASSERT_EQ(test, copy_to_user((u64 __user *)base + i, &i, sizeof(i)), 0);

	/* Set all registers, since the stack pointer's index depends on the architecture. */
	for (size_t i = 0; i < sizeof(struct pt_regs) / sizeof(*regs); i++)
		regs[i] = base + offset;
	return (struct pt_regs *)regs;
}
