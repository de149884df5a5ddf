// SPDX-License-Identifier: GPL-2.0
/*
 * Build the expected records from the ABI. This calls none of the code
 * under test, and deliberately does not expand PERF_SAMPLE_FIELDS().
 */
#include <linux/sched/task_stack.h>

#include "differential.h"

/* The state of an expected sample under construction */
struct record_builder {
	const struct test_context *context;
	const struct sample_input *input;
	const struct perf_event_attr *attr;
	struct expected_record *record;
	struct pt_regs *user_regs;
	u64 nr_frames, stack_size, aux_size;
};

static void put_bytes(struct expected_record *record, const void *bytes, size_t size)
{
	memcpy(record->bytes + record->size, bytes, size);
	record->size += size;
}

static void put_u64(struct expected_record *record, u64 word)
{
	*(u64 *)(record->bytes + record->size) = word;
	record->size += sizeof(word);
}

static void put_if(struct expected_record *record, bool condition, u64 word)
{
	if (condition)
		put_u64(record, word);
}

static void put_padding(struct expected_record *record, int index, size_t size)
{
	record->padding[index].start = record->size;
	record->padding[index].size = size;
	memset(record->bytes + record->size, 0, size);
	record->size += size;
}

/* The header comes last, when the size is known. */
static void begin_record(struct expected_record *record)
{
	*record = (struct expected_record){ record->bytes, sizeof(struct perf_event_header) };
}

static void finish_record(struct expected_record *record, u32 type, u16 misc)
{
	*(struct perf_event_header *)record->bytes =
		(struct perf_event_header){ type, misc, record->size };
}

static u64 get_tid_word(const struct test_context *context)
{
	return (u64)context->tid << 32 | context->pid;
}

static u64 get_primary_id(const struct perf_event *event)
{
	return (event->parent ?: event)->id;
}

static void put_read(const struct record_builder *builder)
{
	const struct perf_event *event = builder->context->event;
	u64 format = builder->attr->read_format;
	bool group = format & PERF_FORMAT_GROUP;
	int nr = group ? builder->context->group_size : 1;

	put_u64(builder->record, group ? nr : local64_read(&event->count));
	put_if(builder->record, format & PERF_FORMAT_TOTAL_TIME_ENABLED, event->total_time_enabled);
	put_if(builder->record, format & PERF_FORMAT_TOTAL_TIME_RUNNING, event->total_time_running);
	for (int i = 0; i < nr; i++) {
		const struct perf_event *member = group ? builder->context->group[i] : event;
		bool stale = member != event && member->state == PERF_EVENT_STATE_ACTIVE &&
			     !(builder->input->supplied & S(READ));

		put_if(builder->record, group,
		       local64_read(&member->count) + stale * COUNT_INCREMENT);
		put_if(builder->record, format & PERF_FORMAT_ID, get_primary_id(member));
		put_if(builder->record, format & PERF_FORMAT_LOST,
		       atomic64_read(&member->lost_samples));
	}
}

static void put_raw(const struct record_builder *builder)
{
	const struct perf_raw_frag *fragment = &builder->input->raw.frag;
	struct expected_record *record = builder->record;
	u32 start = record->size;

	record->size += sizeof(u32);
	for (; fragment; fragment = fragment->next)
		put_bytes(record, fragment->data, fragment->size);
	put_padding(record, 0, -record->size % 8);
	*(u32 *)(record->bytes + start) = record->size - start - sizeof(u32);
}

static void put_branches(const struct record_builder *builder)
{
	const struct perf_branch_stack *stack = builder->input->branches;
	bool indexed = builder->attr->branch_sample_type & S(BRANCH_HW_INDEX);
	u64 nr = stack ? stack->nr : 0;

	if (MAX_STACK_LIMITS_BRANCHES)
		nr = min(nr, (u64)builder->attr->sample_max_stack);
	if (STOCK_OMITS_HW_INDEX && indexed && !stack)
		expect_stock_bug("hw_idx without a branch stack");

	put_u64(builder->record, nr);
	put_if(builder->record, indexed, stack ? stack->hw_idx : -1);
	if (stack)
		put_bytes(builder->record, stack->entries, nr * sizeof(*stack->entries));
	if (builder->input->counters)
		put_bytes(builder->record, builder->input->counters, nr * sizeof(u64));
}

