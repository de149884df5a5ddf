// SPDX-License-Identifier: GPL-2.0
/*
 * The PMU model's Pentium 4 counters. A counter's CCCR selects one of the ESCRs
 * that are connected to it, and that ESCR selects the event, the threads and
 * the privilege levels. The two threads of a core share all of these registers.
 * Everything here may run in NMI.
 */
#include <linux/sched.h>
#include <linux/topology.h>

#include "model.h"

#define NR_COUNTERS	18
#define COUNTER_MAX	GENMASK_ULL(39, 0)

#define COUNTER		0x300
#define CCCR		0x360
#define FIRST_ESCR	0x3a0
#define LAST_ESCR	0x3e1

/* The lower address of each ESCR pair that has a modelled event. */
#define BSU		0x3a0
#define FSB		0x3a2
#define CRU0		0x3b8
#define TBPU		0x3c2
#define CRU2		0x3cc

#define ESCR_MASK	GENMASK_ULL(24, 9)
#define ESCR_EVENT	GENMASK_ULL(30, 25)

#define CCCR_ENABLE	BIT_ULL(12)
#define CCCR_ESCR	GENMASK_ULL(15, 13)
#define CCCR_ACTIVE	GENMASK_ULL(17, 16)
#define CCCR_COMPLEMENT	BIT_ULL(19)
#define CCCR_FORCE	BIT_ULL(25)
#define CCCR_PMI(thread) BIT_ULL(26 + (thread))
#define CCCR_OVERFLOW	BIT_ULL(31)

struct netburst {
	u64 counter[NR_COUNTERS], cccr[NR_COUNTERS];
	u64 escr[LAST_ESCR - FIRST_ESCR + 1];
	u64 replay[2];
};

/* Only the copy of a core's first thread is used. */
static DEFINE_PER_CPU(struct netburst, core_regs);

static int get_first_thread(int cpu)
{
	/* The driver starts before the sibling masks are filled. */
	return min_t(unsigned int, cpumask_first(topology_sibling_cpumask(cpu)), cpu);
}

static struct netburst *get_core_regs(int cpu)
{
	return per_cpu_ptr(&core_regs, get_first_thread(cpu));
}

static u64 *netburst_find_msr(int cpu, u32 msr)
{
	struct netburst *core = get_core_regs(cpu);

	switch (msr) {
	case COUNTER ... COUNTER + NR_COUNTERS - 1:
		return &core->counter[msr - COUNTER];
	case CCCR ... CCCR + NR_COUNTERS - 1:
		return &core->cccr[msr - CCCR];
	case FIRST_ESCR ... LAST_ESCR:
		return &core->escr[msr - FIRST_ESCR];
	case 0x3f1 ... 0x3f2:
		return &core->replay[msr - 0x3f1];
	}
	return NULL;
}

static void netburst_write_msr(int cpu, u32 msr, u64 *reg, u64 value)
{
	WRITE_ONCE(*reg, msr < CCCR ? value & COUNTER_MAX : value);
}

static u32 netburst_pmc_to_msr(u32 index)
{
	return index < NR_COUNTERS ? COUNTER + index : 0;
}

/* Return the address of the ESCR that @cccr selects for counter @index, or 0. */
static u32 get_escr_address(unsigned int index, u64 cccr)
{
	static const u16 escr_pairs[4][8] = {
		{ 0x3b2, 0x3b4, 0x3aa, 0x3b6, 0x3ac, 0x3c8, FSB, BSU },
		{ 0x3c0, 0x3c4, TBPU },
		{ 0x3a6, 0x3a4, 0x3ae, 0x3b0, 0, 0x3a8 },
		{ 0x3ba, 0x3ca, 0x3bc, 0x3be, CRU0, CRU2, 0x3e0 },
	};
	u32 pair = escr_pairs[min(index / 4, 3U)][FIELD_GET(CCCR_ESCR, cccr)];

	if (!pair || !(cccr & CCCR_ENABLE))
		return 0;
	return pair + (index < 16 ? index / 2 % 2 : index % 2);
}

static u32 decode_events(u32 address, u64 escr, u64 cccr)
{
	u32 mask = FIELD_GET(ESCR_MASK, escr);

	switch ((address & ~1) << 8 | FIELD_GET(ESCR_EVENT, escr)) {
	case FSB << 8 | 0x13:	/* global_power_events */
		return mask & 1 ? EV_CYCLE : 0;
	case FSB << 8 | 0x17:	/* FSB_data_activity, the generic bus cycles */
		return mask ? EV_CYCLE : 0;
	case CRU2 << 8 | 0x0c:	/* execution_event, inverted to count every cycle */
		return cccr & CCCR_COMPLEMENT ? EV_CYCLE : 0;
	case CRU0 << 8 | 0x01:	/* uops_retired */
	case CRU0 << 8 | 0x02:	/* instr_retired */
	case CRU0 << 8 | 0x07:	/* instr_completed */
		return mask & 1 ? EV_INSN : 0;
	case BSU << 8 | 0x0c:	/* BSQ_cache_reference */
		return (mask & 0x03f ? EV_LLC_HIT : 0) | (mask & 0x700 ? EV_LLC_MISS : 0);
	case TBPU << 8 | 0x04:	/* retired_branch_type */
	case CRU2 << 8 | 0x06:	/* branch_retired */
		return mask ? EV_BRANCH : 0;
	case CRU0 << 8 | 0x03:	/* mispred_branch_retired */
		return mask & 1 ? EV_MISPREDICT : 0;
	}
	return 0;
}

