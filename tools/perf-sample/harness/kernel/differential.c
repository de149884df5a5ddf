// SPDX-License-Identifier: GPL-2.0
/* Write a case's records through each of the kernel's output interfaces, and check the ring. */
#include <linux/circ_buf.h>

#include "differential.h"

/* More than the sections of any sample that generate.c generates */
#define MAX_UNTRUNCATED_SIZE	SZ_512K

/* The expected effect of writing one record */
struct expected_write {
	struct expected_record record, lost_record;
	unsigned long start;
	bool fits;
	long lost;		/* rb->lost after the write */
	s64 lost_samples;
};

static void prepare_write(struct test_context *context, struct expected_write *write)
{
	*write = (struct expected_write){
		.record.bytes = harness_alloc(MAX_UNTRUNCATED_SIZE, 8),
		.lost_record.bytes = harness_alloc(128, 8),
	};
	context->now = random_u64();
	harness_set_time(context->now);
}

static unsigned long get_free_space(const struct test_context *context)
{
	struct perf_buffer *rb = context->rb;
	unsigned long head = local_read(&rb->head), tail = rb->user_page->data_tail;

	if (rb->overwrite)
		return perf_data_size(rb);
	if (context->primary_event->attr.write_backward)
		return CIRC_SPACE(tail, head, perf_data_size(rb));
	return CIRC_SPACE(head, tail, perf_data_size(rb));
}

/* Compute the record's expected offset, and the loss counts after the write. */
static void predict_reservation(struct test_context *context, struct expected_write *write)
{
	struct perf_buffer *rb = context->rb;
	u32 size = write->record.size;

	write->lost = local_read(&rb->lost);
	if (write->lost)
		expect_lost(context, &write->record, &write->lost_record);

	if (rb->overwrite && size + write->lost_record.size > get_free_space(context)) {
		expect_stock_bug("a record larger than an overwrite ring");
		write->lost_record.size = 0;
	}

	write->fits = !rb->paused && size <= MAX_RECORD_SIZE &&
		      size + write->lost_record.size <= get_free_space(context);
	context->loss_wakeup |= !write->fits && would_report_loss(rb);
	write->start = local_read(&rb->head);
	if (context->primary_event->attr.write_backward)
		write->start -= size + write->lost_record.size;

	write->lost = !write->fits ? write->lost + 1 : write->lost_record.size ? 0 : write->lost;
	write->lost_samples = atomic64_read(&context->primary_event->lost_samples) + !write->fits;
}

static void check_reservation(const struct test_context *context,
			      const struct expected_write *write)
{
	u32 size = write->record.size + write->lost_record.size;
	bool at_start = context->primary_event->attr.write_backward == write->fits;

	EXPECT_EQ(local_read(&context->rb->head), write->start + (at_start ? 0 : size));
	EXPECT_EQ(local_read(&context->rb->lost), write->lost);
	EXPECT_EQ(atomic64_read(&context->primary_event->lost_samples), write->lost_samples);
}

/* Copy @size bytes at @offset to @to, and replace them with RING_POISON. */
static void move_from_ring(struct perf_buffer *rb, unsigned long offset, u8 *to, size_t size)
{
	while (size) {
		void *from = get_ring_address(rb, offset);
		size_t chunk_size = min(size, PAGE_SIZE - offset % PAGE_SIZE);

		memcpy(to, from, chunk_size);
		memset(from, RING_POISON, chunk_size);
		offset += chunk_size;
		to += chunk_size;
		size -= chunk_size;
	}
}

