// SPDX-License-Identifier: GPL-2.0
/*
 * Replay a recorded sample. Its values are stored where the kernel reads
 * them: in the task, the clock, the event, the registers and user memory.
 */
#include <linux/sched/task_stack.h>
#include <uapi/linux/perf_sample.h>

#include "harness.h"
#include "perf-sample/reader.h"

#define REPLAYABLE	(PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_ADDR | \
			 PERF_SAMPLE_CALLCHAIN | PERF_SAMPLE_ID | PERF_SAMPLE_IDENTIFIER | \
			 PERF_SAMPLE_CPU | PERF_SAMPLE_PERIOD | PERF_SAMPLE_RAW | \
			 PERF_SAMPLE_BRANCH_STACK | PERF_SAMPLE_REGS_USER | \
			 PERF_SAMPLE_STACK_USER | PERF_SAMPLE_WEIGHT_TYPE | PERF_SAMPLE_DATA_SRC)

static void set_user_regs(struct pt_regs *r, const struct perf_reader_regs *dump, u64 mask)
{
	unsigned long unused, *registers[] = {
		&r->ax, &r->bx, &r->cx, &r->dx, &r->si, &r->di, &r->bp, &r->sp,
		&r->ip, &r->flags, (void *)&r->csx, (void *)&r->ssx,
		&unused, &unused, &unused, &unused,
		&r->r8, &r->r9, &r->r10, &r->r11, &r->r12, &r->r13, &r->r14, &r->r15,
	};

	for (int i = 0; i < dump->nr; i++, mask &= mask - 1)
		*registers[__ffs(mask) % ARRAY_SIZE(registers)] = dump->values[i];
}

static struct pt_regs *set_context(const struct perf_reader_sample *sample, u64 mask)
{
	struct pt_regs *regs = harness_create_regs();

	if ((sample->header.misc & PERF_RECORD_MISC_CPUMODE_MASK) == PERF_RECORD_MISC_KERNEL)
		regs->cs = __KERNEL_CS;
	if (sample->header.misc & PERF_RECORD_MISC_EXACT_IP)
		regs->flags |= PERF_EFLAGS_EXACT;
	regs->ip = sample->ip;

	/* Outside NMI, all of a task's saved registers are reported as they are. */
	raw_cpu_write(HARNESS_PREEMPT_COUNT, PREEMPT_NEED_RESCHED | PREEMPT_OFFSET);
	set_user_regs(user_mode(regs) ? regs : task_pt_regs(current), &sample->regs_user, mask);
	if (!sample->regs_user.abi && !user_mode(regs))
		current->mm = NULL;
	harness_host->map_stack((user_mode(regs) ? regs : task_pt_regs(current))->sp,
				sample->stack_user.data, sample->stack_user.size);

	harness_set_ids(sample->tid.pid, sample->tid.tid);
	harness_set_time(sample->time);
	raw_cpu_write(HARNESS_CPU_NUMBER, sample->cpu.cpu);
	if (sample->callchain.ips)
		harness_callchain = (void *)(sample->callchain.ips - 1);
	return regs;
}

static struct perf_branch_stack *create_branch_stack(const struct perf_reader_sample *sample)
{
	u64 nr = sample->branch_stack.nr;
	struct perf_branch_stack *stack = harness_zalloc(struct_size(stack, entries, nr));

	stack->nr = nr;
	stack->hw_idx = sample->branch_stack.hw_idx;
	memcpy(stack->entries, sample->branch_stack.entries, flex_array_size(stack, entries, nr));
	return stack;
}

static void write_sample(struct perf_event *event, const struct perf_reader_sample *sample)
{
	struct pt_regs *regs = set_context(sample, event->attr.sample_regs_user);
	struct perf_raw_record raw = {
		.frag = { .data = (void *)sample->raw.data, .size = sample->raw.size },
	};
	struct perf_sample_data data;

	memset(&data, 0xc3, sizeof(data));
	perf_sample_data_init(&data, sample->addr, sample->period);
	data.weight = sample->weight;
	data.data_src = sample->data_src;
	data.sample_flags |= PERF_SAMPLE_WEIGHT_TYPE | PERF_SAMPLE_DATA_SRC;
	/* A precise IP need not be the registers', and older kernels do not hide skid. */
	if (regs->ip != sample->ip || (event->attr.exclude_kernel && !user_mode(regs))) {
		data.ip = sample->ip;
		data.sample_flags |= PERF_SAMPLE_IP;
	}
	perf_sample_save_raw_data(&data, event, &raw);
	if (has_branch_stack(event))
		perf_sample_save_brstack(&data, event, create_branch_stack(sample),
					 (u64 *)sample->branch_stack.counters);

	EXPECT_EQ(perf_event_output(event, &data, regs), 0);
	raw_cpu_write(HARNESS_CPU_NUMBER, 0);
}

/**
 * harness_replay_sample() - fail unless the kernel writes a sample exactly as it was recorded
 * @recorded_attr: its event's attributes
 * @attr_size: their size, which depends on the perf that made the recording
 * @record: the sample; the unread part of its stack dump is cleared
 */
void harness_replay_sample(const void *recorded_attr, u32 attr_size, void *record)
{
	u16 size = ((struct perf_event_header *)record)->size;
	struct perf_reader_sample sample;
	struct perf_event_attr attr = {};
	struct perf_event *event;

	memcpy(&attr, recorded_attr, min_t(size_t, attr_size, sizeof(attr)));
	if (attr.sample_type & ~REPLAYABLE)
		harness_fail("unsupported sample_type bits %#llx", attr.sample_type & ~REPLAYABLE);
	if (perf_reader_parse(&sample, &attr, record, size))
		harness_fail("cannot parse the field %s", sample.bad_field);
	if (sample.stack_user.data)
		memset((void *)sample.stack_user.data + sample.stack_user.size, 0,
		       ((u64 *)sample.stack_user.data)[-1] - sample.stack_user.size);

	event = harness_alloc_event(&attr);
	event->id = sample.id ?: sample.identifier;
	harness_init_event(event);
	harness_create_ring(event, 32);
	write_sample(event, &sample);
	harness_drain_rings();

	for (int i = 0; i < size / sizeof(u64); i++)
		EXPECT_EQ(((u64 *)harness_result.bytes)[i], ((u64 *)record)[i]);
}
