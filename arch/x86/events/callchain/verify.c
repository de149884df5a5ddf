// SPDX-License-Identifier: GPL-2.0
/* Compare each kernel callchain with the one that unwind_next_frame() alone gives. */
#include <linux/debugfs.h>
#include <linux/jhash.h>

#include "kernel.h"

DEFINE_STATIC_KEY_MAYBE(CONFIG_PERF_SAMPLE_DEBUG, perf_callchain_verify_enabled);

static atomic_t nr_verified, nr_mismatches;

/* NMI-safe. */
static u32 hash_callchain(const struct perf_callchain_entry *entry)
{
	return jhash2((const u32 *)entry->ip, entry->nr * sizeof(u64) / sizeof(u32), 0);
}

/**
 * perf_callchain_verify() - perf_callchain_kernel(), and a warning if the cache changes it
 * @ctx: the callchain
 * @regs: the registers to unwind from
 *
 * Context: Any, including NMI.
 */
void perf_callchain_verify(struct perf_callchain_entry_ctx *ctx, struct pt_regs *regs)
{
	struct perf_callchain_entry_ctx reference = *ctx;
	struct perf_callchain_entry *entry = ctx->entry;
	u64 initial_nr = entry->nr;
	u32 expected_hash;

	/* There is one buffer, so the reference is kept as a hash. */
	walk_kernel_stack(&reference, regs, false);
	expected_hash = hash_callchain(entry);
	entry->nr = initial_nr;
	walk_kernel_stack(ctx, regs, true);

	atomic_inc(&nr_verified);
	if (WARN_ONCE(ctx->nr != reference.nr || hash_callchain(entry) != expected_hash,
		      "perf: callchain at %pS differs from the unwinder's: %u frames, expected %u\n",
		      (void *)regs->ip, ctx->nr, reference.nr))
		atomic_inc(&nr_mismatches);
}

/* Not for NMI, like the functions below. */
static int get_enabled(void *unused, u64 *value)
{
	*value = static_key_enabled(&perf_callchain_verify_enabled);
	return 0;
}

static int set_enabled(void *unused, u64 value)
{
	if (value)
		static_branch_enable(&perf_callchain_verify_enabled);
	else
		static_branch_disable(&perf_callchain_verify_enabled);
	return 0;
}

DEFINE_DEBUGFS_ATTRIBUTE(enabled_fops, get_enabled, set_enabled, "%llu\n");

static int __init create_debugfs_files(void)
{
	struct dentry *directory = debugfs_create_dir("perf_callchain", NULL);

	debugfs_create_file_unsafe("verify", 0600, directory, NULL, &enabled_fops);
	debugfs_create_atomic_t("verified", 0400, directory, &nr_verified);
	debugfs_create_atomic_t("mismatches", 0400, directory, &nr_mismatches);
	return 0;
}
late_initcall(create_debugfs_files);