static void check_bytes(const struct test_context *context, unsigned long offset,
			const struct expected_record *expected)
{
	static u64 actual[MAX_RECORD_SIZE / 8];

	move_from_ring(context->rb, offset, (u8 *)actual, expected->size);
	for (int i = 0; i < ARRAY_SIZE(expected->padding); i++) {
		u8 *padding = (u8 *)actual + expected->padding[i].start;
		size_t size = expected->padding[i].size;

		if (size && !memchr_inv(padding, RING_POISON, size))
			memset(padding, 0, size);
	}

	for (int i = 0; i < expected->size / 8; i++)
		if (actual[i] != ((u64 *)expected->bytes)[i])
			harness_fail("sample_type=%#llx type=%u word %d/%u: %#llx, expected %#llx",
				     context->event->attr.sample_type, *(u32 *)expected->bytes, i,
				     expected->size / 8, actual[i], ((u64 *)expected->bytes)[i]);
	harness_emit(actual, expected->size);
}

static void check_record(const struct test_context *context, const struct expected_write *write)
{
	if (write->fits) {
		check_bytes(context, write->start, &write->lost_record);
		check_bytes(context, write->start + write->lost_record.size, &write->record);
	}
}

static void supply_field(struct perf_sample_data *data, u64 flags, void *member, u64 value)
{
	if (flags)
		*(u64 *)member = value;
	data->sample_flags |= flags;
}

static void fill_sample_data(struct perf_sample_data *data, struct perf_event *event,
			     struct sample_input *input)
{
	memset(data, HARNESS_STOCK ? 0x3c : 0xc3, sizeof(*data));
	perf_sample_data_init(data, input->supplied & S(ADDR) ? input->addr : 0, input->period);
	supply_field(data, input->supplied & S(IP), &data->ip, input->ip);
	supply_field(data, input->supplied & S(TID), &data->tid_entry, input->tid);
	supply_field(data, input->supplied & S(TIME), &data->time, input->time);
	supply_field(data, input->supplied & S(WEIGHT_TYPE), &data->weight, input->weight);
	supply_field(data, input->supplied & S(DATA_SRC), &data->data_src, input->data_src);
	supply_field(data, input->supplied & S(TRANSACTION), &data->txn, input->txn);
	supply_field(data, input->supplied & S(PHYS_ADDR), &data->phys_addr, input->phys_addr);
	data->sample_flags |= input->supplied & S(READ);

	if (input->supplied & S(CALLCHAIN))
		perf_sample_save_callchain(data, event, input->regs);
	if (input->supplied & S(RAW))
		perf_sample_save_raw_data(data, event, &input->raw);
	if (input->supplied & S(BRANCH_STACK))
		perf_sample_save_brstack(data, event, input->branches, input->counters);
}

/* Prepare, reserve and write in separate calls, as BTS and s390 do. */
static int output_with_handle(struct test_context *context, struct perf_sample_data *data,
			      struct pt_regs *regs)
{
	struct perf_event *event = context->event;
	struct perf_output_handle handle;
	struct perf_event_header header;
	int err;

	perf_prepare_sample(data, event, regs);
	perf_prepare_header(&header, data, event, regs);
	err = perf_output_begin(&handle, data, event, header.size);
	if (err)
		return err;

	if ((event->attr.sample_type & S(READ)) && (event->attr.read_format & PERF_FORMAT_GROUP) &&
	    random_chance(8)) {
		expect_stock_bug("a sibling joins between sizing and writing");
		generate_sibling(context);
	}
	perf_output_sample(&handle, &header, data, event);
	perf_output_end(&handle);
	return 0;
}

static void write_sample(struct test_context *context)
{
	struct perf_sample_data data __uninitialized;
	struct perf_event *event = context->event;
	struct expected_write write;
	struct sample_input input;
	int method = random_below(6);

	prepare_write(context, &write);
	generate_input(context, &input);
	expect_sample(context, &input, &write.record);
	predict_reservation(context, &write);

	fill_sample_data(&data, event, &input);
	harness_poison_stack();
	if (method == 0)	/* as with a BPF program */
		perf_prepare_sample(&data, event, input.regs);

	if (method == 1 && write.record.size <= MAX_RECORD_SIZE)
		EXPECT_EQ(output_with_handle(context, &data, input.regs), write.fits ? 0 : -ENOSPC);
	else if (method == 2)
		EXPECT_EQ(perf_event_output(event, &data, input.regs), write.fits ? 0 : -ENOSPC);
	else
		event->overflow_handler(event, &data, input.regs);

	check_reservation(context, &write);
	check_record(context, &write);
}

