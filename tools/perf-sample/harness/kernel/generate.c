// SPDX-License-Identifier: GPL-2.0
/* Generate valid attrs and driver input, with a bias towards boundary values. */
#include <linux/pid_namespace.h>
#include <linux/sched/signal.h>
#include <linux/sched/task_stack.h>

#include "differential.h"

#define GENERAL_REGS	0xff0fffULL
#define XMM_REGS	GENMASK_ULL(63, 32)

static struct test_context *current_context;

static u64 read_advancing_clock(void)
{
	return current_context->now++;
}

static void read_counter(struct perf_event *event)
{
	local64_add(COUNT_INCREMENT, &event->count);
}

static long snapshot_aux(struct perf_event *event, struct perf_output_handle *handle,
			 unsigned long size)
{
	perf_output_copy(handle, RANDOM_BYTES, size);
	return size;
}

static struct pmu pmu = { .read = read_counter, .snapshot_aux = snapshot_aux };

/* Each bit is set with a probability of a quarter, a half or three quarters. */
static u64 generate_bits(void)
{
	u64 a = random_u64(), b = random_u64();

	return random_chance(3) ? a : random_chance(2) ? a & b : a | b;
}

/* Usually below @typical; occasionally up to @maximum, with a bias towards it. */
static u32 generate_size(u32 typical, u32 maximum)
{
	if (!random_chance(48))
		return random_below(typical);
	return maximum - random_below(random_chance(2) ? maximum : typical);
}

static u64 generate_mask(u64 valid)
{
	return random_chance(4) ? GENERAL_REGS : (generate_bits() & valid) ?: 1;
}

static void generate_attr(struct perf_event_attr *attr)
{
	u64 type = generate_bits() & (PERF_SAMPLE_MAX - 1);

	/* Records with only scalar fields have a separate fast path. */
	if (random_chance(3))
		type &= ~(S(READ) | S(CALLCHAIN) | S(RAW) | S(BRANCH_STACK) | S(REGS_USER) |
			  S(STACK_USER) | S(REGS_INTR) | S(AUX)) | BIT(random_below(32));
	if ((type & S(WEIGHT_TYPE)) == S(WEIGHT_TYPE))
		type ^= random_chance(2) ? S(WEIGHT) : S(WEIGHT_STRUCT);

	attr->sample_type = type;
	attr->read_format = random_below(PERF_FORMAT_MAX);
	attr->branch_sample_type = S(BRANCH_ANY) |
				   (random_u64() & (S(BRANCH_HW_INDEX) | S(BRANCH_COUNTERS)));
	attr->sample_regs_user = generate_mask(GENERAL_REGS);
	attr->sample_regs_intr =
		generate_mask(random_chance(4) ? GENERAL_REGS | XMM_REGS : GENERAL_REGS);
	attr->sample_stack_user = generate_size(512, MAX_RECORD_SIZE) & ~7;
	attr->aux_sample_size = generate_size(256, SZ_128K);
	attr->sample_max_stack = random_chance(8) ? 1 + random_below(40) : U16_MAX;
	attr->exclude_kernel = random_chance(8);
	generate_ring_attr(attr);
}

static void generate_regs(struct pt_regs *regs, u16 cs)
{
	harness_fill_random(regs, sizeof(*regs));
	regs->csx = cs;
	regs->ssx = cs == __KERNEL_CS ? __KERNEL_DS : __USER_DS;
	regs->ip = random_chance(4) ? harness_generate_address() : USER_TEXT + random_below(SZ_1M);

	/* Near the end of the stack a 64-bit task faults, and a 32-bit one's addresses end. */
	if (cs == __KERNEL_CS)
		regs->sp = PAGE_OFFSET;
	else if (random_chance(24))
		regs->sp = USER_STACK_TOP + 8 - random_below(600);
	else if (random_chance(48))
		regs->sp = random_chance(2) ? 0 : random_chance(2) ? -8 : 8;
	else
		regs->sp = (unsigned long)RANDOM_BYTES + random_below(SZ_64K);
}