static void put_regs(struct expected_record *record, const struct pt_regs *r, u64 mask,
		     const u64 *xmm)
{
	put_u64(record, !r ? PERF_SAMPLE_REGS_ABI_NONE :
		    task_pt_regs(current)->cs == __USER_CS ? PERF_SAMPLE_REGS_ABI_64 :
							     PERF_SAMPLE_REGS_ABI_32);
	if (r) {
		const u64 general[] = {
			r->ax, r->bx, r->cx, r->dx, r->si, r->di, r->bp, r->sp,
			r->ip, r->flags, r->cs, r->ss, 0, 0, 0, 0,
			r->r8, r->r9, r->r10, r->r11, r->r12, r->r13, r->r14, r->r15,
		};

		for (; mask; mask &= mask - 1) {
			int i = __ffs(mask);

			put_u64(record, i < 32 ? general[i] : xmm ? xmm[i - 32] : 0);
		}
	}
}

static void put_user_regs(const struct record_builder *builder)
{
	struct pt_regs saved;

	if (builder->user_regs != task_pt_regs(current) || !in_nmi()) {
		put_regs(builder->record, builder->user_regs, builder->attr->sample_regs_user,
			 NULL);
		return;
	}

	/* An NMI cannot tell whether the kernel's entry code has saved these. */
	saved = *builder->user_regs;
	saved.bx = -1;
	saved.r12 = -1;
	saved.r13 = -1;
	saved.r14 = -1;
	saved.r15 = -1;
	put_regs(builder->record, &saved, builder->attr->sample_regs_user, NULL);
}

/* Return true if the interrupt has skidded into the kernel, which the event excludes. */
static bool is_excluded_kernel_skid(const struct record_builder *builder)
{
	bool skid = builder->attr->exclude_kernel && !user_mode(builder->input->regs);

	if (skid && STOCK_LEAKS_SKID)
		expect_stock_bug("kernel state under exclude_kernel");
	return skid;
}

static void put_stack(const struct record_builder *builder)
{
	unsigned long sp = builder->user_regs ? builder->user_regs->sp : 0, readable = 0;

	if (builder->user_regs && !builder->stack_size)
		expect_stock_bug("an empty stack dump");
	put_u64(builder->record, builder->stack_size);
	if (!builder->stack_size)
		return;

	if (sp >= (unsigned long)RANDOM_BYTES && sp < USER_STACK_TOP)
		readable = min(builder->stack_size, (u64)USER_STACK_TOP - sp);
	put_bytes(builder->record, (void *)sp, readable);
	put_padding(builder->record, 1, builder->stack_size - readable);
	put_u64(builder->record, readable);
}

static const struct harness_region *find_region(u64 addr)
{
	return addr >= PAGE_OFFSET || current->mm ? harness_find_region(addr) : NULL;
}

static u64 get_page_size(const struct record_builder *builder, u64 addr)
{
	const struct harness_region *region = find_region(addr);

	if (addr != sign_extend64(addr, 47))
		expect_stock_bug("the page size of a non-canonical address");
	if (region && addr >= PAGE_OFFSET && builder->attr->exclude_kernel) {
		expect_stock_bug("page size of a kernel address under exclude_kernel");
		return 0;
	}
	return region ? region->page_size : 0;
}

static u64 get_phys_addr(u64 addr)
{
	const struct harness_region *region = find_region(addr);

	if (!region)
		return 0;

	if (region->type == REGION_VMALLOC)
		expect_stock_bug("the physical address of a vmalloc address");
	else if (region->type == REGION_NO_GUP)
		expect_stock_bug("the physical address of a page that fast GUP rejects");
	else if (region->type == REGION_USER && (!is_user_task(current) || addr >= TASK_SIZE))
		expect_stock_bug("the physical address in a worker, or above TASK_SIZE");
	return harness_virt_to_phys(region, addr);
}

