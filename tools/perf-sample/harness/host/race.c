// SPDX-License-Identifier: GPL-2.0
/*
 * Write one ring from several threads through the kernel's code, and print TAP.
 *
 * Each writer thread is a CPU, with its own per-CPU area and current task. A timer
 * signal, its NMI, writes nested records. The main thread is the reader; a writer
 * also reads when the ring is full, so that a loaded host still delivers records.
 * Each page of the ring lies between two inaccessible guard pages.
 */
#include <err.h>
#include <fnmatch.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdcountof.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>
#include <x86intrin.h>

#include "race.h"

#define NMI_INTERVAL_NS		50000
#define STALL_TIMEOUT_NS	120e9
#define MAX_BURST_RECORDS	16
/* After this many losses in a row, the thread that blocks the ring is probably preempted. */
#define MAX_CONSECUTIVE_LOSSES	16

/* With several CPUs but not .shared, records may be corrupt: only the guard pages are checked. */
static const struct harness_race_config configs[] = {
	{ "forward-small", .nr_cpus = 3, .nr_pages = 1, .shared = true },
	{ "forward-large", .nr_cpus = 4, .nr_pages = 128, .shared = true },
	{ "backward-small", .nr_cpus = 2, .nr_pages = 2, .shared = true, .backward = true },
	{ "backward-large", .nr_cpus = 3, .nr_pages = 64, .shared = true, .backward = true },
	{ "overwrite-forward-small", .nr_cpus = 2, .nr_pages = 2, .shared = true,
	  .overwrite = true },
	{ "overwrite-forward-large", .nr_cpus = 3, .nr_pages = 64, .shared = true,
	  .overwrite = true },
	{ "overwrite-backward-small", .nr_cpus = 3, .nr_pages = 1, .shared = true,
	  .backward = true, .overwrite = true },
	{ "overwrite-backward-large", .nr_cpus = 4, .nr_pages = 128, .shared = true,
	  .backward = true, .overwrite = true },
	{ "one-cpu-forward", .nr_cpus = 1, .nr_pages = 1 },
	{ "one-cpu-backward", .nr_cpus = 1, .nr_pages = 8, .backward = true },
	{ "unshared-forward", .nr_cpus = 3, .nr_pages = 4 },
	{ "unshared-backward", .nr_cpus = 3, .nr_pages = 4, .backward = true },
	{ "unshared-overwrite", .nr_cpus = 3, .nr_pages = 16, .overwrite = true },
};

static struct stream {
	/* Odd while the stream is in the kernel's code */
	alignas(CACHELINE_SIZE) _Atomic __u64 call_sequence;
	__u64 nr_accepted, nr_rejected, accepted_bytes;
} streams[RACE_MAX_STREAMS];

static const struct harness_race_ops *ops;
static struct race_ring ring;
static struct race_reader reader;
static pthread_mutex_t reader_lock = PTHREAD_MUTEX_INITIALIZER;
static __u64 records_per_cpu;
static atomic_int nr_finished_cpus;
static _Atomic __u64 nr_idle_checks;
static thread_local int current_cpu;

static bool expects_valid_records(const struct harness_race_config *config)
{
	return config->shared || config->nr_cpus == 1;
}

/* No locked instruction, which would order the kernel's accesses; x86 keeps stores in order. */
static void advance_call_sequence(struct stream *stream)
{
	atomic_store_explicit(&stream->call_sequence, stream->call_sequence + 1,
			      memory_order_release);
}

/* Write the next record of streams[@index]. Return false if the kernel dropped it. */
static bool write_next_record(__u64 index)
{
	struct stream *stream = &streams[index];
	__u64 record[RACE_MAX_RECORD_WORDS];
	size_t size = build_record(&ring, index << RACE_STREAM_SHIFT | stream->nr_accepted, record);
	int error;

	advance_call_sequence(stream);
	error = ops->write_record(record, stream->nr_accepted % 8 == 7);
	advance_call_sequence(stream);

	if (error) {
		stream->nr_rejected++;
		return false;
	}
	stream->nr_accepted++;
	stream->accepted_bytes += size;
	return true;
}

static void flush_lost(struct stream *stream)
{
	advance_call_sequence(stream);
	ops->flush_lost();
	advance_call_sequence(stream);
}

static void handle_nmi(int signal_number)
{
	int index = 2 * current_cpu + 1;

	write_next_record(index);
	/* Suspend the CPU at an arbitrary instruction, so that one host core shows races too. */
	if (hash_u64(streams[index].call_sequence) % 64 == 0)
		sched_yield();
}

/* Return the sum of all call_sequence values, and in *@idle whether all are even. */
static __u64 sum_call_sequences(bool *idle)
{
	__u64 sum = 0;

	*idle = true;
	for (int i = 0; i < 2 * ring.config->nr_cpus; i++) {
		__u64 sequence = streams[i].call_sequence;

		sum += sequence;
		*idle &= sequence % 2 == 0;
	}
	return sum;
}

