// SPDX-License-Identifier: GPL-2.0
/*
 * Long sequences of records while user space stores arbitrary values to data_tail.
 * The head, the loss counts, the wake-up stamp and all bytes of the ring must equal
 * stock's after each record. No case triggers a known bug of stock.
 */
#include "differential.h"

#define MAX_RECORDS	300

/* Return a multiple of 8. Only a ring that is not overwritten may be too small for it. */
static u32 generate_payload_size(struct perf_buffer *rb)
{
	u32 limit = perf_data_size(rb) / 4;

	if (!rb->overwrite && random_chance(64))
		limit = perf_data_size(rb) + 64;
	else if (!random_chance(16))
		limit = 256;
	return random_below(limit) & ~7;
}

static void write_sample(struct test_context *context)
{
	struct perf_raw_record raw = { .frag.data = (void *)RANDOM_BYTES + random_below(SZ_4K) };
	struct perf_sample_data data;
	bool reports_loss = would_report_loss(context->rb);
	int err;

	raw.frag.size = generate_payload_size(context->rb) + sizeof(u32);
	perf_sample_data_init(&data, 0, random_u64());
	perf_sample_save_raw_data(&data, context->event, &raw);
	err = perf_event_output(context->event, &data, harness_create_regs());
	context->loss_wakeup |= err && reports_loss;
	harness_emit_u64(err);
}

static void write_side_band(struct test_context *context)
{
	u32 size = generate_payload_size(context->rb);
	bool reports_loss = would_report_loss(context->rb);
	struct perf_event *event = context->event;
	struct perf_output_handle handle;
	struct perf_event_header header;
	struct perf_sample_data data;
	int err;

	perf_event_header__init(&header, &data, PERF_RECORD_COMM, 0, sizeof(header) + size, event);
	err = perf_output_begin(&handle, &data, event, header.size);
	context->loss_wakeup |= err && reports_loss;
	harness_emit_u64(err);
	if (err)
		return;

	perf_output_put(&handle, header);
	if (random_chance(4))
		generate_tail(context);
	if (random_chance(2))
		write_sample(context);
	perf_output_copy(&handle, RANDOM_BYTES, size);
	perf_event__output_id_sample(event, &handle, &data);
	perf_output_end(&handle);
}

/* Emit a hash of the ring's bytes from @start to @end. */
static void emit_ring_hash(struct perf_buffer *rb, unsigned long start, unsigned long end)
{
	u64 hash = 0;

	for (; start != end; start += sizeof(u64))
		hash = rol64(hash * GOLDEN_RATIO_64, 29) + *(u64 *)get_ring_address(rb, start);
	harness_emit_u64(hash);
}

static void write_record(struct test_context *context)
{
	struct perf_buffer *rb = context->rb;
	unsigned long old_head = local_read(&rb->head);

	save_wakeup_state(context);
	if (random_chance(6))
		write_side_band(context);
	else
		write_sample(context);
	check_commit(context);

	harness_emit_u64(local_read(&rb->head));
	harness_emit_u64(local_read(&rb->lost));
	harness_emit_u64(atomic64_read(&context->event->lost_samples));
	if (context->event->attr.write_backward)
		emit_ring_hash(rb, local_read(&rb->head), old_head);
	else
		emit_ring_hash(rb, old_head, local_read(&rb->head));
}

static void test_tail_sequence(void)
{
	struct perf_event_attr attr = {};
	struct test_context context = {};
	u32 tail_interval = 1 << random_below(7), read_interval = 1 << random_below(9);

	attr.sample_type = random_u64() & (S(IP) | S(TID) | S(TIME) | S(ID) | S(CPU) | S(RAW));
	attr.sample_type |= S(PERIOD);
	generate_ring_attr(&attr);
	context.event = harness_alloc_event(&attr);
	context.event->cpu = -1;
	context.primary_event = context.event;
	harness_init_event(context.event);
	generate_ring(&context, 1 << random_below(4));

	for (int nr_records = 1 + random_below(MAX_RECORDS); nr_records; nr_records--) {
		write_record(&context);
		context.rb->paused = random_chance(64);
		if (random_chance(tail_interval))
			generate_tail(&context);
		else if (random_chance(read_interval))
			harness_consume_ring(context.rb);
		if (random_chance(4))
			atomic_set(&context.rb->poll, 0);
	}
	harness_emit(context.ring_memory, context.rb->nr_pages * RING_PAGE_STRIDE);
}

HARNESS_TEST(.name = "ring-tail", .run = test_tail_sequence, .nr_cases = 40000);
