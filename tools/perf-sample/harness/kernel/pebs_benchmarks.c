// SPDX-License-Identifier: GPL-2.0
/* The PEBS drain, from the records in the debug store to the samples in the ring. */
#include "pebs.h"

#define MEM	(S(IP) | S(TID) | S(TIME) | S(PERIOD) | S(ADDR) | S(ID) | S(CPU) | S(DATA_SRC) | \
		 S(WEIGHT_STRUCT))

/* Bits of a case's argument */
enum { ADAPTIVE = BIT(0), PHYS = BIT(1), ONE_RECORD = BIT(2), TWO_EVENTS = BIT(3) };

/* A Haswell's records, or an Ice Lake's with the memory group. */
#define NR_RECORDS(arg)	((arg) & ONE_RECORD ? 1 : PEBS_BUFFER_SIZE / ((arg) & ADAPTIVE ? 64 : 192))

static struct {
	struct debug_store *store;
	struct perf_buffer *rb;
	struct pt_regs *regs;
	u64 records_end;
} state;

static void setup(u64 arg)
{
	struct perf_event_attr attr = {
		.sample_type = MEM | (arg & PHYS ? S(PHYS_ADDR) : 0), .precise_ip = 2,
	};
	int flags = HW(PEBS_LDLAT) | HW(AUTO_RELOAD);

	harness_boot_pebs(DEFAULT_CORE, arg & ADAPTIVE ? 4 : 2);
	if (arg & ADAPTIVE)
		harness_set_pebs_groups(PEBS_DATACFG_MEMINFO);
	state.rb = harness_create_ring(harness_add_pebs_event(&attr, 0, flags), DEFAULT_RING_PAGES);
	if (arg & TWO_EVENTS) {
		struct perf_event *second = harness_add_pebs_event(&attr, 1, flags);

		/* A separate ring: stock orders the records of two events differently. */
		harness_create_ring(second, DEFAULT_RING_PAGES)->overwrite = true;
	}

	for (u32 i = 0; i < NR_RECORDS(arg); i++) {
		u64 *record =
			harness_add_pebs_record(arg & TWO_EVENTS ? BIT(random_below(2)) : BIT(0));
		u64 *memory = &record[arg & ADAPTIVE ? ADAPTIVE_ADDR : FIXED_ADDR];

		record[arg & ADAPTIVE ? ADAPTIVE_IP : FIXED_EXACT_IP] = USER_TEXT + i;
		memory[0] = USER_HEAP + i * 4099 * 64 % USER_HEAP_SIZE;
		/* Any level up to the local memory, and any TLB and lock bits. */
		memory[1] = random_below(0xb) | (memory[1] & 0x30);
		memory[2] = 4 + random_below(400);
	}
	state.regs = harness_create_regs();
	state.store = this_cpu_read(cpu_hw_events.ds);
	state.records_end = state.store->pebs_index;
}

static void run_drain(u64 count)
{
	while (count--) {
		state.store->pebs_index = state.records_end;
		harness_drain_pebs(state.regs);
		harness_consume_ring(state.rb);
	}
}

#define CASE(case_name, flags)							\
	HARNESS_BENCHMARK(.group = BENCHMARK_GROUP_HARDWARE, .name = case_name,	\
			  .setup = setup, .run = run_drain, .arg = flags,	\
			  .nr_records = NR_RECORDS(flags))

CASE("pebs-mem", 0);
CASE("pebs-mem-phys", PHYS);
CASE("pebs-mem-adaptive", ADAPTIVE);
CASE("pebs-mem-phys-adaptive", ADAPTIVE | PHYS);
CASE("pebs-one", ONE_RECORD);
CASE("pebs-one-adaptive", ADAPTIVE | ONE_RECORD);
CASE("pebs-two-events", ADAPTIVE | TWO_EVENTS);
