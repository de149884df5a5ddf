/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The layout of a PEBS record. Each format is described by a set of offsets, so that
 * one decoder handles all formats.
 */
#ifndef _X86_EVENTS_INTEL_PEBS_RECORD_H
#define _X86_EVENTS_INTEL_PEBS_RECORD_H

#include <linux/perf_event.h>

#define PEBS_FIRST_ADAPTIVE_FORMAT	4

/* Formats 1-3: the offset of the status word, which is a counter mask. */
#define PEBS_FIXED_STATUS		0x90

/**
 * struct pebs_caps - properties of a core that its records do not encode
 * @core: the encoding of the data source word of latency events
 * @split_latency: the latency word holds a cache and an instruction latency
 * @retire_latency: the header of an adaptive record holds a retire latency
 */
struct pebs_caps {
	const struct pebs_source_map	*core;
	bool				split_latency;
	bool				retire_latency;
};

/**
 * struct pebs_layout - byte offsets into a record; 0 for an absent field
 * @exact_ip: the instruction that caused the event
 * @next_ip: the instruction after it. RFLAGS is the word before this one; RAX and
 *	the other 15 general registers follow it.
 * @tsc: the time stamp counter
 * @addr: the data's linear address
 * @source: the data source word; present along with @addr
 * @latency: the latency word; present along with @addr
 * @tsx: cycles and abort flags of the last transaction
 * @retire: the retire latency, 16 bits
 * @xmm: XMM0-15
 * @lbr: the LBR entries
 * @nr_lbr: the number of LBR entries
 * @extra: the data after the groups above, such as a snapshot of the counters
 * @size: the record's size in bytes
 * @fixed: one of the formats 0-3
 * @split_latency: as in &struct pebs_caps
 */
struct pebs_layout {
	u16	exact_ip;
	u16	next_ip;
	u16	tsc;
	u16	addr;
	u16	source;
	u16	latency;
	u16	tsx;
	u16	retire;
	u16	xmm;
	u16	lbr;
	u16	nr_lbr;
	u16	extra;
	u16	size;
	bool	fixed;
	bool	split_latency;
};

extern const struct pebs_layout pebs_fixed_layouts[PEBS_FIRST_ADAPTIVE_FORMAT];

bool pebs_parse_adaptive_layout(struct pebs_layout *layout, const struct pebs_basic *basic,
				const struct pebs_caps *caps);

static __always_inline u64 pebs_read_u64(const void *record, unsigned int offset)
{
	return *(const u64 *)(record + offset);
}

#endif /* _X86_EVENTS_INTEL_PEBS_RECORD_H */
