// SPDX-License-Identifier: GPL-2.0
/*
 * The benchmark cases of the generic path. Each times a PMU driver's work for one
 * sample: fill in a struct perf_sample_data and call the overflow handler.
 *
 * Links: kernel/time/timekeeping.o
 */
#include <linux/filter.h>
#include <linux/timekeeping.h>

#include "harness.h"

#define S(field)	PERF_SAMPLE_##field
#define DEFAULT		(S(IP) | S(TID) | S(TIME) | S(PERIOD))
#define MEM		(DEFAULT | S(ADDR) | S(ID) | S(CPU) | S(DATA_SRC) | S(WEIGHT_STRUCT))
#define MEMORY_FIELDS	(S(ADDR) | S(PHYS_ADDR) | S(DATA_PAGE_SIZE) | S(DATA_SRC) | S(WEIGHT_TYPE))

/* The general registers of x86-64, as "perf record -I" requests them. */
#define REGISTERS	0xff0fffULL

/* Flags that select the simulated driver's behaviour */
enum {
	MEMORY		= BIT(0),	/* it has an address, a source and a weight */
	RAW		= BIT(1),
	BRANCHES	= BIT(2),
	OUTPUT		= BIT(3),	/* through perf_event_output(), as BPF does */
	OVERFLOW	= BIT(4),	/* through perf_event_overflow() */
	UNREAD		= BIT(5),	/* nobody reads the ring */
	LOWER_BOUND	= BIT(6),	/* it only reads the clock, if the record has a time */
};

static struct {
	struct perf_event *event;
	struct perf_buffer *rb;
	struct pt_regs *regs;
	struct perf_branch_stack *branches;
	void *payload;
	u32 payload_size;
	u32 heap_offset;
} state;

static __always_inline void output_sample(struct perf_sample_data *data, const int flags)
{
	struct perf_raw_record raw __uninitialized;
	struct perf_event *event = state.event;
	u64 addr = 0;

	if (flags & MEMORY)
		addr = harness_next_heap_address(&state.heap_offset);
	perf_sample_data_init(data, addr, event->hw.last_period);

	if (flags & MEMORY) {
		data->data_src.val = PERF_MEM_S(OP, LOAD) | PERF_MEM_S(LVL, L1);
		data->weight.full = 42;
		data->sample_flags |= S(DATA_SRC) | S(WEIGHT_TYPE);
	}
	if (flags & RAW) {
		raw = (struct perf_raw_record){
			.frag = { .data = state.payload, .size = state.payload_size },
		};
		perf_sample_save_raw_data(data, event, &raw);
	}
	if (flags & BRANCHES)
		perf_sample_save_brstack(data, event, state.branches, NULL);

	if (flags & LOWER_BOUND) {
		if (event->attr.sample_type & S(TIME))
			data->time = event->clock();
		barrier_data(data);
	} else if (flags & OUTPUT) {
		perf_event_output(event, data, state.regs);
	} else if (flags & OVERFLOW) {
		perf_event_overflow(event, data, state.regs);
	} else {
		event->overflow_handler(event, data, state.regs);
	}
}

/* Both kernels get an uninitialized @data, so that this gain is not counted twice. */
static __always_inline void output_samples(u64 count, const int flags)
{
	struct perf_sample_data data __uninitialized;

	while (count--) {
		output_sample(&data, flags);
		if (!(flags & UNREAD))
			harness_consume_ring_periodically(state.rb, count);
	}
}

#define DEFINE_RUN(name, flags) \
	static void run_##name(u64 count) { output_samples(count, flags); }
