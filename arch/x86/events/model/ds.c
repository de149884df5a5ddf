// SPDX-License-Identifier: GPL-2.0
/*
 * The PMU model's debug store: PEBS and BTS records, written word by word in
 * the order of Intel's manual. Everything here may run in NMI.
 */
#include <linux/bitops.h>
#include <linux/minmax.h>
#include <linux/mm.h>
#include <asm/tsc.h>

#include "model.h"

#define DEBUGCTL_BTS		(BIT_ULL(6) | BIT_ULL(7))
#define DEBUGCTL_BTS_INT	BIT_ULL(8)
#define DEBUGCTL_BTS_NO_KERNEL	BIT_ULL(9)
#define DEBUGCTL_BTS_NO_USER	BIT_ULL(10)

#define GROUP_MEMORY		BIT_ULL(0)
#define GROUP_GPR		BIT_ULL(1)
#define GROUP_XMM		BIT_ULL(2)
#define GROUP_LBR		BIT_ULL(3)
#define GROUP_LBR_LAST		GENMASK_ULL(31, 24)

#define SOURCE_REMOTE_MEMORY	0xb
#define SOURCE_TLB_MISS		BIT_ULL(4)
#define SOURCE_LOCKED		BIT_ULL(5)
#define STORE_HIT_L1		BIT_ULL(0)
#define REMOTE_MEMORY_LATENCY	300

#define XMM_WORDS		32
#define MAX_WORDS		(4 + 4 + 18 + XMM_WORDS + 3 * MODEL_LBRS)

struct ds_buffer {
	u64 base, index, maximum, threshold;
};

struct ds_area {
	struct ds_buffer bts, pebs;
	u64 reload[];
};

struct record {
	unsigned int size;
	u64 word[MAX_WORDS];
};

/* Too large for the stack. */
static DEFINE_PER_CPU(struct record, record_buffers);

/* Another CPU may clear ds_area at any time, so callers load it once. */
static struct ds_area *get_ds_area(const struct model_cpu *cpu)
{
	return (struct ds_area *)READ_ONCE(cpu->perfmon.ds_area);
}

static void put_words(struct record *r, const u64 *words, size_t size)
{
	memcpy(&r->word[r->size], words, size);
	r->size += size / sizeof(u64);
}

#define PUT_WORDS(r, ...)				\
do {							\
	const u64 __words[] = { __VA_ARGS__ };		\
							\
	put_words(r, __words, sizeof(__words));		\
} while (0)

static bool append_record(struct ds_buffer *buffer, const u64 *words, size_t size)
{
	if (buffer->index + size > buffer->maximum)
		return false;
	memcpy((void *)buffer->index, words, size);
	buffer->index += size;
	return true;
}

static u64 encode_ip(u64 ip)
{
	return ip ^ READ_ONCE(pmu_model_corrupt);
}

static void put_registers(struct record *r, const struct pt_regs *regs)
{
	PUT_WORDS(r, regs->flags, encode_ip(regs->ip), regs->ax);
	if (pmu_model->pebs_format < 4)
		PUT_WORDS(r, regs->bx, regs->cx, regs->dx, regs->si, regs->di, regs->bp, regs->sp);
	else
		PUT_WORDS(r, regs->cx, regs->dx, regs->bx, regs->sp, regs->bp, regs->si, regs->di);
	PUT_WORDS(r, regs->r8, regs->r9, regs->r10, regs->r11);
	PUT_WORDS(r, regs->r12, regs->r13, regs->r14, regs->r15);
}

static void put_fixed_record(struct record *r, const struct model_insn *insn, u64 status)
{
	put_registers(r, insn->regs);
	if (pmu_model->pebs_format >= 1)
		PUT_WORDS(r, status, insn->addr, insn->src, insn->lat);
	if (pmu_model->pebs_format >= 2)
		PUT_WORDS(r, encode_ip(insn->ip), insn->tsx);
	if (pmu_model->pebs_format >= 3)
		PUT_WORDS(r, rdtsc());
}

