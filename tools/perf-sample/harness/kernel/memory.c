// SPDX-License-Identifier: GPL-2.0
/*
 * The fixture's heap, and an address space with real page tables over 2 GiB of
 * simulated RAM. The tables come from the heap: their "physical" addresses are
 * such that __va() wraps around to them.
 *
 * Links: mm/gup.o mm/pgtable-generic.o mm/secretmem.o mm/vmalloc.o arch/x86/mm/physaddr.o
 * Links: mm/maccess.o
 */
#include <linux/mm.h>

#include "harness.h"

#define RAM_PAGES	(SZ_2G >> PAGE_SHIFT)
#define DIRECT_MAP	__PAGE_OFFSET_BASE_L4
#define VMALLOC_AREA	__VMALLOC_BASE_L4
#define KERNEL_PAGE	(_PAGE_PRESENT | _PAGE_RW | _PAGE_ACCESSED | _PAGE_DIRTY)
#define USER_PAGE	(KERNEL_PAGE | _PAGE_USER)
#define READ_ONLY	(_PAGE_PRESENT | _PAGE_ACCESSED | _PAGE_USER)
#define NO_ACCESS	(_PAGE_PROTNONE | _PAGE_ACCESSED)

static const struct harness_region regions[] = {
	{ USER_HEAP,		USER_HEAP_SIZE,	SZ_4K,	SZ_16M,		USER_PAGE },
	{ USER_TEXT,		SZ_1M,		SZ_4K,	SZ_1M,		READ_ONLY },
	{ USER_HEAP + SZ_64M,	SZ_8M,		SZ_2M,	SZ_32M,		USER_PAGE },
	{ USER_HEAP + SZ_1G,	SZ_1G,		SZ_1G,	SZ_1G,		USER_PAGE },
	{ USER_HEAP + SZ_32M,	SZ_64K,		SZ_4K,	SZ_2M,		NO_ACCESS, REGION_NO_GUP },
	{ USER_HEAP + SZ_128M,	SZ_4M,		SZ_2M,	SZ_64M,		NO_ACCESS, REGION_NO_GUP },
	{ USER_HEAP + SZ_256M,	SZ_64K,		SZ_4K,	SZ_4M,		USER_PAGE | _PAGE_SPECIAL,
	  REGION_NO_GUP },
	{ DIRECT_MAP,		SZ_2G,		SZ_2M,	0,		KERNEL_PAGE,
	  REGION_DIRECT_MAP },
	{ VMALLOC_AREA,		SZ_64K,		SZ_4K,	SZ_8M,		KERNEL_PAGE,
	  REGION_VMALLOC },
	{ USER_MEMORY,		USER_MEMORY_SIZE, SZ_4K, SZ_128M,	USER_PAGE },
};

/* Aligned at run time, because a tail page's head is found by masking its address */
static char page_array[RAM_PAGES * sizeof(struct page) + SZ_16M];
static struct page *pages;
static char heap[SZ_16M] __aligned(PAGE_SIZE);
static char *heap_next = heap, *heap_start;

struct mm_struct harness_mm;

/**
 * harness_alloc() - allocate memory that is valid until the next case
 * @size: the number of bytes
 * @align: a power of two
 *
 * Return: the memory, uninitialized.
 */
void *harness_alloc(size_t size, size_t align)
{
	char *start = PTR_ALIGN(heap_next, align);

	if (size > heap + sizeof(heap) - start)
		harness_fail("the fixture's heap is exhausted: size=%zu", size);
	heap_next = start + size;
	return start;
}

/**
 * harness_zalloc() - allocate zeroed, cacheline-aligned memory
 * @size: the number of bytes
 *
 * Return: the memory.
 */
void *harness_zalloc(size_t size)
{
	return memset(harness_alloc(size, SMP_CACHE_BYTES), 0, size);
}

/**
 * harness_reset_heap() - free all allocations except the page tables
 */
void harness_reset_heap(void)
{
	heap_next = heap_start;
}

/**
 * harness_find_region() - look up an address without the page tables
 * @addr: the address
 *
 * Return: its region, or NULL if it is not mapped.
 */
const struct harness_region *harness_find_region(unsigned long addr)
{
	for (int i = 0; i < ARRAY_SIZE(regions); i++)
		if (addr - regions[i].start < regions[i].size)
			return &regions[i];
	return NULL;
}

/**
 * harness_virt_to_phys() - translate an address without the page tables
 * @region: its region
 * @addr: the address
 *
 * Return: the physical address. Outside the direct map, the PFNs are permuted.
 */
