// SPDX-License-Identifier: GPL-2.0
/*
 * Usage: stress [SAMPLES]
 *
 * Sample a process whose threads discard, remap, split, collapse and migrate its pages.
 * Several events share each ring, and some of them interrupt the others.
 */
#include <errno.h>
#include <poll.h>
#include <pthread.h>
#include <sched.h>
#include <string.h>
#include <linux/mempolicy.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include "kselftest.h"
#include "lib/ring.h"
#include "lib/system.h"

#ifndef MADV_COLLAPSE
#define MADV_COLLAPSE	25
#endif

#define AREA_SIZE		(2UL << 20)
#define PRIVATE_AREA_SIZE	(128 * PAGE_BYTES)
#define NR_CPUS_USED		2
#define MAX_SOURCES	256
#define MAX_ATTEMPTS	(100 * NR_CHANGES)
#define TIMER_TRACEPOINT "irq_vectors/local_timer_entry"
/* The fill patterns of CONFIG_INIT_STACK_ALL_PATTERN, for gcc and for clang. */
#define POISON_GCC	0xfefefefeU
#define POISON_CLANG	0xaaaaaaaaU

/* In round-robin order. SPLIT follows COLLAPSE, which provides its huge page. */
enum change { DISCARD, REMAP, COLLAPSE, SPLIT, MIGRATE, FORK_EXEC, THREAD_EXIT, NR_CHANGES };

static const struct {
	const char *name;
	const char *required_path;	/* exists if this machine supports the change */
} changes[NR_CHANGES] = {
	[DISCARD]	= { "discard" },
	[REMAP]		= { "remap" },
	[COLLAPSE]	= { "collapse", THP_SIZE_PATH },
	[SPLIT]		= { "split", THP_SIZE_PATH },
	[MIGRATE]	= { "migrate", "/sys/devices/system/node/node1" },
	[FORK_EXEC]	= { "fork_exec" },
	[THREAD_EXIT]	= { "thread_exit" },
};

/* Shared between the reader and the workload. */
static struct {
	bool stop;
	long change_counts[NR_CHANGES];
} *control;

static char *area;
static bool long_run;

static struct source {
	struct perf_event_attr attr;
	int fd;
	__u64 id, nr_delivered;
} sources[MAX_SOURCES];

static struct ring *rings[2 * NR_CPUS_USED];
static int nr_sources, nr_rings;
static __u64 nr_delivered, nr_huge, nr_without_phys_addr, nr_page_size_mismatches;

static bool should_stop(void)
{
	return __atomic_load_n(&control->stop, __ATOMIC_RELAXED);
}

/* Not random(): a child that is forked while another thread holds its lock would deadlock. */
static char *pick_random_page(void)
{
	static __thread unsigned int seed;

	if (!seed)
		seed = gettid();
	return area + rand_r(&seed) % (AREA_SIZE / PAGE_BYTES) * PAGE_BYTES;
}

static void *access_pages(void *unused)
{
	for (int i = 0; i < 4; i++) {
		load_byte(pick_random_page() + 8);
		store_byte(pick_random_page() + 16);
		store_byte(area + AREA_SIZE / 2 + 24);
	}
	return NULL;
}

static void *run_access_thread(void *cpu)
{
	char *private_area = map_pages(PRIVATE_AREA_SIZE, PROT_READ, MAP_PRIVATE, -1);

	pin_to_cpu((long)cpu);
	/* Each wake-up preempts the mapping change that is in progress. */
	while (!should_stop() && !usleep(2000)) {
		access_pages(NULL);
		/* Under lockdep the changes are slow and cause few faults, so add cheap ones. */
		for (size_t offset = 0; long_run && offset < PRIVATE_AREA_SIZE;
		     offset += PAGE_BYTES)
			load_byte(private_area + offset);
		CHECK_SYSCALL(madvise(private_area, PRIVATE_AREA_SIZE, MADV_DONTNEED));
	}
	return NULL;
}

static bool fork_exec(void)
{
	pid_t child = CHECK_SYSCALL(fork());

	if (!child) {
		access_pages(NULL);
		execl("/proc/self/exe", "stress", "0", NULL);
		_exit(1);
	}
	wait_for_child(child);
	return true;
}

