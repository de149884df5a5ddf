// SPDX-License-Identifier: GPL-2.0
/* Select what counts the instructions that a CPU executes. */
#include "model.h"

enum model_execution pmu_model_execution;

/**
 * pmu_model_get_source - apply the debugfs file "execution" to a CPU
 * @cpu: this CPU
 *
 * Context: Interrupts off, NMI included.
 * Return: the source of its events, apart from scripts.
 */
enum model_source pmu_model_get_source(const struct model_cpu *cpu)
{
	switch (READ_ONCE(pmu_model_execution)) {
	case EXECUTION_AUTO:
		/* The plugin does not write BTS records. */
		return cpu->plugin && !pmu_model_bts_is_enabled(cpu) ? SOURCE_PLUGIN : SOURCE_STEPS;
	case EXECUTION_SAMPLED:
		return SOURCE_PLUGIN;
	case EXECUTION_EXACT:
		return SOURCE_STEPS;
	default:
		return SOURCE_NONE;
	}
}
