// SPDX-License-Identifier: GPL-2.0
/*
 * The kernel's side of shared/plugin_abi.h. The model accesses its counters only
 * between pmu_model_pause(), which adds the plugin's counts to them, and
 * pmu_model_resume(), which describes them to the plugin.
 *
 * The static functions may run in NMI, except for the __init ones.
 */
#include <linux/cpu.h>
#include <linux/io.h>
#include <linux/pci.h>
#include <linux/stop_machine.h>
#include <asm/desc.h>

#include "model.h"

#define PCI_DEVICE_ID_IVSHMEM	0x1110
#define IVSHMEM_MEMORY_BAR	2

static struct pt_regs convert_regs(const struct model_plugin_regs *r)
{
	return (struct pt_regs){
		.ax = r->ax, .bx = r->bx, .cx = r->cx, .dx = r->dx,
		.si = r->si, .di = r->di, .bp = r->bp, .sp = r->sp,
		.r8 = r->r8, .r9 = r->r9, .r10 = r->r10, .r11 = r->r11,
		.r12 = r->r12, .r13 = r->r13, .r14 = r->r14, .r15 = r->r15,
		.ip = r->ip, .flags = r->flags,
	};
}

static void write_pebs_record(struct model_cpu *cpu, const struct model_plugin_sample *sample,
			      u64 record_mask)
{
	struct pt_regs regs = convert_regs(&sample->regs);
	struct model_insn insn = { .regs = &regs, .ip = sample->ip, .retire = 1 };

	if (sample->access.events)
		pmu_model_describe_access(&insn, &sample->access);
	pmu_model_pebs_record(cpu, &insn, record_mask);
}

static void collect_counts(struct model_cpu *cpu)
{
	/* No arming delay and no skid */
	static const struct model_insn ideal_timing;
	struct model_plugin_cpu *plugin = cpu->plugin;
	unsigned int nr_counters = min_t(u8, READ_ONCE(plugin->nr_counters), MODEL_PLUGIN_COUNTERS);

	for (unsigned int i = 0; i < nr_counters; i++) {
		const struct model_plugin_counter *counter = &plugin->counters[i];
		u64 record_mask;

		if (!counter->count)
			continue;
		record_mask = model_get_counter_ops()->advance(cpu, counter->index, counter->count,
							       &ideal_timing);
		if (record_mask)
			write_pebs_record(cpu, &plugin->samples[i], record_mask);
	}
	plugin->nr_counters = 0;
	if (cpu->pmi_pending)
		pmu_model_lbr_freeze(cpu);
}

/* Return true if a counter or the LBRs are enabled, or a PMI is pending. */
static bool configure_plugin(struct model_cpu *cpu)
{
	struct model_plugin_cpu *plugin = cpu->plugin;

	plugin->apic_id = cpu_physical_id(smp_processor_id());
	plugin->pmi_pending = cpu->pmi_pending;
	/* If the end of an NMI counted, a short period would overflow there forever. */
	plugin->in_nmi = !!in_nmi();
	plugin->lbr_config.types = 0;
	if (pmu_model_get_source(cpu) == SOURCE_PLUGIN) {
		plugin->nr_counters = model_get_counter_ops()->list_counters(cpu, plugin->counters);
		plugin->lbr_config = pmu_model_lbr_get_config(cpu);
	}
	return plugin->nr_counters || plugin->lbr_config.types || plugin->pmi_pending;
}

/**
 * pmu_model_pause - stop the plugin on this CPU, and update the counters
 *
 * Calls may nest. This does nothing if there is no plugin.
 *
 * Context: Interrupts off, NMI included. Preemption must stay off until pmu_model_resume().
 */
void pmu_model_pause(void)
{
	struct model_cpu *cpu = this_cpu_ptr(&pmu_model_cpu);

	if (!cpu->plugin || cpu->pause_depth++)
		return;
	/* An NMI from here on is nested, and does not access the plugin's memory. */
	barrier();
	WRITE_ONCE(cpu->plugin->active, false);
	collect_counts(cpu);
}

/**
 * pmu_model_resume - undo pmu_model_pause(), with the counters as they are now
 *
 * Context: Interrupts off, NMI included.
 */
void pmu_model_resume(void)
{
	struct model_cpu *cpu = this_cpu_ptr(&pmu_model_cpu);
	bool active;

	if (!cpu->plugin)
		return;
	if (cpu->pause_depth > 1) {
		cpu->pause_depth--;
		return;
	}
	active = configure_plugin(cpu);
	/* The plugin's NMI may follow the store to active, and must not be nested. */
	barrier();
	WRITE_ONCE(cpu->pause_depth, 0);
	WRITE_ONCE(cpu->plugin->active, active);
}

static struct model_plugin_area *__init map_plugin_area(struct pci_dev *dev)
{
	struct model_plugin_area *area;

	if (pci_resource_len(dev, IVSHMEM_MEMORY_BAR) < sizeof(*area) || pci_enable_device(dev))
		return NULL;
	area = memremap(pci_resource_start(dev, IVSHMEM_MEMORY_BAR), sizeof(*area), MEMREMAP_WB);
	if (area && area->magic == MODEL_PLUGIN_MAGIC)
		return area;
	if (area)
		memunmap(area);
	pci_disable_device(dev);
	return NULL;
}

/* Runs under stop_machine(), so that no CPU is between a pause and its resume. */
static int __init attach_cpus(void *data)
{
	struct model_plugin_area *area = data;
	struct desc_ptr idt;
	int cpu;

	store_idt(&idt);
	for (int vector = 0; vector < MODEL_PLUGIN_VECTORS; vector++)
		area->handlers[vector] = gate_offset((gate_desc *)idt.address + vector);
	area->text_start = (unsigned long)pmu_model_text_start;
	area->text_end = (unsigned long)pmu_model_text_end;

	for_each_possible_cpu(cpu)
		per_cpu(pmu_model_cpu, cpu).plugin = &area->cpus[cpu];
	return 0;
}

/**
 * pmu_model_plugin_init - find the plugin's memory, if the emulator has one
 *
 * Context: Boot, after PCI enumeration; not NMI.
 * Return: 0, also if there is no plugin, or a negative error code.
 */
int __init pmu_model_plugin_init(void)
{
	struct model_plugin_area *area = NULL;
	struct pci_dev *dev = NULL;

	while (!area && nr_cpu_ids <= MODEL_PLUGIN_CPUS &&
	       (dev = pci_get_device(PCI_VENDOR_ID_REDHAT_QUMRANET, PCI_DEVICE_ID_IVSHMEM, dev)))
		area = map_plugin_area(dev);
	if (!area) {
		pr_info("no plugin; user instructions are single-stepped\n");
		return 0;
	}
	return stop_machine(attach_cpus, area, NULL);
}
