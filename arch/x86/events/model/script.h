/* SPDX-License-Identifier: GPL-2.0 */
/* The interface of the script interpreter, script.c, to its file, script_input.c. */
#ifndef _X86_EVENTS_MODEL_SCRIPT_H
#define _X86_EVENTS_MODEL_SCRIPT_H

#include <linux/compiler.h>
#include <linux/types.h>

/* The values of the "set" verb, which last until the file is closed. */
struct script_timing {
	u64 arm, skid;
};

__printf(2, 3) int pmu_model_script_set_error(unsigned int line_number, const char *format, ...);
int pmu_model_script_execute(struct script_timing *timing, char *text, unsigned int line_number);

#endif /* _X86_EVENTS_MODEL_SCRIPT_H */
