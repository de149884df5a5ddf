// SPDX-License-Identifier: GPL-2.0
/*
 * Translate a virtual address to its physical address and page size.
 *
 * Both come from one load of one page table entry, so they are consistent. No
 * page reference is taken, so this also works for the zero page, PROT_NONE pages
 * and device memory. All functions are NMI-safe.
 */
#include <linux/io.h>
#include <linux/memory_hotplug.h>
#include <linux/pfn.h>
#include <linux/uaccess.h>

#include "translate.h"

/* A member is 0 if it is unknown. */
struct translation {
	u64	phys;
	u64	page_size;
};

#define TRANSLATION_NONE	((struct translation){ })

#ifdef CONFIG_HAVE_GUP_FAST
/* @pfn is any PFN within the page of @size bytes that maps @addr. */
static struct translation make_translation(unsigned long addr, unsigned long pfn, u64 size)
{
	return (struct translation){ round_down(PFN_PHYS(pfn), size) | (addr & (size - 1)), size };
}

static struct translation translate_pte(pte_t pte, unsigned long addr, u64 size)
{
	return likely(pte_present(pte)) ? make_translation(addr, pte_pfn(pte), size) :
					  TRANSLATION_NONE;
}

#ifdef CONFIG_PPC_E500
/* A leaf entry has the format of a PTE, which pmd_pfn() and pud_pfn() do not decode. */
static struct translation translate_pmd_leaf(pmd_t pmd, unsigned long addr)
{
	return translate_pte(__pte(pmd_val(pmd)), addr, pmd_leaf_size(pmd));
}

static struct translation translate_pud_leaf(pud_t pud, unsigned long addr)
{
	return translate_pte(__pte(pud_val(pud)), addr, pud_leaf_size(pud));
}
#else
static struct translation translate_pmd_leaf(pmd_t pmd, unsigned long addr)
{
	if (!pmd_present(pmd))
		return TRANSLATION_NONE;
	return make_translation(addr, pmd_pfn(pmd), pmd_leaf_size(pmd));
}

static struct translation translate_pud_leaf(pud_t pud, unsigned long addr)
{
	/* On x86 a PROT_NONE leaf is not pud_present(), and a swap entry is not a leaf. */
	if (!IS_ENABLED(CONFIG_X86) && !pud_present(pud))
		return TRANSLATION_NONE;
	/* The generic pud_pfn(), for architectures that have none, returns 0. */
	if (!pud_pfn(pud))
		return (struct translation){ .page_size = pud_leaf_size(pud) };
	return make_translation(addr, pud_pfn(pud), pud_leaf_size(pud));
}
#endif

/* Load *@pointer into @entry, with @getter unless @nofault. Evaluates to false on a fault. */
#define load_entry(entry, pointer, getter, nofault)					\
	((nofault) ? !copy_from_kernel_nofault(&(entry), pointer, sizeof(entry)) :	\
		     ({ (entry) = getter(pointer); true; }))

/* Return true if *@pointer is still *@entry, so the table that it points to was not freed. */
static bool is_entry_unchanged(const void *entry, const void *pointer, size_t size)
{
	union {
		p4d_t	p4d;
		pud_t	pud;
	} current_entry;

	/* Pairs with the TLB flush between unlinking and freeing a table. */
	smp_rmb();
	return !copy_from_kernel_nofault(&current_entry, pointer, size) &&
	       !memcmp(&current_entry, entry, size);
}

static __always_inline struct translation walk_pmd(pmd_t pmd, unsigned long addr, bool is_kernel)
{
	pte_t *ptep, pte;

	if (pmd_leaf(pmd))
		return translate_pmd_leaf(pmd, addr);
	if (unlikely(!pmd_present(pmd) || pmd_bad(pmd)))
		return TRANSLATION_NONE;

	/* pte_offset_map() is a call that repeats those tests, so use it only to map highmem. */
	if (IS_ENABLED(CONFIG_HIGHPTE) && !is_kernel) {
		ptep = pte_offset_map(&pmd, addr);
		if (!ptep)
			return TRANSLATION_NONE;
		pte = ptep_get_lockless(ptep);
		pte_unmap(ptep);
	} else {
		ptep = pte_offset_kernel(&pmd, addr);
		if (!load_entry(pte, ptep, ptep_get_lockless, is_kernel))
			return TRANSLATION_NONE;
	}

	return translate_pte(pte, addr, __pte_leaf_size(pmd, pte));
}

