/* SPDX-License-Identifier: GPL-2.0 */
/* Definitions that are specific to Linux 6.12. */
#define HARNESS_CURRENT		pcpu_hot.current_task
#define HARNESS_PREEMPT_COUNT	pcpu_hot.preempt_count
#define HARNESS_CPU_NUMBER		pcpu_hot.cpu_number
#define HARNESS_MAPPING_ANON	PAGE_MAPPING_ANON

static inline void harness_set_tail_page(struct page *page, struct page *head, unsigned int order)
{
	set_compound_head(page, head);
}

/* Whether stock has these bugs. */
#define STOCK_OMITS_HW_INDEX	true
#define STOCK_LEAKS_SKID		true

/* Whether sample_max_stack also limits a branch stack. */
#define MAX_STACK_LIMITS_BRANCHES	false
