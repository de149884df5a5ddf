// SPDX-License-Identifier: GPL-2.0
/* reader.h on one record that has every field, and on corrupted copies. Prints TAP. */
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

#include "../reader.h"

#define ARRAY_SIZE(array)	(sizeof(array) / sizeof((array)[0]))
#define NR_TESTS		35

/* Offsets of the length fields, in words from the header */
enum {
	READ = 10, CHAIN = 19, RAW = 22, BRANCH = 24, USER = 30, STACK = 33, DYN_SIZE = 36,
	INTR = 40, VECTORS = 42, QWORDS, PREDICATES, AUX = 53, WORDS = 55
};

static struct perf_event_attr attr;
static struct perf_reader_sample sample;
static __u64 record[WORDS + 1];
static int nr_tests, nr_failures;

static void report_result(bool ok, const char *name)
{
	printf("%sok %d - reader: %s\n", ok ? "" : "not ", ++nr_tests, name);
	nr_failures += !ok;
}

static __u64 pack_u32_pair(__u32 first, __u32 second)
{
	__u32 halves[] = { first, second };
	__u64 word;

	memcpy(&word, halves, sizeof(word));
	return word;
}

static void set_header(__u32 type, size_t size)
{
	struct perf_event_header header = { .type = type, .size = size };

	memcpy(record, &header, sizeof(header));
}

static void reset_record(void)
{
	const __u64 full[] = {
		0, 101, 102, pack_u32_pair(103, 104), 105, 106, 107, 108, pack_u32_pair(109, 0),
		110,
		[READ] = 2, 111, 112, 113, 114, 115, 116, 117, 118,
		[CHAIN] = 2, 119, 120,
		[RAW] = pack_u32_pair(12, 121), pack_u32_pair(122, 123),
		[BRANCH] = 1, 124, 125, 126, 0, 127,
		[USER] = PERF_SAMPLE_REGS_ABI_64, 128, 129,
		[STACK] = 16, 130, 0, 8,
		0x0003000200000001, 131, 132,
		[INTR] = PERF_SAMPLE_REGS_ABI_64 | PERF_READER_ABI_SIMD, 133,
		[VECTORS] = 1, 2, 1, 1, 134, 135, 136,
		137, 138, 139, 140,
		[AUX] = 8, 141,
	};

	memcpy(record, full, sizeof(full));
	set_header(PERF_RECORD_SAMPLE, sizeof(full));
	attr = (struct perf_event_attr) {
		.sample_type = (PERF_SAMPLE_MAX - 1) & ~PERF_SAMPLE_WEIGHT,
		.read_format = PERF_FORMAT_MAX - 1,
		.branch_sample_type = PERF_SAMPLE_BRANCH_HW_INDEX | PERF_SAMPLE_BRANCH_COUNTERS,
		.sample_regs_user = 0x81,
		.sample_regs_intr = 1ULL << 63,
		.sample_id_all = 1,
	};
}

static int parse_record(void)
{
	return perf_reader_parse(&sample, &attr, record, sizeof(record));
}

static bool is_rejected(int error, int expected, const char *field)
{
	return error == -expected && !strcmp(sample.bad_field, field) && !sample.callchain.nr;
}

static bool count_equals(__u64 index, __u64 value, __u64 id, __u64 lost)
{
	struct perf_reader_count count = perf_reader_count_at(&sample, index);

	return count.value == value && count.id == id && count.lost == lost;
}

static void test_every_field(void)
{
	reset_record();
	report_result(!parse_record(), "a record with every field parses");
	if (sample.bad_field)
		return;
	report_result(sample.identifier == 101 && sample.ip == 102 && sample.tid.pid == 103 &&
		      sample.tid.tid == 104 &&
		      sample.time == 105 && sample.addr == 106 && sample.id == 107 &&
		      sample.stream_id == 108 &&
		      sample.cpu.cpu == 109 && sample.period == 110 && sample.data_src.val == 131 &&
		      sample.transaction == 132 && sample.phys_addr == 137 &&
		      sample.cgroup == 138 &&
		      sample.data_page_size == 139 && sample.code_page_size == 140, "words");
	report_result(sample.weight.var1_dw == 1 && sample.weight.var2_w == 2 &&
		      sample.weight.var3_w == 3, "weight");
	report_result(sample.read.nr == 2 && sample.read.time_enabled == 111 &&
		      sample.read.time_running == 112 &&
		      count_equals(0, 113, 114, 115) && count_equals(1, 116, 117, 118) &&
		      count_equals(2, 0, 0, 0),
		      "a group's counts");
	report_result(sample.callchain.nr == 2 && sample.callchain.ips[1] == 120, "callchain");
	report_result(sample.raw.size == 12 &&
		      !memcmp(sample.raw.data, (__u32[]){ 121, 122, 123 }, 12), "raw");
	report_result(sample.branch_stack.nr == 1 && sample.branch_stack.hw_idx == 124 &&
		      sample.branch_stack.entries->to == 126 &&
		      sample.branch_stack.counters[0] == 127, "branches");
	report_result(sample.regs_user.nr == 2 && sample.regs_user.values[1] == 129 &&
		      sample.regs_intr.values[0] == 133 &&
		      sample.regs_intr.vectors.values[1] == 135 &&
		      sample.regs_intr.predicates.values[0] == 136, "registers");
	report_result(sample.stack_user.size == 8 && sample.stack_user.data == &record[STACK + 1] &&
		      sample.aux.size == 8 && sample.aux.data == &record[AUX + 1], "stack and AUX");
}

