// SPDX-License-Identifier: GPL-2.0
/*
 * A CPU with an LBR.
 *
 * Links: arch/x86/events/intel/lbr.o arch/x86/events/intel/lbr/[a-z]*.o
 * Links: arch/x86/events/utils.o arch/x86/lib/getuser.o
 */
#include "lbr.h"

struct lbr_entry harness_lbr_msrs[MAX_LBR_ENTRIES];
u64 harness_lbr_tos;

static unsigned int arch_features;

static u64 read_msr(u32 msr)
{
	const struct lbr_entry *entry = &harness_lbr_msrs[msr % MAX_LBR_ENTRIES];
	u32 first = round_down(msr, MAX_LBR_ENTRIES);

	if (first == x86_pmu.lbr_from)
		return entry->from;
	if (first == x86_pmu.lbr_to)
		return entry->to;
	if (first == x86_pmu.lbr_info)
		return entry->info;
	return msr == MSR_LBR_TOS ? harness_lbr_tos : 0;
}

static void write_msr(u32 msr, u64 value)
{
}

/* Only leaf 0x1c is requested: 32 entries, and four counters. */
void pmu_model_cpuid(u32 leaf, u32 *eax, u32 *ebx, u32 *ecx, u32 *edx)
{
	*eax = BIT(3);
	*ebx = arch_features & 7;
	*ecx = arch_features >> 3 | 0xf << 16;
}

struct kmem_cache *__kmem_cache_create_args(const char *name, unsigned int size,
					    struct kmem_cache_args *args, slab_flags_t flags)
{
	return NULL;
}

int _printk(const char *format, ...)
{
	return 0;
}

/**
 * harness_set_arch_lbr() - set or clear X86_FEATURE_ARCH_LBR
 * @enable: true to set it
 */
void harness_set_arch_lbr(bool enable)
{
	if (boot_cpu_has(X86_FEATURE_ARCH_LBR) == enable)
		return;

	__change_bit(X86_FEATURE_ARCH_LBR, (unsigned long *)boot_cpu_data.x86_capability);
	/* Each test is a pair of alternatives: the default, and then the feature's. */
	for (struct alt_instr *alt = __alt_instructions; alt < __alt_instructions_end; alt++)
		if (alt->cpuid == X86_FEATURE_ARCH_LBR)
			apply_alternatives(alt - 1, alt + 1);
}

/* Reset the state of an earlier initialisation. */
static void reset_lbr_state(void)
{
#if HARNESS_STOCK
	static int initial_map[PERF_SAMPLE_BRANCH_MAX_SHIFT];

	if (!initial_map[0])
		memcpy(initial_map, arch_lbr_ctl_map, sizeof(initial_map));
	memcpy(arch_lbr_ctl_map, initial_map, sizeof(initial_map));
	static_branch_disable(&x86_lbr_mispred);
	static_branch_disable(&x86_lbr_cycles);
	static_branch_disable(&x86_lbr_type);
#endif
	static_branch_disable(&lbr_from_quirk_key);
	x86_pmu.lbr_has_info = false;
}

/**
 * harness_init_lbr() - initialise the LBR code as intel_pmu_init() does
 * @cpu: the generation
 * @variant: the LBR format; for CPU_ARCH_LBR, the features
 */
void harness_init_lbr(enum harness_lbr_cpu cpu, unsigned int variant)
{
	static void (*const init[])(void) = {
		intel_pmu_lbr_init_core, intel_pmu_lbr_init_nhm, intel_pmu_lbr_init_snb,
		intel_pmu_lbr_init_hsw, intel_pmu_lbr_init_skl, intel_pmu_arch_lbr_init,
	};

	reset_lbr_state();
	harness_set_arch_lbr(cpu == CPU_ARCH_LBR);
	arch_features = variant;

	x86_pmu.intel_cap.lbr_format = cpu == CPU_ARCH_LBR ? 0x3f : variant;
	x86_pmu.lbr_read = variant == LBR_FORMAT_32 ? intel_pmu_lbr_read_32 : intel_pmu_lbr_read_64;
	x86_pmu.lbr_double_abort = cpu == CPU_HASWELL;
	init[cpu]();
	intel_pmu_lbr_init();
}

/**
 * harness_boot_lbr() - reset the PMU to one that has only an LBR
 * @cpu: as for harness_init_lbr()
 * @variant: as for harness_init_lbr()
 */
void harness_boot_lbr(enum harness_lbr_cpu cpu, unsigned int variant)
{
	struct cpu_hw_events *cpuc = this_cpu_ptr(&cpu_hw_events);

	memset(&x86_pmu, 0, sizeof(x86_pmu));
	memset(cpuc, 0, sizeof(*cpuc));
	static_branch_disable(&perf_is_hybrid);
	/* The initial copy of the per-CPU data points to the driver's static PMU. */
	cpuc->pmu = SHIFT_PERCPU_PTR(&cpu_hw_events, 0)->pmu;
	cpuc->pmu->type = PERF_TYPE_RAW;
	harness_read_msr = read_msr;
	harness_write_msr = write_msr;
	harness_init_lbr(cpu, variant);
}

/**
 * harness_start_lbr() - set up and activate an event's branch filter
 * @event: the event
 *
 * Return: 0, or the error that perf_event_open() would return.
 */
int harness_start_lbr(struct perf_event *event)
{
	struct cpu_hw_events *cpuc = this_cpu_ptr(&cpu_hw_events);
	int err = intel_pmu_setup_lbr_filter(event);
	static struct er_account select;

	event->pmu = cpuc->pmu;
	select.config = event->hw.branch_reg.config;
	cpuc->lbr_sel = x86_pmu.lbr_sel_map ? &select : NULL;
	cpuc->br_sel = event->hw.branch_reg.reg;
	cpuc->lbr_users = 1;
	return err;
}