u64 harness_virt_to_phys(const struct harness_region *region, unsigned long addr)
{
	unsigned long offset = addr - region->start, page_offset = offset & (region->page_size - 1);

	if (region->type != REGION_DIRECT_MAP)
		offset = ((offset - page_offset) * 1237 & (region->size - 1)) + page_offset;
	return region->phys + offset;
}

/**
 * harness_generate_address() - generate an address in, or just outside, any region
 *
 * Return: the address.
 */
unsigned long harness_generate_address(void)
{
	const struct harness_region *region = &regions[random_below(ARRAY_SIZE(regions))];

	switch (random_below(16)) {
	case 0:
		return region->start + region->size;
	case 1:
		return region->start + region->size - 1;
	case 2:
		return region->start + BIT(random_below(64));	/* also not canonical */
	default:
		return region->start + random_below(region->size);
	}
}

static void *alloc_page_table(void)
{
	return harness_alloc(PAGE_SIZE, PAGE_SIZE);
}

static void map_page(const struct harness_region *region, unsigned long addr)
{
	u64 phys = harness_virt_to_phys(region, addr), *table = (u64 *)harness_mm.pgd, *entry;
	pgprot_t prot = __pgprot(region->flags | (region->page_size > SZ_4K ? _PAGE_PSE : 0));

	for (int shift = 39; ; shift -= 9) {
		entry = &table[addr >> shift & (PTRS_PER_PTE - 1)];
		if (BIT(shift) == region->page_size)
			break;
		if (!*entry)
			*entry = ((unsigned long)alloc_page_table() - PAGE_OFFSET) | USER_PAGE;
		table = __va(*entry & PAGE_MASK);
	}

	/* Fast GUP takes its reference on a huge page's head, and drops it through a tail. */
	for (int i = 1; region->type == REGION_USER && i < PHYS_PFN(region->page_size); i++)
		harness_set_tail_page(&pages[PHYS_PFN(phys) + i], &pages[PHYS_PFN(phys)],
				      get_order(region->page_size));

	if (region->page_size == SZ_4K)
		*entry = pte_val(pfn_pte(PHYS_PFN(phys), prot));
	else if (region->page_size == SZ_2M)
		*entry = pmd_val(pfn_pmd(PHYS_PFN(phys), prot));
	else
		*entry = pud_val(pfn_pud(PHYS_PFN(phys), prot));
}

/* For pfn_valid() and fast GUP. Every PFN is an anonymous page with one reference. */
static void init_struct_pages(void)
{
	struct mem_section *sections = alloc_page_table();

	mem_section = harness_zalloc(NR_SECTION_ROOTS * sizeof(*mem_section));
	mem_section[0] = sections;
	for (int i = 0; i < RAM_PAGES / PAGES_PER_SECTION; i++) {
		sections[i].section_mem_map = SECTION_MARKED_PRESENT | SECTION_HAS_MEM_MAP |
					      SECTION_IS_EARLY;
		sections[i].usage = harness_zalloc(sizeof(*sections[i].usage));
		bitmap_fill(sections[i].usage->subsection_map, SUBSECTIONS_PER_SECTION);
	}

	pages = (void *)PTR_ALIGN(&page_array[0], SZ_16M);
	vmemmap_base = (unsigned long)pages;
	for (int i = 0; i < RAM_PAGES; i++) {
		atomic_set(&pages[i]._refcount, 1);
		pages[i].mapping = (void *)(PAGE_SIZE | HARNESS_MAPPING_ANON);
	}
}

/**
 * harness_init_memory() - build the address space, with four levels of tables
 */
void harness_init_memory(void)
{
	page_offset_base = DIRECT_MAP;
	vmalloc_base = VMALLOC_AREA;
	pgdir_shift = 39;
	ptrs_per_p4d = 1;
	__supported_pte_mask = ~0;
	__default_kernel_pte_mask = ~0;
	boot_cpu_data.x86_phys_bits = 52;
	boot_cpu_data.x86_virt_bits = 48;
	init_struct_pages();

	harness_mm.pgd = alloc_page_table();
	for (const struct harness_region *r = regions; r < regions + ARRAY_SIZE(regions); r++)
		for (unsigned long offset = 0; offset < r->size; offset += r->page_size)
			map_page(r, r->start + offset);

	init_mm.pgd = alloc_page_table();
	memcpy(init_mm.pgd + PTRS_PER_PGD / 2, harness_mm.pgd + PTRS_PER_PGD / 2, PAGE_SIZE / 2);
	heap_start = heap_next;
}