/* If no CPU is in the kernel's code, every record must be published and every wake-up queued. */
static void check_idle_ring(void)
{
	struct harness_race_state state;
	bool idle;
	__u64 sum = sum_call_sequences(&idle), data_head;

	if (!idle || !expects_valid_records(ring.config))
		return;
	ops->get_state(&state);
	data_head = __atomic_load_n(&ring.user_page->data_head, __ATOMIC_ACQUIRE);
	if (sum_call_sequences(&idle) != sum)
		return;

	if (data_head != state.head || state.nest || state.wakeup_pending)
		errx(1, "stalled ring: data_head=%#llx head=%#llx nest=%d wakeup_pending=%d",
		     data_head, state.head, state.nest, state.wakeup_pending);
	nr_idle_checks++;
}

static void try_read_ring(void)
{
	struct harness_race_state state;

	if (pthread_mutex_trylock(&reader_lock))
		return;
	if (expects_valid_records(ring.config)) {
		read_ring(&ring, &reader);
	} else {
		/* data_head may have stalled, so free the ring up to rb->head. */
		ops->get_state(&state);
		__atomic_store_n(&ring.user_page->data_tail, state.head, __ATOMIC_RELEASE);
	}
	pthread_mutex_unlock(&reader_lock);
}

/* Distribute the writers over the host's cores, so that they run in parallel. */
static void pin_thread(int cpu)
{
	cpu_set_t allowed, selected = {};
	int core = -1;

	if (sched_getaffinity(0, sizeof(allowed), &allowed))
		err(1, "sched_getaffinity");
	for (int remaining = cpu % CPU_COUNT(&allowed); remaining >= 0;) {
		core++;
		remaining -= CPU_ISSET(core, &allowed);
	}
	CPU_SET(core, &selected);
	if (sched_setaffinity(0, sizeof(selected), &selected))
		err(1, "sched_setaffinity");
}

static timer_t start_nmi_timer(void)
{
	struct sigevent event = {
		.sigev_notify = SIGEV_THREAD_ID,
		.sigev_signo = SIGALRM,
		._sigev_un._tid = gettid(),
	};
	struct itimerspec period = { { 0, NMI_INTERVAL_NS }, { 0, NMI_INTERVAL_NS } };
	timer_t timer;

	if (timer_create(CLOCK_MONOTONIC, &event, &timer) || timer_settime(timer, 0, &period, NULL))
		err(1, "cannot start the NMI timer");
	return timer;
}

/* Write @nr_records records, and update *@nr_losses, the number of consecutive losses. */
static void write_burst(int nr_records, int *nr_losses)
{
	while (nr_records--) {
		*nr_losses = write_next_record(2 * current_cpu) ? 0 : *nr_losses + 1;
		if (*nr_losses % MAX_CONSECUTIVE_LOSSES == MAX_CONSECUTIVE_LOSSES - 1)
			sched_yield();
	}
}

static void *run_writer(void *first_stream)
{
	struct stream *stream = first_stream;
	int nr_losses = 0;
	timer_t timer;

	current_cpu = (stream - streams) / 2;
	select_cpu(current_cpu);
	pin_thread(current_cpu);
	timer = start_nmi_timer();

	for (__u64 nr_written = 0; nr_written < records_per_cpu;) {
		__u64 random = hash_u64(nr_written * HARNESS_MAX_CPUS + current_cpu);
		int nr_records = 1 + random % MAX_BURST_RECORDS;

		write_burst(nr_records, &nr_losses);
		nr_written += nr_records;
		if (nr_losses || (random >> 8) % 4 == 0)
			try_read_ring();
		/* If only the guard pages are checked, maximize the contention. */
		if (!expects_valid_records(ring.config))
			continue;

		check_idle_ring();
		if ((random >> 16) % 4 == 0)
			flush_lost(stream);
		/* Without idle intervals, a later commit would hide a missed one. */
		for (int i = (random >> 24) % 16; i; i--)
			_mm_pause();
	}

	timer_delete(timer);
	nr_finished_cpus++;
	return NULL;
}

static void run_reader(void)
{
	double progress_time = get_time_ns();
	__u64 last_sum = 0;

	while (nr_finished_cpus < ring.config->nr_cpus) {
		/* The NMI streams would advance even while their CPUs loop in the kernel's code. */
		__u64 sum = 0;

		for (int cpu = 0; cpu < ring.config->nr_cpus; cpu++)
			sum += streams[2 * cpu].call_sequence;
		if (sum != last_sum)
			progress_time = get_time_ns();
		else if (get_time_ns() - progress_time > STALL_TIMEOUT_NS)
			errx(1, "no writer has returned for %.0f s", STALL_TIMEOUT_NS / 1e9);
		last_sum = sum;

		try_read_ring();
		check_idle_ring();
		usleep(20);
	}
}

