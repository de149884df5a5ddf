/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _LINUX_PERF_SAMPLE_PLAN_H
#define _LINUX_PERF_SAMPLE_PLAN_H

#include <linux/types.h>

struct perf_event;
struct pid_namespace;

/**
 * struct perf_sample_plan - an event's record layout, precomputed from its attributes
 * @required_flags: the perf_sample_data::sample_flags of a prepared sample:
 *	attr.sample_type, and the fields that those are derived from
 * @id: the value of PERF_SAMPLE_ID
 * @ns: the namespace of PERF_SAMPLE_TID
 * @primary_event: the event that has the ring buffer: this one, or its parent
 * @wakeup_events: attr.wakeup_events, or 0 if attr.watermark is set
 * @size: the size in bytes of a sample's header and its fixed-size fields
 * @backward: attr.write_backward
 * @multi_cpu: the event, or a child, can write to the ring buffer from a CPU
 *	other than the ring's own, so the ring must be shared
 * @plain_overflow: no attribute gives an overflow an effect other than its record
 * @direct: perf_event_output_direct() can write the samples
 * @nr_leading_words: the number of entries of @fields before the first section
 * @fields: a descriptor for each field of a sample, in ABI order, terminated by 0
 * @trailer_fields: the same for the sample_id_all trailer of other records
 *
 * A plan is constant after perf_sample_plan_init(). So it must not cache what
 * can change later: the ring buffer, clock, period, group or BPF program.
 */
struct perf_sample_plan {
	u64			required_flags;
	u64			id;
	struct pid_namespace	*ns;
	struct perf_event	*primary_event;
	int			wakeup_events;
	u32			size;
	bool			backward;
	bool			multi_cpu;
	bool			plain_overflow;
	bool			direct;
	u8			nr_leading_words;
	u8			fields[26];
	u8			trailer_fields[8];
};

void perf_sample_plan_init(struct perf_event *event);

#endif /* _LINUX_PERF_SAMPLE_PLAN_H */
