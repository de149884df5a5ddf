/* SPDX-License-Identifier: GPL-2.0 */
/* A CPU with PEBS: its debug store, its counters and its core type. */
#ifndef HARNESS_PEBS_H
#define HARNESS_PEBS_H

#include "lbr.h"

#define S(field)	PERF_SAMPLE_##field
#define HW(flag)	PERF_X86_EVENT_##flag

/* Compile @statement for only one kernel, because the other lacks its identifiers. */
#if HARNESS_STOCK
#define ON_STOCK(statement)	statement
#define ON_PATCHED(...)
#else
#include "arch/x86/events/intel/pebs/pebs.h"
#define ON_STOCK(...)
#define ON_PATCHED(statement)	statement
#endif

/* Static in the kernel; only stock has those after the first. */
extern int max_samples_per_tick;
extern u64 pebs_data_source[];
void intel_pmu_drain_pebs_core(struct pt_regs *iregs, struct perf_sample_data *data);
void intel_pmu_drain_pebs_nhm(struct pt_regs *iregs, struct perf_sample_data *data);
void intel_pmu_drain_pebs_icl(struct pt_regs *iregs, struct perf_sample_data *data);
void intel_pmu_drain_arch_pebs(struct pt_regs *iregs, struct perf_sample_data *data);

/**
 * struct harness_core - a core type, as each kernel's intel_pmu_init() sets it up
 * @setup: sets up x86_pmu; a hybrid CPU has been allocated first if @hybrid_type says so
 * @hybrid_type: which of a hybrid CPU's PMUs it is, or not_hybrid
 * @event_flags: the hw.flags that its memory events can have, terminated by 0
 * @has_remote_l3_bug: stock decodes its data source 0x0b as L3
 */
struct harness_core {
	void (*setup)(void);
	enum hybrid_pmu_type hybrid_type;
	const int *event_flags;
	bool has_remote_l3_bug;
};

/* Each ends with an empty entry. The second has the cores that only 7.3 supports. */
extern const struct harness_core harness_cores[], harness_newer_cores[];
extern const int hybrid_event_flags[];

/* Sandy Bridge, which uses the default data source table */
#define DEFAULT_CORE	(&harness_cores[0])

/* The drain's calls to the rest of the driver, and their results */
extern struct harness_pebs_calls {
	u64 restarted, stopped;	/* counter masks */
	u64 next_period;	/* a restart makes this the last_period, unless 0 */
	bool mid_period;	/* a restart returns that the period has not ended */
} harness_pebs_calls;

void harness_boot_pebs(const struct harness_core *core, unsigned int format);
void harness_set_pebs_groups(u32 groups);
struct perf_event *harness_add_pebs_event(const struct perf_event_attr *attr, int counter,
					  int hw_flags);
void *harness_fix_up_lbr_entries(void *entries);
u64 *harness_add_pebs_record(u64 status);
void harness_drain_pebs(struct pt_regs *iregs);

/* Words of a record, from its start; ADAPTIVE_ADDR and the next are of the memory group. */
enum {
	FIXED_FLAGS, FIXED_IP, FIXED_AX, FIXED_STATUS = 18, FIXED_ADDR, FIXED_SOURCE, FIXED_LATENCY,
	FIXED_EXACT_IP, FIXED_TSX, FIXED_TSC,

	ADAPTIVE_HEADER = 0, ADAPTIVE_IP, ADAPTIVE_STATUS, ADAPTIVE_TSC, ADAPTIVE_ADDR,
	ADAPTIVE_SOURCE, ADAPTIVE_LATENCY, ADAPTIVE_TSX,
};

/* pebs_test.c */
struct perf_event *generate_pebs_event(int counter, int hw_flags, bool branches);
void drain_pebs_and_emit(void);

#endif /* HARNESS_PEBS_H */