/* Return false if the kernel lacks the feature or the pages are busy. */
static bool apply_change(enum change change)
{
	static unsigned long node_mask = 1;
	pthread_t thread;

	switch (change) {
	case DISCARD:
		return !madvise(area, AREA_SIZE, MADV_DONTNEED);
	case REMAP:
		return mmap(area, AREA_SIZE, PROT_READ | PROT_WRITE,
			    MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0) == area &&
		       !madvise(area, AREA_SIZE, random() & 1 ? MADV_HUGEPAGE : MADV_NORMAL);
	case SPLIT:
		return !madvise(pick_random_page(), PAGE_BYTES,
				random() & 1 ? MADV_COLD : MADV_DONTNEED);
	case COLLAPSE:
		return !madvise(area, AREA_SIZE, MADV_COLLAPSE);
	case MIGRATE:
		node_mask ^= 3;	/* alternate between nodes 0 and 1 */
		return !syscall(__NR_mbind, area, AREA_SIZE, MPOL_BIND, &node_mask, 3,
				MPOL_MF_MOVE);
	case FORK_EXEC:
		return fork_exec();
	default:
		return !pthread_create(&thread, NULL, access_pages, NULL) &&
		       !pthread_join(thread, NULL);
	}
}

static bool is_change_supported(enum change change)
{
	const char *path = changes[change].required_path;

	if (change == SPLIT || change == COLLAPSE)
		return read_number(path) == AREA_SIZE;
	return !path || !access(path, F_OK);
}

/* Return the number of PMD-mapped anonymous huge pages. */
static long read_huge_page_count(void)
{
	FILE *file = fopen("/proc/vmstat", "r");
	char name[64];
	long value;

	while (file && fscanf(file, "%63s %ld", name, &value) == 2) {
		if (!strcmp(name, "nr_anon_transparent_hugepages")) {
			fclose(file);
			return value;
		}
	}
	die("/proc/vmstat has no nr_anon_transparent_hugepages");
}

/* Return the NUMA node of the page that access_pages() always writes. */
static int get_page_node(void)
{
	int node;

	CHECK_SYSCALL(syscall(__NR_get_mempolicy, &node, NULL, 0, area + AREA_SIZE / 2,
			      MPOL_F_NODE | MPOL_F_ADDR));
	return node;
}

/* A system call that succeeds may have found no page to split, collapse or migrate. */
static bool apply_and_verify_change(enum change change)
{
	long before;

	if (!is_change_supported(change)) {
		apply_change(change);
		return false;
	}
	switch (change) {
	case SPLIT:
		before = read_huge_page_count();
		return apply_change(change) && read_huge_page_count() < before;
	case COLLAPSE:
		before = read_huge_page_count();
		return apply_change(change) && read_huge_page_count() > before;
	case MIGRATE:
		before = get_page_node();
		return apply_change(change) && get_page_node() != before;
	default:
		return apply_change(change);
	}
}

static void run_iteration(enum change change)
{
	access_pages(NULL);
	control->change_counts[change] += apply_and_verify_change(change);
}

static bool is_any_change_missing(void)
{
	for (int change = 0; change < NR_CHANGES; change++) {
		if (!control->change_counts[change] && is_change_supported(change))
			return true;
	}
	return false;
}

static void run_workload(void)
{
	pthread_t threads[NR_CPUS_USED];

	CHECK_SYSCALL(prctl(PR_SET_PDEATHSIG, SIGKILL));
	raise(SIGSTOP);
	for (long i = 0; i < NR_CPUS_USED; i++) {
		errno = pthread_create(&threads[i], NULL, run_access_thread, (void *)i);
		if (errno)
			die("pthread_create: %m");
	}
	/* Round-robin until each change has had an effect, so that even a short run has all. */
	for (int i = 0; i < MAX_ATTEMPTS && is_any_change_missing(); i++)
		run_iteration(i % NR_CHANGES);
	while (!should_stop())
		run_iteration(random() % NR_CHANGES);
	for (int i = 0; i < NR_CPUS_USED; i++)
		pthread_join(threads[i], NULL);
	_exit(0);
}

/* Open an event that writes to @ring, if that is not NULL. Return its file descriptor. */
static int add_source(struct perf_event_attr attr, pid_t task, int cpu, struct ring *ring)
{
	int fd;

	attr.sample_type |= PERF_SAMPLE_IDENTIFIER;
	attr.sample_regs_user = VALID_REGS_MASK;
	attr.sample_regs_intr = VALID_REGS_MASK;
	attr.sample_stack_user = 128;
	attr.sample_max_stack = 8;
	attr.read_format = PERF_FORMAT_LOST;
	attr.inherit = 1;
	attr.disabled = 0;
	fd = event_open(&attr, task, cpu, -1);
	if (fd < 0)
		die("perf_event_open(type=%u, config=%#llx): %m", attr.type, attr.config);
	if (ring)
		CHECK_SYSCALL(ioctl(fd, PERF_EVENT_IOC_SET_OUTPUT, ring->fd));
	sources[nr_sources++] = (struct source){ attr, fd, event_get_id(fd) };
	return fd;
}

