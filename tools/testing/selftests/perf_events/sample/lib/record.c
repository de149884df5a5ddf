// SPDX-License-Identifier: GPL-2.0
#include <string.h>

#include "record.h"

#define REGS_ABI_SIMD	4	/* not in every kernel's header */

struct input {
	const __u64 *next, *end;
	const char *error;
};

static void set_error(struct input *in, const char *message)
{
	in->error = in->error ?: message;
	in->next = in->end;
}

/* Consume @count items of @words u64 each. Return NULL if they exceed the record. */
static const void *consume_items(struct input *in, __u64 count, __u64 words)
{
	const __u64 *start = in->next;

	if (words && count > (in->end - start) / words) {
		set_error(in, "the fields are longer than header.size");
		return NULL;
	}
	in->next += count * words;
	return start;
}

static __u64 read_u64(struct input *in, bool present)
{
	const __u64 *value = present ? consume_items(in, 1, 1) : NULL;

	return value ? *value : 0;
}

static void read_u32_pair(struct input *in, bool present, __u32 *first, __u32 *second)
{
	union {
		__u64 word;
		__u32 half[2];
	} value = { read_u64(in, present) };

	*first = value.half[0];
	*second = value.half[1];
}

static const void *consume_bytes(struct input *in, __u64 size)
{
	if (size % 8)
		set_error(in, "a section's length is not a multiple of 8");
	return consume_items(in, size / 8, 1);
}

static void parse_cpu(struct input *in, bool present, struct sample *s)
{
	__u32 reserved;

	read_u32_pair(in, present, &s->cpu, &reserved);
	if (reserved)
		set_error(in, "the reserved half of the CPU field is not 0");
}

static void parse_counts(struct input *in, __u64 format, struct sample *s)
{
	bool group = format & PERF_FORMAT_GROUP;
	__u64 first = read_u64(in, true);

	s->nr_counts = group ? first : 1;
	s->time_enabled = read_u64(in, format & PERF_FORMAT_TOTAL_TIME_ENABLED);
	s->time_running = read_u64(in, format & PERF_FORMAT_TOTAL_TIME_RUNNING);
	for (__u64 i = 0; i < s->nr_counts && !in->error; i++) {
		struct sample_count count;

		count.value = group ? read_u64(in, true) : first;
		count.id = read_u64(in, format & PERF_FORMAT_ID);
		count.lost = read_u64(in, format & PERF_FORMAT_LOST);
		if (i < sizeof(s->counts) / sizeof(count))
			s->counts[i] = count;
	}
}

static void parse_raw(struct input *in, struct sample *s)
{
	const char *start = consume_items(in, 1, 1);

	if (!start)
		return;
	memcpy(&s->raw_size, start, sizeof(s->raw_size));
	s->raw = start + sizeof(s->raw_size);
	/* The first u64 holds raw_size and the first 4 bytes of the data. */
	consume_bytes(in, s->raw_size - 4ULL);
}

static void parse_branches(struct input *in, __u64 type, struct sample *s)
{
	s->nr_branches = read_u64(in, true);
	s->hw_idx = read_u64(in, type & PERF_SAMPLE_BRANCH_HW_INDEX);
	s->branches = consume_items(in, s->nr_branches, 3);
	if (type & PERF_SAMPLE_BRANCH_COUNTERS)
		s->branch_counters = consume_items(in, s->nr_branches, 1);
}

static void parse_regs(struct input *in, __u64 mask, struct sample_regs *regs)
{
	regs->abi = read_u64(in, true);
	if (regs->abi == PERF_SAMPLE_REGS_ABI_NONE)
		return;
	if ((regs->abi & ~REGS_ABI_SIMD) > PERF_SAMPLE_REGS_ABI_64)
		set_error(in, "unknown register ABI");
	for (int reg = 0; reg < 64; reg++)
		regs->value[reg] = read_u64(in, mask >> reg & 1);
	if (regs->abi & REGS_ABI_SIMD)
		regs->simd = consume_items(in, 4, 1);
	if (regs->simd) {
		consume_items(in, regs->simd[0], regs->simd[1]);
		consume_items(in, regs->simd[2], regs->simd[3]);
	}
}

static void parse_stack(struct input *in, __u64 limit, struct sample *s)
{
	s->stack_size = read_u64(in, true);
	s->stack = consume_bytes(in, s->stack_size);
	s->stack_dyn_size = read_u64(in, s->stack_size);
	if (s->stack_size > limit || s->stack_dyn_size > s->stack_size)
		set_error(in, "stack size exceeds sample_stack_user, or dyn_size exceeds size");
}

static struct input init_input(const struct perf_event_header *header, struct sample *s)
{
	const __u64 *words = (const void *)header;
	struct input in = { words, words + header->size / 8 };

