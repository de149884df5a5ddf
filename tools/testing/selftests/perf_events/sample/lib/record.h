/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A parser for perf records. It follows the ABI's description and shares
 * no code with the kernel's writer, so that one bug cannot affect both.
 */
#ifndef SELFTESTS_SAMPLE_RECORD_H
#define SELFTESTS_SAMPLE_RECORD_H

#include <stdbool.h>
#include <linux/perf_event.h>

struct sample_regs {
	__u64 abi;
	__u64 value[64];	/* by PERF_REG_* number; 0 if not in the mask */
	const __u64 *simd;	/* four counts and the data, if @abi has the SIMD bit */
};

struct sample_count {
	__u64 value, id, lost;
};

/* Absent fields are 0. The pointers point into the record. */
struct sample {
	struct perf_event_header header;
	__u64 identifier, ip, time, addr, id, stream_id, period;
	__u32 pid, tid, cpu;
	__u64 nr_counts, time_enabled, time_running;
	struct sample_count counts[8];	/* the first 8 of @nr_counts */
	__u64 nr_ips;
	const __u64 *ips;
	__u32 raw_size;
	const void *raw;
	__u64 nr_branches, hw_idx;
	const struct perf_branch_entry *branches;
	const __u64 *branch_counters;
	struct sample_regs regs_user, regs_intr;
	__u64 stack_size, stack_dyn_size;
	const void *stack;
	union perf_sample_weight weight;
	union perf_mem_data_src data_src;
	__u64 transaction, phys_addr, cgroup, data_page_size, code_page_size;
	__u64 aux_size;
	const void *aux;
};

const char *parse_sample(const struct perf_event_attr *attr,
			 const struct perf_event_header *header, struct sample *s);
const char *parse_trailer(const struct perf_event_attr *attr,
			  const struct perf_event_header *header, struct sample *s);

#endif