static bool is_source_supported(__u32 type)
{
	if (type == PERF_TYPE_TRACEPOINT)
		return make_tracepoint_attr(TIMER_TRACEPOINT, 0).config != -1ULL;
	if (type == PERF_TYPE_BREAKPOINT)
		return pmu_is_registered("breakpoint");
	return pmu_is_registered("cpu") || pmu_is_registered("cpu_core");
}

static void add_ring(pid_t task, int cpu, int pages, int nr_fault_events)
{
	struct perf_event_attr attr = make_fault_attr(ALL_FIELDS);
	struct ring *ring = ring_map(&attr, add_source(attr, task, cpu, NULL), pages, false);
	const __u64 fields = ADDR_FIELDS | PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME;

	rings[nr_rings++] = ring;
	for (int i = 0; i < nr_fault_events; i++) {
		/* Fixed-size fields alone, which take the fast path. */
		__u64 extra_fields = random() &
				     (ID_FIELDS | PERF_SAMPLE_WEIGHT | PERF_SAMPLE_DATA_SRC |
				      PERF_SAMPLE_TRANSACTION | PERF_SAMPLE_CODE_PAGE_SIZE);
		__u64 config = i & 1 ? PERF_COUNT_SW_PAGE_FAULTS : PERF_COUNT_SW_PAGE_FAULTS_MIN;

		add_source(make_event_attr(PERF_TYPE_SOFTWARE, config, fields | extra_fields), task,
			   cpu, ring);
	}
	attr = make_watchpoint_attr((unsigned long)area + AREA_SIZE / 2 + 24, fields);
	if (is_source_supported(attr.type))
		add_source(attr, task, cpu, ring);
	attr = make_tracepoint_attr(TIMER_TRACEPOINT, fields | PERF_SAMPLE_RAW);
	if (is_source_supported(attr.type))
		add_source(attr, task, cpu, ring);
	/* These two sample in a timer interrupt and in an NMI. */
	attr = make_event_attr(PERF_TYPE_SOFTWARE, PERF_COUNT_SW_CPU_CLOCK, ALL_FIELDS);
	attr.sample_period = 4000000;
	add_source(attr, task, cpu, ring);
	attr.type = PERF_TYPE_HARDWARE;
	attr.config = PERF_COUNT_HW_CPU_CYCLES;
	attr.sample_period = 10000000;
	if (is_source_supported(attr.type))
		add_source(attr, task, cpu, ring);
}

static void check_sample(struct ring *ring, const struct sample *s)
{
	const __u32 *halves = (void *)ring->record;
	/* Registers, stack dumps and raw data may legitimately hold the poison pattern. */
	bool is_scalar_only = !s->regs_intr.abi && !s->raw;

	if ((!s->phys_addr != !s->data_page_size ||
	     (s->phys_addr && (s->phys_addr ^ s->addr) % s->data_page_size)) &&
	    !nr_page_size_mismatches++)
		ksft_print_msg("inconsistent addr=%#llx phys_addr=%#llx data_page_size=%llu\n",
			       s->addr, s->phys_addr, s->data_page_size);
	if (s->weight.full || s->transaction || s->aux_size || !s->tid)
		die("weight=%#llx transaction=%#llx aux_size=%llu (expected 0), tid=%u (nonzero)",
		    s->weight.full, s->transaction, s->aux_size, s->tid);
	/* Test only the upper 32 bits: the lower 32 bits of a time can have any value. */
	for (int i = 1; is_scalar_only && i < s->header.size / 4; i += 2) {
		if (halves[i] == POISON_GCC || halves[i] == POISON_CLANG)
			die("u64 %d of a sample holds the stack poison pattern", i / 2);
	}
	nr_huge += s->data_page_size > PAGE_BYTES;
	nr_without_phys_addr += !s->phys_addr;
}

static void drain_ring(struct ring *ring)
{
	const struct perf_event_header *header;
	struct source *source;
	struct sample s;

	while ((header = ring_read_record(ring))) {
		if (header->type != PERF_RECORD_SAMPLE)
			continue;
		for (source = sources; source->id != ring->record[1]; source++) {
			if (source == &sources[nr_sources])
				die("a sample has the unknown id %#llx", ring->record[1]);
		}
		ring_parse_record(ring, &source->attr, &s);
		check_sample(ring, &s);
		source->nr_delivered++;
		nr_delivered++;
	}
}

static void read_rings(pid_t task, __u64 nr_requested)
{
	struct pollfd poll_fds[ARRAY_SIZE(rings)];
	int status;
	bool has_exited;

	for (int i = 0; i < nr_rings; i++)
		poll_fds[i] = (struct pollfd){ rings[i]->fd, POLLIN };
	do {
		poll(poll_fds, nr_rings, 100);
		has_exited = CHECK_SYSCALL(waitpid(task, &status, WNOHANG));
		for (int i = 0; i < nr_rings; i++)
			drain_ring(rings[i]);
		__atomic_store_n(&control->stop, nr_delivered >= nr_requested, __ATOMIC_RELAXED);
	} while (!has_exited);
	if (status)
		die("the workload ended with status %#x", status);
}

