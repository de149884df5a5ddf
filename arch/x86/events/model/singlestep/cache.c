// SPDX-License-Identifier: GPL-2.0
/* Pass stepped accesses through the modelled caches. Nothing here may run in NMI. */
#include <linux/mm.h>
#include <linux/uaccess.h>
#include <linux/vmalloc.h>

#include "singlestep.h"

static struct model_caches __percpu *percpu_caches;
static u64 *l3;

/*
 * Return the physical address of the user's @address. Page tables are not freed
 * while this CPU has interrupts off, but another CPU can replace a PMD between
 * two of the loads in lookup_address_in_pgd(), which then returns an invalid
 * pointer. So read the entry without faulting.
 */
static u64 get_physical_address(unsigned long address)
{
	unsigned int level;
	pte_t *entry = lookup_address_in_pgd(pgd_offset(current->mm, address), address, &level);
	unsigned long mask = page_level_mask(level);
	pte_t pte;

	if (!entry || get_kernel_nofault(pte, entry))
		return address;
	return (pte_val(pte) & PTE_PFN_MASK & mask) | (address & ~mask);
}

/**
 * step_perform_access - load or store through the modelled caches
 * @access: an access of the current task; receives the physical address and the results
 *
 * Context: Interrupts off, not NMI.
 */
void step_perform_access(struct model_access *access)
{
	access->physical = get_physical_address(access->address);
	model_perform_access(this_cpu_ptr(percpu_caches), l3, smp_processor_id(), access);
}

/**
 * step_cache_init - allocate the caches
 *
 * Context: Boot, not NMI.
 * Return: 0 or -ENOMEM.
 */
int __init step_cache_init(void)
{
	percpu_caches = alloc_percpu(struct model_caches);
	l3 = vcalloc(MODEL_L3_LINES, sizeof(*l3));
	return percpu_caches && l3 ? 0 : -ENOMEM;
}
