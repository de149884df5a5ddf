// SPDX-License-Identifier: GPL-2.0
/* Start the PMU model if pmu_model= selected a profile. Never runs in NMI. */
#include <linux/init.h>
#include <linux/printk.h>

#include "model.h"

static int __init pmu_model_init(void)
{
	int err;

	if (!pmu_model)
		return 0;
	err = pmu_model_task_init() ?: pmu_model_rdpmc_init() ?: pmu_model_plugin_init();
	if (err)
		return err;
	pmu_model_generic_init();
	pmu_model_debugfs_init();
	pr_info("the PMU is a software model of %s\n", pmu_model->name);
	return 0;
}
device_initcall(pmu_model_init);
