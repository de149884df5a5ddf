/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The interface between PMU drivers and the sample writer; see
 * Documentation/core-api/perf-sample/design.rst. All functions are NMI-safe.
 */
#ifndef _LINUX_PERF_SAMPLE_H
#define _LINUX_PERF_SAMPLE_H

#ifndef _LINUX_PERF_EVENT_H
#error "Include <linux/perf_event.h> instead"
#endif

/*
 * After the first four members, a member is valid, and is read, only if its
 * PERF_SAMPLE_* bit is set in @sample_flags. On a hot path, declare the struct
 * __uninitialized, or CONFIG_INIT_STACK_ALL_ZERO clears all four cachelines.
 *
 * "perf record --filter" finds the members by name. Do not rename them.
 */
struct perf_sample_data {
	/* Cacheline 0: perf_sample_data_init(), and "perf record" with default fields. */
	u64				sample_flags;
	u64				dyn_size;	/* total size of the sections */
	u64				period;
	u64				addr;
	u64				ip;
	struct {
		u32	pid, tid;
	}				tid_entry;
	u64				time;
	struct {
		u32	cpu, reserved;
	}				cpu_entry;

	/* Cacheline 1: memory profiles, tracepoints and call graphs. */
	u64				id;
	union perf_sample_weight	weight;
	union perf_mem_data_src		data_src;
	u64				phys_addr;
	u64				data_page_size;
	struct perf_raw_record		*raw;
	struct perf_callchain_entry	*callchain;
	/* Saved when the record is sized: callchain->nr and the group can change. */
	u32				nr_frames;
	u32				nr_siblings;

	/* Cacheline 2: branches and registers. */
	struct perf_branch_stack	*br_stack;
	u64				*br_stack_cntr;
	u64				nr_branches;
	struct perf_regs		regs_intr;
	struct perf_regs		regs_user;
	u64				stack_user_size;

	/* Cacheline 3: rarely used fields. */
	u64				txn;
	u64				stream_id;
	u64				cgroup;
	u64				code_page_size;
	u64				aux_size;
} ____cacheline_aligned;

#define PERF_SAMPLE_LINE(member) ((offsetofend(struct perf_sample_data, member) - 1) / 64)

static_assert(sizeof(struct perf_sample_data) <= 256);
/* Members that perf_sample_data_init() writes */
static_assert(PERF_SAMPLE_LINE(sample_flags) == 0 && PERF_SAMPLE_LINE(dyn_size) == 0 &&
	      PERF_SAMPLE_LINE(period) == 0 && PERF_SAMPLE_LINE(addr) == 0);
/* Further members for "perf record -a" */
static_assert(PERF_SAMPLE_LINE(ip) == 0 && PERF_SAMPLE_LINE(tid_entry) == 0 &&
	      PERF_SAMPLE_LINE(time) == 0 && PERF_SAMPLE_LINE(cpu_entry) == 0);
/* Further members for "-d --phys-data --data-page-size -W" */
static_assert(PERF_SAMPLE_LINE(id) == 1 && PERF_SAMPLE_LINE(weight) == 1 &&
	      PERF_SAMPLE_LINE(data_src) == 1 && PERF_SAMPLE_LINE(phys_addr) == 1 &&
	      PERF_SAMPLE_LINE(data_page_size) == 1);

/**
 * perf_sample_data_init() - initialize a sample
 * @data: the sample
 * @addr: the data address, or 0 for none
 * @period: the number of events that the sample represents
 */
static inline void perf_sample_data_init(struct perf_sample_data *data, u64 addr, u64 period)
{
	data->sample_flags = PERF_SAMPLE_PERIOD | (addr ? PERF_SAMPLE_ADDR : 0);
	data->dyn_size = 0;
	data->period = period;
	data->addr = addr;
}

/* Return true if @event requires @field. Saving a section twice is a driver bug. */
static inline bool perf_sample_should_save(struct perf_sample_data *data,
					   struct perf_event *event, u64 field)
{
	return (event->plan.required_flags & field) && !WARN_ON_ONCE(data->sample_flags & field);
}

