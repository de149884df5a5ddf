// SPDX-License-Identifier: GPL-2.0
/*
 * Address translation, compared with the PFNs that mm reports. Process context only.
 */
#include <linux/io.h>
#include <linux/mm.h>
#include <linux/mman.h>
#include <linux/set_memory.h>
#include <linux/vmalloc.h>
#include <asm/tlbflush.h>

#include "../translate.h"
#include "fixture.h"

#define OFFSET	0x123

static void expect_translation(struct kunit *test, u64 addr, u64 phys, u64 size)
{
	struct fixture *f = test->priv;
	u64 actual_phys = -1, actual_size;

	actual_size = perf_sample_translate(f->event, addr, &actual_phys);
	KUNIT_EXPECT_EQ_MSG(test, actual_phys, phys, "address %#llx", addr);
	KUNIT_EXPECT_EQ_MSG(test, actual_size, size, "address %#llx", addr);
}

static unsigned long map_page(struct kunit *test)
{
	unsigned long addr = kunit_vm_mmap(test, NULL, 0, PAGE_SIZE, PROT_READ | PROT_WRITE,
					   MAP_PRIVATE | MAP_ANONYMOUS, 0);

	KUNIT_ASSERT_TRUE(test, addr && !IS_ERR_VALUE(addr));
	return addr;
}

/* Fault the page in, as GUP does with @flags, and return its physical address. */
static u64 fault_in(struct kunit *test, unsigned long addr, unsigned int flags)
{
	struct page *page;

	KUNIT_ASSERT_EQ(test, get_user_pages_unlocked(addr, 1, &page, flags), 1);
	put_page(page);
	return PFN_PHYS(page_to_pfn(page));
}

static void test_translate_user_page_lifecycle(struct kunit *test)
{
	unsigned long addr = map_page(test);

	expect_translation(test, addr + OFFSET, 0, 0);
	/* A read fault maps the zero page, and a write fault a private page. */
	expect_translation(test, addr + OFFSET, fault_in(test, addr, 0) + OFFSET, PAGE_SIZE);
	expect_translation(test, addr + OFFSET, fault_in(test, addr, FOLL_WRITE) + OFFSET,
			   PAGE_SIZE);
	KUNIT_ASSERT_EQ(test, vm_munmap(addr, PAGE_SIZE), 0);
	expect_translation(test, addr + OFFSET, 0, 0);
}

static void test_translate_without_mm(struct kunit *test)
{
	KUNIT_ASSERT_NULL(test, current->mm);
	expect_translation(test, 0, 0, 0);
	expect_translation(test, 0x400000, 0, 0);
}

static void test_translate_noncanonical_address(struct kunit *test)
{
	unsigned long addr = map_page(test);

	fault_in(test, addr, FOLL_WRITE);
	/* Set a bit above those that page tables translate, and below those of a tag. */
	expect_translation(test, addr | BIT_ULL(IS_ENABLED(CONFIG_X86) ? 62 : 54), 0, 0);
}

/* With separate address spaces, an address does not show which one it belongs to. */
static void require_kernel_addresses(struct kunit *test)
{
	if (IS_ENABLED(CONFIG_ALTERNATE_USER_ADDRESS_SPACE))
		kunit_skip(test, "kernel and user addresses overlap");
}

static void test_translate_linear_map(struct kunit *test)
{
	void *object = kunit_kzalloc(test, 64, GFP_KERNEL);
	struct fixture *f = test->priv;
	u64 phys = -1;

	require_kernel_addresses(test);
	KUNIT_ASSERT_NOT_NULL(test, object);
	perf_sample_translate(f->event, (unsigned long)object, &phys);
	KUNIT_EXPECT_EQ(test, phys, virt_to_phys(object));
}

static void test_translate_vmalloc(struct kunit *test)
{
	unsigned long addr;
	void *area;

	require_kernel_addresses(test);
	area = vmalloc(2 * PAGE_SIZE);
	KUNIT_ASSERT_NOT_NULL(test, area);
	addr = (unsigned long)area;

	expect_translation(test, addr + PAGE_SIZE + OFFSET,
			   PFN_PHYS(vmalloc_to_pfn(area + PAGE_SIZE)) + OFFSET, PAGE_SIZE);
	/* The guard page */
	expect_translation(test, addr + 2 * PAGE_SIZE, 0, 0);
	vfree(area);
}

