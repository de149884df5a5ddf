// SPDX-License-Identifier: GPL-2.0
/* Hit kmem:kmalloc from a module's init text and from its ordinary text. */
#include <linux/module.h>
#include <linux/slab.h>

static void *memory;

static noinline int allocate_memory(void)
{
	memory = kmalloc(64, GFP_KERNEL);
	return memory ? 0 : -ENOMEM;
}

static int __init callchain_test_init(void)
{
	kfree(kstrdup("init", GFP_KERNEL));
	return allocate_memory();
}
module_init(callchain_test_init);

static void __exit callchain_test_exit(void)
{
	kfree(memory);
}
module_exit(callchain_test_exit);

MODULE_DESCRIPTION("Module frames for perf's callchains");
MODULE_LICENSE("GPL");
