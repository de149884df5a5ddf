/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _KERNEL_EVENTS_SAMPLE_TRANSLATE_H
#define _KERNEL_EVENTS_SAMPLE_TRANSLATE_H

#include <linux/mm.h>
#include <linux/perf_event.h>
#include <linux/secretmem.h>

#define PERF_SAMPLE_PAGE_SIZE_MASK	(PERF_SAMPLE_DATA_PAGE_SIZE | PERF_SAMPLE_CODE_PAGE_SIZE)

u64 perf_translate_addr(struct perf_event *event, u64 virt, u64 *phys);
u64 perf_translate_addr_nosecret(struct perf_event *event, u64 virt, u64 *phys);

/**
 * perf_sample_translate() - translate an address of the current task or the kernel
 * @event: the event that samples it
 * @virt: the address
 * @phys: if not NULL, receives the physical address; 0 if it is unmapped or in secretmem
 *
 * Context: Any, including NMI.
 * Return: the page size, valid if @event has a page size field. It is 0 for an
 * unmapped address, and for a kernel address if attr.exclude_kernel is set.
 */
static __always_inline u64 perf_sample_translate(struct perf_event *event, u64 virt, u64 *phys)
{
	u64 size = perf_translate_addr(event, virt, phys);

	/* Test after the walk: a secretmem page could be mapped between an earlier test and it. */
	if (phys && unlikely(secretmem_active()))
		size = perf_translate_addr_nosecret(event, virt, phys);
	return size;
}

#endif /* _KERNEL_EVENTS_SAMPLE_TRANSLATE_H */
