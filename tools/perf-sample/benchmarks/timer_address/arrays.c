// SPDX-License-Identifier: GPL-2.0
/*
 * Usage: arrays phases|interleaved
 *
 * Wait 60, 30 and 10% of the time on three arrays, and print their address ranges.
 * Every load depends on the one before, and misses the caches.
 *
 * With "phases" one instruction reads all arrays, and the thread's CPU clock keeps the
 * shares exact. With "interleaved" ten consecutive instructions read the arrays 6, 3 and
 * 1 times; those shares are nominal, as a rarely read array misses the caches more.
 */
#include <err.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>

#define ARRAY_COUNT	3
#define ARRAY_BYTES	(256UL << 20)
#define LINE_BYTES	64
#define LINE_COUNT	(ARRAY_BYTES / LINE_BYTES)
#define LOAD_COUNT	15000000
#define PHASE_LOADS	3000

/* In tenths */
static const int shares[ARRAY_COUNT] = { 6, 3, 1 };
static char *arrays[ARRAY_COUNT];

/* Each line holds the offset of the next, from a full-period congruential generator. */
static char *create_array(void)
{
	char *array = mmap(nullptr, ARRAY_BYTES, PROT_READ | PROT_WRITE,
			   MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0);

	if (array == MAP_FAILED)
		err(1, "cannot map ARRAY_BYTES=%lu", ARRAY_BYTES);
	for (uint64_t line = 0; line < LINE_COUNT; line++)
		*(uint64_t *)(array + line * LINE_BYTES) =
			(line * 1664525 + 1013904223) % LINE_COUNT * LINE_BYTES;
	return array;
}

/* The compiler cannot omit an atomic load, although no caller uses the last result. */
static inline uint64_t load_next_offset(const char *array, uint64_t offset)
{
	return __atomic_load_n((const uint64_t *)(array + offset), __ATOMIC_RELAXED);
}

static __attribute__((noipa)) uint64_t follow_chain(const char *array, uint64_t offset, int count)
{
	while (count--)
		offset = load_next_offset(array, offset);
	return offset;
}

static long read_cpu_time_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
	return now.tv_sec * 1000000000 + now.tv_nsec;
}

/* Each phase reads the array whose time is furthest below its share. */
static void run_phases(void)
{
	long weighted_ns[ARRAY_COUNT] = {};
	uint64_t offset = 0;

	for (int phase = 0; phase < LOAD_COUNT / PHASE_LOADS; phase++) {
		long start_ns = read_cpu_time_ns();
		int index = 0;

		for (int i = 1; i < ARRAY_COUNT; i++)
			if (weighted_ns[i] < weighted_ns[index])
				index = i;
		offset = follow_chain(arrays[index], offset, PHASE_LOADS);
		weighted_ns[index] += (read_cpu_time_ns() - start_ns) / shares[index];
	}
}

static void run_interleaved(void)
{
	uint64_t offset = 0;

	for (int round = 0; round < LOAD_COUNT / 10; round++) {
#pragma GCC unroll 3
		for (int i = 0; i < ARRAY_COUNT; i++) {
#pragma GCC unroll 6
			for (int load = 0; load < shares[i]; load++)
				offset = load_next_offset(arrays[i], offset);
		}
	}
}

int main(int argc, char **argv)
{
	if (argc != 2 || (strcmp(argv[1], "phases") && strcmp(argv[1], "interleaved")))
		errx(2, "usage: arrays phases|interleaved");
	for (int i = 0; i < ARRAY_COUNT; i++) {
		arrays[i] = create_array();
		printf("%lu %lu\n", (uintptr_t)arrays[i], (uintptr_t)arrays[i] + ARRAY_BYTES);
	}
	if (strcmp(argv[1], "phases"))
		run_interleaved();
	else
		run_phases();
	return 0;
}