	*s = (struct sample){ .header = *header };
	if (header->size % 8)
		set_error(&in, "header.size is not a multiple of 8");
	consume_items(&in, 1, 1);
	return in;
}

/**
 * parse_sample() - Parse a PERF_RECORD_SAMPLE
 * @attr: the attributes of the event that wrote it
 * @header: the record, in contiguous memory
 * @s: receives the fields
 *
 * Return: NULL if the fields fill the record exactly, or else an error message.
 */
const char *parse_sample(const struct perf_event_attr *attr,
			 const struct perf_event_header *header, struct sample *s)
{
	struct input in = init_input(header, s);
	__u64 type = attr->sample_type;

	s->identifier = read_u64(&in, type & PERF_SAMPLE_IDENTIFIER);
	s->ip = read_u64(&in, type & PERF_SAMPLE_IP);
	read_u32_pair(&in, type & PERF_SAMPLE_TID, &s->pid, &s->tid);
	s->time = read_u64(&in, type & PERF_SAMPLE_TIME);
	s->addr = read_u64(&in, type & PERF_SAMPLE_ADDR);
	s->id = read_u64(&in, type & PERF_SAMPLE_ID);
	s->stream_id = read_u64(&in, type & PERF_SAMPLE_STREAM_ID);
	parse_cpu(&in, type & PERF_SAMPLE_CPU, s);
	s->period = read_u64(&in, type & PERF_SAMPLE_PERIOD);
	if (type & PERF_SAMPLE_READ)
		parse_counts(&in, attr->read_format, s);
	s->nr_ips = read_u64(&in, type & PERF_SAMPLE_CALLCHAIN);
	s->ips = consume_items(&in, s->nr_ips, 1);
	if (type & PERF_SAMPLE_RAW)
		parse_raw(&in, s);
	if (type & PERF_SAMPLE_BRANCH_STACK)
		parse_branches(&in, attr->branch_sample_type, s);
	if (type & PERF_SAMPLE_REGS_USER)
		parse_regs(&in, attr->sample_regs_user, &s->regs_user);
	if (type & PERF_SAMPLE_STACK_USER)
		parse_stack(&in, attr->sample_stack_user, s);
	s->weight.full = read_u64(&in, type & PERF_SAMPLE_WEIGHT_TYPE);
	s->data_src.val = read_u64(&in, type & PERF_SAMPLE_DATA_SRC);
	s->transaction = read_u64(&in, type & PERF_SAMPLE_TRANSACTION);
	if (type & PERF_SAMPLE_REGS_INTR)
		parse_regs(&in, attr->sample_regs_intr, &s->regs_intr);
	s->phys_addr = read_u64(&in, type & PERF_SAMPLE_PHYS_ADDR);
	s->cgroup = read_u64(&in, type & PERF_SAMPLE_CGROUP);
	s->data_page_size = read_u64(&in, type & PERF_SAMPLE_DATA_PAGE_SIZE);
	s->code_page_size = read_u64(&in, type & PERF_SAMPLE_CODE_PAGE_SIZE);
	s->aux_size = read_u64(&in, type & PERF_SAMPLE_AUX);
	s->aux = consume_bytes(&in, s->aux_size);
	if (in.next != in.end)
		set_error(&in, "the fields are shorter than header.size");
	return in.error;
}

/**
 * parse_trailer() - Read the sample_id_all fields that end any other record
 * @attr: the attributes of the event that wrote it
 * @header: the record, in contiguous memory
 * @s: receives the fields
 *
 * Return: NULL, or an error message.
 */
const char *parse_trailer(const struct perf_event_attr *attr,
			  const struct perf_event_header *header, struct sample *s)
{
	__u64 type = attr->sample_id_all ? attr->sample_type : 0;
	struct input in = init_input(header, s);
	int words;

	type &= PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_ID | PERF_SAMPLE_STREAM_ID |
		PERF_SAMPLE_CPU | PERF_SAMPLE_IDENTIFIER;
	words = __builtin_popcountll(type);
	if (consume_items(&in, words, 1))
		in.next = in.end - words;
	read_u32_pair(&in, type & PERF_SAMPLE_TID, &s->pid, &s->tid);
	s->time = read_u64(&in, type & PERF_SAMPLE_TIME);
	s->id = read_u64(&in, type & PERF_SAMPLE_ID);
	s->stream_id = read_u64(&in, type & PERF_SAMPLE_STREAM_ID);
	parse_cpu(&in, type & PERF_SAMPLE_CPU, s);
	s->identifier = read_u64(&in, type & PERF_SAMPLE_IDENTIFIER);
	return in.error;
}
