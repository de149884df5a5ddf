// SPDX-License-Identifier: GPL-2.0
/*
 * The PMU model's CPU profiles: the pmu_model= parameter, and the feature flags
 * and CPUID leaves that follow from it. The __init functions never run in NMI.
 */
#include <linux/cpu.h>
#include <linux/init.h>
#include <linux/printk.h>
#include <linux/seq_buf.h>
#include <linux/string.h>

#include "model.h"

static const struct pmu_model_profile profiles[] __initconst = {
	/* name, family, model, version, counters, fixed, width, PEBS, LBR format, depth */
	{ "penryn",	    6,  23, 2, 2, 3, 40, 0, 1, 4 },
	{ "ivybridge",	    6,  58, 3, 4, 3, 48, 1, 3, 16 },
	{ "haswell",	    6,  60, 3, 4, 3, 48, 2, 4, 16, .tsx = true },
	{ "skylake",	    6,  94, 4, 4, 3, 48, 3, 5, 32, .tsx = true },
	{ "icelake",	    6, 106, 5, 8, 4, 48, 4, 5, 32, .tsx = true },
	{ "sapphirerapids", 6, 143, 5, 8, 4, 48, 4, MODEL_LBR_ARCH, 32, .tsx = true,
	  .split_latency = true },
	{ "graniterapids",  6, 173, 5, 8, 4, 48, 5, MODEL_LBR_ARCH, 32, .tsx = true,
	  .split_latency = true, .retire_latency = true, .branch_counters = true },
	{ "p4",		   15,   4, .width = 40 },
};

static struct pmu_model_profile profile __ro_after_init;
const struct pmu_model_profile *pmu_model __ro_after_init;
DEFINE_PER_CPU(struct model_cpu, pmu_model_cpu);
bool pmu_model_corrupt;

/* Features must be forced this early, before alternatives are applied. */
static void __init force_features(void)
{
	setup_force_cpu_cap(X86_FEATURE_ARCH_PERFMON);
	setup_force_cpu_cap(X86_FEATURE_PDCM);
	setup_force_cpu_cap(X86_FEATURE_DTES64);
	setup_force_cpu_cap(X86_FEATURE_PEBS);
	setup_force_cpu_cap(X86_FEATURE_BTS);
	if (profile.tsx)
		setup_force_cpu_cap(X86_FEATURE_RTM);
	if (profile.lbr_format == MODEL_LBR_ARCH)
		setup_force_cpu_cap(X86_FEATURE_ARCH_LBR);
}

static bool __init parse_profile_name(const char *name)
{
	DECLARE_SEQ_BUF(names, 128);

	for (int i = 0; i < ARRAY_SIZE(profiles); i++) {
		if (!strcasecmp(name, profiles[i].name)) {
			profile = profiles[i];
			return true;
		}
		seq_buf_printf(&names, " %s", profiles[i].name);
	}
	pr_err("unknown profile '%s'; expected one of%s\n", name, seq_buf_str(&names));
	return false;
}

/* lbr=N overrides the profile's LBR format, to test formats that no profile has. */
static bool __init parse_lbr_format(const char *option)
{
	if (profile.lbr_depth && profile.lbr_format != MODEL_LBR_ARCH &&
	    !strncasecmp(option, "lbr=", 4) && !kstrtou8(option + 4, 10, &profile.lbr_format) &&
	    profile.lbr_format <= 7)
		return true;
	pr_err("invalid option '%s'; expected lbr=0 to lbr=7 and model-specific LBRs\n", option);
	return false;
}

static int __init pmu_model_setup(char *option)
{
	const struct cpuinfo_x86 *c = &boot_cpu_data;

	pmu_model = NULL;
	if (!parse_profile_name(strsep(&option, ",") ?: "") ||
	    (option && !parse_lbr_format(option)))
		return -EINVAL;
	/* The driver selects its tables by the CPU's model. */
	if (c->x86_vendor != X86_VENDOR_INTEL || c->x86 != profile.family ||
	    c->x86_model != profile.model) {
		pr_err("profile %s requires an Intel CPU of family %u, model %u\n",
		       profile.name, profile.family, profile.model);
		return -ENODEV;
	}
	if (profile.version)
		force_features();
	pmu_model = &profile;
	return 0;
}
early_param("pmu_model", pmu_model_setup);

/**
 * pmu_model_cpuid - overwrite the CPUID leaves that describe the PMU
 * @leaf: the leaf that was read
 * @eax: its EAX
 * @ebx: its EBX
 * @ecx: its ECX
 * @edx: its EDX
 *
 * Context: Any, NMI included.
 */
void pmu_model_cpuid(u32 leaf, u32 *eax, u32 *ebx, u32 *ecx, u32 *edx)
{
	bool is_version_5 = profile.version >= 5;

	if (leaf == 0xa) {
		*eax = profile.version | profile.counters << 8 | profile.width << 16 |
		       (is_version_5 ? 8 : 7) << 24;
		*ebx = 0;
		*ecx = is_version_5 ? BIT(profile.fixed) - 1 : 0;
		*edx = profile.fixed | profile.width << 5;
	} else if (leaf == 0x1c) {
		*eax = BIT(profile.lbr_depth / 8 - 1);
		*ebx = 7;	/* ring filter, branch filter, call stack */
		*ecx = 7;	/* mispredict, cycles, type */
		if (profile.branch_counters)
			*ecx |= GENMASK(19, 16);
		*edx = 0;
	}
}
