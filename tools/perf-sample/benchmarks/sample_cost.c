// SPDX-License-Identifier: GPL-2.0
/*
 * Time what one sample adds to the calling thread, on the running kernel. Each round runs
 * a workload with the event disabled and then enabled; the result is the median difference.
 */
#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>
#include <linux/perf_event.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/syscall.h>

#define TRACEPOINT_ID_PATH	"/sys/kernel/tracing/events/kmem/kmem_cache_alloc/id"
#define S(field)		PERF_SAMPLE_##field
#define TRACEPOINT_FIELDS	(S(IP) | S(TID) | S(TIME) | S(CPU) | S(PERIOD) | S(RAW))
#define FAULT_FIELDS		(S(IP) | S(TID) | S(TIME) | S(ADDR) | S(DATA_SRC) | S(PHYS_ADDR))

enum { NR_ITERATIONS = 64, NR_ROUNDS = 501, NR_USER_FRAMES = 28, RING_PAGES = 128 };

struct benchmark {
	const char *name;
	void (*run_workload)(void);
	struct perf_event_attr attr;
};

static size_t page_size;
static char *pages;

static void create_sockets(void)
{
	for (int i = 0, fds[2]; i < NR_ITERATIONS; i++) {
		if (socketpair(AF_UNIX, SOCK_STREAM, 0, fds))
			err(1, "socketpair");
		close(fds[0]);
		close(fds[1]);
	}
}

static void fault_pages(void)
{
	for (int i = 0; i < NR_ITERATIONS; i++)
		__atomic_load_n(&pages[i * page_size], __ATOMIC_RELAXED);
	madvise(pages, NR_ITERATIONS * page_size, MADV_DONTNEED);
}

static double get_time_ns(void)
{
	struct timespec time;

	clock_gettime(CLOCK_MONOTONIC, &time);
	return time.tv_sec * 1e9 + time.tv_nsec;
}

/* Return the workload's time below @depth further frames. */
static double time_workload(const struct benchmark *benchmark, int depth)
{
	double start;

	if (depth)
		return time_workload(benchmark, depth - 1);
	start = get_time_ns();
	benchmark->run_workload();
	return get_time_ns() - start;
}

static int compare_doubles(const void *a, const void *b)
{
	const double *x = a, *y = b;

	return (*x > *y) - (*x < *y);
}

static void measure_benchmark(struct benchmark benchmark)
{
	struct perf_event_mmap_page *ring;
	double added_ns[NR_ROUNDS];
	__u64 nr_samples;
	int fd;

	benchmark.attr.size = sizeof(benchmark.attr);
	benchmark.attr.sample_period = 1;
	benchmark.attr.disabled = 1;
	benchmark.attr.watermark = 1;
	benchmark.attr.wakeup_watermark = RING_PAGES * page_size;
	fd = syscall(SYS_perf_event_open, &benchmark.attr, 0, -1, -1, 0);
	if (fd < 0)
		err(1, "perf_event_open for %s, which needs root", benchmark.name);
	/* A read-only mapping is overwritten, so it needs no reader. */
	ring = mmap(nullptr, (RING_PAGES + 1) * page_size, PROT_READ, MAP_SHARED, fd, 0);
	if (ring == MAP_FAILED)
		err(1, "mmap of %d ring pages", RING_PAGES);

	for (int round = 0; round < NR_ROUNDS; round++) {
		added_ns[round] = -time_workload(&benchmark, NR_USER_FRAMES);
		ioctl(fd, PERF_EVENT_IOC_ENABLE, 0);
		added_ns[round] += time_workload(&benchmark, NR_USER_FRAMES);
		ioctl(fd, PERF_EVENT_IOC_DISABLE, 0);
	}
	if (read(fd, &nr_samples, sizeof(nr_samples)) != sizeof(nr_samples) || !nr_samples)
		errx(1, "%s counted no event", benchmark.name);

	qsort(added_ns, NR_ROUNDS, sizeof(*added_ns), compare_doubles);
	printf("%s\t%.0f\t%llu\n", benchmark.name, added_ns[NR_ROUNDS / 2] * NR_ROUNDS / nr_samples,
	       ring->data_head / nr_samples);
	munmap(ring, (RING_PAGES + 1) * page_size);
	close(fd);
}

static void measure_tracepoints(void)
{
	struct benchmark benchmark = {
		"whole-tracepoint", create_sockets,
		{ .type = PERF_TYPE_TRACEPOINT, .sample_type = TRACEPOINT_FIELDS },
	};
	FILE *file = fopen(TRACEPOINT_ID_PATH, "r");

	if (!file || fscanf(file, "%llu", &benchmark.attr.config) != 1)
		err(1, "%s, which needs root and \"mount -t tracefs none /sys/kernel/tracing\"",
		    TRACEPOINT_ID_PATH);
	fclose(file);
	measure_benchmark(benchmark);

	benchmark.name = "whole-callchain";
	benchmark.attr.sample_type |= S(CALLCHAIN);
	measure_benchmark(benchmark);

	benchmark.name = "kernel-frames-only";
	benchmark.attr.exclude_callchain_user = 1;
	measure_benchmark(benchmark);

	benchmark.name = "user-frames-only";
	benchmark.attr.exclude_callchain_user = 0;
	benchmark.attr.exclude_callchain_kernel = 1;
	measure_benchmark(benchmark);
}

int main(void)
{
	page_size = getpagesize();
	pages = mmap(nullptr, NR_ITERATIONS * page_size, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS,
		     -1, 0);
	if (pages == MAP_FAILED)
		err(1, "mmap of %d pages", NR_ITERATIONS);

	measure_tracepoints();
	measure_benchmark((struct benchmark){
		"whole-fault-phys", fault_pages,
		{ .type = PERF_TYPE_SOFTWARE, .config = PERF_COUNT_SW_PAGE_FAULTS_MIN,
		  .sample_type = FAULT_FIELDS },
	});
	return 0;
}
