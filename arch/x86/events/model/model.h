/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Internal interface of the PMU model, a software PMU below the Intel driver.
 *
 * The driver programs the model through hooks.h. Events have three sources:
 * scripts and singlestep/, which call pmu_model_retire() for each instruction,
 * and an emulator's plugin, whose counts plugin.c collects. The model shares no
 * structure or bit definition with the driver, so that a wrong definition in
 * either fails a test.
 *
 * Each file depends only on the files below it:
 *
 *	init.c			the initcall
 *	debugfs.c		the debugfs files
 *	script_input.c		splits the writes of a script into lines
 *	script.c, rdpmc.c	the script parser and interpreter; RDPMC in user space
 *	generic.c, task.c	the generic events that open; per-thread state
 *	core.c, nmi.c		MSR access and instruction retirement; the NMI handlers
 *	plugin.c		the emulator's plugin
 *	execution.c		selects the plugin or single-stepping
 *	perfmon.c, netburst.c	the counters
 *	ds.c			PEBS and BTS records
 *	lbr.c, pmi.c		last branch records; the interrupt
 *	profile.c		the CPU profile and the per-CPU state
 *	shared/			the parts that the plugin compiles too
 *
 * A CPU's state is accessed by that CPU with interrupts off, and by the
 * driver's NMI handler, which the model raises only between instructions.
 */
#ifndef _X86_EVENTS_MODEL_H
#define _X86_EVENTS_MODEL_H

#include <linux/atomic.h>
#include <linux/cleanup.h>
#include <linux/irqflags.h>
#include <linux/percpu.h>
#include <linux/seq_file.h>
#include <asm/ptrace.h>

#include "hooks.h"
#include "shared/plugin_abi.h"

#undef pr_fmt
#define pr_fmt(fmt) "pmu_model: " fmt

#define MODEL_COUNTERS		8
#define MODEL_FIXED		4
#define MODEL_FIXED_SHIFT	32	/* in the global registers */

#define MODEL_STATUS_LBR_FROZEN	BIT_ULL(58)
#define MODEL_STATUS_BUFFER	BIT_ULL(62)

/**
 * struct pmu_model_profile - one CPU generation
 * @name: its value of pmu_model=
 * @family: the CPUID family that the emulator must present
 * @model: the CPUID model that the emulator must present
 * @version: architectural performance monitoring version; 0 is NetBurst
 * @counters: general-purpose counters
 * @fixed: fixed-function counters
 * @width: bits in a counter
 * @pebs_format: as in IA32_PERF_CAPABILITIES
 * @lbr_format: as in IA32_PERF_CAPABILITIES, or MODEL_LBR_ARCH
 * @lbr_depth: entries in the LBR stack
 * @tsx: has RTM
 * @split_latency: PEBS has instruction latency, and data sources for stores
 * @retire_latency: PEBS records have a retire latency
 * @branch_counters: LBR entries have event counters
 */
struct pmu_model_profile {
	const char *name;
	u8 family, model;
	u8 version, counters, fixed, width;
	u8 pebs_format, lbr_format, lbr_depth;
	bool tsx, split_latency, retire_latency, branch_counters;
};

/**
 * struct model_insn - an instruction that retires
 * @regs: the registers after it; their CS gives the ring
 * @events: the events that it causes, as a mask of &enum model_event
 * @cycles: its duration in cycles
 * @ip: its address
 * @code: the event code, for EV_RAW
 * @addr: data address
 * @src: data source or store status
 * @lat: load latency
 * @ilat: instruction latency
 * @retire: retire latency
 * @tsx: TSX abort word
 * @xmm: the first word of the XMM registers
 * @status: bits to flip in a PEBS record's status
 * @branch: for EV_TAKEN, an &enum model_branch; the target is in @regs
 * @in_tx: the branch is in a transaction
 * @tx_abort: the branch is an abort
 * @no_stack: call-stack mode ignores the branch
 * @arm: occurrences from an overflow to its PEBS record
 * @skid: instructions from an overflow to its interrupt
 */
struct model_insn {
	struct pt_regs *regs;
	u32 events;
	u64 cycles, ip, code;
	u64 addr, src, lat, ilat, retire, tsx, xmm, status;
	u64 branch, in_tx, tx_abort, no_stack;
	u64 arm, skid;
};