/* A record that is not a sample, and that a sample may interrupt. */
static void write_side_band(struct test_context *context)
{
	struct perf_sample_data data __uninitialized;
	u64 data_head = context->rb->user_page->data_head;
	struct perf_event *event = context->event;
	struct perf_output_handle handle;
	struct perf_event_header header;
	u32 size = random_below(12) * 8;
	struct expected_write write;

	prepare_write(context, &write);
	expect_side_band(context, size, &write.record);
	predict_reservation(context, &write);

	memset(&data, HARNESS_STOCK ? 0 : 0xff, sizeof(data));
	harness_poison_stack();
	perf_event_header__init(&header, &data, PERF_RECORD_COMM, 0, sizeof(header) + size, event);
	EXPECT_EQ(perf_output_begin(&handle, &data, event, header.size), write.fits ? 0 : -ENOSPC);
	check_reservation(context, &write);
	if (!write.fits)
		return;

	perf_output_put(&handle, header);
	if (!context->rb->overwrite && random_chance(2))
		write_sample(context);
	EXPECT_EQ(context->rb->user_page->data_head, data_head);

	perf_output_copy(&handle, RANDOM_BYTES, size);
	perf_event__output_id_sample(event, &handle, &data);
	perf_output_end(&handle);
	check_record(context, &write);
}

/**
 * save_wakeup_state() - prepare for check_commit(), before an outermost write
 * @context: the case
 */
void save_wakeup_state(struct test_context *context)
{
	context->old_wakeup_stamp = local_read(&context->rb->wakeup);
	context->old_nr_wakeups = harness_nr_wakeups;
	context->loss_wakeup = false;
}

/**
 * check_commit() - check that an outermost write was published, and woke the reader if due
 * @context: the case
 *
 * Both kernels wake the reader once if rb->wakeup has advanced. The patched kernel
 * also does so for @context->loss_wakeup, which is left out of the emitted count.
 */
void check_commit(struct test_context *context)
{
	struct perf_buffer *rb = context->rb;
	bool stamp_advanced = local_read(&rb->wakeup) != context->old_wakeup_stamp;

	EXPECT_EQ(rb->user_page->data_head, local_read(&rb->head));
	EXPECT_EQ(rb->nest, 0);
	EXPECT_EQ(harness_nr_wakeups - context->old_nr_wakeups,
		  stamp_advanced || (context->loss_wakeup && !HARNESS_STOCK));
	harness_nr_wakeups = context->old_nr_wakeups + stamp_advanced;

	harness_emit_u64(local_read(&rb->wakeup));
	harness_emit_u64(local_read(&rb->events));
}

static void test_records(void)
{
	struct perf_buffer *rb;
	struct test_context context;
	int initial_preempt_count;

	generate_context(&context);
	rb = context.rb;
	initial_preempt_count = preempt_count();

	for (int nr_records = 1 + random_below(3); nr_records; nr_records--) {
		save_wakeup_state(&context);
		if (random_chance(8))
			write_side_band(&context);
		else
			write_sample(&context);

		check_commit(&context);
		EXPECT_EQ(preempt_count(), initial_preempt_count);

		rb->paused = false;
		if (random_chance(4))
			harness_consume_ring(rb);
		else if (random_chance(8))
			generate_tail(&context);
	}

	if (memchr_inv(context.ring_memory, RING_POISON, rb->nr_pages * RING_PAGE_STRIDE))
		harness_fail("a write outside the reservation");
}

/* Only expect.c checks the cases with a known bug. Over a million others remain. */
HARNESS_TEST(.name = "records", .run = test_records, .nr_cases = 1500000);