static void map_guarded_pages(void)
{
	char *memory = mmap(NULL, (2 * ring.config->nr_pages + 1) * PAGE_SIZE, PROT_NONE,
			    MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	if (memory == MAP_FAILED)
		err(1, "cannot map the ring");
	for (int i = 0; i < ring.config->nr_pages; i++) {
		ring.pages[i] = memory + (2 * i + 1) * PAGE_SIZE;
		if (mprotect(ring.pages[i], PAGE_SIZE, PROT_READ | PROT_WRITE))
			err(1, "cannot map page %d of the ring", i);
	}
}

static void expect_count(const char *name, __u64 actual, __u64 expected)
{
	if (actual != expected)
		errx(1, "%s is %llu, expected %llu", name, actual, expected);
}

static void check_totals(const struct stream *total)
{
	struct harness_race_state state;
	__u64 lost_record_bytes;

	ops->get_state(&state);
	lost_record_bytes = (ring.config->backward ? -state.head : state.head) -
			    total->accepted_bytes;
	expect_count("the events' lost_samples", state.lost_samples, total->nr_rejected);

	if (ring.config->overwrite) {
		/* Each loss causes at most one PERF_RECORD_LOST for each stream. */
		if (lost_record_bytes % RACE_LOST_RECORD_SIZE ||
		    lost_record_bytes / RACE_LOST_RECORD_SIZE < reader.nr_lost_records ||
		    lost_record_bytes / RACE_LOST_RECORD_SIZE >
		    total->nr_rejected * RACE_MAX_STREAMS)
			errx(1, "head=%#llx does not match %llu bytes of records and %llu losses",
			     state.head, total->accepted_bytes, total->nr_rejected);
		return;
	}
	expect_count("the number of delivered records", reader.nr_delivered, total->nr_accepted);
	expect_count("the sum of PERF_RECORD_LOST", reader.nr_lost, total->nr_rejected);
	expect_count("the size of all PERF_RECORD_LOST", lost_record_bytes,
		     reader.nr_lost_records * RACE_LOST_RECORD_SIZE);
}

static void finish_race(void)
{
	struct stream total = {};
	__u64 nr_nested = 0;

	check_idle_ring();
	try_read_ring();
	/* In the empty ring, this record is preceded by any pending PERF_RECORD_LOST. */
	write_next_record(0);
	try_read_ring();

	for (int i = 0; i < RACE_MAX_STREAMS; i++) {
		total.nr_accepted += streams[i].nr_accepted;
		total.nr_rejected += streams[i].nr_rejected;
		total.accepted_bytes += streams[i].accepted_bytes;
		nr_nested += i % 2 * (streams[i].nr_accepted + streams[i].nr_rejected);
	}
	printf("# %llu records (%llu from NMIs), %llu lost, %llu verified; %llu idle checks\n",
	       total.nr_accepted + total.nr_rejected, nr_nested, total.nr_rejected,
	       reader.nr_delivered, (__u64)nr_idle_checks);
	if (!expects_valid_records(ring.config))
		return;

	check_totals(&total);
	if (SUBJECT->image->result->warning_ip)
		errx(1, "WARN at %s", format_address(SUBJECT->image->result->warning_ip));
}

/* Exits the process with status 1 on a failure. */
static void run_race(const struct harness_race_config *config, __u64 nr_records)
{
	pthread_t threads[HARNESS_MAX_CPUS];

	ops = SUBJECT->image->race;
	ring.config = config;
	records_per_cpu = (nr_records + config->nr_cpus - 1) / config->nr_cpus;
	map_guarded_pages();
	SUBJECT->image->reset(1);
	ring.user_page = ops->set_up(config, ring.pages);

	signal(SIGALRM, handle_nmi);
	for (int cpu = 0; cpu < config->nr_cpus; cpu++)
		if (pthread_create(&threads[cpu], NULL, run_writer, &streams[2 * cpu]))
			errx(1, "cannot create the thread of CPU %d", cpu);
	run_reader();
	for (int cpu = 0; cpu < config->nr_cpus; cpu++)
		pthread_join(threads[cpu], NULL);
	finish_race();
}

static bool run_race_in_child(const struct harness_race_config *config, __u64 nr_records)
{
	pid_t child = fork();
	int status;

	if (!child) {
		run_race(config, nr_records);
		exit(0);
	}
	if (child < 0 || waitpid(child, &status, 0) < 0)
		err(1, "cannot run a child process");
	if (WIFSIGNALED(status))
		printf("# terminated by signal %d\n", WTERMSIG(status));
	return !status;
}

/* "race RECORDS [PATTERN]": write RECORDS records in each configuration that matches PATTERN. */
int run_race_command(char **arguments)
{
	const struct harness_race_config *selected[countof(configs)];
	__u64 nr_records = parse_number("RECORDS", arguments[0], 1, 1e15);
	const char *pattern = arguments[1] ?: "*";
	int nr_selected = 0, nr_failed = 0;

	for (size_t i = 0; i < countof(configs); i++)
		if (!fnmatch(pattern, configs[i].name, FNM_CASEFOLD))
			selected[nr_selected++] = &configs[i];
	if (!nr_selected)
		errx(2, "no race configuration matches PATTERN=%s", pattern);

	printf("1..%d\n", nr_selected);
	for (int i = 0; i < nr_selected; i++) {
		bool passed = run_race_in_child(selected[i], nr_records);

		printf("%s %d - %s\n", passed ? "ok" : "not ok", i + 1, selected[i]->name);
		nr_failed += !passed;
	}
	return !!nr_failed;
}