/* Return the increment that @insn causes in a counter of @events. May run in NMI. */
static inline u64 model_count_occurrences(const struct model_insn *insn, u32 events)
{
	u32 caused = insn->events;

	if (caused & EV_BRANCH)
		caused |= model_get_branch_events(insn->branch, caused & EV_TAKEN);
	if (!model_match_events(events, caused))
		return 0;
	return events & EV_CYCLE ? insn->cycles : 1;
}

/* An enabled architectural counter, decoded from its control registers. */
struct model_counter {
	u64 *value;
	u32 events;
	u16 code;
	u8 bit;
	bool user, kernel, interrupt, pebs, adaptive, logged;
	u64 delay;	/* occurrences until an armed counter's record */
};

struct model_perfmon {
	u64 general[MODEL_COUNTERS], fixed[MODEL_FIXED];
	u64 select[MODEL_COUNTERS], fixed_control, global_control;
	u64 status, armed;
	u64 pebs_enable, pebs_groups, ds_area, load_threshold, frontend, offcore[2];
	u64 debugctl, lbr_select, lbr_control, lbr_depth;

	bool decoded;	/* the members below match the registers */
	u64 enabled;
	u32 active_events;
	struct model_counter counter[MODEL_COUNTERS + MODEL_FIXED];
};

enum model_stat {
	STAT_INTERRUPTS,
	STAT_PEBS_RECORDS,
	STAT_PEBS_DROPPED,
	STAT_COLLISIONS,
	STAT_BTS_RECORDS,
	STAT_BTS_DROPPED,
	STAT_LBR_RECORDS,
	STAT_STEPS,
	NR_MODEL_STATS
};

/**
 * struct model_cpu - the state of one CPU
 * @perfmon: the architectural registers
 * @local_lbr: the LBRs if there is no plugin; use model_get_lbr()
 * @plugin: this CPU's part of the plugin's memory, or NULL
 * @pause_depth: the nesting of pmu_model_pause()
 * @pmi_pending: a PMI is raised and not delivered
 * @pmi_skid: instructions until its delivery
 * @pmi_regs: the registers for the driver's handler, while the NMI is in progress
 * @pmi_delivering: this CPU is sending an NMI to itself
 * @remote_pmi: 1 if another CPU has sent this one a PMI
 * @stats: indexed by &enum model_stat
 */
struct model_cpu {
	struct model_perfmon perfmon;
	struct model_lbr local_lbr;
	struct model_plugin_cpu *plugin;
	unsigned int pause_depth;
	bool pmi_pending;
	u64 pmi_skid;
	const struct pt_regs *pmi_regs;
	bool pmi_delivering;
	atomic_t remote_pmi;
	u64 stats[NR_MODEL_STATS];
};

/* profile.c */
DECLARE_PER_CPU(struct model_cpu, pmu_model_cpu);
/* Fault injection: flip bit 0 of each IP in a PEBS record, and of each LBR target. */
extern bool pmu_model_corrupt;

/* Return the storage of @cpu's LBRs. May run in NMI. */
static inline struct model_lbr *model_get_lbr(struct model_cpu *cpu)
{
	return cpu->plugin ? &cpu->plugin->lbr : &cpu->local_lbr;
}

/**
 * struct model_counter_ops - operations of a counter architecture
 * @find_msr: return the storage of @msr on @cpu, or NULL if it is not modelled
 * @write_msr: store @value in @msr, whose storage is @reg
 * @pmc_to_msr: convert an RDPMC index to an MSR address; 0 if there is no such counter
 * @count: advance this CPU's counters; return the mask of those that trigger a PEBS record
 * @list_counters: describe this CPU's enabled counters in @list, and return their number
 * @advance: add @n to the listed counter @index, which may be any value; returns as @count
 * @get_active_events: return the events that this CPU's enabled counters count
 *
 * All may run in NMI.
 */
struct model_counter_ops {
	u64 *(*find_msr)(int cpu, u32 msr);
	void (*write_msr)(int cpu, u32 msr, u64 *reg, u64 value);
	u32 (*pmc_to_msr)(u32 index);
	u64 (*count)(struct model_cpu *cpu, const struct model_insn *insn);
	unsigned int (*list_counters)(struct model_cpu *cpu, struct model_plugin_counter *list);
	u64 (*advance)(struct model_cpu *cpu, unsigned int index, u64 n,
		       const struct model_insn *insn);
	u32 (*get_active_events)(struct model_cpu *cpu);
};

