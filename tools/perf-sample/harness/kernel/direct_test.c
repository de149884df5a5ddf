// SPDX-License-Identifier: GPL-2.0
/* Samples from bpf_perf_event_output(), whose usual fields have a writer of their own. */
#include <linux/bpf.h>

#include "hit.h"
#include "linked.h"

#define USUAL_FIELDS	(PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_IP | PERF_SAMPLE_TID | \
			 PERF_SAMPLE_TIME | PERF_SAMPLE_ID | PERF_SAMPLE_CPU | \
			 PERF_SAMPLE_PERIOD | PERF_SAMPLE_CALLCHAIN)
#define MAX_PAYLOAD_SIZE	1024
#define MAX_FRAMES		48

static void test_bpf_output(void)
{
	struct perf_event *event = harness_alloc_event(&(struct perf_event_attr){
		.type = PERF_TYPE_SOFTWARE, .config = PERF_COUNT_SW_BPF_OUTPUT,
	});
	void *payload = harness_alloc(MAX_PAYLOAD_SIZE, sizeof(u64));
	struct pt_regs *regs = harness_create_regs();
	struct bpf_map *map = attach_to_bpf_map(event);
	struct perf_buffer *rb;

	event->attr.sample_type = (random_u64() & USUAL_FIELDS) | PERF_SAMPLE_RAW;
	event->attr.wakeup_events = random_below(4);
	event->ns = random_chance(4) ? &harness_child_ns : event->ns;
	harness_init_event(event);
	/* No record is lost, since the two kernels then wake the reader differently. */
	rb = harness_create_ring(event, 8);
	rb->watermark = 1 + random_below(perf_data_size(rb));

	harness_use_unwinder(false);
	harness_callchain = harness_zalloc(struct_size(harness_callchain, ip, MAX_FRAMES));
	harness_fill_random(harness_callchain->ip, MAX_FRAMES * sizeof(u64));
	harness_fill_random(payload, MAX_PAYLOAD_SIZE);

	for (int i = 0; i < 16; i++) {
		u32 size = random_below(random_chance(4) ? MAX_PAYLOAD_SIZE : 80);

		regs->cs = random_chance(2) ? __KERNEL_CS : __USER_CS;
		harness_callchain->nr = random_below(MAX_FRAMES);
		harness_poison_stack();
		EXPECT_EQ(bpf_perf_event_output((u64)regs, (u64)map, BPF_F_CURRENT_CPU,
						(u64)payload, size), 0);
	}
}

HARNESS_TEST(.name = "bpf-output", .run = test_bpf_output, .nr_cases = 50000);
