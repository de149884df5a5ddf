// SPDX-License-Identifier: GPL-2.0
/* The layouts of the records that the CPU writes to the debug store. */
#include "record.h"

/* Each fixed format appends to the one before. */
#define FORMAT_0	.fixed = true, .next_ip = 0x08
#define FORMAT_1	FORMAT_0, .addr = 0x98, .source = 0xa0, .latency = 0xa8
#define FORMAT_2	FORMAT_1, .exact_ip = 0xb0, .tsx = 0xb8
#define FORMAT_3	FORMAT_2, .tsc = 0xc0

const struct pebs_layout pebs_fixed_layouts[PEBS_FIRST_ADAPTIVE_FORMAT] = {
	{ FORMAT_0, .size = 0x90 },
	{ FORMAT_1, .size = 0xb0 },
	{ FORMAT_2, .size = 0xc0 },
	{ FORMAT_3, .size = 0xc8 },
};

/* Bits 47:32 of the header. */
#define ADAPTIVE_RETIRE_LATENCY	4

static_assert(sizeof(struct pebs_basic) == 32);
static_assert(sizeof(struct pebs_meminfo) == 32);
static_assert(sizeof(struct pebs_gprs) == 144);
static_assert(sizeof(struct pebs_xmm) == 256);
static_assert(sizeof(struct lbr_entry) == 24);

/**
 * pebs_parse_adaptive_layout - compute the group offsets of a record of formats 4-6
 * @layout: receives the result
 * @basic: the record; only its first word is read
 * @caps: the core that wrote it
 *
 * Context: Any, including NMI.
 * Return: false if the record is too short for the groups in its header.
 */
bool pebs_parse_adaptive_layout(struct pebs_layout *layout, const struct pebs_basic *basic,
				const struct pebs_caps *caps)
{
	unsigned int groups = basic->format_group, offset = sizeof(*basic);

	*layout = (struct pebs_layout) {
		.exact_ip	= offsetof(struct pebs_basic, ip),
		.tsc		= offsetof(struct pebs_basic, tsc),
		.retire		= caps->retire_latency ? ADAPTIVE_RETIRE_LATENCY : 0,
		.size		= basic->format_size,
		.split_latency	= caps->split_latency,
	};

	if (groups & PEBS_DATACFG_MEMINFO) {
		layout->addr = offset + offsetof(struct pebs_meminfo, address);
		layout->source = offset + offsetof(struct pebs_meminfo, aux);
		layout->latency = offset + offsetof(struct pebs_meminfo, mem_latency);
		layout->tsx = offset + offsetof(struct pebs_meminfo, tsx_tuning);
		offset += sizeof(struct pebs_meminfo);
	}
	if (groups & PEBS_DATACFG_GP) {
		layout->next_ip = offset + offsetof(struct pebs_gprs, ip);
		offset += sizeof(struct pebs_gprs);
	}
	if (groups & PEBS_DATACFG_XMMS) {
		layout->xmm = offset;
		offset += sizeof(struct pebs_xmm);
	}
	if (groups & PEBS_DATACFG_LBRS) {
		layout->lbr = offset;
		layout->nr_lbr = (groups >> PEBS_DATACFG_LBR_SHIFT) + 1;
		offset += layout->nr_lbr * sizeof(struct lbr_entry);
	}
	if (offset < layout->size)
		layout->extra = offset;

	return offset <= layout->size;
}
