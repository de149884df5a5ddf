/* SPDX-License-Identifier: GPL-2.0 */
/* This kernel does not support architectural PEBS. */
#ifndef _X86_EVENTS_INTEL_PEBS_ARCH_H
#define _X86_EVENTS_INTEL_PEBS_ARCH_H

#include <linux/types.h>

/* NMI-safe. */
static inline bool pebs_arch_has_records(void)
{
	return false;
}

#endif /* _X86_EVENTS_INTEL_PEBS_ARCH_H */
