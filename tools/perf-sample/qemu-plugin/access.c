// SPDX-License-Identifier: GPL-2.0
/*
 * Pass loads and stores through the modelled caches, for the counters that need
 * their addresses.
 *
 * A callback for each access slows the guest even if it returns at once. So blocks
 * have them only on request, and QEMU translates everything again at each change.
 */
#include "plugin.h"

/* Remove the callbacks after this time without a request. */
#define IDLE_TIMEOUT_US		(5 * G_USEC_PER_SEC)

/* A callback's data is the page offset of its instruction, and these flags. */
#define TAG_VALID		(PAGE_SIZE << 0)
#define TAG_LOCKED		(PAGE_SIZE << 1)
#define TAG_REPEATED		(PAGE_SIZE << 2)

static u64 l3[MODEL_L3_LINES];

static struct {
	u64 plugin_id;
	void (*register_callbacks)(u64 id);
	GMutex lock;
	bool is_enabled;
	s64 request_time_us;
} instrumentation;

/* A reset removes the plugin's callbacks; @register_callbacks must add them again. */
void access_init(u64 id, void (*register_callbacks)(u64 id))
{
	instrumentation.plugin_id = id;
	instrumentation.register_callbacks = register_callbacks;
}

static u64 get_insn_address(const struct cpu *cpu, uintptr_t tag)
{
	return cpu->address + (tag - cpu->address) % PAGE_SIZE;
}

/*
 * Runs before the instruction that follows an access. A conditional callback would
 * be faster, but QEMU 10.0 miscompiles those if CPUs share a host thread.
 */
static void complete_samples(unsigned int, void *data)
{
	struct cpu *cpu = get_current_cpu();
	struct continuation next = { .ip = get_insn_address(cpu, (uintptr_t)data) };

	counters_complete_samples(cpu, &next);
}

static bool is_counted(const struct cpu *cpu, const struct model_plugin_counter *counter,
		       const struct model_access *access)
{
	return counter->rings & BIT(model_is_user_address(cpu->address)) &&
	       model_match_events(counter->events, access->events) &&
	       (counter->events != EV_LOAD_LATENCY || access->latency > counter->latency_threshold);
}

static void count_access(struct cpu *cpu, const struct model_access *access, uintptr_t tag)
{
	for (u32 remaining = cpu->access_counters; remaining; remaining &= remaining - 1) {
		unsigned int index = __builtin_ctz(remaining);
		const struct model_plugin_counter *counter = &cpu->shared->counters[index];

		if (!is_counted(cpu, counter, access))
			continue;
		if (counters_add(cpu, index, 1)) {
			cpu->shared->samples[index].ip = get_insn_address(cpu, tag);
			cpu->shared->samples[index].access = *access;
			cpu->has_access_sample = true;
		}
		if (counter->count >= counter->limit)
			counters_request_nmi(cpu);
	}
}

static void handle_access(unsigned int, u32 info, u64 address, void *data)
{
	struct cpu *cpu = get_current_cpu();
	uintptr_t tag = (uintptr_t)data;
	struct model_access access;
	struct qemu_hwaddr *hwaddr;
	bool is_first_part;

	if (!cpu->block || !cpu->access_counters)
		return;
	hwaddr = qemu_plugin_get_hwaddr(info, address);
	if (!hwaddr)
		return;
	access = (struct model_access){
		.address = address,
		.physical = qemu_plugin_hwaddr_phys_addr(hwaddr),
		.store = qemu_plugin_mem_is_store(info),
		.locked = !!(tag & TAG_LOCKED),
	};
	model_perform_access(&cpu->caches, l3, cpu->index, &access);

	/* QEMU splits a wide access. An instruction counts once, and a repeated one each time. */
	is_first_part = cpu->last_access[access.store] != tag || tag & TAG_REPEATED;
	cpu->last_access[access.store] = tag;
	if (is_first_part)
		count_access(cpu, &access, tag);
}

/* The caller holds instrumentation.lock. QEMU resets before this CPU's next block. */
static void set_instrumentation(bool is_enabled)
{
	if (instrumentation.is_enabled == is_enabled)
		return;
	instrumentation.is_enabled = is_enabled;
	qemu_plugin_reset(instrumentation.plugin_id, instrumentation.register_callbacks);
}

void access_request_instrumentation(void)
{
	g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&instrumentation.lock);

	instrumentation.request_time_us = g_get_monotonic_time();
	set_instrumentation(true);
}

static bool is_any_cpu_counting_accesses(void)
{
	for (unsigned int index = 0; index < MODEL_PLUGIN_CPUS; index++)
		if (READ_ONCE(cpus[index].access_counters))
			return true;
	return false;
}

static bool update_instrumentation(void)
{
	g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&instrumentation.lock);

	if (instrumentation.is_enabled &&
	    g_get_monotonic_time() - instrumentation.request_time_us > IDLE_TIMEOUT_US &&
	    !is_any_cpu_counting_accesses())
		set_instrumentation(false);
	return instrumentation.is_enabled;
}

/* Add the callbacks to @tb, which @block describes, if any counter may need them. */
void access_instrument_block(const struct qemu_tb *tb, const struct block *block)
{
	bool follows_access = false;

	if (!update_instrumentation())
		return;
	for (unsigned int i = 0; i < block->insn_count; i++) {
		const struct block_insn *insn = &block->insns[i];
		struct qemu_insn *handle = qemu_plugin_tb_get_insn(tb, i);
		uintptr_t tag = (block->start + insn->offset) % PAGE_SIZE | TAG_VALID |
				insn->is_locked * TAG_LOCKED | insn->is_repeated * TAG_REPEATED;

		if (follows_access)
			qemu_plugin_register_vcpu_insn_exec_cb(handle, complete_samples,
							       QEMU_READ_REGS, (void *)tag);
		follows_access = insn->loads || insn->stores;
		if (follows_access)
			qemu_plugin_register_vcpu_mem_cb(handle, handle_access, QEMU_NO_REGS,
							 QEMU_LOADS_AND_STORES, (void *)tag);
	}
}