/* With @is_kernel, a table below the PGD may have been freed, and is read without faulting. */
static __always_inline struct translation walk_pgd(pgd_t *pgdp, unsigned long addr, bool is_kernel)
{
	pgd_t pgd = pgdp_get(pgdp);
	p4d_t *p4dp, p4d;
	pud_t *pudp, pud;
	pmd_t *pmdp, pmd;

	/* Only the linear map has leaves above the PUD, and virt_to_phys() translates it. */
	if (unlikely(pgd_none(pgd)))
		return TRANSLATION_NONE;
	if (pgd_leaf(pgd))
		return (struct translation){ .page_size = pgd_leaf_size(pgd) };

	p4dp = p4d_offset_lockless(pgdp, pgd, addr);
	if (unlikely(!load_entry(p4d, p4dp, p4dp_get, is_kernel) || !p4d_present(p4d)))
		return TRANSLATION_NONE;
	if (p4d_leaf(p4d))
		return (struct translation){ .page_size = p4d_leaf_size(p4d) };

	pudp = pud_offset_lockless(p4dp, p4d, addr);
	/* An entry from a freed table must not be followed: it could point to device memory. */
	if (!load_entry(pud, pudp, pudp_get, is_kernel) ||
	    (is_kernel && !is_entry_unchanged(&p4d, p4dp, sizeof(p4d))))
		return TRANSLATION_NONE;
	if (unlikely(pud_leaf(pud)))
		return translate_pud_leaf(pud, addr);
	if (unlikely(!pud_present(pud)))
		return TRANSLATION_NONE;

	pmdp = pmd_offset_lockless(pudp, pud, addr);
	if (!load_entry(pmd, pmdp, pmdp_get_lockless, is_kernel) ||
	    (is_kernel && !is_entry_unchanged(&pud, pudp, sizeof(pud))))
		return TRANSLATION_NONE;
	return walk_pmd(pmd, addr, is_kernel);
}
#else
static struct translation walk_pgd(pgd_t *pgdp, unsigned long addr, bool is_kernel)
{
	return TRANSLATION_NONE;
}
#endif

/* Store @result's physical address in *@phys, unless that is NULL. Return its page size. */
static u64 store_translation(struct translation result, u64 *phys)
{
	if (phys)
		*phys = result.phys;
	return result.page_size;
}

static noinline struct translation walk_kernel_tables_once(unsigned long addr)
{
	return walk_pgd(pgd_offset_k(addr), addr, true);
}

/*
 * Disabling interrupts does not keep a kernel page table from being freed: arm64,
 * and x86 with INVLPGB, flush without an IPI. But a table is unlinked before it is
 * freed, so a walk that has read a freed table is contradicted by the next one.
 */
static struct translation walk_kernel_tables(unsigned long addr)
{
	struct translation first, second;

	guard(irqsave)();
	first = walk_kernel_tables_once(addr);
	/* Pairs with the TLB flush between unlinking and freeing a table. */
	smp_rmb();
	second = walk_kernel_tables_once(addr);

	if (first.phys != second.phys || first.page_size != second.page_size)
		return TRANSLATION_NONE;
	return first;
}

static noinline u64 translate_kernel_addr(struct perf_event *event, unsigned long addr, u64 *phys)
{
	struct translation result = TRANSLATION_NONE;
	bool is_linear;

	/* A walk ignores the high bits, so it would translate a non-canonical address. */
	if (addr < PAGE_OFFSET && !is_vmalloc_or_module_addr((void *)addr))
		return store_translation(result, phys);

	/* Not every architecture has page tables for the linear map. */
	is_linear = phys && !is_vmalloc_addr((void *)addr) && virt_addr_valid((void *)addr);
	if ((phys && !is_linear) ||
	    (!event->attr.exclude_kernel && (event->attr.sample_type & PERF_SAMPLE_PAGE_SIZE_MASK)))
		result = walk_kernel_tables(addr);
	if (is_linear)
		result.phys = virt_to_phys((void *)addr);

	/* The size shows that @addr is mapped. Unlike @phys, it needs no privilege. */
	if (event->attr.exclude_kernel)
		result.page_size = 0;
	return store_translation(result, phys);
}

