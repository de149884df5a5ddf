// SPDX-License-Identifier: GPL-2.0
/*
 * Two threads, on different CPUs, increment one counter each. The counters share a
 * cacheline, unless there is an argument. Prints the first one's address.
 */
#define _GNU_SOURCE
#include <err.h>
#include <pthread.h>
#include <sched.h>
#include <stdalign.h>
#include <stdio.h>

static alignas(64) long counters[32];
static pthread_barrier_t barrier;

static void *increment_counter(void *arg)
{
	long *counter = arg;
	cpu_set_t cpus;

	CPU_ZERO(&cpus);
	CPU_SET(counter != counters, &cpus);
	if (sched_setaffinity(0, sizeof(cpus), &cpus))
		err(1, "needs two CPUs");
	/* The barrier makes them overlap even if the host runs one virtual CPU at a time. */
	for (int iteration = 0; iteration < 20; iteration++) {
		pthread_barrier_wait(&barrier);
		for (long i = 0; i < 4000000; i++) {
			++*counter;
			asm volatile("" : : : "memory");
		}
	}
	return NULL;
}

int main(int argc, char **argv)
{
	pthread_t thread;

	if (pthread_barrier_init(&barrier, NULL, 2) ||
	    pthread_create(&thread, NULL, increment_counter, &counters[argc > 1 ? 16 : 1]))
		errx(1, "cannot start a thread");
	increment_counter(counters);
	printf("%p\n", counters);
	return pthread_join(thread, NULL);
}
