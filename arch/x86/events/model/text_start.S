/* SPDX-License-Identifier: GPL-2.0 */
/* The start of the PMU model's code, by the link order of the Makefile. */
#include <linux/linkage.h>

	.text
SYM_DATA_START(pmu_model_text_start)
	int3
SYM_DATA_END(pmu_model_text_start)
