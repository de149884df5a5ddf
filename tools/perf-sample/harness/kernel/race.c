// SPDX-License-Identifier: GPL-2.0
/* The kernel side of the race test: several CPUs write one ring. host/race.c checks the ring. */
#include "harness.h"

#if !HARNESS_STOCK
#include "kernel/events/sample/reserve.h"
#endif

#define RACE_FIELDS	(PERF_SAMPLE_TID | PERF_SAMPLE_ADDR | PERF_SAMPLE_CPU | PERF_SAMPLE_PERIOD)

/* For each CPU, a child of each of @parents, as "perf record -s" creates for a thread. */
enum { SCALAR_EVENT, RAW_EVENT, NR_EVENTS };
static struct perf_event *parents[NR_EVENTS], *children[HARNESS_MAX_CPUS][NR_EVENTS];
static struct perf_buffer *rb;
static struct pt_regs *regs;

static struct perf_event *create_parent(const struct harness_race_config *config, bool raw)
{
	struct perf_event *event = harness_alloc_event(&(struct perf_event_attr){
		.sample_type	= RACE_FIELDS | (raw ? PERF_SAMPLE_RAW : 0),
		.sample_id_all	= 1,
		.inherit	= config->shared,
		.write_backward	= config->backward,
		.wakeup_events	= raw ? 0 : 7,
	});

	event->cpu = -1;
	harness_init_event(event);
	return event;
}

static struct perf_event_mmap_page *set_up_race(const struct harness_race_config *config,
						void **pages)
{
	for (int i = 0; i < NR_EVENTS; i++)
		parents[i] = create_parent(config, i == RAW_EVENT);
	rb = harness_create_ring_from_pages(parents[SCALAR_EVENT], pages, config->nr_pages);
	rb->overwrite = config->overwrite;
	harness_attach_ring(parents[RAW_EVENT], rb);
	regs = harness_create_regs();

	for (int cpu = 0; cpu < config->nr_cpus; cpu++) {
		harness_add_cpu(cpu, HARNESS_RACE_PID, HARNESS_RACE_PID + cpu);
		for (int i = 0; i < NR_EVENTS; i++)
			children[cpu][i] = harness_inherit_event(parents[i]);
	}
	return rb->user_page;
}

static int write_sample(const u64 *record, size_t size, bool batched)
{
	const u32 *raw_size = (const u32 *)&record[RACE_SAMPLE_RAW];
	bool has_raw = size > RACE_SAMPLE_RAW * sizeof(u64);
	struct perf_event *event = children[smp_processor_id()][has_raw ? RAW_EVENT : SCALAR_EVENT];
	struct perf_raw_record raw = {
		.frag = { .data = (void *)(raw_size + 1), .size = has_raw ? *raw_size : 0 },
	};
	struct perf_sample_data data;

	perf_sample_data_init(&data, record[RACE_TAG], record[RACE_SAMPLE_PERIOD]);
	perf_sample_save_raw_data(&data, event, &raw);
#if !HARNESS_STOCK
	if (batched) {
		struct perf_output_handle batch;
		int err;

		perf_sample_batch_begin(&batch, event);
		err = perf_event_output(event, &data, regs);
		perf_sample_batch_end(&batch);
		return err;
	}
#endif
	return perf_event_output(event, &data, regs);
}

static int write_side_band(const u64 *record, size_t size)
{
	struct perf_event *event = children[smp_processor_id()][SCALAR_EVENT];
	struct perf_output_handle handle;
	struct perf_event_header header;
	struct perf_sample_data data;
	int err;

	size -= RACE_TRAILER_WORDS * sizeof(u64);
	perf_event_header__init(&header, &data, PERF_RECORD_COMM, 0, size, event);
	err = perf_output_begin(&handle, &data, event, header.size);
	if (err)
		return err;

	perf_output_put(&handle, header);
	perf_output_copy(&handle, record + 1, size - sizeof(header));
	perf_event__output_id_sample(event, &handle, &data);
	perf_output_end(&handle);
	return 0;
}

static int write_record(const u64 *record, int batched)
{
	const struct perf_event_header *header = (const void *)record;

	if (header->type == PERF_RECORD_SAMPLE)
		return write_sample(record, header->size, batched);
	return write_side_band(record, header->size);
}

static void flush_lost(void)
{
#if !HARNESS_STOCK
	struct perf_sample_data trailer = {
		.tid_entry = { current->tgid, current->pid },
		.cpu_entry = { smp_processor_id() },
	};

	perf_ring_output_lost(rb, parents[SCALAR_EVENT], &trailer);
#endif
}

static void get_state(struct harness_race_state *state)
{
	*state = (struct harness_race_state){
		.head = local_read(&rb->head),
		.nest = READ_ONCE(rb->nest),
#if !HARNESS_STOCK
		.wakeup_pending = READ_ONCE(rb->wakeup_pending),
#endif
	};
	for (int i = 0; i < NR_EVENTS; i++)
		state->lost_samples += atomic64_read(&parents[i]->lost_samples);
}

const struct harness_race_ops harness_race_ops = {
	.set_up		= set_up_race,
	.write_record	= write_record,
	.flush_lost	= flush_lost,
	.get_state	= get_state,
};