static void test_exclude_kernel_hides_page_size(struct kunit *test)
{
	struct fixture *f = FIXTURE(test, 1, .exclude_kernel = 1, .sample_type =
		S(PHYS_ADDR) | S(DATA_PAGE_SIZE) | S(CODE_PAGE_SIZE));
	void *area;
	u64 phys;

	require_kernel_addresses(test);
	area = vmalloc(PAGE_SIZE);
	KUNIT_ASSERT_NOT_NULL(test, area);
	phys = PFN_PHYS(vmalloc_to_pfn(area));

	fixture_init_sample(f, (unsigned long)area);
	f->data.ip = (unsigned long)area;
	f->data.sample_flags |= S(IP);
	KUNIT_EXPECT_EQ(test, fixture_output(f), 0);
	vfree(area);
	EXPECT_SAMPLE(f, phys, 0, 0);
}

static bool can_unmap_linear_page(void)
{
#ifdef CONFIG_ARCH_HAS_SET_DIRECT_MAP
	return can_set_direct_map();
#else
	return false;
#endif
}

static int store_table_page(pte_t *ptep, unsigned long addr, void *result)
{
	*(struct page **)result = virt_to_page(ptep);
	return 0;
}

/* Unmap a page table from the linear map, as freeing it does with CONFIG_DEBUG_PAGEALLOC. */
static void test_translate_through_freed_kernel_table(struct kunit *test)
{
	void *object = kunit_kzalloc(test, PAGE_SIZE, GFP_KERNEL);
	unsigned int nr_pages = 2 * PTRS_PER_PTE;
	struct page **pages = kunit_kcalloc(test, nr_pages, sizeof(*pages), GFP_KERNEL);
	struct page *table = NULL;
	unsigned long addr;
	void *area;

	require_kernel_addresses(test);
	if (!can_unmap_linear_page())
		kunit_skip(test, "this kernel cannot unmap a page from the linear map");

	KUNIT_ASSERT_TRUE(test, object && pages);
	for (unsigned int i = 0; i < nr_pages; i++)
		pages[i] = virt_to_page(object);
	area = vmap(pages, nr_pages, VM_MAP, PAGE_KERNEL);
	KUNIT_ASSERT_NOT_NULL(test, area);

	/* The table that maps @addr maps nothing outside @area. */
	addr = ALIGN((unsigned long)area, PMD_SIZE);
	apply_to_existing_page_range(&init_mm, addr, PAGE_SIZE, store_table_page, &table);
	KUNIT_ASSERT_NOT_NULL(test, table);
	expect_translation(test, addr, virt_to_phys(object), PAGE_SIZE);

	KUNIT_EXPECT_EQ(test, set_direct_map_invalid_noflush(table), 0);
	flush_tlb_kernel_range((unsigned long)page_address(table),
			       (unsigned long)page_address(table) + PAGE_SIZE);
	expect_translation(test, addr, 0, 0);
	KUNIT_EXPECT_EQ(test, set_direct_map_default_noflush(table), 0);
	vunmap(area);
}

static int init_translate_test(struct kunit *test)
{
	if (!IS_ENABLED(CONFIG_HAVE_GUP_FAST))
		kunit_skip(test, "this architecture has no lockless page table walk");
	test->priv = FIXTURE(test, 1, .sample_type = S(PHYS_ADDR) | S(DATA_PAGE_SIZE));
	return 0;
}

static struct kunit_case translate_cases[] = {
	KUNIT_CASE(test_translate_user_page_lifecycle),
	KUNIT_CASE(test_translate_without_mm),
	KUNIT_CASE(test_translate_noncanonical_address),
	KUNIT_CASE(test_translate_linear_map),
	KUNIT_CASE(test_translate_vmalloc),
	KUNIT_CASE(test_exclude_kernel_hides_page_size),
	KUNIT_CASE(test_translate_through_freed_kernel_table),
	{ }
};

static struct kunit_suite translate_suite = {
	.name = "perf_sample_translate",
	.init = init_translate_test,
	.test_cases = translate_cases,
};

kunit_test_suite(translate_suite);
