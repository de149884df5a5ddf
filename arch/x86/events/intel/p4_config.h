/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _X86_EVENTS_INTEL_P4_CONFIG_H
#define _X86_EVENTS_INTEL_P4_CONFIG_H

#include <linux/types.h>

int p4_config_validate(u64 *config, unsigned int model);

#endif /* _X86_EVENTS_INTEL_P4_CONFIG_H */