#define DEFINE_LOWER_BOUND(name, flags) \
	DEFINE_RUN(lower_bound_##name, LOWER_BOUND | (flags))

DEFINE_RUN(plain, 0)
DEFINE_RUN(memory, MEMORY)
DEFINE_RUN(raw, RAW)
DEFINE_RUN(bpf, RAW | OUTPUT)
DEFINE_RUN(branches, BRANCHES)
DEFINE_RUN(overflow, OVERFLOW)
DEFINE_RUN(unread, UNREAD)

DEFINE_LOWER_BOUND(plain, 0)
DEFINE_LOWER_BOUND(memory, MEMORY)
DEFINE_LOWER_BOUND(raw, RAW)
DEFINE_LOWER_BOUND(branches, BRANCHES)
#define run_lower_bound_bpf		run_lower_bound_raw
#define run_lower_bound_overflow	run_lower_bound_plain
#define run_lower_bound_unread		run_lower_bound_plain
#define run_lower_bound_frame		run_lower_bound_plain

/* @data as each kernel's own drivers declare it. */
static noinline void output_sample_noinline(void)
{
#if HARNESS_STOCK
	struct perf_sample_data data;
#else
	struct perf_sample_data data __uninitialized;
#endif

	output_sample(&data, 0);
}

static void run_frame(u64 count)
{
	while (count--) {
		output_sample_noinline();
		harness_consume_ring_periodically(state.rb, count);
	}
}

static int has_memory_fields(void)
{
	return state.event->attr.sample_type & MEMORY_FIELDS;
}

static void run_mix(u64 count)
{
	(has_memory_fields() ? run_memory : run_plain)(count);
}

static void run_lower_bound_mix(u64 count)
{
	(has_memory_fields() ? run_lower_bound_memory : run_lower_bound_plain)(count);
}

static void *alloc_random_bytes(size_t size)
{
	void *bytes = harness_zalloc(ALIGN(size, 8));

	harness_fill_random(bytes, ALIGN(size, 8));
	return bytes;
}

static void start_event(struct perf_event *event, unsigned int pages)
{
	harness_init_event(event);
	state.event = event;
	state.rb = harness_create_ring(event, pages);
	state.regs = harness_create_regs();
	state.heap_offset = 0;
}

#define ALLOC(...)	harness_alloc_event(&(struct perf_event_attr){ __VA_ARGS__ })
#define START(...)	start_event(ALLOC(__VA_ARGS__), DEFAULT_RING_PAGES)

static void set_up_fields(u64 type)
{
	START(.sample_type = type, .sample_regs_intr = REGISTERS, .sample_regs_user = REGISTERS);
}

/* A mix is any valid sample_type, with small sections. */
static void set_up_mix(u64 type)
{
	START(.sample_type = type, .sample_regs_intr = REGISTERS, .sample_regs_user = REGISTERS,
	      .sample_stack_user = 256);
}

static void set_up_payload(u64 type, u32 size)
{
	set_up_fields(type);
	state.payload = alloc_random_bytes(size);
	state.payload_size = size;
}

static void set_up_tracepoint(u64 size)
{
	set_up_payload(DEFAULT | S(CPU) | S(RAW), size);
}

static void set_up_bpf_output(u64 size)
{
	set_up_payload(S(RAW), size);
}

static void set_up_branches(u64 nr)
{
	START(.sample_type = DEFAULT | S(BRANCH_STACK), .branch_sample_type = S(BRANCH_ANY));
	state.branches = alloc_random_bytes(struct_size(state.branches, entries, nr));
	state.branches->nr = nr;
}

static void set_up_callchain(u64 nr)
{
	set_up_fields(DEFAULT | S(CALLCHAIN));
	harness_callchain = alloc_random_bytes(struct_size(harness_callchain, ip, nr));
	harness_callchain->nr = nr;
}

static void set_up_stack(u64 size)
{
	START(.sample_type = DEFAULT | S(REGS_USER) | S(STACK_USER),
	      .sample_regs_user = REGISTERS, .sample_stack_user = size);
}

static void set_up_group(u64 nr)
{
	START(.sample_type = DEFAULT | S(ID) | S(READ),
	      .read_format = PERF_FORMAT_GROUP | PERF_FORMAT_ID | PERF_FORMAT_LOST);
	while (--nr)
		harness_join_group(harness_create_event(&(struct perf_event_attr){}), state.event);
}

static void set_up_inherited(u64 type)
{
	START(.sample_type = type, .inherit = 1);
	state.event = harness_inherit_event(state.event);
}

static void set_up_namespace(u64 type)
{
	struct perf_event *event = ALLOC(.sample_type = type);

	event->ns = &harness_child_ns;
	start_event(event, DEFAULT_RING_PAGES);
}

static void set_up_backward(u64 type)
{
	START(.sample_type = type, .write_backward = 1);
	state.rb->overwrite = 1;
}

static void set_up_one_page(u64 type)
{
	start_event(ALLOC(.sample_type = type), 1);
}

static void set_up_full(u64 type)
{
	set_up_one_page(type);
	run_unread(PAGE_SIZE / sizeof(u64));
	/* Only the patched kernel wakes the reader at the first loss. */
	harness_nr_wakeups = 0;
}

static void set_up_wakeup(u64 type)
{
	START(.sample_type = type, .wakeup_events = 1);
}

static void set_up_monotonic(u64 type)
{
	START(.sample_type = type, .use_clockid = 1, .clockid = CLOCK_MONOTONIC);
	state.event->clock = ktime_get_mono_fast_ns;
}

static unsigned int accept_sample(const void *context, const struct bpf_insn *instructions)
{
	return 1;
}

static void set_up_bpf_filter(u64 type)
{
	struct bpf_prog *prog = harness_zalloc(sizeof(*prog));

	prog->type = BPF_PROG_TYPE_PERF_EVENT;
	prog->bpf_func = accept_sample;
	set_up_fields(type);
	state.event->prog = prog;
}

#define CASE(group_name, case_name, event, value, driver)				\
	HARNESS_BENCHMARK(.group = BENCHMARK_GROUP_##group_name, .name = case_name,	\
			  .setup = set_up_##event, .arg = value, .run = run_##driver,	\
			  .run_lower_bound = run_lower_bound_##driver)

CASE(MAIN,	"ip",		fields,		S(IP),			plain);
CASE(MAIN,	"default",	fields,		DEFAULT,		plain);
CASE(MAIN,	"mem",		fields,		MEM,			memory);
CASE(MAIN,	"mem-phys",	fields,		MEM | S(PHYS_ADDR),	memory);
CASE(MAIN,	"mem-phys-size", fields,	MEM | S(PHYS_ADDR) | S(DATA_PAGE_SIZE), memory);
CASE(MAIN,	"regs",		fields,		DEFAULT | S(REGS_INTR),	plain);
CASE(MAIN,	"tracepoint",	tracepoint,	60,			raw);
CASE(MAIN,	"bpf-output",	bpf_output,	60,			bpf);
CASE(MAIN,	"lbr32",	branches,	32,			branches);

CASE(SIZE,	"callchain-4",	callchain,	4,			plain);
CASE(SIZE,	"callchain-32",	callchain,	32,			plain);
CASE(SIZE,	"callchain-127", callchain,	127,			plain);
CASE(SIZE,	"stack-8k",	stack,		SZ_8K,			plain);
/* The largest size that neither kernel truncates */
CASE(SIZE,	"stack-64k",	stack,		SZ_64K - 256,		plain);
CASE(SIZE,	"raw-8",	tracepoint,	8,			raw);
CASE(SIZE,	"raw-256",	tracepoint,	256,			raw);
CASE(SIZE,	"raw-2k",	tracepoint,	SZ_2K,			raw);
CASE(SIZE,	"raw-16k",	tracepoint,	SZ_16K,			raw);
CASE(SIZE,	"group-2",	group,		2,			plain);
CASE(SIZE,	"group-32",	group,		32,			plain);
CASE(SIZE,	"regs-user",	fields,		DEFAULT | S(REGS_USER),	plain);

CASE(SETUP,	"inherited",	inherited,	DEFAULT,		plain);
CASE(SETUP,	"pid-namespace", namespace,	DEFAULT,		plain);
CASE(SETUP,	"backward-ring", backward,	DEFAULT,		plain);
CASE(SETUP,	"one-page-ring", one_page,	DEFAULT,		plain);
CASE(SETUP,	"full-ring",	full,		DEFAULT,		unread);
CASE(SETUP,	"wakeup-each",	wakeup,		DEFAULT,		plain);
CASE(SETUP,	"other-clock",	monotonic,	DEFAULT,		plain);
CASE(SETUP,	"overflow",	fields,		DEFAULT,		overflow);
CASE(SETUP,	"bpf-filter",	bpf_filter,	DEFAULT,		overflow);
CASE(SETUP,	"driver-frame",	fields,		DEFAULT,		frame);

CASE(MIX,	"mix",		mix,		0,			mix);