static bool is_raw_match(const struct model_insn *insn, u32 address, u64 escr)
{
	return insn->events & EV_RAW && insn->code >> 33 == address >> 1 &&
	       (u16)(insn->code >> 16) == FIELD_GET(ESCR_EVENT, escr) &&
	       insn->code & FIELD_GET(ESCR_MASK, escr);
}

/* The ESCR's user (bit 0) and kernel (bit 1) flags for one thread. */
static unsigned int get_privilege_mask(u64 escr, bool second_thread)
{
	return (second_thread ? escr : escr >> 2) & 3;
}

/* Return the other thread of this core, or a value >= nr_cpu_ids if it has none. */
static unsigned int get_sibling_cpu(void)
{
	return cpumask_any_but(topology_sibling_cpumask(smp_processor_id()), smp_processor_id());
}

/* CCCR_ACTIVE: count while 0, 1 or 2 threads are active, or always (3). */
static bool matches_active_threads(u64 cccr, unsigned int sibling)
{
	unsigned int thread_mode = FIELD_GET(CCCR_ACTIVE, cccr);

	return thread_mode == 3 || thread_mode == 1 + (sibling < nr_cpu_ids && !idle_cpu(sibling));
}

/* A counter as this thread sees it */
struct netburst_counter {
	u64 escr;
	u32 escr_address, events;
	u8 rings;
};

/* Return false if counter @index counts nothing for this thread. */
static bool decode_counter(unsigned int index, struct netburst_counter *counter)
{
	int this_cpu = smp_processor_id();
	struct netburst *core = get_core_regs(this_cpu);
	u64 cccr = READ_ONCE(core->cccr[index]);
	unsigned int privileges;

	counter->escr_address = get_escr_address(index, cccr);
	if (!counter->escr_address || !matches_active_threads(cccr, get_sibling_cpu()))
		return false;
	counter->escr = READ_ONCE(core->escr[counter->escr_address - FIRST_ESCR]);
	counter->events = decode_events(counter->escr_address, counter->escr, cccr);
	privileges = get_privilege_mask(counter->escr, get_first_thread(this_cpu) != this_cpu);
	counter->rings = (privileges & 1 ? MODEL_RING_USER : 0) |
			 (privileges & 2 ? MODEL_RING_KERNEL : 0);
	return counter->rings;
}

static u64 netburst_advance(struct model_cpu *cpu, unsigned int index, u64 n,
			    const struct model_insn *insn)
{
	int this_cpu = smp_processor_id();
	bool thread = get_first_thread(this_cpu) != this_cpu;
	unsigned int sibling = get_sibling_cpu();
	struct netburst *core = get_core_regs(this_cpu);
	u64 cccr, old;

	if (index >= NR_COUNTERS)
		return 0;
	cccr = READ_ONCE(core->cccr[index]);
	old = READ_ONCE(core->counter[index]);
	while (!try_cmpxchg(&core->counter[index], &old, (old + n) & COUNTER_MAX))
		;
	if (old + n <= COUNTER_MAX && !(cccr & CCCR_FORCE))
		return 0;
	/* Do not undo a concurrent write to the CCCR by the other thread. */
	if (cmpxchg(&core->cccr[index], cccr, cccr | CCCR_OVERFLOW) != cccr)
		return 0;
	if (cccr & CCCR_PMI(thread))
		pmu_model_pmi_raise(cpu, insn);
	if (cccr & CCCR_PMI(!thread) && sibling < nr_cpu_ids && cpu_online(sibling))
		pmu_model_pmi_send(sibling);
	return 0;
}

static u64 netburst_count(struct model_cpu *cpu, const struct model_insn *insn)
{
	struct netburst_counter counter;

	for (unsigned int index = 0; index < NR_COUNTERS; index++) {
		u64 n;

		if (!decode_counter(index, &counter) ||
		    !(counter.rings & BIT(user_mode(insn->regs))))
			continue;
		n = model_count_occurrences(insn, counter.events) ?:
		    is_raw_match(insn, counter.escr_address, counter.escr);
		if (n)
			netburst_advance(cpu, index, n, insn);
	}
	return 0;
}

static unsigned int netburst_list_counters(struct model_cpu *cpu, struct model_plugin_counter *list)
{
	struct netburst *core = get_core_regs(smp_processor_id());
	struct netburst_counter counter;
	unsigned int nr_counters = 0;

	BUILD_BUG_ON(NR_COUNTERS > MODEL_PLUGIN_COUNTERS);
	for (unsigned int index = 0; index < NR_COUNTERS; index++) {
		if (!decode_counter(index, &counter))
			continue;
		list[nr_counters++] = (struct model_plugin_counter){
			.limit = READ_ONCE(core->cccr[index]) & CCCR_FORCE ? 1 :
				 COUNTER_MAX - READ_ONCE(core->counter[index]) + 1,
			.events = counter.events,
			.rings = counter.rings,
			.index = index,
		};
	}
	return nr_counters;
}

static u32 netburst_get_active_events(struct model_cpu *cpu)
{
	struct netburst_counter counter;
	u32 events = 0;

	for (unsigned int index = 0; index < NR_COUNTERS; index++)
		if (decode_counter(index, &counter))
			events |= counter.events;
	return events;
}

const struct model_counter_ops pmu_model_netburst = {
	.find_msr		= netburst_find_msr,
	.write_msr		= netburst_write_msr,
	.pmc_to_msr		= netburst_pmc_to_msr,
	.count			= netburst_count,
	.list_counters		= netburst_list_counters,
	.advance		= netburst_advance,
	.get_active_events	= netburst_get_active_events,
};
