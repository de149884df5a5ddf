/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The memory that the PMU model shares with an emulator's plugin, as BAR 2 of an
 * ivshmem device. The plugin sees every instruction, so it is the counting
 * hardware; the model remains the MSR front end.
 *
 * The plugin runs between a CPU's instructions, so the two never access a CPU's
 * part concurrently. It ignores the CPU while that executes the model's text, and
 * while model_plugin_cpu::active is 0. It has updated the counts before either,
 * and reads the configuration again afterwards.
 */
#ifndef _X86_EVENTS_MODEL_SHARED_PLUGIN_ABI_H
#define _X86_EVENTS_MODEL_SHARED_PLUGIN_ABI_H

#include "caches.h"
#include "lbr_stack.h"

/* A plugin that was compiled with another layout has another magic number. */
#define MODEL_PLUGIN_MAGIC	(0x31554d50ULL << 32 | sizeof(struct model_plugin_area))
#define MODEL_PLUGIN_CPUS	64
#define MODEL_PLUGIN_COUNTERS	18
#define MODEL_PLUGIN_VECTORS	256

/* The registers after an instruction. */
struct model_plugin_regs {
	u64 ax, bx, cx, dx, si, di, bp, sp, r8, r9, r10, r11, r12, r13, r14, r15, ip, flags;
};

/* The instruction at which a precise counter overflowed. @access.events is 0 if it has none. */
struct model_plugin_sample {
	u64 ip;
	struct model_access access;
	struct model_plugin_regs regs;
};

/**
 * struct model_plugin_counter - an enabled counter
 * @limit: the occurrences until it overflows, at least 1. The plugin then sends an NMI.
 * @events: the mask of &enum model_event that it counts
 * @latency_threshold: EV_LOAD_LATENCY counts the loads with a greater latency
 * @rings: the privilege levels at which it counts
 * @precise: it needs a sample
 * @logged: LBR entries have its occurrences
 * @index: its number; the plugin needs it only if @logged
 * @count: a result: the occurrences so far
 */
struct model_plugin_counter {
	u64 limit;
	u32 events;
	u16 latency_threshold;
	u8 rings, precise, logged, index;
	u64 count;
};

/**
 * struct model_plugin_cpu - the state of one CPU
 * @active: the plugin counts and records. It clears this when its own NMI arrives.
 * @pmi_pending: the model requests an NMI
 * @in_nmi: the plugin counts nothing until the next IRET, and then clears this
 * @nmi_sent: set by the plugin, and cleared by the model's NMI handler
 * @nr_counters: the valid entries of @counters
 * @apic_id: the destination of the NMI
 * @lbr_config: selects the branches for @lbr
 * @lbr: the storage of the LBR MSRs
 * @counters: the enabled counters
 * @samples: for each precise counter whose count has reached its limit
 */
struct model_plugin_cpu {
	u8 active, pmi_pending, in_nmi, nmi_sent, nr_counters;
	u32 apic_id;
	struct model_lbr_config lbr_config;
	struct model_lbr lbr;
	struct model_plugin_counter counters[MODEL_PLUGIN_COUNTERS];
	struct model_plugin_sample samples[MODEL_PLUGIN_COUNTERS];
};

/**
 * struct model_plugin_area - the whole shared memory
 * @magic: the plugin writes MODEL_PLUGIN_MAGIC before the guest starts
 * @text_start: the start of the model's code
 * @text_end: its end
 * @handlers: the address of each IDT entry's handler
 * @cpus: indexed by the CPU's number, which must be the emulator's too
 *
 * The model writes @text_start, @text_end and @handlers once, before it activates a CPU.
 */
struct model_plugin_area {
	u64 magic;
	u64 text_start, text_end;
	u64 handlers[MODEL_PLUGIN_VECTORS];
	struct model_plugin_cpu cpus[MODEL_PLUGIN_CPUS];
};

#endif /* _X86_EVENTS_MODEL_SHARED_PLUGIN_ABI_H */
