// SPDX-License-Identifier: GPL-2.0
/*
 * The PMU model's architectural counters, from Core 2 on. Everything here may
 * run in NMI.
 */
#include <linux/bitops.h>
#include <linux/minmax.h>

#include "model.h"

#define PMC		0x0c1
#define EVENT_SELECT	0x186
#define FIXED_COUNTER	0x309
#define STATUS_RESET	0x390
#define PMC_FULL_WIDTH	0x4c1
#define DS_AREA		0x600

#define SELECT_CODE	GENMASK_ULL(15, 0)
#define SELECT_USER	BIT_ULL(16)
#define SELECT_KERNEL	BIT_ULL(17)
#define SELECT_EDGE	BIT_ULL(18)
#define SELECT_INT	BIT_ULL(20)
#define SELECT_ENABLE	BIT_ULL(22)
#define SELECT_INVERT	BIT_ULL(23)
#define SELECT_CMASK	GENMASK_ULL(31, 24)
#define SELECT_ADAPTIVE	BIT_ULL(34)
#define SELECT_LOGGED	BIT_ULL(35)

#define OFFCORE_LOAD	BIT_ULL(0)
#define OFFCORE_STORE	BIT_ULL(1)
#define OFFCORE_ANY	BIT_ULL(16)
/* Local DRAM, before and since Skylake. Each generation's "L3 miss" includes one of them. */
#define OFFCORE_MISS	(BIT_ULL(22) | BIT_ULL(26))

#define PMC_INDEX_FIXED	BIT(30)

static u64 get_counter_max(void)
{
	return BIT_ULL(pmu_model->width) - 1;
}

static u64 *perfmon_find_msr(int cpu, u32 msr)
{
	struct model_perfmon *p = &per_cpu(pmu_model_cpu, cpu).perfmon;

	switch (msr) {
	case PMC ... PMC + MODEL_COUNTERS - 1:
		return &p->general[msr - PMC];
	case PMC_FULL_WIDTH ... PMC_FULL_WIDTH + MODEL_COUNTERS - 1:
		return &p->general[msr - PMC_FULL_WIDTH];
	case EVENT_SELECT ... EVENT_SELECT + MODEL_COUNTERS - 1:
		return &p->select[msr - EVENT_SELECT];
	case FIXED_COUNTER ... FIXED_COUNTER + MODEL_FIXED - 1:
		return &p->fixed[msr - FIXED_COUNTER];
	case 0x1a6 ... 0x1a7:
		return &p->offcore[msr - 0x1a6];
	case 0x1c8:
		return &p->lbr_select;
	case 0x1d9:
		return &p->debugctl;
	case 0x38d:
		return &p->fixed_control;
	case 0x38e:
	case STATUS_RESET:
		return &p->status;
	case 0x38f:
		return &p->global_control;
	case 0x3f1:
		return &p->pebs_enable;
	case 0x3f2:
		return &p->pebs_groups;
	case 0x3f6:
		return &p->load_threshold;
	case 0x3f7:
		return &p->frontend;
	case DS_AREA:
		return &p->ds_area;
	case 0x14ce:
		return &p->lbr_control;
	case 0x14cf:
		return &p->lbr_depth;
	}
	return NULL;
}

static void perfmon_write_msr(int cpu, u32 msr, u64 *reg, u64 value)
{
	struct model_perfmon *p = &per_cpu(pmu_model_cpu, cpu).perfmon;

	switch (msr) {
	case PMC ... PMC + MODEL_COUNTERS - 1:
		value = (s32)value;
		fallthrough;
	case PMC_FULL_WIDTH ... PMC_FULL_WIDTH + MODEL_COUNTERS - 1:
		p->armed &= ~BIT_ULL(reg - p->general);
		value &= get_counter_max();
		break;
	case FIXED_COUNTER ... FIXED_COUNTER + MODEL_FIXED - 1:
		p->armed &= ~BIT_ULL(MODEL_FIXED_SHIFT + (reg - p->fixed));
		value &= get_counter_max();
		break;
	case STATUS_RESET:
		value = p->status & ~value;
		break;
	case DS_AREA:
		/* The only MSR that the driver writes from another CPU: leave p->decoded. */
		WRITE_ONCE(*reg, value);
		return;
	}
	*reg = value;
	p->decoded = false;
}

static u32 perfmon_pmc_to_msr(u32 index)
{
	if (index < pmu_model->counters)
		return PMC + index;
	index ^= PMC_INDEX_FIXED;
	return index < pmu_model->fixed ? FIXED_COUNTER + index : 0;
}

static u32 decode_offcore_events(u64 offcore)
{
	if (!(offcore & (OFFCORE_LOAD | OFFCORE_STORE)) ||
	    !(offcore & (OFFCORE_ANY | OFFCORE_MISS)))
		return 0;
	return EV_LLC_MISS | (offcore & OFFCORE_ANY ? EV_LLC_HIT : 0) |
	       (offcore & OFFCORE_LOAD ? 0 : EV_EXCLUDE_LOADS) |
	       (offcore & OFFCORE_STORE ? 0 : EV_EXCLUDE_STORES);
}

