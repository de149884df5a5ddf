// SPDX-License-Identifier: GPL-2.0
/* The PMU model's files in debugfs. Nothing here may run in NMI. */
#include <linux/debugfs.h>
#include <linux/init.h>
#include <linux/string.h>
#include <linux/string_helpers.h>
#include <linux/uaccess.h>

#include "model.h"

struct dentry *pmu_model_debugfs;

static const char * const stat_names[NR_MODEL_STATS] = {
	[STAT_INTERRUPTS]	= "interrupts",
	[STAT_PEBS_RECORDS]	= "pebs_records",
	[STAT_PEBS_DROPPED]	= "pebs_dropped",
	[STAT_COLLISIONS]	= "collisions",
	[STAT_BTS_RECORDS]	= "bts_records",
	[STAT_BTS_DROPPED]	= "bts_dropped",
	[STAT_LBR_RECORDS]	= "lbr_records",
	[STAT_STEPS]		= "steps",
};

static u64 *get_stat(int cpu, enum model_stat stat)
{
	struct model_cpu *state = per_cpu_ptr(&pmu_model_cpu, cpu);

	return stat == STAT_LBR_RECORDS ? &model_get_lbr(state)->nr_recorded : &state->stats[stat];
}

static int stats_show(struct seq_file *m, void *unused)
{
	for (int stat = 0; stat < NR_MODEL_STATS; stat++) {
		u64 sum = 0;
		int cpu;

		for_each_possible_cpu(cpu)
			sum += READ_ONCE(*get_stat(cpu, stat));
		seq_printf(m, "%s %llu\n", stat_names[stat], sum);
	}
	/* The manual documents this line: no count is an estimate. */
	seq_puts(m, "estimated 0\n");
	return 0;
}

static ssize_t stats_write(struct file *file, const char __user *buffer, size_t size,
			   loff_t *pos)
{
	int cpu;

	for_each_possible_cpu(cpu)
		for (int stat = 0; stat < NR_MODEL_STATS; stat++)
			WRITE_ONCE(*get_stat(cpu, stat), 0);
	return size;
}
DEFINE_SHOW_STORE_ATTRIBUTE(stats);

static const char * const execution_names[] = {
	[EXECUTION_AUTO] = "auto",
	[EXECUTION_SAMPLED] = "sampled",
	[EXECUTION_EXACT] = "exact",
	[EXECUTION_OFF] = "off",
};

static int execution_show(struct seq_file *m, void *unused)
{
	seq_printf(m, "%s\n", execution_names[READ_ONCE(pmu_model_execution)]);
	return 0;
}

/* The plugin is configured again at the end of each pause. */
static void reconfigure_plugin(void *unused)
{
	guard(pmu_model_pause)();
}

static ssize_t execution_write(struct file *file, const char __user *buffer, size_t size,
			       loff_t *pos)
{
	char text[16] = "";
	int mode;

	if (size >= sizeof(text))
		return -EINVAL;
	if (copy_from_user(text, buffer, size))
		return -EFAULT;
	string_lower(text, text);
	mode = match_string(execution_names, ARRAY_SIZE(execution_names), strim(text));
	if (mode < 0)
		return mode;
	if (mode == EXECUTION_SAMPLED && !this_cpu_read(pmu_model_cpu.plugin))
		return -ENODEV;
	WRITE_ONCE(pmu_model_execution, mode);
	on_each_cpu(reconfigure_plugin, NULL, true);
	return size;
}
DEFINE_SHOW_STORE_ATTRIBUTE(execution);

static int profile_show(struct seq_file *m, void *unused)
{
	seq_printf(m, "%s\n", pmu_model->name);
	return 0;
}
DEFINE_SHOW_ATTRIBUTE(profile);
DEFINE_SHOW_ATTRIBUTE(pmu_model_error);

/**
 * pmu_model_debugfs_init - create the pmu_model directory and its files
 *
 * Context: Boot, not NMI.
 */
void __init pmu_model_debugfs_init(void)
{
	struct dentry *dir = debugfs_create_dir("pmu_model", NULL);

	debugfs_create_file("script", 0200, dir, NULL, &pmu_model_script_fops);
	debugfs_create_file("error", 0400, dir, NULL, &pmu_model_error_fops);
	debugfs_create_file("execution", 0600, dir, NULL, &execution_fops);
	debugfs_create_file("stats", 0600, dir, NULL, &stats_fops);
	debugfs_create_file("profile", 0400, dir, NULL, &profile_fops);
	debugfs_create_bool("corrupt", 0600, dir, &pmu_model_corrupt);
	pmu_model_debugfs = dir;
}