extern const struct model_counter_ops pmu_model_perfmon, pmu_model_netburst;

/* May run in NMI. */
static inline const struct model_counter_ops *model_get_counter_ops(void)
{
	return pmu_model->version ? &pmu_model_perfmon : &pmu_model_netburst;
}

/**
 * struct model_task - the state of a thread
 * @pid: the thread that owns this entry
 * @has_call_stack: the LBRs have had all of its calls and returns since they were cleared
 * @nr_exact_steps: instructions that were single-stepped
 * @slots: model_lbr::slots while the thread does not run
 */
struct model_task {
	pid_t pid;
	bool has_call_stack;
	u64 nr_exact_steps;
	struct model_return_slots slots;
};

/* The values of the debugfs file "execution" */
enum model_execution { EXECUTION_AUTO, EXECUTION_SAMPLED, EXECUTION_EXACT, EXECUTION_OFF };

/* What counts the instructions that a CPU executes */
enum model_source { SOURCE_NONE, SOURCE_PLUGIN, SOURCE_STEPS };

/* text_start.S, text_end.S */
extern const char pmu_model_text_start[], pmu_model_text_end[];

/* core.c */
void pmu_model_retire(const struct model_insn *insn);

/* plugin.c */
void pmu_model_pause(void);
void pmu_model_resume(void);
int pmu_model_plugin_init(void);

/* Run a scope with interrupts off, with current counters and without being counted. */
DEFINE_LOCK_GUARD_0(pmu_model_pause,
		    local_irq_save(_T->flags); pmu_model_pause(),
		    pmu_model_resume(); local_irq_restore(_T->flags),
		    unsigned long flags)

/* execution.c */
extern enum model_execution pmu_model_execution;
enum model_source pmu_model_get_source(const struct model_cpu *cpu);

/* perfmon.c */
bool pmu_model_perfmon_is_counted(u64 config, u64 extra);

/* ds.c */
void pmu_model_describe_access(struct model_insn *insn, const struct model_access *access);
u64 pmu_model_pebs_get_reload(struct model_cpu *cpu, unsigned int bit);
void pmu_model_pebs_record(struct model_cpu *cpu, const struct model_insn *insn,
			   u64 record_mask);
bool pmu_model_bts_is_enabled(const struct model_cpu *cpu);
void pmu_model_bts_record(struct model_cpu *cpu, const struct model_insn *insn);

/* lbr.c */
u64 *pmu_model_lbr_find_msr(struct model_lbr *lbr, u32 msr);
void pmu_model_lbr_clear(struct model_lbr *lbr);
bool pmu_model_lbr_is_call_stack(const struct model_cpu *cpu);
struct model_lbr_config pmu_model_lbr_get_config(const struct model_cpu *cpu);
struct model_taken_branch pmu_model_lbr_describe_branch(const struct model_insn *insn);
void pmu_model_lbr_freeze(struct model_cpu *cpu);
void pmu_model_lbr_record(struct model_cpu *cpu, const struct model_insn *insn);

/* pmi.c */
void pmu_model_pmi_raise(struct model_cpu *cpu, const struct model_insn *insn);
bool pmu_model_pmi_accept(struct model_cpu *cpu);
void pmu_model_pmi_deliver(struct model_cpu *cpu, const struct pt_regs *regs);
void pmu_model_pmi_send(unsigned int cpu);

/* task.c */
struct model_task *pmu_model_get_task(void);
void pmu_model_discard_call_stack(void);
int pmu_model_task_init(void);

/* generic.c */
void pmu_model_generic_init(void);

/* rdpmc.c */
int pmu_model_rdpmc_init(void);

/* script.c */
extern const struct file_operations pmu_model_script_fops;
int pmu_model_error_show(struct seq_file *m, void *unused);

/* debugfs.c */
extern struct dentry *pmu_model_debugfs;
void pmu_model_debugfs_init(void);

#endif /* _X86_EVENTS_MODEL_H */
