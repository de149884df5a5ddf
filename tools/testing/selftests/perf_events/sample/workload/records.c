// SPDX-License-Identifier: GPL-2.0
/* Verify the records in a ring. A malformed record ends the process. */
#include <string.h>

#include "../lib/ring.h"
#include "workload.h"

/* The size without sample_id of each type of record that has a constant size. */
static const size_t constant_sizes[PERF_RECORD_MAX] = {
	[PERF_RECORD_LOST] = 24,
	[PERF_RECORD_EXIT] = 32,
	[PERF_RECORD_THROTTLE] = 32,
	[PERF_RECORD_UNTHROTTLE] = 32,
	[PERF_RECORD_FORK] = 32,
	[PERF_RECORD_LOST_SAMPLES] = 16,
	[PERF_RECORD_SWITCH] = 8,
	[PERF_RECORD_SWITCH_CPU_WIDE] = 16,
	[PERF_RECORD_BPF_EVENT] = 24,
};

union record {
	struct perf_event_header header;
	__u64 words[8192];
};

static void copy_from_ring(const struct event *event, void *destination, unsigned long offset,
			   size_t size)
{
	const char *data = (char *)event->page + PAGE_BYTES;
	size_t start = offset % event->data_size;
	size_t first_size = MIN(size, event->data_size - start);

	memcpy(destination, data + start, first_size);
	memcpy((char *)destination + first_size, data, size - first_size);
}

static const struct event_format *identify_record(const struct event *event,
						  const union record *record)
{
	const struct perf_event_header *header = &record->header;
	const struct event_format *format;
	__u64 id;

	if (!has_identifier(event))
		return event->format;
	id = record->words[header->type == PERF_RECORD_SAMPLE ? 1 : header->size / 8 - 1];
	format = find_format(id);
	if (!format)
		die("a record of type %u and size %u has the unknown id %#llx",
		    header->type, header->size, id);
	return format;
}

static const char *parse_side_band(const struct perf_event_attr *attr,
				   const struct perf_event_header *header, struct sample *sample)
{
	size_t id_size = 8 * __builtin_popcountll(attr->sample_type & ID_FIELDS);
	size_t size = constant_sizes[header->type];

	if (size && header->size != size + (attr->sample_id_all ? id_size : 0))
		return "header.size is wrong for header.type";
	return parse_trailer(attr, header, sample);
}

static void verify_record(const struct event *event, const union record *record)
{
	const struct event_format *format = identify_record(event, record);
	const struct perf_event_header *header = &record->header;
	const struct perf_event_attr *attr = &format->attr;
	bool is_sample = header->type == PERF_RECORD_SAMPLE;
	struct sample sample;
	const char *error = is_sample ? parse_sample(attr, header, &sample) :
					parse_side_band(attr, header, &sample);

	if (!error && is_sample && attr->sample_type & PERF_SAMPLE_ID && sample.id != format->id)
		error = "the id field is not the event's id";
	if (error)
		die("%s: record type %u, size %u, sample_type %#llx, read_format %#llx: %s",
		    format->kind->name, header->type, header->size, attr->sample_type,
		    attr->read_format, error);
	INCREMENT(statistics->records);
	if (is_sample)
		INCREMENT(statistics->samples[format->kind - event_kinds]);
}

/**
 * verify_records() - Parse consecutive records
 * @event: the event whose mapping holds them
 * @offset: the ring offset of the first record
 * @size: the number of bytes that they must fill
 * @last_may_be_partial: whether newer records may have overwritten the end of the last one
 */
void verify_records(const struct event *event, unsigned long offset, unsigned long size,
		    bool last_may_be_partial)
{
	union record record;
	const struct perf_event_header *header = &record.header;

	for (; size; offset += header->size, size -= header->size) {
		copy_from_ring(event, &record, offset, sizeof(*header));
		if (header->size > size && last_may_be_partial)
			return;
		if (!header->type || header->type >= PERF_RECORD_MAX ||
		    !header->size || header->size % 8 || header->size > size)
			die("%s: invalid header at offset %#lx: type %u, size %u, %lu bytes unread",
			    event->format->kind->name, offset, header->type, header->size, size);
		copy_from_ring(event, &record, offset, header->size);
		verify_record(event, &record);
	}
}