static void put_adaptive_record(struct record *r, struct model_cpu *cpu,
				const struct model_insn *insn, u64 status, u64 groups)
{
	u64 latency = pmu_model->split_latency ? insn->lat << 32 | insn->ilat : insn->lat;
	unsigned int nr_lbrs = min_t(u64, FIELD_GET(GROUP_LBR_LAST, groups) + 1, MODEL_LBRS);

	PUT_WORDS(r, (u32)groups, encode_ip(insn->ip), status, rdtsc());
	if (groups & GROUP_MEMORY)
		PUT_WORDS(r, insn->addr, insn->src, latency, insn->tsx);
	if (groups & GROUP_GPR)
		put_registers(r, insn->regs);
	for (int n = 0; groups & GROUP_XMM && n < XMM_WORDS; n++)
		PUT_WORDS(r, insn->xmm + n);
	for (int age = 0; groups & GROUP_LBR && age < nr_lbrs; age++) {
		const struct model_lbr_entry *e =
			model_lbr_get_entry(model_get_lbr(cpu), pmu_model->lbr_depth, age);

		PUT_WORDS(r, e->from, e->to, e->info);
	}
	if (pmu_model->retire_latency)
		r->word[0] |= insn->retire << 32;
	r->word[0] |= r->size * sizeof(u64) << 48;
}

/* A record has only the basic group, unless one of its counters is adaptive. */
static u64 get_record_groups(const struct model_perfmon *p, u64 record_mask)
{
	for (u64 remaining = p->enabled; remaining; remaining &= remaining - 1) {
		const struct model_counter *c = &p->counter[__ffs(remaining)];

		if (c->adaptive && record_mask & BIT_ULL(c->bit))
			return p->pebs_groups;
	}
	return 0;
}

static bool is_remote_memory(u64 physical)
{
	return pfn_valid(PHYS_PFN(physical)) && pfn_to_nid(PHYS_PFN(physical)) != numa_node_id();
}

/**
 * pmu_model_describe_access - set the PEBS memory fields in the profile's format
 * @insn: receives the address, the data source and the latencies
 * @access: a completed access; its level may be any value
 *
 * Context: Interrupts off, NMI included.
 */
void pmu_model_describe_access(struct model_insn *insn, const struct model_access *access)
{
	/* These source codes mean the same on every profile. */
	static const u8 sources[] = {
		[LEVEL_L1] = 0x1, [LEVEL_L2] = 0x3, [LEVEL_L3] = 0x4, [LEVEL_OTHER_CPU] = 0x7,
		[LEVEL_MEMORY] = 0xa,
	};
	unsigned int level = min_t(unsigned int, READ_ONCE(access->level), LEVEL_MEMORY);
	bool is_remote = level == LEVEL_MEMORY && is_remote_memory(access->physical);
	u64 flags = (access->events & EV_TLB_MISS ? SOURCE_TLB_MISS : 0) |
		    (access->locked ? SOURCE_LOCKED : 0);

	insn->addr = access->address;
	if (access->store && !pmu_model->split_latency) {
		insn->src = (level == LEVEL_L1 ? STORE_HIT_L1 : 0) |
			    (pmu_model->pebs_format == 1 ? flags : 0);
	} else {
		insn->src = (is_remote ? SOURCE_REMOTE_MEMORY : sources[level]) | flags;
		insn->lat = is_remote ? REMOTE_MEMORY_LATENCY : access->latency;
	}
	insn->ilat = insn->lat + 1;
}

/**
 * pmu_model_pebs_get_reload - get the value that a counter is reset to after a record
 * @cpu: this CPU
 * @bit: the counter's bit in the global registers
 *
 * Context: Interrupts off, NMI included.
 * Return: the counter's reset value in the DS area, or 0 without a DS area.
 */
