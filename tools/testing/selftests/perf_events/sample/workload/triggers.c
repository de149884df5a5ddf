// SPDX-License-Identifier: GPL-2.0
/* Make events overflow: faults, breakpoints, context switches and the PMU model's scripts. */
#include "../model.h"
#include "workload.h"

#define AREA_PAGE_COUNT	32
/* Longer than the interval between two of the model's bursts of steps. */
#define STEPPING_NS	20000000

__u64 watched_words[4];

/* All threads access this area, and discard its pages. */
static char *area;
static int script_fd = -1;
static char saved_execution[16];

void init_triggers(void)
{
	area = map_anon(AREA_PAGE_COUNT * PAGE_BYTES);
	if (!*model_get_profile())
		return;
	snprintf(saved_execution, sizeof(saved_execution), "%.15s",
		 model_read(MODEL_DIR "execution"));
	script_fd = CHECK_SYSCALL(model_open());
}

void restore_model(void)
{
	if (has_model())
		model_write(MODEL_DIR "execution", saved_execution);
}

bool has_model(void)
{
	return script_fd >= 0;
}

const char *check_model(void)
{
	return has_model() ? NULL : "no PMU model";
}

static char *select_page(void)
{
	return area + random_below(AREA_PAGE_COUNT) * PAGE_BYTES;
}

static void touch_pages(void)
{
	for (int i = 0; i < 8; i++) {
		load_byte(select_page());
		store_byte(select_page());
	}
	store_byte(&RANDOM_ELEMENT(watched_words));
}

/* The TLB flush drains the PEBS records whose addresses are not translated yet. */
static bool discard_pages(void)
{
	return !madvise(area, (1 + random_below(AREA_PAGE_COUNT)) * PAGE_BYTES, MADV_DONTNEED);
}

bool access_memory(void)
{
	/* A burst of faults makes it likely that two CPUs write records at the same time. */
	if (random_one_in(4))
		trigger_page_faults(1 + random_below(256));
	touch_pages();
	return discard_pages();
}

bool sleep_briefly(void)
{
	return !usleep(random_below(1000));
}

static void run_script(void)
{
	static const char *const branch_types[] = { "cond", "call", "ret", "ind_jmp" };
	/* One script in 16 is long enough to reach the PEBS buffer's interrupt threshold. */
	int max_repeat = random_one_in(16) ? 16384 : 512;
	int skid = random_one_in(4) ? random_below(64) : 0;
	const char *branch_type = RANDOM_ELEMENT(branch_types);
	int branch_count = 1 + random_below(40);
	const char *verb = random_one_in(3) ? "store" : "load";
	int repeat = 1 + random_below(max_repeat);

	model_run(script_fd,
		  "set skid=%d\n"
		  "branch ip=%p to=%p type=%s repeat=%d\n"
		  "%s addr=%p stride=8 src=1 lat=40 repeat=%d\n",
		  skid, touch_pages, discard_pages, branch_type, branch_count,
		  verb, select_page(), repeat);
}

/* Retire loads and stores, and then unmap the pages that they accessed. */
bool retire_instructions(void)
{
	touch_pages();
	if (has_model()) {
		run_script();
	} else {
		for (int i = 0; i < 10000; i++) {
			load_byte(area + i);
			store_byte(area + i);
		}
	}
	return discard_pages();
}

static void touch_pages_in_mode(const char *execution)
{
	__u64 end_ns;

	model_write(MODEL_DIR "execution", execution);
	end_ns = read_clock_ns(CLOCK_MONOTONIC) + STEPPING_NS;
	while (read_clock_ns(CLOCK_MONOTONIC) < end_ns)
		touch_pages();
}

/* Let the model count all threads by its plugin and by single steps, which are slow. */
bool step_instructions(void)
{
	__u64 step_count = model_get_stat("steps");

	touch_pages_in_mode("auto");
	touch_pages_in_mode("exact");
	model_write(MODEL_DIR "execution", "off");
	return model_get_stat("steps") > step_count;
}
