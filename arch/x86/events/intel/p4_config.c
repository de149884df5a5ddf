// SPDX-License-Identifier: GPL-2.0
/*
 * Validation of raw Pentium 4 configs. Nothing here reads a register or any
 * mutable state, so all of it may run in any context, NMI included.
 */
#include <linux/array_size.h>
#include <linux/bitfield.h>
#include <linux/errno.h>
#include <uapi/asm/perf_event_p4.h>

#include "p4_config.h"

#define P4_EMASK_ROW(event, name, ...)	{ P4_EVENT_##event, P4_EVENT_##event##__##name },

static const struct {
	enum P4_EVENTS key;
	enum P4_ESCR_EMASKS bit;
} p4_emasks[] = { P4_EMASK_LIST(P4_EMASK_ROW) };

static u64 p4_get_defined_emask(unsigned int key)
{
	u64 emask = 0;

	for (int i = 0; i < ARRAY_SIZE(p4_emasks); i++)
		if (p4_emasks[i].key == key)
			emask |= p4_emasks[i].bit;
	return emask;
}

static bool p4_event_exists(unsigned int key, unsigned int model)
{
	/* New in the 90 nm and 65 nm cores */
	if (key == P4_EVENT_INSTR_COMPLETED)
		return model == 3 || model == 4 || model == 6;

	return key < P4_EVENT__max;
}

/**
 * p4_config_validate - validate a raw config and mask it with P4_CONFIG_MASK
 * @config: the config; changed only on success
 * @model: the CPU's model number in family 15
 *
 * Tools pass whole register images, with the privilege, enable and ESCR select
 * bits set, so kernel-controlled bits are cleared rather than rejected.
 *
 * Context: Any, including NMI.
 * Return: 0, or -EINVAL for an event, mask bit or metric that this model does
 * not have, and for a request for PEBS.
 */
int p4_config_validate(u64 *config, unsigned int model)
{
	u64 escr = *config >> P4_CONFIG_ESCR_SHIFT;
	unsigned int key = FIELD_GET(P4_ESCR_EVENT_MASK, escr);

	if (!p4_event_exists(key, model))
		return -EINVAL;
	if (escr & P4_ESCR_EVENTMASK_MASK & ~p4_get_defined_emask(key))
		return -EINVAL;
	if (FIELD_GET(P4_PEBS_CONFIG_METRIC_MASK, *config) >= P4_PEBS_METRIC__max)
		return -EINVAL;
	if (*config & P4_PEBS_CONFIG_ENABLE)
		return -EINVAL;

	*config &= P4_CONFIG_MASK;
	return 0;
}