u64 pmu_model_pebs_get_reload(struct model_cpu *cpu, unsigned int bit)
{
	const struct ds_area *ds = get_ds_area(cpu);

	if (bit >= MODEL_FIXED_SHIFT)
		bit += (pmu_model->pebs_format >= 5 ? 32 : 8) - MODEL_FIXED_SHIFT;
	return ds ? ds->reload[bit] : 0;
}

/**
 * pmu_model_pebs_record - write a PEBS record, as the PEBS assist does
 * @cpu: this CPU
 * @insn: the instruction to record
 * @record_mask: the counters that share the record
 *
 * Context: Interrupts off, NMI included.
 */
void pmu_model_pebs_record(struct model_cpu *cpu, const struct model_insn *insn,
			   u64 record_mask)
{
	struct record *r = this_cpu_ptr(&record_buffers);
	struct model_perfmon *p = &cpu->perfmon;
	struct ds_area *ds = get_ds_area(cpu);
	u64 status = record_mask;
	bool stored;

	/* Formats 0-2 record the global status, which includes unrelated overflows. */
	if (pmu_model->pebs_format < 3)
		status |= (p->status | p->armed) & GENMASK_ULL(MODEL_FIXED_SHIFT + MODEL_FIXED, 0);
	status ^= insn->status;
	p->status &= ~record_mask;
	p->armed &= ~record_mask;
	if (WARN_ON_ONCE(!ds))
		return;

	r->size = 0;
	if (pmu_model->pebs_format < 4)
		put_fixed_record(r, insn, status);
	else
		put_adaptive_record(r, cpu, insn, status, get_record_groups(p, record_mask));
	stored = append_record(&ds->pebs, r->word, r->size * sizeof(u64));
	cpu->stats[stored ? STAT_PEBS_RECORDS : STAT_PEBS_DROPPED]++;
	cpu->stats[STAT_COLLISIONS] += stored && hweight64(status) > 1;
	if (ds->pebs.index >= ds->pebs.threshold) {
		p->status |= MODEL_STATUS_BUFFER;
		pmu_model_pmi_raise(cpu, insn);
	}
}

/**
 * pmu_model_bts_is_enabled - test whether the branch trace store is enabled
 * @cpu: this CPU
 *
 * Context: Interrupts off, NMI included.
 * Return: true if DEBUGCTL enables BTS and a DS area is set.
 */
bool pmu_model_bts_is_enabled(const struct model_cpu *cpu)
{
	return (cpu->perfmon.debugctl & DEBUGCTL_BTS) == DEBUGCTL_BTS && get_ds_area(cpu);
}

/**
 * pmu_model_bts_record - write a BTS record for a taken branch, if enabled
 * @cpu: this CPU
 * @insn: the branch
 *
 * Context: Interrupts off, NMI included.
 */
void pmu_model_bts_record(struct model_cpu *cpu, const struct model_insn *insn)
{
	u64 words[] = { insn->ip, insn->regs->ip, insn->events & EV_MISPREDICT ? 0 : BIT(4) };
	u64 debugctl = cpu->perfmon.debugctl;
	struct ds_area *ds = get_ds_area(cpu);
	struct ds_buffer *bts;
	bool stored;

	if (!ds || !pmu_model_bts_is_enabled(cpu) ||
	    debugctl & (user_mode(insn->regs) ? DEBUGCTL_BTS_NO_USER : DEBUGCTL_BTS_NO_KERNEL))
		return;
	bts = &ds->bts;
	/* Without interrupts the buffer is circular. */
	if (!(debugctl & DEBUGCTL_BTS_INT) && bts->index + sizeof(words) > bts->maximum)
		bts->index = bts->base;
	stored = append_record(bts, words, sizeof(words));
	cpu->stats[stored ? STAT_BTS_RECORDS : STAT_BTS_DROPPED]++;
	if (bts->index >= bts->threshold)
		pmu_model_pmi_raise(cpu, insn);
}