static void generate_ids(struct test_context *context)
{
	struct pid_namespace *ns = context->primary_event->ns;
	u32 pid = random_chance(32) ? 0 : random_below(PID_MAX_LIMIT);
	u32 tid = pid ? pid + random_below(9) : 0;

	harness_set_ids(pid, tid);
	context->pid = ns == &harness_foreign_ns ? 0 : pid + ns->level;
	context->tid = ns == &harness_foreign_ns ? 0 : tid + ns->level;
	if (!random_chance(32))
		return;

	/* A thread that has been reaped, perhaps as its process's last */
	current->thread_pid = NULL;
	if (random_chance(2)) {
		current->signal->pids[PIDTYPE_TGID] = NULL;
		context->pid = 0;
	}
	context->pid = context->pid ?: -1;
	context->tid = -1;
}

static void generate_task(void)
{
	bool compat = random_chance(8);

	generate_regs(task_pt_regs(current), compat ? __USER32_CS : __USER_CS);
	if (compat)
		current->thread_info.flags = _TIF_ADDR32;
	if (random_chance(2))
		raw_cpu_write(HARNESS_PREEMPT_COUNT, PREEMPT_NEED_RESCHED | PREEMPT_OFFSET);

	switch (random_below(48)) {
	case 0:
		current->flags = PF_KTHREAD;
		fallthrough;
	case 1:
		current->mm = NULL;	/* as late in exit() */
		break;
	case 2:
		current->flags = random_chance(2) ? PF_KTHREAD : PF_USER_WORKER;
		break;
	}
}

static void generate_counts(struct perf_event *event)
{
	event->pmu = &pmu;
	local64_set(&event->count, random_u64());
	event->total_time_enabled = random_u64();
	event->total_time_running = random_u64();
	atomic64_set(&event->lost_samples, random_below(100));
}

/**
 * generate_sibling() - add a counting event to the group, unless it is full
 * @context: the case
 */
void generate_sibling(struct test_context *context)
{
	struct perf_event *event;

	if (context->group_size == MAX_GROUP_SIZE)
		return;

	event = harness_create_event(&(struct perf_event_attr){});
	generate_counts(event);
	if (random_chance(4))
		event->state = PERF_EVENT_STATE_OFF;
	if (context->group_size)
		harness_join_group(event, context->group[0]);
	context->group[context->group_size++] = event;
}

static void generate_group(struct test_context *context)
{
	bool has_read = context->event->attr.sample_type & S(READ);

	if (has_read && random_chance(4)) {
		generate_sibling(context);
		harness_join_group(context->event, context->group[0]);
	}
	context->group[context->group_size++] = context->event;
	while (has_read && context->group_size < MAX_GROUP_SIZE - 1 && random_chance(2))
		generate_sibling(context);
}

static void generate_aux(struct test_context *context)
{
	struct perf_event *sampler = harness_create_event(&(struct perf_event_attr){});
	struct perf_buffer *rb = harness_create_ring_from_pages(sampler, NULL, 0);

	sampler->pmu = &pmu;
	rb->aux_nr_pages = 1 << random_below(6);
	context->aux_area_size = rb->aux_nr_pages * PAGE_SIZE;
	context->event->aux_event = sampler;
}

static unsigned int generate_ring_pages(const struct perf_event_attr *attr)
{
	bool large = ((attr->sample_type & S(STACK_USER)) && attr->sample_stack_user > SZ_4K) ||
		     ((attr->sample_type & S(AUX)) && attr->aux_sample_size > SZ_4K) ||
		     random_chance(32);

	if (large && !random_chance(4))
		return MAX_RING_PAGES;
	return 1 << random_below(random_chance(8) ? 4 : 2);
}

/**
 * generate_context() - generate a task, an event and its ring
 * @context: receives them
 */
