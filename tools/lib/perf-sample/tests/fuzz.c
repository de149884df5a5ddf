// SPDX-License-Identifier: GPL-2.0
/*
 * libFuzzer target for reader.h. An input is a few attributes and then a record.
 * ASan checks the reader's loads, and the assertions check the returned pointers.
 */
#include <assert.h>
#include <stdlib.h>

#include "../reader.h"

struct fuzz_attr {
	__u32 sample_type;
	__u8 read_format;
	__u8 branch_layout;
	__u8 regs_user, regs_intr;
};

static void assert_in_bounds(const void *record, size_t size, const void *items, __u64 nr,
			     __u64 item_size)
{
	size_t offset = (uintptr_t)items - (uintptr_t)record;

	assert(!nr || !item_size || (offset <= size && nr <= (size - offset) / item_size));
}

static void check_regs(const void *record, size_t size, const struct perf_reader_regs *regs)
{
	assert_in_bounds(record, size, regs->values, regs->nr, 8);
	assert_in_bounds(record, size, regs->vectors.values, regs->vectors.qwords,
			 regs->vectors.nr * 8);
	assert_in_bounds(record, size, regs->predicates.values, regs->predicates.qwords,
			 regs->predicates.nr * 8);
}

static void check_sample(const void *record, const struct perf_reader_sample *s, int error)
{
	size_t size = s->header.size;

	assert(!error == !s->bad_field);
	assert_in_bounds(record, size, s->callchain.ips, s->callchain.nr, 8);
	assert_in_bounds(record, size, s->raw.data, s->raw.size, 1);
	assert_in_bounds(record, size, s->branch_stack.entries, s->branch_stack.nr, 24);
	assert_in_bounds(record, size, s->branch_stack.counters, s->branch_stack.nr,
			 s->branch_stack.counters ? 8 : 0);
	assert_in_bounds(record, size, s->stack_user.data, s->stack_user.size, 1);
	assert_in_bounds(record, size, s->aux.data, s->aux.size, 1);
	check_regs(record, size, &s->regs_user);
	check_regs(record, size, &s->regs_intr);
	for (__u64 i = 0; i <= s->read.nr; i++) {
		struct perf_reader_count count = perf_reader_count_at(s, i);

		asm volatile("" : : "r"(count.value ^ count.id ^ count.lost));
	}
}

static void parse_record(const struct perf_event_attr *attr, const void *record, size_t size)
{
	struct perf_reader_sample sample;

	check_sample(record, &sample, perf_reader_parse(&sample, attr, record, size));
	check_sample(record, &sample, perf_reader_parse_id(&sample, attr, record, size));
}

int LLVMFuzzerTestOneInput(const __u8 *data, size_t size)
{
	struct perf_event_attr attr = {};
	struct perf_event_header *record;
	struct fuzz_attr fuzz_attr;

	if (size < sizeof(fuzz_attr))
		return 0;
	memcpy(&fuzz_attr, data, sizeof(fuzz_attr));
	size -= sizeof(fuzz_attr);

	attr.sample_type = fuzz_attr.sample_type;
	attr.read_format = fuzz_attr.read_format;
	attr.branch_sample_type = (__u64)fuzz_attr.branch_layout <<
				  PERF_SAMPLE_BRANCH_HW_INDEX_SHIFT;
	attr.sample_id_all = fuzz_attr.branch_layout >> 7;
	attr.sample_regs_user = fuzz_attr.regs_user;
	attr.sample_regs_intr = fuzz_attr.regs_intr;

	/* A separate allocation, so that ASan guards both ends. */
	record = malloc(size);
	memcpy(record, data + sizeof(fuzz_attr), size);
	parse_record(&attr, record, size);

	/* Few random headers are valid, so also parse each input with a valid header. */
	if (size >= sizeof(*record)) {
		record->type = PERF_RECORD_SAMPLE;
		record->size = size & ~7;
		parse_record(&attr, record, size);
	}
	free(record);
	return 0;
}
