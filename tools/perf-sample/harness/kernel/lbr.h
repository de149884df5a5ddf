/* SPDX-License-Identifier: GPL-2.0 */
/* A CPU with an LBR, set up by the driver's own initialisation. */
#ifndef HARNESS_LBR_H
#define HARNESS_LBR_H

#include "harness.h"

#include "arch/x86/events/perf_event.h"

#define BRANCH(name)	PERF_SAMPLE_BRANCH_##name

/* The start of the readable user memory holds instructions, 16 bytes apart. */
#define NR_INSN_SLOTS	128
#define INSN_SLOT(n)	(USER_STACK_TOP - USER_STACK_SIZE + 16 * (n))

enum harness_lbr_cpu {
	CPU_CORE,
	CPU_NEHALEM,
	CPU_SANDY_BRIDGE,
	CPU_HASWELL,
	CPU_SKYLAKE,
	CPU_ARCH_LBR,
};

/* Bits of an architectural LBR's features: CPUID.1C's EBX, then its ECX. */
#define NR_ARCH_LBR_FEATURES	6
#define ALL_ARCH_LBR_FEATURES	GENMASK(NR_ARCH_LBR_FEATURES - 1, 0)

/* Static in lbr.c. Only stock has those after the first. */
extern struct static_key_false lbr_from_quirk_key, x86_lbr_mispred, x86_lbr_cycles, x86_lbr_type;
extern int arch_lbr_ctl_map[PERF_SAMPLE_BRANCH_MAX_SHIFT];

/* The values of the LBR MSRs */
extern struct lbr_entry harness_lbr_msrs[MAX_LBR_ENTRIES];
extern u64 harness_lbr_tos;

void harness_set_arch_lbr(bool enable);
void harness_init_lbr(enum harness_lbr_cpu cpu, unsigned int variant);
void harness_boot_lbr(enum harness_lbr_cpu cpu, unsigned int variant);
int harness_start_lbr(struct perf_event *event);

#endif /* HARNESS_LBR_H */