static inline void perf_sample_add_section(struct perf_sample_data *data, u64 field, u64 size)
{
	data->sample_flags |= field;
	data->dyn_size += size;
}

/* Return true if @raw is one fragment that memcpy() can read. NMI-safe. */
static __always_inline bool perf_raw_is_contiguous(const struct perf_raw_record *raw)
{
	return perf_raw_frag_last(&raw->frag) && !raw->frag.copy;
}

/* Return the size of the section for @size bytes of raw data: a u32, the data and padding. */
static inline u64 perf_raw_section_size(u64 size)
{
	return ALIGN(sizeof(u32) + size, sizeof(u64));
}

/**
 * perf_sample_save_raw_data() - attach raw data, if the event requests it
 * @data: the sample
 * @event: its event
 * @raw: the fragments, which must stay valid until the record is written
 */
static inline void perf_sample_save_raw_data(struct perf_sample_data *data,
					     struct perf_event *event,
					     struct perf_raw_record *raw)
{
	const struct perf_raw_frag *frag;
	u64 size = raw->frag.size;

	if (!perf_sample_should_save(data, event, PERF_SAMPLE_RAW))
		return;

	for (frag = &raw->frag; !perf_raw_frag_last(frag); frag = frag->next)
		size += frag->next->size;
	size = perf_raw_section_size(size);

	raw->size = size - sizeof(raw->size);
	data->raw = raw;
	perf_sample_add_section(data, PERF_SAMPLE_RAW, size);
}

/**
 * perf_sample_save_brstack() - attach a branch stack, if the event requests it
 * @data: the sample
 * @event: its event
 * @stack: the branches, which must stay valid until the record is written
 * @counters: a word of event counts for each branch, or NULL
 */
static inline void perf_sample_save_brstack(struct perf_sample_data *data,
					    struct perf_event *event,
					    struct perf_branch_stack *stack, u64 *counters)
{
	size_t entry_size = sizeof(*stack->entries) + (counters ? sizeof(*counters) : 0);
	size_t header_size = branch_sample_hw_index(event) ? sizeof(*stack) : sizeof(stack->nr);

	if (!perf_sample_should_save(data, event, PERF_SAMPLE_BRANCH_STACK))
		return;

	data->br_stack = stack;
	data->br_stack_cntr = counters;
	data->nr_branches = stack->nr;
	perf_sample_add_section(data, PERF_SAMPLE_BRANCH_STACK,
				header_size + data->nr_branches * entry_size);
}

/**
 * perf_sample_data_size() - the size of a prepared sample's record
 * @data: the sample
 * @event: its event
 *
 * Return: the size in bytes, including the header.
 */
static inline u32 perf_sample_data_size(struct perf_sample_data *data, struct perf_event *event)
{
	return event->plan.size + data->dyn_size;
}

bool perf_user_addr_is_mapped(unsigned long addr);

void perf_sample_batch_save_ids(struct perf_sample_data *data, struct perf_event *event);
void perf_sample_save_callchain(struct perf_sample_data *data, struct perf_event *event,
				struct pt_regs *regs);
void perf_sample_save_regs_user(struct perf_sample_data *data, struct perf_event *event,
				struct pt_regs *regs);
void perf_sample_save_regs_intr(struct perf_sample_data *data, struct perf_event *event,
				struct pt_regs *regs);

int perf_event_output_direct(struct perf_event *event, struct pt_regs *regs, u64 period,
			     void *payload, u32 size);

void perf_sample_batch_begin(struct perf_output_handle *batch, struct perf_event *event);
void perf_sample_batch_output(struct perf_event *event, struct perf_sample_data *data,
			      struct pt_regs *regs);
void perf_sample_batch_end(struct perf_output_handle *batch);

#endif /* _LINUX_PERF_SAMPLE_H */
