/* SPDX-License-Identifier: GPL-2.0 */
/* Symbols that are resolved only when an image is linked. */
#ifndef HARNESS_LINKED_H
#define HARNESS_LINKED_H

#include <linux/perf_event.h>
#include <linux/static_call_types.h>
#include <asm/extable.h>
#include <asm/orc_types.h>
#include <asm/timer.h>

#include "harness.h"

/* From image.lds */
extern const struct harness_benchmark harness_benchmarks[], harness_benchmarks_end[];
extern const struct harness_test harness_tests[], harness_tests_end[];
extern struct static_call_site static_call_sites[], static_call_sites_end[];
extern struct exception_table_entry exception_table[], exception_table_end[];
extern u8 *fentry_sites[], *fentry_sites_end[];
extern s32 user_ptr_max_sites[], user_ptr_max_sites_end[];
extern s32 __return_sites[], __return_sites_end[];
extern int __start_orc_unwind_ip[], __stop_orc_unwind_ip[];
extern struct orc_entry __start_orc_unwind[];
extern char undefined_symbols[], undefined_symbols_end[];

/* For image.lds */
const struct harness_image *harness_boot(const struct harness_host *host);

/* Static in the kernel. The first of the two copies in cyc2ns is the one in use. */
extern struct static_key_false __use_tsc, __sched_clock_stable;
extern int max_samples_per_tick;
DECLARE_PER_CPU(struct cyc2ns_data, cyc2ns);
/* The table is the first member. */
DECLARE_PER_CPU(struct swevent_hlist *, swevent_htable);
extern char __percpu *perf_trace_buf[PERF_NR_CONTEXTS];
extern struct harness_callchain_cpus {
	struct rcu_head rcu_head;
	void *cpu_entries[1];
} *callchain_cpus_entries;

/* Without a prototype in the kernel, or in only one base */
u64 bpf_perf_event_output(u64 regs, u64 map, u64 flags, u64 data, u64 size);
bool bpf_has_frame_pointer(unsigned long ip);

/* Stock has the first two, as static functions, and the series has the third. */
void perf_event__header_size(struct perf_event *event);
void perf_event__id_header_size(struct perf_event *event);
void perf_sample_plan_init(struct perf_event *event);

#endif /* HARNESS_LINKED_H */
