/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A QEMU TCG plugin that is the counting hardware of the kernel's PMU model.
 * shared/plugin_abi.h describes the memory that the two share.
 *
 * QEMU calls the plugin at the start of each translation block. Only then is it
 * known how the previous block ended, so that is when a block retires.
 *
 * Each file depends only on the files below it:
 *
 *	main.c		the arguments, and the callbacks of each block
 *	execute.c	follows the control flow, and retires blocks
 *	access.c	loads and stores, for cache events and data addresses
 *	counters.c	distributes events to the counters, and detects overflows
 *	block.c		decodes a block
 *	guest.c		reads the guest's registers and memory, and sends NMIs
 *
 * The guest can write the shared memory at any time, so the plugin copies each
 * count that it uses as a bound.
 */
#ifndef QEMU_PLUGIN_PLUGIN_H
#define QEMU_PLUGIN_PLUGIN_H

#include "qemu_api.h"
#include "shared/plugin_abi.h"
#include "shared/predictor.h"

#define PAGE_SIZE	BIT(MODEL_PAGE_SHIFT)
#define BR_NONE		(BR_FAR + 1)

/* Three counts in a u64, so that one addition accumulates a block. */
#define COUNT_BITS	21
#define COUNT_INSN	BIT_ULL(0)
#define COUNT_LOAD	BIT_ULL(COUNT_BITS)
#define COUNT_STORE	BIT_ULL(2 * COUNT_BITS)

struct block_insn {
	u16 offset;
	bool loads, stores, is_locked, is_repeated;
};

/* Depends on addresses that the kernel publishes, so it is set when a block is first counted. */
enum block_kind : u8 { BLOCK_UNCLASSIFIED, BLOCK_ORDINARY, BLOCK_MODEL, BLOCK_HANDLER };

/**
 * struct block - a translation block
 * @start: its address at translation. QEMU reuses a block for other mappings of its
 *	   physical page, so in user space only the page offset is reliable.
 * @return_address: its address when a return last reached it
 * @counts: the sum of COUNT_* over its instructions
 * @displacement: from its end to the target of a direct branch
 * @size: in bytes
 * @last_offset: the offset of its last instruction
 * @max_increment: the most that it can add to one counter
 * @insn_count: the length of @insns
 * @branch: the &enum model_branch of its last instruction, or BR_NONE
 * @is_indirect: the target of that branch is not in the instruction
 * @kind: see &enum block_kind
 * @vector: for BLOCK_HANDLER, the interrupt vector
 * @insns: its instructions
 */
struct block {
	u64 start, return_address, counts;
	s32 displacement;
	u16 size, last_offset, max_increment, insn_count;
	u8 branch;
	bool is_indirect;
	enum block_kind kind;
	u8 vector;
	struct block_insn insns[];
};

/* Where execution continues after a block. If @is_interrupted, the CPU has since left it. */
struct continuation {
	u64 ip;
	bool is_interrupted, is_fault;
	bool is_paired_return;	/* @ip follows the latest call that has not returned */
	u64 sp, flags;		/* if @is_interrupted */
};

/* The events at one privilege level that no counter includes yet */
struct totals {
	u64 counts;
	u32 taken[BR_NONE];	/* by type */
	u32 not_taken, mispredicted;
};

/**
 * struct cpu - the plugin's private state of one CPU
 * @qemu_cpu: the value of current_cpu while it runs
 * @shared: its part of the shared memory
 * @block: the block that is executing; NULL while the CPU is not counted
 * @address: the address of @block in this execution
 * @safe_events: how many more events can neither overflow a counter nor wrap @totals
 * @nmi_bucket_level: the leaky bucket that limits NMIs in kernel mode, in instructions
 * @last_ip: the instruction that retired last
 * @return_count: the calls less the returns since the CPU was last suspended
 * @last_access: identifies the latest load and store of @block
 * @lbr_config: a copy of the shared one
 * @counter_count: a copy of model_plugin_cpu::nr_counters
 * @access_counters: the mask of counters that access.c advances instead of @totals
 * @incomplete_samples: the mask of samples that do not have their registers yet
 * @is_in_nmi: @counter_count is 0 until the end of an NMI
 * @has_access_sample: a sample is of an access in @block
 * @deferred: the branch of that block, until the kernel has read the call stack
 * @index: QEMU's number
 * @buffer: receives registers and memory
 * @totals: indexed by whether the CPU was in user mode
 * @return_addresses: of the calls in @return_count, indexed modulo its size
 * @predictor: the branch predictor
 * @caches: the private caches
 */
struct cpu {
	alignas(64) void *qemu_cpu;
	struct model_plugin_cpu *shared;
	const struct block *block;
	u64 address;
	s64 safe_events;
	u64 nmi_bucket_level, last_ip;
	u32 return_count, last_access[2];
	struct model_lbr_config lbr_config;
	u32 counter_count, access_counters, incomplete_samples;
	bool is_in_nmi, has_access_sample;
	struct {
		bool is_valid;
		struct model_taken_branch branch;
		u64 sp;
	} deferred;
	unsigned int index;
	GByteArray *buffer;
	struct totals totals[2];
	u64 return_addresses[64];
	struct model_predictor predictor;
	struct model_caches caches;
};

/* guest.c */
extern struct model_plugin_area *shared_area;
extern struct cpu cpus[MODEL_PLUGIN_CPUS];
[[gnu::tls_model("initial-exec")]] extern thread_local struct cpu *latest_cpu;
struct cpu *guest_find_cpu(void);
void guest_init(struct model_plugin_area *memory, int qtest_fd);
void guest_init_cpu(u64 id, unsigned int cpu_index);
u64 guest_read_ip(struct cpu *cpu);
u64 guest_read_sp(struct cpu *cpu);
void guest_read_regs(struct cpu *cpu, const struct continuation *next,
		     struct model_plugin_regs *regs);
bool guest_read_memory(struct cpu *cpu, u64 address, void *data, size_t size);
void guest_send_nmi(struct cpu *cpu);

/* Return the CPU that is executing; see current_cpu. */
static inline struct cpu *get_current_cpu(void)
{
	return G_LIKELY(latest_cpu->qemu_cpu == current_cpu) ? latest_cpu : guest_find_cpu();
}

static inline bool is_model_text(u64 address)
{
	return address >= shared_area->text_start && address < shared_area->text_end;
}

/* block.c */
struct block *block_decode(const struct qemu_tb *tb);
u64 block_get_insn_counts(const struct block_insn *insn);
int block_find_vector(u64 address);
void block_classify(struct block *block);
void block_free_all(u64 id);

/* counters.c */
void counters_load(struct cpu *cpu);
bool counters_add(struct cpu *cpu, unsigned int index, u64 increment);
void counters_update(struct cpu *cpu, const struct continuation *next);
void counters_complete_samples(struct cpu *cpu, const struct continuation *next);
void counters_request_nmi(struct cpu *cpu);
void counters_predict_overflow(struct cpu *cpu);

/* access.c */
void access_init(u64 id, void (*register_callbacks)(u64 id));
void access_request_instrumentation(void);
void access_instrument_block(const struct qemu_tb *tb, const struct block *block);

/* execute.c */
void execute_block(unsigned int cpu_index, void *data);

#endif /* QEMU_PLUGIN_PLUGIN_H */