/* One table serves all profiles: these codes differ little between generations. */
static u32 decode_events(u64 select, const u64 offcore[2])
{
	/* Precise events count cycles as "fewer than CMASK events in this cycle". */
	if (select & SELECT_INVERT && FIELD_GET(SELECT_CMASK, select) > 1)
		return EV_CYCLE;
	if (select & (SELECT_INVERT | SELECT_EDGE) || FIELD_GET(SELECT_CMASK, select) > 1)
		return 0;

	switch (select & SELECT_CODE) {
	case 0x003c: case 0x013c: case 0x0300: case 0x01a4:
		return EV_CYCLE;
	case 0x00c0: case 0x01c0: case 0x01c2: case 0x02c2: case 0x010e:
		return EV_INSN;
	case 0x81d0: case 0xf1d0: case 0x0f40:
		return EV_LOAD;
	case 0x01cd:
		return EV_LOAD_LATENCY;
	case 0x82d0: case 0xf2d0: case 0x0f41: case 0x02cd:
		return EV_STORE;
	case 0x83d0:
		return EV_LOAD | EV_STORE;
	case 0x01d1:
		return EV_L1_HIT | EV_EXCLUDE_STORES;
	case 0x08d1: case 0x0151: case 0xe124: case 0x01cb: case 0x0140:
		return EV_L1_MISS | EV_EXCLUDE_STORES;
	case 0x04d1:
		return EV_LLC_HIT | EV_EXCLUDE_STORES;
	case 0x20d1: case 0x4129:
		return EV_LLC_MISS | EV_EXCLUDE_STORES;
	case 0x4f29:
		return EV_LLC_HIT | EV_LLC_MISS | EV_EXCLUDE_STORES;
	case 0x4f2e:
		return EV_LLC_HIT | EV_LLC_MISS;
	case 0x412e:
		return EV_LLC_MISS;
	case 0x01b7: case 0x012a:
		return decode_offcore_events(offcore[0]);
	case 0x01bb: case 0x012b:
		return decode_offcore_events(offcore[1]);
	case 0x0108: case 0x0208: case 0x8108: case 0x0e08: case 0x0e12: case 0x11d0:
		return EV_TLB_MISS | EV_EXCLUDE_STORES;
	case 0x0149: case 0x0808: case 0x0e49: case 0x0e13: case 0x12d0:
		return EV_TLB_MISS | EV_EXCLUDE_LOADS;
	case 0x00c4: case 0x04c4:
		return EV_BRANCH;
	case 0x20c4:
		return EV_TAKEN;
	case 0x01c4:
		return EV_COND_TAKEN | (pmu_model->version < 5 ? EV_NOT_TAKEN : 0);
	case 0x11c4:
		return EV_COND_TAKEN | EV_NOT_TAKEN;
	case 0x10c4:
		return EV_NOT_TAKEN;
	case 0x40c4:
		return EV_FAR;
	case 0x80c4:
		return EV_INDIRECT;
	case 0x02c4:
		return EV_CALL;
	case 0x08c4:
		return EV_RETURN;
	case 0x00c5: case 0x04c5:
		return EV_MISPREDICT;
	case 0x04c9:
		return EV_RTM_ABORT;
	case 0x04c8:
		return EV_HLE_ABORT;
	}
	return 0;
}

/* Return the event select value equivalent to the control bits of fixed counter @n. */
static u64 get_fixed_select(const struct model_perfmon *p, unsigned int n)
{
	static const u16 codes[MODEL_FIXED] = { 0x00c0, 0x003c, 0x0300, 0x01a4 };
	u64 control = p->fixed_control >> 4 * n;

	return codes[n] | (control & 3 ? SELECT_ENABLE : 0) |
	       (control & BIT(0) ? SELECT_KERNEL : 0) | (control & BIT(1) ? SELECT_USER : 0) |
	       (control & BIT(3) ? SELECT_INT : 0) | (control & BIT_ULL(32) ? SELECT_ADAPTIVE : 0);
}

static void decode_counter(struct model_perfmon *p, unsigned int slot, unsigned int bit,
			   u64 *value, u64 select)
{
	/* Before format 4, bits 32 and up of PEBS_ENABLE are not fixed counter enables. */
	u64 pebs = pmu_model->pebs_format >= 4 ? p->pebs_enable : p->pebs_enable & 0xf;
	struct model_counter *c = &p->counter[slot];

	if (!(select & SELECT_ENABLE) || !(p->global_control & BIT_ULL(bit)))
		return;
	c->value = value;
	c->bit = bit;
	c->events = decode_events(select, p->offcore);
	c->code = select & SELECT_CODE;
	c->user = select & SELECT_USER;
	c->kernel = select & SELECT_KERNEL;
	c->interrupt = select & SELECT_INT;
	c->adaptive = select & SELECT_ADAPTIVE;
	c->logged = select & SELECT_LOGGED && bit < MODEL_LBR_COUNTERS;
	c->pebs = pebs & BIT_ULL(bit);
	p->enabled |= BIT_ULL(slot);
	p->active_events |= c->events;
}

