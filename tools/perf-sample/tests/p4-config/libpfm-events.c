// SPDX-License-Identifier: GPL-2.0
/* Print "EVENT:MASK rCONFIG" for every unit mask that libpfm4 has for NetBurst. */
#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <perfmon/pfmlib_perf_event.h>

static void check_pfm_error(int error, const char *context)
{
	if (error)
		errx(1, "%s: %s", context, pfm_strerror(error));
}

static void print_masks(int index)
{
	pfm_event_info_t event = { .size = sizeof(event) };

	check_pfm_error(pfm_get_event_info(index, PFM_OS_PERF_EVENT, &event), "event");
	for (int i = 0; i < event.nattrs; i++) {
		pfm_event_attr_info_t mask = { .size = sizeof(mask) };
		struct perf_event_attr attr = {};
		pfm_perf_encode_arg_t result = { .size = sizeof(result), .attr = &attr };
		char name[128];

		check_pfm_error(pfm_get_event_attr_info(index, i, PFM_OS_PERF_EVENT, &mask),
				event.name);
		if (mask.type != PFM_ATTR_UMASK)
			continue;
		snprintf(name, sizeof(name), "%s:%s", event.name, mask.name);
		check_pfm_error(pfm_get_os_event_encoding(name, PFM_PLM0 | PFM_PLM3,
							  PFM_OS_PERF_EVENT, &result), name);
		printf("%s r%llx\n", name, (unsigned long long)attr.config);
	}
}

int main(void)
{
	pfm_pmu_info_t pmu = { .size = sizeof(pmu) };

	/* The later cores' list has all the events of the earlier ones. */
	setenv("LIBPFM_FORCE_PMU", "netburst_p", 1);
	check_pfm_error(pfm_initialize(), "libpfm4");
	check_pfm_error(pfm_get_pmu_info(PFM_PMU_INTEL_NETBURST_P, &pmu), "netburst_p");
	for (int index = pmu.first_event; index >= 0; index = pfm_get_event_next(index))
		print_masks(index);
	return 0;
}