static void test_short_forms(void)
{
	const __u64 words[] = { 7, 8, 9, 10, 0, 0, 0 };

	reset_record();
	attr.sample_type = PERF_SAMPLE_READ | PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER |
			   PERF_SAMPLE_AUX;
	attr.read_format = PERF_FORMAT_TOTAL_TIME_RUNNING | PERF_FORMAT_ID | PERF_FORMAT_LOST;
	memcpy(record + 1, words, sizeof(words));
	set_header(PERF_RECORD_SAMPLE, 8 + sizeof(words));
	report_result(!parse_record() && sample.read.nr == 1 && sample.read.time_running == 8 &&
		      count_equals(0, 7, 9, 10) &&
		      !sample.regs_user.nr && !sample.stack_user.size,
		      "a single count, and empty sections");
}

static void test_sizes(void)
{
	bool ok = true;

	reset_record();
	for (size_t size = 0; size <= sizeof(record) + 8; size++) {
		set_header(PERF_RECORD_SAMPLE, size);
		ok &= parse_record() == (size == WORDS * 8 ? 0 : -EBADMSG);
	}
	report_result(ok, "only the exact header.size is accepted");

	reset_record();
	for (size_t size = 0; size < WORDS * 8; size++)
		ok &= is_rejected(perf_reader_parse(&sample, &attr, record, size), EBADMSG,
				  "header");
	report_result(ok, "a record longer than its buffer is rejected");
}

static void test_lengths(void)
{
	/* The large values wrap to small ones when multiplied by an element size. */
	const struct {
		int word;
		__u64 value;
		const char *field;
	} corruptions[] = {
		{ READ, 2 + (1ULL << 61), "read" },
		{ READ, ~0ULL / 3 + 1, "read" },
		{ CHAIN, 2 + (1ULL << 61), "callchain" },
		{ RAW, pack_u32_pair(0, 0), "raw" },
		{ RAW, pack_u32_pair(13, 0), "raw" },
		{ RAW, pack_u32_pair(0xfffffffc, 0), "raw" },
		{ BRANCH, 1 + (1ULL << 61), "branch_stack" },
		{ BRANCH, ~0ULL / 3 + 1, "branch_stack" },
		{ STACK, 17, "stack_user" },
		{ STACK, -8ULL, "stack_user" },
		{ DYN_SIZE, 17, "stack_user" },
		{ VECTORS, 1 + (1ULL << 63), "regs_intr" },
		{ QWORDS, 2 + (1ULL << 61), "regs_intr" },
		{ PREDICATES, 64, "regs_intr" },
		{ AUX, 16, "aux" },
		{ AUX, 0, "trailing bytes" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(corruptions); i++) {
		char name[80];

		reset_record();
		record[corruptions[i].word] = corruptions[i].value;
		snprintf(name, sizeof(name), "length %#llx is reported in field %s",
			 corruptions[i].value, corruptions[i].field);
		report_result(is_rejected(parse_record(), EBADMSG, corruptions[i].field), name);
	}
}

static void test_invalid_arguments(void)
{
	reset_record();
	report_result(is_rejected(perf_reader_parse(&sample, &attr, (char *)record + 4, 64),
				  EINVAL, "alignment"),
		      "a misaligned record");
	attr.read_format |= PERF_FORMAT_MAX;
	report_result(is_rejected(parse_record(), EOPNOTSUPP, "read_format"),
		      "an unknown read_format");
	attr.sample_type |= PERF_SAMPLE_MAX;
	report_result(is_rejected(parse_record(), EOPNOTSUPP, "sample_type"),
		      "an unknown sample_type");
	set_header(PERF_RECORD_LOST, 64);
	report_result(is_rejected(parse_record(), EINVAL, "type"), "another type of record");
}

static void test_trailer(void)
{
	const __u64 lost[] = { 1, 2, pack_u32_pair(3, 4), 5, 6, 7, pack_u32_pair(8, 0), 9 };

	reset_record();
	memcpy(record + 1, lost, sizeof(lost));
	set_header(PERF_RECORD_LOST, 8 + sizeof(lost));
	report_result(!perf_reader_parse_id(&sample, &attr, record, sizeof(record)) &&
		      sample.tid.tid == 4 &&
		      sample.time == 5 && sample.id == 6 && sample.stream_id == 7 &&
		      sample.cpu.cpu == 8 && sample.identifier == 9,
		      "the trailer of a side-band record");
	set_header(PERF_RECORD_LOST, 48);
	report_result(perf_reader_parse_id(&sample, &attr, record, sizeof(record)) == -EBADMSG,
		      "a side-band record that is too short");
	attr.sample_id_all = 0;
	report_result(!perf_reader_parse_id(&sample, &attr, record, sizeof(record)) && !sample.time,
		      "no sample_id_all");
}

int main(void)
{
	printf("1..%d\n", NR_TESTS);
	test_every_field();
	test_short_forms();
	test_sizes();
	test_lengths();
	test_invalid_arguments();
	test_trailer();
	return nr_failures || nr_tests != NR_TESTS;
}
