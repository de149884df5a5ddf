// SPDX-License-Identifier: GPL-2.0
/*
 * Usage: dump PERF.DATA
 *
 * Parse every record of PERF.DATA with reader.h, and print the samples in
 * the format of "perf report -D", so that the two can be compared.
 */
#include <err.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

#include "../reader.h"

/* From tools/perf/Documentation/perf.data-file-format.txt */
#define PIPE_HEADER_SIZE	16
#define RECORD_HEADER_ATTR	64

struct section {
	__u64 offset, size;
};

struct file_header {
	__u64 magic, size, attr_size;
	struct section attrs, data;
};

/* One entry for each event id */
static struct event {
	struct perf_event_attr attr;
	__u64 id;
} *events;

static size_t nr_events;
static FILE *file;

static void read_at(__u64 offset, void *buffer, size_t size)
{
	if (fseek(file, offset, SEEK_SET) || fread(buffer, 1, size, file) != size)
		errx(1, "the file ends before offset %#llx", offset + size);
}

static void add_event(struct section attr, struct section ids)
{
	struct event event = {};
	__u64 position = 0;

	read_at(attr.offset, &event.attr,
		attr.size < sizeof(event.attr) ? attr.size : sizeof(event.attr));
	do {
		if (ids.size)
			read_at(ids.offset + position, &event.id, sizeof(event.id));
		events = reallocarray(events, nr_events + 1, sizeof(event));
		if (!events)
			err(1, NULL);
		events[nr_events++] = event;
		position += sizeof(event.id);
	} while (position < ids.size);
}

static void add_piped_event(__u64 start, __u64 end)
{
	__u32 size;

	read_at(start + offsetof(struct perf_event_attr, size), &size, sizeof(size));
	add_event((struct section){ start, size },
		  (struct section){ start + size, end - start - size });
}

static void print_regs(const struct perf_reader_regs *regs)
{
	for (__u64 i = 0; i < regs->nr; i++)
		printf("register 0x%016llx\n", regs->values[i]);
}

static void print_sample(const struct perf_reader_sample *s, const struct perf_event_attr *attr)
{
	/* perf counts the frames of an LBR call stack, which are one more than its calls. */
	bool is_call_stack = attr->branch_sample_type & PERF_SAMPLE_BRANCH_CALL_STACK;
	__u64 type = attr->sample_type;

	printf("%d/%d: %#llx\n", type & PERF_SAMPLE_TID ? (int)s->tid.pid : -1,
	       type & PERF_SAMPLE_TID ? (int)s->tid.tid : -1, s->ip);
	for (__u64 i = 0; i < s->read.nr; i++)
		printf("value %016llx\n", perf_reader_count_at(s, i).value);
	if (type & PERF_SAMPLE_CALLCHAIN)
		printf("FP chain: nr:%llu\n", s->callchain.nr);
	if (type & PERF_SAMPLE_BRANCH_STACK)
		printf("stack: nr:%llu\n", s->branch_stack.nr + is_call_stack);
	print_regs(&s->regs_user);
	print_regs(&s->regs_intr);
	if (type & PERF_SAMPLE_STACK_USER)
		printf("ustack: size %llu\n", s->stack_user.size);
	if (type & PERF_SAMPLE_WEIGHT_STRUCT)
		printf("weight: %u,0x%x,0x%x\n", s->weight.var1_dw, s->weight.var2_w,
		       s->weight.var3_w);
	if (type & PERF_SAMPLE_DATA_SRC)
		printf("data_src: 0x%llx\n", s->data_src.val);
	if (type & PERF_SAMPLE_PHYS_ADDR)
		printf("phys_addr: 0x%llx\n", s->phys_addr);
}

/* Parse @record with the first event whose attr fits it and whose id matches. */
static void parse_record(const void *record, struct perf_event_header header, __u64 offset)
{
	bool is_sample = header.type == PERF_RECORD_SAMPLE;
	struct perf_reader_sample s = {};

	for (size_t i = 0; i < nr_events; i++) {
		const struct perf_event_attr *attr = &events[i].attr;
		__u64 id;

		if ((is_sample ? perf_reader_parse : perf_reader_parse_id)(&s, attr, record,
									   header.size))
			continue;
		id = s.identifier ?: s.id;
		if (id && id != events[i].id)
			continue;
		if (is_sample)
			print_sample(&s, attr);
		return;
	}
	errx(1, "record of type %u at %#llx: bad %s", header.type, offset, s.bad_field ?: "id");
}

static void parse_records(struct section data)
{
	static __u64 record[65536 / sizeof(__u64)];
	struct perf_event_header header;

	for (__u64 offset = data.offset; offset < data.offset + data.size; offset += header.size) {
		read_at(offset, &header, sizeof(header));
		if (header.size < sizeof(header))
			errx(1, "record at %#llx: header.size=%u is too small", offset,
			     header.size);
		read_at(offset, record, header.size);
		if (header.type == RECORD_HEADER_ATTR)
			add_piped_event(offset + sizeof(header), offset + header.size);
		else if (header.type < RECORD_HEADER_ATTR)
			parse_record(record, header, offset);
	}
}

int main(int argc, char **argv)
{
	struct file_header header;
	struct section ids;

	if (argc != 2)
		errx(2, "usage: dump PERF.DATA");
	file = fopen(argv[1], "rb");
	if (!file)
		err(1, "%s", argv[1]);
	read_at(0, &header, sizeof(header));
	if (memcmp(&header.magic, "PERFILE2", sizeof(header.magic)))
		errx(1, "%s is not a little-endian perf.data file", argv[1]);

	if (header.size == PIPE_HEADER_SIZE) {
		fseek(file, 0, SEEK_END);
		parse_records((struct section){ header.size, ftell(file) - header.size });
		return 0;
	}
	if (header.attr_size <= sizeof(ids))
		errx(1, "%s has no attributes", argv[1]);
	for (__u64 position = 0; position < header.attrs.size; position += header.attr_size) {
		__u64 start = header.attrs.offset + position;
		__u64 size = header.attr_size - sizeof(ids);

		read_at(start + size, &ids, sizeof(ids));
		add_event((struct section){ start, size }, ids);
	}
	parse_records(header.data);
	return 0;
}
