/* SPDX-License-Identifier: GPL-2.0 */
/* Definitions that are specific to Linux 7.3. */
#include <asm/cpuid/api.h>

#define HARNESS_CURRENT		current_task
#define HARNESS_PREEMPT_COUNT	__preempt_count
#define HARNESS_CPU_NUMBER		cpu_number
#define HARNESS_MAPPING_ANON	FOLIO_MAPPING_ANON

#define harness_set_tail_page(page, head, order)	set_compound_head(page, head, order)

/* Whether stock has these bugs. */
#define STOCK_OMITS_HW_INDEX	false
#define STOCK_LEAKS_SKID		false

/* Whether sample_max_stack also limits a branch stack. */
#define MAX_STACK_LIMITS_BRANCHES	true