void generate_context(struct test_context *context)
{
	struct perf_event_attr attr = {};
	struct perf_event *primary_event;

	*context = (struct test_context){ .clock_advances = random_chance(4) };
	current_context = context;
	generate_attr(&attr);
	primary_event = harness_alloc_event(&attr);
	primary_event->id = random_u64();
	primary_event->cpu = -1;
	if (random_chance(6))
		primary_event->ns = random_chance(3) ? &harness_foreign_ns : &harness_child_ns;
	if (context->clock_advances)
		primary_event->clock = read_advancing_clock;
	harness_init_event(primary_event);

	context->primary_event = primary_event;
	context->event = random_chance(6) ? harness_inherit_event(primary_event) : primary_event;
	generate_counts(context->event);
	generate_group(context);
	if ((attr.sample_type & S(AUX)) && !random_chance(4))
		generate_aux(context);
	generate_task();
	generate_ids(context);
	generate_ring(context, generate_ring_pages(&attr));
}

static unsigned long copy_fragment(void *to, const void *from, unsigned long offset,
				   unsigned long size)
{
	memcpy(to, from + offset, size);
	return 0;
}

/* Generate large lengths mostly for rings that can hold them. */
static u32 generate_length(const struct test_context *context, u32 typical, u32 maximum)
{
	if (perf_data_size(context->rb) > SZ_64K && random_chance(4))
		return maximum - random_below(random_chance(2) ? maximum : maximum / 8);
	return random_chance(4) ? generate_size(typical, maximum) : random_below(typical);
}

static void generate_raw(const struct test_context *context, struct sample_input *input)
{
	struct perf_raw_frag *fragment = &input->raw.frag;

	for (int i = 0; ; i++) {
		fragment->data = (void *)RANDOM_BYTES + random_below(SZ_4K);
		fragment->size = generate_length(context, random_chance(2) ? 24 : 400, 70000);
		fragment->copy = random_chance(8) ? copy_fragment : NULL;
		if (i == MAX_FRAGMENTS - 1 || !random_chance(4))
			break;
		fragment->next = &input->fragments[i];
		fragment = fragment->next;
	}
}

/* A struct that starts with its number of entries. */
static void *generate_array(u64 nr, size_t size)
{
	u64 *array = memcpy(harness_alloc(size, 8), RANDOM_BYTES + random_below(SZ_4K), size);

	array[0] = nr;
	return array;
}

/**
 * generate_input() - generate a sample, and the unwinder's result
 * @context: the case
 * @input: receives it
 */
void generate_input(const struct test_context *context, struct sample_input *input)
{
	const struct perf_event_attr *attr = &context->event->attr;
	bool in_kernel = !is_user_task(current) || random_chance(4);
	u32 nr;

	*input = (struct sample_input){ .regs = harness_create_regs() };
	harness_fill_random(input, offsetof(struct sample_input, regs));
	input->supplied = generate_bits() & (S(ADDR) | S(WEIGHT) | S(DATA_SRC) | S(TRANSACTION) |
					 S(CALLCHAIN) | S(READ));
	if (input->supplied & S(WEIGHT))
		input->supplied |= S(WEIGHT_STRUCT);
	if (random_chance(4))
		input->supplied |= random_u64() & (S(IP) | S(TID) | S(TIME) | S(PHYS_ADDR));
	if (!random_chance(8))
		input->supplied |= attr->sample_type & (S(RAW) | S(BRANCH_STACK));
	input->addr = random_chance(2) ? harness_generate_address() :
					 USER_HEAP + random_below(USER_HEAP_SIZE);
	input->ip = harness_generate_address();

	generate_regs(input->regs, in_kernel ? __KERNEL_CS : task_pt_regs(current)->cs);
	if (random_chance(2))
		container_of(input->regs, struct x86_perf_regs, regs)->xmm_regs =
			(u64 *)RANDOM_BYTES;

	if (input->supplied & S(RAW))
		generate_raw(context, input);
	if (input->supplied & S(BRANCH_STACK)) {
		nr = random_below(33);
		input->branches = generate_array(nr, struct_size(input->branches, entries, nr));
		if (attr->branch_sample_type & S(BRANCH_COUNTERS))
			input->counters = (u64 *)RANDOM_BYTES + 1;
	}

	harness_callchain = NULL;
	if ((attr->sample_type & S(CALLCHAIN)) && !random_chance(16)) {
		nr = generate_length(context, 48, 9000);
		harness_callchain = generate_array(nr, struct_size(harness_callchain, ip, nr));
	}
}