#define HAS(field)		(builder->attr->sample_type & PERF_SAMPLE_##field)
#define PUT_FIELD(field, value)	do { if (HAS(field)) put_u64(builder->record, value); } while (0)
#define SUPPLIED(field, value, fallback) \
	(builder->input->supplied & S(field) ? (value) : (fallback))

static void put_sample(const struct record_builder *builder)
{
	const struct sample_input *in = builder->input;
	struct pt_regs *regs = in->regs;
	u64 addr = SUPPLIED(ADDR, in->addr, 0), ip = 0;

	if (HAS(IP) || HAS(CODE_PAGE_SIZE))
		ip = SUPPLIED(IP, in->ip, is_excluded_kernel_skid(builder) ? 0 : regs->ip);
	begin_record(builder->record);
	builder->record->time = SUPPLIED(TIME, in->time, builder->context->now);

	PUT_FIELD(IDENTIFIER, get_primary_id(builder->context->event));
	PUT_FIELD(IP, ip);
	PUT_FIELD(TID, SUPPLIED(TID, in->tid, get_tid_word(builder->context)));
	PUT_FIELD(TIME, builder->record->time);
	PUT_FIELD(ADDR, addr);
	PUT_FIELD(ID, get_primary_id(builder->context->event));
	PUT_FIELD(STREAM_ID, builder->context->event->id);
	PUT_FIELD(CPU, 0);
	PUT_FIELD(PERIOD, builder->input->period);
	if (HAS(READ))
		put_read(builder);
	PUT_FIELD(CALLCHAIN, builder->nr_frames);
	if (builder->nr_frames)
		put_bytes(builder->record, harness_callchain->ip, builder->nr_frames * sizeof(u64));
	if (HAS(RAW))
		put_raw(builder);
	if (HAS(BRANCH_STACK))
		put_branches(builder);
	if (HAS(REGS_USER))
		put_user_regs(builder);
	if (HAS(STACK_USER))
		put_stack(builder);
	PUT_FIELD(WEIGHT_TYPE, SUPPLIED(WEIGHT, in->weight, 0));
	PUT_FIELD(DATA_SRC, SUPPLIED(DATA_SRC, in->data_src, PERF_MEM_NA));
	PUT_FIELD(TRANSACTION, SUPPLIED(TRANSACTION, in->txn, 0));
	if (HAS(REGS_INTR))
		put_regs(builder->record, is_excluded_kernel_skid(builder) ? NULL : regs,
			 builder->attr->sample_regs_intr,
			 container_of(regs, struct x86_perf_regs, regs)->xmm_regs);
	PUT_FIELD(PHYS_ADDR, SUPPLIED(PHYS_ADDR, in->phys_addr, get_phys_addr(addr)));
	PUT_FIELD(CGROUP, HARNESS_CGROUP_ID);
	PUT_FIELD(DATA_PAGE_SIZE, get_page_size(builder, addr));
	PUT_FIELD(CODE_PAGE_SIZE, get_page_size(builder, ip));
	PUT_FIELD(AUX, builder->aux_size);
	put_bytes(builder->record, RANDOM_BYTES, builder->aux_size);

	finish_record(builder->record, PERF_RECORD_SAMPLE,
		      (user_mode(regs) ? PERF_RECORD_MISC_USER : PERF_RECORD_MISC_KERNEL) |
	       (regs->flags & PERF_EFLAGS_EXACT ? PERF_RECORD_MISC_EXACT_IP : 0));
}

static u64 get_requested_stack_size(const struct record_builder *builder)
{
	unsigned long sp = builder->user_regs ? builder->user_regs->sp : 0;
	u64 size = sp && sp < TASK_SIZE ?
			   min(TASK_SIZE - sp, 0UL + builder->attr->sample_stack_user) :
			   0;

	if (size % 8)
		expect_stock_bug("an unaligned stack dump");
	return size & ~7;
}