static bool check_event_counts(void)
{
	__u64 lost = 0, nr_reported = 0;
	bool counts_match = true;

	for (struct source *source = sources; source < &sources[nr_sources]; source++) {
		struct sample_count count = event_read_count(&source->attr, source->fd);

		lost += count.lost;
		if (source->attr.sample_period > 1 ||
		    source->nr_delivered + count.lost == count.value)
			continue;
		ksft_print_msg("event %u:%llu: %llu delivered and %llu lost of %llu\n",
			       source->attr.type, source->attr.config, source->nr_delivered,
			       count.lost, count.value);
		counts_match = false;
	}
	for (int i = 0; i < nr_rings; i++)
		nr_reported += rings[i]->lost;
	ksft_print_msg("%d events, %llu delivered (%llu huge, %llu with phys_addr=0), %llu lost\n",
		       nr_sources, nr_delivered, nr_huge, nr_without_phys_addr, lost);
	return counts_match && nr_reported <= lost;
}

static void report_change(enum change change)
{
	char test_name[32];

	snprintf(test_name, sizeof(test_name), "%s_occurred", changes[change].name);
	ksft_print_msg("%s: %ld\n", changes[change].name, control->change_counts[change]);
	if (is_change_supported(change))
		ksft_test_result(control->change_counts[change], "%s\n", test_name);
	else
		ksft_test_result_code(KSFT_SKIP, test_name, "%s is absent or has another value",
				      changes[change].required_path);
}

/* Pass if the events of the PMU @type delivered a sample. */
static void report_source(const char *test_name, __u32 type, const char *skip_reason)
{
	__u64 nr_samples = 0;

	for (int i = 0; i < nr_sources; i++)
		nr_samples += sources[i].attr.type == type ? sources[i].nr_delivered : 0;
	if (is_source_supported(type))
		ksft_test_result(nr_samples, "%s\n", test_name);
	else
		ksft_test_result_code(KSFT_SKIP, test_name, "%s", skip_reason);
}

int main(int argc, char **argv)
{
	char *end = "";
	__u64 nr_requested = argc > 1 ? strtoull(argv[1], &end, 0) : 100000;
	cpu_set_t allowed, used;
	pid_t task;

	if (*end || argc > 2)
		die("usage: stress [SAMPLES]");
	if (!nr_requested)
		return 0;
	long_run = nr_requested > 100000;
	ksft_print_header();
	require_root();
	ksft_set_plan(NR_CHANGES + 6);
	control = map_pages(sizeof(*control), PROT_READ | PROT_WRITE, MAP_SHARED, -1);
	area = map_huge(AREA_SIZE);
	CHECK_SYSCALL(sched_getaffinity(0, sizeof(allowed), &allowed));
	CPU_ZERO(&used);
	for (int cpu = 0; cpu < CPU_SETSIZE && CPU_COUNT(&used) < NR_CPUS_USED; cpu++) {
		if (CPU_ISSET(cpu, &allowed))
			CPU_SET(cpu, &used);
	}
	CHECK_SYSCALL(sched_setaffinity(0, sizeof(used), &used));
	fflush(stdout);
	task = CHECK_SYSCALL(fork());
	if (!task)
		run_workload();
	CHECK_SYSCALL(waitpid(task, NULL, WUNTRACED));
	for (int cpu = 0; cpu < CPU_SETSIZE; cpu++) {
		if (CPU_ISSET(cpu, &used)) {
			add_ring(task, cpu, 1, 2);
			/* A long run spends more of its time in the writer. */
			add_ring(task, cpu, 2048, long_run ? 48 : 12);
		}
	}
	CHECK_SYSCALL(kill(task, SIGCONT));
	read_rings(task, nr_requested);
	for (int i = 0; i < NR_CHANGES; i++)
		report_change(i);
	report_source("watchpoint_samples", PERF_TYPE_BREAKPOINT, "no breakpoint PMU");
	report_source("interrupt_samples", PERF_TYPE_TRACEPOINT, "no " TIMER_TRACEPOINT);
	report_source("nmi_samples", PERF_TYPE_HARDWARE, "no core PMU");
	ksft_test_result(nr_delivered >= nr_requested, "records_parse\n");
	ksft_test_result(!nr_page_size_mismatches, "phys_addr_matches_page_size\n");
	ksft_test_result(check_event_counts(), "delivered_plus_lost_equals_count\n");
	ksft_finished();
}