static void decode_counters(struct model_perfmon *p)
{
	unsigned int n;

	if (p->decoded)
		return;
	p->decoded = true;
	p->enabled = 0;
	p->active_events = 0;
	if (!p->global_control)
		return;
	for (n = 0; n < pmu_model->counters; n++)
		decode_counter(p, n, n, &p->general[n], p->select[n]);
	for (n = 0; n < pmu_model->fixed; n++)
		decode_counter(p, MODEL_COUNTERS + n, MODEL_FIXED_SHIFT + n, &p->fixed[n],
			       get_fixed_select(p, n));
}

static u64 get_increment(const struct model_perfmon *p, const struct model_counter *c,
			 const struct model_insn *insn)
{
	if (!(user_mode(insn->regs) ? c->user : c->kernel))
		return 0;
	if (insn->events & EV_RAW && insn->code == c->code && !(c->events & (EV_CYCLE | EV_INSN)))
		return 1;
	if (c->events == EV_LOAD_LATENCY && insn->lat <= (u16)p->load_threshold)
		return 0;
	return model_count_occurrences(insn, c->events);
}

/* Add @n to counter @c. Return true if that triggers a PEBS record. */
static bool advance_counter(struct model_cpu *cpu, struct model_counter *c, u64 n,
			    const struct model_insn *insn)
{
	struct model_perfmon *p = &cpu->perfmon;
	u64 bit = BIT_ULL(c->bit), sum = *c->value + n, reload;

	*c->value = sum & get_counter_max();
	if (sum > get_counter_max()) {
		p->status |= bit;
		if (c->interrupt)
			pmu_model_pmi_raise(cpu, insn);
		if (c->pebs) {
			p->armed |= bit;
			c->delay = insn->arm;
			n = *c->value;
		}
	}
	if (!c->pebs || !(p->armed & bit))
		return false;
	if (n < c->delay) {
		c->delay -= n;
		return false;
	}
	/* Occurrences after the recorded one count towards the next period. */
	reload = pmu_model_pebs_get_reload(cpu, c->bit) & get_counter_max();
	*c->value = min(reload + n - c->delay, get_counter_max());
	return true;
}

static u64 perfmon_count(struct model_cpu *cpu, const struct model_insn *insn)
{
	struct model_perfmon *p = &cpu->perfmon;
	u64 record_mask = 0;

	decode_counters(p);
	for (u64 remaining = p->enabled; remaining; remaining &= remaining - 1) {
		struct model_counter *c = &p->counter[__ffs(remaining)];
		u64 n = get_increment(p, c, insn);

		if (c->logged)
			model_lbr_log_occurrences(model_get_lbr(cpu), c->bit, n);
		if (n && advance_counter(cpu, c, n, insn))
			record_mask |= BIT_ULL(c->bit);
	}
	return record_mask;
}

static unsigned int perfmon_list_counters(struct model_cpu *cpu, struct model_plugin_counter *list)
{
	struct model_perfmon *p = &cpu->perfmon;
	unsigned int nr_counters = 0;

	decode_counters(p);
	for (u64 remaining = p->enabled; remaining; remaining &= remaining - 1) {
		unsigned int index = __ffs(remaining);
		const struct model_counter *c = &p->counter[index];
		bool is_armed = c->pebs && p->armed & BIT_ULL(c->bit);

		list[nr_counters++] = (struct model_plugin_counter){
			.limit = is_armed ? max(c->delay, 1ULL) : get_counter_max() - *c->value + 1,
			.events = c->events,
			.latency_threshold = p->load_threshold,
			.rings = c->kernel * MODEL_RING_KERNEL | c->user * MODEL_RING_USER,
			.precise = c->pebs,
			.logged = c->logged,
			.index = index,
		};
	}
	return nr_counters;
}

static u64 perfmon_advance(struct model_cpu *cpu, unsigned int index, u64 n,
			   const struct model_insn *insn)
{
	struct model_perfmon *p = &cpu->perfmon;

	if (index >= ARRAY_SIZE(p->counter) || !(p->enabled & BIT_ULL(index)))
		return 0;
	return (u64)advance_counter(cpu, &p->counter[index], n, insn) << p->counter[index].bit;
}

static u32 perfmon_get_active_events(struct model_cpu *cpu)
{
	decode_counters(&cpu->perfmon);
	return cpu->perfmon.active_events;
}

/**
 * pmu_model_perfmon_is_counted - test whether the model counts an event
 * @config: the value of its event select register
 * @extra: the value of its offcore response register
 *
 * Context: Any, NMI included.
 * Return: false if only a script can cause it.
 */
bool pmu_model_perfmon_is_counted(u64 config, u64 extra)
{
	return decode_events(config, (u64[]){ extra, extra });
}

const struct model_counter_ops pmu_model_perfmon = {
	.find_msr		= perfmon_find_msr,
	.write_msr		= perfmon_write_msr,
	.pmc_to_msr		= perfmon_pmc_to_msr,
	.count			= perfmon_count,
	.list_counters		= perfmon_list_counters,
	.advance		= perfmon_advance,
	.get_active_events	= perfmon_get_active_events,
};