/* Return true if a walk of current->mm uses all bits of @addr, which is below TASK_SIZE_MAX. */
static bool is_within_user_tables(unsigned long addr)
{
#ifdef CONFIG_S390
	/* The number of levels differs from one mm to another. */
	return gup_fast_permitted(addr, addr + 1);
#else
	/* On x86 TASK_SIZE_MAX is exact, and a 32-bit task can map above TASK_SIZE. */
	return IS_ENABLED(CONFIG_X86) || addr < TASK_SIZE;
#endif
}

/**
 * perf_translate_addr() - translate an address, including one of secretmem
 * @event: the event that samples it
 * @virt: an address of the current task, which may be tagged, or of the kernel
 * @phys: if not NULL, receives the physical address, or 0
 *
 * Context: Any, including NMI.
 * Return: as for perf_sample_translate().
 */
u64 perf_translate_addr(struct perf_event *event, u64 virt, u64 *phys)
{
	unsigned long addr = untagged_addr((unsigned long)virt);
	struct mm_struct *mm = current->mm;

	if (unlikely(virt != (unsigned long)virt))
		return store_translation(TRANSLATION_NONE, phys);
	if (unlikely(addr >= TASK_SIZE_MAX))
		return translate_kernel_addr(event, virt, phys);
	if (unlikely(!addr || !mm || !is_within_user_tables(addr)))
		return store_translation(TRANSLATION_NONE, phys);

	/* As in fast GUP, a user page table is not freed while interrupts are disabled. */
	guard(irqsave)();
	return store_translation(walk_pgd(pgd_offset(mm, addr), addr, false), phys);
}

/**
 * perf_user_addr_is_mapped() - test whether the current task has a page at an address
 * @addr: an address of at most TASK_SIZE_MAX; current->mm must not be NULL
 *
 * Only for architectures with CONFIG_HAVE_GUP_FAST.
 *
 * Context: Any, including NMI.
 * Return: false if an access to @addr would fault. If true, it still may.
 */
bool perf_user_addr_is_mapped(unsigned long addr)
{
	guard(irqsave)();
	return is_within_user_tables(addr) &&
	       walk_pgd(pgd_offset(current->mm, addr), addr, false).page_size;
}

#ifdef CONFIG_SECRETMEM
static bool is_secretmem_pfn(unsigned long pfn)
{
	const struct address_space_operations *ops;
	struct page *page = pfn_to_online_page(pfn);
	struct address_space *mapping;

	if (!page || PageAnon(page))
		return false;

	/* No reference is held on @page, so @mapping may be stale. */
	mapping = READ_ONCE(page_folio(page)->mapping);
	return mapping && !get_kernel_nofault(ops, &mapping->a_ops) && ops == &secretmem_aops;
}
#else
static bool is_secretmem_pfn(unsigned long pfn)
{
	return false;
}
#endif

/**
 * perf_translate_addr_nosecret() - like perf_translate_addr(), but *@phys is 0 for secretmem
 * @event: the event that samples the address
 * @virt: the address
 * @phys: receives the physical address, or 0
 *
 * Context: Any, including NMI.
 * Return: as for perf_sample_translate().
 */
u64 perf_translate_addr_nosecret(struct perf_event *event, u64 virt, u64 *phys)
{
	u64 size;

	/* Keep the page from being freed, which clears its mapping, before it is tested. */
	guard(irqsave)();
	size = perf_translate_addr(event, virt, phys);
	if (*phys && is_secretmem_pfn(PHYS_PFN(*phys)))
		*phys = 0;
	return size;
}