/* Reduce *@count, in units of @unit bytes, by the record's excess size. Return true if it did. */
static bool truncate_section(const struct record_builder *builder, u64 *count, u32 unit)
{
	if (builder->record->size <= MAX_RECORD_SIZE || !*count)
		return false;

	*count -= min(*count, (u64)(builder->record->size - MAX_RECORD_SIZE) / unit);
	put_sample(builder);
	return true;
}

/**
 * expect_sample() - build a PERF_RECORD_SAMPLE
 * @context: the case
 * @input: the sample
 * @record: receives it; if longer than MAX_RECORD_SIZE, it must be dropped
 */
void expect_sample(const struct test_context *context, const struct sample_input *input,
		   struct expected_record *record)
{
	struct record_builder state = { context, input, &context->event->attr, record };
	struct record_builder *builder = &state;

	builder->user_regs = user_mode(input->regs) ? input->regs :
		       is_user_task(current) ? task_pt_regs(current) : NULL;
	builder->nr_frames = harness_callchain ? harness_callchain->nr : 0;
	builder->stack_size = HAS(STACK_USER) ? get_requested_stack_size(builder) : 0;
	builder->aux_size = min(builder->attr->aux_sample_size & ~7, context->aux_area_size);
	put_sample(builder);

	/* Stock does truncate AUX, and a stack dump that no section follows. */
	truncate_section(builder, &builder->aux_size, 1);
	if (truncate_section(builder, &builder->stack_size, 1) && (HAS(REGS_INTR) || HAS(AUX)))
		expect_stock_bug("a record over 64 KiB that can be truncated");
	if (truncate_section(builder, &builder->nr_frames, sizeof(u64)) &&
	    record->size <= MAX_RECORD_SIZE)
		expect_stock_bug("a record over 64 KiB that can be truncated");
	if (record->size > MAX_RECORD_SIZE)
		expect_stock_bug("a record over 64 KiB that must be dropped");

	record->has_driver_id_fields = input->supplied & builder->attr->sample_type &
				       (S(TID) | S(TIME));
}

static void put_trailer(const struct test_context *context, const struct perf_event *event,
			struct expected_record *record)
{
	u64 type = event->attr.sample_id_all ? event->attr.sample_type : 0;

	put_if(record, type & S(TID), get_tid_word(context));
	put_if(record, type & S(TIME), record->time);
	put_if(record, type & S(ID), get_primary_id(event));
	put_if(record, type & S(STREAM_ID), event->id);
	put_if(record, type & S(CPU), 0);
	put_if(record, type & S(IDENTIFIER), get_primary_id(event));
}

/**
 * expect_side_band() - build a record that is not a sample
 * @context: the case
 * @size: the size of its payload, from RANDOM_BYTES
 * @record: receives it
 */
void expect_side_band(const struct test_context *context, u32 size, struct expected_record *record)
{
	begin_record(record);
	record->time = context->now;
	put_bytes(record, RANDOM_BYTES, size);
	put_trailer(context, context->event, record);
	finish_record(record, PERF_RECORD_COMM, 0);
}

/**
 * expect_lost() - build the PERF_RECORD_LOST that is pending
 * @context: the case
 * @next: the record that it precedes
 * @record: receives it
 */
void expect_lost(const struct test_context *context, const struct expected_record *next,
		 struct expected_record *record)
{
	const struct perf_event_attr *attr = &context->primary_event->attr;

	begin_record(record);
	record->time = next->time;
	put_u64(record, context->primary_event->id);
	put_u64(record, local_read(&context->rb->lost));
	put_trailer(context, context->primary_event, record);
	finish_record(record, PERF_RECORD_LOST, 0);

	if (attr->sample_id_all &&
	    (next->has_driver_id_fields ||
	     (context->clock_advances && (attr->sample_type & S(TIME))) ||
	     (context->event != context->primary_event && (attr->sample_type & S(STREAM_ID)))))
		expect_stock_bug("the first record after a loss");
}
